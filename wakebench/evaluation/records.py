"""A run's folder, and the `result.json` that is its record."""

import json
import platform
import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from importlib import metadata
from pathlib import Path
from typing import Any, Literal

from wakebench.errors import InputError, SettingsError
from wakebench.files import write_json

FORMAT = 1
CONFIG_FILE = "config.yaml"
RESULT_FILE = "result.json"
MODEL_FILE = "model.safetensors"
RESUME_FILE = "resume.ckpt"
PREDICTIONS_FILE = "predictions.json"
PICTURE_FILE = "predictions.png"
MISTAKES_FILE = "mistakes.png"
STATISTICS_FILE = "statistics.json"
ERROR_FILE = "error.txt"
LOG_FILE = "log.txt"
WANDB_ID_FILE = "wandb-id.txt"
RECORDED_PACKAGES = (
    "wakebench",
    "torch",
    "torchvision",
    "lightning",
    "mmdet",
    "mmengine",
    "mmcv",
    "mmcv-lite",
    "numpy",
    "pycocotools",
)


@dataclass(frozen=True)
class RunRecord:
    folder: Path
    status: Literal["finished", "failed", "unfinished"]
    row: dict[str, Any]
    """The names of the model, backbone, neck, data and schedule, any other settings given, and the run's recipe."""
    seed: int
    start: str
    data: dict[str, Any]
    """Its fingerprint and counts, and whether it is simulated."""
    error: str | None = None
    test: dict[str, float | None] = field(default_factory=dict)
    validation: dict[str, float] = field(default_factory=dict)
    best_iteration: int | None = None
    score_threshold: float | None = None
    test_seconds: float | None = None
    versions: dict[str, str] = field(default_factory=dict)
    training: dict[str, Any] = field(default_factory=dict)
    """Iterations, seconds, parameters, speed, hardware, curves, and what became of the start's tensors."""

    @property
    def checkpoint(self) -> Path:
        return self.folder / MODEL_FILE

    @property
    def data_name(self) -> str:
        name = self.row["data"]
        return f"{name} (simulated)" if self.data["simulated"] and name != "simulated" else name

    @property
    def selected_on(self) -> str:
        return self.row.get("selected_on", "val")

    @property
    def fold(self) -> dict[str, Any]:
        """Its `index`, the `count` of folds and their `fingerprint`; empty outside a k-fold."""
        return self.data.get("fold") or {}

    @property
    def settings(self) -> str:
        """The overrides that neither another column nor the table's title shows."""
        return re.sub(r"(^| )(data\.folds?|schedule\.select_on)=\S+", "", self.row["settings"]).strip()

    def save(self) -> None:
        content = {name: value for name, value in asdict(self).items() if name != "folder"}
        write_json(self.folder / RESULT_FILE, {"format": FORMAT, "kind": "run", **content}, indent=1)


def read_record(folder: Path) -> RunRecord | None:
    """The record in a folder, or None if the folder is not a training run's."""
    path = folder / RESULT_FILE
    if not path.is_file():
        return None
    try:
        stored = json.loads(path.read_bytes())
        if not isinstance(stored, dict) or stored.pop("kind", None) != "run":
            return None
        if (version := stored.pop("format")) > FORMAT:
            raise InputError(f"{path}: record format {version} is newer than this release. Upgrade wakebench.")
        return RunRecord(folder, **stored)
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path}: not a whole run record ({error}). Restore it, or move its folder away.") from error


def refuse_run_folder(out: Path) -> None:
    if read_record(out):
        raise SettingsError(f"{out} is a training run, whose record this would overwrite. Choose another out folder.")


def read_records(folders: Iterable[Path]) -> list[RunRecord]:
    """The records of run folders, and of the run folders directly inside any of them."""
    paths = (path for folder in folders for path in (folder, *sorted(folder.iterdir())) if path.is_dir())
    unique = {path.resolve(): path for path in paths}
    return [record for path in unique.values() if (record := read_record(path))]


def installed_versions() -> dict[str, str]:
    installed = {name: package.version for name in RECORDED_PACKAGES for package in metadata.distributions(name=name)}
    return {"python": platform.python_version(), **installed}
