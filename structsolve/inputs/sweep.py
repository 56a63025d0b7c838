"""The `--vary` and `--watch` options of a sweep."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from structsolve.inputs.frame_file import read_frame
from structsolve.inputs.frame_studies import ResponseReader
from structsolve.inputs.item import Item
from structsolve.inputs.overrides import dimension_at, number_text, parse_value, split_setting
from structsolve.inputs.units import split_quantity
from structsolve.model.curves import QUANTITIES
from structsolve.model.errors import InputError, quoted
from structsolve.model.structure import Structure
from structsolve.model.studies import STRAINS, Response
from structsolve.model.sweep import Axis
from structsolve.model.units import Units

MAX_POINTS = 100_000
_WATCH = re.compile(r"(.+)\.([A-Za-z_]+)(?:@(.+))?")


def read_axis(root: Item, option: str) -> Axis:
    """Read `path=a,b,c` or `path=first:last:count`."""
    path, text = split_setting(option)
    if path.casefold().startswith("units"):
        raise InputError("The units cannot be varied. Use --set to change them for the whole sweep.")
    if ":" in text and "{" not in text:
        values = _range(text)
    else:
        items = parse_value(f"[{text}]", root.source)
        if not all(item.is_text for item in items):
            return Axis(path, tuple(item.value for item in items), np.array(list(map(_flow, items)), object))
        values = [item.value for item in items]
    typed = [quantity for value in values if (quantity := split_quantity(value))]
    if len(typed) == len(values) and len({unit for _, unit in typed}) == 1:
        numbers = [number_text(*quantity) for quantity in typed]
        try:
            dimension = dimension_at(root, path, numbers[0], read_frame)
        except InputError:
            dimension = None  # names that look like numbers, or a fault that the first point will report
        if dimension is not None:
            unit = typed[0][1] or (root.source.units or Units()).label(dimension)
            return Axis(path, tuple(numbers), np.array([number for number, _ in typed]), unit)
    return Axis(path, tuple(values), np.array(values, object))


def _flow(item: Item) -> str:
    if item.is_list:
        return f"[{', '.join(map(_flow, item.value))}]"
    if item.is_mapping:
        return "{" + ", ".join(f"{key}: {_flow(value)}" for key, value in item.value.items()) + "}"
    return item.value


def _range(text: str) -> list[str]:
    parts = [quantity for part in text.split(":") if (quantity := split_quantity(part))]
    if len(parts) != 3 or text.count(":") != 2 or parts[0][1] not in ("", parts[1][1]):
        raise InputError(
            f"{quoted(text)} is not a range. Write FIRST:LAST:COUNT, like 0.3:0.6:31 or 2cm:8cm:7."
        )
    (first, _), (last, unit), (count, _) = parts
    if not (2 <= count <= MAX_POINTS and count.is_integer() and np.isfinite([first, last]).all()):
        raise InputError(f"A range ends with its number of points, from 2 to {MAX_POINTS:,}: not a step.")
    return [f"{value:.15g} {unit}".strip() for value in np.linspace(first, last, int(count))]


def read_watches(root: Item, structure: Structure, options: Sequence[str]) -> list[Response]:
    """Read each `NODE.uy`, `SUPPORT.fy` or `MEMBER.M@x`."""
    if not options:
        return []
    reader, responses = ResponseReader(structure, QUANTITIES + STRAINS), []
    for option in options:
        match = _WATCH.fullmatch(option[:1000])
        if not match:
            raise InputError(f"{quoted(option)} is not a response. Write one like B.uy, A.mz or beam.M@2.5.")
        place = {"member": match[1], "at": match[3]} if match[3] else {"node": match[1]}
        item = Item(option, 0, root.source, root, "--watch")
        fields = {key: item.holding(text) for key, text in (place | {"quantity": match[2]}).items()}
        responses.append(reader.read(item, fields))
    return responses
