"""Composing one job's settings, and refusing those that contradict each other."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from wakebench.detectors.starts import Sources
from wakebench.errors import SettingsError
from wakebench.scenes.checks import naming_bad_settings
from wakebench.training.job import Row, Schedule
from wakebench.workflows.launcher import Launcher
from wakebench.workflows.paper_rows import take_paper_row
from wakebench.workflows.settings import Settings, compose_in_full, override_key

# These have a column of their own in the table, or do not change the result.
UNREMARKABLE_KEYS = (
    "model",
    "backbone",
    "neck",
    "row",
    "data",
    "data.root",
    "schedule",
    "weights",
    "seed",
    "device",
    "workers",
    "parallel",
)


@dataclass(frozen=True)
class Traits:
    """The keys are explained in conf/traits.yaml."""

    stretch: str | None = None
    learns_from_boxes: bool = False
    weights_for_real_data: str = "auto"


@dataclass(frozen=True)
class Draft:
    """A composed job whose data and starting weights are not yet known."""

    settings: Settings
    row: Row
    sources: Sources
    traits: Traits
    model_keys: frozenset[str]
    """The keys under `model` that the user has set."""
    launcher: Launcher | None
    parallel: object


def draft_job(overrides: Sequence[str], config_dirs: Sequence[Path] = ()) -> Draft:
    keys = {override_key(override) for override in overrides}
    implied = ["data=folder"] if "data.root" in keys and "data" not in keys else []
    settings, choices, launcher = compose_in_full("train", [*implied, *overrides], config_dirs)
    settings["weights"] = str(settings["weights"])
    with naming_bad_settings("schedule"):
        Schedule.model_validate(settings["schedule"])
    data_name = _locate_data(settings["data"], choices["data"])
    traits = _take_traits(settings, choices["model"])
    paper_row, under_trained = take_paper_row(settings)

    backbone, neck = _parts_in_use(settings, choices)
    remarks = [text for text in overrides if _is_remarkable(override_key(text))]
    row = Row(
        model=choices["model"],
        backbone=backbone,
        neck=neck,
        data=data_name,
        schedule=choices["schedule"],
        settings=" ".join(sorted(text for text in remarks if text != "experiment=table3")),
        paper_row=paper_row,
        under_trained=under_trained or settings["weights"] == "coco_1x",
    )
    sources = _sources(row, settings["model"].pop("coco_weights", None), settings.pop("backbone"))
    del settings["neck"]
    model_keys = frozenset(key.removeprefix("model.") for key in keys if key.startswith("model."))
    return Draft(settings, row, sources, traits, model_keys, Launcher.from_settings(launcher), settings.pop("parallel"))


def _is_remarkable(key: str) -> bool:
    return key not in UNREMARKABLE_KEYS and not key.startswith(("wandb.", "hydra.", "hydra/"))


def _locate_data(data: Settings, name: str) -> str:
    """Make the data's paths absolute, and return its name in tables."""
    if root := data.get("root"):
        if "simulate" in data:
            raise SettingsError(f"data={name} is simulated, so it has no data.root. Leave one of the two out.")
        data["root"] = str(Path(root).resolve())
        name = Path(root).resolve().name if name == "folder" else name
    if data["backgrounds"] is not None:
        data["backgrounds"] = str(Path(str(data["backgrounds"])).resolve())
    return name


def _take_traits(settings: Settings, model: str) -> Traits:
    traits = Traits(**settings.pop("traits").get(settings["model"].get("type"), {}))
    if traits.stretch not in (None, settings["schedule"]["stretch"]):
        raise SettingsError(
            f"model={model} works on the {traits.stretch} stretch. Add schedule.stretch={traits.stretch}."
        )
    if settings["weights"] == "auto" and "simulate" not in settings["data"]:
        settings["weights"] = traits.weights_for_real_data
    return traits


def _parts_in_use(settings: Settings, choices: dict[str, str]) -> tuple[str | None, str | None]:
    """The names of the backbone and the neck, or None for a part that the detector brings itself."""
    backbone, neck = settings["model"].get("backbone") or {}, settings["model"].get("neck")
    if backbone.get("type") != "ResNet":
        return None, None
    if backbone.get("depth") != settings["backbone"]["depth"]:
        raise SettingsError(
            f"model.backbone.depth differs from backbone={choices['backbone']}. Choose it with backbone=."
        )
    if neck and "map_channels" in settings["neck"]:
        raise SettingsError(
            f"model={choices['model']} needs a feature pyramid, so it cannot have neck={choices['neck']}. "
            "Choose neck=fpn, or model=faster or model=mask."
        )
    return choices["backbone"], None if neck and neck.get("type") != "FPN" else choices["neck"]


def _sources(row: Row, coco: str | dict[str, str] | None, backbone: Settings) -> Sources:
    if isinstance(coco, dict):
        parts = (row.backbone, None if row.neck == "fpn" else row.neck, "1x" if row.under_trained else None)
        coco = coco.get("_".join(filter(None, parts)))
    elif row.under_trained:
        coco = None
    published = backbone if row.backbone else {}
    return Sources(row.name, coco, published.get("imagenet"), published.get("imagenet_shared"), row.under_trained)
