"""The model that `fit` returns: a table of contents."""

from __future__ import annotations

from regress.model.anova import VarianceAnalysis
from regress.model.diagnostics import Diagnostics
from regress.model.inference import Inference
from regress.model.summary import Summarising


class Model(
    Summarising,
    Inference,
    VarianceAnalysis,
    Diagnostics,
):
    """A fitted linear model: R's `lm` object. R's `f(m, a.b = 1)` is `m.f(a_b=1)`.

    >>> print(str(fit("dist ~ speed", cars)).split()[-4:])
    ['(Intercept)', 'speed', '-17.579', '3.932']
    """
