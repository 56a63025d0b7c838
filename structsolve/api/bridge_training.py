"""Train a bridge network, on simulated designs or on a class's own load tests."""

from __future__ import annotations

import time
from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal

from threadpoolctl import threadpool_limits

from structsolve.api.bridge import bundled_model
from structsolve.batch.pool import Pool
from structsolve.bridge.networks.frozen import Recipe
from structsolve.bridge.networks.simulation import simulated_sets
from structsolve.bridge.networks.trained import TrainedModel
from structsolve.inputs.bridge_table import read_load_tests
from structsolve.model.bridge_results import Study
from structsolve.model.errors import InputError
from structsolve.model.report import Progress, Report
from structsolve.report.bridge_study import comparison, study_display, study_tables
from structsolve.report.loss import loss_files

DESIGNS, STEPS = 10_000, 2_000
MODEL_FILE = "model.safetensors"


def train_bridge_model(
    data: Path | str | None = None,
    *,
    network: Literal["pikan", "pinn"] = "pikan",
    as_published: bool = False,
    physics: bool = True,
    designs: int | None = None,
    steps: int | None = None,
    seed: int = 0,
    pool: Pool | None = None,
    progress: Progress | None = None,
) -> tuple[TrainedModel, Study]:
    """Return a trained model, and how it did on designs that it had not seen.

    Args:
        data: A CSV file of load tests. Without it, the network learns from simulated designs.
        as_published: With the paper's raw inputs, batch normalisation and dropout.
        physics: Whether the constraints are in the loss.
        designs: How many to simulate for training.
        steps: Of the optimiser, on simulated designs.
        pool: Where the simulations run.
    """
    if data and (designs or steps):
        raise InputError("--designs and --steps are for simulated bridges. Leave them out with --data.")
    tests = read_load_tests(Path(data)) if data else []
    from structsolve.bridge.networks.training import train_on_simulations, train_on_tests

    recipe = Recipe(network, as_published, physics)

    def stage(start: int, end: int) -> Progress:
        """Report a stage's progress in per cent of the whole."""
        return lambda done, total: progress(start + (end - start) * done // total, 100) if progress else None

    # These matrices are too small for threads to help.
    with threadpool_limits(1):
        if tests:
            start = bundled_model(network) if recipe == Recipe(network) else None
            return train_on_tests(recipe, tests, start=start, seed=seed, progress=stage(0, 100))
        sets = simulated_sets(designs or DESIGNS, seed, (pool or Pool()).map, stage(0, 65))
        return train_on_simulations(recipe, sets, steps=steps or STEPS, seed=seed, progress=stage(65, 100))


def training_report(data: Path | None = None, *, plots: bool, seed: int, **options: Any) -> Report:
    """Return the result folder of `bridge train`. The options are those of `train_bridge_model`."""
    started = time.perf_counter()
    model, study = train_bridge_model(data, seed=seed, **options)
    recipe, fit = model.network.recipe, model.calibration
    summary = {
        "method": recipe.network,
        "as_published": recipe.as_published,
        "physics": recipe.physics,
        "seed": seed,
        "learned_from": f"{model.tests} load tests" if model.tests else "simulation",
        "calibration": fit and asdict(fit),
        "scores": comparison(study),
        "solve_seconds": time.perf_counter() - started,
    }
    files = {MODEL_FILE: model.to_bytes(), **study_tables(study), **loss_files(study.history, plots=plots)}
    if plots:
        from structsolve.report.bridge_study_plots import study_plots

        files |= study_plots(study)
    lines = ["These designs are simulated, so the scores measure agreement with the mechanics."]
    if model.tests:
        lines = ["Each tested design was predicted by a model fitted to other designs."]
    if fit:
        leader = recipe.network if model.beats_mechanics else "calibrated mechanics"
        lines.append(f"The {leader} had the smaller relative error in load, and leads the predictions.")
    lines.append(f"Give {MODEL_FILE} to `bridge predict --model`.")
    return Report(summary, files, [*study_display(study), *lines])
