"""What a `model.safetensors` says about itself. Reading it needs no torch."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from wakebench.errors import InputError
from wakebench.scenes.radiometry import Preprocessing

FORMAT = 1
METADATA_KEY = "wakebench"


@dataclass(frozen=True)
class ModelCard:
    name: str
    detector: dict[str, Any]
    """The MMDetection config, as plain values."""
    preprocessing: Preprocessing
    score_threshold: float
    """Chosen on validation."""
    training: dict[str, Any] = field(default_factory=dict)
    """Where the weights came from: data, pixel spacing, schedule, start and seed."""

    def to_metadata(self) -> dict[str, str]:
        return {METADATA_KEY: json.dumps({"format": FORMAT, **asdict(self)})}


def read_card(path: Path) -> ModelCard:
    if not path.is_file():
        fault = "this is a folder" if path.is_dir() else "no such file"
        raise InputError(f"{path}: {fault}. Give the model.safetensors that a training run wrote.")
    try:
        with safe_open(path, framework="numpy") as file:
            stored = json.loads((file.metadata() or {})[METADATA_KEY])
        version = stored.pop("format")
        if version > FORMAT:
            raise InputError(f"{path}: checkpoint format {version} is newer than this release. Upgrade wakebench.")
        return ModelCard(**stored | {"preprocessing": Preprocessing(**stored["preprocessing"])})
    except (SafetensorError, AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"{path}: not a whole wakebench checkpoint ({error}). Give the model.safetensors that a training run wrote."
        ) from error
