"""Checking the install, and explaining what is broken."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module

from wakebench.errors import WakebenchError
from wakebench.workflows.remedies import explain
from wakebench.workflows.settings import compose_settings

LIBRARIES = (
    *("cv2", "rasterio", "pyproj", "pyogrio", "duckdb", "pycocotools.mask"),
    *("torch", "torchvision", "lightning", "mmcv", "wandb"),
)
MODELS = ("faster", "mask", "cascade", "retinanet")


@dataclass(frozen=True)
class Check:
    name: str
    passed: bool
    detail: str


def doctor(device: str = "auto") -> list[Check]:
    """Import each library, then run the ops and each model on the device. Stops where later checks could only fail."""
    checks = [_check(name, partial(_version, name)) for name in LIBRARIES]
    if all(check.passed for check in checks):
        checks.append(_check("device", partial(_device, device)))
    if all(check.passed for check in checks):
        checks.append(_check("bundled detector", partial(_bundled, _device(device))))
        checks.append(_check("ops", partial(_ops, _device(device))))
    if all(check.passed for check in checks):
        checks.extend(_check(f"model={model}", partial(_model, model, _device(device))) for model in MODELS)
    return checks


def _check(name: str, action: Callable[[], str]) -> Check:
    try:
        return Check(name, True, action())
    except Exception as error:  # A broken install can raise anything.
        return Check(name, False, str(error) if isinstance(error, WakebenchError) else explain(error))


def _version(name: str) -> str:
    import_module(name)
    return getattr(sys.modules[name.partition(".")[0]], "__version__", "imported")


def _device(device: str) -> str:
    from wakebench.detectors.devices import choose_device

    return choose_device(device)


def _bundled(device: str) -> str:
    """As `predict` runs it, which on a CPU is through OpenVINO."""
    import numpy as np

    from wakebench.detectors.bundled import BUNDLED_CHECKPOINT
    from wakebench.workflows.predict_options import PredictOptions
    from wakebench.workflows.runtimes import open_runtime

    with open_runtime(BUNDLED_CHECKPOINT, PredictOptions(device=device)) as detect:
        detect(np.random.default_rng(0).uniform(0, 255, (1, 256, 256)).astype(np.float32))
    return "searches a tile"


def _ops(device: str) -> str:
    from wakebench.detectors.mmdetection.diagnosis import check_ops

    return check_ops(device)


def _model(model: str, device: str) -> str:
    from wakebench.detectors.starts import Start
    from wakebench.detectors.trial import try_detector

    config = compose_settings("train", [f"model={model}", "~model.coco_weights", "backbone=r18", "schedule=smoke"])
    try_detector(model, config["model"], Start("none"), device)
    return "gives a loss and detects"
