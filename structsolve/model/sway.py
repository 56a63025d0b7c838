"""A sway imperfection, as the notional horizontal loads of a frame that leans by a small angle."""

from dataclasses import replace
from typing import Any

import numpy as np

from structsolve.model.loads import Loads
from structsolve.model.structure import Structure

_FORCES = {"joints": "value", "lines": "direction", "points": "value", "weights": "gravity"}


def with_sway(structure: Structure, sways: list[tuple[int, float, list[int]]]) -> Loads:
    """Return the loads with, for each (case, angle, source cases), angle × every downward load along +x."""
    along = structure.chords[:, :2] / structure.lengths[:, None]
    tables: dict[str, Any] = {}
    for name, column in _FORCES.items():
        table = getattr(structure.loads, name)
        parts = [table]
        for case, angle, sources in sways:
            rows = table[np.isin(table["case"], sources)]
            cosine, sine = (1.0, 0.0) if name == "joints" else along[rows["member"]].T
            sideways = -angle * (rows[column][:, 0] * sine + rows[column][:, 1] * cosine)
            rows["case"], rows[column] = case, 0.0
            rows[column][:, 0], rows[column][:, 1] = sideways * cosine, -sideways * sine
            parts.append(rows)
        tables[name] = np.concatenate(parts)
    return replace(structure.loads, **tables)
