"""A loss history as a table and a plot."""

from itertools import cycle

import numpy as np

from structsolve.model.history import LossHistory
from structsolve.report.colours import COLOURS, GREY, INK
from structsolve.report.csv_table import csv_bytes


def loss_files(history: LossHistory, *, plots: bool, stem: str = "loss") -> dict[str, bytes]:
    """Return `<stem>.csv`, and `<stem>.png` if plots are wanted."""
    files = {f"{stem}.csv": csv_bytes({"step": history.steps, **history.terms})}
    if plots:
        files[f"{stem}.png"] = loss_picture(history)
    return files


def loss_picture(history: LossHistory) -> bytes:
    """Return a PNG of the loss terms at each step, on a logarithmic scale."""
    from structsolve.report.frame_plots.canvas import Canvas
    from structsolve.report.frame_plots.chart import Chart
    from structsolve.report.frame_plots.view import WIDTH

    canvas = Canvas(WIDTH, 380)
    canvas.heading("Loss history", "A term is not drawn where it is zero.")
    steps, shown = history.steps, {name: np.isfinite(v) & (v > 0) for name, v in history.terms.items()}
    powers = {name: np.log10(values[shown[name]]) for name, values in history.terms.items()}
    every = np.concatenate(list(powers.values()))
    top = (
        np.ceil(every.max()) if len(every) else 0.0
    )  # a chart always holds its zero, so this power is put there
    chart = Chart(canvas, 68 + 54j, WIDTH - 200 + 300j, steps.max(initial=1), np.append(every - top, -1))
    chart.draw_axes(
        "Loss", "Step", y_text=lambda power: f"1e{power + top + 0:.0f}".replace("-", "−"), least_step=1
    )
    for row, (name, colour) in enumerate(zip(powers, cycle(COLOURS))):
        points = chart.point(steps[shown[name]], powers[name] - top)
        width, key = 4.0 if name == "total" else 1.4, complex(WIDTH - 180, 285 - 18 * row)
        canvas.lines(points, colour, width)
        if len(steps) < 40:
            canvas.dots(points, 1.5 + width, colour, colour)
        canvas.lines([key, key + 20], colour, width)
        canvas.text(
            key + 28, name if len(points) else f"{name} (always zero)", INK if len(points) else GREY, 11
        )
    return canvas.png()
