"""Which rows count as influential: the cut-offs of Belsley, Kuh and Welsch (1980) and of Cook and Weisberg (1982)."""

from __future__ import annotations

import numpy as np
from scipy import special

from regress.arrays import Array
from regress.core import influence


def flags(measures: Array, count: int) -> Array:
    """For a vector of DFBETAS for each coefficient, then DFFITS, the covariance ratio, Cook's distance and leverage.

    `count` is the number of rows with any leverage.
    """
    rank = len(measures) - 4
    df = count - rank
    limits = [*[1.0] * rank, 3 * np.sqrt(rank / df), 3 * rank / df, special.fdtri(rank, df, 0.5), 3 * rank / count]
    sizes = np.abs(measures)
    sizes[-3] = np.abs(1 - measures[-3])
    return sizes > np.array(limits)[:, None]


def decisive(residuals: Array, hat: Array, rank: int, df: int, level: float) -> Array:
    """The rows that sway the fit beyond what chance brings. `flags` marks some rows of nearly every model.

    Such a row is an outlier, by Bonferroni's bound at this `level`, that moves some combination of the estimates by
    half its standard error. Or it has three times the mean leverage, and a Cook's distance over 1 or none at all.
    """
    count, cooks = rank + df, influence.cooks_distance(residuals, hat, rank)
    limit = -special.stdtrit(df - 1, level / (2 * count))
    outlying = (np.abs(influence.studentized(residuals, hat, df)) > limit) & (cooks * rank > 0.25)
    return outlying | ((cooks > 1) & (hat > 3 * rank / count)) | (hat == 1)
