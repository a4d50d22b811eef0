"""The settings of a prediction, as `conf/predict.yaml` lists them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

from annotated_types import Interval

from wakebench.detectors.bundled import BUNDLED_CHECKPOINT
from wakebench.detectors.devices import MAX_DEVICES
from wakebench.errors import SettingsError
from wakebench.reports.map_files import Format
from wakebench.scenes.area import Area, check_area
from wakebench.scenes.checks import check_fields
from wakebench.scenes.land import MAX_BUFFER_M
from wakebench.scenes.scene import ReadOptions, Unit
from wakebench.scenes.search import SearchPlan
from wakebench.scenes.tiles import Tiling
from wakebench.workflows.launcher import Launcher
from wakebench.workflows.settings import Settings, compose_in_full


@dataclass(frozen=True)
class PredictOptions:
    threshold: Annotated[float | None, Interval(ge=0, le=1)] = None
    """The lowest score to list. None takes the checkpoint's own."""
    formats: Annotated[Sequence[Format], "written beside wakes.json"] = ()
    aoi: Area | None = None
    """West, south, east and north in degrees, or a vector file."""
    land: Path | bool = True
    land_buffer_m: Annotated[float, Interval(ge=0, le=MAX_BUFFER_M)] = SearchPlan.land_buffer_m
    scene: Tiling = field(default_factory=Tiling)
    polarisation: str | None = None
    unit: Unit = "auto"
    pixel_spacing_m: float | None = None
    device: str = "auto"
    devices: Annotated[int, Interval(ge=1, le=MAX_DEVICES)] = 1
    precision: str = "auto"
    batch_size: Annotated[int, Interval(ge=1, le=4096)] = 8
    ais: Path | None = None
    """An AIS file, a folder of them or a pattern."""
    ais_dates: Literal["day_first", "month_first", None] = None
    """The order, where AIS dates such as 01/02/2024 leave it open."""
    launcher: Launcher | None = None
    """Searches the inputs in jobs on a cluster; see docs/cluster.md."""

    def __post_init__(self) -> None:
        check_fields(self)
        if self.aoi is not None:
            check_area(self.aoi)

    @property
    def reading(self) -> ReadOptions:
        return ReadOptions(self.polarisation, self.unit, self.pixel_spacing_m)


def compose_prediction(
    overrides: Sequence[str] = (), paths: Mapping[str, Path] | None = None, config_dirs: Sequence[Path] = ()
) -> tuple[Path, Path, PredictOptions]:
    """The output folder, the checkpoint and the options from Hydra overrides, and from paths kept out of Hydra."""
    composed = compose_in_full("predict", overrides, config_dirs)
    settings: Settings = composed.settings | dict(paths or {}) | {"launcher": Launcher.from_settings(composed.launcher)}
    out, checkpoint = settings.pop("out"), settings.pop("checkpoint")
    formats = settings["formats"]
    settings |= {
        "formats": [formats] if isinstance(formats, str) else formats or (),
        "aoi": _bounds_or_path(settings["aoi"]),
        "ais": None if str(settings["ais"]).lower() in ("none", "null") else Path(str(settings["ais"])),
        "land": _switch_or_path(settings["land"]),
        "precision": str(settings["precision"]),
    }
    try:
        options = PredictOptions(scene=Tiling(**settings.pop("scene")), **settings)
    except TypeError as error:
        raise SettingsError(f"A setting is unknown ({error}). See `wakebench predict --help`.") from error
    return Path(str(out)), Path(str(checkpoint or BUNDLED_CHECKPOINT)), options


def _bounds_or_path(value: object) -> list[float] | Path | None:
    text = str(value)
    if text.lower() in ("none", "null"):
        return None
    try:
        return [float(number) for number in text.strip("[]").split(",")]
    except ValueError:
        return Path(text)


def _switch_or_path(value: object) -> Path | bool:
    return {"true": True, "false": False, "none": False}.get(str(value).lower(), Path(str(value)))
