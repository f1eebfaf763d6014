"""What the first lines of a text file show: its separator, its header and its decimal mark."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice, tee
from typing import TextIO

from regress.command.reader.frame import positions_needed
from regress.command.reader.header import Candidate, Row, find_header, has_row_names, require_header, usual_width
from regress.command.reader.numbers import Notation
from regress.command.reader.request import Request, Source
from regress.command.reader.rows import Table
from regress.errors import RegressError

_SEPARATORS = (",", ";", "\t", "|", " ")
_HEAD_CHARACTERS, _HEAD_LINES = 100_000, 300


@dataclass(frozen=True)
class Layout:
    """What a file's first lines show."""

    sep: str
    above: int  # lines before the first row of data
    table: Table
    notation: Notation
    numeric: frozenset[int]  # the needed columns that start with plain numbers


@contextmanager
def opened(source: Source, request: Request, skip: int) -> Iterator[TextIO]:
    """The file as text, with any kind of line end, after `skip` lines."""
    encoding = "utf-8-sig" if (request.encoding or "utf-8") == "utf-8" else request.encoding
    csv.field_size_limit(2**31 - 1)
    try:
        with io.TextIOWrapper(source.open(), encoding=encoding) as text:
            for _ in islice(iter(text.readline, ""), skip):
                pass
            yield text
    except UnicodeError:
        raise RegressError(
            f"{source} is not {request.encoding or 'UTF-8'} text. Name its encoding, such as --encoding cp1252 "
            "(Excel's CSV in Western Europe and the Americas) or --encoding utf-16 (Excel's Unicode Text)."
        ) from None


def records(lines: Iterable[str], sep: str) -> Iterator[tuple[list[str], Row]]:
    """The lines of each row, several if a quoted cell has a line break, and its cells without their padding."""
    lines, originals = tee(lines)
    if sep == " ":
        lines = (line.replace("\t", " ").strip(" \n") + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=sep, skipinitialspace=True)
    read = 0
    for row in reader:
        yield list(islice(originals, reader.line_num - read)), list(map(str.strip, row))
        read = reader.line_num


def find_layout(source: Source, request: Request) -> Layout:
    skip = request.skip or 0
    with opened(source, request, skip) as text:
        lines = (text.readlines(_HEAD_CHARACTERS) + list(islice(text, 20)))[:_HEAD_LINES]
        if lines and lines[0].count("\0") > 1:
            raise UnicodeError
    splits = {sep: list(records(lines, sep)) for sep in ([request.sep] if request.sep else _SEPARATORS)}
    rows = {sep: [row for _, row in split] for sep, split in splits.items()}
    found = {sep: find_header(rows[sep], request) for sep in splits}
    sep = max(splits, key=lambda sep: _merit(sep, found[sep], rows[sep]))
    position = require_header(found[sep], rows[sep], source, request)
    header, *body = rows[sep][position:]
    above = skip + sum(len(own) for own, _ in splits[sep][: position + 1])
    if header[0] == "#" and usual_width(body) < len(header):
        header = header[1:]
    elif has_row_names(header, body, quoted=all(line.startswith('"') for line in lines[above - skip :][:3])):
        header = ["", *header]
    table = Table.of(header, body)
    body = [row for row in body if len(row) >= table.width and not table.is_units(row)]
    measured = (row[column] for row in body[:200] for column in table.measured if column < len(row))
    notation = Notation.of(measured, sep, request.decimal, request.thousands)
    numeric = [at for at in positions_needed(header, request) if notation.is_plain(row[at] for row in body)]
    return Layout(sep, above, table, notation, frozenset(numeric))


def _merit(sep: str, header: Candidate | None, rows: list[Row]) -> tuple[object, ...]:
    """How likely a separator is. Spaces split titles and names too, so they count only if nothing else does."""
    if header is None:
        return ()
    row = rows[header.position]
    if sep == " " and header.excess < -(row[0] == "#"):
        return (False,)
    return header.named > 0, len(row) > 1 and sep != " ", header.named, not header.excess, len(row)
