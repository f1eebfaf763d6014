"""One column, of any dtype, as an R vector. Float columns are not copied here."""

from __future__ import annotations

import datetime
from typing import Any

import numpy as np
import pandas as pd

from regress.language.functions.dates import as_moment
from regress.language.values import (
    DAY,
    Array,
    Factor,
    Kind,
    Misuse,
    Numbers,
    Value,
    as_text,
    moments,
    relabelled,
    strings,
)

_NUMBER_KINDS: dict[str, Kind] = {"f": "double", "i": "integer", "u": "integer", "b": "logical"}
_INFERRED_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("floating", "mixed-integer-float", "decimal"), "double"),
    "integer": "integer",
    **dict.fromkeys(("boolean", "empty"), "logical"),
}
_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


def as_value(column: Any, name: str) -> Value:
    """A Series, an array, a list, a scalar, or a matrix of numbers. `name` is for messages."""
    try:
        return _converted(column)
    except (TypeError, ValueError, OverflowError, NotImplementedError) as error:
        raise Misuse(f"{name} cannot be read as numbers, logicals, text or dates: {error}") from None


def _converted(column: Any) -> Value:
    if isinstance(column, pd.DataFrame):
        return Numbers(column.to_numpy(dtype=float, na_value=np.nan), names=[str(label) for label in column.columns])
    if isinstance(column, np.ma.MaskedArray):
        return _converted(np.where(np.ma.getmaskarray(column), None, column.data.astype(object)))
    if not isinstance(column, pd.Series | pd.Index | np.ndarray | pd.api.extensions.ExtensionArray):
        column = _as_array(column)
    dtype = column.dtype
    if isinstance(dtype, np.dtype) and dtype.kind in _NUMBER_KINDS and 0 < column.ndim <= 2:
        values = np.asarray(column.to_numpy() if isinstance(column, pd.Series) else column, dtype=float)
        return Numbers(values, _NUMBER_KINDS[dtype.kind])
    if column.ndim != 1:
        return _converted(column.reshape(1)) if column.ndim == 0 else _converted(pd.DataFrame(column).to_numpy(float))
    if isinstance(dtype, pd.CategoricalDtype):
        categorical = pd.Categorical(column)
        return _categorical(categorical.codes, categorical.categories, dtype.ordered)
    if isinstance(dtype, pd.ArrowDtype) and dtype.type is pd.CategoricalDtype.type:
        return _dictionary(pd.array(column).__arrow_array__())
    if isinstance(dtype, pd.PeriodDtype):
        return _moments(pd.PeriodIndex(column).to_timestamp())
    if dtype.kind in _NUMBER_KINDS:
        return Numbers(pd.Series(column).to_numpy(dtype=float, na_value=np.nan), _NUMBER_KINDS[dtype.kind])
    if dtype.kind == "M":
        return _moments(pd.DatetimeIndex(column))
    if dtype.kind == "m":
        return Numbers(_counted(pd.TimedeltaIndex(column), DAY), "duration")
    return _objects(*pd.factorize(column.array if isinstance(column, pd.Series | pd.Index) else column))


def _as_array(column: Any) -> Any:
    if hasattr(column, "__arrow_c_stream__") or hasattr(column, "__arrow_c_array__"):
        return from_arrow(column)
    if isinstance(column, dict | set | frozenset):
        raise TypeError(f"it is a {type(column).__name__}.")
    return np.asarray(column) if hasattr(column, "__array__") else np.array(column, dtype=object)


def from_arrow(column: Any) -> Any:
    """A pandas array that wraps anything with Arrow's interface, such as a Polars series."""
    pyarrow = arrow_library()
    chunks = pyarrow.chunked_array(column if hasattr(column, "__arrow_c_stream__") else [pyarrow.array(column)])
    if chunks.type == pyarrow.string_view():
        chunks = chunks.cast(pyarrow.large_string())
    return pd.arrays.ArrowExtensionArray(chunks)


def arrow_library() -> Any:
    try:
        import pyarrow
    except ImportError:
        raise Misuse("reading Polars or Arrow data needs pyarrow: python -m pip install pyarrow") from None
    return pyarrow


def _dictionary(chunks: Any) -> Factor:
    parts = [part for part in chunks.chunks if len(part)]
    entries = [part.dictionary.to_pylist() for part in parts]
    categories = pd.Index(list(dict.fromkeys(entry for each in entries for entry in each)), dtype=object)
    codes = [
        np.append(categories.get_indexer(each), -1)[part.indices.cast("int64").fill_null(-1).to_numpy()]
        for part, each in zip(parts, entries, strict=True)
    ]
    return _categorical(np.concatenate([np.empty(0, np.intp), *codes]), categories, chunks.type.ordered)


def _categorical(codes: Array, categories: Any, ordered: bool) -> Factor:
    labels = categories.tolist()
    if not all(type(label) is str for label in labels):
        labels = [*map(str, labels)] if isinstance(labels[0], pd.Interval) else strings(_converted(categories))
        merged = relabelled(Factor(codes, labels), labels)
        codes, labels = merged.codes, merged.levels
    return Factor(codes, labels, bool(ordered))


def _objects(codes: Array, distinct: Any) -> Value:
    """Python objects, read by what the distinct ones are."""
    distinct = np.asarray(distinct, dtype=object)
    inferred = pd.api.types.infer_dtype(distinct)
    if inferred == "string":
        return Factor(codes, [*map(str, distinct)], text=True)
    numbers: Numbers
    if inferred in _INFERRED_KINDS:
        numbers = Numbers(distinct.astype(float), _INFERRED_KINDS[inferred])
    elif inferred in ("date", "datetime", "datetime64"):
        zones = {getattr(each, "tzinfo", None) is None for each in distinct}
        if len(zones) > 1:
            raise ValueError("some of its times have a zone and others have none.")
        numbers = _moments(pd.DatetimeIndex(pd.to_datetime(distinct, utc=zones == {False})))
    elif inferred in ("timedelta", "timedelta64"):
        numbers = Numbers(_counted(pd.TimedeltaIndex(distinct), DAY), "duration")
    elif odd := [each for each in distinct if not isinstance(each, str) and not _is_real(each)]:
        dated = isinstance(odd[0], datetime.date)
        hint = " Convert it with pd.to_datetime(..., errors='coerce')." if dated else ""
        raise TypeError(f"it holds {str(odd[0])[:40]}, which is a {type(odd[0]).__name__}.{hint}")
    elif any(isinstance(each, str) for each in distinct):
        labels = [each if isinstance(each, str) else strings(_converted(each))[0] for each in distinct]
        return relabelled(Factor(codes, labels), labels)  # type: ignore[arg-type]
    else:
        numbers = Numbers(distinct.astype(float))
    return numbers.holding(np.append(numbers.values, np.nan).take(codes))


def _is_real(value: object) -> bool:
    return hasattr(value, "__float__") and not isinstance(value, np.complexfloating | np.ndarray)


def _counted(index: Any, unit: float) -> Array:
    """Times or durations in units of so many seconds. Whole seconds are split off first, so they stay exact."""
    seconds, rest = np.divmod(index.asi8, _PER_SECOND[index.unit])
    return np.where(index.isna(), np.nan, (seconds + rest / _PER_SECOND[index.unit]) / unit)


def _moments(index: Any) -> Numbers:
    seconds = _counted(index, 1)
    if index.tz is None and not (seconds % DAY > 0).any():
        return Numbers(seconds / DAY, "date")
    return Numbers(seconds, "time", zone=index.tz and _zone_name(index.tz))


def _zone_name(zone: datetime.tzinfo) -> str:
    return f"dateutil/{zone._filename}" if hasattr(zone, "_filename") else str(zone)


def conformed(value: Value, like: Value, name: str) -> Value:
    """New data in the type, unit and levels that the column had in the fit."""
    if isinstance(like, Factor):
        coded = as_text(value)
        if like.text:
            return coded
        levels = list(dict.fromkeys([*like.levels, *coded.used()]))
        return Factor(coded.recoded(levels), levels, like.ordered)
    if value.missing().all():
        return like.holding(np.full((len(value), *like.values.shape[1:]), np.nan))
    dated = like.kind in ("date", "time")
    if isinstance(value, Factor):
        if dated:
            value = as_moment(value, "time")
        elif not value.text and (numbers := pd.to_numeric(value.levels, errors="coerce")).dtype.kind in "if":
            value = Numbers(value.spread(numbers))
        if isinstance(value, Factor) or value.missing().all():
            raise Misuse(f"{name} held numbers in the fit, but here it is text.")
    if dated != (value.kind in ("date", "time")):
        raise Misuse(f"{name} held {'dates' if dated else 'numbers'} in the fit, and must do so here.")
    if not dated:
        truths = like.kind == "logical" and np.isin(value.values[~value.missing()], (0, 1)).all()
        whole = like.kind == "integer" and not (value.values % 1 > 0).any()
        return like.holding(value.values) if truths or whole or like.kind == "double" else Numbers(value.values)
    seconds = value.values * (DAY if value.kind == "date" else 1)
    if like.zone and not value.zone:
        clock = moments(Numbers(seconds, "time")).tz_localize(None)
        seconds = _counted(clock.tz_localize(like.zone, ambiguous="NaT", nonexistent="NaT"), 1) + seconds % 1
    return like.holding(seconds / DAY if like.kind == "date" else seconds)


def as_python(value: Value) -> Any:
    """What a user's own function receives: a float, a string, an array or a Categorical, all its own."""
    if isinstance(value, Factor) and not value.text:
        return pd.Categorical.from_codes(value.codes.copy(), value.levels, value.ordered)
    if isinstance(value, Factor):
        array = np.array(strings(value), dtype=object)
    elif value.kind in ("integer", "logical") and not value.missing().any():
        array = value.values.astype(int if value.kind == "integer" else bool)
    else:
        array = value.values.copy()
    return array.item() if array.shape == (1,) else array
