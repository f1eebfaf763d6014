"""Reading data files as people save them.

The formula does the work that options do elsewhere: the header is the line that names its variables, and the
separator is the one that sets those names apart. What remains ambiguous is an error that names the option.
"""

from __future__ import annotations

import os
import re
from typing import Any

from regress.command.reader.delimited import read_delimited
from regress.command.reader.excel import read_excel
from regress.command.reader.parquet import read_parquet
from regress.command.reader.partitions import read_partitions
from regress.command.reader.request import Request, Source

__all__ = ["Request", "is_partitioned", "read"]


def is_partitioned(files: list[str]) -> bool:
    """Whether these are several files, a folder or a glob, which Dask reads."""
    name = files[0]
    return len(files) > 1 or os.path.isdir(name) or (not os.path.exists(name) and bool(re.search(r"[*?[]", name)))


def read(files: list[str], request: Request, partitioned: bool = False) -> tuple[Any, str]:
    """The columns asked for, as a pandas or Dask frame, and a name for the data. "-" is standard input."""
    if partitioned:
        return read_partitions(files, request)
    source = Source.named(files[0])
    reader = {"text": read_delimited, "excel": read_excel, "parquet": read_parquet}[source.kind]
    return reader(source, request), source.stem
