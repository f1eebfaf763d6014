"""The relations of the aliased columns, fit to be read as equations."""

from __future__ import annotations

import numpy as np

from regress.core.aliasing import relations
from regress.core.arithmetic import Array, row_norms
from regress.core.solution import Solution


def cleaned_relations(solution: Solution) -> Array:
    """With 0 for each coefficient that adds nothing to its relation, or is within its own rounding error."""
    found, norms = relations(solution), row_norms(solution.triangle.T)[solution.kept]
    shares = np.abs(found) * norms
    least = np.maximum(1e-11, 1e-14 * row_norms(solution.inverse) * norms)
    return np.where(shares > least * shares.sum(axis=1, keepdims=True), found, 0.0)
