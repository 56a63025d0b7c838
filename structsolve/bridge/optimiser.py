"""Whole strands for each member, and the height, for the most load under a mass limit.

The search is an iterated greedy one. It sizes the members by hand rules at several heights. Then, over and
over, it takes some strands away, moves the height a little, and gives strands to whatever fails first in the
3D frame until the mass is spent. The result is the best design found, and is not proven to be the best.
"""

from __future__ import annotations

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from structsolve.bridge.as_built import WORKMANSHIP
from structsolve.bridge.capacity import Capacity, capacity
from structsolve.model.bridge import MAX_STRANDS, Bridge, impossibility
from structsolve.model.bridge_frame import LOAD_CASE, Skeleton, load_shares, skeleton_of
from structsolve.model.errors import NoAnswerError
from structsolve.model.report import Progress

HEIGHTS = (0.04, 0.75)
"""The range searched unless another is given, in spans."""

_FIRST_HEIGHTS = 7
_ANALYSES = 3000
_USUAL_MEMBERS = 80  # in 3D; a larger bridge gets fewer analyses, since each takes longer
_TOLERANCE = 4e-3
_FIXITY = 1.8  # a rigid-jointed strut's buckling load over its Euler load
_MIRROR_TOLERANCE = 0.015  # of the span
_STEP = 0.04
_SETBACK = 0.03  # the share of the load that a move may lose at first and still be kept


class _Design(NamedTuple):
    """A load in N, a height in m, and the strands of each set of members that share a count."""

    load: float
    height: float
    counts: np.ndarray


def optimise(
    bridge: Bridge,
    max_mass: float,
    heights: tuple[float, float],
    *,
    as_built: bool = False,
    effort: float = 1.0,
    seed: int = 0,
    progress: Progress | None = None,
) -> Bridge:
    """Return the strongest design found. A bridge within the limits never comes back weaker.

    Args:
        max_mass: With the glue, kg.
        heights: The least and the greatest, m.
        as_built: Aim at a build of middling workmanship, in place of a perfect one.
        effort: Scales the number of analyses.

    Raises:
        NoAnswerError: No design within the limits carries its own weight.
    """
    search = _Search(bridge, max_mass, heights, as_built, np.random.default_rng(seed))
    firsts = np.geomspace(*heights, _FIRST_HEIGHTS) if heights[0] < heights[1] else heights[:1]
    starts = [search.grown(height, search.by_hand(height)) for height in firsts]
    best = current = max(starts, key=lambda design: design.load)
    budget = math.ceil(
        effort * _ANALYSES * min(1.0, _USUAL_MEMBERS / len(skeleton_of(bridge).lengths)) ** 0.7
    )
    while best.load >= 0 and search.analyses < budget:
        left = 1 - search.analyses / budget
        trial = search.grown(*search.shaken(current, left))
        if trial.load >= best.load * (1 - _SETBACK * left):
            current = trial
        best = max(best, trial, key=lambda design: design.load)
        if progress:
            progress(min(search.analyses, budget), budget)

    found = [search.bridge(best.height, best.counts)] if best.load > 0 else []
    if heights[0] <= bridge.height <= heights[1] and skeleton_of(bridge).mass(bridge) <= max_mass:
        found.insert(0, bridge)
    loads = [search.analyse(design, skeleton_of(design), tolerance=1e-7).failure.load for design in found]
    if not any(loads):
        raise NoAnswerError(
            f"No design of this shape weighs {max_mass * 1e3:.4g} g or less and carries its own weight. "
            "Allow more mass, or use fewer members."
        )
    return found[int(np.argmax(loads))]


def mirror_sets(bridge: Bridge) -> np.ndarray:
    """Number the truss's members and then the bracing. Under a central load, mirror images share one."""
    truss = bridge.truss
    ends = truss.nodes[list(bridge.supports), 0]
    mirrored = truss.nodes * (-1, 1) + (ends.min() + ends.max(), 0)
    gaps = np.linalg.norm(mirrored[:, None] - truss.nodes, axis=2)
    twin, shares = gaps.argmin(axis=1), load_shares(bridge)
    sets = np.arange(len(truss.members) + 1)
    if gaps.min(axis=1).max() < _MIRROR_TOLERANCE * bridge.span and np.allclose(
        shares, shares[twin], atol=0.1
    ):
        index = {frozenset(pair): member for member, pair in enumerate(truss.members.tolist())}
        for member, pair in enumerate(twin[truss.members].tolist()):
            sets[member] = min(member, index.get(frozenset(pair), member))
    return np.unique(sets, return_inverse=True)[1]


class _Search:
    """The moves of the search, and a count of the analyses that they have used."""

    def __init__(
        self,
        start: Bridge,
        max_mass: float,
        heights: tuple[float, float],
        as_built: bool,
        random: np.random.Generator,
    ) -> None:
        self._start, self._heights, self._random = start, heights, random
        skill = WORKMANSHIP[start.glue.workmanship]
        self._gluing, self._joints = (
            (sum(skill.gluing) / 2, sum(skill.joints) / 2) if as_built else (1.0, 1.0)
        )
        self._sets = mirror_sets(start)
        self._set_of = self._sets[skeleton_of(start).owners]
        glue, strand = start.glue, start.strand
        strand_mass = max_mass / (1 + glue.fraction) if glue.mass is None else max_mass - glue.mass
        # The margin keeps the rounded numbers of a written file within the limit.
        self._allowance = strand_mass / (strand.area * strand.density) * (1 - 1e-7)
        self.analyses = 0

    def bridge(self, height: float, counts: np.ndarray) -> Bridge:
        start = self._start
        shaped = start if height == start.height else start.with_height(height)
        return replace(shaped, strands=counts[self._sets[:-1]], bracing_strands=int(counts[self._sets[-1]]))

    def analyse(self, bridge: Bridge, skeleton: Skeleton, tolerance: float = _TOLERANCE) -> Capacity:
        self.analyses += 1
        return capacity(
            bridge,
            skeleton,
            gluing=self._gluing,
            joint_efficiency=self._joints,
            tolerance=tolerance,
            governing_only=True,
        )

    def _layout(self, height: float) -> tuple[Skeleton, np.ndarray, np.ndarray]:
        """Return the skeleton, and for each set the metres that a strand costs and its most strands."""
        bridge = self.bridge(height, np.ones(self._sets.max() + 1, dtype=int))
        skeleton = skeleton_of(bridge)
        room = self._least(np.minimum(skeleton.lengths, bridge.width or 0.0))
        most = np.minimum((room / bridge.strand.diameter) ** 2, MAX_STRANDS).astype(int).clip(min=1)
        return skeleton, np.bincount(self._set_of, skeleton.lengths), most

    def _least(self, by_member: np.ndarray) -> np.ndarray:
        least = np.full(self._sets.max() + 1, np.inf)
        np.minimum.at(least, self._set_of, by_member)
        return least

    def by_hand(self, height: float) -> np.ndarray:
        """Size each member for its axial force, as a tie or an Euler strut, with nine tenths of the mass."""
        skeleton, costs, most = self._layout(height)
        strand, thin = self._start.strand, np.ones_like(most)
        single = self.analyse(self.bridge(height, thin), skeleton)
        force = single.statics.axial[LOAD_CASE]
        breaks = self._least(strand.strength * strand.area / np.abs(force).clip(min=1e-9))
        buckles = self._least(_FIXITY * single.frame.euler_loads / (-force).clip(min=1e-9))
        loads = np.geomspace(1e-2, 1e5, 1500)[:, None] * min(breaks.min(), buckles.min())
        needs = np.maximum(loads / breaks, (loads / buckles) ** (1 / (1 + self._gluing)))
        counts = np.ceil(needs).clip(1, most).astype(int)
        return counts[max(int((counts @ costs <= 0.9 * self._allowance).sum()) - 1, 0)]

    def shaken(self, design: _Design, left: float) -> tuple[float, np.ndarray]:
        """Return a nearby height and fewer strands. `left` is the share of the search still to come."""
        random, counts = self._random, design.counts.copy()
        height = design.height
        if random.random() < 0.5:
            height = round(height * math.exp(random.normal(0, 0.02 + 0.1 * left)), 3)
        chosen = random.random(len(counts)) < min(0.3, 4 / len(counts))
        counts[chosen] -= np.ceil(counts * random.uniform(0, 0.15, len(counts))).astype(int)[chosen]
        # Greedy growth never thickens a member for its neighbours' sake, so chance does.
        if random.random() < 0.4:
            counts[random.integers(len(counts))] += random.integers(1, 3)
        return float(np.clip(height, *self._heights)), counts.clip(min=1)

    def grown(self, height: float, counts: np.ndarray) -> _Design:
        """Add strands where the bridge fails until none fits; return the best design on the way.

        Its load is −1 if even single strands are too heavy or too thick.
        """
        skeleton, costs, most = self._layout(height)
        counts, best = np.minimum(counts, most), _Design(-1.0, height, counts)
        if costs.sum() > self._allowance or impossibility(self.bridge(height, np.ones_like(counts))):
            self.analyses += 1
            return best
        while counts @ costs > self._allowance:
            counts[self._random.choice(len(counts), p=(counts - 1) / (counts - 1).sum())] -= 1
        while True:
            limits = self.analyse(self.bridge(height, counts), skeleton)
            if limits.failure.load > best.load:
                best = _Design(limits.failure.load, height, counts.copy())
            spare = self._allowance - counts @ costs
            # A wide gap to the mass limit is closed in long strides, and the last of it strand by strand.
            stride = max(spare / self._allowance, _STEP) / 2
            affordable = (costs <= spare) & (counts < most)
            wanting = self._wanting(limits, counts * costs, affordable, stride)
            if not len(wanting):
                return best
            for index in wanting:
                more = min(
                    math.ceil(stride * counts[index]), most[index] - counts[index], spare // costs[index]
                )
                counts[index] += int(more)
                spare -= more * costs[index]

    def _wanting(
        self, limits: Capacity, sizes: np.ndarray, affordable: np.ndarray, stride: float
    ) -> np.ndarray:
        """Return the sets to thicken, neediest first; none if nothing affordable would help."""
        breaking = self._least(np.minimum(limits.breaking, limits.joints))
        if mode := limits.buckling:
            # A member stiffens a buckling mode in proportion to the energy that it stores in it.
            energy = mode.stretching + (1 + self._gluing) * (mode.bending + mode.bowing / 2)
            gains = np.bincount(self._set_of, energy) / sizes
            order = np.argsort(-gains)
            useful = order[affordable[order] & (gains[order] > 0.05 * gains.max())]
            return useful[gains[useful] >= (1 - 4 * stride) * gains[useful[:1]].sum()]
        order = np.argsort(breaking)
        near = order[breaking[order] <= (1 + stride) * breaking.min()]
        return near[affordable[near]] if affordable[order[0]] else order[:0]
