import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from regress import RegressWarning, fit

R = json.loads(Path(__file__).with_name("assumptions.json").read_text("utf-8"))


@pytest.fixture
def rich(mtcars):
    return fit("log(mpg) ~ wt + I(2 * wt) + factor(cyl) + offset(qsec / 20)", mtcars, weights="1/disp")


def assert_recorded(table, name):
    assert list(table) == list(R[name])
    for label, column in R[name].items():
        if label in ("term", "factor(cyl)"):
            assert table[label].tolist() == column
        else:
            np.testing.assert_allclose(table[label].astype(float), np.array(column, dtype=float), 1e-9, err_msg=label)


def test_the_three_tables_are_brooms(rich, mtcars):
    assert_recorded(rich.tidy(conf_int=True, conf_level=0.9), "tidy")
    assert_recorded(rich.glance(), "glance")
    assert_recorded(rich.augment(se_fit=True, interval="confidence"), "augment")
    assert rich.augment().index.equals(mtcars.index)


def test_new_and_padded_rows(classics):
    air = classics["airquality"]
    assert_recorded(fit("Ozone ~ Wind", air).augment(air[:6], se_fit=True, interval="prediction"), "augment_new")
    padded = fit("Ozone ~ Wind", air[:8], na_action="exclude").augment()
    assert_recorded(padded, "augment_padded")


def test_new_rows_need_no_response(mtcars):
    m = fit("mpg ~ wt", mtcars)
    table = m.augment({"wt": [2, 3]})
    assert list(table) == ["wt", ".fitted"]
    assert table[".fitted"].tolist() == m.predict({"wt": [2, 3]}).tolist()
    assert m.augment(mtcars[:0], interval="confidence").shape == (0, 15)


def test_robust_errors(rich):
    table = rich.tidy(conf_int=True, vcov="HC1").set_index("term")
    np.testing.assert_allclose(table["std.error"].dropna(), np.sqrt(np.diag(rich.vcov_hc("HC1"))))
    np.testing.assert_allclose(table[["conf.low", "conf.high"]].dropna(), rich.confint(vcov="HC1"))


def test_a_row_of_weight_zero_has_no_influence(mtcars):
    m = fit("mpg ~ wt", mtcars, weights="as.numeric(hp < 300)")
    row = m.augment().loc["Maserati Bora"]
    assert row[[".hat", ".sigma", ".cooksd"]].tolist() == [0, m.sigma, 0]
    assert np.isnan(row[".std.resid"])


def test_variables_keep_their_types(mtcars):
    data = mtcars.assign(day=pd.date_range("2020-01-01", periods=32), heavy=mtcars.wt > 3, kind=["a", "b"] * 16)
    table = fit("mpg ~ day + heavy + kind + poly(hp, 2)", data, subset="cyl > 4", offset="qsec").augment()
    names = ["mpg", "day", "heavy", "kind"]
    pd.testing.assert_frame_equal(table[names], data.loc[data.cyl > 4, names])
    assert list(table)[4:7] == ["poly(hp, 2).1", "poly(hp, 2).2", "(offset)"]
    assert table["(offset)"].tolist() == data.qsec[data.cyl > 4].tolist()


def test_changing_a_table_leaves_the_model_alone(rich):
    before = rich.augment().copy(deep=True)
    table = rich.augment()
    for name in table.select_dtypes(float):
        table.loc[:, name] = 0.0
    pd.testing.assert_frame_equal(rich.augment(), before)


def test_a_constant_response_has_no_tests(mtcars):
    with pytest.warns(RegressWarning):
        m = fit("I(0 * mpg + 1) ~ wt", mtcars)
    assert m.tidy()["statistic"].isna().all()
    assert m.glance()[["r.squared", "statistic"]].isna().all(axis=None)
