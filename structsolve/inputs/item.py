"""One value of a YAML file, which knows its line and gives itself as the type that a reader asks for."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeVar

from structsolve.inputs.units import parse_quantity
from structsolve.model.errors import InputError, quoted, suggestion
from structsolve.model.units import NUMBER, Dimension, Units

T = TypeVar("T")
_COMMA_ADVICE = "If a comma is meant as a decimal comma, write a decimal point."
_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


@dataclass
class Source:
    """The file that items come from, and its units once they are read."""

    name: str
    units: Units | None = None


def _folded(keyword: str) -> str:
    return keyword.strip().casefold().replace("-", "_").replace(" ", "_")


@lru_cache(maxsize=256)
def _by_folded(keywords: tuple[str, ...]) -> dict[str, str]:
    return {_folded(keyword): keyword for keyword in keywords}


class Item:
    """A scalar as typed (`str`), a list of items, or a mapping of names to items.

    Every getter raises an `InputError` with file, line, item and remedy when the value does not fit.
    """

    __slots__ = ("key", "line", "parent", "source", "value")

    def __init__(self, value: Any, line: int, source: Source, parent: Item | None, key: str | int) -> None:
        self.value = value
        self.line = line
        self.source = source
        self.parent = parent
        self.key = key

    @property
    def path(self) -> str:
        """The place in the file, such as `loads.dead.2.q`. List positions count from 1."""
        if self.parent is None:
            return ""
        own = str(self.key + 1) if isinstance(self.key, int) else quoted(self.key)[1:-1]
        return f"{self.parent.path}.{own}".lstrip(".")

    @property
    def is_text(self) -> bool:
        return isinstance(self.value, str)

    @property
    def is_list(self) -> bool:
        return isinstance(self.value, list)

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.value, dict)

    def error(self, problem: str) -> InputError:
        """Return an error about this item, for the caller to raise."""
        return InputError(problem, file=self.source.name, line=self.line, item=self.path)

    def holding(self, value: Any) -> Item:
        """Return an item at the same place with another value."""
        return Item(value, self.line, self.source, self.parent, self.key)

    def key_as_value(self) -> Item:
        """Return this entry's key as a scalar, for a key that names something."""
        return self.holding(str(self.key))

    def text(self) -> str:
        """Return a scalar exactly as typed."""
        if not isinstance(self.value, str):
            raise self.error(f"One value is needed here, not a {'list' if self.is_list else 'mapping'}.")
        return self.value

    def is_keyword(self, keyword: str) -> bool:
        """Return whether this is the given keyword, in any letter case."""
        return isinstance(self.value, str) and _folded(self.value) == _folded(keyword)

    def keyword(self, choices: Collection[str]) -> str:
        """Return the choice that this scalar names, in any letter case."""
        found = _by_folded(tuple(choices)).get(_folded(self.text()))
        if found is None:
            raise self.error(f"{quoted(self.value)} is not valid here. {suggestion(self.value, choices)}")
        return found

    def flag(self) -> bool:
        return _FLAGS[self.keyword(_FLAGS)]

    def lookup(self, named: Mapping[str, T], kind: str) -> T:
        """Return the entry that this scalar names exactly. `kind` is a word such as "node"."""
        name = self.text()
        if name not in named:
            raise self.error(f"There is no {kind} {quoted(name)}. {suggestion(name, named)}")
        return named[name]

    def number(
        self,
        dimension: Dimension = NUMBER,
        *,
        positive: bool = False,
        minimum: float | None = None,
        maximum: float | None = None,
        unit_required: bool = False,
    ) -> float:
        """Return the SI value of a number, bare or with its own unit. The bounds are in SI units."""
        units = self.source.units
        text = self.text()
        try:
            value = parse_quantity(text, dimension, None if unit_required else units)
        except InputError as error:
            raise self.error(error.problem) from None
        if positive and value <= 0:
            raise self.error(f"{quoted(text)} must be greater than zero.")
        if (minimum is not None and value < minimum) or (maximum is not None and value > maximum):
            side, bound = ("least", minimum) if minimum is not None and value < minimum else ("most", maximum)
            shown = units or Units()
            limit = f"{(bound or 0) / shown.size(dimension):g} {shown.label(dimension)}".strip()
            raise self.error(f"{quoted(text)} must be at {side} {limit}.")
        return value

    def degrees(self) -> float:
        """Return an angle in degrees, bare or marked as such."""
        bare = re.sub(r"(°|deg(rees?)?)$", "", self.text().strip(), flags=re.IGNORECASE)
        if bare.rstrip()[-1:].isalpha() or bare.endswith("%"):
            raise self.error(f"{quoted(self.value)} is not an angle in degrees. Write one like 30.")
        return self.holding(bare).number(minimum=-360, maximum=360)

    def integer(self, minimum: int = 0, maximum: int = 10**9) -> int:
        value = self.number(minimum=minimum, maximum=maximum)
        if not value.is_integer():
            raise self.error(f"{quoted(self.value)} must be a whole number.")
        return int(value)

    def items(self, count: int | None = None) -> list[Item]:
        """Return a list's items, which must number `count` if that is given."""
        if self.value == "" and count is None:
            return []
        if not isinstance(self.value, list):
            raise self.error(f"A list{f' of {count} values' if count else ''} is needed here, like [a, b].")
        if count is not None and len(self.value) != count:
            advice = f" {_COMMA_ADVICE}" if len(self.value) > count else ""
            raise self.error(f"{count} values are needed here, not {len(self.value)}.{advice}")
        return self.value

    def one_or_many(self) -> list[Item]:
        """Return a list's items, or this item alone."""
        return self.value if isinstance(self.value, list) else [self]

    def entries(self) -> dict[str, Item]:
        """Return a mapping whose keys are the user's own names."""
        if self.value == "":
            return {}
        if not isinstance(self.value, dict):
            raise self.error(
                "Entries of the form `name: value` are needed here, with a space after the colon."
            )
        return self.value

    def get(self, keyword: str) -> Item | None:
        """Return one keyword's value from a mapping, without checking the other keys."""
        return next((item for key, item in self.entries().items() if _folded(key) == _folded(keyword)), None)

    def fields(self, required: tuple[str, ...] = (), optional: tuple[str, ...] = ()) -> dict[str, Item]:
        """Return a mapping whose keys are keywords, spelt as they are here. Other keys are errors."""
        allowed = required + optional
        found: dict[str, Item] = {}
        for key, item in self.entries().items():
            keyword = key if key in allowed else _by_folded(allowed).get(_folded(key))
            if keyword is None:
                if item.value == "" and re.match(r"\d", key):
                    raise item.error(f"{quoted(key)} stands alone after a comma. {_COMMA_ADVICE}")
                advice = "Put a space after the colon." if ":" in key else suggestion(key, allowed)
                raise item.error(f"The key {quoted(key)} is unknown here. {advice}")
            if keyword in found:
                raise item.error(f"The key {quoted(key)} is given twice. Keep one.")
            found[keyword] = item
        for keyword in required:
            if keyword not in found:
                raise self.error(f"The key {quoted(keyword)} is missing. Add it.")
        return found
