"""A building file as a `Structure`. docs/buildings.md describes the format."""

from __future__ import annotations

import math
from dataclasses import replace
from pathlib import Path

import numpy as np

from structsolve.inputs.building_layout import MAX_JOINTS, Layout, Lines, Part, read_angle, read_ends
from structsolve.inputs.building_plan import MAX_EXTENT, Plan, coordinate
from structsolve.inputs.building_sections import Design, Designs
from structsolve.inputs.building_storeys import StoreyReader, brace_design, is_restrained, list_storeys
from structsolve.inputs.building_weights import weigh
from structsolve.inputs.document import COMMON_KEYS, load_document
from structsolve.inputs.item import Item
from structsolve.model import units as u
from structsolve.model.building import BEAM, BRACE, COLUMN, KINDS, TOLERANCE, Building, Walls
from structsolve.model.errors import NoAnswerError, quoted, suggestion
from structsolve.model.structure import Members, Nodes, Structure, Supports

REQUIRED_KEYS = ("materials", "storeys")
OPTIONAL_KEYS = (
    *COMMON_KEYS,
    "sections",
    "grid",
    "nodes",
    "members",
    "supports",
    "damping",
    "collapse_drift",
)
SUPPORTS = {"fixed": [math.inf] * 6, "pinned": [math.inf] * 3 + [0.0, 0.0, math.inf]}

Place = tuple[float, float, float]


def load_building(path: Path | str) -> Structure:
    """Read a building file."""
    return read_building(load_document(Path(path)))


def read_building(root: Item) -> Structure:
    """Expand a building document into joints, members, walls, slabs, masses and gravity loads."""
    if root.get("storeys") is None and root.get("loads") is not None:
        raise root.error("This is a frame, with no `storeys`. Solve it with `structsolve frame`.")
    fields = root.fields(REQUIRED_KEYS, OPTIONAL_KEYS)
    designs = Designs(fields["materials"], fields.get("sections"))
    plan = Plan(fields.get("grid"))
    places = _named_nodes(fields.get("nodes"), plan)
    storeys, levels = list_storeys(fields["storeys"])
    layout = Layout(plan, levels)
    for level, storey in enumerate(storeys, 1):
        StoreyReader(storey, level, layout, designs).place()
    for name, item in (fields["members"].entries() if "members" in fields else {}).items():
        layout.add(_explicit_member(name, item, layout, places, designs))
    if not layout.members and not layout.walls:
        raise fields["storeys"].error("The building has no members. Give each storey `columns` or `walls`.")

    xyz = np.array(layout.xyz)
    lines = Lines(xyz)
    members, walls = layout.divided_members(lines), list(layout.walls.values())
    supports = _supports(fields.get("supports"), layout, places)
    _check_standing(layout, members + walls, supports, lines)
    weights = weigh(layout, members, designs.materials, lines)
    for floor, storey in enumerate(storeys):
        if floor + 1 not in layout.level or not weights.floors.inertia[floor] > 1e-9:
            raise storey.error(f"Floor {floor + 1} has no joints or no mass. Give it members and a `slab`.")

    used: dict[tuple, tuple[int, Design]] = {}

    def section_indices(parts: list[Part]) -> np.ndarray:
        keys = [(part.design.section.name, *part.design.section.dimensions.values()) for part in parts]
        pairs = zip(keys, parts, strict=True)
        return np.array([used.setdefault(key, (len(used), part.design))[0] for key, part in pairs], int)

    def table(parts: list[Part], corners: int) -> tuple[tuple[str, ...], np.ndarray, np.ndarray, np.ndarray]:
        nodes = np.array([part.nodes for part in parts], int).reshape(-1, corners)
        materials = np.array([part.design.material for part in parts], int)
        return tuple(part.name for part in parts), nodes, section_indices(parts), materials

    ends = np.array([member.ends for member in members]).reshape(-1, 2)
    member_table = Members(*table(members, 2), ends, np.zeros(len(members)))
    wall_table = Walls(*table(walls, 4))
    building = Building(
        floors=weights.floors,
        walls=wall_table,
        slabs=tuple(layout.slabs),
        node_floor=np.maximum(np.array(layout.level) - 1, -1),
        node_load=weights.node_load,
        member_kind=np.array([member.kind for member in members], int),
        member_angle=np.array([member.angle for member in members]),
        member_load=weights.member_load,
        member_restrained=np.array([member.restrained for member in members], bool),
        bars=tuple(design.bars for _, design in used.values()),
        column_lines=_column_lines(layout, [part for part in members if part.kind == COLUMN] + walls),
        damping=_ratio(fields.get("damping"), 0.05, 0.0, 0.3),
        collapse_drift=_ratio(fields.get("collapse_drift"), 0.10, 0.005, 0.2),
    )
    return Structure(
        fields["title"].text() if "title" in fields else Path(root.source.name).stem,
        root.source.units or u.Units(),
        Nodes(tuple(layout.names), xyz),
        member_table,
        tuple(design.section for _, design in used.values()),
        designs.materials,
        supports,
        building=building,
    )


def _ratio(item: Item | None, default: float, low: float, high: float) -> float:
    value = default if item is None else item.number()
    if item is not None and not low <= value <= high:
        raise item.error(f"This is a ratio from {low:g} to {high:g}. Write {default:.0%} as {default:g}.")
    return value


def _named_nodes(item: Item | None, plan: Plan) -> dict[str, Place]:
    """Add nodes with two coordinates to the plan, and return those with three."""
    places = {}
    entries = item.entries() if item else {}
    if item and len(entries) > MAX_JOINTS:
        raise item.error(f"A building is limited to {MAX_JOINTS:,} joints.")
    for name, node in entries.items():
        if name in plan.points or "@" in name:
            raise node.error("This name belongs to the grid, or holds an @. Choose another.")
        values = node.items()
        if len(values) not in (2, 3):
            raise node.error("Give [x, y] for a point in plan, or [x, y, z] for one joint.")
        x, y = map(coordinate, values[:2])
        if len(values) == 2:
            plan.points[name] = (x, y)
        else:
            places[name] = (x, y, values[2].number(u.LENGTH, minimum=0, maximum=MAX_EXTENT))
    return places


def _joint(name: str, item: Item, layout: Layout, places: dict[str, Place]) -> int:
    """Return the joint with a name of its own, or one such as A1@2: point A1 on floor 2."""
    if name in places:
        return layout.joint_at(name, places[name], item)
    point, _, level = name.partition("@")
    top = len(layout.levels) - 1
    if point not in layout.plan.points:
        raise item.error(
            f"There is no joint {quoted(name)}. {suggestion(point, [*places, *layout.plan.points])}"
        )
    if level not in map(str, range(top + 1)):
        raise item.error(f"Give the level after the point, from {point}@0 at the ground to {point}@{top}.")
    return layout.joint(point, int(level), item)


def _explicit_member(
    name: str, item: Item, layout: Layout, places: dict[str, Place], designs: Designs
) -> Part:
    layout.spend(4, item)
    nodes = item.get("nodes")
    if nodes is None:
        raise item.error("The key 'nodes' is missing. Add it, like `nodes: [A1@1, B2@1]`.")
    first, second = (_joint(end.text(), end, layout, places) for end in nodes.items(2))
    in_floor = layout.level[first] == layout.level[second] > 0
    named = item.get("type")
    kind = KINDS.index(named.keyword(KINDS)) if named else BEAM if in_floor else COLUMN
    if (kind == BEAM) != in_floor:
        raise item.error("A member that lies in a floor is a beam, and no other is. Remove its `type`.")
    own_keys = {COLUMN: ("ends", "angle"), BEAM: ("ends", "load"), BRACE: ("buckling",)}[kind]
    fields = item.fields(("nodes", "section"), ("type", *own_keys))
    design = brace_design(fields["section"], designs) if kind == BRACE else designs.find(fields["section"])
    member = Part(name, kind, (first, second), design, item)
    if kind == BRACE:
        return replace(member, ends=(0.0, 0.0), restrained=is_restrained(fields.get("buckling")))
    load = fields["load"].number(u.LINE_LOAD, minimum=0, maximum=1e7) if "load" in fields else 0.0
    return replace(
        member, ends=read_ends(fields.get("ends")), angle=read_angle(fields.get("angle")), load=load
    )


def _supports(item: Item | None, layout: Layout, places: dict[str, Place]) -> Supports:
    """Return a support under every joint on the ground, and under those that the file names."""
    usual = item.keyword(SUPPORTS) if item and item.is_text else "fixed"
    held = {node: usual for node, level in enumerate(layout.level) if level == 0}
    for name, support in (item.entries() if item and not item.is_text else {}).items():
        known = len(layout.names)
        node = _joint(f"{name}@0" if name in layout.plan.points else name, support, layout, places)
        if node >= known or layout.level[node] > 0:
            raise support.error("A support goes under a member's end, off the floors. Check the joint.")
        held[node] = support.keyword(SUPPORTS)
    stiffness = np.array([SUPPORTS[kind] for kind in held.values()]).reshape(-1, 6)
    return Supports(np.array(list(held), int), stiffness, np.zeros(len(held)))


def _check_standing(layout: Layout, parts: list[Part], supports: Supports, lines: Lines) -> None:
    """Refuse a joint that no chain of members or walls joins to a support."""
    neighbours: list[list[int]] = [[] for _ in layout.names]
    for part in parts:
        joined = part.nodes
        if len(joined) == 4:
            joined = lines.joints_along(*joined[:2]) + lines.joints_along(*joined[2:])
        for node in joined[1:]:
            neighbours[joined[0]].append(node)
            neighbours[node].append(joined[0])
    queue = supports.nodes.tolist()
    reached = set(queue)
    for node in queue:
        fresh = set(neighbours[node]) - reached
        reached |= fresh
        queue += fresh
    for node, item in enumerate(layout.origin):
        if node not in reached:
            problem = f"Nothing carries joint {quoted(layout.names[node])}. Add a column or a beam under it."
            raise NoAnswerError(problem, file=item.source.name, line=item.line, item=item.path)


def _column_lines(layout: Layout, uprights: list[Part]) -> tuple[np.ndarray, ...]:
    """Return the plan positions of each storey's columns and wall ends, or else of its floor's joints."""
    xyz, level = np.array(layout.xyz), np.array(layout.level)
    # A wall's corners 0 and 1 lie below 3 and 2, so reversing any part's nodes pairs its feet and heads.
    ends = np.array(
        [pair for part in uprights for pair in zip(part.nodes, part.nodes[::-1], strict=True)], int
    )
    heights = xyz[ends.reshape(-1, 2), 2]
    lines = []
    for storey in range(len(layout.levels) - 1):
        low, high = layout.levels[storey] + TOLERANCE, layout.levels[storey + 1] - TOLERANCE
        within = ends.reshape(-1, 2)[(heights.max(axis=1) > low) & (heights.min(axis=1) < high), 0]
        lines.append(np.unique(xyz[within if len(within) else level == storey + 1, :2], axis=0))
    return tuple(lines)
