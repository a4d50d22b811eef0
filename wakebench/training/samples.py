"""Labelled chips as model input: augmented crops for training, whole chips for scoring."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from pathlib import Path

import numpy as np
import torch
from torch.utils.data import Dataset

from wakebench.geometry.wake import Wake
from wakebench.labels.chips import Chip
from wakebench.scenes.products import read_image
from wakebench.scenes.radiometry import Image, Patch, Preprocessing, resample, to_model_input
from wakebench.scenes.scene import Window
from wakebench.scenes.tiles import window_matrix
from wakebench.training.augmentation import SUPERSAMPLING, random_matrix, warp_patch, warp_wakes
from wakebench.training.job import Augmentation

CACHE_PIXELS = 200_000_000
SCORING_BATCH_PIXELS = 1_000_000
MAX_SCORING_BATCH = 16


@dataclass(frozen=True)
class Sample:
    number: int
    image: Image
    wakes: list[Wake]


@dataclass
class Batch:
    numbers: list[int]
    images: torch.Tensor
    wakes: list[list[Wake]]

    @classmethod
    def of(cls, samples: Sequence[Sample]) -> "Batch":
        images = torch.from_numpy(np.stack([sample.image for sample in samples]))
        return cls([sample.number for sample in samples], images, [sample.wakes for sample in samples])

    def pin_memory(self) -> "Batch":
        return Batch(self.numbers, self.images.pin_memory(), self.wakes)

    def to(self, device: torch.device, **_: object) -> "Batch":
        return Batch(self.numbers, self.images.to(device, non_blocking=True), self.wakes)


def _scaled_shape(chip: Chip, scale: float) -> tuple[int, int]:
    return max(round(chip.height * scale), 1), max(round(chip.width * scale), 1)


def _read_scaled(path: Path, shape: tuple[int, int]) -> Patch:
    return resample(read_image(path), *shape)


class TrainingCrops(Dataset):
    """An endless stream. Crop `number` depends only on the seed, so workers and resuming change nothing."""

    def __init__(
        self, chips: Sequence[Chip], preprocessing: Preprocessing, policy: Augmentation, crop_px: int, seed: int
    ) -> None:
        self.chips, self.preprocessing, self.policy = chips, preprocessing, policy
        self.crop_px, self.seed = crop_px, seed
        self._stored_scale = min(preprocessing.scale * SUPERSAMPLING, 1.0)
        self._cache: dict[Path, Patch] = {}
        self._cached_pixels = 0

    def __getitem__(self, number: int) -> Sample:
        cycle, position = divmod(number, len(self.chips))
        chip = self.chips[_shuffled(len(self.chips), self.seed, cycle)[position]]
        rng = np.random.default_rng([self.seed, 1, number])
        size = (chip.width, chip.height)
        matrix = random_matrix(self.policy, size, chip.wakes, self.preprocessing.scale, self.crop_px, rng)
        wakes = warp_wakes(chip.wakes, matrix, self.crop_px, by_boxes=self.policy.rotate == "boxes")
        stored = self._stored(chip)
        from_stored = matrix @ window_matrix(Window(0, 0, *size), stored.amplitude.shape)
        crop = warp_patch(stored, from_stored, self.crop_px, wakes, rng)
        return Sample(number, to_model_input(crop, self.preprocessing), wakes)

    def _stored(self, chip: Chip) -> Patch:
        if chip.path in self._cache:
            return self._cache[chip.path]
        patch = _read_scaled(chip.path, _scaled_shape(chip, self._stored_scale))
        if self._cached_pixels < CACHE_PIXELS:
            self._cache[chip.path] = patch
            self._cached_pixels += patch.amplitude.size
        return patch


@lru_cache(maxsize=2)
def _shuffled(count: int, seed: int, cycle: int) -> np.ndarray:
    return np.random.default_rng([seed, 0, cycle]).permutation(count)


class WholeChips(Dataset):
    """Each chip once, at the model's scale."""

    def __init__(self, chips: Sequence[Chip], preprocessing: Preprocessing, pixel_spacing_m: float | None) -> None:
        self.chips, self.preprocessing = chips, preprocessing
        self.shapes = [_scaled_shape(chip, preprocessing.scale_for(pixel_spacing_m)) for chip in chips]

    def __getitem__(self, number: int) -> Sample:
        patch = _read_scaled(self.chips[number].path, self.shapes[number])
        return Sample(number, to_model_input(patch, self.preprocessing), [])

    def to_chip_pixels(self, number: int, wakes: Sequence[Wake]) -> list[Wake]:
        chip = self.chips[number]
        matrix = window_matrix(Window(0, 0, chip.width, chip.height), self.shapes[number])
        inside = (wake.transformed(matrix).clipped(chip.width, chip.height) for wake in wakes)
        return [wake for wake in inside if wake is not None]

    def batches(self) -> Iterator[list[int]]:
        """Chips of one shape together, since padding would change what a chip's neighbours let the model see."""
        by_shape = sorted(range(len(self.chips)), key=self.shapes.__getitem__)
        for (height, width), group in groupby(by_shape, key=self.shapes.__getitem__):
            numbers = list(group)
            size = min(max(SCORING_BATCH_PIXELS // (height * width), 1), MAX_SCORING_BATCH)
            yield from (numbers[first : first + size] for first in range(0, len(numbers), size))
