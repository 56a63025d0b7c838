"""Formulas in x and L. Python's parser reads the text, and only arithmetic is taken from its tree."""

import ast
import math
import re
import warnings

from structsolve.inputs.item import Item
from structsolve.model.errors import quoted, suggestion
from structsolve.model.formula import OPERATIONS, Formula, Term
from structsolve.model.section import Profile
from structsolve.model.units import Dimension, Units

MAX_CHARACTERS = 400
_SIGNS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^"}
_NAMES: dict[str, Term] = {"x": "x", "l": "L", "pi": math.pi, "π": math.pi, "e": math.e}
_FUNCTIONS = [name for name in OPERATIONS if name.isalnum()]
# A number, alone or followed by something that starts like a unit and has no x or L in it.
_PLAIN = re.compile(r"[-+−]?[\d.,]+(?:[eE][-+]?\d+)?\s*(?:[A-Za-zµμ%](?!.*\b[xXlL]\b).*)?", re.DOTALL)
_ADVICE = f"A formula has numbers, x, L, pi, + - * / ^ and the functions {', '.join(_FUNCTIONS)}."


def read_formula(item: Item, dimension: Dimension) -> Formula:
    """Return the formula that an item holds. Its numbers are in the file's units."""
    text = item.text().strip()
    if len(text) > MAX_CHARACTERS:
        raise item.error(f"A formula is limited to {MAX_CHARACTERS} characters.")
    typed = {"^": "**", "²": "**2", "³": "**3", "−": "-", "·": "*", "×": "*", "\n": " ", "#": "?"}
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse(text.translate(str.maketrans(typed)), mode="eval").body
    except (SyntaxError, ValueError, MemoryError, RecursionError):
        raise item.error(f"{quoted(text)} is neither a number nor a formula. {_ADVICE}") from None

    def term(node: ast.expr) -> Term:
        match node:
            case ast.Constant(value=int() | float() as number) if (
                not isinstance(number, bool) and number < 1e300
            ):
                return float(number)
            case ast.Name(id=name):
                if name.lower() not in _NAMES:
                    raise item.error(
                        f"A formula cannot use {quoted(name)}. {suggestion(name, ('x', 'L', 'pi'))}"
                    )
                return _NAMES[name.lower()]
            case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _SIGNS:
                return (_SIGNS[type(sign)], term(left), term(right))
            case ast.UnaryOp(op=ast.USub() | ast.UAdd() as unary, operand=operand):
                return (("-" if isinstance(unary, ast.USub) else "+"), 0.0, term(operand))
            case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]) if name.lower() in _FUNCTIONS:
                needed = 2 if name.lower() in ("min", "max") else 1
                if len(arguments) != needed:
                    raise item.error(
                        f"In a formula, {name} takes {needed} values, with a decimal point in each."
                    )
                return (name.lower(), *map(term, arguments))
            case ast.Tuple():
                raise item.error(f"The formula {quoted(text)} has a comma in it. Write a decimal point.")
        raise item.error(f"{quoted(text)} is not a valid formula. {_ADVICE}")

    units = item.source.units or Units()
    try:
        return Formula(term(tree), units.metres, units.size(dimension))
    except RecursionError:
        raise item.error("This formula is nested too deeply. Simplify it.") from None


def read_profile(item: Item, dimension: Dimension, *, positive: bool = False) -> Profile:
    """Return a number, a `[start, end]` pair or a formula."""
    if item.is_list:
        start, end = (value.number(dimension, positive=positive) for value in item.items(2))
        return start if start == end else (start, end)
    if _PLAIN.fullmatch(item.text().strip()) or not item.value.strip():
        return item.number(dimension, positive=positive)
    return read_formula(item, dimension)
