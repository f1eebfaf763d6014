import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

from regress.core.studentized_range import quantile, upper_tail


@pytest.mark.parametrize("df", [1, 2, 7, 100, 10**4, 10**7])
def test_two_means_give_the_t_distribution(df):
    q = np.array([0, 0.01, 0.5, 2, 4, 8, np.inf, np.nan])
    assert_allclose(upper_tail(q, 2, df), 2 * special.stdtr(df, -q / np.sqrt(2)), rtol=1e-9)


@pytest.mark.parametrize(("means", "df"), [(3, 1), (3, 30), (10, 5), (200, 2), (200, 5000), (2000, 50)])
def test_against_adaptive_quadrature(means, df):
    q = np.array([1, 4, 5.5, 7.3])
    assert_allclose(upper_tail(q, means, df), stats.studentized_range.sf(q, means, df), atol=1e-8)


@pytest.mark.parametrize("level", [1e-6, 0.5, 0.95, 1 - 1e-9])
@pytest.mark.parametrize(("means", "df"), [(2, 5), (3, 1), (6, 48), (200, 10**6)])
def test_the_quantile_inverts_the_tail(level, means, df):
    assert_allclose(upper_tail(np.array([quantile(level, means, df)]), means, df), 1 - level, rtol=1e-8)
