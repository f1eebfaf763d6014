"""The result of `tukey_hsd()`."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from regress.printer.export import Table
from regress.printer.tukey import HEADER, Comparisons, tukey_table, tukey_text
from regress.results.report import Report


class TukeyHSD(Report):
    """The differences between each pair of levels, with simultaneous limits and adjusted p-values.

    >>> fit("breaks ~ wool + tension", warpbreaks).tukey_hsd().to_frame().loc["wool", "B-A"].round(3).tolist()
    [-5.778, -12.128, 0.573, 0.074]
    """

    def __init__(self, call: str, level: float, tables: Sequence[Comparisons]) -> None:
        self._call, self._level, self._comparisons = call, level, tables

    def to_frame(self) -> pd.DataFrame:
        """A row for each pair. If several terms were compared, the term is the outer level of the index."""
        frames = {each.term: pd.DataFrame(np.array(each.columns).T, each.pairs, HEADER) for each in self._comparisons}
        return pd.concat(frames, names=["term", "pair"]) if len(frames) > 1 else frames.popitem()[1]

    def _text(self) -> str:
        return tukey_text(self._call, self._level, self._comparisons)

    def _tables(self) -> list[Table]:
        return [tukey_table(self._level, each) for each in self._comparisons]
