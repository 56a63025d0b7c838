"""A beam network and a rod network on every piece, each with one hidden layer, all in a few tensors."""

from __future__ import annotations

import numpy as np
import torch
from numpy.polynomial import legendre

from structsolve.mechanics.plane.equations import N, U
from structsolve.mechanics.plane.pieces import Statement
from structsolve.model.curves import GAUSS

COLLOCATION = np.linspace(0, 1, 101)
LINEAR, QUADRATIC, TANH = range(3)
"""Activations: x in rod network B, x² + x in rod network A, and tanh."""

_QUADRATIC_NEURONS = 3
_STEEPNESS, _JITTER = 1.2, 0.05  # of first weights that are spread, with centres from −1 to 2
_RIDGE = 1e-8  # keeps the output weights, and so their round-off, within bounds


def rod_activations(statement: Statement) -> np.ndarray:
    """Return the simplest rod network that holds each piece's u exactly, or `TANH` if neither does."""
    coefficients, shapes = statement.on(np.arange(len(statement.mesh)), GAUSS)
    acting, varying = statement.amounts.any(axis=2), np.ptp(shapes, axis=2) > 0
    force, strain = (acting & (statement.targets == state) for state in (N, U))
    general = (np.ptp(coefficients.axial, axis=1) > 0) | ((force | strain) & varying).any(axis=1)
    return np.where(general, TANH, np.where(force.any(axis=1), QUADRATIC, LINEAR))


class HiddenLayers(torch.nn.Module):
    """One kind of network on all pieces, up to its output layer. Idle neurons pad the narrower ones."""

    def __init__(
        self, activations: np.ndarray, neurons: int, random: np.random.Generator, *, spread: bool
    ) -> None:
        super().__init__()
        widths = np.array([1, _QUADRATIC_NEURONS, neurons])[activations]
        self.width = int(widths.max())
        drawn = random.standard_normal((2, len(widths), self.width, 1))
        if spread:
            # Drawn freely, some neurons are flat or alike, and the fit then depends on the seed.
            drawn *= _JITTER
            drawn[0] += _STEEPNESS
            drawn[1] -= _STEEPNESS * np.linspace(-1, 2, self.width)[:, None]
        self.weight, self.bias = (torch.nn.Parameter(torch.tensor(values)) for values in drawn)
        live = np.arange(self.width) < widths[:, None]
        self._all_tanh = bool((activations == TANH).all())
        self._tanh, self._square, self._line = (
            torch.from_numpy(1.0 * (live & chosen[:, None]))[..., None]
            for chosen in (activations == TANH, activations == QUADRATIC, activations != TANH)
        )
        polynomials = legendre.legvander(2 * COLLOCATION - 1, self.width - 1)
        self._polynomials = torch.from_numpy(np.linalg.qr(polynomials).Q * np.sqrt(len(COLLOCATION)))
        self._ridge = _RIDGE * torch.eye(self.width, dtype=torch.float64).expand(len(widths), -1, -1)

    def forward(self, places: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Return the (pieces, neurons, k) activations at k places, and their slopes."""
        with torch.enable_grad():
            # A copy of x for each neuron lets one backward pass give all the slopes.
            x = places.expand(*self.weight.shape[:2], -1).requires_grad_()
            z = torch.addcmul(self.bias, self.weight, x)
            active = torch.tanh(z)
            if not self._all_tanh:
                active = torch.addcmul(self._tanh * active, z, torch.addcmul(self._line, self._square, z))
            (slopes,) = torch.autograd.grad(active, x, torch.ones_like(active), create_graph=True)
        return active, slopes

    def decorrelation(self, slopes: torch.Tensor) -> torch.Tensor:
        """Return the mixes of neurons whose slopes are nearest to orthonormal polynomials, one a row.

        Neurons on one input are almost alike, so a gradient step on their own output weights hardly moves
        what tells them apart. The mixes follow the hidden layer, which can then change without harm.
        """
        basis, triangle = torch.linalg.qr(torch.cat([slopes[..., : len(COLLOCATION)], self._ridge], dim=2).mT)
        shares = basis[:, : len(COLLOCATION)].mT @ self._polynomials
        return torch.linalg.solve_triangular(triangle, shares, upper=True).mT


class Networks(torch.nn.Module):
    """The beam networks give w, θ, S and M, and the rod networks u and N.

    Each column, such as a load case, has output layers of its own. They are passed in as (pieces, columns,
    `size`) numbers: the six outputs at the start of the piece, which are the biases, and then the weights.
    """

    def __init__(
        self, rods: np.ndarray, neurons: int, random: np.random.Generator, *, decorrelated: bool
    ) -> None:
        super().__init__()
        self.rod = HiddenLayers(rods, neurons, random, spread=decorrelated)
        self.beam = HiddenLayers(np.full(len(rods), TANH), neurons, random, spread=decorrelated)
        self.decorrelated = decorrelated
        self._parts = [6, 2 * self.rod.width, 4 * self.beam.width]
        self.size = sum(self._parts)

    def forward(self, layers: torch.Tensor, places: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Return (pieces, columns, 6, k) outputs and their slopes. `places` must begin with `COLLOCATION`."""
        starts, *weights = layers.split(self._parts, dim=2)
        found = []
        for hidden, own in zip((self.rod, self.beam), weights, strict=True):
            active, slopes = hidden(places)
            own = own.reshape(len(own), -1, hidden.width)
            if self.decorrelated:
                own = own @ hidden.decorrelation(slopes)
            found.append(
                [(own @ part).view(*layers.shape[:2], 2, -1, len(places)) for part in (active, slopes)]
            )
        # Each half holds a rod output and two beam outputs: (u, w, θ) and then (N, S, M).
        values, slopes = (torch.cat(pair, dim=3).flatten(2, 3) for pair in zip(*found, strict=True))
        return values + (starts[..., None] - values[..., :1]), slopes
