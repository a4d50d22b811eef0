"""A track straightened into a strip for the judging network, and that network's verdict as a wake."""

from collections.abc import Sequence

import cv2
import numpy as np

from wakebench.detectors.wakeline.odds import chance
from wakebench.detectors.wakeline.pyramid import WIDE_PX, Level
from wakebench.detectors.wakeline.tracks import STRIDE, Track, Values, total_chance
from wakebench.geometry.polygons import Points
from wakebench.geometry.wake import Wake
from wakebench.scenes.radiometry import Image

ROWS, COLUMNS, LAYERS = 64, 32, 6
TRAITS = 3
SAMPLES_PER_ROW = 3
MARGIN_PX = 24
LONGEST_TRAINED_PX = 180
APEX_ROWS = 20
TRACKS_AT_ONCE = 16  # Their samples stay in the processor's cache.
SHIP_EXCESS = (0.65, 1.2)

STATIONS = (np.arange(6) + 0.5) / 6
"""Where along a track its outline is measured."""
SCORE, APEX_AT_START, ENDS, OUTLINE = 0, 1, slice(2, 4), slice(4, None)
"""The parts of a verdict. The outline has a shift of the centre and two log half-widths for each station."""
VERDICT_SIZE = 4 + 3 * len(STATIONS)
OUTLINE_UNIT_PX = 4.0

_MARGIN = np.arange(0.5, MARGIN_PX, dtype=np.float64)
_BODY = np.linspace(0, 1, ROWS * SAMPLES_PER_ROW - 2 * MARGIN_PX)
_WIDE_MARGIN = WIDE_PX * (np.arange(ROWS // 4) + 0.5)
_WIDE_BODY = np.linspace(0, 1, ROWS // 2)
# A pixel apart on the track, and three apart at the sides, where only a ship or an arm matters.
_ACROSS = np.arange(COLUMNS, dtype=np.float32) - (COLUMNS - 1) / 2
_WIDE_ACROSS = WIDE_PX * _ACROSS
_ACROSS *= 1 + (_ACROSS / 17) ** 2


def end_unit_px(track: Track) -> float:
    """The unit in which a verdict moves the ends of a track outwards."""
    return 6 + min(track.length, LONGEST_TRAINED_PX) / 8


def _sample_shares(track: Track, margin_px: Values, body: Values) -> Values:
    margin = margin_px / track.length
    return np.concatenate([-margin[::-1], body, 1 + margin])


def cut_strips(level: Level, chances: Image, tracks: Sequence[Track]) -> tuple[Image, Image]:
    """Strips shaped (tracks, rows, columns, layers), and the traits that straightening takes away.

    The layers are the contrast, its bright points, the chance of a centre line (-1 outside the image) and the plain
    image; then the plain image and that chance again, over the track's wider surroundings.
    """
    peaks, heat = cv2.dilate(level.contrast, np.ones((3, 3), np.uint8)), 2 * total_chance(chances)
    near_lines, wide_lines = _lines(tracks, _MARGIN, _BODY), _lines(tracks, _WIDE_MARGIN, _WIDE_BODY)
    strips = np.empty((len(tracks), ROWS, COLUMNS, LAYERS), np.float32)
    for first in range(0, len(tracks), TRACKS_AT_ONCE):
        some = np.s_[first : first + TRACKS_AT_ONCE]
        # Each of a row's samples has a plane of its own, which makes them quick to add up.
        by_sample = near_lines[:, some].reshape(2, -1, SAMPLES_PER_ROW, 3).swapaxes(1, 2)
        near, wide = _grid(by_sample, _ACROSS, 1), wide_lines[:, some]
        layers = (
            _sample(level.contrast, near).sum(axis=0) / 2,
            _sample(peaks, near, method=cv2.INTER_NEAREST).max(axis=0) / 2,
            _sample(heat, _grid(by_sample[:, 1], _ACROSS, STRIDE), outside=-1),
            _compressed(_sample(level.plain, near).sum(axis=0) / (SAMPLES_PER_ROW * level.spread)),
            _compressed(_sample(level.wide, _grid(wide, _WIDE_ACROSS, WIDE_PX)) / level.spread),
            _sample(heat, _grid(wide, _WIDE_ACROSS, STRIDE), outside=-1),
        )
        np.stack([layer.ravel() for layer in layers], axis=-1, out=strips[some].reshape(-1, LAYERS))
    return strips, np.array([_traits(track) for track in tracks], np.float32)


def _lines(tracks: Sequence[Track], margin_px: Values, body: Values) -> Image:
    """The place on the track, the normal, and 1: shaped (x and y, tracks, along, 3)."""
    places = np.array([track.at(_sample_shares(track, margin_px, body)) for track in tracks])
    lines = np.ones((2, *places.shape[:2], 3), np.float32)
    lines[..., 0] = places.transpose(2, 0, 1)
    lines[..., 1] = np.transpose([track.normal for track in tracks])[..., None]
    return lines


def _grid(lines: Image, across: Image, pixel_size: int) -> Image:
    """The x and y of each sample as OpenCV counts them, in an image whose pixels have this size."""
    ones = np.ones_like(across)
    steps = np.stack([ones / pixel_size, across / pixel_size, -ones / 2], dtype=np.float32)
    return np.ascontiguousarray(lines) @ steps


def _sample(image: Image, grid: Image, method: int = cv2.INTER_LINEAR, outside: float = 0.0) -> Image:
    x, y = grid.reshape(2, -1, ROWS * COLUMNS)
    return cv2.remap(image, x, y, method, borderValue=outside).reshape(grid.shape[1:])


def _compressed(sigmas: Image) -> Image:
    return sigmas / np.sqrt(np.abs(sigmas) + 1)


def _traits(track: Track) -> tuple[float, float, float]:
    return np.log(min(track.length, LONGEST_TRAINED_PX) / 50), 20 * abs(track.bow) / track.length, uprightness(track)


def uprightness(track: Track) -> float:
    """Near 1 along the image's axes, where side lobes and smears run."""
    return float((1 - 4 * (track.direction[0] * track.direction[1]) ** 2) ** 8)


def find_ship(track: Track, strip: Image, verdict: Image) -> tuple[Points, float]:
    """The brightest point near the apex, and from 0 to 1 how far it stands above those along the rest of the strip."""
    order = np.s_[:: 1 if verdict[APEX_AT_START] >= 0 else -1]
    peaks, shares = strip[order, :, 1], _sample_shares(track, _MARGIN, _BODY)[1::SAMPLES_PER_ROW][order]
    brightest = peaks[:APEX_ROWS].max()
    rows, columns = np.nonzero(peaks[:APEX_ROWS] >= brightest - 0.1)
    place = track.at(shares[rows]).mean(axis=0) + _ACROSS[columns].mean() * track.normal
    return place, float(np.interp(brightest - np.median(peaks[APEX_ROWS:].max(axis=1)), SHIP_EXCESS, (0, 1)))


def to_wake(track: Track, verdict: Image, pixel_size: int, with_apex: bool) -> Wake:
    """The wake in input pixels, for a track on a level whose pixels are `pixel_size` of those."""
    before, after = np.maximum(verdict[ENDS] * end_unit_px(track) / track.length, -0.35)
    shares = np.linspace(-before, 1 + after, len(STATIONS) + 1)
    shifts, *log_sides = verdict[OUTLINE].reshape(-1, 3).T.astype(np.float64)
    shift = np.polyval(np.polyfit(STATIONS, shifts, 1), shares) * OUTLINE_UNIT_PX
    axis = (track.at(shares) + np.outer(shift, track.normal)) * pixel_size
    left, right = (
        np.outer(np.exp(np.interp(shares, STATIONS, side).clip(-2, 3)), track.normal) * OUTLINE_UNIT_PX * pixel_size
        for side in log_sides
    )
    polygon, score = np.vstack([axis - left, (axis + right)[::-1]]), chance(verdict[SCORE])
    if not with_apex:
        return Wake(polygon, score, axis=axis)
    odds = float(verdict[APEX_AT_START])
    axis = axis if odds >= 0 else axis[::-1]
    return Wake(polygon, score, axis=axis, apex=axis[0], apex_confidence=chance(abs(odds)))
