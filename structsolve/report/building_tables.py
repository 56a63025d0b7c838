"""Tables of a building: its floors, modes, histories, peaks and pushover, in the file's units."""

from __future__ import annotations

import io
from collections.abc import Sequence

import numpy as np

from structsolve.model import units as u
from structsolve.model.building import building_of
from structsolve.model.building_response import Modes, Peaks, Pushover, Response, storey_drifts, storey_shears
from structsolve.model.report import TextTable
from structsolve.model.structure import Structure
from structsolve.report.csv_table import csv_bytes, heading

JOINTS_VERSION = 1
_MOTIONS = ("ux", "uy", "uz", "rx", "ry", "rz")
_SHOWN_MODES = 6

Columns = dict[str, np.ndarray]


def _column(units: u.Units, name: str, values: np.ndarray, dimension: u.Dimension) -> Columns:
    return {heading(name, units.label(dimension)): values / units.size(dimension)}


def _both(units: u.Units, name: str, values: np.ndarray, dimension: u.Dimension) -> Columns:
    """Return columns for x and y, which fill the `{}` in the name, from (·, 2) values."""
    x, y = (_column(units, name.format(axis), values[:, k], dimension) for k, axis in enumerate("xy"))
    return x | y


def _storeys(count: int) -> np.ndarray:
    return np.arange(1, count + 1)


def floor_table(structure: Structure) -> bytes:
    floors, units = building_of(structure).floors, structure.units
    return csv_bytes(
        {"floor": _storeys(len(floors))}
        | _column(units, "elevation", floors.elevation, u.LENGTH)
        | _both(units, "centre_{}", floors.centre, u.LENGTH)
        | _column(units, "weight", floors.mass * u.GRAVITY, u.FORCE)
        | {"mass [kg]": floors.mass, "inertia [kg*m2]": floors.inertia}
    )


def mode_table(modes: Modes) -> bytes:
    shares = {f"mass_{name}": modes.participation[:, k] for k, name in enumerate(("x", "y", "rz"))}
    times = {"frequency [Hz]": 1 / modes.periods, "period [s]": modes.periods}
    return csv_bytes({"mode": _storeys(len(modes.periods)), **times, **shares})


def mode_display(modes: Modes) -> TextTable:
    rows = [
        (str(number), f"{period:.3f}", *(f"{share:.1%}" for share in shares))
        for number, period, shares in zip(
            range(1, _SHOWN_MODES + 1), modes.periods, modes.participation, strict=False
        )
    ]
    return TextTable("Natural modes, uncracked", ("mode", "period [s]", "mass x", "mass y", "mass rz"), rows)


def worst_drifts(structure: Structure, floors: np.ndarray) -> np.ndarray:
    """Return (T, F, 2) signed drift ratios, each on the column line that drifts more at that instant."""
    drifts = storey_drifts(building_of(structure), floors)
    return np.take_along_axis(drifts, np.abs(drifts).argmax(axis=3, keepdims=True), 3)[..., 0]


def history_tables(structure: Structure, response: Response) -> dict[str, bytes]:
    """Return the histories of the floors, the drifts, the absolute accelerations and the storey shears."""
    units, time = structure.units, {"time [s]": response.time}
    drifts, shears = worst_drifts(structure, response.floors), storey_shears(building_of(structure), response)
    absolute = response.absolute_accelerations
    tables = {"floors": dict(time), "drifts": dict(time), "shears": dict(time)}
    tables["accelerations"] = time | _both(units, "a{}_0", response.ground, u.ACCELERATION)
    for k, number in enumerate(_storeys(response.floors.shape[1])):
        tables["floors"] |= _both(units, f"u{{}}_{number}", response.floors[:, k], u.LENGTH)
        tables["floors"][f"rz_{number} [rad]"] = response.floors[:, k, 2]
        tables["drifts"] |= _both(units, f"drift_{{}}_{number}", drifts[:, k], u.NUMBER)
        tables["accelerations"] |= _both(units, f"a{{}}_{number}", absolute[:, k], u.ACCELERATION)
        tables["shears"] |= _both(units, f"shear_{{}}_{number}", shears[:, k], u.FORCE)
    return {f"{name}.csv": csv_bytes(columns) for name, columns in tables.items()}


def peak_table(units: u.Units, peaks: Peaks) -> bytes:
    return csv_bytes(
        {"storey": _storeys(len(peaks.drift))}
        | _both(units, "drift_{}", peaks.drift, u.NUMBER)
        | _both(units, "residual_{}", peaks.residual, u.NUMBER)
        | _both(units, "acceleration_{}", peaks.acceleration, u.ACCELERATION)
        | _both(units, "displacement_{}", peaks.displacement, u.LENGTH)
        | _both(units, "shear_{}", peaks.shear, u.FORCE)
    )


def peak_display(peaks: Peaks) -> TextTable:
    rows = [
        (str(k + 1), *(f"{x:.3%}" for x in (*drift, *residual)), *(f"{a / u.GRAVITY:.3f}" for a in floor))
        for k, (drift, residual, floor) in enumerate(
            zip(peaks.drift, peaks.residual, peaks.acceleration, strict=True)
        )
    ]
    header = ("storey", "drift x", "drift y", "residual x", "residual y", "floor ax [g]", "floor ay [g]")
    return TextTable("", header, rows[::-1])


def joint_files(
    structure: Structure, time: np.ndarray, motions: np.ndarray, named: Sequence[int]
) -> dict[str, bytes]:
    """Return every joint's history as `joints.npz`, and those of the joints `named` as `joints.csv`.

    Args:
        motions: (T, n, 6) in m and rad. They are scaled in place, as they may be large.
    """
    units, names = structure.units, structure.nodes.names
    if units.metres != 1:
        motions[:, :, :3] /= units.metres
    archive = io.BytesIO()
    described = {
        "names": names,
        "components": _MOTIONS,
        "length_unit": units.length,
        "version": JOINTS_VERSION,
    }
    arrays = {"time": time, "xyz": structure.nodes.xyz / units.metres, "displacements": motions}
    np.savez(
        archive, allow_pickle=False, **arrays, **{key: np.array(value) for key, value in described.items()}
    )
    files = {"joints.npz": archive.getvalue()}
    if named:
        columns = {
            heading(f"{motion}_{names[joint]}", units.length if k < 3 else "rad"): motions[:, joint, k]
            for joint in named
            for k, motion in enumerate(_MOTIONS)
        }
        files["joints.csv"] = csv_bytes({"time [s]": time, **columns})
    return files


def pushover_table(structure: Structure, push: Pushover, axis: int) -> bytes:
    units, floors = structure.units, building_of(structure).floors
    shear, drifts = push.forces[:, :, axis].sum(axis=1), worst_drifts(structure, push.floors)[:, :, axis]
    return csv_bytes(
        _column(units, "roof", push.floors[:, -1, axis], u.LENGTH)
        | _column(units, "base_shear", shear, u.FORCE)
        | {"shear_over_weight": shear / (floors.mass.sum() * u.GRAVITY)}
        | {f"drift_{number}": drifts[:, number - 1] for number in _storeys(len(floors))}
    )
