"""What the pixels say of each wake's vessel, for either end at which it may be."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import shapely

from wakebench.geometry.polygons import Points
from wakebench.scenes.findings import Findings
from wakebench.scenes.threads import overlapped
from wakebench.vessels.azimuth_shift import Pairing, Speed, pair
from wakebench.vessels.centring import centred
from wakebench.vessels.echoes import find_echoes
from wakebench.vessels.ends import End, ends_of
from wakebench.vessels.kelvin_waves import kelvin_speed, resolves_waves
from wakebench.vessels.surroundings import Surroundings, read_surroundings, window_at

UNSEEN_SHIP_SHARE = 0.2
LEAST_ODDS = 1.0
SAME_SHIP_M = 40
HULL_M = 250
CLEAR_AHEAD_M = 250


@dataclass(eq=False)
class Reading:
    """One end of a wake, and what was found there."""

    end: End
    chance: float
    """That the vessel is at this end."""
    was_searched: bool = False
    is_cut: bool = False
    """The wake runs out of the searched sea here, so its vessel may be farther on."""
    pairings: list[Pairing] = field(default_factory=list)
    ship: Pairing | None = None
    kelvin: Speed | None = None

    @property
    def speed(self) -> Speed | None:
        """The more certain of the two."""
        by_shift = self.ship.speed if self.ship and not self.has_rival_ship else None
        return min(filter(None, (by_shift, self.kelvin)), key=lambda speed: speed.uncertainty_kn, default=None)

    @property
    def has_rival_ship(self) -> bool:
        """Whether other echoes, that are no part of the same hull, fit nearly as well."""
        if self.ship is None:
            return False
        apart = (one for one in self.pairings if np.linalg.norm(one.position_m - self.ship.position_m) > HULL_M)
        return sum(one.odds for one in apart) > self.ship.odds / 4


class _Site(NamedTuple):
    reading: Reading
    around: Surroundings
    shift_s: float | None


def measure_wakes(findings: Findings, spacing_m: Points) -> list[list[Reading]]:
    """The readings of each wake, the likeliest first. The scene is read once, from the top down, as a zip wants."""
    scene = findings.scene
    readings = [[Reading(end, end.chance) for end in ends_of(wake, spacing_m)] for wake in findings.wakes]
    outlined = [ends for wake, ends in zip(findings.wakes, readings, strict=True) if not wake.is_box]
    windows = {reading: window_at(scene, reading.end, spacing_m) for ends in outlined for reading in ends}

    def sites() -> Iterator[_Site]:
        for reading, window in sorted(windows.items(), key=lambda item: item[1].top):
            shift_s = scene.azimuth_shift_s(reading.end.line[:1] / spacing_m)
            if shift_s is not None or scene.locator is not None or resolves_waves(spacing_m.max()):
                around = read_surroundings(scene, findings.land, window, spacing_m)
                yield _Site(reading, around, None if shift_s is None else float(shift_s[0]))

    for reading, around, _ in overlapped(_measure, sites()):
        ahead_m = reading.end.line[0] + CLEAR_AHEAD_M * reading.end.direction
        is_wanted = findings.area is None or shapely.contains_xy(findings.area, *ahead_m / spacing_m)
        reading.is_cut = not (is_wanted and around.is_sea(ahead_m))
    _share_out_ships(outlined)
    return [sorted(ends, key=lambda reading: -reading.chance) for ends in readings]


def _measure(site: _Site) -> _Site:
    """It touches neither the scene nor any shape, which threads cannot share."""
    reading, around, shift_s = site
    reading.end = end = centred(reading.end, around)
    reading.kelvin = kelvin_speed(end, around)
    if shift_s is not None:
        reading.was_searched = True
        reading.pairings = [pair(end, echo, shift_s) for echo in find_echoes(around)]
    return site


def _share_out_ships(wakes: list[list[Reading]]) -> None:
    """Each ship goes to the one wake that explains it best, and settles which end of that wake is the apex."""
    claims = [
        (reading.end.chance * pairing.odds, ends, reading, pairing)
        for ends in wakes
        for reading in ends
        for pairing in reading.pairings
    ]
    taken = np.empty((0, 2))
    for odds, ends, reading, pairing in sorted(claims, key=lambda claim: -claim[0]):
        if odds < LEAST_ODDS:
            break
        is_taken = (np.linalg.norm(taken - pairing.position_m, axis=1) < SAME_SHIP_M).any()
        if is_taken or any(other.ship for other in ends):
            continue
        reading.ship, taken = pairing, np.vstack([taken, pairing.position_m])
        weights = [one.end.chance * (UNSEEN_SHIP_SHARE + sum(each.odds for each in one.pairings)) for one in ends]
        for one, weight in zip(ends, weights, strict=True):
            one.chance = weight / sum(weights)
