"""A frozen convolution with its normalisation, shortcut and ReLU, as one call in float32, bfloat16 or int8."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_weights

from wakebench.detectors.onednn import winograd
from wakebench.detectors.onednn.integers import Bytes, IntegerKernel, Ranges
from wakebench.detectors.onednn.packing import PACKING

WINOGRAD_CHANNELS = range(64, 385)


class Convolution(nn.Module):
    """It gives float32, unless it is `inner`: read only by others of its kind, in the form that they compute in."""

    def __init__(self, layer: Any, norm: Any = None, *, relu: bool = False, inner: bool = False) -> None:
        super().__init__()
        weight, bias = layer.weight, layer.bias
        if norm is not None:
            statistics = norm.running_mean, norm.running_var, norm.eps
            weight, bias = fuse_conv_bn_weights(weight, bias, *statistics, norm.weight, norm.bias)
        self.weight: Tensor = weight.detach()
        self.bias: Tensor = torch.zeros(len(weight)) if bias is None else bias.detach()
        self.geometry = [list(layer.padding), list(layer.stride), list(layer.dilation), layer.groups]
        self.relu, self.inner = relu, inner
        is_plain = weight.shape[2:] == (3, 3) and self.geometry == [[1, 1], [1, 1], [1, 1], 1]
        self._fits_winograd = is_plain and all(channels in WINOGRAD_CHANNELS for channels in weight.shape[:2])
        self.dtype = torch.float32
        self.ranges: Ranges | None = None
        """While this is set, the layer notes the values that pass."""
        self._packed: Tensor | None = None
        self._winograd: winograd.Winograd | None = None
        self._integers: IntegerKernel | None = None

    def finish_calibration(self) -> None:
        """Compute in int8 from now on."""
        if self.ranges is not None and self.ranges.inputs:
            self._integers = IntegerKernel(self.weight, self.bias, self.geometry, self.ranges, self.relu, self.inner)
            del self.weight
        self.ranges = self._packed = self._winograd = None

    def forward(self, images: Tensor | Bytes, shortcut: Any = None) -> Tensor | Bytes:
        """The shortcut is overwritten."""
        if self._integers is not None:
            return self._integers(images, shortcut)
        assert isinstance(images, Tensor)
        outputs = self._in_floats(images.to(self.dtype, memory_format=torch.channels_last), shortcut)
        if self.ranges is not None:
            self.ranges.note(images, outputs)
        return outputs if self.inner else outputs.float()

    def _in_floats(self, images: Tensor, shortcut: Tensor | None) -> Tensor:
        # Rounding in bfloat16 would spoil the transforms, and calibration is over before they pay.
        if self._fits_winograd and self.dtype == torch.float32 and self.ranges is None and winograd.pays(images):
            with PACKING:
                self._winograd = self._winograd or winograd.Winograd(self.weight, self.bias)
            outputs = self._winograd(images) if shortcut is None else self._winograd(images).add_(shortcut)
            return outputs.relu_() if self.relu else outputs
        with PACKING:
            if self._packed is None:
                weight = self.weight.to(self.dtype, memory_format=torch.channels_last)
                self._packed = torch.ops.mkldnn._reorder_convolution_weight(weight, *self.geometry, list(images.shape))
                if not self._fits_winograd and self.ranges is None:
                    del self.weight
        arguments = images, self._packed, self.bias.to(self.dtype), *self.geometry
        if shortcut is None:
            return torch.ops.mkldnn._convolution_pointwise(*arguments, "relu" if self.relu else "none", [], "")
        after = "relu" if self.relu else None
        return torch.ops.mkldnn._convolution_pointwise_.binary(
            shortcut.to(self.dtype), *arguments, "add", None, after, [], None
        )


class Linear(nn.Module):
    """A linear layer as a convolution over a line of pixels. torch's own is half as fast on AMD's processors."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.convolution = _pointwise(layer.weight, layer.bias)

    def forward(self, rows: Tensor) -> Tensor:
        return self.convolution(rows[None, None].permute(0, 3, 1, 2))[0, :, 0].T


class MaskEnding(nn.Module):
    """A 2 x 2 transposed convolution of stride 2, a ReLU, and a 1 x 1 convolution to one channel.

    Each pixel alone makes four, so they stay in its channels until only their logits are left to arrange.
    """

    def __init__(self, doubling: nn.ConvTranspose2d, logits: nn.Conv2d) -> None:
        super().__init__()
        matrix = doubling.weight.permute(2, 3, 1, 0).flatten(0, 2)
        self.doubling = _pointwise(matrix, doubling.bias.repeat(4), relu=True, inner=True)
        self.logits = _pointwise(torch.block_diag(*[logits.weight.flatten(1)] * 4), logits.bias.repeat(4))

    def forward(self, images: Tensor | Bytes) -> Tensor:
        return nn.functional.pixel_shuffle(self.logits(self.doubling(images)), 2)


def _pointwise(matrix: Tensor, bias: Tensor, **options: bool) -> Convolution:
    layer = nn.Conv2d(matrix.shape[1], len(matrix), 1, device="meta")
    layer.weight, layer.bias = nn.Parameter(matrix.contiguous()[..., None, None]), nn.Parameter(bias)
    return Convolution(layer, **options)
