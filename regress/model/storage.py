"""Stored models."""

from __future__ import annotations

from regress.model.fitted import Fitted


class Storable(Fitted):
    pass
