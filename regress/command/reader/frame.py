"""From the cells of a text file or a sheet to the frame that is fitted."""

from __future__ import annotations

import pandas as pd

from regress.command.reader.columns import typed
from regress.command.reader.header import Row
from regress.command.reader.names import choose, stand_ins
from regress.command.reader.numbers import Notation
from regress.command.reader.request import Request, Source
from regress.command.reader.rows import without_sums
from regress.errors import RegressError


def positions_needed(header: Row, request: Request) -> list[int]:
    """The formula's columns, and a first column with no name: R and pandas save row names there."""
    return sorted({*choose(header, request.names), *([] if header[0] else [0])}) or [0]


def assemble(cells: pd.DataFrame, header: Row, notation: Notation, source: Source, request: Request) -> pd.DataFrame:
    """Name and type the columns of `cells`, which are labelled by position. Rows get their names, or count from 1."""
    if not len(cells):
        raise RegressError(f"{source} has column names but no rows of data.")
    chosen = choose(header, request.names)
    columns = {name: typed(cells[position].rename(name), notation, request) for position, name in chosen.items()}
    frame = pd.DataFrame(columns, index=cells.index, copy=False)
    frame.index = pd.RangeIndex(1, len(frame) + 1)
    if not header[0] and cells[0].notna().all() and cells[0].is_unique:
        frame.index = pd.Index(typed(cells[0], notation, request) if cells[0].dtype == float else cells[0]).rename(None)
    return with_stand_ins(without_sums(frame), header, request)


def with_stand_ins(frame: pd.DataFrame, header: Row, request: Request) -> pd.DataFrame:
    dummies = stand_ins(header, choose(header, request.names), request.names)
    return pd.concat([frame, pd.DataFrame(dummies, index=frame.index)], axis=1) if dummies else frame
