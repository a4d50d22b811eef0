"""The image at each scale that the networks look at."""

from typing import NamedTuple

import cv2
import numpy as np

from wakebench.scenes.radiometry import NEUTRAL_GREY, SOFT_GAIN, Image, cache_strips

MIN_LEVEL_PX = 80
CELL_PX = 8
ROUGHNESS_CELLS = (7, 7)
ROUGHNESS_RANGE = (0.04, 1.5)
BRIGHTEST = 8.0
WIDE_PX = 4
SIGMAS_AT_90_PERCENT = 1.645


class Level(NamedTuple):
    contrast: Image
    """With the sea just around, in units of its roughness."""
    plain: Image
    """With the sea at large. Calm water stays dark here, and a speck in it stays dim."""
    wide: Image
    """`plain` in pixels of `WIDE_PX`."""
    spread: float
    """The unit of `plain` and `wide`, which shrinks as speckle is averaged away."""


def pyramid(grey: Image, most_levels: int) -> list[Level]:
    """Level `n` has pixels of 2**n input pixels. Each is padded at the right and bottom to whole cells."""
    sigmas = _whole_cells((grey - np.float32(NEUTRAL_GREY)).astype(np.float32, copy=False))
    # Undoing the soft stretch lets a small ship stay bright when it is averaged with the sea.
    for rows in cache_strips(sigmas):
        strip = sigmas[rows]
        strip *= 1 / SOFT_GAIN
        cv2.exp(strip, strip)
        cv2.addWeighted(strip, 0.5, 1 / strip, -0.5, 0, strip)
    levels: list[Level] = []
    while True:
        half = _halved(sigmas)
        wide = _halved(half)
        levels.append(Level(_contrast(sigmas, _halved(wide)), sigmas, wide, _spread(sigmas, 0.5 ** len(levels))))
        if len(levels) == most_levels or min(half.shape) < MIN_LEVEL_PX:
            return levels
        sigmas = _whole_cells(half)


def _whole_cells(image: Image) -> Image:
    below, beside = (-side % CELL_PX for side in image.shape)
    return cv2.copyMakeBorder(image, 0, below, 0, beside, cv2.BORDER_REFLECT) if below or beside else image


def _halved(image: Image) -> Image:
    return cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def _spread(sigmas: Image, least: float) -> float:
    step = max(len(sigmas) // 64, 4) | 1
    sizes = np.sort(np.abs(sigmas[::step, ::step]), axis=None)
    return min(max(float(sizes[sizes.size * 9 // 10]) / SIGMAS_AT_90_PERCENT, least), 1.0)


def _contrast(image: Image, cell_means: Image) -> Image:
    """With one spare array, since fresh memory takes longer to map than to fill."""
    size = image.shape[::-1]
    spare = cv2.resize(cell_means, size)
    roughness = np.minimum(_halved(_halved(_halved(cv2.absdiff(image, spare, spare)))), ROUGHNESS_RANGE[1])
    # Weighting each cell by its own roughness keeps filled land from making the sea beside it look rough.
    typical = cv2.blur(roughness, ROUGHNESS_CELLS) / (cv2.blur(np.sqrt(roughness), ROUGHNESS_CELLS) + 1e-6)
    image = image - cv2.resize(cv2.blur(cv2.medianBlur(cell_means, 5), (3, 3)), size, spare)
    cv2.resize(1 / np.maximum(typical * typical, ROUGHNESS_RANGE[0]), size, spare)
    for rows in cache_strips(image):
        contrast, room = image[rows], spare[rows]
        contrast *= room
        cv2.addWeighted(np.abs(contrast, out=room), 0.5, room, 0, 1, room)
        contrast /= cv2.sqrt(room, room)
        np.clip(contrast, -BRIGHTEST, BRIGHTEST, out=contrast)
    return image
