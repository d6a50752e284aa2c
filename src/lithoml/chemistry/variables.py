"""Amounts that hold variables, such as 2-x, and the values that a formula states for them."""

import ast
import operator
import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from lithoml.chemistry.notation import Draft

_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_VALUE = r"\d*\.?\d+(?:/[1-9]\d*|\s*%)?"
_NAME = r"(?<![a-z])(?P<name>[a-zδ])"
_CONDITIONS = re.compile(
    rf"(?:[\s,;]+[(\[]?|[(\[])\s*(?:with|where|for)?\s*"
    rf"(?:{_VALUE}\s*[<≤≈=]+\s*)?[a-zδ](?:max)?\s*[=≈~<>≤≥]"
)
_EQUALS = re.compile(
    rf"(?<![a-z])(?P<name>[a-zδ](?:\s*=\s*[a-zδ])*)\s*[=≈~]\s*"
    rf"(?P<low>{_VALUE})(?:\s*(?:-|to|\.\.)\s*(?P<high>{_VALUE}))?"
    r"(?P<more>\s*(?:[,;-]|and|or)?\s*[\d.]+(?![\d.]*\s*[<≤]))?"
)
_BETWEEN = re.compile(rf"(?P<low>{_VALUE})\s*(?:<=?|≤)\s*{_NAME}\s*(?:<=?|≤)\s*(?P<high>{_VALUE})")


def names_in(expression: str) -> list[str]:
    """The variables of an expression, in order of first appearance."""
    return list(dict.fromkeys(re.findall(r"[a-zδ]", expression)))


def evaluate(expression: str, values: Mapping[str, Any]) -> Any:
    """Work out arithmetic on numbers and one-letter variables, whose values may be arrays.

    Raises ValueError for anything else.

    >>> evaluate("2(1-x)", {"x": 0.25})
    1.5
    """

    def value(node: ast.expr) -> Any:
        match node:
            case ast.Constant(value=int() | float() as number):
                return float(number)
            case ast.Name(id=name) if name in values:
                return values[name]
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
                return _OPERATORS[type(op)](value(left), value(right))
        raise ValueError(f"{expression!r} is not an amount")

    try:
        return value(_tree(expression))
    except (SyntaxError, ArithmeticError) as error:
        raise ValueError(f"{expression!r} is not an amount") from error


@lru_cache(maxsize=1024)
def _tree(expression: str) -> ast.expr:
    products = re.sub(r"(?<=[\d.a-zδ)])\s*(?=[a-zδ(])", "*", expression.strip())
    return ast.parse(products, mode="eval").body


def take_stated_ranges(draft: Draft) -> dict[str, tuple[float, float]]:
    """Cut a closing remark such as "(x = 0.1-0.2)" off the draft; return each variable's bounds.

    A variable with only one bound, as in "x < 0.5", is left out.
    """
    opening = _CONDITIONS.search(draft.text)
    if not opening:
        return {}
    start = opening.start()
    if stray := re.compile("[A-Z]").search(draft.text, start):
        raise draft.fault(stray.start(), "the values of variables must come last")
    ranges: dict[str, tuple[float, float]] = {}
    for match in (*_BETWEEN.finditer(draft.text, start), *_EQUALS.finditer(draft.text, start)):
        if match.groupdict().get("more"):
            raise draft.fault(match.start("more"), f"give {match['name']} one value or one range")
        bounds = (_number(match["low"]), _number(match["high"] or match["low"]))
        ranges |= dict.fromkeys(names_in(match["name"]), bounds)
    draft.rewrite(rf"(?s)(?<=^.{{{start}}}).+", "")
    return ranges


def _number(text: str) -> float:
    numerator, _, denominator = text.replace("%", "/100").partition("/")
    return float(numerator) / float(denominator or 1)
