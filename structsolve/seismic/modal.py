"""Linear modal response: it sizes the shaking for training, and is the baseline that a network must beat."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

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

    def fitted(self, grounds: Sequence[np.ndarray], floors: Sequence[np.ndarray]) -> "ModalModel":
        """Return the model whose factors give the least mean relative error on these histories."""
        from scipy.optimize import minimize

        pairs = list(zip(grounds, floors, strict=True))[:: -(-len(grounds) // _MOST_FITTED)]
        weights = np.sqrt(self.system.mass)

        def model(logarithms: np.ndarray) -> ModalModel:
            return ModalModel(self.system, self.dt, tuple(np.exp(logarithms).tolist()))

        def error(logarithms: np.ndarray) -> float:
            norm, trial = np.linalg.norm, model(logarithms)
            return float(np.mean([norm((trial.floors(g) - u) * weights) / norm(u * weights) for g, u in pairs]))

        simplex = np.vstack([np.zeros(3), np.diag([-0.15, -0.15, 0.4])])
        options = {"initial_simplex": simplex, "xatol": 0.01, "fatol": 0.002}
        return model(minimize(error, simplex[0], method="Nelder-Mead", options=options).x)
