"""`predict`."""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import cached_property, partial, reduce
from typing import Any, Self

import numpy as np
import pandas as pd

from regress.arrays import Array
from regress.core import aliasing, inference, prediction
from regress.data.caller import Caller
from regress.data.tables import as_table
from regress.data.workspace import Workspace
from regress.dispatch import is_lazy, lazily_predicted
from regress.errors import RegressError, choice, counted, flag, listing, probability, warn
from regress.estimation.fit import Fit, StandIn
from regress.estimation.observations import Observations
from regress.estimation.source import checked_env
from regress.formula.new_rows import new_frame
from regress.language.evaluator import evaluate
from regress.language.memory import Memory
from regress.language.parser import parse
from regress.language.tree import Node
from regress.language.values import Misuse, vector
from regress.model.fitted import Fitted
from regress.model.foreign_names import naming_our_keywords


class Prediction(Fitted):
    # Whether new rows teach again what the formula does not keep, such as the mean in `I(x - mean(x))`, as in R.
    _relearns = True

    @naming_our_keywords
    @np.errstate(all="ignore")
    def predict(
        self,
        new: Any = None,
        interval: str | None = None,
        level: float = 0.95,
        se_fit: bool = False,
        type: str = "response",
        *,
        weights: Any = None,
        env: Mapping[str, Any] | None = None,
    ) -> Any:
        """Predictions for the rows of a frame or a dict, or for the fit's own. R's `predict(m, new)`.

        A Series; with `interval` ("confidence" or "prediction"), a DataFrame of `fit`, `lwr` and `upr`; with
        `type="terms"`, a DataFrame with each term's share. With `se_fit`, a dict like R's list: that result as
        `fit`, then `se.fit`, `df` and `residual.scale`. `weights` are those of the new rows, for prediction
        intervals, and `env` has any function of the formula that a stored model lacks. For rows in a Dask frame,
        the results are lazy Dask collections.

        >>> fit("dist ~ speed", cars).predict({"speed": [10, 20]}, interval="confidence").round(2)
             fit    lwr    upr
        0  21.74  15.46  28.03
        1  61.07  55.25  66.89
        """
        interval = choice("interval", interval or "none", ("none", "confidence", "prediction"))
        level, se_fit = probability("level", level), flag("se_fit", se_fit)
        by_term = choice("type", type, ("response", "terms")) == "terms"
        if by_term and interval != "none":
            raise RegressError('type="terms" has no intervals. Use se_fit=True for the standard errors.')
        if is_lazy(self._fit, new):
            options = {"interval": interval, "level": level, "se_fit": se_fit, "type": "terms" if by_term else type}
            return lazily_predicted(
                self._fit, self._stand_in(by_term), new, options, weights, checked_env(env or {}, Caller())
            )
        rows, blank, workspace = self._observations, None, None
        if new is not None:
            workspace = self._fit.source.for_new(as_table(new, "new"), "the new data", checked_env(env or {}, Caller()))
            rows, blank = self._new_rows(workspace, by_term=by_term)

        columns = self._terms.labels if by_term else None
        fit, errors = self._by_term(rows, se_fit) if by_term else self._in_all(rows, se_fit or interval != "none")
        for each in (fit, errors) if blank is not None else ():
            each[..., blank] = np.nan
        if interval == "none":
            result = rows.labelled(fit, columns)
        else:
            spread = errors if interval == "confidence" else np.hypot(errors, self._noise(weights, workspace, rows))
            reach = inference.t_quantile(level, self.df_residual) * spread
            result = rows.labelled(np.stack([fit, fit - reach, fit + reach]), ["fit", "lwr", "upr"])
        if by_term:
            result.attrs["constant"] = float(self._centre[:-1][self._solution.kept] @ self._solution.estimates)
        if not se_fit:
            return result
        return {
            "fit": result,
            "se.fit": rows.labelled(errors, columns),
            "df": self.df_residual,
            "residual.scale": self.sigma,
        }

    def _stand_in(self, by_term: bool = False) -> StandIn:
        """It holds no rows, so it can be sent to the workers."""
        return partial(self._of_partition, self.df_residual, self._centre if by_term else None)

    @classmethod
    def _of_partition(cls, df_residual: int, centre: Array | None, fit: Fit) -> Self:
        model = cls(fit)
        model._df_residual, model._relearns = df_residual, False
        if centre is not None:
            model._centre = centre
        return model

    def _new_rows(
        self, workspace: Workspace, *, as_r: bool = True, by_term: bool = False
    ) -> tuple[Observations, Array]:
        """The rows of new data, and which of them have no prediction: in all, or for each term."""
        offset = self._fit.request.rows.offset
        if offset is not None and not isinstance(offset, Node):
            raise RegressError('the offset was an array, so new data have none. Give it by name: offset="column".')
        frame, gaps = new_frame(self._design, offset, workspace, self._fit.facts, as_r=as_r and self._relearns)
        rows = Observations(self._design, frame, np.zeros(frame.count), workspace.index, False)
        incomplete = reduce(np.logical_or, gaps.values(), np.zeros(frame.count, dtype=bool))
        doubtful = self._not_estimable(rows, ~incomplete)
        if not by_term:
            return rows, doubtful | incomplete
        blank = np.tile(doubtful, (len(self._terms.terms), 1))
        for own, term, span in zip(blank, self._terms.terms, self._design.spans, strict=True):
            for place in gaps.keys() & set(term) if self._solution.kept[span].any() else ():
                own |= gaps[place]
        return rows, blank

    def _not_estimable(self, rows: Observations, complete: Array) -> Array:
        """Which of the complete rows have a prediction that depends on which columns were aliased."""
        if self.rank == len(self._design.names):
            return np.zeros_like(complete)
        tolerance = max(self._fit.request.tol, 1e-7) / math.sqrt(self._observations.mean_weight)
        work = aliasing.estimability(self._solution, tolerance)
        doubtful: Array = complete & ~rows.rows.collect(work, len(self._design.names) - self.rank)
        if doubtful.any():
            labels = listing(rows.labels[doubtful][:6].tolist())
            warn(
                f"no prediction for {counted(int(doubtful.sum()), 'row')} ({labels}): "
                "the model has aliased columns, and these rows are unlike any that it was fitted to. See explain()."
            )
        return doubtful

    def _in_all(self, rows: Observations, with_errors: bool) -> tuple[Array, Array]:
        work = partial(prediction.predicted, self._solution, with_errors)
        found = rows.rows.collect(work, self.rank if with_errors else 1)
        return found[0] if rows.offset is None else found[0] + rows.offset, self.sigma * found[-1]

    def _by_term(self, rows: Observations, with_errors: bool) -> tuple[Array, Array]:
        arguments, width = (self._solution, self._design.spans, self._centre), len(self._design.spans)
        shares = rows.rows.collect(partial(prediction.contributions, *arguments), width)
        if not with_errors:
            return shares, shares
        return shares, self.sigma * rows.rows.collect(partial(prediction.contribution_errors, *arguments), self.rank)

    @cached_property
    def _centre(self) -> Array:
        """Where terms are measured from: the columns' plain means if there is an intercept to take them up."""
        if not self._terms.intercept:
            return np.zeros(len(self._design.names) + 1)
        return self._observations.rows.reduce(prediction.column_sums) / self._observations.count

    def _noise(self, weights: Any, workspace: Workspace | None, rows: Observations) -> Array | float:
        """The standard deviation of a future observation."""
        if weights is None:
            if workspace is not None and self._observations.unequal_weights:
                warn("the fit is weighted, and these prediction intervals are for rows of weight 1. Pass weights=.")
            return self.sigma if rows.weights is None else self.sigma / np.sqrt(rows.weights)
        workspace = workspace or Workspace(None, "", {})
        try:
            if isinstance(weights, str):
                values = vector(evaluate(parse(weights), workspace, Memory()), "weights")
            else:
                values = vector(workspace.given(weights, "weights"), "weights")
        except Misuse as misuse:
            raise RegressError(str(misuse)) from None
        if len(values) not in (1, rows.count) or (values < 0).any():
            raise RegressError(f"weights must be one number or {rows.count:,}, and none negative.")
        return self.sigma / np.sqrt(values)

    def model_matrix(self) -> pd.DataFrame:
        """The design matrix, dense, with a row for each row of the fit. R's `model.matrix(m)`.

        >>> list(fit("breaks ~ wool * tension", warpbreaks).model_matrix().columns)
        ['(Intercept)', 'woolB', 'tensionL', 'tensionM', 'woolB:tensionL', 'woolB:tensionM']
        """
        return self._observations.model_matrix()
