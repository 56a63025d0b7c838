"""The pictures of a bridge training run."""

from __future__ import annotations

import numpy as np
from matplotlib.figure import Figure

from structsolve.model.bridge_results import Study, scores
from structsolve.report.bridge_study import TARGETS, comparison, correlations, errors_by_range, input_kinds
from structsolve.report.colours import BLUE, GREY
from structsolve.report.figure import new_figure, png_bytes


def study_plots(study: Study) -> dict[str, bytes]:
    """Return the PNG files."""
    figures = {
        "predicted": _predicted(study),
        "errors": _errors(study),
        "errors_by_range": _by_range(study),
        "comparison": _comparison(study),
        "correlation": _correlation(study),
        "importance": _importance(study),
    }
    if study.branches:
        figures["branches"] = _branches(study)
    return {f"{name}.png": png_bytes(figure) for name, figure in figures.items()}


def _panels(study: Study, rows: int = 1) -> tuple[Figure, np.ndarray]:
    """Return a figure with a column for each target."""
    figure = new_figure(3.8 * len(study.actual), 0.4 + 3.1 * rows)
    return figure, figure.subplots(rows, len(study.actual), squeeze=False)


def _predicted(study: Study) -> Figure:
    figure, panels = _panels(study)
    network, predicted = next(iter(study.predicted.items()))
    for axes, (target, actual) in zip(panels[0], study.actual.items(), strict=True):
        label, unit, factor = TARGETS[target]
        for kind, chosen in input_kinds(study).items():
            x, y = factor * actual[chosen], factor * predicted[target][chosen]
            size = 2 if len(x) > 200 else 5
            axes.loglog(x, y, "o", ms=size, alpha=0.6, label=f"{kind}, R² {scores(x, y).r2:.3f}")
        ends = factor * np.array([np.nanmin(actual), np.nanmax(actual)])
        axes.plot(ends, ends, color=GREY, lw=0.8)
        axes.set(title=label, xlabel=f"actual [{unit}]", ylabel=f"{network} [{unit}]")
        axes.legend(fontsize=8, loc="upper left")
    return figure


def _errors(study: Study) -> Figure:
    figure, panels = _panels(study, 2)
    predicted = next(iter(study.predicted.values()))
    for (above, below), (target, actual) in zip(panels.T, study.actual.items(), strict=True):
        label, unit, factor = TARGETS[target]
        errors = predicted[target] - actual
        for axes, values in ((above, factor * np.abs(errors)), (below, 100 * errors / actual)):
            parts = {
                kind: values[chosen & np.isfinite(values)] for kind, chosen in input_kinds(study).items()
            }
            axes.hist(list(parts.values()), bins=min(40, len(values)), stacked=True, label=list(parts))
            axes.locator_params(axis="x", nbins=4)
            axes.set(ylabel="designs", yscale="log" if len(values) > 200 else "linear")
        above.set(title=label, xlabel=f"absolute error [{unit}]")
        below.set(xlabel="relative error [%]")
    panels[0, 0].legend(fontsize=8)
    return figure


def _by_range(study: Study) -> Figure:
    figure, panels = _panels(study)
    kind, every = next(iter(input_kinds(study))), list(errors_by_range(study))
    for axes, target in zip(panels[0], study.actual, strict=True):
        label, unit, _ = TARGETS[target]
        rows = [row for row in every if (row["inputs"], row["target"]) == (kind, label)]
        names = [f"{row['from']:,.0f} to\n{row['to']:,.0f}" for row in rows]
        bars = axes.bar(
            range(len(rows)), [100 * row["median_relative_error"] for row in rows], tick_label=names
        )
        axes.bar_label(bars, [f"MAE\n{row['mae']:.2g} {unit}" for row in rows], fontsize=7)
        axes.margins(y=0.15)
        axes.set(title=f"{label}, from {kind}", xlabel=f"range [{unit}]", ylabel="median error [%]")
    return figure


def _comparison(study: Study) -> Figure:
    figure, panels = _panels(study)
    kind, every = next(iter(input_kinds(study))), comparison(study)
    for axes, target in zip(panels[0], study.actual, strict=True):
        label, unit, _ = TARGETS[target]
        errors = {r["model"]: r["mae"] for r in every if (r["inputs"], r["target"]) == (kind, label)}
        bars = axes.barh(list(errors), list(errors.values()), color=[BLUE] + [GREY] * (len(errors) - 1))
        axes.bar_label(bars, fmt="%.3g", padding=2)
        axes.invert_yaxis()
        axes.margins(x=0.2)
        axes.set(title=label, xlabel=f"mean absolute error [{unit}]")
    return figure


def _correlation(study: Study) -> Figure:
    names, matrix = correlations(study)
    figure = new_figure(8.5, 7)
    axes = figure.subplots()
    figure.colorbar(axes.imshow(matrix, cmap="RdBu_r", vmin=-1, vmax=1), shrink=0.8)
    for (row, column), value in np.ndenumerate(matrix):
        colour = "white" if abs(value) > 0.6 else "black"
        axes.text(column, row, f"{value:.2f}", ha="center", va="center", fontsize=6.5, color=colour)
    axes.set_xticks(range(len(names)), names, rotation=45, ha="right")
    axes.set_yticks(range(len(names)), names)
    axes.set_title("Correlation of the logarithms")
    return figure


def _importance(study: Study) -> Figure:
    figure, panels = _panels(study)
    for axes, (target, values) in zip(panels[0], study.importance.items(), strict=True):
        order = np.argsort(values)
        axes.barh(np.array(list(study.features))[order], values[order])
        axes.set(title=TARGETS[target][0], xlabel="change in the logarithm when shuffled")
    return figure


def _branches(study: Study) -> Figure:
    rows = -(-len(study.branches) // 4)
    figure = new_figure(11, 0.6 + 2.3 * rows)
    for place, (name, (values, outputs)) in enumerate(study.branches.items(), 1):
        axes = figure.add_subplot(rows, 4, place)
        lines = axes.plot(values, outputs, lw=1.1)
        axes.set(xlabel=name)
    figure.legend(lines, [f"branch {i + 1}" for i in range(len(lines))], loc="outside lower center", ncols=8)
    figure.suptitle("Each branch's output as one parameter varies, with the others at their medians")
    return figure
