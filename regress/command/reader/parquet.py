"""Parquet files. Their columns have types, which are kept, except that dates saved as text become dates."""

from __future__ import annotations

from typing import Any

import pandas as pd

from regress.command.reader.columns import Cells, Kind
from regress.command.reader.dates import is_date, order_of
from regress.command.reader.frame import with_stand_ins
from regress.command.reader.names import choose
from regress.command.reader.request import Request, Source
from regress.errors import RegressError


def read_parquet(source: Source, request: Request) -> pd.DataFrame:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with source.open() as file:
            parquet = pq.ParquetFile(file)
            header = header_of(parquet.schema_arrow, request)
            chosen = {header[position]: name for position, name in choose(header, request.names).items()}
            table = parquet.read(list(chosen))
    except pa.ArrowException as error:
        raise RegressError(f"{source} cannot be read as Parquet: {error}") from None
    frame = table.to_pandas(date_as_object=False, ignore_metadata=True).rename(columns=chosen)
    frame.index = pd.RangeIndex(1, len(frame) + 1)
    for name, kind in dates_in_text(frame, request).items():
        frame[name] = Cells(frame[name]).read(kind)
    return with_stand_ins(frame, header, request)


def header_of(schema: Any, request: Request) -> list[str]:
    """The column names. A saved pandas index counts only if the formula names it, so that `.` leaves it out."""
    index = (schema.pandas_metadata or {}).get("index_columns", [])
    named = choose(schema.names, [name for name in request.names if name != "."])
    return [name for position, name in enumerate(schema.names) if name not in index or position in named]


def dates_in_text(frame: pd.DataFrame, request: Request) -> dict[str, Kind]:
    kinds = {}
    for name, column in frame.items():
        if name not in request.factors and pd.api.types.infer_dtype(column) == "string":
            values = [value for value in Cells(column).values if value not in ("", "NA")]
            if values and all(map(is_date, values)):
                kinds[name] = Kind("date", request.dates or order_of(values))
    return kinds
