"""Images large enough to show whole wakes and their surroundings, at every scale."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from wakebench.geometry.polygons import Points
from wakebench.geometry.wake import Wake
from wakebench.scenes.radiometry import Patch
from wakebench.simulation.noise import log_uniform
from wakebench.training.stream.backgrounds import Backgrounds
from wakebench.training.stream.blending import sample_background, standardised, with_traffic
from wakebench.training.stream.traffic import sample_traffic
from wakebench.training.stream.windows import sample_window

# Both kinds of sea come in both sizes and with both kinds of wake, so that neither tells the referee what to expect.
SIDE_CHANCES = {384: 0.8, 640: 0.2}
ZOOMS, FADINGS = (0.7, 3.5), (0.55, 1.05)
REAL_SEAS, SIMULATED_SEAS, SIMULATED_WITH_SKETCHES = 7, 3, 1
SCENES_PER_SET, TRAFFICS = REAL_SEAS + SIMULATED_SEAS, 2


class Scene(NamedTuple):
    patch: Patch
    wakes: list[Wake]


def sample_scenes(
    seed: int, number: int, backgrounds: Backgrounds, false_alarms: Sequence[tuple[int, Points]]
) -> Iterator[Scene]:
    """A set of one size, which share what is slow to draw."""
    rng = np.random.default_rng([seed, 7, number])
    size = int(rng.choice(list(SIDE_CHANCES), p=list(SIDE_CHANCES.values())))
    sides = (min(round(size / log_uniform(rng, *ZOOMS)), size) for _ in range(TRAFFICS))
    traffics = [sample_traffic(rng, side).enlarged(size, rng.uniform(*FADINGS)) for side in sides]
    for index in range(REAL_SEAS):
        sea = sample_background(rng, backgrounds, false_alarms, size, seed)
        yield Scene(*with_traffic(rng, sea, traffics[index % TRAFFICS]))
    window, valid = sample_window(rng, size), np.ones((size, size), bool)
    for index in range(SIMULATED_SEAS):
        amplitude, wakes = window.imaged(rng)
        if index < SIMULATED_WITH_SKETCHES:
            patch, sketched = with_traffic(rng, Patch(standardised(amplitude, valid), valid), traffics[-1])
            yield Scene(patch, wakes + sketched)
        else:
            yield Scene(Patch(amplitude, valid), wakes)
