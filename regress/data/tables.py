"""The user's data behind one interface, whether it is a pandas frame, a dict of arrays or an Arrow stream."""

from __future__ import annotations

import copy
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from regress.data.columns import arrow_library, from_arrow
from regress.errors import RegressError
from regress.language.values import Misuse

_COPY_ON_WRITE = int(pd.__version__.split(".")[0]) >= 3
# Without copy-on-write, a table with more cells than this is not copied whole for the sake of `update`.
_MOST_CELLS_COPIED = 2_000_000


class Table:
    """Columns by name. `index` holds the row labels, and is None for a dict of bare arrays."""

    __slots__ = ("_repeats", "_source", "absent", "framed", "index", "labels", "names")

    def __init__(self, source: Any, absent: Collection[str] = ()) -> None:
        """`absent` names the columns that the user's table had and this copy of it lacks."""
        self._source, self.absent = source, absent
        self.framed = isinstance(source, pd.DataFrame)
        if self.framed:
            self.labels, self.index = source.columns.tolist(), source.index
        else:
            self.labels = list(source)
            self.index = next((each.index for each in source.values() if isinstance(each, pd.Series)), None)
        self.names = [label if type(label) is str else _name(label) for label in self.labels]
        self._repeats = len(set(self.names)) < len(self.names)

    def column(self, position: int) -> Any:
        name = self.names[position]
        if self._repeats and self.names.count(name) > 1:
            raise Misuse(f"{self.names.count(name)} columns are called {name!r}. Rename all but one.")
        return self._source[self.labels[position]]

    def snapshot(self, used: Collection[str]) -> Table:
        """A table that later changes to the user's cannot reach. If copying it all would be dear, just `used`."""
        source, framed = self._source, self.framed
        if framed and _COPY_ON_WRITE:
            kept = copy.copy(self)
            kept._source = source.copy(deep=False)
            return kept
        cells = (
            source.size if framed else sum(len(each) for each in source.values() if hasattr(each, "ndim") and each.ndim)
        )
        wanted = [
            cells <= _MOST_CELLS_COPIED or name in used or not framed and _immutable(source[label])
            for name, label in zip(self.names, self.labels, strict=True)
        ]
        absent = [*self.absent, *(name for name, keep in zip(self.names, wanted, strict=True) if not keep)]
        if framed:
            return Table(source.copy() if all(wanted) else source.loc[:, wanted], absent)
        return Table(
            {label: _own(source[label]) for label, keep in zip(self.labels, wanted, strict=True) if keep}, absent
        )


def as_table(data: Any, argument: str = "data") -> Table:
    if isinstance(data, pd.DataFrame | Mapping):
        return Table(data)
    if isinstance(data, np.ndarray) and data.dtype.names:
        return Table({name: data[name] for name in data.dtype.names})
    if hasattr(data, "__arrow_c_stream__") and not isinstance(data, pd.Series):
        try:
            return Table(_from_stream(data))
        except (Misuse, ValueError, TypeError) as error:
            raise RegressError(f"{argument} cannot be read as a table: {error}") from None
    hint = " Read the file first, as with pd.read_csv." if isinstance(data, str) or hasattr(data, "__fspath__") else ""
    raise RegressError(
        f"{argument} must be a data frame (pandas, Polars or Arrow) or a dict of columns, not {type(data).__name__}.{hint}"
    )


def _from_stream(data: Any) -> Any:
    table = arrow_library().table(data)
    columns = [
        # The dictionary of a Polars Categorical is in no order of the user's, so it counts as text.
        column.cast("large_string") if any(b"_PL_CATEGORICAL" in key for key in field.metadata or ()) else column
        for field, column in zip(table.schema, table.columns, strict=True)
    ]
    frame = pd.DataFrame(dict(enumerate(map(from_arrow, columns))), copy=False)
    frame.columns = table.column_names
    return frame


def _name(label: object) -> str:
    """The parts of a multi-level label are joined by dots."""
    return ".".join(str(part) for part in label if part != "") if isinstance(label, tuple) else str(label)


def _immutable(column: Any) -> bool:
    return _COPY_ON_WRITE and isinstance(column, pd.Series)


def _own(column: Any) -> Any:
    return column.copy(deep=False) if _immutable(column) else copy.copy(column)
