"""Terms that are made from the same data, and so are collinear by construction."""

from __future__ import annotations

from collections.abc import Collection

from regress.formula.terms import Terms
from regress.language.deparse import deparse
from regress.language.tree import Name, Node, is_call, walk


def families(terms: Terms, columns: Collection[str]) -> list[list[int]]:
    """The positions of the terms, grouped so that no two groups use the same one of the data's `columns`.

    `x` and `I(x^2)` make one group. A term such as `x:z`, which builds on another term, is in none.
    """
    sources = [_sources(node, columns) or {name} for node, name in zip(terms.variables, terms.names, strict=True)]
    uses = [frozenset().union(*(sources[variable] for variable in term)) for term in terms.terms]
    groups: list[tuple[frozenset[str], list[int]]] = []
    for position, own in enumerate(uses):
        if len(own) > 1 and any(other < own for other in uses):
            continue
        related = [group for group in groups if group[0] & own]
        groups = [group for group in groups if group not in related]
        members = [position, *(each for _, earlier in related for each in earlier)]
        groups.append((own.union(*(names for names, _ in related)), sorted(members)))
    return sorted(members for _, members in groups)


def _sources(node: Node, columns: Collection[str]) -> set[str]:
    named = (each for each in walk(node) if isinstance(each, Name) or is_call(each, "$"))
    return {name for each in named if (name := each.name if isinstance(each, Name) else deparse(each)) in columns}
