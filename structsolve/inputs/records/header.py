"""Facts that a free-form header states outright."""

import re
from collections.abc import Sequence

from structsolve.inputs.records.channel import unit_size
from structsolve.inputs.records.text import to_number

_VALUE = r"(\d*[.,]?\d+(?:e[-+]?\d+)?)"
_IS = r"""\s*(?:[(\[](\w+)[)\]])?[\s"]*(?:[:=,;\t]|is|of)?[\s"]*"""
_STEP = re.compile(
    rf"(?:\bdt|\bdelta[ _]?t|\btime[ _]?(?:step|interval|increment)"
    rf"|\bsampl\w*[ _](?:interval|period)|\bspacing)"
    rf"{_IS}{_VALUE}\s*([a-zµ]+)?",
    re.I,
)
_RATE = re.compile(rf"\bsampl\w*[ _](?:rate|freq\w*){_IS}{_VALUE}\s*(khz|mhz)?", re.I)
_UNIT = re.compile(
    r"""(?:\bunits?\b[\s"]*(?:[:=,;]|are|is|of|in)?|\baccel\w*(?: values| data)?\s*(?:in\b|(?=[(\[])))"""
    r"""[\s"]*(?:in\s+)?[(\[]?([^\s,;()\[\]"]+)""",
    re.I,
)
_PEAK = re.compile(r"\b(?:peak|max\w*|pga|scaled)\b", re.I)
_COUNT = re.compile(r"\b(?:npts|ndata|number of (?:data )?(?:points|samples))\s*[:=]\s*(\d{1,9})\b", re.I)

TIME_UNITS = {"s": 1.0, "sec": 1.0, "secs": 1.0, "second": 1.0, "seconds": 1.0}
TIME_UNITS |= {"ms": 1e-3, "msec": 1e-3, "milliseconds": 1e-3, "us": 1e-6, "µs": 1e-6}


def states_peak(line: str) -> bool:
    """Return whether a line gives the record's peak, whose unit need not be that of the samples."""
    return bool(_PEAK.search(line)) and "unit" not in line.lower()


def stated_unit(lines: Sequence[str]) -> str | None:
    """Return the unit of acceleration that the lines state, unless they state several."""
    statements = [line for line in lines if not states_peak(line)]
    units = {unit_size(match[1]): match[1] for line in statements for match in _UNIT.finditer(line)}
    units.pop(None, None)
    return next(iter(units.values())).rstrip(".") if len(units) == 1 else None


def stated_step(lines: Sequence[str]) -> float | None:
    """Return the time step, s, that the lines state as a step or as a rate, unless they state several."""
    steps = set()
    for line in lines:
        for match in _STEP.finditer(line):
            steps.add(_decimal(match[2]) * TIME_UNITS.get((match[1] or match[3] or "").lower(), 1.0))
        for match in _RATE.finditer(line):
            if rate := _decimal(match[2]) * (1000 if (match[1] or match[3] or "").lower() == "khz" else 1):
                steps.add(1 / rate)
    return max(steps) if steps and max(steps) <= 1.001 * min(steps) else None


def stated_count(lines: Sequence[str]) -> int | None:
    """Return the number of samples that the lines state."""
    return next((int(match[1]) for line in lines if (match := _COUNT.search(line))), None)


def _decimal(spelled: str) -> float:
    return to_number(spelled.replace(",", "."))
