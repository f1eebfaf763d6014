"""R's vectors, as two types. All numbers are float64 with NaN for NA; all text is coded, with -1 for NA."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np

from regress.arrays import Array
from regress.language.deparse import number_text

if TYPE_CHECKING:
    from regress.language.contrasts import Contrasts

# A date counts days since 1970, a time counts seconds since 1970, and a duration counts days or its own unit.
Kind = Literal["double", "integer", "logical", "date", "time", "duration"]
DAY = 86400.0
UNITS = {"secs": 1.0, "mins": 60.0, "hours": 3600.0, "days": DAY, "weeks": 7 * DAY}
# A label costs a hundred times what a number does, so beyond the length of the data in use, fewer are allowed.
_MOST_LABELS = 250_000
DATA_ROWS: ContextVar[Callable[[], int] | None] = ContextVar("DATA_ROWS", default=None)


class Misuse(Exception):
    """A value that an operation cannot take. The evaluator adds the place, and raises `RegressError`."""


class Numbers:
    """A vector or a matrix. `names` labels a matrix's columns.

    `clock` says how to read a time or a duration: it is the zone of one, and the unit of the other unless that is days.
    """

    __slots__ = ("clock", "kind", "names", "values")

    def __init__(
        self, values: Array, kind: Kind = "double", names: Sequence[str] | None = None, clock: str | None = None
    ) -> None:
        self.values, self.kind, self.names, self.clock = values, kind, names, clock

    def __len__(self) -> int:
        return len(self.values)

    def holding(self, values: Array) -> Numbers:
        """Other numbers of the same kind."""
        return Numbers(values, self.kind, self.names, self.clock)

    def missing(self) -> Array:
        return np.isnan(self.values)

    def take(self, positions: Array) -> Numbers:
        return self.holding(self.values[positions])


class Factor:
    """A factor or, if `text`, a character vector, whose `levels` are its distinct strings in no set order."""

    __slots__ = ("codes", "contrasts", "levels", "ordered", "text")

    def __init__(
        self,
        codes: Array,
        levels: Sequence[str],
        ordered: bool = False,
        text: bool = False,
        contrasts: Contrasts | None = None,
    ) -> None:
        self.codes, self.levels, self.ordered, self.text, self.contrasts = codes, levels, ordered, text, contrasts

    def __len__(self) -> int:
        return len(self.codes)

    def holding(self, codes: Array) -> Factor:
        """Other codes for the same levels."""
        return Factor(codes, self.levels, self.ordered, self.text, self.contrasts)

    def missing(self) -> Array:
        return self.codes < 0

    def take(self, positions: Array) -> Factor:
        return self.holding(self.codes[positions])

    def spread(self, by_level: Sequence[float] | Array, missing: float = math.nan) -> Array:
        """For each element, its level's entry in `by_level`."""
        return np.array([*by_level, missing], dtype=type(missing)).take(self.codes)

    def used(self) -> list[str]:
        """The levels that occur."""
        seen = np.zeros(len(self.levels) + 1, dtype=bool)
        # Most often the first few rows show every level.
        seen[self.codes[: (first := 20 * len(seen))]] = True
        if len(self.codes) > first and not seen[:-1].all():
            seen[self.codes] = True
        return [level for level, occurs in zip(self.levels, seen.tolist(), strict=False) if occurs]

    def recoded(self, levels: Sequence[str]) -> Array:
        """Codes into `levels`, matched by label, with -1 where there is no match."""
        if levels == self.levels:
            return self.codes
        position = {level: code for code, level in enumerate(levels)}
        return self.spread([position.get(level, -1) for level in self.levels], -1)


Value: TypeAlias = Numbers | Factor


def in_any_column(flags: Array) -> Array:
    """For each row of a vector or a matrix, whether it has a flag."""
    return flags if flags.ndim == 1 else np.asarray(flags.any(axis=1))


def scalar(value: float, kind: Kind = "double") -> Numbers:
    return Numbers(np.array([value], dtype=float), kind)


def logical(flags: Array, missing: Array | None = None, names: Sequence[str] | None = None) -> Numbers:
    values = flags.astype(float)
    if missing is not None:
        values[missing] = np.nan
    return Numbers(values, "logical", names)


def text(strings: Iterable[str | None]) -> Factor:
    """A character vector of Python strings."""
    listed = list(strings)
    levels = [string for string in dict.fromkeys(listed) if string is not None]
    position = dict(zip([None, *levels], range(-1, len(levels)), strict=True))
    return Factor(np.fromiter(map(position.__getitem__, listed), np.intp, len(listed)), levels, text=True)


def relabelled(factor: Factor, labels: Iterable[str | None]) -> Factor:
    """The character vector that has each level's label in its place. Equal labels merge."""
    merged = text(labels)
    return merged.holding(np.append(merged.codes, -1).take(factor.codes))


def as_text(value: Value) -> Factor:
    """R's `as.character`. The strings of numbers come in numerical order."""
    if isinstance(value, Factor):
        return Factor(value.codes, value.levels, text=True)
    distinct, codes = distinct_numbers(value.values.ravel("F"))
    labels = number_labels(value.holding(distinct))
    coded = Factor(codes, labels, text=True)
    return coded if len(set(labels)) == len(labels) else relabelled(coded, labels)


def distinct_numbers(values: Array) -> tuple[Array, Array]:
    """The distinct numbers in order, and each element's position among them."""
    if len(values) < 500:
        distinct = np.array(sorted({each for each in values.tolist() if each == each}))
        return distinct, np.where(np.isnan(values), -1, distinct.searchsorted(values))
    rows = DATA_ROWS.get()
    if (
        rows
        and len(values) > max(rows(), _MOST_LABELS)
        and np.count_nonzero(np.diff(np.sort(values)) > 0) > _MOST_LABELS
    ):
        raise Misuse(f"a vector that is longer than the data can have at most {_MOST_LABELS:,} labels or groups.")
    import pandas as pd

    codes, distinct = pd.factorize(values, sort=True)
    return distinct, codes


def number_labels(numbers: Numbers) -> list[str]:
    values = numbers.values.tolist()
    if numbers.kind == "logical":
        return ["TRUE" if value else "FALSE" for value in values]
    if numbers.kind in ("date", "time"):
        return [moment.removesuffix(" 00:00:00") for moment in moments(numbers).strftime("%Y-%m-%d %H:%M:%S")]
    whole = math.inf if numbers.kind == "integer" else 1e5
    return [str(int(value)) if abs(value) < whole and value.is_integer() else number_text(value) for value in values]


def moments(numbers: Numbers) -> Any:
    """Dates or times as a pandas index, on the clock of their zone."""
    import pandas as pd

    counts = np.floor(numbers.values) * (DAY if numbers.kind == "date" else 1)
    if (np.abs(counts) > 6e10).any():
        raise Misuse("a date is out of range.")
    return pd.DatetimeIndex(counts.astype("datetime64[s]"), tz="UTC").tz_convert(numbers.clock or "UTC")


def strings(value: Value) -> list[str | None]:
    """Each element as a Python string."""
    coded = as_text(value)
    labels = [*coded.levels, None]
    return [labels[code] for code in coded.codes.tolist()]


def numeric(value: Value | None, what: str = "this") -> Numbers:
    if isinstance(value, Numbers):
        return value
    found = "NULL" if value is None else "text" if value.text else "a factor"
    example = f", such as {value.levels[0]!r}" if value is not None and value.levels else ""
    raise Misuse(f"{what} needs numbers, not {found}{example}.")


def vector(value: Value | None, what: str = "this") -> Array:
    """The numbers of a vector, or of a matrix column by column."""
    return numeric(value, what).values.ravel("F")


def flat(value: Value) -> Value:
    """A matrix as one vector, column by column."""
    return Numbers(vector(value), value.kind, clock=value.clock) if isinstance(value, Numbers) else value


def seconds(numbers: Numbers) -> Array:
    """Dates, times or durations, counted in seconds."""
    unit = UNITS[numbers.clock or "days"] if numbers.kind == "duration" else DAY if numbers.kind == "date" else 1
    return numbers.values * unit


def in_one_unit(parts: list[Numbers]) -> list[Numbers]:
    """Durations in different units, or dates beside times, all count in seconds."""
    if len({(each.kind, each.clock) for each in parts if each.kind in ("date", "time", "duration")}) < 2:
        return parts
    zone = next((each.clock for each in parts if each.kind == "time"), None)

    def converted(part: Numbers) -> Numbers:
        if part.kind == "duration":
            return Numbers(seconds(part), "duration", part.names, "secs")
        return Numbers(seconds(part), "time", part.names, zone) if part.kind in ("date", "time") else part

    return [*map(converted, parts)]


def number(value: Value | None, what: str, default: float | None = None) -> float:
    """An argument that must be one number."""
    if value is None and default is not None:
        return default
    values = vector(value, what)
    if len(values) != 1 or np.isnan(values[0]):
        raise Misuse(f"{what} must be one number.")
    return float(values[0])


def whole(value: Value | None, what: str, default: int | None = None, least: int = 0) -> int:
    """An argument that must be a count. A fraction is cut off, as in R."""
    count = number(value, what, default)
    if not least <= count < 2**53:
        raise Misuse(f"{what} must be a whole number, {least} or more.")
    return int(count)


def flag(value: Value | None, what: str, default: bool = False) -> bool:
    """An argument that must be TRUE or FALSE."""
    return default if value is None else bool(number(value, what))


def word(value: Value | None, what: str, default: str | None = None) -> str:
    """An argument that must be one string."""
    found = [default] if value is None else strings(value)
    if len(found) != 1 or found[0] is None:
        raise Misuse(f"{what} must be one string.")
    return found[0]
