"""What the calling code can tell us: its variables, and the names that it used for the arguments."""

from __future__ import annotations

import dis
from collections.abc import Iterator, Mapping
from functools import lru_cache
from inspect import CO_NESTED
from types import CodeType, FrameType
from typing import Any

from regress.errors import users_frame

_LOADS = ("LOAD_FAST", "LOAD_NAME", "LOAD_GLOBAL", "LOAD_DEREF", "STORE_FAST_LOAD_FAST")


class Caller(Mapping[str, Any]):
    """The variables of the code that called into this package."""

    __slots__ = ("_frame",)

    def __init__(self) -> None:
        self._frame = users_frame()[0]

    def __getitem__(self, name: str) -> Any:
        for frame in _enclosing(self._frame):
            if name in (local := frame.f_locals):
                return local[name]
        return self._frame.f_globals[name]

    def __iter__(self) -> Iterator[str]:
        return iter({**self._frame.f_globals, **self._frame.f_locals})

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def name_of(self, argument: object, default: str) -> str:
        """The variable that the caller wrote for this argument, if there is one."""
        frame = self._frame
        for name in _names_in_call(frame.f_code, frame.f_lasti):
            if frame.f_locals.get(name, frame.f_globals.get(name)) is argument:
                return name
        return default


def _enclosing(frame: FrameType) -> Iterator[FrameType]:
    """The frame, then those of the running functions that it is written inside.

    A comprehension, a lambda or an inner function captures only the variables that its Python code names, and so
    none that only a formula does.
    """
    yield frame
    code, outer = frame.f_code, frame.f_back
    while outer and code.co_flags & CO_NESTED:
        if any(each is code for each in outer.f_code.co_consts):
            yield outer
            code = outer.f_code
        outer = outer.f_back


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
