"""A network with its inputs, its scaling and its laws: from design rows to mass and load."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor, nn

from structsolve.bridge.networks.architectures import KolmogorovArnold, Perceptron
from structsolve.bridge.networks.constraints import Laws
from structsolve.bridge.networks.features import columns
from structsolve.bridge.networks.frozen import FrozenNetwork, Recipe
from structsolve.bridge.networks.hand_formulas import Array
from structsolve.bridge.networks.laws import Beam, Outputs, beam_table, solution
from structsolve.bridge.networks.samples import TARGETS, Samples
from structsolve.learning.weights import weights_of

# Keeps the cubes of the inputs near 1, and an input that hardly varies from being blown up.
_INPUT_SPREADS = 2.0
_LEAST_INPUT_SPREAD = 0.25
_MASS_CORRECTION = 0.1


class BridgeNetwork(nn.Module):
    """Maps designs to the logarithms in `Outputs`."""

    input_centre: Tensor
    input_scale: Tensor
    output_centre: Tensor
    output_scale: Tensor

    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self.recipe = recipe
        example = recipe.inputs(np.ones((1, 13)))
        inputs, outputs = example.shape[1], len(Outputs._fields)
        layers = KolmogorovArnold if recipe.network == "pikan" else Perceptron
        self.layers = layers(recipe.terms(example).shape[1], outputs, as_published=recipe.as_published)
        self.laws = Laws()
        self.register_buffer("input_centre", torch.zeros(inputs))
        self.register_buffer("input_scale", torch.ones(inputs))
        self.register_buffer("output_centre", torch.zeros(outputs))
        self.register_buffer("output_scale", torch.ones(outputs))
        if not recipe.as_published:
            self.output_scale[0] = _MASS_CORRECTION
            for parameter in self.layers.head[-1].parameters():
                nn.init.zeros_(parameter)

    def standardise(self, training: Samples) -> None:
        """Set the centres and scales from the training samples alone."""
        inputs = torch.tensor(self.recipe.inputs(training.rows))
        self.input_centre[:] = inputs.mean(dim=0)
        spread = inputs.std(dim=0)
        if not self.recipe.as_published:
            self.input_scale[:] = _INPUT_SPREADS * spread.clamp(min=_LEAST_INPUT_SPREAD)
            return
        size = inputs.abs().amax(dim=0)
        self.input_scale[:] = torch.where(spread > 1e-9 * size, spread, size.clamp(min=1))
        _, beams = self.tensors(training.rows)
        typical = self._solution(beams).detach()
        known = torch.tensor(np.log(training.targets), dtype=typical.dtype)
        typical[:, : len(TARGETS)] = known.where(known.isfinite(), typical[:, : len(TARGETS)])
        self.output_centre[:] = typical.mean(dim=0)
        self.output_scale[:] = typical.std(dim=0).clamp(min=0.1)

    def tensors(self, rows: Array) -> tuple[Tensor, Tensor]:
        """Return the two arguments of `forward` for some designs."""
        inputs = (self.recipe.inputs(rows) - self.input_centre.numpy()) / self.input_scale.numpy()
        return torch.tensor(self.recipe.terms(inputs)).float(), torch.tensor(
            beam_table(columns(rows))
        ).float()

    def forward(self, inputs: Tensor, beams: Tensor) -> Tensor:
        """Return shape (designs, 11), with the columns of `Outputs`."""
        outputs = self.output_centre + self.output_scale * self.layers(inputs)
        if self.recipe.as_published:
            return outputs
        return outputs + self._solution(beams)

    def residuals(self, outputs: Tensor, beams: Tensor) -> dict[str, Tensor]:
        """Return each constraint's residual for each design."""
        is_pikan = self.recipe.network == "pikan"
        laws = self.laws.pikan_residuals if is_pikan else self.laws.pinn_residuals
        return laws(Outputs(*outputs.T), Beam(*beams.T))

    def frozen(self) -> FrozenNetwork:
        """Return a copy that predicts."""
        return FrozenNetwork(self.recipe, weights_of(self))

    def _solution(self, beams: Tensor) -> Tensor:
        return torch.stack(solution(Beam(*beams.T), self.laws.constants, torch.minimum), dim=1)
