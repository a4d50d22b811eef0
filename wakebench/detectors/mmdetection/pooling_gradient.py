"""RoIAlign's gradient as one sparse product.

On a CPU torchvision works out the bilinear weights again for every channel, which takes a sixth of a training step.
"""

from collections.abc import Sequence

import torch
from torch import Tensor


def spread_gradient(gradient: Tensor, rois: Tensor, shape: torch.Size, spatial_scale: float, samples: int) -> Tensor:
    """The gradient of features of `shape`, for aligned average pooling with a fixed number of samples a side."""
    images, channels, height, width = shape
    pixels, weights = bilinear_taps(rois, shape, spatial_scale, gradient.shape[2:], (samples, samples))
    cells = torch.arange(len(pixels)).repeat_interleave(pixels.shape[1])
    spreading = torch.sparse_coo_tensor(
        torch.stack([pixels.flatten(), cells]),
        weights.flatten(),
        (images * height * width, len(pixels)),
        check_invariants=True,
    )
    by_pixel = torch.sparse.mm(spreading, gradient.permute(0, 2, 3, 1).reshape(-1, channels))
    return by_pixel.view(images, height, width, channels).permute(0, 3, 1, 2)


def bilinear_taps(
    rois: Tensor, shape: torch.Size, spatial_scale: float, cells: Sequence[int], samples: Sequence[int]
) -> tuple[Tensor, Tensor]:
    """A row for each cell of each box: the pixels that it reads, numbered through the batch, and their weights."""
    _, _, height, width = shape
    left, top, right, bottom = (rois[:, 1:] * spatial_scale - 0.5).T
    rows, row_weights = (taps[:, :, None, :, None] for taps in _taps(top, bottom, cells[0], samples[0], height))
    columns, column_weights = (taps[:, None, :, None, :] for taps in _taps(left, right, cells[1], samples[1], width))
    pixels = (rois[:, 0].long().view(-1, 1, 1, 1, 1) * height + rows) * width + columns
    return pixels.flatten(3).flatten(0, 2), (row_weights * column_weights).flatten(3).flatten(0, 2)


def _taps(starts: Tensor, stops: Tensor, cells: int, samples: int, size: int) -> tuple[Tensor, Tensor]:
    """Along one axis, the pixels that each cell reads and their weights: (boxes, cells, 2 x samples)."""
    shares = (torch.arange(cells * samples) + 0.5) / (cells * samples)
    places = (starts[:, None] + (stops - starts)[:, None] * shares).view(-1, cells, samples)
    weight = ((places >= -1) & (places <= size)) / samples
    places = places.nan_to_num().clamp(0, size - 1)
    low, beyond = places.long(), places.frac()
    pixels = torch.cat([low, (low + 1).clamp(max=size - 1)], dim=2)
    return pixels, torch.cat([(1 - beyond) * weight, beyond * weight], dim=2)
