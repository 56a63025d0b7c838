"""Write a bridge as the YAML file that `bridge predict` reads."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence

from structsolve.model.bridge import UNKNOWN_STRANDS, Bridge, Glue, Strand
from structsolve.model.bridge_outline import member_groups

_MM = 1e3
_UNSCALED_SPAN = 1000.0
_PLAIN_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]+|[A-Za-z]")
_YAML_WORDS = {"null", "true", "false", "yes", "no", "on", "off"}


def bridge_yaml(bridge: Bridge, *, comment: str = "") -> str:
    """Return the text of a bridge file, in mm and N. Whatever is not known reads `unknown`."""
    lines = [f"# {_printable(line)}".rstrip() for line in comment.splitlines()]
    lines.append("version: 1")
    if bridge.title:
        lines.append(f"title: {_quoted(bridge.title)}")
    lines.append("units: {length: mm, force: N}")
    if not bridge.to_scale:
        lines.append("span: unknown  # between the supports; the nodes are scaled to it")
    width = "unknown" if bridge.width is None else _number(bridge.width * _MM)
    lines.append(f"width: {width}  # between the two trusses")
    lines += _making(bridge)

    usual = _group_counts(bridge)
    if any(usual.values()):
        counts = ", ".join(f"{_name(group)}: {_count(count)}" for group, count in usual.items())
        lines.append(f"strands: {{{counts}}}")
    else:
        lines.append("strands: unknown  # one count, or {top: 10, bottom: 4, web: 4, bracing: 2}")
    lines += _nodes(bridge) + _members(bridge, usual)
    for key, joints in (("supports", bridge.supports), ("load_at", bridge.load_at)):
        if joints:
            lines.append(f"{key}: {_joint_list(bridge, joints)}")
    return "\n".join(lines) + "\n"


def _making(bridge: Bridge) -> list[str]:
    """The material, the glue and the bracing layout, where they are not the defaults."""
    lines = []
    strand, glue = bridge.strand, bridge.glue
    if strand != Strand():
        lines += [
            "material:",
            f"  diameter: {_number(strand.diameter * _MM)}",
            f"  E: {_number(strand.elastic_modulus / 1e9)} GPa",
            f"  strength: {_number(strand.strength / 1e6)} MPa",
            f"  density: {_number(strand.density)} kg/m3",
            f"  nu: {_number(strand.poisson_ratio)}",
            f"  length: {_number(strand.length * _MM)}",
        ]
    if glue != Glue():
        amount = f"fraction: {_number(glue.fraction)}"
        if glue.mass is not None:
            amount = f"mass: {_number(glue.mass * 1e3)} g"
        if glue.joint_strength is not None:
            amount += f", joint_strength: {_number(glue.joint_strength)}"
        lines.append(f"glue: {{{amount}, workmanship: {glue.workmanship}}}")
    if bridge.bracing != "diagonal":
        lines.append(f"bracing: {bridge.bracing}")
    return lines


def _group_counts(bridge: Bridge) -> dict[str, int]:
    """Each group's most common strand count; members that differ state their own."""
    found: dict[str, list[int]] = {}
    for group, count in zip(bridge.groups, bridge.strands.tolist(), strict=True):
        found.setdefault(group, []).append(count)
    usual = {group: max(counts, key=counts.count) for group, counts in found.items()}
    return usual | {"bracing": bridge.bracing_strands}


def _nodes(bridge: Bridge) -> list[str]:
    truss = bridge.truss
    if bridge.to_scale:
        points = (truss.nodes * _MM).round(7)
    else:
        points = (truss.nodes * _UNSCALED_SPAN / (bridge.span or 1.0)).round(1)
    return ["nodes:" if len(points) else "nodes: {}"] + [
        f"  {_name(name)}: [{_number(x)}, {_number(y)}]"
        for name, (x, y) in zip(truss.node_names, points, strict=True)
    ]


def _members(bridge: Bridge, usual: dict[str, int]) -> list[str]:
    truss = bridge.truss
    implied = member_groups(truss.nodes, truss.members, bridge.supports)
    lines = ["members:" if len(truss.members) else "members: {}"]
    for index, name in enumerate(truss.member_names):
        group, count = bridge.groups[index], int(bridge.strands[index])
        entry = f"nodes: {_joint_list(bridge, truss.members[index].tolist())}"
        if group != implied[index]:
            entry += f", group: {_name(group)}"
        if count != usual[group]:
            entry += f", strands: {_count(count)}"
        lines.append(f"  {_name(name)}: {{{entry}}}")
    return lines


def _joint_list(bridge: Bridge, joints: Sequence[int]) -> str:
    return f"[{', '.join(_name(bridge.truss.node_names[joint]) for joint in joints)}]"


def _count(count: int) -> str:
    return "unknown" if count == UNKNOWN_STRANDS else str(count)


def _number(value: float) -> str:
    return f"{value + 0.0:.12g}"


def _name(name: str) -> str:
    is_plain = _PLAIN_NAME.fullmatch(name) and name.lower() not in _YAML_WORDS
    return name if is_plain else _quoted(name)


def _quoted(text: str) -> str:
    return json.dumps(_printable(text), ensure_ascii=False)


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)
