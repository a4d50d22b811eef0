"""Windows on a simulated Sentinel-1 scene, crowded with what is rare in one.

Chips are cut around long wakes. A scene also has short ones, far from their shifted ships, and idle ships on films.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import shapely
from numpy.random import Generator

from wakebench.geometry.wake import Wake
from wakebench.scenes.radiometry import Image, Patch, resample
from wakebench.simulation.canvas import Canvas, from_db, unit_vector
from wakebench.simulation.noise import log_uniform, new_seed
from wakebench.simulation.placing import Vessel, buries, only_crosses
from wakebench.simulation.radar import Viewing, speckled_amplitude
from wakebench.simulation.sampling import sample_idle_ship, sample_lookalike, sample_sea, sample_vessel
from wakebench.simulation.sea import Sea, sigma0_db
from wakebench.simulation.traffic import WAKE_LENGTHS_M
from wakebench.training.stream.symmetries import turned, turned_wakes

SPACING_M = 20
KM2_PER_WAKE, KM2_PER_LOOKALIKE, KM2_PER_IDLE_SHIP = 30, 45, 35
LONGEST_WAKE_M = 9000
# Contrast times the root of the area, in dB m, below which the part of a wake in the window is too faint to ask for.
LEAST_SIGNAL = 400


class Window(NamedTuple):
    canvas: Canvas
    """In Sentinel-1's pixels, which are half the window's."""
    wakes: list[Wake]

    def imaged(self, rng: Generator) -> tuple[Image, list[Wake]]:
        """Amplitude and labels, turned and speckled afresh."""
        size, turn = len(self.canvas.reflectivity) // 2, int(rng.integers(8))
        amplitude = speckled_amplitude(self.canvas, new_seed(rng))
        averaged = resample(Patch(amplitude, np.ones(amplitude.shape, bool)), size, size).amplitude
        return turned(averaged, turn), turned_wakes(self.wakes, turn, size)


def sample_window(rng: Generator, size: int) -> Window:
    sea, viewing, side_m = sample_sea(rng), Viewing.across_swath(rng.random()), size * SPACING_M
    area_km2 = side_m**2 / 1e6
    canvas = Canvas(np.full((2 * size, 2 * size), from_db(sigma0_db(sea.wind_m_s, viewing.incidence_deg))))
    vessels = _sample_vessels(rng, size, rng.poisson(area_km2 / KM2_PER_WAKE), sea, viewing)
    labelled = shapely.union_all([vessel.label.shape for vessel in vessels])
    sea.draw(canvas)
    for x, y in rng.uniform(-0.1, 1.1, (rng.poisson(area_km2 / KM2_PER_LOOKALIKE), 2)) * side_m:
        lookalike = sample_lookalike(rng, (x, y), min(sea.wind_m_s, rng.uniform(2, 10)))
        if not buries(lookalike, labelled, SPACING_M):
            lookalike.draw(canvas)
    for vessel in vessels:
        vessel.trail.draw(canvas)
    places = rng.uniform(0, size, (rng.poisson(area_km2 / KM2_PER_IDLE_SHIP), 2))
    places = places[~shapely.dwithin(labelled, shapely.points(places), 250 / SPACING_M)] * SPACING_M
    for ship in [*(vessel.ship for vessel in vessels), *(sample_idle_ship(rng, (x, y)) for x, y in places)]:
        if ship:
            ship.draw(canvas)
    return Window(canvas, [replace(vessel.label, ignore=_signal(vessel) < LEAST_SIGNAL) for vessel in vessels])


def _sample_vessels(rng: Generator, size: int, count: int, sea: Sea, viewing: Viewing) -> list[Vessel]:
    vessels: list[Vessel] = []
    for _ in range(count):
        length_m = log_uniform(rng, WAKE_LENGTHS_M[0], LONGEST_WAKE_M)
        direction_deg, ahead_m = rng.uniform(0, 360), rng.uniform(0, 0.6) * length_m
        x, y = rng.uniform(0.1, 0.9, 2) * size * SPACING_M + np.multiply(unit_vector(direction_deg), ahead_m)
        trail, ship = sample_vessel(rng, (x, y), direction_deg, length_m, sea, viewing)
        label = trail.label(SPACING_M, ship, resolution_px=1.05).clipped(size, size)
        if label and only_crosses(vessel := Vessel(trail, ship, label), vessels):
            vessels.append(vessel)
    return vessels


def _signal(vessel: Vessel) -> float:
    trail = vessel.trail
    return abs(trail.contrast_db) * (1 + trail.end_strength) / 2 * vessel.label.shape.area**0.5 * SPACING_M
