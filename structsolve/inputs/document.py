"""YAML text to a tree of items. Scalars stay as typed, so `no` and `010` are names until asked for."""

from __future__ import annotations

import gc
from pathlib import Path

import yaml

from structsolve.inputs.files import read_bytes
from structsolve.inputs.item import Item, Source
from structsolve.inputs.units import unit_size
from structsolve.model.errors import InputError, quoted
from structsolve.model.units import FORCE, LENGTH, Units

FORMAT_VERSION = 1
MAX_MEGABYTES = 32
MAX_DEPTH = 32
MAX_VALUES = 2_000_000
"""Counted with every alias expanded."""
COMMON_KEYS = ("version", "title", "units")
"""Top-level keys of every kind of structure file."""


def load_document(path: Path) -> Item:
    """Read a structure file, check its version and read its units."""
    return parse_document(read_bytes(path, MAX_MEGABYTES), str(path))


def parse_document(data: bytes, name: str) -> Item:
    """Do the same for text in memory. `name` stands for the file in messages."""
    root = parse_yaml(data, Source(name))
    if not root.is_mapping:
        raise root.error("This is not a structure file. `structsolve example` lists some to start from.")
    version = root.get("version")
    if version is not None and version.integer(1) > FORMAT_VERSION:
        raise version.error(f"This release reads version {FORMAT_VERSION} files. Upgrade structsolve.")
    read_units(root)
    return root


def read_units(root: Item) -> None:
    """Make a document's `units` those of its bare numbers."""
    units = root.get("units")
    if units is None:
        raise root.error("The key 'units' is missing. Add a line like `units: {length: m, force: kN}`.")
    fields = units.fields(("length", "force"))
    length, force = fields["length"].text().strip(), fields["force"].text().strip()
    try:
        root.source.units = Units(length, force, unit_size(length, LENGTH), unit_size(force, FORCE))
    except InputError as error:
        raise units.error(error.problem) from None


def parse_yaml(data: bytes, source: Source) -> Item:
    """Return the one document in some YAML text."""
    # Collection would rescan the growing tree over and over, and finds nothing to free.
    collecting = gc.isenabled()
    gc.disable()
    try:
        return _build(yaml.CBaseLoader(data), source)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        begun = f" ({error.context}, from line {error.context_mark.line + 1})" if error.context_mark else ""
        advice = "Check the brackets, quotes and indentation there, and indent with spaces, not tabs."
        if (space := data.find("\u00a0".encode())) >= 0:
            where = data.count(b"\n", 0, space) + 1
            advice += f" Line {where} has a no-break space, as pasted text often does: retype it."
        problem = f"This is not valid YAML: {error.problem}{begun}. {advice}"
        raise InputError(problem, file=source.name, line=mark.line + 1 if mark else None) from None
    except yaml.reader.ReaderError as error:
        line = data.count(b"\n", 0, error.position) + 1
        raise InputError("This is not UTF-8 text. Save it as UTF-8.", file=source.name, line=line) from None
    finally:
        if collecting:
            gc.enable()


def _build(loader: yaml.CBaseLoader, source: Source) -> Item:
    """Build the tree from parser events, so that every limit stops the work as soon as it is passed."""
    parent = top = Item([], 1, source, None, 0)
    anchors: dict[str, tuple[Item, int]] = {}
    unclosed: list[tuple[str | None, int]] = []  # each open collection's anchor, and the count before it
    key: str | None = None
    count = line = 0
    while (event := loader.get_event()) is not None:
        kind = type(event)
        if kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
            anchor, before = unclosed.pop()
            if kind is yaml.MappingEndEvent and "<<" in parent.value:
                _merge(parent)
            if anchor:
                anchors[anchor] = (parent, count - before)
            parent = parent.parent or top
            continue
        if not isinstance(event, yaml.NodeEvent):
            continue
        if key is None:
            line = event.start_mark.line + 1  # type: ignore[union-attr]
            if type(parent.value) is dict:
                key = _key(event, parent, line)
                continue
        place = len(parent.value) if key is None else key
        item = Item("", line, source, None if parent is top else parent, place)
        if key is None:
            parent.value.append(item)
        else:
            parent.value[key], key = item, None
        count += 1
        if isinstance(event, yaml.ScalarEvent):
            item.value = event.value
            if event.anchor:
                anchors[event.anchor] = (item, 1)
        elif kind is yaml.AliasEvent:
            if event.anchor not in anchors:
                raise item.error(f"The anchor &{event.anchor} is not defined above. Define it first.")
            target, size = anchors[event.anchor]
            item.value = target.value
            count += size
        else:
            item.value = {} if kind is yaml.MappingStartEvent else []
            unclosed.append((event.anchor, count))
            parent = item
            if len(unclosed) > MAX_DEPTH:
                raise InputError(f"Nesting is limited to {MAX_DEPTH} levels.", file=source.name, line=line)
        if count > MAX_VALUES:
            raise item.error(f"A file is limited to {MAX_VALUES:,} values, with its aliases expanded.")
    documents = [document for document in top.value if document.value != ""]
    if len(documents) > 1:
        raise documents[1].error("A second YAML document starts here. Keep one structure in a file.")
    return documents[0] if documents else Item("", 1, source, None, 0)


def _key(event: yaml.NodeEvent, mapping: Item, line: int) -> str:
    if not isinstance(event, yaml.ScalarEvent):
        raise InputError(
            "A key must be a plain name.", file=mapping.source.name, line=line, item=mapping.path
        )
    if event.value in mapping.value:
        first = mapping.value[event.value].line
        problem = f"{quoted(event.value)} is a duplicate of the key on line {first}. Rename or remove one."
        raise InputError(problem, file=mapping.source.name, line=line, item=mapping.path)
    return event.value


def _merge(mapping: Item) -> None:
    """Apply `<<`: the mapping's own keys win, then those of earlier merged mappings."""
    for base in mapping.value.pop("<<").one_or_many():
        for key, item in base.entries().items():
            mapping.value.setdefault(key, item)
