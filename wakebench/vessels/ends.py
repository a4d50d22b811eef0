"""A wake taken from one of its ends, as if its vessel were there."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wakebench.geometry.axes import line_length, points_along, possible_lines
from wakebench.geometry.polygons import Points
from wakebench.geometry.wake import Wake
from wakebench.scenes.sightings import HEADING_BASELINE_M

UNSTATED_CONFIDENCE = 0.8
LEAST_CHANCE = 0.005
"""No detector is so sure of the apex that a ship at the other end should count for nothing."""
HEADING_SIGMA_DEG = 0.7
OFFSET_SIGMA_WIDTHS = 0.25
CENTRED_SIGMA_M = 20
APEX_SCALE_M, APEX_SCALE_WIDTHS = 80, 0.7
MAX_OVERSHOOT_M = 3000


@dataclass(frozen=True, eq=False)
class End:
    """Positions are in metres from the scene's first pixel, along its columns and rows."""

    line: Points
    """The centre line, from this end."""
    width_m: float
    chance: float
    """That the vessel is at this end, by the detector alone."""
    is_centred: bool = False
    """The line was fitted to the dark strip in the pixels."""

    @cached_property
    def direction(self) -> Points:
        """Where the vessel is heading."""
        return self._chord(HEADING_BASELINE_M)

    @property
    def offset_sigma_m(self) -> float:
        """How far to one side the centre line may be."""
        return CENTRED_SIGMA_M if self.is_centred else OFFSET_SIGMA_WIDTHS * self.width_m

    @property
    def apex_scale_m(self) -> float:
        """How far along the track this end usually is from the vessel. The tails are long."""
        return float(np.hypot(APEX_SCALE_M, APEX_SCALE_WIDTHS * self.width_m))

    @cached_property
    def overshoot_m(self) -> float:
        """How far at most the detector may have drawn the wake on past its vessel."""
        return min(line_length(self.line) / 2, MAX_OVERSHOOT_M)

    @cached_property
    def heading_sigma_deg(self) -> float:
        """Short, wide and bent wakes give poorer headings."""
        baseline_m = min(line_length(self.line), HEADING_BASELINE_M)
        bend = np.arccos(np.clip(self._chord(baseline_m / 2) @ self._chord(2 * baseline_m), -1, 1))
        blur = 1.3 * self.offset_sigma_m / baseline_m
        return float(np.hypot(HEADING_SIGMA_DEG, np.degrees(np.hypot(blur, 0.8 * bend))))

    def line_from(self, ahead_m: float) -> Points:
        """The centre line, starting some way ahead of this end, or behind it."""
        apex = self.line[0] + ahead_m * self.direction
        is_behind = (self.line[1:] - apex) @ self.direction < 0
        return np.vstack([apex, self.line[1:][is_behind.argmax() :]])

    def _chord(self, length_m: float) -> Points:
        step = self.line[0] - points_along(self.line, [length_m])[0]
        return step / np.linalg.norm(step)


def ends_of(wake: Wake, spacing_m: Points) -> list[End]:
    """The detector's choice comes first. A box has both ends of each line that it may hold."""
    on_ground = wake.transformed(np.diag([*spacing_m, 1]))
    lines = [line for line in possible_lines(on_ground) if (line[0] != line[-1]).any()]
    stated = 0.5 if wake.apex is None else wake.apex_confidence or UNSTATED_CONFIDENCE
    first = min(stated, 1 - LEAST_CHANCE)
    return [
        End(line[::step], 0 if wake.is_box else on_ground.shape.area / line_length(line), chance / len(lines))
        for line in lines
        for step, chance in ((1, first), (-1, 1 - first))
    ]
