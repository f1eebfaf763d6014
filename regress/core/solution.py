"""What every solver returns. With weights absorbed, the kept columns of X are Q R."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regress.arrays import Array
from regress.core.block import Block

# Sums may lose this factor to cancellation in plain arithmetic, which leaves 12 digits.
MOST_CANCELLATION = 1e4
# Below this, what remains of a column is the rounding error of the arithmetic that finds it.
LEAST_TOLERANCE = 1e-14
# A residual this small, beside the terms that it is the sum of, is the error of the precise arithmetic.
NOISE = 2.0**-68


class Overflow(ArithmeticError):
    """A column of the design, a product of finite numbers, is not finite."""

    def __init__(self, column: int) -> None:
        super().__init__(column)
        self.column = column


@dataclass(slots=True)
class Solution:
    kept: Array
    """For each column of X, whether it is estimated. The others are aliased."""
    triangle: Array
    """Qᵀ X: a row for each kept column, and all the columns. The kept ones make R."""
    inverse: Array
    """W = R⁻¹, so that (XᵀX)⁻¹ = W Wᵀ and Q = X W."""
    effects: Array
    """Qᵀ y."""
    residual_norm: float
    """The root of the residual sum of squares, which might itself overflow."""
    estimates: Array
    """The coefficients of the kept columns."""
    remainders: Array
    """For each aliased column, the norm of what remains of it after the earlier ones. Zero for the others."""
    tails: Array | None = None
    """What rounding took from the estimates, if y - X b cancels so much that it needs them."""

    @property
    def rank(self) -> int:
        return len(self.effects)

    def among_kept(self, spans: Sequence[range]) -> list[slice]:
        """Where each run of the design's columns lies among the kept ones."""
        before = [0, *np.cumsum(self.kept).tolist()]
        return [slice(before[span.start], before[span.stop]) for span in spans]

    def widened(self, combinations: Array, response: float = 0.0) -> Array:
        """Combinations of the kept columns, as combinations of all the columns of a block."""
        wide = np.zeros((len(combinations), len(self.kept) + 1))
        wide[:, :-1][:, self.kept] = combinations
        wide[:, -1] = response
        return wide

    def residuals(self, block: Block) -> Array:
        """y - X b, without weights."""
        combination = self.widened(-self.estimates[None], 1.0)
        if self.tails is None:
            return block.times(combination)[0]
        residuals = block.precisely_times(combination)[0] - block.times(self.widened(self.tails[None]))[0]
        if self.residual_norm == 0:
            residuals[slice(None) if block.weights is None else block.weights > 0] = 0
        return residuals

    def orthonormal(self, block: Block) -> Array:
        """The block's rows of X W, without weights: a vector for each kept column."""
        return block.times(self.widened(self.inverse.T))

    def unscaled(self, scale: Array) -> Solution:
        """The solution for A, if this is the one for A with its columns multiplied by `scale`."""
        x, y = scale[:-1], scale[-1]
        kept = x[self.kept]
        return Solution(
            self.kept,
            self.triangle / x,
            self.inverse * kept[:, None],
            self.effects / y,
            float(self.residual_norm / y),
            self.estimates * (kept / y),
            self.remainders / x,
            None if self.tails is None else self.tails * (kept / y),
        )
