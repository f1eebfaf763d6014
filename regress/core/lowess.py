"""Robust locally weighted regression (Cleveland, 1979), with the settings of R's `lowess`."""

from __future__ import annotations

import numpy as np

from regress.arrays import Array

_SPAN = 2 / 3
_ROBUST_PASSES = 3
# Lines are fitted at points up to this share of the range apart. The curve is straight between them.
_STEP = 0.01
# With more rows than this, close neighbours enter each local fit as one point, at their centre of weight.
_MOST_POINTS = 10_000


def lowess(x: Array, y: Array) -> tuple[Array, Array]:
    """The corners of the smooth curve, from left to right. The values must be finite."""
    order = np.argsort(x, kind="stable")
    x, y = x[order], y[order]
    anchors = _anchors(x)
    radii, runs = _radii(x, x[anchors]), _runs(x)
    trust = np.ones(len(x))
    for _ in range(_ROBUST_PASSES + 1):
        pooled = _pooled(x, y, trust, runs)
        local = [_local_fit(*pooled, *each, x[-1] - x[0]) for each in zip(x[anchors], radii, strict=True)]
        # Where every neighbour is an outlier, the point stands for itself.
        smooth = np.where(np.isnan(local), y[anchors], local)
        misses = np.abs(y - np.interp(x, x[anchors], smooth))
        reach = 6 * float(np.median(misses))
        if reach <= 1e-7 * misses.mean():
            break
        trust = _kernel(misses, reach, 2)
    return x[anchors], smooth


def _anchors(x: Array) -> list[int]:
    """From each anchor, the next is the furthest point within a step, or failing that the next distinct one."""
    step, anchors = _STEP * (x[-1] - x[0]), [0]
    while (here := x[anchors[-1]]) < x[-1]:
        distinct, beyond = np.searchsorted(x, [here, here + step], side="right")
        anchors.append(int(max(distinct, beyond - 1)))
    return anchors


def _radii(x: Array, centres: Array) -> Array:
    """How far each centre must reach to take in the span's share of the points."""
    count = min(len(x), max(2, int(_SPAN * len(x) + 1e-7)))
    first = np.searchsorted(x[: len(x) - count] + x[count:], 2 * centres)
    return np.maximum(centres - x[first], x[first + count - 1] - centres)


def _runs(x: Array) -> Array:
    """Where each pool starts. A pool is narrow and has few rows, and equal values are never split."""
    if len(x) <= _MOST_POINTS:
        return np.arange(len(x))
    edges = np.concatenate([x[:: len(x) // 2000], np.linspace(x[0], x[-1], 2000)])
    return np.unique(np.searchsorted(x, edges))


def _pooled(x: Array, y: Array, weights: Array, runs: Array) -> tuple[Array, Array, Array]:
    if len(runs) == len(x):
        return x, y, weights
    # Measured from each pool's first value, so that a pool of equal values stays exactly there.
    beyond = x - np.repeat(x[runs], np.diff(runs, append=len(x)))
    totals, x_sums, y_sums = (np.add.reduceat(each, runs) for each in (weights, weights * beyond, weights * y))
    live = totals > 0
    return x[runs][live] + x_sums[live] / totals[live], y_sums[live] / totals[live], totals[live]


def _kernel(distances: Array, reach: float, power: int) -> Array:
    """The bisquare or the tricube, rounded to 1 and 0 within a thousandth of its ends."""
    weights = (1 - np.minimum(distances / (reach or 1), 1) ** power) ** power
    return np.where(distances <= 0.001 * reach, 1, np.where(distances <= 0.999 * reach, weights, 0))


def _local_fit(x: Array, y: Array, trust: Array, centre: float, radius: float, extent: float) -> float:
    """The weighted line's height at `centre`; or the weighted mean, if the neighbours are too close for a slope."""
    weights = trust * _kernel(np.abs(x - centre), radius, 3)
    if not weights.any():
        return np.nan
    weights /= weights.sum()
    offsets = (x - centre) / (extent or 1)
    middle, level = weights @ offsets, weights @ y
    variance = weights @ (offsets - middle) ** 2
    if variance <= 0.001**2:
        return level
    return level - middle * ((weights * (offsets - middle)) @ (y - level)) / variance
