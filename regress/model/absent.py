"""What is known of rows that are not in this process. It is all that a stored model keeps of a Dask frame."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple, NoReturn

from regress.core.solution import Solution
from regress.data.plain import plain_value, value_from
from regress.errors import RegressError, users_frame
from regress.language.values import Value
from regress.model.observations import BaseObservations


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


class AbsentObservations(BaseObservations):
    """`shown` is `shown_residuals`, once a pass has found them. Whatever needs the rows themselves is refused."""

    def __init__(self, totals: Totals, shown: tuple[list[float], list[str]] | None = None) -> None:
        vars(self).update(totals._asdict())
        self._shown = shown

    def shown_residuals(self, solution: Solution) -> tuple[list[float], list[str]]:
        self._shown = values, labels = self._shown or super().shown_residuals(solution)
        return list(values), list(labels)

    def plain(self, solution: Solution) -> dict[str, Any]:
        """In built-in types, for `from_plain`. If the data can no longer be read, the model still predicts."""
        with suppress(RegressError):
            self.shown_residuals(solution)
        return Totals.of(self)._asdict() | {"types": [*map(plain_value, self.types)], "shown": self._shown}

    @staticmethod
    def from_plain(plain: dict[str, Any]) -> AbsentObservations:
        totals = Totals(*(plain[name] for name in Totals._fields))
        return AbsentObservations(totals._replace(types=[*map(value_from, plain["types"])]), plain["shown"])

    def refuse(self, *arguments: Any, **keywords: Any) -> NoReturn:
        raise RegressError(
            f"{method_called()} needs the rows, and a stored model of a Dask frame has none. "
            "Fit it again with update(data=...)."
        )

    solve = residuals = quartiles = listed = derived = model_matrix = labelled = refuse

    def __getattr__(self, name: str) -> Any:
        """The rest of what rows in memory have."""
        if name.startswith("__"):
            raise AttributeError(name)
        self.refuse()
