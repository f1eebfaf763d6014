"""CSV, TSV and their kin. The csv module looks at the rows, and pandas reads the values."""

from __future__ import annotations

from typing import Any

import pandas as pd

from regress.command.reader.frame import assemble, positions_needed
from regress.command.reader.layout import Layout, find_layout, opened
from regress.command.reader.numbers import MISSING
from regress.command.reader.request import Request, Source
from regress.command.reader.scan import find_strays
from regress.errors import RegressError

# Before 3.1, pandas' default parser drops digits: it reads 0.000000000000000123456789 as 1e-16.
_EXACT = {"float_precision": "round_trip"} if tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1) else {}


def read_delimited(source: Source, request: Request) -> pd.DataFrame:
    layout = find_layout(source, request)
    cells = read_cells(source, request, layout, find_strays(source, request, layout).positions)
    return assemble(cells, layout.table.header, layout.notation, source, request)


def reader_options(layout: Layout, request: Request, numeric: frozenset[int]) -> dict[str, Any]:
    """The arguments with which pandas or Dask reads the needed columns: as floats if `numeric`, else as text."""
    positions = positions_needed(layout.table.header, request)
    return {
        "sep": r"\s+" if layout.sep == " " else layout.sep,
        "header": None,
        "names": list(range(layout.table.width)),
        "index_col": False,
        "usecols": positions,
        "dtype": {position: float if position in numeric else object for position in positions},
        "na_values": {position: sorted(MISSING) if position in numeric else [] for position in positions},
        "keep_default_na": False,
        "skipinitialspace": True,
        "decimal": layout.notation.decimal,
        **_EXACT,
    }


def read_cells(source: Source, request: Request, layout: Layout, strays: frozenset[int]) -> pd.DataFrame:
    """The needed columns, labelled by position."""

    def attempt(numeric: frozenset[int]) -> pd.DataFrame:
        options = reader_options(layout, request, numeric)
        with opened(source, request, layout.above) as text:
            try:
                return pd.read_csv(text, skiprows=set(strays) or None, **options)
            except pd.errors.ParserError as error:
                raise RegressError(f"{source} cannot be split into columns. Is a quote left open? {error}") from None

    try:
        return attempt(layout.numeric)
    except RegressError:
        raise
    except ValueError:  # further down, a cell is not a plain number
        return attempt(frozenset())
