"""Plots."""

from __future__ import annotations

from regress.model.fitted import Fitted


class Pictures(Fitted):
    pass
