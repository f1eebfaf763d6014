"""Dates, times and durations as R counts them: in days or seconds since 1970, whatever their resolution."""

from __future__ import annotations

import datetime
from typing import Any

import numpy as np

from regress.arrays import Array
from regress.language.values import DAY, Numbers, moments

_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


def _seconds(index: Any) -> Array:
    """Whole seconds are split off first, so that they stay exact."""
    seconds, rest = np.divmod(index.asi8, _PER_SECOND[index.unit])
    return np.where(index.isna(), np.nan, seconds + rest / _PER_SECOND[index.unit])


def from_timedeltas(index: Any) -> Numbers:
    return Numbers(_seconds(index) / DAY, "duration")


def from_datetimes(index: Any) -> Numbers:
    """Dates if they are naive and all at midnight, and times otherwise."""
    seconds = _seconds(index)
    if index.tz is None and not (np.floor(days := seconds / DAY) < days).any():
        return Numbers(days, "date")
    return Numbers(seconds, "time", clock=index.tz and zone_name(index.tz))


def zone_name(zone: datetime.tzinfo) -> str:
    """A name that pandas reads on any machine, whether the zone came from zoneinfo, pytz or dateutil."""
    if (offset := zone.utcoffset(None)) is not None:
        return str(datetime.timezone(offset))
    _, standard, name = getattr(zone, "_filename", "").rpartition("zoneinfo/")
    return name if standard else f"dateutil/{name}" if name else str(zone)


def in_unit_of(like: Numbers, value: Numbers) -> Numbers:
    """New dates or times, counted as the fit's were. If just one side has a zone, both are read on its clock."""
    seconds = value.values * (DAY if value.kind == "date" else 1)
    if bool(like.clock) != bool(value.clock):
        clock = moments(Numbers(seconds, "time", clock=value.clock)).tz_localize(None)
        seconds = _seconds(clock.tz_localize(like.clock, ambiguous="NaT", nonexistent="NaT")) + seconds % 1
    return like.holding(seconds / DAY if like.kind == "date" else seconds)
