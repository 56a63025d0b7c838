"""A channel as its file describes it, and the checks that turn it into a `Motion`."""

import math
import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from structsolve.inputs.records.options import RecordOptions
from structsolve.inputs.records.text import RecordText
from structsolve.model.motion import LARGEST_PGA, Motion
from structsolve.model.units import GRAVITY

STEPS = (1e-5, 0.25)
"""The shortest and longest time step, s."""
LONGEST = 3600.0
"""The longest record, s."""

_LENGTHS = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254, "inch": 0.0254, "ft": 0.3048}
_NAMED_UNITS = {"g": GRAVITY, "g's": GRAVITY, "mg": GRAVITY / 1000, "%g": GRAVITY / 100, "g/10": GRAVITY / 10}
_NAMED_UNITS |= {"gal": 0.01, "gals": 0.01}
_SECOND = r"(?:s|sec|second)"
# U+FFFD is what is left of a ² that was not saved as UTF-8.
_PER_SECOND_SQUARED = re.compile(
    rf"([a-z]+?)(?:[/_]{_SECOND}(?:(?:\^|\*\*)?2|[²\ufffd]|[/*·]?{_SECOND})|[.*·]?s(?:\^?-2|⁻²))"
)
_VERTICAL = re.compile(
    r"(?<![a-z])(?:up|do?wn|u-?d|d-?u|v|z|ver|vrt|vert|vertical|[bhesc][nlhg]z|(?:a|acc|accel)[zv])(?![a-z\d])",
    re.I,
)
_HORIZONTAL = re.compile(
    r"(?<![a-z])(?:[nsewxylth]|n-?s|s-?n|e-?w|w-?e|f[np]|h[12]|north|south|east|west|long\w*|tran\w*|hor\w*"
    r"|[bhesc][nlhg][ne123]|(?:a|acc|accel)[xy])(?![a-z\d])|\bdeg\b|[ns]\d\d[ew]|\b\d{3}\b",
    re.I,
)
_VERTICAL_FILE = re.compile(
    r"(?:(?:DWN|(?<![A-Z])(?:UP|DOWN|V))|(?i:(?<![a-z])(?:dwn|u-?d[12]?|z|ver|vrt|vert|vertical|[bhesc][nlhg]z)))"
    r"(?:\.\w+)?$"
)


@dataclass(frozen=True, eq=False)
class Channel:
    """One channel of a record file; None stands for what the file does not say.

    Attributes:
        name: Its name or orientation in the file.
        samples: Values in the file's unit.
        unit: That unit as the file spells it.
        dt: Time step, s.
        vertical: Whether it is vertical.
        earthquake: The event's name or date.
    """

    name: str
    samples: NDArray[np.float64]
    unit: str | None = None
    dt: float | None = None
    vertical: bool | None = None
    earthquake: str = ""


def unit_size(unit: str) -> float | None:
    """Return a unit of acceleration in m/s², or None for anything else.

    Records have their own spellings: `g` is never a gram here, nor `gal` a gallon.
    """
    spelled = unit.lower().replace(" ", "").rstrip(".")
    match = _PER_SECOND_SQUARED.fullmatch(spelled)
    return _NAMED_UNITS.get(spelled) or (_LENGTHS.get(match[1]) if match else None)


def names_vertical(name: str) -> bool | None:
    """Return whether a channel's name marks it as vertical, or None when the name gives no direction."""
    if _VERTICAL.search(name):
        return True
    return False if _HORIZONTAL.search(name) else None


def file_names_vertical(name: str) -> bool:
    """Return whether a file name ends as those of vertical components do: `ELC-UP.AT2`, `kobe_z.txt`."""
    return bool(_VERTICAL_FILE.search(name))


def to_motion(channel: Channel, text: RecordText, options: RecordOptions) -> Motion:
    """Return the channel in SI units, with the options supplying what its file lacks."""
    missing = [("the time step", "--dt SECONDS")] * (channel.dt is None and options.dt is None)
    missing += [("the unit", "--unit (g, m/s2, cm/s2, ...)")] * (
        channel.unit is None and options.unit is None
    )
    if missing:
        facts, flags = zip(*missing, strict=True)
        raise text.error(None, f"the file does not give {' or '.join(facts)}", f"Pass {' and '.join(flags)}.")
    dt, size = _time_step(channel, text, options), _unit(channel, text, options)
    if channel.samples.size < 2:
        raise text.error(None, "a record needs at least two samples", "Check that the file is complete.")
    if (duration := channel.samples.size * dt) > LONGEST:
        problem = f"the record lasts {duration:.0f} s, over the limit of {LONGEST:.0f} s"
        raise text.error(None, problem, "Check the time step, or cut the event out of the recording.")
    if (peak := float(np.abs(channel.samples).max()) * size / GRAVITY) > LARGEST_PGA:
        problem = f"channel {channel.name!r} peaks at {peak:.4g} g, which no ground motion reaches"
        raise text.error(
            None, problem, "Check the unit, and that every number in the file is an acceleration."
        )
    return Motion(
        text.path.stem, channel.samples * size, dt, channel.name, channel.earthquake, bool(channel.vertical)
    )


def _time_step(channel: Channel, text: RecordText, options: RecordOptions) -> float:
    steps = [step for step in (channel.dt, options.dt) if step is not None]
    if not math.isclose(steps[0], steps[-1], rel_tol=1e-3):
        problem = f"the file's time step is {steps[0]:g} s, but --dt says {steps[-1]:g} s"
        raise text.error(
            None, problem, "Leave out --dt: it is for files that give no time step, and never resamples."
        )
    if not STEPS[0] <= steps[0] <= STEPS[1]:
        problem = f"a time step of {steps[0]:g} s is outside {STEPS[0]:g} to {STEPS[1]:g} s"
        raise text.error(None, problem, "Give the step in seconds.")
    return steps[0]


def _unit(channel: Channel, text: RecordText, options: RecordOptions) -> float:
    given = None if options.unit is None else unit_size(options.unit)
    stated = None if channel.unit is None else unit_size(channel.unit)
    known = "g, mg, %g, gal, m/s2, cm/s2, mm/s2, in/s2 or ft/s2"
    if options.unit is not None and given is None:
        raise text.error(None, f"--unit {options.unit!r} is not a unit of acceleration", f"Use {known}.")
    if given and stated and not math.isclose(given, stated):
        problem = f"the file's unit is {channel.unit}, but --unit says {options.unit}"
        raise text.error(None, problem, "Leave out --unit: it is for files that give no unit.")
    if size := stated or given:
        return size
    raise text.error(
        None, f"{channel.unit!r} is not a known unit of acceleration", f"Pass --unit with {known}."
    )
