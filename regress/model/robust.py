"""Robust covariances."""

from __future__ import annotations

from regress.model.fitted import Fitted


class Robust(Fitted):
    pass
