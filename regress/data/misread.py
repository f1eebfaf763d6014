"""Telling measurements that were read as text from a real factor."""

from __future__ import annotations

import re
from collections.abc import Sequence

_CODE = re.compile(r"\d+")
_PLAIN = re.compile(r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*")
_DRESSED = re.compile(
    r"\s*[-+−(]?\s*[$€£¥₹]?\s*[-+−]?(\d{1,3}([ ,.'\xa0\u202f]\d{3})+|\d+)([.,]\d+)?\s*[%$€£¥₹]?\)?\s*"
)
_MANY = 10
_FEW = 5


def misread_numbers(levels: Sequence[str], rows: int, name: str) -> str | None:
    """What to tell the user, if this text has many distinct values and nearly all of them are numbers."""
    if len(levels) < _FEW:
        return None
    unplain = [level for level in levels if not _PLAIN.fullmatch(level)]
    others = [level for level in unplain if not _DRESSED.fullmatch(level)]
    numbers = len(levels) - len(others)
    if len(others) > max(2, len(levels) / 5) or numbers < (_FEW if numbers > rows / 2 else _MANY):
        return None
    if all(map(_CODE.fullmatch, levels)) and not numbers > max(0.8 * rows, _MANY):
        return None
    if len(unplain) > len(others):
        dressed = next(level for level in unplain if level not in others)
        cause = f"because of values such as {dressed!r}"
        mend = "Strip the signs, or read the file with decimal=',' or thousands=','"
    else:
        cause = f"because of {others[0]!r}" if others else f"such as {levels[0]!r}"
        mend = "Convert it with pd.to_numeric(..., errors='coerce')"
    return (
        f"{name} holds numbers as text, {cause}, so it would be a factor of {len(levels):,} levels. "
        f"{mend}; or write factor({name}) if you mean that."
    )
