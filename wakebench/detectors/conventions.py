"""The settings that weights take for granted. With other ones they would load, and compute nonsense."""

import re
from collections.abc import Collection
from copy import deepcopy
from dataclasses import asdict
from typing import Any, TypeAlias

from wakebench.detectors.wakeline.design import Design

Conventions: TypeAlias = dict[str, Any]
"""Values by their dotted key in a model's config."""

DETECTRON2: Conventions = {
    "data_preprocessor.mean": [103.53, 116.28, 123.675],
    "data_preprocessor.std": [1.0, 1.0, 1.0],
    "backbone.style": "caffe",
    "backbone.norm_cfg.requires_grad": False,
    "neck.relu_before_extra_convs": True,
    "rpn_head.anchor_generator.scale_major": False,
    "bbox_head.anchor_generator.scale_major": False,
    "bbox_head.bbox_coder.clip_border": False,
}
# Frozen batch statistics of an untrained backbone normalise nothing, and live ones need large batches.
UNTRAINED: Conventions = {"backbone.norm_cfg": {"type": "GN", "num_groups": 32}, "backbone.frozen_stages": -1}
# The classes that these keys of a config belong to.
OWNERS = {"backbone": "ResNet", "neck": "FPN", "bbox_head": "RetinaHead"}
NUMBER = r"\s*(\d+\.?\d*)\s*"


def of_checkpoint(config: dict[str, Any]) -> Conventions:
    """What a wakebench checkpoint took from its own start, and hands on."""
    if config.get("type") == "Wakeline":
        judge = Design.of(config).judge
        return {f"judge.{name}": value for name, value in (asdict(judge) | {"channels": list(judge.channels)}).items()}
    if _look_up(config, "backbone.norm_cfg") == UNTRAINED["backbone.norm_cfg"]:
        return UNTRAINED
    return {key: value for key in DETECTRON2 if (value := _look_up(config, key)) is not None}


def of_mmdetection(config_text: str) -> Conventions:
    """The text is Python, so it is only searched. Grey images make the order of the channels irrelevant."""
    found: Conventions = {}
    if re.search(r"\bstyle=['\"]caffe['\"]", config_text):
        found = {"backbone.style": "caffe", "backbone.norm_cfg.requires_grad": False}
    for name in ("mean", "std"):
        if match := re.search(rf"\b{name}=[\[(]{NUMBER},{NUMBER},{NUMBER}", config_text):
            found[f"data_preprocessor.{name}"] = [float(value) for value in match.groups()]
    return found


def follow(config: dict[str, Any], conventions: Conventions, kept: Collection[str] = ()) -> dict[str, Any]:
    """A copy of the config that follows the conventions, except in the `kept` keys."""
    config = deepcopy(config)
    for key, value in conventions.items():
        parent, _, leaf = key.rpartition(".")
        part = parent.partition(".")[0]
        section = _look_up(config, parent)
        is_kept = any(f"{key}.".startswith(f"{own}.") for own in kept)
        if section is None or is_kept or (part in OWNERS and config[part].get("type") != OWNERS[part]):
            continue
        section[leaf] = deepcopy(value)
        # With C4, the ResNet's last stage lives in the head.
        if part == "backbone" and (stage := _look_up(config, "roi_head.shared_head")):
            name = key.split(".")[1]
            if name in stage:
                stage[name] = deepcopy(config["backbone"][name])
    return config


def _look_up(config: Any, key: str) -> Any:
    for name in key.split("."):
        config = config.get(name) if isinstance(config, dict) else None
    return config
