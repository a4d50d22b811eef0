"""Fitting a referee to cases."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch
from lightning import LightningModule, Trainer
from torch import Tensor
from torch.nn import functional

from wakebench.detectors.wakeline.network import Referee
from wakebench.training.devices import trainer_options
from wakebench.training.optimizers import make_optimizer
from wakebench.training.referee.cases import STEPS_PER_UNIT, Case

PASSES, BATCH_SIZE = 2, 128
LEARNING_RATE, WEIGHT_DECAY, WARMUP_SHARE, CLIP_NORM = 0.003, 0.1, 0.03, 5.0
# Wakes are far rarer on a real sea than among the cases.
FALSE_ALARM_COST = 3.0
EVEN_ODDS = 2.0
"""The ruling at which a case is as likely right as wrong, at that cost. It keeps scores on the judge's scale."""


def count_steps(cases: Sequence[Case]) -> int:
    return math.ceil(PASSES * len(cases) / BATCH_SIZE)


def fit_referee(
    cases: Sequence[Case], seed: int, device: str, precision: str, on_step: Callable[[], object]
) -> Referee:
    torch.manual_seed(seed)
    module = _RefereeModule(count_steps(cases), on_step)
    trainer = Trainer(**trainer_options(device, 1, precision), max_steps=module.steps, gradient_clip_val=CLIP_NORM)
    trainer.fit(module, _batches(cases, np.random.default_rng([seed, 9])))
    return module.referee.eval()


def _batches(cases: Sequence[Case], rng: np.random.Generator) -> Iterator[tuple[Tensor, ...]]:
    """Shuffled afresh in each pass, and half of them mirrored."""
    while True:
        order = np.resize(rng.permutation(len(cases)), (math.ceil(len(cases) / BATCH_SIZE), BATCH_SIZE))
        for chosen in order:
            columns = [np.array(column) for column in zip(*(cases[index] for index in chosen), strict=True)]
            columns[0][::2] = columns[0][::2, :, ::-1]
            yield tuple(map(torch.from_numpy, columns))


class _RefereeModule(LightningModule):
    def __init__(self, steps: int, on_step: Callable[[], object]) -> None:
        super().__init__()
        self.referee, self.steps, self.on_step = Referee(), steps, on_step

    def training_step(self, batch: tuple[Tensor, ...]) -> Tensor:
        pictures, traits, is_wake, weights = batch
        odds = self.referee(pictures / STEPS_PER_UNIT, traits) - EVEN_ODDS
        costs = weights.float() * torch.where(is_wake, 1, FALSE_ALARM_COST)
        self.on_step()
        return functional.binary_cross_entropy_with_logits(odds, is_wake.float(), costs / costs.mean())

    def configure_optimizers(self) -> dict[str, object]:
        groups = [
            {"params": [each for each in self.parameters() if (each.ndim > 1) == decays], "lr": LEARNING_RATE}
            | {"weight_decay": WEIGHT_DECAY * decays}
            for decays in (True, False)
        ]
        optimizer = make_optimizer("muon", groups, fused=False)
        scheduler = torch.optim.lr_scheduler.LambdaLR(
            optimizer, lambda step: min((step + 1) / (WARMUP_SHARE * self.steps), 1 - step / self.steps)
        )
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": scheduler, "interval": "step"}}
