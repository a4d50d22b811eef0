"""The settings of a wakeline model. A checkpoint that does not state one was made with its default."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from wakebench.detectors.wakeline.strips import LAYERS
from wakebench.errors import SettingsError

MAX_CHANNELS = 1024
MAX_DEPTH = 16
MAX_SHIP_ODDS = 10


def _require_count(name: str, value: object, most: int) -> None:
    if not isinstance(value, int) or not 1 <= value <= most:
        raise SettingsError(f"model.{name}={value} cannot be used. Give a whole number from 1 to {most}.")


@dataclass(frozen=True)
class JudgeDesign:
    layers: int = 3
    """How many of a strip's layers it sees."""
    channels: tuple[int, int, int] = (32, 48, 64)
    blocks: int = 1
    ship_odds: float = 2.0
    """What a bright point at the ship's end adds to its log odds."""

    def __post_init__(self) -> None:
        if not 0 <= self.ship_odds <= MAX_SHIP_ODDS:
            raise SettingsError(f"model.judge.ship_odds={self.ship_odds} cannot be used. Give 0 to {MAX_SHIP_ODDS}.")
        _require_count("judge.layers", self.layers, LAYERS)
        _require_count("judge.blocks", self.blocks, MAX_DEPTH)
        fine, middle, coarse = self.channels
        for channels in (fine, middle, coarse):
            _require_count("judge.channels", channels, MAX_CHANNELS)


@dataclass(frozen=True)
class Design:
    levels: int = 4
    judge: JudgeDesign = field(default_factory=JudgeDesign)
    referee: bool = False
    """Whether a third network, trained after the others, scores each whole wake."""

    def __post_init__(self) -> None:
        _require_count("levels", self.levels, MAX_DEPTH)

    @property
    def parts(self) -> tuple[str, ...]:
        return ("finder", "judge", "referee") if self.referee else ("finder", "judge")

    @classmethod
    def of(cls, config: Mapping[str, Any]) -> "Design":
        """From `conf/model/wakeline.yaml`, or a model card's `detector`."""
        settings = {name: value for name, value in config.items() if name != "type"}
        try:
            return cls(judge=JudgeDesign(**settings.pop("judge", {})), **settings)
        except (TypeError, ValueError) as error:
            raise SettingsError(f"These are not the settings of a wakeline model ({error}). See its YAML.") from error
