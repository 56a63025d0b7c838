"""Designs given by parameters: the rows of a CSV file, a class's load tests, or command-line options."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import TypeVar

import numpy as np

from structsolve.inputs.bridge_file import read_named_truss, read_span, read_strands, read_width
from structsolve.inputs.bridge_material import MATERIAL_KEYS, changed_strand
from structsolve.inputs.item import Item, Source
from structsolve.inputs.table import read_table
from structsolve.model import units as u
from structsolve.model.bridge import Bridge, Strand, impossibility
from structsolve.model.bridge_trusses import BeamParameters, Design, LoadTest
from structsolve.model.errors import InputError, quoted

T = TypeVar("T")
Options = Mapping[str, str | Sequence[str]]
"""Values as typed, such as `{"span": "500 mm"}`, under the names of a table's columns."""

TABLE_SUFFIXES = (".csv", ".tsv", ".txt")
MAX_DESIGNS = 10_000
MAX_TESTS = 2_000
MANUAL_KEYS = ("beam_length", "angle", "beams")
_SHAPE_KEYS = ("type", "span", "height", "panels", "width")
_GROUP_KEYS = ("top", "bottom", "web", "bracing")
_DESIGN_KEYS = (*_SHAPE_KEYS, *_GROUP_KEYS, *MANUAL_KEYS, "strands", *MATERIAL_KEYS)
_IGNORED = ("team",)
_COLUMNS = ("name", *_DESIGN_KEYS, "mass", "failure_load", *_IGNORED)
_MOST_BAD_ROWS = 10

# A heading may also end in its unit, as in `span_mm`.
_SUFFIXES = dict.fromkeys(("span", "height", "width", "beam_length", "diameter"), ("mm", "cm", "m")) | {
    "angle": ("deg",),
    "E": ("GPa", "MPa"),
    "strength": ("MPa",),
    "mass": ("g", "kg"),
    "failure_load": ("N", "kgf", "kg"),
}
_SUFFIXED = {f"{key}_{unit}": (key, unit) for key, units in _SUFFIXES.items() for unit in units}


def read_designs(path: Path, options: Options) -> list[tuple[str, Design | BeamParameters]]:
    """Return each row's name and design. `options` replace the cells of their columns."""
    given = _option_fields(options)
    return _read_rows(path, MAX_DESIGNS, lambda row, cells: (_name(row, cells), _design(row, cells | given)))


def read_load_tests(path: Path) -> list[LoadTest]:
    """Return a class's tested bridges: designs with a `failure_load`, and a `mass` where it was weighed."""
    return _read_rows(path, MAX_TESTS, _load_test)


def design_from_options(options: Options) -> Design | BeamParameters:
    """Return the design that the options alone describe."""
    return _design(Item({}, 0, Source("options"), None, 0), _option_fields(options))


def with_options(bridge: Bridge, options: Options) -> Bridge:
    """Return the bridge with the span, width, strands and material of the options."""
    fields = _option_fields(options)
    for key in fields.keys() - {"span", "width", "strands", *_GROUP_KEYS, *MATERIAL_KEYS}:
        raise fields[key].error("This describes a bridge of its own. Give it without a file.")
    if "span" in fields:
        bridge = bridge.with_span(read_span(fields["span"]))
    if "width" in fields:
        bridge = replace(bridge, width=read_width(fields["width"]))
    if "strands" in fields:
        bridge = bridge.with_strands(read_strands(fields["strands"]))
    counts, groups = np.append(bridge.strands, bridge.bracing_strands), np.array([*bridge.groups, "bracing"])
    for group in fields.keys() & _GROUP_KEYS:
        if group not in groups:
            raise fields[group].error("No member of this bridge is in that group. Leave the option out.")
        counts[groups == group] = read_strands(fields[group])
    strand = changed_strand(bridge.strand, fields)
    return replace(bridge, strands=counts[:-1], bracing_strands=int(counts[-1]), strand=strand)


def option_item(key: str, value: str | Sequence[str]) -> Item:
    """Return an option as an item whose errors name it."""
    source = Source("options")
    item = Item(value, 0, source, Item({}, 0, source, None, 0), "--" + key.replace("_", "-"))
    if not isinstance(value, str):
        item.value = [Item(text, 0, source, item, index) for index, text in enumerate(value)]
    return item


def _option_fields(options: Options) -> dict[str, Item]:
    fields = {key: option_item(key, value) for key, value in options.items()}
    return Item(fields, 0, Source("options"), None, 0).fields(optional=_DESIGN_KEYS)


def _read_rows(path: Path, most: int, read: Callable[[Item, dict[str, Item]], T]) -> list[T]:
    """Read every row, and name the bad ones together."""
    rows = read_table(path, (), (*_COLUMNS, *_SUFFIXED), names=("name", "type", *_IGNORED)).rows
    if len(rows) > most:
        raise InputError(f"This table is limited to {most:,} rows. Split it.", file=path)
    results, problems = [], []
    for row in rows:
        try:
            results.append(read(row, _cells(row)))
        except InputError as error:
            problems.append(error)
    if len(problems) == 1:
        raise problems[0]
    if problems:
        lines = [f"{len(problems)} rows are bad:", *(f"  {error}" for error in problems[:_MOST_BAD_ROWS])]
        raise InputError("\n".join(lines), file=path)
    return results


def _cells(row: Item) -> dict[str, Item]:
    cells: dict[str, Item] = {}
    for heading, cell in row.entries().items():
        key, unit = _SUFFIXED.get(heading, (heading, ""))
        if key in cells:
            raise cell.error(f"The {key} is given twice. Keep one column.")
        if unit and cell.text()[-1].isdigit():
            cell.value = f"{cell.value} {unit}"
        cells[key] = cell
    return cells


def _name(row: Item, cells: Mapping[str, Item]) -> str:
    return cells["name"].text() if "name" in cells else f"line {row.line}"


def _require(row: Item, cells: Mapping[str, Item], keys: Sequence[str]) -> None:
    for key in keys:
        if key not in cells:
            raise row.error(f"There is no value for {quoted(key)}. Give {', '.join(keys)}.")


def _design(row: Item, cells: Mapping[str, Item]) -> Design | BeamParameters:
    strand = changed_strand(Strand(), cells)
    if any(key in cells for key in MANUAL_KEYS):
        return _beam_parameters(row, cells, strand)
    _require(row, cells, _SHAPE_KEYS)
    if "strands" not in cells:
        _require(row, cells, _GROUP_KEYS if cells.keys() & _GROUP_KEYS else ("strands",))
    top, bottom, web, bracing = (read_strands(cells.get(key) or cells["strands"]) for key in _GROUP_KEYS)
    design = Design(*read_named_truss(cells), read_width(cells["width"]), top, bottom, web, bracing, strand)
    if problem := impossibility(design.bridge()):
        raise row.error(problem)
    return design


def _beam_parameters(row: Item, cells: Mapping[str, Item], strand: Strand) -> BeamParameters:
    for key in (*_SHAPE_KEYS, *_GROUP_KEYS):
        if key in cells:
            raise cells[key].error(
                f"This does not go with {', '.join(MANUAL_KEYS)}. Give those, or {', '.join(_SHAPE_KEYS)}."
            )
    _require(row, cells, MANUAL_KEYS)
    strands = read_strands(cells["strands"]) if "strands" in cells else 1
    thickness = strand.diameter * math.sqrt(strands)
    lengths = (
        item.number(u.LENGTH, minimum=thickness, maximum=10) for item in cells["beam_length"].one_or_many()
    )
    angles = (_reworded(item, r"\s*(deg(rees?)?|°)$", "") for item in cells["angle"].one_or_many())
    return BeamParameters(
        beam_length=fmean(lengths),
        angle=math.radians(fmean(angle.number(minimum=1, maximum=89) for angle in angles)),
        beams=cells["beams"].integer(12, 2000),
        strands=strands,
        strand=strand,
    )


def _load_test(row: Item, cells: dict[str, Item]) -> LoadTest:
    design = _design(row, cells)
    _require(row, cells, ("failure_load",))
    # Contests weigh the load that they hang.
    load = _reworded(cells["failure_load"], r"kg$", "kgf").number(u.FORCE, minimum=1e-3, maximum=1e6)
    mass = cells["mass"].number(u.MASS, minimum=1e-5, maximum=1e3) if "mass" in cells else None
    return LoadTest(_name(row, cells), design, mass, load)


def _reworded(item: Item, pattern: str, replacement: str) -> Item:
    text = re.sub(pattern, replacement, item.text()[:200], flags=re.IGNORECASE)
    return Item(text, item.line, item.source, item.parent, item.key)
