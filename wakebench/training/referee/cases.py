"""The wakes that a finished finder and judge propose in a scene, each with its views and the right answer."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from wakebench.detectors.wakeline.design import Design
from wakebench.detectors.wakeline.detection import Runner, propose_for_review
from wakebench.detectors.wakeline.merging import Candidate, is_arm
from wakebench.detectors.wakeline.odds import chance
from wakebench.detectors.wakeline.pyramid import pyramid
from wakebench.detectors.wakeline.views import cut_views
from wakebench.evaluation.scene_scores import match_scene
from wakebench.geometry.wake import Wake
from wakebench.scenes.radiometry import Image, Preprocessing, to_model_input
from wakebench.training.referee.scenes import Scene

STEPS_PER_UNIT = 16
"""Pictures are kept as bytes."""
SAME_COURSE = np.cos(np.radians(15))
ARM_PIXEL_SIZE = 3
"""An arm may miss its apex by as much as it would on a level of such pixels."""
LEAST_CASE_ODDS = -4.5
"""Lower than in a search, where such weak wakes are not worth the time."""
# Where the judge is sure and right there is little to learn, so few such cases are kept, and each weighs more.
SURELY_FALSE, SURELY_TRUE, EASY_SHARE = chance(-2), chance(5), 0.3


class Case(NamedTuple):
    picture: NDArray[np.int8]
    traits: Image
    is_wake: bool
    weight: float


def find_cases(
    runner: Runner, design: Design, preprocessing: Preprocessing, scene: Scene, rng: Generator
) -> list[Case]:
    levels = pyramid(to_model_input(scene.patch, preprocessing), design.levels)
    [proposed] = propose_for_review(runner, [levels], design, LEAST_CASE_ODDS)
    kept = []
    for wake, is_wake in _answers(scene.wakes, proposed):
        share = EASY_SHARE if (wake.score > SURELY_TRUE if is_wake else wake.score < SURELY_FALSE) else 1.0
        if rng.random() < share:
            kept.append((wake, is_wake, 1 / share))
    if not kept:
        return []
    pictures, traits = cut_views(levels, [wake for wake, _, _ in kept])
    pictures = (pictures * STEPS_PER_UNIT).round().clip(-127, 127).astype(np.int8)
    return [
        Case(picture, own, is_wake, weight)
        for picture, own, (_, is_wake, weight) in zip(pictures, traits, kept, strict=True)
    ]


def _answers(truth: Sequence[Wake], proposed: Sequence[Wake]) -> Iterator[tuple[Wake, bool]]:
    """A wake's further pieces are neither right nor wrong. Nor are its arms, which may be all that a real one shows."""
    match = match_scene(truth, proposed, None)
    for wake in match.false_alarms:
        if not any(is_arm(Candidate(wake, 1), Candidate(label, ARM_PIXEL_SIZE)) for label in truth):
            yield wake, False
    for label, pieces in match.pieces.items():
        course = Candidate(label, 1).direction
        if along := [piece for piece in pieces if abs(Candidate(piece, 1).direction @ course) > SAME_COURSE]:
            yield max(along, key=lambda piece: piece.score), True
