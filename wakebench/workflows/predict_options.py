"""The settings of a prediction, as `conf/predict.yaml` lists them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from wakebench.detectors.bundled import BUNDLED_CHECKPOINT
from wakebench.errors import SettingsError
from wakebench.reports.map_files import FORMATS
from wakebench.scenes.area import Area, check_area
from wakebench.scenes.land import MAX_BUFFER_M
from wakebench.scenes.scene import ReadOptions, Unit
from wakebench.scenes.search import SearchPlan
from wakebench.scenes.tiles import Tiling
from wakebench.workflows.launcher import Launcher
from wakebench.workflows.settings import Settings, compose_in_full

MAX_DEVICES = 64


@dataclass(frozen=True)
class PredictOptions:
    threshold: float | None = None
    """The lowest score to list. None takes the checkpoint's own."""
    formats: Sequence[str] = ()
    """Any of `gpkg` and `csv`."""
    aoi: Area | None = None
    """West, south, east and north in degrees, or a vector file."""
    land: Path | bool = True
    land_buffer_m: float = SearchPlan.land_buffer_m
    scene: Tiling = field(default_factory=Tiling)
    polarisation: str | None = None
    unit: Unit = "auto"
    pixel_spacing_m: float | None = None
    device: str = "auto"
    devices: int = 1
    precision: str = "auto"
    batch_size: int = 8
    ais: Path | None = None
    """An AIS file, a folder of them or a pattern."""
    ais_dates: str | None = None
    """`day_first` or `month_first`, where AIS dates such as 01/02/2024 leave it open."""
    launcher: Launcher | None = None
    """Searches the inputs in jobs on a cluster; see docs/cluster.md."""

    def __post_init__(self) -> None:
        for name, most in (("threshold", 1), ("land_buffer_m", MAX_BUFFER_M)):
            value = getattr(self, name)
            if (name, value) != ("threshold", None) and not (isinstance(value, int | float) and 0 <= value <= most):
                raise SettingsError(f"{name}={value} cannot be used. Give a number from 0 to {most}.")
        if self.ais_dates not in (None, "day_first", "month_first"):
            raise SettingsError(f"ais_dates={self.ais_dates} is unknown. Choose day_first or month_first.")
        if self.aoi is not None:
            check_area(self.aoi)
        if not isinstance(self.formats, list | tuple) or any(name not in FORMATS for name in self.formats):
            raise SettingsError(f"formats={self.formats} is unknown. Choose among formats=[{','.join(FORMATS)}].")
        for name, most in (("devices", MAX_DEVICES), ("batch_size", 4096)):
            if not isinstance(count := getattr(self, name), int) or not 1 <= count <= most:
                raise SettingsError(f"{name}={count} cannot be used. Give a whole number from 1 to {most}.")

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
        "formats": [formats] if isinstance(formats, str) else formats,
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
