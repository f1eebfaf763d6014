"""Each row of the manual's table of inputs. A column of any dtype must fit as the same values in float64 or text do."""

import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from regress import RegressError, fit
from regress.data.coding import coded

Y = [3.1, 4.7, 2.2, 8.9, 6.4, 7.3, 9.8, 5.5]
X = [100, 101, 7, 120, 64, 90, 127, 33]
WORDS = ["cherry", "apple", "Banana", "apple", "cherry", "Banana", "apple", "cherry"]
DAYS = pd.Series(pd.to_datetime(X, unit="D"))
STRINGS = [object, "str", "string", "string[pyarrow]", pd.ArrowDtype(pa.string()), pd.ArrowDtype(pa.large_string())]


def fitted(column, formula="y ~ x"):
    return fit(formula, pd.DataFrame({"y": Y, "x": column}))


def least_squares(*columns):
    return np.linalg.lstsq(np.column_stack([np.ones(len(Y)), *columns]), Y, rcond=None)[0]


def slope(x):
    return pytest.approx(np.cov(x, Y)[0, 1] / np.var(x, ddof=1), rel=1e-12)


@pytest.mark.parametrize(
    "dtype",
    [
        *["int8", "uint8", "int32", "uint64", "float16", "float32", "longdouble", ">f8", "Int8", "UInt64", "Float32"],
        *["int8[pyarrow]", "float[pyarrow]", "double[pyarrow]", object, "Sparse[int]"],
    ],
)
def test_numbers_are_float64_before_any_arithmetic(dtype):
    x = np.array(X, dtype=float)
    found = fitted(pd.Series(X).astype(dtype), "y ~ I(x * x * x) + I(-x)").coefficients
    assert found.tolist() == pytest.approx(least_squares(x**3, -x), rel=1e-7)


def test_large_integers_do_not_wrap_round():
    found = fitted(np.array(X) * 10**15, "y ~ I(x^2)").coefficients.iloc[1]
    assert found * 1e30 == slope(np.array(X) ** 2)


@pytest.mark.parametrize("dtype", [object, pd.ArrowDtype(pa.decimal128(6, 2))])
def test_decimals_are_numbers(dtype):
    assert fitted(pd.Series([Decimal(x) / 4 for x in X], dtype=dtype)).coefficients["x"] == slope(np.array(X) / 4)


@pytest.mark.parametrize("dtype", [bool, "boolean", "bool[pyarrow]", object])
def test_booleans_are_logicals(dtype):
    flags = np.array(X) > 80
    found = fitted(pd.Series(flags).astype(dtype)).coefficients
    assert list(found.index) == ["(Intercept)", "xTRUE"]
    assert found.tolist() == pytest.approx(least_squares(flags))


@pytest.mark.parametrize("dtype", STRINGS)
def test_text_is_a_factor_in_dictionary_order(dtype):
    found = fitted(pd.Series(WORDS, dtype=dtype)).coefficients
    assert list(found.index) == ["(Intercept)", "xBanana", "xcherry"]
    assert found.tolist() == pytest.approx(least_squares(*(np.array(WORDS) == each for each in ("Banana", "cherry"))))


@pytest.mark.parametrize("levels", [["1", "10", "2", "20"], ["eb", "éc", "Ed", "f"], ["a10", "a2", "b", "B"]])
def test_codes_and_accents_sort_as_in_r(levels):
    assert list(fitted(levels[::-1] * 2, "y ~ 0 + x").coefficients.index) == ["x" + level for level in levels]


def test_bytes_are_text():
    assert fitted([word.encode() for word in WORDS]).coefficients.equals(fitted(WORDS).coefficients)


def test_a_categorical_keeps_its_order_and_drops_unused_levels():
    column = pd.Categorical(WORDS, ["unused", "cherry", "apple", "Banana"])
    assert list(fitted(column).coefficients.index) == ["(Intercept)", "xapple", "xBanana"]
    assert list(fitted(column.as_ordered()).coefficients.index) == ["(Intercept)", "x.L", "x.Q"]


def test_categories_need_not_be_text():
    assert list(fitted(pd.Categorical([10, 2] * 4)).coefficients.index) == ["(Intercept)", "x10"]
    assert list(fitted(pd.cut(X, [0, 80, 200]).as_unordered()).coefficients.index) == ["(Intercept)", "x(80, 200]"]


@pytest.mark.parametrize(
    "column",
    [
        *(DAYS.astype(f"datetime64[{unit}]") for unit in ("s", "ms", "us", "ns")),
        DAYS.dt.date,
        DAYS.astype(object),
        DAYS.dt.to_period("D"),
        DAYS.astype("timestamp[us][pyarrow]"),
        DAYS.dt.date.astype("date32[pyarrow]"),
        pd.to_timedelta(X, unit="D"),
        pd.Series(pd.to_timedelta(X, unit="D")).astype("duration[s][pyarrow]"),
        pd.Series([datetime.timedelta(days=x) for x in X], dtype=object),
    ],
)
def test_dates_and_durations_count_days(column):
    assert fitted(column).coefficients.tolist() == pytest.approx(least_squares(X))


@pytest.mark.parametrize("column", [DAYS + pd.Timedelta(hours=1), DAYS.dt.tz_localize("Asia/Tokyo")])
def test_times_count_seconds(column):
    assert fitted(column).coefficients["x"] * 86400 == slope(X)


def test_the_unit_is_fixed_at_the_fit():
    noon, midnight = pd.Timestamp("1970-01-11 12:00"), pd.Timestamp("1970-01-11")
    intercept, per_day = least_squares(X)
    assert fitted(DAYS).predict({"x": [noon]})[0] == pytest.approx(intercept + 10.5 * per_day)
    by_second = fitted(DAYS + pd.Timedelta(hours=12))
    for new in (midnight, "1970-01-11", midnight.date()):
        assert by_second.predict({"x": [new]})[0] == pytest.approx(intercept + 9.5 * per_day)


@pytest.mark.parametrize(
    "zone", ["Asia/Tokyo", "dateutil/Asia/Tokyo", datetime.timezone(datetime.timedelta(hours=9)), "+09:00"]
)
def test_naive_new_times_are_read_on_the_clock_of_the_fit(zone):
    model = fitted(DAYS.dt.tz_localize(zone))
    assert model.predict({"x": DAYS}).tolist() == pytest.approx(model.fitted_values.tolist())
    elsewhere = DAYS.dt.tz_localize(zone).dt.tz_convert("UTC")
    assert model.predict({"x": elsewhere}).tolist() == pytest.approx(model.fitted_values.tolist())


@pytest.mark.parametrize(
    "column",
    [
        *(pd.Series([gap, *X[1:]], dtype=object) for gap in (np.nan, None, pd.NA, pd.NaT)),
        *(pd.Series([None, *X[1:]], dtype=dtype) for dtype in (float, "Int64", "Float64", "int64[pyarrow]")),
        *(pd.Series([None, *WORDS[1:]], dtype=dtype) for dtype in [*STRINGS[:1], *STRINGS[2:], "category"]),
        pd.Series([None, *[True, False] * 3, True], dtype="boolean"),
        DAYS.where(DAYS.index > 0),
        DAYS.where(DAYS.index > 0).astype("timestamp[s][pyarrow]"),
        DAYS.where(DAYS.index > 0) - DAYS[1],
    ],
)
def test_every_kind_of_gap_is_missing(column):
    model = fitted(column)
    assert list(model.residuals.index) == list(range(1, 8))


def test_a_masked_value_is_missing():
    assert fit("y ~ x", {"y": Y, "x": np.ma.masked_less(X, 10)}).nobs == 7


@pytest.mark.parametrize("cell", [1j, [1], {"a": 1}, datetime.time(1)])
def test_other_cells_are_refused(cell):
    with pytest.raises(RegressError, match="x cannot be read"):
        fitted([cell] * 8)


@pytest.mark.parametrize("form", ["shared", "strided", "separate", "numpy"])
def test_long_columns_are_coded_as_pandas_codes_them(form):
    picks = np.random.default_rng(1).integers(0, 6, 20_000)
    # Equal strings that are different objects must merge.
    shared = np.array(["ab", "".join(["a", "b"]), "é", "", None, np.nan], dtype=object)[picks]
    fixed = np.array(["ab", "ba", "é", "", "abc", "b"])[picks]
    column = {"shared": shared, "strided": shared[::-2], "separate": fixed.astype(object), "numpy": fixed[::2]}[form]
    (codes, distinct), (their_codes, theirs) = coded(column), pd.factorize(column)
    assert codes.tolist() == their_codes.tolist()
    assert list(distinct) == list(theirs)
