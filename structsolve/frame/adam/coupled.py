"""All that is trained in a frame, and the coordinates in which the optimizers move it."""

from __future__ import annotations

import numpy as np
import torch

from structsolve.frame.adam.loss import FrameLoss
from structsolve.frame.adam.networks import Networks, rod_activations
from structsolve.model.training import Training

_RIDGE = 1e-9
_FIRST_SPREAD = 0.1  # of preconditioned output layers, beside a largest load term of 1


class CoupledNetworks(torch.nn.Module):
    """The hidden layers, the output layers and the joints' movements, with the loss that they share.

    One weight changed alone breaks its member's equations and several joints at once, so the loss is a
    long, thin valley. With preconditioning, a step in `joint_step` upsets a single joint condition: the
    biases and output weights of the whole frame follow it. The networks and the loss stay what they are.
    """

    def __init__(self, loss: FrameLoss, training: Training, seed: int) -> None:
        super().__init__()
        random, rods = np.random.default_rng(seed), rod_activations(loss.statement)
        self.loss, self.preconditioned = loss, training.precondition
        self.networks = Networks(rods, training.neurons, random, decorrelated=training.precondition)
        pieces, columns, conditions = len(rods), loss.factors.shape[1], loss.matrix.shape[0]
        spread = _FIRST_SPREAD if training.precondition else 1.0
        self.weight_step, self.joint_step = (
            torch.nn.Parameter(torch.from_numpy(random.normal(0, spread, shape)))
            for shape in ((pieces, columns, self.networks.size - 6), (conditions, columns))
        )
        self._layers = torch.zeros(pieces, columns, self.networks.size, dtype=torch.float64)
        self._movements = torch.zeros(conditions - 6 * pieces, columns, dtype=torch.float64)
        self._following = torch.zeros(pieces, 6, self.networks.size - 6, dtype=torch.float64)
        self._inverse: torch.Tensor | None = None
        self._precondition()

    def forward(self, places: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """Return the outputs and their slopes at `places`, and the (free, columns) joint movements."""
        layers, movements = self._stepped()
        values, slopes = self.networks(layers, places)
        return values, slopes, movements

    def terms(self) -> dict[str, torch.Tensor]:
        """Return the physics, boundary and coupling losses."""
        return self.loss(*self(self.loss.equations.places))

    @torch.no_grad()
    def restart(self, loss: FrameLoss) -> None:
        """Keep the networks as they are, and fit the coordinates to them and to a loss in the same units."""
        self._layers, self._movements = self._stepped()
        self.weight_step.zero_()
        self.joint_step.zero_()
        self.loss = loss
        self._precondition()

    def _stepped(self) -> tuple[torch.Tensor, torch.Tensor]:
        change = self.joint_step if self._inverse is None else self._inverse @ self.joint_step
        starts, movements = change.split([6 * len(self._layers), len(self._movements)])
        starts = starts.view(len(self._layers), 6, -1).mT
        weights = torch.baddbmm(self.weight_step, starts, self._following)
        return self._layers + torch.cat([starts, weights], dim=2), self._movements + movements

    @torch.no_grad()
    def _precondition(self) -> None:
        """Find how output weights follow the biases, and biases the conditions. Loads play no part."""
        if not self.preconditioned:
            return
        loss, (pieces, _, size) = self.loss, self._layers.shape
        each = torch.eye(size, dtype=torch.float64)
        values, slopes = self.networks(each.expand(pieces, -1, -1), loss.equations.places)
        effects = loss.equations.unloaded(values, slopes).flatten(2)
        curvature = effects @ effects.mT / values.shape[-1] + _RIDGE * each
        self._following = -torch.linalg.solve(curvature[:, 6:, 6:], curvature[:, 6:, :6]).mT
        transfer = values[:, :6, :, -1] + self._following @ values[:, 6:, :, -1]
        starts, ends, movements = torch.from_numpy(loss.matrix.toarray()).tensor_split(
            [6 * pieces, 12 * pieces], 1
        )
        through = torch.einsum("rpe,pse->rps", ends.unflatten(1, (pieces, 6)), transfer).flatten(1)
        self._inverse = torch.linalg.inv(torch.hstack([starts + through, movements]))
