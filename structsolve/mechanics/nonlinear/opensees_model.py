"""A `System` as an OpenSees model. Node tags follow its narrow order, with the floors' nodes last."""

from __future__ import annotations

from itertools import count
from typing import Any

import numpy as np

from structsolve.mechanics.nonlinear import laws
from structsolve.mechanics.nonlinear.mesh import Element
from structsolve.mechanics.nonlinear.system import IN_PLANE, OUT_OF_PLANE, System
from structsolve.model.building import BEAM, BRACE

_RELEASE = 1e7  # a released force meets this many times the member's own flexibility
_RELEASE_WEIGHT = 1e-6  # of the length
# This share of E is added to steel's tangent, and not to its stress. Without it an element's own iteration
# can cycle when a crack closes, and OpenSees then accepts sections that are out of equilibrium.
_STEADYING = 0.05


def node_tags(system: System) -> np.ndarray:
    """Return the tag of each of the mesh's nodes."""
    return np.argsort(np.argsort(system.node_freedoms[:, OUT_OF_PLANE].max(axis=1), kind="stable")) + 1


def floor_tags(system: System) -> range:
    """Return the tags of the nodes at the floors' centres of mass."""
    first = len(system.mesh.xyz) + 1
    return range(first, first + len(system.mesh.building.floors))


def build_model(ops: Any, system: System, element_tolerance: float) -> None:
    """Define the nodes, rigid floors, elements and, in load pattern 1, gravity."""
    mesh, floors, tags = system.mesh, system.mesh.building.floors, node_tags(system)
    ops.wipe()
    ops.model("basic", "-ndm", 3, "-ndf", 6)
    for tag, xyz, fixed in zip(tags.tolist(), mesh.xyz.tolist(), system.node_freedoms < 0, strict=True):
        ops.node(tag, *xyz)
        if fixed.any():
            ops.fix(tag, *map(int, fixed))
    for floor, tag in enumerate(floor_tags(system)):
        ops.node(tag, *floors.centre[floor], floors.elevation[floor])
        ops.fix(tag, *(int(freedom not in IN_PLANE) for freedom in range(6)))
        ops.mass(tag, floors.mass[floor], floors.mass[floor], 0.0, 0.0, 0.0, floors.inertia[floor])
        ops.rigidDiaphragm(3, tag, *tags[mesh.floor == floor].tolist())

    ops.timeSeries("Linear", 1)
    ops.pattern("Plain", 1, 1)
    for node in np.flatnonzero(mesh.load).tolist():
        ops.load(int(tags[node]), 0.0, 0.0, -mesh.load[node], 0.0, 0.0, 0.0)
    parts = _Parts(ops)
    for tag, element in enumerate(mesh.elements, 1):
        ops.geomTransf("Linear" if element.kind == BEAM else "PDelta", tag, *element.axes[2])
        placing = (tag, *tags[list(element.nodes)].tolist(), tag, parts.integration(element))
        if element.kind == BRACE:
            ops.element("dispBeamColumn", *placing)
        else:
            ops.element("forceBeamColumn", *placing, "-iter", 100, element_tolerance)
        if element.load:
            ops.eleLoad("-ele", tag, "-type", "-beamUniform", 0.0, -element.load)


class _Parts:
    """Defines materials, sections and integration rules, once for elements that are alike."""

    def __init__(self, ops: Any) -> None:
        self._ops, self._tags = ops, count(1)
        self._rules: dict[tuple, int] = {}

    def integration(self, element: Element) -> int:
        key = (element.fibres, round(element.length, 9), element.kind, element.hinges, element.restrained)
        if key not in self._rules:
            self._rules[key] = self._brace(element) if element.kind == BRACE else self._beam_column(element)
        return self._rules[key]

    def _define(self, command: str, kind: str, *arguments: Any) -> int:
        tag = next(self._tags)
        getattr(self._ops, command)(kind, tag, *arguments)
        return tag

    def _fibre_section(self, element: Element) -> int:
        fibres = element.fibres
        modulus, strength, hardening = laws.steel_law(fibres.steel_material)
        steel = self._define("uniaxialMaterial", "Steel01", strength, modulus, hardening)
        steadied = self._define("uniaxialMaterial", "Penalty", steel, _STEADYING * modulus, "-noStress")
        groups = [(fibres.steel, steadied)]
        if fibres.concrete_material:
            for group, confined in ((fibres.plain, False), (fibres.core, True)):
                law = laws.concrete_law(fibres.concrete_material, element.length, confined=confined)
                points = (
                    law.strength,
                    law.peak_strain,
                    laws.CRUSHED_SHARE * law.strength,
                    law.crushed_strain,
                )
                groups.append((group, self._define("uniaxialMaterial", "Concrete01", *(-x for x in points))))
        section = self._define("section", "Fiber", "-GJ", fibres.torsion)
        for group, material in groups:
            for y, z, area in group.tolist():
                self._ops.fiber(y, z, area, material)
        if np.isinf(element.shear_stiffness):
            return section
        shear = self._define("uniaxialMaterial", "Elastic", element.shear_stiffness)
        return self._define("section", "Aggregator", shear, "Vy", "-section", section)

    def _beam_column(self, element: Element) -> int:
        """A release is one more section, in series and very soft, which needs no extra node."""
        stations, weights = laws.STATIONS.tolist(), laws.WEIGHTS.tolist()
        sections = [self._fibre_section(element)] * len(stations)
        own = element.fibres.stiffness().diagonal()
        for end, hinged in enumerate(element.hinges):
            slides = element.kind == BEAM and end == 0
            if hinged or slides:
                area, about_z, about_y = own * np.where(
                    [slides, hinged, hinged], _RELEASE_WEIGHT / _RELEASE, 1
                )
                torsion = element.fibres.torsion
                sections.append(self._define("section", "Elastic", 1.0, area, about_z, about_y, 1.0, torsion))
                stations.append(float(end))
                weights.append(_RELEASE_WEIGHT)
        return self._define("beamIntegration", "UserDefined", len(sections), *sections, *stations, *weights)

    def _brace(self, element: Element) -> int:
        """The material relates the axial force to the strain."""
        area = float(element.fibres.steel[:, 2].sum())
        modulus, strength, hardening = laws.steel_law(element.fibres.steel_material)
        if element.restrained:
            material = self._define("uniaxialMaterial", "Steel01", strength * area, modulus * area, hardening)
        else:
            stress, buckled = laws.buckling_law(element.fibres, element.length)
            left, onset = laws.BUCKLED_SHARE * stress, strength / modulus
            pulled = [(strength + hardening * modulus * beyond, onset + beyond) for beyond in (0.0, 1.0, 2.0)]
            pushed = [(-stress, -stress / modulus), (-left, -buckled), (-left, -2.0)]
            points = [value for point, strain in pulled + pushed for value in (point * area, strain)]
            pinching = (laws.PINCH_STRAIN, laws.PINCH_STRESS)
            material = self._define("uniaxialMaterial", "Hysteretic", *points, *pinching, 0.0, 0.0, 0.0)
        return self._define(
            "beamIntegration", "Legendre", self._define("section", "Aggregator", material, "P"), 1
        )
