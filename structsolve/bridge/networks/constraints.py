"""The physics terms: the PINN's three constraints and the PIKAN's eight.

A network outputs logarithms: of its targets, and of the state of the bridge as it fails. Each
residual is the logarithm of one side of a law over the other, so it has no dimension.
"""

from __future__ import annotations

import math

import torch
from torch import Tensor, nn

from structsolve.bridge.networks.laws import (
    LOG_HALF,
    LOG_ROOT_THREE,
    LOG_SHEAR_RATIO,
    Beam,
    Constants,
    Outputs,
    buckling_load,
)
from structsolve.model.units import GRAVITY


class Laws(nn.Module):
    """The residuals of the laws, and their `Constants` as parameters that training finds from the data."""

    def __init__(self) -> None:
        super().__init__()
        self.gluing = nn.Parameter(torch.tensor(0.5))
        self.fixity = nn.Parameter(torch.tensor(math.log(1.5)))
        self.efficiency = nn.Parameter(torch.tensor(math.log(0.65)))
        self.excess_mass = nn.Parameter(torch.tensor(0.0))

    @property
    def constants(self) -> Constants:
        return Constants(self.gluing, self.fixity, self.efficiency, self.excess_mass)

    def pinn_residuals(self, out: Outputs, beam: Beam) -> dict[str, Tensor]:
        """Return the residuals of weight, stress and equilibrium."""
        shear_stress = out.load + LOG_HALF - beam.shear_area
        usage = torch.maximum(
            self._strength_usage(out.stress, shear_stress, beam),
            out.load - buckling_load(beam, self.constants, torch.minimum),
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
        buckling = out.load - buckling_load(beam, self.constants, torch.minimum)
        # At failure the nearer limit is reached, and the other is not passed.
        breaks = breaking > buckling
        stiffness = beam.top_area + beam.elastic_modulus - beam.top_length
        return {
            "euler_bernoulli": out.deflection - bending_load - beam.flexibility,
            "axial_stress": out.stress - force + beam.top_area,
            "axial_deformation": out.shortening - force + stiffness,
            "shear_modulus": out.shear_modulus - beam.elastic_modulus - LOG_SHEAR_RATIO,
            "von_mises": torch.where(breaks, breaking, breaking.relu()),
            "hooke": out.stress - beam.elastic_modulus - out.strain,
            "shear_stress_strain": shear_stress - (out.load + LOG_HALF - beam.shear_area),
            "euler_buckling": torch.where(breaks, buckling.relu(), buckling),
        }

    def _strength_usage(self, stress: Tensor, shear_stress: Tensor, beam: Beam) -> Tensor:
        """The von Mises stress over the strength, at the weaker chord or in the web."""
        chord = stress + beam.top_area - beam.weaker_chord_area
        von_mises = torch.maximum(chord, shear_stress + LOG_ROOT_THREE)
        return von_mises - beam.strength - self.efficiency


def _chord_force(out: Outputs, beam: Beam) -> Tensor:
    """The force in a chord that balances the midspan moment of the load and the own weight."""
    return torch.logaddexp(out.load, out.mass + math.log(GRAVITY / 2)) + beam.chord_force
