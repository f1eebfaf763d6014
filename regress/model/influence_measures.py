"""All the measures of influence in one table."""

from __future__ import annotations

from regress.model.fitted import Fitted


class InfluenceMeasuring(Fitted):
    pass
