"""The physics terms: the PINN's three constraints and the PIKAN's eight.

A network outputs logarithms: of its targets, and of the state of the bridge as it fails. Each
residual is the logarithm of one side of a law over the other, so it has no dimension.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from structsolve.bridge.networks.hand_formulas import (
    Array,
    Parameters,
    hand_limits,
    hand_load,
    hand_mass,
    layout,
)
from structsolve.model.bridge import Strand
from structsolve.model.units import GRAVITY


class Outputs(NamedTuple):
    """The logarithms that a network outputs, of values in SI units.

    Attributes:
        mass: Of the bridge.
        load: The as-built failure load.
        ideal: The failure load of a perfect build.
        low: The 5% quantile of the as-built load. `high` is the 95% quantile.
        stress: In the top chord at midspan, at failure. `strain` goes with it.
        shortening: Of one member of the top chord.
        deflection: At midspan, from bending.
        shear_modulus: Of the material.
        shear_strain: Of the web, taken as a plate.
    """

    mass: Tensor
    load: Tensor
    ideal: Tensor
    low: Tensor
    high: Tensor
    stress: Tensor
    strain: Tensor
    shortening: Tensor
    deflection: Tensor
    shear_modulus: Tensor
    shear_strain: Tensor


class Beam(NamedTuple):
    """The logarithms of what the laws need to know of each design, from `beam_table`."""

    mass: Tensor
    elastic_modulus: Tensor
    strength: Tensor
    flexibility: Tensor
    chord_force: Tensor
    top_area: Tensor
    top_length: Tensor
    weaker_chord_area: Tensor
    shear_area: Tensor
    top_strands: Tensor
    web_strands: Tensor
    top_euler: Tensor
    web_euler: Tensor
    glued_load: Tensor
    loose_load: Tensor


def beam_table(design: Parameters) -> Array:
    """Return shape (designs, 15), with the columns of `Beam`."""
    parts = layout(design)
    area = math.pi / 4 * design.diameter**2
    chords = area * design.top * design.bottom / (design.top + design.bottom)
    inertia = 2 * chords * design.height**2
    loose_limits = hand_limits(design, gluing=0.0)
    table = [
        hand_mass(design),
        design.elastic_modulus,
        design.strength,
        design.span**3 / (48 * design.elastic_modulus * inertia),
        parts.chord_force,
        area * design.top,
        parts.top_length,
        area * np.minimum(design.top, design.bottom),
        # The web plate whose von Mises stress, √3 τ, equals the stress in the worst diagonal.
        math.sqrt(3) * area * design.web / (2 * parts.web_force),
        design.top,
        design.web,
        loose_limits[:, 3],
        loose_limits[:, 4],
        hand_load(design, gluing=1.0),
        loose_limits.min(axis=1),
    ]
    return np.log(table).T


_LOG_SHEAR_RATIO = -math.log(2 * (1 + Strand().poisson_ratio))
_LOG_HALF = math.log(0.5)
_LOG_ROOT_THREE = math.log(3) / 2


class Laws(nn.Module):
    """The laws, with four constants that no drawing gives and that training finds from the data.

    Attributes:
        gluing: A bundle of n strands bends like n^(1 + gluing) of them.
        fixity: The logarithm of the buckling load over that of a pin-ended strut.
        efficiency: The logarithm of the share of the strength that the joints deliver.
        excess_mass: The logarithm of the mass over that with the default glue.
    """

    def __init__(self) -> None:
        super().__init__()
        self.gluing = nn.Parameter(torch.tensor(0.5))
        self.fixity = nn.Parameter(torch.tensor(math.log(1.5)))
        self.efficiency = nn.Parameter(torch.tensor(math.log(0.65)))
        self.excess_mass = nn.Parameter(torch.tensor(0.0))

    def buckling_load(self, beam: Beam) -> Tensor:
        """Return the logarithm of the load at which the top chord or the web buckles."""
        top = beam.top_euler + self.gluing * beam.top_strands
        web = beam.web_euler + self.gluing * beam.web_strands
        return torch.minimum(top, web) + self.fixity

    def solution(self, beam: Beam) -> Outputs:
        """Return the outputs that satisfy the laws, the bridge's own weight aside."""
        chord = beam.weaker_chord_area - beam.chord_force
        web = beam.shear_area - _LOG_HALF - _LOG_ROOT_THREE
        breaking = torch.minimum(chord, web) + beam.strength + self.efficiency
        load = torch.minimum(breaking, self.buckling_load(beam))
        stress = load + beam.chord_force - beam.top_area
        strain = stress - beam.elastic_modulus
        shear_modulus = beam.elastic_modulus + _LOG_SHEAR_RATIO
        return Outputs(
            mass=beam.mass + self.excess_mass,
            load=load,
            ideal=beam.glued_load,
            low=beam.loose_load,
            high=beam.glued_load,
            stress=stress,
            strain=strain,
            shortening=strain + beam.top_length,
            deflection=load + beam.flexibility,
            shear_modulus=shear_modulus,
            shear_strain=load + _LOG_HALF - beam.shear_area - shear_modulus,
        )

    def pinn_residuals(self, out: Outputs, beam: Beam) -> dict[str, Tensor]:
        """Return the residuals of weight, stress and equilibrium."""
        shear_stress = out.load + _LOG_HALF - beam.shear_area
        usage = torch.maximum(
            self._strength_usage(out.stress, shear_stress, beam),
            out.load - self.buckling_load(beam),
        )
        return {
            "weight": out.mass - beam.mass - self.excess_mass,
            "stress": usage,
            "equilibrium": out.stress + beam.top_area - _chord_force(out, beam),
        }

    def pikan_residuals(self, out: Outputs, beam: Beam) -> dict[str, Tensor]:
        """Return the residuals of the paper's eight laws, in its order."""
        force = _chord_force(out, beam)
        # Spread along the span, the own weight bends the beam 5/8 as much as it would at midspan.
        bending_load = torch.logaddexp(out.load, out.mass + math.log(5 / 8 * GRAVITY))
        shear_stress = out.shear_modulus + out.shear_strain
        breaking = self._strength_usage(out.stress, shear_stress, beam)
        buckling = out.load - self.buckling_load(beam)
        # At failure the nearer limit is reached, and the other is not passed.
        breaks = breaking > buckling
        stiffness = beam.top_area + beam.elastic_modulus - beam.top_length
        return {
            "euler_bernoulli": out.deflection - bending_load - beam.flexibility,
            "axial_stress": out.stress - force + beam.top_area,
            "axial_deformation": out.shortening - force + stiffness,
            "shear_modulus": out.shear_modulus - beam.elastic_modulus - _LOG_SHEAR_RATIO,
            "von_mises": torch.where(breaks, breaking, breaking.relu()),
            "hooke": out.stress - beam.elastic_modulus - out.strain,
            "shear_stress_strain": shear_stress - (out.load + _LOG_HALF - beam.shear_area),
            "euler_buckling": torch.where(breaks, buckling.relu(), buckling),
        }

    def _strength_usage(self, stress: Tensor, shear_stress: Tensor, beam: Beam) -> Tensor:
        """The von Mises stress over the strength, at the weaker chord or in the web."""
        chord = stress + beam.top_area - beam.weaker_chord_area
        von_mises = torch.maximum(chord, shear_stress + _LOG_ROOT_THREE)
        return von_mises - beam.strength - self.efficiency


def _chord_force(out: Outputs, beam: Beam) -> Tensor:
    """The force in a chord that balances the midspan moment of the load and the own weight."""
    return torch.logaddexp(out.load, out.mass + math.log(GRAVITY / 2)) + beam.chord_force
