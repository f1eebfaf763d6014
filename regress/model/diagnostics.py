"""Leverage, scaled residuals and influence. As in R, rows of weight zero are left out."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np
import pandas as pd

from regress.arrays import Array
from regress.core import influence
from regress.core.adjustment import adjusting
from regress.errors import choice
from regress.model.prediction import Prediction


class Diagnostics(Prediction):
    def hatvalues(self) -> pd.Series:
        """Each row's leverage: the weight of its own response in its fitted value. R's `hatvalues(m)`.

        >>> round(float(fit("mpg ~ wt + hp", mtcars).hatvalues().sum()), 10)
        3.0
        """
        return self._observations.labelled(self._leverage.copy(), weighted_only=True, fill=0)

    @np.errstate(all="ignore")
    def rstandard(self, type: str = "sd.1") -> pd.Series:
        """The residuals over their standard errors, r / (σ √(1 - h)). R's `rstandard(m)`.

        `type="response"` gives r / √(1 - h), whose variance is σ², and `type="predictive"` gives r / (1 - h),
        the error in predicting each row from the others.

        >>> round(float(fit("mpg ~ wt", mtcars).rstandard()["Fiat 128"]), 4)
        2.3349
        """
        type = choice("type", type, ("sd.1", "predictive", "response"))
        residuals = self._scaled if type == "sd.1" else self._observations.rooted(self._residuals)
        if type == "predictive":
            return self._by_row(residuals / influence.slack(self._leverage))
        return self._by_row(influence.standardized(residuals, self._leverage))

    @np.errstate(all="ignore")
    def rstudent(self) -> pd.Series:
        """Like `rstandard`, with σ estimated without the row. R's `rstudent(m)`.

        >>> round(float(fit("mpg ~ wt", mtcars).rstudent()["Fiat 128"]), 4)
        2.5378
        """
        if not self.rank:
            return self.rstandard()
        return self._by_row(influence.studentized(self._scaled, self._leverage, self.df_residual))

    @np.errstate(all="ignore")
    def cooks_distance(self) -> pd.Series:
        """How far all the estimates move without each row. R's `cooks.distance(m)`.

        >>> fit("mpg ~ wt", mtcars).cooks_distance().idxmax()
        'Chrysler Imperial'
        """
        return self._by_row(influence.cooks_distance(self._scaled, self._leverage, self.rank))

    @np.errstate(all="ignore")
    def dffits(self) -> pd.Series:
        """How far each row's fitted value moves without it, in standard errors. R's `dffits(m)`.

        >>> round(float(fit("mpg ~ wt", mtcars).dffits().max()), 3)
        1.105
        """
        return self._by_row(influence.dffits(self._scaled, self._leverage, self.df_residual))

    @np.errstate(all="ignore")
    def covratio(self) -> pd.Series:
        """The determinant of the estimates' covariance without each row, over that with it. R's `covratio(m)`.

        >>> round(float(fit("mpg ~ wt", mtcars).covratio().min()), 3)
        0.767
        """
        return self._by_row(influence.covratio(self._scaled, self._leverage, self.df_residual, self.rank))

    def dfbeta(self) -> pd.DataFrame:
        """Each estimate minus what it would be without each row. R's `dfbeta(m)`.

        >>> round(float(fit("mpg ~ wt", mtcars).dfbeta().loc["Chrysler Imperial", "wt"]), 4)
        0.5254
        """
        changes = self._observations.rows.collect(partial(influence.dfbeta, self._solution), self.rank)
        return self._observations.labelled(changes, self._kept_names, weighted_only=True, fill=0)

    def dfbetas(self) -> pd.DataFrame:
        """`dfbeta` in standard errors. R's `dfbetas(m)`.

        >>> round(float(fit("mpg ~ wt", mtcars).dfbetas().loc["Chrysler Imperial", "wt"]), 4)
        1.0065
        """
        work = partial(influence.dfbetas, self._solution, self.sigma, self.df_residual)
        changes = self._observations.rows.collect(work, self.rank)
        return self._observations.labelled(changes, self._kept_names, weighted_only=True, fill=0)

    def partial_residuals(self) -> pd.DataFrame:
        """The residuals plus each term's share of the fit. R's `residuals(m, type = "partial")`.

        >>> list(fit("mpg ~ wt + factor(cyl)", mtcars).partial_residuals().columns)
        ['wt', 'factor(cyl)']
        """
        shares = self._by_term(self._observations, with_errors=False)[0]
        return self._observations.labelled(shares + self._residuals, self._terms.labels)

    def adjusted(self, terms: str | Sequence[str]) -> pd.DataFrame:
        """The columns of these terms, then the response, each as its residual from all the other terms.

        Regressing the last column on the others, with the model's weights and no intercept, gives the model's own
        coefficients and residuals (Frisch, Waugh and Lovell). In R, each column is `resid(lm(x ~ others))`.

        >>> part = fit("mpg ~ wt + hp", mtcars).adjusted("wt")
        >>> round(float(fit("mpg ~ 0 + wt", part).coefficients["wt"]), 4)
        -3.8778
        """
        columns = [column for term in self._find_terms(terms) for column in self._design.spans[term]]
        combinations = adjusting(self._solution, columns)
        remainders = self._observations.rows.collect(lambda block: block.times(combinations), len(combinations))
        return self._observations.labelled(
            remainders, [*(self._design.names[each] for each in columns), self._terms.response]
        )

    @cached_property
    def _scaled(self) -> Array:
        """The weighted residuals, in units of σ."""
        with np.errstate(all="ignore"):
            return self._observations.rooted(self._residuals) / self.sigma

    def _by_row(self, values: Array) -> pd.Series:
        return self._observations.labelled(values, weighted_only=True)
