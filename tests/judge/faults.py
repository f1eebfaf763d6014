"""What is wrong with one answer of ours, beside R's."""

import difflib

import numpy as np
import pandas as pd

from tests.judge.ask import SHARE


def text_fault(ours, theirs):
    """A diff from R's text (-) to ours (+), with line ends marked; empty if they are equal."""
    sides = ([f"{line}$" for line in text.split("\n")] for text in (theirs, ours))
    return "\n".join(list(difflib.unified_diff(*sides, lineterm="", n=0))[2:])


def numbers_fault(value, answer, question, zero=0.0):
    """What is wrong with the shape, the labels or the numbers; empty if nothing is.

    Two numbers that are both smaller than `zero`, which may differ from cell to cell, count as equal.
    """
    labelled = isinstance(value, pd.Series | pd.DataFrame)
    if answer["rows"] and not labelled:
        return f"a {type(value).__name__}, where R's answer has labels"
    frame = pd.DataFrame(value)
    if list(frame.shape) != answer["shape"]:
        return f"shape {list(frame.shape)}, R has {answer['shape']}"
    zero = np.broadcast_to(zero, frame.shape)[np.ix_(answer["at_rows"], answer["at_columns"])]
    frame = frame.iloc[answer["at_rows"], answer["at_columns"]]
    for axis, labels in (("rows", frame.index), ("columns", frame.columns)):
        for ours, theirs in zip(labels, answer[axis], strict=False):
            if str(ours) != theirs:
                return f"label {ours!r} in the {axis}, R has {theirs!r}"
    ours = frame.to_numpy(dtype=float, na_value=np.nan)
    theirs = np.array(answer["values"], dtype=float).reshape(ours.shape)
    # Below 1e-300 a p-value underflows, sooner in some libraries than in others.
    allowed = SHARE * np.array(answer["largest"], dtype=float) + question.floor + 1e-300
    with np.errstate(invalid="ignore"):
        close = np.isfinite(theirs) & (np.abs(ours - theirs) <= allowed + question.tolerance * np.abs(theirs))
    close |= (ours == theirs) | (np.isnan(ours) & np.isnan(theirs))
    wrong = np.argwhere(~close & ~(np.maximum(np.abs(ours), np.abs(theirs)) < zero))
    lines = [f"[{frame.index[i]}, {frame.columns[j]}] is {ours[i, j]:.9g}, R has {theirs[i, j]:.9g}" for i, j in wrong]
    return "\n".join(lines[:3] + [f"and {len(lines) - 3} more"] * (len(lines) > 3))
