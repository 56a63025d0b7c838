"""Designs as rows of numbers, and the inputs that the networks and regressions take from them.

Every input follows from the design parameters. None is computed from a mass or a load that was
measured or simulated.
"""

from __future__ import annotations

import math
from collections.abc import Iterable

import numpy as np

from structsolve.bridge.networks.hand_formulas import (
    KINDS,
    Array,
    Parameters,
    hand_limits,
    hand_load,
    hand_mass,
    layout,
)
from structsolve.model.bridge_trusses import BeamParameters, Design
from structsolve.model.units import GRAVITY

# A braced Warren truss of p panels has 12 p beams. Its width is taken as this share of a panel.
_BEAMS_A_PANEL = 12
_WIDTH_OF_A_PANEL = 0.8


def parameter_rows(designs: Iterable[Design | BeamParameters]) -> Array:
    """Return shape (designs, 13), with the columns of `Parameters`."""
    return np.array([_row(design) for design in designs], dtype=float)


def columns(rows: Array) -> Parameters:
    """Return named views of the columns of `rows`."""
    return Parameters(*rows.T)


def _row(design: Design | BeamParameters) -> list[float]:
    strand = design.strand
    material = [strand.diameter, strand.elastic_modulus, strand.strength, strand.density]
    if isinstance(design, Design):
        shape = [design.span, design.height, design.panels, design.width]
        counts = [design.top, design.bottom, design.web, design.bracing]
        return [KINDS.index(design.truss_type), *shape, *counts, *material]

    def warren(panel: float) -> list[float]:
        panels = design.beams / _BEAMS_A_PANEL
        height = panel / 2 * math.tan(design.angle)
        shape = [panels * panel, height, panels, _WIDTH_OF_A_PANEL * panel]
        return [KINDS.index("manual"), *shape, *[design.strands] * 4, *material]

    length_of_unit_panels = layout(columns(np.array([warren(1.0)]))).totals.sum()
    return warren(design.beams * design.beam_length / length_of_unit_panels)


def plain_inputs(rows: Array) -> Array:
    """Return the paper's inputs: the parameters as they are, and the kind one-hot."""
    return np.column_stack([rows[:, 1:], _one_hot(rows)])


def log_inputs(rows: Array) -> Array:
    """Return the parameters' logarithms, and the kind one-hot."""
    return np.column_stack([np.log(rows[:, 1:]), _one_hot(rows)])


def dimensionless_inputs(rows: Array) -> Array:
    """Return the logarithms of dimensionless groups, and how near each hand limit is."""
    design = columns(rows)
    limits = hand_limits(design, gluing=0.75)
    top_length, _, web_length = layout(design).longest
    groups = [
        design.height / design.span,
        design.width / design.span,
        design.diameter / top_length,
        web_length / top_length,
        design.panels,
        design.top,
        design.bottom,
        design.web,
        design.bracing,
        design.strength / design.elastic_modulus,
    ]
    own_weight = hand_mass(design) * GRAVITY / hand_load(design, gluing=0.0)
    nearness = np.sqrt(limits.min(axis=1, keepdims=True) / limits)
    gain_from_glue = hand_load(design, gluing=1.0) / hand_load(design, gluing=0.5)
    # With an odd number of panels, two joints share the load.
    odd = (design.panels % 2 == 1) & ~design.is_kind("manual")
    return np.column_stack(
        [np.log([*groups, gain_from_glue]).T, np.log1p(own_weight), nearness, odd, _one_hot(rows)]
    )


def polynomial_terms(inputs: Array) -> Array:
    """Expand [a, b] to [a, b, a², ab, b², a³, b³]: powers up to three, and products of pairs."""
    first, second = np.triu_indices(inputs.shape[1])
    return np.hstack([inputs, inputs[:, first] * inputs[:, second], inputs**3])


def _one_hot(rows: Array) -> Array:
    return np.eye(len(KINDS))[rows[:, 0].astype(int)]


def range_quantities(rows: Array, *, manual: bool) -> dict[str, Array]:
    """Return the quantities whose ranges a model records, named as a user knows them."""
    design = columns(rows)
    mass = hand_mass(design)
    if manual:
        beams = design.panels * _BEAMS_A_PANEL
        shape = {
            "beam length [mm]": layout(design).totals.sum(axis=0) / beams * 1e3,
            "angle [deg]": np.degrees(np.arctan(2 * design.height * design.panels / design.span)),
            "beams": beams,
            "strands": design.top,
        }
    else:
        shape = {
            "span [mm]": design.span * 1e3,
            "height / span": design.height / design.span,
            "width / span": design.width / design.span,
            "panels": design.panels,
            "height / panel": design.height * design.panels / design.span,
            "top strands": design.top,
            "bottom strands": design.bottom,
            "web strands": design.web,
            "bracing strands": design.bracing,
            "top / bottom strands": design.top / design.bottom,
            "top / web strands": design.top / design.web,
            "top / bracing strands": design.top / design.bracing,
        }
    return shape | {
        "diameter [mm]": design.diameter * 1e3,
        "E [GPa]": design.elastic_modulus / 1e9,
        "strength [MPa]": design.strength / 1e6,
        "density [kg/m3]": design.density,
        "mass by hand [g]": mass * 1e3,
        "load / weight by hand": hand_load(design) / (mass * GRAVITY),
    }
