"""Linear modal response: it sizes the shaking for training, and is the baseline that a network must beat."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from structsolve.seismic.cases import Case
from structsolve.seismic.floor_system import FloorSystem

_RINGING = 15  # periods of padding, over which free vibration dies away instead of wrapping round
_MOST_FITTED = 24


@dataclass(frozen=True)
class ModalModel:
    """Superposes all modes, on the clock of Newmark's average acceleration.

    Attributes:
        factors: On the frequencies of the modes along x, on those along y, and on all damping.
    """

    system: FloorSystem
    dt: float
    factors: tuple[float, ...] = (1.0, 1.0, 1.0)

    def floors(self, ground: np.ndarray) -> np.ndarray:
        """Return (steps, 3F) displacements relative to the ground, for (steps, 2) accelerations."""
        system = self.system
        sway = (system.mass[:, None] * system.modes**2).reshape(system.floors, 3, -1).sum(axis=0)[:2] + 1e-12
        omega = system.frequencies * (self.factors[:2] @ sway / sway.sum(axis=0))
        size = 512 * -(-int(len(ground) + _RINGING * 2 * np.pi / system.frequencies[0] / self.dt) // 512)
        s = 2j / self.dt * np.tan(np.pi * np.fft.rfftfreq(size))
        damping = self.factors[2] * system.damping.diagonal()
        load = -system.participation @ np.fft.rfft(ground.T, size)
        modal = np.fft.irfft(load / (s * s + damping[:, None] * s + omega[:, None] ** 2), size)
        return (system.modes @ modal[:, : len(ground)]).T

    def peak_drift(self, ground: np.ndarray) -> float:
        """Return the largest storey drift ratio."""
        return float(self.system.peak_drifts(self.floors(ground)).max())

    def fitted(self, cases: Sequence[Case]) -> "ModalModel":
        """Return the model whose factors give the least mean relative error on the known displacements."""
        from scipy.optimize import minimize

        known = [case for case in cases if case.floors.any()]
        if not known:
            return self
        known = known[:: -(-len(known) // _MOST_FITTED)]
        weights = np.sqrt(self.system.mass)

        def model(logarithms: np.ndarray) -> ModalModel:
            return ModalModel(self.system, self.dt, tuple(np.exp(logarithms).tolist()))

        def miss(trial: ModalModel, case: Case) -> float:
            found = trial.floors(case.ground)
            found = found if case.seen is None else found @ case.seen[0]
            return float(
                np.linalg.norm((found - case.floors) * weights) / np.linalg.norm(case.floors * weights)
            )

        def error(logarithms: np.ndarray) -> float:
            return float(np.mean([miss(model(logarithms), case) for case in known]))

        simplex = np.vstack([np.zeros(3), np.diag([-0.15, -0.15, 0.4])])
        options = {"initial_simplex": simplex, "xatol": 0.01, "fatol": 0.002}
        return model(minimize(error, simplex[0], method="Nelder-Mead", options=options).x)
