"""Finding the header: it is the line that names the formula's variables."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from regress.command.reader.names import folded
from regress.command.reader.numbers import is_number
from regress.command.reader.request import Request, Source
from regress.errors import RegressError, listing

Row = list[str]
_DEEPEST = 200  # rows searched for the header


@dataclass(frozen=True, order=True)
class Candidate:
    """A row that may be the header. The greater candidate is the likelier."""

    named: int  # how many of the variables it names
    uncommented: bool
    fits: bool  # whether it is as wide as the rows below, but for row names or a trailing separator
    words: int
    earliness: int
    excess: int  # how much wider the rows below are

    @property
    def position(self) -> int:
        return -self.earliness

    @property
    def is_plain(self) -> bool:
        return self.uncommented and not self.excess


def find_header(rows: Sequence[Row], request: Request) -> Candidate | None:
    """The likeliest header among a file's first rows, or None if they are all empty."""
    wanted = {folded(name) for name in request.names if name != "."}
    filled = [position for position, row in enumerate(rows[:_DEEPEST]) if any(row)]
    candidates: list[Candidate] = []
    for position in filled if request.skip is None else filled[:1]:
        if candidates and candidates[-1].named == len(wanted) > 1 and candidates[-1].is_plain:
            break
        row = rows[position]
        words = [cell for cell in row if cell and not is_number(cell)]
        if words or position == filled[0] or any(name.lstrip("x").isdigit() for name in wanted):
            named = len(wanted.intersection(folded(cell) for cell in row if cell))
            width = usual_width(rows[position + 1 : position + 21]) or len(row)
            excess = width - len(row)
            candidates.append(
                Candidate(named, not row[0].startswith("#"), abs(excess) <= 1, len(words), -position, excess)
            )
    return max(candidates, default=None)


def usual_width(rows: Sequence[Row]) -> int:
    widths = Counter(len(row) for row in rows if any(row))
    return max(widths, key=widths.__getitem__, default=0)


def require_header(found: Candidate | None, rows: Sequence[Row], source: Source, request: Request) -> int:
    """The position of the header, or an error if there is none."""
    if found is None:
        raise RegressError(f"{source} is empty{' after the lines that --skip leaves out' if request.skip else ''}.")
    if not found.named and any(map(is_number, rows[found.position])):
        names = listing([name for name in request.names if name != "."])
        raise RegressError(
            f"no line near the top of {source} names the formula's variables ({names}). "
            "It needs a line of column names; if it has one, give --sep or --skip."
        )
    return found.position


def has_row_names(header: Row, body: Sequence[Row], quoted: bool) -> bool:
    """Whether the rows start with a name that the header has no cell for, as R's write.table leaves them.

    Bare numbers there must count up from 1: otherwise they may be halves of numbers split at a comma.
    """
    rows = [row for row in body if len(row) == len(header) + 1]
    if usual_width(body) != len(header) + 1 or not any(row[-1] for row in rows):
        return False
    names = [row[0] for row in rows]
    counting = all(name.isdecimal() for name in names) and all(
        int(after) == int(before) + 1 for before, after in pairwise(["0", *names])
    )
    return len(set(names)) == len(names) and (quoted or counting or not any(map(is_number, names)))
