"""R's operators, with its recycling and its missing values."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial

import numpy as np

from regress.language.collation import sort_key
from regress.language.functions.dates import as_moment
from regress.language.memory import LONGEST_VECTOR, check_size
from regress.language.recycling import recycled
from regress.language.values import (
    DAY,
    Array,
    Factor,
    Kind,
    Misuse,
    Numbers,
    Value,
    as_text,
    logical,
    numeric,
    strings,
    vector,
)

_MOMENTS = ("date", "time")
_WHOLE = ("integer", "logical")


def _power(base: Array, exponent: Array) -> Array:
    # numpy squares and takes roots exactly, and fast, only when the exponent is a scalar.
    return base ** (exponent.item() if exponent.shape == (1,) else exponent)


def _quotient(left: Array, right: Array) -> Array:
    return np.where(np.isinf(left), left / right, left // right)


def _arithmetic(symbol: str, operation: Callable[[Array, Array], Array], left: Value, right: Value) -> Value:
    left, right = numeric(left, symbol), numeric(right, symbol)
    kind: Kind = "integer" if left.kind in _WHOLE and right.kind in _WHOLE and symbol not in "/^" else "double"
    if symbol in "+-" and (left.kind in _MOMENTS or right.kind in _MOMENTS):
        left, right = _same_unit(left, right)
        if left.kind not in _MOMENTS or right.kind not in _MOMENTS:
            kind = left.kind if left.kind in _MOMENTS else right.kind
        elif left.kind == "date":
            kind = "duration"
    values = operation(*recycled(left.values, right.values))
    return Numbers(values, kind, left.names or right.names, left.zone or right.zone)


def _same_unit(left: Numbers, right: Numbers) -> tuple[Numbers, Numbers]:
    """Beside a time, a date or a duration counts in seconds too."""

    def in_seconds(side: Numbers) -> Numbers:
        if side.kind not in ("date", "duration"):
            return side
        return Numbers(side.values * DAY, "time" if side.kind == "date" else "double")

    return (in_seconds(left), in_seconds(right)) if "time" in (left.kind, right.kind) else (left, right)


def _comparison(symbol: str, compare: Callable[[Array, Array], Array], left: Value, right: Value) -> Value:
    if isinstance(left, Numbers) and left.kind in _MOMENTS and isinstance(right, Factor):
        right = as_moment(right, left.kind, left.zone)
    if isinstance(right, Numbers) and right.kind in _MOMENTS and isinstance(left, Factor):
        left = as_moment(left, right.kind, right.zone)
    if isinstance(left, Numbers) and isinstance(right, Numbers):
        left, right = _same_unit(left, right)
        a, b = recycled(left.values, right.values)
    else:
        a, b = recycled(*_ranks(left, right, needs_order=symbol not in ("==", "!=")))
    return logical(compare(a, b), np.isnan(a) | np.isnan(b))


def _ranks(left: Value, right: Value, needs_order: bool) -> list[Array]:
    """Text and factors as numbers that compare by label, in the order of an ordered factor or of the alphabet."""
    factors = [side for side in (left, right) if isinstance(side, Factor) and not side.text]
    sides = as_text(left), as_text(right)
    order = list({*sides[0].levels, *sides[1].levels})
    if needs_order and factors:
        if not all(each.ordered and each.levels == factors[0].levels for each in factors):
            raise Misuse("a factor without order has no greater and less. Use == or %in%, or make it ordered().")
        order = list(factors[0].levels)
    elif needs_order:
        order.sort(key=sort_key)
    rank = {level: float(position) for position, level in enumerate(order)}
    return [side.spread([rank.get(level, np.nan) for level in side.levels]) for side in sides]


def _connective(symbol: str, decider: bool, left: Value, right: Value) -> Value:
    """Three-valued logic: one side that equals `decider` settles the result, even if the other is missing."""
    a, b = recycled(numeric(left, symbol).values, numeric(right, symbol).values)
    if len(symbol) == 2 and max(a.size, b.size) != 1:
        raise Misuse(f"{symbol} is for single values. For columns, write {symbol[0]}.")
    settled = (np.abs(a) > 0) | (np.abs(b) > 0) if decider else (a == 0) | (b == 0)
    return logical(settled == decider, ~settled & (np.isnan(a) | np.isnan(b)))


def _is_in(left: Value, right: Value) -> Value:
    if isinstance(left, Numbers) and isinstance(right, Numbers):
        left, right = _same_unit(left, right)
        return logical(np.isin(left.values, right.values) | (left.missing() & right.missing().any()))
    coded, wanted = as_text(left), set(strings(right))
    return logical(coded.spread([level in wanted for level in coded.levels], None in wanted))


def _matrix_product(left: Value, right: Value) -> Value:
    a, b = numeric(left, "%*%").values, numeric(right, "%*%")
    if a.ndim != 2 or a.shape[1] != len(b):
        raise Misuse("%*% needs a matrix on its left, with as many columns as its right side has rows.")
    return Numbers(a @ b.values.reshape(len(b), -1), names=b.names)


def _negative(operand: Value) -> Value:
    numbers = numeric(operand, "-")
    return Numbers(0.0 - numbers.values, "integer" if numbers.kind in _WHOLE else "double", numbers.names)


def _not(operand: Value) -> Value:
    numbers = numeric(operand, "!")
    return logical(numbers.values == 0, numbers.missing())


def positions(index: Value, length: int) -> Array:
    """What an R index picks, counted from 0. A missing pick is -1, and one past the end stays past it."""
    values = vector(index, "an index")
    if numeric(index).kind == "logical":
        flags = values if len(values) >= length or not len(values) else np.resize(values, length)
        picked = np.flatnonzero(flags)
        return np.where(np.isnan(flags[picked]), -1, picked)
    values = np.trunc(np.clip(values[np.trunc(values) != 0], -(2.0**62), 2.0**62))
    if not (values < 0).any():
        return np.nan_to_num(values).astype(np.intp) - 1
    if not (values < 0).all():
        raise Misuse("positions to leave out (negative) cannot be mixed with others.")
    kept = np.ones(length, dtype=bool)
    kept[-values[values >= -length].astype(np.intp) - 1] = False
    return np.flatnonzero(kept)


def indexed(value: Value, rows: Value | None) -> Value:
    """`x[i]`. What lies past the end is missing."""
    if rows is None:
        return value
    if isinstance(value, Numbers):
        flat = np.append(value.values.ravel("F"), np.nan)
        return Numbers(flat[np.minimum(positions(rows, len(flat) - 1), len(flat) - 1)], value.kind, zone=value.zone)
    return value.holding(np.append(value.codes, -1)[np.minimum(positions(rows, len(value)), len(value))])


def matrix_indexed(value: Value, rows: Value | None, columns: Value | None) -> Value:
    """`x[i, j]`. One row or one column becomes a vector."""
    if not isinstance(value, Numbers) or value.values.ndim != 2:
        raise Misuse("only a matrix takes two indexes.")
    picks = []
    for index, length, names in zip((rows, columns), value.values.shape, (None, value.names), strict=True):
        if isinstance(index, Factor):
            picked = index.recoded(names or [])
        else:
            picked = np.arange(length) if index is None else positions(index, length)
        if ((picked < 0) | (picked >= length)).any():
            raise Misuse("the index is outside the matrix.")
        picks.append(picked)
    check_size(len(picks[0]), len(picks[1]), max(LONGEST_VECTOR, len(value)))
    values = value.values[np.ix_(*picks)]
    if 1 in values.shape:
        return Numbers(values.ravel(), value.kind)
    return Numbers(values, value.kind, value.names and [value.names[column] for column in picks[1]])


_ARITHMETIC: dict[str, Callable[[Array, Array], Array]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": _power,
    "%%": operator.mod,
    "%/%": _quotient,
}
_COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
}
BINARY_OPERATORS: dict[str, Callable[[Value, Value], Value]] = {
    **{symbol: partial(_arithmetic, symbol, operation) for symbol, operation in _ARITHMETIC.items()},
    **{symbol: partial(_comparison, symbol, compare) for symbol, compare in _COMPARISONS.items()},
    **{symbol: partial(_connective, symbol, symbol[0] == "|") for symbol in ("&", "&&", "|", "||")},
    "%in%": _is_in,
    "%*%": _matrix_product,
}
UNARY_OPERATORS: dict[str, Callable[[Value], Value]] = {
    "-": _negative,
    "+": lambda operand: _negative(_negative(operand)),
    "!": _not,
}
