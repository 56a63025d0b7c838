"""The built-in engine: gravity, time histories and pushovers."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from structsolve.mechanics.nonlinear.kernel.arrays import (
    aligned,
    build_blocks,
    new_skyline,
    new_state,
    padded,
)
from structsolve.mechanics.nonlinear.kernel.newton import HALVINGS, STALE, STALENESS, Step
from structsolve.mechanics.nonlinear.kernel.stepping import Dynamics, march
from structsolve.mechanics.nonlinear.linear import condense
from structsolve.mechanics.nonlinear.solver import GRAVITY_STEPS, Solver, Stretch
from structsolve.model.building_response import LinearModel, Pushover
from structsolve.model.errors import InputError
from structsolve.model.structure import Structure

PRECISION = 1e-9
_STRETCH = 128  # steps between looks at the drifts
_JACK = 30.0  # the stiffness of a pushover's jack, over the building's
_FLOOR_JACK = 1000.0  # that of a jack on one freedom of a floor, over that freedom's
_UNDAMPED = (0.0, 0.0)


class Engine(Solver):
    """Force-based fibre elements in compiled code. One engine serves one run at a time.

    Args:
        precision: The unbalanced energy that ends a step's iteration, over the largest kinetic energy so far.
    """

    method = "builtin"

    def __init__(self, structure: Structure, precision: float = PRECISION) -> None:
        super().__init__(structure)
        self.precision = precision
        self._blocks, self._skyline = build_blocks(self.system), new_skyline(self.system)
        self._state, self._settled = new_state(self._blocks), np.zeros(self.system.size)
        self._saved = [array.copy() for array in self._state]
        loads = np.zeros((GRAVITY_STEPS + 1, len(self.linear.mass) + 1))
        loads[:, -1] = np.linspace(0, 1, len(loads))
        path = np.vstack([self._settled, *(stretch.unknowns for stretch in self._march(loads))])
        sections = self._by_element(self._state.strain)
        self._check_standing(path[-1], sections, (len(path) - 1) / GRAVITY_STEPS)
        self._saved, self._settled = [array.copy() for array in self._state], path[-1]
        tangent = self._by_element(self._state.tangent)
        self._settled_model = condense(self.system, tangent, self.linear.rayleigh)

    def _by_element(self, array: np.ndarray) -> np.ndarray:
        """Return an array of the state in the mesh's order, with zeros for elements that cannot move."""
        element = self._blocks.element
        ordered = np.zeros((len(self.system.maps), *array.shape[1:-1]))
        ordered[element[element >= 0]] = np.moveaxis(array, -1, 1)[element >= 0]
        return ordered

    def settled_model(self) -> LinearModel:
        """Return the model at the tangent under gravity, with cracked beams and P-Delta."""
        return self._settled_model

    def pushover(
        self, direction: str = "x", drift: float = 0.03, steps: int = 150, pattern: np.ndarray | None = None
    ) -> Pushover:
        """Push the floors with forces in fixed proportion, through a stiff jack that follows a falling load.

        Args:
            direction: `x` or `y`, for the default pattern.
            drift: About the mean drift ratio to reach; a negative one pushes the other way.
            pattern: (F, 3) forces on the floors' centres of mass; by default mass times elevation.
        """
        floors = self.building.floors
        if pattern is None:
            if direction not in ("x", "y"):
                raise InputError("A pushover goes along x or along y.")
            pattern = np.outer(floors.mass * floors.elevation, np.eye(3)["xy".index(direction)])
        forces = pattern.ravel() / np.linalg.norm(pattern)
        stiffness = _JACK / (forces @ np.linalg.solve(self.linear.stiffness, forces))
        reach = drift * floors.elevation @ np.linalg.norm(forces.reshape(-1, 3)[:, :2], axis=1)
        travel = np.linspace(0, reach, steps + 1)
        jack = stiffness * (travel + forces @ self._settled[self.system.joint_size :])
        loads = np.column_stack([np.outer(jack, forces), np.ones(steps + 1)])
        stretches = self._march(loads, spring=np.sqrt(stiffness) * forces)
        motions = np.vstack(
            [np.zeros_like(forces), *(s.unknowns[:, self.system.joint_size :] for s in stretches)]
        )
        factors = stiffness * (travel[: len(motions)] - motions @ forces)
        shape = (len(motions), len(floors), 3)
        return Pushover(
            np.outer(factors, forces).reshape(shape), motions.reshape(shape), len(motions) > steps
        )

    def resistance(self, path: np.ndarray) -> np.ndarray:
        """Return the static forces that hold the floors at each of (steps, 3F) displacements in turn.

        They are NaN from the first that cannot be reached.
        """
        # In a unit time step from rest, a mass m resists as a spring of 4m: the jack on each freedom.
        jacks, split = _FLOOR_JACK * self.linear.stiffness.diagonal(), self.system.joint_size
        step, now = self._at_rest(1.0, _UNDAMPED, jacks / 4)
        forces, reached = np.full(path.shape, np.nan), np.empty((1, self.system.size))
        for row, target in enumerate(path):
            travel = target - (now.unknowns - self._settled)[split:]
            loads, accelerations = np.tile([*(jacks * travel), 1.0], (2, 1)), np.empty((1, len(jacks)))
            now.velocity[:] = now.acceleration[:] = now.pace[:] = 0
            now.kinetic[0] = travel @ self.linear.stiffness @ travel
            done = march(self._blocks, self._state, self._skyline, step, now, loads, reached, accelerations)
            if not done or step.counts[HALVINGS]:  # half steps would overshoot
                break
            forces[row] = loads[0, :-1] - now.mass * accelerations[0]
        return forces

    def _stretches(self, ground: np.ndarray, dt: float, joints: bool) -> Iterator[Stretch]:
        loads = np.ones((len(ground), len(self.linear.mass) + 1))
        loads[:, :-1] = -ground @ (np.tile(np.eye(3)[:2], len(self.building.floors)) * self.linear.mass)
        return self._march(loads, dt)

    def _at_rest(
        self, dt: float, rayleigh: tuple[float, float], mass: np.ndarray, spring: np.ndarray | None = None
    ) -> tuple[Step, Dynamics]:
        """Go back to the saved state, and return the arrays of a new run."""
        for array, saved in zip(self._state, self._saved, strict=True):
            array[...] = saved
        size, count = self.system.size, len(mass)
        load, inertia, no_spring = np.zeros((3, count))
        move, residual, guided, search, product = aligned(5, padded(size))
        floor_terms = load, inertia, no_spring if spring is None else spring
        step = Step(np.zeros(size), *floor_terms, move, residual, guided, search, product, np.zeros(2, int))
        step.counts[STALENESS] = STALE
        still = np.zeros(count), np.zeros(count), np.zeros((2, size)), np.zeros(1)
        return step, Dynamics(dt, rayleigh, self.precision, mass, self._settled.copy(), *still)

    def _march(
        self, loads: np.ndarray, dt: float | None = None, spring: np.ndarray | None = None
    ) -> Iterator[Stretch]:
        """Follow the rows of `loads` from the saved state: in time, or statically if there is no `dt`."""
        size, count = self.system.size, len(self.linear.mass)
        rayleigh, mass = (self.linear.rayleigh, self.linear.mass) if dt else (_UNDAMPED, np.zeros(count))
        step, now = self._at_rest(float(dt or 1), rayleigh, mass, spring)
        for start in range(0, len(loads) - 1, _STRETCH):
            rows = loads[start : start + _STRETCH + 1]
            unknowns, accelerations = np.empty((len(rows) - 1, size)), np.empty((len(rows) - 1, count))
            step.counts[HALVINGS] = 0
            done = march(self._blocks, self._state, self._skyline, step, now, rows, unknowns, accelerations)
            if done:
                yield Stretch(
                    unknowns[:done] - self._settled, accelerations[:done], int(step.counts[HALVINGS])
                )
            if done < len(unknowns):
                return
