"""The pixels around the end of a wake, in which its ship and its Kelvin waves are sought."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from wakebench.geometry.polygons import Mask, Points
from wakebench.scenes.land import LandMask
from wakebench.scenes.radiometry import Image
from wakebench.scenes.scene import Scene, Window
from wakebench.scenes.tiles import window_around
from wakebench.vessels.ends import End

REACH_M = 2000
"""A ship at 45 knots is shifted this far at the far edge of a Sentinel-1 IW swath."""
FINEST_PIXEL_M = 3.0
BACKGROUND_CELL_M = 200


@dataclass(frozen=True)
class Surroundings:
    """Positions are in metres from the scene's first pixel."""

    amplitude: Image
    sea: Mask
    origin_m: Points
    pixel_m: Points

    @cached_property
    def contrast(self) -> Image:
        """Intensity over that of the sea nearby; 1 where there is no sea."""
        usual = float(np.median(self.amplitude[::3, ::3][self.sea[::3, ::3]])) if self.sea[::3, ::3].any() else 0
        if usual <= 0:
            return np.ones_like(self.amplitude)
        intensity = np.where(self.sea, self.amplitude / usual, 1).astype(np.float32) ** 2
        size = self.sea.shape[::-1]
        cells = np.maximum(size * self.pixel_m // BACKGROUND_CELL_M, 1).astype(int).tolist()
        level = cv2.medianBlur(cv2.resize(intensity, cells, interpolation=cv2.INTER_AREA), 5)
        # In a slick, a patch of ordinary sea would pass for a ship.
        return intensity / cv2.resize(np.maximum(level, 1), size)

    def logs_at(self, stations_m: Points, offsets_m: Points) -> Image:
        """Log contrast, in a row for each station and a column for each offset. Ships are clipped, and outside is 0."""
        stations, offsets = self.to_pixels(stations_m) - 0.5, offsets_m / self.pixel_m
        x, y = (np.add.outer(stations[:, axis], offsets[:, axis]).astype(np.float32) for axis in (0, 1))
        return cv2.remap(self._logs, x, y, cv2.INTER_LINEAR)

    @cached_property
    def _logs(self) -> Image:
        return np.log(self.contrast.clip(0.05, 4))

    def to_pixels(self, points_m: Points) -> Points:
        return (points_m - self.origin_m) / self.pixel_m

    def is_sea(self, point_m: Points) -> bool:
        column, row = np.floor(self.to_pixels(point_m)).astype(int)
        return 0 <= row < self.sea.shape[0] and 0 <= column < self.sea.shape[1] and bool(self.sea[row, column])


def window_at(scene: Scene, end: End, spacing_m: Points) -> Window:
    whole = Window(0, 0, scene.width, scene.height)
    tip_m = np.clip(end.line[0], 0, whole[2:] * spacing_m)
    around_tip = tip_m + np.outer((-1, 1), (REACH_M, REACH_M))
    farther_back = tip_m - end.overshoot_m * end.direction + np.outer((-1, 1), (0, REACH_M))
    return window_around(np.vstack([around_tip, farther_back]) / spacing_m, 0, whole) or whole


def read_surroundings(scene: Scene, land: LandMask, window: Window, spacing_m: Points) -> Surroundings:
    columns, rows = np.ceil(window[2:] * np.minimum(spacing_m / FINEST_PIXEL_M, 1)).astype(int).tolist()
    patch = scene.read(window, (rows, columns))
    sea = patch.valid & ~land.read(window, (rows, columns))
    return Surroundings(patch.amplitude, sea, window[:2] * spacing_m, window[2:] * spacing_m / (columns, rows))
