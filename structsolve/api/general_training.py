"""Train the seismic model for any building."""

import time
from pathlib import Path
from typing import Any

from structsolve.api.records import load_motions
from structsolve.api.surrogate_training import MODEL_FILE, Workplace
from structsolve.model.accuracy import Assessment
from structsolve.model.errors import InputError
from structsolve.model.report import Report, TextTable
from structsolve.report.accuracy_tables import accuracy_files
from structsolve.report.loss import loss_files
from structsolve.seismic.general import training
from structsolve.seismic.general.population import SYSTEMS
from structsolve.seismic.general.specimens import TEST, Order, simulate_specimens
from structsolve.seismic.general.training import GeneralTraining, pooled
from structsolve.seismic.scoring import summarise

_VALIDATED, _TESTED = 50, 60
_SHOWN = {
    "history": "histories",
    "peak_sway": "peak sway",
    "peak_drift": "peak drifts",
    "answered": "answered",
    "answers_within_15%_of_largest_drift": "of which within 15%",
}


def train_general(
    place: Workplace | None = None,
    *,
    buildings: int = 1050,
    records: Path | str | None = None,
    steps: int | None = None,
    seed: int = 0,
) -> GeneralTraining:
    """Train and test a general model. Only the cache is written.

    Args:
        buildings: To generate for training. A few in a hundred prove too flexible and are left out.
        records: Their `test` part shakes the test buildings. Training always takes generated motions.
    """
    place, recorded = place or Workplace(), load_motions(records, split="test") if records else []
    parts = []
    for part, count in enumerate((buildings, min(_VALIDATED, buildings), min(_TESTED, buildings))):
        orders = [Order(seed, part, index, recorded if part == TEST else ()) for index in range(count)]
        with place.stage("Simulating buildings") as advance:
            parts.append(simulate_specimens(orders, place.cache, place.pool.map, advance))
    if not all(parts):
        raise InputError("Too few of the generated buildings are plausible. Give more --buildings.")
    return training.train_general(parts, steps or training.STEPS, seed, place.cache, place.stage)


def general_report(place: Workplace, *, plots: bool = True, **choices: Any) -> Report:
    """Return a new general model's file, its loss history, and its test by kind of building."""
    started = time.perf_counter()
    trained = train_general(place, **choices)
    tests = trained.tests
    groups = {
        "all": tests,
        "regular": [test for test in tests if not test[0].sample.irregularities],
        "irregular": [test for test in tests if test[0].sample.irregularities],
        **{system: [test for test in tests if test[0].sample.system == system] for system in SYSTEMS},
    }
    accuracy: dict[str, Any] = {
        name: {
            "buildings": len(group),
            **{side: summarise(pooled(group, side)) for side in ("network", "linear")},
        }
        for name, group in groups.items()
        if group
    }
    rows = [
        (
            f"{name} ({scores['buildings']})",
            *(f"{scores['network'][measure] or 0:.3f}" for measure in _SHOWN),
            f"{scores['linear']['history']:.3f}",
        )
        for name, scores in accuracy.items()
    ]
    table = TextTable(
        "Accuracy on unseen buildings (1 is exact)", ("", *_SHOWN.values(), "linear histories"), rows
    )
    every = Assessment(0.0, *(tuple(pooled(tests, side)) for side in ("network", "linear")))
    files = {MODEL_FILE: trained.model.to_file().to_bytes(), **loss_files(trained.loss, plots=plots)}
    summary = {"method": "surrogate", **trained.model.facts, "accuracy": accuracy}
    summary["solve_seconds"] = time.perf_counter() - started
    return Report(summary, files | accuracy_files(every), [table])
