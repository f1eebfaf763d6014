"""What the aliased columns are made of, and what that lets a model estimate."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from regress.arrays import Array
from regress.core.arithmetic import row_norms
from regress.core.block import Block
from regress.core.solution import Solution


def relations(solution: Solution) -> Array:
    """A row for each aliased column: the combination of the kept columns that it equals."""
    return (solution.inverse @ solution.triangle[:, ~solution.kept]).T


def cleaned_relations(solution: Solution) -> Array:
    """Each coefficient rounded to the digits that it is sure of, and 0 if it adds nothing to its relation."""
    found = relations(solution)
    shares = np.abs(found) * row_norms(solution.triangle.T)[solution.kept]
    totals = shares.sum(axis=1, keepdims=True)
    # A column is known to about 1e-14 of the terms that sum to it, and W carries that error into the coefficients.
    unit = 10 ** np.ceil(np.log10(1e-14 * totals * row_norms(solution.inverse)))
    return np.where(shares > 1e-11 * totals, np.round(found / unit) * unit, 0.0)


def only_nearly(solution: Solution) -> Array:
    """The aliased columns that differ from their relation by more than rounding: `tol` alone took them out."""
    magnitudes = np.abs(relations(solution)) @ row_norms(solution.triangle.T)[solution.kept]
    aliased = np.flatnonzero(~solution.kept)
    return aliased[solution.remainders[aliased] > 1e-13 * magnitudes]


def estimability(solution: Solution, tolerance: float) -> Callable[[Block], Array]:
    """What tells whether each row obeys the relations, to within `tolerance` times the norm of each aliased column.

    If it does not, its prediction depends on which of the collinear columns happened to be left out.
    """
    aliased = np.flatnonzero(~solution.kept)
    null_space = solution.widened(-relations(solution))
    null_space[np.arange(len(aliased)), aliased] = 1
    return partial(_vanishes, null_space, tolerance * row_norms(solution.triangle.T[aliased]))


def _vanishes(null_space: Array, allowed: Array, block: Block) -> Array:
    rounding = 1e-13 * np.abs(null_space) @ np.nan_to_num(block.largest(), posinf=0)
    return ~(np.abs(block.times(null_space)) > (allowed + rounding)[:, None]).any(axis=0)
