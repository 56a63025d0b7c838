"""The network's clock, which takes several of the engine's steps at once."""

from dataclasses import dataclass, replace

import numpy as np

from structsolve.mechanics.ground.resample import resample
from structsolve.model.motion import Motion
from structsolve.seismic.cases import Case
from structsolve.seismic.floor_system import FloorSystem

_STEPS_A_PERIOD, _LONGEST = 35, 0.0301  # s; a longer step would blur the floors' accelerations


@dataclass(frozen=True)
class Stride:
    """Takes histories from the engine's step `dt` to the network's, and back.

    The ground is filtered on the way down. Displacements and absolute accelerations are smooth already.
    """

    system: FloorSystem
    dt: float

    @property
    def count(self) -> int:
        """The engine's steps in one of the network's."""
        return max(1, int(min(self.system.periods.min() / _STEPS_A_PERIOD, _LONGEST) / self.dt))

    @property
    def step(self) -> float:
        """The network's step, s."""
        return self.count * self.dt

    def ground(self, ground: np.ndarray) -> np.ndarray:
        """Return a (steps, 2) ground motion on the network's clock, up to or past its end."""
        return np.column_stack(
            [resample(Motion("", axis, self.dt), self.step).acceleration for axis in ground.T]
        )

    def case(self, case: Case) -> Case:
        """Return a case on the network's clock."""
        every = slice(None, None, self.count)
        floors = np.ascontiguousarray(case.floors[every])
        ground = self.ground(case.ground)[: len(floors)]
        lost = (case.ground[every] - ground) @ self.system.sway
        accelerations = case.accelerations[every] + (lost if case.seen is None else lost @ case.seen[1])
        ground, accelerations = ground.astype(np.float32), accelerations.astype(np.float32)
        return replace(case, ground=ground, floors=floors, accelerations=accelerations, snapshots=None)

    def refine(
        self, ground: np.ndarray, coarse: np.ndarray, floors: np.ndarray, accelerations: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the response to the `coarse` version of `ground` on the clock of `ground`."""
        sway = self.system.sway.astype(np.float32)
        absolute = self._between(accelerations + coarse.astype(np.float32) @ sway)[: len(ground)]
        return self._between(floors)[: len(ground)], absolute - ground.astype(np.float32) @ sway

    def _between(self, history: np.ndarray) -> np.ndarray:
        """Fill in each step from the cubic through its four nearest samples."""
        powers = (np.arange(self.count) / self.count)[:, None] ** np.arange(4)
        weights = (powers @ np.linalg.inv(np.vander([-1, 0, 1, 2], increasing=True))).astype(np.float32)
        padded = np.pad(history, ((1, 2), (0, 0)), mode="reflect", reflect_type="odd")
        windows = np.lib.stride_tricks.sliding_window_view(padded, 4, axis=0)
        return (weights @ windows.swapaxes(1, 2)).reshape(-1, history.shape[1])
