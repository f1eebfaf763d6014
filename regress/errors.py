"""The one exception and the one warning that users meet."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from numbers import Real
from types import FrameType

_PACKAGE = os.path.dirname(__file__) + os.sep
# The modules of the wrappers that stand between our own functions: cached_property and np.errstate.
_DECORATORS = ("functools", "contextlib", "numpy._core._ufunc_config")
_FLAGS = frozenset((False, True))
_HELD: ContextVar[list[str] | None] = ContextVar("held warnings", default=None)


class RegressError(ValueError):
    """Bad input. The message says what is wrong, where, and what to do next."""


class UnknownKeyError(RegressError, KeyError):
    """A `KeyError` too, so that `in` and `get` work as on any mapping."""

    __str__ = RegressError.__str__


class RegressWarning(UserWarning):
    """A result that stands, but may not be what was meant."""


def users_frame() -> tuple[FrameType, int]:
    """The nearest stack frame outside this package, and how far above the caller it is."""
    frame, depth = sys._getframe(1), 0
    while frame.f_back and (
        frame.f_code.co_filename.startswith(_PACKAGE) or frame.f_globals.get("__name__") in _DECORATORS
    ):
        frame, depth = frame.f_back, depth + 1
    return frame, depth


def warn(message: str) -> None:
    """Issue a `RegressWarning` that points at the user's line."""
    if (held := _HELD.get()) is None:
        warnings.warn(message, RegressWarning, stacklevel=users_frame()[1] + 1)
    else:
        held.append(message)


@contextmanager
def held_warnings() -> Iterator[list[str]]:
    """Collect this thread's warnings in a list. `warnings.catch_warnings` would take those of all threads."""
    token = _HELD.set(messages := list[str]())
    try:
        yield messages
    finally:
        _HELD.reset(token)


def suggestion(word: str, known: Iterable[str]) -> str:
    """' Did you mean ...?' for the closest known word, or nothing if none is close."""
    import difflib

    by_folded = {name.casefold(): name for name in known}
    close = difflib.get_close_matches(word.casefold(), by_folded, n=1)
    return f" Did you mean {by_folded[close[0]]!r}?" if close else ""


def listing(items: Sequence[object], most: int = 5) -> str:
    """The first few items, separated by commas."""
    return ", ".join(map(str, items[:most])) + (", ..." if len(items) > most else "")


def counted(count: int, noun: str) -> str:
    """'1 row', '2 rows'."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def choice(argument: str, value: object, allowed: Sequence[str]) -> str:
    """The allowed word that `value` is or begins, as R's match.arg finds it."""
    if isinstance(value, str) and value:
        matches = [word for word in allowed if word.startswith(value)]
        if value in matches:
            return value
        if len(matches) == 1:
            return matches[0]
    raise RegressError(f"{argument} must be one of {', '.join(map(repr, allowed))}, not {value!r}.")


def flag(argument: str, value: object) -> bool:
    """An argument that must be True or False."""
    if not isinstance(value, Hashable) or value not in _FLAGS:
        raise RegressError(f"{argument} must be True or False, not {value!r}.")
    return bool(value)


def probability(argument: str, value: object) -> float:
    """An argument that must lie strictly between 0 and 1, such as a confidence level."""
    if not isinstance(value, Real) or not 0 < float(value) < 1:
        raise RegressError(f"{argument} must be a number between 0 and 1, such as 0.95, not {value!r}.")
    return float(value)


def penalty(k: object) -> float:
    """The `k` of an information criterion."""
    if hasattr(k, "aic"):
        raise RegressError("k must be a number, not a model. Ask each model in turn, as in [m.aic() for m in models].")
    if not isinstance(k, Real) or not 0 <= float(k) < float("inf"):
        raise RegressError(f"k must be a number, 0 or more, not {k!r}.")
    return float(k)
