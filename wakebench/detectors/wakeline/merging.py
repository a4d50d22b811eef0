"""One wake, one detection: several levels see the same wake, and its arms are lines too."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import shapely

from wakebench.detectors.wakeline.odds import chance, log_odds
from wakebench.geometry.axes import line_length, points_along, principal_axis, wake_width
from wakebench.geometry.polygons import Points
from wakebench.geometry.wake import Wake

SAME_COURSE = np.cos(np.radians(20))
WITHIN_KELVIN_WEDGE = np.cos(np.radians(45))
NEAR_PX = 2.5
APEX_PX = 4.0
SHIP_PX = 20.0
SURE_ODDS = 5.0
LENGTH_MERIT, FINENESS_MERIT = 2.5, 0.7
TELLING_LENGTH_PX = 160
SECOND_LEVEL_SHARE = 0.25


@dataclass(frozen=True, eq=False)
class Candidate:
    wake: Wake
    pixel_size: int
    """Of the pyramid level that showed it, in input pixels."""
    ship_odds: float = 0.0
    """What the sight of its ship adds."""

    @property
    def axis(self) -> Points:
        return principal_axis(self.wake)

    @cached_property
    def length(self) -> float:
        return line_length(self.axis)

    @cached_property
    def direction(self) -> Points:
        chord = self.axis[-1] - self.axis[0]
        return chord / np.hypot(*chord)

    @cached_property
    def half_width(self) -> float:
        return wake_width(self.wake) / 2

    @cached_property
    def odds(self) -> float:
        """The judge's log odds, corrected for a real sea, where short or shipless lines far outnumber wakes."""
        shortfall = max(float(np.log2(TELLING_LENGTH_PX / self.length)), 0)
        return log_odds(min(self.wake.score, 1 - 1e-9)) + self.ship_odds - shortfall

    @property
    def merit(self) -> float:
        """Among sure views of a wake, the one that shows most of it in the finest pixels is best."""
        shown = LENGTH_MERIT * np.log(self.length) - FINENESS_MERIT * np.log2(self.pixel_size)
        return min(self.odds, SURE_ODDS) + shown


def one_for_each_wake(candidates: Sequence[Candidate]) -> list[Wake]:
    """The best view of each wake, scored by all its views; best first."""
    ranked = sorted(candidates, key=lambda candidate: -candidate.merit)
    tree = shapely.STRtree([candidate.wake.shape for candidate in ranked])
    views: dict[int, list[Candidate]] = {}
    for index, candidate in enumerate(ranked):
        near = [other for other in tree.query(candidate.wake.shape, "dwithin", candidate.length) if other in views]
        owners = (other for other in sorted(near) if _belongs_to(candidate, ranked[other]))
        views.setdefault(next(owners, index), []).append(candidate)
    wakes = [replace(group[0].wake, score=_joint_score(group)) for group in views.values()]
    return sorted(wakes, key=lambda wake: -wake.score)


def _joint_score(views: list[Candidate]) -> float:
    """Another level that agrees adds some weight, though it sees the same pixels."""
    best = max(views, key=lambda view: view.odds)
    support = max([0.0, *(view.odds for view in views if view.pixel_size != best.pixel_size)])
    return chance(best.odds + SECOND_LEVEL_SHARE * support)


def _belongs_to(part: Candidate, whole: Candidate) -> bool:
    return (_runs_along(part, whole) or is_arm(part, whole)) and not _has_own_ship(part, whole)


def _has_own_ship(part: Candidate, whole: Candidate) -> bool:
    """Ships follow each other along a lane, and a small one crosses the fan of a large one."""
    if part.wake.ship is None or part.odds < SURE_ODDS - 1 or part.pixel_size > 2 * whole.pixel_size:
        return False
    marks = [*whole.axis[[0, -1]], *([] if whole.wake.ship is None else [whole.wake.ship])]
    nearest = min(np.hypot(*(own - mark)) for own in (part.wake.ship, part.axis[0]) for mark in marks)
    return bool(nearest > SHIP_PX * max(part.pixel_size, whole.pixel_size))


def _runs_along(first: Candidate, second: Candidate) -> bool:
    if abs(first.direction @ second.direction) < SAME_COURSE:
        return False
    short, long = sorted((first, second), key=lambda candidate: candidate.length)
    probes = shapely.points(points_along(short.axis, np.linspace(0, short.length, 10)))
    reach = max(first.half_width, second.half_width) + NEAR_PX * min(first.pixel_size, second.pixel_size)
    return bool(shapely.dwithin(probes, shapely.LineString(long.axis), reach).mean() >= 0.4)


def is_arm(arm: Candidate, wake: Candidate) -> bool:
    """Whether the two fan out from one point near the wake's apex."""
    if wake.wake.apex is None:
        return False
    cosine = arm.direction @ wake.direction
    if not WITHIN_KELVIN_WEDGE < abs(cosine) < np.cos(np.radians(6)):
        return False
    start, outwards = (arm.axis[0], arm.direction) if cosine > 0 else (arm.axis[-1], -arm.direction)
    offset = start - wake.axis[0]
    along, aside = offset @ outwards, abs(offset @ (outwards[::-1] * (-1, 1)))
    slack = APEX_PX * max(arm.pixel_size, wake.pixel_size)
    return bool(aside < slack + 0.06 * abs(along) and -3 * slack < along < max(wake.length, arm.length))
