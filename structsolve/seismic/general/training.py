"""Train the general model on generated buildings, and test it on others."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from structsolve.learning.device import seed_torch
from structsolve.learning.trainer import train
from structsolve.learning.weights import weights_of
from structsolve.mechanics.nonlinear import ENGINE_VERSION
from structsolve.model.accuracy import Assessment, Score
from structsolve.model.history import LossHistory
from structsolve.seismic.fitting import checkpoint_for, soap_plan
from structsolve.seismic.general.model import ANY_BUILDING, GeneralModel, family
from structsolve.seismic.general.network import GeneralNetwork, new_law
from structsolve.seismic.general.specimens import Specimen
from structsolve.seismic.losses import Batch, FloorLoss
from structsolve.seismic.modal import ModalModel
from structsolve.seismic.scoring import summarise
from structsolve.seismic.training import Stage
from structsolve.seismic.validity import Validity

STEPS = 15_000
_RATE = 5e-3
_CPU = torch.device("cpu")


@dataclass(frozen=True)
class GeneralTraining:
    """A trained general model, and its scores on each test building."""

    model: GeneralModel
    loss: LossHistory
    tests: Sequence[tuple[Specimen, Assessment]]


def train_general(
    parts: Sequence[Sequence[Specimen]], steps: int, seed: int, folder: Path | None, stage: Stage
) -> GeneralTraining:
    """Train on one building a step. `parts` are the buildings for training, validation and test."""
    training, validation, test = parts
    seed_torch(seed)
    law = new_law()

    def terms(specimen: Specimen) -> dict[str, Tensor]:
        blank = specimen.blank
        network = GeneralNetwork(blank.stride, law)
        network.get_buffer("traits").copy_(torch.from_numpy(blank.weights["traits"]))
        batch = Batch.of([blank.stride.case(case) for case in specimen.cases], _CPU)
        return FloorLoss(blank.graph, blank.system, _CPU)(batch, *network(batch.ground))

    def next_terms(random: np.random.Generator) -> dict[str, Tensor]:
        return terms(training[int(random.integers(len(training)))])

    def validate() -> float:
        return float(np.mean([sum(term.item() for term in terms(one).values()) for one in validation]))

    plan = soap_plan(steps, _RATE, seed)
    checkpoint = checkpoint_for(folder, law, plan, [case for one in training for case in one.cases])
    with stage("Training the general network") as advance:
        progress = (lambda done, total, _: advance(done, total)) if advance else None
        outcome = train(law, next_terms, plan, validate=validate, progress=progress, checkpoint=checkpoint)

    model = GeneralModel.of(weights_of(law), [one.blank for one in training])
    validities = {
        name: _validity(model, [one for one in validation if family(one.blank) == name])
        for name in sorted({family(one.blank) for one in validation})
    }
    model = replace(model, validities=validities)
    tests = [(one, assess(model, one)) for one in test]
    facts: dict[str, Any] = {
        "building": ANY_BUILDING,
        "engine_version": ENGINE_VERSION,
        "learned_from": "finite elements of generated buildings under generated motions",
        "earthquakes_seen": [],
        "training_buildings": len(training),
        "training_runs": sum(len(one.cases) for one in training),
        "validation_runs": sum(len(one.cases) for one in validation),
        "steps": {"core": outcome.steps},
        "seed": seed,
        "parameters": sum(parameter.numel() for parameter in law.parameters()),
        "accuracy": summarise(pooled(tests, "network")),
    }
    return GeneralTraining(replace(model, facts=facts), outcome.history, tests)


def _validity(model: GeneralModel, specimens: Sequence[Specimen]) -> Validity:
    scores = [score for one in specimens for score in assess(model, one).network]
    linear = [
        ModalModel(one.blank.system, one.blank.dt).peak_drift(case.ground)
        for one in specimens
        for case in one.cases
    ]
    return Validity.of(scores, linear)


def assess(model: GeneralModel, specimen: Specimen) -> Assessment:
    """Score the network's own output on a generated building."""
    return model.fitted_to(specimen.blank).assess(specimen.cases)


def pooled(tests: Sequence[tuple[Specimen, Assessment]], side: str) -> list[Score]:
    """Return all buildings' scores of the ``network``, or of the ``linear`` model."""
    return [score for _, assessment in tests for score in getattr(assessment, side)]
