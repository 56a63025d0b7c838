"""The layers of the paper's two networks (its sections VI-A and VII-B)."""

from __future__ import annotations

from collections.abc import Sequence

import torch
from torch import Tensor, nn

BRANCHES = 8


def _dense_stack(
    inputs: int, hidden: Sequence[int], outputs: int, *, dropout: float, batch_norm: bool
) -> nn.Sequential:
    layers: list[nn.Module] = []
    for width in hidden:
        layers += [nn.Linear(inputs, width), nn.ReLU()]
        layers += [nn.BatchNorm1d(width)] if batch_norm else []
        layers += [nn.Dropout(dropout)] if dropout else []
        inputs = width
    return nn.Sequential(*layers, nn.Linear(inputs, outputs))


class Perceptron(nn.Module):
    """The 64-128-64 ReLU network. `as_published` adds batch normalisation and 30% dropout."""

    def __init__(self, inputs: int, outputs: int, *, as_published: bool) -> None:
        super().__init__()
        self.head = _dense_stack(
            inputs, (64, 128, 64), outputs, dropout=0.3 * as_published, batch_norm=as_published
        )

    def forward(self, inputs: Tensor) -> Tensor:
        """Map (batch, inputs) to (batch, outputs)."""
        return self.head(inputs)


class _BranchLayer(nn.Module):
    """A dense layer of each branch, all computed in one batched product."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        bound = (3 / inputs) ** 0.5
        self.weight = nn.Parameter(torch.empty(BRANCHES, inputs, outputs).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.zeros(BRANCHES, 1, outputs))

    def forward(self, values: Tensor) -> Tensor:
        by_branch = values.unflatten(1, (BRANCHES, -1)).transpose(0, 1)
        return torch.baddbmm(self.bias, by_branch, self.weight).transpose(0, 1).flatten(1)


class KolmogorovArnold(nn.Module):
    """Eight 32-16-1 tanh branches on the inputs' `polynomial_terms`, and a 64-32 ReLU aggregation.

    `as_published` adds batch normalisation and 10% dropout to the branches, and 20% dropout to
    the aggregation.
    """

    def __init__(self, terms: int, outputs: int, *, as_published: bool) -> None:
        super().__init__()

        def activation(width: int) -> list[nn.Module]:
            extras = [nn.BatchNorm1d(BRANCHES * width), nn.Dropout(0.1)] if as_published else []
            return [nn.Tanh(), *extras]

        self.branches = nn.Sequential(
            nn.Linear(terms, BRANCHES * 32),
            *activation(32),
            _BranchLayer(32, 16),
            *activation(16),
            _BranchLayer(16, 1),
        )
        self.head = _dense_stack(BRANCHES, (64, 32), outputs, dropout=0.2 * as_published, batch_norm=False)

    def forward(self, terms: Tensor) -> Tensor:
        """Map (batch, terms) to (batch, outputs)."""
        return self.head(self.branches(terms))
