"""What the referee sees of a whole wake: its body, its surroundings, its ends and the ships there."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from wakebench.detectors.wakeline.odds import log_odds
from wakebench.detectors.wakeline.pyramid import Level
from wakebench.detectors.wakeline.strips import COLUMNS, ROWS, uprightness
from wakebench.detectors.wakeline.tracks import Track
from wakebench.geometry.axes import principal_axis, wake_width
from wakebench.geometry.polygons import Points
from wakebench.geometry.wake import Wake
from wakebench.scenes.radiometry import Image

GROUPS = (3, 3, 2)
"""How many layers show the body, the surroundings and the ends."""
LAYERS, TRAITS = sum(GROUPS), 19
USUAL_WIDTH_PX = 7
"""Sizes are in units, of which a wake's width is at most this many."""
BODY_STEPS = (0.75, 2.0, 5.0)
BODY_MARGIN = 0.25
MOST_SAMPLES_PER_ROW = 12
SURROUNDING_LENGTHS = (1.5, 3.5)
END_STEP, SHIP_STEP = 2.0, 0.75
SHIP_REACH = 50

_ACROSS = np.arange(COLUMNS, dtype=np.float32) - (COLUMNS - 1) / 2


def cut_views(levels: Sequence[Level], wakes: Sequence[Wake]) -> tuple[Image, Image]:
    """Pictures shaped (wakes, rows, columns, layers), with each wake's apex at the top, and their traits."""
    octaves = [level.plain for level in levels]
    octaves += [cv2.resize(octaves[-1], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), levels[-1].wide]
    pictures, traits = zip(*(_view(octaves, wake) for wake in wakes), strict=True)
    return np.stack(pictures), np.array(traits, np.float32)


def _view(octaves: Sequence[Image], wake: Wake) -> tuple[Image, list[float]]:
    axis, unit = principal_axis(wake), max(wake_width(wake) / USUAL_WIDTH_PX, 1)
    chord = Track(axis[0], axis[-1])
    track = Track(axis[0], axis[-1], float((axis[len(axis) // 2] - axis[0]) @ chord.normal))
    middle, ends = (track.start + track.end) / 2, (track.start, track.end)
    reach = min(SHIP_REACH * unit, 0.6 * track.length + 12 * unit)
    ships = [_brightest(octaves, end, unit, reach) for end in ends]

    def around(place: Points, step: float, rows: int) -> Image:
        along = place + np.outer((np.arange(rows) - (rows - 1) / 2) * step, track.direction)
        return _sample(octaves, along, track.normal, step)

    near, far = (around(middle, max(share * track.length / ROWS, share / 2), ROWS) for share in SURROUNDING_LENGTHS)
    layers = [
        *(_standardised(_body(octaves, track, step * unit)) for step in BODY_STEPS),
        _standardised(near),
        _standardised(far),
        np.isnan(far),
        np.vstack([_standardised(around(end, END_STEP * unit, ROWS // 2)) for end in ends]),
        _softened(np.vstack([around(place, SHIP_STEP * unit, ROWS // 2) for place, _ in ships])),
    ]
    traits = [
        log_odds(min(max(wake.score, 1e-4), 1 - 1e-4)) / 4,
        log_odds(min(wake.apex_confidence or 0.5, 0.999)) / 4,
        math.log(min(track.length, 400) / 100),
        math.log(min(track.length / unit, 400) / 60),
        math.log(min(unit, 5)),
        20 * abs(track.bow) / track.length,
        uprightness(track),
    ]
    size = octaves[0].shape[::-1]
    for end, (place, peak) in zip(ends, ships, strict=True):
        offset, inset = (place - end) / unit, min(end.min(), (size - end).min()) / unit
        # A moving ship is shifted along azimuth, which is one of the image's axes or near it.
        apart = (np.abs(offset).min(), np.abs(offset).max(), offset @ track.direction, abs(offset @ track.normal))
        traits += [math.asinh(value / 2) / 2 for value in (peak, *apart, min(inset, 20))]
    return np.stack(layers, axis=-1, dtype=np.float32), traits


def _octave(octaves: Sequence[Image], step: float) -> tuple[Image, int]:
    """The image to sample at this step, and the size of its pixels."""
    number = min(max(int(math.log2(1.2 * step)), 0), len(octaves) - 1)
    return octaves[number], 2**number


def _sample(octaves: Sequence[Image], along: Points, normal: Points, step: float) -> Image:
    """A row across each of the points. It is NaN outside the image."""
    image, pixel_size = _octave(octaves, step)
    middles, across = (along.T / pixel_size - 0.5).astype(np.float32), (normal * step / pixel_size).astype(np.float32)
    x, y = middles[..., None] + across[:, None, None] * _ACROSS
    return cv2.remap(image, x, y, cv2.INTER_LINEAR, borderValue=math.nan)


def _body(octaves: Sequence[Image], track: Track, step: float) -> Image:
    """Straightened, and averaged along the track, which brings out faint lines that run beside it."""
    row_px = (1 + 2 * BODY_MARGIN) * track.length / ROWS
    samples = min(math.ceil(row_px / _octave(octaves, step)[1]), MOST_SAMPLES_PER_ROW)
    along = track.at(np.linspace(-BODY_MARGIN, 1 + BODY_MARGIN, ROWS * samples))
    return _sample(octaves, along, track.normal, step).reshape(ROWS, samples, COLUMNS).mean(axis=1)


def _standardised(view: Image) -> Image:
    ranked = np.sort(view[~np.isnan(view)][::3])
    if not ranked.size:
        return np.zeros_like(view)
    low, middle, high = ranked[[ranked.size // 6, ranked.size // 2, ranked.size * 5 // 6]]
    return _softened((view - middle) / max((high - low) / 2, 0.02))


def _softened(sigmas: Image) -> Image:
    return cv2.patchNaNs(sigmas / np.sqrt(np.abs(sigmas) / 2 + 1), 0)


def _brightest(octaves: Sequence[Image], end: Points, unit: float, reach: float) -> tuple[Points, float]:
    """The middle and the peak of the bright point that is likeliest to be this end's ship."""
    image, pixel_size = _octave(octaves, unit)
    radius = int(reach / pixel_size)
    column, row = np.clip(end // pixel_size, 0, np.array(image.shape[::-1]) - 1).astype(int).tolist()
    top, left = max(row - radius, 0), max(column - radius, 0)
    window = cv2.GaussianBlur(image[top : row + radius + 1, left : column + radius + 1], (3, 3), 0)
    window -= window.mean()
    rows, columns = (np.arange(side, dtype=np.float32) for side in window.shape)
    squared = ((rows[:, None] + top - row) ** 2 + (columns + left - column) ** 2) / radius**2
    x, y = cv2.minMaxLoc(window / (1 + 1.5 * squared))[3]
    hull = np.s_[max(y - 6, 0) : y + 7, max(x - 6, 0) : x + 7]
    is_hull = window[hull] >= 0.7 * window[y, x]
    if not is_hull.any():
        return end, 0.0
    down, across = (indices.mean() for indices in np.nonzero(is_hull))
    place = np.array([left + hull[1].start + across + 0.5, top + hull[0].start + down + 0.5])
    return place * pixel_size, float(window[hull].max())
