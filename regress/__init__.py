"""R's `lm` for pandas: R's formulas, R's numbers and R's printed text.

>>> fit("dist ~ speed", cars).coefficients.round(3)
(Intercept)   -17.579
speed           3.932
dtype: float64
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from regress.errors import RegressError, RegressWarning

if TYPE_CHECKING:
    from regress.comparison import compare
    from regress.fitting import fit
    from regress.groups.fitting import fit_by
    from regress.groups.models import GroupModels
    from regress.model.linear import Model
    from regress.model.several import MultiModel
    from regress.results.anova import Anova
    from regress.results.check import Check
    from regress.results.coeftest import CoefTest
    from regress.results.comparison import Comparison
    from regress.results.explanation import Explanation
    from regress.results.htest import HTest
    from regress.results.influence_measures import InfluenceMeasures
    from regress.results.summary import Summaries, Summary
    from regress.results.tukey import TukeyHSD

__version__ = "0.1.0"
__all__ = [
    "Anova",
    "Check",
    "CoefTest",
    "Comparison",
    "Explanation",
    "GroupModels",
    "HTest",
    "InfluenceMeasures",
    "Model",
    "MultiModel",
    "RegressError",
    "RegressWarning",
    "Summaries",
    "Summary",
    "TukeyHSD",
    "compare",
    "fit",
    "fit_by",
]

# Each name is imported on first use, so that `regress --help` need not wait for pandas.
_HOMES = {
    "fit": "fitting",
    "fit_by": "groups.fitting",
    "GroupModels": "groups.models",
    "compare": "comparison",
    "Model": "model.linear",
    "MultiModel": "model.several",
    "Anova": "results.anova",
    "CoefTest": "results.coeftest",
    "Comparison": "results.comparison",
    "Check": "results.check",
    "Explanation": "results.explanation",
    "InfluenceMeasures": "results.influence_measures",
    "TukeyHSD": "results.tukey",
    "HTest": "results.htest",
    "Summaries": "results.summary",
    "Summary": "results.summary",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        hint = ". R's lm is regress.fit." if name in ("lm", "aov", "ols") else ""
        raise AttributeError(f"module 'regress' has no attribute {name!r}{hint}")
    globals()[name] = found = getattr(import_module(f"regress.{_HOMES[name]}"), name)
    return found


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
