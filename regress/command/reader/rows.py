"""Telling observations from the other rows of a table: empty rows, units, notes and totals."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from regress.command.reader.dates import is_date
from regress.command.reader.header import Row
from regress.command.reader.numbers import MISSING, is_number
from regress.errors import RegressError, counted, listing, warn

_TOTAL = re.compile(
    r"((grand |sub-? ?)?totals?|sum|summe|gesamt|mean|average|avg|median|std\.? ?dev\.?|sd|min|max|count)( ?\(.*\))?:?",
    re.IGNORECASE,
)
_ALSO_NAMES = frozenset({"min", "max", "sd", "count"})  # one of these alone may be a person or a state
_NOTE = re.compile(r"[#*]++(?!\d)|```|(source|note)s?( \d+)? ?[:.]", re.IGNORECASE)


def _is_value(cell: str) -> bool:
    return is_number(cell) or is_date(cell)


@dataclass(frozen=True)
class Table:
    """A table's header, and which of its columns hold numbers or dates."""

    header: Row
    measured: tuple[int, ...]
    recurring: frozenset[tuple[int, str]]  # the positions and texts of cells that the first rows repeat

    @classmethod
    def of(cls, header: Row, body: Sequence[Row]) -> Table:
        measured = []
        recurring: set[tuple[int, str]] = set()
        for position in range(len(header)):
            cells = [row[position] for row in body[:50] if position < len(row) and row[position] not in MISSING]
            if 2 * sum(map(_is_value, cells)) > len(cells):
                measured.append(position)
            recurring.update((position, cell) for cell, count in Counter(cells).items() if count > 1)
        return cls(header, tuple(measured), frozenset(recurring))

    @cached_property
    def width(self) -> int:
        """The number of cells up to the last that has a name."""
        return max(position for position, cell in enumerate(self.header) if cell) + 1

    def _measurements(self, row: Row) -> list[str]:
        return [row[position] for position in self.measured if position < len(row) and row[position] not in MISSING]

    def is_units(self, row: Row) -> bool:
        """Whether the row below the header has only words or dashes where the others have numbers."""
        if set(row) <= {"", "-", "--", "–"}:
            return True
        cells = self._measurements(row)
        if any(map(_is_value, cells)) or self.recurring.intersection(enumerate(row)):
            return False
        # One word beside other cells may be a slip in an observation, such as ND for a number.
        words = [cell for cell in cells if not re.search(r"(?<![a-z^])\d", cell)]
        return bool(words) and (len(cells) > 1 or sum(cell not in MISSING for cell in row) == 1)

    def is_note(self, row: Row, label: str) -> bool:
        """Whether a row, whose first filled cell is `label`, is a footnote, a comment or a heading."""
        if label in MISSING or label[0].isdigit():
            return False
        if _NOTE.match(row[0]) and (0 in self.measured or len(row) != len(self.header)):
            return True
        if any(map(_is_value, self._measurements(row))):
            return False
        alone = self.is_alone(row) and (len(row) == 1 or row.index(label) in self.measured)
        return alone or bool(_NOTE.match(label) and self.measured)

    def is_alone(self, row: Row) -> bool:
        """Whether a row of a table with several columns has one cell filled."""
        return self.width > 1 and len(row) - row.count("") == 1

    def require_width(self, row: Row, line: int) -> None:
        if len(row) < self.width or any(row[len(self.header) :]):
            advice = (
                "Leave an empty cell or NA for each missing value."
                if len(row) < self.width
                else "Put quotes round any value that holds the separator, or give --sep or --skip."
            )
            raise RegressError(
                f"line {line} has {counted(len(row), 'cell')} where the header has {len(self.header)}, "
                f"so its values may be in the wrong columns. {advice}"
            )


class _Labelled(NamedTuple):
    position: int
    line: int
    label: str


def stray_rows(table: Table, rows: Iterable[tuple[int, int, Row]], where: str) -> set[int]:
    """The positions of the rows that are no observations. Each of `rows` comes after its position and its line."""
    silent: set[int] = set()
    notes: list[_Labelled] = []
    doubtful: list[_Labelled] = []  # totals and remarks, unless they stand among the observations
    first = last = -1  # the positions of the outermost observations
    names = list(filter(None, table.header))
    for position, line, row in rows:
        label = next(filter(None, row), "")
        if not label or (label == names[0] and list(filter(None, row)) == names):
            silent.add(position)
        elif table.is_note(row, label) or (first < 0 and table.is_units(row)):
            notes.append(_Labelled(position, line, label))
        else:
            table.require_width(row, line)
            if _TOTAL.fullmatch(label) or (position - 1 in silent and table.is_alone(row) and not _is_value(label)):
                doubtful.append(_Labelled(position, line, label))
            else:
                first, last = position if first < 0 else first, position
    margins = _margins(doubtful, first, last, table) if first >= 0 else []
    _report(sorted(notes + margins), [row.label for row in doubtful if row not in margins], where)
    return silent.union(row.position for row in notes + margins)


def _margins(doubtful: list[_Labelled], first: int, last: int, table: Table) -> list[_Labelled]:
    """Those above or below all observations. A label that occurs twice is a level."""
    counts = Counter(row.label for row in doubtful)
    margins = [row for row in doubtful if counts[row.label] == 1 and not first < row.position < last]
    names = [row for row in margins if row.label.lower() in _ALSO_NAMES]
    return [row for row in margins if [row] != names or 0 in table.measured]


def _report(left_out: list[_Labelled], labels_kept: list[str], where: str) -> None:
    if left_out:
        lines = listing([f"{row.line} ({row.label[:30]!r})" for row in left_out])
        warn(f"left out what is not data in {where}: line{'s' * (len(left_out) > 1)} {lines}.")
    if totals := [label for label in labels_kept if "total" in label.lower()]:
        warn(f"rows labelled {totals[0]!r} among the data of {where} were kept. If they are sums, use --subset.")


def without_sums(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame without a first or last row that is the sum of the others, whatever its label."""
    numbers = [frame[name].to_numpy(float, na_value=0.0) for name in frame.select_dtypes("number")]
    for edge, rest in ((-1, slice(-1)), (0, slice(1, None))) if len(frame) > 5 else ():
        filled = [column for column in numbers if column[edge] and np.isfinite(column[edge])]
        if filled and all(_is_sum(column[edge], column[rest], alone=len(filled) == 1) for column in filled):
            warn(f"left out the {'last' if edge else 'first'} row, which is the sum of the others.")
            return frame.iloc[rest]
    return frame


def _is_sum(value: float, others: np.ndarray, alone: bool) -> bool:
    """Small counts, or values of both signs, can add up by chance, so one column alone must show more."""
    with np.errstate(all="ignore"):
        if not abs(others.sum() - value) <= 1e-9 * abs(value):
            return False
    return bool(np.count_nonzero(others) > 8 and others.min() >= 0 if alone else np.count_nonzero(others) > 4)
