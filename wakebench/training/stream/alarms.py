"""What a detector finds in wake-free images: lessons for its training, and a floor for its threshold."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wakebench.detectors.card import read_card
from wakebench.detectors.checkpoint import load_detector, save_detector
from wakebench.detectors.mmdetection.detector import Detector
from wakebench.geometry.polygons import Points
from wakebench.geometry.wake import Wake
from wakebench.labels.chips import Chip
from wakebench.scenes.products import open_scene
from wakebench.training.job import Job
from wakebench.training.module import detect_in_chips
from wakebench.training.samples import WholeChips

# Even a folder that was cleared of wakes keeps a few, and they score highest.
MAX_ALARM_SHARE = 0.0075
MARGIN = 0.02
LEAST_HARD_SCORE = 0.15


class Lessons(NamedTuple):
    paths: list[Path]
    false_alarms: list[tuple[int, Points]]
    """The index in `paths` and the middle of each detection that is not a mere guess."""


def find_lessons(detector: Detector, paths: Sequence[Path], job: Job) -> Lessons:
    """Leaves out the images that score highest, which would teach that a real wake is none."""
    found = _detect(detector, paths, job)
    ranked = np.argsort([_peak(wakes) for wakes in found], kind="stable")
    kept = np.sort(ranked[: len(paths) - int(MAX_ALARM_SHARE * len(paths))])
    alarms = ((index, wake) for index, source in enumerate(kept) for wake in found[source])
    places = [(index, wake.polygon.mean(axis=0)) for index, wake in alarms if wake.score >= LEAST_HARD_SCORE]
    return Lessons([paths[source] for source in kept], places)


def raise_threshold(checkpoint: Path, held_out: Sequence[Path], job: Job) -> None:
    """Raise the stored threshold, if need be, until few of the held-out images give an alarm."""
    card, detector = read_card(checkpoint), load_detector(checkpoint)
    peaks = np.sort([_peak(wakes) for wakes in _detect(detector, held_out, job)])
    unwanted = float(peaks[-1 - int(MAX_ALARM_SHARE * len(peaks))])
    threshold = max(card.score_threshold, unwanted + min(MARGIN, (1 - unwanted) / 2))
    counts = {"images": len(peaks), "alarms": int((peaks >= threshold).sum())}
    training = card.training | {"held_out_backgrounds": counts}
    save_detector(checkpoint, detector, replace(card, score_threshold=threshold, training=training))


def _peak(wakes: Sequence[Wake]) -> float:
    return max((wake.score for wake in wakes), default=0.0)


def _detect(detector: Detector, paths: Sequence[Path], job: Job) -> list[Sequence[Wake]]:
    chips = []
    for path in paths:
        with open_scene(path) as scene:
            chips.append(Chip(path, scene.width, scene.height))
    return detect_in_chips(detector, WholeChips(chips, job.preprocessing, None), job.device, job.precision)
