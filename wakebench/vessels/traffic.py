"""The AIS traffic around one scene at its time, and where AIS was being received at all."""

from dataclasses import replace
from datetime import datetime

import numpy as np
import pyproj
import shapely
from scipy.spatial import KDTree

from wakebench.geometry.polygons import Points
from wakebench.scenes.geolocation import EARTH
from wakebench.scenes.scene import Locator, Scene
from wakebench.scenes.sightings import time_of_row
from wakebench.vessels.ais.reports import Extent
from wakebench.vessels.ais.source import AisSource
from wakebench.vessels.tracks import Fix, build_tracks, speeds_are_knots

TRACK_S = 3600
RECENT_S = 600
SAME_TIME_S = 60
HEARD_WITHIN_M = 10_000
SURROUNDED_WITHIN_M = 50_000
METRES_PER_DEGREE = 111_000


class Traffic:
    """Positions are in metres, in a plane that touches the Earth at the scene."""

    def __init__(self, source: AisSource, scene: Scene, locator: Locator, start: datetime) -> None:
        self._locator = locator
        grid = np.stack(np.meshgrid(*np.linspace(0, (scene.width, scene.height), 5).T), axis=-1).reshape(-1, 2)
        places = locator.to_lonlat(grid)
        lon, lat = places[len(places) // 2]
        self._plane = pyproj.Proj(proj="aeqd", lon_0=(lon + 180) % 360 - 180, lat_0=lat, ellps="WGS84")
        middle_s = (time_of_row(scene, scene.height / 2) or start).timestamp()
        reports = source.reports(_extent_around(places, middle_s))
        self.notes = [reports.note] if reports.note else []
        tracks = build_tracks(reports, self._plane)
        if not speeds_are_knots(tracks):
            tracks = [replace(track, velocities=track.velocities * np.nan) for track in tracks]
            self.notes.append("The AIS speeds are not in knots, so speeds and courses were taken from the positions.")
        rows = self.to_pixels(np.array([track.at(middle_s).position for track in tracks]).reshape(-1, 2))[:, 1]
        times = (time_of_row(scene, row) or start for row in rows)
        self.fixes = [track.at(time.timestamp()) for track, time in zip(tracks, times, strict=True)]
        # Just after midnight, the file of the day before has recent reports too.
        spans_image = (reports.time_s < middle_s + SAME_TIME_S).any() & (reports.time_s > middle_s - SAME_TIME_S).any()
        recent = [track.positions[np.abs(track.times_s - middle_s) <= RECENT_S] for track in tracks if spans_image]
        self._heard = KDTree(np.unique(np.vstack([np.empty((0, 2)), *recent]).round(-2), axis=0))

    @property
    def is_silent(self) -> bool:
        return not self._heard.n

    def is_heard(self, position: Points) -> bool:
        """Whether reports came from close by, or from all around. A receiver's range has no holes, but an edge."""
        if self._heard.query(position)[0] <= HEARD_WITHIN_M:
            return True
        nearby = self._heard.data[self._heard.query_ball_point(position, SURROUNDED_WITHIN_M)]
        return bool(shapely.MultiPoint(nearby).convex_hull.intersects(shapely.Point(position)))

    def from_pixels(self, xy: Points) -> Points:
        return np.column_stack(self._plane(*self._locator.to_lonlat(xy).T))

    def to_pixels(self, positions: Points) -> Points:
        return self._locator.to_pixels(self.to_lonlat(positions)) if len(positions) else positions

    def to_lonlat(self, positions: Points) -> Points:
        return np.column_stack(self._plane(positions[:, 0], positions[:, 1], inverse=True))

    def course_deg(self, fix: Fix) -> float:
        here, ahead = self.to_lonlat(np.array([fix.position, fix.position + 10 * fix.velocity]))
        return round(EARTH.inv(*here, *ahead)[0] % 360, 1) % 360


def _extent_around(lonlat: Points, time_s: float) -> Extent:
    (west, south), (east, north) = lonlat.min(axis=0), lonlat.max(axis=0)
    margin = SURROUNDED_WITHIN_M / METRES_PER_DEGREE
    wide = margin / np.cos(np.radians(min(max(-south, north) + margin, 89.9)))
    return Extent(time_s - TRACK_S, time_s + TRACK_S, west - wide, south - margin, east + wide, north + margin)
