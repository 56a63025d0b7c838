"""The course of a training: Adam, then L-BFGS, and for second order more of it as the axial forces settle."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch

from structsolve.frame.adam.conditions import JointConditions
from structsolve.frame.adam.coupled import CoupledNetworks
from structsolve.frame.adam.loss import FrameLoss
from structsolve.frame.adam.results import trained_results
from structsolve.frame.adam.scope import smooth_statement
from structsolve.learning.plan import Plan
from structsolve.learning.trainer import train
from structsolve.mechanics.plane.joints import Joints
from structsolve.mechanics.plane.pieces import Conditions, Statement, state_problem
from structsolve.model.frame_result import CaseResult
from structsolve.model.history import LossHistory
from structsolve.model.report import Progress
from structsolve.model.training import Training

_HIDDEN_RATE = 0.1  # of the learning rate; a hidden layer that wanders far outdates the preconditioner
_MOST_ROWS = 2500  # of the history, for one run of Adam
_LBFGS_START = 1e8  # torch's L-BFGS ignores curvature below 1e-10, so the loss is magnified to start here
_SETTLED = 1e-5  # change in the axial forces, over the forces in play
_MOST_PASSES = 20


class Fitter:
    """Trains one set of networks after another, with one history and one count of progress.

    Args:
        fits: How many sets there will be.
    """

    def __init__(self, training: Training, seed: int, fits: int, progress: Progress | None) -> None:
        self._training, self._seed, self._progress = training, seed, progress
        self._done, self._planned = 0, fits * (training.epochs + training.lbfgs)
        self._parts: list[LossHistory] = []

    def fit(self, statement: Statement, factors: np.ndarray) -> CoupledNetworks:
        """Return networks trained from random weights, on each column of (cases, columns) load factors."""
        conditions = JointConditions(Joints(statement.properties.structure, statement.mesh), statement.mesh)
        loss = FrameLoss(statement, conditions, factors, self._training.weights)
        coupled = CoupledNetworks(loss, self._training, self._seed)
        self._adam(coupled)
        if self._training.lbfgs:
            coupled.restart(loss)
            self._lbfgs(coupled)
        return coupled

    def second_order(self, linear: Statement, case: CaseResult, factors: np.ndarray) -> CoupledNetworks:
        """Return networks for one combination, trained until they reproduce their axial forces."""
        properties, training = linear.properties, self._training
        statement = smooth_statement(properties, linear.mesh, Conditions(case.curves().only("N")))
        coupled = self.fit(statement, factors)
        for _ in range(_MOST_PASSES):
            before, ((case,), _residual) = case, trained_results(coupled, np.eye(1))
            if np.abs(case.end_forces - before.end_forces)[:, 0].max() <= _SETTLED * case.force_size:
                break
            statement = state_problem(properties, statement.mesh, Conditions(case.curves().only("N")))
            coupled.restart(FrameLoss(statement, coupled.loss.conditions, factors, training.weights))
            self._planned += training.lbfgs or training.epochs
            (self._lbfgs if training.lbfgs else self._adam)(coupled)
        return coupled

    def history(self) -> LossHistory:
        """Return the losses of all runs so far, end to end."""
        parts = self._parts
        terms = {name: np.concatenate([part.terms[name] for part in parts]) for name in parts[0].terms}
        return LossHistory(np.concatenate([part.steps for part in parts]), terms)

    def _adam(self, coupled: CoupledNetworks) -> None:
        training = self._training
        rate, every = training.learning_rate, -(-training.epochs // _MOST_ROWS)
        hidden_rate = rate * _HIDDEN_RATE if training.precondition else rate
        groups: list[dict[str, Any]] = [
            {"params": [coupled.weight_step, coupled.joint_step]},
            {"params": list(coupled.networks.parameters()), "lr": hidden_rate},
        ]
        plan = Plan(training.epochs, rate, training.schedule, training.period, record_every=every)
        self._run(coupled, plan, 1.0, groups)

    def _lbfgs(self, coupled: CoupledNetworks) -> None:
        with torch.no_grad():
            gain = _LBFGS_START / max(float(sum(coupled.terms().values())), 1e-100)
        self._run(coupled, Plan(0, lbfgs_steps=self._training.lbfgs), gain, None)

    def _run(
        self, coupled: CoupledNetworks, plan: Plan, gain: float, groups: list[dict[str, Any]] | None
    ) -> None:
        def advance(step: int, *_: float) -> None:
            if self._progress:
                self._progress(self._done + step, self._planned)

        def losses(_: np.random.Generator) -> dict[str, torch.Tensor]:
            return {name: gain * term for name, term in coupled.terms().items()}

        outcome = train(coupled, losses, plan, progress=advance, groups=groups)
        if outcome.history.terms:
            terms = {name: values / gain for name, values in outcome.history.terms.items()}
            self._parts.append(LossHistory(self._done + outcome.history.steps, terms))
        self._planned -= plan.steps + plan.lbfgs_steps - outcome.steps
        self._done += outcome.steps
        advance(0)
