"""From grey images to wakes, with the networks behind numpy calls."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Protocol, TypeAlias

import numpy as np

from wakebench.detectors.wakeline import strips
from wakebench.detectors.wakeline.design import Design
from wakebench.detectors.wakeline.merging import Candidate, one_for_each_wake
from wakebench.detectors.wakeline.odds import chance, log_odds
from wakebench.detectors.wakeline.pyramid import Level, pyramid
from wakebench.detectors.wakeline.tracks import find_tracks
from wakebench.detectors.wakeline.views import cut_views
from wakebench.geometry.wake import Wake
from wakebench.scenes.radiometry import Image

LEAST_ODDS = -2.2
HOPELESS_ODDS = -1.0
LEAST_TRACK_ODDS_TO_REVIEW = -3.5
PIXELS_PER_TRACK = 64**2
# Alone, the referee is too sure that a wake must look like a simulated one.
REFEREE_SHARE = 0.5


class Runner(Protocol):
    @property
    def knows_apex(self) -> bool: ...

    def line_chances(self, levels: Image) -> Image: ...

    def verdicts(self, pictures: Image, traits: Image) -> Image: ...


Referee: TypeAlias = Callable[[Image, Image], Image]
"""From views and their traits to log odds."""


def detect(runner: Runner, images: Image, design: Design, referee: Referee | None = None) -> list[list[Wake]]:
    """The wakes of each softly stretched image in (N, rows, columns), best first.

    A referee has its say in the scores if the design has one and it is given.
    """
    height, width = images.shape[1:]
    pyramids = [pyramid(image, design.levels) for image in images]
    if design.referee and referee:
        found = _review(referee, pyramids, propose_for_review(runner, pyramids, design))
    else:
        found = _propose(runner, pyramids, design, LEAST_ODDS)
    return [[part for wake in wakes if (part := wake.clipped(width, height))] for wakes in found]


def propose_for_review(
    runner: Runner, pyramids: Sequence[list[Level]], design: Design, least_odds: float = LEAST_ODDS
) -> list[list[Wake]]:
    """The wakes to which the judge gives at least these odds. Weaker tracks have their part in the merging."""
    proposed = _propose(runner, pyramids, design, LEAST_TRACK_ODDS_TO_REVIEW)
    return [[wake for wake in wakes if wake.score >= chance(least_odds)] for wakes in proposed]


def _review(referee: Referee, pyramids: Sequence[list[Level]], proposed: list[list[Wake]]) -> list[list[Wake]]:
    cuts = [cut_views(levels, wakes) for levels, wakes in zip(pyramids, proposed, strict=True) if wakes]
    if not cuts:
        return proposed
    pictures, traits = (np.concatenate(parts) for parts in zip(*cuts, strict=True))
    both_ways = referee(np.concatenate([pictures, pictures[:, :, ::-1]]), np.tile(traits, (2, 1)))
    rulings = iter(both_ways.reshape(2, -1).mean(axis=0).tolist())
    scored = ([_rescored(wake, next(rulings)) for wake in wakes] for wakes in proposed)
    ranked = (sorted(wakes, key=lambda wake: -wake.score) for wakes in scored)
    return [[wake for wake in wakes if wake.score >= chance(LEAST_ODDS)] for wakes in ranked]


def _rescored(wake: Wake, ruling: float) -> Wake:
    return replace(wake, score=chance(REFEREE_SHARE * ruling + (1 - REFEREE_SHARE) * log_odds(wake.score)))


def _propose(runner: Runner, pyramids: Sequence[list[Level]], design: Design, least_odds: float) -> list[list[Wake]]:
    """The wakes of each image as the judge scores them, from the tracks to which it gives at least these odds."""
    proposals, cuts = [], []
    for number, same_level in enumerate(zip(*pyramids, strict=True)):
        for index, chances in enumerate(runner.line_chances(np.stack([level.contrast for level in same_level]))):
            if tracks := find_tracks(chances, 4 + same_level[index].contrast.size // PIXELS_PER_TRACK):
                proposals += [(index, 2**number, track) for track in tracks]
                cuts.append(strips.cut_strips(same_level[index], chances, tracks))
    candidates: list[list[Candidate]] = [[] for _ in pyramids]
    if proposals:
        pictures, traits = (np.concatenate(parts) for parts in zip(*cuts, strict=True))
        verdicts = _judge_every_way(runner, pictures, traits)
        for (index, pixel_size, track), strip, verdict in zip(proposals, pictures, verdicts, strict=True):
            if verdict[strips.SCORE] >= least_odds:
                wake = strips.to_wake(track, verdict, pixel_size, runner.knows_apex)
                ship, evidence = strips.find_ship(track, strip, verdict)
                # Two ships in line are told apart by this when pieces are stitched.
                wake = replace(wake, ship=ship * pixel_size) if evidence == 1 and runner.knows_apex else wake
                candidates[index].append(Candidate(wake, pixel_size, design.judge.ship_odds * evidence))
    return [one_for_each_wake(found) for found in candidates]


def _judge_every_way(runner: Runner, pictures: Image, traits: Image) -> Image:
    """The mean verdict on each strip, turned round and mirrored. A hopeless strip gets only a first look."""
    verdicts = np.array(runner.verdicts(pictures, traits))
    hopeful = verdicts[:, strips.SCORE] >= HOPELESS_ODDS
    if hopeful.any():
        own = pictures[hopeful]
        views = np.concatenate([own[:, ::-1], own[:, :, ::-1], own[:, ::-1, ::-1]])
        backwards, mirrored, both = np.split(runner.verdicts(views, np.tile(traits[hopeful], (3, 1))), 3)
        verdicts[hopeful] += _reversed(backwards + _mirrored(both)) + _mirrored(mirrored)
        verdicts[hopeful] /= 4
    return verdicts


def _reversed(verdicts: Image) -> Image:
    """The same verdicts for strips whose rows run the other way."""
    outline = verdicts[:, strips.OUTLINE].reshape(len(verdicts), -1, 3)[:, ::-1].reshape(len(verdicts), -1)
    score, apex, ends = verdicts[:, strips.SCORE], verdicts[:, strips.APEX_AT_START], verdicts[:, strips.ENDS]
    return np.column_stack([score, -apex, ends[:, ::-1], outline])


def _mirrored(verdicts: Image) -> Image:
    """The same verdicts for strips whose columns run the other way."""
    outline = verdicts[:, strips.OUTLINE].reshape(len(verdicts), -1, 3)[..., [0, 2, 1]] * np.array([-1, 1, 1], "f4")
    return np.column_stack([verdicts[:, : strips.OUTLINE.start], outline.reshape(len(verdicts), -1)])
