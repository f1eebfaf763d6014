"""Summaries of a vector, and `scale`."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from regress.language.memory import Site
from regress.language.values import Array, Misuse, Numbers, Value, flag, number, numeric, scalar, vector, whole


def _values(x: Value, na_rm: Value | None) -> Array:
    values = vector(x)
    return present(values) if flag(na_rm, "na.rm") else values


def _pooled(site: Site, parts: Sequence[Value], na_rm: Value | None) -> Array:
    site.allow(sum(map(len, parts[1:])))
    return np.concatenate([_values(each, na_rm) for each in parts]) if parts else np.empty(0)


def _like(x: Value, values: Sequence[float]) -> Numbers:
    """A summary of dates is a date."""
    numbers = numeric(x)
    return Numbers(
        np.array(values), "double" if numbers.kind in ("integer", "logical") else numbers.kind, zone=numbers.zone
    )


def present(values: Array) -> Array:
    missing = np.isnan(values)
    return values[~missing] if missing.any() else values


def mean_of(site: Site, values: Array) -> float:
    """The mean, corrected by the mean of the deviations from it."""
    count, sum_ = site.total("sum", lambda: [len(values), values.sum()])
    if not count or not math.isfinite(sum_):
        return sum_ if count else math.nan
    rough = sum_ / count
    return rough + site.total("drift", lambda: [_sum_of_deviations(values, rough)])[0] / count


def _sum_of_deviations(values: Array, centre: float) -> float:
    # Whether x > mean(x) can hang on the last bit, so the subtraction's own rounding errors are added back.
    deviations = values - centre
    shift = deviations - values
    lost = (values - (deviations - shift)) - (centre + shift)
    return math.fsum(deviations.tolist()) + lost.sum() if len(values) < 2000 else deviations.sum() + lost.sum()


def spread_of(site: Site, deviations: Array, fewest: int = 2) -> float:
    """The root of the sum of squares over n - 1, safe from overflow."""
    from scipy.linalg.blas import dnrm2

    count, norm = site.learn(
        "spread",
        lambda: (len(deviations), float(dnrm2(deviations)) if len(deviations) else 0.0),
        lambda a, b: (a[0] + b[0], math.hypot(a[1], b[1])),
    )
    return norm / math.sqrt(max(count - 1, 1)) if count >= fewest else math.nan


def extremes_of(site: Site, values: Array) -> tuple[float, float]:
    return site.learn(
        "range",
        lambda: (float(values.min(initial=math.inf)), float(values.max(initial=-math.inf))),
        lambda a, b: (float(np.minimum(a[0], b[0])), float(np.maximum(a[1], b[1]))),
    )


def quantiles_of(site: Site, values: Array, probabilities: Sequence[float]) -> list[float]:
    """R's default quantiles (type 7), or NaN if a value is missing."""
    count, missing = site.total("count", lambda: [len(values), np.isnan(values).sum()])
    if missing or not count:
        return [math.nan] * len(probabilities)
    places = [1 + (count - 1) * probability for probability in probabilities]
    ranks = [end(place) - 1 for place in places for end in (math.floor, math.ceil)]
    found = site.order_statistics(values, ranks)
    return [
        low if low == high else (1 - place % 1) * low + place % 1 * high
        for place, low, high in zip(places, found[::2], found[1::2], strict=True)
    ]


def mean(site: Site, x: Value, trim: Value | None = None, na_rm: Value | None = None) -> Value:
    values = _values(x, na_rm)
    if share := number(trim, "trim", 0):
        return _like(x, [_trimmed_mean(site, values, share)])
    return _like(x, [mean_of(site, values)])


def _trimmed_mean(site: Site, values: Array, share: float) -> float:
    """The mean of the middle: winsorise, then take out what the two tails were set to."""
    count, missing = site.total("count", lambda: [len(values), np.isnan(values).sum()])
    if missing or not count:
        return math.nan
    cut = int(min(count * max(share, 0), (count - 1) // 2))
    low, high = site.order_statistics(values, [cut, int(count) - 1 - cut])
    return (site.total("middle", lambda: [values.clip(low, high).sum()])[0] - cut * (low + high)) / (count - 2 * cut)


def median(site: Site, x: Value, na_rm: Value | None = None) -> Value:
    return _like(x, quantiles_of(site, _values(x, na_rm), [0.5]))


def quantile(
    site: Site,
    x: Value,
    probs: Value | None = None,
    na_rm: Value | None = None,
    names: Value | None = None,
    type: Value | None = None,
) -> Value:
    probabilities = np.linspace(0, 1, 5) if probs is None else vector(probs, "probs")
    if not (np.abs(probabilities - 0.5) <= 0.5 + 1e-14).all():
        raise Misuse("probs must lie between 0 and 1.")
    if whole(type, "type", 7) != 7:
        raise Misuse("only quantiles of type 7, R's default, are available.")
    site.allow(1, len(probabilities))
    found = quantiles_of(site, _values(x, na_rm), probabilities.clip(0, 1).tolist())
    if any(map(math.isnan, found)) and not flag(na_rm, "na.rm"):
        raise Misuse("quantile() met missing values. Add na.rm = TRUE.")
    return _like(x, found)


def deviation(site: Site, x: Value, na_rm: Value | None = None) -> Numbers:
    values = _values(x, na_rm)
    return scalar(spread_of(site, values - mean_of(site, values)))


def variance(site: Site, x: Value, *, na_rm: Value | None = None) -> Value:
    return Numbers(deviation(site, x, na_rm).values ** 2)


def extremes(site: Site, first: Value, *others: Value, na_rm: Value | None = None) -> Numbers:
    return _like(first, extremes_of(site, _pooled(site, [first, *others], na_rm)))


def minimum(site: Site, first: Value, *others: Value, na_rm: Value | None = None) -> Value:
    return extremes(site, first, *others, na_rm=na_rm).take(np.array([0]))


def maximum(site: Site, first: Value, *others: Value, na_rm: Value | None = None) -> Value:
    return extremes(site, first, *others, na_rm=na_rm).take(np.array([1]))


def total(site: Site, *parts: Value, na_rm: Value | None = None) -> Value:
    values = _pooled(site, parts, na_rm)
    return scalar(site.total("sum", lambda: [values.sum()])[0])


def length(site: Site, x: Value) -> Value:
    return scalar(site.total("count", lambda: [x.values.size if isinstance(x, Numbers) else len(x)])[0], "integer")


def _setting(value: Value | None, what: str, width: int) -> Array | bool:
    """TRUE or FALSE, or a number for each column."""
    if value is None or numeric(value, what).kind == "logical":
        return flag(value, what, True)
    if len(value) != width:
        raise Misuse(f"{what} must be TRUE, FALSE or a number for each column.")
    return vector(value)


def scale(site: Site, x: Value, center: Value | None = None, scale: Value | None = None) -> Value:
    numbers = numeric(x, "scale()")
    columns = np.array(numbers.values.T, ndmin=2, order="C")
    centres, divisors = _setting(center, "center", len(columns)), _setting(scale, "scale", len(columns))
    for position, column in enumerate(columns):
        part = site.part(position)
        if centres is not False:
            column -= mean_of(part, present(column)) if centres is True else centres[position]
        if divisors is not False:
            column /= spread_of(part, present(column), fewest=0) if divisors is True else divisors[position]
    return Numbers(columns.T, names=numbers.names)
