"""A frame file's influence lines, moving trains and load patterns."""

from __future__ import annotations

import numpy as np

from structsolve.inputs.frame_loads import place_on
from structsolve.inputs.item import Item
from structsolve.model import units as u
from structsolve.model.curves import QUANTITIES
from structsolve.model.errors import quoted
from structsolve.model.structure import Structure
from structsolve.model.studies import (
    MOVEMENTS,
    REACTIONS,
    STRAINS,
    Influence,
    Pattern,
    Response,
    Route,
    Train,
)

MAX_RESPONSES = 500
MAX_AXLES = 100
MAX_GROUPS = 1000
MAX_MEMBERS_UNDER_TRAIN = 1000


def _index(names: tuple[str, ...]) -> dict[str, int]:
    return {name: number for number, name in enumerate(names)}


def read_route(item: Item, structure: Structure) -> Route:
    """Return the members that an item lists, each of which must start where the last one ended."""
    index, names = _index(structure.members.names), item.one_or_many()
    members = [name.lookup(index, "member") for name in names]
    if not members or len(set(members)) < len(members):
        raise item.error("List the members that the load travels along, in order, each once.")
    ends = structure.members.nodes[members].tolist()
    node = ends[0][1] if len(ends) > 1 and ends[0][1] not in ends[1] else ends[0][0]
    backwards = []
    for name, (first, second) in zip(names, ends, strict=True):
        if node not in (first, second):
            raise name.error(f"{quoted(name.value)} does not join the member before it. List them in order.")
        backwards.append(node == second)
        node = first if node == second else second
    return Route(np.array(members), np.array(backwards))


class ResponseReader:
    """Reads a `quantity` at a `node`, at a `support`, or `at` a place on a `member`."""

    KEYS = ("node", "support", "member", "at")

    def __init__(self, structure: Structure, on_members: tuple[str, ...] = QUANTITIES) -> None:
        self.structure, self.on_members = structure, on_members
        self.nodes, self.members = _index(structure.nodes.names), _index(structure.members.names)
        self.supports = {structure.nodes.names[node]: int(node) for node in structure.supports.nodes}
        self.turning = set(structure.members.nodes[structure.members.ends > 0].tolist())

    def read(self, item: Item, fields: dict[str, Item]) -> Response:
        given = [key for key in self.KEYS if key in fields]
        if given == ["member", "at"]:
            member = fields["member"].lookup(self.members, "member")
            quantity, at = (
                fields["quantity"].keyword(self.on_members),
                place_on(fields["at"], self.structure, member),
            )
            section = self.structure.sections[self.structure.members.section[member]]
            if quantity in STRAINS and section.shape == "given" and "depth" not in section.dimensions:
                raise item.error(f"A strain needs `depth` in section {quoted(section.name)}. Add it.")
            name = f"{quantity} in {fields['member'].value} at {at / self.structure.units.metres:g}"
            return Response(name, quantity, member, at)
        if given not in (["node"], ["support"]):
            raise item.error("Give a node, or a support, or a member with the place `at` on it.")
        quantity, place = fields["quantity"].keyword(MOVEMENTS + REACTIONS), fields[given[0]]
        node = (
            place.lookup(self.supports, "support")
            if quantity in REACTIONS
            else place.lookup(self.nodes, "node")
        )
        if quantity == "rz" and node not in self.turning:
            raise place.error("Every member is hinged here, so the node has no rotation. Use a member's.")
        return Response(f"{quantity} at {place.value}", quantity, node)


def read_influence(item: Item, structure: Structure) -> Influence:
    fields, reader = item.fields(("along", "of")), ResponseReader(structure)
    wanted = fields["of"].one_or_many()
    if not 0 < len(wanted) <= MAX_RESPONSES:
        raise fields["of"].error(f"List 1 to {MAX_RESPONSES} responses, like {{support: A, quantity: fy}}.")
    responses = [reader.read(one, one.fields(("quantity",), reader.KEYS)) for one in wanted]
    return Influence(read_route(fields["along"], structure), tuple(dict.fromkeys(responses)))


def read_trains(item: Item, structure: Structure) -> tuple[Train, ...]:
    if len(structure.lengths) > MAX_MEMBERS_UNDER_TRAIN or len(item.entries()) > 20:
        raise item.error(f"Moving loads are limited to 20 trains, on {MAX_MEMBERS_UNDER_TRAIN:,} members.")
    trains = []
    for name, train in item.entries().items():
        fields = train.fields(("along", "axles"), ("with",))
        axles = [axle.fields(("weight",), ("at",)) for axle in fields["axles"].one_or_many()]
        if not 0 < len(axles) <= MAX_AXLES or any("at" not in axle for axle in axles[1:]):
            raise fields["axles"].error(f"List 1 to {MAX_AXLES} axles, like {{weight: 120, at: 1.2}}.")
        weights = [axle["weight"].number(u.FORCE, positive=True) for axle in axles]
        offsets = [axle["at"].number(u.LENGTH) if "at" in axle else 0.0 for axle in axles]
        known = {case: case for case in structure.loads.names}
        beside = fields["with"].lookup(known, "case or combination") if "with" in fields else None
        route = read_route(fields["along"], structure)
        trains.append(Train(name, route, np.array(weights), np.array(offsets), beside))
    return tuple(trains)


def read_patterns(item: Item, structure: Structure) -> tuple[Pattern, ...]:
    loads, cases, members = structure.loads, _index(structure.loads.cases), _index(structure.members.names)
    named = (
        [value.key_as_value() for value in item.entries().values()] if item.is_mapping else item.one_or_many()
    )
    patterns = {}
    for name in named:
        case = name.lookup(cases, "load case")
        tables = (loads.lines, loads.points, loads.thermal, loads.weights)
        loaded = set(np.concatenate([table["member"][table["case"] == case] for table in tables]).tolist())
        if not loaded or any((table["case"] == case).any() for table in (loads.joints, loads.movements)):
            raise name.error(
                "A pattern switches loads member by member. Give this case loads on members only."
            )
        listed = item.entries()[name.value].items() if item.is_mapping else []
        groups = [tuple(one.lookup(members, "member") for one in group.one_or_many()) for group in listed]
        grouped = [member for group in groups for member in group]
        groups += [(member,) for member in sorted(loaded - set(grouped))]
        if len(set(grouped)) < len(grouped) or len(groups) > MAX_GROUPS:
            raise name.error(f"Put each member in one group only, and use at most {MAX_GROUPS:,} groups.")
        patterns[case] = Pattern(case, tuple(group for group in groups if group))
    return tuple(patterns.values())
