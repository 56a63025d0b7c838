"""A parameter study: what is varied, and what comes of it."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np


@dataclass(frozen=True, eq=False)
class Axis:
    """One varied value of a file.

    Attributes:
        values: Each as the file would hold it.
        labels: Each for the table: all numbers in `unit`, or all text.
    """

    path: str
    values: tuple[Any, ...]
    labels: np.ndarray
    unit: str = ""


class SweepRow(NamedTuple):
    """One case at one point of the grid: values by heading in the file's units, or why there are none."""

    point: int
    case: str
    values: dict[str, float]
    failure: str = ""
