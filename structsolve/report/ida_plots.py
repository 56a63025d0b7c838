"""Pictures of IDA and fragility curves."""

from statistics import NormalDist

import numpy as np
from matplotlib.ticker import LogLocator

from structsolve.model.ida import IdaStudy
from structsolve.report.colours import BLUE, COLOURS, GREEN, GREY, ORANGE, RED
from structsolve.report.figure import new_figure, png_bytes


def ida_plot(study: IdaStudy, title: str) -> bytes:
    """Return intensity against the largest drift, with each run marked by what answered it."""
    figure = new_figure(8.0, 5.5)
    axes = figure.subplots()
    runs = [run for curve in study.curves for run in curve.runs]
    edge = 105 * max([run.drift for run in runs if run.status == "finished"] + list(study.plan.drifts))
    for curve in study.curves:
        points = [
            (0.0, 0.0),
            *((100 * run.drift, run.intensity) for run in curve.runs if run.status == "finished"),
        ]
        axes.plot(*zip(*points, strict=True), color=GREY, linewidth=0.6, alpha=0.7)
        if np.isfinite(curve.collapse):
            axes.plot([points[-1][0], edge], [points[-1][1], curve.collapse], ":", color=GREY, linewidth=0.6)
    finished = [run for run in runs if run.status == "finished"]
    marks = (
        ("network", "o", GREEN, [run for run in finished if run.method == "surrogate"]),
        ("finite elements", "s", ORANGE, [run for run in finished if run.method != "surrogate"]),
        ("collapsed", ">", RED, [run for run in runs if run.status == "collapsed"]),
        ("not converged", "x", "black", [run for run in runs if run.status == "not converged"]),
    )
    for label, marker, colour, chosen in marks:
        if chosen:
            drifts = [edge if run.status == "collapsed" else min(100 * run.drift, edge) for run in chosen]
            intensities = [run.intensity for run in chosen]
            axes.plot(
                drifts, intensities, marker, color=colour, markersize=3, label=f"{label} ({len(chosen)})"
            )
    levels = [0.0, *(stripe.intensity for stripe in study.stripes)]
    low, median, high = 100 * np.array([(0, 0, 0), *(stripe.percentiles for stripe in study.stripes)]).T
    axes.plot(median, levels, color=BLUE, linewidth=2.2, label="median")
    axes.plot(low, levels, "--", color=BLUE, linewidth=1.2, label="16th and 84th percentiles")
    axes.plot(high, levels, "--", color=BLUE, linewidth=1.2)
    axes.set(xlabel="largest storey drift [%]", ylabel=f"{study.plan.measure} [g]", title=title)
    axes.set(xlim=(0, 1.02 * edge), ylim=(0, None))
    axes.grid()
    axes.legend(loc="upper left")
    return png_bytes(figure)


def fragility_plot(study: IdaStudy, title: str) -> bytes:
    """Return each fitted curve over the share of records that are known to have reached its limit."""
    figure = new_figure(8.0, 5.0)
    axes = figure.subplots()
    levels = [stripe.intensity for stripe in study.stripes]
    intensity = np.geomspace(0.8 * levels[0], 1.1 * levels[-1], 200)
    for number, fit in enumerate(study.fragilities):
        colour = COLOURS[number % len(COLOURS)]
        share = [np.mean(fit.bounds[:, 1] <= level) for level in levels]
        axes.plot(
            levels,
            share,
            "o",
            color=colour,
            markersize=3,
            label=f"{fit.name}: no fit" if fit.problem else None,
        )
        if not fit.problem:
            fitted = [NormalDist(np.log(fit.median), fit.dispersion).cdf(x) for x in np.log(intensity)]
            axes.plot(
                intensity,
                fitted,
                color=colour,
                label=f"{fit.name}: {fit.median:.3g} g, β {fit.dispersion:.2f}",
            )
    axes.set(
        xscale="log",
        xlabel=f"{study.plan.measure} [g]",
        ylabel="probability of reaching the limit",
        title=title,
    )
    axes.set(xlim=(intensity[0], intensity[-1]), ylim=(-0.02, 1.02))
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.grid(which="both")
    figure.legend(loc="outside lower center", ncols=3)
    return png_bytes(figure)
