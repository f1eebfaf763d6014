"""Changing a formula: R's `update.formula`."""

from __future__ import annotations

from collections.abc import Sequence

from regress.formula.terms import Terms, summed, terms_of, with_dot
from regress.language.tree import BINARY, UNARY, Call, Constant, Node


def updated(old: Call, change: Call, columns: Sequence[str] | None = None) -> Call:
    """`change` with each side of `old` in place of its dots, simplified."""
    sides = [with_dot(new, side, everywhere=True) for new, side in zip(change.arguments, old.arguments, strict=True)]
    terms = terms_of(Call("~", sides), columns)
    return formula_of(terms, terms.terms)


def formula_of(terms: Terms, chosen: Sequence[tuple[int, ...]]) -> Call:
    """The formula that lists these terms, then the offsets, then `- 1` if there is no intercept."""
    parts = [summed((_enclosed(terms.variables[each]) for each in term), ":") for term in chosen]
    right = summed([*parts, *(terms.variables[each] for each in terms.offsets)] or [Constant(1.0)])
    return Call("~", (terms.variables[0], right if terms.intercept else Call("-", (right, Constant(1.0)))))


def _enclosed(variable: Node) -> Node:
    loose = isinstance(variable, Call) and (variable.function in BINARY or variable.function in UNARY)
    return Call("(", (variable,)) if loose else variable
