"""CSMIP volume 2 files, old and new, with any number of channels."""

import re
from dataclasses import replace

from structsolve.inputs.records.channel import Channel, names_vertical
from structsolve.inputs.records.text import HEADER_WIDTH, NUMBER, RecordText, to_number

_BLOCK = re.compile(
    rf"\s*(\d{{1,9}}) +points of (accel|veloc|displ)\w* data +equally spaced at *({NUMBER}) *sec(.*)", re.I
)
_UNIT = re.compile(r"(?:units:|\bin\b)\s*([^\s()]+)", re.I)
_PEAK_UNIT = re.compile(rf"\s*peak acceleration *= *{NUMBER} +(\S+)", re.I)
_FIELD = re.compile(r"\(\d+[a-z](\d{1,2})\.\d+\)", re.I)
_ORIENTATION = re.compile(r"\s*chan(?:nel)? *(\d+) *: *(\S+(?: \S+)*)", re.I)
_EVENT = re.compile(
    r"(\S.*?) +earthquake|earthquake of \w+ (\w+) +\d+, (\d{4})|rcrd of \w+ (\w+) +\d+, (\d{4})", re.I
)
_VERTICAL_CODES = ("500", "600")  # the format's azimuths for up and down


def recognise(text: RecordText) -> bool:
    """Return whether the file opens as CSMIP's processed files do."""
    return bool(text.find(r"^\s*(?:un)?corrected accelerogram") or text.find(rf"^{_BLOCK.pattern}"))


def parse(text: RecordText) -> list[Channel]:
    """Return each channel's acceleration, in file order."""
    # Every line of a block is numeric, so the worded lines mark where blocks end.
    worded = [index for index, line in enumerate(text.lines) if re.search(r"[A-CF-Za-cf-z]{2}|/&", line)]
    channels, numbers, header_start = [], [], 0
    for place, index in enumerate(worded):
        if block := _BLOCK.match(text.lines[index][:HEADER_WIDTH]):
            if block[2].lower() == "accel":
                header = [text.lines[at][:HEADER_WIDTH] for at in worded[header_start:place]]
                stop = worded[place + 1] if place + 1 < len(worded) else len(text.lines)
                number, channel = _channel(text, header, block, index, stop)
                channels.append(channel)
                numbers.append(number)
            header_start = place + 1
    if not channels:
        problem = "there is no block of equally spaced, corrected acceleration"
        raise text.error(
            None, problem, "Use the CSMIP volume 2 (.V2) file; volume 1 and COSMOS files are not read."
        )
    names = [channel.name.lower() for channel in channels]
    if len(set(names)) < len(names):
        return [
            replace(c, name=f"chan {number} {c.name}") for number, c in zip(numbers, channels, strict=True)
        ]
    return channels


def _channel(
    text: RecordText, header: list[str], block: re.Match[str], index: int, stop: int
) -> tuple[str, Channel]:
    """Return the number and the channel whose acceleration block opens at line `index`."""
    orientation = next(filter(None, map(_ORIENTATION.match, header)), None)
    if orientation is None:
        raise text.error(
            index, "no 'CHAN n:' line gives this channel's direction", "Download the record again, unedited."
        )
    name = re.split(r" ?\(| location", orientation[2], flags=re.I)[0] or orientation[1]
    unit = _UNIT.search(block[4]) or next(filter(None, map(_PEAK_UNIT.match, header)), None)
    field = _FIELD.search(block[4])
    samples = text.counted_values(int(block[1]), index + 1, stop, width=int(field[1]) if field else 10)
    event = next(filter(None, map(_EVENT.match, header)), None)
    return orientation[1], Channel(
        name,
        samples,
        unit[1].rstrip(".") if unit else None,
        to_number(block[3]),
        bool(names_vertical(name)) or name.startswith(_VERTICAL_CODES),
        "-".join(filter(None, event.groups()[::-1])) if event else "",
    )
