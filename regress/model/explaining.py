"""What was done with the data."""

from __future__ import annotations

from regress.model.fitted import Fitted


class Explaining(Fitted):
    pass
