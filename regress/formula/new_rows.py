"""The model frame of new data: the fit's variables, with the fit's bases and levels."""

from __future__ import annotations

import numpy as np

from regress.arrays import Array
from regress.data.workspace import Workspace
from regress.errors import RegressError, counted, warn
from regress.formula.design import Design
from regress.formula.frame import LOGICAL_LEVELS, ModelFrame
from regress.language.deparse import deparse
from regress.language.evaluator import evaluate
from regress.language.functions.factors import unseen
from regress.language.memory import Facts, Memory
from regress.language.tree import Call, Node, walk
from regress.language.values import Factor, Numbers, Value, as_text, in_any_column

_BASES = ("poly", "polym", "scale", "ns", "bs")


def reusable(node: Node, is_factor: bool, facts: Facts) -> Facts:
    """The facts that carry over to new data: a basis, the levels of a factor, and all that went into a `cut`.

    Like R, a variable such as `I(x - mean(x))` takes its mean from whichever rows it is given.
    """
    if not facts or not isinstance(node, Call):
        return {}
    if is_factor:
        cuts = [each for each in walk(node) if isinstance(each, Call) and each.function.endswith("cut")]
        fixed = {deparse(part) for each in cuts for part in walk(each)}
        return {key: fact for key, fact in facts.items() if key[0] in fixed or key[1].endswith(("levels", "type"))}
    text = deparse(node) if node.function.rpartition("::")[2] in _BASES else None
    return {key: fact for key, fact in facts.items() if key[0] == text or key[1] == "type"}


def variables_of(design: Design, offset: Node | None) -> dict[int, Node]:
    """What new data must give, by its place in the formula. The argument `offset` comes last."""
    terms = design.terms
    places = sorted({*terms.offsets, *(part.variable for parts in design.parts for part in parts)})
    nodes = {place: terms.variables[place] for place in places}
    return nodes if offset is None else nodes | {len(terms.variables): offset}


def warn_if_relearnt(now: Facts, reused: Facts, fitted: Facts) -> None:
    if changed := [key[0] for key, fact in now.items() if key not in reused and fitted.get(key, fact) != fact]:
        warn(
            f"{changed[0]} is worked out again from the new rows, as in R, so it is not what it was in the fit. "
            "Only poly(), scale(), ns(), bs() and cut() keep what they learnt, each as a variable of its own."
        )


def new_frame(
    design: Design, offset: Node | None, workspace: Workspace, facts: Facts, *, as_r: bool = True
) -> tuple[ModelFrame, dict[int, Array]]:
    """Every row, and where each variable with gaps is missing. Unless `as_r`, every fact of the fit is reused.

    A missing value stands as 0 or as the first level, so that it spoils no other term.
    """
    terms = design.terms
    widths = {part.variable: part.width for parts in design.parts for part in parts}
    nodes = variables_of(design, offset)
    values: dict[int, Value] = {}
    for place, node in nodes.items():
        known = reusable(node, place in design.levels, facts) if as_r else facts
        values[place] = evaluate(node, workspace, memory := Memory(known))
        warn_if_relearnt(memory.facts, known, facts)
    count = workspace.rows or max(map(len, values.values()), default=0)

    frame, gaps = ModelFrame([Numbers(np.zeros(count))] * len(terms.variables), count), {}
    for place, value in values.items():
        node = nodes[place]
        if len(value) == 1 and workspace.index is None:
            value = value.take(np.zeros(count, dtype=np.intp))
        if len(value) != count:
            size = counted(len(value), "value")
            raise node.error(f"{deparse(node)} has {size}, but the new data have {counted(count, 'row')}.")
        if (missing := value.missing()).any():
            gaps[place] = in_any_column(missing)
        if place in design.levels:
            frame.values[place] = _in_levels(value, design, place)
            continue
        if isinstance(value, Factor) or value.values.size != count * widths.get(place, 1):
            size = counted(widths.get(place, 1), "column")
            raise node.error(f"{deparse(node)} must be {size} of numbers, as it was in the fit.")
        numbers = np.where(missing, 0, value.values) if place in gaps else value.values
        if place in widths:
            frame.values[place] = value.holding(numbers)
        else:
            frame.offset = numbers.ravel() + (0 if frame.offset is None else frame.offset)
    return frame, gaps


def _in_levels(value: Value, design: Design, place: int) -> Factor:
    """Matched by label."""
    levels, coded = design.levels[place], as_text(value)
    codes = coded.recoded(levels)
    if (strange := (codes < 0) & ~coded.missing()).any():
        name, new = design.terms.names[place], coded.take(strange).used()
        if levels == LOGICAL_LEVELS:
            raise RegressError(f"{name} was True or False in the fit, and here it has {new[0]!r}.")
        raise RegressError(f"{name}: {unseen(new, levels)}")
    return Factor(np.maximum(codes, 0).astype(np.intp, copy=False), levels)
