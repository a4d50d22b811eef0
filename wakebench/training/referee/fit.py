"""Giving a trained wakeline checkpoint a referee."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
from torch.utils.data import DataLoader, Dataset

from wakebench.detectors.card import ModelCard, read_card
from wakebench.detectors.checkpoint import load_detector, save_detector
from wakebench.detectors.mmdetection.detector import Detector
from wakebench.detectors.wakeline.design import Design
from wakebench.detectors.wakeline.network import Referee
from wakebench.detectors.wakeline.runtime import CompiledNetworks
from wakebench.detectors.wakeline.stored import read_networks
from wakebench.errors import TrainingError
from wakebench.evaluation.coco_scores import score_chips
from wakebench.training.job import Job
from wakebench.training.module import detect_in_chips
from wakebench.training.progress import progress_bars
from wakebench.training.referee.cases import Case, find_cases
from wakebench.training.referee.learning import count_steps, fit_referee
from wakebench.training.referee.scenes import SCENES_PER_SET, Scene, sample_scenes
from wakebench.training.samples import WholeChips
from wakebench.training.selection import chosen_card
from wakebench.training.stream.alarms import Lessons, find_lessons
from wakebench.training.stream.backgrounds import Backgrounds

# Scenes are larger than crops, so more of them keep the background's own pixels.
NATIVE_SHARE, LEAST_SPAN = 0.45, 0.8


def add_referee(checkpoint: Path, seas: Sequence[Path], validation: WholeChips, job: Job) -> None:
    """The finder and the judge stay as they are. A checkpoint that has a referee is left alone."""
    card = read_card(checkpoint)
    if Design.of(card.detector).referee:
        return
    lessons = find_lessons(load_detector(checkpoint), seas, job)
    with progress_bars() as bars:
        cases: list[Case] = []
        stored = read_networks(checkpoint)
        runner = CompiledNetworks(stored, job.precision if job.device == "cpu" else "32")
        scene_sets = _SceneSets(lessons, job)
        loader = DataLoader(scene_sets, batch_size=None, collate_fn=list, num_workers=job.workers)
        for number, scenes in enumerate(bars.track(loader, description="referee's scenes")):
            rng = np.random.default_rng([job.seed, 8, number])
            for scene in scenes:
                cases += find_cases(runner, stored.design, job.preprocessing, scene, rng)
        if len({case.is_wake for case in cases}) < 2:
            raise TrainingError(
                "The model proposes no wakes, or no false alarms, for a referee to learn from. "
                "Train it for longer, or raise schedule.referee_scenes."
            )
        on_step = partial(bars.advance, bars.add_task("referee", total=count_steps(cases)))
        referee = fit_referee(cases, job.seed, job.device, job.precision, on_step)
    counts = {"scenes": job.schedule.referee_scenes, "cases": len(cases)}
    _save_with(referee, checkpoint, replace(card, training=card.training | {"referee": counts}), validation, job)


def _save_with(referee: Referee, checkpoint: Path, card: ModelCard, validation: WholeChips, job: Job) -> None:
    card = replace(card, detector=card.detector | {"referee": True})
    detector = Detector(card.detector).eval()
    tensors = load_detector(checkpoint).model.state_dict() | referee.state_dict(prefix="networks.referee.")
    detector.model.load_state_dict(tensors)
    found = detect_in_chips(detector, validation, job.device, job.precision)
    save_detector(checkpoint, detector, chosen_card(card, score_chips(validation.chips, found, detector.has_masks)))


class _SceneSets(Dataset):
    def __init__(self, lessons: Lessons, job: Job) -> None:
        self.backgrounds, self.false_alarms = Backgrounds(lessons.paths, NATIVE_SHARE, LEAST_SPAN), lessons.false_alarms
        self.seed, self.count = job.seed, job.schedule.referee_scenes

    def __len__(self) -> int:
        return math.ceil(self.count / SCENES_PER_SET)

    def __getitem__(self, number: int) -> list[Scene]:
        scenes = sample_scenes(self.seed, number, self.backgrounds, self.false_alarms)
        return list(islice(scenes, self.count - number * SCENES_PER_SET))
