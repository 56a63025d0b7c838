"""SOAP: Adam in the eigenbasis of Shampoo's preconditioner (Vyas et al., arXiv:2409.11321)."""

from collections.abc import Iterable
from typing import Any

import torch

_MOMENTUM, _MEMORY = 0.9, 0.98
_REFRESH_EVERY = 20


class Soap(torch.optim.Optimizer):
    """Copes with strongly correlated inputs, where Adam crawls. It suits small layers.

    A parameter's last two axes are its matrix, and matrices stacked along other axes share one basis.
    Vectors get plain Adam.
    """

    def __init__(self, groups: Iterable[dict[str, Any]], lr: float, weight_decay: float = 0.0) -> None:
        super().__init__(groups, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        """Update every parameter that has a gradient."""
        for group in self.param_groups:
            for parameter in group["params"]:
                if parameter.grad is not None:
                    direction = _direction(parameter.grad, self.state[parameter])
                    parameter.mul_(1 - group["lr"] * group["weight_decay"]).sub_(direction, alpha=group["lr"])


def _direction(gradient: torch.Tensor, state: dict[str, torch.Tensor]) -> torch.Tensor:
    is_matrix = gradient.ndim > 1
    if not state:
        state.update(step=torch.zeros(()), mean=torch.zeros_like(gradient), square=torch.zeros_like(gradient))
    step = int(state["step"].add_(1))
    mean = state["mean"].lerp_(gradient, 1 - _MOMENTUM)
    if is_matrix:
        for side, matrix in (("left", gradient.mT), ("right", gradient)):
            rows = matrix.reshape(-1, matrix.shape[-1])
            product = rows.T @ rows
            covariance = state.setdefault(f"{side}_covariance", product).lerp_(product, 1 - _MEMORY)
            if step % _REFRESH_EVERY == 1 or step < _REFRESH_EVERY // 2:
                state[side] = torch.linalg.eigh(covariance.double()).eigenvectors.to(gradient.dtype)
        gradient, mean = state["left"].T @ torch.stack([gradient, mean]) @ state["right"]
    square = state["square"].lerp_(gradient.square(), 1 - _MEMORY)
    # The second term keeps round-off in directions that no gradient reaches from becoming a full step.
    size = (square / (1 - _MEMORY**step)).sqrt_()
    direction = mean / (1 - _MOMENTUM**step) / size.add_(1e-6 * size.max() + 1e-30)
    return state["left"] @ direction @ state["right"].T if is_matrix else direction
