"""Storeys: the rules that place columns, beams, walls, braces and slabs on the plan."""

from __future__ import annotations

import math
from itertools import pairwise

import numpy as np

from structsolve.inputs.building_layout import Layout, Part, read_angle, read_ends
from structsolve.inputs.building_sections import CONCRETE_DENSITY, Design, Designs, wall_design
from structsolve.inputs.item import Item
from structsolve.model import units as u
from structsolve.model.building import BEAM, BRACE, COLUMN, TOLERANCE, Slab

MAX_STOREYS = 100
STOREY_KEYS = (
    "repeat",
    "outline",
    "openings",
    "columns",
    "beams",
    "walls",
    "braces",
    "slab",
    "load",
    "panels",
)
PATTERNS = ("diagonal", "x", "chevron")
BUCKLING = ("free", "restrained")
_MOST_LOAD = 200e3  # Pa; more is a slip of units
_WALL = -1


def list_storeys(item: Item) -> tuple[list[Item], list[float]]:
    """Return one item for each storey, repeats included, and the levels from the ground up in m."""
    storeys: list[Item] = []
    levels = [0.0]
    for storey in item.items():
        fields = storey.fields(("height",), STOREY_KEYS)
        height = fields["height"].number(u.LENGTH, minimum=0.5, maximum=50)
        repeat = fields["repeat"].integer(1) if "repeat" in fields else 1
        if len(storeys) + repeat > MAX_STOREYS:
            raise storey.error(f"A building is limited to {MAX_STOREYS} storeys.")
        for _ in range(repeat):
            storeys.append(storey)
            levels.append(round(levels[-1] + height, 9))
    if not storeys:
        raise item.error("A building needs a storey. List them from the ground up, each with a `height`.")
    return storeys, levels


def brace_design(item: Item, designs: Designs) -> Design:
    """Return the section that an item names, which must be of steel."""
    design = designs.find(item)
    if design.bars:
        raise item.error("A brace is of steel. Give a concrete diagonal under `members`, with no `type`.")
    return design


def is_restrained(item: Item | None) -> bool:
    """Return whether a brace's `buckling` key says that it cannot buckle."""
    return item is not None and item.keyword(BUCKLING) == "restrained"


class StoreyReader:
    """Places one storey, which runs from `level` − 1 to `level`, and the floor on top of it."""

    def __init__(self, item: Item, level: int, layout: Layout, designs: Designs) -> None:
        self.item, self.level, self.layout, self.designs = item, level, layout, designs
        self.plan = layout.plan
        self.fields = item.fields(("height",), STOREY_KEYS)
        self.bays = self.plan.bays(self.fields.get("outline"))
        layout.spend(len(self.bays), item)

    def place(self) -> None:
        """Add everything to the layout."""
        self._columns()
        self._beams()
        for wall in self._listed("walls"):
            self._wall(wall)
        for brace in self._listed("braces"):
            self._brace(brace)
        self._slabs()

    def _listed(self, key: str) -> list[Item]:
        item = self.fields.get(key)
        if item is None or item.value == "" or item.is_keyword("none"):
            return []
        self.layout.spend(10 * len(item.one_or_many()), item)
        return item.one_or_many()

    def _rule(self, rule: Item, keys: tuple[str, ...]) -> tuple[Design | None, dict[str, Item]]:
        """Return a rule's section, None if it removes members, and its other keys."""
        fields = {"section": rule} if rule.is_text else rule.fields(("section",), keys)
        section = fields["section"]
        return None if section.is_keyword("none") else self.designs.find(section), fields

    def _columns(self) -> None:
        corners = list(dict.fromkeys(corner for bay in self.bays for corner in bay))
        chosen: dict[str, tuple[Design | None, Item, tuple[float, float], float]] = {}
        for rule in self._listed("columns"):
            design, fields = self._rule(rule, ("at", "angle", "ends"))
            points = list(map(self.plan.point, fields["at"].one_or_many())) if "at" in fields else corners
            self._require(len(points), rule, "at")
            choice = (design, rule, read_ends(fields.get("ends")), read_angle(fields.get("angle")))
            chosen |= dict.fromkeys(points, choice)
        for point, (design, rule, ends, angle) in chosen.items():
            if design:
                nodes = tuple(self.layout.joint(point, level, rule) for level in (self.level - 1, self.level))
                self.layout.add(
                    Part(f"column {point}@{self.level}", COLUMN, nodes, design, rule, ends, angle)
                )

    def _beams(self) -> None:
        edges = {
            "x": [edge for a, b, c, d in self.bays for edge in ((a, b), (d, c))],
            "y": [edge for a, b, c, d in self.bays for edge in ((a, d), (b, c))],
        }
        chosen: dict[frozenset[str], tuple] = {}
        for rule in self._listed("beams"):
            design, fields = self._rule(rule, ("along", "between", "ends", "load"))
            if "between" in fields and "along" in fields:
                raise rule.error("Give `along` or `between`, not both.")
            if "between" in fields:
                spans = self.plan.spans(*self.plan.pair(fields["between"]))
            else:
                spans = (
                    edges[fields["along"].keyword(edges)] if "along" in fields else edges["x"] + edges["y"]
                )
            self._require(len(spans), rule, "between")
            load = fields["load"].number(u.LINE_LOAD, minimum=0, maximum=1e7) if "load" in fields else 0.0
            ends = read_ends(fields.get("ends"))
            chosen |= {frozenset(span): (span, design, rule, ends, load) for span in spans}
        for span, design, rule, ends, load in chosen.values():
            if design:
                nodes = tuple(self.layout.joint(point, self.level, rule) for point in span)
                name = f"beam {span[0]}-{span[1]}@{self.level}"
                self.layout.add(Part(name, BEAM, nodes, design, rule, ends, load=load))

    def _require(self, placements: int, rule: Item, key: str) -> None:
        if not placements:
            raise rule.error(f"This places nothing. Give the file a `grid`, or say where with `{key}`.")
        self.layout.spend(placements, rule)

    def _corners(self, rule: Item, between: Item) -> tuple[str, tuple[int, int, int, int]]:
        """Return the name of an upright panel, and its corners along the bottom and back along the top."""
        first, second = self.plan.pair(between)
        a, b = (self.layout.joint(point, self.level - 1, rule) for point in (first, second))
        c, d = (self.layout.joint(point, self.level, rule) for point in (second, first))
        return f"{first}-{second}@{self.level}", (a, b, c, d)

    def _wall(self, rule: Item) -> None:
        fields = rule.fields(("between", "section"))
        name, corners = self._corners(rule, fields["between"])
        length = math.dist(self.layout.xyz[corners[0]], self.layout.xyz[corners[1]])
        design = wall_design(self.designs.find(fields["section"], wall=True), length)
        if length < 0.3:
            raise rule.error("A wall must be at least 0.3 m long. Give a shorter one as a column.")
        if frozenset(corners) in self.layout.walls:
            raise rule.error("This storey already has a wall here. Keep one.")
        self.layout.spend(10, rule)
        self.layout.walls[frozenset(corners)] = Part(f"wall {name}", _WALL, corners, design, rule)

    def _brace(self, rule: Item) -> None:
        fields = rule.fields(("between", "section"), ("pattern", "buckling"))
        design = brace_design(fields["section"], self.designs)
        pattern = fields["pattern"].keyword(PATTERNS) if "pattern" in fields else "diagonal"
        restrained = is_restrained(fields.get("buckling"))
        first, second = self.plan.pair(fields["between"])
        layout, level = self.layout, self.level
        if pattern == "chevron":
            x, y = np.mean([self.plan.points[first], self.plan.points[second]], axis=0).tolist()
            apex = layout.joint_at(f"{first}-{second}@{level}", (x, y, layout.levels[level]), rule)
        for foot, head in ((first, second), (second, first))[: 1 if pattern == "diagonal" else 2]:
            top = apex if pattern == "chevron" else layout.joint(head, level, rule)
            nodes = (layout.joint(foot, level - 1, rule), top)
            name = f"brace {foot}-{head}@{level}"
            layout.add(Part(name, BRACE, nodes, design, rule, (0.0, 0.0), restrained=restrained))

    def _slabs(self) -> None:
        thickness, density = self._slab()
        load = (
            self.fields["load"].number(u.STRESS, minimum=0, maximum=_MOST_LOAD)
            if "load" in self.fields
            else 0
        )
        open_bays = set()
        for opening in self._outlines("openings"):
            open_bays |= set(self.plan.bays(opening))
            self.layout.spend(len(open_bays) + len(opening.items()), opening)
        panels = [bay for bay in self.bays if bay not in open_bays]
        for item in self._outlines("panels"):
            panel = self.plan.panel(item)
            self.layout.spend(len(panels) // 4, item)
            if self._overlaps(panel, panels):
                raise item.error("This panel overlaps another slab. Leave its place out of the `outline`.")
            panels.append(panel)
        if thickness * density + load == 0:
            return
        if not panels:
            raise self.item.error("The slab and load have nowhere to lie. Give a `grid`, or `panels`.")
        for panel in panels:
            nodes = tuple(self.layout.joint(point, self.level, self.item) for point in panel)
            name = f"slab {panel[0]}-{panel[2]}@{self.level}"
            self.layout.slabs.append(Slab(name, self.level - 1, nodes, thickness, density, load))

    def _outlines(self, key: str) -> list[Item]:
        """Return a key's lists of corners, of which it may give one or many."""
        listed = self._listed(key)
        return [self.fields[key]] if listed and listed[0].is_text else listed

    def _overlaps(self, panel: tuple[str, ...], others: list[tuple[str, ...]]) -> bool:
        """Return whether a convex panel shares area with another: no edge of either then separates them."""

        def separates(first: tuple[str, ...], second: tuple[str, ...]) -> bool:
            corners = [self.plan.points[name] for name in (*first, first[0])]
            points = [self.plan.points[name] for name in second]
            return any(
                all((bx - ax) * (y - ay) - (by - ay) * (x - ax) < 10 * TOLERANCE for x, y in points)
                for (ax, ay), (bx, by) in pairwise(corners)
            )

        return any(not separates(panel, other) and not separates(other, panel) for other in others)

    def _slab(self) -> tuple[float, float]:
        """Return the slab's thickness in m, and its density: the concrete's, unless it names a material."""
        item = self.fields.get("slab")
        if item is None or item.is_keyword("none"):
            return 0.0, 0.0
        fields = {"thickness": item} if item.is_text else item.fields(("thickness",), ("material",))
        thickness = fields["thickness"].number(u.LENGTH, minimum=0, maximum=2)
        materials = self.designs.materials
        densities = {material.density for material in materials if material.kind == "concrete"}
        if "material" in fields:
            densities = {materials[self.designs.material(fields["material"], item, "concrete")].density}
        if len(densities) > 1:
            raise item.error(
                "The concretes differ in density. Write `slab: {thickness: ..., material: ...}`."
            )
        return thickness, (densities.pop() or 0.0) if densities else CONCRETE_DENSITY
