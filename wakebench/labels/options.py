"""What label files cannot say for themselves."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Annotated, Any, Literal, Self

from annotated_types import Interval

from wakebench.errors import SettingsError
from wakebench.scenes.checks import check_fields


@dataclass(frozen=True)
class LabelOptions:
    """The `data.*` settings that govern reading."""

    pixel_spacing_m: Annotated[float | None, Interval(gt=0, le=100_000)] = None
    """Ground metres from one pixel to the next. It overrides what the files say."""
    classes: Sequence[str] | None = None
    """The class names that are wakes, where the names do not tell."""
    unlabelled: Literal["skip", "wake_free"] = "skip"
    """For images with no label file, or listed by VIA with no region."""
    strip_width_px: Annotated[float, Interval(gt=0, le=100_000)] = 20.0
    """The width of the strip that a polyline becomes."""
    groups: str | None = None
    """A regular expression. Its match in a file name, or its first bracket, names the chip's group."""
    chip_px: Annotated[int, Interval(ge=32, le=8192)] = 512
    """The side of the chips that a labelled scene is cut into."""

    @classmethod
    def from_settings(cls, data: Mapping[str, Any]) -> Self:
        """The options among a run's `data` settings."""
        return cls(**{option.name: data[option.name] for option in fields(cls) if option.name in data})

    def __post_init__(self) -> None:
        check_fields(self, "data.")
        if self.classes is not None:
            # Hydra gives `classes=wake` as a word, and `classes=[0,1]` as numbers.
            names = [self.classes] if isinstance(self.classes, str | int | float) else self.classes
            object.__setattr__(self, "classes", tuple(map(str, names)) or None)
        if self.groups is not None:
            try:
                re.compile(self.groups)
            except (re.error, TypeError) as error:
                raise SettingsError(f"data.groups={self.groups!r} is not a regular expression: {error}.") from error
