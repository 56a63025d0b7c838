"""Joint equilibrium: one sparse system, solved and corrected until the forces balance to round-off."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np

from structsolve.mechanics.plane.elements import Elements
from structsolve.mechanics.plane.joints import Joints
from structsolve.mechanics.plane.mechanism import ILL_CONDITIONED, refuse_loose_moments
from structsolve.mechanics.sparse import Solve
from structsolve.model.errors import NoAnswerError
from structsolve.model.frame_result import CaseResult

_SETTLED, _ACCEPTED = 1e-12, 1e-9  # out-of-balance force over the forces in play
_MOST_STEPS = 60


@dataclass(frozen=True, eq=False)
class Equilibrium:
    """One result for each column of load factors, and the (physics, boundary, coupling) loss by step.

    The first row of `losses` is for untrained networks, whose outputs are constant.
    """

    cases: list[CaseResult]
    losses: list[tuple[float, float, float]]


def equilibrium(elements: Elements, solve: Solve, factors: np.ndarray) -> Equilibrium:
    """Find the joint movements for the combinations `factors` that the elements carry."""
    joints, lever = elements.joints, elements.joints.lever
    applied, moved = (action @ factors for action in joints.actions())
    refuse_loose_moments(joints, applied)
    springs, free = joints.springs[:, None], joints.free
    movements = moved * joints.fixed[:, None]
    starts = elements.start @ movements[joints.freedoms] + elements.start_load
    untrained, trained = elements.pieces.solutions.losses.mean(axis=0)
    least = np.zeros(factors.shape[1])
    losses, before = [], np.inf
    for step in range(_MOST_STEPS):
        forces = elements.forces @ starts + elements.forces_load
        reactions = joints.gather(forces) - applied
        unbalanced = (springs * (moved - movements) - reactions)[free]
        size = np.maximum(
            _largest(forces / lever[:6]), _largest((abs(applied) + abs(springs * moved)) / lever)
        )
        # Imposed strains may leave no force at all, so the first step's forces set a floor.
        least = least if step else np.maximum(1e-6 * size, 1e-300)
        size = np.maximum(size, least)
        relative = unbalanced / lever[free] / size
        if not step:
            unmet = movements * lever / np.maximum(_largest(movements * lever), 1e-300)
            bare = (applied + springs * moved)[free] / lever[free] / size
            losses.append((untrained, _mean_square(unmet[joints.fixed]), _mean_square(bare)))
        losses.append((trained, _boundary_loss(elements, starts, movements), _mean_square(relative)))
        worst = np.abs(relative).max(initial=0.0)
        if worst <= _SETTLED or (worst <= _ACCEPTED and worst > before / 2):
            break
        change, before = np.zeros_like(movements), worst
        change[free] = solve(unbalanced)
        movements += change
        starts += elements.start @ change[joints.freedoms]
    else:
        raise NoAnswerError(ILL_CONDITIONED)

    inside, move_size = elements.piece_starts(starts), _move_size(elements, movements)
    displacements, reactions = node_results(joints, movements, reactions)
    local = elements.local_forces @ starts + elements.local_load
    first = np.flatnonzero(np.diff(joints.member, prepend=-1))
    end_forces = np.concatenate([local[first, :3], local[np.append(first[1:], len(local)) - 1, 3:]], axis=1)
    cases = [
        CaseResult(
            displacements[..., column],
            reactions[..., column],
            end_forces[..., column],
            partial(elements.pieces.curves, inside[..., column], factors[:, column]),
            float(size[column]),
            float(move_size[column]),
        )
        for column in range(factors.shape[1])
    ]
    return Equilibrium(cases, losses)


def node_results(
    joints: Joints, movements: np.ndarray, reactions: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return (nodes, 3, cases) displacements and (supports, 3, cases) reactions, from values by freedom."""
    displacements = joints.at_nodes(movements)
    displacements[joints.loose.reshape(-1, 3)[: len(displacements)]] = np.nan
    held = (joints.fixed | (joints.springs > 0))[:, None]
    return displacements, joints.at_nodes(reactions * held)[joints.structure.supports.nodes]


def _largest(values: np.ndarray) -> np.ndarray:
    return np.abs(values).reshape(-1, values.shape[-1]).max(axis=0)


def _mean_square(values: np.ndarray) -> float:
    return float(np.vdot(values, values)) / max(values.size, 1)


def _boundary_loss(elements: Elements, starts: np.ndarray, movements: np.ndarray) -> float:
    """Return the mean square gap between the elements' far ends and their joints, over the movements."""
    joints = elements.joints
    reached = elements.transfer[:, :2] @ starts + elements.transfer_load[:, :2]
    gap = reached - joints.rotation[:, 3:5, 3:5] @ movements[joints.freedoms[:, 3:5]]
    return _mean_square(gap / np.maximum(_move_size(elements, movements), 1e-300))


def _move_size(elements: Elements, movements: np.ndarray) -> np.ndarray:
    return np.maximum(_largest(movements * elements.joints.lever), _largest(elements.transfer_load[:, :2]))
