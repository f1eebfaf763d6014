"""Least squares in exact rational arithmetic, to judge the solvers by."""

import math
from fractions import Fraction

import numpy as np


def _integers(column):
    """Whole numbers, and the power of two that they are to be multiplied by."""
    mantissas, exponents = np.frexp(column)
    least = int(exponents[column != 0].min(initial=0))
    shifts = np.where(column != 0, exponents - least, 0).astype(object)
    return (mantissas * 2.0**53).astype(np.int64).astype(object) << shifts, Fraction(2) ** (least - 53)


def _gram(columns, weights):
    whole = [_integers(np.asarray(column, dtype=float)) for column in columns]
    w, w_unit = (1, 1) if weights is None else _integers(weights)
    gram = [[None] * len(whole) for _ in whole]
    for i, (a, a_unit) in enumerate(whole):
        weighted = a * w
        for j, (b, b_unit) in enumerate(whole[: i + 1]):
            gram[i][j] = gram[j][i] = weighted.dot(b) * a_unit * b_unit * w_unit
    return gram


def _root(square):
    """Safe for squares beyond the range of a float."""
    half = (square.numerator.bit_length() - square.denominator.bit_length()) // 2
    return math.ldexp(math.sqrt(square / Fraction(4) ** half), half)


def exact_fit(matrix, response, weights=None, tol=1e-7):
    """Estimates and standard errors (NaN where R's rule aliases a column), and sigma."""
    width = matrix.shape[1]
    swept = _gram([*matrix.T, response], weights)
    squares, kept = [swept[k][k] for k in range(width)], []
    for k in range(width):
        pivot = swept[k][k]
        if pivot == 0 or pivot < Fraction(tol) ** 2 * squares[k]:
            continue
        kept.append(k)
        row = swept[k][:]
        for i in range(width + 1):
            for j in range(width + 1):
                swept[i][j] -= row[i] * row[j] / pivot
        for i in range(width + 1):
            swept[i][k] = swept[k][i] = row[i] / pivot
        swept[k][k] = -1 / pivot
    variance = swept[width][width] / ((len(response) if weights is None else np.count_nonzero(weights)) - len(kept))
    estimates, errors = np.full((2, width), np.nan)
    estimates[kept] = [float(swept[k][width]) for k in kept]
    errors[kept] = [_root(-swept[k][k] * variance) for k in kept]
    return estimates, errors, _root(variance)


def digits(found, exact):
    """The fewest correct digits. The NaNs must be in the same places."""
    found, exact = np.atleast_1d(found), np.atleast_1d(exact)
    assert np.isnan(found).tolist() == np.isnan(exact).tolist()
    known = ~np.isnan(exact)
    errors = np.abs(found - exact)[known] / np.where(exact[known] == 0, 1, np.abs(exact[known]))
    return -math.log10(max(errors.max(initial=0), 1e-16))
