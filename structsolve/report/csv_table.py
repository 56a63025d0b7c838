"""Columns of numbers and names as CSV."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np

_BLOCK_ROWS = 50_000


def heading(name: str, unit: str) -> str:
    """Return a column heading that carries its unit, such as `ux [m]`."""
    return f"{name} [{unit}]" if unit else name


def _text_cell(text: str) -> str:
    if text.lstrip()[:1] in ("=", "+", "-", "@") or text[:1] in ("\t", "\r"):
        text = "'" + text  # a spreadsheet would run it as a formula
    if any(mark in text for mark in ',;"\t\r\n'):
        text = '"' + text.replace('"', '""') + '"'
    return text


def csv_bytes(columns: Mapping[str, Sequence[Any] | np.ndarray]) -> bytes:
    """Return a table with one column for each heading.

    Numbers keep 12 significant digits, NaN and None are blank, and text stays text in a spreadsheet.
    """

    @cache
    def cell(value: Any) -> str:
        if isinstance(value, str):
            return _text_cell(value)
        return "" if value is None or value != value else f"{value + 0.0:.12g}"

    arrays = [
        column if isinstance(column, np.ndarray) else np.array(column, dtype=object)
        for column in columns.values()
    ]
    numeric = [array.dtype.kind in "fiub" and not np.isnan(array).any() for array in arrays]
    row_format = ",".join("%.12g" if plain else "%s" for plain in numeric) + "\n"
    blocks = [(",".join(map(_text_cell, columns)) + "\n").encode(errors="replace")]
    for start in range(0, max(map(len, arrays), default=0), _BLOCK_ROWS):
        parts = [array[start : start + _BLOCK_ROWS] for array in arrays]
        cells = [
            (part + 0.0).tolist() if plain else list(map(cell, part.tolist()))  # adding 0.0 turns −0 into 0
            for part, plain in zip(parts, numeric, strict=True)
        ]
        blocks.append(
            "".join([row_format % row for row in zip(*cells, strict=True)]).encode(errors="replace")
        )
    return b"".join(blocks)
