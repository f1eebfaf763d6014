"""What is too large is refused before its memory is taken, and what is merely large works."""

import numpy as np
import pandas as pd
import pytest

from regress import RegressError, fit

NAMES = [f"x{number}" for number in range(40)]
WIDE = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 41)), columns=["y", *NAMES])


@pytest.mark.parametrize("opener", ["(", "I(", "(x2 + ", "I(0 + ", "ifelse(x2 > 9, 1, "])
def test_200_brackets_work_and_201_do_not(opener):
    model = fit(f"y ~ {opener * 200}x1{')' * 200}", WIDE)
    plain = fit("y ~ x2 + x1" if opener == "(x2 + " else "y ~ x1", WIDE)
    np.testing.assert_allclose(model.coefficients, plain.coefficients)
    with pytest.raises(RegressError, match="more than 200 brackets"):
        fit(f"y ~ {opener * 201}x1{')' * 201}", WIDE)


def test_a_long_sum_inside_a_term():
    model = fit(f"y ~ I({' + '.join(['x1'] * 5000)})", WIDE)
    assert model.coefficients.iloc[1] * 5000 == pytest.approx(fit("y ~ x1", WIDE).coefficients.iloc[1])


@pytest.mark.parametrize(
    ("right", "message"),
    [
        (".^12", "too many terms"),
        ("*".join(NAMES), "too many terms"),
        ("I(1:1e11)", "limit is 10,000,000"),
        ("rep(x1, 1e9)", "limit is 10,000,000"),
        ("seq(0, 1, 1e-12)", "limit is 10,000,000"),
        ("matrix(1, 1e7, 50)", "limit of 10,000,000"),
        ("poly(1:1e6, 99, raw = TRUE)", "limit of 10,000,000"),
        ("poly(x1, 1e9)", "limit is 20,000"),
        ("cut(x1, 1e9)", "limit is 20,000"),
        (f"polym({', '.join(['x1'] * 101)})", "at most 100 variables"),
        ("factor(1:3e5)", "250,000 labels"),
        (f"I({' + '.join(['max(1:6e6)'] * 9)})", "add up to"),
        ("grepl('(a+)+b', x1)", "could take very long"),
        (f"I({'-' * 5000}x1)", "nested too deeply"),
    ],
    ids=lambda text: text[:20],
)
def test_too_large(right, message):
    with pytest.raises(RegressError, match=message):
        fit(f"y ~ {right}", WIDE)
