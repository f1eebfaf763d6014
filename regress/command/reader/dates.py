"""Dates and times as people write them: 2024-01-31, 31/01/2024, Jan 31, 2024 2:30 PM."""

from __future__ import annotations

import re
from collections.abc import Sequence

import pandas as pd

from regress.errors import RegressError

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_NAMED = rf"{_MONTH}(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?"
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
_YEAR = r"(?:1[6-9]|2[01])\d\d"
_PARTIAL = rf"{_NAMED}[-/ ]\d\d?|\d\d?[-/ ]{_NAMED}"
_DATES = (
    rf"{_YEAR}[-/.]\d\d?[-/.]\d\d?",
    rf"\d\d?(?:[-/]|\. ?)\d\d?(?:[-/]|\. ?){_YEAR}",
    r"\d\d?[-/]\d\d?[-/]\d\d|\d\d\.\d\d\.\d\d",
    rf"(?:{_DAY}[-/ ]?{_NAMED}|{_NAMED}[-/ ]{_DAY}(?=\W)),?[-/ ]?(?:{_YEAR}|\d\d)",
    rf"{_YEAR}[-/ ]{_NAMED}(?:[-/ ]\d\d?)?",
    rf"{_YEAR}[-/](?:0[1-9]|1[0-2])|(?:0?[1-9]|1[0-2])[-/]{_YEAR}|{_NAMED}[-/ ]{_YEAR}",
    _PARTIAL,
)
_MOMENT = re.compile(
    rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?({'|'.join(_DATES)})"
    r"(?:(?:T|,? +)(\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?(?: ?(?:Z|UTC|GMT|[-+]\d\d(?::?\d\d)?))?))?",
    re.IGNORECASE,
)
_ISO = re.compile(r"\d{4}-\d\d-\d\d")
_ORDERS = {"dmy": "day/month/year", "mdy": "month/day/year", "ymd": "year/month/day"}


def is_date(cell: str) -> bool:
    return _MOMENT.fullmatch(cell) is not None


def order_of(values: Sequence[str]) -> str:
    """The one order of day, month and year in which a column's dates can be read."""
    dates = list({found[1]: None for value in values if not _ISO.match(value) and (found := _MOMENT.fullmatch(value))})
    if not dates:
        return "ymd"
    if partial := next((date for date in dates if re.fullmatch(_PARTIAL, date, re.IGNORECASE)), None):
        raise RegressError(
            f"{partial!r} could be a month of some year, or a day with no year. For months give --dates my; "
            "otherwise save whole dates, or put the column in factor()."
        )
    # Nobody writes month.day.year with points, and two-digit years come first only with hyphens.
    orders = ["dmy"] + ["mdy"] * ("." not in dates[0]) + ["ymd"] * bool(re.fullmatch(r"\d\d-\d\d-\d\d", dates[0]))
    readings = {order: _days(dates, order) for order in orders}
    fewest = min(days.isna().sum() for days in readings.values())
    best, *others = [order for order, days in readings.items() if days.isna().sum() == fewest]
    for other in others:
        if not fewest and (differs := readings[best] != readings[other]).any():
            raise RegressError(
                f"{dates[differs.argmax()]!r} could be {_ORDERS[best]} or {_ORDERS[other]}. "
                f"Say which with --dates {best} or --dates {other}"
            )
    return best


def read_dates(values: Sequence[str], order: str) -> pd.DatetimeIndex:
    """The moments that a column's cells name, NaT where a cell names none. Times with a zone become UTC."""
    if all(map(_ISO.match, values)):
        moments = pd.to_datetime(values, format="ISO8601", utc=True, errors="coerce").tz_localize(None)
        if not moments.hasnans:
            return moments
    parts = [_MOMENT.fullmatch(value) for value in values]
    which_day, dates = pd.factorize(pd.Index([part[1] if part else "" for part in parts]))
    which_time, times = pd.factorize(pd.Index([(part and part[2]) or "0:00" for part in parts]))
    days = _days(list(dates), order)
    for date, year in zip(dates, days.year, strict=True):
        if year >= 2040 and not re.search(r"\d{4}", date):
            raise RegressError(f"{date!r} could be in {year - 100:.0f} or {year:.0f}. Save the years with four digits.")
    clock = pd.to_datetime("1970-01-01 " + times, format="mixed", utc=True, errors="coerce").tz_localize(None)
    return days[which_day] + (clock - pd.Timestamp("1970-01-01"))[which_time]


def _days(dates: Sequence[str], order: str) -> pd.DatetimeIndex:
    return pd.to_datetime([_iso(date, order) for date in dates], format="%Y-%m-%d", errors="coerce")


def _iso(date: str, order: str) -> str:
    """A date as year-month-day. `order` decides only what its spelling leaves open."""
    fields = re.findall(r"\d+", date)
    if named := re.search(_MONTH, date.lower()):
        if len(fields) == 1 and len(fields[0]) < 4 and order != "my":
            return ""
        year_first = len(fields) == 1 or (order == "ymd" and len(fields[-1]) < 4)
        order = "ymd" if year_first else "dmy"
        fields.insert(1, str(_MONTH[3:-1].split("|").index(named[0]) + 1))
    if len(fields) < 2:
        return ""
    if len(fields[0]) == 4:
        order = "ymd"
    elif len(fields) == 2 and not named:
        order = "myd"
    elif order == "my":
        return ""
    field = dict(zip(order, [*fields, "1"], strict=False))
    century = "" if len(field["y"]) == 4 else "19" if int(field["y"]) >= 69 else "20"
    return f"{century}{field['y']}-{field['m']}-{field['d']}"
