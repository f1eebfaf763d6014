"""Type II sums of squares: each term after all the others, but for those that contain it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from regress.core import submodels
from regress.core.arithmetic import norm
from regress.core.solution import Solution
from regress.core.submodels import Change


def type_two(solution: Solution, terms: Sequence[tuple[int, ...]], spans: Sequence[range], tol: float) -> list[Change]:
    """`terms` has the variables of each term, and `spans` its columns."""
    sets = [*map(frozenset, terms)]
    changes = []
    for own, span in zip(sets, spans, strict=True):
        containing = [column for other, columns in zip(sets, spans, strict=True) if own < other for column in columns]
        changes.append(_added_without(solution, span, containing, tol))
    return changes


def _added_without(solution: Solution, columns: range, absent: list[int], tol: float) -> Change:
    if not absent:
        return submodels.dropped(solution, columns, tol)
    if not solution.kept.all():
        return submodels.added(solution, np.delete(np.arange(len(solution.kept)), [*absent, *columns]), columns, tol)
    # Wald's sum of squares for both sets of columns, less that for the absent ones, with no subtraction.
    basis = np.linalg.qr(solution.inverse[[*absent, *columns]].T)[0]
    return Change(len(columns), norm(solution.effects @ basis[:, len(absent) :]))
