"""Elimination, and infinite sums through the null vector of a Hankel matrix."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction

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

_ORDERS = (1, 2, 4, 7, 11, 17, 26, 40)


def reduce_rows(rows: list[list[Number]], columns: int) -> int:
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
                rows[i] = [x - factor * y if y else x for x, y in zip(row, pivot, strict=True)]
    return columns


def _sum_if_recurrent(terms: list[Fraction], order: int) -> Fraction | None:
    rows = [terms[i : i + order + 1] for i in range(len(terms) - order)]
    degree = reduce_rows(rows, order + 1)
    if degree > order:
        return None
    # terms[n + degree] = Σ weights[i] · terms[n + i], and so for the tails of the series.
    weights = [rows[i][degree] for i in range(degree)]
    roots = np.roots([1.0, *(-float(weight) for weight in reversed(weights))])
    if sum(weights) == 1 or np.abs(roots).max(initial=0) > 1 - 1e-11:
        raise Undefined
    heads = sum(weight * sum(terms[:i]) for i, weight in enumerate(weights))
    return Fraction(sum(terms[:degree]) - heads) / (1 - sum(weights))  # type: ignore[no-any-return]


def infinite_sum(term: Callable[[int], Number], irregular: int, checks: int) -> Number:
    """The first `irregular` terms are added as they are; a recurrence must foretell `checks`."""
    head = sum(map(term, range(irregular)), Fraction(0))
    seen: list[Number] = []
    for order in _ORDERS:
        seen += [terms_of(term(irregular + n)) for n in range(len(seen), 2 * order + checks)]
        totals = {
            monomial: _sum_if_recurrent([each.get(monomial, Fraction(0)) for each in seen], order)
            for monomial in {monomial for each in seen for monomial in each}
        }
        if None not in totals.values():
            return head + from_terms(totals)  # type: ignore[arg-type]
    raise PastLimit("the terms of one infinite sum")
