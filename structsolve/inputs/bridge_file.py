"""The bridge file: a named truss or any nodes and members, with strands, bracing, glue and supports."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from structsolve.inputs.bridge_geometry import read_joints, read_nodes_and_members
from structsolve.inputs.bridge_material import read_glue, read_material
from structsolve.inputs.document import COMMON_KEYS, parse_document
from structsolve.inputs.files import read_bytes
from structsolve.inputs.item import Item
from structsolve.model import units as u
from structsolve.model.bridge import BRACING_LAYOUTS, MAX_STRANDS, SPAN_LIMITS, UNKNOWN_STRANDS, Bridge, Truss
from structsolve.model.bridge_frame import load_shares
from structsolve.model.bridge_outline import end_joints, member_groups
from structsolve.model.bridge_trusses import PANEL_LIMITS, TRUSS_TYPES, named_truss
from structsolve.model.errors import quoted, suggestion

MAX_MEGABYTES = 1
_KEYS = ("material", "glue", "bracing", "span", "truss", "nodes", "members", "supports", "load_at")
_GROUPS = ("top", "bottom", "web", "bracing")
_HEIGHT_OVER_SPAN = (0.005, 5.0)


def read_bridge(path: Path) -> Bridge:
    """Read a bridge file. Its span, width and strands may be unknown."""
    return parse_bridge(read_bytes(path, MAX_MEGABYTES), str(path))


def parse_bridge(data: bytes, name: str) -> Bridge:
    """Do the same for text in memory. `name` stands for the file in messages."""
    root = parse_document(data, name)
    fields = root.fields(required=("width", "strands"), optional=(*COMMON_KEYS, *_KEYS))
    truss, named_groups, members = _truss(root, fields)
    supports = read_joints(fields["supports"], truss) if "supports" in fields else end_joints(truss.nodes)
    implied = named_groups or member_groups(truss.nodes, truss.members, supports)
    groups = tuple(
        _group(member["group"]) if "group" in member else group
        for member, group in zip(members, implied, strict=True)
    )
    *strands, bracing_strands = _strand_counts(fields["strands"], (*groups, "bracing"), [*members, {}])
    span = fields.get("span")
    bridge = Bridge(
        truss=truss,
        groups=groups,
        strands=np.array(strands),
        bracing_strands=bracing_strands,
        width=None if fields["width"].is_keyword("unknown") else read_width(fields["width"]),
        supports=supports,
        load_at=read_joints(fields["load_at"], truss) if "load_at" in fields else (),
        to_scale=span is None,
        bracing=fields["bracing"].keyword(BRACING_LAYOUTS) if "bracing" in fields else "diagonal",
        strand=read_material(fields.get("material")),
        glue=read_glue(fields.get("glue")),
        title=fields["title"].text() if "title" in fields else "",
    )
    _check_standing(bridge, fields)
    return bridge if span is None or span.is_keyword("unknown") else bridge.with_span(read_span(span))


def read_span(item: Item) -> float:
    """Read a span, in m."""
    return item.number(u.LENGTH, minimum=SPAN_LIMITS[0], maximum=SPAN_LIMITS[1])


def read_width(item: Item) -> float:
    """Read the distance between the trusses, in m."""
    return item.number(u.LENGTH, minimum=SPAN_LIMITS[0] / 10, maximum=SPAN_LIMITS[1])


def read_strands(item: Item) -> int:
    """Read a known number of strands."""
    return item.integer(1, MAX_STRANDS)


def read_named_truss(fields: Mapping[str, Item]) -> tuple[str, float, float, int]:
    """Read `type`, `span`, `height` and `panels`."""
    span = read_span(fields["span"])
    lowest, highest = (ratio * span for ratio in _HEIGHT_OVER_SPAN)
    height = fields["height"].number(u.LENGTH, minimum=lowest, maximum=highest)
    return fields["type"].keyword(TRUSS_TYPES), span, height, fields["panels"].integer(*PANEL_LIMITS)


def _truss(root: Item, fields: Mapping[str, Item]) -> tuple[Truss, tuple[str, ...], list[dict[str, Item]]]:
    """Return the truss, its members' groups if it is a named one, and each member's own keys."""
    if "truss" not in fields:
        if "nodes" not in fields or "members" not in fields:
            raise root.error(
                "The shape is missing. Add `truss: {type: warren, span: 500, height: 120, panels: 5}`, "
                "or both `nodes` and `members`."
            )
        truss, members = read_nodes_and_members(fields["nodes"], fields["members"])
        return truss, (), members
    if "nodes" in fields:
        raise fields["nodes"].error("A named truss brings its own nodes. Keep `truss` or `nodes`.")
    truss, groups = named_truss(
        *read_named_truss(fields["truss"].fields(("type", "span", "height", "panels")))
    )
    changed = fields["members"].entries() if "members" in fields else {}
    for name, item in changed.items():
        if name not in truss.member_names:
            raise item.error(
                f"This truss has no member {quoted(name)}. {suggestion(name, truss.member_names)}"
            )
    own = {name: item.fields(optional=("strands", "group")) for name, item in changed.items()}
    return truss, groups, [own.get(name, {}) for name in truss.member_names]


def _group(item: Item) -> str:
    if item.is_keyword("bracing"):
        raise item.error("`bracing` stands for the members between the trusses. Name this group otherwise.")
    return _group_name(item.text())


def _group_name(text: str) -> str:
    return text.casefold() if text.casefold() in _GROUPS else text


def _strand_counts(item: Item, groups: tuple[str, ...], members: list[dict[str, Item]]) -> list[int]:
    """Return each member's count: its own, or else its group's, or else the one for all."""

    def count(value: Item) -> int:
        return UNKNOWN_STRANDS if value.is_keyword("unknown") else read_strands(value)

    by_group: dict[str, int] = {}
    if item.is_mapping:
        known = dict.fromkeys((*_GROUPS, *groups))
        for key, value in item.entries().items():
            if _group_name(key) not in known:
                raise value.error(f"No member is in a group {quoted(key)}. {suggestion(key, known)}")
            if _group_name(key) in by_group:
                raise value.error(f"The group {quoted(key)} is given twice. Keep one.")
            by_group[_group_name(key)] = count(value)
    else:
        by_group = dict.fromkeys(groups, count(item))
    for group, member in zip(groups, members, strict=True):
        if "strands" not in member and group not in by_group:
            raise item.error(f"The group {quoted(group)} has no strand count. Add one.")
    return [
        count(member["strands"]) if "strands" in member else by_group[group]
        for group, member in zip(groups, members, strict=True)
    ]


def _check_standing(bridge: Bridge, fields: Mapping[str, Item]) -> None:
    """Check that the bridge has a span and a place for the load."""
    shape = fields.get("truss") or fields["nodes"]
    if bridge.span <= 1e-3 * np.ptp(bridge.truss.nodes, axis=0).max():
        raise fields.get("supports", shape).error("A bridge needs two supports, a span apart. Name them.")
    if bridge.to_scale and not SPAN_LIMITS[0] <= bridge.span <= SPAN_LIMITS[1]:
        raise shape.error(
            f"The span is {bridge.span:g} m, and must be from {SPAN_LIMITS[0]:g} to {SPAN_LIMITS[1]:g} m. "
            "Check `units`, or add `span` to scale the nodes."
        )
    if set(bridge.load_at) & set(bridge.supports):
        raise fields["load_at"].error("A load on a support never reaches the bridge. Name another joint.")
    if not load_shares(bridge).any():
        raise shape.error("No joint lies between the supports to take the load. Add one, or give `load_at`.")
