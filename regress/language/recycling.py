"""How R makes vectors of different lengths meet."""

from __future__ import annotations

import numpy as np

from regress.arrays import Array
from regress.errors import listing, warn
from regress.language.values import Misuse


def recycled(*arrays: Array) -> list[Array]:
    """Arrays that broadcast as R recycles them: a shorter one repeats, and a vector runs down a matrix."""
    shapes = {each.shape for each in arrays if each.ndim == 2}
    if len(shapes) > 1:
        raise Misuse("these matrices have different shapes.")
    sizes = [each.size for each in arrays]
    size = max(sizes) if all(sizes) else 0
    if any(each and size % each for each in sizes):
        warn(f"vectors of lengths {listing(sizes)} were recycled, and the longest is not a multiple of the others.")
    if not shapes:
        return [each if len(each) in (1, size) else np.resize(each, size) for each in arrays]
    (shape,) = shapes
    if size != shape[0] * shape[1]:
        raise Misuse("a vector is empty, or longer than the matrix that it is combined with.")
    return [each if each.ndim == 2 or each.size == 1 else np.resize(each, shape[::-1]).T for each in arrays]
