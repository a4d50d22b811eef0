"""Muon (Jordan and others, 2024) for convolutions. Torch's own refuses a kernel, and has no step for a bias."""

from collections.abc import Callable

import torch
from torch import Tensor

MOMENTUM = 0.95
NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)
NEWTON_SCHULZ_STEPS = 5
# A step is then as large as AdamW's, so that one learning rate serves both.
ADAMW_RMS = 0.2
FEWEST_OUTPUTS = 16


class Muon(torch.optim.AdamW):
    """Hidden layers step along their orthogonalised momentum. Biases, norms and heads are left to AdamW."""

    def step(self, closure: Callable[[], Tensor] | None = None) -> Tensor | None:
        loss = closure() if closure else None
        for group in self.param_groups:
            for weights in group["params"]:
                if weights.grad is not None and weights.ndim > 1 and len(weights) >= FEWEST_OUTPUTS:
                    self._step_matrix(weights, group["lr"], group["weight_decay"])
                    weights.grad = None
        super().step()
        return loss

    @torch.no_grad()
    def _step_matrix(self, weights: Tensor, rate: float, decay: float) -> None:
        state = self.state[weights]
        if not state:  # AdamW looks for "step" when it loads a state
            state.update(step=torch.zeros(()), momentum=torch.zeros_like(weights))
        momentum = state["momentum"].lerp_(weights.grad, 1 - MOMENTUM)
        direction = _orthogonalised(weights.grad.lerp(momentum, MOMENTUM).flatten(1))
        weights.mul_(1 - rate * decay)
        weights.add_(direction.reshape(weights.shape), alpha=-rate * ADAMW_RMS * max(direction.shape) ** 0.5)


def _orthogonalised(matrix: Tensor) -> Tensor:
    """The same singular vectors, with every singular value near 1."""
    if len(matrix) > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    linear, cubic, quintic = NEWTON_SCHULZ
    matrix = matrix / matrix.norm().clamp(min=1e-12)
    for _ in range(NEWTON_SCHULZ_STEPS):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic), matrix, beta=linear)
    return matrix
