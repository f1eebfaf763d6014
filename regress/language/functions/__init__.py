"""The table of functions that a formula can call."""

from __future__ import annotations

import numpy as np

from regress.language.contrasts import SCHEMES
from regress.language.functions import (
    conversions,
    dates,
    factors,
    mathematics,
    polynomials,
    splines,
    summaries,
    vectors,
)
from regress.language.functions.mathematics import elementwise, special
from regress.language.functions.signature import Function

_CONTRAST_WORDS = {*SCHEMES, *(name.removeprefix("contr.") for name in SCHEMES)}

FUNCTIONS: dict[str, Function] = {
    "I": Function(lambda x: x),
    "offset": Function(lambda object: object),
    # Factors
    "factor": Function(factors.factor, "learnt"),
    "as.factor": Function(factors.as_factor, "learnt"),
    "ordered": Function(factors.ordered, "learnt"),
    "as.ordered": Function(factors.ordered, "learnt"),
    "droplevels": Function(factors.factor, "learnt"),
    "relevel": Function(factors.relevel, "learnt"),
    "interaction": Function(factors.interaction, "learnt"),
    "cut": Function(factors.cut, "learnt"),
    "C": Function(factors.with_contrasts, "learnt", words=_CONTRAST_WORDS),
    **{name: Function(factors.contrast_matrix(name), "all") for name in SCHEMES},
    # Bases
    "poly": Function(polynomials.poly, "learnt"),
    "polym": Function(polynomials.polym, "learnt"),
    "scale": Function(summaries.scale, "learnt"),
    "ns": Function(splines.natural, "learnt"),
    "bs": Function(splines.basis, "learnt"),
    # Vectors
    "c": Function(vectors.combine, "all"),
    "rep": Function(vectors.repeat, "all"),
    "seq": Function(vectors.sequence, "all"),
    "seq_len": Function(vectors.sequence_of_length, "all"),
    "seq_along": Function(vectors.sequence_along, "all"),
    "rank": Function(vectors.rank, "all"),
    "cbind": Function(vectors.bind_columns),
    "ifelse": Function(vectors.if_else),
    # Conversions
    "is.na": Function(conversions.is_missing),
    "is.finite": Function(mathematics.universal(np.isfinite)),
    "as.numeric": Function(conversions.as_numeric),
    "as.double": Function(conversions.as_numeric),
    "as.integer": Function(conversions.as_integer),
    "as.logical": Function(conversions.as_logical),
    "as.character": Function(conversions.as_character),
    "as.vector": Function(conversions.as_vector),
    "as.Date": Function(dates.as_date),
    "as.POSIXct": Function(dates.as_time),
    # Mathematics
    "log": Function(mathematics.log),
    "round": Function(mathematics.rounded),
    "pmin": Function(mathematics.parallel(np.minimum, np.fmin)),
    "pmax": Function(mathematics.parallel(np.maximum, np.fmax)),
    "abs": Function(elementwise(np.abs)),
    "ceiling": Function(elementwise(np.ceil)),
    **{
        name: Function(elementwise(getattr(np, name)))
        for name in ("floor", "trunc", "sign", "sqrt", "exp", "expm1", "log2", "log10", "log1p")
    },
    **{name: Function(elementwise(getattr(np, name))) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{
        f"a{name}": Function(elementwise(getattr(np, f"arc{name}")))
        for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")
    },
    "atan2": Function(mathematics.atan2),
    "gamma": Function(special("gamma")),
    "lgamma": Function(special("gammaln")),
    "qlogis": Function(special("logit")),
    "plogis": Function(special("expit")),
    "qnorm": Function(special("ndtri")),
    "pnorm": Function(special("ndtr")),
    # Summaries
    "mean": Function(summaries.mean, "learnt"),
    "median": Function(summaries.median, "learnt"),
    "quantile": Function(summaries.quantile, "learnt"),
    "var": Function(summaries.variance, "learnt"),
    "sd": Function(summaries.deviation, "learnt"),
    "min": Function(summaries.minimum, "learnt"),
    "max": Function(summaries.maximum, "learnt"),
    "range": Function(summaries.extremes, "learnt"),
    "sum": Function(summaries.total, "learnt"),
    "length": Function(summaries.length, "learnt"),
}
_PACKAGES = ("base", "stats", "splines")


def find(name: str) -> Function | None:
    """The function that a call names: one of the table's, with or without its R package, or a numpy ufunc."""
    package, _, bare = name.rpartition("::")
    if not package or package in _PACKAGES:
        module, _, attribute = bare.partition(".")
        ufunc = vars(np).get(attribute) if module in ("np", "numpy") else None
        return Function(mathematics.universal(ufunc)) if isinstance(ufunc, np.ufunc) else FUNCTIONS.get(bare)
    return None
