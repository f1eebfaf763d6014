"""A folder or a glob of Parquet or CSV files, as one Dask frame."""

from __future__ import annotations

import glob
import os
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

import pandas as pd

from regress.command.reader.columns import Cells, Kind
from regress.command.reader.delimited import read_cells, reader_options
from regress.command.reader.layout import Layout, find_layout
from regress.command.reader.names import choose, stand_ins
from regress.command.reader.parquet import dates_in_text, header_of
from regress.command.reader.request import Request, Source
from regress.command.reader.scan import Strays, find_strays
from regress.errors import RegressError, listing

_SUFFIXES = {".parquet", ".parq", ".pq", ".csv", ".tsv"}
_BLOCK_BYTES = 32_000_000


def files_in(name: str) -> list[Source]:
    """The files that a path, a folder or a glob stands for, with part.2 before part.10."""
    from dask.utils import natural_sort_key

    if os.path.isfile(name):
        return [Source(Path(name))]
    if os.path.isdir(name):
        paths = [
            path
            for path in Path(name).rglob("*")
            if _SUFFIXES & {suffix.lower() for suffix in path.suffixes}
            and not any(part.startswith((".", "_")) for part in path.relative_to(name).parts)
        ]
    else:
        paths = [Path(path) for path in glob.glob(name, recursive=True)]
    sources = [Source(path) for path in sorted(paths, key=lambda path: natural_sort_key(str(path))) if path.is_file()]
    if not sources:
        raise RegressError(f"there is no Parquet or CSV file at {name!r}.")
    return sources


def read_partitions(names: list[str], request: Request) -> tuple[Any, str]:
    """The files as one Dask frame, and the name of the folder that holds them."""
    # Workers may have another working directory.
    sources = [Source(source.path.absolute()) for name in names for source in files_in(name)]
    folder = Path(os.path.commonpath([source.path.parent for source in sources])).resolve()
    kinds = {source.kind for source in sources}
    if kinds not in ({"parquet"}, {"text"}):
        raise RegressError(f"the files must be all Parquet or all CSV. Choose some with a glob: '{folder}/*.csv'")
    frame, header = (_read_parquet if kinds == {"parquet"} else _read_delimited)(sources, request)
    for name, value in stand_ins(header, choose(header, request.names), request.names).items():
        frame[name] = value
    return frame, sources[0].stem if len(names) == 1 and os.path.isfile(names[0]) else folder.name or "data"


def _read_parquet(sources: list[Source], request: Request) -> tuple[Any, list[str]]:
    import dask.dataframe as dd
    import pyarrow.parquet as pq

    schema = pq.read_schema(sources[0].path)
    for source in sources[1:]:
        own = pq.read_schema(source.path).names
        _require_columns(source, own, list(choose(header_of(schema, request), request.names).values()), sources[0])
    frame = dd.read_parquet([str(source.path) for source in sources], index=False)
    # Folders such as year=2024 are columns too, which Dask makes categorical even if they are numbers.
    keys = {name: frame.dtypes[name].categories.dtype for name in frame.columns if name not in schema.names}
    frame, header = frame.astype(keys), [*header_of(schema, request), *keys]
    chosen = {header[position]: name for position, name in choose(header, request.names).items()}
    frame = frame[list(chosen)].rename(columns=chosen)
    text = frame.select_dtypes(["object", "string"])
    kinds = dates_in_text(text.partitions[0].compute(), request) if len(text.columns) else {}
    return _with_kinds(frame, kinds), header


def _read_delimited(sources: list[Source], request: Request) -> tuple[Any, list[str]]:
    import dask
    import dask.dataframe as dd
    from dask.delayed import delayed

    first = find_layout(sources[0], request)
    names = list(choose(first.table.header, request.names).values())
    if not names:
        raise RegressError(f"{sources[0]} has none of the formula's variables, only {listing(first.table.header)}.")
    request = replace(request, names=tuple(names), sep=first.sep)
    layouts = [_layout_like(first, source, sources[0], request) for source in sources]
    scans = [
        delayed(partial(find_strays, source, request, own))() for source, own in zip(sources, layouts, strict=True)
    ]
    strays = delayed(list)(scans).compute()
    pieces = []
    with dask.config.set({"dataframe.convert-string": False}):
        for (layout, rows), files in groupby(zip(sources, layouts, strays, strict=True), key=lambda file: file[1:]):
            cells = _cells([file[0] for file in files], request, layout, rows)
            chosen = choose(layout.table.header, names)
            pieces.append(cells[list(chosen)].rename(columns=chosen)[names])
    frame = dd.concat(pieces)
    text = [name for name in names if frame.dtypes[name].kind != "f"]
    sample = pieces[0][text].partitions[0].compute() if text else pd.DataFrame()
    kinds = {name: Cells(sample[name]).kind(first.notation, request) for name in text}
    return _with_kinds(frame, kinds), first.table.header


def _layout_like(first: Layout, source: Source, first_source: Source, request: Request) -> Layout:
    """A file's own header, whose columns may be in another order, with the first file's way of writing values."""
    own = find_layout(source, request)
    _require_columns(source, own.table.header, list(request.names), first_source)
    numeric = {name for at, name in choose(first.table.header, request.names).items() if at in first.numeric}
    positions = frozenset(at for at, name in choose(own.table.header, request.names).items() if name in numeric)
    return replace(own, notation=first.notation, numeric=positions)


def _require_columns(source: Source, header: list[str], names: list[str], first: Source) -> None:
    if absent := [name for name in names if name not in choose(header, names).values()]:
        raise RegressError(f"{source} has no column {absent[0]!r}, though {first} has.")


def _cells(sources: list[Source], request: Request, layout: Layout, strays: Strays) -> Any:
    """Dask cuts files into blocks at line ends. A file that cannot be cut so is one partition."""
    import dask.dataframe as dd

    options = reader_options(layout, request, layout.numeric)
    plain = strays.one_line_each and not strays.positions and request.encoding in (None, "utf-8")
    if plain and all(map(_is_divisible, sources)):
        paths = [glob.escape(str(source.path)) for source in sources]
        return dd.read_csv(paths, skiprows=layout.above, blocksize=_BLOCK_BYTES, sample=_BLOCK_BYTES // 32, **options)
    meta = pd.DataFrame({position: pd.Series(dtype=dtype) for position, dtype in options["dtype"].items()})
    return dd.from_map(_whole_file, sources, args=[request, layout, strays.positions], meta=meta)


def _is_divisible(source: Source) -> bool:
    with source.open() as file:
        return not source.compressed and b"\n" in file.read(100_000).rstrip()


def _whole_file(source: Source, request: Request, layout: Layout, strays: frozenset[int]) -> pd.DataFrame:
    cells = read_cells(source, request, layout, strays)
    for position, name in choose(layout.table.header, request.names).items():
        if position in layout.numeric and cells[position].dtype != float:
            cells[position] = Cells(cells[position].rename(name)).read(Kind("number", layout.notation.decimal))
    return cells


def _with_kinds(frame: Any, kinds: dict[str, Kind]) -> Any:
    return frame.map_partitions(_read_kinds, kinds, meta=_read_kinds(frame._meta, kinds)) if kinds else frame


def _read_kinds(block: pd.DataFrame, kinds: dict[str, Kind]) -> pd.DataFrame:
    block = block.copy(deep=False)
    for name, kind in kinds.items():
        block[name] = Cells(block[name]).read(kind)
    return block
