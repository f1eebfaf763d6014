"""A verdict on the assumptions."""

from __future__ import annotations

from regress.model.fitted import Fitted


class Checking(Fitted):
    pass
