import numpy as np
import pytest

from regress import RegressError, fit


def test_each_response_is_fitted_to_the_same_rows(classics):
    air = classics["airquality"]
    model, complete = fit("cbind(Ozone, Solar.R) ~ Wind", air), air.dropna()
    for name in ("Ozone", "Solar.R"):
        alone = fit(f"{name} ~ Wind", complete)
        assert model.coefficients[name].tolist() == pytest.approx(alone.coefficients.tolist())
        assert model.residuals[name].to_dict() == pytest.approx(alone.residuals.to_dict())
        assert model.predict(air[:2])[name].tolist() == pytest.approx(alone.predict(air[:2]).tolist())


def test_frames_have_rs_column_names_and_summaries_its_headings(mtcars):
    model = fit("cbind(log(mpg), hp, sqrt(qsec)) ~ wt", mtcars)
    for frame in (model.coefficients, model.residuals, model.fitted_values, model.predict(mtcars)):
        assert list(frame.columns) == ["", "hp", ""]
    assert list(model.sigma.index) == ["", "hp", ""]
    assert list(model) == list(model.summary()) == ["Y1", "hp", "Y3"]
    assert "lm(formula = Y1 ~ wt, data = mtcars)" in str(model.summary())


@pytest.mark.parametrize(
    ("response", "name"), [("cbind(hp, log(mpg))", "Y2"), ("cbind(hp, a = log(mpg))", "a"), ("Y", "Y2")]
)
def test_one_response_is_an_ordinary_model(mtcars, response, name):
    both = np.column_stack([mtcars["hp"], np.log(mtcars["mpg"])])
    one = fit(f"{response} ~ wt", mtcars, env={"Y": both})[name]
    expected = fit("log(mpg) ~ wt + qsec", mtcars).coefficients
    assert one.update("~ . + qsec").coefficients.tolist() == pytest.approx(expected.tolist())
    assert one.update(subset="cyl > 4").nobs == 21


def test_update(mtcars):
    assert str(fit("cbind(mpg, hp) ~ wt", mtcars).update("~ . + qsec")) == str(
        fit("cbind(mpg, hp) ~ wt + qsec", mtcars)
    )


def test_what_it_lacks_points_to_one_response(mtcars):
    model = fit("cbind(mpg, hp) ~ wt", mtcars)
    with pytest.raises(AttributeError, match=r"m\['mpg'\].vif"):
        model.vif()
    with pytest.raises(RegressError, match="The responses are mpg, hp"):
        model["wt"]
