"""Containers, labels and ownership."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from regress import RegressError, fit
from regress.data import tables

COLUMNS = {
    "y": [3.1, 4.7, 2.2, 8.9, 6.4, 7.3, 9.8, 5.5],
    "x": [1, 2, None, 4, 5, 7, 8, 6],
    "g": ["b", "a", "c", "a", "b", "c", "a", "c"],
}


@pytest.fixture
def frame():
    return pd.DataFrame(COLUMNS)


@pytest.mark.parametrize(
    "make",
    [
        dict,
        pl.DataFrame,
        pa.table,
        pa.record_batch,
        lambda columns: pa.concat_tables([pa.table(columns)[:3], pa.table(columns)[3:]]),
        lambda columns: pl.DataFrame(columns).to_dict(),
        lambda columns: pl.DataFrame(columns).with_columns(pl.col("g").cast(pl.Categorical)),
        lambda columns: pl.DataFrame(columns).with_columns(pl.col("g").cast(pl.Categorical)).to_dict(),
        lambda columns: {name: pa.array(each) for name, each in columns.items()},
        lambda columns: pd.DataFrame(columns).to_records(index=False),
        lambda columns: pa.table(pd.DataFrame(columns, index=list("stuvwxyz"))),
    ],
)
def test_every_container_gives_the_same_fit(make, frame):
    expected, model = fit("y ~ .", frame), fit("y ~ .", make(COLUMNS))
    assert model.coefficients.equals(expected.coefficients)
    assert model.predict(make(COLUMNS)).equals(expected.predict(frame))


def test_enums_and_dictionaries_keep_their_order():
    enum = pl.DataFrame(COLUMNS).with_columns(pl.col("g").cast(pl.Enum(["c", "b", "a"])))
    assert list(fit("y ~ g", enum).coefficients.index) == ["(Intercept)", "gb", "ga"]
    chunks = pa.chunked_array([pa.array(part).dictionary_encode() for part in (COLUMNS["g"][:2], COLUMNS["g"][2:])])
    found = fit("y ~ 0 + g", {"y": COLUMNS["y"], "g": chunks}).coefficients
    assert found.to_dict() == pytest.approx({"gb": 4.75, "ga": 7.8, "gc": 5.0})
    assert list(found.index) == ["gb", "ga", "gc"]


@pytest.mark.parametrize(
    "index",
    [
        pd.Index([5, 5, 5, 1, 1, 0, 0, 0]),
        pd.Index(list("hgfedcba"), name="id"),
        pd.MultiIndex.from_product([["b", "a"], [2, 1, 1, 0]], names=["firm", "year"]),
    ],
)
def test_rows_keep_their_labels(index, frame):
    expected = fit("y ~ x + g", frame, na_action="exclude").residuals
    model = fit("y ~ x + g", frame.set_axis(index), na_action="exclude")
    pd.testing.assert_series_equal(model.residuals, expected.set_axis(index))
    pd.testing.assert_index_equal(model.update(na_action="omit").residuals.index, index.delete(2))


def test_column_labels_need_not_be_strings(frame):
    assert (
        list(fit("`0` ~ `1.5`", frame.set_axis(pd.Index([0, 1.5, None], dtype=object), axis=1)).coefficients.index)[1]
        == "`1.5`"
    )
    levels = pd.MultiIndex.from_tuples([("y", ""), ("x", "mean"), ("x", "kind")])
    assert fit("y ~ .", frame.set_axis(levels, axis=1)).formula == "y ~ x.mean + x.kind"


def test_repeated_column_labels_are_refused_only_if_used(frame):
    twice = pd.concat([frame, frame["g"]], axis=1)
    assert fit("y ~ x", twice).nobs == 7
    with pytest.raises(RegressError, match="2 columns are called 'g'"):
        fit("y ~ .", twice)


def test_the_frame_is_never_changed(frame):
    before = frame.copy()

    def spoil(x):
        x[:] = np.arange(len(x))
        return x

    model = fit("y ~ spoil(x) + g", frame, weights=frame["y"], env={"spoil": spoil})
    model.residuals.index.name = "changed"
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize("most_cells", [0, 1000])
@pytest.mark.parametrize("as_dict", [False, True])
def test_later_changes_do_not_reach_the_model(frame, as_dict, most_cells, monkeypatch):
    monkeypatch.setattr(tables, "_MOST_CELLS_COPIED", most_cells)
    frame["g"], weights = frame["g"].astype("category"), np.arange(1.0, 9)
    data = {name: frame[name].array.copy() if name == "g" else np.array(frame[name]) for name in frame}
    model = fit("y ~ x + g", data if as_dict else frame, weights=weights)
    before = str(model.summary())
    frame.loc[:, "y"], frame.loc[:, "g"], frame.index.name = 0.0, "a", "changed"
    data["y"][:], data["g"][:], weights[:] = 0, "a", 1
    assert str(model.summary()) == str(model.update().summary()) == before
    assert model.residuals.index.name is None


def test_a_large_table_is_not_copied_for_the_sake_of_update(monkeypatch):
    monkeypatch.setattr(tables, "_MOST_CELLS_COPIED", 0)
    model = fit("y ~ x", COLUMNS)
    g = list("aabbaabb")  # noqa: F841 (it must not stand in for the column)
    with pytest.raises(RegressError, match=r"did not keep the column 'g'.*data="):
        model.update("~ . + g")
    assert model.update("~ . + g", data=COLUMNS).rank == 4
