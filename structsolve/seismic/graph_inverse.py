"""A building from its graph: the representation loses nothing but names."""

from collections.abc import Mapping

import numpy as np

from structsolve.model.building import COLUMN, KINDS, TOLERANCE, Bars, Building, Floors, Slab, Walls
from structsolve.model.material import Material
from structsolve.model.section import Section
from structsolve.model.structure import Members, Nodes, Structure, Supports
from structsolve.model.units import Units
from structsolve.seismic.graph import BARS, DIMENSIONS, FEATURES, MATERIAL, SHAPE_NAMES, BuildingGraph


def rebuild_structure(graph: BuildingGraph, title: str = "") -> Structure:
    """Return the building that has this graph, in SI units and with numbers for names."""
    library = _Library()
    rows = {
        kind: [dict(zip(FEATURES[kind], row, strict=True)) for row in graph.features[kind]]
        for kind in FEATURES
    }
    bars = [row for kind in KINDS for row in rows[kind]]
    kinds = np.repeat(np.arange(len(KINDS)), [len(rows[kind]) for kind in KINDS])
    ends = np.array([[0 if row[f"hinge_{end}"] else np.inf for end in (1, 2)] for row in bars]).reshape(-1, 2)
    nodes = np.vstack([graph.joints[kind] for kind in KINDS])
    members = Members(_names("member", bars), nodes, *library.indices(bars), ends, np.zeros(len(bars)))
    walls = Walls(_names("wall", rows["wall"]), graph.joints["wall"], *library.indices(rows["wall"]))

    def column(among: list[dict[str, float]], *names: str) -> np.ndarray:
        return np.array([[row[name] for name in names] for row in among]).reshape(-1, len(names))

    floor, xyz = graph.joint_floor, graph.xyz
    first = [rows["joint"][np.argmax(floor == k)] for k in range(floor.max() + 1)]
    floors = Floors(
        column(first, "z")[:, 0],
        column(first, "floor_x", "floor_y"),
        *column(first, "floor_mass", "floor_inertia").T,
    )
    slabs = tuple(
        Slab(
            f"slab {k + 1}",
            int(floor[j[0]]),
            tuple(j[j >= 0].tolist()),
            row["thickness"],
            row["density"],
            row["load"],
        )
        for k, (row, j) in enumerate(zip(rows["slab"], graph.joints["slab"], strict=True))
    )
    uprights = np.vstack([nodes[kinds == COLUMN], walls.nodes[:, [0, 3]], walls.nodes[:, [1, 2]]])
    angle, load, restrained = column(bars, "angle", "load", "restrained").T
    building = Building(
        floors,
        walls,
        slabs,
        floor,
        column(rows["joint"], "load")[:, 0],
        kinds,
        angle,
        load,
        restrained.astype(bool),
        tuple(library.bars),
        _column_lines(xyz[uprights], xyz, floors),
        *graph.settings.tolist(),
    )
    held = column(rows["joint"], *(name for name in FEATURES["joint"] if name.startswith("held_")))
    supported = np.flatnonzero(held.any(axis=1))
    supports = Supports(supported, np.where(held[supported], np.inf, 0), np.zeros(len(supported)))
    joints = Nodes(_names("joint", rows["joint"]), xyz)
    parts = (tuple(library.sections), tuple(library.materials))
    return Structure(title, Units(), joints, members, *parts, supports, building=building)


def _names(kind: str, rows: list[dict[str, float]]) -> tuple[str, ...]:
    return tuple(f"{kind} {number}" for number in range(1, len(rows) + 1))


def _column_lines(uprights: np.ndarray, xyz: np.ndarray, floors: Floors) -> tuple[np.ndarray, ...]:
    """Return where the (count, 2, 3) columns and wall edges stand in each storey, or else its joints."""
    low, high = np.sort(uprights[:, :, 2], axis=1).T
    lines = []
    for top, height in zip(floors.elevation, floors.heights, strict=True):
        points = uprights[(high > top - height + TOLERANCE) & (low < top - TOLERANCE), 0]
        lines.append(np.unique((points if len(points) else xyz[xyz[:, 2] == top])[:, :2], axis=0))
    return tuple(lines)


class _Library:
    """Collects the distinct sections and materials."""

    def __init__(self) -> None:
        self.sections: list[Section] = []
        self.bars: list[Bars | None] = []
        self.materials: dict[Material, int] = {}
        self._known: dict[tuple[object, ...], int] = {}

    def indices(self, rows: list[dict[str, float]]) -> tuple[np.ndarray, np.ndarray]:
        """Return each row's section and material."""
        sections = np.array([self._section(row) for row in rows], dtype=int)
        return sections, np.array([self._material(row, "") for row in rows], dtype=int)

    def _material(self, row: Mapping[str, float], prefix: str) -> int:
        kind = "concrete" if row[f"{prefix}concrete"] else "steel"
        values = {name: row[prefix + name] for name in MATERIAL if not np.isnan(row[prefix + name])}
        return self.materials.setdefault(Material(kind, kind=kind, **values), len(self.materials))

    def _section(self, row: Mapping[str, float]) -> int:
        dimensions = {name: row[name] for name in DIMENSIONS if not np.isnan(row[name])}
        bars = None
        if not np.isnan(row["bars_cover"]):
            bars = Bars(self._material(row, "bars_"), *(row[f"bars_{name}"] for name in BARS))
        listed = (row["area"], row["inertia"])
        key = (row["shape"], *dimensions.items(), listed, bars)
        if key not in self._known:
            self._known[key] = len(self.sections)
            shape = SHAPE_NAMES[int(row["shape"])]
            self.sections.append(Section(f"section {len(self._known)}", shape, dimensions, listed))
            self.bars.append(bars)
        return self._known[key]
