"""Which rows count as influential: the cut-offs of Belsley, Kuh and Welsch (1980) and of Cook and Weisberg (1982)."""

from __future__ import annotations

import numpy as np
from scipy import special

from regress.core.arithmetic import Array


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
