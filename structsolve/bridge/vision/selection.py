"""Choose the truss that best explains the evidence, as a small integer program."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import coo_array
from scipy.special import expit, logit

from structsolve.bridge.vision.evidence import Evidence, Joints
from structsolve.bridge.vision.geometry import as_complex, crossings, largest_part, member_axes
from structsolve.bridge.vision.symmetry import find_mirror, partners
from structsolve.model.truss_picture import transformed

_MOST_BARS = 260
_MEMBER_BIAS = 0.7
_JOINT_BIAS = -0.3
_CROSSING_COST = 1.0
_MIRROR_WEIGHT = 0.5
_MIRROR_CAP = 1.5
_CLOSEUP_WEIGHT = 0.5
_CLOSEUP_CAP = 2.0
_LEAST_ANGLE = np.radians(5)
_SLIVER = 0.06  # of a bar's length
_STRAIGHT = np.radians(173)

Check = Callable[[np.ndarray], np.ndarray]
"""A second opinion: the log odds (m,) that a member runs along each bar (m, 2, 2)."""


@dataclass(frozen=True)
class Graph:
    """A truss in the picture.

    Attributes:
        joints: Positions (n, 2) in pixels.
        twins: Offsets (n, 2) from each joint to the far truss.
        members: Joint pairs (m, 2).
        support: How strongly the picture shows each member (m,), from 0 to 1.
    """

    joints: np.ndarray
    twins: np.ndarray
    members: np.ndarray
    support: np.ndarray


def select_truss(evidence: Evidence, check: Check) -> Graph:
    """Return the likeliest truss. If it is nearly symmetric, each half then lends evidence to the other."""
    joints = evidence.joints
    first = _best(evidence, check, joints, None)
    mirror = find_mirror(first.joints, first.members) if len(first.members) >= 5 else None
    if mirror is None:
        return first
    # A joint that the picture hides on one side becomes a candidate through its partner.
    images = transformed(mirror, first.joints)
    unseen = abs(as_complex(images)[:, None] - as_complex(joints.positions)).min(1) > 1.5 * evidence.cell
    joints = Joints(
        np.vstack([joints.positions, images[unseen]]),
        np.append(joints.probability, np.full(unseen.sum(), 0.05)),
        np.vstack([joints.twins, np.full((unseen.sum(), 2), np.nan)]),
    )
    return _best(evidence, check, joints, partners(joints.positions, mirror, 1.5 * evidence.cell))


def _support(evidence: Evidence, check: Check, bars: np.ndarray) -> np.ndarray:
    """A member must show along all its length, so the weakest stretch counts as much as the mean."""
    profile = np.sort(evidence.along(bars), axis=1)
    support = (profile.mean(1) + profile[:, :4].mean(1)) / 2
    open_ = np.argsort(-support)[: min(_MOST_BARS, int((support > 0.025).sum()))]
    if len(open_):
        opinion = (_CLOSEUP_WEIGHT * check(bars[open_])).clip(-_CLOSEUP_CAP, _CLOSEUP_CAP)
        support[open_] = expit(logit(support[open_].clip(max=0.99)) + opinion)
    return support


def _best(evidence: Evidence, check: Check, joints: Joints, partner: np.ndarray | None) -> Graph:
    points, count = joints.positions, len(joints.positions)
    bars = np.column_stack(np.triu_indices(count, 1))
    bars = bars[abs(np.diff(as_complex(points[bars]))[:, 0]) > 1.5 * evidence.cell]
    # Every two joints of a long chord are joined in the picture, and such bars would crowd out the web.
    bars = bars[_runs_through(points, bars, evidence.cell)[:, joints.probability > 0.5].sum(axis=1) < 2]
    gains = logit(_support(evidence, check, points[bars]).clip(0.01, 0.98)) + _MEMBER_BIAS
    joint_gains = logit(joints.probability.clip(0.02, 0.95)) + _JOINT_BIAS
    if partner is not None:
        table = np.full((count + 1, count + 1), -1.0)
        table[bars[:, 0], bars[:, 1]] = table[bars[:, 1], bars[:, 0]] = gains
        gains = gains + (_MIRROR_WEIGHT * table[tuple(partner[bars].T)]).clip(-_MIRROR_CAP, _MIRROR_CAP)
        joint_gains = joint_gains + _MIRROR_WEIGHT * np.append(joint_gains, -2.0)[partner]
    likely = np.argsort(-gains)[: min(_MOST_BARS, int((gains > -2.5).sum()))]
    bars, gains = bars[likely], gains[likely]
    if len(bars):
        # Weighted by length, or else splitting a member at a false joint would count it twice.
        lengths = abs(np.diff(as_complex(points[bars]))[:, 0])
        gains = gains * (lengths / np.median(lengths[: max(3, (gains > 0).sum())])).clip(0.2, 2) ** 0.7
        bars = bars[_solve(points, joint_gains, bars, gains, evidence.cell)]
    bars = _merge_straight(points, bars[largest_part(count, bars)])
    used, members = np.unique(bars, return_inverse=True)
    support = _support(evidence, check, points[bars])
    return Graph(points[used], joints.twins[used], members.reshape(-1, 2), support)


def _runs_through(points: np.ndarray, bars: np.ndarray, cell: float) -> np.ndarray:
    """Return (bars, points): whether each bar passes each point between its own ends."""
    share, across = member_axes(points, bars, points)
    # The picture cannot tell a gently arched pair of members from the straight bar under them.
    sliver = _SLIVER * abs(np.diff(as_complex(points[bars]))) * 4 * share * (1 - share)
    return (abs(share - 0.5) < 0.48) & (abs(across) < np.maximum(1.1 * cell, sliver))


def _solve(
    points: np.ndarray, joint_gains: np.ndarray, bars: np.ndarray, gains: np.ndarray, cell: float
) -> np.ndarray:
    """Return which bars to keep, for the largest sum of gains less a cost for each crossing.

    A kept bar needs both its joints, and a kept joint two bars. None runs through a joint or along another.
    """
    first_joint, first_crossing = len(bars), len(bars) + len(points)
    rows: list[tuple[dict[int, float], float]] = []  # coefficients by variable, and the sum's upper bound
    for joint, point in enumerate(as_complex(points)):
        meeting, end = np.nonzero(bars == joint)
        variable = first_joint + joint
        rows.append(({variable: 2, **dict.fromkeys(meeting, -1)}, 0))
        ways = as_complex(points[bars[meeting, 1 - end]]) - point
        for way in ways:
            turns = np.angle(ways / way)
            rows.append(
                ({variable: -1, **dict.fromkeys(meeting[(turns > -1e-9) & (turns < _LEAST_ANGLE)], 1)}, 0)
            )
    for bar, joint in np.argwhere(_runs_through(points, bars, cell)):
        rows.append(({bar: 1, first_joint + joint: 1}, 1))
    for i, j in np.argwhere(np.triu(abs(as_complex(points)[:, None] - as_complex(points)) < 2 * cell, 1)):
        rows.append(({first_joint + i: 1, first_joint + j: 1}, 1))
    crossed = np.argwhere(np.triu(crossings(points, bars)))
    rows += [({a: 1, b: 1, first_crossing + index: -1}, 1) for index, (a, b) in enumerate(crossed)]

    costs = np.concatenate([-gains, -joint_gains, np.full(len(crossed), _CROSSING_COST)])
    row, column, value = zip(
        *((r, c, v) for r, (terms, _) in enumerate(rows) for c, v in terms.items()), strict=True
    )
    result = milp(
        costs,
        constraints=LinearConstraint(
            coo_array((value, (row, column)), (len(rows), len(costs))), ub=[bound for _, bound in rows]
        ),
        integrality=np.arange(len(costs)) < first_crossing,
        bounds=Bounds(0, 1),
        options={"node_limit": 20, "mip_rel_gap": 0.002},
    )
    return gains > 0 if result.x is None else result.x[:first_joint] > 0.5


def _merge_straight(points: np.ndarray, bars: np.ndarray) -> np.ndarray:
    """Join two members in line whose joint has no other: the bridge has no hinge there."""
    z = as_complex(points)
    for joint in np.unique(bars):
        meeting, end = np.nonzero(bars == joint)
        others = bars[meeting, 1 - end]
        if (
            len(others) == 2
            and abs(np.angle((z[others[0]] - z[joint]) / (z[others[1]] - z[joint]))) > _STRAIGHT
        ):
            bars = np.unique(np.vstack([np.delete(bars, meeting, axis=0), np.sort(others)]), axis=0)
    return bars
