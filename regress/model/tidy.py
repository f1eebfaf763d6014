"""Tidy tables."""

from __future__ import annotations

from regress.model.fitted import Fitted


class Tidying(Fitted):
    pass
