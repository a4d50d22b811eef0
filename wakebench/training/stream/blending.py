"""Putting traffic on a background, and passing both through a random sensor and stretch."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from wakebench.geometry.axes import principal_axis
from wakebench.geometry.polygons import Mask, Points
from wakebench.geometry.wake import Wake
from wakebench.scenes.radiometry import Image, Patch
from wakebench.simulation.noise import log_uniform
from wakebench.training.stream import clutter
from wakebench.training.stream.backgrounds import Backgrounds
from wakebench.training.stream.symmetries import turned
from wakebench.training.stream.traffic import Traffic

HARD_SHARE = 0.3


def sample_background(
    rng: Generator, backgrounds: Backgrounds, false_alarms: Sequence[tuple[int, Points]], size: int, seed: int
) -> Patch:
    """A standardised square of sea. A share of them are cut around one of the false alarms."""
    is_hard = bool(false_alarms) and rng.random() < HARD_SHARE
    where = false_alarms[int(rng.integers(len(false_alarms)))] if is_hard else ()
    return _roughened(rng, backgrounds.crop(rng, size, *where), seed, is_hard)


def _roughened(rng: Generator, background: Patch, seed: int, is_hard: bool) -> Patch:
    """A square of sea in units of its noise, turned, and perhaps given speckle, waves or a look-alike."""
    size, turn = len(background.valid), int(rng.integers(8))
    sea, valid = (turned(layer, turn) for layer in (background.amplitude, background.valid))
    if valid.mean() < 0.2:
        sea, valid = clutter.speckle(rng, size), np.ones_like(valid)
    sea = standardised(sea, valid)
    if not is_hard and rng.random() < 0.12:  # dark filaments become bright fronts
        sea = -sea
    if rng.random() < (0.25 if is_hard else 0.55):
        sea = sea * log_uniform(rng, 0.12, 1.5) + clutter.speckle(rng, size)
    if rng.random() < (0.1 if is_hard else 0.3):
        waves = clutter.wave_field(seed, int(rng.integers(clutter.WAVE_FIELDS)), size)
        sea = sea + log_uniform(rng, 0.2, 1.6) * np.roll(waves, rng.integers(size, size=2), (0, 1))
    if not is_hard and rng.random() < 0.2:
        field = clutter.lookalike_field(seed, int(rng.integers(clutter.LOOKALIKES)), size)
        sea = sea + log_uniform(rng, 1, 8) * turned(field, int(rng.integers(8)))
    return Patch(standardised(sea, valid), valid)


def with_traffic(rng: Generator, background: Patch, traffic: Traffic) -> tuple[Patch, list[Wake]]:
    """The background must be standardised."""
    sea, valid = background.amplitude, background.valid
    layer, wakes = traffic.turned(int(rng.integers(8)))
    noise, blur_px = _noise_and_blur(sea, valid)
    # A wake that was sharper than the sea around it would give itself away.
    layer = cv2.GaussianBlur(layer, (0, 0), blur_px) if blur_px > 0.4 else layer
    if rng.random() < 0.6:  # speckle multiplies, so a bright wake is grainy and a dark one is smooth
        layer = layer * np.clip(1 + sea / log_uniform(rng, 3, 12), 0.5, 1.5)
    wakes = [wake if _is_afloat(wake, valid) else replace(wake, ignore=True) for wake in wakes]
    return Patch(_displayed(rng, sea + noise * layer), valid), wakes


def _median(values: np.ndarray) -> float:
    return float(np.sort(values, axis=None)[values.size // 2]) if values.size else 0.0


def _step_sigma(image: Image, valid: Mask, lag: int, every: int) -> float:
    """The spread of a pixel, as the differences between neighbours at a lag show it. Edges and ships hardly count."""
    steps = [
        np.abs(values[::every, lag::every] - values[::every, :-lag:every])[inside[::every, lag::every]]
        for values, inside in ((image, valid), (image.T, valid.T))
    ]
    ranked = np.sort(np.concatenate(steps))
    # The mean of the smaller nine tenths, since a median is 0 in a sea of few grey levels.
    return max(float(ranked[: ranked.size * 9 // 10].mean()) / 0.93, 1e-6) if ranked.size > 10 else 1.0


def standardised(sea: Image, valid: Mask) -> Image:
    level = _median(sea[::5, ::5][valid[::5, ::5]])
    return np.where(valid, (sea - level) / _step_sigma(sea, valid, 4, 5), 0).astype(np.float32)


def _noise_and_blur(sea: Image, valid: Mask) -> tuple[float, float]:
    """The white noise and the Gaussian blur that would together make a sea as rough as this standardised one."""
    correlation = np.clip(1 - _step_sigma(sea, valid, 1, 5) ** 2, 0.01, 0.96)
    blur_px = float(np.sqrt(-0.25 / np.log(correlation)))
    block = 4 if blur_px < 1.1 else 8
    means = cv2.resize(sea, None, fx=1 / block, fy=1 / block, interpolation=cv2.INTER_AREA)
    inside = cv2.resize(valid.view(np.uint8), means.shape, interpolation=cv2.INTER_NEAREST).view(bool)
    return max(block * _step_sigma(means, inside, 1, 1), 0.8), blur_px


def _displayed(rng: Generator, image: np.ndarray) -> Image:
    """As a file might hold it: compressed like decibels, clipped, smoothed, or saved as a JPEG."""
    if rng.random() < 0.3:
        knee = log_uniform(rng, 2, 12)
        image = np.minimum(image, 0) + knee * np.log1p(np.maximum(image, 0) / knee)
    if rng.random() < 0.6:
        image = image.clip(-log_uniform(rng, 3, 30), log_uniform(rng, 3.5, 40))
    if rng.random() < 0.08:
        image = cv2.GaussianBlur(image, (0, 0), rng.uniform(0.5, 1.2))
    if rng.random() < 0.1:
        grey = (image * log_uniform(rng, 3, 25) + 110).clip(0, 255).astype(np.uint8)
        _, file = cv2.imencode(".jpg", grey, (cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(50, 95))))
        image = cv2.imdecode(file, cv2.IMREAD_GRAYSCALE)
    return image.astype(np.float32, copy=False)


def _is_afloat(wake: Wake, valid: Mask) -> bool:
    columns, rows = principal_axis(wake).clip(0, len(valid) - 1).astype(np.intp).T
    return bool(valid[rows, columns].mean() > 0.75)
