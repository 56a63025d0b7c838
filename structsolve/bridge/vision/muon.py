"""Muon for convolution kernels: momentum whose singular values are all set near 1 (Jordan et al., 2024)."""

from typing import Any

import torch
from torch import Tensor, nn

_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)


class Muon(torch.optim.AdamW):
    """Orthogonalised momentum for hidden matrices and kernels, and AdamW for all other parameters.

    `torch.optim.Muon` takes only two-dimensional parameters and needs a second optimizer beside it.
    """

    def __init__(self, network: nn.Module, rate: float, decay: float) -> None:
        hidden = [p for p in network.parameters() if p.ndim > 1 and min(p.shape[:2]) >= 16]
        others = [p for p in network.parameters() if not any(p is q for q in hidden)]
        groups = [{"params": others, "weight_decay": 0.0}, {"params": hidden, "weight_decay": decay}]
        super().__init__(groups, lr=rate, betas=(0.9, 0.99), fused=True)

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        """Update every parameter."""
        group = self.param_groups[1]
        for parameter in group["params"]:
            # AdamW's own names, so that it can load the state; it skips parameters with no gradient.
            state = self.state[parameter]
            if not state:
                state.update(step=torch.tensor(0.0), exp_avg=torch.zeros_like(parameter))
            state["exp_avg"].lerp_(parameter.grad, 0.08)
            update = _orthogonalised(parameter.grad.lerp(state["exp_avg"], 0.92).flatten(1))
            parameter.mul_(1 - group["lr"] * group["weight_decay"])
            parameter.sub_(update.view(parameter.shape), alpha=0.2 * group["lr"] * max(update.shape) ** 0.5)
            parameter.grad = None
        return super().step(closure)


def _orthogonalised(matrix: Tensor) -> Tensor:
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalised(matrix.T).T.contiguous()
    a, b, c = _NEWTON_SCHULZ
    x = (matrix / (matrix.norm() + 1e-12)).bfloat16()
    for _ in range(4):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x.float()
