"""The training loss. The judge learns from the tracks that the finder proposes now, so it meets its false alarms."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from wakebench.detectors.wakeline import strips
from wakebench.detectors.wakeline.network import Networks
from wakebench.detectors.wakeline.pyramid import pyramid
from wakebench.detectors.wakeline.targets import Label, draw_lines, level_labels, match, wanted_verdict
from wakebench.detectors.wakeline.tracks import Track, find_tracks
from wakebench.geometry.wake import Wake
from wakebench.scenes.radiometry import Image

SPARE_TRACKS = 3
# The judge is used where false alarms are rare, so that is where it must learn most.
FALSE_ALARM_COST = 3.0
LINE_EMPHASIS = 2.0
TYPICAL_LINE_CELLS = 30
TERM_WEIGHTS = {"score": 1.0, "apex": 0.3, "ends": 0.3, "outline": 1.0}
# Each new batch size makes the CPU's convolutions plan afresh.
STRIP_MULTIPLE = 8


def losses(networks: Networks, images: Image, wakes: Sequence[Sequence[Wake]], most_levels: int) -> dict[str, Tensor]:
    rng = np.random.default_rng(int(torch.randint(2**31, ())))
    line_losses, examples = [], []
    for number, same_level in enumerate(zip(*(pyramid(image, most_levels) for image in images), strict=True)):
        contrasts = np.stack([level.contrast for level in same_level])
        labels = [level_labels(own, contrast, 2**number) for own, contrast in zip(wakes, contrasts, strict=True)]
        logits = networks.finder(networks.tensor(contrasts))
        line_losses.append(_line_loss(networks, logits, labels))
        all_chances = logits.detach().sigmoid().cpu().numpy()
        for level, chances, own in zip(same_level, all_chances, labels, strict=True):
            if lessons := list(_lessons(chances, own, rng)):
                tracks, verdicts = zip(*lessons, strict=True)
                examples.append((*strips.cut_strips(level, chances, tracks), np.stack(verdicts)))
    terms = {"loss_line": torch.stack(line_losses).sum() / (TYPICAL_LINE_CELLS * len(images))}
    if examples:
        pictures, traits, wanted = (np.concatenate(parts) for parts in zip(*examples, strict=True))
        order = rng.permutation(len(wanted))
        chosen = np.resize(order, max(len(order) // STRIP_MULTIPLE, 1) * STRIP_MULTIPLE)
        terms |= _judge_losses(networks, *(networks.tensor(part[chosen]) for part in (pictures, traits, wanted)))
    return terms


def _line_loss(networks: Networks, logits: Tensor, labels: Sequence[Sequence[Label]]) -> Tensor:
    targets, weights = np.zeros(logits.shape, np.float32), np.ones(logits.shape[:-1], np.float32)
    for own, target, weight in zip(labels, targets, weights, strict=True):
        draw_lines(own, target, weight)
    emphasis = networks.tensor(weights[..., None] * (1 + LINE_EMPHASIS * targets))
    return functional.binary_cross_entropy_with_logits(logits, networks.tensor(targets), emphasis, reduction="sum")


def _lessons(chances: Image, labels: Sequence[Label], rng: np.random.Generator) -> Iterator[tuple[Track, Image]]:
    missed = {label: None for label in labels if not label.ignore}
    for track in find_tracks(chances, len(labels) + SPARE_TRACKS):
        track = Track(track.end, track.start, -track.bow) if rng.random() < 0.5 else track
        label, score = match(track, labels)
        missed.pop(label, None)  # type: ignore[arg-type]
        if not np.isnan(score):
            yield track, wanted_verdict(track, label, score)
    # A missed wake teaches shape only: as an example of a score, it would teach that no evidence means a wake.
    for label in missed:
        if rng.random() < 0.3:
            ends = label.track.at(rng.permutation(2) + rng.normal(0, 0.08, 2)) + rng.normal(0, 1, (2, 2))
            track = Track(*ends)
            yield track, wanted_verdict(track, label, np.nan)


def _judge_losses(networks: Networks, pictures: Tensor, traits: Tensor, wanted: Tensor) -> dict[str, Tensor]:
    verdicts, known, wanted = networks.judge(pictures, traits), ~wanted.isnan(), wanted.nan_to_num()
    networks.has_seen_an_apex.clamp_(min=known[:, strips.APEX_AT_START].any().float())
    parts: dict[str, tuple[Callable[[Tensor, Tensor], Tensor], int | slice]] = {
        "score": (_score_errors, strips.SCORE),
        "apex": (partial(functional.binary_cross_entropy_with_logits, reduction="none"), strips.APEX_AT_START),
        "ends": (_measure_errors, strips.ENDS),
        "outline": (_measure_errors, strips.OUTLINE),
    }
    terms = {}
    for name, (errors, part) in parts.items():
        total = (errors(verdicts[:, part], wanted[:, part]) * known[:, part]).sum()
        terms[f"loss_{name}"] = TERM_WEIGHTS[name] * total / known[:, part].sum().clamp(min=1)
    return terms


def _score_errors(odds: Tensor, is_wake: Tensor) -> Tensor:
    # Shifting the odds by the same cost leaves the scores where they would be without it.
    odds = odds - np.log(FALSE_ALARM_COST)
    return is_wake * functional.softplus(-odds) + FALSE_ALARM_COST * (1 - is_wake) * functional.softplus(odds)


def _measure_errors(measures: Tensor, wanted: Tensor) -> Tensor:
    return functional.smooth_l1_loss(measures, wanted, reduction="none", beta=0.1)
