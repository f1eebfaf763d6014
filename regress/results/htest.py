"""The result of one hypothesis test: R's class `htest`."""

from __future__ import annotations

from collections.abc import Mapping

import pandas as pd

from regress.printer.export import Table
from regress.printer.htest import HTestFigures, htest_table, htest_text
from regress.results.report import Report


class HTest(Report):
    """A test's `statistic`, its `parameters` (such as degrees of freedom) and its `p_value`.

    >>> HTest("Breusch-Pagan test", "m", "BP", 3.2149, {"df": 1}, 0.07297).to_frame()
                            BP   df  p-value
    Breusch-Pagan test  3.2149  1.0  0.07297
    """

    def __init__(
        self,
        method: str,
        data_name: str,
        statistic_name: str,
        statistic: float,
        parameters: Mapping[str, float],
        p_value: float,
        alternative: str | None = None,
    ) -> None:
        self.statistic = float(statistic)
        self.parameters = dict(parameters)
        self.p_value = float(p_value)
        self._figures = HTestFigures(method, data_name, statistic_name, statistic, parameters, p_value, alternative)

    def to_frame(self) -> pd.DataFrame:
        """One row, named after the test: the statistic, the parameters and the p-value."""
        row = {self._figures.statistic_name: self.statistic, **self.parameters, "p-value": self.p_value}
        return pd.DataFrame(row, index=[self._figures.method], dtype=float)

    def _text(self) -> str:
        return htest_text(self._figures)

    def _tables(self) -> list[Table]:
        return [htest_table(self._figures)]
