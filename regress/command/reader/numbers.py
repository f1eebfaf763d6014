"""Numbers as people write them: 1,234.5 or 1.234,5, $12, 5%, (3.2)."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from regress.errors import RegressError

# Missing among numbers, dates or logicals. Among text only the first two are, as in R.
_WORDS = "n/a n.a. n.a nan null missing <na> nat #n/a #na #div/0! #value! #ref! #num! #name? #null!"
MISSING = frozenset(
    {"", "NA", "na", "Na", "NaN", "NaT", ".", "..", "-", "--", "–", "—", "?", "\\N"}
    | {spelling(word) for word in _WORDS.split() for spelling in (str.lower, str.upper, str.capitalize)}
)

_OTHER = {".": ",", ",": "."}
_PLAIN = {mark: re.compile(rf"[-+]?([0-9]+[{mark}]?[0-9]*|[{mark}][0-9]+)([eE][-+]?[0-9]+)?") for mark in ".,"}
# Groups of two digits are Indian: 12,34,567.
_GROUPED = {
    mark: re.compile(rf"[1-9]\d{{0,2}}([{other} '’])(\d{{2,3}}\1)*\d{{3}}([{mark}]\d*)?")
    for mark, other in _OTHER.items()
}
_SIGNED = re.compile(r"([-+]?) ?[$€£¥₹]? ?(-?)([\d.,].*?) ?[$€£¥₹%]?(-?)")
_INFINITE = re.compile(r"[-+]?inf(inity)?", re.IGNORECASE)


def number(cell: str, decimal: str) -> float | None:
    """The cell's value if its decimal mark is `decimal`, or None if it is no such number."""
    if grouped := _GROUPED[decimal].fullmatch(cell):
        return float(cell.replace(grouped[1], "").replace(",", "."))
    if _PLAIN[decimal].fullmatch(cell) or _INFINITE.fullmatch(cell):
        return float(cell.replace(",", "."))
    cell = unicodedata.normalize("NFKC", cell).replace("−", "-").replace("–", "-")
    if cell.startswith("(") and cell.endswith(")"):
        cell = "-" + cell[1:-1]
    if not (parts := _SIGNED.fullmatch(cell)):
        return None
    sign, digits = parts[1] + parts[2] + parts[4], parts[3]
    if grouped := _GROUPED[decimal].fullmatch(digits):
        digits = digits.replace(grouped[1], "")
    return float(sign + digits.replace(",", ".")) if _PLAIN[decimal].fullmatch(sign + digits) else None


def is_number(cell: str) -> bool:
    return number(cell, ".") is not None or number(cell, ",") is not None


def _marks_shown(cell: str) -> list[str]:
    """The decimal marks with which the cell is a number."""
    return [mark for mark in ".," if number(cell, mark) is not None]


@dataclass(frozen=True)
class Notation:
    """How a file writes numbers. A column that shows its own decimal mark overrides what was only inferred."""

    decimal: str = "."
    stated: bool = False
    settled: str = "."  # the marks whose meaning in 1.234 or 1,234 is beyond doubt

    @classmethod
    def of(cls, cells: Iterable[str], sep: str, decimal: str | None, thousands: str | None) -> Notation:
        """From the options, else from those of the file's cells that can be read only one way."""
        if stated := decimal or _OTHER.get(thousands or ""):
            return cls(stated, stated=True, settled=".,")
        shown = {marks[0] for marks in map(_marks_shown, set(cells)) if len(marks) == 1}
        usual = "," if sep == ";" else "."
        if len(shown) != 1:
            return cls(usual, settled="." if usual == "." and (not shown or sep == ",") else "")
        mark = shown.pop()
        # A few cells such as 1,2 in a comma-separated file are too little to turn 1.234 into a thousand.
        return cls(mark, settled=mark if sep in ",;" and mark != usual else ".,")

    def is_plain(self, cells: Iterable[str]) -> bool:
        """Whether these are numbers that pandas can be left to read."""
        values = [cell for cell in cells if cell not in MISSING]
        if not values or not all(map(_PLAIN[self.decimal].fullmatch, values)):
            return False
        marked = [value for value in values if self.decimal in value]
        return self.decimal in self.settled or not marked or any(len(_marks_shown(value)) == 1 for value in marked)

    def decimal_of(self, values: Sequence[str]) -> str:
        """The decimal mark of a column of numbers."""
        if self.stated:
            return self.decimal
        doubtful = None
        for value in values:
            if "." in value or "," in value:
                if len(marks := _marks_shown(value)) == 1:
                    return marks[0]
                if marks and ("." if "." in value else ",") not in self.settled:
                    doubtful = doubtful or value
        if doubtful:
            mark = "." if "." in doubtful else ","
            raise RegressError(
                f"{doubtful!r} could be {number(doubtful, mark):g} or {number(doubtful, _OTHER[mark]):g}. "
                f"Say which with --decimal {mark} or --thousands {mark}"
            )
        return self.decimal


def read_numbers(values: Sequence[str], decimal: str) -> list[float | None]:
    """The values of a column's cells, None where a cell is no number."""
    numbers = [number(value, decimal) for value in values]
    whole = " ".join(values)
    if len(units := [unit for unit in "$€£¥₹%" if unit in whole]) > 1:
        raise RegressError(f"it mixes {units[0]} and {units[1]}. Put its numbers in one unit.")
    if "%" in whole and (bare := [v for v, n in zip(values, numbers, strict=True) if n and "%" not in v]):
        raise RegressError(f"it mixes percentages with plain numbers such as {bare[0]!r}. Write them all one way.")
    return numbers
