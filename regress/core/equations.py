"""The relations of the aliased columns, fit to be read as equations."""

from __future__ import annotations

import numpy as np

from regress.core.aliasing import relations
from regress.core.arithmetic import Array, row_norms
from regress.core.solution import Solution


def cleaned_relations(solution: Solution) -> Array:
    """Each coefficient rounded to the digits that it is sure of, and 0 if it adds nothing to its relation."""
    found = relations(solution)
    shares = np.abs(found) * row_norms(solution.triangle.T)[solution.kept]
    totals = shares.sum(axis=1, keepdims=True)
    # A column is known to about 1e-14 of the terms that sum to it, and W carries that error into the coefficients.
    unit = 10 ** np.ceil(np.log10(1e-14 * totals * row_norms(solution.inverse)))
    return np.where(shares > 1e-11 * totals, np.round(found / unit) * unit, 0.0)
