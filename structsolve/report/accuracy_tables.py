"""A seismic model's accuracy as tables."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from structsolve.model.accuracy import Assessment
from structsolve.model.report import TextTable
from structsolve.report.csv_table import csv_bytes

_SHOWN = {
    "history": "histories, relative to the ground",
    "history_past_1%_drift": "  runs past 1% drift",
    "worst_history": "  worst run",
    "with_ground": "  with the ground's motion added",
    "peak_drift": "peak drifts",
    "peak_sway": "peak floor displacements",
    "peak_acceleration": "peak floor accelerations",
    "twist": "floor twist",
    "vertical": "vertical motion of joints",
}


def accuracy_files(assessment: Assessment) -> dict[str, bytes]:
    """Return `accuracy.csv`, a row for each run, and `drifts.csv`, a row for each run and storey."""
    scores = assessment.network

    def column(name: str) -> list[Any]:
        return [getattr(score, name) for score in scores]

    measures = ("history", "with_ground", "peak_drift", "peak_sway", "peak_acceleration", "twist", "vertical")
    runs = {
        "run": column("name"),
        **{name: column(name) for name in ("earthquake", "direction", "status")},
        "pga [g]": column("pga_g"),
        **{f"{name} [-]": column(name) for name in ("true_drift", "predicted_drift", *measures)},
        "linear_history [-]": [score.history for score in assessment.linear],
        "error_estimate [-]": column("estimate"),
        "declined": column("refusal"),
    }
    drifts = np.concatenate(column("drifts"), axis=1)
    storeys = [len(score.drifts[0]) for score in scores]
    profiles = {
        "run": np.repeat(column("name"), storeys).tolist(),
        "storey": np.concatenate([np.arange(count) + 1 for count in storeys]),
        **{
            f"{source}_drift_{axis} [-]": drifts[i, :, j]
            for j, axis in enumerate("xy")
            for i, source in enumerate(("true", "predicted"))
        },
    }
    return {"accuracy.csv": csv_bytes(runs), "drifts.csv": csv_bytes(profiles)}


def accuracy_display(network: Mapping[str, Any], linear: Mapping[str, Any]) -> list[str | TextTable]:
    """Return the mean accuracies for the terminal, from the summaries of the network and the baseline."""
    title = f"Accuracy on {network['runs']} runs of {network['earthquakes']} earthquakes (1 is exact)"
    rows = [
        (label, *("" if model[name] is None else f"{model[name]:.3f}" for model in (network, linear)))
        for name, label in _SHOWN.items()
        if network[name] is not None
    ]
    return [
        TextTable(title, ("", "network", "best-fit linear"), rows),
        f"`predict` would answer {network['answered']:.0%} of these runs by the network. The error stayed "
        f"under its estimate in {network['within_estimate']:.0%}.",
    ]
