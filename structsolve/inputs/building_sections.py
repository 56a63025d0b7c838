"""A building's materials and sections, with their bars."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

from structsolve.inputs.catalogue import catalogue_section
from structsolve.inputs.item import Item
from structsolve.inputs.sections import read_section
from structsolve.model import units as u
from structsolve.model.building import Bars, section_sizes
from structsolve.model.material import Material
from structsolve.model.section import Section

CONCRETE_DENSITY = 2400.0  # kg/m³
CONCRETE_SHAPES = ("rectangle", "circle", "tee")
STEEL_SHAPES = ("i", "box", "tube", "rectangle", "circle", "tee")
_COVER = 0.05  # m
_MOST_STEEL = 0.10  # of the gross area
_SIZES = (1e-3, 20.0)  # m


@dataclass(frozen=True, eq=False)
class Design:
    """A section with what it is made of. A wall's section lacks its length until the wall is placed."""

    section: Section
    material: int
    bars: Bars | None
    is_wall: bool = False


class Designs:
    """The materials and sections of one file."""

    def __init__(self, materials: Item, sections: Item | None) -> None:
        self.materials = tuple(_material(name, item) for name, item in materials.entries().items())
        self._material_index = {material.name: index for index, material in enumerate(self.materials)}
        entries = sections.entries() if sections else {}
        self._named = {name: self._design(name, item) for name, item in entries.items()}

    def find(self, item: Item, *, wall: bool = False) -> Design:
        """Return the section that an item names, from the file or the catalogue."""
        name = item.text()
        if name not in self._named and catalogue_section(name):
            self._named[name] = self._design(name, item)
        design = item.lookup(self._named, "section")
        if design.is_wall != wall:
            needed = "a `thickness` and no shape" if wall else "a `shape`"
            raise item.error(f"This section does not suit the part. Name one with {needed}.")
        return design

    def material(self, named: Item | None, owner: Item, kind: str) -> int:
        """Return the index of a named material, or else of the file's only material of a kind."""
        if named is not None:
            return named.lookup(self._material_index, "material")
        found = [index for index, material in enumerate(self.materials) if material.kind == kind]
        if len(found) != 1:
            raise owner.error(
                f"The file has {len(found)} materials of type {kind}, so one must be named. "
                "Define the section with a `material` key."
            )
        return found[0]

    def _design(self, name: str, item: Item) -> Design:
        if item.is_text:
            return Design(read_section(name, item), self.material(None, item, "steel"), None)
        is_wall = item.get("thickness") is not None and item.get("shape") is None
        if is_wall:
            thickness = item.fields(("thickness",), ("material", "bars"))["thickness"]
            section = Section(name, "rectangle", {"b": 1.0, "h": thickness.number(u.LENGTH, positive=True)})
        elif item.get("catalogue"):
            section = read_section(name, item.fields(("catalogue",), ("material",))["catalogue"])
        elif item.get("shape") is None:
            raise item.error("Fibres need a real shape. Give `shape`, `catalogue`, or a wall's `thickness`.")
        else:
            section = read_section(name, item, extra=("material", "bars"))
        _check_sizes(section, item)
        bars = item.get("bars")
        material = self.material(item.get("material"), item, "concrete" if bars or is_wall else "steel")
        concrete = self.materials[material].kind == "concrete"
        shapes = CONCRETE_SHAPES if concrete else STEEL_SHAPES
        if section.shape not in shapes:
            raise item.error(f"A section of this material needs one of the shapes {', '.join(shapes)}.")
        if concrete and bars is None:
            raise item.error("Concrete carries no tension here, so it needs bars. Add `bars: {ratio: 0.01}`.")
        if not concrete and (bars or is_wall):
            raise item.error("Walls, and sections with bars, are of concrete. Name a concrete `material`.")
        return Design(section, material, self._bars(bars, section, is_wall) if bars else None, is_wall)

    def _bars(self, item: Item, section: Section, is_wall: bool) -> Bars:
        layered = section.shape != "circle" and not is_wall
        fields = item.fields((), ("material", "cover", "ratio", *(("top", "bottom") if layered else ())))
        material = self.material(fields.get("material"), item, "steel")
        if self.materials[material].kind != "steel":
            raise item.error("Bars are of steel. Name a material of `type: steel`.")
        across = ("h",) if is_wall else ("d", "h", "tw" if section.shape == "tee" else "b")
        thinnest = min(size for key, size in section_sizes(section).items() if key in across)
        cover = min(_COVER, thinnest / 4)
        if "cover" in fields:
            cover = fields["cover"].number(u.LENGTH, positive=True, maximum=0.45 * thinnest)
        if ("top" in fields) != ("bottom" in fields) or not fields.keys() & {"ratio", "top"}:
            raise item.error(f"Give the bars as a `ratio`{', or as `top` and `bottom`' * layered}.")
        amounts = {
            key: fields[key].number(u.NUMBER if key == "ratio" else u.AREA, positive=True)
            for key in ("ratio", "top", "bottom")
            if key in fields
        }
        bars = Bars(material, cover, **amounts)
        share = bars.ratio + (bars.top + bars.bottom) / section.properties().area
        if not 1e-4 <= share <= _MOST_STEEL:
            raise item.error(
                f"These bars are {share:.3%} of the section, outside 0.01% to {_MOST_STEEL:.0%}. "
                "Write 2% as `ratio: 0.02`, and areas with their unit, like `18 cm2`."
            )
        return bars


def wall_design(design: Design, length: float) -> Design:
    """Return a wall's design at its length in m."""
    section = design.section
    return replace(design, section=replace(section, dimensions={**section.dimensions, "b": length}))


def _check_sizes(section: Section, item: Item) -> None:
    if not section.is_uniform:
        raise item.error("A building's members are prismatic. Give one number for each dimension.")
    for key, size in section_sizes(section).items():
        if key != "r" and not _SIZES[0] <= size <= _SIZES[1]:
            raise item.error(f"A size of {size:g} m is outside 1 mm to 20 m. Check the file's units.")


def _material(name: str, item: Item) -> Material:
    named = item.get("type")
    if named is None:
        raise item.error("The key 'type' is missing. Add `type: concrete` or `type: steel`.")
    kind = named.keyword(("concrete", "steel"))
    concrete = kind == "concrete"
    strength_key, own_key = ("fc", "confinement") if concrete else ("fy", "hardening")
    fields = item.fields(("type", strength_key), ("E", "nu", "density", own_key))

    def optional(key: str, default: float, low: float, high: float) -> float:
        return fields[key].number(minimum=low, maximum=high) if key in fields else default

    strength = fields[strength_key].number(u.STRESS, positive=True, unit_required=True)
    if not 1e6 <= strength <= (250e6 if concrete else 3e9):
        raise fields[strength_key].error(
            f"No {kind} has a strength of {strength / 1e6:g} MPa. Check the unit."
        )
    modulus = 4700e6 * math.sqrt(strength / 1e6) if concrete else 200e9  # ACI 318
    if "E" in fields:
        modulus = fields["E"].number(u.STRESS, positive=True)
        if not 1e-4 <= strength / modulus <= (0.004 if concrete else 0.02):
            raise fields["E"].error(
                f"E is {modulus / 1e9:g} GPa, which does not fit the strength. Give it with its unit."
            )
    density = CONCRETE_DENSITY if concrete else 7850.0
    if "density" in fields:
        density = fields["density"].number(u.DENSITY, minimum=0, maximum=30_000, unit_required=True)
    return Material(
        name,
        modulus,
        modulus / (2 + 2 * optional("nu", 0.2 if concrete else 0.3, 0, 0.5)),
        density,
        strength=strength,
        kind=kind,
        hardening=None if concrete else optional("hardening", 0.01, 1e-4, 0.5),
        confinement=optional("confinement", 1.2, 1, 2.5) if concrete else None,
    )
