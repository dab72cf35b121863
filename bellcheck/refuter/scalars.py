"""Exact scalars: FLINT rationals, Arb enclosures, and dual numbers over either.

Sums and products are Python's operators. An undefined value is Arb's NaN, which they spread.
"""

from __future__ import annotations

from dataclasses import dataclass
from math import isfinite, nan
from typing import Any, TypeAlias

from flint import arb, fmpq

from bellcheck.refuter.limits import LARGEST_NUMBER_BITS, NeedsFloats, PastLimit

Scalar: TypeAlias = Any

PRECISION = 256
UNDEFINED = arb("nan")
NOUGHT, UNITY = fmpq(0), fmpq(1)
# The sign of a number that cannot be told from zero.
NEAR = 0.5
WIDEST_TIE = 1e-25


# Never changed, but not frozen: that would double the cost of making one.
@dataclass(slots=True, eq=False)
class Dual:
    """value + slope · ε. The parts may be duals of a lower `depth`, for nested derivatives."""

    value: Scalar
    slope: Scalar
    depth: int

    def __add__(self, other: Scalar) -> Dual:
        if type(other) is not Dual or other.depth < self.depth:
            return Dual(self.value + other, self.slope, self.depth)
        if other.depth > self.depth:
            return other + self
        return Dual(self.value + other.value, self.slope + other.slope, self.depth)

    def __mul__(self, other: Scalar) -> Dual:
        if type(other) is not Dual or other.depth < self.depth:
            return Dual(self.value * other, self.slope * other, self.depth)
        if other.depth > self.depth:
            return other * self
        slope = self.value * other.slope + self.slope * other.value
        return Dual(self.value * other.value, slope, self.depth)

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> Dual:
        return Dual(-self.value, -self.slope, self.depth)

    def __sub__(self, other: Scalar) -> Scalar:
        return self + -other

    def __rsub__(self, other: Scalar) -> Scalar:
        return -self + other


def depth_of(x: Scalar) -> int:
    return x.depth if type(x) is Dual else 0


def split(x: Scalar, depth: int) -> tuple[Scalar, Scalar]:
    return (x.value, x.slope) if type(x) is Dual and x.depth == depth else (x, NOUGHT)


def plain(x: Scalar) -> Scalar:
    while type(x) is Dual:
        x = x.value
    return x


def is_undefined(x: Scalar) -> bool:
    x = plain(x)
    return type(x) is arb and not x.is_finite()


def is_rational(x: Scalar) -> bool:
    return is_rational(x.value) and is_rational(x.slope) if type(x) is Dual else type(x) is fmpq


def to_float(x: Scalar) -> float:
    try:
        return nan if is_undefined(x) else float(plain(x))
    except OverflowError:
        return nan


def rounded(x: Scalar) -> Scalar:
    """The rational of the nearest float, in place of each enclosure."""
    if type(x) is Dual:
        return Dual(rounded(x.value), rounded(x.slope), x.depth)
    if type(x) is not arb:
        return x
    return fmpq(*float(x).as_integer_ratio()) if isfinite(float(x)) else UNDEFINED


def slope_of(x: Scalar, depth: int) -> Scalar:
    value, slope = split(x, depth)
    return UNDEFINED if is_undefined(value) else slope


def sign(x: Scalar) -> float:
    """−1, 0, 1, NEAR for a narrow enclosure of zero, and NaN where there is no telling."""
    if type(x) is Dual:
        level = sign(x.value)
        if level in (0, NEAR):
            # A value that crosses zero has no one sign around the point.
            moving = sign(x.slope)
            return max(level, moving) if moving in (0, NEAR) else nan
        return level
    if x > 0:
        return 1.0
    if x < 0:
        return -1.0
    if type(x) is fmpq or x.is_zero():
        return 0.0
    return NEAR if x.is_finite() and x.rad() < WIDEST_TIE else nan


def reciprocal(x: Scalar) -> Scalar:
    if type(x) is Dual:
        inverse = reciprocal(x.value)
        return Dual(inverse, -x.slope * inverse * inverse, x.depth)
    return 1 / x if x > 0 or x < 0 else UNDEFINED


def _enclosed(x: Scalar) -> arb:
    if not isinstance(x, fmpq | arb):
        raise NeedsFloats("a limit with logs or roots has no exact value here")
    return arb(x)


def log(x: Scalar) -> Scalar:
    if type(x) is Dual:
        return Dual(log(x.value), x.slope * reciprocal(x.value), x.depth)
    if not x > 0:
        return UNDEFINED
    return NOUGHT if x == 1 else _enclosed(x).log()


def exp(x: Scalar) -> Scalar:
    if type(x) is Dual:
        value = exp(x.value)
        return Dual(value, value * x.slope, x.depth)
    if abs(_enclosed(x)) > LARGEST_NUMBER_BITS:
        raise PastLimit("the size of a number")
    return UNITY if x == 0 else arb(x).exp()


def weight(x: Scalar) -> int:
    """How many times a small rational a number like this one costs to keep and work with."""
    if type(x) is Dual:
        return 4 * weight(x.value)
    return 1 + x.height_bits() // 400 if type(x) is fmpq else 1


def check_size(x: Scalar, times: Any = 1) -> None:
    x = plain(x)
    bits = x.height_bits() - 1 if type(x) is fmpq else 1
    if bits * times > LARGEST_NUMBER_BITS:
        raise PastLimit("the size of a number")


def power(base: Scalar, exponent: Scalar) -> Scalar:
    if is_undefined(base) or is_undefined(exponent):
        return UNDEFINED
    if type(exponent) is not fmpq:
        if sign(base) == 0 and sign(exponent) == 1:
            return NOUGHT
        return exp(exponent * log(base))
    if exponent == 0:
        return UNITY
    if type(base) is Dual:
        slope = exponent * power(base.value, exponent - 1) * base.slope
        return Dual(power(base.value, exponent), slope, base.depth)
    if exponent < 0:
        return reciprocal(power(base, -exponent))
    check_size(base, exponent)
    if exponent.q == 1:
        if type(base) is fmpq and base.height_bits() <= 1:
            return base if exponent.p % 2 else base * base
        return base ** int(exponent.p)
    return _root(base, exponent)


def _root(base: Scalar, exponent: fmpq) -> Scalar:
    if base == 0:
        return NOUGHT
    if type(base) is fmpq and base > 0 and exponent.q <= base.height_bits():
        degree = int(exponent.q)
        root = fmpq(base.p.root(degree), base.q.root(degree))
        if root**degree == base:
            return root ** int(exponent.p)
    return exp(exponent * log(base))


def maximum(x: Scalar, y: Scalar) -> Scalar:
    if type(x) is fmpq and type(y) is fmpq:
        return x if x >= y else y
    depth = max(depth_of(x), depth_of(y))
    if not depth:
        if is_undefined(x) or is_undefined(y):
            return UNDEFINED
        return x if x >= y else y if y >= x else arb(x).max(arb(y))
    order = sign(x - y)
    if order in (-1, 0, 1):
        return y if order < 0 else x
    return Dual(maximum(split(x, depth)[0], split(y, depth)[0]), UNDEFINED, depth)


def ball(radius: Scalar) -> Scalar:
    """An enclosure of every number no larger than `radius`. It has no known derivative."""
    if type(radius) is Dual:
        return NOUGHT if sign(radius) == 0 else Dual(ball(radius.value), UNDEFINED, radius.depth)
    if radius == 0:
        return NOUGHT
    return UNDEFINED if is_undefined(radius) else arb(0, _enclosed(radius).abs_upper())


def solve(matrix: list[list[Scalar]], right: list[list[Scalar]]) -> list[list[Scalar]] | None:
    """Gauss-Jordan elimination over any scalars; None unless the matrix is surely regular."""
    count = len(matrix)
    rows = [left + rest for left, rest in zip(matrix, right, strict=True)]
    for column in range(count):
        usable = [i for i in range(column, count) if sign(plain(rows[i][column])) in (-1, 1)]
        if not usable:
            return None
        best = max(usable, key=lambda i: abs(to_float(rows[i][column])))
        rows[column], rows[best] = rows[best], rows[column]
        scale = reciprocal(rows[column][column])
        pivot = rows[column] = [entry * scale for entry in rows[column]]
        for i, row in enumerate(rows):
            if i != column:
                rows[i] = [x - row[column] * y for x, y in zip(row, pivot, strict=True)]
    return [row[count:] for row in rows]
