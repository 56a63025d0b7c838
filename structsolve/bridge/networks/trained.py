"""A trained network with its intervals and its range, and the file that holds them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from structsolve.bridge.calibration import Calibration
from structsolve.bridge.networks.features import columns, parameter_rows, range_quantities
from structsolve.bridge.networks.frozen import FrozenNetwork, Recipe
from structsolve.bridge.networks.hand_formulas import KINDS, Array, Parameters
from structsolve.learning.model_file import ModelFile, read_model_file
from structsolve.model.bridge_results import Estimate, NetworkAnswer
from structsolve.model.bridge_trusses import BeamParameters, Design
from structsolve.model.errors import InputError

_KIND, _VERSION = "bridge model", 1

Range = dict[str, tuple[float, float]]


def range_of(rows: Array, slack: float) -> dict[str, Range]:
    """Return the least and greatest of each quantity, widened by `slack`, for each kind in `rows`.

    The named trusses share one range, and the manual parameters have their own.
    """
    is_manual = columns(rows).is_kind("manual")
    ranges = {}
    for kind in np.unique(rows[:, 0]).astype(int):
        manual = KINDS[kind] == "manual"
        quantities = range_quantities(rows[is_manual == manual], manual=manual)
        ranges[KINDS[kind]] = {
            name: (float(values.min()) / (1 + slack), float(values.max()) * (1 + slack))
            for name, values in quantities.items()
        }
    return ranges


@dataclass(frozen=True, eq=False)
class TrainedModel:
    """What `bridge train` makes.

    Attributes:
        ranges: From `range_of`.
        margins: (2, 3, 2): for named trusses and for manual parameters; for mass, load and ideal load;
            the logarithms that move the two `anchors` to the ends of the 90% interval.
        tests: How many load tests it was fitted to; 0 if it learned from simulation alone.
        calibration: The mechanics fitted to those tests, if they gave full geometry.
        beats_mechanics: Whether the network predicted held-out tests better than that.
    """

    network: FrozenNetwork
    ranges: dict[str, Range]
    margins: Array
    tests: int = 0
    calibration: Calibration | None = None
    beats_mechanics: bool = False

    def anchors(self, predicted: Array) -> Array:
        """Return (designs, 3, 2): the outputs from which the intervals' ends are measured."""
        mass, load, ideal, low, high = predicted.T
        spread = (load, load) if self.tests else (low, high)
        return np.array([(mass, mass), spread, (ideal, ideal)]).transpose(2, 0, 1)

    def estimates(self, rows: Array) -> Array:
        """Return (designs, 3, 3): mass, load and ideal load, each with the two ends of its interval."""
        predicted = self.network.predict(rows)
        ends = self.anchors(predicted) * np.exp(self.margins[columns(rows).is_kind("manual").astype(int)])
        values = predicted[:, :3]
        return np.stack([values, np.minimum(ends[..., 0], values), np.maximum(ends[..., 1], values)], axis=2)

    def answers(self, designs: Sequence[Design | BeamParameters]) -> list[NetworkAnswer]:
        """Predict each design, and say whether it lies in the trained range."""
        rows = parameter_rows(designs)
        return [
            NetworkAnswer(
                self.network.recipe.network,
                Estimate(*mass),
                Estimate(*load),
                None if self.tests else Estimate(*ideal),
                outside,
            )
            for (mass, load, ideal), outside in zip(
                self.estimates(rows).tolist(), self.outside(rows), strict=True
            )
        ]

    def outside(self, rows: Array) -> list[str]:
        """Return why each design is outside the trained range, or "" where it is inside."""
        quantities = {manual: range_quantities(rows, manual=manual) for manual in (False, True)}

        def reason(row: int) -> str:
            kind = KINDS[int(rows[row, 0])]
            if kind not in self.ranges:
                return f"it was trained on no {kind} design"
            for name, (low, high) in self.ranges[kind].items():
                value = quantities[kind == "manual"][name][row]
                if not low <= value <= high:
                    return f"{name} is {value:.4g}, and it was trained on {low:.3g} to {high:.4g}"
            return ""

        return [reason(row) for row in range(len(rows))]

    def to_bytes(self) -> bytes:
        """Return the model's file."""
        metadata = {
            "recipe": asdict(self.network.recipe),
            "ranges": self.ranges,
            "tests": self.tests,
            "calibration": self.calibration and asdict(self.calibration),
            "beats_mechanics": self.beats_mechanics,
        }
        arrays = {f"network.{name}": array for name, array in self.network.weights.items()} | {
            "margins": self.margins
        }
        return ModelFile(_KIND, _VERSION, metadata, arrays).to_bytes()


def read_trained_model(path: Path) -> TrainedModel:
    """Read a file from `TrainedModel.to_bytes`."""
    saved = read_model_file(path, _KIND, _VERSION)
    try:
        about, calibration = saved.metadata, None
        weights = {
            name.removeprefix("network."): array for name, array in saved.arrays.items() if name != "margins"
        }
        network = FrozenNetwork(Recipe(**about["recipe"]), weights)
        network.predict(np.ones((1, len(Parameters._fields))))  # fails if the weights do not fit the recipe
        if fit := about["calibration"]:
            mass = fit["mass"] and Estimate(*fit["mass"])
            calibration = Calibration(fit["gluing"], fit["joints"], Estimate(*fit["load"]), mass)
        margins = saved.arrays["margins"].reshape(2, 3, 2)
        return TrainedModel(
            network, about["ranges"], margins, about["tests"], calibration, about["beats_mechanics"]
        )
    except (KeyError, TypeError, ValueError) as error:
        raise InputError("This bridge model is incomplete. Train it again.", file=path) from error
