"""Moving the end of a detected wake onto its dark strip.

A detector's centre line leans towards the ship or a bright arm, and 10 m to one side is 0.3 knots or more.
"""

from dataclasses import replace

import cv2
import numpy as np

from wakebench.geometry.axes import line_length, points_along
from wakebench.scenes.sightings import HEADING_BASELINE_M
from wakebench.vessels.ends import End
from wakebench.vessels.surroundings import Surroundings

SECTIONS, SAMPLES_PER_SECTION = 16, 10
STEP_M = 8
REACH_M = 240
STRIP_SIGMA_M = 28
MAX_TURN = np.tan(np.radians(9))
LEAST_SIGMAS = 5

_ASIDE_M = np.arange(-2 * REACH_M, 2 * REACH_M + 1, STEP_M)
# Each line that is tried runs from a column of the nearest section to one of the farthest.
_NEAR, _FAR = (grid.ravel() for grid in np.meshgrid(*2 * [np.flatnonzero(np.abs(_ASIDE_M) <= REACH_M)]))
_LINE_CELLS = np.rint(_NEAR[:, None] + np.outer(_FAR - _NEAR, (np.arange(SECTIONS) + 0.5) / SECTIONS)).astype(int)
_LINE_CELLS += len(_ASIDE_M) * np.arange(SECTIONS)


def centred(end: End, around: Surroundings) -> End:
    """The same end if no dark line stands out near it."""
    whole_m = line_length(end.line)
    length_m = min(whole_m, HEADING_BASELINE_M)
    normal = end.direction[::-1] * (-1, 1)
    stations = points_along(end.line, np.linspace(0, length_m, SECTIONS * SAMPLES_PER_SECTION))
    logs = around.logs_at(stations, _ASIDE_M[:, None] * normal)
    profiles = logs.reshape(SECTIONS, SAMPLES_PER_SECTION, -1).mean(axis=1)
    profiles = cv2.GaussianBlur(profiles, (0, 1), STRIP_SIGMA_M / STEP_M)
    profiles -= np.median(profiles, axis=1, keepdims=True)

    levels = profiles.take(_LINE_CELLS).mean(axis=1)
    best = np.where(np.abs(_FAR - _NEAR) * STEP_M <= MAX_TURN * length_m, levels, np.inf).argmin()
    sigma = 1.48 * np.median(np.abs(profiles)) / np.sqrt(SECTIONS)
    if levels[best] >= -LEAST_SIGMAS * sigma or max(abs(_ASIDE_M[[_NEAR[best], _FAR[best]]])) == REACH_M:
        return end
    shifts = np.outer(np.linspace(_ASIDE_M[_NEAR[best]], _ASIDE_M[_FAR[best]], 3), normal)
    start = points_along(end.line, np.linspace(0, length_m, 3)) + shifts
    reached_m = np.linalg.norm(np.diff(end.line, axis=0), axis=1).cumsum()
    rest = end.line[1:][(reached_m > 1.5 * length_m) | ((reached_m == reached_m[-1]) & (whole_m > length_m))]
    return replace(end, line=np.vstack([start, rest]), is_centred=True)
