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
        strength: Pa. In a building, a concrete's cylinder strength or a steel's yield stress.
        kind: "concrete" or "steel", in a building.
        hardening: A steel's stiffness after yield, over E.
        confinement: The strength of concrete inside the bars, over its plain strength.
    """

    name: str
    elastic_modulus: float
    shear_modulus: float | None = None
    density: float | None = None
    expansion: float | None = None
    strength: float | None = None
    kind: str | None = None
    hardening: float | None = None
    confinement: float | None = None
