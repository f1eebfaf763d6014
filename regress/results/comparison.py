"""The result of `compare`."""

from __future__ import annotations

import pandas as pd

from regress.printer.comparison import ComparisonFigures, comparison_table, comparison_text
from regress.printer.export import Table
from regress.results.report import Report

_STATISTICS = {"N": "nobs", "R²": "r_squared", "Adjusted R²": "adj_r_squared", "σ": "sigma", "F": "f"}


class Comparison(Report):
    """Models side by side, like a table from R's `stargazer` or `modelsummary`.

    >>> from regress import compare
    >>> "37.285" in compare(fit("mpg ~ wt", mtcars)).to_latex()
    True
    """

    def __init__(self, figures: ComparisonFigures) -> None:
        self._figures = figures

    def to_frame(self) -> pd.DataFrame:
        """The numbers, unrounded: a column for each model, and a row for each `term` and `statistic`.

        The statistics of the whole fit come last, under the term "Model".

        >>> from regress import compare
        >>> table = compare(fit("mpg ~ wt", mtcars), fit("mpg ~ wt + hp", mtcars)).to_frame()
        >>> table.loc["wt", "Estimate"].round(3).tolist(), table.loc["Model", "N"].tolist()
        ([-5.344, -3.878], [32.0, 32.0])
        """
        figures, columns = self._figures, self._figures.columns
        statistics = ["Estimate", "Std. Error", "Pr(>|t|)", *([] if figures.level is None else ["lwr", "upr"])]
        keys: list[tuple[str, str]] = []
        rows: list[tuple[float | None, ...]] = []
        for row, label in enumerate(figures.labels):
            estimates = [column.estimates.get(row) for column in columns]
            cells = [(*each[:3], *each.limits) if each else [None] * len(statistics) for each in estimates]
            keys += [(label, statistic) for statistic in statistics]
            rows += zip(*cells, strict=True)
        keys += [("Model", statistic) for statistic in _STATISTICS]
        rows += [tuple(getattr(column, field) for column in columns) for field in _STATISTICS.values()]
        index = pd.MultiIndex.from_tuples(keys, names=["term", "statistic"])
        return pd.DataFrame(rows, index, [column.name for column in columns], dtype=float)

    def _text(self) -> str:
        return comparison_text(self._figures)

    def _tables(self) -> list[Table]:
        return [comparison_table(self._figures)]
