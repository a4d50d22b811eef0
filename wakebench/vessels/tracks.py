"""AIS reports as tracks in a plane, and where each vessel was when the radar passed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyproj
import shapely
from scipy.constants import knot

from wakebench.geometry.polygons import Points
from wakebench.scenes.geolocation import EARTH
from wakebench.scenes.scene import Values
from wakebench.vessels.ais.reports import Reports

FASTEST_M_S = 60 * knot
BRISK_M_S = 20 * knot
JITTER_M = 200
MAX_NAMESAKES = 6
POSITION_SIGMA_M = 50
"""The antenna is not amidships, and the image's own positions are off by tens of metres."""
STRAY_SHARE = 0.08
"""Of the distance sailed since the nearest report."""
FRESH_S = 180
LEAD_M = 4000
TRAIL_M = 40_000
UNIT_TOLERANCE = 1.4
FEWEST_LEGS = 10


@dataclass(frozen=True, eq=False)
class Fix:
    """A vessel at one time. Positions are in metres in the plane."""

    mmsi: int
    name: str | None
    position: Points
    velocity: Points
    past: Points
    """Its earlier positions, the latest first."""
    gap_s: float
    """To the nearest report."""
    stray_m: float = 0.0
    """How far it may have gone, if its only report gives no speed and course."""

    @property
    def speed_kn(self) -> float:
        return float(np.linalg.norm(self.velocity) / knot)

    @property
    def sigma_m(self) -> float:
        return float(np.hypot(POSITION_SIGMA_M, STRAY_SHARE * self.speed_kn * knot * self.gap_s))

    def route(self) -> shapely.LineString:
        """From `LEAD_M` ahead of a moving vessel back through its past, and straight on beyond that."""
        heading = self.velocity / np.linalg.norm(self.velocity)
        past = self.past[np.linalg.norm(self.past - self.position, axis=1) > JITTER_M]
        points = np.vstack([self.position + LEAD_M * heading, self.position, past])
        last_leg = points[-1] - points[max(len(points) - 4, 0)]
        beyond = points[-1] + TRAIL_M * last_leg / max(np.linalg.norm(last_leg), 1)
        return shapely.LineString(np.vstack([points, beyond]))


@dataclass(frozen=True, eq=False)
class Track:
    mmsi: int
    name: str | None
    times_s: Values
    positions: Points
    velocities: Points
    """As reported; NaN where they are not."""

    def at(self, time_s: float) -> Fix:
        """Between reports the vessel sails straight; before the first and after the last it keeps its course."""
        times, positions = self.times_s, self.positions
        nearest, later = int(np.abs(times - time_s).argmin()), int(np.searchsorted(times, time_s))
        gap_s, is_between = float(abs(time_s - times[nearest])), 0 < later < len(times)
        first, last = np.clip([later - 1, later] if is_between else [nearest - 2, nearest + 2], 0, len(times) - 1)
        made_good = (positions[last] - positions[first]) / max(float(times[last] - times[first]), 1)
        is_reported = np.isfinite(self.velocities[nearest]).all() and (gap_s < FRESH_S or not is_between)
        velocity = self.velocities[nearest] if is_reported else made_good
        position = positions[nearest] + (made_good if is_between else velocity) * (time_s - times[nearest])
        stray_m = 0 if is_reported or len(times) > 1 else BRISK_M_S * min(gap_s, FRESH_S * 3)
        return Fix(self.mmsi, self.name, position, velocity, positions[:later][::-1], gap_s, stray_m)


def build_tracks(reports: Reports, plane: pyproj.Proj) -> list[Track]:
    if not len(reports.mmsi):
        return []
    positions = np.column_stack(plane(reports.lon, reports.lat))
    a_second_on = EARTH.fwd(reports.lon, reports.lat, reports.course_deg, reports.speed_kn * knot)[:2]
    velocities = np.column_stack(plane(*a_second_on)) - positions
    order = np.lexsort((reports.time_s, reports.mmsi))
    tracks = []
    for rows in np.split(order, np.flatnonzero(np.diff(reports.mmsi[order])) + 1):
        mmsi = int(reports.mmsi[rows[0]])
        for chain in _chains(reports.time_s[rows], positions[rows]):
            kept = rows[chain]
            tracks.append(Track(mmsi, reports.names.get(mmsi), reports.time_s[kept], positions[kept], velocities[kept]))
    return tracks


def speeds_are_knots(tracks: Sequence[Track]) -> bool:
    """False if reported speeds belie the distances sailed, as tenths of knots, km/h and m/s do."""
    ratios = [np.empty(0)]
    for track in tracks:
        sailed_m = np.hypot(*np.diff(track.positions, axis=0).T)
        reported_m = np.hypot(*track.velocities[1:].T) * np.diff(track.times_s)
        is_telling = (sailed_m > JITTER_M) & (reported_m > 0)
        ratios.append(reported_m[is_telling] / sailed_m[is_telling])
    legs = np.concatenate(ratios)
    return len(legs) < FEWEST_LEGS or bool(1 / UNIT_TOLERANCE < np.median(legs) < UNIT_TOLERANCE)


def _chains(times_s: Values, positions: Points) -> Iterator[list[int] | slice]:
    """Runs of reports with no impossible jump. A lone jump is a fault; a second run is a second user of the number."""

    def can_reach(start: int | slice, stop: int | slice) -> np.ndarray:
        distance_m = np.hypot(*(positions[stop] - positions[start]).T)
        return distance_m <= JITTER_M + FASTEST_M_S * (times_s[stop] - times_s[start])

    if can_reach(slice(-1), slice(1, None)).all():
        yield slice(None)
        return
    chains: list[list[int]] = []
    for row in range(len(times_s)):
        if reachable := [chain for chain in chains if can_reach(chain[-1], row)]:
            # After a jump, time soon makes any place reachable. The nearest chain is the likeliest.
            min(reachable, key=lambda chain: np.hypot(*(positions[row] - positions[chain[-1]]))).append(row)
        else:
            chains = [*sorted(chains, key=len)[-MAX_NAMESAKES:], [row]]
    longest = max(map(len, chains))
    yield from (chain for chain in chains if len(chain) >= min(longest, 3))
