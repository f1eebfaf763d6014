"""Telling measurements and dates that were read as text from a real factor."""

from __future__ import annotations

import re
from collections.abc import Sequence

from regress.errors import listing

_CODE = re.compile(r"\d+")
_PLAIN = re.compile(r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*")
# A number as a person or a spreadsheet writes it: (1,234.50), 12 %, -$3, 1.234,5 €.
_DRESSED = re.compile(
    r"\s*[-+−(]?\s?[$€£¥₹]?\s*[-+−]?(\d{1,3}([ ,.'’\xa0\u202f]\d{3}|,\d\d(?=,))+|\d*(?=[.,]\d)|\d+)([.,]\d+)?"
    r"([eE][-+]\d+)?\s?[%$€£¥₹]?\)?\s*"
)
_DECIMAL_COMMA = re.compile(r",(?!\d{3}(?!\d))\d+\D*$|^\W*0,")
_WITH_UNIT = re.compile(r"\s*-?[\d.,]*\d\s?([^\d\s.,][^\d]{0,7})")
_DATE = re.compile(
    r"\s*(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/. ](\d\d?|[A-Za-z]{3,9})[-/. ]\d\d(\d\d)?)([ T]\d\d?:.*)?\s*"
)
# K, X, PK, 15+: but not the words for a missing value.
_SCALE_LABEL = re.compile(r"(?!NA$|ND$)[A-Z]{1,2}|\d+\+")
_MOST_ON_A_SCALE = 25
_MANY = 10
_FEW = 5
# A column with more distinct values is judged by an even sample of them.
_MOST_READ = 200


def misread_numbers(levels: Sequence[str], rows: int, name: str) -> str | None:
    """What to tell the user, if this text is about to become a factor by mistake."""
    found = misreading(levels, rows, name)
    return found and f"{found} If you mean a factor of {len(levels):,} levels, write factor({name})."


def misreading(levels: Sequence[str], rows: int, name: str) -> str | None:
    """The cause and the cure, if this text has many distinct values and nearly all of them are numbers.

    Whole numbers, doses and dates make good labels too. So they are suspect only if they hardly ever repeat.
    """
    if len(levels) < _FEW:
        return None
    sample, hardly_repeat = _sample(levels), len(levels) > max(0.8 * rows, _MANY)
    others = len(sample) - sum(map(_is_number, sample))
    numbers = round(len(levels) * (1 - others / len(sample)))
    if others <= max(2, len(sample) / 5) and numbers >= (_FEW if numbers > rows / 2 else _MANY):
        return None if not hardly_repeat and _are_codes(levels) else _numbers_as_text(levels, name)
    if not hardly_repeat:
        return None
    if date := date_among(levels):
        return f"{name} holds dates as text, such as {date!r}. For a trend, convert it with pd.to_datetime."
    measures = [found for level in sample if (found := _WITH_UNIT.fullmatch(level))]
    if len(measures) >= 0.8 * len(sample) and len({found[1] for found in measures}) == 1:
        examples = [found[0] for found in measures]
        return f"{name} holds numbers with a unit, such as {examples[0]!r}. {_stripping(examples)}"
    return None


def why_not_numbers(levels: Sequence[str], name: str) -> str | None:
    """The cause and the cure, for text that stands where only numbers will do, if most of it is numbers."""
    sample = _sample(levels)
    return _numbers_as_text(levels, name) if 2 * sum(map(_is_number, sample)) > len(sample) else None


def _are_codes(levels: Sequence[str]) -> bool:
    """Whole numbers; or a short scale of them with a label or two of its own, such as grades K and 1 to 12."""
    strays = [level for level in levels if not _CODE.fullmatch(level)]
    return not strays or (len(levels) <= _MOST_ON_A_SCALE and all(map(_SCALE_LABEL.fullmatch, strays)))


def _is_number(level: str) -> bool:
    return bool(_PLAIN.fullmatch(level) or _DRESSED.fullmatch(level))


def date_among(levels: Sequence[str]) -> str | None:
    """One of these labels, if nearly all of them are dates."""
    sample = _sample(levels)
    dates = [*filter(_DATE.fullmatch, sample)]
    return dates[0] if dates and len(dates) >= 0.8 * len(sample) else None


def _sample(levels: Sequence[str]) -> Sequence[str]:
    return levels[:: 1 + len(levels) // _MOST_READ]


def _numbers_as_text(levels: Sequence[str], name: str) -> str:
    unplain = [level for level in levels if not _PLAIN.fullmatch(level)]
    dressed = [level for level in unplain if _DRESSED.fullmatch(level)]
    words = [repr(level) for level in unplain if not _DRESSED.fullmatch(level)]
    if not unplain:
        return f"{name} holds numbers as text, such as {levels[0]!r}. Convert it with pd.to_numeric."
    if not dressed:
        return (
            f"{name} holds numbers as text, because of {listing(words)}. "
            "To make such values missing, convert it with pd.to_numeric(..., errors='coerce')."
        )
    example = next(filter(_DECIMAL_COMMA.search, dressed), dressed[0])
    cause = f"{name} holds numbers as text, because of {listing([repr(example), *words], 3)} and the like."
    marks = set("".join(map(str.strip, dressed))) - set("0123456789eE+-")
    if not marks <= {",", "."}:
        return f"{cause} {_stripping(dressed)}"
    options = ["decimal=','"] if _DECIMAL_COMMA.search(example) else ["thousands=','"] if "," in marks else []
    if "." in marks and options != ["thousands=','"]:
        options.append("thousands='.'")
    if words:
        options.append(f"na_values=[{listing(words)}]")
    return f"{cause} Read the file with {', '.join(options)}."


def _stripping(examples: Sequence[str]) -> str:
    """The code that makes numbers of text like this. An accountant's brackets mean minus."""
    minus = "(−" if any(sign in each for each in examples for sign in "(−") else ""
    point = "," if any(map(_DECIMAL_COMMA.search, examples)) else "."
    changes = {"[(−]": "-"} if minus else {}
    changes[f"[^-0-9{point}{minus}]"] = ""
    if point == ",":
        changes[","] = "."
    return f"Convert it with pd.to_numeric(column.replace({changes}, regex=True), errors='coerce')."
