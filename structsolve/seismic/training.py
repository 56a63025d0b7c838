"""From a dataset to a trained and tested model."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from structsolve.learning.device import choose_device, seed_torch
from structsolve.learning.trainer import Outcome
from structsolve.learning.weights import load_weights, weights_of
from structsolve.model.accuracy import Assessment
from structsolve.model.history import LossHistory
from structsolve.model.report import Progress
from structsolve.seismic import fitting
from structsolve.seismic.dataset import Dataset
from structsolve.seismic.joints import JointModel
from structsolve.seismic.modal import ModalModel
from structsolve.seismic.scoring import summarise
from structsolve.seismic.sensors import Observation
from structsolve.seismic.surrogate import Surrogate
from structsolve.seismic.validity import Validity

Stage = Callable[[str], AbstractContextManager[Progress | None]]
"""Opens a display of progress for a named stage of work."""

_STEPS, _FURTHER_STEPS, _CALIBRATION_STEPS = 1500, 300, 150
_CORRECTION_SHARE = 0.1


def silent(_stage: str) -> AbstractContextManager[None]:
    """The `Stage` that shows nothing."""
    return nullcontext()


@dataclass(frozen=True)
class Recipe:
    """How to train.

    Attributes:
        steps: Of the core, or of the paper's network. The correction takes a tenth as many more.
        observation: Hides all but these joints from training and validation, and tests on the others.
        start: A trained model of the same building, to train further.
        folder: For checkpoints.
    """

    steps: int | None = None
    seed: int = 0
    device: str = "auto"
    observation: Observation | None = None
    start: Surrogate | None = None
    folder: Path | None = None


@dataclass(frozen=True)
class Training:
    """A trained model, the losses of each stage, and the scores of the test if there was one."""

    model: Surrogate
    losses: Mapping[str, LossHistory]
    assessment: Assessment | None


def train_model(blank: Surrogate, data: Dataset, recipe: Recipe, stage: Stage = silent) -> Training:
    """Train the network of an untrained model, set its range on the validation cases, and test it."""
    graph, system, among = blank.graph, blank.system, None
    training, validation = data.training, data.validation
    if recipe.observation:
        training, validation = (
            recipe.observation.mask(graph, system, recipe.seed, cases) for cases in (training, validation)
        )
        among = ~np.isin(np.arange(len(graph.xyz)), recipe.observation.chosen(graph, recipe.seed))
    device = choose_device(recipe.device)
    coarse = [[blank.stride.case(case) for case in cases] for cases in (training, validation)]
    lesson = fitting.Lesson(graph, system, coarse[0], coarse[1], device, recipe.seed, recipe.folder)
    parent = recipe.start
    seed_torch(recipe.seed)
    network = blank.design.build(graph, blank.stride)
    if parent:
        load_weights(network, parent.weights)
    outcomes = _fit(blank, network.to(device), lesson, recipe.steps, parent is not None, stage)

    simulated = any(case.snapshots is not None for case in training)
    model = replace(
        blank,
        weights=weights_of(network),
        joints=parent.joints
        if parent and not simulated
        else JointModel.fit(system, blank.joints.recovery, training),
        baseline=ModalModel(system, blank.dt).fitted(training).factors,
        device=str(device),
    )
    if parent and not validation:
        model = replace(model, validity=parent.validity)
    else:
        linear_drifts = [ModalModel(system, blank.dt).peak_drift(case.ground) for case in validation]
        model = replace(model, validity=Validity.of(model.assess(validation).network, linear_drifts))
    assessment = model.assess(data.test, among) if data.test else None
    learned = {case.earthquake for case in (*training, *validation)}
    facts = {
        **blank.facts,
        "learned_from": data.source,
        "started_from": recipe.start and recipe.start.facts["building"],
        "earthquakes_seen": sorted(
            learned.union(recipe.start.facts["earthquakes_seen"] if recipe.start else ())
        ),
        "training_runs": len(training),
        "validation_runs": len(validation),
        "observed_joints": None if among is None else int((~among).sum()),
        "steps": {name: outcome.steps for name, outcome in outcomes.items()},
        "seed": recipe.seed,
        "parameters": sum(parameter.numel() for parameter in network.parameters()),
        "accuracy": assessment and summarise(assessment.network),
    }
    losses = {name: outcome.history for name, outcome in outcomes.items()}
    return Training(replace(model, facts=facts), losses, assessment)


def _fit(
    blank: Surrogate, network: Any, lesson: fitting.Lesson, steps: int | None, update: bool, stage: Stage
) -> dict[str, Outcome]:
    """Run the stages that suit the architecture and the data, and return how each went."""
    stages: Sequence[tuple[str, Any, int]]
    if blank.design.architecture == "paper":
        stages = [("network", fitting.fit_paper, steps or _STEPS)]
    elif update and not lesson.validation:
        stages = [("calibration", fitting.fit_calibration, steps or _CALIBRATION_STEPS)]
    elif blank.design.architecture == "general":
        stages = [("core", fitting.fit_further, steps or _FURTHER_STEPS)]
    else:
        steps = steps or _STEPS
        stages = [("core", fitting.fit_core, steps)]
        # Nothing would hold the correction in check on floors that no sensor sees.
        if all(case.fully_seen for case in lesson.training):
            stages = [*stages, ("correction", fitting.fit_correction, max(1, int(_CORRECTION_SHARE * steps)))]
    outcomes = {}
    for name, fit, count in stages:
        with stage(f"Training the {name}") as advance:
            outcomes[name] = fit(
                network, lesson, count, advance and (lambda done, total, _: advance(done, total))
            )
    return outcomes
