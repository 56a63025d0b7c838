"""Turn a record argument (a file, a suite, a folder or a FEMA P695 set) into the shaking of each run."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from structsolve.inputs.records.fema import names_fema, read_fema
from structsolve.inputs.records.file import RecordFile
from structsolve.inputs.records.folder import find_index, read_unindexed
from structsolve.inputs.records.options import RecordOptions
from structsolve.inputs.records.suite import Entry, is_suite, read_suite
from structsolve.inputs.records.text import RecordText
from structsolve.model.errors import InputError, quoted
from structsolve.model.motion import LARGEST_PGA, Motion, Shaking

DIRECTIONS = ("x", "y", "xy")

_NO_OPTIONS = RecordOptions()


def read_shakings(
    source: Path | str, options: RecordOptions = _NO_OPTIONS, direction: str = "x"
) -> list[Shaking]:
    """Return the runs that a record argument stands for.

    Args:
        source: A record file, a suite file, a folder, or `fema-p695[:SET][:normalized]`.
        options: What the files do not say.
        direction: `x`, `y`, or `xy` for both horizontal channels. A suite's `x` and `y` columns overrule it.
    """
    direction, path = direction.lower(), Path(source)
    if direction not in DIRECTIONS:
        raise InputError(f"{quoted(direction)} is not a direction. Use x, y or xy.")
    if names_fema(str(source)) and not path.exists():
        return [
            shaking.scaled(factor)
            for *pair, factor in read_fema(str(source))
            for shaking in _each(pair, direction, ())
        ]
    if path.is_dir():
        if index := find_index(path):
            return _suite(index, options, direction, every_channel=True)
        found = read_unindexed(path, options, 2 if direction == "xy" else None)
        return [shaking for file, motions in found.items() for shaking in _each(motions, direction, (file,))]
    text = RecordText.read(path)
    if is_suite(text):
        return _suite(path, options, direction, every_channel=False)
    return _each(RecordFile(text, options).horizontal(len(direction)), direction, (path,))


def shaking_of(
    name: str, motions: Sequence[Motion], direction: str, sources: tuple[Path, ...] = ()
) -> Shaking:
    """Return the run that has one motion for each letter of `direction`, named safely for a folder."""
    by_axis = dict(zip(direction, motions, strict=True))
    stem = re.sub(r'[\x00-\x1f/\\:*?"<>|]|^\.', "_", name).encode()[:180].decode(errors="ignore")
    return Shaking(f"{stem}-{direction}", by_axis.get("x"), by_axis.get("y"), sources=sources)


def _each(
    motions: Sequence[Motion], direction: str, sources: tuple[Path, ...], name: str = ""
) -> list[Shaking]:
    """Return one run for a pair along x and y, or else a run for each channel."""
    if len(motions) == len(direction):
        return [shaking_of(name or motions[0].name, motions, direction, sources)]
    return [
        shaking_of(
            f"{name or motion.name}_{motion.channel}" if sources else motion.name,
            [motion],
            direction,
            sources,
        )
        for motion in motions
    ]


def _suite(path: Path, options: RecordOptions, direction: str, *, every_channel: bool) -> list[Shaking]:
    shakings = []
    for entry in read_suite(path):
        for shaking in _row(entry, options, direction, every_channel=every_channel):
            scaled = shaking.scaled(entry.scale)
            if scaled.pga_g > LARGEST_PGA:
                raise entry.row.error(
                    f"The scale takes the record to {scaled.pga_g:.3g} g. Use a smaller one."
                )
            suffix = "" if entry.scale == 1 else f"-scale{entry.scale:g}"
            shakings.append(replace(scaled, name=shaking.name + suffix, sources=(*shaking.sources, path)))
    return shakings


def _row(entry: Entry, options: RecordOptions, direction: str, *, every_channel: bool) -> list[Shaking]:
    sources = tuple(entry.files.values())
    if "" in entry.files:
        count = None if every_channel and direction != "xy" else len(direction)
        return _each(entry.motions("", options, count), direction, sources, entry.name)
    motions = [entry.motions(axis, options, 1)[0] for axis in entry.files]
    return [shaking_of(entry.name, motions, "".join(entry.files), sources)]
