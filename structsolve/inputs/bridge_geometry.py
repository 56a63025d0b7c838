"""A truss given as nodes and members, checked to be one connected frame."""

from __future__ import annotations

import numpy as np

from structsolve.inputs.item import Item
from structsolve.model import units as u
from structsolve.model.bridge import MAX_JOINTS, MAX_MEMBERS, Truss
from structsolve.model.errors import listing, quoted

_TOUCHING = 1e-4
"""Points closer than this share of the truss's size are in one place."""


def read_nodes_and_members(nodes: Item, members: Item) -> tuple[Truss, list[dict[str, Item]]]:
    """Return the truss, and each member's keys."""
    node_items, member_items = nodes.entries(), members.entries()
    for item, count, least, most in (
        (nodes, len(node_items), 3, MAX_JOINTS),
        (members, len(member_items), 2, MAX_MEMBERS),
    ):
        if not least <= count <= most:
            raise item.error(f"A truss has from {least} to {most} of these, not {count}.")
    points = [[value.number(u.LENGTH) for value in item.items(2)] for item in node_items.values()]
    index = {name: place for place, name in enumerate(node_items)}
    fields = [
        {"nodes": item} if item.is_list else item.fields(("nodes",), ("strands", "group"))
        for item in member_items.values()
    ]
    ends = [[end.lookup(index, "node") for end in member["nodes"].items(2)] for member in fields]
    truss = Truss(tuple(node_items), np.array(points), tuple(member_items), np.array(ends, dtype=np.intp))
    _check_joints(truss, list(node_items.values()))
    _check_members(truss, list(member_items.values()))
    _check_connected(truss, members)
    return truss, fields


def read_joints(item: Item, truss: Truss) -> tuple[int, ...]:
    """Return the indices of one joint or a list of them."""
    index = {name: place for place, name in enumerate(truss.node_names)}
    joints = tuple(name.lookup(index, "node") for name in item.one_or_many())
    if not joints or len(set(joints)) < len(joints):
        raise item.error("Name at least one joint here, and each only once.")
    return joints


def _check_joints(truss: Truss, items: list[Item]) -> None:
    gaps = np.linalg.norm(truss.nodes[:, None] - truss.nodes, axis=2)
    for later, earlier in np.argwhere(np.tril(gaps <= _TOUCHING * gaps.max(), -1))[:1]:
        raise items[later].error(f"This is where {quoted(truss.node_names[earlier])} is. Remove or move one.")
    for unused in np.setdiff1d(np.arange(len(items)), truss.members)[:1]:
        raise items[unused].error("No member ends at this joint. Connect it, or remove it.")


def _check_members(truss: Truss, items: list[Item]) -> None:
    seen: dict[frozenset[int], str] = {}
    for item, name, ends in zip(items, truss.member_names, truss.members.tolist(), strict=True):
        if ends[0] == ends[1]:
            raise item.error("Both ends are the same joint. Name two joints.")
        if seen.setdefault(frozenset(ends), name) != name:
            twin = quoted(seen[frozenset(ends)])
            raise item.error(f"{twin} joins the same two joints. Keep one, with the strands of both.")

    offsets = truss.nodes[None] - truss.nodes[truss.members[:, 0], None]
    vectors = truss.vectors[:, None]
    along = ((offsets * vectors).sum(axis=2) / truss.lengths[:, None] ** 2).clip(0, 1)
    gaps = np.linalg.norm(offsets - along[..., None] * vectors, axis=2)
    np.put_along_axis(gaps, truss.members, np.inf, axis=1)
    for member, joint in np.argwhere(gaps <= _TOUCHING * np.ptp(truss.nodes, axis=0).max())[:1]:
        name = quoted(truss.node_names[joint])
        raise items[member].error(f"This member passes through the joint {name}. Split it there.")


def _check_connected(truss: Truss, item: Item) -> None:
    reached = np.arange(len(truss.nodes)) == 0
    for _ in truss.nodes:
        reached[truss.members[reached[truss.members].any(axis=1)]] = True
    if not reached.all():
        loose = listing(name for name, joined in zip(truss.node_names, reached, strict=True) if not joined)
        raise item.error(f"No member joins {loose} to {quoted(truss.node_names[0])}. Add the missing ones.")
