"""Codes for a column of text or other objects: the costly step in reading a factor."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from regress.language.values import Array

_SAMPLE = 2000


def coded(column: Any) -> tuple[Array, Any]:
    """Each element's position among the distinct ones, or -1 if it is missing, and those distinct ones."""
    if isinstance(column, pd.arrays.NumpyExtensionArray | pd.arrays.StringArray):
        column = np.asarray(column)
    if isinstance(column, np.ndarray) and column.dtype == object and len(column) > 2 * _SAMPLE:
        sample = _addresses(column[:: len(column) // _SAMPLE])
        if len(pd.unique(sample)) < 0.9 * len(sample):
            return _by_address(column)
    return pd.factorize(column)


def _addresses(objects: Array) -> Array:
    """The `id` of each object: they are what an array of objects holds."""
    return np.frombuffer(objects.tobytes(), dtype=np.intp)


def _by_address(objects: Array) -> tuple[Array, Any]:
    """Readers and `take` repeat the same few objects, so text need only be compared once for each of them."""
    same, addresses = pd.factorize(_addresses(objects), size_hint=_SAMPLE)
    examples = np.empty(len(addresses), dtype=np.intp)
    examples[same] = np.arange(len(objects))
    codes, distinct = pd.factorize(objects[examples])
    return same if len(distinct) == len(examples) else codes.take(same), distinct
