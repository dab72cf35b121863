"""The two arithmetics that the evaluator runs on: floats to search, exact numbers to decide."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any, cast

import numpy as np
from flint import fmpq, fmpq_mat

from bellcheck.refuter import scalars
from bellcheck.refuter.tensors import Array

# Floats closer than this, relative to their size, count as tied.
TOLERANCE = 1e-9
LOOSE_TOLERANCE = 1e-6
# Stacks of this many matrices, up to this size, are inverted faster without LAPACK.
_FEWEST_SWEPT, _LARGEST_SWEPT = 64, 8


@dataclass(frozen=True, eq=False)
class Arithmetic:
    """Elementwise operations beyond + and ×, each of which spreads undefinedness."""

    exact: bool
    dtype: Any
    undefined: Any
    number: Callable[[Fraction | int], Any]
    power: Callable[[Array, Array], Array]
    log: Callable[[Array], Array]
    exp: Callable[[Array], Array]
    maximum: np.ufunc
    # The sign of left − right, as `scalars.sign` gives it.
    order: Callable[[Array, Array], Array]
    # Whether that sign is not negative.
    at_least: Callable[[Array, Array], Array]
    to_float: Callable[[Array], Array]
    # Stacks of systems, the matrices in the last two axes.
    solve: Callable[[Array, Array], Array]
    # Whether a sum, limit or fixed point may be approximated with no bound on the error.
    approximate: bool = False

    def array(self, value: Fraction | int) -> Array:
        return np.array([self.number(value)], self.dtype)

    def identity(self, size: int) -> Array:
        return _identity(self, size)


@lru_cache(maxsize=32)
def _identity(arithmetic: Arithmetic, size: int) -> Array:
    matrix: Array = np.where(np.eye(size, dtype=bool), arithmetic.array(1), arithmetic.array(0))
    matrix.flags.writeable = False
    return matrix


def _finite(values: Array) -> Array:
    """The values, which must be new, with NaN for each infinity."""
    np.copyto(values, np.nan, where=np.isinf(values))
    return values


def _float(value: Fraction | int) -> float:
    try:
        return float(value)
    except OverflowError:
        return np.nan


def _float_power(base: Array, exponent: Array) -> Array:
    # NumPy has nan ** 0 == 1 ** nan == 1.
    return _finite(base**exponent + 0 * (base + exponent))


def _float_order(left: Array, right: Array, tolerance: float = TOLERANCE) -> Array:
    gap = _finite(left - right)
    signs = np.sign(gap)
    near = np.abs(gap) <= tolerance * (np.abs(left) + np.abs(right) + 0.1)
    np.copyto(signs, scalars.NEAR, where=near & (gap != 0))
    return signs


def _float_at_least(left: Array, right: Array, tolerance: float = TOLERANCE) -> Array:
    return left - right >= -tolerance * (np.abs(left) + np.abs(right) + 0.1)


def _float_solve(matrix: Array, right: Array) -> Array:
    size = matrix.shape[-1]
    swept = size <= _LARGEST_SWEPT and matrix.size >= _FEWEST_SWEPT * size**2
    if swept and _is_dominant(matrix):
        inverse = _swept_inverse(matrix)
        product = np.einsum("...ij,...jk->...ik", inverse, right)
    else:
        inverse = _inverse(matrix)
        product = inverse @ right
    # Rounding makes a singular matrix regular, with a huge inverse.
    regular = np.abs(inverse).max(axis=(-2, -1), keepdims=True) <= 1e8
    return product if regular.all() else np.where(regular, product, np.nan)


def _is_dominant(matrix: Array) -> bool:
    """Whether no row outweighs its diagonal entry, as in I − γP. Then no pivoting is needed."""
    sizes = np.abs(matrix)
    return not (sizes.sum(-1) > (2 + TOLERANCE) * sizes.diagonal(0, -2, -1)).any()


def _swept_inverse(matrix: Array) -> Array:
    """Gauss-Jordan elimination on the whole stack at once. LAPACK takes one matrix at a time."""
    entries = matrix.T.copy()
    with np.errstate(all="ignore"):
        for at in range(len(entries)):
            pivot, column = _finite(entries[at, at].copy()), entries[:, at].copy()
            entries[:, at], entries[at, at] = 0, 1
            row = entries[at] / pivot
            entries -= column[:, None] * row
            entries[at] = row
    return entries.T


def _inverse(matrix: Array) -> Array:
    identity = np.eye(matrix.shape[-1])
    bad = ~np.isfinite(matrix).all(axis=(-2, -1), keepdims=True)
    matrix = np.where(bad, identity, matrix)
    try:
        inverse = np.linalg.inv(matrix)
    except np.linalg.LinAlgError:
        bad |= (np.linalg.det(matrix) == 0)[..., None, None]
        inverse = np.linalg.inv(np.where(bad, identity, matrix))
    return np.where(bad, np.nan, inverse)


def _exact_solve(matrix: Array, right: Array) -> Array:
    stack = np.broadcast_shapes(matrix.shape[:-2], right.shape[:-2])
    matrix = np.broadcast_to(matrix, stack + matrix.shape[-2:])
    right = np.broadcast_to(right, stack + right.shape[-2:])
    result = np.full(right.shape, scalars.UNDEFINED, object)
    for at in np.ndindex(stack):
        rows, columns = matrix[at].tolist(), right[at].tolist()
        try:
            result[at] = fmpq_mat(rows).solve(fmpq_mat(columns)).tolist()
        except ZeroDivisionError:
            continue
        except TypeError:  # FLINT takes rationals only.
            result[at] = scalars.solve(rows, columns) or scalars.UNDEFINED
    return result


def _floats_of(function: Callable[[Any], float]) -> Callable[[Array], Array]:
    each = np.frompyfunc(function, 1, 1)
    return lambda values: each(values).astype(float)


_signs = _floats_of(scalars.sign)

FLOATS = Arithmetic(
    exact=False,
    dtype=float,
    undefined=np.nan,
    number=_float,
    power=_float_power,
    log=lambda values: _finite(np.log(values)),
    exp=lambda values: _finite(np.exp(values)),
    maximum=np.maximum,
    order=_float_order,
    at_least=_float_at_least,
    to_float=lambda values: values,
    solve=_float_solve,
)
APPROXIMATE = replace(
    FLOATS,
    approximate=True,
    order=partial(_float_order, tolerance=LOOSE_TOLERANCE),
    at_least=partial(_float_at_least, tolerance=LOOSE_TOLERANCE),
)
EXACT = Arithmetic(
    exact=True,
    dtype=object,
    undefined=scalars.UNDEFINED,
    number=lambda value: fmpq(value.numerator, value.denominator),
    power=np.frompyfunc(scalars.power, 2, 1),
    log=np.frompyfunc(scalars.log, 1, 1),
    exp=np.frompyfunc(scalars.exp, 1, 1),
    maximum=cast(np.ufunc, np.frompyfunc(scalars.maximum, 2, 1)),
    order=lambda left, right: _signs(left - right),
    at_least=lambda left, right: _signs(left - right) >= 0,
    to_float=_floats_of(scalars.to_float),
    solve=_exact_solve,
)
_rounded: Callable[[Array], Array] = np.frompyfunc(scalars.rounded, 1, 1)
# Rationals stand in for logs and exponentials, so that a sum of them still has a recurrence.
ROUNDED = replace(
    EXACT,
    power=lambda base, exponent: _rounded(EXACT.power(base, exponent)),
    log=lambda values: _rounded(EXACT.log(values)),
    exp=lambda values: _rounded(EXACT.exp(values)),
    order=lambda left, right: np.where(
        (signs := _float_order(EXACT.to_float(left), EXACT.to_float(right))) == scalars.NEAR,
        0,
        signs,
    ),
    at_least=lambda left, right: _float_at_least(EXACT.to_float(left), EXACT.to_float(right)),
)
# What to turn to when an arithmetic has no value for a term.
ROUGHER = {FLOATS: APPROXIMATE, EXACT: ROUNDED, ROUNDED: APPROXIMATE}
