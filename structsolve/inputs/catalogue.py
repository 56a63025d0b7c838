"""Rolled steel sections by name: IPE, IPE A, HE AA, HE A, HE B, HE M and AISC W.

European dimensions are in mm, and properties follow from them with the root fillets. W shapes are in
inches and carry the area and second moment of the AISC tables. docs/frame-file.md credits the sources.
"""

import csv
import re
from functools import cache

from structsolve.inputs.examples import DATA
from structsolve.model.section import Section


def _key(name: str) -> str:
    """Return one spelling for `HE 220 A`, `HEA220`, `he-220a` and the like."""
    plain = name.upper().replace("×", "X")
    letters = "".join(re.findall(r"[^\d\s._-]", plain))
    return letters + "/".join(re.findall(r"\d+(?:\.\d+)?", plain))


@cache
def _rows() -> dict[str, dict[str, str]]:
    with open(DATA / "sections.csv", newline="", encoding="utf-8") as file:
        return {_key(row["name"]): row for row in csv.DictReader(file)}


def catalogue_names() -> list[str]:
    return [row["name"] for row in _rows().values()]


def catalogue_section(name: str) -> Section | None:
    """Return the section with this name, however it is spaced or ordered, or None."""
    row = _rows().get(_key(name))
    if row is None:
        return None
    metres = 0.0254 if row["A"] else 1e-3
    dimensions = {key: float(row[key]) * metres for key in ("h", "b", "tw", "tf", "r")}
    listed = (float(row["A"]) * metres**2, float(row["I"]) * metres**4) if row["A"] else None
    return Section(row["name"], "i", dimensions, listed)
