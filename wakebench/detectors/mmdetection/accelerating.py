"""Swapping the layers of a ResNet detector for ones that are faster on a CPU, and can no longer learn.

MMDetection's own code still decodes, refines and suppresses the boxes. A layer of an unknown kind stays as it is.
"""

from functools import partial
from typing import Any

from mmcv.cnn import ConvModule
from mmdet.models.backbones.resnet import BasicBlock, Bottleneck, ResNet
from mmdet.models.dense_heads import RetinaHead, RPNHead
from mmdet.models.necks import FPN
from mmdet.models.roi_heads import ConvFCBBoxHead, FCNMaskHead, SingleRoIExtractor
from torch import Tensor, nn
from torch.nn import functional

from wakebench.detectors.mmdetection.pooling import Pooling, is_average_pooling
from wakebench.detectors.onednn.integers import Bytes, to_floats
from wakebench.detectors.onednn.layers import Convolution, Linear, MaskEnding


class _Block(nn.Module):
    def __init__(self, block: Any) -> None:
        super().__init__()
        numbers = (1, 2, 3) if isinstance(block, Bottleneck) else (1, 2)
        pairs = [(getattr(block, f"conv{number}"), getattr(block, f"norm{number}")) for number in numbers]
        *first, self.last = (Convolution(*pair, relu=True, inner=True) for pair in pairs)
        self.first = nn.Sequential(*first)
        self.shortcut = nn.Identity() if block.downsample is None else Convolution(*block.downsample, inner=True)

    def forward(self, images: Tensor | Bytes) -> Tensor | Bytes:
        return self.last(self.first(images), self.shortcut(images))


class _Stem(nn.Module):
    def __init__(self, backbone: ResNet) -> None:
        super().__init__()
        self.convolution = Convolution(backbone.conv1, backbone.norm1, relu=True, inner=True)

    def forward(self, images: Tensor) -> Tensor | Bytes:
        found = self.convolution(images)
        return found._replace(values=_max_pooled(found.values)) if isinstance(found, Bytes) else _max_pooled(found)


def _max_pooled(images: Tensor) -> Tensor:
    """3 x 3 at stride 2. torch's pooling also notes where each maximum was, which takes most of its time."""
    pixels = functional.pad(images.permute(0, 2, 3, 1), (0, 0, 1, 1, 1, 1))
    pixels = pixels[:, :-2:2].maximum(pixels[:, 1:-1:2]).maximum(pixels[:, 2::2])
    return pixels[:, :, :-2:2].maximum(pixels[:, :, 1:-1:2]).maximum(pixels[:, :, 2::2]).permute(0, 3, 1, 2)


def swap_layers(model: Any) -> None:
    if type(model.backbone) is ResNet and not model.backbone.deep_stem and _can_fold(model.backbone):
        _swap_backbone(model.backbone, feeds_convolutions=model.with_neck and _is_bare_pyramid(model.neck))
    for module in list(model.modules()):
        if type(module) is RPNHead and type(module.rpn_conv) is nn.Conv2d:
            module.rpn_conv = Convolution(module.rpn_conv, relu=True, inner=True)
            module.forward_single = partial(_propose, module)
        elif type(module) is RetinaHead:
            _swap_chain(module.cls_convs)
            _swap_chain(module.reg_convs)
        elif isinstance(module, FCNMaskHead) and _has_usual_ending(module):
            _swap_chain(module.convs)
            module.conv_logits, module.upsample = MaskEnding(module.upsample, module.conv_logits), None
        elif isinstance(module, ConvFCBBoxHead):
            module.shared_fcs = nn.ModuleList(map(Linear, module.shared_fcs))
    for module in list(model.modules()):
        for name, child in module.named_children():
            if _is_plain(child):
                setattr(module, name, Convolution(child))
            elif type(child) is SingleRoIExtractor and is_average_pooling(child):
                setattr(module, name, Pooling(child))


def _swap_backbone(backbone: ResNet, feeds_convolutions: bool) -> None:
    backbone.conv1 = _Stem(backbone)
    for name in (backbone.norm1_name, "relu", "maxpool"):
        setattr(backbone, name, nn.Identity())
    for name in backbone.res_layers:
        setattr(backbone, name, nn.Sequential(*map(_Block, getattr(backbone, name))))
    if not feeds_convolutions:
        backbone.register_forward_hook(lambda _, __, levels: tuple(map(to_floats, levels)), prepend=True)


def _can_fold(backbone: ResNet) -> bool:
    containers = (ResNet, BasicBlock, Bottleneck, nn.Sequential, nn.ReLU, nn.MaxPool2d)
    return not backbone.plugins and all(
        isinstance(module, containers) or _is_plain(module) or type(module) is nn.BatchNorm2d
        for module in backbone.modules()
    )


def _swap_chain(chain: nn.ModuleList) -> None:
    if all(map(_is_bare, chain)):
        for place, link in enumerate(list(chain)):
            chain[place] = Convolution(link.conv, relu=True, inner=True)


def _has_usual_ending(head: FCNMaskHead) -> bool:
    return (head.upsample_method, head.scale_factor, head.conv_logits.out_channels) == ("deconv", 2, 1)


def _is_bare_pyramid(neck: Any) -> bool:
    return type(neck) is FPN and all(map(_is_bare, neck.lateral_convs))


def _is_bare(link: nn.Module) -> bool:
    return type(link) is ConvModule and _is_plain(link.conv) and not link.with_norm


def _is_plain(layer: nn.Module) -> bool:
    return type(layer) is nn.Conv2d


def _propose(head: RPNHead, level: Tensor) -> tuple[Tensor, Tensor]:
    features = head.rpn_conv(level)
    return head.rpn_cls(features), head.rpn_reg(features)
