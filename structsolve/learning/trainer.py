"""The one training loop: Adam on a schedule, early stopping, and an L-BFGS finish."""

import math
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch

from structsolve.learning.checkpoint import Checkpoint, RunState
from structsolve.learning.plan import Plan
from structsolve.learning.soap import Soap
from structsolve.learning.weights import load_weights, weights_of
from structsolve.model.errors import NoAnswerError
from structsolve.model.history import LossHistory

Losses = Callable[[np.random.Generator], Mapping[str, torch.Tensor]]
"""Returns one step's loss terms, already weighted. It draws its batch from the generator."""

Progress = Callable[[int, int, float], None]
"""Receives the steps done, the steps planned and the latest total loss."""

_MOST_SKIPPED_STEPS = 20
_PLATEAU_GAIN = 1e-4
_LBFGS_CHUNK = 20


@dataclass(frozen=True)
class Outcome:
    """How a run went. The trained weights are in the network.

    Attributes:
        history: ``total`` and then each term. With validation, also ``validation``, interpolated
            between the steps where it was measured.
        steps: Adam updates and L-BFGS iterations done.
        seconds: Wall time, earlier parts of a resumed run included.
        stopped: ``steps``, ``seconds``, ``target`` or ``patience``.
        best_validation: The lowest validation loss, whose weights the network now has.
        best_step: Where that was.
        resumed_at: The step that a checkpoint supplied, or 0.
    """

    history: LossHistory
    steps: int
    seconds: float
    stopped: str
    best_validation: float | None
    best_step: int
    resumed_at: int


def train(
    network: torch.nn.Module,
    losses: Losses,
    plan: Plan,
    *,
    validate: Callable[[], float] | None = None,
    progress: Progress | None = None,
    checkpoint: Checkpoint | None = None,
    groups: Iterable[dict[str, Any]] | None = None,
    optimizer: torch.optim.Optimizer | None = None,
) -> Outcome:
    """Minimise the sum of the loss terms, and leave `network` trained and in eval mode.

    The network keeps its own type and device. Each step's generator depends on the seed and the
    step alone, so a resumed run ends with the same weights as an unbroken one.

    Args:
        network: Its parameters that require gradients are trained.
        losses: The problem.
        plan: Length, schedule and stopping rule.
        validate: Returns the loss on held-out data. Runs in eval mode without gradients.
        progress: Called after every step.
        checkpoint: Resumes from this file if it matches, and saves to it.
        groups: torch parameter groups, for parts with their own ``lr`` or ``weight_decay``.
        optimizer: Takes the place of the plan's. Its state must be tensors, for checkpoints.

    Raises:
        NoAnswerError: The loss or its gradient stayed infinite or NaN.
    """
    if optimizer is None:
        build = Soap if plan.optimizer == "soap" else partial(torch.optim.AdamW, fused=True)
        groups = groups or [{"params": [p for p in network.parameters() if p.requires_grad]}]
        optimizer = build(groups, lr=plan.learning_rate, weight_decay=plan.weight_decay)
    run = _Run(network, losses, plan, validate, progress, checkpoint, optimizer)
    resumed_at = run.state.step
    network.train()
    if not run.state.adam_ended:
        run.adam()
    if not run.state.stopped:
        run.lbfgs()
    run.finish()
    network.eval()
    state = run.state
    best = state.best_validation if run.best else None
    return Outcome(
        _history(state), state.step, state.seconds, state.stopped, best, state.best_step, resumed_at
    )


class _Run:
    """The moving parts of one call of `train`."""

    def __init__(
        self,
        network: torch.nn.Module,
        losses: Losses,
        plan: Plan,
        validate: Callable[[], float] | None,
        progress: Progress | None,
        checkpoint: Checkpoint | None,
        optimizer: torch.optim.Optimizer,
    ) -> None:
        self.network, self.losses, self.plan = network, losses, plan
        self.validate, self.progress, self.checkpoint = validate, progress, checkpoint
        self.optimizer = optimizer
        self.rates = [group["lr"] for group in self.optimizer.param_groups]
        self.parameters = [p for group in self.optimizer.param_groups for p in group["params"]]
        self.state, self.best = (
            checkpoint.restore(plan, network, self.optimizer) if checkpoint else (RunState(), {})
        )
        self.saved_at = time.monotonic()
        self.started = self.saved_at - self.state.seconds

    def adam(self) -> None:
        plan, state = self.plan, self.state
        while state.step < plan.steps and not state.stopped:
            share = max(state.step / plan.steps, state.seconds / (plan.seconds or math.inf))
            if share >= 1:
                state.stopped = "" if plan.lbfgs_steps else "seconds"
                break
            factor = plan.rate_factor(state.step, share, state.plateaus)
            for group, rate in zip(self.optimizer.param_groups, self.rates, strict=True):
                group["lr"] = rate * factor
            terms = self._backward(state.step)
            if not self._gradient_is_usable(terms["total"]):
                state.step += 1
                continue
            if plan.target is None or terms["total"] >= plan.target:
                self.optimizer.step()
            self._watch_plateau(terms["total"])
            self._advance(1, terms)
        state.adam_ended = True

    def lbfgs(self) -> None:
        optimizer = torch.optim.LBFGS(
            self.parameters,
            max_eval=3 * _LBFGS_CHUNK,
            history_size=50,
            tolerance_grad=0.0,
            tolerance_change=0.0,
            line_search_fn="strong_wolfe",
        )
        end = self.plan.steps + self.plan.lbfgs_steps
        self.state.step = max(self.state.step, self.plan.steps)
        lowest = math.inf
        while self.state.step < end and not self.state.stopped:
            count = min(_LBFGS_CHUNK, end - self.state.step)
            optimizer.param_groups[0]["max_iter"] = count
            before = weights_of(self.network)
            optimizer.step(lambda: self._backward(self.plan.steps)["total"])
            terms = self._backward(self.plan.steps)
            # At round-off the line search stalls or returns NaN; the earlier weights are the answer.
            if not terms["total"] < lowest:
                load_weights(self.network, before)
                break
            lowest = terms["total"]
            self._advance(count, terms)

    def finish(self) -> None:
        state = self.state
        state.stopped = state.stopped or "steps"
        self._close_row()
        if self.validate and state.validation_steps[-1:] != [state.step]:
            self._validate(self.validate)
        if self.checkpoint:
            self.checkpoint.save(self.plan, state, self.network, self.optimizer, self.best)
        if self.best:
            load_weights(self.network, self.best)

    def _backward(self, step: int) -> dict[str, float]:
        self.optimizer.zero_grad()
        terms = self.losses(np.random.default_rng([self.plan.seed, step]))
        values = torch.stack(list(terms.values()))
        values.sum().backward()
        numbers = values.tolist()
        return {"total": sum(numbers), **dict(zip(terms, numbers, strict=True))}

    def _gradient_is_usable(self, total: float) -> bool:
        """Clip the gradient. One bad batch is skipped, and a long run of them ends the training."""
        norm = 0.0
        if self.plan.clip_norm is not None:
            norm = float(torch.nn.utils.clip_grad_norm_(self.parameters, self.plan.clip_norm))
        usable = math.isfinite(total + norm)
        self.state.skipped_in_a_row = 0 if usable else self.state.skipped_in_a_row + 1
        if self.state.skipped_in_a_row >= min(_MOST_SKIPPED_STEPS, self.plan.steps):
            raise NoAnswerError(
                f"Training diverged at step {self.state.step}: the loss is not finite. "
                "Check the data for extreme values, or try another seed."
            )
        return usable

    def _watch_plateau(self, total: float) -> None:
        state = self.state
        state.stalled_steps += 1
        if total < state.lowest_loss - _PLATEAU_GAIN * abs(total):
            state.lowest_loss, state.stalled_steps = total, 0
        elif state.stalled_steps >= self.plan.period:
            state.plateaus, state.stalled_steps = state.plateaus + 1, 0

    def _advance(self, count: int, terms: dict[str, float]) -> None:
        plan, state = self.plan, self.state
        state.step += count
        state.pending.append(terms)
        # The remainder is below `count` when these steps passed a multiple.
        if state.step % plan.record_every < count:
            self._close_row()
        if self.validate and state.step % plan.validate_every < count:
            self._validate(self.validate)
            if plan.patience is not None and state.stale_validations >= plan.patience:
                state.stopped = "patience"
        if plan.target is not None and terms["total"] < plan.target:
            state.stopped = "target"
        now = time.monotonic()
        state.seconds = now - self.started
        if self.checkpoint and now - self.saved_at >= self.checkpoint.every_seconds:
            self.checkpoint.save(plan, state, self.network, self.optimizer, self.best)
            self.saved_at = now
        if self.progress:
            self.progress(state.step, plan.steps + plan.lbfgs_steps, terms["total"])

    def _close_row(self) -> None:
        state = self.state
        if state.pending:
            state.row_steps.append(state.step)
            for name in state.pending[0]:
                mean = sum(terms[name] for terms in state.pending) / len(state.pending)
                state.rows.setdefault(name, []).append(mean)
            state.pending.clear()

    def _validate(self, validate: Callable[[], float]) -> None:
        state = self.state
        self.network.eval()
        with torch.no_grad():
            loss = float(validate())
        self.network.train()
        state.validation_steps.append(state.step)
        state.validations.append(loss)
        state.stale_validations += 1
        if loss < state.best_validation:
            state.best_validation, state.best_step, state.stale_validations = loss, state.step, 0
            self.best = weights_of(self.network)


def _history(state: RunState) -> LossHistory:
    steps = np.array(state.row_steps, dtype=int)
    terms = {name: np.array(values) for name, values in state.rows.items()}
    if state.validations:
        terms["validation"] = np.interp(steps, state.validation_steps, state.validations)
    return LossHistory(steps, terms)
