"""Pictures of a time history."""

import math

import numpy as np
from matplotlib.ticker import MaxNLocator

from structsolve.model import units as u
from structsolve.model.building import building_of
from structsolve.model.building_response import Peaks, Response, storey_drifts, storey_shears
from structsolve.model.structure import Structure
from structsolve.report.building_tables import worst_drifts
from structsolve.report.colours import BLUE, ORANGE
from structsolve.report.figure import new_figure, png_bytes

_COLOURS = (BLUE, ORANGE)
_MOST_LOOPS = 9
_VISIBLE = 0.05  # of the larger direction's drift; a direction that moves less is left out


def response_plots(structure: Structure, response: Response, peaks: Peaks, title: str) -> dict[str, bytes]:
    """Return the histories, the profiles of the peaks, and the storeys' hysteresis loops."""
    largest = peaks.drift.max(axis=0)
    moving = [axis for axis in range(2) if largest[axis] >= _VISIBLE * largest.max()]
    return {
        "histories.png": _histories(structure, response, peaks, moving, title),
        "profiles.png": _profiles(structure, response, peaks, moving, title),
        "hysteresis.png": _hysteresis(structure, response, peaks, moving, title),
    }


def _histories(
    structure: Structure, response: Response, peaks: Peaks, moving: list[int], title: str
) -> bytes:
    building, units = building_of(structure), structure.units
    storey, weight = peaks.drift.max(axis=1).argmax(), building.floors.mass.sum() * u.GRAVITY
    series = {
        "ground\n[g]": response.ground / u.GRAVITY,
        f"roof\n[{units.length}]": response.floors[:, -1] / units.metres,
        f"storey {storey + 1} drift\n[%]": 100 * worst_drifts(structure, response.floors)[:, storey],
        "roof, absolute\n[g]": response.absolute_accelerations[:, -1] / u.GRAVITY,
        "base shear\n/ weight": storey_shears(building, response)[:, 0] / weight,
    }
    figure = new_figure(9, 7, layout=None)
    margins = {"left": 0.11, "right": 0.98, "top": 0.95, "bottom": 0.07, "hspace": 0.12}
    panels = figure.subplots(len(series), sharex=True, gridspec_kw=margins)
    for axes, (label, values) in zip(panels, series.items(), strict=True):
        for axis in moving:
            axes.plot(response.time, values[:, axis], color=_COLOURS[axis], linewidth=0.8, label="xy"[axis])
        axes.set_ylabel(label)
        axes.margins(x=0)
        axes.grid()
    panels[0].set_title(title)
    panels[0].legend(loc="upper right", ncols=2)
    panels[-1].set_xlabel("time [s]")
    return png_bytes(figure)


def _profiles(structure: Structure, response: Response, peaks: Peaks, moving: list[int], title: str) -> bytes:
    units, levels = structure.units, np.arange(len(peaks.drift) + 1)
    by_storey = {
        "peak drift [%]": 100 * peaks.drift,
        "residual drift [%]": 100 * peaks.residual,
        f"peak shear [{units.force}]": peaks.shear / units.newtons,
    }
    by_floor = {
        f"peak displacement [{units.length}]": np.vstack([np.zeros(2), peaks.displacement]) / units.metres,
        "peak acceleration [g]": np.vstack([np.abs(response.ground).max(axis=0), peaks.acceleration])
        / u.GRAVITY,
    }
    figure = new_figure(11, 4.2, layout=None)
    panels = figure.subplots(1, 5, sharey=True, gridspec_kw={"left": 0.05, "right": 0.98, "bottom": 0.13})
    for axes, (label, values) in zip(panels, (by_storey | by_floor).items(), strict=True):
        for axis in moving:
            along, up = values[:, axis], levels
            if label in by_storey:
                along, up = np.repeat(along, 2), np.repeat(levels, 2)[1:-1]
            axes.plot(along, up, color=_COLOURS[axis], label="xy"[axis])
        axes.set(
            xlabel=label, xlim=(0, 1.08 * np.nan_to_num(values[:, moving]).max() or 1), ylim=(0, levels[-1])
        )
        axes.xaxis.set_major_locator(MaxNLocator(4))
        axes.grid()
    panels[0].set_ylabel("floor")
    panels[0].yaxis.set_major_locator(MaxNLocator(integer=True))
    panels[0].legend()
    figure.suptitle(title, fontsize=10)
    return png_bytes(figure)


def _hysteresis(
    structure: Structure, response: Response, peaks: Peaks, moving: list[int], title: str
) -> bytes:
    building, units = building_of(structure), structure.units
    drifts = 100 * storey_drifts(building, response.floors).mean(axis=3)
    shears = storey_shears(building, response) / units.newtons
    storeys = np.sort(np.argsort(-peaks.drift.max(axis=1))[:_MOST_LOOPS])
    across = math.ceil(math.sqrt(len(storeys)))
    down = math.ceil(len(storeys) / across)
    figure = new_figure(3.2 * across + 2, 2.6 * down + 1.4, layout=None)
    margins = {
        "left": 0.13,
        "right": 0.97,
        "top": 0.9 - 0.06 / down,
        "bottom": 0.04 + 0.1 / down,
        "hspace": 0.25,
    }
    panels = figure.subplots(
        down, across, sharex=True, sharey=True, squeeze=False, gridspec_kw=margins
    ).ravel()
    for axes, storey in zip(panels, storeys, strict=False):
        for axis in moving:
            loop = drifts[:, storey, axis], shears[:, storey, axis]
            axes.plot(*loop, color=_COLOURS[axis], linewidth=0.7, label="xy"[axis])
        axes.set_title(f"storey {storey + 1}")
        axes.grid()
    for axes in panels[len(storeys) :]:
        axes.set_axis_off()
    panels[0].legend(loc="upper left")
    figure.supxlabel("drift at the middle of the plan [%]", fontsize=9)
    figure.supylabel(f"storey shear, damping included [{units.force}]", fontsize=9)
    figure.suptitle(title, fontsize=10)
    return png_bytes(figure)
