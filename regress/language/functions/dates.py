"""Dates and times."""

from __future__ import annotations

import datetime
import math
import re

import numpy as np

from regress.errors import choice
from regress.language.memory import Site
from regress.language.recycling import recycled
from regress.language.values import DAY, UNITS, Factor, Kind, Misuse, Numbers, Value, number, numeric, seconds, word

_ISO = re.compile(r"(\d{4})[-/](\d\d?)[-/](\d\d?)(?:[ T](\d\d?):(\d\d)(?::(\d\d))?)?")


def _clock(string: str, pattern: str | None) -> datetime.datetime | None:
    try:
        if pattern is not None:
            return datetime.datetime.strptime(string, pattern)
        if match := _ISO.match(string.strip()):
            year, month, day, hour, minute, second = (int(part or 0) for part in match.groups())
            return datetime.datetime(year, month, day, hour, minute, second)
    except (ValueError, re.error):
        pass
    return None


def _zone(name: str | None) -> datetime.tzinfo:
    import pandas as pd

    try:
        return pd.DatetimeTZDtype(tz=name or "UTC").tz
    except (KeyError, ValueError, TypeError, OSError):
        raise Misuse(f"no time zone is called {name!r}.") from None


def as_moment(strings: Factor, kind: Kind, zone: str | None = None, pattern: str | None = None) -> Numbers:
    """Text as dates or times: year, month and day in that order, unless `pattern` says otherwise."""
    import pandas as pd

    clocks = [_clock(level, pattern) for level in strings.levels]
    unread = [level for level, clock in zip(strings.levels, clocks, strict=True) if clock is None and level.strip()]
    if unread:
        raise Misuse(f"{unread[0]!r} is not a date in the form {pattern or 'YYYY-MM-DD'}.")
    if any(clock and not 1 < clock.year < 9999 for clock in clocks) and zone not in (None, "UTC"):
        raise Misuse("a time is out of range.")
    naive = pd.DatetimeIndex([clock and clock.replace(tzinfo=None) for clock in clocks], dtype="datetime64[s]")
    placed = naive.tz_localize(_zone(zone), ambiguous=np.ones(len(naive), dtype=bool), nonexistent="shift_forward")
    counts = np.where(naive.isna(), math.nan, placed.as_unit("s").asi8)
    return Numbers(strings.spread(counts // DAY if kind == "date" else counts), kind, clock=zone)


def as_date(x: Value, format: Value | None = None, origin: Value | None = None) -> Value:
    if isinstance(x, Factor):
        return as_moment(x, "date", pattern=None if format is None else word(format, "format"))
    if x.kind == "time":
        return Numbers(np.floor(x.values / DAY), "date")
    start = 0 if origin is None or x.kind == "date" else number(as_date(origin), "origin")
    return Numbers(x.values + start, "date")


def as_time(x: Value, tz: Value | None = None, format: Value | None = None) -> Value:
    zone = word(tz, "tz", "") or None
    if isinstance(x, Factor):
        return as_moment(x, "time", zone, None if format is None else word(format, "format"))
    _zone(zone)
    return Numbers(x.values * DAY if x.kind == "date" else x.values, "time", clock=zone or x.clock)


def elapsed(site: Site, time1: Value, time2: Value, tz: Value | None = None, units: Value | None = None) -> Value:
    """`difftime`. The default unit is the largest, up to days, that no difference falls short of."""
    later, earlier = (as_time(each, tz) if isinstance(each, Factor) else each for each in (time1, time2))
    gaps = np.subtract(*recycled(seconds(numeric(later)), seconds(numeric(earlier))))
    unit = choice("units", word(units, "units", "auto"), ("auto", *UNITS))
    if unit == "auto":
        # A fact called "type" carries over to new rows, so a prediction counts in the unit of the fit.
        least = site.learn("type", lambda: float(np.fmin.reduce(np.abs(gaps), None, initial=math.inf)), min)
        unit = next((name for name in ("days", "hours", "mins") if UNITS[name] <= least < math.inf), "secs")
    return Numbers(gaps / UNITS[unit], "duration", clock=None if unit == "days" else unit)
