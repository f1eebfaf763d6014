"""Order statistics of many numbers, without sorting them all."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import numpy as np

from regress.core.arithmetic import Array

_LEAST_FOR_SAMPLING = 30_000


def order_statistics(values: Array, ranks: Sequence[int]) -> list[float]:
    """The values at these places, counted from 0, once sorted.

    A sample brackets each place, and only what falls in the bracket is searched (Floyd and Rivest).
    """
    count = len(values)
    if count < _LEAST_FOR_SAMPLING:
        return _selected(values, ranks)
    sample = values[:: int(count ** (1 / 3)) | 1]
    found = {0: float(values.min()), count - 1: float(values.max())}
    for rank in ranks:
        if rank not in found:
            centre, margin = rank * len(sample) // count, int(2.5 * math.sqrt(len(sample)))
            low, high = _selected(sample, [max(centre - margin, 0), min(centre + margin, len(sample) - 1)])
            inside = values >= low
            below = count - np.count_nonzero(inside)
            inside &= values <= high
            bracket = values.compress(inside)
            if not below <= rank < below + len(bracket):
                below, bracket = 0, values
            held = [each for each in ranks if below <= each < below + len(bracket)]
            found |= zip(held, _selected(bracket, [each - below for each in held]), strict=True)
    return [found[rank] for rank in ranks]


def _selected(values: Array, ranks: Sequence[int]) -> list[float]:
    return (np.sort(values) if len(values) < 200 else np.partition(values, ranks)).take(ranks).tolist()


def quartiles(count: int, select: Callable[[Sequence[int]], list[float]]) -> list[float]:
    """The least value, the quartiles (R's type 7) and the greatest. `select` finds order statistics."""
    places = [(count - 1) * quarter / 4 for quarter in range(5)]
    found = select([end(place) for place in places for end in (math.floor, math.ceil)])
    return [
        low if low == high else (1 - place % 1) * low + place % 1 * high
        for place, low, high in zip(places, found[::2], found[1::2], strict=True)
    ]
