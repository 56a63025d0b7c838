"""A frame file's load cases and combinations."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from structsolve.inputs.formula import read_profile
from structsolve.inputs.item import Item
from structsolve.model import units as u
from structsolve.model.errors import quoted, suggestion
from structsolve.model.formula import Formula
from structsolve.model.loads import JOINT, LINE, POINT, THERMAL, WEIGHT, Loads
from structsolve.model.structure import PLANE, Structure
from structsolve.model.sway import with_sway

MAX_CASES = 1000
MAX_LOADS = 2_000_000
MAX_RESULTS = 5_000_000
"""Members times cases and combinations."""
DIRECTIONS = ("y", "x", "y-projected", "x-projected", "normal", "axial")
JOINT_LOADS = {"fx": u.FORCE, "fy": u.FORCE, "mz": u.MOMENT}
MOVEMENTS = {"ux": u.LENGTH, "uy": u.LENGTH, "rz": u.NUMBER}
MEMBER_LOADS = {
    "q": ((), ("between", "direction")),
    "force": (("at",), ("direction",)),
    "moment": (("at",), ()),
    "temperature": ((), ()),
}
"""For each kind of load on a member, the other keys that it needs and that it may have."""
_TARGETS = ("member", "node", "support", "sway", "self_weight")
_TABLES = {"joints": JOINT, "movements": JOINT, "lines": LINE, "points": POINT, "thermal": THERMAL}
_ROUNDED = 1e-4  # a place this far past the end is the end of a member whose length was rounded


def place_on(item: Item, structure: Structure, member: int) -> float:
    """Return a distance from a member's first node, in m, refusing one that is off the member."""
    x, length = item.number(u.LENGTH), float(structure.lengths[member])
    if not 0 <= x <= length * (1 + _ROUNDED):
        units = structure.units
        raise item.error(
            f"{quoted(item.value)} is off member {quoted(structure.members.names[member])}. Give a distance "
            f"from its first node, between 0 and {length / units.metres:.10g} {units.length}."
        )
    return min(x, length)


def read_loads(top: dict[str, Item], structure: Structure) -> Loads:
    """Return the loads of a file whose top-level fields are `top`, on its unloaded structure."""
    item = top.get("loads")
    named = {} if item is None or not item.value else {"load": item} if item.is_list else item.entries()
    combined = top["combinations"].entries() if "combinations" in top else {}
    count = len(named) + len(combined)
    if item is not None and (count > MAX_CASES or count * len(structure.lengths) > MAX_RESULTS):
        raise item.error(
            f"Cases and combinations are limited to {MAX_CASES:,}, and to {MAX_RESULTS:,} when multiplied by "
            "the members. Split them over several files."
        )
    index = {name: number for number, name in enumerate(named)}
    reader = _Reader(structure, index)
    for case, loads in enumerate(named.values()):
        if loads.is_text and loads.value and not loads.is_keyword("self_weight"):
            raise loads.error("A load case is a list. Start each load on its own line with `- `.")
        for load in loads.one_or_many() if loads.value else ():
            reader.read(case, load)
    combinations = {}
    for name, combination in combined.items():
        if name in index:
            raise combination.error("A load case has this name too. Rename one.")
        combinations[name] = np.zeros(len(index))
        for factor in combination.entries().values():
            combinations[name][factor.key_as_value().lookup(index, "load case")] = factor.number()
        if not combination.value:
            raise combination.error("Give a factor for each case, like {dead: 1.35, live: 1.5}.")
    tables: dict[str, Any] = {name: np.array(reader.rows[name], kind) for name, kind in _TABLES.items()}
    weights = np.concatenate([np.zeros(0, WEIGHT), *reader.weights])
    read = Loads(tuple(named), combinations, weights=weights, formulas=tuple(reader.formulas), **tables)
    return with_sway(replace(structure, loads=read), reader.sways) if reader.sways else read


class _Reader:
    """Collects the rows of each load table."""

    def __init__(self, structure: Structure, cases: dict[str, int]) -> None:
        self.structure, self.cases = structure, cases
        self.rows: dict[str, list[tuple[Any, ...]]] = defaultdict(list)
        self.formulas: dict[Formula, int] = {}
        self.weights: list[np.ndarray] = []
        self.sways: list[tuple[int, float, list[int]]] = []
        self.nodes = {name: number for number, name in enumerate(structure.nodes.names)}
        self.members = {name: number for number, name in enumerate(structure.members.names)}
        self.count = 0

    @cached_property
    def along(self) -> list[list[float]]:
        return (self.structure.chords[:, :2] / self.structure.lengths[:, None]).tolist()

    def read(self, case: int, load: Item) -> None:
        if load.is_text:
            load.keyword(("self_weight",))
            self._self_weight(case, load, list(self.members.values()))
            return
        target = next((key for key in _TARGETS if load.get(key) is not None), None)
        if target is None:
            key = next(iter(load.entries()), "")
            raise load.error(f"A load needs a member, node or support to act on. {suggestion(key, _TARGETS)}")
        if target == "member":
            self._on_member(case, load)
        elif target == "self_weight":
            self._self_weight(case, load, self._named(load.fields((target,))[target], self.members, "member"))
        elif target == "sway":
            self._sway(case, load)
        else:
            self._on_node(case, load, target)

    def _named(self, item: Item, index: dict[str, int], kind: str) -> list[int]:
        found = [name.lookup(index, kind) for name in item.one_or_many()]
        if not found or len(set(found)) < len(found):
            raise item.error(f"Name at least one {kind}, and each only once.")
        self._counted(item, len(found))
        return found

    def _counted(self, item: Item, count: int) -> None:
        self.count += count
        if self.count > MAX_LOADS:
            raise item.error(f"A file is limited to {MAX_LOADS:,} loads, counting each member of a list.")

    def _on_node(self, case: int, load: Item, target: str) -> None:
        table, kinds = ("joints", JOINT_LOADS) if target == "node" else ("movements", MOVEMENTS)
        fields = load.fields((target,), tuple(kinds))
        if len(fields) == 1:
            raise load.error(f"Give at least one of {', '.join(kinds)}.")
        value = [fields[key].number(dimension) if key in fields else 0.0 for key, dimension in kinds.items()]
        supports = self.structure.supports
        for node in self._named(fields[target], self.nodes, "node"):
            if target == "support":
                held = supports.stiffness[supports.nodes == node][:, PLANE].any(axis=0)
                for key in (
                    k for k, size, holds in zip(kinds, value, held, strict=True) if size and not holds
                ):
                    name = quoted(self.structure.nodes.names[node])
                    raise fields[key].error(
                        f"No support holds node {name} in {key}. Hold it under `supports`."
                    )
            self.rows[table].append((case, node, value))

    def _on_member(self, case: int, load: Item) -> None:
        fields = load.fields(("member",), (*MEMBER_LOADS, "between", "direction", "at"))
        kinds = [kind for kind in MEMBER_LOADS if kind in fields]
        if len(kinds) != 1:
            raise load.error(f"A load on a member has exactly one of {', '.join(MEMBER_LOADS)}.")
        kind = kinds[0]
        needed, allowed = MEMBER_LOADS[kind]
        if len(fields) > 2 or needed:
            load.fields(("member", kind, *needed), allowed)
        members = self._named(fields["member"], self.members, "member")
        if kind == "q":
            self._line(case, fields, members)
        elif kind == "temperature":
            self._temperature(case, fields[kind], members)
        else:
            choices = [name for name in DIRECTIONS if "projected" not in name]
            direction = fields["direction"].keyword(choices) if "direction" in fields else "y"
            size = fields[kind].number(u.FORCE if kind == "force" else u.MOMENT)
            for member in members:
                axial, normal = self._direction(direction, member)
                value = (size * axial, size * normal, 0.0) if kind == "force" else (0.0, 0.0, size)
                at = place_on(fields["at"], self.structure, member)
                self.rows["points"].append((case, member, at, value, (0.0, 0.0, 0.0)))

    def _direction(self, name: str, member: int) -> tuple[float, float]:
        """Return a unit load's (axial, normal) parts, for each length of member."""
        cosine, sine = self.along[member]
        if name in ("normal", "axial"):
            return (0.0, 1.0) if name == "normal" else (1.0, 0.0)
        axial, normal = (sine, cosine) if name[0] == "y" else (cosine, -sine)
        projection = abs(normal) if "projected" in name else 1.0
        return axial * projection, normal * projection

    def _line(self, case: int, fields: dict[str, Item], members: list[int]) -> None:
        profile = read_profile(fields["q"], u.LINE_LOAD)
        direction = fields["direction"].keyword(DIRECTIONS) if "direction" in fields else "y"
        formula = (
            self.formulas.setdefault(profile, len(self.formulas)) if isinstance(profile, Formula) else -1
        )
        q = 0.0 if isinstance(profile, Formula) else profile
        for member in members:
            length = float(self.structure.lengths[member])
            start, end = 0.0, length
            if "between" in fields:
                start, end = (place_on(x, self.structure, member) for x in fields["between"].items(2))
                if end - start < 1e-9 * length:
                    raise fields["between"].error("The second place must lie past the first.")
            if isinstance(profile, Formula):
                inset = 1e-13 * length  # so that round-off cannot leave the range of a root
                if not (np.abs(profile(np.linspace(start + inset, end - inset, 129), length)) < 1e30).all():
                    raise fields["q"].error(
                        "This formula has no finite value on part of the member. Check it."
                    )
            self.rows["lines"].append(
                (case, member, (start, end), q, self._direction(direction, member), formula)
            )

    def _temperature(self, case: int, item: Item, members: list[int]) -> None:
        faces = item.fields(("top", "bottom")) if item.is_mapping else {"top": item, "bottom": item}
        top, bottom = faces["top"].number(), faces["bottom"].number()
        for member in members:
            material = self.structure.materials[self.structure.members.material[member]]
            section = self.structure.sections[self.structure.members.section[member]]
            if material.expansion is None:
                raise item.error(f"Temperature needs `alpha` in material {quoted(material.name)}. Add it.")
            if top != bottom and section.shape == "given" and "depth" not in section.dimensions:
                raise item.error(f"A gradient needs `depth` in section {quoted(section.name)}. Add it.")
            self.rows["thermal"].append((case, member, top, bottom))

    def _self_weight(self, case: int, load: Item, members: list[int]) -> None:
        self._counted(load, len(members))
        for number in np.unique(self.structure.members.material[members]):
            if (material := self.structure.materials[number]).density is None:
                raise load.error(f"Self-weight needs `density` in material {quoted(material.name)}. Add it.")
        rows = np.zeros(len(members), WEIGHT)
        rows["case"], rows["member"] = case, members
        rows["gravity"] = -u.GRAVITY * np.array(self.along)[members, ::-1]
        self.weights.append(rows)

    def _sway(self, case: int, load: Item) -> None:
        fields = load.fields(("sway",), ("of",))
        above, slash, below = fields["sway"].text().partition("/")
        angle = fields["sway"].holding(above).number()
        if slash:
            angle /= fields["sway"].holding(below).number(positive=True)
        if abs(angle) > 0.1:
            raise fields["sway"].error("A sway is a small angle in radians, like 1/200 or -0.005.")
        sources = self._named(fields["of"], self.cases, "load case") if "of" in fields else [case]
        if "of" not in fields and load.parent is not None and len(load.parent.one_or_many()) == 1:
            raise load.error("This case has no other load to lean. Name the cases, like `of: [dead, live]`.")
        if len(self.sways) >= 50:
            raise load.error("A file is limited to 50 sway loads.")
        self.sways.append((case, angle, sources))
