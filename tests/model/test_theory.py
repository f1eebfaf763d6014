"""What a regression course proves, checked on the model."""

import numpy as np
import pandas as pd
import pytest

from regress import fit

FORMULAS = ["mpg ~ wt + hp", "mpg ~ wt * factor(cyl) + I(2 * wt) + factor(carb)", "mpg ~ 0 + wt + offset(qsec)"]


@pytest.fixture(params=[None, "1 / disp"], ids=["plain", "weighted"])
def weights(request):
    return request.param


def weights_of(mtcars, weights):
    return np.ones(32) if weights is None else 1 / mtcars.disp.to_numpy()


@pytest.mark.parametrize("formula", FORMULAS)
def test_leverages_lie_between_0_and_1_and_sum_to_the_rank(solver, mtcars, formula, weights):
    model = fit(formula, mtcars, weights=weights)
    assert model.hatvalues().between(0, 1).all()
    assert model.hatvalues().sum() == pytest.approx(model.rank, rel=1e-11)


@pytest.mark.parametrize("formula", FORMULAS)
def test_residuals_are_orthogonal_to_the_design(solver, mtcars, formula, weights):
    model = fit(formula, mtcars, weights=weights)
    weighted, design = model.residuals.to_numpy() * weights_of(mtcars, weights), model.model_matrix().to_numpy()
    assert (np.abs(weighted @ design) <= 1e-12 * np.linalg.norm(weighted) * np.linalg.norm(design, axis=0)).all()


@pytest.mark.parametrize("formula", FORMULAS)
def test_regression_over_total_is_r_squared(mtcars, formula, weights):
    model = fit(formula, mtcars, weights=weights)
    table = model.sums_of_squares()
    assert table["Sum Sq"]["Regression"] / table["Sum Sq"]["Total"] == pytest.approx(model.summary().r_squared)
    assert table["Mean Sq"]["Residuals"] == pytest.approx(model.sigma**2)


def test_closed_forms_of_simple_regression(solver, classics):
    model, x, y = fit("dist ~ speed", classics["cars"]), classics["cars"].speed, classics["cars"].dist
    sxx = ((x - x.mean()) ** 2).sum()
    slope = ((x - x.mean()) * y).sum() / sxx
    covariance = [[1 / 50 + x.mean() ** 2 / sxx, -x.mean() / sxx], [-x.mean() / sxx, 1 / sxx]]
    assert np.allclose(model.coefficients, [y.mean() - slope * x.mean(), slope], rtol=1e-13)
    assert np.allclose(model.vcov(), model.sigma**2 * np.array(covariance), rtol=1e-12)
    assert np.allclose(model.hatvalues(), 1 / 50 + (x - x.mean()) ** 2 / sxx, rtol=1e-12)
    assert model.summary().r_squared == pytest.approx(x.corr(y) ** 2, rel=1e-13)


@pytest.mark.parametrize("terms", ["wt", ["factor(cyl)", "hp"]])
def test_adjusted_columns_give_the_full_models_coefficients(solver, mtcars, terms, weights):
    model = fit("mpg ~ wt + factor(cyl) + hp + qsec + I(wt + qsec)", mtcars, weights=weights)
    adjusted = model.adjusted(terms)
    small = fit("mpg ~ 0 + .", adjusted, weights=weights_of(mtcars, weights))
    assert np.allclose(small.coefficients, model.coefficients[adjusted.columns[:-1]], rtol=1e-10)
    assert np.allclose(small.residuals, model.residuals, atol=1e-10)


def test_deletion_diagnostics_match_a_refit(solver, mtcars, weights):
    model = fit("mpg ~ wt + factor(gear) * hp", mtcars, weights=weights)
    row, root = mtcars.iloc[[16]], np.sqrt(weights_of(mtcars, weights)[16])
    without = model.update(subset="-17")
    miss = (row.mpg - without.predict(row)).item() * root
    assert np.allclose(model.dfbeta().iloc[16], model.coefficients - without.coefficients, rtol=1e-8, atol=1e-11)
    assert model.rstandard(type="predictive").iloc[16] == pytest.approx(miss)
    assert model.rstudent().iloc[16] == pytest.approx(model.rstandard(type="response").iloc[16] / without.sigma)
    assert model.covratio().iloc[16] == pytest.approx(np.linalg.det(without.vcov()) / np.linalg.det(model.vcov()))


SIGMA, DRAWS = 2.0, 1500


def simulate(x, seed, draws=DRAWS):
    noise = np.random.default_rng(seed).normal(scale=SIGMA, size=(len(x), draws))
    return fit("y ~ x", {"x": x, "y": 1 + 3 * x[:, None] + noise})


@pytest.fixture(scope="module")
def simulated():
    return simulate(np.array([0, 1, 2, 3, 4, 5, 7, 15.0]), seed=0)


def test_sigma_squared_is_unbiased(simulated):
    standard_error = SIGMA**2 * np.sqrt(2 / 6 / DRAWS)
    assert abs((simulated.sigma**2).mean() - SIGMA**2) < 3 * standard_error


def test_variances_of_fitted_values_and_residuals(simulated):
    design = simulated.model_matrix().to_numpy()
    projection, slack = design @ np.linalg.pinv(design), 4 * SIGMA**2 * np.sqrt(2 / DRAWS)
    assert np.allclose(np.cov(simulated.fitted_values), SIGMA**2 * projection, atol=slack)
    assert np.allclose(np.cov(simulated.residuals), SIGMA**2 * (np.eye(8) - projection), atol=slack)
    scaled = np.array([model.rstandard(type="response") for model in simulated.values()])
    assert np.allclose(scaled.var(axis=0), SIGMA**2, atol=slack)


def test_intervals_cover_as_often_as_they_say(simulated):
    new = pd.DataFrame({"x": [10.0]})
    future = 31 + np.random.default_rng(1).normal(scale=SIGMA, size=DRAWS)
    slopes = np.array([model.confint(0.9).to_numpy()[1] for model in simulated.values()])
    bands = np.array([model.predict(new, "prediction", 0.9).to_numpy()[0, 1:] for model in simulated.values()])
    for limits, truth in ((slopes, 3), (bands, future)):
        assert abs(((limits[:, 0] < truth) & (truth < limits[:, 1])).mean() - 0.9) < 3 * np.sqrt(0.09 / DRAWS)


def test_four_times_the_rows_halve_the_error():
    x = np.linspace(0, 1, 20)
    few, many = (simulate(np.tile(x, copies), seed=copies, draws=800).coefficients.loc["x"].std() for copies in (1, 4))
    assert few / many == pytest.approx(2, rel=0.11)
