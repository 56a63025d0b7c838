"""Folders of records, with or without an index, grouped by earthquake and split for training and testing."""

import hashlib
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

from structsolve.inputs.files import expand_folders
from structsolve.inputs.records.file import RecordFile
from structsolve.inputs.records.options import RecordOptions
from structsolve.inputs.records.suite import is_suite, read_suite
from structsolve.inputs.records.text import NotAccelerationError, RecordText
from structsolve.model.errors import InputError
from structsolve.model.motion import Motion

SPLITS = ("train", "test")
TEST_SHARE = 0.2

_SUFFIXES = {".at2", ".smc", ".v2", ".asc", ".txt", ".dat", ".csv", ".tsv", ".acc", ".th"}
_SUFFIXES |= {f".{axis}{sensor}" for axis in ("ew", "ns", "ud") for sensor in ("", "1", "2")}
_NOT_RECORDS = re.compile(r"_|readme|licen[cs]e|notes?\.", re.I)
_COMPONENT = re.compile(r"[-_. ]?(?:ns|ew|fn|fp)$|[-_. ](?:[xyne]|h[12])$", re.I)
_NO_OPTIONS = RecordOptions()


def find_index(folder: Path) -> Path | None:
    """Return the folder's `index.csv`, in any letter case."""
    return next((path for path in sorted(folder.iterdir()) if path.name.lower() == "index.csv"), None)


def record_files(folder: Path) -> list[Path]:
    """Return the files that the folder's index lists or, without one, those with a record's extension."""
    if index := find_index(folder):
        return list(dict.fromkeys(path for entry in read_suite(index) for path in entry.files.values()))
    return [path for path in expand_folders([folder], sorted(_SUFFIXES)) if not _NOT_RECORDS.match(path.name)]


def read_unindexed(
    folder: Path, options: RecordOptions, count: int | None = None
) -> dict[Path, tuple[Motion, ...]]:
    """Return each record file's horizontal channels; vertical, velocity and suite files are passed over."""
    found = {}
    for path in record_files(folder):
        text = RecordText.read(path)
        try:
            if not is_suite(text) and (record := RecordFile(text, options)).has_horizontal:
                found[path] = record.horizontal(count)
        except NotAccelerationError:
            continue
    if not found:
        raise InputError("holds no horizontal acceleration record. Choose another folder.", file=folder)
    return found


def read_folder(
    folder: Path | str, options: RecordOptions = _NO_OPTIONS, split: str | None = None
) -> list[Motion]:
    """Return the horizontal motions of a folder, or of a suite file, each with its earthquake.

    Args:
        folder: The folder. Its `index.csv`, if any, says which files count and gives their `sequence`.
        options: What the files do not say.
        split: `train` or `test` for that part alone: by the index's `split`, or else by `split_motions`.
    """
    folder = Path(folder)
    index = find_index(folder) if folder.is_dir() else folder
    if index is None:
        motions = _grouped(
            [motion for part in read_unindexed(folder, options).values() for motion in _named(part)]
        )
        return motions if split is None else split_motions(motions, split)

    entries = read_suite(index)
    indexed = any(entry.split for entry in entries)
    if split is not None and indexed:
        sides: dict[object, str] = {}
        for entry in entries:
            if not entry.split:
                raise entry.row.error("This row has no `split`. Give it train or test.")
            side = entry.row.entries()["split"].keyword((*SPLITS, "validation", "unused"))
            for group in (entry.earthquake, *entry.files.values()):
                if group and side in SPLITS and sides.setdefault(group, side) != side:
                    raise entry.row.error(
                        f"{group} is in both train and test, which flatters the test. Keep it in one."
                    )
        entries = [entry for entry in entries if entry.split == split]
    motions = [
        motion.scaled(entry.scale)
        for entry in entries
        for axis in entry.files
        for motion in _named(entry.motions(axis, options, 1 if axis else None))
    ]
    if not all(entry.earthquake for entry in entries):
        motions = _grouped(motions)
    return motions if split is None or indexed else split_motions(motions, split)


def split_motions(motions: list[Motion], split: str) -> list[Motion]:
    """Return the `train` or `test` part: whole earthquakes, about a fifth of the motions for testing.

    The choice depends on the earthquakes' names and sizes alone. One earthquake leaves nothing to test on.
    """
    sizes = Counter(motion.earthquake for motion in motions)
    held_out: set[str] = set()
    room = TEST_SHARE * len(motions)
    for earthquake in sorted(sizes, key=lambda name: hashlib.sha256(name.encode()).digest()):
        if sizes[earthquake] <= room:
            held_out.add(earthquake)
            room -= sizes[earthquake]
    if not held_out and len(sizes) > 1:
        held_out = {min(sorted(sizes), key=sizes.__getitem__)}
    return [
        motion
        for motion in motions
        if (motion.earthquake in held_out) == {"train": False, "test": True}[split]
    ]


def _named(motions: tuple[Motion, ...]) -> tuple[Motion, ...]:
    """Tell the channels of one file apart by name."""
    return motions if len(motions) == 1 else tuple(replace(m, name=f"{m.name}_{m.channel}") for m in motions)


def _grouped(motions: list[Motion]) -> list[Motion]:
    """Give one earthquake name to motions that their headers or file names link.

    Joining too many is harmless, while parting an earthquake from its aftershocks flatters a test.
    """
    leaders: dict[str, str] = {}

    def leader(key: str) -> str:
        while leaders.setdefault(key, key) != key:
            key = leaders[key]
        return key

    keys = [_event_keys(motion) for motion in motions]
    for linked in keys:
        first, *others = sorted({leader(key) for key in linked})
        leaders.update(dict.fromkeys(others, first))
    return [
        replace(motion, earthquake=leader(linked[0])) for motion, linked in zip(motions, keys, strict=True)
    ]


def _event_keys(motion: Motion) -> list[str]:
    """Return the event's short names: `Loma Prieta` and `RSN753_LOMAP_CLS000` both give `LOMAP`."""
    if re.match(r"\d|generated-", motion.earthquake):
        return [motion.earthquake]
    from_file = re.match(r"(?:RSN\d+_)?([A-Z]{4,})[A-Z\d.-]*_", motion.name)
    names = [re.split(r"[\d.]", motion.earthquake)[0], from_file[1] if from_file else ""]
    keys = [key for name in names if (key := re.sub(r"[^A-Z]", "", name.upper())[:5])]
    return keys or [_COMPONENT.sub("", motion.name.removesuffix(f"_{motion.channel}"))]
