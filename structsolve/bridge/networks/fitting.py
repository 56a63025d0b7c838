"""Fit a network to samples, with the paper's loss: 0.7 data + 0.3 physics."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from structsolve.bridge.networks.frozen import FrozenNetwork, Recipe
from structsolve.bridge.networks.hand_formulas import Array
from structsolve.bridge.networks.network import BridgeNetwork
from structsolve.bridge.networks.samples import (
    TARGETS,
    Samples,
    augmented,
    collocation_rows,
    fold_of_each,
)
from structsolve.learning.device import seed_torch
from structsolve.learning.plan import Plan
from structsolve.learning.trainer import Outcome, Progress, train
from structsolve.learning.weights import load_weights

DATA_WEIGHT = 0.7
PHYSICS_WEIGHT = 0.3
AUGMENTED_SIZE = 100

# Each residual is divided by how far it may be trusted, as a logarithm: simulated targets to 5%,
# tests of real bridges to 20% in load, and laws that take a truss for a beam to 40%.
_SIMULATION_TOLERANCES = (0.01, 0.05, 0.05, 0.1, 0.1)
_TEST_TOLERANCES = (0.05, 0.2, 0.2, 0.2, 0.2)
_LAW_TOLERANCE = 0.4
_WEIGHT_TOLERANCE = 0.05

_VALIDATION_FOLDS = 5
_LAW_RATE = 1e-2
_COLLOCATION_POINTS = 2000
_COLLOCATION_BATCH = 32


@dataclass(frozen=True)
class Schedule:
    """How to train: the plan, the batch size and each target's tolerance."""

    plan: Plan
    batch: int
    tolerances: tuple[float, ...]


def fit_to_simulations(
    recipe: Recipe,
    training: Samples,
    validation: Samples,
    *,
    steps: int,
    seed: int,
    progress: Progress | None = None,
) -> tuple[FrozenNetwork, Outcome]:
    """Train a new network on thousands of simulated designs."""
    plan = Plan(
        steps=steps,
        learning_rate=5e-3,
        schedule="cosine",
        weight_decay=0.3,
        record_every=max(steps // 200, 1),
        validate_every=max(steps // 40, 1),
        patience=20,
        seed=seed,
        optimizer="soap",
    )
    network = _new_network(recipe, training, seed)
    schedule = Schedule(plan, 256, _SIMULATION_TOLERANCES)
    return _fit(network, training, validation, schedule, None, progress)


def split_and_augment(tests: Samples, seed: int) -> tuple[Samples, Samples]:
    """Hold out a fifth of the parent bridges for validation, then augment each side."""
    random = np.random.default_rng(seed)
    held_out = fold_of_each(tests, _VALIDATION_FOLDS, random) == 0
    copies = max(AUGMENTED_SIZE / len(tests), 1)
    training, validation = (
        augmented(side, round(copies * len(side)), random) for side in (tests[~held_out], tests[held_out])
    )
    return training, validation


def fit_to_tests(
    recipe: Recipe,
    training: Samples,
    validation: Samples,
    *,
    seed: int,
    start: FrozenNetwork | None = None,
) -> tuple[FrozenNetwork, Outcome]:
    """Train on a few augmented load tests, with the paper's batch sizes, epochs and patience.

    Args:
        recipe: The network.
        training: Augmented samples.
        validation: Augmented samples of other parent bridges, for early stopping.
        seed: Of the weights and the batches.
        start: A network trained on simulations, to adjust gently in place of a new one.
    """
    batch, epochs = (8, 80) if recipe.network == "pikan" else (32, 200)
    epoch = max(round(AUGMENTED_SIZE * 0.8 / batch), 1)
    plan = Plan(
        steps=epochs * epoch,
        record_every=epoch,
        validate_every=epoch,
        patience=30,
        seed=seed,
    )
    network = _new_network(recipe, training, seed)
    if start:
        load_weights(network, start.weights)
        plan = replace(plan, learning_rate=1e-6)
    unlabelled = collocation_rows(training.rows, _COLLOCATION_POINTS, np.random.default_rng(seed))
    schedule = Schedule(plan, batch, _TEST_TOLERANCES)
    return _fit(network, training, validation, schedule, unlabelled, None)


def _new_network(recipe: Recipe, training: Samples, seed: int) -> BridgeNetwork:
    seed_torch(seed)
    network = BridgeNetwork(recipe)
    network.standardise(training)
    return network


def _fit(
    network: BridgeNetwork,
    training: Samples,
    validation: Samples,
    schedule: Schedule,
    unlabelled: Array | None,
    progress: Progress | None,
) -> tuple[FrozenNetwork, Outcome]:
    """Train in place. The laws hold at the batch, and at `unlabelled` designs if there are any."""
    physics = network.recipe.physics
    rows = training.rows if unlabelled is None else np.vstack([training.rows, unlabelled])
    inputs, beams = network.tensors(rows)
    targets, validation_targets = (
        torch.tensor(np.log(side.targets)).float() for side in (training, validation)
    )
    validation_tensors = network.tensors(validation.rows)
    tolerances = torch.tensor(schedule.tolerances)

    def data_loss(outputs: Tensor, wanted: Tensor) -> Tensor:
        known = wanted.isfinite()
        errors = (outputs[: len(wanted), : len(TARGETS)] - wanted.nan_to_num()) / tolerances
        # Squared up to the tolerance and linear beyond, so that a few odd designs do not steer the fit.
        return 2 * torch.nn.functional.huber_loss(errors[known], torch.zeros_like(errors[known]))

    def losses(random: np.random.Generator) -> dict[str, Tensor]:
        labelled = chosen = random.integers(len(training), size=schedule.batch)
        if physics and unlabelled is not None:
            extra = random.integers(len(training), len(rows), size=_COLLOCATION_BATCH)
            chosen = np.concatenate([labelled, extra])
        batch = beams[chosen]
        outputs = network(inputs[chosen], batch)
        terms = {"data": DATA_WEIGHT * data_loss(outputs, targets[labelled])}
        if physics:
            residuals = network.residuals(outputs, batch)
            trust = [_WEIGHT_TOLERANCE if n == "weight" else _LAW_TOLERANCE for n in residuals]
            squares = torch.stack(list(residuals.values())).square().mean(dim=1)
            weighted = PHYSICS_WEIGHT * squares / torch.tensor(trust).square()
            terms |= dict(zip(residuals, weighted, strict=True))
        return terms

    groups: list[dict[str, Any]] = [
        {"params": list(network.layers.parameters())},
        {"params": list(network.laws.parameters()), "lr": _LAW_RATE, "weight_decay": 0.0},
    ]
    outcome = train(
        network,
        losses,
        schedule.plan,
        validate=lambda: float(data_loss(network(*validation_tensors), validation_targets)),
        progress=progress,
        groups=groups,
    )
    return network.frozen(), outcome
