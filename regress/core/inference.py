"""Standard errors, t and F tests, R² and the likelihood: all from the triangle."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from regress.arrays import Array
from regress.core.arithmetic import norm, row_norms
from regress.core.solution import Solution


def ratio(top: float, bottom: float) -> float:
    """Division as R does it: by zero, it gives Inf or NaN."""
    return top / bottom if bottom else math.nan if top == 0 or top != top else math.copysign(math.inf, top)


def sigma(solution: Solution, df: int) -> float:
    return solution.residual_norm / math.sqrt(df) if df else math.nan


def standard_errors(solution: Solution, df: int) -> Array:
    return sigma(solution, df) * row_norms(solution.inverse)


def t_tests(estimates: Array, errors: Array, df: int) -> tuple[Array, Array]:
    """The t values, and their two-sided p-values."""
    t = estimates / errors
    return t, 2 * special.stdtr(df, -np.abs(t))


def t_quantile(level: float, df: int) -> float:
    """How many standard errors a two-sided interval reaches to each side."""
    if not df:
        return math.nan
    # t² / (df + t²) has a beta distribution, and so has its complement. Older scipys' own t quantile has only 8 digits.
    return math.sqrt(df * ratio(special.betaincinv(0.5, df / 2, level), special.betaincinv(df / 2, 0.5, 1 - level)))


def f_p_value(f: float, numerator_df: float, denominator_df: float) -> float:
    return float(special.fdtrc(numerator_df, denominator_df, f))


def chi_squared_p_value(statistic: float, df: float) -> float:
    return float(special.chdtrc(df, statistic))


class Overall(NamedTuple):
    r_squared: float
    adj_r_squared: float
    f: float
    f_df: int
    p_value: float


def explained_norm(solution: Solution, intercept: bool) -> float:
    """The root of the regression sum of squares: about the mean with an intercept, and about zero without."""
    return norm(solution.effects[int(intercept) :])


def overall(solution: Solution, intercept: bool, df: int) -> Overall:
    """Ratios of norms are taken before they are squared, so that no size of data overflows."""
    f_df = solution.rank - intercept
    if f_df <= 0:
        return Overall(0.0, 0.0, math.nan, 0, math.nan)
    explained, residual = explained_norm(solution, intercept), solution.residual_norm
    total = math.hypot(explained, residual)
    signal = ratio(explained, sigma(solution, df))
    f = signal * signal / f_df
    adjusted = 1 - ratio(ratio(residual, total) ** 2 * (df + f_df), df)
    return Overall(ratio(explained, total) ** 2, adjusted, f, f_df, f_p_value(f, f_df, df))


def log_mean_square(residual_norm: float, count: int) -> float:
    """log(RSS / n)."""
    return 2 * math.log(residual_norm) - math.log(count) if residual_norm else -math.inf


def log_likelihood(solution: Solution, count: int, log_weights: float) -> float:
    """At the maximum, for `count` rows of positive weight whose weights have this sum of logarithms."""
    return (log_weights - count * (math.log(2 * math.pi) + 1 + log_mean_square(solution.residual_norm, count))) / 2
