"""Numbers as they are printed, with how far rounding could have moved them."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from bellcheck.language import build
from bellcheck.language.terms import Term, as_term

_LARGEST_BITS = 20_000
_LARGEST_EXPONENT = 200
_LONGEST_NUMERAL = 40


class NotArithmetic(Exception):
    """It has no value as numbers, or none that is linear in its unknowns."""


@dataclass(frozen=True, eq=False)
class Rounded:
    """With `irrational`, that term is the number and `value` is only near it."""

    value: Fraction
    slack: Fraction = Fraction(0)
    irrational: Term | None = None

    @property
    def term(self) -> Term:
        return as_term(self.value) if self.irrational is None else self.irrational

    def __add__(self, other: Rounded) -> Rounded:
        exact = None if self.irrational is other.irrational is None else self.term + other.term
        return Rounded(self.value + other.value, _short(self.slack + other.slack), exact)

    def __mul__(self, other: Rounded) -> Rounded:
        value = self.value * other.value
        if value.numerator.bit_length() + value.denominator.bit_length() > _LARGEST_BITS:
            raise NotArithmetic
        slack = abs(self.value) * other.slack + self.slack * (abs(other.value) + other.slack)
        exact = None if self.irrational is other.irrational is None else self.term * other.term
        return Rounded(value, _short(slack), exact)

    def inverse(self) -> Rounded:
        if abs(self.value) <= self.slack:
            raise NotArithmetic
        slack = 1 / (abs(self.value) - self.slack) - 1 / abs(self.value)
        exact = None if self.irrational is None else 1 / self.term
        return Rounded(1 / self.value, _short(slack), exact)

    def whole(self) -> int:
        if self.irrational is not None or self.value.denominator != 1:
            raise NotArithmetic
        if abs(self.value) > _LARGEST_EXPONENT:
            raise NotArithmetic
        return int(self.value)


NIL, UNIT, MINUS = (Rounded(Fraction(n)) for n in (0, 1, -1))


def _short(slack: Fraction) -> Fraction:
    """A slack is only an estimate, and its digits would double at each product."""
    return slack if slack.denominator.bit_length() < 128 else Fraction(_approximately(slack))


def _approximately(value: Fraction) -> float:
    try:
        return float(value)
    except OverflowError:
        raise NotArithmetic from None


def last_place(text: str) -> Fraction:
    return Fraction(1, 10 ** len(text.partition(".")[2]))


def numeral(text: str) -> Rounded:
    if len(text) >= _LONGEST_NUMERAL:
        raise NotArithmetic
    # 0.99, 0.25 and 0.01 are discounts, chances and rates, which nobody has rounded.
    exact = "." not in text or re.fullmatch(r"0?\.(0*\d|[279]5|9{2,})", text)
    return Rounded(Fraction(text), Fraction(0) if exact else last_place(text) / 2)


def _monotone(x: Rounded, near: Callable[[float], float], exact: Term) -> Rounded:
    try:
        low, middle, high = (near(_approximately(x.value + k * x.slack)) for k in (-1, 0, 1))
        return Rounded(Fraction(middle), Fraction(max(high - middle, middle - low)), exact)
    except (ValueError, OverflowError):
        raise NotArithmetic from None


def log(x: Rounded) -> Rounded:
    return NIL if x.value == 1 and not x.slack else _monotone(x, math.log, build.log(x.term))


def exp(x: Rounded) -> Rounded:
    return UNIT if x.value == 0 and not x.slack else _monotone(x, math.exp, build.exp(x.term))


def sqrt(x: Rounded) -> Rounded:
    near = _monotone(x, math.sqrt, build.sqrt(x.term))
    root = Fraction(math.isqrt(x.value.numerator), math.isqrt(x.value.denominator))
    return Rounded(root, near.slack) if root**2 == x.value and x.irrational is None else near


def power(base: Rounded, exponent: Rounded) -> Rounded:
    if exponent.irrational is not None or exponent.value.denominator != 1:
        return exp(exponent * log(base))
    count, total = exponent.whole(), UNIT
    factor = base if count >= 0 else base.inverse()
    for _ in range(abs(count)):
        total *= factor
    return total
