"""Which column of a file each variable of a formula means."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence

from regress.errors import RegressError, listing

# R's constants never stand for a column `t`, `f` or `PI`.
_CONSTANTS = frozenset({"T", "F", "pi"})


def r_name(header: str) -> str:
    """The name that R's read.csv gives a column: `Sepal.Length` for `Sepal Length`, `X2020` for `2020`."""
    header = unicodedata.normalize("NFC", header.strip())
    prefix = "" if re.match(r"[^\W\d_]|\.(?!\d)", header) else "X"
    return prefix + re.sub(r"[^\w.]", ".", header)


def folded(name: str) -> str:
    """What all spellings of a name have in common. numpy.savetxt puts # before the first."""
    return r_name(name.lstrip("# ") or name).casefold()


def choose(header: Sequence[str], names: Sequence[str]) -> dict[int, str]:
    """The columns to read, by position, each under the name that the formula calls it."""
    chosen: dict[int, str] = {}
    pending = [name for name in names if name != "."]
    for spelling in (str, r_name, folded):
        free: dict[str, list[int]] = {}
        for position, cell in enumerate(header):
            if cell and position not in chosen:
                free.setdefault(spelling(cell), []).append(position)
        for name in pending:
            if positions := free.pop(spelling(name), None):
                _require_one(name, positions, header)
                chosen[positions[0]] = name
        taken = _CONSTANTS.union(chosen.values())
        pending = [name for name in pending if name not in taken]
    if "." in names:
        chosen = {position: chosen.get(position, cell) for position, cell in enumerate(header) if cell}
        if len(set(chosen.values())) < len(chosen):
            for name in chosen.values():
                _require_one(name, [position for position in chosen if chosen[position] == name], header)
    return dict(sorted(chosen.items()))


def _require_one(name: str, positions: list[int], header: Sequence[str]) -> None:
    if len(positions) > 1:
        columns = listing([f"{position + 1} ({header[position]!r})" for position in positions])
        advice = "Rename one" if name == header[positions[0]] else "Write the name exactly, in backticks if need be"
        raise RegressError(f"{name!r} could be any of columns {columns}. {advice}.")


def stand_ins(header: Sequence[str], chosen: dict[int, str], names: Sequence[str]) -> dict[str, bool]:
    """Dummies for the unread columns if a variable was not found, so that the error can suggest one of them."""
    if set(names) <= {".", *_CONSTANTS, *chosen.values()}:
        return {}
    return {cell: False for position, cell in enumerate(header) if cell and position not in chosen}
