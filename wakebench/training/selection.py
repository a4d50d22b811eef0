"""Keeping the curves, the best model, and the state that a broken run resumes from."""

import math
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from lightning import Callback, Trainer

from wakebench.detectors.card import ModelCard
from wakebench.detectors.checkpoint import save_detector
from wakebench.evaluation.coco_scores import ChipScores, score_chips
from wakebench.evaluation.records import MODEL_FILE, RESUME_FILE
from wakebench.files import atomic_path
from wakebench.training.module import WakeModule
from wakebench.training.ranks import from_first_rank, gathered

CURVE_EVERY = 10
Point = dict[str, float]


def chosen_card(card: ModelCard, validation: ChipScores) -> ModelCard:
    """With the model's validation figures, and the threshold that did best there."""
    training = card.training | {"validation": _figures(validation)}
    return replace(card, score_threshold=validation.best_threshold, training=training)


def _figures(scores: ChipScores) -> Point:
    return {name: value for name, value in scores.average_precisions().items() if value is not None}


@dataclass
class History:
    training: list[Point] = field(default_factory=list)
    validation: list[Point] = field(default_factory=list)
    best_ap: float = -1.0
    stale_validations: int = 0
    seconds: float = 0.0


class Selection(Callback):
    """Chooses by box AP on validation, and stops when that has not risen for `patience` validations."""

    def __init__(self, folder: Path, card: ModelCard, on_point: Callable[[str, Point], None]) -> None:
        self.folder, self.card, self.on_point = folder, card, on_point
        self.history = History()
        self._terms: dict[str, list[torch.Tensor]] = defaultdict(list)
        self._clock = time.perf_counter()

    def state_dict(self) -> dict[str, Any]:
        return asdict(self.history)

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.history = History(**state_dict)

    def on_train_batch_end(self, trainer: Trainer, module: WakeModule, outputs: Any, _: object, index: int) -> None:
        for name, term in outputs["terms"].items():
            self._terms[name].append(term)
        has_stepped = (index + 1) % module.schedule.accumulate == 0
        if has_stepped and (trainer.global_step % CURVE_EVERY == 0 or trainer.is_last_batch):
            self.history.training.append({"iteration": trainer.global_step, **self._take_means()})
            self.on_point("train", self.history.training[-1])

    def _take_means(self) -> Point:
        pooled: dict[str, list[float]] = defaultdict(list)
        for own in gathered({name: torch.stack(terms).tolist() for name, terms in self._terms.items()}):
            for name, values in own.items():
                pooled[name] += values
        self._terms.clear()
        return {name: fmean(values) for name, values in pooled.items()}

    def on_validation_end(self, trainer: Trainer, module: WakeModule) -> None:
        trainer.should_stop = from_first_rank(lambda: self._select(trainer, module))

    def _select(self, trainer: Trainer, module: WakeModule) -> bool:
        """Keep the model if it is the best so far, and say whether to stop."""
        history = self.history
        scores = score_chips(module.chips.chips, module.detections, module.detector.has_masks)
        history.seconds += time.perf_counter() - self._clock
        self._clock = time.perf_counter()
        loss = {"loss": module.validation_loss} if math.isfinite(module.validation_loss) else {}
        point = {"iteration": trainer.global_step, "seconds": history.seconds, **loss, **_figures(scores)}
        history.validation.append(point)
        self.on_point("val", history.validation[-1])

        # A model that has found nothing yet has not stopped improving.
        is_better = scores.box.ap > history.best_ap or history.best_ap == 0
        history.stale_validations = 0 if is_better else history.stale_validations + 1
        if is_better:
            history.best_ap = scores.box.ap
            card = replace(self.card, training=self.card.training | {"iteration": trainer.global_step})
            save_detector(self.folder / MODEL_FILE, module.detector, chosen_card(card, scores))
        return history.stale_validations == module.schedule.patience

    def on_train_epoch_end(self, trainer: Trainer, module: WakeModule) -> None:
        if not trainer.should_stop and trainer.global_step < module.schedule.iterations:
            # Every rank must call Lightning, which writes on the first alone.
            path = self.folder / RESUME_FILE
            with atomic_path(path) if trainer.is_global_zero else nullcontext(path) as scratch:
                trainer.save_checkpoint(scratch, weights_only=False)
