"""The second engine: the same mesh, laws, damping and clock, solved by OpenSeesPy."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from structsolve.mechanics.nonlinear.laws import STATIONS
from structsolve.mechanics.nonlinear.opensees_model import build_model, floor_tags, node_tags
from structsolve.mechanics.nonlinear.solver import GRAVITY_STEPS, Solver, Stretch
from structsolve.mechanics.nonlinear.system import IN_PLANE
from structsolve.model.building import BRACE
from structsolve.model.errors import InputError
from structsolve.model.structure import Structure

_STRETCH = 16
_MOST_HALVINGS = 8
_ABSURD = 3.0  # as a strain, or a curvature in 1/m
_RESCUES = (("KrylovNewton",), ("NewtonLineSearch",))


@dataclass(frozen=True)
class Settings:
    """How OpenSees iterates. `benchmarks/engine_speed.py` times other choices.

    Attributes:
        algorithm: Plain Newton loses its way in yielding walls more often.
        tolerance: On the norm of a correction to the displacements, as a share of PGA·dt².
        element_tolerance: On the work of an element's own unbalanced forces, J.
    """

    system: str = "ProfileSPD"
    numberer: str = "Plain"
    algorithm: tuple[str, ...] = ("KrylovNewton",)
    tolerance: float = 0.1
    element_tolerance: float = 1e-4


def load_opensees() -> Any:
    """Return the OpenSeesPy module, or say how to get it."""
    try:
        import openseespy.opensees as ops
    except (ImportError, RuntimeError):
        raise InputError(
            "--engine opensees needs OpenSeesPy, which is missing or did not load. In the structsolve "
            "checkout, run `pip install '.[opensees]'`; on Debian it also needs libblas3 and liblapack3."
        ) from None
    return ops


class OpenSeesEngine(Solver):
    """OpenSees holds one model a process, so each run builds its own."""

    method = "opensees"

    def __init__(self, structure: Structure, settings: Settings | None = None) -> None:
        self._ops, self.settings = load_opensees(), settings or Settings()
        super().__init__(structure)
        split = self.system.joint_size
        nodes, freedoms = np.nonzero((self.system.node_freedoms >= 0) & (self.system.node_freedoms < split))
        self._joint_places = (6 * nodes + freedoms)[np.argsort(self.system.node_freedoms[nodes, freedoms])]

    def settle(self) -> np.ndarray:
        """Build the model, apply gravity, and return the unknowns under it."""
        ops = self._ops
        ops.logFile(os.devnull, "-noEcho")  # a step that a halving rescues is no news
        build_model(ops, self.system, self.settings.element_tolerance)
        self._analysis("Static", ("LoadControl", 1 / GRAVITY_STEPS), ("KrylovNewton",), 1e-6, 100)
        done = next((step for step in range(GRAVITY_STEPS) if ops.analyze(1)), GRAVITY_STEPS)
        settled = self._unknowns(joints=True)
        self._check_standing(settled, self._section_strains(), done / GRAVITY_STEPS)
        ops.loadConst("-time", 0.0)
        return settled

    def _analysis(
        self, kind: str, integrator: tuple, algorithm: tuple, tolerance: float, iterations: int
    ) -> None:
        ops, settings = self._ops, self.settings
        ops.wipeAnalysis()
        ops.constraints("Transformation")
        ops.numberer(settings.numberer)
        ops.system(settings.system)
        ops.test("NormDispIncr", tolerance, iterations)
        ops.algorithm(*algorithm)
        ops.integrator(*integrator)
        ops.analysis(kind)

    def _section_strains(self) -> np.ndarray:
        strains = np.zeros((len(self.system.maps), len(STATIONS), 3))
        for k, element in enumerate(self.system.mesh.elements):
            for station in range(len(STATIONS) * (element.kind != BRACE)):
                strains[k, station] = self._ops.eleResponse(k + 1, "section", station + 1, "deformation")[:3]
        return strains * [1, -1, 1]  # OpenSees's strain is ε − y·κ

    def _on_floors(self, read: Any) -> np.ndarray:
        return np.array([read(tag) for tag in floor_tags(self.system)])[:, IN_PLANE].ravel()

    def _unknowns(self, joints: bool) -> np.ndarray:
        own = np.zeros(self.system.joint_size)
        if joints:
            nodes = node_tags(self.system).tolist()
            own = np.ravel([self._ops.nodeDisp(tag) for tag in nodes])[self._joint_places]
        return np.append(own, self._on_floors(self._ops.nodeDisp))

    def _stretches(self, ground: np.ndarray, dt: float, joints: bool) -> Iterator[Stretch]:
        ops, settled = self._ops, self.settle()
        ops.rayleigh(self.linear.rayleigh[0], 0.0, self.linear.rayleigh[1], 0.0)
        for axis in np.flatnonzero(ground.any(axis=0)).tolist():
            ops.timeSeries("Path", axis + 2, "-dt", dt, "-values", *ground[:, axis].tolist(), 0.0, 0.0)
            ops.pattern("UniformExcitation", axis + 2, axis + 1, "-accel", axis + 2)
        tolerance = max(self.settings.tolerance * np.abs(ground).max() * dt**2, 1e-10)
        self._analysis("Transient", ("Newmark", 0.5, 0.25), self.settings.algorithm, tolerance, 20)
        for start in range(1, len(ground), _STRETCH):
            unknowns: list[Any] = []
            accelerations, self._halvings = [], 0
            count = min(_STRETCH, len(ground) - start)
            while len(unknowns) < count and self._step(dt, 0) and self._walls_are_sane():
                unknowns.append(self._unknowns(joints or len(unknowns) == count - 1) - settled)
                accelerations.append(self._on_floors(ops.nodeAccel))
            if unknowns:
                yield Stretch(np.array(unknowns), np.array(accelerations), self._halvings)
            if len(unknowns) < count:
                return

    def _walls_are_sane(self) -> bool:
        """Once a wall's section has yielded right through, its element can accept a false solution."""
        walls = [k + 1 for k, e in enumerate(self.system.mesh.elements) if e.shear_stiffness < np.inf]
        ends = (1, len(STATIONS))
        strains = [self._ops.eleResponse(tag, "section", end, "deformation") for tag in walls for end in ends]
        return not np.abs(strains).max(initial=0) > _ABSURD

    def _step(self, dt: float, depth: int) -> bool:
        """Take a step, with other algorithms if need be, and then in halves."""
        ops = self._ops
        if ops.analyze(1, dt) == 0:
            return True
        rescued = False
        for algorithm in _RESCUES:
            if not rescued and algorithm != self.settings.algorithm:
                ops.algorithm(*algorithm)
                rescued = ops.analyze(1, dt) == 0
        ops.algorithm(*self.settings.algorithm)
        if rescued or depth == _MOST_HALVINGS:
            return rescued
        self._halvings += 1
        return self._step(dt / 2, depth + 1) and self._step(dt / 2, depth + 1)
