"""A loss history as a table and a plot."""

import numpy as np

from structsolve.model.history import LossHistory
from structsolve.report.csv_table import csv_bytes


def loss_files(history: LossHistory, *, plots: bool, stem: str = "loss") -> dict[str, bytes]:
    """Return `<stem>.csv`, and `<stem>.png` if plots are wanted."""
    files = {f"{stem}.csv": csv_bytes({"step": history.steps, **history.terms})}
    if plots:
        from structsolve.report.figure import new_figure, png_bytes

        figure = new_figure(7, 4.2)
        axes = figure.subplots()
        marker = "o" if len(history.steps) < 40 else ""
        for name, values in history.terms.items():
            shown = np.where(values > 0, values, np.nan)
            label = name if (values > 0).any() else f"{name} (zero throughout)"
            width, order = (3.0, 1) if name == "total" else (1.2, 2)
            axes.plot(
                history.steps, shown, marker=marker, ms=2.5 * width, lw=width, zorder=order, label=label
            )
        if any((values > 0).any() for values in history.terms.values()):
            axes.set_yscale("log")
        axes.locator_params(axis="x", integer=True)
        axes.set(xlabel="step", ylabel="loss", title="Loss history")
        axes.grid()
        axes.legend(fontsize=8, ncols=1 + len(history.terms) // 7)
        files[f"{stem}.png"] = png_bytes(figure)
    return files
