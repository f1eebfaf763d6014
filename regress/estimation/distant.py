"""What is known of rows that are not in this process."""

from __future__ import annotations

import sys
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple, NoReturn

from regress.core.solution import Solution
from regress.errors import RegressError, users_frame
from regress.estimation.observations import BaseObservations
from regress.language.values import Value


def method_called() -> str:
    """What the user asked for: the outermost of our public functions on the stack."""
    outside, frame, name = users_frame()[0], sys._getframe(), "this"
    while frame is not outside and frame.f_back:
        if frame.f_globals.get("__name__", "").startswith("regress.") and frame.f_code.co_name[0] not in "_<":
            name = frame.f_code.co_name
        frame = frame.f_back
    return name


class Totals(NamedTuple):
    """The attributes of `BaseObservations` that are not as long as the data."""

    count: int  # type: ignore[assignment]
    nobs: int
    deleted: int
    available: int | None
    gaps: dict[str, int]
    unequal_weights: bool
    mean_weight: float
    log_weights: float
    types: Sequence[Value]

    @classmethod
    def of(cls, observations: BaseObservations) -> Totals:
        return cls(*(getattr(observations, name) for name in cls._fields))


class DistantObservations(BaseObservations):
    """Rows known by their totals. `shown` is `shown_residuals`, once a pass has found them."""

    def __init__(self, totals: Totals, shown: tuple[list[float], list[str]] | None = None) -> None:
        vars(self).update(totals._asdict())
        self._shown = shown

    def shown_residuals(self, solution: Solution) -> tuple[list[float], list[str]]:
        self._shown = values, labels = self._shown or super().shown_residuals(solution)
        return list(values), list(labels)

    @abstractmethod
    def refuse(self, *arguments: Any, **keywords: Any) -> NoReturn:
        """Say why the method that the user called cannot have the rows."""

    def __getattr__(self, name: str) -> Any:
        """The rest of what rows in memory have."""
        if name.startswith("__"):
            raise AttributeError(name)
        self.refuse()


class AbsentObservations(DistantObservations):
    """All that a stored model keeps of a Dask frame."""

    def refuse(self, *arguments: Any, **keywords: Any) -> NoReturn:
        raise RegressError(
            f"{method_called()} needs the rows, and a stored model of a Dask frame has none. "
            "Fit it again with update(data=...)."
        )

    solve = residuals = quartiles = listed = derived = model_matrix = labelled = refuse
