"""Data that cannot be fitted, and what to tell the user."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from regress.data.misread import misread_numbers
from regress.data.workspace import Workspace
from regress.errors import RegressError, counted, listing
from regress.language.deparse import name_text, number_text
from regress.language.tree import Name, Node, names_in
from regress.language.values import Array, Factor, Numbers, Value


def row_labels(index: Any, positions: Array) -> list[str]:
    return [*map(str, (positions if index is None else index[positions]).tolist())]


def _refusal(source: Node | Value, message: str) -> RegressError:
    return source.error(message) if isinstance(source, Node) else RegressError(message)


def _rows(found: Array, positions: Array | None, workspace: Workspace) -> str:
    """'2 rows (0, 17)'."""
    labels = row_labels(workspace.index, found[:6] if positions is None else positions[found[:6]])
    return f"{counted(len(found), 'row')} ({listing(labels)})"


def check_shapes(
    sources: Sequence[tuple[str, Node | Value]], values: Sequence[Value], numeric: Collection[int]
) -> None:
    """All must be as long as the response. It, the weights and the offsets must be numbers."""
    count = len(values[0])
    for place, value in enumerate(values):
        name, source = sources[place]
        if len(value) != count:
            problem = f"{name} has {counted(len(value), 'value')}, but {sources[0][0]} has {count:,}."
            raise _refusal(source, problem)
        if isinstance(value, Numbers):
            shape = value.values.shape
            if len(shape) == 2 and (not shape[1] or (place and place in numeric and shape[1] > 1)):
                raise _refusal(source, f"{name} has {shape[1]} columns, and must have one number for each row.")
        elif place in numeric and count:
            raise _refusal(source, _not_numeric(name if place else f"the response, {name},", name, value))


def _not_numeric(subject: str, name: str, value: Factor) -> str:
    levels = value.used()
    misread = misread_numbers(levels, len(value), name)
    if misread is not None:
        return f"{subject} must be numbers. {misread.split('; or write')[0]}."
    kind = "text" if value.text else "a factor"
    hint = f' For the share of one level, write I({name} == "{levels[-1]}").' if levels and subject != name else ""
    return f"{subject} is {kind} ({listing([*map(repr, levels[:6])])}), and must be numbers.{hint}"


def check_finite(name: str, source: Node | Value, value: Value, positions: Array | None, workspace: Workspace) -> None:
    if isinstance(value, Factor) or not (infinite := np.isinf(value.values)).any():
        return
    found = np.flatnonzero(infinite if infinite.ndim == 1 else infinite.any(axis=1))
    cause, condition = "", f"is.finite({name})" if isinstance(source, Node) and infinite.ndim == 1 else None
    for column in names_in(source) if isinstance(source, Node) and not isinstance(source, Name) else ():
        raw = workspace.columns.get(column)
        if isinstance(raw, Numbers) and raw.values.ndim == 1 and len(raw) > (at := _in_data(found, positions)).max():
            culprit = raw.values[at[0]]
            if (raw.values[at] == culprit).all() and (not cause or culprit == 0):
                cause = f", where {column} is {number_text(culprit)}"
                relation = ">" if culprit == np.nanmin(raw.values) else "!="
                condition = f"{name_text(column)} {relation} {number_text(culprit)}"
    mend = f'Leave them out with subset="{condition}".' if condition else "Set them to NaN to leave them out."
    raise RegressError(f"{name} is infinite in {_rows(found, positions, workspace)}{cause}. {mend}")


def _in_data(found: Array, positions: Array | None) -> Array:
    return found if positions is None else positions[found]


def check_weights(weights: Array, positions: Array | None, workspace: Workspace) -> None:
    if weights.min(initial=0) < 0:
        rows = _rows(np.flatnonzero(weights < 0), positions, workspace)
        raise RegressError(f"weights are negative in {rows}. A weight is 0 or more; 0 leaves a row out.")


def missing_in(gaps: dict[str, int]) -> str:
    """'x is missing in 3 rows, z in 1'."""
    (name, count), *others = sorted(gaps.items(), key=lambda gap: -gap[1])
    return listing([f"{name} is missing in {counted(count, 'row')}", *(f"{n} in {c:,}" for n, c in others)], 8)


def no_rows(deleted: int, gaps: dict[str, int] | None, subset: bool) -> RegressError:
    if gaps:
        return RegressError(f"none of the {counted(deleted, 'row')} is complete: {missing_in(gaps)}.")
    return RegressError("subset picks no rows." if subset else "the data have no rows.")
