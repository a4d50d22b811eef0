"""Small changes to MMDetection's heads."""

from copy import copy
from typing import Any

import torch
from mmdet.models.dense_heads import RTMDetInsSepBNHead
from mmdet.models.roi_heads import CascadeRoIHead, FCNMaskHead, StandardRoIHead
from mmdet.registry import MODELS
from mmdet.structures.bbox import bbox2roi
from scipy.special import logit
from torch import Tensor, nn


@MODELS.register_module()
class OutlineMaskHead(FCNMaskHead):
    """FCNMaskHead that learns only from labels with an outline, and leaves each mask in its box.

    Pasting would cost a whole image a detection, and would round a thin wake to the model's coarse pixels.
    """

    def loss_and_target(
        self, mask_preds: Tensor, sampling_results: list, batch_gt_instances: list, rcnn_train_cfg: Any
    ) -> dict[str, Any]:
        targets = self.get_targets(sampling_results, batch_gt_instances, rcnn_train_cfg)
        pairs = zip(sampling_results, batch_gt_instances, strict=True)
        outlined = torch.cat([labels.has_outline[sampled.pos_assigned_gt_inds] for sampled, labels in pairs])
        logits = mask_preds[outlined]
        classes = torch.zeros(len(logits), dtype=torch.long, device=logits.device)
        loss = self.loss_mask(logits, targets[outlined], classes) if len(logits) else logits.sum()
        return {"loss_mask": {"loss_mask": loss}, "mask_targets": targets}

    def _predict_by_feat_single(self, mask_preds: Tensor, rcnn_test_cfg: Any, **_: Any) -> Tensor:
        """Probabilities over each box, shifted so that the outline lies at one half."""
        return (mask_preds[:, 0] - logit(rcnn_test_cfg.mask_thr_binary)).sigmoid()


@MODELS.register_module()
class PaperCascadeRoIHead(CascadeRoIHead):
    """The cascade as the paper ran it in Detectron2. docs/models.md lists how MMDetection's differs."""

    def _bbox_forward(
        self, stage: int, x: tuple[Tensor], rois: Tensor, stage_chances: list[Tensor] | None = None
    ) -> dict[str, Tensor]:
        results = super()._bbox_forward(stage, x, rois)
        if results["bbox_feats"].requires_grad:
            results["bbox_feats"].register_hook(lambda gradient: gradient / self.num_stages)
        if stage_chances is not None:
            stage_chances.append(results["cls_score"].softmax(dim=1))
        return results

    def bbox_loss(self, stage: int, x: tuple[Tensor], sampling_results: list) -> dict[str, Any]:
        for sampled in sampling_results:
            # Boxes are sampled once, so the labels among them must go on to the next stage too.
            sampled.pos_is_gt = torch.zeros_like(sampled.pos_is_gt)
        return super().bbox_loss(stage, x, sampling_results)

    def _refine_roi(self, *, num_proposals_per_img: tuple[int, ...], **arguments: Any) -> tuple:
        chances: list[Tensor] = []
        rois, _, deltas = super()._refine_roi(
            num_proposals_per_img=num_proposals_per_img, stage_chances=chances, **arguments
        )
        # The caller takes a softmax, which turns these back into the mean of the stages' probabilities.
        return rois, torch.stack(chances).mean(dim=0).log().split(num_proposals_per_img), deltas

    def init_mask_head(self, mask_roi_extractor: dict, mask_head: dict) -> None:
        self.mask_head = nn.ModuleList([MODELS.build(mask_head)])
        self.mask_roi_extractor = nn.ModuleList([MODELS.build(mask_roi_extractor)])

    def mask_loss(self, stage: int, *arguments: Any) -> dict[str, Any]:
        return super().mask_loss(stage, *arguments) if stage == 0 else {"loss_mask": {}}

    def predict_mask(self, x: tuple[Tensor], batch_img_metas: list, results_list: list, rescale: bool = False) -> list:
        rois = bbox2roi([results.bboxes for results in results_list])
        if not len(rois):
            return results_list
        logits = self._mask_forward(0, x, rois)["mask_preds"].split([len(results) for results in results_list])
        return self.mask_head[0].predict_by_feat(logits, results_list, batch_img_metas, self.test_cfg, rescale)


@MODELS.register_module()
class SharedStageRoIHead(StandardRoIHead):
    """C4's head. MMDetection picks the mask head's features with bytes, which torch warns of at every step."""

    def _mask_forward(self, x: tuple[Tensor], rois: Tensor | None = None, **shared: Tensor) -> dict[str, Tensor]:
        if shared:
            shared["pos_inds"] = shared["pos_inds"].bool()
        return super()._mask_forward(x, rois, **shared)


@MODELS.register_module()
class OutlineRTMDetHead(RTMDetInsSepBNHead):
    """RTMDet-Ins's head, which learns masks only from labels with an outline."""

    def loss_mask_by_feat(self, features: Tensor, kernels: Tensor, sampling_results: list, labels: list) -> Tensor:
        outlined = [copy(sampled) for sampled in sampling_results]
        for sampled, instances in zip(outlined, labels, strict=True):
            kept = instances.has_outline[sampled.pos_assigned_gt_inds]
            for name in ("pos_priors", "pos_inds", "pos_assigned_gt_inds"):
                setattr(sampled, name, getattr(sampled, name)[kept])
        # Summed over an image in half precision, the Dice loss would lose a thin wake.
        with torch.autocast(features.device.type, enabled=False):
            return super().loss_mask_by_feat(features, kernels, outlined, labels)
