"""What the aliased columns are made of, and what that lets a model estimate."""

from __future__ import annotations

import numpy as np

from regress.core.arithmetic import Array, row_norms
from regress.core.block import Block
from regress.core.solution import Solution


def relations(solution: Solution) -> Array:
    """A row for each aliased column: the combination of the kept columns that it equals."""
    return (solution.inverse @ solution.triangle[:, ~solution.kept]).T


def only_nearly(solution: Solution) -> Array:
    """The aliased columns that differ from their relation by more than rounding: `tol` alone took them out."""
    magnitudes = np.abs(relations(solution)) @ row_norms(solution.triangle.T)[solution.kept]
    aliased = np.flatnonzero(~solution.kept)
    return aliased[solution.remainders[aliased] > 1e-13 * magnitudes]


def estimable(solution: Solution, tolerance: float, block: Block) -> Array:
    """Whether each row obeys the relations, to within `tolerance` times the norm of each aliased column.

    If it does not, its prediction depends on which of the collinear columns happened to be left out.
    """
    aliased = np.flatnonzero(~solution.kept)
    null_space = solution.widened(-relations(solution))
    null_space[np.arange(len(aliased)), aliased] = 1
    rounding = 1e-13 * np.abs(null_space) @ np.nan_to_num(block.largest(), posinf=0)
    allowed = tolerance * row_norms(solution.triangle.T[aliased]) + rounding
    return ~(np.abs(block.times(null_space)) > allowed[:, None]).any(axis=0)
