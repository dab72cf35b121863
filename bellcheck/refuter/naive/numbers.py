"""Fractions, and polynomials in infinitesimals for derivatives."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from decimal import Context, Decimal
from fractions import Fraction
from math import factorial
from typing import Any, TypeAlias

Number: TypeAlias = Any
# An infinitesimal is (family, index). The product of two of one family is zero.
Monomial: TypeAlias = frozenset[tuple[int, Hashable]]

_DIGITS = Context(prec=80)
_CONSTANT: Monomial = frozenset()


class Undefined(Exception):
    """The term has no value on this instance."""


class Jet:
    def __init__(self, terms: dict[Monomial, Fraction]) -> None:
        self.terms = terms

    def __add__(self, other: Number) -> Number:
        total = dict(self.terms)
        for monomial, value in terms_of(other).items():
            total[monomial] = total.get(monomial, 0) + value
        return from_terms(total)

    def __mul__(self, other: Number) -> Number:
        total: dict[Monomial, Fraction] = {}
        for left, x in self.terms.items():
            for right, y in terms_of(other).items():
                both = left | right
                if len({family for family, _ in both}) == len(left) + len(right):
                    total[both] = total.get(both, 0) + x * y
        return from_terms(total)

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> Number:
        return self * -1

    def __sub__(self, other: Number) -> Number:
        return self + -other

    def __rsub__(self, other: Number) -> Number:
        return -self + other


def terms_of(x: Number) -> dict[Monomial, Fraction]:
    return x.terms if isinstance(x, Jet) else {_CONSTANT: Fraction(x)}


def cost(x: Number) -> int:
    """The work of one operation on numbers like `x`, where a small fraction takes one."""
    if isinstance(x, Jet):
        return 5 * sum(map(cost, x.terms.values()))
    bits: int = x.numerator.bit_length() + x.denominator.bit_length()
    return 1 + bits // 500 + (bits // 1500) ** 2


def from_terms(terms: dict[Monomial, Fraction]) -> Number:
    kept = {monomial: value for monomial, value in terms.items() if value}
    return Jet(kept) if any(kept) else kept.get(_CONSTANT, Fraction(0))


def standard(x: Number) -> Fraction:
    return x.terms.get(_CONSTANT, Fraction(0)) if isinstance(x, Jet) else x


def infinitesimal(family: int, index: Hashable = 0) -> Jet:
    return Jet({frozenset([(family, index)]): Fraction(1)})


def coefficients(x: Number, family: int) -> dict[Hashable, Number]:
    """The coefficient of each infinitesimal of a family; under None, the rest."""
    groups: dict[Hashable, dict[Monomial, Fraction]] = {}
    for monomial, value in terms_of(x).items():
        index = next((index for own, index in monomial if own == family), None)
        groups.setdefault(index, {})[monomial - {(family, index)}] = value
    return {index: from_terms(terms) for index, terms in groups.items()}


def _taylor(x: Number, derivative: Callable[[int], Fraction]) -> Number:
    total, small, order = derivative(0), x - standard(x), 1
    term = small
    while isinstance(term, Jet):
        total = total + term * (derivative(order) / factorial(order))
        term, order = term * small, order + 1
    return total


def rounded(x: Fraction) -> Decimal:
    return _DIGITS.divide(Decimal(x.numerator), Decimal(x.denominator))


def inverse(x: Number) -> Number:
    at = Fraction(standard(x))
    if at == 0:
        raise Undefined
    return _taylor(x, lambda n: (-1) ** n * factorial(n) / at ** (n + 1))


def log(x: Number) -> Number:
    at = Fraction(standard(x))
    if at <= 0:
        raise Undefined
    value = Fraction(_DIGITS.ln(rounded(at)))
    return _taylor(x, lambda n: -((-1) ** n) * factorial(n - 1) / at**n if n else value)


def exp(x: Number) -> Number:
    value = Fraction(_DIGITS.exp(rounded(Fraction(standard(x)))))
    return _taylor(x, lambda _: value)


def whole_power(x: Number, n: int) -> Number:
    if n < 0:
        return whole_power(inverse(x), -n)
    if not isinstance(x, Jet):
        return Fraction(x) ** n
    return whole_power(x * x, n // 2) * (x if n % 2 else 1) if n else Fraction(1)
