"""An inverse problem: unknown values of a frame, measured responses, and the estimate."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from structsolve.model.history import LossHistory
from structsolve.model.studies import Response
from structsolve.model.units import Units


@dataclass(frozen=True)
class Unknown:
    """A number of the frame file that is to be found, starting from the file's own value.

    Attributes:
        start: In `unit`, as are all its values.
        typed_unit: The unit as the file has it, which is empty for a bare number.
        kind: A `positive` number is searched by its logarithm, and a `loss` by that of what is left.
    """

    path: str
    start: float
    unit: str
    typed_unit: str
    kind: Literal["positive", "loss", "signed"]

    @property
    def whole(self) -> float:
        """The value that a complete loss would have."""
        return 100.0 if self.typed_unit == "%" else 1.0

    def value(self, x: float) -> float:
        """Return the value at a search coordinate, which is 0 at the start."""
        if self.kind == "signed":
            return self.start + x * (abs(self.start) or 1.0)
        if self.kind == "loss":
            return float(self.whole - (self.whole - self.start) * np.exp(-x))
        return float(self.start * np.exp(x))


@dataclass(frozen=True, eq=False)
class Measurements:
    """Readings and their standard deviations, if known, in SI units. They are reported in `units`."""

    cases: tuple[str, ...]
    responses: tuple[Response, ...]
    values: np.ndarray
    sigmas: np.ndarray | None
    units: Units


@dataclass(frozen=True, eq=False)
class Identification:
    """The best-fitting values, in each unknown's own unit.

    Attributes:
        low, high: The ends of each 90% interval.
        fitted, sigmas: For each reading, the frame's response and the noise given or estimated; SI.
        noise: The estimated noise as a share of each reading, when none was given.
    """

    unknowns: tuple[Unknown, ...]
    measurements: Measurements
    estimates: np.ndarray
    low: np.ndarray
    high: np.ndarray
    correlation: np.ndarray
    fitted: np.ndarray
    sigmas: np.ndarray
    noise: float | None
    history: LossHistory
