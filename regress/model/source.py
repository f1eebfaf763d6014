"""What a model remembers of its data, so that it can be refitted and can read new data in the same way."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from regress.data.caller import Caller
from regress.data.tables import Table, as_table
from regress.data.workspace import Workspace
from regress.errors import RegressError
from regress.language.values import Factor, Numbers, Value

_NO_ROWS = np.empty(0, dtype=np.intp)


class Source(NamedTuple):
    table: Table | None
    """A snapshot, which later changes to the user's data do not reach."""
    name: str
    variables: dict[str, Any]
    """The values and functions that the formula took from outside the data."""
    like: dict[str, Value]
    """An empty vector of the type of each name that had a value for each row."""
    partitioned: Any = None
    """The data, if they are a Dask frame. Then `table` has its columns and none of its rows."""

    def reopened(self, env: Mapping[str, Any]) -> Workspace:
        """For another fit to the same data. `env` supplies only names that are new."""
        if self.partitioned is not None:
            return _on_partitions(self.partitioned, self.name, env, self.variables)
        return Workspace(self.table, self.name, env, self.variables)

    def for_new(self, table: Table, name: str, env: Mapping[str, Any]) -> Workspace:
        """For other rows, which must bring every name that has a value for each row."""
        return Workspace(table, name, env, self.constants, self.like)

    @property
    def constants(self) -> dict[str, Any]:
        return {name: value for name, value in self.variables.items() if name not in self.like}


def source_of(workspace: Workspace) -> Source:
    """What to keep once a fit has read all that it needs."""
    like = {name: value.take(_NO_ROWS) for name, value in workspace.columns.items()}
    for name, value in workspace.variables.items():
        if isinstance(value, Numbers | Factor) and len(value) == workspace.rows > 1:
            like[name] = value.take(_NO_ROWS)
    return Source(workspace.table and workspace.table.snapshot(like), workspace.name, workspace.variables, like)


def checked_env(env: object, caller: Caller) -> Mapping[str, Any]:
    if env is not None and not isinstance(env, Mapping):
        raise RegressError(f"env must be a dict from names to values or functions, not {type(env).__name__}.")
    return caller if env is None else env


def opened(
    data: Any, data_name: object, env: object, caller: Caller, known: Mapping[str, Any] | None = None
) -> Workspace:
    """The workspace for the `data`, `data_name` and `env` that a user passed."""
    if data_name is not None and not (isinstance(data_name, str) and data_name):
        raise RegressError(f"data_name must be a name, not {data_name!r}.")
    name = data_name or ("data" if data is None else caller.name_of(data, "data"))
    if is_partitioned(data):
        return _on_partitions(data, name, checked_env(env, caller), known)
    return Workspace(None if data is None else as_table(data), name, checked_env(env, caller), known)


def is_partitioned(data: object) -> bool:
    """Whether it is a Dask frame, told without importing Dask."""
    return hasattr(type(data), "map_partitions") and hasattr(type(data), "assign")


def _on_partitions(frame: Any, name: str, env: Mapping[str, Any], known: Mapping[str, Any] | None) -> Workspace:
    from regress.partitions.workspace import PartitionedWorkspace

    return PartitionedWorkspace(frame, name, env, known)
