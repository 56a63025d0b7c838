"""PEER AT2 files: the first database, NGA-West1 and NGA-West2."""

import re

from structsolve.inputs.records.channel import Channel, file_names_vertical, names_vertical
from structsolve.inputs.records.header import stated_unit
from structsolve.inputs.records.text import NUMBER, RecordText, split_values, to_number

_SIZE = (
    rf"^\s*NPTS\s*=\s*(\d{{1,9}})[\s,;]+DT\s*=\s*({NUMBER})(?![\d.]|,\d|\s*ms)"
    rf"|^\s*(\d{{1,9}})[\s,]+({NUMBER})[\s,]+NPTS\b"
)
_OTHER_QUANTITY = r"^\s*(velocity|displacement) time (?:history|series)"


def recognise(text: RecordText) -> bool:
    """Return whether PEER's line with the count and the step is followed by bare values."""
    found = text.find(_SIZE)
    if found is None:
        return False
    index, match = found
    rows = [line for line in text.lines[index + 1 : text.end_of_numbers()] if line.strip()]
    if not rows:
        return True
    is_table = len(rows) == int(match[1] or match[3]) and len(split_values(rows[0].replace(",", " "))) > 1
    return not is_table and bool(re.match(r"\s*[-+.\d]", rows[0]))


def parse(text: RecordText) -> list[Channel]:
    """Return the file's one channel."""
    index, match = text.require(_SIZE, "NPTS and DT")
    if other := text.find(_OTHER_QUANTITY):
        raise text.not_acceleration(other[0], other[1][1])
    header = [line for line in text.header[:index] if line.strip()]
    # The line above the unit reads "event and date, station, component (owner)".
    title = re.sub(r"\([^()]*\)?", "", header[-2]).split(",") if len(header) > 1 else []
    title = [part.strip() for part in title if part.strip()]
    component = title[-1] if len(title) > 1 else ""
    vertical = names_vertical(component) if len(component.split()) <= 2 else None
    if vertical is None and not component.isdigit():
        vertical = file_names_vertical(text.path.name)
    samples = text.counted_values(int(match[1] or match[3]), index + 1)
    event = title[0] if component else ""
    return [
        Channel(
            component or "1",
            samples,
            stated_unit(header),
            to_number(match[2] or match[4]),
            bool(vertical),
            event,
        )
    ]
