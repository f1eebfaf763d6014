"""The result of `summary()`, for one response or several."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cached_property

import pandas as pd

from regress.errors import UnknownKeyError, listing
from regress.printer.coefficients import HEADER
from regress.printer.export import Table
from regress.printer.style import Style
from regress.printer.summary import SummaryFigures, summary_table, summary_text
from regress.results.report import Report


class Summary(Report):
    """R's `summary.lm`: the coefficient table and the statistics of the fit.

    >>> summary = fit("dist ~ speed", cars).summary()
    >>> round(summary.r_squared, 4), round(float(summary.coefficients.loc["speed", "t value"]), 3)
    (0.6511, 9.464)
    """

    def __init__(self, figures: SummaryFigures, style: Style) -> None:
        self._figures = figures
        self._style = style

    @cached_property
    def coefficients(self) -> pd.DataFrame:
        """Estimates, standard errors, t values and p-values, without the aliased coefficients."""
        return self.to_frame()

    @property
    def r_squared(self) -> float:
        """The share of the variation that the model explains: R's `r.squared`."""
        return self._figures.r_squared

    @property
    def adj_r_squared(self) -> float:
        """R² adjusted for the number of coefficients: R's `adj.r.squared`."""
        return self._figures.adj_r_squared

    @property
    def sigma(self) -> float:
        """The residual standard error."""
        return self._figures.sigma

    @cached_property
    def fstatistic(self) -> pd.Series | None:
        """The overall F as `value`, `numdf` and `dendf`; None for a model without predictors."""
        fstatistic = self._figures.fstatistic
        return None if fstatistic is None else pd.Series(fstatistic, ["value", "numdf", "dendf"], dtype=float)

    @cached_property
    def correlation(self) -> pd.DataFrame | None:
        """The correlations of the estimates; None unless the summary was made with `correlation=True`."""
        if self._figures.correlation is None:
            return None
        names = self._figures.estimated_names
        return pd.DataFrame(self._figures.correlation, index=names, columns=names, dtype=float)

    def to_frame(self) -> pd.DataFrame:
        """The coefficient table: R's `coef(summary(m))`."""
        columns = dict(zip(HEADER, self._figures.columns, strict=True))
        return pd.DataFrame(columns, index=self._figures.estimated_names, dtype=float)

    def _text(self) -> str:
        return summary_text(self._figures, self._style)

    def _tables(self, caption: str = "") -> list[Table]:
        return [summary_table(self._figures, self._style, caption)]


class Summaries(Report, Mapping[str, Summary]):
    """R's `summary.mlm`: a `Summary` for each response, by its name.

    >>> round(fit("cbind(mpg, hp) ~ wt", mtcars).summary()["mpg"].sigma, 3)
    3.046
    """

    def __init__(self, summaries: Mapping[str, Summary]) -> None:
        self._summaries = dict(summaries)

    def __getitem__(self, response: str) -> Summary:
        if response not in self._summaries:
            raise UnknownKeyError(f"no response {response!r}. The responses are {listing(list(self))}.")
        return self._summaries[response]

    def __iter__(self) -> Iterator[str]:
        return iter(self._summaries)

    def __len__(self) -> int:
        return len(self._summaries)

    def to_frame(self) -> pd.DataFrame:
        """The coefficient tables, stacked, with the response as the outer level of the index."""
        return pd.concat({name: summary.to_frame() for name, summary in self.items()}, names=["response", "term"])

    def _text(self) -> str:
        return "\n".join(f"Response {name} :\n{summary}\n" for name, summary in self.items())

    def _tables(self) -> list[Table]:
        return [table for name, summary in self.items() for table in summary._tables(f"Response {name}")]
