"""A frame file's materials, sections and members."""

from __future__ import annotations

import math

import numpy as np

from structsolve.inputs.catalogue import catalogue_names, catalogue_section
from structsolve.inputs.item import Item
from structsolve.inputs.sections import check_section, read_section
from structsolve.model import units as u
from structsolve.model.errors import quoted, suggestion
from structsolve.model.formula import Formula
from structsolve.model.material import Material
from structsolve.model.section import Section
from structsolve.model.structure import Members, Nodes

MAX_MEMBERS = 200_000
MAX_ZONES = 100
MEMBER_KEYS = ("material", "ends", "foundation", "stiffness_loss")
END_KINDS = {"rigid": math.inf, "hinge": 0.0}
_CHECKED_AT = np.linspace(0, 1, 129)[:, None]


def read_materials(item: Item) -> dict[str, Material]:
    materials = {name: _read_material(name, value) for name, value in item.entries().items()}
    if not materials:
        raise item.error("Add a material, like `steel: {E: 210 GPa}`.")
    return materials


def _read_material(name: str, item: Item) -> Material:
    fields = item.fields(("E",), ("nu", "G", "density", "alpha"))
    elastic = fields["E"].number(u.STRESS, positive=True, minimum=1e-30)
    shear = fields["G"].number(u.STRESS, positive=True, minimum=1e-30) if "G" in fields else None
    if "nu" in fields:
        from_poisson = elastic / (2 + 2 * fields["nu"].number(minimum=-0.99, maximum=0.5))
        if shear is not None and not math.isclose(shear, from_poisson, rel_tol=0.02):
            raise fields["G"].error("G and nu disagree. Keep one of them.")
        shear = shear or from_poisson
    density = (
        fields["density"].number(u.DENSITY, minimum=0, unit_required=True) if "density" in fields else None
    )
    return Material(name, elastic, shear, density, fields["alpha"].number() if "alpha" in fields else None)


def read_members(
    top: dict[str, Item],
    nodes: Nodes,
    node_index: dict[str, int],
    materials: dict[str, Material],
    sheared: bool,
) -> tuple[Members, tuple[Section, ...]]:
    """Return the members, and the sections that the file defines or that they name."""
    entries = top["members"].entries()
    if not 0 < len(entries) <= MAX_MEMBERS:
        raise top["members"].error(f"A frame needs between 1 and {MAX_MEMBERS:,} members.")
    origins = list(top["sections"].entries().values()) if "sections" in top else []
    sections = [read_section(str(item.key), item) for item in origins]
    section_index = {section.name: number for number, section in enumerate(sections)}
    material_index = {name: number for number, name in enumerate(materials)}

    def section_of(item: Item) -> int:
        if item.is_text and item.value in section_index:
            return section_index[item.value]
        if item.is_text and catalogue_section(item.value) is None:
            advice = suggestion(item.value, [*section_index, *catalogue_names()])
            raise item.error(f"There is no section {quoted(item.value)}. {advice}")
        sections.append(read_section(item.value if item.is_text else item.path, item))
        origins.append(item)
        return section_index.setdefault(sections[-1].name, len(sections) - 1)

    rows, losses = [], {}
    ends, foundation = np.full((len(entries), 2), np.inf), np.zeros(len(entries))
    for row, member in enumerate(entries.values()):
        fields = member.fields(("nodes", "section"), MEMBER_KEYS)
        first, second = (node.lookup(node_index, "node") for node in fields["nodes"].items(2))
        if "material" not in fields and len(materials) > 1:
            raise member.error(f"The key 'material' is missing. {suggestion('', materials)}")
        material = fields["material"].lookup(material_index, "material") if "material" in fields else 0
        rows.append((first, second, section_of(fields["section"]), material))
        if "ends" in fields:
            ends[row] = _ends(fields["ends"])
        if "foundation" in fields:
            foundation[row] = fields["foundation"].number(u.STRESS, minimum=0)
        if "stiffness_loss" in fields:
            losses[row] = _losses(fields["stiffness_loss"])
    table = np.array(rows)
    members = Members(tuple(entries), table[:, :2].copy(), table[:, 2], table[:, 3], ends, foundation, losses)

    lengths = np.linalg.norm(np.subtract(*nodes.xyz[members.nodes.T]), axis=1)
    for row in np.flatnonzero(lengths <= max(1e-12 * np.abs(nodes.xyz).max(), 1e-30))[:1]:
        raise entries[members.names[row]].error(
            "Its two nodes are at the same place. Check their coordinates."
        )
    used = set(members.section.tolist())
    for number, (section, item) in enumerate(zip(sections, origins, strict=True)):
        if number in used and any(isinstance(profile, Formula) for profile in section.dimensions.values()):
            own = np.unique(lengths[members.section == number])
            check_section(section, item, _CHECKED_AT * own, own)
        if sheared and number in used and section.shape == "given" and "shear_area" not in section.dimensions:
            raise item.error("Shear deformation needs this section's shear_area. Add it.")
    for number in np.unique(members.material) if sheared else ():
        if list(materials.values())[number].shear_modulus is None:
            item = list(top["materials"].entries().values())[number]
            raise item.error("Shear deformation needs this material's nu or G. Add one.")
    return members, tuple(sections)


def _ends(item: Item) -> list[float]:
    typed = [end.text().strip() for end in item.items(2)]
    if "1" in typed and set(typed) <= {"0", "1"}:
        raise item.error("These look like flags. Write rigid or hinge, or give each stiffness its unit.")
    return [
        END_KINDS[end.keyword(END_KINDS)] if text[:1].isalpha() else end.number(u.MOMENT, minimum=0)
        for end, text in zip(item.value, typed, strict=True)
    ]


def _losses(item: Item) -> tuple[float, ...]:
    zones = item.one_or_many()
    if not 0 < len(zones) <= MAX_ZONES:
        raise item.error(f"Give a loss for each of 1 to {MAX_ZONES} equal zones, like [0, 0.3, 0].")
    return tuple(zone.number(minimum=-10, maximum=0.999999) for zone in zones)
