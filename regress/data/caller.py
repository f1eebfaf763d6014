"""What the calling code can tell us: its variables, and the names that it used for the arguments."""

from __future__ import annotations

import dis
from collections.abc import Iterator, Mapping
from functools import lru_cache
from types import CodeType
from typing import Any

from regress.errors import users_frame

_LOADS = ("LOAD_FAST", "LOAD_NAME", "LOAD_GLOBAL", "LOAD_DEREF", "STORE_FAST_LOAD_FAST")


class Caller(Mapping[str, Any]):
    """The variables of the code that called into this package."""

    __slots__ = ("_frame",)

    def __init__(self) -> None:
        self._frame = users_frame()[0]

    def __getitem__(self, name: str) -> Any:
        local = self._frame.f_locals
        return local[name] if name in local else self._frame.f_globals[name]

    def __iter__(self) -> Iterator[str]:
        return iter({**self._frame.f_globals, **self._frame.f_locals})

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def name_of(self, argument: object, default: str) -> str:
        """The variable that the caller wrote for this argument, if there is one."""
        for name in _names_in_call(self._frame.f_code, self._frame.f_lasti):
            if self.get(name) is argument:
                return name
        return default


@lru_cache(maxsize=256)
def _names_in_call(code: CodeType, offset: int) -> list[str]:
    """The variables that are read within the text of the call at `offset`. No source file is needed."""
    loads, start = [], (0, 0)
    for instruction in dis.get_instructions(code):
        if instruction.offset > offset:
            break
        place = instruction.positions
        start = (place.lineno or 0, place.col_offset or 0) if place else start
        if instruction.opname.startswith(_LOADS):
            loads.append((start, instruction.argval))
    named = [(names,) if isinstance(names, str) else names for place, names in loads if place >= start]
    return [name for names in named for name in names]
