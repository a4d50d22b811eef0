"""Pairing wakes with AIS vessels, one to one. Positions are in metres in one plane."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import shapely
from scipy.sparse import csgraph, dok_array

from wakebench.geometry.polygons import Points
from wakebench.scenes.scene import Values
from wakebench.vessels.tracks import LEAD_M, POSITION_SIGMA_M, Fix

MOVING_KN = 2.0
COMPARED_M = 3000
DRIFT_SHARE = 0.06
"""A current carries a wake off the track by about this share of its distance behind the vessel."""
COURSE_SIGMA_DEG = 10
APEX_SIGMA_M = 150
MAX_LAG_M = 5000
MAX_LAG_WITH_SHIP_M = 600
CLOSEST_IN_LANE_M = 1500
MAX_PASSED_SHARE = 0.7
MAX_MISFIT = 16
MAX_PIECE_MISFIT = 4
"""Far behind a vessel, the drift allows so much that only a good fit says anything."""
MAX_COST = 36
MAX_DRIFT_M = 600


class Candidate(NamedTuple):
    """A wake from one of its ends."""

    line: Points
    chance: float
    has_ship: bool
    is_cut: bool


class Match(NamedTuple):
    end: int
    fix: Fix


@dataclass
class Matching:
    matches: dict[int, Match] = field(default_factory=dict)
    """By the wake's index."""
    suspects: dict[int, Fix] = field(default_factory=dict)
    """A vessel that may have made a wake, though another wake fits it better: a Kelvin arm, or an older piece."""


def match_wakes(wakes: Sequence[Sequence[Candidate]], fixes: Sequence[Fix]) -> Matching:
    moving, matching = [fix for fix in fixes if fix.speed_kn >= MOVING_KN], Matching()
    offers: dict[tuple[int, int], tuple[float, int]] = {}
    for wake, number, vessel, lag_m, misfit in _near_routes(wakes, moving):
        end, fix = wakes[wake][number], moving[vessel]
        is_at_vessel = abs(lag_m) < MAX_LAG_WITH_SHIP_M + 3 * fix.sigma_m
        # A ship of its own, far from this vessel, is another vessel in the same lane.
        is_free = not any(one.has_ship for one in wakes[wake]) or abs(lag_m) < CLOSEST_IN_LANE_M
        if not is_at_vessel and not (is_free and misfit < MAX_PIECE_MISFIT):
            continue
        matching.suspects[wake] = fix
        if is_at_vessel or end.is_cut or lag_m < MAX_LAG_M:
            offer = misfit + _cost(end, fix, lag_m), number
            offers[wake, vessel] = min(offer, offers.get((wake, vessel), offer))
    for wake, vessel in _cheapest_pairs({pair: cost for pair, (cost, _) in offers.items()}, len(wakes), len(moving)):
        matching.matches[wake] = Match(offers[wake, vessel][1], moving[vessel])
    places = shapely.STRtree([shapely.Point(fix.position).buffer(2 * APEX_SIGMA_M + fix.stray_m) for fix in fixes])
    for wake, ends in enumerate(wakes):
        # A vessel at the very apex explains the wake, whatever it says of its course and speed.
        for vessel in places.query(shapely.Point(ends[0].line[0]), "intersects") if ends else ():
            matching.suspects[wake] = fixes[vessel]
    return matching


def _near_routes(
    wakes: Sequence[Sequence[Candidate]], moving: Sequence[Fix]
) -> Iterator[tuple[int, int, int, float, float]]:
    """The wake, its end, the vessel, the lag and the misfit, wherever the misfit is below `MAX_MISFIT`."""
    owners = [(wake, number) for wake, ends in enumerate(wakes) for number in range(len(ends))]
    lines = shapely.STRtree([shapely.LineString(end.line) for ends in wakes for end in ends])
    for vessel, fix in enumerate(moving):
        route = fix.route()
        near = lines.query(route, "dwithin", MAX_MISFIT**0.5 * np.hypot(fix.sigma_m, MAX_DRIFT_M))
        if len(near):
            lags_m, misfits = _compare(lines.geometries[near], fix, route)
            for place in np.flatnonzero(misfits < MAX_MISFIT):
                wake, number = owners[near[place]]
                yield wake, number, vessel, float(lags_m[place]), float(misfits[place])


def _compare(lines: np.ndarray, fix: Fix, route: shapely.LineString) -> tuple[Values, Values]:
    """How far behind the vessel each line starts, and the squared sigmas by which it is off its track and course."""
    # A detector may draw a wake on past its vessel, along a slick or an older wake. That part says nothing.
    lengths_m = shapely.length(lines)
    passed_m = np.minimum(shapely.line_locate_point(lines, shapely.Point(fix.position)), MAX_PASSED_SHARE * lengths_m)
    along_m = np.linspace(passed_m, np.minimum(lengths_m, passed_m + COMPARED_M), 4)
    points = shapely.line_interpolate_point(lines, along_m)
    stations_m = shapely.line_locate_point(route, points)
    samples, on_track = _as_complex(points), _as_complex(shapely.line_interpolate_point(route, stations_m))
    lags_m = stations_m - LEAD_M
    sigmas_m = np.hypot(fix.sigma_m, np.minimum(DRIFT_SHARE * lags_m, MAX_DRIFT_M))
    off_track = np.mean((np.abs(samples - on_track) / sigmas_m) ** 2, axis=0)
    courses = np.choose(stations_m.argmin(axis=0), on_track) - np.choose(stations_m.argmax(axis=0), on_track)
    turns_deg = np.where(courses, np.angle(courses * (samples[0] - samples[-1]).conj(), deg=True), 90)
    return lags_m[0] - passed_m, off_track + (turns_deg / COURSE_SIGMA_DEG) ** 2


def _as_complex(points: np.ndarray) -> np.ndarray:
    return (shapely.get_coordinates(points) @ (1, 1j)).reshape(points.shape)


def _cheapest_pairs(costs: dict[tuple[int, int], float], wakes: int, vessels: int) -> list[tuple[int, int]]:
    """One to one. A wake may stay alone, for `MAX_COST`."""
    graph = dok_array((wakes, vessels + wakes))
    for pair, cost in (costs | {(wake, vessels + wake): MAX_COST for wake in range(wakes)}).items():
        graph[pair] = 1 + cost  # 0 would be no edge.
    chosen = np.column_stack(csgraph.min_weight_full_bipartite_matching(graph.tocsr())).tolist()
    return [(wake, vessel) for wake, vessel in chosen if vessel < vessels]


def _cost(end: Candidate, fix: Fix, lag_m: float) -> float:
    """Minus twice the log likelihood of the end, the lag and the fix's own doubt. Lags have long tails."""
    lag_m = min(lag_m, MAX_LAG_M / 2) if end.is_cut else lag_m
    lag = 3 * np.log1p((lag_m / np.hypot(APEX_SIGMA_M, fix.sigma_m)) ** 2 / 2)
    return float(lag - 2 * np.log(max(end.chance, 1e-4)) + 4 * np.log(fix.sigma_m / POSITION_SIGMA_M))
