"""The columns of broom's `tidy` and `glance`, for one model or for many stacked."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from regress.arrays import Array
from regress.core import inference
from regress.core.solution import Solution

TIDY_COLUMNS = ("term", "estimate", "std.error", "statistic", "p.value")
INTERVAL_COLUMNS = ("conf.low", "conf.high")
GLANCE_COLUMNS = (
    *("r.squared", "adj.r.squared", "sigma", "statistic", "p.value", "df"),
    *("logLik", "AIC", "BIC", "deviance", "df.residual", "nobs"),
)


@np.errstate(all="ignore")
def tidy_columns(
    terms: Any, estimates: Array, errors: Array, df: Any, quantile: Any = None, constant: Any = False
) -> dict[str, Any]:
    """A row for each coefficient, with an interval that reaches `quantile` standard errors each way if that is given.

    `constant` says that the response does not vary, so that nothing can be tested. It, `df` and `quantile` are
    each one value, or one for each row.
    """
    t, p = inference.t_tests(estimates, np.where(constant, np.nan, errors), df)
    columns = dict(zip(TIDY_COLUMNS, (terms, estimates, errors, t, p), strict=True))
    if quantile is not None:
        columns.update(
            zip(INTERVAL_COLUMNS, (estimates - quantile * errors, estimates + quantile * errors), strict=True)
        )
    return columns


def glance_row(solution: Solution, intercept: bool, nobs: int, log_weights: float) -> dict[str, float]:
    """The statistics of one fit."""
    df = nobs - solution.rank
    overall = inference.overall(solution, intercept, df)
    loglik = inference.log_likelihood(solution, nobs, log_weights)
    criteria = [k * (solution.rank + 1) - 2 * loglik for k in (2, math.log(nobs))]
    fit = overall.r_squared, overall.adj_r_squared, inference.sigma(solution, df)
    test = overall.f, overall.p_value, float(overall.f_df or math.nan)
    deviance = solution.residual_norm * solution.residual_norm
    return dict(zip(GLANCE_COLUMNS, (*fit, *test, loglik, *criteria, deviance, df, nobs), strict=True))
