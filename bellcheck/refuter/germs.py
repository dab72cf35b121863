"""Rational functions of n, ordered as n grows without bound. Limits in them are exact."""

from __future__ import annotations

from dataclasses import dataclass
from functools import total_ordering
from typing import Any

from flint import arb, fmpq, fmpq_poly

from bellcheck.refuter.limits import NeedsFloats, PastLimit

_HIGHEST_DEGREE = 300


@total_ordering
@dataclass(frozen=True, slots=True, eq=False)
class Germ:
    """In lowest terms, with a monic denominator. A constant is an `fmpq` instead."""

    top: fmpq_poly
    bottom: fmpq_poly

    def __add__(self, other: Any) -> Any:
        if (pair := _parts(other)) is None:
            return other if type(other) is arb else NotImplemented
        return _lowest(self.top * pair[1] + pair[0] * self.bottom, self.bottom * pair[1])

    def __mul__(self, other: Any) -> Any:
        if (pair := _parts(other)) is None:
            return other if type(other) is arb else NotImplemented
        return _lowest(self.top * pair[0], self.bottom * pair[1])

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> Germ:
        return Germ(-self.top, self.bottom)

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __rtruediv__(self, other: Any) -> Any:
        return _lowest(self.bottom, self.top) * other

    def __pow__(self, exponent: int) -> Any:
        if exponent > _HIGHEST_DEGREE:
            raise PastLimit("the degree of a rational function")
        return _lowest(self.top**exponent, self.bottom**exponent)

    def __eq__(self, other: Any) -> bool:
        return type(other) is Germ and (self.top, self.bottom) == (other.top, other.bottom)

    def __lt__(self, other: Any) -> bool:
        gap = self - other
        return bool((gap.top.leading_coefficient() if type(gap) is Germ else gap) < 0)

    def __float__(self) -> float:
        """The leading coefficient, which is only good for choosing a pivot."""
        return float(self.top.leading_coefficient())

    def limit(self) -> fmpq | None:
        excess = self.top.degree() - self.bottom.degree()
        return None if excess > 0 else fmpq(0) if excess else self.top.leading_coefficient()


def _parts(x: Any) -> tuple[fmpq_poly, fmpq_poly] | None:
    if type(x) is arb and x.is_finite():
        raise NeedsFloats("a limit with irrational terms has no exact value here")
    if type(x) is Germ:
        return x.top, x.bottom
    return (fmpq_poly([x]), fmpq_poly([1])) if isinstance(x, fmpq | int) else None


def _lowest(top: fmpq_poly, bottom: fmpq_poly) -> Germ | fmpq:
    common = top.gcd(bottom) * bottom.leading_coefficient()
    top, bottom = top // common, bottom // common
    degree = max(top.degree(), bottom.degree())
    if degree > _HIGHEST_DEGREE:
        raise PastLimit("the degree of a rational function")
    return Germ(top, bottom) if degree > 0 else top[0]


GROWING = Germ(fmpq_poly([0, 1]), fmpq_poly([1]))
