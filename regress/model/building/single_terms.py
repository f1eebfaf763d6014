"""The tables of `drop1`, `add1` and `step`: what one term more or less would do."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from regress.core import submodels
from regress.core.inference import chi_squared_p_value, f_p_value, log_mean_square, ratio
from regress.core.solution import Solution
from regress.core.submodels import Change


class Layout(NamedTuple):
    """A solution, the columns of each of its terms, and its counts of all rows and of those with weight."""

    solution: Solution
    spans: Sequence[range]
    rows: int
    nobs: int


class Option(NamedTuple):
    """A model one term away. `change` is the gap to the present model, whose own row has none."""

    label: str
    change: Change | None
    rank: int
    residual_norm: float

    def aic(self, count: int, k: float) -> float:
        """Without the constants of the full likelihood, as R's `extractAIC` has it."""
        return count * log_mean_square(self.residual_norm, count) + k * self.rank


def unchanged(solution: Solution) -> Option:
    return Option("<none>", None, solution.rank, solution.residual_norm)


def deletions(layout: Layout, terms: Sequence[int], labels: Sequence[str], tol: float) -> list[Option]:
    solution = layout.solution
    changes = [submodels.dropped(solution, layout.spans[term], tol) for term in terms]
    return [
        Option(label, change, solution.rank - change.df, math.hypot(solution.residual_norm, change.norm))
        for label, change in zip(labels, changes, strict=True)
    ]


def additions(combined: Layout, terms: Sequence[int], labels: Sequence[str], tol: float) -> list[Option]:
    """The row of the model that `combined` is without `terms`, then a row for each of them."""
    groups = [combined.spans[term] for term in terms]
    new = {column for group in groups for column in group}
    base = [column for column in range(len(combined.solution.kept)) if column not in new]
    rank, residual_norm, gains = submodels.each_added(combined.solution, base, groups, tol)
    rows = [Option(label, change, rank + change.df, left) for label, (change, left) in zip(labels, gains, strict=True)]
    return [Option("<none>", None, rank, residual_norm), *rows]


def columns(options: Sequence[Option], aic: Sequence[float]) -> dict[str, Sequence[float | None]]:
    return {
        "Df": [None if each.change is None else each.change.df for each in options],
        "Sum of Sq": [None if each.change is None else each.change.norm * each.change.norm for each in options],
        "RSS": [each.residual_norm * each.residual_norm for each in options],
        "AIC": aic,
    }


def tests(options: Sequence[Option], layout: Layout, test: str) -> dict[str, Sequence[float | None]]:
    """The columns of an F or a likelihood ratio test of each option against the first."""
    f: list[float | None] = []
    p: list[float | None] = []
    for option in options:
        if test == "none" or option.change is None or not option.change.df:
            f.append(None)
            p.append(None)
            continue
        smaller, larger = sorted((options[0], option), key=lambda each: each.rank)
        df, signal = layout.nobs - larger.rank, ratio(option.change.norm, larger.residual_norm)
        f.append(statistic := signal * signal * df / (larger.rank - smaller.rank))
        if test == "F":
            p.append(f_p_value(statistic, option.change.df, df))
        else:
            p.append(chi_squared_p_value(layout.rows * math.log1p(signal * signal), option.change.df))
    return {"F value": f, "Pr(>F)": p} if test == "F" else {"Pr(>Chi)": p} if test == "Chisq" else {}
