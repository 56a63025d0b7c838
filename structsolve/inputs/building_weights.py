"""Gravity loads and floor masses, from the parts of a building."""

from __future__ import annotations

import math
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from structsolve.inputs.building_layout import Layout, Lines, Part
from structsolve.model.building import BEAM, Floors
from structsolve.model.material import Material
from structsolve.model.units import GRAVITY

Point = tuple[float, float]


class Weights(NamedTuple):
    """Downward loads on joints in N and along members in N/m, and the floors that hold their mass."""

    node_load: np.ndarray
    member_load: np.ndarray
    floors: Floors


def weigh(layout: Layout, members: list[Part], materials: tuple[Material, ...], lines: Lines) -> Weights:
    """Return the loads and masses.

    Each point of a slab bears on its panel's nearest edge, and an edge spreads its share evenly over the
    beams under it, or else over its joints. Mass between two floors is shared by the lever rule.
    """
    xyz = layout.xyz
    node_load, member_load = np.zeros(len(xyz)), np.zeros(len(members))
    lumps: list[tuple[float, ...]] = []  # weight, x, y, z and the square of the lump's own gyration radius

    def lump_along(weight: float, first: int, second: int) -> None:
        (ax, ay, z), (bx, by, _) = xyz[first], xyz[second]
        lumps.append((weight, (ax + bx) / 2, (ay + by) / 2, z, ((bx - ax) ** 2 + (by - ay) ** 2) / 12))

    def line_weight(part: Part) -> float:
        return (
            part.design.section.properties().area * (materials[part.design.material].density or 0) * GRAVITY
        )

    for index, member in enumerate(members):
        per_length = line_weight(member) + member.load
        weight = per_length * math.dist(*(xyz[node] for node in member.nodes))
        if member.kind == BEAM:
            member_load[index] = per_length
            lump_along(weight, *member.nodes)
        else:
            for node in member.nodes:
                node_load[node] += weight / 2
                lump_along(weight / 2, node, node)
    for wall in layout.walls.values():
        weight = line_weight(wall) * math.dist(xyz[wall.nodes[0]], xyz[wall.nodes[3]])
        node_load[list(wall.nodes)] += weight / 4
        lump_along(weight / 2, *wall.nodes[:2])
        lump_along(weight / 2, *wall.nodes[2:])

    beams = {frozenset(part.nodes): index for index, part in enumerate(members) if part.kind == BEAM}
    for slab in layout.slabs:
        pressure = slab.thickness * slab.density * GRAVITY + slab.load
        x, y, z = xyz[slab.nodes[0]]
        corners = tuple((round(xyz[node][0] - x, 9), round(xyz[node][1] - y, 9)) for node in slab.nodes)
        area, centre, gyration, tributary = _panel(corners)
        lumps.append((pressure * area, x + centre[0], y + centre[1], z, gyration))
        for edge, share in zip(pairwise((*slab.nodes, slab.nodes[0])), tributary, strict=True):
            per_length = pressure * share / math.dist(xyz[edge[0]], xyz[edge[1]])
            for span in pairwise(lines.joints_along(*edge)):
                if frozenset(span) in beams:
                    member_load[beams[frozenset(span)]] += per_length
                else:
                    node_load[list(span)] += per_length * math.dist(xyz[span[0]], xyz[span[1]]) / 2
    return Weights(node_load, member_load, _floors(np.array(layout.levels), np.array(lumps)))


def _floors(levels: np.ndarray, lumps: np.ndarray) -> Floors:
    weight, plan, z, gyration = lumps[:, 0], lumps[:, 1:3], lumps[:, 3], lumps[:, 4]
    mass, centre, inertia = (
        np.zeros(len(levels) - 1),
        np.zeros((len(levels) - 1, 2)),
        np.zeros(len(levels) - 1),
    )
    for floor, unit in enumerate(np.eye(len(levels))[1:]):
        masses = weight / GRAVITY * np.interp(z, levels, unit)
        mass[floor] = masses.sum()
        if mass[floor]:
            centre[floor] = masses @ plan / mass[floor]
            inertia[floor] = masses @ (gyration + ((plan - centre[floor]) ** 2).sum(axis=1))
    return Floors(levels[1:], centre, mass, inertia)


@lru_cache(maxsize=4096)
def _panel(corners: tuple[Point, ...]) -> tuple[float, Point, float, tuple[float, ...]]:
    """Return a convex panel's area, centroid, squared gyration radius, and the area nearest to each edge."""
    start, end, wedges = _wedges(np.array(corners))
    area = wedges.sum()
    centre = wedges @ (start + end) / (3 * area)
    polar = wedges @ (start**2 + start * end + end**2).sum(axis=1) / 6
    inward = (end - start) @ [[0, 1], [-1, 0]] / np.linalg.norm(end - start, axis=1)[:, None]
    distances = np.column_stack([inward, -(inward * start).sum(axis=1)])  # from each edge, on (x, y, 1)
    tributary = []
    for own in distances:
        region = start
        for other in distances:
            region = _clipped(region, other - own)
        tributary.append(_wedges(region)[2].sum())
    # Edges in one straight line claim the same region, which they share by length.
    lengths = np.linalg.norm(end - start, axis=1)
    in_line = np.abs(distances[:, None] - distances).max(axis=2) < 1e-7
    shares = np.array(tributary) * lengths / (in_line @ lengths)
    return area, tuple(centre), polar / area - centre @ centre, tuple(shares)


def _wedges(corners: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each edge's two ends, and the signed area of its triangle with the origin."""
    ends = np.roll(corners, -1, axis=0)
    return corners, ends, (corners[:, 0] * ends[:, 1] - corners[:, 1] * ends[:, 0]) / 2


def _clipped(corners: np.ndarray, line: np.ndarray) -> np.ndarray:
    """Return the part of a convex polygon where line · (x, y, 1) is not negative."""
    if np.abs(line).max() < 1e-7:
        return corners
    side = corners @ line[:2] + line[2]
    kept = []
    for index in range(len(corners)):
        before, here = side[index - 1], side[index]
        if (before < 0) != (here < 0):
            kept.append(corners[index] + here / (here - before) * (corners[index - 1] - corners[index]))
        if here >= 0:
            kept.append(corners[index])
    return np.reshape(kept, (-1, 2))
