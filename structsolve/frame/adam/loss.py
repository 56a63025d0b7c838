"""The one loss of a frame: its members' equations, its boundary conditions and its coupling conditions."""

from __future__ import annotations

import numpy as np
import torch
from scipy import sparse

from structsolve.frame.adam.conditions import JointConditions
from structsolve.frame.adam.networks import COLLOCATION
from structsolve.frame.adam.weights import weigh
from structsolve.mechanics.plane.equations import RATES, Coefficients
from structsolve.mechanics.plane.pieces import Statement
from structsolve.model.training import LossWeights


class Equations:
    """The members' equations at some places on every piece, for states in the given (pieces, 6) SI units.

    Attributes:
        sources: (pieces, columns, 6, k) what the loads add to each slope, for (cases, columns) `factors`.
    """

    def __init__(
        self, statement: Statement, places: np.ndarray, units: np.ndarray, factors: np.ndarray
    ) -> None:
        coefficients, shapes = statement.on(np.arange(len(units)), places)
        self.places = torch.from_numpy(places)
        self._coefficients = Coefficients(*(torch.from_numpy(field)[:, None] for field in coefficients))
        self._ratio = torch.from_numpy(units / statement.scale)[:, None, :, None]
        amounts = (statement.amounts @ factors)[..., None] * np.eye(6)[statement.targets, None]
        self.sources = torch.from_numpy(np.einsum("plcs,plk->pcsk", amounts, shapes)) / self._ratio

    def unloaded(self, values: torch.Tensor, slopes: torch.Tensor) -> torch.Tensor:
        """Return the residuals of (pieces, columns, 6, k) outputs, before `sources` is taken off."""
        states = (values * self._ratio).unbind(2)
        return slopes - torch.stack([rate(states, self._coefficients) for rate in RATES], dim=2) / self._ratio


class FrameLoss:
    """The weighted residuals for each column of (cases, columns) load factors.

    Attributes:
        amplitudes: (columns,) each column is divided by this, so that its largest load term is 1.
        scaled: The load factors after that division.
        matrix: From start states, end states and free movements to the weighted joint conditions.
    """

    def __init__(
        self,
        statement: Statement,
        conditions: JointConditions,
        factors: np.ndarray,
        by_hand: LossWeights | None,
    ) -> None:
        self.statement, self.conditions = statement, conditions
        self.weighting = weighting = weigh(statement, conditions, by_hand)
        weighted = sparse.diags_array(weighting.conditions) @ conditions.residuals
        count = len(weighting.unknowns)
        self.matrix = weighted[:, :count] @ sparse.diags_array(weighting.unknowns)
        sources = Equations(statement, COLLOCATION, weighting.states, factors).sources
        sizes = np.sqrt(self.matrix.power(2).sum(axis=1))[:, None]
        largest = np.maximum(
            sources.abs().amax(dim=(0, 2, 3)).numpy(),
            np.abs(weighted[:, count:] @ factors / sizes).max(axis=0),
        )
        self.factors, self.amplitudes = factors, largest
        self.scaled = factors / np.where(largest > 0, largest, 1.0)
        self.equations = Equations(statement, COLLOCATION, weighting.states, self.scaled)
        self.equation_weights = torch.from_numpy(weighting.equations / np.sqrt(len(COLLOCATION)))[:, None]
        entries = self.matrix.tocoo()
        self._rows, self._columns = (torch.from_numpy(index.astype(np.int64)) for index in entries.coords)
        self._entries = torch.from_numpy(entries.data)[:, None]
        self._loads = torch.from_numpy(weighted[:, count:] @ self.scaled)
        self._groups = torch.from_numpy(1.0 * np.stack([conditions.boundary, ~conditions.boundary]))

    @staticmethod
    def unknowns(values: torch.Tensor, movements: torch.Tensor) -> torch.Tensor:
        """Return what `matrix` acts on, given the outputs at `COLLOCATION`."""
        edges = values[..., :: len(COLLOCATION) - 1].permute(3, 0, 2, 1)
        return torch.cat([edges.reshape(-1, values.shape[1]), movements])

    def __call__(
        self, values: torch.Tensor, slopes: torch.Tensor, movements: torch.Tensor
    ) -> dict[str, torch.Tensor]:
        """Return the three terms, given outputs and slopes at `COLLOCATION` and (free, columns) movements."""
        physics = (self.equations.unloaded(values, slopes) - self.equations.sources) * self.equation_weights
        terms = self._entries * self.unknowns(values, movements).index_select(0, self._columns)
        unmet = self._loads.index_add(0, self._rows, terms)
        boundary, coupling = (self._groups @ unmet.square()).sum(dim=1)
        return {"physics": physics.square().sum(), "boundary": boundary, "coupling": coupling}
