"""Tidy tables, with the columns of R's broom."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from regress.arrays import Array
from regress.core import inference, influence
from regress.core.tidy import glance_row, tidy_columns
from regress.data.caller import Caller
from regress.data.columns import as_python
from regress.data.tables import as_table
from regress.dispatch import is_lazy, lazily_augmented
from regress.errors import RegressError, flag, probability
from regress.estimation.source import checked_env
from regress.language.evaluator import evaluate
from regress.language.memory import Memory
from regress.language.tree import Name
from regress.language.values import Numbers, Value
from regress.model.diagnostics import Diagnostics
from regress.model.foreign_names import naming_our_keywords
from regress.model.robust import Vcov
from regress.model.summary import Summarising


class Tidying(Summarising, Diagnostics):
    def tidy(self, conf_int: bool = False, conf_level: float = 0.95, vcov: Vcov = None) -> pd.DataFrame:
        """A row for each coefficient, with NaN for an aliased one. R's `broom::tidy(m)`.

        `vcov` is a covariance matrix, or a name such as "HC3", to take the standard errors from.

        >>> fit("dist ~ speed", cars).tidy(conf_int=True).round(2)
                  term  estimate  std.error  statistic  p.value  conf.low  conf.high
        0  (Intercept)    -17.58       6.76      -2.60     0.01    -31.17      -3.99
        1        speed      3.93       0.42       9.46     0.00      3.10       4.77
        """
        level, df = probability("conf_level", conf_level), self.df_residual
        quantile = inference.t_quantile(level, df) if flag("conf_int", conf_int) else None
        estimates, errors = self._by_column(self._solution.estimates), self._by_column(self._standard_errors(vcov))
        columns = tidy_columns(self._design.names, estimates, errors, df, quantile, self._is_constant)
        return pd.DataFrame(columns, copy=False)

    def glance(self) -> pd.DataFrame:
        """One row with the statistics of the fit. R's `broom::glance(m)`.

        >>> fit("dist ~ speed", cars).glance()[["r.squared", "sigma", "AIC", "nobs"]].round(3)
           r.squared  sigma      AIC  nobs
        0      0.651  15.38  419.157    50
        """
        row = glance_row(self._solution, self._terms.intercept, self.nobs, self._observations.log_weights)
        return pd.DataFrame({name: np.array([value]) for name, value in row.items()}, copy=False)

    @naming_our_keywords
    @np.errstate(all="ignore")
    def augment(
        self, new: Any = None, se_fit: bool = False, interval: str | None = None, conf_level: float = 0.95
    ) -> pd.DataFrame:
        """The model's variables, with each row's fitted value, residual and influence. R's `broom::augment(m)`.

        With `new`, it is that table with `.fitted`, and `.resid` if it has the response. `se_fit` adds `.se.fit`,
        and `interval` ("confidence" or "prediction") adds `.lower` and `.upper`. The index is that of the data.

        >>> fit("dist ~ speed", cars).augment().head(2).round(2)
           dist  speed  .fitted  .resid  .hat  .sigma  .cooksd  .std.resid
        0     2      4    -1.85    3.85  0.11   15.53     0.00        0.27
        1    10      4    -1.85   11.85  0.11   15.43     0.04        0.82
        """
        if is_lazy(self._fit, new):
            return lazily_augmented(
                self._fit, self._stand_in(), new, {"se_fit": se_fit, "interval": interval, "conf_level": conf_level}
            )
        predicted = self.predict(new, interval, probability("conf_level", conf_level), se_fit)
        fit = predicted["fit"] if se_fit else predicted
        added = dict(zip((".fitted", ".lower", ".upper"), np.atleast_2d(np.array(fit).T), strict=False))
        if se_fit:
            added[".se.fit"] = predicted["se.fit"].to_numpy(copy=True)
        if new is not None:
            return self._new_augmented(new, added, fit.index)
        return pd.DataFrame(self._variables() | added | self._influence_columns(), fit.index, copy=False)

    def _influence_columns(self) -> dict[str, Array]:
        """A row of weight zero, or an incomplete one, has no leverage, and σ is the same without it."""
        observations, scaled, hat = self._observations, self._scaled, self._leverage
        standardized = influence.standardized(scaled, hat)
        sigma = self.sigma * influence.deleted_sigma(scaled, hat, self.df_residual)
        if observations.nobs < observations.count:
            standardized[observations.weights == 0], sigma[observations.weights == 0] = np.nan, self.sigma
        return {
            ".resid": self._padded(self._residuals.copy()),
            ".hat": self._padded(hat.copy(), 0.0),
            ".sigma": self._padded(sigma, self.sigma),
            ".cooksd": self._padded(influence.cooks_distance(scaled, hat, self.rank)),
            ".std.resid": self._padded(standardized),
        }

    def _padded(self, column: Any, fill: float | None = None) -> Any:
        """With the incomplete rows put back, if the fit asked for that."""
        complete = self._observations.frame.complete
        if complete is None or not self._observations.padded:
            return column
        places = np.where(complete, np.cumsum(complete) - 1, -1)
        return pd.api.extensions.take(column, places, allow_fill=True, fill_value=fill)

    def _variables(self) -> dict[str, Any]:
        """R's model frame. A variable that is a column of the user's DataFrame keeps its type."""
        frame, table, terms = self._observations.frame, self._fit.source.table, self._terms
        positions = frame.selected if self._observations.padded else frame.positions()
        columns: dict[str, Any] = {}
        for node, name, value in zip(terms.variables, terms.names, frame.values, strict=True):
            if isinstance(node, Name) and table is not None and table.framed and node.name in table.names:
                column = table.column(table.names.index(node.name))
                own = column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array
                columns[node.name] = own.copy() if positions is None else own.take(positions)
            else:
                columns |= {label: self._padded(each) for label, each in _flattened(name, value).items()}
        if frame.weights is not None:
            columns["(weights)"] = self._padded(frame.weights.copy())
        if self._fit.request.rows.offset is not None and frame.offset is not None:
            in_formula = sum(np.ravel(as_python(frame.values[at])) for at in terms.offsets)
            columns["(offset)"] = self._padded(frame.offset - in_formula)
        return columns

    def _new_augmented(self, new: Any, added: dict[str, Array], index: pd.Index) -> pd.DataFrame:
        table = as_table(new, "new")
        workspace = self._fit.source.for_new(table, "the new data", checked_env({}, Caller()))
        try:
            response = evaluate(self._terms.variables[0], workspace, Memory(self._fit.facts))
        except RegressError:
            response = None
        if isinstance(response, Numbers) and response.values.size == len(index):
            added[".resid"] = response.values.ravel() - added[".fitted"]
        if isinstance(new, pd.DataFrame):
            return new.assign(**added)
        try:
            return pd.DataFrame({name: table.column(at) for at, name in enumerate(table.names)} | added, index)
        except ValueError:
            raise RegressError("augment needs new data whose columns are vectors of one length.") from None


def _flattened(name: str, value: Value) -> dict[str, Any]:
    """A variable as a column, or a matrix as several, which are named as R prints them."""
    if not isinstance(value, Numbers) or value.values.ndim == 1:
        column = as_python(value)
        return {name: np.array([column]) if np.isscalar(column) else column}
    suffixes = value.names or range(1, value.values.shape[1] + 1)
    labels = [name] if len(suffixes) == 1 else [f"{name}.{each}" for each in suffixes]
    return dict(zip(labels, value.values.T.copy(), strict=True))
