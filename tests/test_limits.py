"""What is too large is refused before its memory is taken."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

from regress import RegressError, fit

NAMES = [f"x{number}" for number in range(40)]
DATA = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 41)), columns=["y", *NAMES])
TOO_LARGE = {
    "power": (".^12", "20,000"),
    "product": ("*".join(NAMES), "20,000"),
    "cells": (":".join(f"factor({name} > 0)" for name in NAMES), "20,000"),
    "levels": ("factor(x0):factor(x1)", "has 300 levels"),
    "sequence": ("I(1:1e11)", "10,000,000"),
    "repeats": ("rep(x0, 1e9)", "10,000,000"),
    "degree": ("poly(x0, 1e9)", "20,000"),
    "knots": ("ns(x0, 1e9)", "at most"),
    "brackets": ("(" * 5000 + "x0" + ")" * 5000, "200"),
}


@pytest.mark.parametrize("case", TOO_LARGE)
def test_a_limit_is_met_before_the_memory_is_taken(case):
    right, said = TOO_LARGE[case]
    fit("y ~ x0", DATA)  # Imports are not counted.
    tracemalloc.start()
    try:
        with pytest.raises(RegressError, match=said):
            fit(f"y ~ {right}", DATA)
        assert tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()


def test_what_is_within_the_limits_fits():
    assert fit("y ~ " + "(" * 200 + "x0" + ")" * 200, DATA).rank == 2
    assert len(fit("y ~ .^2", DATA[:20]).coefficients) == 821
