"""The wakes and ships of one crop, in units of the noise of whatever sea they will be put on."""

from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from wakebench.geometry.axes import line_length, points_along, principal_axis
from wakebench.geometry.wake import Wake
from wakebench.scenes.radiometry import Image
from wakebench.simulation.canvas import Frame, unit_vector
from wakebench.simulation.noise import log_uniform
from wakebench.training.stream.clutter import Ship, draw_ghosts, draw_islands, draw_ship, draw_specks, draw_spray
from wakebench.training.stream.symmetries import turned, turned_wakes
from wakebench.training.stream.wakes import simulated_pattern, sketched_pattern

WAKE_COUNT_CHANCES = (0.22, 0.34, 0.25, 0.13, 0.06)
SIMULATOR_SHARE = 0.2
SHIP_SHARE = 0.85
# A matched filter's signal-to-noise ratio for a wake 40 px long. A ship makes a fainter and shorter wake believable.
SIGNAL_WITH_BRIGHT_SHIP, SIGNAL_WITH_SHIP, SIGNAL_ALONE = (4.2, 36.0), (6.0, 40.0), (11.0, 42.0)
BRIGHT_PEAK = 25.0
SHORTEST_ALONE_PX = 32
# A ship that leaves a wake is seldom dim, and a dim point is seldom such a ship.
PEAK_UNDER_WAY, PEAK_IDLE = (9.0, 150.0), (4.0, 120.0)


class Traffic(NamedTuple):
    layer: Image
    wakes: list[Wake]

    def turned(self, turn: int) -> "Traffic":
        return Traffic(turned(self.layer, turn), turned_wakes(self.wakes, turn, len(self.layer)))

    def enlarged(self, size: int, fading: float) -> "Traffic":
        """Wider and fainter. With a fading of 1 it is as hard to see as before, and with 0 it keeps its contrast."""
        zoom = size / len(self.layer)
        layer = cv2.resize(self.layer / np.float32(zoom**fading), (size, size), interpolation=cv2.INTER_LINEAR)
        return Traffic(layer, [wake.transformed(np.eye(2, 3) * zoom) for wake in self.wakes])


def sample_traffic(rng: Generator, size: int) -> Traffic:
    traffic = Traffic(np.zeros((size, size), np.float32), [])
    # Azimuth runs along an axis of a product, and a little off north on a map.
    azimuth_deg = 90 * int(rng.integers(2)) + (rng.uniform(-14, 14) if rng.random() < 0.45 else 0)
    frame = None
    for _ in range(rng.choice(len(WAKE_COUNT_CHANCES), p=WAKE_COUNT_CHANCES)):
        frame, length = _sample_course(rng, size, frame)
        _add_vessel(traffic, rng, frame, length, azimuth_deg)
    for _ in range(rng.poisson(0.6 if traffic.wakes else 1.2)):
        place, heading_deg = rng.uniform(-0.05, 1.05, 2) * size, rng.uniform(0, 360)
        idle = Ship(place, heading_deg, log_uniform(rng, 1.5, 24), log_uniform(rng, *PEAK_IDLE))
        draw_ship(traffic.layer, rng, idle, azimuth_deg)
    if rng.random() < 0.3:
        draw_specks(traffic.layer, rng)
    if rng.random() < 0.12:
        draw_ghosts(traffic.layer, rng, azimuth_deg)
    if len(traffic.wakes) < 2 and rng.random() < 0.08:
        draw_islands(traffic.layer, rng, traffic.wakes)
    return traffic


def _sample_course(rng: Generator, size: int, previous: Frame | None) -> tuple[Frame, float]:
    """A frame that points from the apex down the wake, and the wake's length."""
    if previous and rng.random() < 0.25:  # in company: abreast or in line
        aside = rng.uniform(8, 30) * rng.choice((-1, 1))
        behind, aside = (rng.uniform(-30, 30), aside) if rng.random() < 0.7 else (-rng.uniform(45, 90), aside / 4)
        x, y = previous.to_ground(np.array(behind), np.array(aside))
        frame = Frame((x, y), previous.direction_deg + rng.normal(0, 3))
        return frame, log_uniform(rng, 18, 80 if behind > -45 else 45)
    is_long = rng.random() < 0.14
    length = rng.uniform(150, 500) if is_long else log_uniform(rng, 20, 190)
    direction_deg = rng.uniform(0, 360)
    shown = rng.uniform(0, 0.9 if is_long else 0.4) * length
    x, y = rng.uniform(0.05, 0.95, 2) * size - np.multiply(unit_vector(direction_deg), shown)
    return Frame((x, y), direction_deg), length


def _add_vessel(traffic: Traffic, rng: Generator, frame: Frame, length: float, azimuth_deg: float) -> None:
    size = len(traffic.layer)
    is_simulated = length > 45 and rng.random() < (SIMULATOR_SHARE if length < 190 else 0.6)
    core, surround, whole = (simulated_pattern if is_simulated else sketched_pattern)(rng, size, frame, length)
    axis = principal_axis(whole)
    points = points_along(axis, np.arange(line_length(axis)))
    seen_px = int(((points > 0) & (points < size)).all(axis=1).sum())
    if seen_px < 8 or (label := whole.clipped(size, size)) is None:
        return

    hull = log_uniform(rng, 2, np.clip(length / 5, 3, 22))
    range_share = np.sin(np.radians(frame.direction_deg - azimuth_deg))
    shift = range_share * rng.uniform(-1, 1) * min(length * 0.55, 36 if rng.random() < 0.55 else 4)
    ship = frame.to_ground(np.array(-hull * rng.uniform(0, 0.7)), np.array(0.0))
    ship += np.multiply(unit_vector(azimuth_deg), shift)
    has_ship = rng.random() < SHIP_SHARE or length < SHORTEST_ALONE_PX
    echo = Ship(ship, frame.direction_deg, hull, log_uniform(rng, *PEAK_UNDER_WAY))
    if has_ship:
        draw_ship(traffic.layer, rng, echo, azimuth_deg)
        if abs(shift) > 3 and rng.random() < 0.25:
            draw_spray(traffic.layer, rng, echo, np.array(frame.origin_m))
    shows_ship = has_ship and ((ship > 0) & (ship < size)).all()

    with_ship = SIGNAL_WITH_BRIGHT_SHIP if echo.peak > BRIGHT_PEAK else SIGNAL_WITH_SHIP
    signal = log_uniform(rng, *(with_ship if shows_ship else SIGNAL_ALONE)) * (seen_px / 40) ** 0.25
    # The wash at the apex would otherwise take all the signal, and leave the labelled tail invisible.
    ceiling = np.quantile(np.abs(core[np.abs(core) > 0.02]), 0.97) if np.abs(core).max() > 0.02 else 1.0
    gain = signal / max(float(np.linalg.norm(core.clip(-ceiling, ceiling))), 0.5)
    traffic.layer[:] += np.float32(gain) * (core + surround)
    traffic.wakes.append(
        replace(label, ship=ship) if shows_ship else replace(label, ignore=seen_px < SHORTEST_ALONE_PX)
    )
