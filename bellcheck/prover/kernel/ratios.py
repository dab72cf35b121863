"""Coefficients: rational functions of the scalar symbols, and their signs on the symbols' domains.

FLINT does the polynomial arithmetic. Dividing by a factor such as γ, which may vanish, notes
`Excluded`: the proof then has to treat that value as a case of its own.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, reduce
from hashlib import blake2b
from math import prod
from typing import Any, TypeAlias

from flint import fmpq, fmpq_mpoly_ctx

from bellcheck.language.terms import Interval, Symbol
from bellcheck.prover.kernel.ledger import Refused, note

Polynomial: TypeAlias = Any  # flint.fmpq_mpoly

SCALARS: dict[str, Symbol] = {}
_LARGEST_POLYNOMIAL = 400
_LONGEST_TEXT = 4_000
_LARGEST_BOX = 1_024
_MOST_SCALARS = 5
_cached = lru_cache(maxsize=20_000)


@dataclass(frozen=True)
class Excluded:
    """The derivation holds only where `symbol` is not `value`."""

    symbol: Symbol
    value: Fraction


def digest(text: str) -> str:
    return blake2b(text.encode(errors="backslashreplace"), digest_size=16).hexdigest()


class Ratio(str):
    """In lowest terms, with a monic denominator. It hashes and compares as its own text."""

    above: Polynomial
    below: Polynomial

    @property
    def number(self) -> Fraction | None:
        if self.above.is_constant() and self.below.is_constant():
            return self.lead
        return None

    @property
    def lead(self) -> Fraction:
        return fraction(self.above.leading_coefficient()) if self.above else Fraction(0)


def fraction(value: Any) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def _exact(value: Fraction | int) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def ratio(above: Polynomial, below: Polynomial = None) -> Ratio:
    if below is None:
        below = above.context().constant(1)
    size = len(above) + len(below), above.total_degree(), below.total_degree()
    if max(size) > _LARGEST_POLYNOMIAL:
        raise Refused("a coefficient is too large")
    common = above.gcd(below)
    above, below = above / common, below / common
    lead = below.leading_coefficient()
    above, below = above / lead, below / lead
    made = Ratio(f"{above}|{below}")
    if len(made) > _LONGEST_TEXT:
        raise Refused("a coefficient is too large")
    made.above, made.below = above, below
    return made


@_cached
def number(value: Fraction | int) -> Ratio:
    return ratio(fmpq_mpoly_ctx.get((), "lex").constant(_exact(value)))


NOUGHT, UNITY, MINUS = number(0), number(1), number(-1)


def scalar(symbol: Symbol) -> Ratio:
    name = "x" + digest(repr(symbol))
    SCALARS[name] = symbol
    return ratio(fmpq_mpoly_ctx.get((name,), "lex").gen(0))


def _together(*parts: Polynomial) -> list[Polynomial]:
    names = tuple(sorted({name for part in parts for name in part.context().names()}))
    ring = fmpq_mpoly_ctx.get(names, "lex")
    return [
        ring.constant(part.leading_coefficient() if part else 0)
        if part.is_constant()
        else part.project_to_context(ring)
        for part in parts
    ]


@_cached
def plus(left: Ratio, right: Ratio) -> Ratio:
    a, b, c, d = _together(left.above, left.below, right.above, right.below)
    return ratio(a * d + c * b, b * d)


@_cached
def times(left: Ratio, right: Ratio) -> Ratio:
    a, b, c, d = _together(left.above, left.below, right.above, right.below)
    return ratio(a * c, b * d)


def minus(left: Ratio, right: Ratio) -> Ratio:
    return plus(left, times(MINUS, right))


def raised(base: Ratio, exponent: int) -> Ratio:
    if abs(exponent) > _LARGEST_POLYNOMIAL:
        raise Refused("an exponent is too large")
    base = invert(base) if exponent < 0 else base
    return reduce(times, [base] * abs(exponent), UNITY)


@_cached
def factors(value: Ratio) -> tuple[Fraction, tuple[tuple[Ratio, int], ...]]:
    """A number, and irreducible polynomials with their powers; nonnegative ones where possible."""
    constant, found = Fraction(1), []
    for part, side in ((value.above, 1), (value.below, -1)):
        content, pieces = part.factor()
        constant *= fraction(content) ** side
        for piece, power in pieces:
            if _has_sign(-piece, strictly=False):
                piece, constant = -piece, constant * (-1) ** int(power)
            found.append((ratio(piece), int(power) * side))
    return constant, tuple(sorted(found))


def variables(part: Polynomial) -> list[tuple[str, int]]:
    """The generators that occur, with their degrees."""
    pairs = zip(part.context().names(), part.degrees(), strict=True)
    return [(name, int(degree)) for name, degree in pairs if degree > 0]


@_cached
def _roots(value: Ratio) -> tuple[Excluded, ...] | None:
    """Where the value may vanish, if that is at single values of single symbols."""
    if value == NOUGHT:
        return None
    found = []
    for factor, power in factors(value)[1]:
        if power > 0 and not _has_sign(factor.above, strictly=True):
            (name, degree), *others = variables(factor.above)
            if others or degree > 1:
                return None
            offset = ratio(factor.above.subs({name: 0})).lead
            found.append(Excluded(SCALARS[name], -offset / factor.lead))
    return tuple(found)


def invertible(value: Ratio) -> bool:
    return _roots(value) is not None


def invert(value: Ratio) -> Ratio:
    roots = _roots(value)
    if roots is None:
        raise Refused("a denominator may vanish")
    for root in roots:
        note(root)
    return _flipped(value)


@_cached
def _flipped(value: Ratio) -> Ratio:
    return ratio(value.below, value.above)


def _has_sign(part: Polynomial, *, strictly: bool, after: str = "") -> bool:
    """Whether the polynomial is ≥ 0, or > 0, on the box of its symbols' domains.

    Each symbol is written through u > 0, as low + u, high − u or (low + high·u)/(1 + u). If all
    coefficients are then positive, so is the polynomial inside the box; its faces go by recursion.
    """
    if not part:
        return not strictly
    degrees = [degree for _, degree in variables(part)]
    if len(degrees) > _MOST_SCALARS or prod(degree + 1 for degree in degrees) > _LARGEST_BOX:
        return False
    ring, moved, faces = part.context(), part, []
    for name, degree in variables(part):
        domain, place = SCALARS[name].domain, ring.variable_to_index(name)
        assert isinstance(domain, Interval)
        u, low, high = ring.gen(place), domain.low, domain.high
        ends = [(low, domain.open_low), (high, domain.open_high)]
        faces += [(name, _exact(end)) for end, is_open in ends if end is not None and not is_open]
        if low is not None and high is not None:
            top, bottom = _exact(low) + _exact(high) * u, 1 + u
        elif low is not None:
            top, bottom = _exact(low) + u, ring.constant(1)
        elif high is not None:
            top, bottom = _exact(high) - u, ring.constant(1)
        elif any(powers[place] % 2 for powers in part.monoms()):
            return False
        else:
            faces.append((name, fmpq(0)))
            continue
        moved = sum(
            ring.term(c, (*powers[:place], 0, *powers[place + 1 :]))
            * top ** powers[place]
            * bottom ** (degree - powers[place])
            for powers, c in moved.terms()
        )
    if any(c < 0 for c in moved.coeffs()):
        return False
    inner = (
        _has_sign(part.subs({x: end}), strictly=True, after=x) for x, end in faces if x > after
    )
    return not strictly or (bool(moved) and all(inner))


@_cached
def nonnegative(value: Ratio) -> bool:
    constant, pieces = factors(value)
    odd = (factor.above for factor, power in pieces if power % 2)
    return constant >= 0 and all(_has_sign(part, strictly=False) for part in odd)


@_cached
def positive(value: Ratio) -> bool:
    return value != NOUGHT and nonnegative(value) and _roots(value) == ()


def within_unit(value: Ratio, *, strictly: bool) -> bool:
    """Whether |value| ≤ 1, or < 1."""
    holds = positive if strictly else nonnegative
    return holds(minus(UNITY, value)) and holds(plus(UNITY, value))


def content(values: Iterable[Ratio]) -> Ratio:
    """A nonnegative, invertible common factor of nonzero values, whatever their order."""
    parts = [factors(value) for value in values]
    powers = [dict(pieces) for _, pieces in parts]
    common = UNITY
    for factor in sorted({factor for each in powers for factor in each}):
        if nonnegative(factor) and invertible(factor):
            common = times(common, raised(factor, min(each.get(factor, 0) for each in powers)))
    return times(common, number(min(abs(constant) for constant, _ in parts)))
