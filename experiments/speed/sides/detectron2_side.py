"""Detectron2's Mask R-CNN or Cascade Mask R-CNN R50, with a wakebench model's settings and weights."""

from pathlib import Path
from typing import Any

import torch
from detectron2 import model_zoo
from detectron2.modeling import build_model
from detectron2.structures import Boxes, Instances, PolygonMasks
from detectron2.utils.events import EventStorage

from experiments.speed.sides.serving import Run, boxes_around, detecting, read_weights, serve, training
from wakebench.detectors.detectron2 import convert

ZOO = {
    "CascadeRCNN": "Misc/cascade_mask_rcnn_R_50_FPN_1x.yaml",
    "MaskRCNN": "COCO-InstanceSegmentation/mask_rcnn_R_50_FPN_1x.yaml",
}


def build(folder: Path, ours: dict[str, Any]) -> torch.nn.Module:
    config = model_zoo.get_config(ZOO[ours["type"]])
    model, test, train = config.MODEL, ours["test_cfg"], ours["train_cfg"]
    model.DEVICE, model.ROI_HEADS.NUM_CLASSES = "cpu", 1
    model.PIXEL_MEAN, model.PIXEL_STD = ours["data_preprocessor"]["mean"], ours["data_preprocessor"]["std"]
    model.RESNETS.STRIDE_IN_1X1 = ours["backbone"]["style"] == "caffe"
    model.ANCHOR_GENERATOR.ASPECT_RATIOS = [ours["rpn_head"]["anchor_generator"]["ratios"]]
    for stage, proposals in (("TRAIN", train["rpn_proposal"]), ("TEST", test["rpn"])):
        model.RPN[f"PRE_NMS_TOPK_{stage}"] = proposals["nms_pre"]
        model.RPN[f"POST_NMS_TOPK_{stage}"] = proposals["max_per_img"]
    samples = ours["roi_head"]["bbox_roi_extractor"]["roi_layer"]["sampling_ratio"]
    model.ROI_BOX_HEAD.POOLER_SAMPLING_RATIO = model.ROI_MASK_HEAD.POOLER_SAMPLING_RATIO = samples
    if ours["type"] == "MaskRCNN":
        model.ROI_HEADS.BATCH_SIZE_PER_IMAGE = train["rcnn"]["sampler"]["num"]
    model.ROI_HEADS.NMS_THRESH_TEST = test["rcnn"]["nms"]["iou_threshold"]
    config.TEST.DETECTIONS_PER_IMAGE = test["rcnn"]["max_per_img"]
    built, weights = build_model(config), read_weights(folder)
    for name, tensor in convert(built.state_dict()).items():
        tensor.copy_(weights[name])
    return built


def detect(folder: Path, ours: dict[str, Any]) -> Run:
    model = build(folder, ours).eval()

    def boxes_and_scores(images: torch.Tensor) -> list:
        # Like wakebench, it is spared pasting the masks into the image.
        found = model.inference([{"image": image} for image in images], do_postprocess=False)
        return [(instances.pred_boxes.tensor, instances.scores) for instances in found]

    return detecting(boxes_and_scores)


def train(folder: Path, ours: dict[str, Any]) -> Run:
    model = build(folder, ours).train()

    def example(image: torch.Tensor, polygons: list) -> dict[str, Any]:
        boxes, masks = Boxes(boxes_around(polygons)), PolygonMasks([[ring.ravel()] for ring in polygons])
        classes = torch.zeros(len(polygons), dtype=torch.long)
        return {
            "image": image,
            "instances": Instances(image.shape[1:], gt_boxes=boxes, gt_classes=classes, gt_masks=masks),
        }

    def loss(images: torch.Tensor, polygons: list) -> torch.Tensor:
        with EventStorage():
            return sum(model(list(map(example, images, polygons))).values())

    return training(folder, model, loss)


if __name__ == "__main__":
    serve({"detect": detect, "train": train})
