"""The one Lightning module that trains and scores every detector."""

import copy
import time
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from lightning import LightningModule, Trainer

from wakebench.detectors.mmdetection.detector import Detector
from wakebench.errors import TrainingError
from wakebench.geometry.wake import Wake
from wakebench.training.data_module import whole_chip_loader
from wakebench.training.devices import trainer_options
from wakebench.training.job import Schedule
from wakebench.training.optimizers import make_optimizer
from wakebench.training.ranks import gathered
from wakebench.training.samples import Batch, TrainingCrops, WholeChips

WARMUP_START = 0.001
MAX_LOSS_CROPS = 32


class ScoringModule(LightningModule):
    """A validation pass fills `detections`, in the order and the pixels of `chips`."""

    def __init__(self, detector: Detector, chips: WholeChips) -> None:
        super().__init__()
        self.detector, self.chips = detector, chips
        self.detections: list[Sequence[Wake]] = [()] * len(chips.chips)
        self.model_seconds = 0.0

    def transfer_batch_to_device(self, batch: Batch, device: torch.device, dataloader_idx: int) -> Batch:
        return batch.to(device)

    def validation_step(self, batch: Batch, batch_index: int) -> None:
        started = time.perf_counter()
        found = self.detector.detect(batch.images)
        self.model_seconds += time.perf_counter() - started
        for number, wakes in zip(batch.numbers, found, strict=True):
            self.detections[number] = self.chips.to_chip_pixels(number, wakes)


def detect_in_chips(detector: Detector, chips: WholeChips, device: str, precision: str) -> list[Sequence[Wake]]:
    return timed_detections(detector, chips, device, precision)[0]


def timed_detections(
    detector: Detector, chips: WholeChips, device: str, precision: str
) -> tuple[list[Sequence[Wake]], float]:
    """The detections, and the seconds that the model took over them, without reading and scaling the chips."""
    module = ScoringModule(detector, chips)
    Trainer(**trainer_options(device, 1, precision)).validate(module, whole_chip_loader(chips), verbose=False)
    return module.detections, module.model_seconds


class WakeModule(ScoringModule):
    def __init__(
        self, detector: Detector, validation: WholeChips, loss_crops: TrainingCrops, schedule: Schedule, seed: int
    ) -> None:
        super().__init__(detector, validation)
        self.loss_crops, self.schedule, self.seed = loss_crops, schedule, seed
        self.validation_loss = float("nan")
        self._scored: dict[int, Sequence[Wake]] = {}

    def on_train_epoch_start(self) -> None:
        # MMDetection freezes stages and normalisation in `train`, which Lightning does not call.
        self.detector.train()

    def training_step(self, batch: Batch, batch_index: int) -> dict[str, Any]:
        # MMDetection samples anchors and proposals from torch's global stream.
        torch.manual_seed(int(np.random.default_rng([self.seed, 2, batch.numbers[0]]).integers(2**63)))
        terms = self.detector.losses(batch.images, batch.wakes)
        loss = torch.stack(list(terms.values())).sum()
        if not loss.isfinite():
            raise TrainingError(
                f"The loss is {loss.item()} at iteration {self.global_step + 1}. Lower schedule.learning_rate."
            )
        return {"loss": loss, "terms": {name: term.detach() for name, term in (terms | {"loss": loss}).items()}}

    def validation_step(self, batch: Batch, batch_index: int) -> None:
        super().validation_step(batch, batch_index)
        self._scored |= {number: self.detections[number] for number in batch.numbers}
        # On every rank, since the losses of some models take a mean over all ranks.
        if batch_index == 0:
            self.validation_loss = self._held_out_loss()

    def on_validation_epoch_end(self) -> None:
        """Chips are known by number, so one that two ranks have scored still counts once."""
        for rank_found in gathered(self._scored):
            for number, wakes in rank_found.items():
                self.detections[number] = wakes

    def _held_out_loss(self) -> float:
        """On the same crops each time, cut and batched as in training, so that the two losses can be compared."""
        # Losses need training mode, which moves running statistics. The twin shares only the weights.
        twin = copy.deepcopy(self.detector, {id(weights): weights for weights in self.detector.parameters()}).train()
        size = self.schedule.batch_size // (self.schedule.accumulate * self.trainer.world_size)
        torch.manual_seed(0)
        losses = []
        for first in range(0, min(len(self.loss_crops.chips), MAX_LOSS_CROPS), size):
            batch = Batch.of([self.loss_crops[number] for number in range(first, first + size)]).to(self.device)
            losses.append(torch.stack(list(twin.losses(batch.images, batch.wakes).values())).sum())
        return torch.stack(losses).mean().item()

    def on_before_optimizer_step(self, optimizer: torch.optim.Optimizer) -> None:
        # Lightning's own clipping refuses fused optimisers.
        if self.schedule.clip_norm is not None:
            torch.nn.utils.clip_grad_norm_(self.parameters(), self.schedule.clip_norm, foreach=True)

    def configure_optimizers(self) -> dict[str, Any]:
        schedule = self.schedule
        groups: dict[tuple[float, float], list[torch.nn.Parameter]] = {}
        for name, parameter in self.detector.model.named_parameters():
            rate = schedule.learning_rate * (schedule.backbone_rate_factor if name.startswith("backbone.") else 1)
            groups.setdefault((rate, schedule.weight_decay if parameter.ndim > 1 else 0.0), []).append(parameter)
        parameters = [{"params": group, "lr": rate, "weight_decay": decay} for (rate, decay), group in groups.items()]
        # A fused optimiser would unscale float16 gradients only after they were clipped.
        optimizer = make_optimizer(schedule.optimizer, parameters, fused=self.trainer.precision != "16-mixed")
        scheduler = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: rate_factor(schedule, step))
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": scheduler, "interval": "step"}}


def rate_factor(schedule: Schedule, step: int) -> float:
    if step < schedule.warmup:
        return WARMUP_START + (1 - WARMUP_START) * step / schedule.warmup
    if schedule.decay == "none":
        return 1.0
    return (schedule.iterations - step) / max(schedule.iterations - schedule.warmup, 1)
