from functools import partial

import numpy as np
import pytest

from regress.core.quantiles import order_statistics, quartiles

SHAPES = {
    "normal": lambda rng, n: rng.normal(size=n),
    "sorted": lambda rng, n: np.sort(rng.normal(size=n)),
    "tied": lambda rng, n: rng.integers(0, 3, n) * 1.0,
    "constant": lambda rng, n: np.zeros(n),
    "in step with the sample": lambda rng, n: rng.random(n) + 100.0 * (np.arange(n) % (int(n ** (1 / 3)) | 1) == 0),
}


@pytest.mark.parametrize("count", [1, 2, 7, 1000, 100_003])
@pytest.mark.parametrize("shape", SHAPES)
def test_quartiles_are_exact(shape, count):
    values = SHAPES[shape](np.random.default_rng(count), count)
    before = values.copy()
    found = quartiles(count, partial(order_statistics, values))
    assert found == pytest.approx(np.quantile(values, [0, 0.25, 0.5, 0.75, 1]), rel=1e-14)
    assert np.array_equal(values, before)
