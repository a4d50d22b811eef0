"""Growing straight or gently curved tracks through the map of centre lines.

A track has a few dozen cells, which plain Python goes through in less time than numpy takes to be called.
"""

import cmath
import math
from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from wakebench.geometry.polygons import Points
from wakebench.scenes.radiometry import Image

STRIDE = 4
ORIENTATIONS = 8
"""Bins over half a turn. Crossing wakes fall in different ones."""

SEED_CHANCE = 0.17
LEAST_CHANCE = 0.1
MIN_LENGTH_PX = 8
MAX_GAP_PX = 18
TOLERANCE_PX = 5.0
TOLERANCE_RAD = 0.4
MAX_GROWTH_STEPS = 12
# Short tracks keep their seed's direction and stay straight.
STIFFNESS = (1e-6, 30.0, 1e6)
FIRST_LOOK_PX = (112.0, 28.0)
"""How far along and aside a seed's cells are gathered. A track that outgrows this gathers again."""

Values = NDArray[np.float64]
_Cell: TypeAlias = tuple[float, float, float, float, int]
"""As a seed sees it: how far along, how far aside, the turn, the chance, and its number."""
_Curve: TypeAlias = tuple[float, float, float]
"""The offset, slope and bend of a parabola."""


@dataclass(frozen=True, eq=False)
class Track:
    """A parabola in the pixels of one pyramid level. Which end is the start means nothing."""

    start: Points
    end: Points
    bow: float = 0.0
    """How far its middle lies from the chord, along the normal."""

    @cached_property
    def length(self) -> float:
        return math.dist(self.start.tolist(), self.end.tolist())

    @cached_property
    def direction(self) -> Points:
        return (self.end - self.start) / self.length

    @cached_property
    def normal(self) -> Points:
        return self.direction[::-1] * (-1, 1)

    def at(self, shares: Values) -> Points:
        """The points at these shares of the way from start to end. Past the ends it runs straight on."""
        within = np.minimum(np.maximum(shares, 0), 1)
        aside = 4 * self.bow * (within * (1 - within) - np.abs(shares - within))
        return self.start + shares[:, None] * (self.end - self.start) + aside[:, None] * self.normal


def total_chance(chances: Image) -> Image:
    """The chance of a centre line of any orientation, from a map shaped (rows, columns, orientations)."""
    return chances @ np.ones(ORIENTATIONS, np.float32)


def find_tracks(chances: Image, most: int) -> list[Track]:
    """At most `most` tracks, from the strongest seed down."""
    cells = _LineCells(chances)
    tracks: list[Track] = []
    for seed in cells.seeds:
        if not cells.free[seed]:
            continue
        view = _View(cells, seed)
        (offset, slope, bend), low, high = _grow(view)
        cells.free[seed] = False
        for x, y, turn, _, number in view.between(low - STRIDE, high + STRIDE, (offset, slope, bend)):
            is_near = abs(y - offset - (slope + bend * x) * x) < 1.4 * TOLERANCE_PX
            if is_near and abs(turn - slope - 2 * bend * x) < 1.1 * TOLERANCE_RAD:
                cells.free[number] = False
        start, end = (view.origin + view.heading * complex(x, offset + (slope + bend * x) * x) for x in (low, high))
        if abs(end - start) >= MIN_LENGTH_PX:
            ends = np.array([(start.real, start.imag), (end.real, end.imag)])
            tracks.append(Track(ends[0], ends[1], -bend * (high - low) ** 2 / 4))
            if len(tracks) == most:
                break
    return tracks


class _LineCells:
    """The peaks over orientation, from the top row down. Places are complex numbers, x + iy."""

    def __init__(self, chances: Image) -> None:
        likely = np.flatnonzero(total_chance(chances) > LEAST_CHANCE)
        own = chances.reshape(-1, ORIENTATIONS).take(likely, axis=0)
        before, after = (own.take(np.arange(ORIENTATIONS) + step, axis=1, mode="wrap") for step in (-1, 1))
        total = before + own + after
        peaks = np.flatnonzero((own >= before) & (own > after) & (total > LEAST_CHANCE))
        cells, bins = np.divmod(peaks, ORIENTATIONS)
        rows, columns = np.divmod(likely[cells], chances.shape[1])
        weights = total.take(peaks)
        self.places = (columns + 0.5 + 1j * (rows + 0.5)) * STRIDE
        self.depths: list[float] = self.places.imag.tolist()
        self.angles = (bins + (after - before).take(peaks) / weights) * (np.pi / ORIENTATIONS)
        self.weights = weights = weights.astype(np.float64)
        self.seeds: list[int] = np.argsort(-weights)[: np.count_nonzero(weights > SEED_CHANCE)].tolist()
        self.free = np.ones(len(weights), bool)


class _View:
    """The free cells near a seed that run roughly its way, in order along its direction."""

    def __init__(self, cells: _LineCells, seed: int) -> None:
        self._cells, self._angle = cells, float(cells.angles[seed])
        self.origin, self.heading = complex(cells.places[seed]), cmath.rect(1, self._angle)
        self._gather(*FIRST_LOOK_PX)

    def between(self, low: float, high: float, curve: _Curve) -> list[_Cell]:
        """At least those of this stretch that are near the curve."""
        reach = max(-low, high)
        breadth = abs(curve[0]) + (abs(curve[1]) + abs(curve[2]) * reach) * reach + 1.4 * TOLERANCE_PX
        if reach > self._reach or breadth > self._breadth:
            self._gather(max(2 * reach, self._reach), max(1.5 * breadth, self._breadth))
        return self._near[bisect_left(self._near, (low, math.inf)) : bisect_left(self._near, (high,))]

    def _gather(self, reach: float, breadth: float) -> None:
        self._reach, self._breadth = reach, breadth
        cells, depth = self._cells, reach * abs(self.heading.imag) + breadth
        first, last = (bisect_left(cells.depths, self.origin.imag + side) for side in (-depth, depth))
        local = (cells.places[first:last] - self.origin) * self.heading.conjugate()
        (near,) = ((abs(local.imag) < breadth) & (abs(local.real) < reach) & cells.free[first:last]).nonzero()
        near = near[local.real[near].argsort()]
        local, near = local[near], near + first
        turns = (cells.angles[near] + (math.pi / 2 - self._angle)) % math.pi - math.pi / 2
        columns = (local.real, local.imag, turns, cells.weights[near], near)
        alike = abs(turns) < 2 * TOLERANCE_RAD
        self._near: list[_Cell] = list(zip(*(column[alike].tolist() for column in columns), strict=True))


def _grow(view: _View) -> tuple[_Curve, float, float]:
    """The parabola through a seed's cells, and how far back and on they reach."""
    curve, low, high = (0.0, 0.0, 0.0), 0.0, 0.0
    members: list[_Cell] = []
    for _ in range(MAX_GROWTH_STEPS):
        reach, (offset, slope, bend) = MAX_GAP_PX + 0.6 * (high - low), curve
        fitting = [
            cell
            for cell in view.between(low - reach, high + reach, curve)
            if -TOLERANCE_PX < cell[1] - offset - (slope + bend * cell[0]) * cell[0] < TOLERANCE_PX
            and -TOLERANCE_RAD < cell[2] - slope - 2 * bend * cell[0] < TOLERANCE_RAD
        ]
        if not fitting or members == (members := _nearest_run(fitting)):
            break
        has_grown = members[0][0] < low - 1 or members[-1][0] > high + 1
        curve, low, high = _fit(members), members[0][0], members[-1][0]
        if not has_grown:
            break
    return curve, low, high


def _nearest_run(cells: list[_Cell]) -> list[_Cell]:
    """The cells that no long gap parts from the one nearest to the seed."""
    first = 0
    for index, (behind, ahead) in enumerate(pairwise(cells), 1):
        if ahead[0] - behind[0] > MAX_GAP_PX:
            if ahead[0] + behind[0] >= 0:
                return cells[first:index]
            first = index
    return cells[first:]


def _fit(cells: list[_Cell]) -> _Curve:
    """Weighted least squares, by elimination. `x2` is the sum of weight * x**2, and so on."""
    x0 = x1 = x2 = x3 = x4 = y0 = y1 = y2 = 0.0
    for x, y, _, weight, _ in cells:
        x0 += weight
        y0 += weight * y
        x1 += (weight := weight * x)
        y1 += weight * y
        x2 += (weight := weight * x)
        y2 += weight * y
        x3 += (weight := weight * x)
        x4 += weight * x
    x0 += STIFFNESS[0]
    slopes, mixed, bends = x2 + STIFFNESS[1] - x1 * x1 / x0, x3 - x1 * x2 / x0, x4 + STIFFNESS[2] - x2 * x2 / x0
    y1, y2 = y1 - x1 * y0 / x0, y2 - x2 * y0 / x0
    bend = (y2 * slopes - y1 * mixed) / (bends * slopes - mixed * mixed)
    slope = (y1 - mixed * bend) / slopes
    return (y0 - x1 * slope - x2 * bend) / x0, slope, bend
