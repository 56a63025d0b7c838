"""A trained network's weights, evaluated in numpy: importing torch takes far longer than a prediction."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from structsolve.bridge.networks.features import columns, dimensionless_inputs, plain_inputs, polynomial_terms
from structsolve.bridge.networks.hand_formulas import Array
from structsolve.bridge.networks.laws import Beam, Constants, beam_table, solution
from structsolve.bridge.networks.samples import TARGETS

_BATCH_NORM_EPSILON = 1e-5  # torch's


@dataclass(frozen=True)
class Recipe:
    """Which network to build.

    Attributes:
        network: The PIKAN, or the 64-128-64 PINN.
        as_published: With the paper's raw inputs, batch normalisation and dropout. Otherwise the
            inputs are dimensionless, and the network corrects the solution of the laws.
        physics: Whether the constraints are in the loss.
    """

    network: Literal["pikan", "pinn"] = "pikan"
    as_published: bool = False
    physics: bool = True

    def inputs(self, rows: Array) -> Array:
        """Return the designs' inputs, before they are standardised."""
        return plain_inputs(rows) if self.as_published else dimensionless_inputs(rows)

    def terms(self, standardised: Array) -> Array:
        """Return what the first layer takes."""
        return polynomial_terms(standardised) if self.network == "pikan" else standardised


PLAIN_NETWORK = Recipe("pinn", as_published=True, physics=False)
"""The paper's baseline: its PINN with no physics."""


@dataclass(frozen=True, eq=False)
class FrozenNetwork:
    """Gives the answers of a `BridgeNetwork` in eval mode, from its state by name."""

    recipe: Recipe
    weights: Mapping[str, np.ndarray]

    def predict(self, rows: Array) -> Array:
        """Return shape (designs, 5) in kg and N, with the columns of `TARGETS`."""
        weights = self.weights
        values = self._stack("head", self.branch_values(rows), lambda x: x.clip(min=0))
        outputs = weights["output_centre"] + weights["output_scale"] * values
        if not self.recipe.as_published:
            constants = Constants(*(weights[f"laws.{name}"] for name in Constants._fields))
            outputs += np.transpose(solution(Beam(*beam_table(columns(rows)).T), constants, np.minimum))
        # Far outside its range a network may give anything.
        return np.exp(outputs[:, : len(TARGETS)].clip(-100, 100))

    def branch_values(self, rows: Array) -> Array:
        """Return each PIKAN branch's output, shape (designs, 8). The PINN has none, and gives its inputs."""
        standardised = (self.recipe.inputs(rows) - self.weights["input_centre"]) / self.weights["input_scale"]
        return self._stack("branches", self.recipe.terms(standardised), np.tanh)

    def _stack(self, name: str, values: Array, activation: Callable[[Array], Array]) -> Array:
        """Run a sequence of dense and normalising layers. Each dense one but the last is activated."""
        prefix = f"layers.{name}."
        places = sorted({int(key.split(".")[2]) for key in self.weights if key.startswith(prefix)})
        for place in places:
            weight, bias = (self.weights[f"{prefix}{place}.{part}"] for part in ("weight", "bias"))
            if weight.ndim == 1:
                mean, variance = (self.weights[f"{prefix}{place}.running_{part}"] for part in ("mean", "var"))
                values = (values - mean) / np.sqrt(variance + _BATCH_NORM_EPSILON) * weight + bias
                continue
            if weight.ndim == 2:
                values = values @ weight.T + bias
            else:
                by_branch = values.reshape(len(values), len(weight), -1).swapaxes(0, 1)
                values = np.hstack(by_branch @ weight + bias)
            values = values if place == places[-1] else activation(values)
        return values
