"""Lining a Series up with the rows of the data."""

from __future__ import annotations

from typing import Any

import numpy as np

from regress.errors import counted, listing
from regress.language.values import Misuse


def aligned(series: Any, index: Any, name: str) -> Any:
    """The Series (or frame) in the order of `index`: as it is if the labels are the same, else matched by label."""
    if series.index is index or series.index.equals(index):
        return series
    by_position = "To match by position, pass .to_numpy()."
    if not series.index.is_unique or not index.is_unique:
        repeating = index if series.index.is_unique else series.index
        label = repeating[repeating.duplicated()].tolist()[0]
        raise Misuse(f"{name} has other row labels than the data, and the label {label!r} repeats. {by_position}")
    comparable = series.index.nlevels == index.nlevels
    positions = series.index.get_indexer(index) if comparable else None
    if positions is None or (positions < 0).any():
        lacking = (index if positions is None else index[positions < 0]).tolist()
        raise Misuse(f"{name} has no value for {counted(len(lacking), 'row')} ({listing(lacking)}). {by_position}")
    return series.iloc[positions]


def positions_of(labels: Any, index: Any) -> Any:
    """Where the rows with these labels are. An Index holds labels, even if they look like positions."""
    if not index.is_unique:
        raise Misuse("subset holds row labels, and the data's labels repeat. Pass booleans instead.")
    positions = index.get_indexer(labels) if labels.nlevels == index.nlevels else np.full(len(labels), -1)
    if (positions < 0).any():
        raise Misuse(f"subset holds row labels that the data lack: {listing(labels[positions < 0][:6].tolist())}.")
    return positions
