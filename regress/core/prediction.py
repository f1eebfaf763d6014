"""Predictions and their standard errors, for a block of rows."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from regress.arrays import Array
from regress.core.block import Block
from regress.core.influence import unscaled_variance
from regress.core.solution import Solution


def predicted(solution: Solution, with_errors: bool, block: Block) -> Array:
    """X b and, if asked for, its standard error over σ."""
    fitted = block.times(solution.widened(solution.estimates[None]))
    return np.vstack([fitted, np.sqrt(unscaled_variance(solution, block))]) if with_errors else fitted


def column_sums(block: Block) -> Array:
    return block.cross(np.ones((1, len(block.response))))[0]


def _centred(block: Block, combinations: Array, centre: Array) -> Array:
    return block.times(combinations) - (combinations @ centre)[:, None]


def contributions(solution: Solution, spans: Sequence[range], centre: Array, block: Block) -> Array:
    """Each term's share of X b, with the columns measured from `centre`."""
    estimates = solution.widened(solution.estimates[None])[0]
    combinations = np.zeros((len(spans), len(estimates)))
    for combination, span in zip(combinations, spans, strict=True):
        combination[span] = estimates[span]
    return _centred(block, combinations, centre)


def contribution_errors(solution: Solution, spans: Sequence[range], centre: Array, block: Block) -> Array:
    """The standard errors of `contributions`, over σ."""
    roots = solution.widened(solution.inverse.T)
    errors = np.empty((len(spans), len(block.response)))
    for error, span in zip(errors, spans, strict=True):
        # Only the cross-products of the term's rows of W matter, and a triangle has them in fewer rows.
        reduced = np.linalg.qr(roots[:, span], mode="r")
        combinations = np.zeros((len(reduced), roots.shape[1]))
        combinations[:, span] = reduced
        error[:] = np.linalg.norm(_centred(block, combinations, centre), axis=0)
    return errors
