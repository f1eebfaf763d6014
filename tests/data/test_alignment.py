import numpy as np
import pandas as pd
import pytest

from regress import RegressError, fit

ARGUMENTS = ["weights", "offset", "subset"]


def series(mtcars, argument):
    return mtcars["hp"] > 100 if argument == "subset" else mtcars["qsec"]


@pytest.mark.parametrize("argument", ARGUMENTS)
def test_a_series_lines_up_by_label(mtcars, argument):
    given, some = series(mtcars, argument), mtcars.iloc[5:]
    expected = fit("mpg ~ wt", some, **{argument: given.to_numpy()[5:]})
    assert fit("mpg ~ wt", some, **{argument: given.sort_index()}).residuals.equals(expected.residuals)


@pytest.mark.parametrize("argument", ARGUMENTS)
def test_an_equal_index_matches_by_position_even_if_it_repeats(mtcars, argument):
    expected = fit("mpg ~ wt", mtcars, **{argument: series(mtcars, argument)})
    repeated = mtcars.set_axis([0, 1] * 16)
    given = series(repeated, argument)
    assert fit("mpg ~ wt", repeated, **{argument: given}).coefficients.equals(expected.coefficients)
    with pytest.raises(RegressError, match=rf"{argument} has other row labels.*repeats.*to_numpy"):
        fit("mpg ~ wt", repeated, **{argument: given[::-1]})


@pytest.mark.parametrize("argument", ARGUMENTS)
def test_a_label_without_a_value_is_refused(mtcars, argument):
    with pytest.raises(RegressError, match=rf"{argument} has no value for 1 row \(Valiant\)"):
        fit("mpg ~ wt", mtcars, **{argument: series(mtcars, argument).drop("Valiant")})


def test_a_multi_level_index_lines_up(mtcars):
    panel = mtcars.set_index("cyl", append=True)
    expected = fit("mpg ~ wt", panel, weights="qsec").coefficients
    assert fit("mpg ~ wt", panel, weights=panel["qsec"].sort_values()).coefficients.equals(expected)
    with pytest.raises(RegressError, match="no value for 32 rows"):
        fit("mpg ~ wt", panel, weights=mtcars["qsec"])


def test_variables_line_up_with_the_response_if_there_is_no_frame(mtcars):
    expected = fit("mpg ~ wt", mtcars, weights="qsec").residuals
    model = fit("y ~ x", weights=mtcars["qsec"].sort_values(), env={"y": mtcars["mpg"], "x": mtcars["wt"][::-1]})
    assert model.residuals.equals(expected)
    assert model.update().residuals.equals(expected)


def test_the_series_of_a_dict_line_up(mtcars):
    model = fit("y ~ x", {"y": mtcars["mpg"], "x": mtcars["wt"].sort_values()})
    assert model.residuals.equals(fit("mpg ~ wt", mtcars).residuals)


def test_an_index_as_subset_holds_labels_and_an_array_positions(mtcars):
    backwards = mtcars.set_axis(range(31, -1, -1))
    assert list(fit("mpg ~ wt", backwards, subset=pd.Index([2, 3, 4])).residuals.index) == [2, 3, 4]
    assert list(fit("mpg ~ wt", backwards, subset=np.array([2, 3, 4])).residuals.index) == [29, 28, 27]
    with pytest.raises(RegressError, match="labels that the data lack: 40"):
        fit("mpg ~ wt", backwards, subset=pd.Index([2, 3, 40]))
