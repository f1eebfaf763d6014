"""What a fit holds, and the checks on its solution, wherever its rows are."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from regress.arrays import Array
from regress.core import aliasing
from regress.core.arithmetic import norm
from regress.core.block import Block
from regress.core.rows import greater
from regress.core.solution import Overflow, Solution
from regress.errors import RegressError, listing, warn
from regress.estimation.observations import BaseObservations, Observations
from regress.estimation.request import Request
from regress.estimation.source import Source
from regress.formula.design import Design
from regress.language.memory import Facts


class Fit(NamedTuple):
    """All that a model holds."""

    request: Request
    design: Design
    observations: Observations
    """For a Dask frame it is another `BaseObservations`, which refuses by name all that only rows in memory have."""
    solution: Solution
    facts: Facts
    source: Source


# What makes a model of a partition's rows, with the degrees of freedom and the centre of all the rows.
StandIn = Callable[[Fit], Any]


def solved(request: Request, design: Design, observations: BaseObservations) -> Solution:
    """The solution, with a refusal or a warning for whatever makes it doubtful."""
    if not observations.nobs:
        raise RegressError("every weight is zero, so there are no rows to fit.")
    try:
        solution = observations.solve(request.tol)
    except Overflow as overflow:
        name = [*design.names, design.terms.names[0]][overflow.column]
        raise RegressError(f"{name} is too large for a float. Rescale its variables or the weights.") from None
    if solution.rank < len(design.names):
        _report_aliased(request, design, solution)
    if solution.residual_norm <= 1e-13 * norm(solution.effects):
        return _if_constant(design, observations, solution)
    return solution


def _report_aliased(request: Request, design: Design, solution: Solution) -> None:
    if not request.singular_ok:
        names = listing([name for name, kept in zip(design.names, solution.kept, strict=True) if not kept])
        raise RegressError(f"singular_ok is False, and the earlier columns determine {names}.")
    if nearly := [design.names[column] for column in aliasing.only_nearly(solution)]:
        warn(
            f"no estimate for {listing(nearly)}: it varies by less than tol={request.tol:g} of its size once the "
            "earlier columns are allowed for. If its values are large and close together, such as timestamps, "
            "centre it, as in scale(x, scale = FALSE). Or lower tol."
        )


def _response_range(block: Block) -> Array:
    """The greatest response and minus the least, over the rows that count."""
    response = block.response if block.weights is None else block.response[block.weights > 0]
    return np.array([response.max(initial=-np.inf), -response.min(initial=np.inf)])


def _if_constant(design: Design, observations: BaseObservations, solution: Solution) -> Solution:
    """A constant response has an exact solution. Any other would make statistics of rounding errors."""
    high, minus_low = observations.rows.reduce(_response_range, greater)
    if high != -minus_low or (high and not design.terms.intercept):
        return solution
    if observations.nobs > 1:
        warn(f"the response, {design.terms.names[0]}, is the same in every row, so R², t and F are NaN.")
    estimates = np.zeros(solution.rank)
    estimates[:1] = high
    effects = solution.triangle[:, solution.kept] @ estimates
    return replace(solution, estimates=estimates, effects=effects, residual_norm=0.0, tails=0 * estimates)
