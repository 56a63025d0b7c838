"""Checking a building file, and pushing the building over."""

import time
from pathlib import Path

import numpy as np

from structsolve.inputs.building_file import load_building
from structsolve.mechanics.nonlinear.linear import linear_model
from structsolve.model.building import KINDS, building_of
from structsolve.model.building_response import Pushover
from structsolve.model.errors import InputError, NoAnswerError
from structsolve.model.report import Report
from structsolve.model.structure import Structure
from structsolve.model.units import GRAVITY
from structsolve.report.building_tables import floor_table, mode_display, mode_table, pushover_table

_LARGEST_PUSH = 0.2


def check_building(path: Path, *, plots: bool = True) -> Report:
    """Return a building's parts, weights and natural modes, with pictures of it."""
    structure = load_building(path)
    building, units, linear = building_of(structure), structure.units, linear_model(structure)
    counts = {"storeys": len(building.floors), "joints": len(structure.nodes.names)}
    counts |= {f"{name}s": int(np.count_nonzero(building.member_kind == k)) for k, name in enumerate(KINDS)}
    counts |= {"walls": len(building.walls.names), "slabs": len(building.slabs)}
    weight = building.floors.mass.sum() * GRAVITY / units.newtons
    files = {"masses.csv": floor_table(structure), "modes.csv": mode_table(linear.modes)}
    if plots:
        from structsolve.report.building_plots import mode_picture, model_picture

        files |= {"model.png": model_picture(structure), "modes.png": mode_picture(structure, linear.modes)}
    summary = {"method": "check", "kind": "building", **counts, "weight": weight, "force_unit": units.force}
    summary |= {"periods": linear.modes.periods, "rayleigh": linear.rayleigh}
    listed = ", ".join(f"{name} {count:,}" for name, count in counts.items() if count)
    line = f"{structure.title} is valid and no mechanism: {listed}. "
    line += f"Its floors weigh {weight:,.6g} {units.force}."
    return Report(summary, files, [line, mode_display(linear.modes)])


def pushover(building: Structure | Path | str, direction: str = "x", drift: float = 0.03) -> Pushover:
    """Push a building with floor forces in proportion to mass times elevation.

    Args:
        drift: About the mean drift ratio to reach; a negative one pushes the other way.
    """
    from structsolve.mechanics.nonlinear.engine import Engine

    if not 1e-4 <= abs(drift) <= _LARGEST_PUSH:
        raise InputError(
            f"--drift {drift:g} is out of range. Give a ratio up to {_LARGEST_PUSH}, such as 0.03."
        )
    structure = building if isinstance(building, Structure) else load_building(building)
    return Engine(structure).pushover(direction, drift)


def pushover_report(path: Path, *, direction: str = "x", drift: float = 0.03, plots: bool = True) -> Report:
    """Return a building's capacity curve. One that ends early is a draft, and no answer."""
    structure, started = load_building(path), time.perf_counter()
    push, axis = pushover(structure, direction, drift), "xy".find(direction)
    floors, units = building_of(structure).floors, structure.units
    shears = np.abs(push.forces[:, :, axis].sum(axis=1))
    share, roof = (
        shears.max() / (floors.mass.sum() * GRAVITY),
        push.floors[:, -1, axis] / floors.elevation[-1],
    )
    summary = {"method": "builtin", "direction": direction, "solve_seconds": time.perf_counter() - started}
    summary |= {"peak_base_shear": shears.max() / units.newtons, "force_unit": units.force}
    summary |= {
        "peak_shear_over_weight": share,
        "roof_drift_at_peak": roof[shears.argmax()],
        "roof_drift": roof[-1],
    }
    name = "pushover" if push.converged else "partial_pushover"
    files = {f"{name}.csv": pushover_table(structure, push, axis)}
    if plots:
        from structsolve.report.building_plots import pushover_picture

        files[f"{name}.png"] = pushover_picture(structure, push, axis)
    line = (
        f"The largest base shear is {shears.max() / units.newtons:,.5g} {units.force}, {share:.1%} "
        f"of the weight, at a roof drift of {roof[shears.argmax()]:.2%}."
    )
    report = Report(summary, files, [line])
    if not push.converged:
        problem = f"No equilibrium was found past a roof drift of {roof[-1]:.2%}. Give a smaller --drift."
        raise NoAnswerError(problem, report=report)
    return report
