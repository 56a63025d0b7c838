"""Results for a building: its linear model, a time history, and the peaks that follow from it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from structsolve.model.building import Building

Status = Literal["finished", "collapsed", "not converged"]


@dataclass(frozen=True, eq=False)
class Modes:
    """Natural modes on the floors' (ux, uy, rz), longest period first.

    Attributes:
        periods: (3F,) s.
        shapes: (3F, 3F), one mode a column, with unit modal mass.
        participation: (3F, 3) shares of the mass along x, along y, and in rotation about z.
    """

    periods: np.ndarray
    shapes: np.ndarray
    participation: np.ndarray

    def period_along(self, direction: str) -> float:
        """Return the period of the mode with most mass along `x` or `y`, or their geometric mean for `xy`."""
        periods = [self.periods[self.participation[:, "xy".index(axis)].argmax()] for axis in direction]
        return float(np.prod(periods) ** (1 / len(periods)))


@dataclass(frozen=True, eq=False)
class LinearModel:
    """A building at one tangent stiffness, condensed to its floors' (ux, uy, rz).

    Attributes:
        mass: (3F,) the diagonal of the mass matrix.
        stiffness: (3F, 3F).
        recovery: (n, 6, 3F) every joint's ux, uy, uz, rx, ry, rz under a unit motion of each floor freedom.
        rayleigh: (a, b) in C = a·M + b·K₀, where K₀ is the initial, uncracked stiffness.
        damping: (3F, 3F) that C, for joints that move as `recovery` says.
    """

    mass: np.ndarray
    stiffness: np.ndarray
    recovery: np.ndarray
    modes: Modes
    rayleigh: tuple[float, float]
    damping: np.ndarray


@dataclass(frozen=True, eq=False)
class Response:
    """A time history. Motions count from the position under gravity, and sample i is at time i·dt.

    Attributes:
        method: "builtin", "opensees" or "surrogate".
        ground: (T, 2) ground acceleration along x and y, m/s².
        floors: (T, F, 3) ux, uy and rz of each floor's centre of mass relative to the ground, m and rad.
        accelerations: (T, F, 3) their second derivatives, also relative to the ground.
        quiet: Seconds of still ground that follow the record, in which residual drifts are measured.
        status: Unless it is "finished", the arrays end where the analysis stopped.
        joints: Builds the (T, n, 6) float32 history of every joint, or is None if that was not kept.
        halvings: How often a time step had to be halved.
        substeps: Steps of the integration from one sample to the next.
    """

    method: str
    dt: float
    ground: np.ndarray
    floors: np.ndarray
    accelerations: np.ndarray
    quiet: float
    solve_seconds: float = 0.0
    status: Status = "finished"
    joints: Callable[[], np.ndarray] | None = None
    halvings: int = 0
    substeps: int = 1

    @property
    def time(self) -> np.ndarray:
        return np.arange(len(self.floors)) * self.dt

    @property
    def absolute_accelerations(self) -> np.ndarray:
        """(T, F, 2) at each floor's centre of mass, m/s²."""
        return self.accelerations[:, :, :2] + self.ground[:, None, :]


@dataclass(frozen=True, eq=False)
class Peaks:
    """The largest absolute values of a history, each (F, 2) for the storeys and the x and y directions.

    Attributes:
        drift: Ratio to the storey height, the largest over the column lines.
        residual: The same, about which the building comes to rest. NaN if the analysis did not finish.
        acceleration: Absolute, at the centre of mass of the floor above, m/s².
        displacement: Of that point relative to the ground, m.
        shear: N.
    """

    drift: np.ndarray
    residual: np.ndarray
    acceleration: np.ndarray
    displacement: np.ndarray
    shear: np.ndarray


@dataclass(frozen=True, eq=False)
class Pushover:
    """A static push after gravity.

    Attributes:
        forces: (P, F, 3) on each floor's (ux, uy, rz), N and N·m.
        floors: (P, F, 3) their motion from the position under gravity, m and rad.
        converged: Whether every step found equilibrium. If not, the arrays end at the last that did.
    """

    forces: np.ndarray
    floors: np.ndarray
    converged: bool


def storey_drifts(building: Building, floors: np.ndarray) -> np.ndarray:
    """Return (T, F, 2, 2) signed drift ratios along x and y at the two outermost column lines."""
    matrix = building.drift_matrix()
    flat = floors.reshape(len(floors), -1) @ matrix.reshape(-1, matrix.shape[-1]).T
    return flat.reshape(len(floors), *matrix.shape[:3])


def storey_shears(building: Building, response: Response) -> np.ndarray:
    """Return (T, F, 2) storey shears in N: the inertia of all floors above. Storey 0 is the base shear."""
    inertia = -response.absolute_accelerations * building.floors.mass[:, None]
    return np.cumsum(inertia[:, ::-1], axis=1)[:, ::-1]


def storey_peaks(building: Building, response: Response) -> Peaks:
    """Return the peak and residual values of a history."""
    drifts = storey_drifts(building, response.floors)
    residual = np.full(drifts.shape[1:3], np.nan)
    if response.status == "finished":
        # A smooth window averages out the free vibration that is left.
        window = np.hanning(min(round(response.quiet / response.dt) + 3, len(drifts) + 2))[1:-1]
        residual = np.abs(np.average(drifts[-len(window) :], axis=0, weights=window)).max(axis=-1)
    return Peaks(
        np.abs(drifts).max(axis=(0, 3)),
        residual,
        np.abs(response.absolute_accelerations).max(axis=0),
        np.abs(response.floors[:, :, :2]).max(axis=0),
        np.abs(storey_shears(building, response)).max(axis=0),
    )
