"""Tables of R's class `anova`: from `anova`, `drop1`, `add1`, `step` and linear hypotheses."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import pandas as pd

from regress.printer.anova import anova_table, anova_text
from regress.printer.export import Table
from regress.printer.rounding import Floats
from regress.printer.style import DEFAULT, Style
from regress.results.report import Report


class Anova(Report):
    """An analysis of variance table under its heading. A cell that R leaves blank is given as `None`.

    >>> Anova(["Response: y"], ["x", "Residuals"], {"Df": [1, 8], "F value": [2.5, None]}).to_frame()
                Df  F value
    x          1.0      2.5
    Residuals  8.0      NaN
    """

    def __init__(
        self, heading: Sequence[str], rows: Sequence[str], columns: Mapping[str, Floats], style: Style = DEFAULT
    ) -> None:
        self._heading = heading
        self._rows = rows
        self._columns = columns
        self._style = style

    def to_frame(self) -> pd.DataFrame:
        """The table with R's labels, and NaN in the blank cells."""
        return pd.DataFrame(dict(self._columns), index=list(self._rows), dtype=float)

    def _text(self) -> str:
        return anova_text(self._heading, self._rows, self._columns, self._style)

    def _tables(self) -> list[Table]:
        return [anova_table(self._heading, self._rows, self._columns, self._style)]
