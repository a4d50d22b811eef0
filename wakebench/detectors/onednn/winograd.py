"""3 x 3 convolution by Winograd's F(4, 3): the same sums, with a quarter of the multiplications.

Each 6 x 6 patch is transformed, multiplied by 36 matrices, and transformed back into 4 x 4 outputs (Lavin and Gray,
2016). Both transforms are weighted sums of whole pixels, which is what `embedding_bag` computes, and the 36 products
are one pointwise convolution with 36 groups.
"""

from functools import lru_cache
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

PATCHES_AT_ONCE = 192  # Their transforms stay in the processor's cache.
MIN_PATCHES = 48  # With fewer, reading four times the weights costs more than is saved.
STEP, SIDE = 4, 6
GROUPED = [0, 0], [1, 1], [1, 1], SIDE**2  # Padding, stride, dilation and groups.
PATCH_TRANSFORM = (
    (4, 0, -5, 0, 1, 0),
    (0, -4, -4, 1, 1, 0),
    (0, 4, -4, -1, 1, 0),
    (0, -2, -1, 2, 1, 0),
    (0, 2, -1, -2, 1, 0),
    (0, 4, 0, -5, 0, 1),
)
KERNEL_TRANSFORM_24THS = ((6, 0, 0), (-4, -4, -4), (-4, 4, -4), (1, 2, 4), (1, -2, 4), (0, 0, 24))
OUTPUT_TRANSFORM = ((1, 1, 1, 1, 1, 0), (0, 1, -1, 2, -2, 0), (0, 1, 1, 4, 4, 0), (0, 1, -1, 8, -8, 1))
IN_EVERY_OUTPUT = SIDE + 1  # This product reaches all 16 outputs unscaled, so it carries the bias.


class Sums(NamedTuple):
    """Weighted sums of the rows of a matrix."""

    rows: Tensor
    weights: Tensor
    starts: Tensor

    @classmethod
    def of(cls, rows: Tensor, weights: Tensor) -> "Sums":
        """One sum for each line of the two tables, without its terms of weight zero."""
        used = weights != 0
        counts = used.sum(dim=1)
        return cls(rows[used].int(), weights[used], (counts.cumsum(0) - counts).int())

    def __call__(self, matrix: Tensor) -> Tensor:
        return functional.embedding_bag(self.rows, matrix, self.starts, mode="sum", per_sample_weights=self.weights)


def pays(images: Tensor) -> bool:
    count, _, height, width = images.shape
    return count * (height // STEP) * (width // STEP) >= MIN_PATCHES


class Winograd:
    """With stride 1 and padding 1, in float32."""

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        kernels = _in_both_axes(KERNEL_TRANSFORM_24THS) / 24**2 @ weight.reshape(-1, 9).T
        outputs, inputs = weight.shape[:2]
        shape = [1, SIDE**2 * inputs, 1, PATCHES_AT_ONCE]
        self.weight = torch.ops.mkldnn._reorder_convolution_weight(kernels.view(-1, inputs, 1, 1), *GROUPED, shape)
        self.bias = functional.pad(bias, (IN_EVERY_OUTPUT * outputs, (SIDE**2 - 1 - IN_EVERY_OUTPUT) * outputs))

    def __call__(self, images: Tensor) -> Tensor:
        count, channels, height, width = images.shape
        pixels = images.permute(0, 2, 3, 1).reshape(-1, channels).contiguous()
        parts = []
        for transform, restore in _plan(count, height, width):
            patches = transform(pixels).view(1, 1, -1, SIDE**2 * channels).permute(0, 3, 1, 2)
            sums = torch.ops.mkldnn._convolution_pointwise(patches, self.weight, self.bias, *GROUPED, "none", [], "")
            parts.append(restore(sums.permute(0, 2, 3, 1).reshape(SIDE**2 * patches.shape[3], -1)))
        outputs = torch.cat(parts) if len(parts) > 1 else parts[0]
        return outputs.view(count, height, width, -1).permute(0, 3, 1, 2)


@lru_cache(maxsize=32)
def _plan(count: int, height: int, width: int) -> list[tuple[Sums, Sums]]:
    """For each band of patches, the sums that transform them and those that give the band's output pixels."""
    numbers = torch.arange(count * height * width).view(count, height, width)
    padded = functional.pad(numbers, (1, 1 + -width % STEP, 1, 1 + -height % STEP), value=-1)
    lines = padded.unfold(1, SIDE, STEP).unfold(2, SIDE, STEP).flatten(0, 1)
    bands = lines.tensor_split(min(-(-lines[..., 0, 0].numel() // PATCHES_AT_ONCE), len(lines)))
    return [_band_sums(band.flatten(0, 1)) for band in bands]


def _band_sums(patches: Tensor) -> tuple[Sums, Sums]:
    """Patches hold the numbers of their pixels, and -1 outside the image."""
    read = patches.flatten(1).repeat_interleave(SIDE**2, dim=0)
    weights = _in_both_axes(PATCH_TRANSFORM).repeat(len(patches), 1)
    written, order = patches[:, 1:-1, 1:-1].flatten().sort()
    order = order[written >= 0]
    products = order[:, None] // STEP**2 * SIDE**2 + torch.arange(SIDE**2)
    return Sums.of(read, weights * (read >= 0)), Sums.of(products, _in_both_axes(OUTPUT_TRANSFORM)[order % STEP**2])


def _in_both_axes(transform: tuple[tuple[int, ...], ...]) -> Tensor:
    matrix = torch.tensor(transform, dtype=torch.float32)
    return torch.kron(matrix, matrix)
