"""Ships, and the textures and look-alikes that a folder of sea may lack."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from wakebench.geometry.polygons import Points, ring_mask
from wakebench.geometry.wake import Wake
from wakebench.scenes.radiometry import Image
from wakebench.simulation.canvas import Canvas, Frame, bell, ramp
from wakebench.simulation.noise import log_uniform, new_seed, smooth_noise
from wakebench.simulation.sampling import sample_lookalike

WAVE_FIELDS = 256
LOOKALIKES = 1024


class Ship(NamedTuple):
    at: Points
    heading_deg: float
    length: float
    peak: float
    """In units of the sea's noise."""


def draw_ship(layer: Image, rng: Generator, ship: Ship, azimuth_deg: float) -> None:
    """Add a hull, with the side lobes and the smear that some ships have."""
    pixels = np.arange(len(layer), dtype=np.float32) + 0.5
    x, y, place = pixels[None], pixels[:, None], (ship.at[0], ship.at[1])
    u, v = Frame(place, ship.heading_deg).to_local(x, y)
    peak, length, beam = ship.peak, ship.length, max(ship.length / rng.uniform(2, 6), rng.uniform(1.1, 2))
    echo = peak * bell(np.maximum(np.abs(u) - 0.35 * length, 0) / beam) * bell(v / beam)
    along, across = Frame(place, azimuth_deg).to_local(x, y)
    if peak > 20 and rng.random() < 0.45:
        for first, second in ((along, across), (across, along)):
            lobe = peak * log_uniform(rng, 0.02, 0.3) / (1 + np.abs(first) / log_uniform(rng, 1.5, 20)) ** 1.3
            echo += lobe * bell(second / rng.uniform(1, 0.6 + beam))
    if rng.random() < 0.35:
        reach = log_uniform(rng, 4, 30)
        smear = bell(along / reach + rng.normal(0, 0.3)) * bell(across / rng.uniform(beam, beam + 0.5 * length))
        echo += min(peak / 2, log_uniform(rng, 2, 20)) * smear
    layer += echo * rng.uniform(0.6, 1.4, layer.shape).astype(np.float32)


def draw_specks(layer: Image, rng: Generator) -> None:
    """Add dim points: spikes of the sea, buoys and boats too small to leave a wake."""
    specks = np.zeros_like(layer)
    for row, column in rng.integers(len(layer), size=(rng.integers(1, 9), 2)):
        specks[row, column] = log_uniform(rng, 2.5, 8)
    blur_px = log_uniform(rng, 0.5, 1.4)
    layer += cv2.GaussianBlur(specks, (0, 0), blur_px) * (2 * np.pi * blur_px**2)


def draw_spray(layer: Image, rng: Generator, ship: Ship, apex: Points) -> None:
    """Add the bright water that is dragged along, and so is imaged between a shifted ship and its wake."""
    pixels = np.arange(len(layer), dtype=np.float32) + 0.5
    offset = apex - ship.at
    gap, frame = float(np.hypot(*offset)), Frame((ship.at[0], ship.at[1]), np.degrees(np.arctan2(*offset[::-1])))
    along, across = frame.to_local(pixels[None], pixels[:, None])
    width = rng.uniform(1.2, 1.5 + 0.5 * ship.length)
    layer += log_uniform(rng, 1, 6) * bell((along / gap - rng.uniform(0.4, 0.9)) / 0.7) * bell(across / width)


def draw_ghosts(layer: Image, rng: Generator, azimuth_deg: float) -> None:
    """Add the short bright streaks along azimuth that breaking waves and ambiguities leave."""
    pixels = np.arange(len(layer), dtype=np.float32) + 0.5
    middle = rng.uniform(0, len(layer), 2)
    for x, y in middle + rng.normal(0, log_uniform(rng, 5, 50), (rng.integers(1, 6), 2)):
        along, across = Frame((x, y), azimuth_deg).to_local(pixels[None], pixels[:, None])
        layer += (
            log_uniform(rng, 1.5, 10) * bell(along / log_uniform(rng, 5, 35)) * bell(across / log_uniform(rng, 1, 4))
        )


def draw_islands(layer: Image, rng: Generator, wakes: Sequence[Wake]) -> None:
    """Add bright, rugged land that no mask has removed, clear of the wakes."""
    size, seed, extent = len(layer), new_seed(rng), log_uniform(rng, 8, 60)
    y, x = np.ogrid[:size, :size]
    height = smooth_noise(seed, x / extent, y / extent) + 0.3 * smooth_noise(seed + 1, 4 * x / extent, 4 * y / extent)
    for wake in wakes:
        height[ring_mask(wake.polygon, size, size)] = 0
    grain = log_uniform(rng, 1, 4)
    relief = np.exp(rng.uniform(0.4, 1) * smooth_noise(seed + 2, x / grain, y / (grain * rng.uniform(1, 2.5))))
    layer += ramp(6 * (height - rng.uniform(0.6, 1.8))) * (log_uniform(rng, 3, 20) * relief - 3)


@lru_cache(maxsize=WAVE_FIELDS)
def wave_field(seed: int, index: int, size: int) -> Image:
    """Swell or wind streaks of unit variance."""
    rng = np.random.default_rng([seed, 5, index])
    frequencies = np.fft.fftfreq(size).astype(np.float32)
    along, across = Frame((0, 0), rng.uniform(0, 180)).to_local(frequencies[None], frequencies[:, None])
    peak = 1 / log_uniform(rng, 2.5, 22)
    spectrum = bell((along / peak - 1) / log_uniform(rng, 0.4, 2.5)) * bell(across / peak / log_uniform(rng, 0.3, 1.5))
    field = np.fft.ifft2(spectrum * np.fft.fft2(rng.standard_normal((size, size)))).real
    return (field / field.std()).astype(np.float32)


@lru_cache(maxsize=LOOKALIKES)
def lookalike_field(seed: int, index: int, size: int) -> Image:
    """One of the simulator's films, slicks, fronts or internal waves, with a peak of 1."""
    rng = np.random.default_rng([seed, 6, index])
    canvas = Canvas(np.ones((size, size), np.float32), spacing_m=log_uniform(rng, 18, 70), resolution_px=1.2)
    x, y = rng.uniform(0.1, 0.9, 2) * size * canvas.spacing_m
    sample_lookalike(rng, (x, y), wind_m_s=4).draw(canvas)
    field = np.log(canvas.reflectivity)
    field /= max(float(np.abs(field).max()), 0.1)
    return field


def speckle(rng: Generator, size: int) -> Image:
    """Noise of about unit variance, from one look to many, and from sharp to oversampled."""
    noise = rng.standard_normal((size, size), np.float32)
    if rng.random() < 0.6:
        blur = log_uniform(rng, 0.35, 1.1)
        noise = cv2.GaussianBlur(noise, (5, 5), blur, sigmaY=blur * log_uniform(rng, 0.7, 1.4))
        noise /= noise[::4].std()
    noise += rng.uniform(-0.1, 0.18) * (noise * noise - 1)
    return noise
