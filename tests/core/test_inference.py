import math

import pytest

from regress.core.inference import t_quantile


@pytest.mark.parametrize("level", [1e-8, 0.5, 0.95, 0.999])
def test_t_quantiles_match_their_closed_forms(level):
    assert t_quantile(level, 1) == pytest.approx(math.tan(math.pi * level / 2), rel=1e-12, abs=0)
    assert t_quantile(level, 2) == pytest.approx(level * math.sqrt(2 / (1 - level**2)), rel=1e-12, abs=0)


def test_a_billion_degrees_of_freedom_are_all_but_normal():
    assert t_quantile(0.95, 10**9) == pytest.approx(1.959963984540054 + 2.37227e-9, rel=1e-11)
