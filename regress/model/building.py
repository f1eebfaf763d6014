"""Model building."""

from __future__ import annotations

from regress.model.fitted import Fitted


class Building(Fitted):
    pass
