"""Random plane trusses of the kinds that people build and draw, on a span of 1."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.random import Generator
from scipy.spatial import Delaunay

Point = tuple[float, float]
Bar = tuple[Point, Point]

_CLOSEST_JOINTS = 0.035


@dataclass(frozen=True)
class Layout:
    """A plane truss.

    Attributes:
        points: Joints (n, 2), x from 0 to 1 and y up.
        members: Joint pairs (m, 2). Diagonals that cross share no joint.
        chord: Whether each member (m,) is a chord, which is often thicker than the web.
    """

    points: np.ndarray
    members: np.ndarray
    chord: np.ndarray


def random_layout(rng: Generator) -> Layout:
    """Return a girder, an arch with spokes, a roof truss, an irregular truss or an underslung one."""
    while True:
        family = _FAMILIES[rng.choice(len(_FAMILIES), p=[0.61, 0.16, 0.08, 0.11, 0.04])]
        layout = _join(*family(rng))
        gaps = np.linalg.norm(layout.points[:, None] - layout.points, axis=2) + np.eye(len(layout.points))
        if gaps.min() > _CLOSEST_JOINTS and len(layout.members) >= 5 and _sharpest_angle(layout) > 8:
            return layout


def _path(points: Iterable[Point]) -> list[Bar]:
    return list(pairwise(points))


def _sharpest_angle(layout: Layout) -> float:
    """Return the least angle between two members at one joint, in degrees."""
    ends = np.vstack([layout.members, layout.members[:, ::-1]])
    along = layout.points[ends[:, 1]] - layout.points[ends[:, 0]]
    along /= np.linalg.norm(along, axis=1, keepdims=True)
    cosines = np.triu(along @ along.T * (ends[:, :1] == ends[:, 0]), 1)
    return float(np.degrees(np.arccos(min(cosines.max(), 1.0))))


def _join(chords: list[Bar], web: list[Bar]) -> Layout:
    """Merge equal ends, split bars at the joints on them, and drop joints that nothing shows."""
    ends = np.round(np.array(chords + web).reshape(-1, 2) @ [1, 1j], 6)
    points, index = np.unique(ends, return_inverse=True)
    found: dict[frozenset[int], bool] = {}
    for number, (i, j) in enumerate(index.reshape(-1, 2).tolist()):
        if i != j:
            local = (points - points[i]) / (points[j] - points[i])
            on = np.flatnonzero((abs(local.imag) < 1e-4) & (abs(local.real - 0.5) < 0.5001))
            for pair in pairwise(on[np.argsort(local.real[on])].tolist()):
                found.setdefault(frozenset(pair), number < len(chords))
    for joint in range(len(points)):
        touching = [pair for pair in found if joint in pair]
        if len(touching) == 2:
            a, b = (touching[0] | touching[1]) - {joint}
            if abs(np.angle((points[a] - points[joint]) / (points[b] - points[joint]))) > 3.0:
                del found[touching[0]]
                found[frozenset((a, b))] = found.pop(touching[1])
    used, members = np.unique([sorted(pair) for pair in found], return_inverse=True)
    xy = np.column_stack([points.real, points.imag])[used]
    xy = (xy - [xy[:, 0].min(), 0]) / np.ptp(xy[:, 0])
    return Layout(xy, members.reshape(-1, 2), np.array(list(found.values())))


def _middle(a: Point, b: Point) -> Point:
    return (a[0] + b[0]) / 2, (a[1] + b[1]) / 2


def _profile(rng: Generator, x: np.ndarray) -> np.ndarray:
    """Return a chord's rise over x, at most 1: level, parabolic, pitched, round or a camelback."""
    u = abs(2 * x - 1)
    shapes = [np.ones_like(x), 1 - u**2, 1 - u, np.sqrt(1 - u**2), np.minimum(1, 1.9 * (1 - u))]
    floor = rng.choice([0, rng.uniform(0.2, 0.6)])
    return floor + (1 - floor) * shapes[rng.choice(5, p=[0.5, 0.24, 0.1, 0.08, 0.08])]


def _girder(rng: Generator) -> tuple[list[Bar], list[Bar]]:
    """Two chords with a Warren, Pratt, Howe, K, crossed, subdivided or open web."""
    kinds = ["warren", "posts", "pratt", "howe", "cross", "k", "open", "baltimore", "lattice", "mixed"]
    kind = rng.choice(kinds, p=[0.25, 0.13, 0.19, 0.17, 0.07, 0.04, 0.03, 0.03, 0.03, 0.06])
    panels = int(rng.choice([2, 4, 6, 8, 10, 12, 14, 16], p=[0.02, 0.15, 0.27, 0.25, 0.15, 0.1, 0.04, 0.02]))
    if kind in ("pratt", "howe", "cross", "mixed") and rng.random() < 0.2:
        panels += 1
    widths = np.ones(panels)
    if rng.random() < 0.22:
        widths = rng.uniform(0.7, 1.3, panels)
        widths = widths + widths[::-1]
    x = np.clip(np.append(0, np.cumsum(widths)) / widths.sum(), 0, 1)
    height = np.clip(rng.uniform(0.7, 2.3) / panels, 0.08, 0.45)
    upper, lower = height * _profile(rng, x), np.zeros_like(x)
    if rng.random() < 0.2:
        lower = _profile(rng, x)
        lower = (lower - lower[0]) * height * rng.choice([-rng.uniform(0.3, 1), rng.uniform(0.2, 0.7)])
        upper = upper + np.maximum(lower, 0) * rng.uniform(0.3, 1)
    sign = -1 if rng.random() < 0.1 else 1
    top, bottom = list(zip(x, sign * upper, strict=True)), list(zip(x, sign * lower, strict=True))
    if rng.random() < 0.82:
        top[0], top[-1] = bottom[0], bottom[-1]
    if kind == "warren":
        zigzag = [(top if i % 2 else bottom)[i] for i in range(panels + 1)]
        web = _path(zigzag) + ([(top[panels // 2], bottom[panels // 2])] if rng.random() < 0.08 else [])
        return _path(bottom[::2]) + _path([bottom[0], top[0], *top[1::2], top[-1], bottom[-1]]), web
    chords = _path(bottom) + _path([bottom[0], *top, bottom[-1]])
    return chords, _web(rng, kind, top, bottom)


def _web(rng: Generator, kind: str, top: list[Point], bottom: list[Point]) -> list[Bar]:
    panels = len(top) - 1
    web = [] if kind == "lattice" else list(zip(top, bottom, strict=True))
    flips, phase = rng.integers(2, size=panels), int(rng.random() < 0.3)
    crossed_middle = rng.random() < 0.1
    for i in range(panels):
        outer, inner = (i, i + 1) if 2 * i < panels else (i + 1, i)
        rank = min(i, panels - 1 - i)
        falling, rising = (top[outer], bottom[inner]), (bottom[outer], top[inner])
        if kind == "baltimore" and top[outer] == bottom[outer]:
            centre = _middle(*rising)
            web += [(centre, _middle(bottom[i], bottom[i + 1])), (centre, bottom[inner])]
        if top[outer] == bottom[outer] or kind == "open":
            continue
        if 2 * i + 1 == panels:
            web += [[], [falling], [falling, rising], [falling, rising]][rng.integers(4)]
        elif kind in ("cross", "lattice") or (crossed_middle and rank == panels // 2 - 1):
            web += [falling, rising]
        elif kind == "k":
            tip, back = (outer, inner) if phase == 0 else (inner, outer)
            web += [(_middle(top[tip], bottom[tip]), end[back]) for end in (top, bottom)]
        elif kind == "baltimore":
            main, foot = (falling, outer) if phase == 0 else (rising, inner)
            centre = _middle(*main)
            web += [main, (centre, _middle(bottom[i], bottom[i + 1])), (centre, bottom[foot])]
        else:
            falls = {"pratt": 1, "howe": 0, "posts": (rank + phase) % 2, "mixed": flips[rank]}[kind]
            web.append(falling if falls else rising)
    return web


def _fan(rng: Generator) -> tuple[list[Bar], list[Bar]]:
    """An arch with spokes to a hub at midspan, or hangers; the arch may be a lattice itself."""
    count, rise = int(rng.integers(4, 21)), rng.choice([0.5, rng.uniform(0.25, 0.55)])

    def ring(angles: np.ndarray, radius: float) -> list[Point]:
        return list(zip(0.5 - 0.5 * radius * np.cos(angles), rise * radius * np.sin(angles), strict=True))

    angles = np.linspace(0, np.pi, count + 1)
    arch = ring(angles, 1)
    if rng.random() < 0.2:
        arch = [(x, 4 * rise * x * (1 - x)) for x in np.linspace(0, 1, count + 1)]
    hub = (0.5, 0.0 if rng.random() < 0.9 else rng.uniform(-0.08, 0.08))
    chords = _path(arch) + _path([arch[0], hub, arch[-1]])
    web = [(hub, point) for point in arch[1:-1]]
    variant = rng.random()
    if variant < 0.22:
        outer = ring((angles[1:] + angles[:-1]) / 2, rng.uniform(1.12, 1.3))
        chords += _path(outer)
        web += [(point, arch[i + side]) for i, point in enumerate(outer) for side in (0, 1)]
    elif variant < 0.34 and hub[1] == 0:
        spread = rng.uniform(0.3, 1)
        web = [((0.5 + (x - 0.5) * spread, 0.0), (x, y)) for x, y in arch[1:-1]]
    return chords, web


def _roof(rng: Generator) -> tuple[list[Bar], list[Bar]]:
    """King post, Fink or scissor."""
    left, right, apex = (0.0, 0.0), (1.0, 0.0), (0.5, rng.uniform(0.18, 0.55))
    lift = apex[1] * rng.choice([0, 0, rng.uniform(0.1, 0.35)])
    rafters = _middle(left, apex), _middle(right, apex)
    if rng.random() < 0.6:
        feet = [(0.5, lift)] * 2
    else:
        x = rng.uniform(0.28, 0.4)
        feet = [(x, lift), (1 - x, lift)]
    web = [(foot, apex) for foot in feet]
    if rng.random() < 0.65:
        web += zip(feet, rafters, strict=True)
    return _path([left, apex, right, *feet[::-1], left]), web


def _irregular(rng: Generator) -> tuple[list[Bar], list[Bar]]:
    """A triangulation of scattered joints, mirrored about midspan or not."""
    mirrored, height = rng.random() < 0.6, rng.uniform(0.15, 0.42)
    reach, count = (0.5, rng.integers(1, 5)) if mirrored else (1.0, rng.integers(2, 7))
    low = (np.arange(count + 1) + np.r_[0, rng.uniform(-0.25, 0.25, count - 1), 0]) * reach / count
    high = (np.arange(count) + rng.uniform(0.25, 0.9, count)) * reach / count
    points = np.column_stack(
        [np.r_[low, high], np.r_[0 * low, height * rng.uniform(0.8, 1, count) * np.sin(np.pi * high) ** 0.5]]
    )
    if mirrored:
        points = np.vstack([points, (0.5, height * rng.uniform(0.9, 1.1))])
    if rng.random() < 0.35:
        points = np.vstack([points, (reach * rng.uniform(0.4, 0.8), height * rng.choice([0.45, -0.5]))])
    bars = [
        (tuple(points[t[i]]), tuple(points[t[i - 1]])) for t in Delaunay(points).simplices for i in range(3)
    ]
    if mirrored:
        bars += [((1 - a[0], a[1]), (1 - b[0], b[1])) for a, b in bars]
    return [], bars


def _underslung(rng: Generator) -> tuple[list[Bar], list[Bar]]:
    """A girder on a second tier below its deck: a tie on posts, or legs with knee braces."""
    chords, web = _girder(rng)
    deck = sorted({point for bar in chords for point in bar if abs(point[1]) < 1e-9})
    if len(deck) < 3:
        return chords, web
    depth, inner = rng.uniform(0.08, 0.28), int(rng.integers(1, (len(deck) + 1) // 2))
    left, right = deck[inner], deck[-1 - inner]
    if rng.random() < 0.5:
        feet = (left[0], -depth), (right[0], -depth)
        return chords + _path([deck[0], *feet, deck[-1]]), [*web, (left, feet[0]), (right, feet[1])]
    legs = _path([deck[0], (deck[0][0], -depth), left]) + _path([deck[-1], (deck[-1][0], -depth), right])
    return chords + legs, web


_FAMILIES = (_girder, _fan, _roof, _irregular, _underslung)
