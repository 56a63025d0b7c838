"""The user's own response histories, one CSV file an event, and lists of the joints that carry sensors."""

from pathlib import Path

import numpy as np

from structsolve.inputs.records.channel import LARGEST_PGA
from structsolve.inputs.records.channel import unit_size as acceleration_size
from structsolve.inputs.table import Table, read_table
from structsolve.inputs.units import unit_size
from structsolve.model import units as u
from structsolve.model.building import building_of
from structsolve.model.errors import InputError, quoted
from structsolve.model.measurement import QUANTITIES, Measurement, Sensor
from structsolve.model.structure import Structure

MOST_FILES = 2000
LONGEST = 600.0  # s
_GROUND = ("ground_x", "ground_y")
_FEWEST_ROWS = 20
_LONGEST_STEP = 0.05  # s
_UNEVEN = 0.1  # of a step: times are often written with few digits
_MOST_SWAY = 0.2  # of the height


def history_files(source: Path) -> list[Path]:
    """Return a file, or a folder's CSV files and those one folder down."""
    if not source.is_dir():
        return [source]
    found = (*source.glob("*"), *source.glob("*/*"))
    paths = sorted(path for path in found if path.suffix.lower() == ".csv" and not path.name.startswith("."))
    if not 0 < len(paths) <= MOST_FILES:
        raise InputError(
            f"This folder has {len(paths)} CSV files. Give one with 1 to {MOST_FILES}.", file=source
        )
    return paths


def read_histories(source: Path, structure: Structure) -> list[Measurement]:
    """Read a file or a folder of them. The files in one subfolder belong to one earthquake."""
    measurements = []
    for path in history_files(source):
        parts = path.relative_to(source).with_suffix("").parts if path != source else (path.stem,)
        measurements.append(read_history(path, structure, "/".join(parts), parts[0]))
    return measurements


def read_history(path: Path, structure: Structure, name: str, earthquake: str) -> Measurement:
    """Read the columns `time`, `ground_x` or `ground_y`, and `<quantity>_<floor number or joint name>`."""
    building = building_of(structure)
    places = {str(k + 1): (k, centre) for k, centre in enumerate(building.floors.centre)}
    for joint, floor, xyz in zip(
        structure.nodes.names, building.node_floor, structure.nodes.xyz, strict=True
    ):
        if floor >= 0:
            places.setdefault(joint, (int(floor), xyz[:2]))
    known = {
        f"{quantity}_{place}": Sensor(quantity, floor, tuple(point))
        for place, (floor, point) in places.items()
        for quantity in QUANTITIES
    }
    table = read_table(path, ("time",), (*_GROUND, *known))
    columns = [column for column in table.units if column in known]
    if not columns or not any(column in table.units for column in _GROUND):
        remedy = "Add `ground_x [g]` or `ground_y [g]`, and at least one column such as `ux_1 [m]`."
        raise InputError(f"This needs the ground's acceleration and a response. {remedy}", file=path)
    values = {
        column: _numbers(table, column) * _size(table, column, structure, path) for column in table.units
    }
    ground = np.column_stack([values.get(column, np.zeros(len(table.rows))) for column in _GROUND])
    if not 0 < np.abs(ground).max() <= LARGEST_PGA * u.GRAVITY:
        peak = np.abs(ground).max() / u.GRAVITY
        raise InputError(
            f"The ground's peak acceleration is {peak:.3g} g. Check its column and unit.", file=path
        )
    readings = np.column_stack([values[column] for column in columns])
    if not np.ptp(readings, axis=0).any():
        raise InputError("No response column changes over time. Check the export.", file=path)
    limits = {"u": _MOST_SWAY * building.floors.elevation[-1], "r": 1.0, "a": 10 * LARGEST_PGA * u.GRAVITY}
    for column in columns:
        if np.abs(values[column]).max() > limits[column[0]]:
            row = table.rows[np.abs(values[column]).argmax()]
            raise row.value[column].error("No standing building moves this much. Check the column's unit.")
    sensors = tuple(known[column] for column in columns)
    return Measurement(name, earthquake, _step(table, values["time"]), ground, sensors, readings)


def read_sensor_joints(path: Path, structure: Structure) -> list[int]:
    """Return the joints named in a table's `joint` column."""
    joints = {name: index for index, name in enumerate(structure.nodes.names)}
    chosen = []
    for row in read_table(path, ("joint",), names=("joint",), other_columns=True).rows:
        cell = row.fields(("joint",))["joint"]
        chosen.append(cell.lookup(joints, "joint"))
        if building_of(structure).node_floor[chosen[-1]] < 0:
            raise cell.error("This joint is not on a floor. Choose one that is.")
    return chosen


def _size(table: Table, column: str, structure: Structure, path: Path) -> float:
    """Return the SI size of the unit in a column's heading."""
    unit = table.units[column]
    if column.startswith(("a", "ground")):
        if size := acceleration_size(unit):
            return size
        raise InputError(
            f"Give a unit of acceleration, as in `{column} [g]` or `[m/s2]`.", file=path, item=column
        )
    dimension = {"t": u.TIME, "u": u.LENGTH, "r": u.NUMBER}[column[0]]
    try:
        return unit_size(unit, dimension) if unit not in ("", "-") else structure.units.size(dimension)
    except InputError as error:
        raise InputError(error.problem, file=path, item=column) from None


def _numbers(table: Table, column: str) -> np.ndarray:
    numbers = []
    for row in table.rows:
        if column not in row.value:
            raise row.error(f"{column} is empty here. Fill the gap, or delete the column.")
        text = row.value[column].value.removesuffix(f" {table.units[column]}")
        try:
            numbers.append(float(text.replace("−", "-")))
        except ValueError:
            numbers.append(np.nan)
        if not abs(numbers[-1]) < 1e30:
            raise row.value[column].error(f"{quoted(text)} is not a plain number. Put units in the heading.")
    return np.array(numbers)


def _step(table: Table, time: np.ndarray) -> float:
    if len(time) < _FEWEST_ROWS:
        raise table.rows[-1].error(f"A history needs at least {_FEWEST_ROWS} rows. Give the whole event.")
    dt = (time[-1] - time[0]) / (len(time) - 1)
    if dt <= 0 or np.abs(time - np.linspace(time[0], time[-1], len(time))).max() > _UNEVEN * dt:
        row = table.rows[1 + np.abs(np.diff(time) - np.median(np.diff(time))).argmax()]
        raise row.error("The time must rise in equal steps. Resample the history, or fill the gap.")
    if not 1e-5 <= dt <= _LONGEST_STEP or time[-1] - time[0] > LONGEST:
        limits = f"steps of 0.00001 to {_LONGEST_STEP} s, for at most {LONGEST:g} s"
        raise table.rows[-1].error(f"A history has {limits}. Check the unit of time, or cut it to the event.")
    return float(dt)
