"""The outline of a plane truss: its ends, its chords and where a midspan load hangs."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

# Joints read from a picture are never exactly above one another.
_SAME_STATION = 0.02


def end_joints(nodes: NDArray[np.float64]) -> tuple[int, ...]:
    """Return the lowest joint at the left end and at the right end."""
    if len(nodes) < 2:
        return ()
    x, y = nodes.T
    slack = _SAME_STATION * np.ptp(x)
    ends = (x <= x.min() + slack, x >= x.max() - slack)
    return tuple(int(np.argmin(np.where(end, y, np.inf))) for end in ends)


def outline(nodes: NDArray[np.float64], members: NDArray[np.intp]) -> list[tuple[int, int]]:
    """Walk anticlockwise round the outside of a truss.

    Returns:
        For each step, the joint that it leaves and the member that it follows.
    """
    if not len(members):
        return []
    points = nodes.tolist()
    exits: dict[int, list[tuple[float, int, int]]] = {}
    for member, (first, second) in enumerate(members.tolist()):
        for here, there in ((first, second), (second, first)):
            (x0, y0), (x1, y1) = points[here], points[there]
            exits.setdefault(here, []).append((math.atan2(y1 - y0, x1 - x0), there, member))

    joint = min(exits, key=points.__getitem__)
    behind = math.pi
    steps: dict[tuple[int, int], None] = {}
    while True:
        # The sharpest right turn keeps the outside on the right. Going back is the last resort.
        _, there, member = min(exits[joint], key=lambda way: (way[0] - behind - 1e-9) % math.tau)
        step = (joint, member)
        if step in steps:
            return list(steps)
        steps[step] = None
        (x0, y0), (x1, y1) = points[joint], points[there]
        joint, behind = there, math.atan2(y0 - y1, x0 - x1)


def member_groups(
    nodes: NDArray[np.float64], members: NDArray[np.intp], supports: Sequence[int]
) -> tuple[str, ...]:
    """Name each member `bottom` or `top` on the outline between the supports, or else `web`."""
    groups = ["web"] * len(members)
    steps = outline(nodes, members)
    walked = [joint for joint, _ in steps]
    if not steps or not supports:
        return tuple(groups)

    def place_of(support: int) -> int:
        return int(np.argmin(np.linalg.norm(nodes[walked] - nodes[support], axis=1)))

    by_station = sorted(supports, key=lambda joint: nodes[joint, 0])
    left, right = place_of(by_station[0]), place_of(by_station[-1])
    for place, (_, member) in enumerate(steps):
        below = (place - left) % len(steps) < (right - left) % len(steps)
        groups[member] = "bottom" if below else "top"
    return tuple(groups)


def midspan_shares(
    nodes: NDArray[np.float64], members: NDArray[np.intp], supports: Sequence[int]
) -> NDArray[np.float64]:
    """Share a unit load at midspan between the nearest deck joints, by the lever rule.

    The deck is the chord that lies nearer the level of the supports. Supports take no share,
    since that part of the load would never reach the truss.

    Returns:
        Each joint's share; all zero if no joint lies between the supports.
    """
    x, y = nodes.T
    left, right = x[list(supports)].min(), x[list(supports)].max()
    slack = _SAME_STATION * (right - left)
    between = np.setdiff1d(np.flatnonzero((x > left + slack) & (x < right - slack)), supports)
    shares = np.zeros(len(nodes))
    if not len(between):
        return shares

    groups = np.array(member_groups(nodes, members, supports))
    chords = [np.intersect1d(members[groups == name], between) for name in ("bottom", "top")]
    level = y[list(supports)].mean()
    deck = min(
        (chord for chord in chords if len(chord)),
        key=lambda chord: np.abs(y[chord] - level).mean(),
        default=between,
    )
    deck = deck[np.argsort(x[deck])]
    for joint, indicator in zip(deck, np.eye(len(deck)), strict=True):
        shares[joint] = round(np.interp((left + right) / 2, x[deck], indicator), 12)
    return shares
