"""USGS SMC files: 11 lines of text, 48 integers, 50 reals, comments, then the samples in cm/s²."""

import re

from structsolve.inputs.records.channel import Channel, names_vertical
from structsolve.inputs.records.text import RecordText

_KIND = r"^\s*([0-6]) +(unknown|(?:un)?corrected accelerogram|velocity|displacement|(?:resp|four).*)\s*$"
_INTEGER_LINE = re.compile(r"\s*(?:-?\d+\s+){7}-?\d+\s*")
_INTEGER_LINES, _REAL_LINES = 6, 10
_UNDEFINED_REAL = 1e38
# Places in the integer header, from zero.
_TILT, _AZIMUTH, _COMMENTS, _COUNT, _PRECISION = 12, 13, 15, 16, 46


def recognise(text: RecordText) -> bool:
    """Return whether the file opens with an SMC data type, or has the format's integer header."""
    return bool(text.find(_KIND) or (text.find(r"^\s*-32768(?: +-?\d+){7}\s*$") and text.find(r"^\s*\*\s*$")))


def parse(text: RecordText) -> list[Channel]:
    """Return the file's one channel."""
    at, kind = text.require(_KIND, "the SMC data type, such as '2 CORRECTED ACCELEROGRAM'")
    if kind[1] not in "12":
        raise text.not_acceleration(at, "data of unknown type" if kind[1] == "0" else kind[2])
    start, _ = text.require(rf"^{_INTEGER_LINE.pattern}$", "the 48 integers of the SMC format")
    reals_at = start + _INTEGER_LINES
    integers = text.counted_values(48, start, reals_at, width=10)
    rate = float(text.counted_values(50, reals_at, reals_at + _REAL_LINES, width=15)[1])
    if not 0 < rate < _UNDEFINED_REAL:
        raise text.error(reals_at, "the samples are unevenly spaced", "Use the corrected (volume 2) file.")

    # The header's first integer is the code for "undefined".
    tilt, azimuth, comments = (
        None if integers[i] == integers[0] else int(integers[i]) for i in (_TILT, _AZIMUTH, _COMMENTS)
    )
    labelled = text.find(r"component\s*=\s*(\S+)")
    name = labelled[1][1] if labelled else str(azimuth or 1)
    vertical = bool(names_vertical(name)) or (tilt is not None and abs(tilt - 90) > 10)
    first = reals_at + _REAL_LINES + max(comments or 0, 0)
    width = 14 if integers[_PRECISION] == 8 else 10
    samples = text.counted_values(max(int(integers[_COUNT]), 0), first, width=width)
    event = text.find(r"^\s*\d{4} +\d\d? +\d\d? +\d{1,4} *(.*)")
    return [Channel(name, samples, "cm/s2", 1 / rate, vertical, event[1][1].strip() if event else "")]
