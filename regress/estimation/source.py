"""What a model remembers of its data, so that it can be refitted and can read new data in the same way."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from regress.arrays import NO_ROWS
from regress.data.caller import Caller
from regress.data.tables import Table
from regress.data.workspace import Workspace
from regress.errors import RegressError
from regress.language.values import Factor, Numbers, Value


class Source(NamedTuple):
    table: Table | None
    """A snapshot, which later changes to the user's data do not reach."""
    name: str
    variables: dict[str, Any]
    """The values and functions that the formula took from outside the data."""
    like: dict[str, Value]
    """An empty vector of the type of each name that had a value for each row."""
    on_partitions: Callable[..., Workspace] | None = None
    """What makes a workspace, if the data are a Dask frame. Then `table` has its columns and none of its rows."""

    def reopened(self, env: Mapping[str, Any]) -> Workspace:
        """For another fit to the same data. `env` supplies only names that are new."""
        if self.on_partitions is not None:
            return self.on_partitions(self.name, env, self.variables)
        return Workspace(self.table, self.name, env, self.variables)

    def for_new(self, table: Table, name: str, env: Mapping[str, Any]) -> Workspace:
        """For other rows, which must bring every name that has a value for each row."""
        return Workspace(table, name, env, self.constants, self.like)

    @property
    def constants(self) -> dict[str, Any]:
        return {name: value for name, value in self.variables.items() if name not in self.like}


def source_of(workspace: Workspace) -> Source:
    """What to keep once a fit has read all that it needs."""
    like = {name: value.take(NO_ROWS) for name, value in workspace.columns.items()}
    for name, value in workspace.variables.items():
        if isinstance(value, Numbers | Factor) and len(value) == workspace.rows > 1:
            like[name] = value.take(NO_ROWS)
    return Source(workspace.table and workspace.table.snapshot(like), workspace.name, workspace.variables, like)


def checked_env(env: object, caller: Caller) -> Mapping[str, Any]:
    if env is not None and not isinstance(env, Mapping):
        raise RegressError(f"env must be a dict from names to values or functions, not {type(env).__name__}.")
    return caller if env is None else env
