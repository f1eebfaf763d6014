"""One pass over a text file for what pandas would not notice: shifted cells, and rows that are not data."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Callable, Iterator
from itertools import chain
from typing import NamedTuple, TextIO

from regress.command.reader.header import Row
from regress.command.reader.layout import Layout, opened, records
from regress.command.reader.request import Request, Source
from regress.command.reader.rows import stray_rows
from regress.errors import RegressError

_BLOCK = 1 << 15


class Strays(NamedTuple):
    positions: frozenset[int]  # counted in rows, from the one below the header
    one_line_each: bool  # no cell has a line break


def find_strays(source: Source, request: Request, layout: Layout) -> Strays:
    """Check that every row has its cells, and find the rows that are not data."""
    empty: set[int] = set()
    one_line_each = True

    def rows(text: TextIO) -> Iterator[tuple[int, int, Row]]:
        nonlocal one_line_each
        for position, line, own, row in _rows_to_look_at(text, layout):
            if len(own) > 1:
                _require_closed_quotes(own, line, layout.sep)
                one_line_each = False
            elif own == ["\n"]:
                empty.add(position)
            yield position, line, row

    with opened(source, request, layout.above) as text:
        try:
            positions = stray_rows(layout.table, rows(text), str(source))
        except RegressError as error:
            raise RegressError(f"in {source}, {error}") from None
    # pandas passes over empty lines by itself.
    return Strays(frozenset(positions - empty), one_line_each)


def _rows_to_look_at(text: TextIO, layout: Layout) -> Iterator[tuple[int, int, list[str], Row]]:
    """Each row's position, line number, lines and cells, except in the inner blocks that are plainly all data."""
    position, line = 0, layout.above + 1
    count_regular = _regular_counter(layout)
    while block := text.read(_BLOCK) + text.readline():
        if position and len(block) >= _BLOCK and (count := count_regular(block)):
            # The rows at the edges still show where the observations begin and end.
            for offset, edge in ((0, block[: block.find("\n")]), (count - 1, block[block.rfind("\n", 0, -1) + 1 :])):
                yield position + offset, line + offset, *next(records([edge], layout.sep))
            position, line = position + count, line + count
            continue
        lines = io.StringIO(block).readlines()
        end = line + len(lines)
        for own, row in records(chain(lines, text), layout.sep):  # a quoted cell may run on past the block
            yield position, line, own, row
            position, line = position + 1, line + len(own)
            if line >= end:
                break


def _regular_counter(layout: Layout) -> Callable[[str], int]:
    """A function that counts a block's rows if all have the header's separators and none is odd, else gives 0."""
    header, sep = layout.table.header, layout.sep.encode()
    edge = rf'[ \t"{re.escape(layout.sep)}]'
    first_name = re.escape(next(filter(None, header)))
    # An empty row, a comment, a total, or the header again.
    odd_start = re.compile(rf"\n{edge}*+(?:\n|#|Total|TOTAL|total|Subtotal|{first_name}(?:{edge}|\n))".encode())
    padding = [b"  ", b" \n", b"\n ", b"\t"] if sep == b" " else []
    row = sep * (len(header) - 1) + b"\n"
    content = bytes(set(range(256)) - set(sep + b'\n"'))

    def count(block: str) -> int:
        data = b"\n" + block.encode()
        outline = re.sub(rb'"[^"\n]*"', b"", data.translate(None, content).replace(b'""', b""))
        rows = len(outline) // len(row) - (len(row) == 1)
        odd = outline != b"\n" + row * rows or any(spaces in data for spaces in padding) or odd_start.search(data)
        return 0 if odd or not block.endswith("\n") else rows

    return count


def _require_closed_quotes(lines: list[str], line: int, sep: str) -> None:
    """A stray quote would swallow the rows up to the next one."""
    try:
        next(csv.reader(lines, delimiter=sep, skipinitialspace=True, strict=True))
    except csv.Error:
        raise RegressError(f"line {line} has a quote left open. Close it or remove it.") from None
