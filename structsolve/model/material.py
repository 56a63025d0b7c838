"""Materials."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Material:
    """An isotropic material. What the file did not give is None.

    Attributes:
        elastic_modulus: E, Pa.
        shear_modulus: G, Pa.
        density: kg/m³.
        expansion: Strain per degree.
        strength: Pa.
    """

    name: str
    elastic_modulus: float
    shear_modulus: float | None = None
    density: float | None = None
    expansion: float | None = None
    strength: float | None = None
