"""Elimination, and infinite sums through the null vector of a Hankel matrix."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from itertools import accumulate
from typing import TypeAlias

import numpy as np

from bellcheck.refuter.limits import PastLimit
from bellcheck.refuter.naive.numbers import (
    Jet,
    Number,
    Undefined,
    from_terms,
    inverse,
    standard,
    terms_of,
)

Payment: TypeAlias = Callable[[Number], Number]

_ORDERS = (1, 2, 4, 7, 11, 17, 26, 40)


def reduce_rows(rows: list[list[Number]], columns: int, paid: Payment) -> int:
    """Make the first columns those of an identity, in place, until one has no pivot."""
    for column in range(columns):
        found = next((i for i in range(column, len(rows)) if standard(rows[i][column])), None)
        if found is None:
            return column
        rows[column], rows[found] = rows[found], rows[column]
        scale = inverse(rows[column][column])
        pivot = rows[column] = [x * scale for x in rows[column]]
        for i, row in enumerate(rows):
            factor = row[column]
            if i != column and (isinstance(factor, Jet) or factor):
                rows[i] = [
                    paid(x - factor * y) if y else x for x, y in zip(row, pivot, strict=True)
                ]
    return columns


def _recurrence(terms: list[Fraction], order: int, paid: Payment) -> list[Fraction] | None:
    """The fewest weights with terms[n + len(weights)] = Σ weights[i] · terms[n + i]."""
    rows = [terms[i : i + order + 1] for i in range(len(terms) - order)]
    degree = reduce_rows(rows, order + 1, paid)
    return None if degree > order else [rows[i][degree] for i in range(degree)]


def _radius(weights: list[Fraction]) -> float:
    roots = np.roots([1.0, *(-float(weight) for weight in reversed(weights))])
    return float(np.abs(roots).max(initial=0))


def total(terms: list[Fraction], weights: list[Fraction]) -> Fraction:
    if sum(weights) == 1 or _radius(weights) > 1 - 1e-11:
        raise Undefined
    # The tails of the series obey the recurrence too.
    heads = sum(weight * sum(terms[:i]) for i, weight in enumerate(weights))
    return Fraction(sum(terms[: len(weights)]) - heads) / (1 - sum(weights))


def average(terms: list[Fraction], weights: list[Fraction]) -> Fraction:
    if _radius(weights) > 1 + 1e-6:
        raise Undefined
    if sum(weights) != 1:
        return Fraction(0)
    # Σ shares[i] · terms[n + i] is the same at every n.
    shares = list(accumulate(weights))
    if not sum(shares):
        raise Undefined
    return Fraction(sum(x * y for x, y in zip(shares, terms, strict=False))) / sum(shares)


def by_recurrence(
    outcome: Callable[[list[Fraction], list[Fraction]], Fraction],
    term: Callable[[int], Number],
    checks: int,
    paid: Payment,
) -> Number:
    """The total or average of a sequence, once a recurrence has foretold `checks` terms."""
    seen: list[Number] = []
    for order in _ORDERS:
        seen += [terms_of(term(n)) for n in range(len(seen), 2 * order + checks)]
        monomials = {monomial for each in seen for monomial in each}
        parts = {m: [each.get(m, Fraction(0)) for each in seen] for m in monomials}
        found = {
            m: w for m, terms in parts.items() if (w := _recurrence(terms, order, paid)) is not None
        }
        if len(found) == len(parts):
            return from_terms({m: outcome(parts[m], weights) for m, weights in found.items()})
    raise PastLimit("the terms of one infinite sum")
