"""Pictures of a reading: the truss over the photo, and the corner pipeline step by step."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from PIL import Image

from structsolve.model.bridge import Truss
from structsolve.model.truss_picture import DOUBTFUL, TrussReading
from structsolve.report.figure import BLUE, ORANGE, RED, new_figure, png_bytes

_WIDTH, _DPI = 10.0, 120
_SURE, _FAINT = "#00e5ff", "#ff9100"
_TAG = {"boxstyle": "round,pad=0.15", "facecolor": "white", "edgecolor": "none", "alpha": 0.85}


def overlay_png(reading: TrussReading) -> bytes:
    """Return the picture with the truss on it, above the straightened truss with its lengths and angles."""
    heights = [min(8.0, _WIDTH * reading.size[1] / reading.size[0])]
    if len(reading.members):
        heights.append(0.7 + min(5.0, 0.9 * _WIDTH * np.ptp(reading.points[:, 1])))
    figure = new_figure(_WIDTH, sum(heights) + 0.6)
    photo, *below = figure.subplots(len(heights), 1, height_ratios=heights, squeeze=False)[:, 0]
    _on_picture(photo, reading)
    for name, joint in zip(reading.names, reading.joints, strict=True):
        photo.annotate(name, joint, (4, 6), textcoords="offset points", fontsize=8, bbox=_TAG)
    title = f"{len(reading.joints)} joints, {len(reading.members)} members"
    if (reading.member_confidence < DOUBTFUL).any():
        title += "; the orange ones show only faintly"
    if reading.refusal:
        title = f"Draft: {reading.refusal.split('. ')[0]}"
    photo.set_title(title, color=RED if reading.refusal else "black")
    for axes in below:
        _straightened(axes, reading)
    return png_bytes(figure, _DPI)


def steps_png(reading: TrussReading) -> bytes:
    """Return the corner pipeline's steps, ending with the members' angles, as in the paper's figure 1."""
    figure = new_figure(13, 2 * (3.2 * min(1.5, reading.size[1] / reading.size[0]) + 0.4))
    panels = figure.subplots(2, 4).ravel()
    for axes in panels:
        axes.set_axis_off()
    for letter, axes, (title, image) in zip("abcdef", panels, reading.steps.items(), strict=False):
        axes.imshow(image, cmap="gray", vmin=0, vmax=255)
        axes.set_title(f"({letter}) {title}")
    last = panels[len(reading.steps)]
    _on_picture(last, reading)
    last.set_title("(g) Neighbours and angles")
    angles = np.degrees(Truss.from_points(reading.points, reading.members, reading.names).angles)
    for middle, angle in zip(reading.joints[reading.members].mean(1), angles, strict=True):
        last.annotate(f"{angle:.0f}°", middle, ha="center", va="center", fontsize=5, bbox=_TAG)
    return png_bytes(figure, _DPI)


def _on_picture(axes: Axes, reading: TrussReading) -> None:
    width, height = reading.size
    shown = Image.fromarray(reading.picture)
    shown.thumbnail((_WIDTH * _DPI, _WIDTH * _DPI))
    axes.imshow(shown, extent=(-0.5, width - 0.5, height - 0.5, -0.5), interpolation="none")
    axes.autoscale(False)
    bars = list(reading.joints[reading.members])
    colours = np.where(reading.member_confidence < DOUBTFUL, _FAINT, _SURE).tolist()
    axes.add_collection(LineCollection(bars, colors="black", linewidths=3))
    axes.add_collection(LineCollection(bars, colors=colours, linewidths=1.6))
    axes.plot(*reading.joints.T, "o", markersize=5, color="white", markeredgecolor="black")
    axes.set_axis_off()


def _straightened(axes: Axes, reading: TrussReading) -> None:
    scale = reading.span * 1e3 if reading.span else 100.0
    truss = Truss.from_points(scale * reading.points, reading.members, reading.names)
    bars = truss.nodes[truss.members]
    colours = np.where(reading.member_confidence < DOUBTFUL, ORANGE, BLUE).tolist()
    axes.add_collection(LineCollection(list(bars), colors=colours, linewidths=1.6))
    size = 7 if len(bars) < 35 else 5
    for (start, end), length, angle in zip(bars, truss.lengths, np.degrees(truss.angles), strict=True):
        label = f"{length:.{0 if reading.span else 1}f}" + (f", {angle:.0f}°" if 0.5 < angle < 89.5 else "")
        turn = (np.degrees(np.arctan2(*(end - start)[::-1])) + 89.5) % 180 - 89.5
        axes.text(
            *(start + end) / 2, label, rotation=turn, ha="center", va="center", fontsize=size, bbox=_TAG
        )
    dot = {"boxstyle": "circle,pad=0.2", "facecolor": "white", "edgecolor": BLUE}
    for name, (x, y) in zip(truss.node_names, truss.nodes, strict=True):
        axes.text(x, y, name, ha="center", va="center", fontsize=size, bbox=dot)
    axes.autoscale()
    axes.margins(0.03, 0.1)
    axes.set_aspect("equal")
    axes.set_axis_off()
    axes.set_title(
        f"Straightened: lengths in {'mm' if reading.span else '% of the span'}, angles to the horizontal"
    )
