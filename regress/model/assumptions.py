"""Tests of the assumptions."""

from __future__ import annotations

from regress.model.fitted import Fitted


class Assumptions(Fitted):
    pass
