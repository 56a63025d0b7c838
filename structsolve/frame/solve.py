"""A frame's statics, stability and vibration, by the networks or by the reference element."""

from __future__ import annotations

import time

import numpy as np

from structsolve.frame.network import train_networks
from structsolve.mechanics.plane.elements import Elements
from structsolve.mechanics.plane.equations import Formulation
from structsolve.mechanics.plane.joints import Joints
from structsolve.mechanics.plane.mechanism import stable_factors
from structsolve.mechanics.plane.mesh import first_mesh
from structsolve.mechanics.plane.modes import buckling_modes, natural_modes
from structsolve.mechanics.plane.pieces import Conditions, Pieces, fit_pieces
from structsolve.mechanics.plane.properties import MemberProperties
from structsolve.mechanics.plane.ritz import ritz_element
from structsolve.mechanics.plane.second_order import second_order
from structsolve.mechanics.plane.statics import Equilibrium, equilibrium
from structsolve.model.errors import InputError, quoted, suggestion
from structsolve.model.frame_result import FrameResult
from structsolve.model.history import LossHistory
from structsolve.model.report import Progress
from structsolve.model.structure import Structure

FORMULATIONS: dict[str, Formulation] = {"pinn": train_networks, "fem": ritz_element}
_VALUES_AT_ONCE = 2_000_000  # pieces times cases; more cases than that go in turns, on one factorisation


def first_order(structure: Structure, factors: np.ndarray, solver: str) -> tuple[Equilibrium, Pieces]:
    """Solve for each column of (cases, columns) load factors."""
    if solver not in FORMULATIONS:
        raise InputError(f"There is no solver {quoted(solver)}. {suggestion(solver, FORMULATIONS)}")
    if structure.building is not None or structure.nodes.xyz[:, 2].any():
        raise InputError("The frame solvers take plane frames only.")
    pieces = fit_pieces(
        MemberProperties(structure), first_mesh(structure), Conditions(), FORMULATIONS[solver]
    )
    joints = Joints(structure, pieces.statement.mesh)
    step = max(1, _VALUES_AT_ONCE // len(pieces.statement.mesh))
    elements = Elements(pieces, joints, factors[:, :step])
    solve = stable_factors(elements)
    if not factors.size:
        untrained, trained = pieces.solutions.losses.mean(axis=0)
        return Equilibrium([], [(untrained, 0.0, 0.0), (trained, 0.0, 0.0)]), pieces
    found = equilibrium(elements, solve, factors[:, :step])
    for first in range(step, factors.shape[1], step):
        turn = factors[:, first : first + step]
        found.cases.extend(equilibrium(Elements(pieces, joints, turn), solve, turn).cases)
    return found, pieces


def solve_structure(
    structure: Structure, solver: str = "pinn", progress: Progress | None = None
) -> FrameResult:
    """Run the statics, buckling and vibration that the structure's `analysis` asks for.

    Raises:
        NoAnswerError: A mechanism, a load above buckling, or no convergence.
    """
    started = time.perf_counter()
    loads, analysis = structure.loads, structure.analysis
    # Second-order results do not add up, so a case alone means nothing once there are combinations.
    skipped = len(loads.cases) if analysis.order == 2 and loads.combinations else 0
    names, factors = loads.names[skipped:], loads.factors[:, skipped:]
    linear, pieces = first_order(structure, factors, solver)
    formulation, properties, mesh = FORMULATIONS[solver], pieces.statement.properties, pieces.statement.mesh
    cases, losses = dict(zip(names, linear.cases, strict=True)), linear.losses
    residual, count, buckling = float(pieces.residuals.max()), len(mesh), {}
    for done, (name, column) in enumerate(zip(names, factors.T, strict=True)):
        if progress:
            progress(done, len(names))
        first = cases[name]
        if analysis.order == 2:
            found, bent = second_order(name, first, pieces, column, formulation)
            cases[name], losses = found.cases[0], losses + found.losses
            residual, count = max(residual, float(bent.residuals.max())), max(count, len(bent.statement.mesh))
        if analysis.buckling:
            buckling[name] = buckling_modes(properties, mesh, first, analysis.buckling, formulation)
    modes = natural_modes(properties, mesh, analysis.modes, formulation) if analysis.modes else []
    physics, boundary, coupling = np.array(losses).T
    terms = {
        "total": physics + boundary + coupling,
        "physics": physics,
        "boundary": boundary,
        "coupling": coupling,
    }
    history = LossHistory(np.arange(len(losses)), terms)
    seconds = time.perf_counter() - started
    return FrameResult(structure, solver, cases, history, residual, count, seconds, buckling, modes)
