"""What `identify` reads: the unknowns that a frame file marks, and a table of measurements."""

from __future__ import annotations

from pathlib import Path
from typing import Literal

import numpy as np

from structsolve.inputs.frame_file import read_frame
from structsolve.inputs.frame_studies import ResponseReader
from structsolve.inputs.item import Item
from structsolve.inputs.overrides import dimension_at, find
from structsolve.inputs.table import read_table
from structsolve.inputs.units import split_quantity
from structsolve.model.curves import QUANTITIES
from structsolve.model.errors import InputError, quoted
from structsolve.model.identification import Measurements, Unknown
from structsolve.model.structure import Structure
from structsolve.model.studies import DIMENSIONS, STRAINS
from structsolve.model.units import Units

MAX_UNKNOWNS = 100
MAX_READINGS = 5000
_SIGNED = ("loads", "combinations")
_POSITIVE = ("materials", "sections", "members", "supports")


def read_unknowns(root: Item) -> tuple[Unknown, ...]:
    """Return the values that the file's `identify` list names. A path to a list stands for each entry."""
    listed = root.get("identify")
    if listed is None or not listed.value:
        raise root.error("No value is marked as unknown. Add a list like `identify: [sections.girder.I]`.")
    unknowns: dict[str, Unknown] = {}
    for mark in listed.one_or_many():
        try:
            found = find(root, mark.text())
        except InputError as error:
            raise mark.error(error.problem) from None
        for number, item in enumerate(found.one_or_many(), 1):
            path = f"{mark.value}.{number}" if found.is_list else mark.value
            if path in unknowns or len(unknowns) == MAX_UNKNOWNS:
                raise mark.error(f"List each unknown once, and at most {MAX_UNKNOWNS} in all.")
            unknowns[path] = _unknown(root, mark, path, item)
    return tuple(unknowns.values())


def _unknown(root: Item, mark: Item, path: str, item: Item) -> Unknown:
    typed = split_quantity(item.value) if item.is_text else None
    dimension = dimension_at(root, path, item.value, read_frame) if typed else None
    parts = path.casefold().replace("-", "_").replace(" ", "_").split(".")
    if typed is None or dimension is None or parts[0] not in _SIGNED + _POSITIVE:
        raise mark.error(
            f"{quoted(path)} is not a number of a material, section, member, support or load. Put a first "
            "guess there as a number."
        )
    kind: Literal["positive", "loss", "signed"] = (
        "signed" if parts[0] in _SIGNED or parts[-1] == "angle" else "positive"
    )
    if "stiffness_loss" in parts[2:]:
        kind = "loss"
    if kind == "positive" and typed[0] <= 0:
        raise item.error("The first guess of a stiffness must be greater than zero.")
    return Unknown(
        path, typed[0], typed[1] or (root.source.units or Units()).label(dimension), typed[1], kind
    )


def read_measurements(path: Path, structure: Structure) -> Measurements:
    """Read a table with one reading a row. Bare numbers are in the frame file's units."""
    places = ResponseReader.KEYS
    names = ("case", "quantity", "node", "support", "member")
    table = read_table(
        path, ("quantity", "value"), ("case", *places, "sigma"), names=names, units=structure.units
    )
    if len(table.rows) > MAX_READINGS:
        raise InputError(f"A table is limited to {MAX_READINGS:,} readings.", file=path)
    loads = structure.loads
    solved = tuple(
        loads.combinations if structure.analysis.order == 2 and loads.combinations else loads.names
    )
    reader = ResponseReader(structure, QUANTITIES + STRAINS)
    cases, responses, values, sigmas = [], [], [], []
    for row in table.rows:
        needed = ("quantity", "value", *["case"] * (len(solved) != 1), *["sigma"] * ("sigma" in table.units))
        fields = row.fields(needed, ("case", *places))
        known = dict(zip(solved, solved, strict=True))
        cases.append(fields["case"].lookup(known, "case") if "case" in fields else solved[0])
        responses.append(reader.read(row, fields))
        dimension = DIMENSIONS[responses[-1].quantity]
        values.append(fields["value"].number(dimension))
        if "sigma" in fields:
            sigma = fields["sigma"]
            if sigma.text().endswith("%") and not values[-1]:
                raise sigma.error("A share of a reading of zero is no uncertainty. Give it in units.")
            relative = sigma.value.endswith("%")
            sigmas.append(
                sigma.number(positive=True) * abs(values[-1])
                if relative
                else sigma.number(dimension, positive=True)
            )
    return Measurements(
        tuple(cases),
        tuple(responses),
        np.array(values),
        np.array(sigmas) if sigmas else None,
        structure.units,
    )
