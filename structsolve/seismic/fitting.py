"""How each architecture is trained."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from structsolve.learning.checkpoint import Checkpoint
from structsolve.learning.plan import Plan
from structsolve.learning.trainer import Outcome, Progress, train
from structsolve.learning.weights import load_weights, weights_of
from structsolve.model.errors import InputError, NoAnswerError
from structsolve.seismic.cases import Case
from structsolve.seismic.floor_system import FloorSystem
from structsolve.seismic.graph import BuildingGraph
from structsolve.seismic.losses import Batch, FloorLoss, relative
from structsolve.seismic.network.hybrid import HybridNetwork
from structsolve.seismic.network.lanes import LANES
from structsolve.seismic.network.paper import PaperNetwork

_CORE_RATE, _CALIBRATION_RATE, _CORRECTION_RATE, _PAPER_RATE = 2e-2, 3e-2, 2e-3, 5e-3
_FURTHER_RATE = 5e-3
_VALIDATIONS, _ROWS, _WARM_UP = 10, 200, 40
_TOPPLED = 1.5  # times the untrained validation loss
_PAPER_STEPS = 2048  # the paper's computing length
_PAPER_BATCH = {"cuda": 256, "cpu": 8}


@dataclass(frozen=True)
class _CarefulPlan(Plan):
    """Warms up over a fixed number of steps, however short the run: the core's first steps can topple it."""

    def rate_factor(self, step: int, share: float, plateaus: int) -> float:
        return min(super().rate_factor(step, share, plateaus), (step + 1) / _WARM_UP)


def soap_plan(steps: int, rate: float, seed: int) -> Plan:
    """Return the plan that trains a core."""
    every = {"record_every": max(1, steps // _ROWS), "validate_every": max(1, steps // _VALIDATIONS)}
    return _CarefulPlan(steps, rate, "cosine", clip_norm=1.0, seed=seed, optimizer="soap", **every)


def checkpoint_for(
    folder: Path | None, network: torch.nn.Module, plan: Plan, cases: Sequence[Case]
) -> Checkpoint | None:
    """Name a checkpoint after the first weights, the plan and the data: only that run resumes it."""
    if folder is None:
        return None
    digest = hashlib.sha256(repr(plan).encode())
    for array in weights_of(network).values():
        digest.update(array.tobytes())
    for case in cases:
        digest.update(case.floors.tobytes() + case.accelerations.tobytes())
    return Checkpoint(folder / f"checkpoint-{digest.hexdigest()[:16]}.safetensors")


@dataclass(frozen=True)
class Lesson:
    """All that a stage of training works with.

    Attributes:
        validation: Chooses the weights to keep. If empty, the last are kept.
        folder: For checkpoints, or None for none.
    """

    graph: BuildingGraph
    system: FloorSystem
    training: Sequence[Case]
    validation: Sequence[Case]
    device: torch.device
    seed: int = 0
    folder: Path | None = None

    def plan(self, steps: int, rate: float) -> Plan:
        return soap_plan(steps, rate, self.seed)

    def checkpoint(self, network: torch.nn.Module, plan: Plan) -> Checkpoint | None:
        return checkpoint_for(self.folder, network, plan, [*self.training, *self.validation])

    def draw(self, random: np.random.Generator, count: int) -> np.ndarray:
        return random.permutation(len(self.training))[:count]

    def validator(self, total: Callable[[int], Tensor]) -> Callable[[], float] | None:
        """Return the mean loss over the validation cases, given that of the block that starts at a case."""
        starts = range(0, len(self.validation), LANES)
        sizes = [len(self.validation[start : start + LANES]) for start in starts]
        return (
            (lambda: float(np.average([total(start).item() for start in starts], weights=sizes)))
            if sizes
            else None
        )


def fit_core(network: HybridNetwork, lesson: Lesson, steps: int, progress: Progress | None = None) -> Outcome:
    """Train HGIN and the core through the integrator, on whole histories from rest."""
    network.get_buffer("corrects").fill_(False)
    first = weights_of(network)
    # Too high a rate can make the learned building unstable, and then no gradient leads back.
    for rate in (_CORE_RATE, _CORE_RATE / 3):
        with suppress(NoAnswerError):
            return _fit_through(network, network, lesson, lesson.plan(steps, rate), progress, watched=True)
        load_weights(network, first)
    return _fit_through(network, network, lesson, lesson.plan(steps, _CORE_RATE / 10), progress)


def fit_further(network: Any, lesson: Lesson, steps: int, progress: Progress | None = None) -> Outcome:
    """Fit the general network to one building."""
    return _fit_through(network, network, lesson, lesson.plan(steps, _FURTHER_RATE), progress)


def fit_calibration(
    network: HybridNetwork, lesson: Lesson, steps: int, progress: Progress | None = None
) -> Outcome:
    """Fit stiffness, strength and damping alone: one or two events cannot teach more (paper, section 6.3)."""
    return _fit_through(
        network, network.core.calibration, lesson, lesson.plan(steps, _CALIBRATION_RATE), progress
    )


def _fit_through(
    network: HybridNetwork,
    part: torch.nn.Module,
    lesson: Lesson,
    plan: Plan,
    progress: Progress | None,
    *,
    watched: bool = False,
) -> Outcome:
    loss = FloorLoss(lesson.graph, lesson.system, lesson.device)

    def terms(cases: Sequence[Case]) -> dict[str, Tensor]:
        batch = Batch.of(cases, lesson.device)
        return loss(batch, *network(batch.ground))

    validate = lesson.validator(lambda start: _total(terms(lesson.validation[start : start + LANES])))
    return train(
        part,
        lambda random: terms([lesson.training[index] for index in lesson.draw(random, LANES)]),
        plan,
        validate=_until_toppled(validate) if validate and watched else validate,
        progress=progress,
        checkpoint=lesson.checkpoint(network, plan),
    )


def _until_toppled(validate: Callable[[], float]) -> Callable[[], float]:
    """Return a validation that ends the run once it is far worse than before training."""
    with torch.no_grad():
        limit = _TOPPLED * validate()

    def watched() -> float:
        if not (loss := validate()) <= limit:
            raise NoAnswerError("Training made the learned building unstable.")
        return loss

    return watched


def fit_correction(
    network: HybridNetwork, lesson: Lesson, steps: int, progress: Progress | None = None
) -> Outcome:
    """Train the Mechformer on what the core gets wrong, and switch it on if that helps in validation."""
    loss = FloorLoss(lesson.graph, lesson.system, lesson.device)
    cases = [*lesson.training, *lesson.validation]
    drafts: list[Tensor] = []
    with torch.no_grad():
        codes = network.codes()
        for start in range(0, len(cases), LANES):
            block = cases[start : start + LANES]
            floors = network.core(Batch.of(block, lesson.device).ground, codes)[0]
            drafts += [draft[: len(case.ground)] for draft, case in zip(floors, block, strict=True)]

    def terms(indices: Sequence[int] | np.ndarray, *, correct: bool = True) -> dict[str, Tensor]:
        floors = torch.nn.utils.rnn.pad_sequence([drafts[index] for index in indices], batch_first=True)
        if correct:
            floors = network.correction(floors, codes.view(lesson.system.floors, -1))
        return loss(Batch.of([cases[index] for index in indices], lesson.device), floors)

    held = range(len(lesson.training), len(cases))
    alone = lesson.validator(lambda start: _total(terms(held[start : start + LANES], correct=False)))
    plan = lesson.plan(steps, _CORRECTION_RATE)
    outcome = train(
        network.correction,
        lambda random: terms(lesson.draw(random, LANES)),
        plan,
        validate=lesson.validator(lambda start: _total(terms(held[start : start + LANES]))),
        progress=progress,
        checkpoint=lesson.checkpoint(network, plan),
    )
    before = alone() if alone else np.nan
    network.get_buffer("corrects").fill_(bool((outcome.best_validation or np.inf) < before))
    return outcome


def fit_paper(network: PaperNetwork, lesson: Lesson, steps: int, progress: Progress | None = None) -> Outcome:
    """Train by masked responses (paper, section 4.3): each step sees a random sample of joints and records.

    Adam starts at 0.005 and halves after every fifth of the run. Only joints whose motion a case
    determines are sampled, so the others are virtual sensors.
    """
    graph, device = lesson.graph, lesson.device
    follow = lesson.system.joint_map(graph.xyz, graph.joint_floor)

    def known_joints(case: Case) -> np.ndarray:
        visible = follow if case.seen is None else follow @ case.seen[0].T
        return np.flatnonzero(
            (graph.joint_floor >= 0) & np.isclose(visible, follow, atol=1e-6).all(axis=(1, 2))
        )

    def error(cases: Sequence[Case], random: np.random.Generator) -> Tensor:
        joints = [random.choice(known[id(case)]) for case in cases]
        batch = Batch.of(cases, device)
        rows = torch.tensor(follow[joints], dtype=torch.float32, device=device)
        truth = batch.floors[:, :_PAPER_STEPS] @ rows.mT
        found = network.joint_histories(batch.ground[:, :_PAPER_STEPS], network.hgin()[joints])
        return relative(found * batch.live[:, :_PAPER_STEPS] - truth, truth)

    def terms(random: np.random.Generator) -> dict[str, Tensor]:
        chosen = random.integers(len(lesson.training), size=_PAPER_BATCH[device.type])
        return {"displacement": error([lesson.training[index] for index in chosen], random)}

    known = {id(case): known_joints(case) for case in (*lesson.training, *lesson.validation)}
    if not all(len(joints) for joints in known.values()):
        raise InputError(
            "The paper's network learns from joints whose ux and uy are both measured as displacements, "
            "and a history has none. Use the default architecture."
        )
    plan = replace(lesson.plan(steps, _PAPER_RATE), schedule="halving", optimizer="adam")
    return train(
        network,
        terms,
        plan,
        validate=lesson.validator(
            lambda start: error(lesson.validation[start : start + LANES], np.random.default_rng(start))
        ),
        progress=progress,
        checkpoint=lesson.checkpoint(network, plan),
    )


def _total(terms: dict[str, Tensor]) -> Tensor:
    return torch.stack(list(terms.values())).sum()
