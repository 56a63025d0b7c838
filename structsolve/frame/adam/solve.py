"""A frame's statics by networks whose every layer is trained."""

from __future__ import annotations

import time

import numpy as np

from structsolve.frame.adam.scope import refuse_out_of_scope, smooth_statement
from structsolve.mechanics.plane.mesh import first_mesh
from structsolve.mechanics.plane.pieces import Conditions
from structsolve.mechanics.plane.properties import MemberProperties
from structsolve.model.frame_result import FrameResult
from structsolve.model.report import Progress
from structsolve.model.structure import Structure


def train_frame(structure: Structure, seed: int = 0, progress: Progress | None = None) -> FrameResult:
    """Train the networks of a stable frame. The result is unchecked: compare it with the reference solver.

    Raises:
        InputError: The frame is too large, or more than statics is asked for.
        NoAnswerError: The training diverged.
    """
    refuse_out_of_scope(structure)
    statement = smooth_statement(MemberProperties(structure), first_mesh(structure), Conditions())
    # Imported late, so that a refusal does not wait for torch.
    from structsolve.frame.adam.fit import Fitter
    from structsolve.frame.adam.results import trained_results

    started, loads = time.perf_counter(), structure.loads
    bent = tuple(loads.combinations or loads.cases) if structure.analysis.order == 2 else ()
    fitter = Fitter(structure.analysis.training, seed, 1 + len(bent), progress)
    linear, residual = trained_results(fitter.fit(statement, np.eye(len(loads.cases))), loads.factors)
    cases, pieces = dict(zip(loads.names, linear, strict=True)), len(statement.mesh)
    for name in bent:
        coupled = fitter.second_order(statement, cases[name], loads.factors[:, [loads.names.index(name)]])
        (cases[name],), own = trained_results(coupled, np.eye(1))
        residual, pieces = max(residual, own), max(pieces, len(coupled.loss.statement.mesh))
    cases = {name: cases[name] for name in bent or cases}
    seconds = time.perf_counter() - started
    return FrameResult(structure, "pinn-adam", cases, fitter.history(), residual, pieces, seconds)
