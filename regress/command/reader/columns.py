"""From the text of a column to numbers, dates, logicals or levels.

What a column holds is learnt once, and can then be applied to any block of its rows.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from regress.command.reader.dates import is_date, order_of, read_dates
from regress.command.reader.numbers import MISSING, Notation, is_number, read_numbers
from regress.command.reader.request import Request
from regress.errors import RegressError

_LOGICAL = {"true": True, "false": False, "t": True, "f": False}
_FEW = 10  # more distinct numbers than this are measurements, not the levels of a factor
_SAMPLE = 2000


@dataclass(frozen=True)
class Kind:
    """What a column holds, with its decimal mark or its order of day and month."""

    name: str  # "number", "date", "logical" or "text"
    spelling: str = ""


def typed(column: pd.Series, notation: Notation, request: Request) -> pd.Series:
    """A whole column as what it holds. Whole numbers become integers, as in R."""
    if column.dtype != float:
        cells = Cells(column)
        try:
            column = cells.read(cells.kind(notation, request))
        except RegressError:
            if column.name not in request.factors:
                raise
            column = cells.read(Kind("text"))
    if column.dtype == float and _is_whole(column.to_numpy()[:100]) and _is_whole(column.to_numpy()):
        return column.astype("Int64" if column.hasnans else "int64")
    return column


def _is_whole(numbers: np.ndarray) -> bool:
    return not ((np.trunc(numbers) != numbers) & ~np.isnan(numbers)).any() and not (np.abs(numbers) >= 2**31).any()


class Cells:
    """A column of text. Work is done once for each distinct value."""

    def __init__(self, column: pd.Series) -> None:
        self.column = column
        self.codes, distinct = pd.factorize(column)
        self.values = [unicodedata.normalize("NFC", value.strip()) for value in distinct.tolist()]

    def kind(self, notation: Notation, request: Request) -> Kind:
        values = [value for value in self.values if value not in MISSING]
        sample = values[:: len(values) // _SAMPLE + 1]
        with self._named():
            if not values:
                return Kind("number", notation.decimal)
            if all(value.lower() in _LOGICAL for value in values):
                return Kind("logical")
            if self._mostly(is_number, sample) and not all(value.startswith("(") for value in sample):
                return Kind("number", notation.decimal_of(values))
            if self._mostly(is_date, sample):
                return Kind("date", request.dates or order_of(values))
            if self.column.name not in request.factors:
                self._refuse_measurements(values, sample)
        return Kind("text")

    def _mostly(self, test: Callable[[str], bool], sample: list[str]) -> bool:
        """Whether cells that fail the test are slips. In 1, 2, 3+ or None, 10, 20 they recur, and are levels."""
        others = {value for value in sample if not test(value)}
        passed = len(sample) - len(others)
        if not others or passed <= len(others):
            return not others
        counts = np.bincount(self.codes + 1)[1:]
        return passed > _FEW or any(n == 1 for value, n in zip(self.values, counts, strict=True) if value in others)

    def _refuse_measurements(self, values: list[str], sample: list[str]) -> None:
        """12.5 kg, 1:23:45 or 15 janv. 2024, different in most rows, are not meant as levels."""
        numeric = [value for value in sample if re.match(r"\W?\d|[A-Z]{0,3}[$ ]\d+[.,]\d", value)]
        if len(values) > max(_FEW, len(self.codes) / 2) and len(numeric) > 0.9 * len(sample):
            raise RegressError(
                f"values such as {numeric[0]!r} look like measurements, but are neither plain numbers nor whole dates. "
                f"Rewrite them{self._or_factor()}"
            )

    def read(self, kind: Kind) -> pd.Series:
        """The column as that kind. Any cell that is neither of the kind nor missing is an error."""
        missing = {"", "NA"} if kind.name == "text" else MISSING
        if kind.name != "text" and len(self.values) > _FEW + 1:
            missing = MISSING | {"None"}
        present = np.array([value not in missing for value in self.values] + [False])  # the last is for code -1
        values = [value for value in self.values if value not in missing]
        with self._named():
            parsed = _parse(values, kind)
            if (unread := pd.isna(parsed)).any():
                value = values[unread.argmax()]
                row = (self.codes == self.values.index(value)).argmax() + 1
                raise RegressError(
                    f"{value!r} in row {row} is not a {kind.name} like the others. "
                    f"Correct it or empty the cell{self._or_factor()}"
                )
        positions = np.where(present, present.cumsum() - 1, -1)[self.codes]
        cells = pd.api.extensions.take(parsed, positions, allow_fill=True)
        return pd.Series(cells, index=self.column.index, name=self.column.name, dtype=parsed.dtype)

    def _or_factor(self) -> str:
        name = str(self.column.name)
        written = name if name.replace(".", "_").isidentifier() else f"`{name}`"
        return f", or write factor({written}) if the values are levels."

    @contextmanager
    def _named(self) -> Iterator[None]:
        try:
            yield
        except RegressError as error:
            raise RegressError(f"in column {self.column.name!r}, {error}") from None


def _parse(values: Sequence[str], kind: Kind) -> Any:
    if kind.name == "number":
        return np.array(read_numbers(values, kind.spelling), dtype=float)
    if kind.name == "date":
        return read_dates(values, kind.spelling).as_unit("us").to_numpy()
    if kind.name == "logical":
        return pd.array([_LOGICAL.get(value.lower()) for value in values], dtype="boolean")
    return np.array(values, dtype=object)
