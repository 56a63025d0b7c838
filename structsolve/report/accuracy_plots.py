"""A seismic model's predictions beside the true histories."""

import numpy as np

from structsolve.model.accuracy import Assessment, Score
from structsolve.report.colours import BLUE, GREY, ORANGE
from structsolve.report.figure import new_figure, png_bytes


def accuracy_plots(assessment: Assessment, title: str, truth: str) -> dict[str, bytes]:
    """Return `histories.png`, and `accuracy.png` if the true drifts are known. `truth` names their source."""
    files = {"histories.png": _histories(assessment, title, truth)}
    if any(score.true_drift > 0 for score in assessment.network):
        files["accuracy.png"] = _overview(assessment, title, truth)
    return files


def _histories(assessment: Assessment, title: str, truth: str) -> bytes:
    ranked = sorted(assessment.network, key=lambda score: score.history)
    chosen: dict[Score, list[str]] = {}
    strongest = max(ranked, key=lambda score: score.predicted_drift)
    for label, score in (
        ("median", ranked[len(ranked) // 2]),
        ("strongest", strongest),
        ("worst", ranked[0]),
    ):
        chosen.setdefault(score, []).append(label)
    figure = new_figure(10, 0.6 + 2.3 * len(chosen))
    figure.suptitle(title)
    grid = figure.subplots(len(chosen), 2, width_ratios=(3.5, 1), squeeze=False)
    for (history, profile), (score, labels) in zip(grid, chosen.items(), strict=True):
        time, storeys = np.arange(score.roof.shape[1]) * assessment.dt, np.arange(score.drifts.shape[1]) + 1
        styles = ({"color": GREY, "lw": 2.2, "label": truth}, {"color": BLUE, "lw": 0.9, "label": "network"})
        for roof, drifts, style in zip(score.roof, score.drifts, styles, strict=True):
            history.plot(time, 1000 * roof, **style)
            profile.plot(100 * drifts.max(axis=1), storeys, marker="o", ms=2 * style["lw"] + 1, **style)  # type: ignore[operator]
        about = f"{score.name}, {score.pga_g:.2f} g along {score.direction}, accuracy {score.history:.3f}"
        history.set(title=f"{' and '.join(labels).capitalize()} run: {about}", ylabel="roof [mm]")
        profile.set(ylabel="storey", xlim=(0, 110 * np.nanmax(score.drifts)))
        profile.locator_params(axis="y", integer=True)
    grid[0, 0].legend(ncols=2)
    grid[-1, 0].set_xlabel("time [s]")
    grid[-1, 1].set_xlabel("peak drift [%]")
    return png_bytes(figure)


def _overview(assessment: Assessment, title: str, truth: str) -> bytes:
    figure = new_figure(10, 4.2)
    figure.suptitle(title)
    errors, peaks = figure.subplots(1, 2)
    for scores, colour, label in (
        (assessment.linear, ORANGE, "best-fit linear"),
        (assessment.network, BLUE, "network"),
    ):
        true = np.array([100 * score.true_drift for score in scores])
        errors.plot(
            true, [100 * (1 - score.history) for score in scores], "o", ms=4, color=colour, label=label
        )
        peaks.plot(true, [100 * score.predicted_drift for score in scores], "o", ms=4, color=colour)
    order = np.argsort(true)
    estimates = np.array([100 * score.estimate for score in assessment.network])
    errors.plot(true[order], estimates[order], color=GREY, lw=1, label="error estimate")
    errors.set(xlabel=f"peak drift, {truth} [%]", ylabel="error of the histories [%]", yscale="log")
    errors.legend()
    peaks.axline((0, 0), slope=1, color=GREY, lw=1, zorder=0)
    peaks.set(xlabel=f"peak drift, {truth} [%]", ylabel="peak drift, predicted [%]")
    return png_bytes(figure)
