"""Windows on a simulated Sentinel-1 scene, crowded with what is rare in one.

Chips are cut around long wakes. A scene also has short ones, far from their shifted ships, and idle ships on films.
"""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import shapely
from numpy.random import Generator
from torch.utils.data import Dataset

from wakebench.geometry.wake import Wake
from wakebench.scenes.radiometry import Patch, resample, to_model_input
from wakebench.simulation.canvas import Canvas, from_db, unit_vector
from wakebench.simulation.noise import log_uniform, new_seed
from wakebench.simulation.placing import Vessel, buries, only_crosses
from wakebench.simulation.radar import IW_LOOKS, Viewing, speckled_amplitude
from wakebench.simulation.sampling import sample_idle_ship, sample_lookalike, sample_sea, sample_vessel
from wakebench.simulation.sea import Sea, sigma0_db
from wakebench.simulation.traffic import WAKE_LENGTHS_M
from wakebench.training.samples import Sample, TrainingCrops
from wakebench.training.stream.symmetries import turned, turned_wakes

# Drawing costs more than speckle, so each window is used several times, turned and speckled afresh.
POOL, USES = 256, 12
# A crop's pixel in metres, and its chance. The coarse ones stand for the levels of a tile's pyramid.
SPACINGS_M = {20: 0.55, 40: 0.33, 80: 0.12}
WAKE_COUNT_CHANCES = (0.35, 0.4, 0.25)
SHORTEST_PX = 30
# Contrast times the root of the area, in dB m, below which the part of a wake in the window is too faint to ask for.
LEAST_SIGNAL = 400


class _Window(NamedTuple):
    canvas: Canvas
    """With half the crop's spacing."""
    wakes: list[Wake]
    """In the crop's pixels."""


class SceneCrops(Dataset):
    """Other crops, with a `share` of them replaced. Crop `number` depends only on the seed."""

    def __init__(self, others: Dataset, like: TrainingCrops, share: float) -> None:
        self.others, self.share = others, share
        self.preprocessing, self.crop_px, self.seed = like.preprocessing, like.crop_px, like.seed

    def __getitem__(self, number: int) -> Sample:
        rng, size = np.random.default_rng([self.seed, 7, number]), self.crop_px
        if rng.random() >= self.share:
            return self.others[number]
        canvas, wakes = _window(self.seed, number // (POOL * USES) * POOL + number % POOL, size)
        turn, looks = int(rng.integers(8)), IW_LOOKS * max(canvas.spacing_m / 20, 1) ** 2
        amplitude = speckled_amplitude(canvas, new_seed(rng), looks)
        crop = resample(Patch(turned(amplitude, turn), np.ones(amplitude.shape, bool)), size, size)
        return Sample(number, to_model_input(crop, self.preprocessing), turned_wakes(wakes, turn, size))


@lru_cache(maxsize=POOL)
def _window(seed: int, index: int, size: int) -> _Window:
    rng = np.random.default_rng([seed, 8, index])
    spacing_m = float(rng.choice(list(SPACINGS_M), p=list(SPACINGS_M.values())))
    sea, viewing, side_m = sample_sea(rng), Viewing.across_swath(rng.random()), size * spacing_m
    reflectivity = np.full((2 * size, 2 * size), from_db(sigma0_db(sea.wind_m_s, viewing.incidence_deg)))
    canvas = Canvas(reflectivity, spacing_m=spacing_m / 2, resolution_px=2.1 if spacing_m == 20 else 1.2)
    vessels = _sample_vessels(rng, size, spacing_m, sea, viewing)
    labelled = shapely.union_all([vessel.label.shape for vessel in vessels])
    sea.draw(canvas)
    for x, y in rng.uniform(-0.2, 1.2, (rng.poisson(0.5 if vessels else 1.5), 2)) * side_m:
        lookalike = sample_lookalike(rng, (x, y), min(sea.wind_m_s, rng.uniform(2, 10)))
        if not buries(lookalike, labelled, spacing_m):
            lookalike.draw(canvas)
    for vessel in vessels:
        vessel.trail.draw(canvas)
    places = rng.uniform(0, size, (rng.poisson(0.4 if vessels else 2), 2))
    places = places[~shapely.dwithin(labelled, shapely.points(places), 250 / spacing_m)] * spacing_m
    for ship in [*(vessel.ship for vessel in vessels), *(sample_idle_ship(rng, (x, y)) for x, y in places)]:
        if ship:
            ship.draw(canvas)
    return _Window(canvas, [_visible_label(vessel, size, spacing_m) for vessel in vessels])


def _sample_vessels(rng: Generator, size: int, spacing_m: float, sea: Sea, viewing: Viewing) -> list[Vessel]:
    vessels: list[Vessel] = []
    for _ in range(rng.choice(len(WAKE_COUNT_CHANCES), p=WAKE_COUNT_CHANCES)):
        length_m = log_uniform(rng, max(WAKE_LENGTHS_M[0], SHORTEST_PX * spacing_m), 400 * spacing_m)
        direction_deg, ahead_m = rng.uniform(0, 360), rng.uniform(0, 0.6) * length_m
        x, y = rng.uniform(0.15, 0.85, 2) * size * spacing_m + np.multiply(unit_vector(direction_deg), ahead_m)
        trail, ship = sample_vessel(rng, (x, y), direction_deg, length_m, sea, viewing)
        label = trail.label(spacing_m, ship, resolution_px=1.05).clipped(size, size)
        if label and only_crosses(vessel := Vessel(trail, ship, label), vessels):
            vessels.append(vessel)
    return vessels


def _visible_label(vessel: Vessel, size: int, spacing_m: float) -> Wake:
    label, trail = vessel.label, vessel.trail
    signal = abs(trail.contrast_db) * (1 + trail.end_strength) / 2 * label.shape.area**0.5 * spacing_m
    shows_ship = label.ship is not None and bool(((label.ship > 0) & (label.ship < size)).all())
    return replace(label, ignore=signal < LEAST_SIGNAL, ship=label.ship if shows_ship else None)
