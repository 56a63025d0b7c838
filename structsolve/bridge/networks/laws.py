"""What textbook mechanics expects of a design, in logarithms. It works on numpy and torch arrays alike."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from structsolve.bridge.networks.hand_formulas import (
    Array,
    Parameters,
    hand_limits,
    hand_load,
    hand_mass,
    layout,
)
from structsolve.model.bridge import Strand

Values = Any
"""An array or a tensor with one value for each design."""
Minimum = Callable[[Values, Values], Values]


class Outputs(NamedTuple):
    """The logarithms that a network outputs, of values in SI units.

    Attributes:
        mass: Of the bridge.
        load: The as-built failure load.
        ideal: The failure load of a perfect build.
        low: The 5% quantile of the as-built load. `high` is the 95% quantile.
        stress: The largest in the top chord, at failure. `strain` goes with it.
        shortening: Of one member of the top chord.
        deflection: At midspan, from bending.
        shear_modulus: Of the material.
        shear_strain: Of the web, taken as a plate.
    """

    mass: Values
    load: Values
    ideal: Values
    low: Values
    high: Values
    stress: Values
    strain: Values
    shortening: Values
    deflection: Values
    shear_modulus: Values
    shear_strain: Values


class Beam(NamedTuple):
    """The logarithms of what the laws need to know of each design, from `beam_table`."""

    mass: Values
    elastic_modulus: Values
    strength: Values
    flexibility: Values
    chord_force: Values
    top_area: Values
    top_length: Values
    weaker_chord_area: Values
    shear_area: Values
    top_strands: Values
    web_strands: Values
    top_euler: Values
    web_euler: Values
    glued_load: Values
    loose_load: Values


def beam_table(design: Parameters) -> Array:
    """Return shape (designs, 15), with the columns of `Beam`."""
    parts = layout(design)
    area = math.pi / 4 * design.diameter**2
    chords = area * design.top * design.bottom / (design.top + design.bottom)
    inertia = 2 * chords * design.height**2
    loose_limits = hand_limits(design, gluing=0.0)
    top_force, bottom_force, web_force = parts.forces
    table = [
        hand_mass(design),
        design.elastic_modulus,
        design.strength,
        design.span**3 / (48 * design.elastic_modulus * inertia),
        top_force,
        area * design.top,
        parts.longest[0],
        # The top chord that would be as stressed as the weaker chord is.
        area * np.minimum(design.top, design.bottom * top_force / bottom_force),
        # The web plate whose von Mises stress, √3 τ, equals the stress in the worst diagonal.
        math.sqrt(3) * area * design.web / (2 * web_force),
        design.top,
        design.web,
        loose_limits[:, 3],
        loose_limits[:, 4],
        hand_load(design, gluing=1.0),
        loose_limits.min(axis=1),
    ]
    return np.log(table).T


LOG_SHEAR_RATIO = -math.log(2 * (1 + Strand().poisson_ratio))
LOG_HALF = math.log(0.5)
LOG_ROOT_THREE = math.log(3) / 2


class Constants(NamedTuple):
    """What the laws need and no drawing gives.

    Attributes:
        gluing: A bundle of n strands bends like n^(1 + gluing) of them.
        fixity: The logarithm of the buckling load over that of a pin-ended strut.
        efficiency: The logarithm of the share of the strength that the joints deliver.
        excess_mass: The logarithm of the mass over that with the default glue.
    """

    gluing: Values
    fixity: Values
    efficiency: Values
    excess_mass: Values


def buckling_load(beam: Beam, constants: Constants, minimum: Minimum) -> Values:
    """Return the logarithm of the load at which the top chord or the web buckles."""
    top = beam.top_euler + constants.gluing * beam.top_strands
    web = beam.web_euler + constants.gluing * beam.web_strands
    return minimum(top, web) + constants.fixity


def solution(beam: Beam, constants: Constants, minimum: Minimum) -> Outputs:
    """Return the outputs that satisfy the laws, the bridge's own weight aside."""
    chord = beam.weaker_chord_area - beam.chord_force
    web = beam.shear_area - LOG_HALF - LOG_ROOT_THREE
    breaking = minimum(chord, web) + beam.strength + constants.efficiency
    load = minimum(breaking, buckling_load(beam, constants, minimum))
    stress = load + beam.chord_force - beam.top_area
    strain = stress - beam.elastic_modulus
    shear_modulus = beam.elastic_modulus + LOG_SHEAR_RATIO
    return Outputs(
        mass=beam.mass + constants.excess_mass,
        load=load,
        ideal=beam.glued_load,
        low=beam.loose_load,
        high=beam.glued_load,
        stress=stress,
        strain=strain,
        shortening=strain + beam.top_length,
        deflection=load + beam.flexibility,
        shear_modulus=shear_modulus,
        shear_strain=load + LOG_HALF - beam.shear_area - shear_modulus,
    )
