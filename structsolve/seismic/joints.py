"""Every joint's six motions from those of the floors."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from structsolve.seismic.cases import OUT_OF_PLANE, Case, snapshot_steps
from structsolve.seismic.floor_system import FloorSystem

_RIDGE = 1e-4


@dataclass(frozen=True, eq=False)
class JointModel:
    """Static condensation, plus a learned term for what cracking and yield add to uz, rx and ry.

    A cracked column lengthens whichever way it sways, which no linear map can give. So the learned term
    also reads the size of each drift, now and at its peak so far.

    Attributes:
        recovery: (joints, 6, 3F) each joint's motion under a unit motion of each floor freedom.
        learned: (features, joints, 3).
    """

    system: FloorSystem
    recovery: np.ndarray
    learned: np.ndarray

    @classmethod
    def fit(cls, system: FloorSystem, recovery: np.ndarray, cases: Sequence[Case]) -> "JointModel":
        """Fit by ridge regression on the cases that have snapshots, each relative to its own size."""
        size = _features(system, np.zeros((1, len(system.mass)))).shape[1]
        gram, moment = np.zeros((size, size)), np.zeros((size, 3 * len(recovery)))
        for case in cases:
            if case.snapshots is not None:
                steps = snapshot_steps(len(case.floors))
                features = _features(system, case.floors)[steps].astype(float)
                missed = case.snapshots - np.moveaxis(recovery[:, OUT_OF_PLANE] @ case.floors[steps].T, 2, 0)
                weighted = features.T / (np.square(case.snapshots[..., 0], dtype=float).sum() + 1e-30)
                gram += weighted @ features
                moment += weighted @ missed.reshape(len(steps), -1)
        learned = np.linalg.solve(
            gram + np.diag(_RIDGE * gram.diagonal() + 1e-8 * gram.trace() + 1e-30), moment
        )
        return cls(system, recovery.astype(np.float32), learned.reshape(size, -1, 3).astype(np.float16))

    def histories(
        self,
        floors: np.ndarray,
        joints: np.ndarray | slice = slice(None),
        steps: np.ndarray | slice = slice(None),
    ) -> np.ndarray:
        """Return (steps, joints, 6) in m and rad, from the floors' whole (steps, 3F) history."""
        linear, learned = np.moveaxis(self.recovery[joints], 2, 0), self.learned[:, joints]
        matrix = np.concatenate([linear, np.zeros((*learned.shape[:2], 6), np.float32)])
        matrix[len(linear) :, :, OUT_OF_PLANE] = learned
        inputs = np.hstack([floors, _features(self.system, floors)])[steps].astype(np.float32)
        return (inputs @ matrix.reshape(len(matrix), -1)).reshape(len(inputs), -1, 6)


def _features(system: FloorSystem, floors: np.ndarray) -> np.ndarray:
    edges = (floors @ system.edge_drifts.reshape(-1, len(system.mass)).T).reshape(len(floors), -1, 2)
    sway, twist = edges.mean(axis=2), (edges[:, ::2, 1] - edges[:, ::2, 0]) / 2
    size = np.hypot(sway[:, ::2], sway[:, 1::2])
    # Cracks open at small drifts and close again. Past yield, some of the stretch stays.
    opened = [np.maximum(sign * sway - drift, 0) for sign in (1, -1) for drift in (0.0007, 0.003)]
    opened += [np.maximum(size - drift, 0) for drift in (0.0002, 0.0015, 0.008)]
    kept = [np.maximum(np.maximum.accumulate(size) - drift, 0) for drift in (0.001, 0.005, 0.012)]
    return np.hstack([sway, twist, *opened, *kept])
