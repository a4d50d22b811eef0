"""Any MMDetection model, seen as grey images in and wakes out."""

import warnings
from collections.abc import Sequence
from typing import Any

import torch
from mmdet.models.dense_heads import DETRHead, RetinaHead, RTMDetInsHead
from mmdet.models.dense_heads.base_dense_head import BaseDenseHead
from mmdet.models.roi_heads import BBoxHead, ConvFCBBoxHead, FCNMaskHead
from mmengine import DefaultScope
from torch import Tensor, nn
from torch.utils._pytree import tree_map_only

from wakebench.detectors.mmdetection.building import build_model
from wakebench.detectors.mmdetection.instances import to_sample, to_wakes
from wakebench.detectors.onednn.training import WideLinear
from wakebench.geometry.wake import Wake

# RTMDet's layers call these in ways that torch has deprecated, which a user can do nothing about.
warnings.filterwarnings("ignore", message=r"`torch\.cuda\.amp\.autocast|torch\.meshgrid")


class Detector(nn.Module):
    """Images are (N, H, W) grey levels from 0 to 255, and wakes are in their pixels."""

    def __init__(self, config: dict[str, Any]) -> None:
        super().__init__()
        self.model = build_model(config).to(memory_format=torch.channels_last)
        features: Any = self.model.neck if self.model.with_neck else getattr(self.model, "backbone", None)
        for module in self.model.modules():
            # Boxes take the precision of these outputs, and half precision would move them by whole pixels.
            if module is features or isinstance(module, BaseDenseHead | BBoxHead | DETRHead | FCNMaskHead):
                module.register_forward_hook(_to_full_precision)
            for layer in module.shared_fcs if isinstance(module, ConvFCBBoxHead) else ():
                layer.__class__ = WideLinear
        self.model.register_state_dict_post_hook(_copy_shared_tensors)

    def initialise(self) -> None:
        with warnings.catch_warnings(action="ignore"):
            self.model.init_weights()
        # MMDetection's tiny weights all but silence a stack of layers with no normalisation, and a short run ends
        # before they have grown. ConvModule's own initialisation keeps the signal's size.
        for head in self.model.modules():
            if isinstance(head, RetinaHead):
                for layer in (*head.cls_convs, *head.reg_convs):
                    layer.init_weights()

    @property
    def has_masks(self) -> bool:
        return self.model.with_mask or isinstance(getattr(self.model, "bbox_head", None), RTMDetInsHead)

    def losses(self, images: Tensor, wakes: Sequence[Sequence[Wake]]) -> dict[str, Tensor]:
        """The terms whose sum is the training loss."""
        with DefaultScope.overwrite_default_scope("mmdet"):
            terms = self._run(images, wakes, "loss")
        return {name: _total(term) for name, term in terms.items() if "loss" in name}

    @torch.no_grad()
    def detect(self, images: Tensor) -> list[list[Wake]]:
        return [to_wakes(sample) for sample in self._run(images, [()] * len(images), "predict")]

    def _run(self, images: Tensor, wakes: Sequence[Sequence[Wake]], mode: str) -> Any:
        _, height, width = images.shape
        samples = [to_sample(height, width, labels) for labels in wakes]
        # Moving a parent module does not tell the preprocessor which device it is on.
        preprocessor = self.model.data_preprocessor.to(images.device)
        batch = preprocessor({"inputs": images[:, None].expand(-1, 3, -1, -1), "data_samples": samples}, mode == "loss")
        inputs = batch["inputs"].contiguous(memory_format=torch.channels_last)
        return self.model(inputs, batch["data_samples"], mode=mode)


def _to_full_precision(_module: nn.Module, _inputs: object, output: object) -> object:
    return tree_map_only(Tensor, lambda tensor: tensor.float() if tensor.is_floating_point() else tensor, output)


def _copy_shared_tensors(_module: nn.Module, state: dict[str, Tensor], *_: object) -> None:
    """Safetensors refuses one tensor under two names, as in a layer that pyramid levels share."""
    seen = set()
    for name, tensor in state.items():
        if tensor.data_ptr() in seen:
            state[name] = tensor.clone()
        seen.add(tensor.data_ptr())


def _total(term: Tensor | list[Tensor]) -> Tensor:
    return term.mean() if isinstance(term, Tensor) else torch.stack([part.mean() for part in term]).sum()
