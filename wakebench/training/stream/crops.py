"""Putting traffic on a background, and passing both through a random sensor and stretch."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import cv2
import numpy as np
from numpy.random import Generator
from torch.utils.data import Dataset

from wakebench.geometry.axes import principal_axis
from wakebench.geometry.polygons import Mask, Points
from wakebench.geometry.wake import Wake
from wakebench.scenes.radiometry import Image, Patch, to_model_input
from wakebench.simulation.noise import log_uniform
from wakebench.training.samples import Sample, TrainingCrops
from wakebench.training.stream import clutter
from wakebench.training.stream.backgrounds import Backgrounds
from wakebench.training.stream.traffic import Traffic, sample_traffic

# Drawing traffic costs more than all the rest, so each is used on several seas, turned another way each time.
TRAFFIC_POOL, TRAFFIC_USES = 256, 6
HARD_SHARE = 0.3


class StreamCrops(Dataset):
    """Labelled crops, with a `share` of them replaced. Crop `number` depends only on the seed."""

    def __init__(
        self,
        labelled: TrainingCrops,
        backgrounds: Backgrounds,
        false_alarms: Sequence[tuple[int, Points]],
        share: float,
    ) -> None:
        """`false_alarms` are backgrounds, by index, and places in them to show more often."""
        self.labelled, self.backgrounds, self.false_alarms, self.share = labelled, backgrounds, false_alarms, share
        self.preprocessing, self.crop_px, self.seed = labelled.preprocessing, labelled.crop_px, labelled.seed

    def __getitem__(self, number: int) -> Sample:
        rng, size = np.random.default_rng([self.seed, 3, number]), self.crop_px
        if rng.random() >= self.share:
            return self.labelled[number]
        is_hard = bool(self.false_alarms) and rng.random() < HARD_SHARE
        where = self.false_alarms[int(rng.integers(len(self.false_alarms)))] if is_hard else ()
        background = self.backgrounds.crop(rng, size, *where)
        turn = int(rng.integers(8))
        sea, valid = (_turned(layer, turn) for layer in (background.amplitude, background.valid))
        if valid.mean() < 0.2:
            sea, valid = clutter.speckle(rng, size), np.ones_like(valid)
        sea = self._roughened(rng, _standardised(sea, valid), valid, is_hard)

        index = number // (TRAFFIC_POOL * TRAFFIC_USES) * TRAFFIC_POOL + number % TRAFFIC_POOL
        layer, wakes = _turned_traffic(_traffic(self.seed, index, size), int(rng.integers(8)))
        noise, blur_px = _noise_and_blur(sea, valid)
        # A wake that was sharper than the sea around it would give itself away.
        layer = cv2.GaussianBlur(layer, (0, 0), blur_px) if blur_px > 0.4 else layer
        if rng.random() < 0.6:  # speckle multiplies, so a bright wake is grainy and a dark one is smooth
            layer = layer * np.clip(1 + sea / log_uniform(rng, 3, 12), 0.5, 1.5)
        amplitude = _displayed(rng, sea + noise * layer)
        wakes = [wake if _is_afloat(wake, valid) else replace(wake, ignore=True) for wake in wakes]
        return Sample(number, to_model_input(Patch(amplitude, valid), self.preprocessing), wakes)

    def _roughened(self, rng: Generator, sea: Image, valid: Mask, is_hard: bool) -> Image:
        size = self.crop_px
        if not is_hard and rng.random() < 0.12:  # dark filaments become bright fronts
            sea = -sea
        if rng.random() < (0.25 if is_hard else 0.55):
            sea = sea * log_uniform(rng, 0.12, 1.5) + clutter.speckle(rng, size)
        if rng.random() < (0.1 if is_hard else 0.3):
            waves = clutter.wave_field(self.seed, int(rng.integers(clutter.WAVE_FIELDS)), size)
            sea = sea + log_uniform(rng, 0.2, 1.6) * np.roll(waves, rng.integers(size, size=2), (0, 1))
        if not is_hard and rng.random() < 0.2:
            field = clutter.lookalike_field(self.seed, int(rng.integers(clutter.LOOKALIKES)), size)
            sea = sea + log_uniform(rng, 1, 8) * _turned(field, int(rng.integers(8)))
        return _standardised(sea, valid)


@lru_cache(maxsize=TRAFFIC_POOL)
def _traffic(seed: int, index: int, size: int) -> Traffic:
    return sample_traffic(np.random.default_rng([seed, 4, index]), size)


def _turned(image: np.ndarray, turn: int) -> np.ndarray:
    """One of the eight symmetries of a square."""
    image = image[:: -1 if turn & 2 else 1, :: -1 if turn & 1 else 1]
    return np.ascontiguousarray(image.T if turn & 4 else image)


def _turned_traffic(traffic: Traffic, turn: int) -> Traffic:
    flips = np.array([turn & 1, turn >> 1 & 1])
    matrix = np.column_stack([np.diag(1 - 2 * flips), flips * len(traffic.layer)])[:: -1 if turn & 4 else 1]
    return Traffic(_turned(traffic.layer, turn), [wake.transformed(matrix) for wake in traffic.wakes])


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


def _standardised(sea: Image, valid: Mask) -> Image:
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
