"""Which terms can leave or join a model: a term stays while a higher one contains it, and waits for its margins."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from regress.formula.terms import Terms

# A term as the names of its variables, which is the same in any formula.
TermKey = frozenset[str]


def keys(terms: Terms) -> list[TermKey]:
    return [frozenset(terms.names[variable] for variable in term) for term in terms.terms]


def droppable(model: Sequence[TermKey], lower: Collection[TermKey] = ()) -> list[int]:
    """Positions in `model`. The terms of `lower` always stay."""
    free = [place for place, key in enumerate(model) if key not in lower]
    higher = [model[place] for place in free if len(model[place]) > 1]
    return [place for place in free if not any(model[place] < other for other in higher)]


def addable(model: Collection[TermKey], upper: Sequence[TermKey]) -> list[int]:
    """Positions in `upper`."""
    present = set(model)
    absent = [place for place, key in enumerate(upper) if key not in present]
    return [
        place for place in absent if len(upper[place]) == 1 or not any(upper[other] < upper[place] for other in absent)
    ]
