"""Influence lines by Müller-Breslau's principle: each is the deflected shape under one imposed action."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from structsolve.frame.solve import first_order
from structsolve.frame.stations import stations_with_jumps
from structsolve.mechanics.axes import plane_rotation
from structsolve.mechanics.plane.mesh import share_of
from structsolve.model.curves import QUANTITIES, Curves
from structsolve.model.frame_digest import InfluenceLines, Stations
from structsolve.model.loads import JOINT, POINT, Loads
from structsolve.model.structure import Structure
from structsolve.model.studies import MOVEMENTS, REACTIONS, Influence, Response, Route


def _dual_loads(structure: Structure, responses: Sequence[Response]) -> Loads:
    """Return a case for each response, whose deflection is by Betti's theorem its influence line."""
    joints, movements, points = [], [], []
    for case, response in enumerate(responses):
        if response.at is not None:
            unit = np.eye(6)[QUANTITIES.index(response.quantity)] * [1, 1, 1, 1, -1, 1]  # V = −S
            points.append((case, response.index, response.at, unit[:3], unit[3:]))
        elif response.quantity in MOVEMENTS:
            joints.append((case, response.index, np.eye(3)[MOVEMENTS.index(response.quantity)]))
        else:
            angle = structure.supports.angle[structure.supports.nodes == response.index][0]
            axes = plane_rotation(np.cos(angle), np.sin(angle))
            movements.append((case, response.index, -axes[:, REACTIONS.index(response.quantity)]))
    names = tuple(response.name for response in responses)
    return Loads(
        names, {}, np.array(joints, JOINT), np.array(movements, JOINT), points=np.array(points, POINT)
    )


def _route_bounds(structure: Structure, route: Route) -> np.ndarray:
    """Return where the route's members meet, as shares of its length."""
    distances = np.concatenate([[0.0], np.cumsum(structure.lengths[route.members])])
    return distances / distances[-1]


def _along_route(structure: Structure, route: Route, leg: np.ndarray, share: np.ndarray) -> np.ndarray:
    bounds, travelled = _route_bounds(structure, route), np.where(route.backwards[leg], 1 - share, share)
    return bounds[leg] * (1 - travelled) + bounds[leg + 1] * travelled


def route_lines(structure: Structure, route: Route, responses: Sequence[Response], solver: str) -> Curves:
    """Return the responses to a weight of 1 N, as curves on a single "member": the route."""
    dual = replace(structure, loads=_dual_loads(structure, responses))
    found, pieces = first_order(dual, np.eye(len(responses)), solver)
    mesh = pieces.statement.mesh
    leg_of = np.full(len(structure.lengths), -1)
    leg_of[route.members] = np.arange(len(route.members))
    on = np.flatnonzero(leg_of[mesh.member] >= 0)
    leg = leg_of[mesh.member[on]]
    bounds = np.sort(
        [_along_route(structure, route, leg, ends[on]) for ends in (mesh.start, mesh.end)], axis=0
    )
    upward = (structure.chords[:, 1::-1] / structure.lengths[:, None])[mesh.member[on], None]
    series = -np.concatenate([upward @ case.curves().series[on, :2] for case in found.cases], axis=1)
    series[route.backwards[leg]] *= (-1.0) ** np.arange(series.shape[2])
    order = np.argsort(bounds[0])
    order = order[bounds[1, order] > bounds[0, order]]
    return Curves(np.zeros(len(order), int), bounds[0, order], bounds[1, order], series[order])


def influence_lines(structure: Structure, wanted: Influence, count: int, solver: str) -> InfluenceLines:
    """Return influence lines, tabulated at `count` steps a member and on both sides of each watched place."""
    route, responses = wanted.route, wanted.responses
    lines = route_lines(structure, route, responses, solver)
    leg_of = {member: leg for leg, member in enumerate(route.members.tolist())}
    cuts = [response for response in responses if response.at is not None and response.index in leg_of]
    shares = share_of(np.array([cut.at for cut in cuts]), structure.lengths[[cut.index for cut in cuts]])
    legs = np.array([leg_of[cut.index] for cut in cuts], int)
    leg, share, before = stations_with_jumps(np.arange(len(leg_of)), count, legs, shares)
    order = np.lexsort((np.where(route.backwards[leg], -1, 1) * np.arange(len(leg)), leg))
    leg, share, before = leg[order], share[order], (before | (share == 1))[order]
    distance = _along_route(structure, route, leg, share)
    values = lines.at(np.zeros(len(leg), int), distance, before != route.backwards[leg])
    values[np.abs(values) < 1e-11 * np.abs(values).max(axis=0)] = 0.0
    length = float(structure.lengths[route.members].sum())
    return InfluenceLines(
        responses, lines, length, Stations(route.members[leg], share, before), distance * length, values
    )
