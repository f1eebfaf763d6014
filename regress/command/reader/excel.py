"""Excel workbooks. The sheet is the one that names the formula's variables."""

from __future__ import annotations

import zipfile
from itertools import count
from typing import IO

import pandas as pd

from regress.command.reader.frame import assemble, positions_needed
from regress.command.reader.header import Row, find_header, require_header
from regress.command.reader.numbers import Notation
from regress.command.reader.request import Request, Source
from regress.command.reader.rows import Table, stray_rows
from regress.errors import RegressError, listing


def read_excel(source: Source, request: Request) -> pd.DataFrame:
    with source.open() as file, _workbook(file, source) as book:
        rows = _rows(book, _sheet(book, source, request), request)
    position = require_header(find_header(rows, request), rows, source, request)
    header, body = rows[position], rows[position + 1 :]
    first_line = (request.skip or 0) + position + 2
    strays = stray_rows(Table.of(header, body), zip(count(), count(first_line), body), str(source))
    body = [row for position, row in enumerate(body) if position not in strays]
    cells = pd.DataFrame({at: [row[at] for row in body] for at in positions_needed(header, request)}, dtype=object)
    notation = Notation.of((), ",", request.decimal, request.thousands)
    return assemble(cells, header, notation, source, request)


def _workbook(file: IO[bytes], source: Source) -> pd.ExcelFile:
    try:
        return pd.ExcelFile(file)
    except ImportError as error:
        if "openpyxl" in str(error):
            raise ModuleNotFoundError(name="openpyxl") from None
        raise RegressError(f"{source} is not an .xlsx workbook. Save it as .xlsx or as CSV.") from None
    except (ValueError, KeyError, zipfile.BadZipFile):
        raise RegressError(f"{source} is an archive or a damaged workbook. Unpack it, or save it again.") from None


def _rows(book: pd.ExcelFile, sheet: str, request: Request, most: int | None = None) -> list[Row]:
    """A sheet's cells as text. Python writes a float with all its digits, so nothing is lost."""
    cells = pd.read_excel(book, sheet, header=None, dtype=object, na_filter=False, skiprows=request.skip, nrows=most)
    mark = Notation.of((), ",", request.decimal, request.thousands).decimal

    def text(cell: object) -> str:
        if isinstance(cell, float):
            return "#N/A" if pd.isna(cell) else str(cell).replace(".", mark)
        return str(cell).strip()

    return [list(map(text, row)) for row in cells.to_numpy().tolist()]


def _sheet(book: pd.ExcelFile, source: Source, request: Request) -> str:
    names = book.sheet_names
    if request.sheet is not None:
        spellings = {str(number): name for number, name in enumerate(names, 1)}
        spellings |= {name.casefold(): name for name in names}
        if request.sheet.casefold() not in spellings:
            raise RegressError(f"{source} has no sheet {request.sheet!r}. It has {listing(names, 20)}.")
        return spellings[request.sheet.casefold()]
    headers = {name: find_header(_rows(book, name, request, most=200), request) for name in names}
    # A sheet that describes the variables names one of them at most in each row.
    named = {name: header.named if header else -1 for name, header in headers.items()}
    best = [name for name in names if named[name] == max(named.values())]
    if len(best) > 1 and named[best[0]] > 0:
        raise RegressError(f"several sheets of {source} have these columns: {listing(best)}. Choose one with --sheet.")
    return best[0]
