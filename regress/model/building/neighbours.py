"""Solving the models near a fitted one, from a triangle that is already known wherever that is exact."""

from __future__ import annotations

import itertools
from collections.abc import Mapping
from typing import Any

from regress.core.submodels import submodel
from regress.dispatch import estimate
from regress.estimation.fit import Fit
from regress.formula.design import coded_in_full
from regress.formula.terms import Terms
from regress.model.building.single_terms import Layout

# A term's variables, and those of them that have a column for every level.
_Coded = tuple[frozenset[str], frozenset[str]]


def layout_of(fit: Fit) -> Layout:
    return Layout(fit.solution, fit.design.spans, fit.observations.count, fit.observations.nobs)


class Neighbours:
    """Models that differ from `fit` only in their terms. `env` supplies names that the fit did not use."""

    def __init__(self, fit: Fit, env: Mapping[str, Any]) -> None:
        self._first, self._env = fit, env
        self._known = [_Known(fit)]

    def fit(self, terms: Terms, **changes: Any) -> Fit:
        """A fit to the rows, with any changes to the request."""
        request = self._first.request._replace(formula=terms.formula, **changes)
        chosen = {name: each for name, each in request.contrasts.items() if {name, f"`{name}`"} & {*terms.names}}
        return estimate(request._replace(contrasts=chosen), self._first.source.reopened(self._env), terms)[0]

    def layout(self, terms: Terms) -> Layout:
        for known in self._known:
            if layout := known.layout(terms):
                return layout
        fit = self.fit(terms, singular_ok=True)
        self._known = [_Known(fit), self._known[0]]
        return layout_of(fit)


class _Known:
    def __init__(self, fit: Fit) -> None:
        terms = fit.design.terms
        self._fit = fit
        self._factors = {terms.names[place] for place in fit.design.levels}
        self._incomplete = set(fit.observations.gaps) & set(terms.names)
        self._spans = dict(zip(self._coded(terms), fit.design.spans, strict=True))

    def _coded(self, terms: Terms) -> list[_Coded]:
        names = terms.names
        factors = dict.fromkeys(place for place, name in enumerate(names) if name in self._factors)
        in_full = coded_in_full(terms.terms, factors, terms.intercept)
        return [
            (frozenset([names[each] for each in term]), frozenset([names[each] for each in full]))
            for term, full in zip(terms.terms, in_full, strict=True)
        ]

    def layout(self, terms: Terms) -> Layout | None:
        """None unless these terms have the same rows, and are all here with the same coding."""
        spans = [span for each in self._coded(terms) if (span := self._spans.get(each))]
        if len(spans) < len(terms.terms) or not self._incomplete.issubset(terms.names):
            return None
        columns = [*range(terms.intercept), *itertools.chain(*spans)]
        ends = itertools.accumulate(map(len, spans), initial=int(terms.intercept))
        solution = submodel(self._fit.solution, columns, self._fit.request.tol)
        return layout_of(self._fit)._replace(
            solution=solution, spans=[*itertools.starmap(range, itertools.pairwise(ends))]
        )
