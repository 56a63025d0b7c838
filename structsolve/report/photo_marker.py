"""The printable sheet with the scale marker."""

import io

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from structsolve.report.figure import new_figure

_PAGE = (210.0, 279.0)  # mm: fits both A4 and Letter
_INSTRUCTIONS = """structsolve scale marker

1. Print at 100% ("actual size"). The black square must be {side:g} mm wide.
2. Stick it to card, keeping a white border round the square.
3. Stand it upright beside the bridge, flush with the truss that faces the camera.
    It must not hide the bridge. If it stands behind that truss, the span reads too long.
4. Photograph both from the side, and run:  structsolve bridge predict photo.jpg"""


def marker_pdf(cells: np.ndarray, side: float) -> bytes:
    """Return `marker_sheet` as a PDF file."""
    page = io.BytesIO()
    marker_sheet(cells, side).savefig(page, format="pdf", metadata={"CreationDate": None})
    return page.getvalue()


def marker_sheet(cells: np.ndarray, side: float) -> Figure:
    """Return a page with the marker's black cells (k, k), `side` metres across, and a 100 mm rule."""
    side *= 1e3
    figure = new_figure(_PAGE[0] / 25.4, _PAGE[1] / 25.4, layout=None)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, _PAGE[0]), ylim=(0, _PAGE[1]))
    axes.set_axis_off()
    left, top, cell = (_PAGE[0] - side) / 2, 170.0, side / len(cells)
    # White on one black square, with a hair of overlap, so that no seam shows between cells.
    axes.add_patch(Rectangle((left, top - side), side, side, facecolor="black", linewidth=0))
    for row, column in np.argwhere(~cells):
        corner = (left + column * cell, top - (row + 1) * cell)
        axes.add_patch(Rectangle(corner, cell, cell, color="white", linewidth=0.2))
    axes.text(22, 255, _INSTRUCTIONS.format(side=side), va="top", fontsize=10, linespacing=1.7)
    ticks = _PAGE[0] / 2 + np.arange(-50, 51, 10)
    axes.hlines(50, ticks[0], ticks[-1], "black", linewidth=0.8)
    axes.vlines(ticks, 50, 53, "black", linewidth=0.8)
    axes.text(_PAGE[0] / 2, 43, "100 mm", ha="center", fontsize=10)
    return figure
