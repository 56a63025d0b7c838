"""Labelled designs: splitting them by parent bridge, and augmenting them afterwards."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from structsolve.bridge.networks.features import columns, parameter_rows
from structsolve.bridge.networks.hand_formulas import Array, Parameters, hand_load, hand_mass
from structsolve.model.bridge_trusses import LoadTest

TARGETS = ("mass", "load", "ideal", "low", "high")
"""The first of `constraints.Outputs`, in kg and N."""

_GEOMETRY = [Parameters._fields.index(name) for name in ("span", "height", "width", "diameter")]
_VARIATION = 0.10
_MEASURING_NOISE = 0.005
_COLLOCATION_SPREAD = 0.2


@dataclass(frozen=True)
class Samples:
    """Designs and what is known of them.

    Attributes:
        rows: Shape (samples, 13), from `parameter_rows`.
        targets: Shape (samples, 5), with the columns of `TARGETS`; NaN where not known.
    """

    rows: Array
    targets: Array

    @classmethod
    def from_tests(cls, tests: Sequence[LoadTest]) -> Samples:
        """Return samples whose targets are the measured mass and failure load."""
        targets = np.full((len(tests), len(TARGETS)), np.nan)
        targets[:, :2] = [(test.mass or np.nan, test.failure_load) for test in tests]
        return cls(parameter_rows(test.design for test in tests), targets)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: NDArray[np.intp] | NDArray[np.bool_] | slice) -> Samples:
        return Samples(self.rows[chosen], self.targets[chosen])


def parent_ids(samples: Samples) -> NDArray[np.intp]:
    """Number the distinct designs, so that repeated builds of one stay on one side of a split."""
    return np.unique(samples.rows, axis=0, return_inverse=True)[1]


def fold_of_each(samples: Samples, folds: int, random: np.random.Generator) -> NDArray[np.intp]:
    """Deal the parent bridges into `folds` groups, and return each sample's group."""
    parents = parent_ids(samples)
    return (random.permutation(parents.max() + 1) % folds)[parents]


def augmented(parents: Samples, size: int, random: np.random.Generator) -> Samples:
    """Add copies whose geometry varies by up to 10%, until there are `size` samples.

    Each copy's targets change by the ratio that the hand formulas give. Noise, as from
    measuring, is then added to its geometry.
    """
    copies = parents[np.arange(max(size - len(parents), 0)) % len(parents)]
    shape = (len(copies), len(_GEOMETRY))
    rows = copies.rows.copy()
    rows[:, _GEOMETRY] *= random.uniform(1 - _VARIATION, 1 + _VARIATION, shape)
    before, after = columns(copies.rows), columns(rows)
    targets = copies.targets.copy()
    targets[:, 0] *= hand_mass(after) / hand_mass(before)
    targets[:, 1:] *= (hand_load(after) / hand_load(before))[:, None]
    rows[:, _GEOMETRY] *= random.normal(1, _MEASURING_NOISE, shape)
    return Samples(np.vstack([parents.rows, rows]), np.vstack([parents.targets, targets]))


def collocation_rows(rows: Array, size: int, random: np.random.Generator) -> Array:
    """Return unlabelled designs among and around `rows`, where the laws alone are imposed."""
    first, second = (rows[random.integers(len(rows), size=size)] for _ in range(2))
    share = random.uniform(-0.25, 1.25, (size, 1))
    mixed = first.copy()
    mixed[:, 1:] *= (second[:, 1:] / first[:, 1:]) ** share
    varying = 1 + np.flatnonzero(np.ptp(rows[:, 1:], axis=0))
    mixed[:, varying] *= np.exp(random.normal(0, _COLLOCATION_SPREAD, (size, len(varying))))
    design = columns(mixed)
    design.panels[:] = np.maximum(design.panels.round(), 2)
    return mixed
