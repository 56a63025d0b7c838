"""Numbers, units and names as a picture writes them."""

from __future__ import annotations

import math

from structsolve.model.units import Dimension, Units

_LONGEST_NAME = 28


def number(value: float) -> str:
    """Return four significant digits, with an exponent only for the very large and the very small."""
    text = f"{value:.0f}" if 1e4 <= abs(value) + 0.5 < 1e7 else f"{value + 0.0:.4g}"
    return text.replace("e+0", "e").replace("e+", "e").replace("e-0", "e-").replace("-", "−")


def unit(units: Units, dimension: Dimension) -> str:
    return units.label(dimension).replace("*", "·").replace("2", "²")


def amount(value: float, units: Units, dimension: Dimension) -> str:
    """Return an SI value in the file's units, with the unit."""
    return f"{number(value / units.size(dimension))} {unit(units, dimension) or 'rad'}"


def short(name: str) -> str:
    """Return a name that fits beside a member. Both ends are kept, since either may tell names apart."""
    half = _LONGEST_NAME // 2
    return name if len(name) <= _LONGEST_NAME else f"{name[:half]}…{name[1 - half :]}"


def round_down(value: float) -> float:
    """Return the largest of 1, 2 or 5 times a power of ten that does not exceed a positive value."""
    power = 10.0 ** math.floor(math.log10(value))
    return power * max((step for step in (2, 5) if step * power <= value), default=1)
