"""Everything that one run needs, checked, as it is saved in the run's `config.yaml`."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt
from pydantic import model_validator as validator

from wakebench.detectors.devices import MAX_DEVICES
from wakebench.detectors.starts import Start
from wakebench.files import value_digest, write_text
from wakebench.scenes.radiometry import Preprocessing

# In a smaller crop RetinaNet's last level comes from a single pixel, and on a CPU the bfloat16 gradient of such a
# strided convolution holds uninitialised memory.
MIN_CROP_PX = 96
MAX_REFEREE_SCENES = 500_000  # Their cases take some 20 GB.

RECIPE = {"schedule", "augmentation", "devices", "precision", "model"}

Share = Annotated[float, Field(ge=0, le=1)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, ser_json_inf_nan="constants")


class Schedule(Section):
    """The keys are explained in conf/schedule/quick.yaml."""

    iterations: PositiveInt
    batch_size: PositiveInt
    accumulate: PositiveInt
    optimizer: Literal["adamw", "muon", "sgd"]
    learning_rate: PositiveFloat
    backbone_rate_factor: NonNegativeFloat
    weight_decay: NonNegativeFloat
    warmup: NonNegativeInt
    decay: Literal["linear", "none"]
    clip_norm: PositiveFloat | None
    validate_every: PositiveInt
    patience: PositiveInt | None
    select_on: Literal["val", "test"] = Field("val", exclude_if=lambda split: split == "val")
    scale: PositiveFloat | Literal["auto"]
    ground_spacing_m: PositiveFloat | None = None
    wake_px: PositiveInt
    max_crop_px: Annotated[int, Field(ge=MIN_CROP_PX)]
    stretch: Literal["clip", "soft"]
    background_share: Share = 0.5
    referee_scenes: Annotated[int, Field(ge=0, le=MAX_REFEREE_SCENES, exclude_if=lambda count: not count)] = 0
    detector: dict[str, Any]

    @validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.warmup > self.iterations:
            raise ValueError(f"warmup ({self.warmup}) outlasts iterations ({self.iterations}); lower schedule.warmup")
        if self.batch_size % self.accumulate:
            raise ValueError(f"accumulate ({self.accumulate}) must divide batch_size ({self.batch_size})")
        return self


class Augmentation(Section):
    zoom: tuple[PositiveFloat, PositiveFloat]
    shift: Share
    flip: Share
    rotation_deg: Annotated[float, Field(ge=0, le=180)]
    rotate: Literal["polygons", "boxes"] = Field("polygons", exclude_if=lambda rotate: rotate == "polygons")


class Tracking(Section):
    mode: Literal["offline", "online", "disabled"]
    project: str
    entity: str | None
    group: str


class Row(Section):
    """How the run is named in a table."""

    model: str
    backbone: str | None
    neck: str | None
    data: str
    schedule: str
    settings: str
    """The overrides that the other columns do not show."""
    paper_row: int | None = None
    """The row of the paper's Table 3, from 1 to 21."""
    under_trained: bool = False

    @property
    def name(self) -> str:
        return "-".join(part for part in (self.model, self.backbone, self.neck) if part)


class Fold(Section):
    index: int
    count: int
    fingerprint: str
    """Of all the folds, so the runs of one k-fold share it."""


class DataSummary(Section):
    fingerprint: str
    simulated: bool
    pixel_spacing_m: float | None
    chips: dict[str, int]
    wakes: dict[str, int]
    backgrounds: str | None = None
    """The fingerprint of the wake-free images, if there are any."""
    fold: Fold | None = Field(None, exclude_if=lambda fold: fold is None)


class Job(Section):
    format: Literal[1] = 1
    row: Row
    seed: Annotated[int, Field(ge=0, lt=2**32)]
    start: Start
    schedule: Schedule
    augmentation: Augmentation
    preprocessing: Preprocessing
    data: dict[str, Any]
    data_summary: DataSummary
    device: Literal["cpu", "cuda"]
    devices: Annotated[int, Field(ge=1, le=MAX_DEVICES, exclude_if=lambda count: count == 1)] = 1
    precision: Literal["32", "bf16", "16"]
    workers: NonNegativeInt
    wandb: Tracking
    model: dict[str, Any]

    @validator(mode="after")
    def _shares_batches_evenly(self) -> Self:
        if self.schedule.batch_size % (self.devices * self.schedule.accumulate):
            raise ValueError(
                f"devices ({self.devices}) times schedule.accumulate ({self.schedule.accumulate}) must divide "
                f"schedule.batch_size ({self.schedule.batch_size}), which the devices share"
            )
        return self

    @validator(mode="after")
    def _can_train_its_referee(self) -> Self:
        if self.model.get("referee"):
            raise ValueError("model.referee would be left untrained. Leave it out, and give schedule.referee_scenes")
        if self.schedule.referee_scenes and not (self.model.get("type") == "Wakeline" and self.data.get("backgrounds")):
            raise ValueError("schedule.referee_scenes needs model=wakeline and data.backgrounds")
        return self

    @property
    def part_size(self) -> int:
        """How many crops a device takes at once."""
        return self.schedule.batch_size // (self.devices * self.schedule.accumulate)

    @property
    def folder_name(self) -> str:
        """Ends in a digest of all that shapes the result, and of nothing that only says where things are."""
        shaping = {"seed", "preprocessing", "data_summary", *RECIPE}
        identity = self.model_dump(mode="json", include=shaping) | {"name": self.row.name, "start": self.start.sha256}
        name = self.row.name.replace("/", "-")
        if self.row.paper_row is not None:
            name = identity["name"] = f"row{self.row.paper_row:02}-{name}"
        return f"{name}-seed{self.seed}-{value_digest(identity)[:8]}"

    @property
    def recipe(self) -> str:
        """A digest of how the model is made. On the same data, runs that share it differ only in seed or fold."""
        making = self.model_dump(mode="json", include=RECIPE)
        return value_digest([making, self.row.name, self.start.sha256, self.data_summary.pixel_spacing_m])

    def save(self, path: Path) -> None:
        write_text(path, yaml.safe_dump(self.model_dump(mode="json"), sort_keys=False, allow_unicode=True))

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls.model_validate(yaml.safe_load(path.read_bytes()))
