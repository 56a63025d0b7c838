"""ESM and ITACA ASCII files (DYNA): `KEY: value` lines, then the samples."""

import re

from structsolve.inputs.records.channel import Channel, names_vertical
from structsolve.inputs.records.text import NUMBER, RecordText, to_number

_STEP = rf"^\s*SAMPLING_INTERVAL_S\s*:\s*({NUMBER})\s*$"


def recognise(text: RecordText) -> bool:
    """Return whether the header has DYNA's keys."""
    return bool(text.find(r"^\s*(?:SAMPLING_INTERVAL_S|HEADER_FORMAT)\s*:"))


def parse(text: RecordText) -> list[Channel]:
    """Return the file's one channel."""
    kind = text.find(r"^\s*DATA[_ ]TYPE\s*:\s*(\S.*)")
    if kind and re.search(r"vel|dis|spec", kind[1][1], re.I):
        raise text.not_acceleration(kind[0], kind[1][1])
    _, count = text.require(r"^\s*NDATA\s*:\s*(\d{1,9})\s*$", "NDATA")
    _, stream = text.require(r"^\s*(?:STREAM|COMPONENT)\s*:\s*(\S+)", "the direction, STREAM")
    step, unit = text.find(_STEP), text.find(r"^\s*UNITS\s*:\s*(\S.*?)\s*$")
    date = text.find(r"^\s*EVENT_DATE_YYYYMMDD\s*:\s*(\d{4})\D?(\d\d)")
    last_key = max(index for index, line in enumerate(text.header) if ":" in line)
    return [
        Channel(
            stream[1],
            text.counted_values(int(count[1]), last_key + 1),
            unit[1][1] if unit else None,
            to_number(step[1][1]) if step else None,
            bool(names_vertical(stream[1])) or stream[1][-1].upper() in "ZU",
            "-".join(date[1].groups()) if date else "",
        )
    ]
