"""Cross-sections: their dimensions, which may vary along a member, and the properties that follow."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from structsolve.model.formula import Formula

Profile = float | tuple[float, float] | Formula
"""A constant, a linear change from the first node to the second, or a formula."""


class Properties(NamedTuple):
    """Section properties in m², m⁴ and m, as numbers or arrays. Bending is across the depth.

    `shear_area` and `depth` are NaN when the file gives neither them nor a shape. `top` is the share of
    the depth that lies above the centroid.
    """

    area: Any
    inertia: Any
    shear_area: Any
    depth: Any
    top: Any = 0.5


def _given(A: Any, I: Any, shear_area: Any = math.nan, depth: Any = math.nan) -> Properties:  # noqa: E741
    return Properties(A, I, shear_area, depth)


def _rectangle(b: Any, h: Any) -> Properties:
    return Properties(b * h, b * h**3 / 12, b * h / 1.2, h)


def _i(h: Any, b: Any, tf: Any, tw: Any, r: Any = 0.0) -> Properties:
    web = h - 2 * tf
    fillet = (1 - math.pi / 4) * r**2
    # A fillet's centroid lies this far from the flange, and its own second moment follows from that.
    offset = r * (10 - 3 * math.pi) / (12 - 3 * math.pi)
    fillet_inertia = (1 - 5 * math.pi / 16) * r**4 - fillet * offset**2 + fillet * (web / 2 - offset) ** 2
    inertia = (b * h**3 - (b - tw) * web**3) / 12 + 4 * fillet_inertia
    return Properties(2 * b * tf + web * tw + 4 * fillet, inertia, h * tw, h)


def _tee(h: Any, b: Any, tf: Any, tw: Any) -> Properties:
    overhang, stem = (b - tw) * tf, tw * h
    area = overhang + stem
    below_top = (overhang * tf + stem * h) / (2 * area)
    inertia = (overhang * tf**2 + stem * h**2) / 3 - area * below_top**2
    return Properties(area, inertia, stem / 1.2, h, below_top / h)


def _box(b: Any, h: Any, t: Any) -> Properties:
    inner_b, inner_h = b - 2 * t, h - 2 * t
    return Properties(b * h - inner_b * inner_h, (b * h**3 - inner_b * inner_h**3) / 12, 2 * h * t, h)


def _circle(d: Any) -> Properties:
    area = math.pi * d**2 / 4
    return Properties(area, area * d**2 / 16, 0.9 * area, d)


def _tube(d: Any, t: Any) -> Properties:
    area = math.pi * t * (d - t)
    return Properties(area, area * (d**2 + (d - 2 * t) ** 2) / 16, area / 2, d)


class Shape(NamedTuple):
    """A family of sections. `walls` lists (n, thickness, size): n thicknesses must fit in that size."""

    properties: Callable[..., Properties]
    required: tuple[str, ...]
    optional: tuple[str, ...] = ()
    walls: tuple[tuple[int, str, str], ...] = ()


_FLANGED = ("h", "b", "tf", "tw")
SHAPES = {
    "given": Shape(_given, ("A", "I"), ("shear_area", "depth")),
    "rectangle": Shape(_rectangle, ("b", "h")),
    "i": Shape(_i, _FLANGED, ("r",), ((2, "tf", "h"), (1, "tw", "b"))),
    "channel": Shape(_i, _FLANGED, (), ((2, "tf", "h"), (1, "tw", "b"))),
    "tee": Shape(_tee, _FLANGED, (), ((1, "tf", "h"), (1, "tw", "b"))),
    "box": Shape(_box, ("b", "h", "t"), (), ((2, "t", "h"), (2, "t", "b"))),
    "circle": Shape(_circle, ("d",)),
    "tube": Shape(_tube, ("d", "t"), (), ((2, "t", "d"),)),
}


def profile_at(profile: Profile, x: Any, length: Any) -> Any:
    """Return a profile's value at `x` metres along a member `length` metres long."""
    if isinstance(profile, Formula):
        return profile(x, length)
    if isinstance(profile, tuple):
        return profile[0] + (profile[1] - profile[0]) * (x / length)
    return profile


@dataclass(frozen=True, eq=False)
class Section:
    """A shape from `SHAPES` with its dimensions in SI units.

    `listed` is the area and second moment that a catalogue prints, where its rounded dimensions give others.
    """

    name: str
    shape: str
    dimensions: Mapping[str, Profile]
    listed: tuple[float, float] | None = None

    @property
    def is_uniform(self) -> bool:
        """Whether the section is the same all along a member."""
        return not any(isinstance(profile, tuple | Formula) for profile in self.dimensions.values())

    def properties(self, x: Any = 0.0, length: Any = 1.0) -> Properties:
        """Return the properties at `x` metres along a member `length` metres long."""
        sizes = {key: profile_at(profile, x, length) for key, profile in self.dimensions.items()}
        computed = SHAPES[self.shape].properties(**sizes)
        return Properties(*self.listed, *computed[2:]) if self.listed else computed
