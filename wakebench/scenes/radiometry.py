"""The one path from radar pixels to model input, for training, evaluation and scenes."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from wakebench.geometry.polygons import Mask

Image: TypeAlias = NDArray[np.float32]

NEUTRAL_GREY = 127.5
CLIP_PERCENTILES = (2.5, 97.5)
SOFT_GAIN = 32.0
SIGMAS_FROM_10_TO_90 = 2.563
SAMPLES_PER_SIDE = 63  # Odd, so that the samples do not fall in step with JPEG's blocks.
STRIP_PIXELS = 65_536


@dataclass(frozen=True)
class Patch:
    """Linear amplitude, and where it is usable. Amplitude is finite everywhere."""

    amplitude: Image
    valid: Mask


@dataclass(frozen=True)
class Preprocessing:
    """How a model wants its input. Every checkpoint stores one."""

    scale: float
    """Model pixels per image pixel, where either pixel spacing is unknown."""
    ground_spacing_m: float | None
    """The size of a model pixel on the ground."""
    window_px: int
    """The side, in model pixels, of the area that one stretch covers: a training chip."""
    stretch: Literal["clip", "soft"] = "clip"

    def scale_for(self, pixel_spacing_m: float | None) -> float:
        """Model pixels per image pixel."""
        if pixel_spacing_m is None or self.ground_spacing_m is None:
            return self.scale
        return pixel_spacing_m / self.ground_spacing_m


def resample(patch: Patch, height: int, width: int) -> Patch:
    """Average the valid pixels onto another grid over the same area."""
    if patch.amplitude.shape == (height, width):
        return patch
    method = cv2.INTER_AREA if height * width < patch.amplitude.size else cv2.INTER_LINEAR
    if patch.valid.all():
        return Patch(cv2.resize(patch.amplitude, (width, height), interpolation=method), np.ones((height, width), bool))
    share = cv2.resize(patch.valid.astype(np.float32), (width, height), interpolation=method)
    total = cv2.resize(patch.amplitude * patch.valid, (width, height), interpolation=method)
    return Patch(total / np.maximum(share, 1e-6), share > 0.5)


def to_model_input(patch: Patch, settings: Preprocessing) -> Image:
    """Stretch a patch that is already at the model's scale to grey levels from 0 to 255.

    Statistics come from blocks of about `window_px` and are interpolated between them, so a chip gets one stretch and
    a tile gets what its chips would. Gain and offset change nothing. Invalid pixels take the grey of the sea around.
    """
    height, width = patch.amplitude.shape
    levels = _block_levels(patch, settings)
    if levels is None:
        return np.full((height, width), NEUTRAL_GREY, np.float32)
    grey, spread = (cv2.resize(level, (width, height), interpolation=cv2.INTER_LINEAR) for level in levels)
    for rows in cache_strips(grey):
        strip = grey[rows]
        np.subtract(patch.amplitude[rows], strip, out=strip)
        strip /= spread[rows]
        if settings.stretch == "soft":
            _compress(strip)
        else:
            strip *= 255
        np.clip(strip, 0, 255, out=strip)
    if not patch.valid.all():
        _fill_invalid(grey, patch.valid, settings.window_px)
    return grey


def cache_strips(image: Image) -> list[slice]:
    """The rows of an image, in strips small enough for arithmetic to stay in the processor's cache."""
    rows = max(STRIP_PIXELS // image.shape[1], 1)
    return [slice(top, top + rows) for top in range(0, len(image), rows)]


def _compress(sigmas: Image) -> None:
    """Turn sigmas into grey in place. This is asinh, which numpy vectorises on few processors."""
    np.clip(sigmas, -30, 30, out=sigmas)
    sigmas += np.sqrt(sigmas * sigmas + 1)
    np.log(sigmas, out=sigmas)
    sigmas *= SOFT_GAIN
    sigmas += NEUTRAL_GREY


def _block_levels(patch: Patch, settings: Preprocessing) -> tuple[Image, Image] | None:
    """The origin and the unit of the stretch in each block. None if the patch shows nothing."""
    height, width = patch.amplitude.shape
    grid = (max(round(height / settings.window_px), 1), max(round(width / settings.window_px), 1))
    samples = _sorted_samples(patch, grid)
    counts = _sea_counts(samples)
    if settings.stretch == "soft":
        low, origin, high = _percentiles(samples, counts, (10, 50, 90))
        spread = (high - low) / SIGMAS_FROM_10_TO_90
    else:
        origin, high = _percentiles(samples, counts, CLIP_PERCENTILES)
        spread = high - origin
    # Where an 8-bit sea has a handful of levels, one step must not look like a strong feature.
    steps = np.diff(samples, axis=1)
    spread = np.maximum(spread, np.where(steps > 0, steps, np.inf).min(axis=1, initial=np.inf))
    trusted = np.isfinite(spread)
    if not trusted.any():
        return _whole_range(patch)
    trusted &= counts >= 0.05 * counts[trusted].max()
    source = _nearest(trusted, grid)
    return origin[source].reshape(grid), spread[source].reshape(grid)


def _sorted_samples(patch: Patch, grid: tuple[int, int]) -> Image:
    """A row for each block, with NaN at its end in place of the invalid pixels."""
    picks = []
    for side, blocks in zip(patch.amplitude.shape, grid, strict=True):
        count = blocks * min(SAMPLES_PER_SIDE, side // blocks)
        picks.append(((np.arange(count) + 0.5) * side / count).astype(np.intp))
    rows, columns = picks
    samples = patch.amplitude[rows].take(columns, axis=1).astype(np.float32, copy=False)
    samples[~patch.valid[rows].take(columns, axis=1)] = np.nan
    by_block = samples.reshape(grid[0], len(rows) // grid[0], grid[1], -1).swapaxes(1, 2)
    return np.sort(by_block.reshape(grid[0] * grid[1], -1), axis=1)


def _sea_counts(samples: Image) -> NDArray[np.intp]:
    """How many samples of each row are sea. Saturated areas and bright ships sort after them."""
    counts = np.count_nonzero(~np.isnan(samples), axis=1)
    lowest, high, highest = _percentiles(samples, counts, (0, 95, 100))
    saturated = (high == highest) & (lowest < highest)
    counts[saturated] = np.count_nonzero(samples[saturated] < highest[saturated, None], axis=1)
    low, high = _percentiles(samples, counts, (10, 90))
    return np.minimum(counts, np.count_nonzero(samples <= (high + 3 * (high - low))[:, None], axis=1))


def _percentiles(samples: Image, counts: NDArray[np.intp], percentiles: tuple[float, ...]) -> Image:
    """Of the first `counts` samples of each sorted row; shaped (percentiles, rows)."""
    ranks = np.rint(np.outer(percentiles, np.maximum(counts - 1, 0)) / 100).astype(np.intp)
    return samples[np.arange(len(samples)), ranks]


def _whole_range(patch: Patch) -> tuple[Image, Image] | None:
    """Levels for a patch whose samples missed all that it shows."""
    values = patch.amplitude[patch.valid].astype(np.float32)
    if not values.size or values.min() == values.max():
        return None
    return values.min().reshape(1, 1), np.ptp(values).reshape(1, 1)


def _nearest(trusted: Mask, grid: tuple[int, int]) -> NDArray[np.intp]:
    """For each block, the index of the nearest trusted one."""
    source = np.arange(len(trusted))
    rows, columns = np.divmod(source, grid[1])
    distances = np.hypot(rows[~trusted, None] - rows[trusted], columns[~trusted, None] - columns[trusted])
    source[~trusted] = source[trusted][distances.argmin(axis=1)]
    return source


def _fill_invalid(grey: Image, valid: Mask, window_px: int) -> None:
    """Carry the mean grey smoothly across a coast or a swath edge, where a step would look like a wake."""
    height, width = grey.shape
    cell = max(window_px // 16, 4)
    cells = (-(-width // cell), -(-height // cell))
    weight = valid.astype(np.float32)
    total, share = (
        cv2.GaussianBlur(cv2.resize(layer, cells, interpolation=cv2.INTER_AREA), (0, 0), 1.0)
        for layer in (grey * weight, weight)
    )
    fill = (total + 0.02 * total.sum() / share.sum()) / (share + 0.02)
    np.copyto(grey, cv2.resize(np.clip(fill, 0, 255), (width, height), interpolation=cv2.INTER_LINEAR), where=~valid)
