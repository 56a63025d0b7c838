"""Sections cut into fibres. y runs along a section's `b`, and z along its depth.

Fibres stand at Gauss points, which give exact second moments and are closest where strains are largest.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from structsolve.model.building import Bars, section_sizes
from structsolve.model.material import Material
from structsolve.model.section import Section

_NONE = np.zeros((0, 3))
_CRACKED_TORSION = 0.2  # of a concrete section's gross stiffness
_AROUND = 16

Span = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Fibres:
    """One section. Each group is (k, 3): y and z from the centroid in m, and area in m².

    Attributes:
        plain: Concrete outside the bars, and all of a wall's.
        core: Confined concrete.
        torsion: GJ, N·m².
    """

    plain: np.ndarray
    core: np.ndarray
    steel: np.ndarray
    concrete_material: Material | None
    steel_material: Material
    torsion: float

    def stiffness(self) -> np.ndarray:
        """Return the uncracked 3 × 3 stiffness on (ε, κy, κz), where a fibre's strain is ε + y·κy + z·κz."""
        groups = [(self.steel, self.steel_material)]
        if self.concrete_material:
            groups.append((np.vstack([self.plain, self.core]), self.concrete_material))
        total = np.zeros((3, 3))
        for fibres, material in groups:
            arms = np.column_stack([np.ones(len(fibres)), fibres[:, :2]])
            total += material.elastic_modulus * (arms.T * fibres[:, 2]) @ arms
        return total


def member_fibres(
    section: Section, material: Material, bars: Bars | None, materials: tuple[Material, ...], *, flat: bool
) -> Fibres:
    """Return a member's fibres. A `flat` section bends across its depth alone, and needs only layers."""
    sizes = section_sizes(section)
    torsion = (material.shear_modulus or 0.0) * _torsion_constant(section.shape, sizes)
    if bars is None:
        groups = [_NONE, _NONE, _steel_shape(section.shape, sizes)]
        return _centred(groups, None, material, torsion, flat)
    spread = bars.ratio * section.properties().area
    if section.shape == "circle":
        inner = sizes["d"] / 2 - bars.cover
        groups = [_rings(inner, sizes["d"] / 2, 1), _rings(0, inner, 3), _rings(inner, inner, 1, spread)]
    else:
        groups = _reinforced_rectangle(
            sizes.get("tw", sizes["b"]), sizes["h"], bars, spread, 10 if flat else 6
        )
    if section.shape == "tee":
        top, (inner, outer) = (
            (sizes["h"] / 2 - sizes["tf"], sizes["h"] / 2),
            (sizes["tw"] / 2, sizes["b"] / 2),
        )
        flanges = [_patch(side, top, 2, 4) for side in ((-outer, -inner), (inner, outer))]
        groups[0] = np.vstack([groups[0], *flanges])
    return _centred(groups, material, materials[bars.material], _CRACKED_TORSION * torsion, flat)


def wall_fibres(section: Section, material: Material, bars: Bars, materials: tuple[Material, ...]) -> Fibres:
    """Return a wall's fibres: unconfined concrete, with a curtain of bars behind each face."""
    sizes = section_sizes(section)
    length, thickness = _across(sizes["b"]), sizes["h"]
    curtain = _patch(length, _across(bars.ratio * thickness / 2), 12, 1)
    steel = np.vstack([curtain + np.array([0, side, 0]) for side in _across(thickness - 2 * bars.cover)])
    torsion = _CRACKED_TORSION * (material.shear_modulus or 0.0) * _solid_torsion(sizes["b"], thickness)
    groups = [_patch(length, _across(thickness), 16, 4), _NONE, steel]
    return _centred(groups, material, materials[bars.material], torsion, flat=False)


def elastic_fibres(bending: float, torsion: float) -> Fibres:
    """Return a section that never yields, with EI and GJ in N·m²."""
    material = Material("elastic", 200e9, strength=200e9, kind="steel", hardening=0.5)
    corners = np.array([(y, z, bending / 800e9) for y in (-1, 1) for z in (-1, 1)])
    return Fibres(_NONE, _NONE, corners, None, material, torsion)


def _centred(
    groups: list[np.ndarray], concrete: Material | None, steel: Material, torsion: float, flat: bool
) -> Fibres:
    every = np.vstack(groups)
    centroid = np.append(every[:, 2] @ every[:, :2] / every[:, 2].sum(), 0)
    groups = [group[group[:, 2] > 0] - centroid for group in groups]
    if flat:
        groups = [_layers(group) for group in groups]
        # Halving the two outer layers of steel leaves the section some stiffness sideways.
        halves, aside = groups[2][[0, -1]] * [1, 1, 0.5], np.array([np.ptp(every[:, 0]) / 2, 0, 0])
        groups[2] = np.vstack([groups[2][1:-1], halves + aside, halves - aside])
    return Fibres(groups[0], groups[1], groups[2], concrete, steel, torsion)


def _layers(fibres: np.ndarray) -> np.ndarray:
    levels, layer = np.unique(fibres[:, 1].round(9), return_inverse=True)
    return np.column_stack([np.zeros(len(levels)), levels, np.bincount(layer, fibres[:, 2], len(levels))])


def _across(size: float) -> Span:
    return -size / 2, size / 2


@cache
def _legendre(count: int) -> tuple[np.ndarray, np.ndarray]:
    return np.polynomial.legendre.leggauss(count)


def _gauss(span: Span, count: int) -> tuple[np.ndarray, np.ndarray]:
    points, weights = _legendre(count)
    half = (span[1] - span[0]) / 2
    return span[0] + half * (points + 1), half * weights


def _patch(y_span: Span, z_span: Span, y_count: int, z_count: int) -> np.ndarray:
    (y, widths), (z, depths) = _gauss(y_span, y_count), _gauss(z_span, z_count)
    return np.column_stack([np.repeat(y, z_count), np.tile(z, y_count), np.outer(widths, depths).ravel()])


def _rings(inner: float, outer: float, count: int, area: float | None = None) -> np.ndarray:
    """Return fibres on `count` circles. `area` replaces that of the annulus, for a circle of bars."""
    squares, _ = _gauss((inner**2, outer**2), count)
    areas = _legendre(count)[1] / 2 * (math.pi * (outer**2 - inner**2) if area is None else area)
    places = np.outer(np.sqrt(squares), np.exp(2j * np.pi * (np.arange(_AROUND) + 0.5) / _AROUND)).ravel()
    return np.column_stack([places.real, places.imag, np.repeat(areas / _AROUND, _AROUND)])


def _reinforced_rectangle(b: float, h: float, bars: Bars, spread: float, layers: int) -> list[np.ndarray]:
    y, z = b / 2 - bars.cover, h / 2 - bars.cover
    faces = [_patch((-b / 2, b / 2), span, 8, layers // 5) for span in ((-h / 2, -z), (z, h / 2))]
    sides = [_patch(span, (-z, z), 1, layers) for span in ((-b / 2, -y), (y, b / 2))]
    # Twelve equal bars, four to a side, stand for those that are spread round the perimeter.
    thirds = (-1, -1 / 3, 1 / 3, 1)
    steel = [
        (i * y, j * z, spread / 12 + {1.0: bars.top, -1.0: bars.bottom}.get(j, 0.0) / 4)
        for i in thirds
        for j in thirds
        if 1 in (abs(i), abs(j))
    ]
    return [np.vstack(faces + sides), _patch((-y, y), (-z, z), 6, layers), np.array(steel)]


def _steel_shape(shape: str, sizes: dict[str, float]) -> np.ndarray:
    if shape in ("circle", "tube"):
        radius = sizes["d"] / 2
        return _rings(radius - sizes["t"], radius, 1) if shape == "tube" else _rings(0, radius, 3)
    b, h = sizes["b"], sizes["h"]
    if shape == "rectangle":
        return _patch(_across(b), _across(h), 8, 8)
    z = h / 2 - sizes["t" if shape == "box" else "tf"]
    top, bottom = (_patch(_across(b), span, 8, 1) for span in ((z, h / 2), (-h / 2, -z)))
    if shape == "box":
        y = b / 2 - sizes["t"]
        return np.vstack([top, bottom, *(_patch(span, (-z, z), 1, 8) for span in ((-b / 2, -y), (y, b / 2)))])
    if shape == "tee":
        return np.vstack([top, _patch(_across(sizes["tw"]), (-h / 2, z), 1, 12)])
    radius = sizes.get("r", 0.0)
    fillets = [(0, side * (z - 0.2234 * radius), (2 - math.pi / 2) * radius**2) for side in (-1, 1)]
    return np.vstack([top, bottom, _patch(_across(sizes["tw"]), (-z, z), 1, 8), fillets])


def _solid_torsion(b: float, h: float) -> float:
    thin, wide = sorted((b, h))
    return wide * thin**3 * (1 / 3 - 0.21 * thin / wide * (1 - (thin / wide) ** 4 / 12))


def _torsion_constant(shape: str, sizes: dict[str, float]) -> float:
    """Return Saint-Venant's J in m⁴. Warping is free."""
    if shape in ("circle", "tube"):
        return math.pi * (sizes["d"] ** 4 - (sizes["d"] - 2 * sizes.get("t", sizes["d"] / 2)) ** 4) / 32
    b, h = sizes["b"], sizes["h"]
    if shape == "rectangle":
        return _solid_torsion(b, h)
    if shape == "box":
        t = sizes["t"]
        return 2 * t * ((b - t) * (h - t)) ** 2 / (b + h - 2 * t)
    flanges = 1 if shape == "tee" else 2
    return flanges * _solid_torsion(b, sizes["tf"]) + _solid_torsion(h - flanges * sizes["tf"], sizes["tw"])
