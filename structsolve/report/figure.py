"""Figures in one style, drawn without a display or pyplot's global state."""

import io
import warnings
from typing import Literal

import matplotlib
from cycler import cycler
from matplotlib.figure import Figure

from structsolve.report.colours import COLOURS


def new_figure(
    width: float = 8.0,
    height: float = 5.0,
    *,
    layout: Literal["constrained", "compressed", "tight"] | None = "constrained",
) -> Figure:
    """Return an empty figure of a size in inches."""
    matplotlib.rcParams.update(
        {
            "text.parse_math": False,  # a name with $ in it is text
            "axes.formatter.use_mathtext": False,
            "axes.prop_cycle": cycler(color=COLOURS),
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.titlesize": 10,
            "font.size": 9,
            "grid.alpha": 0.3,
            "legend.frameon": False,
        }
    )
    return Figure(figsize=(width, height), layout=layout)


def png_bytes(figure: Figure, dpi: int = 120) -> bytes:
    """Return a figure as a PNG file."""
    for axes in figure.axes:
        for axis in (axes.xaxis, axes.yaxis):
            if axis.get_scale() == "log" and "Log" in type(axis.get_major_formatter()).__name__:
                # The default labels of a log axis are mathematical text, which is turned off.
                axis.set_major_formatter("{x:g}")
                axis.set_minor_formatter(matplotlib.ticker.LogFormatter())
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(buffer, format="png", dpi=dpi, pil_kwargs={"compress_level": 3})
    return buffer.getvalue()
