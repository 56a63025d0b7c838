"""Pictures of a building: the model, its modes and its pushover."""

from typing import Any

import numpy as np
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from structsolve.model import units as u
from structsolve.model.building import KINDS, building_of
from structsolve.model.building_response import Modes, Pushover
from structsolve.model.structure import Structure
from structsolve.report.building_tables import worst_drifts
from structsolve.report.colours import BLUE, GREEN, GREY, ORANGE, RED
from structsolve.report.figure import new_figure, png_bytes

_COLOURS = dict(zip(KINDS, (BLUE, GREY, RED), strict=True))
_TURN, _TILT = np.radians(28), np.radians(20)
_VIEW = np.array(
    [
        [np.cos(_TURN), np.sin(_TURN), 0],
        [-np.sin(_TURN) * np.sin(_TILT), np.cos(_TURN) * np.sin(_TILT), np.cos(_TILT)],
    ]
)
_MOST_MODES, _MOST_LABELS = 6, 130


def model_picture(structure: Structure) -> bytes:
    """Return the building in axonometric view, beside the plan of its first floor."""
    building, xyz = building_of(structure), structure.nodes.xyz / structure.units.metres
    figure = new_figure(11, 6)
    view, plan = figure.subplots(1, 2, width_ratios=(3, 2))
    _draw(view, structure, xyz @ _VIEW.T, np.ones(len(xyz), bool))
    view.set_axis_off()
    view.set_title(structure.title)
    kinds = [name for k, name in enumerate(KINDS) if k in building.member_kind]
    keys = [Line2D([], [], color=_COLOURS[name], label=name) for name in kinds]
    walls = [Patch(color=ORANGE, label="wall")] if building.walls.names else []
    view.legend(handles=[*keys, *walls], loc="upper center", ncols=4, bbox_to_anchor=(0.5, 0))

    lowest = structure.nodes.xyz[:, 2] <= building.floors.elevation[0]
    _draw(plan, structure, xyz[:, :2], lowest)
    plan.plot(*building.column_lines[0].T / structure.units.metres, "s", color=BLUE, markersize=3)
    plan.plot(*building.floors.centre[0] / structure.units.metres, "+", color=GREEN, markersize=12)
    first = np.flatnonzero(building.node_floor == 0)
    for joint in first[: len(first) * (len(first) <= _MOST_LABELS)]:
        label = structure.nodes.names[joint].partition("@")[0]
        plan.annotate(
            label, xyz[joint, :2], (2, 3), textcoords="offset points", fontsize=8 if len(first) < 40 else 5.5
        )
    length = structure.units.length
    plan.set(title="Floor 1; + is its centre of mass", xlabel=f"x [{length}]", ylabel=f"y [{length}]")
    return png_bytes(figure)


def _draw(axes: Any, structure: Structure, points: np.ndarray, shown: np.ndarray) -> None:
    """Draw the parts whose joints are all `shown`, at (n, 2) points."""
    building, ends = building_of(structure), structure.members.nodes
    width = 1.3 if len(ends) < 500 else 0.5
    slabs = [points[list(slab.nodes)] for slab in building.slabs if shown[slab.nodes[0]]]
    axes.add_collection(PolyCollection(slabs, facecolors=GREY, alpha=0.13, linewidths=0))
    walls = building.walls.nodes[shown[building.walls.nodes].all(axis=1)]
    axes.add_collection(
        PolyCollection(points[walls], facecolors=ORANGE + "90", edgecolors=ORANGE, linewidths=2.5, zorder=3)
    )
    for kind, name in enumerate(KINDS):
        chosen = (building.member_kind == kind) & shown[ends].all(axis=1)
        axes.add_collection(LineCollection(points[ends[chosen]], colors=_COLOURS[name], linewidths=width))
    axes.set_aspect("equal")
    axes.autoscale_view()


def mode_picture(structure: Structure, modes: Modes) -> bytes:
    """Return the first mode shapes up the height. A floor's twist is drawn at its radius of gyration."""
    floors, count = building_of(structure).floors, min(len(modes.periods), _MOST_MODES)
    figure = new_figure(1.8 * count + 1, 4)
    panels = figure.subplots(1, count, sharey=True)
    for mode, axes in enumerate(panels):
        shape = modes.shapes[:, mode].reshape(-1, 3) * np.sqrt(
            floors.masses.reshape(-1, 3) / floors.mass[:, None]
        )
        shape = np.vstack([np.zeros(3), shape]) / np.abs(shape).max()
        axes.plot(shape, np.arange(len(shape)), "o-", markersize=3, label=("x", "y", "twist"))
        axes.set(title=f"Mode {mode + 1}: {modes.periods[mode]:.3f} s", xlim=(-1.1, 1.1), xticks=[0])
    panels[0].set_ylabel("floor")
    panels[0].yaxis.set_major_locator(MaxNLocator(integer=True))
    panels[0].legend(loc="lower left")
    return png_bytes(figure)


def pushover_picture(structure: Structure, push: Pushover, axis: int) -> bytes:
    """Return the capacity curve, and the storey drifts at four stages of it."""
    floors, figure = building_of(structure).floors, new_figure(9, 4)
    curve, profile = figure.subplots(1, 2, width_ratios=(3, 2))
    roof = 100 * push.floors[:, -1, axis] / floors.elevation[-1]
    shear = push.forces[:, :, axis].sum(axis=1) / (floors.mass.sum() * u.GRAVITY)
    curve.plot(roof, shear, color=GREY)
    drifts = 100 * worst_drifts(structure, push.floors)[:, :, axis]
    for stage in np.linspace(0, len(roof) - 1, 5).astype(int)[1:]:
        curve.plot(roof[stage], shear[stage], "o")
        profile.plot(np.repeat(drifts[stage], 2), np.repeat(np.arange(len(floors) + 1), 2)[1:-1])
    title = f"{structure.title}: pushover along {'xy'[axis]}"
    curve.set(title=title, xlabel="roof drift [%]", ylabel="base shear / weight")
    profile.set(xlabel="storey drift [%]", ylabel="floor")
    profile.yaxis.set_major_locator(MaxNLocator(integer=True))
    for axes in (curve, profile):
        axes.grid()
    return png_bytes(figure)
