"""Functions of numbers, one element at a time."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce

import numpy as np

from regress.errors import counted, warn
from regress.language.recycling import recycled
from regress.language.values import Array, Misuse, Numbers, Value, flag, logical, numeric

Unary = Callable[[Value], Value]


def _applied(function: Callable[[Array], Array], x: Value, name: str) -> Numbers:
    numbers = numeric(x, f"{name}()")
    values = function(numbers.values)
    if np.isnan(values).any() and (lost := np.count_nonzero(np.isnan(values) > numbers.missing())):
        warn(f"{name}() is undefined for {counted(int(lost), 'value')}, which now count as missing.")
    return Numbers(values, names=numbers.names)


def elementwise(ufunc: np.ufunc) -> Unary:
    return lambda x: _applied(ufunc, x, ufunc.__name__)


def special(name: str) -> Unary:
    """A function of scipy.special, which is imported on first use."""

    def run(x: Value) -> Value:
        import scipy.special

        return _applied(getattr(scipy.special, name), x, name)

    return run


def universal(ufunc: np.ufunc) -> Callable[..., Value]:
    """A numpy ufunc, given only its inputs: one more argument would be a place to write to."""

    def run(*inputs: Value) -> Value:
        name = f"np.{ufunc.__name__}"
        if len(inputs) != ufunc.nin:
            raise Misuse(f"{name}() takes {counted(ufunc.nin, 'argument')}.")
        doubles = "d" * ufunc.nin
        if ufunc.signature or not {f"{doubles}->d", f"{doubles}->?"} & set(ufunc.types):
            raise Misuse(f"{name}() does not give one number for each row.")
        if f"{doubles}->?" in ufunc.types:
            return logical(ufunc(*recycled(*(numeric(each, name).values for each in inputs))))
        if ufunc.nin == 1:
            return _applied(ufunc, inputs[0], name)
        return Numbers(ufunc(*recycled(*(numeric(each, name).values for each in inputs))))

    return run


def log(x: Value, base: Value | None = None) -> Value:
    if base is None:
        return _applied(np.log, x, "log")
    bases = numeric(base, "base").values
    # The special bases are exact at their own powers, where a ratio of logarithms is not.
    if bases.shape == (1,) and bases[0] in (2, 10):
        return _applied(np.log2 if bases[0] == 2 else np.log10, x, "log")
    natural = _applied(np.log, x, "log")
    return natural.holding(np.divide(*recycled(natural.values, np.log(bases))))


def atan2(y: Value, x: Value) -> Value:
    return Numbers(np.arctan2(*recycled(numeric(y, "atan2()").values, numeric(x, "atan2()").values)))


def rounded(x: Value, digits: Value | None = None) -> Value:
    """The nearer of the two neighbours with so many decimals, as doubles; on a tie, the even one."""
    numbers = numeric(x, "round()")
    if digits is None:
        return Numbers(np.rint(numbers.values), "integer" if numbers.kind == "integer" else "double", numbers.names)
    values, places = recycled(numbers.values, np.floor(numeric(digits, "digits").values + 0.5))
    size, power = np.abs(values), 10.0**places
    below = np.floor(size * power)
    down, up = below / power, np.ceil(size * power) / power
    over, under = up - size, size - down
    nearest = np.copysign(np.where((over < under) | ((over == under) & (below % 2 == 1)), up, down), values)
    has_digits = places + (np.frexp(size)[1] - 0.5) * np.log10(2) <= 15
    return Numbers(np.where(has_digits & np.isfinite(size) & (power < np.inf), nearest, values), names=numbers.names)


def parallel(strict: np.ufunc, skipping: np.ufunc) -> Callable[..., Value]:
    """`pmin` or `pmax`."""

    def run(first: Value, *others: Value, na_rm: Value | None = None) -> Value:
        parts = [numeric(each) for each in (first, *others)]
        values = reduce(skipping if flag(na_rm, "na.rm") else strict, recycled(*(each.values for each in parts)))
        alike = all(each.kind == parts[0].kind != "logical" for each in parts)
        return parts[0].holding(values) if alike else Numbers(values, names=parts[0].names)

    return run
