"""The joints and parts of a building, gathered while its file is read."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from structsolve.inputs.building_plan import Plan
from structsolve.inputs.building_sections import Design
from structsolve.inputs.item import Item
from structsolve.model.building import BRACE, TOLERANCE, Slab, joints_between

MAX_JOINTS = 15_000
MAX_PLACEMENTS = 400_000
_ENDS = {"rigid": math.inf, "hinge": 0.0}
# Sorting joints along this direction puts those on any straight line in one short run.
_SORTING = np.array([1.0, 0.013, 50.0])


@dataclass(frozen=True, eq=False)
class Part:
    """A member, or a wall with four nodes. `item` is the place in the file that asked for it.

    Attributes:
        angle: rad.
        load: N/m downward, on a beam.
    """

    name: str
    kind: int
    nodes: tuple[int, ...]
    design: Design
    item: Item
    ends: tuple[float, float] = (math.inf, math.inf)
    angle: float = 0.0
    load: float = 0.0
    restrained: bool = False


def read_ends(item: Item | None) -> tuple[float, float]:
    """Return the rotational stiffness of both ends, from one keyword or two."""
    if item is None:
        return math.inf, math.inf
    first, second = item.items(2) if item.is_list else (item, item)
    return _ENDS[first.keyword(_ENDS)], _ENDS[second.keyword(_ENDS)]


def read_angle(item: Item | None) -> float:
    """Return an angle in rad, from degrees."""
    return math.radians(item.number(minimum=-360, maximum=360)) if item else 0.0


class Layout:
    """Joints come into being when a part first uses them. Level 0 is the ground."""

    def __init__(self, plan: Plan, levels: list[float]) -> None:
        self.plan = plan
        self.levels = levels
        self.names: list[str] = []
        self.xyz: list[tuple[float, float, float]] = []
        self.level: list[int] = []
        self.origin: list[Item] = []
        self.members: dict[frozenset[int], Part] = {}
        self.walls: dict[frozenset[int], Part] = {}
        self.slabs: list[Slab] = []
        self._by_place: dict[tuple[int, ...], int] = {}
        self._by_point: dict[tuple[str, int], int] = {}
        self._placements = 0

    def spend(self, placements: int, item: Item) -> None:
        """Count parts as they are placed or replaced, so that no file can keep the reader busy for long."""
        self._placements += placements
        if self._placements > MAX_PLACEMENTS:
            raise item.error(f"A building is limited to {MAX_PLACEMENTS:,} placed parts. Model less of it.")

    def joint(self, point: str, level: int, item: Item) -> int:
        """Return the joint above a point in plan."""
        if (point, level) not in self._by_point:
            place = (*self.plan.points[point], self.levels[level])
            self._by_point[point, level] = self.joint_at(f"{point}@{level}", place, item)
        return self._by_point[point, level]

    def joint_at(self, name: str, xyz: tuple[float, float, float], item: Item) -> int:
        """Return the joint at a place, which keeps the first name that it was given."""
        level = next((k for k, z in enumerate(self.levels) if abs(z - xyz[2]) < TOLERANCE), -1)
        xyz = (xyz[0], xyz[1], self.levels[level]) if level >= 0 else xyz
        # The odd offset keeps round coordinates away from the boundary between two cells.
        place = tuple(math.floor(value / TOLERANCE + 0.4321) for value in xyz)
        if place not in self._by_place:
            if len(self.names) == MAX_JOINTS:
                raise item.error(f"A building is limited to {MAX_JOINTS:,} joints. Use a coarser grid.")
            self._by_place[place] = len(self.names)
            self.names.append(name)
            self.xyz.append(xyz)
            self.level.append(level)
            self.origin.append(item)
        return self._by_place[place]

    def add(self, member: Part) -> None:
        """Add a member. It replaces an earlier one between the same joints."""
        self.spend(1, member.item)
        if math.dist(*(self.xyz[node] for node in member.nodes)) < 10 * TOLERANCE:
            raise member.item.error(f"{member.name} has no length. Check its two joints.")
        self.members[frozenset(member.nodes)] = member

    def divided_members(self, lines: Lines) -> list[Part]:
        """Return the members, with beams and columns divided at every joint that lies on them."""
        divided: dict[frozenset[int], Part] = {}
        for member in self.members.values():
            chain = member.nodes if member.kind == BRACE else lines.joints_along(*member.nodes)
            self.spend(len(chain) - 2, member.item)
            for index, nodes in enumerate(pairwise(chain)):
                piece = member
                if len(chain) > 2:
                    start = member.ends[0] if index == 0 else math.inf
                    end = member.ends[1] if nodes[1] == chain[-1] else math.inf
                    piece = replace(member, name=f"{member.name}/{index + 1}", nodes=nodes, ends=(start, end))
                divided[frozenset(nodes)] = piece
        return list(divided.values())


class Lines:
    """Finds the joints on the straight line between two others."""

    def __init__(self, xyz: np.ndarray) -> None:
        self._xyz = xyz
        self._keys = xyz @ _SORTING
        self._order = np.argsort(self._keys)
        self._sorted = self._keys[self._order]
        self._known: dict[tuple[int, int], tuple[int, ...]] = {}

    def joints_along(self, first: int, second: int) -> tuple[int, ...]:
        """Return them in order, both ends included."""
        if first > second:
            return self.joints_along(second, first)[::-1]
        if (first, second) not in self._known:
            low, high = sorted((self._keys[first], self._keys[second]))
            start, stop = self._sorted.searchsorted((low - 0.1, high + 0.1))
            near = self._order[start:stop]
            self._known[first, second] = joints_between(self._xyz, first, second, near)
        return self._known[first, second]
