"""A folder of wake-free images, as a source of square crops."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from wakebench.errors import InputError
from wakebench.files import file_digest, value_digest
from wakebench.scenes.products import find_products, read_image
from wakebench.scenes.radiometry import Patch, resample
from wakebench.simulation.noise import log_uniform

HELD_OUT_EVERY = 6
MIN_IMAGES = HELD_OUT_EVERY
CACHE_PIXELS = 700_000_000
HALVED_SHARE = 0.25
MOST_SPAN = 3.2


def split_backgrounds(folder: Path) -> tuple[list[Path], list[Path]]:
    """The images to train on, and those held out to set the threshold."""
    paths = sorted(filter(Path.is_file, find_products([folder]))) if folder.is_dir() else []
    if len(paths) < MIN_IMAGES:
        raise InputError(
            f"data.backgrounds={folder} holds {len(paths)} images. Give a folder of {MIN_IMAGES} or more, wake-free."
        )
    return [path for index, path in enumerate(paths) if index % HELD_OUT_EVERY], paths[::HELD_OUT_EVERY]


def backgrounds_fingerprint(folder: Path) -> str:
    return value_digest([[file_digest(path) for path in paths] for paths in split_backgrounds(folder)])


class Backgrounds:
    def __init__(self, paths: Sequence[Path], native_share: float = 0.2, least_span: float = 1.2) -> None:
        """A share of the crops keep the images' pixels. The zoomed ones span at least `least_span` times their size."""
        self.paths, self.native_share, self.least_span = paths, native_share, least_span
        self._cache: dict[Path, tuple[np.ndarray, np.ndarray]] = {}
        self._cached_pixels = 0

    def crop(self, rng: Generator, size: int, index: int | None = None, around: np.ndarray | None = None) -> Patch:
        """A crop of any image, or of image `index` near a point: in its own pixels, halved, or zoomed and turned."""
        amplitude, valid = self._read(self.paths[int(rng.integers(len(self.paths))) if index is None else index])
        sides = np.array(amplitude.shape[::-1])
        kind = rng.random()
        is_native, is_exact = kind < self.native_share, kind < self.native_share + HALVED_SHARE
        span = size * (1 if is_native else 2 if is_exact else log_uniform(rng, self.least_span, MOST_SPAN))
        slack = np.maximum(sides - span, 0)
        wanted = rng.uniform(0, slack) if around is None else around - span * rng.uniform(0.25, 0.75, 2)
        corner = np.where(slack > 0, np.clip(wanted, 0, slack), (sides - span) / 2).round()
        fine = size if span == size else 2 * size
        linear = np.eye(2) * span / fine
        if not is_exact:
            angle, squeeze = rng.uniform(0, 2 * np.pi), log_uniform(rng, 0.8, 1.25)
            linear = linear @ [[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]] * (squeeze, 1 / squeeze)
        matrix = np.column_stack([linear, corner + (span - 1) / 2 - linear @ np.full(2, (fine - 1) / 2)])

        def warped(image: np.ndarray) -> np.ndarray:
            flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
            return cv2.warpAffine(image, matrix, (fine, fine), flags=flags, borderMode=cv2.BORDER_REFLECT)

        inside = warped(valid.view(np.uint8)).view(bool) if valid.size > 1 else np.ones((fine, fine), bool)
        return resample(Patch(warped(amplitude).astype(np.float32), inside), size, size)

    def _read(self, path: Path) -> tuple[np.ndarray, np.ndarray]:
        """The amplitude in as few bytes as hold it, and its validity: a single value if all is valid."""
        if path in self._cache:
            return self._cache[path]
        patch = read_image(path)
        as_bytes = patch.amplitude.clip(0, 255).astype(np.uint8)
        amplitude = as_bytes if (as_bytes == patch.amplitude).all() else patch.amplitude
        stored = amplitude, np.ones(1, bool) if patch.valid.all() else patch.valid
        if self._cached_pixels < CACHE_PIXELS:
            self._cache[path] = stored
            self._cached_pixels += amplitude.nbytes
        return stored
