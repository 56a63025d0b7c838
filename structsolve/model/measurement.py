"""A history of a building's response that came from outside: sensors, or another program."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

QUANTITIES = ("ux", "uy", "rz", "ax", "ay")
"""Displacements and twist relative to the ground, then absolute accelerations."""


class Sensor(NamedTuple):
    """One of `QUANTITIES`, at a point (x, y) in m on a floor counted from 0."""

    quantity: str
    floor: int
    point: tuple[float, float]


@dataclass(frozen=True, eq=False)
class Measurement:
    """One event, from rest, in SI units.

    Attributes:
        ground: (samples, 2) accelerations along x and y.
        readings: (samples, sensors).
    """

    name: str
    earthquake: str
    dt: float
    ground: np.ndarray
    sensors: tuple[Sensor, ...]
    readings: np.ndarray
