"""The two ways to train: on simulated designs, or on a class's own load tests."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from structsolve.bridge.assessment import INTERVAL
from structsolve.bridge.calibration import FEWEST_TESTS, Calibration, calibrate, prediction_margin
from structsolve.bridge.networks.features import columns
from structsolve.bridge.networks.fitting import fit_to_simulations, fit_to_tests, split_and_augment
from structsolve.bridge.networks.frozen import PLAIN_NETWORK, Recipe
from structsolve.bridge.networks.hand_formulas import Array, hand_load, hand_mass
from structsolve.bridge.networks.insight import study_of
from structsolve.bridge.networks.regression import fit_regression
from structsolve.bridge.networks.samples import Samples, fold_of_each, parent_ids
from structsolve.bridge.networks.simulation import Simulations
from structsolve.bridge.networks.trained import TrainedModel, range_of
from structsolve.model.bridge_results import Study
from structsolve.model.bridge_trusses import Design, LoadTest
from structsolve.model.errors import InputError
from structsolve.model.report import Progress

_FOLDS = 5
_SIMULATION_SLACK, _TEST_SLACK = 0.02, 0.25
_PLAUSIBLE_MASS = (0.4, 5.0)
_PLAUSIBLE_LOAD = 30.0


def train_on_simulations(
    recipe: Recipe, sets: Sequence[Simulations], *, steps: int, seed: int, progress: Progress
) -> tuple[TrainedModel, Study]:
    """Train a network and the baselines on the four `simulated_sets`."""

    def stage(index: int) -> Callable[..., None]:
        return lambda done, *_: progress(index * steps + done, 2 * steps)

    training, validation, calibration, test = sets
    data = training.samples, validation.samples
    network, outcome = fit_to_simulations(recipe, *data, steps=steps, seed=seed, progress=stage(0))
    plain, _ = fit_to_simulations(PLAIN_NETWORK, *data, steps=steps, seed=seed, progress=stage(1))
    model = TrainedModel(network, range_of(training.samples.rows, _SIMULATION_SLACK), np.zeros((2, 3, 2)))
    model = replace(model, margins=_conformal_margins(model, calibration))

    rows = test.samples.rows
    predicted = {
        recipe.network: network.predict(rows),
        "plain network": plain.predict(rows),
        **_regressions(*data, rows),
    }
    _, low, high = model.estimates(rows).transpose(2, 0, 1)
    covered = (low <= _observed(test)) & (_observed(test) <= high)
    return model, study_of(network, outcome.history, test.samples, predicted, covered)


def _observed(simulations: Simulations) -> Array:
    """Return (designs, 3): what the intervals should hold: one build's mass and load, and the ideal load."""
    return np.column_stack([simulations.builds, simulations.samples.targets[:, 2]]).clip(min=1e-9)


def _conformal_margins(model: TrainedModel, calibration: Simulations) -> Array:
    """Move each end of each interval until 5% of the calibration designs lie beyond it."""
    rows = calibration.samples.rows
    errors = np.log(_observed(calibration)[..., None] / model.anchors(model.network.predict(rows)))
    manual = columns(rows).is_kind("manual")
    margins = np.empty((2, 3, 2))
    for index, chosen in enumerate((~manual, manual)):
        for end, level in enumerate(INTERVAL):
            margins[index, :, end] = np.quantile(errors[chosen, :, end], level, axis=0)
    return margins


def _regressions(training: Samples, validation: Samples, rows: Array) -> dict[str, Array]:
    return {
        "linear regression": fit_regression(training, validation, power_law=False)(rows),
        "power law": fit_regression(training, validation, power_law=True)(rows),
    }


def train_on_tests(
    recipe: Recipe, tests: Sequence[LoadTest], *, start: TrainedModel | None, seed: int, progress: Progress
) -> tuple[TrainedModel, Study]:
    """Fit a network to load tests, and measure it by cross-validation over their distinct designs.

    Args:
        start: A model trained on simulations. It is the starting point if half the tests lie in its range.
    """
    samples = Samples.from_tests(tests)
    _check_tests(tests, samples)
    begin = start.network if start and 2 * start.outside(samples.rows).count("") >= len(tests) else None
    folds = fold_of_each(samples, _FOLDS, np.random.default_rng(seed))
    held_out: dict[str, Array] = {}
    for fold in range(_FOLDS):
        data = split_and_augment(samples[folds != fold], seed)
        rows = samples.rows[folds == fold]
        predicted = {
            recipe.network: fit_to_tests(recipe, *data, seed=seed, start=begin)[0].predict(rows),
            "plain network": fit_to_tests(PLAIN_NETWORK, *data, seed=seed)[0].predict(rows),
            **_regressions(*data, rows),
        }
        for name, values in predicted.items():
            held_out.setdefault(name, np.empty_like(samples.targets))[folds == fold] = values
        progress(fold + 1, _FOLDS + 1)
    network, outcome = fit_to_tests(recipe, *split_and_augment(samples, seed), seed=seed, start=begin)

    calibration, by_mechanics = _calibration(tests, samples)
    errors = np.log(samples.targets / held_out[recipe.network])
    margins = np.zeros((2, 3, 2))
    for target, values in enumerate(errors.T[:2]):
        known = values[np.isfinite(values)]
        # A class that weighed too few bridges gets an interval as wide as a factor of 1.3.
        margin = prediction_margin(known) if len(known) >= FEWEST_TESTS else np.log(1.3)
        margins[:, target] = -margin, margin
    beats_mechanics = True
    if calibration:
        held_out["calibrated mechanics"] = by_mechanics
        rival = np.abs(np.log(samples.targets[:, 1] / by_mechanics[:, 1]))
        beats_mechanics = bool(np.nanmean(np.abs(errors[:, 1]) - rival) < 0)
    ranges = range_of(samples.rows, _TEST_SLACK)
    model = TrainedModel(network, ranges, margins, len(tests), calibration, beats_mechanics)
    return model, study_of(network, outcome.history, samples, held_out, None)


def _calibration(tests: Sequence[LoadTest], samples: Samples) -> tuple[Calibration | None, Array]:
    """Calibrate the mechanics on the tests that give full geometry, if there are enough of them."""
    named = ~columns(samples.rows).is_kind("manual")
    parents = parent_ids(samples)[named]
    predicted = np.full_like(samples.targets, np.nan)
    if len(set(parents)) < FEWEST_TESTS:
        return None, predicted
    bridges = [test.design.bridge() for test in tests if isinstance(test.design, Design)]
    calibration, predicted[named, :2] = calibrate(bridges, samples.targets[named, :2], parents)
    return calibration, predicted


def _check_tests(tests: Sequence[LoadTest], samples: Samples) -> None:
    """Refuse too few designs, and measurements that only a slip of the unit or the pen explains."""
    distinct = parent_ids(samples).max() + 1
    if distinct < FEWEST_TESTS:
        raise InputError(
            f"Fitting needs tests of {FEWEST_TESTS} different designs, not {distinct}. Add some."
        )
    design = columns(samples.rows)
    problems = []
    for test, mass, load in zip(tests, hand_mass(design), hand_load(design, gluing=1.0), strict=True):
        if test.mass and not _PLAUSIBLE_MASS[0] < test.mass / mass < _PLAUSIBLE_MASS[1]:
            problems.append(
                f"{test.name}: its design weighs about {mass * 1e3:.3g} g, not {test.mass * 1e3:.4g} g"
            )
        if test.failure_load > _PLAUSIBLE_LOAD * load:
            problems.append(
                f"{test.name}: its design holds about {load:.3g} N, not {test.failure_load:.4g} N"
            )
    if problems:
        raise InputError(f"{'; '.join(problems[:10])}. Check the values and their units.")
