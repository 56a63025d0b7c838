"""What is known of a bridge after analysis, prediction, optimisation or training. SI units."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from structsolve.model.bridge import Bridge
from structsolve.model.bridge_frame import Skeleton
from structsolve.model.history import LossHistory


class Estimate(NamedTuple):
    """A value and its 90% interval."""

    value: float
    low: float
    high: float

    def times(self, factor: float) -> Estimate:
        """Return all three numbers scaled."""
        return Estimate(self.value * factor, self.low * factor, self.high * factor)


class Failure(NamedTuple):
    """The test load in N that breaks a bridge, how it breaks, and the index of the 3D member at fault."""

    load: float
    mode: str
    member: int


@dataclass(frozen=True, eq=False)
class Assessment:
    """A bridge by mechanics. The arrays have a value for each 3D member, at the ideal failure load.

    Attributes:
        strand_mass: Without the glue, kg.
        mass: With the glue, kg.
        ideal: Of a perfect build.
        buckling_load: The test load at which a perfect build would buckle if nothing broke first, N.
        as_built: The median failure load of simulated builds, N.
        as_built_modes: The share of those builds that fail in each mode, commonest first.
        as_built_member: The member at fault in most of them.
        deflection: Under the load, m, downwards.
        axial: N, tension positive.
        moment: The larger of the two ends, N·m.
        stress: At the worst fibre, Pa.
        utilisation: 1 for a member that fails.
    """

    bridge: Bridge
    skeleton: Skeleton
    strand_mass: float
    mass: Estimate
    ideal: Failure
    buckling_load: float
    as_built: Estimate
    as_built_modes: dict[str, float]
    as_built_member: int
    deflection: float
    axial: np.ndarray
    moment: np.ndarray
    stress: np.ndarray
    utilisation: np.ndarray

    @property
    def truss_utilisation(self) -> np.ndarray:
        """Each truss member's utilisation: the higher of the near and the far one."""
        count = len(self.bridge.strands)
        return self.utilisation[: 2 * count].reshape(2, count).max(axis=0)

    def name_of(self, member: int) -> str:
        """Return a 3D member's name, the same for the near truss and the far one."""
        owner = self.skeleton.owners[member]
        return self.skeleton.member_names[owner if owner < len(self.bridge.strands) else member]


@dataclass(frozen=True)
class NetworkAnswer:
    """A network's prediction for one design.

    Attributes:
        network: `pikan` or `pinn`.
        ideal_load: None from a model fitted to load tests, which never see a perfect build.
        outside: Why the design is outside the trained range, or "" if it is inside.
    """

    network: str
    mass: Estimate
    load: Estimate
    ideal_load: Estimate | None
    outside: str


@dataclass(frozen=True, eq=False)
class Prediction:
    """The headline for one design, and the answers behind it.

    Attributes:
        method: Which answer is the headline: `mechanics`, `calibrated mechanics`, `pikan` or `pinn`.
        load: The as-built failure load, N.
        notes: Assumptions that the user should know of.
        assumed_strands: The count that stood in for those that are not known, if any did.
    """

    method: str
    mass: Estimate
    load: Estimate
    ideal_load: float | None
    mechanics: Assessment | None
    network: NetworkAnswer | None
    notes: tuple[str, ...] = ()
    assumed_strands: int | None = None


@dataclass(frozen=True, eq=False)
class Study:
    """How a training run went, measured on designs that the network did not train on.

    Attributes:
        actual: For each target, its values on those designs, kg or N.
        predicted: For each model, the trained network first, its predictions of each target.
        manual: Marks the designs that are given by the paper's manual parameters alone.
        covered: For each target, marks the designs of which one more build fell inside the 90% interval.
        features: Each design parameter's values, by name.
        importance: For each target, how much shuffling each feature moves its logarithm.
        branches: For each feature swept across its range: the values, and (values, 8) branch outputs.
    """

    history: LossHistory
    actual: dict[str, np.ndarray]
    predicted: dict[str, dict[str, np.ndarray]]
    manual: np.ndarray
    covered: dict[str, np.ndarray]
    features: dict[str, np.ndarray]
    importance: dict[str, np.ndarray]
    branches: dict[str, tuple[np.ndarray, np.ndarray]]


class Scores(NamedTuple):
    """Mean absolute error, root mean square error, R², and the median of the relative errors."""

    mae: float
    rmse: float
    r2: float
    relative: float


def scores(actual: np.ndarray, predicted: np.ndarray) -> Scores:
    """Score predictions on the values that are known. All four are NaN if none is."""
    known = np.isfinite(actual) & np.isfinite(predicted)
    if not known.any():
        return Scores(np.nan, np.nan, np.nan, np.nan)
    actual, errors = actual[known], np.abs(predicted - actual)[known]
    square, variance = float(np.mean(errors**2)), float(actual.var())
    r2 = 1 - square / variance if variance else np.nan
    return Scores(float(errors.mean()), square**0.5, r2, float(np.median(errors / actual)))
