"""One fit to rows in memory, through the stages: model frame, design, solution."""

from __future__ import annotations

import numpy as np

from regress.data.workspace import Workspace
from regress.estimation.fit import Fit, solved
from regress.estimation.observations import Observations
from regress.estimation.request import Request
from regress.estimation.source import source_of
from regress.formula import refusals
from regress.formula.design import design_of
from regress.formula.frame import model_frame
from regress.formula.terms import Terms
from regress.language.memory import Memory
from regress.language.values import Numbers


@np.errstate(all="ignore")
def estimate_in_memory(request: Request, workspace: Workspace, terms: Terms) -> list[Fit]:
    """A fit for each column of the response."""
    memory = Memory()
    frame = model_frame(terms, request.rows, workspace, memory)
    if not frame.count:
        picked = 0 if frame.complete is None else len(frame.complete)
        raise refusals.no_rows(picked, frame.gaps, request.rows.subset is not None)
    design = design_of(terms, frame.values, request.contrasts)
    source, response = source_of(workspace), frame.values[0]
    assert isinstance(response, Numbers)
    fits = []
    for column in [response.values] if response.values.ndim == 1 else response.values.T:
        observations = Observations(design, frame, column, workspace.index, request.rows.na_action == "exclude")
        fits.append(Fit(request, design, observations, solved(request, design, observations), memory.facts, source))
    return fits
