"""The result of one hypothesis test: R's `print.htest`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from regress.printer.export import Table
from regress.printer.numbers import format_number, format_numbers, format_p_value
from regress.printer.strings import wrapped

# R wraps prose at nine tenths of the console's 80 columns.
_WIDTH = 72


class HTestFigures(NamedTuple):
    """Everything that a test shows."""

    method: str
    data_name: str
    statistic_name: str
    statistic: float
    parameters: Mapping[str, float]
    p_value: float
    alternative: str | None


def htest_text(test: HTestFigures) -> str:
    """The title, the data, the figures and the alternative."""
    figures = [f"{name} {cell}" if cell.startswith("<") else f"{name} = {cell}" for name, cell in _cells(test)]
    title = ["\t" + line for line in wrapped(test.method, _WIDTH)]
    body = [f"data:  {test.data_name}", *wrapped(", ".join(figures), _WIDTH), *_alternative(test)]
    return "\n".join(["", *title, "", *body, ""])


def htest_table(test: HTestFigures) -> Table:
    """The figures as one row."""
    header, row = zip(*_cells(test), strict=True)
    notes = [f"data: {test.data_name}", *_alternative(test)]
    return Table(header, [row], notes=notes, caption=test.method, align="r" * len(row))


def _cells(test: HTestFigures) -> list[tuple[str, str]]:
    return [
        (test.statistic_name, format_number(test.statistic, 5)),
        *zip(test.parameters, format_numbers(list(test.parameters.values()), 5), strict=True),
        ("p-value", format_p_value(test.p_value, 4)),
    ]


def _alternative(test: HTestFigures) -> list[str]:
    return [f"alternative hypothesis: {test.alternative}"] if test.alternative else []
