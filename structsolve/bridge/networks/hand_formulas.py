"""Textbook estimates that treat a truss as a beam. They need the design parameters alone."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from structsolve.model.bridge import Glue
from structsolve.model.bridge_trusses import TRUSS_TYPES

Array = NDArray[np.float64]

KINDS = (*TRUSS_TYPES, "manual")
"""`manual` marks the paper's parameters, held as the Warren truss that they would make."""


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


@dataclass(frozen=True)
class Layout:
    """Lengths in m, and one truss's member forces under a unit load at midspan.

    Attributes:
        totals: Shape (4, designs): all top, bottom, web and bracing members of the bridge.
        top_length: Of one member of the top chord.
        strut_length: Of the web member most likely to buckle.
        chord_force: The midspan moment over the height.
        web_force: The largest in the web.
        strut_force: The compression in that web member.
    """

    totals: Array
    top_length: Array
    strut_length: Array
    chord_force: Array
    web_force: Array
    strut_force: Array


def layout(design: Parameters) -> Layout:
    """Return the lengths and forces of each design, by its type."""
    span, height, panels, width = design.span, design.height, design.panels, design.width
    panel = span / panels
    slant, diagonal = np.hypot(panel / 2, height), np.hypot(panel, height)
    inner = np.maximum(panels - 2, 0)
    parabola = np.sqrt(span**2 + 16 / 3 * height**2)
    radius = np.sqrt((span**2 / 4 + height**2) / 2)
    arch_segment = 2 * radius * np.sin(math.pi / (2 * panels))
    kinds = [design.is_kind(name) for name in ("pratt", "howe", "bowstring", "spoked-arch")]

    def by_type(*, warren: Array, posted: Array, bowstring: Array, arch: Array) -> Array:
        return np.select(kinds, [posted, posted, bowstring, arch], warren)

    top = by_type(
        warren=span - panel,
        posted=inner * panel + 2 * diagonal,
        bowstring=parabola,
        arch=panels * arch_segment,
    )
    web = by_type(
        warren=2 * panels * slant,
        posted=(panels - 1) * height + inner * diagonal,
        bowstring=2 / 3 * panels * height + inner * np.hypot(panel, 0.75 * height),
        arch=(panels - 1) * radius,
    )
    joints = by_type(warren=2 * panels + 1, posted=2 * panels, bowstring=2 * panels, arch=panels + 2)
    outline = span + top + np.where(design.is_kind("warren", "manual"), 2 * slant, 0)
    bracing = joints * (width + np.hypot(outline / joints, width))

    # Each truss carries half of the load, so its shear is a quarter.
    web_force = by_type(
        warren=slant / height, posted=diagonal / height, bowstring=diagonal / height, arch=4 / panels
    )
    pratt, howe, bowstring, arch = kinds
    return Layout(
        totals=np.stack([2 * top, 2 * span, 2 * web, bracing]),
        top_length=by_type(warren=panel, posted=panel, bowstring=top / panels, arch=arch_segment),
        strut_length=np.select([pratt, howe | bowstring], [height, diagonal], slant),
        chord_force=span / (8 * height),
        web_force=web_force / 4,
        # Spokes and a bowstring's web hang in tension, or nearly so.
        strut_force=np.select([pratt, bowstring, arch], [1.0, 0.3, 0.01], web_force) / 4,
    )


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
    limits = [
        breaking * design.top / parts.chord_force,
        breaking * design.bottom / parts.chord_force,
        breaking * design.web / parts.web_force,
        euler * design.top ** (1 + gluing) / parts.top_length**2 / parts.chord_force,
        euler * design.web ** (1 + gluing) / parts.strut_length**2 / parts.strut_force,
    ]
    return np.stack(limits, axis=1)


def hand_load(design: Parameters, gluing: float = 0.5) -> Array:
    """Return the least of `hand_limits`, in N."""
    return hand_limits(design, gluing).min(axis=1)
