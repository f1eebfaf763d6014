"""Tukey's comparisons: R's `print.TukeyHSD`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from regress.language.deparse import name_text
from regress.printer.arrays import matrix_text
from regress.printer.export import Table
from regress.printer.numbers import format_number, format_numbers
from regress.printer.rounding import Floats, rounded

HEADER = ("diff", "lwr", "upr", "p adj")
_TITLE = "Tukey multiple comparisons of means"
_DIGITS = 7


class Comparisons(NamedTuple):
    """One term's pairs of levels, and a column for each name in `HEADER`."""

    term: str
    pairs: Sequence[str]
    columns: Sequence[Floats]


def tukey_text(call: str, level: float, tables: Sequence[Comparisons]) -> str:
    sections = [f"  {_TITLE}\n    {_confidence(level)}", f"Fit: {call}"]
    sections += [f"${name_text(each.term)}\n{matrix_text(each.pairs, HEADER, _cells(each))}" for each in tables]
    return "\n\n".join(sections) + "\n"


def tukey_table(level: float, table: Comparisons) -> Table:
    rows = list(zip(table.pairs, *([cell.strip() for cell in column] for column in _cells(table)), strict=True))
    return Table(["", *HEADER], rows, notes=[_confidence(level)], caption=f"{_TITLE}: {table.term}")


def _confidence(level: float) -> str:
    return f"{format_number(100 * level)}% family-wise confidence level"


def _cells(table: Comparisons) -> list[list[str]]:
    *limits, p_values = ([value if value == value else None for value in column] for column in table.columns)
    return [format_numbers(column, _DIGITS) for column in (*limits, rounded(p_values, _DIGITS))]
