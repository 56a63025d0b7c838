"""The hysteretic core: the floors' equation of motion, with a learned restoring force."""

import numpy as np
import torch
from torch import Tensor, nn

from structsolve.seismic.floor_system import FloorSystem
from structsolve.seismic.network.cells import INPUTS, OUTPUTS, Cells
from structsolve.seismic.network.integrator import Integrator

UNIT_DRIFT = 0.005
"""About the drift ratio at which frames yield; the networks measure drift in it."""

_LINEAR_GAINS = {"stiffness": 0.02, "damping": 0.3, "inertia": 0.02}


class Calibration(nn.Module):
    """The logarithms of a few factors on the whole building: what one event's measurements can tell.

    Attributes:
        stiffness, drift: Along x and along y. `drift` stretches the hysteresis, so it sets the strength.
    """

    def __init__(self) -> None:
        super().__init__()
        self.stiffness, self.drift, self.damping = (nn.Parameter(torch.zeros(size)) for size in (2, 2, 1))


class HystereticCore(nn.Module):
    """Integrates M·ü + C·u̇ + K·e = −M·üg, where e is the elastic part of the displacement u.

    M, C and K come from mechanics. Each storey has four cells, one for each equivalent frame line, which
    learn e from the history of their own and nearby drifts. The linear terms get small learned corrections.
    The scheme is Newmark's average acceleration with operator splitting: the cells see the predicted
    displacement, and K makes the step implicit, so that a step needs no iteration.
    """

    def __init__(self, system: FloorSystem, dt: float, cells: Cells, stride: int = 1) -> None:
        super().__init__()
        self.dt = dt
        n = len(system.mass)
        # Modal coordinates in metres keep float32 far from its limits.
        length = np.sqrt(system.mass[0::3].sum())
        positions, stiffness = system.equivalent_lines()
        lines = system.drift_map(positions) @ system.modes * (length / UNIT_DRIFT)
        self.cells = cells
        self.integrator = Integrator(dt, _gather(lines, system.periods), self.cells.table)
        self.changes = nn.ParameterDict({name: torch.zeros(n, n) for name in _LINEAR_GAINS})
        self.calibration = Calibration()
        self.implicit = nn.Parameter(torch.zeros(n))
        # A smaller β than 1/4 makes a long step stretch periods no more than the engine's short ones do.
        # Fast modes keep 1/4, which is stable at any step.
        beta = np.interp(system.frequencies * dt, (0.7, 1.4), (1 / 12 + 1 / (6 * stride**2), 1 / 4))
        constants = {
            "reach": beta * dt**2,
            "frequencies": system.frequencies,
            "damping": system.damping,
            "participation": system.participation / length,
            "restoring": system.frequencies[:, None] ** 2 * _scatter(lines, stiffness),
        }
        for name, value in constants.items():
            self.register_buffer(name, torch.tensor(value), persistent=False)
        self.register_buffer("to_floors", torch.tensor(system.modes.T * length).float(), persistent=False)

    def forward(self, ground: Tensor, codes: Tensor, strength: Tensor | float = 1.0) -> tuple[Tensor, Tensor]:
        """Return the floors' displacement and acceleration relative to the ground, (records, steps, 3F).

        Args:
            ground: (records, steps, 2) m/s².
            codes: (4F, codes), in the order storey, direction, side.
            strength: (4F,) stretches each cell's hysteresis at the same stiffness.
        """
        stiffness, drift = (
            logarithms.exp().repeat_interleave(2).repeat(len(codes) // 4)
            for logarithms in (self.calibration.stiffness, self.calibration.drift)
        )
        drift = drift * strength
        cells = self.cells(codes, 1 / drift, stiffness * drift)
        predicted, acceleration = self.integrator(ground, self._solve(), *cells)
        to_floors = self.get_buffer("to_floors")
        return torch.addcmul(
            predicted, acceleration, self.get_buffer("reach").float()
        ) @ to_floors, acceleration @ to_floors

    def _solve(self) -> Tensor:
        """Return the map from the state, the ground's acceleration and the cells' outputs to ü."""
        omega, damping = self.get_buffer("frequencies"), self.get_buffer("damping")
        change = {name: gain * self.changes[name].double() for name, gain in _LINEAR_GAINS.items()}
        stiffness = omega[:, None] * change["stiffness"] * omega
        root = (damping.diagonal() + 0.02 * omega).sqrt()
        damping = damping * self.calibration.damping.exp() + root[:, None] * change["damping"] * root
        inertia = torch.eye(len(omega), device=omega.device) + change["inertia"]
        stiffer = self.calibration.stiffness.max().exp()
        implicit = torch.diag(self.get_buffer("reach") * omega**2 * (1 + self.implicit) * stiffer)
        loads = [stiffness, damping, self.get_buffer("participation"), self.get_buffer("restoring")]
        return -torch.linalg.solve(inertia + self.dt / 2 * damping + implicit, torch.cat(loads, 1)).float()


def _neighbour(lines: np.ndarray, storeys_up: int) -> np.ndarray:
    """Return each line's counterpart some storeys up, or zero beyond the roof and the ground."""
    padded = np.pad(lines, [(2, 2)] + [(0, 0)] * (lines.ndim - 1))
    return padded[2 + storeys_up :][: len(lines)]


def _gather(lines: np.ndarray, periods: np.ndarray) -> np.ndarray:
    """Return the (4F, INPUTS, 2n) map from the state to each cell's inputs, given the (F, 2, 2, n) drifts."""
    across = np.broadcast_to(lines[:, ::-1].mean(axis=2, keepdims=True), lines.shape)
    drifts = [_neighbour(lines, up) for up in (0, -1, 1, -2, 2)]
    drifts += [lines[:, :, ::-1] - lines, across, lines[:, ::-1] - across, _neighbour(across, -1)]
    drifts += [_neighbour(across, 1), *(np.broadcast_to(d.mean(axis=0), d.shape) for d in (lines, across))]
    rates = [*drifts[:3], across]
    still = np.zeros_like(lines)
    rows = [np.concatenate([drift, still], axis=-1) for drift in drifts]
    rows += [np.concatenate([still, rate * periods.mean() / 50], axis=-1) for rate in rates]
    return np.stack(rows, axis=3).reshape(4 * len(lines), INPUTS, -1)


def _scatter(lines: np.ndarray, stiffness: np.ndarray) -> np.ndarray:
    """Return the (n, 4F·OUTPUTS) map from the cells' outputs to the displacement that fits them best.

    A cell adds to the elastic drift of its own line, of that line below and above, and across it.
    """
    flat = lines.reshape(stiffness.size, -1)
    weighted = flat * stiffness.reshape(-1, 1)
    fit = np.linalg.solve(flat.T @ weighted, weighted.T).T.reshape(lines.shape)
    across = np.broadcast_to(fit[:, ::-1].mean(axis=2, keepdims=True), fit.shape)
    outputs = [fit, 0.5 * _neighbour(fit, -1), 0.5 * _neighbour(fit, 1), 0.3 * across]
    return np.stack(outputs, axis=3).reshape(stiffness.size * OUTPUTS, -1).T
