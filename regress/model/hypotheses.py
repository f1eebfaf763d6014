"""Tests of hypotheses."""

from __future__ import annotations

from regress.model.fitted import Fitted


class Hypotheses(Fitted):
    pass
