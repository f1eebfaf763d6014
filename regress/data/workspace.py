"""Where the names of a formula lead: to the data's columns first, then to the user's variables."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any

import pandas as pd

from regress.data.alignment import aligned
from regress.data.caller import Caller
from regress.data.columns import as_python, as_value, conformed
from regress.data.tables import Table, as_table
from regress.errors import listing, suggestion
from regress.language.deparse import name_text
from regress.language.values import Factor, Misuse, Numbers, Value


class Workspace:
    """The scope of one fit or one prediction. It converts each name once, and keeps what it has read.

    `like` has an empty vector for each column of the fit, to which the columns of new data are made to conform.
    Functions are taken only from an `env` that was passed in, never from the caller's variables.
    """

    def __init__(
        self,
        table: Table | None,
        name: str,
        env: Mapping[str, Any],
        known: Mapping[str, Any] | None = None,
        like: Mapping[str, Value] | None = None,
    ) -> None:
        """`known` holds the variables and functions that an earlier fit took from its `env`. They come first."""
        self.table, self.name, self._env, self._like = table, name, env, like or {}
        self.index = None if table is None else table.index
        self.columns: dict[str, Value] = {}
        self.variables: dict[str, Any] = dict(known or ())
        self._positions = {} if table is None else dict(zip(table.names, range(len(table.names)), strict=True))

    @property
    def rows(self) -> int:
        if self.index is not None:
            return len(self.index)
        read = [*self.columns.values(), *self.variables.values()]
        return max((len(each) for each in read if isinstance(each, Numbers | Factor)), default=0)

    def value(self, name: str) -> Value | None:
        if name in self._positions:
            return self._column(name)
        if self.table is not None and name in self.table.absent:
            return None
        if name not in self.variables:
            found = self._env.get(name)
            if found is None or callable(found) or isinstance(found, ModuleType):
                return None
            self.variables[name] = self._variable(found, name)
        value = self.variables[name]
        return None if callable(value) else value

    def is_table(self, name: str) -> bool:
        if name in self._positions:
            return False
        if (self.table is not None and name == self.name) or any(key.startswith(f"{name}$") for key in self._like):
            return True
        found = self._env.get(name)
        tabular = isinstance(found, pd.DataFrame | Mapping) or hasattr(found, "__arrow_c_stream__")
        return (tabular and not isinstance(found, pd.Series)) or any(
            key.startswith(f"{name}$") for key in self.variables
        )

    def member(self, table: str, column: str | int) -> Value:
        key = f"{table}${column}"
        if key in self.variables:
            return self.variables[key]
        own = self.table is not None and (table == self.name or key in self._like)
        source = self.table if own and self.table else as_table(self._env.get(table, {}), table)
        if isinstance(column, int) and own and self._like:
            raise Misuse("a column that the formula takes by position cannot be found in new data. Use its name.")
        if isinstance(column, int) and column >= len(source.names):
            raise Misuse(f"{table} has only {len(source.names)} columns.")
        name = source.names[column] if isinstance(column, int) else column
        if name not in source.names:
            raise Misuse(f"no column {name!r} in {self.name if own else table}.{suggestion(name, source.names)}")
        if own:
            self.columns[key] = self._column(name, self._like.get(key))
            return self.columns[key]
        self.variables[key] = self._variable(source.column(source.names.index(name)), key)
        return self.variables[key]

    def function(self, name: str) -> Callable[..., Value] | None:
        found = self.variables.get(name)
        if not callable(found) and not isinstance(self._env, Caller):
            found = self._env.get(name)
        if not callable(found):
            return None
        self.variables.setdefault(name, found)

        def call(*arguments: Value, **keywords: Value) -> Value:
            try:
                result = found(*map(as_python, arguments), **{key: as_python(each) for key, each in keywords.items()})
            except Exception as error:
                raise Misuse(f"{name}() failed with {type(error).__name__}: {error}") from error
            return _copy(as_value(result, f"the result of {name}()"))

        return call

    def unknown(self, name: str) -> str:
        if self.table is None:
            return f"no variable {name!r}, and no data were given.{suggestion(name, map(str, self._env))}"
        if name in self.table.absent:
            return f"the model did not keep the column {name!r}. Pass the data again, as data=."
        if self.index is not None and name in self.index.names:
            return f"{name!r} is the index of {self.name}, not a column. Use {self.name}.reset_index()."
        names = self.table.names
        hint = suggestion(name, names)
        if spaced := next((each for each in names if each.startswith(name) and name_text(each) != each), None):
            hint = f" Did you mean {name_text(spaced)}, in backticks?"
        return f"no column {name!r} in {self.name}.{hint or f' It has {listing(names, 10) or None}.'}"

    def given(self, column: Any, argument: str) -> Value:
        """An array or a Series that was passed as an argument, lined up with the rows."""
        if isinstance(column, pd.Series | pd.DataFrame) and self.index is not None:
            column = aligned(column, self.index, argument)
        return _copy(as_value(column, argument))

    def _column(self, name: str, like: Value | None = None) -> Value:
        if name not in self.columns:
            assert self.table is not None
            column = self.table.column(self._positions[name])
            if not self.table.framed and isinstance(column, pd.Series):
                column = aligned(column, self.index, name)
            value = as_value(column, name)
            like = self._like.get(name, like)
            self.columns[name] = value if like is None else conformed(value, like, name)
        return self.columns[name]

    def _variable(self, found: Any, name: str) -> Value:
        """A Series with a value for each row is lined up by label. A shorter one, such as knots, is just a vector."""
        if isinstance(found, pd.Series | pd.DataFrame):
            if self.index is None and len(found) >= self.rows:
                self.index = found.index
            if self.index is not None and len(found) >= len(self.index):
                return self.given(found, name)
        return _copy(as_value(found, name))


def _copy(value: Value) -> Value:
    return value.holding(value.codes.copy() if isinstance(value, Factor) else value.values.copy())
