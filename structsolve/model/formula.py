"""A quantity that varies along a member, as a tree of arithmetic that is walked, never executed."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

Term = float | str | tuple[Any, ...]
"""A number, the variable `x` or `L`, or an operation's name followed by its operands."""

OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "min": np.minimum,
    "max": np.maximum,
    "abs": np.abs,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "log": np.log,
    "ln": np.log,
    "log10": np.log10,
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "asin": np.arcsin,
    "acos": np.arccos,
    "atan": np.arctan,
    "sinh": np.sinh,
    "cosh": np.cosh,
    "tanh": np.tanh,
}


@dataclass(frozen=True)
class Formula:
    """A formula in `x` and `L`, written in a file's units.

    Attributes:
        metres: The size of the unit that `x` and `L` are in.
        size: The SI size of the unit that the value is in.
    """

    tree: Term
    metres: float = 1.0
    size: float = 1.0

    def __call__(self, x: np.ndarray, length: np.ndarray | float) -> np.ndarray:
        """Return the SI value at `x` metres from the first node of a member `length` metres long."""
        variables = {"x": x / self.metres, "L": length / self.metres}

        def value(term: Term) -> Any:
            if isinstance(term, tuple):
                return OPERATIONS[term[0]](*map(value, term[1:]))
            return variables[term] if isinstance(term, str) else term

        with np.errstate(all="ignore"):
            return value(self.tree) * self.size + np.zeros_like(x)
