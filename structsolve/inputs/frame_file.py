"""A frame file to a `Structure`. docs/frame-file.md describes the format."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from structsolve.inputs.document import COMMON_KEYS
from structsolve.inputs.frame_loads import read_loads
from structsolve.inputs.frame_members import read_materials, read_members
from structsolve.inputs.frame_studies import read_influence, read_patterns, read_trains
from structsolve.inputs.frame_training import read_training
from structsolve.inputs.item import Item
from structsolve.model import units as u
from structsolve.model.errors import quoted
from structsolve.model.structure import PLANE, Analysis, Nodes, Structure, Supports

REQUIRED = ("materials", "nodes", "members")
OPTIONAL = (
    *COMMON_KEYS,
    *("sections", "supports", "loads", "combinations", "masses", "analysis"),
    *("influence", "moving", "patterns", "training", "identify"),
)
MAX_MODES = 100
NAMED_SUPPORTS = {
    "fixed": (math.inf, math.inf, math.inf),
    "pinned": (math.inf, math.inf, 0.0),
    "roller": (0.0, math.inf, 0.0),
}
_STIFFNESSES = {"x": u.LINE_LOAD, "y": u.LINE_LOAD, "rz": u.MOMENT}
_OTHER_FILES = {
    "storeys": "a building, for `structsolve seismic`",
    "strands": "a bridge, for `structsolve bridge`",
}


def read_frame(root: Item) -> Structure:
    """Return the frame in a parsed document, or raise an `InputError` that says what is wrong and where."""
    for key, kind in _OTHER_FILES.items():
        if (found := root.get(key)) is not None:
            raise found.error(f"This file describes {kind}.")
    top = root.fields(REQUIRED, OPTIONAL)
    analysis = _read_analysis(top.get("analysis"))
    entries = top["nodes"].entries()
    index = {name: number for number, name in enumerate(entries)}
    places = [[value.number(u.LENGTH) for value in node.items(2)] for node in entries.values()]
    nodes = Nodes(tuple(entries), np.pad(np.array(places).reshape(-1, 2), ((0, 0), (0, 1))))
    materials = read_materials(top["materials"])
    members, sections = read_members(top, nodes, index, materials, analysis.shear_deformation)
    for node in np.flatnonzero(np.bincount(members.nodes.ravel(), minlength=len(index)) == 0)[:1]:
        raise entries[nodes.names[node]].error("No member ends at this node. Connect it or remove it.")
    structure = Structure(
        title=top["title"].text() if "title" in top else "",
        units=root.source.units or u.Units(),
        nodes=nodes,
        members=members,
        sections=sections,
        materials=tuple(materials.values()),
        supports=_read_supports(top.get("supports"), index),
        masses=_read_masses(top["masses"], index) if "masses" in top else None,
    )
    structure = replace(structure, loads=read_loads(top, structure))
    if "influence" in top:
        analysis = replace(analysis, influence=read_influence(top["influence"], structure))
    if "moving" in top:
        analysis = replace(analysis, trains=read_trains(top["moving"], structure))
    if "patterns" in top:
        analysis = replace(analysis, patterns=read_patterns(top["patterns"], structure))
    if "training" in top:
        analysis = replace(analysis, training=read_training(top["training"]))
    structure = replace(structure, analysis=analysis)
    _check_request(root, top, structure)
    return structure


def _check_request(root: Item, top: dict[str, Item], structure: Structure) -> None:
    analysis = structure.analysis
    for key in ("influence", "moving", "patterns"):
        if key in top and analysis.order == 2:
            raise top[key].error(
                "This adds up load effects, which holds in first order only. Use `order: 1`."
            )
    if analysis.modes and structure.masses is None and not structure.member_material("density").any():
        raise top["analysis"].error("Natural modes need mass. Give the material a density, or add `masses`.")
    if analysis.buckling and not structure.loads.cases:
        raise top["analysis"].error("A buckling factor scales a load case. Add `loads`.")
    if not (structure.loads.cases or analysis.modes or analysis.influence or analysis.trains):
        raise root.error("There is nothing to compute. Add `loads`, or `analysis: {modes: 3}`.")


def _read_analysis(item: Item | None) -> Analysis:
    fields = item.fields((), ("order", "shear_deformation", "buckling", "modes")) if item else {}
    return Analysis(
        order=fields["order"].integer(1, 2) if "order" in fields else 1,
        shear_deformation="shear_deformation" in fields and fields["shear_deformation"].flag(),
        buckling=fields["buckling"].integer(0, MAX_MODES) if "buckling" in fields else 0,
        modes=fields["modes"].integer(0, MAX_MODES) if "modes" in fields else 0,
    )


def _named_nodes(item: Item | None, index: dict[str, int]) -> list[tuple[int, Item]]:
    entries = item.entries() if item else {}
    return [(value.key_as_value().lookup(index, "node"), value) for value in entries.values()]


def _read_supports(item: Item | None, index: dict[str, int]) -> Supports:
    held = _named_nodes(item, index)
    stiffness, angles = np.zeros((len(held), 6)), np.zeros(len(held))
    for row, (_, support) in enumerate(held):
        if support.is_list:
            raise support.error(
                "Write fixed, pinned, roller, or a mapping like {x: free, y: fixed, rz: 500}."
            )
        if support.is_text:
            stiffness[row, PLANE] = NAMED_SUPPORTS[support.keyword(NAMED_SUPPORTS)]
            continue
        fields = support.fields((), (*_STIFFNESSES, "angle"))
        stiffness[row, PLANE] = [
            _restraint(fields[key], dimension) if key in fields else 0.0
            for key, dimension in _STIFFNESSES.items()
        ]
        if "angle" in fields:
            angles[row] = math.radians(fields["angle"].degrees())
    return Supports(np.array([node for node, _ in held], int), stiffness, angles)


def _restraint(item: Item, dimension: u.Dimension) -> float:
    text = item.text().strip()
    if text[:1].isalpha() or not text:
        return math.inf if item.keyword(("fixed", "free")) == "fixed" else 0.0
    if text.replace(".", "", 1).isdecimal() and float(text) in (0, 1):
        raise item.error(
            f"A bare {quoted(text)} could be a flag or a stiffness. Write fixed or free, or give the "
            "stiffness its unit."
        )
    return item.number(dimension, minimum=0)


def _read_masses(item: Item, index: dict[str, int]) -> np.ndarray:
    masses = np.zeros((len(index), 6))
    for node, mass in _named_nodes(item, index):
        fields = mass.fields((), ("x", "y")) if mass.is_mapping else {"x": mass, "y": mass}
        for key, value in fields.items():
            masses[node, "xy".index(key)] = value.number(u.MASS, minimum=0, unit_required=True)
    return masses
