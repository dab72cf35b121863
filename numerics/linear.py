"""Exact linear algebra: FLINT behind arrays of `Fraction`."""

from __future__ import annotations

import numbers
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq, fmpq_mat, fmpz_mat

from .rationals import Array, ModelError


class SingularError(ModelError):
    """A linear system with no solution, or with many."""


class _LowestTerms(NamedTuple):
    """`Fraction` copies a Rational's terms as they are, which spares it a second, slow gcd."""

    numerator: int
    denominator: int


numbers.Rational.register(_LowestTerms)


def to_flint(array: Array) -> fmpq_mat:
    """A matrix; a vector becomes a column."""
    entries = [fmpq(*x.as_integer_ratio()) for x in array.flat]
    return fmpq_mat(len(array), array.shape[1] if array.ndim == 2 else 1, entries)


def integer_matrix(array: Array) -> fmpz_mat:
    """Copying entries costs half as much as a solve, so a sparse matrix skips its zeros."""
    if np.count_nonzero(array) > array.size // 2:
        return fmpz_mat(array.tolist())
    matrix, (rows, columns) = fmpz_mat(*array.shape), np.nonzero(array)
    for i, j, entry in zip(
        rows.tolist(), columns.tolist(), array[rows, columns].tolist(), strict=True
    ):
        matrix[i, j] = entry
    return matrix


def from_flint(matrix: fmpq_mat, *shape: int) -> Array:
    reduced: list[Any] = [_LowestTerms(int(x.p), int(x.q)) for x in matrix.entries()]
    return np.fromiter(map(Fraction, reduced), dtype=object, count=len(reduced)).reshape(shape)


def solve(matrix: Array, right: Array) -> Array:
    """The only x with matrix @ x = right, where `right` is a vector or a matrix."""
    if not len(matrix):
        return right.copy()
    try:
        return from_flint(to_flint(matrix).solve(to_flint(right)), *right.shape)
    except ZeroDivisionError:
        raise SingularError("the linear system has no unique solution") from None


def product(matrix: Array, right: Array) -> Array:
    return from_flint(to_flint(matrix) * to_flint(right), len(matrix), *right.shape[1:])
