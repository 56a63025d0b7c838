"""Many variants of one frame solved together, and responses read from each."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from structsolve.frame.solve import solve_structure
from structsolve.mechanics.plane.properties import MemberProperties
from structsolve.model.curves import QUANTITIES, Curves
from structsolve.model.errors import NoAnswerError
from structsolve.model.frame_result import CaseResult, FrameResult
from structsolve.model.merge import likeness, merged
from structsolve.model.structure import Structure
from structsolve.model.studies import MOVEMENTS, REACTIONS, STRAINS, Response


class Solved(NamedTuple):
    """The variants at some positions, as the parts of one result, or why the one variant has none."""

    positions: list[int]
    result: FrameResult | NoAnswerError


def solve_variants(variants: Sequence[Structure], solver: str) -> Iterator[Solved]:
    """Solve like variants as one frame. A group that fails is halved until the failures stand alone."""
    groups: dict[Hashable, list[int]] = {}
    for position, variant in enumerate(variants):
        groups.setdefault(likeness(variant) or position, []).append(position)
    waiting = list(groups.values())
    while waiting:
        positions = waiting.pop()
        try:
            yield Solved(positions, solve_structure(merged([variants[p] for p in positions]), solver))
        except NoAnswerError as error:
            if len(positions) == 1:
                yield Solved(positions, error)
            else:
                waiting += [positions[::2], positions[1::2]]


def read_responses(
    structure: Structure, case: CaseResult, curves: Curves, responses: Sequence[Sequence[Response]]
) -> np.ndarray:
    """Return (parts, responses) SI values, given each part's own list of responses in a merged frame."""
    parts = np.arange(len(responses))
    reactions = np.zeros_like(case.displacements)
    reactions[structure.supports.nodes] = case.reactions
    at_nodes = np.hstack([case.displacements, reactions])
    values = np.zeros((len(parts), len(responses[0])))
    properties = MemberProperties(structure) if any(r.quantity in STRAINS for r in responses[0]) else None
    for column, same in enumerate(zip(*responses, strict=True)):
        quantity, index = same[0].quantity, np.array([response.index for response in same])
        if same[0].at is None:
            node = index + parts * (len(at_nodes) // len(parts))
            values[:, column] = at_nodes[node, (MOVEMENTS + REACTIONS).index(quantity)]
            continue
        member = index + parts * (len(structure.lengths) // len(parts))
        share = np.array([response.at for response in same]) / structure.lengths[member]
        found = curves.at(member, share)
        if properties is None or quantity not in STRAINS:
            values[:, column] = found[:, QUANTITIES.index(quantity)]
            continue
        # The strain that stress causes, as a temperature-compensated gauge reads it.
        local = properties.at(member, share[:, None])
        height = local.section.depth * (local.section.top - (quantity == "strain_bottom"))
        values[:, column] = (found[:, [3]] / local.axial - found[:, [5]] * height / local.bending)[:, 0]
    return values
