"""Pictures of ground motions and their spectra."""

from collections.abc import Sequence

import numpy as np

from structsolve.model.motion import MotionAnalysis
from structsolve.model.units import GRAVITY
from structsolve.report.colours import BLUE, COLOURS, GREY
from structsolve.report.figure import new_figure, png_bytes

MOST_HISTORIES = 6
"""Above this many channels, histories are not drawn and spectra are drawn as a band."""


def history_plot(analyses: Sequence[MotionAnalysis], names: Sequence[str], title: str) -> bytes:
    """Return acceleration, velocity and displacement, with a column for each channel and the peaks marked."""
    figure = new_figure(max(8.0, 4.0 * len(analyses)), 5.5)
    grid = figure.subplots(3, len(analyses), sharex=True, sharey="row", squeeze=False)
    for column, (name, analysis) in enumerate(zip(names, analyses, strict=True)):
        time = analysis.motion.time
        series = (analysis.motion.acceleration / GRAVITY, analysis.velocity, analysis.displacement)
        for axes, values in zip(grid[:, column], series, strict=True):
            peak = int(np.abs(values).argmax())
            axes.plot(time, values, color=COLOURS[column], linewidth=0.6)
            axes.plot(
                time[peak],
                values[peak],
                "ko",
                markersize=3,
                label=f"{values[peak]:.3g} at {time[peak]:.2f} s",
            )
            axes.legend(loc="upper right", handletextpad=0)
            axes.margins(x=0, y=0.15)
            axes.grid()
        grid[0, column].set_title(name)
        grid[2, column].set_xlabel("time [s]")
    for axes, label in zip(
        grid[:, 0], ("acceleration [g]", "velocity [m/s]", "displacement [m]"), strict=True
    ):
        axes.set_ylabel(label)
    figure.suptitle(title)
    return png_bytes(figure)


def spectrum_plot(analyses: Sequence[MotionAnalysis], names: Sequence[str], title: str) -> bytes:
    """Return the acceleration and displacement spectra; for many channels, with their median and spread."""
    figure = new_figure(9.0, 4.0)
    left, right = figure.subplots(1, 2)
    periods = analyses[0].spectrum.periods
    accelerations = np.array([analysis.spectrum.acceleration / GRAVITY for analysis in analyses])
    displacements = np.array([analysis.spectrum.displacement for analysis in analyses])
    for axes, values, label in ((left, accelerations, "Sa [g]"), (right, displacements, "Sd [m]")):
        if len(analyses) <= MOST_HISTORIES:
            lines, labels = axes.plot(periods, values.T, linewidth=1.2), list(names)
        else:
            axes.plot(periods, values.T, color=GREY, linewidth=0.4, alpha=0.5)
            low, median, high = np.percentile(values, [16, 50, 84], axis=0)
            band = axes.fill_between(periods, low, high, color=BLUE, alpha=0.25, linewidth=0, zorder=3)
            lines = [*axes.plot(periods, median, color=BLUE, linewidth=2, zorder=4), band]
            labels = [f"median of {len(analyses)}", "16th to 84th percentile"]
        axes.set(
            xscale="log", xlabel="period [s]", ylabel=label, xlim=(periods[0], periods[-1]), ylim=(0, None)
        )
        axes.grid(which="both")
    right.legend(lines, labels, loc="upper left")
    figure.suptitle(f"{title}, {100 * analyses[0].spectrum.damping:g}% damping")
    return png_bytes(figure)
