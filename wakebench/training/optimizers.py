"""The optimiser that `schedule.optimizer` names."""

from collections.abc import Iterable
from typing import Any

import torch

from wakebench.training.muon import Muon

SGD_MOMENTUM = 0.9
ADAM_BETAS = (0.9, 0.98)


def make_optimizer(name: str, groups: Iterable[dict[str, Any]], fused: bool) -> torch.optim.Optimizer:
    if name == "sgd":
        return torch.optim.SGD(groups, momentum=SGD_MOMENTUM, fused=fused)
    return (Muon if name == "muon" else torch.optim.AdamW)(groups, betas=ADAM_BETAS, fused=fused)
