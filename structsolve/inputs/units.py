"""Numbers with units, as engineers type them: `210 GPa`, `4917 cm⁴`, `12 kNm`, `0.49 kip*s^2/in`.

The table is our own because a general unit library takes longer to start than a frame takes to solve.
The tests hold it to pint's values.
"""

import math
import re
from functools import lru_cache

from structsolve.model import units as u
from structsolve.model.errors import InputError, quoted, suggestion
from structsolve.model.units import GRAVITY, Dimension, Units

_INCH, _FOOT, _POUND = 0.0254, 0.3048, 0.45359237
_LBF = _POUND * GRAVITY
_KIP = 1e3 * _LBF

SIZES: dict[Dimension, dict[str, float]] = {
    u.LENGTH: {"m": 1, "dm": 0.1, "cm": 0.01, "mm": 1e-3, "um": 1e-6, "km": 1e3}
    | {"in": _INCH, "inch": _INCH, "ft": _FOOT, "foot": _FOOT, "feet": _FOOT, "yd": 3 * _FOOT},
    u.FORCE: {"N": 1, "mN": 1e-3, "daN": 10, "kN": 1e3, "MN": 1e6, "GN": 1e9}
    | {"kgf": GRAVITY, "tf": 1e3 * GRAVITY, "lbf": _LBF, "kip": _KIP, "kips": _KIP},
    u.STRESS: {"Pa": 1, "kPa": 1e3, "MPa": 1e6, "GPa": 1e9, "bar": 1e5}
    | {"psi": _LBF / _INCH**2, "ksi": _KIP / _INCH**2, "psf": _LBF / _FOOT**2, "ksf": _KIP / _FOOT**2},
    u.LINE_LOAD: {"plf": _LBF / _FOOT, "klf": _KIP / _FOOT},
    u.MASS: {"kg": 1, "g": 1e-3, "mg": 1e-6, "Mg": 1e3, "t": 1e3, "tonne": 1e3}
    | {"lb": _POUND, "lbs": _POUND, "lbm": _POUND, "oz": _POUND / 16, "slug": _LBF / _FOOT},
    u.DENSITY: {"pcf": _POUND / _FOOT**3},
    u.TIME: {"s": 1, "sec": 1, "ms": 1e-3},
    u.NUMBER: {"rad": 1, "mrad": 1e-3, "%": 0.01, "microstrain": 1e-6},
}
_SYMBOLS = {symbol: (size, dimension) for dimension, sizes in SIZES.items() for symbol, size in sizes.items()}
_SYMBOLS |= {
    force + length: (SIZES[u.FORCE][force] * SIZES[u.LENGTH][length], u.MOMENT)
    for forces, lengths in ((("N", "kN", "MN", "kgf"), ("m", "cm", "mm")), (("kip", "lbf"), ("in", "ft")))
    for force in forces
    for length in lengths
}
_KINDS = {
    u.NUMBER: "a plain number",
    u.LENGTH: "a length (m, mm, ft)",
    u.AREA: "an area (m2, cm2, in2)",
    u.INERTIA: "a second moment of area (m4, cm4, in4)",
    u.FORCE: "a force (kN, N, kip)",
    u.MOMENT: "a moment (kNm, kip*ft)",
    u.LINE_LOAD: "a force per length (kN/m, kip/ft)",
    u.STRESS: "a stress (MPa, GPa, kN/m2, ksi)",
    u.MASS: "a mass (kg, t, g, lb)",
    u.LINE_MASS: "a mass per length (kg/m, g/m)",
    u.DENSITY: "a density (kg/m3, pcf)",
    u.TIME: "a time (s)",
}
_TYPOGRAPHY = str.maketrans("⁰¹²³⁴⁵⁶⁻−–·⋅×µμ\u00a0\u202f", "0123456---***uu  ")
_QUANTITY = re.compile(r"([-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?)\s*(.*)", re.ASCII | re.DOTALL)
_FACTOR = re.compile(r"\s*([*/.-]?)\s*([A-Za-z%]+)(?:\^|\*\*)?(-?\d)?", re.ASCII)
LARGEST = 1e30
"""No structure needs a larger number, and products of such numbers stay finite."""


def _symbol(symbol: str) -> tuple[float, Dimension]:
    if symbol in _SYMBOLS:
        return _SYMBOLS[symbol]
    alike = [known for known in _SYMBOLS if known.lower() == symbol.lower()]
    if len(alike) != 1:
        raise InputError(f"The unit {quoted(symbol)} is unknown or ambiguous. {suggestion(symbol, _SYMBOLS)}")
    return _SYMBOLS[alike[0]]


@lru_cache(maxsize=256)
def parse_unit(text: str) -> tuple[float, Dimension]:
    """Return a unit's SI size and its dimension."""
    text = text.translate(_TYPOGRAPHY).strip()
    size, powers, position = 1.0, [0, 0, 0], 0
    while position < len(text):
        factor = _FACTOR.match(text, position)
        if not factor or len(text) > 40:
            raise InputError(f"{quoted(text)} is not a unit. Write one like kN, kN/m2 or kN*m.")
        power = int(factor[3] or 1) * (-1 if factor[1] == "/" else 1)
        symbol_size, dimension = _symbol(factor[2])
        size *= symbol_size**power
        powers = [total + power * own for total, own in zip(powers, dimension, strict=True)]
        position = factor.end()
    return size, Dimension(*powers)


def unit_size(text: str, dimension: Dimension) -> float:
    """Return the SI size of a unit that must have the given dimension."""
    size, found = parse_unit(text)
    if found == dimension:
        return size
    weighed = Dimension(found.length + 1, found.force, found.time - 2)
    if weighed == dimension and re.search(r"\blbs?(?![a-z])", text, re.IGNORECASE):
        return size * GRAVITY  # a pound is a force wherever a force is meant
    if (found, dimension) == (u.UNIT_WEIGHT, u.DENSITY):
        return size / GRAVITY
    wanted = _KINDS.get(dimension) or f"a unit like {Units().label(dimension)}"
    raise InputError(f"The unit {quoted(text)} does not fit: this needs {wanted}.")


def split_quantity(text: str) -> tuple[float, str] | None:
    """Return the number that a text starts with and the unit after it, or None if it is no quantity."""
    match = _QUANTITY.fullmatch(text.translate(_TYPOGRAPHY).strip())
    if not match or match[2][:1] in tuple(",0123456789._/"):
        return None
    return float(match[1]), match[2]


def parse_quantity(text: str, dimension: Dimension = u.NUMBER, units: Units | None = None) -> float:
    """Return the SI value of a number that may carry a unit.

    Args:
        units: The units of a bare number. Without them, a quantity with a dimension must carry its unit.
    """
    typed = split_quantity(text)
    if typed is None:
        if re.search(r"\d,\d", text):
            raise InputError(
                f"{quoted(text)} has a comma in it. Write a decimal point, and no thousands separator."
            )
        raise InputError(f"{quoted(text)} is not a number. Write one like 2.5, 2.1e8 or 210 GPa.")
    number, unit = typed
    if unit:
        size = unit_size(unit, dimension)
    elif units is not None or dimension == u.NUMBER:
        size = units.size(dimension) if units else 1.0
    else:
        raise InputError(
            f"{quoted(text)} must carry its unit: this is {_KINDS.get(dimension, 'a quantity')}."
        )
    value = number * size
    if not math.isfinite(value) or abs(value) > LARGEST:
        raise InputError(f"{quoted(text)} is too large: the limit is {LARGEST:g} in SI units.")
    return value
