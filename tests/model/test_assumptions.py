import json
from pathlib import Path
from statistics import NormalDist

import numpy as np
import pandas as pd
import pytest

from regress import RegressError, fit

R = json.loads(Path(__file__).with_name("assumptions.json").read_text("utf-8"))
TESTS = ["bptest", "dwtest", "bgtest", "resettest", "shapiro_test"]
CALLS = {
    **{name: (name, {}) for name in TESTS},
    "bptest_classic": ("bptest", {"studentize": False}),
    "dwtest_less": ("dwtest", {"alternative": "less", "exact": False}),
    "dwtest_two_sided": ("dwtest", {"alternative": "two.sided"}),
    "bgtest_f": ("bgtest", {"order": 3, "type": "F"}),
    "resettest_gap": ("resettest", {"power": [2, 4]}),
    "resettest_regressor": ("resettest", {"type": "regressor"}),
    "resettest_princomp": ("resettest", {"type": "princomp"}),
}


def figures(test):
    return [test.statistic, test.p_value]


@pytest.mark.parametrize("formula", R["tests"])
@pytest.mark.parametrize("call", CALLS)
def test_numbers_and_text_are_rs(classics, formula, call):
    m = fit(formula, classics["airquality" if "Ozone" in formula else "mtcars"])
    name, arguments = CALLS[call]
    test = getattr(m, name)(**arguments)
    assert figures(test) == pytest.approx(R["tests"][formula][call]["values"], rel=1e-7, abs=0)
    assert str(test) == R["tests"][formula][call]["text"]


@pytest.mark.parametrize("name", TESTS)
@pytest.mark.parametrize("weights", ["1/disp", "1000/disp"])
def test_a_weighted_model_is_tested_as_weighted(mtcars, name, weights):
    assert figures(getattr(fit("mpg ~ wt + hp", mtcars, weights=weights), name)()) == pytest.approx(R["weighted"][name])


@pytest.mark.parametrize("name", TESTS)
def test_equivalent_models_agree(mtcars, name):
    def of(formula, **arguments):
        return figures(getattr(fit(formula, mtcars, **arguments), name)())

    plain = of("mpg ~ wt + hp")
    assert of("mpg ~ wt + I(2 * wt) + hp") == pytest.approx(plain)
    assert of("I(mpg + qsec) ~ wt + hp + offset(qsec)") == pytest.approx(plain)
    assert of("I(mpg * 1e200) ~ I(wt * 1e-50) + I(hp * 1e200)") == pytest.approx(plain)
    assert of("I(mpg + 1e7) ~ wt + hp") == pytest.approx(plain)
    assert of("mpg ~ wt + hp", weights="3 * (gear != 4)") == pytest.approx(of("mpg ~ wt + hp", subset="gear != 4"))


def test_a_variance_formula_uses_the_models_rows(mtcars):
    m = fit("mpg ~ wt", mtcars, subset="hp > 90")
    assert figures(m.bptest("~ qsec + factor(gear)")) == pytest.approx(R["varformula"])
    with pytest.raises(RegressError, match="is missing in 2 rows"):
        m.bptest("~ ifelse(hp > 250, NA, hp)")


def test_the_text_names_the_callers_variable(mtcars):
    heavy = fit("mpg ~ wt", mtcars, weights="hp")
    texts = [str(heavy.bptest()), str(heavy.shapiro_test()), str(heavy.dwtest(data_name="fit1"))]
    assert [text.splitlines()[3] for text in texts] == [
        "data:  heavy",
        "data:  weighted.residuals(heavy)",
        "data:  fit1",
    ]


@pytest.mark.parametrize("count", range(3, 14))
def test_shapiro_wilk_on_few_rows(mtcars, count):
    assert figures(fit("qsec ~ 1", mtcars[:count]).shapiro_test()) == pytest.approx(R["shapiro"][count - 3])


def test_powers_that_add_nothing_are_not_counted(mtcars):
    assert fit("mpg ~ cyl", mtcars).resettest().parameters == {"df1": 1, "df2": 29}
    lack_of_fit = fit("mpg ~ cyl", mtcars).anova(fit("mpg ~ factor(cyl)", mtcars)).to_frame()["F"].iloc[1]
    assert fit("mpg ~ cyl", mtcars).resettest().statistic == pytest.approx(lack_of_fit)


def rss(columns, y):
    x = np.column_stack(columns)
    return np.sum((y - x @ np.linalg.lstsq(x, y, rcond=None)[0]) ** 2)


def test_many_blocks_agree_with_dense_regressions():
    rng, count = np.random.default_rng(1), 30_000
    data = pd.DataFrame({"x": rng.normal(size=count), "g": rng.integers(7, size=count), "y": rng.normal(size=count)})
    data["w"] = rng.uniform(1, 2, count) * (rng.random(count) > 0.1)
    m = fit("y ~ x + factor(g)", data, weights="w")
    counted = data.w.to_numpy() > 0
    root, raw = np.sqrt(data.w.to_numpy()[counted]), m.model_matrix().to_numpy()[counted]
    x, e, fitted = raw * root[:, None], m.residuals.to_numpy()[counted] * root, m.fitted_values.to_numpy()[counted]
    n, df = len(e), m.df_residual

    assert m.bptest().statistic == pytest.approx(n * (1 - rss([raw], e**2) / (n * np.var(e**2))))
    lags = [np.append(np.zeros(lag), e[:-lag]) for lag in (1, 2)]
    assert m.bgtest(2).statistic == pytest.approx(n * (1 - rss([x, *lags], e) / (e @ e)))
    left = rss([x, root * fitted**2, root * fitted**3], e)
    assert m.resettest().statistic == pytest.approx((e @ e - left) / 2 / left * (df - 2))

    q = np.linalg.qr(x)[0]
    aq = -np.diff(np.diff(q, axis=0), axis=0, prepend=0, append=0)
    mean = (2 * (n - 1) - np.sum(q * aq)) / df
    squares = 2 * (3 * n - 4) - 2 * np.sum(aq**2) + np.sum((q.T @ aq) ** 2)
    z = (np.sum(np.diff(e) ** 2) / (e @ e) - mean) / np.sqrt(2 * (squares - df * mean**2) / (df * (df + 2)))
    assert m.dwtest().p_value == pytest.approx(NormalDist().cdf(z), rel=1e-9)


@pytest.mark.parametrize(
    ("formula", "rows", "name", "arguments", "message"),
    [
        *(("mpg ~ wt + hp", 3, name, {}, "fits every row exactly") for name in TESTS),
        ("mpg ~ 1", 32, "bptest", {}, "no predictor"),
        ("mpg ~ wt", 32, "bptest", {"varformula": "~ hpp"}, "Did you mean 'hp'"),
        ("mpg ~ wt", 32, "bptest", {"varformula": False}, "must be a string"),
        ("mpg ~ wt", 32, "bptest", {"data_name": 3}, "must be a name"),
        ("mpg ~ wt", 3, "dwtest", {}, "1 residual degree"),
        ("mpg ~ wt", 32, "dwtest", {"alternative": "up"}, "must be one of"),
        ("mpg ~ wt", 32, "bgtest", {"order": 0}, "whole number"),
        ("mpg ~ wt", 32, "bgtest", {"order": 1.5}, "whole number"),
        ("mpg ~ wt", 5, "bgtest", {"order": 3, "type": "F"}, "too few rows"),
        ("mpg ~ factor(cyl)", 32, "resettest", {}, "already holds"),
        ("mpg ~ 1", 32, "resettest", {}, "already holds"),
        ("mpg ~ factor(cyl)", 32, "resettest", {"type": "regressor"}, "no numeric predictor"),
        ("mpg ~ wt", 32, "resettest", {"power": []}, "whole number"),
        ("mpg ~ wt", 32, "resettest", {"power": "2:3"}, "whole number"),
        ("wt ~ 1", 2, "shapiro_test", {}, "3 to 5,000"),
    ],
)
def test_refusals(mtcars, formula, rows, name, arguments, message):
    with pytest.raises(RegressError, match=message):
        getattr(fit(formula, mtcars[:rows]), name)(**arguments)
