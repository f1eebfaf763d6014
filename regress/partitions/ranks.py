"""Exact order statistics of values in partitions, from histograms of their leading bits.

A float's bits, read as an integer, sort as it does. Each pass counts the values by as many leading bits as fit in
a histogram of bounded size, and the next looks only inside the bins that hold a wanted rank. Ties cost nothing, a
pass settles at least 16 of the 64 bits, and one or two passes are the rule.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from regress.language.values import Array

_MOST_BINS = 2**16
_ALL_BUT_SIGN = 2**63 - 1


class Histogram(NamedTuple):
    """How many keys there are with each value of `key >> shift`. Only the bins that hold any, in order."""

    shift: int
    bins: Array
    counts: Array


class Search(NamedTuple):
    """For each wanted rank: the least and the greatest key that it may have, and its rank among those between."""

    places: list[tuple[int, int, int]]

    @classmethod
    def of(cls, ranks: Sequence[int]) -> Search:
        return cls([(-_ALL_BUT_SIGN - 1, _ALL_BUT_SIGN, rank) for rank in ranks])

    @property
    def open(self) -> list[tuple[int, int]]:
        return sorted({(low, high) for low, high, _ in self.places if low < high})

    def histograms(self, values: Array) -> list[Histogram]:
        """One partition's, for each open interval."""
        keys = _flipped(np.ascontiguousarray(values, dtype=float).view(np.int64))
        inside = (np.sort(keys[(keys >= low) & (keys <= high)]) for low, high in self.open)
        return [_binned(0, each, np.ones(len(each), dtype=np.int64)) for each in inside]

    def narrowed(self, histograms: Sequence[Histogram]) -> Search:
        by_interval = dict(zip(self.open, histograms, strict=True))
        places = []
        for low, high, rank in self.places:
            if low < high:
                shift, bins, counts = by_interval[low, high]
                at = int(counts.cumsum().searchsorted(rank, "right"))
                low, rank = int(bins[at]) << shift, rank - int(counts[:at].sum())
                high = low + 2**shift - 1
            places.append((low, high, rank))
        return Search(places)

    def found(self) -> list[float]:
        """The values, once no interval is open."""
        return _flipped(np.array([low for low, _, _ in self.places], dtype=np.int64)).view(float).tolist()


def merged(first: Sequence[Histogram], second: Sequence[Histogram]) -> list[Histogram]:
    joined = []
    for a, b in zip(first, second, strict=True):
        shift = max(a.shift, b.shift)
        bins = np.concatenate([each.bins >> (shift - each.shift) for each in (a, b)])
        order = bins.argsort(kind="stable")
        joined.append(_binned(shift, bins[order], np.concatenate([a.counts, b.counts])[order]))
    return joined


def _flipped(bits: Array) -> Array:
    """Negative floats sort backwards as integers. This puts them right, and is its own inverse."""
    return bits ^ ((bits >> 63) & _ALL_BUT_SIGN)


def _binned(shift: int, bins: Array, counts: Array) -> Histogram:
    """From sorted bins that may repeat, with as few more bits dropped as bring them within the bound."""
    if not len(bins):
        return Histogram(shift, bins, counts)
    # Two neighbours stay apart as long as a bit in which they differ is kept.
    differences = (bins[1:] ^ bins[:-1]).view(np.uint64)
    dropped = 0
    if np.count_nonzero(differences) >= _MOST_BINS:
        dropped = int(np.partition(differences, -_MOST_BINS)[-_MOST_BINS]).bit_length()
    starts = np.append(0, np.flatnonzero(differences >> np.uint64(dropped)) + 1)
    return Histogram(shift + dropped, bins[starts] >> dropped, np.add.reduceat(counts, starts))
