"""Speed from the transverse waves behind a vessel, which keep up with it."""

import numpy as np
from scipy.constants import g, knot

from wakebench.vessels.azimuth_shift import Speed
from wakebench.vessels.ends import End
from wakebench.vessels.surroundings import Surroundings

WEDGE_M = 1500
WEDGE_SLOPE = np.tan(np.radians(16))
"""Inside the Kelvin arms."""
SHORTEST_PX = 4.2
"""Two resolution cells."""
LONGEST_M = 180
"""33 knots. Faster craft plane, and make no transverse waves."""
SPECTRUM_SIZE = 4096
OVER_NOISE = 20
OVER_SWELL = 6
RELATIVE_UNCERTAINTY = 0.02


def resolves_waves(spacing_m: float) -> bool:
    return SHORTEST_PX * spacing_m < LONGEST_M / 1.5


def kelvin_speed(end: End, around: Surroundings) -> Speed | None:
    """Through deep water. None unless one wavelength stands out behind the vessel only. Swell lies ahead too."""
    step_m = float(around.pixel_m.max())
    if not resolves_waves(step_m):
        return None
    behind, ahead = (_spectrum(around, end, side, step_m) for side in (-1, 1))
    frequencies = np.fft.rfftfreq(SPECTRUM_SIZE, step_m)
    band = np.flatnonzero((frequencies > 1 / LONGEST_M) & (frequencies < 1 / (SHORTEST_PX * step_m)))
    peak = band[behind[band].argmax()]
    apart = np.abs(frequencies - frequencies[peak]) * WEDGE_M
    # The median of an exponential variable is ln 2 of its mean.
    noise = np.median(behind[(apart > 2) & (apart < 14)]) / np.log(2)
    if peak in band[[0, -1]] or behind[peak] <= max(OVER_NOISE * noise, OVER_SWELL * ahead[apart < 2].max()):
        return None
    knots = float(np.sqrt(g / (2 * np.pi * frequencies[peak])) / knot)
    return Speed(knots, knots * float(np.hypot(RELATIVE_UNCERTAINTY, 0.15 / (frequencies[peak] * WEDGE_M))))


def _spectrum(around: Surroundings, end: End, side: int, step_m: float) -> np.ndarray:
    """The power of waves that travel along the track, in a wedge behind the end (-1) or ahead of it (1)."""
    along = np.arange(step_m, WEDGE_M, step_m)[:, None]
    aside = np.arange(-WEDGE_M * WEDGE_SLOPE, WEDGE_M * WEDGE_SLOPE, step_m)
    normal = end.direction[::-1] * (-1, 1)
    values = around.logs_at(end.line[0] + side * along * end.direction, aside[:, None] * normal)
    inside = np.abs(aside) < along * WEDGE_SLOPE + step_m
    profile = ((values - values[inside].mean()) * inside).sum(axis=1) / np.sqrt(inside.sum(axis=1))
    return np.abs(np.fft.rfft(profile * np.hanning(len(profile)) ** 0.5, SPECTRUM_SIZE)) ** 2
