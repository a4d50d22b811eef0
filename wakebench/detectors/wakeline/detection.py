"""From grey images to wakes, with the networks behind two numpy calls."""

from dataclasses import replace
from typing import Protocol

import numpy as np

from wakebench.detectors.wakeline import strips
from wakebench.detectors.wakeline.design import Design
from wakebench.detectors.wakeline.merging import Candidate, one_for_each_wake
from wakebench.detectors.wakeline.pyramid import pyramid
from wakebench.detectors.wakeline.tracks import find_tracks
from wakebench.geometry.wake import Wake
from wakebench.scenes.radiometry import Image

LEAST_ODDS = -2.2
HOPELESS_ODDS = -1.0
PIXELS_PER_TRACK = 64**2


class Runner(Protocol):
    @property
    def knows_apex(self) -> bool: ...

    def line_chances(self, levels: Image) -> Image: ...

    def verdicts(self, pictures: Image, traits: Image) -> Image: ...


def detect(runner: Runner, images: Image, design: Design) -> list[list[Wake]]:
    """The wakes of each softly stretched image in (N, rows, columns), best first."""
    height, width = images.shape[1:]
    merged = (one_for_each_wake(found) for found in find_candidates(runner, images, design))
    return [[part for wake in wakes if (part := wake.clipped(width, height))] for wakes in merged]


def find_candidates(runner: Runner, images: Image, design: Design) -> list[list[Candidate]]:
    """What each level of each image shows, before one wake is chosen among those that repeat it."""
    proposals, cuts = [], []
    for number, same_level in enumerate(zip(*(pyramid(image, design.levels) for image in images), strict=True)):
        for index, chances in enumerate(runner.line_chances(np.stack([level.contrast for level in same_level]))):
            if tracks := find_tracks(chances, 4 + same_level[index].contrast.size // PIXELS_PER_TRACK):
                proposals += [(index, 2**number, track) for track in tracks]
                cuts.append(strips.cut_strips(same_level[index], chances, tracks))
    candidates: list[list[Candidate]] = [[] for _ in images]
    if proposals:
        pictures, traits = (np.concatenate(parts) for parts in zip(*cuts, strict=True))
        verdicts = _judge_every_way(runner, pictures, traits)
        for (index, pixel_size, track), strip, verdict in zip(proposals, pictures, verdicts, strict=True):
            if verdict[strips.SCORE] >= LEAST_ODDS:
                wake = strips.to_wake(track, verdict, pixel_size, runner.knows_apex)
                ship, evidence = strips.find_ship(track, strip, verdict)
                # Two ships in line are told apart by this when pieces are stitched.
                wake = replace(wake, ship=ship * pixel_size) if evidence == 1 and runner.knows_apex else wake
                candidates[index].append(Candidate(wake, pixel_size, design.judge.ship_odds * evidence))
    return candidates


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
