"""What the two engines share: the model, the clock, and the verdict on a history."""

from __future__ import annotations

import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from structsolve.mechanics.nonlinear.clock import analysis_ground, default_step, quiet_seconds
from structsolve.mechanics.nonlinear.linear import condense
from structsolve.mechanics.nonlinear.mesh import build_mesh
from structsolve.mechanics.nonlinear.system import build_system
from structsolve.model.building_response import Response, Status
from structsolve.model.errors import NoAnswerError, quoted
from structsolve.model.motion import Shaking
from structsolve.model.report import Progress
from structsolve.model.structure import Structure

GRAVITY_STEPS = 10
_MOST_TURN, _MOST_STRAIN = 0.05, 0.004  # of a member under gravity alone


class Stretch(NamedTuple):
    """Some steps of a history, counted from the position under gravity.

    Attributes:
        unknowns: (steps, size) those of `System`. Only the last row's joints are needed, unless all are kept.
        accelerations: (steps, 3F).
    """

    unknowns: np.ndarray
    accelerations: np.ndarray
    halvings: int


class Solver(ABC):
    """A building that stands under its own weight, ready for any number of runs.

    Attributes:
        linear: Its model at the initial stiffness.
        dt: The default time step, s.
        quiet: Seconds of still ground that follow each record.
    """

    method: str

    def __init__(self, structure: Structure) -> None:
        self.system = build_system(build_mesh(structure))
        self.building = self.system.mesh.building
        self.linear = condense(self.system)
        self.dt, self.quiet = default_step(self.linear.modes), quiet_seconds(self.linear.modes)

    @abstractmethod
    def _stretches(self, ground: np.ndarray, dt: float, joints: bool) -> Iterator[Stretch]:
        """Yield the steps after the first, and stop early at one that finds no equilibrium."""

    def run(
        self, shaking: Shaking, dt: float | None = None, joints: bool = True, progress: Progress | None = None
    ) -> Response:
        """Return the response to a whole record and the still ground after it."""
        dt = dt or self.dt
        return self.integrate(analysis_ground(shaking, dt, self.quiet), dt, joints, progress)

    def integrate(
        self, ground: np.ndarray, dt: float, joints: bool = False, progress: Progress | None = None
    ) -> Response:
        """Return the response to (steps, 2) ground accelerations in m/s². Its `status` says how it ended."""
        started = time.perf_counter()
        system, split = self.system, self.system.joint_size
        floors, accelerations = np.zeros((2, len(ground), system.size - split))
        kept = np.zeros((len(ground) * joints, system.size), np.float32)
        drift_matrix = self.building.drift_matrix().reshape(-1, floors.shape[1]).T
        limit, vertical = self.building.collapse_drift, system.node_freedoms[:, 2]
        done, halvings, collapsed = 1, 0, False
        for stretch in self._stretches(ground, dt, joints):
            fallen = np.abs(stretch.unknowns[:, split:] @ drift_matrix).max(axis=1) >= limit
            sunk = -stretch.unknowns[-1, vertical[vertical >= 0]].min(initial=0)
            fallen[-1] |= sunk >= limit * self.building.floors.heights.max()
            collapsed = bool(fallen.any())
            count = int(fallen.argmax()) + 1 if collapsed else len(fallen)
            rows = slice(done, done + count)
            floors[rows], accelerations[rows] = stretch.unknowns[:count, split:], stretch.accelerations[:count]
            if joints:
                kept[rows] = stretch.unknowns[:count]
            done, halvings = done + count, halvings + stretch.halvings
            if collapsed:
                break
            if progress:
                progress(done, len(ground))
        status: Status = "collapsed" if collapsed else "finished" if done == len(ground) else "not converged"
        return Response(
            self.method,
            dt,
            ground[:done],
            floors[:done].reshape(done, -1, 3),
            accelerations[:done].reshape(done, -1, 3),
            self.quiet,
            time.perf_counter() - started,
            status,
            partial(system.joint_motions, kept[:done]) if joints else None,
            halvings,
        )

    def _check_standing(self, unknowns: np.ndarray, share: float) -> None:
        """Refuse a building that failed past a `share` of its weight, or that only hardening holds up."""
        system = self.system
        deformations = np.einsum("mrs,ms->mr", system.maps, unknowns[system.freedoms])
        lengths = np.array([element.length for element in system.mesh.elements])
        turns, strains = np.abs(deformations[:, [1, 2, 4, 5]]).max(axis=1), np.abs(deformations[:, 3]) / lengths
        excess = np.maximum(turns / _MOST_TURN, strains / _MOST_STRAIN)
        if share < 1 or excess.max() > 1:
            name = quoted(system.mesh.elements[excess.argmax()].name)
            symptom = f"it gives way past {share:.0%} of it, and {name} deforms most" if share < 1 else f"{name} fails"
            raise NoAnswerError(
                f"The building cannot carry its own weight: {symptom}. Strengthen it, and check the loads' units."
            )
