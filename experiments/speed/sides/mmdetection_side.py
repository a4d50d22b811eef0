"""Stock MMDetection with compiled mmcv, and SAHI around it, with a wakebench model's settings and weights."""

import json
from pathlib import Path
from typing import Any

import mmcv
import numpy as np
import torch
from mmengine import Config, ConfigDict, init_default_scope
from mmengine.structures import InstanceData

from experiments.speed.sides.serving import Run, boxes_around, detecting, read_weights, serve, training

mmcv.__version__ = "2.1.0"  # mmdet 3.3.0 refuses 2.2.0, which is the compiled build that conda-forge has.

from mmcv.cnn import fuse_conv_bn  # noqa: E402
from mmdet.registry import MODELS  # noqa: E402
from mmdet.structures import DetDataSample  # noqa: E402
from mmdet.structures.mask import PolygonMasks  # noqa: E402


def stock_config(ours: dict[str, Any]) -> dict[str, Any]:
    text = json.dumps(ours).replace("PaperCascadeRoIHead", "CascadeRoIHead")
    return json.loads(text.replace("OutlineMaskHead", "FCNMaskHead"))


def load_weights(model: torch.nn.Module, folder: Path) -> torch.nn.Module:
    """The stock cascade has a mask head for each stage, and each gets the weights of our one."""
    weights = read_weights(folder)
    ours = {
        name: name.replace("mask_head.1.", "mask_head.0.").replace("mask_head.2.", "mask_head.0.")
        for name in model.state_dict()
    }
    model.load_state_dict({name: weights[own] for name, own in ours.items()})
    return model


def build(folder: Path, ours: dict[str, Any]) -> torch.nn.Module:
    init_default_scope("mmdet")
    return load_weights(MODELS.build(ConfigDict(stock_config(ours))), folder)


def sample(image: torch.Tensor, polygons: list) -> DetDataSample:
    shape = tuple(image.shape[1:])
    made = DetDataSample(metainfo={"img_shape": shape, "ori_shape": shape, "scale_factor": (1.0, 1.0)})
    masks = PolygonMasks([[ring.ravel()] for ring in polygons], *shape)
    labels = torch.zeros(len(polygons), dtype=torch.long)
    made.gt_instances = InstanceData(bboxes=boxes_around(polygons), labels=labels, masks=masks)
    return made


def detect(folder: Path, ours: dict[str, Any]) -> Run:
    model = fuse_conv_bn(build(folder, ours).eval())

    def boxes_and_scores(images: torch.Tensor) -> list:
        found = model.test_step({"inputs": list(images), "data_samples": [sample(image, []) for image in images]})
        return [(result.pred_instances.bboxes, result.pred_instances.scores) for result in found]

    return detecting(boxes_and_scores)


def train(folder: Path, ours: dict[str, Any]) -> Run:
    model = build(folder, ours)
    model.train()

    def loss(images: torch.Tensor, polygons: list) -> torch.Tensor:
        batch = model.data_preprocessor(
            {"inputs": list(images), "data_samples": list(map(sample, images, polygons))}, True
        )
        return model.parse_losses(model(**batch, mode="loss"))[0]

    return training(folder, model, loss)


def slice_scene(folder: Path, ours: dict[str, Any]) -> Run:
    from sahi import AutoDetectionModel
    from sahi.predict import get_sliced_prediction

    recipe = json.loads((folder / "recipe.json").read_text())
    ours["test_cfg"]["rcnn"]["score_thr"] = recipe["threshold"]  # No mask is made for a box that SAHI would drop.
    resize = {"type": "Resize", "scale": (recipe["input_px"],) * 2, "keep_ratio": True, "interpolation": "area"}
    steps = [{"type": "LoadImageFromFile"}, resize, {"type": "PackDetInputs"}]
    labelled = {"type": "CocoDataset", "pipeline": [{"type": "LoadAnnotations", "with_mask": True}]}
    loaders = {
        "test_dataloader": {"dataset": labelled | {"pipeline": steps}},
        "train_dataloader": {"dataset": labelled},
    }
    runtime = {"default_scope": "mmdet", "visualizer": {"type": "DetLocalVisualizer"}}
    Config({"model": stock_config(ours), **runtime, **loaders}).dump(folder / "config.py")
    torch.save({"meta": {"dataset_meta": {"classes": ("wake",)}}, "state_dict": {}}, folder / "classes.pth")
    paths = {"model_path": str(folder / "classes.pth"), "config_path": str(folder / "config.py")}
    model = AutoDetectionModel.from_pretrained("mmdet", **paths, confidence_threshold=recipe["threshold"], device="cpu")
    fuse_conv_bn(load_weights(model.model.model, folder))
    image, side, overlap = np.load(folder / "scene.npy"), recipe["tile_px"], recipe["overlap"]

    def run(_: dict[str, Any]) -> dict[str, Any]:
        counts: list[int] = []
        found = get_sliced_prediction(
            image,
            model,
            side,
            side,
            overlap,
            overlap,
            perform_standard_pred=False,
            verbose=0,
            progress_callback=lambda _, total: counts.append(total),
        )
        outlines = [max(wake.mask.segmentation, key=len) for wake in found.object_prediction_list]
        return {"tiles": counts[-1], "outlines": [list(map(float, outline)) for outline in outlines]}

    return run


if __name__ == "__main__":
    serve({"detect": detect, "train": train, "slice": slice_scene})
