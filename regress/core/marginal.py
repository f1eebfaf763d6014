"""Type II sums of squares: each term after all the others, but for those that contain it."""

from __future__ import annotations

from collections.abc import Sequence

from regress.core import submodels
from regress.core.solution import Solution
from regress.core.submodels import Change


def type_two(solution: Solution, terms: Sequence[tuple[int, ...]], spans: Sequence[range], tol: float) -> list[Change]:
    """`terms` has the variables of each term, and `spans` its columns."""
    sets = [*map(frozenset, terms)]
    changes = []
    for own, span in zip(sets, spans, strict=True):
        containing = [column for other, columns in zip(sets, spans, strict=True) if own < other for column in columns]
        changes.append(submodels.dropped(solution, span, tol, containing))
    return changes
