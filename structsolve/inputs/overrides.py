"""Values of a document changed from the command line, by paths such as `sections.girder.h`."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from structsolve.inputs.document import parse_yaml, read_units
from structsolve.inputs.item import Item, Source
from structsolve.model.errors import InputError, quoted, suggestion
from structsolve.model.units import NUMBER, Dimension

_USER_NAMED = ("materials", "sections", "nodes", "members", "loads", "combinations", "moving")


def split_setting(setting: str) -> tuple[str, str]:
    """Return the path and the value of `path=value`."""
    path, equals, value = (part.strip() for part in setting.partition("="))
    if not (path and equals and value):
        raise InputError(f"{quoted(setting)} is not of the form PATH=VALUE, like sections.girder.h=0.4.")
    return path, value


def parse_value(text: str, source: Source) -> Any:
    """Return the value that some YAML text stands for. Its items have no line."""
    try:
        value = parse_yaml(text.encode(errors="replace"), source)
    except InputError as error:
        raise InputError(f"In the value {quoted(text)}: {error.problem}") from None
    return value.value


def with_settings(root: Item, settings: Iterable[str]) -> Item:
    """Return a document with each `path=value` applied in turn."""
    for setting in settings:
        path, value = split_setting(setting)
        root = with_value(root, path, parse_value(value, root.source))
        if path.casefold().startswith("units"):
            read_units(root)
    return root


def _step(item: Item, parts: list[str]) -> tuple[str | int | None, list[str]]:
    """Return the key or position that a path starts with, or None, and the rest of the path."""
    if item.is_list:
        if not (parts[0].isdecimal() and len(parts[0]) < 10 and 1 <= int(parts[0]) <= len(item.value)):
            raise item.error(
                f"{quoted(parts[0])} is no position in this list. Count from 1 to {len(item.value)}."
            )
        return int(parts[0]) - 1, parts[1:]
    if not item.is_mapping:
        raise item.error(f"This is one value, with no {quoted(parts[0])} inside. Set it as a whole.")
    for count in range(len(parts), 0, -1):  # a name may have dots in it
        if (name := ".".join(parts[:count])) in item.value:
            return name, parts[count:]
    found = item.get(parts[0])
    return (None if found is None else found.key), parts[1:]


def find(root: Item, path: str) -> Item:
    """Return the item at a path."""
    item, parts = root, path.split(".")
    while parts:
        key, rest = _step(item, parts)
        if key is None:
            raise item.error(f"There is no {quoted(parts[0])} here. {suggestion(parts[0], item.value)}")
        item, parts = item.value[key], rest
    return item


def with_value(root: Item, path: str, value: Any, kind: type[Item] = Item) -> Item:
    """Return a document with one value replaced. The original, and aliases of the value, are unchanged."""

    def replaced(item: Item, parts: list[str], depth: int) -> Item:
        if not parts:
            return _rehomed(value, item, kind)
        key, rest = _step(item, parts)
        children = item.value.copy()
        if key is None:
            # A new keyword is checked by the reader, but a misspelt name would be a new, unused entry.
            if (depth == 1 and str(item.key).casefold() in _USER_NAMED) or (depth and rest):
                raise item.error(f"There is no {quoted(parts[0])} here. {suggestion(parts[0], item.value)}")
            key = parts[0]
            children[key] = Item({}, 0, item.source, item, key)
        children[key] = replaced(children[key], rest, depth + 1)
        return item.holding(children)

    return replaced(root, path.split("."), 0)


def number_text(number: float, unit: str) -> str:
    """Return a number as a file would hold it. The exponent shows that a 0 or 1 is no flag."""
    return f"{number:.16e} {unit}".strip()


def dimension_at(root: Item, path: str, text: str, read: Callable[[Item], object]) -> Dimension | None:
    """Return the dimension that a reader expects of a value, or None if it reads no number there."""
    asked: list[Dimension] = []

    class Probe(Item):
        def number(self, dimension: Dimension = NUMBER, **bounds: Any) -> float:
            asked.append(dimension)
            return super().number(dimension, **bounds)

        def degrees(self) -> float:
            asked.append(NUMBER)
            return super().degrees()

    read(with_value(root, path, text, Probe))
    return asked[0] if asked else None


def _rehomed(value: Any, place: Item, kind: type[Item] = Item) -> Item:
    """Return a value as an item at a place, with no line, since it is not in the file."""
    item = kind(value, 0, place.source, place.parent, place.key)
    if isinstance(value, dict):
        item.value = {k: _rehomed(v.value, Item("", 0, item.source, item, k)) for k, v in value.items()}
    elif isinstance(value, list):
        item.value = [_rehomed(v.value, Item("", 0, item.source, item, k)) for k, v in enumerate(value)]
    return item
