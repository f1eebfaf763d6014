"""Arithmetic that keeps its digits: norms that cannot overflow, and products with no rounding in their leading bits."""

from __future__ import annotations

import numpy as np
from scipy.linalg import blas, lapack

from regress.arrays import Array

# numpy and scipy each bring a BLAS, whose threads spin for a while after a call and stall those of the other.
# At these sizes scipy's would start its threads, and the stall would cost more than the work, so numpy's is used.
_NUMPY_SIZES = range(65, 1500)
_MOST_NARROW, _RUN = 24, 1024


def norm(vector: Array) -> float:
    return float(blas.dnrm2(vector)) if len(vector) else 0.0


def row_norms(matrix: Array) -> Array:
    if matrix.size < 2000:
        return np.hypot.reduce(matrix, axis=1, initial=0.0)
    squares = np.einsum("ij,ij->i", matrix, matrix)
    if squares.min() > 1e-280 and squares.max() < 1e280:
        return np.sqrt(squares)
    scale = unit_scale(largest(matrix))
    scaled = matrix * scale[:, None]
    return np.sqrt(np.einsum("ij,ij->i", scaled, scaled)) / scale


def products(vectors: Array) -> Array:
    """V Vᵀ. For a few long vectors, BLAS's kernel for it is slow, and that for small general products is not."""
    count, length = vectors.shape
    if not 1 < count <= _MOST_NARROW or length < 4 * _RUN:
        return vectors @ vectors.T
    rest = vectors[:, (whole := length - length % _RUN) :]
    runs = vectors[:, :whole].reshape(count, -1, _RUN).transpose(1, 0, 2)
    # Leaving out the last row keeps numpy from seeing the symmetry, and so from choosing the slow kernel.
    result = np.empty((count, count))
    result[:-1] = (runs[:, :-1] @ runs.transpose(0, 2, 1)).sum(axis=0)
    result[-1, :-1], result[-1, -1] = result[:-1, -1], (runs[:, -1:] @ runs[:, -1, :, None]).sum()
    return result + rest @ rest.T


def largest(matrix: Array) -> Array:
    """The largest magnitude in each row, or in a vector."""
    return np.maximum(matrix.max(axis=-1, initial=0.0), -matrix.min(axis=-1, initial=0.0))


def unit_scale(magnitudes: Array) -> Array:
    """The powers of two that bring these magnitudes just under 1. Scaling by them is exact."""
    return np.ldexp(1.0, np.minimum(-np.frexp(magnitudes)[1], 1000))


def exact_bits(terms: int) -> int:
    """How many bits two sets of numbers may each have, for a sum of so many of their products to be exact."""
    return (52 - terms.bit_length()) // 2


def leading(values: Array, bound: Array | float, bits: int) -> Array:
    """`values`, each under the power of two `bound`, rounded to so many bits below it.

    With A = A₁ + A₂ and B = B₁ + B₂ split like this, BLAS computes A₁B₁ without error, and the rest of AB is
    2^bits times smaller, and so is its error (Ozaki, Ogita, Oishi and Rump, 2012). That adds about 7 digits.
    """
    shift = bound * (1.5 * 2.0 ** (52 - bits))
    rounded = values + shift
    rounded -= shift
    return rounded


def inverse(triangle: Array) -> Array:
    """The inverse of an upper triangular matrix."""
    if len(triangle) not in _NUMPY_SIZES:
        return lapack.dtrtri(triangle)[0] if triangle.size else triangle
    half, result = len(triangle) // 2, np.zeros(triangle.shape, order="F")
    result[:half, :half] = first = inverse(triangle[:half, :half])
    result[half:, half:] = second = inverse(triangle[half:, half:])
    result[:half, half:] = -(first @ triangle[:half, half:]) @ second
    return result


def cholesky(gram: Array) -> Array | None:
    """The upper triangular R with RᵀR = gram, if it is positive definite."""
    if len(gram) not in _NUMPY_SIZES:
        factor, failed = lapack.dpotrf(gram.T, clean=1)
        return None if failed else factor
    try:
        return np.linalg.cholesky(gram).T
    except np.linalg.LinAlgError:
        return None
