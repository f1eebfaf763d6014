"""The dense design matrix, built by patsy."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Sequence
from typing import Any

import numpy as np
from patsy import DesignInfo, FactorInfo, NAAction, SubtermInfo, Term, build_design_matrices

from regress.formula.design import Design, Part
from regress.language.values import Array, Factor, Value

# The frame has already dropped what is missing.
_KEEP_ALL = NAAction(on_NA="raise", NA_types=[])


class _Columns:
    """A part of a term, as patsy's factor protocol has it.

    A factor arrives coded, as numbers: patsy would look its levels up in a Python loop, and wants a square of
    contrasts that thousands of levels cannot afford.
    """

    origin = None

    def __init__(self, part: Part) -> None:
        self.part = part

    def name(self) -> str:
        return f"{self.part.variable} by {self.part.width}"

    def eval(self, state: None, values: Sequence[Value]) -> Array:
        value, coding = values[self.part.variable], self.part.coding
        if isinstance(value, Factor):
            assert coding is not None
            return coding.rows(value.codes)
        return value.values


def design_matrix(design: Design, values: Sequence[Value], count: int) -> Array:
    """A row for each of the `count` rows of `values`, and a column for each of the design's names."""
    terms = [(parts, len(span)) for parts, span in zip(design.parts, design.spans, strict=True) if span]
    if not terms:
        return np.ones((count, len(design.names)))
    factors: dict[tuple[int, int], _Columns] = {}
    codings: OrderedDict[Any, list[Any]] = OrderedDict()
    for parts, width in [((), 1)] * design.terms.intercept + terms:
        own = [factors.setdefault((part.variable, part.width), _Columns(part)) for part in parts]
        codings[Term(own)] = [SubtermInfo(own, {}, width)]
    infos = {each: FactorInfo(each, "numerical", None, num_columns=each.part.width) for each in factors.values()}
    # R allows two columns to have one name and patsy does not, so patsy gets their positions.
    info = DesignInfo([*map(str, range(len(design.names)))], infos, codings)
    return np.asarray(build_design_matrices([info], values, NA_action=_KEEP_ALL)[0])
