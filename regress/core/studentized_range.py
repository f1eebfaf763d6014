"""The distribution of the range of k standard normals over an independent estimate s of their σ.

P(Q > q) is the mean over s of P(range > q s). Both integrands are smooth and vanish at both ends, where the
trapezoid rule converges geometrically. The inner one is tabulated once for each k, and interpolated.
"""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import special

from regress.arrays import Array
from regress.core.inference import t_quantile

# Ranges are tabulated in these steps, up to one that has a probability under 1e-36.
_STEP, _WIDEST = 1 / 16, 20
# Each interval's polynomial passes through so many entries of the table.
_POINTS = 8
# Values of s whose log density is this far under its peak are left out.
_DEPTH = 50
_CELLS_AT_ONCE = 2**14


def upper_tail(q: Array, means: int, df: int) -> Array:
    """P(Q > q) for each q: R's `ptukey(q, means, df, lower.tail = FALSE)`."""
    scales, weights = _scales(df)
    known, size = np.nan_to_num(q, posinf=1e200), max(_CELLS_AT_ONCE // len(scales), 1)
    parts = [_range_tail(known[at : at + size, None] * scales, means) @ weights for at in range(0, len(q), size)]
    return np.where(np.isnan(q), np.nan, np.minimum(np.concatenate(parts), 1))


def quantile(level: float, means: int, df: int) -> float:
    """R's `qtukey`: secant steps on log P(Q > q), between the bound for one pair and Bonferroni's for all."""
    scales, weights = _scales(df)

    def excess(q: float) -> float:
        return float(np.log(_range_tail(q * scales, means) @ weights / (1 - level)))

    low = math.sqrt(2) * t_quantile(level, df)
    high = -1.001 * math.sqrt(2) * float(special.stdtrit(df, (1 - level) / (means * (means - 1))))
    before, missed, q = low, excess(low), high
    while abs(q - before) > 1e-10 * q:
        miss = excess(q)
        low, high = (q, high) if miss > 0 else (low, q)
        secant = q - miss * (q - before) / (miss - missed) if miss != missed else math.nan
        before, missed, q = q, miss, secant if low <= secant <= high else (low + high) / 2
    return q


def _scales(df: int) -> tuple[Array, Array]:
    """Nodes and weights for s, evenly spaced in x = log s, whose log density is df (x - (e²ˣ - 1) / 2)."""
    reach = math.sqrt(_DEPTH / df)
    x = np.arange(-reach - _DEPTH / df, reach, min(0.04, 0.4 / math.sqrt(df)))
    density = df * (x - np.expm1(2 * x) / 2)
    weights = np.exp(density[density > -_DEPTH])
    return np.exp(x[density > -_DEPTH]), weights / weights.sum()


def _range_tail(ranges: Array, means: int) -> Array:
    polynomials = _polynomials(means)
    steps = np.minimum(ranges, _WIDEST) / _STEP
    interval = np.clip(steps.astype(np.intp) - (_POINTS // 2 - 1), 0, polynomials.shape[1] - 1)
    offset = steps - interval - (_POINTS - 1) / 2
    logarithm, *lower = polynomials.take(interval, axis=1)
    for coefficient in lower:
        logarithm *= offset
        logarithm += coefficient
    return np.exp(logarithm) * (ranges < _WIDEST)


@lru_cache(maxsize=32)
def _polynomials(means: int) -> Array:
    """Piecewise, log P(range > w) = log ∫ k φ(z) Φ(z)ᵏ⁻¹ (1 - (1 - Φ(z - w) / Φ(z))ᵏ⁻¹) dz, with z the largest."""
    count = int(_WIDEST / _STEP)
    grid = np.arange(-7 - _WIDEST, _WIDEST / 2 + 6, _STEP)
    z = grid[count::2]
    below = sliding_window_view(special.ndtr(grid), count + 1)[::2, ::-1]
    density = np.exp((means - 1) * special.log_ndtr(z) - z * z / 2)
    with np.errstate(divide="ignore"):
        tails = density @ -np.expm1((means - 1) * np.log1p(-np.minimum(below / below[:, :1], 1))) / density.sum()
    nodes = np.arange(_POINTS) - (_POINTS - 1) / 2
    return np.linalg.solve(np.vander(nodes), sliding_window_view(np.log(tails), _POINTS).T)
