"""The strands' material and the glue, as a bridge file, a table row or the options give them."""

from collections.abc import Mapping
from dataclasses import replace

from structsolve.inputs.item import Item
from structsolve.model import units as u
from structsolve.model.bridge import WORKMANSHIP_LEVELS, Glue, Strand

MATERIAL_KEYS = ("diameter", "E", "strength", "density")

# Each key's attribute, dimension and bounds in SI units. The bounds admit foam and diamond.
_PROPERTIES = {
    "diameter": ("diameter", u.LENGTH, 1e-4, 0.1),
    "E": ("elastic_modulus", u.STRESS, 1e6, 1.2e12),
    "strength": ("strength", u.STRESS, 1e4, 1e10),
    "density": ("density", u.DENSITY, 10.0, 25_000.0),
    "nu": ("poisson_ratio", u.NUMBER, 0.0, 20.0),
    "length": ("length", u.LENGTH, 0.01, 100.0),
}
_LARGEST_BREAKING_STRAIN = 0.2


def read_material(item: Item | None) -> Strand:
    """Read `material`: the word `spaghetti`, or the properties that differ from spaghetti's."""
    if item is None:
        return Strand()
    if item.is_text:
        if not item.is_keyword("spaghetti"):
            raise item.error("Write `spaghetti`, or {diameter: ..., E: ..., strength: ..., density: ...}.")
        return Strand()
    fields = item.fields(optional=(*_PROPERTIES, "G"))
    strand = changed_strand(Strand(), fields)
    if "G" not in fields:
        return strand
    if "nu" in fields:
        raise fields["G"].error("Give G or nu, not both.")
    modulus = strand.elastic_modulus
    shear_modulus = fields["G"].number(u.STRESS, minimum=modulus / 42, maximum=modulus / 2)
    return replace(strand, poisson_ratio=modulus / (2 * shear_modulus) - 1)


def changed_strand(strand: Strand, fields: Mapping[str, Item]) -> Strand:
    """Return `strand` with those of its properties that are among `fields`."""
    changes = {
        name: fields[key].number(
            dimension, minimum=low, maximum=high, unit_required=key in ("strength", "density")
        )
        for key, (name, dimension, low, high) in _PROPERTIES.items()
        if key in fields
    }
    strand = replace(strand, **changes)
    if strand.strength > _LARGEST_BREAKING_STRAIN * strand.elastic_modulus:
        raise fields["E" if "E" in fields else "strength"].error(
            f"A strength of {strand.strength / 1e6:g} MPa cannot go with an E of "
            f"{strand.elastic_modulus / 1e6:g} MPa. Check their units, as in `3.6 GPa` and `16.5 MPa`."
        )
    return strand


def read_glue(item: Item | None) -> Glue:
    """Read `glue`: a mass such as `20 g`, a share such as `10%`, or a mapping."""
    if item is None:
        return Glue()
    if item.is_text:
        is_share = item.text().strip() == "0" or item.text().rstrip().endswith("%")
        fields = {"fraction" if is_share else "mass": item}
    else:
        fields = item.fields(optional=("mass", "fraction", "joint_strength", "workmanship"))
    if "mass" in fields and "fraction" in fields:
        raise item.error("Give the glue's mass or its fraction, not both.")
    glue = Glue()
    if "mass" in fields:
        glue = replace(glue, mass=fields["mass"].number(u.MASS, minimum=0, maximum=100, unit_required=True))
    if "fraction" in fields:
        glue = replace(glue, fraction=fields["fraction"].number(minimum=0, maximum=3))
    if "joint_strength" in fields:
        glue = replace(glue, joint_strength=fields["joint_strength"].number(u.FORCE, positive=True))
    if "workmanship" in fields:
        glue = replace(glue, workmanship=fields["workmanship"].keyword(WORKMANSHIP_LEVELS))
    return glue
