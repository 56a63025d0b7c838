"""Pictures of bridges: the drawing, the members coloured by utilisation, and designs side by side."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap

from structsolve.model.bridge import Bridge
from structsolve.model.bridge_frame import load_shares
from structsolve.model.bridge_results import Assessment, Prediction
from structsolve.model.units import GRAVITY
from structsolve.report.bridge_tables import figures
from structsolve.report.colours import BLUE, GREY, ORANGE, RED
from structsolve.report.figure import new_figure, png_bytes

_SCALE = LinearSegmentedColormap.from_list("utilisation", [BLUE, "#63b0c4", "#e6c229", ORANGE, RED])
_OBLIQUE = np.array([[1, 0], [0, 1], [0.45, 0.4]])  # draws z up and to the right
_MOST_LABELS = 70
_MOST_COMPARED = 30


def _members(
    axes: Axes, ends: np.ndarray, strands: np.ndarray, utilisation: np.ndarray | None
) -> LineCollection:
    lines = LineCollection(
        list(ends), linewidths=0.5 + 4 * np.sqrt(strands.clip(min=1) / max(strands.max(), 6))
    )
    lines.set_capstyle("round")
    if utilisation is None:
        lines.set_color(BLUE)
    else:
        lines.set(array=utilisation, cmap=_SCALE, clim=(0, 1))
    axes.add_collection(lines)
    axes.set_aspect("equal", adjustable="datalim")
    axes.margins(0.06, 0.16)
    axes.set_axis_off()
    return lines


def _side_view(axes: Axes, bridge: Bridge, utilisation: np.ndarray | None) -> LineCollection:
    truss = bridge.truss
    ends = truss.nodes[truss.members]
    lines = _members(axes, ends, bridge.strands, utilisation)
    for joint in bridge.supports:
        axes.annotate(
            "▲", truss.nodes[joint], (0, -13), textcoords="offset points", ha="center", color=GREY, size=14
        )
    for point in truss.nodes[load_shares(bridge) > 0]:
        axes.annotate(
            "", point, (0, -26), textcoords="offset points", arrowprops={"arrowstyle": "<|-", "color": "k"}
        )
    if len(ends) <= _MOST_LABELS:
        for name, point in zip(truss.node_names, truss.nodes, strict=True):
            axes.annotate(name[:12], point, (4, 6), textcoords="offset points", size=8, weight="bold")
        box = {"boxstyle": "round,pad=0.15", "facecolor": "white", "edgecolor": "none", "alpha": 0.9}
        for count, (x, y) in zip(bridge.strands, ends.mean(axis=1), strict=True):
            axes.text(x, y, str(count or "?"), ha="center", va="center", size=7, bbox=box)
    return lines


def _view_height(bridge: Bridge) -> float:
    return float(np.clip(1 + 7.5 * bridge.height / bridge.span, 2.2, 4.5))


def drawing_png(bridge: Bridge) -> bytes:
    """Return the side view, with the joints' names and each member's strands."""
    figure = new_figure(9, 0.4 + _view_height(bridge))
    axes = figure.subplots()
    _side_view(axes, bridge, None)
    axes.set_title(bridge.title[:90] or "Strands in each member")
    return png_bytes(figure)


def utilisation_png(mechanics: Assessment) -> bytes:
    """Return the side view and the whole frame of a perfect build as it fails."""
    bridge, skeleton, failure = mechanics.bridge, mechanics.skeleton, mechanics.ideal
    figure = new_figure(9, 0.6 + 2 * _view_height(bridge))
    side, whole = figure.subplots(2)
    lines = _side_view(side, bridge, mechanics.truss_utilisation)
    side.set_title("Side view, with each member's strands")
    ends = skeleton.nodes.xyz[skeleton.members]
    order = np.argsort(-ends[:, :, 2].mean(axis=1), kind="stable")
    _members(whole, ends[order] @ _OBLIQUE, skeleton.counts(bridge)[order], mechanics.utilisation[order])
    whole.plot(*(ends[failure.member].mean(axis=0) @ _OBLIQUE), "o", ms=16, mfc="none", mec="k")
    whole.set_title("Both trusses and the bracing; the ring marks the member that fails")
    figure.colorbar(lines, ax=[side, whole], label="utilisation", shrink=0.7)
    figure.suptitle(
        f"A perfect build at {figures(failure.load)} N ({figures(failure.load / GRAVITY)} kgf): "
        f"{failure.mode}, {mechanics.name_of(failure.member)[:40]}"
    )
    return png_bytes(figure)


def comparison_png(names: Sequence[str], predictions: Sequence[Prediction]) -> bytes:
    """Return the loads, masses and their ratios of the first few designs."""
    names, predictions = names[:_MOST_COMPARED], predictions[:_MOST_COMPARED]
    figure = new_figure(10, 1.3 + 0.35 * len(names))
    panels = figure.subplots(1, 3, sharey=True, width_ratios=(2, 1, 1))
    quantities = {
        "failure load as built [N], with its 90% interval": [p.load for p in predictions],
        "mass [g]": [p.mass.times(1e3) for p in predictions],
        "load / mass": [p.load.times(1 / GRAVITY / p.mass.value) for p in predictions],
    }
    places = np.arange(len(names))
    for axes, (label, estimates) in zip(panels, quantities.items(), strict=True):
        value, low, high = np.array(estimates).T
        axes.barh(places, value, color=BLUE, height=0.6)
        axes.hlines(places, low, high, color="k", lw=1)
        axes.set_xlabel(label)
    panels[0].plot(
        [p.ideal_load or np.nan for p in predictions], places, "D", color=ORANGE, label="ideal load"
    )
    panels[0].set_yticks(places, [name[:40] for name in names])
    panels[0].invert_yaxis()
    figure.legend(loc="outside upper right")
    return png_bytes(figure)
