"""The solver for small problems: Householder QR, then a refinement in extra precision."""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np
from scipy.linalg import lapack

from regress.core.arithmetic import Array, exact_bits, inverse, leading, norm, row_norms, unit_scale
from regress.core.block import Block
from regress.core.solution import LEAST_TOLERANCE, MOST_CANCELLATION, NOISE, Overflow, Solution

# With a larger entry in the inverse of the unit-scaled triangle, the standard errors would lose more than 2 digits.
_MOST_INVERSE = 100


@lru_cache(maxsize=32)
def _upper(rows: int, columns: int) -> Array:
    return ~np.tri(rows, columns, -1, dtype=bool)


def triangulate(matrix: Array, tol: float, norms: Array | None = None) -> tuple[Array, Array, Array]:
    """For [X | y]: which columns are kept, Qᵀ[X | y], and the norm of what remains of the aliased ones and of y.

    This is R's rank rule: from left to right, a column is aliased if what remains of it after the kept ones
    is under `tol` times its norm. `norms` gives those, if the columns are already remainders.
    """
    width = matrix.shape[1]
    remainders = np.zeros(width)
    if not len(matrix):
        return np.zeros(width - 1, dtype=bool), matrix, remainders
    packed = lapack.dgeqrf(matrix, lwork=64 * width)[0][:width]
    r = packed * _upper(*packed.shape) if width < 100 else np.triu(packed)
    floors = np.maximum(max(tol, LEAST_TOLERANCE) * (row_norms(r.T[:-1]) if norms is None else norms), 5e-324)
    rank = min(len(r), width - 1)
    kept = np.abs(r.diagonal()[:rank]) >= floors[:rank]
    if rank < width - 1 or not kept.all():
        kept = _staircase(r, floors, remainders, rank if kept.all() else int(kept.argmin()))
        rank = int(kept.sum())
    remainders[-1] = norm(r[rank:, -1])
    return kept, r[:rank], remainders


def _staircase(r: Array, floors: Array, remainders: Array, rank: int) -> Array:
    """Restore the triangle, in place, past the first aliased column: each kept column moves up a step."""
    kept = np.arange(len(floors)) < rank
    for column in range(rank, len(floors)):
        remainder = r[rank : column + 1, column]
        if (size := norm(remainder)) < floors[column]:
            remainders[column] = size
        else:
            if len(remainder) > 1:
                _, tail, tau = lapack.dlarfg(len(remainder), remainder[0], remainder[1:].copy())
                mirror, rest = np.append(1.0, tail), r[rank : column + 1, column:]
                rest -= np.outer(tau * mirror, mirror @ rest)
            kept[column] = True
            rank += 1
        r[rank:, column] = 0
    return kept


def solve(block: Block, tol: float) -> tuple[Solution, Array]:
    """The solution and the residuals, for a block that is all dense."""
    sizes = np.abs(block.dense).max(axis=1)
    if not math.isfinite(sizes.max()):
        raise Overflow(int(np.isfinite(sizes).argmin()))
    scale = unit_scale(sizes)
    columns = block.dense * scale[:, None]
    kept, triangle, remainders = triangulate(block.rooted(columns).T, tol)
    rank = len(triangle)
    full = rank == len(kept)
    if not full:
        columns = columns[np.append(kept, True)]
    r = triangle[:, :-1] if full else triangle[:, :-1][:, kept]
    w = inverse(r)
    rough = w @ triangle[:, -1]

    # Every number in `columns` is under 1, so one split serves the products along both of its axes.
    bits = exact_bits(max(columns.shape))
    high = leading(columns, 1.0, bits)
    low = columns - high
    if rank and np.abs(w).max() * np.abs(r).max() > _MOST_INVERSE:
        # Q = X W is orthonormal only as far as R is right. The Cholesky factor of QᵀQ is the correction.
        q = block.rooted(np.add(*_product(w.T, high[:-1], low[:-1], bits)))
        correction, failed = lapack.dpotrf(q @ q.T, clean=1)
        if not failed:
            triangle, r, w = correction @ triangle, correction @ r, w @ inverse(correction)

    # One step on the augmented system: the true residual, its true product with X, and the change that removes it.
    combination = np.concatenate((-rough, (1.0,)))
    head, tail = _product(combination, high, low, bits)
    residuals = head + tail
    lost = (head - residuals) + tail if block.weights is None else None
    head, tail = _product(block.weighted(residuals), high[:-1].T, low[:-1].T, bits)
    step = w @ ((head + (tail if lost is None else tail + columns[:-1] @ lost)) @ w)
    residuals -= step @ columns[:-1]
    estimates = rough + step

    residual_norm = norm(block.rooted(residuals))
    magnitude = np.abs(triangle).sum(axis=0)[-1] + np.abs(r).sum(axis=0) @ np.abs(estimates)
    if residual_norm <= NOISE * magnitude or rank == np.count_nonzero(block.weighted(np.ones(len(residuals)))):
        residual_norm = 0.0
        residuals[slice(None) if block.weights is None else block.weights > 0] = 0
    tails = (rough - estimates) + step if magnitude > MOST_CANCELLATION * residual_norm else None
    solution = Solution(kept, triangle[:, :-1], w, r @ estimates, residual_norm, estimates, remainders[:-1], tails)
    return solution.unscaled(scale), residuals / scale[-1]


def _product(left: Array, high: Array, low: Array, bits: int) -> tuple[Array, Array]:
    """left (high + low), as an exact part and a small rest. `left` is a vector or a matrix."""
    if left.ndim == 1:
        bound = math.ldexp(1.0, math.frexp(np.abs(left).max())[1])
    else:
        bound = 1 / unit_scale(np.abs(left).max(axis=1, keepdims=True))
    coarse = leading(left, bound, bits)
    return coarse @ high, (left - coarse) @ high + left @ low
