"""The tables of a bridge training run: accuracy beside the baselines, by range, and what the network uses."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from structsolve.model.bridge_results import Study, scores
from structsolve.model.report import TextTable
from structsolve.report.bridge_tables import Row, csv_rows

TARGETS = {"mass": ("mass", "g", 1e3), "load": ("failure load", "N", 1.0), "ideal": ("ideal load", "N", 1.0)}
"""Each target's label, its unit, and the factor from SI units."""

_RANGES = 4
_FEWEST_IN_A_RANGE = 5


def input_kinds(study: Study) -> dict[str, np.ndarray]:
    """Mark the designs that were given in each of the two ways, leaving out a way that none was."""
    kinds = {"design parameters": ~study.manual, "manual parameters": study.manual}
    return {name: chosen for name, chosen in kinds.items() if chosen.any()}


def _score_cells(actual: np.ndarray, predicted: np.ndarray, target: str) -> Row:
    _, unit, factor = TARGETS[target]
    result = scores(factor * actual, factor * predicted)
    return {
        "designs": int(np.isfinite(actual + predicted).sum()),
        "unit": unit,
        "mae": result.mae,
        "rmse": result.rmse,
        "r2": result.r2,
        "median_relative_error": result.relative,
    }


def comparison(study: Study) -> list[Row]:
    """Return each model's scores on each target. The trained network's rows also give its coverage."""
    network = next(iter(study.predicted))
    return [
        {"inputs": kind, "target": TARGETS[target][0], "model": model}
        | _score_cells(actual[chosen], predicted[target][chosen], target)
        | {"coverage": study.covered[target][chosen].mean() if study.covered and model == network else None}
        for kind, chosen in input_kinds(study).items()
        for target, actual in study.actual.items()
        for model, predicted in study.predicted.items()
    ]


def errors_by_range(study: Study) -> Iterator[Row]:
    """Yield the trained network's scores in equally filled ranges of each target."""
    predicted = next(iter(study.predicted.values()))
    for kind, chosen in input_kinds(study).items():
        for target, actual in study.actual.items():
            label, _, factor = TARGETS[target]
            known = np.flatnonzero(chosen & np.isfinite(actual))
            ranges = min(max(len(known) // _FEWEST_IN_A_RANGE, 1), _RANGES)
            for part in filter(len, np.array_split(known[np.argsort(actual[known])], ranges)):
                low, high = factor * actual[part[[0, -1]]]
                place = {"inputs": kind, "target": label, "from": low, "to": high}
                yield place | _score_cells(actual[part], predicted[target][part], target)


def correlations(study: Study) -> tuple[list[str], np.ndarray]:
    """Return the features' and targets' names, and the correlations of their logarithms."""
    columns = study.features | {TARGETS[target][0]: values for target, values in study.actual.items()}
    logarithms = np.ma.masked_invalid(np.log(list(columns.values())))
    return list(columns), np.ma.filled(np.ma.corrcoef(logarithms), np.nan)


def study_tables(study: Study) -> dict[str, bytes]:
    """Return the CSV files."""
    names, matrix = correlations(study)
    held_out: dict[str, np.ndarray] = {"manual": study.manual, **study.features}
    for target, actual in study.actual.items():
        label, unit, factor = TARGETS[target]
        models = {"actual": actual} | {model: values[target] for model, values in study.predicted.items()}
        held_out |= {f"{label}: {model} [{unit}]": factor * values for model, values in models.items()}
    tables: dict[str, list[Row]] = {
        "comparison": comparison(study),
        "errors_by_range": list(errors_by_range(study)),
        "held_out": [
            dict(zip(held_out, map(float, row), strict=True)) for row in zip(*held_out.values(), strict=True)
        ],
        "correlation": [
            {"feature": name} | dict(zip(names, row, strict=True))
            for name, row in zip(names, matrix, strict=True)
        ],
        "importance": [
            {"feature": name}
            | {TARGETS[target][0]: values[index] for target, values in study.importance.items()}
            for index, name in enumerate(study.features)
        ],
        "branches": [
            {"feature": name, "value": value} | {f"branch_{i}": output for i, output in enumerate(row, 1)}
            for name, (values, outputs) in study.branches.items()
            for value, row in zip(values, outputs, strict=True)
        ],
    }
    return {f"{name}.csv": csv_rows(rows) for name, rows in tables.items() if rows}


def study_display(study: Study) -> list[TextTable]:
    """Return the comparison for the terminal."""
    header = ("target", "model", "mean error", "median error", "R²", "in the 90% interval")
    rows = [row for row in comparison(study) if row["designs"]]
    return [
        TextTable(
            f"On {chosen.sum():,} unseen designs, from their {kind}",
            header,
            [
                (
                    row["target"],
                    row["model"],
                    f"{row['mae']:.3g} {row['unit']}",
                    f"{row['median_relative_error']:.1%}",
                    f"{row['r2']:.4f}",
                    "" if row["coverage"] is None else f"{row['coverage']:.1%}",
                )
                for row in rows
                if row["inputs"] == kind
            ],
        )
        for kind, chosen in input_kinds(study).items()
    ]
