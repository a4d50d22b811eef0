"""Convolution in int8, with a step for each filter's weights and one for each layer's values."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import torch
from torch import Tensor

from wakebench.detectors.onednn.packing import PACKING

LEVELS = 255


class Bytes(NamedTuple):
    """Stands for `(values - zero) * step`."""

    values: Tensor
    step: float
    zero: int

    @classmethod
    def of(cls, numbers: Tensor, step: float, zero: int) -> "Bytes":
        levels = torch.add(torch.tensor(zero + 0.5), numbers, alpha=1 / step).clamp_(0, LEVELS)
        return cls(levels.to(torch.uint8, memory_format=torch.channels_last), step, zero)


def to_floats(numbers: Tensor | Bytes) -> Tensor:
    if isinstance(numbers, Bytes):
        return numbers.values.float().sub_(numbers.zero).mul_(numbers.step)
    return numbers.float()


@dataclass
class Ranges:
    """The extremes that entered and left a layer."""

    inputs: list[float] = field(default_factory=list)
    outputs: list[float] = field(default_factory=list)

    def note(self, inputs: Tensor, outputs: Tensor) -> None:
        self.inputs += map(float, inputs.permute(0, 2, 3, 1).aminmax())
        self.outputs += map(float, outputs.permute(0, 2, 3, 1).aminmax())


class IntegerKernel:
    def __init__(self, weight: Tensor, bias: Tensor, geometry: list, ranges: Ranges, relu: bool, inner: bool) -> None:
        # Without VNNI, pairs of products are added in 16 bits, which full-size weights would overflow.
        largest = 127 if torch.cpu._is_vnni_supported() else 63
        self.steps = weight.abs().amax(dim=(1, 2, 3)).clamp(min=1e-12) / largest
        self.weight = (weight / self.steps.view(-1, 1, 1, 1)).round_().to(torch.int8)
        self.zeros, self.bias = torch.zeros(len(weight), dtype=torch.long), bias
        padding, stride, dilation, groups = geometry
        self.geometry = stride, padding, dilation, groups
        self.input_coding = _coding(ranges.inputs)
        self.output = (*_coding(ranges.outputs), None) if inner else (1.0, 0, torch.float32)
        self.activation, self.inner = "relu" if relu else "none", inner

    def __call__(self, images: Tensor | Bytes, shortcut: Any) -> Tensor | Bytes:
        coded = self._coded(images)
        with PACKING:
            if not self.weight.is_mkldnn:
                shape = list(coded.values.shape)
                self.weight = torch.ops.onednn.qconv_prepack(self.weight, self.steps, *coded[1:], *self.geometry, shape)
        product, rest = (*coded, self.weight, self.steps, self.zeros), (self.bias, *self.geometry, *self.output)
        if shortcut is None:
            outputs = torch.ops.onednn.qconv_pointwise(*product, *rest, self.activation, [], "")
        else:
            values, step, zero = shortcut
            after: tuple = "sum", None, self.activation, [], ""
            outputs = torch.ops.onednn.qconv2d_pointwise.binary(*product, values, *rest, step, zero, *after)
        return Bytes(outputs, *self.output[:2]) if self.inner else outputs

    def _coded(self, images: Tensor | Bytes) -> Bytes:
        return images if isinstance(images, Bytes) else Bytes.of(images, *self.input_coding)


def _coding(extremes: list[float]) -> tuple[float, int]:
    """The step and the zero of bytes that span the extremes."""
    low, high = min(0, *extremes), max(1e-6, *extremes)
    step = (high - low) / LEVELS
    return step, round(-low / step)
