"""How a seismic model's predictions compare with true histories."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Score:
    """One run. An accuracy is 1 for a perfect prediction, and NaN where the truth is not known.

    Attributes:
        direction: Of the shaking: "x", "y" or "xy".
        history: 1 − ‖predicted − true‖₂ / ‖true‖₂ on every joint's ux and uy, relative to the ground.
        with_ground: The same on total displacement, which flatters any model.
        peak_drift: 1 − mean |predicted / true − 1| over the storeys, in the shaken directions.
        peak_sway: The same for the floors' peak displacements.
        peak_acceleration: The same for the floors' peak absolute accelerations.
        twist: As `history`, on the floors' rotation alone.
        vertical: As `history`, on the joints' uz.
        drifts: (2, F, 2) true and then predicted peak drift ratios, along x and y.
        roof: (2, steps) true and then predicted roof displacement along the main shaking, m.
        refusal: Why `predict` would hand this run to the engine, or None. It is scored all the same.
        estimate: The relative error that the model expected to stay under.
    """

    name: str
    earthquake: str
    direction: str
    pga_g: float
    status: str
    history: float
    with_ground: float
    peak_drift: float
    peak_sway: float
    peak_acceleration: float
    twist: float
    vertical: float
    drifts: np.ndarray
    roof: np.ndarray
    refusal: str | None = None
    estimate: float = np.nan

    @property
    def true_drift(self) -> float:
        return float(self.drifts[0].max())

    @property
    def predicted_drift(self) -> float:
        return float(self.drifts[1].max())


@dataclass(frozen=True, eq=False)
class Assessment:
    """The same runs, scored for the network and for a linear modal model fitted to the training data."""

    dt: float
    network: tuple[Score, ...]
    linear: tuple[Score, ...]
