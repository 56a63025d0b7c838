"""The parameters of the stress-strain laws, which both engines share. Stresses are in Pa."""

import math
from typing import NamedTuple

import numpy as np

from structsolve.mechanics.nonlinear.fibres import Fibres
from structsolve.model.material import Material

_INNER = math.sqrt(3 / 7) / 2
STATIONS = np.array([0, 0.5 - _INNER, 0.5, 0.5 + _INNER, 1])
WEIGHTS = np.array([1 / 20, 49 / 180, 16 / 45, 49 / 180, 1 / 20])
"""The five Gauss-Lobatto sections along a member, as shares of its length."""

CRUSHED_SHARE = 0.2
BUCKLED_SHARE = 0.3
PINCH_STRAIN, PINCH_STRESS = 0.6, 0.3
"""A brace reloads to this share of its earlier peak stress over this share of the way there."""

_CRUSHING = 0.002  # m of shortening, over which plain concrete loses its strength
_CONFINED_CRUSHING = 15.0  # growth of that shortening for each unit of confinement above 1
_BUCKLING_SPAN = 5.0  # yield strains, over which a buckled brace loses its strength


class Concrete(NamedTuple):
    """A parabola to the peak, a straight fall to `CRUSHED_SHARE` of it, and no tension. All are positive."""

    modulus: float
    peak_strain: float
    crushed_strain: float

    @property
    def strength(self) -> float:
        return self.modulus * self.peak_strain / 2


class Steel(NamedTuple):
    """Bilinear, with kinematic hardening."""

    modulus: float
    strength: float
    hardening: float


class Buckling(NamedTuple):
    """A brace's stress at buckling, and the shortening strain at which it has fallen to `BUCKLED_SHARE`."""

    stress: float
    buckled_strain: float


def concrete_law(material: Material, length: float, *, confined: bool) -> Concrete:
    """Return the law for a member `length` metres long.

    Crushing gathers in the end section. Its strain is set from a fixed shortening, so that the energy it
    takes does not depend on how long the member is.
    """
    gain = (material.confinement or 1.0) if confined else 1.0
    peak = 2 * gain * (material.strength or 0.0) / material.elastic_modulus
    shortening = _CRUSHING * (1 + _CONFINED_CRUSHING * (gain - 1))
    return Concrete(material.elastic_modulus, peak, peak + shortening / (WEIGHTS[0] * length))


def steel_law(material: Material) -> Steel:
    return Steel(material.elastic_modulus, material.strength or 0.0, material.hardening or 0.0)


def buckling_law(fibres: Fibres, length: float) -> Buckling:
    """Return the law of a pin-ended strut, from the column curve of AISC 360."""
    modulus, strength, _ = steel_law(fibres.steel_material)
    axial, *bending = fibres.stiffness().diagonal()
    euler = math.pi**2 * modulus * min(bending) / (axial * length**2)
    stress = 0.658 ** (strength / euler) * strength if strength <= 2.25 * euler else 0.877 * euler
    return Buckling(stress, (stress + _BUCKLING_SPAN * strength) / modulus)
