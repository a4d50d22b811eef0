"""Turning the `device` and `precision` settings into Lightning's."""

import logging
import warnings
from typing import Any

from lightning.pytorch.plugins.environments import LightningEnvironment

from wakebench.detectors.devices import choose_device, choose_precision

PRECISIONS = {"32": "32-true", "bf16": "bf16-mixed", "16": "16-mixed"}


def trainer_options(device: str = "auto", devices: int = 1, precision: str | int = "auto") -> dict[str, Any]:
    """Keyword arguments for a Trainer that prints and writes nothing of its own."""
    accelerator = choose_device(device)
    for name in ("lightning.pytorch", "lightning.fabric"):
        logging.getLogger(name).setLevel(logging.ERROR)
    # Lightning's advice is about Trainer arguments, which users do not see.
    warnings.filterwarnings("ignore", module=r"lightning\.")
    return {
        "accelerator": accelerator,
        "devices": devices,
        "precision": PRECISIONS[choose_precision(precision, accelerator)],
        # Inside a Slurm job Lightning would otherwise expect Slurm to start its ranks.
        "plugins": [LightningEnvironment()],
        "logger": False,
        "enable_checkpointing": False,
        "enable_model_summary": False,
        "enable_progress_bar": False,
    }
