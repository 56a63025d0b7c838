"""Textbook estimates for a pin-jointed plane truss. They need the design parameters alone."""

from __future__ import annotations

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from structsolve.model.bridge import Glue
from structsolve.model.bridge_outline import midspan_shares, outline
from structsolve.model.bridge_trusses import PANEL_LIMITS, TRUSS_TYPES, named_truss, truss_ends

Array = NDArray[np.float64]

KINDS = (*TRUSS_TYPES, "manual")
"""`manual` marks the paper's parameters, held as the Warren truss that they would make."""

_STRAY_FORCE = 0.005  # of the load: what rigid joints pass to a member that pins would leave idle


class Parameters(NamedTuple):
    """The columns of a table of designs, in SI units. `kind` indexes `KINDS`."""

    kind: Array
    span: Array
    height: Array
    panels: Array
    width: Array
    top: Array
    bottom: Array
    web: Array
    bracing: Array
    diameter: Array
    elastic_modulus: Array
    strength: Array
    density: Array

    def is_kind(self, *names: str) -> NDArray[np.bool_]:
        """Mark the rows whose kind is one of `names`."""
        return np.isin(self.kind, [KINDS.index(name) for name in names])


class Layout(NamedTuple):
    """Lengths in m, and one pin-jointed truss's forces under a unit load on the bridge at midspan.

    The first axis of each array is the top chord, the bottom chord and the web; the second is the design.

    Attributes:
        totals: The length of all such members in the bridge, with a fourth row for the bracing.
        longest: The longest member.
        forces: The largest force, whatever its sign.
        struts: The largest compression times the length squared, which decides buckling.
    """

    totals: Array
    longest: Array
    forces: Array
    struts: Array


class _UnitTruss(NamedTuple):
    """A named truss of span 1 and height 1. `densities` are its members' forces over their lengths."""

    joints: int
    vectors: Array
    densities: Array
    groups: NDArray[np.bool_]
    on_outline: list[int]


@cache
def _unit_truss(kind: str, panels: int) -> _UnitTruss:
    """Solve a truss by the method of joints; every named one is statically determinate."""
    truss, groups = named_truss("warren" if kind == "manual" else kind, 1.0, 1.0, panels)
    ends, every = list(truss_ends(truss)), np.arange(len(truss.members))
    pulls = np.zeros((len(truss.nodes), 2, len(every)))
    pulls[truss.members[:, 0], :, every], pulls[truss.members[:, 1], :, every] = truss.vectors, -truss.vectors
    loads = np.zeros((len(truss.nodes), 2))
    loads[:, 1] = midspan_shares(truss.nodes, truss.members, ends) / 2
    loads[ends, 1] = -1 / 4
    densities = np.linalg.lstsq(pulls.reshape(-1, len(every)), loads.ravel())[0].astype(float)
    in_group = np.array(groups) == np.array(["top", "bottom", "web"])[:, None]
    faces = [member for _, member in outline(truss.nodes, truss.members)]
    return _UnitTruss(len(truss.nodes), truss.vectors, densities, in_group, faces)


def layout(design: Parameters) -> Layout:
    """Return the lengths and forces of each design."""
    result = Layout(*(np.empty((rows, len(design.kind))) for rows in (4, 3, 3, 3)))
    shapes = np.column_stack([design.kind, np.maximum(design.panels.round(), PANEL_LIMITS[0])]).astype(int)
    for kind, panels in set(map(tuple, shapes.tolist())):
        alike = (shapes == (kind, panels)).all(axis=1)
        unit = _unit_truss(KINDS[kind], panels)
        span, height, width = (column[alike, None] for column in (design.span, design.height, design.width))
        lengths = np.hypot(span * unit.vectors[:, 0], height * unit.vectors[:, 1])
        # Stretching a truss along the span leaves force over length alone; stretching it upwards divides it.
        forces = unit.densities * lengths / height
        braces = np.hypot(lengths[:, unit.on_outline], width).sum(axis=1)
        result.totals[:, alike] = [*(2 * unit.groups @ lengths.T), unit.joints * width[:, 0] + braces]
        struts = np.maximum(-forces, _STRAY_FORCE) * lengths**2
        for table, values in zip(result[1:], (lengths, np.abs(forces), struts), strict=True):
            table[:, alike] = (unit.groups[:, None] * values).max(axis=2)
    return result


def hand_mass(design: Parameters) -> Array:
    """Return the mass in kg, with the default share of glue."""
    counts = np.stack([design.top, design.bottom, design.web, design.bracing])
    volume = (layout(design).totals * counts).sum(axis=0) * math.pi / 4 * design.diameter**2
    return volume * design.density * (1 + Glue().fraction)


def hand_limits(design: Parameters, gluing: float) -> Array:
    """Return the loads in N at which each part would fail if the joints were pins.

    Args:
        design: The designs.
        gluing: From 0, when n strands bend apart, to 1, when they bend as one rod.

    Returns:
        Shape (designs, 5): the strength of the top chord, of the bottom chord and of the web,
        then the Euler loads of the top chord and of the web.
    """
    parts = layout(design)
    breaking = design.strength * math.pi / 4 * design.diameter**2
    euler = math.pi**3 / 64 * design.elastic_modulus * design.diameter**4
    counts = np.stack([design.top, design.bottom, design.web])
    buckling = euler * counts ** (1 + gluing) / parts.struts
    return np.vstack([breaking * counts / parts.forces, buckling[::2]]).T


def hand_load(design: Parameters, gluing: float = 0.5) -> Array:
    """Return the least of `hand_limits`, in N."""
    return hand_limits(design, gluing).min(axis=1)
