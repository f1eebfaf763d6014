import numpy as np
import pytest

from regress.core.arithmetic import cholesky, inverse, products, row_norms


@pytest.mark.parametrize("shape", [(1, 5000), (2, 4096), (7, 10_001), (30, 5000), (3, 0)])
def test_products(shape):
    vectors = np.random.default_rng(0).integers(-9, 10, shape)
    assert np.array_equal(products(vectors * 1.0), vectors @ vectors.T)


@pytest.mark.parametrize("size", [1, 64, 65, 301])
def test_cholesky_and_inverse(size):
    root = np.random.default_rng(size).normal(size=(size, 2 * size))
    r = cholesky(root @ root.T)
    assert np.allclose(r.T @ r, root @ root.T)
    assert np.allclose(inverse(r) @ r, np.eye(size))
    assert not np.tril(inverse(r), -1).any()
    assert cholesky(-root @ root.T) is None


@pytest.mark.parametrize("scale", [1e-300, 1, 1e300])
@pytest.mark.parametrize("columns", [4, 2500])
def test_norms_do_not_overflow(scale, columns):
    assert row_norms(np.full((2, columns), -scale)) == pytest.approx(scale * columns**0.5, rel=1e-13, abs=0)
