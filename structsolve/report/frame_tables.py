"""A frame's results as tables, in the units of its file."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from structsolve.model import units as u
from structsolve.model.curves import QUANTITIES
from structsolve.model.frame_digest import ENVELOPED, Bounds, Envelope, FrameDigest, InfluenceLines
from structsolve.model.structure import Structure
from structsolve.model.studies import DIMENSIONS, MOVEMENTS, REACTIONS
from structsolve.report.csv_table import heading

Columns = dict[str, Any]


def unit_of(quantity: str, units: u.Units) -> str:
    """Return the unit that a quantity of `DIMENSIONS` is reported in."""
    return "rad" if quantity in ("rotation", "rz") else units.label(DIMENSIONS[quantity])


def _names(names: Iterable[str]) -> np.ndarray:
    return np.array(list(names), object)


def _quantities(
    units: u.Units, names: Sequence[str], values: np.ndarray, order: Sequence[str] = ()
) -> Columns:
    return {
        heading(name, unit_of(name, units)): values[:, names.index(name)] / units.size(DIMENSIONS[name])
        for name in order or names
    }


def _stacked(key: str, tables: Mapping[str, Columns]) -> Columns:
    """Return tables with the same columns one under another, led by a column that says which is which."""
    counts = [len(next(iter(table.values()))) for table in tables.values()]
    first = next(iter(tables.values()))
    stacked = {name: np.concatenate([table[name] for table in tables.values()]) for name in first}
    return {key: np.repeat(_names(tables), counts), **stacked}


def _places(structure: Structure, member: np.ndarray, share: np.ndarray) -> Columns:
    x = share * structure.lengths[member] / structure.units.metres
    return {"member": _names(structure.members.names)[member], heading("x", structure.units.length): x}


def _by_quantity(units: u.Units, places: Columns, quantities: Sequence[str]) -> tuple[Columns, np.ndarray]:
    """Return a row for each place and quantity, and the SI size of each row's unit."""
    count = len(next(iter(places.values())))
    columns = {name: np.repeat(column, len(quantities)) for name, column in places.items()}
    columns["quantity"] = np.tile(_names(quantities), count)
    columns["unit"] = np.tile(_names(unit_of(name, units) for name in quantities), count)
    return columns, np.tile([units.size(DIMENSIONS[name]) for name in quantities], count)


def _bounds(
    units: u.Units, places: Columns, quantities: Sequence[str], bounds: Bounds, cause: str
) -> Columns:
    columns, size = _by_quantity(units, places, quantities)
    low, low_cause, high, high_cause = (field.ravel() for field in bounds)
    return columns | {
        "min": low / size,
        f"min_{cause}": low_cause,
        "max": high / size,
        f"max_{cause}": high_cause,
    }


def _envelope(structure: Structure, envelope: Envelope, cause: str) -> tuple[Columns, Columns]:
    places = _places(structure, *envelope.stations[:2])
    held = {"node": _names(structure.nodes.names)[structure.supports.nodes]}
    return (
        _bounds(structure.units, places, envelope.quantities, envelope.members, cause),
        _bounds(structure.units, held, REACTIONS, envelope.reactions, cause),
    )


def _extremes(structure: Structure, extremes: np.ndarray) -> Columns:
    units = structure.units
    columns, size = _by_quantity(units, {"member": _names(structure.members.names)}, ENVELOPED)
    low, at_low, high, at_high = extremes.reshape(-1, 4).T
    length = np.repeat(structure.lengths, len(ENVELOPED)) / units.metres
    x_min, x_max = heading("x_min", units.length), heading("x_max", units.length)
    return columns | {"min": low / size, x_min: at_low * length, "max": high / size, x_max: at_high * length}


def _influence(structure: Structure, lines: InfluenceLines) -> Columns:
    units = structure.units
    columns = {heading("distance", units.length): lines.distance / units.metres}
    columns |= _places(structure, *lines.stations[:2])
    for response, values in zip(lines.responses, lines.values.T, strict=True):
        unit = f"{unit_of(response.quantity, units)}/{units.force}"
        columns[heading(response.name, unit)] = (
            values * units.newtons / units.size(DIMENSIONS[response.quantity])
        )
    return columns


def frame_tables(digest: FrameDigest) -> dict[str, Columns]:
    """Return each table that applies, by its file's stem."""
    result, structure = digest.result, digest.result.structure
    units, nodes = structure.units, _names(structure.nodes.names)
    tables: dict[str, Columns] = {}
    by_case = {
        "displacements": lambda case: {"node": nodes} | _quantities(units, MOVEMENTS, case.displacements),
        "reactions": lambda case: (
            {"node": nodes[structure.supports.nodes]} | _quantities(units, REACTIONS, case.reactions)
        ),
        "members": lambda case: (
            _places(structure, *case.stations[:2])
            | _quantities(units, QUANTITIES, case.values, ("N", "V", "M", "u", "w", "rotation"))
        ),
        "extremes": lambda case: _extremes(structure, case.extremes),
    }
    if digest.envelope:
        for stem, table in by_case.items():
            tables[stem] = _stacked("case", {name: table(case) for name, case in digest.cases.items()})
        tables["envelope"], tables["reaction_envelope"] = _envelope(structure, digest.envelope, "case")
    if result.buckling:
        factors = {name: [shape.value for shape in shapes] for name, shapes in result.buckling.items()}
        tables["buckling"] = _stacked(
            "case", {n: {"mode": 1 + np.arange(len(f)), "factor": f} for n, f in factors.items()}
        )
    if result.modes:
        frequency = np.array([shape.value for shape in result.modes])
        x, y = 100 * np.array([shape.participation for shape in result.modes]).T
        tables["modes"] = {
            "mode": 1 + np.arange(len(frequency)),
            "frequency [Hz]": frequency,
            "period [s]": 1 / frequency,
            "mass_x [%]": x.round(10),
            "mass_y [%]": y.round(10),
        }
    if digest.influence:
        tables["influence"] = _influence(structure, digest.influence)
    if digest.trains:
        both = {name: _envelope(structure, envelope, "position") for name, envelope in digest.trains.items()}
        for index, stem in enumerate(("moving", "moving_reactions")):
            tables[stem] = _stacked("train", {name: pair[index] for name, pair in both.items()})
    return tables
