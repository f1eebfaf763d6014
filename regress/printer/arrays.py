"""Vectors, matrices and data frames as R prints them, wrapped at the console's width.

A matrix or a frame is given as its columns.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from regress.printer.numbers import format_numbers
from regress.printer.rounding import Numbers
from regress.printer.strings import justified


def vector_text(names: Sequence[str], cells: Sequence[str], width: int = 80, gap: int = 1) -> str:
    """A named vector of formatted cells: names over values, as many to a line as fit."""
    padded, cell_width = justified([*names, *cells], right=True)
    count, space = len(names), " " * gap
    step = max(1, width // (cell_width + gap))
    lines = []
    for start in range(0, count, step):
        stop = min(start + step, count)
        lines.append(space.join(padded[start:stop]) + space)
        lines.append(space.join(padded[count + start : count + stop]) + space)
    return "\n".join(lines)


def matrix_text(
    rows: Sequence[str],
    header: Sequence[str],
    columns: Sequence[Sequence[str]],
    width: int = 80,
    *,
    right: bool = True,
    gap: int = 1,
) -> str:
    """A matrix of formatted cells: R's `print(x, quote=FALSE, right=, print.gap=)`.

    Columns that don't fit go into further blocks, each with the row names again.
    """
    labels, label_width = justified(["", *rows], right=False)
    blocks = [[labels]]
    used = label_width
    for name, column in zip(header, columns, strict=True):
        cells, cell_width = justified([name, *column], right)
        used += gap + cell_width
        if used >= width and len(blocks[-1]) > 1:
            blocks.append([labels])
            used = label_width + gap + cell_width
        blocks[-1].append(cells)
    join = (" " * gap).join
    return "\n".join(["\n".join(map(join, zip(*block, strict=True))) for block in blocks])


def numeric_matrix_text(
    rows: Sequence[str], header: Sequence[str], columns: Sequence[Numbers], digits: int = 7, width: int = 80
) -> str:
    """R's `print` of a numeric matrix, in which each column has its own notation.

    >>> print(numeric_matrix_text(["a", "b"], ["diff", "p adj"], [[1.5, -20.0], [1e-9, None]]))
       diff p adj
    a   1.5 1e-09
    b -20.0    NA
    """
    return matrix_text(rows, header, [format_numbers(column, digits) for column in columns], width)


def frame_text(
    rows: Sequence[str], header: Sequence[str], columns: Sequence[Sequence[Any]], digits: int = 7, width: int = 80
) -> str:
    """R's `print` of a data frame with at least one row.

    >>> print(frame_text(["1", "2"], ["n", "inf", "hat"], [[100000, 2], ["*", ""], [0.25, 0.5]]))
           n inf  hat
    1 100000   * 0.25
    2      2     0.50
    """
    return matrix_text(rows, header, [format_column(column, digits) for column in columns], width)


def format_column(column: Sequence[Any], digits: int = 7) -> list[str]:
    """The cells of one column of a data frame: text, booleans, integers or floats, with `None` for NA."""
    present = [value for value in column if value is not None]
    if present and all(isinstance(value, str) for value in present):
        return ["<NA>" if value is None else value for value in column]
    if all(isinstance(value, int) for value in present):
        return ["NA" if value is None else str(value).upper() for value in column]
    return format_numbers(column, digits)
