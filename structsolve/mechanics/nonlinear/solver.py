"""What the two engines share: the model, the clock, and the verdict on a history."""

from __future__ import annotations

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from structsolve.mechanics.nonlinear.clock import (
    analysis_ground,
    default_step,
    integration_step,
    quiet_seconds,
)
from structsolve.mechanics.nonlinear.linear import condense
from structsolve.mechanics.nonlinear.mesh import build_mesh
from structsolve.mechanics.nonlinear.system import build_system
from structsolve.model.building_response import Response, Status
from structsolve.model.errors import NoAnswerError, quoted
from structsolve.model.motion import Shaking
from structsolve.model.report import Progress
from structsolve.model.structure import Structure

GRAVITY_STEPS = 10
_MOST_STRAIN = 0.01  # of steel under gravity alone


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
        dt: The default step of a history, s.
        step: The longest step of the integration, s.
        quiet: Seconds of still ground that follow each record.
    """

    method: str

    def __init__(self, structure: Structure) -> None:
        self.system = build_system(build_mesh(structure))
        self.building = self.system.mesh.building
        self.linear = condense(self.system)
        self.dt, self.quiet = default_step(self.linear.modes), quiet_seconds(self.linear.modes)
        self.step = integration_step(self.linear.modes, self.building.damping)
        self._drifts = self.building.drift_matrix().reshape(-1, len(self.linear.mass)).T

    @abstractmethod
    def _stretches(self, ground: np.ndarray, dt: float, joints: bool) -> Iterator[Stretch]:
        """Yield the steps after the first, and stop early at one that finds no equilibrium."""

    def run(
        self, shaking: Shaking, dt: float | None = None, joints: bool = True, progress: Progress | None = None
    ) -> Response:
        """Return the response to a whole record and the still ground after it.

        Args:
            dt: A step in s for the record, the integration and the history alike, instead of the defaults.
        """
        ground = analysis_ground(shaking, dt or self.dt, self.quiet)
        return self.integrate(ground, dt or self.dt, joints, progress, substeps=1 if dt else None)

    def integrate(
        self,
        ground: np.ndarray,
        dt: float,
        joints: bool = False,
        progress: Progress | None = None,
        substeps: int | None = None,
    ) -> Response:
        """Return the response to (samples, 2) ground accelerations in m/s². Its `status` says how it ended.

        Args:
            joints: Whether to keep every joint's history.
            substeps: Steps from one sample to the next; by default enough that none is longer than `step`.
        """
        started = time.perf_counter()
        substeps = substeps or math.ceil(round(dt / self.step, 6))
        places = np.arange((len(ground) - 1) * substeps + 1) / substeps
        fine = np.column_stack([np.interp(places, np.arange(len(ground)), column) for column in ground.T])
        size, split = self.system.size, self.system.joint_size
        floors, accelerations = np.zeros((2, len(ground), size - split))
        kept = np.zeros((len(ground) * joints, size), np.float32)
        done, steps, halvings, fall = 1, 0, 0, None
        for stretch in self._stretches(fine, dt / substeps, joints):
            samples = slice(-(steps + 1) % substeps, None, substeps)
            unknowns = stretch.unknowns[samples]
            fall = self._first_collapse(unknowns, stretch.unknowns[-1])
            count = len(unknowns) if fall is None else fall + 1
            rows = slice(done, done + count)
            floors[rows], accelerations[rows] = (
                unknowns[:count, split:],
                stretch.accelerations[samples][:count],
            )
            if joints:
                kept[rows] = unknowns[:count]
            done, steps, halvings = done + count, steps + len(stretch.unknowns), halvings + stretch.halvings
            if fall is not None:
                break
            if progress:
                progress(done, len(ground))
        unfallen: Status = "finished" if done == len(ground) else "not converged"
        return Response(
            self.method,
            dt,
            ground[:done],
            floors[:done].reshape(done, -1, 3),
            accelerations[:done].reshape(done, -1, 3),
            self.quiet,
            time.perf_counter() - started,
            unfallen if fall is None else "collapsed",
            partial(self.system.joint_motions, kept[:done]) if joints else None,
            halvings,
            substeps,
        )

    def _first_collapse(self, unknowns: np.ndarray, last: np.ndarray) -> int | None:
        """Return the first row at the collapse drift, or the final one if `last` has a joint sunk as far."""
        limit, vertical = self.building.collapse_drift, self.system.node_freedoms[:, 2]
        fallen = np.abs(unknowns[:, self.system.joint_size :] @ self._drifts).max(axis=1) >= limit
        if fallen.any():
            return int(fallen.argmax())
        sunk = -last[vertical[vertical >= 0]].min(initial=0) >= limit * self.building.floors.heights.max()
        return len(unknowns) - 1 if sunk else None

    def _check_standing(self, unknowns: np.ndarray, sections: np.ndarray, share: float) -> None:
        """Refuse a building that failed past a `share` of its weight, or that only hardening holds up.

        Args:
            sections: (m, 5, 3) each section's (ε, κy, κz) under that load; zero in a brace.
        """
        elements = self.system.mesh.elements
        elongations = np.einsum("ms,ms->m", self.system.maps[:, 3], unknowns[self.system.freedoms])
        strains = [
            max(abs(elongation) / e.length, np.abs(own[:, :1] + own[:, 1:] @ e.fibres.steel[:, :2].T).max())
            for e, own, elongation in zip(elements, sections, elongations, strict=True)
        ]
        if share < 1 or max(strains) > _MOST_STRAIN:
            name = quoted(elements[np.argmax(strains)].name)
            symptom = f"the steel of {name} strains by {max(strains):.1%}"
            if share < 1:
                symptom = f"it gives way past {share:.0%} of it" + f", and {name} strains most" * (share > 0)
            remedy = "Strengthen it, and check the loads' units."
            raise NoAnswerError(f"The building cannot carry its own weight: {symptom}. {remedy}")
