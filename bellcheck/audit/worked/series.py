"""Sums of numbers with dots in them, which go on geometrically."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from bellcheck.audit.worked.rounding import MINUS, NIL, UNIT, NotArithmetic, Rounded

_LONGEST_CYCLE = 4
_MOST_TERMS = 200


def _total(terms: Sequence[Rounded]) -> Rounded:
    return reduce(Rounded.__add__, terms, NIL)


def endless(terms: Sequence[Rounded], discount: Rounded | None) -> tuple[Rounded, bool]:
    """The sum, and whether the written terms leave no doubt about how it goes on."""
    if len(terms) > 1 and not any(each.value for each in terms[-2:]):
        return _total(terms), False
    for cycle in range(1, min(_LONGEST_CYCLE, len(terms) - 1) + 1):
        pairs = list(zip(terms, terms[cycle:], strict=False))[::-1]
        first = next((pair for pair in pairs[:cycle] if pair[0].value), None)
        if first is None:
            continue
        ratio = first[1] * first[0].inverse()
        run = next((n for n, (x, y) in enumerate(pairs) if x.value * ratio.value != y.value), None)
        run = len(pairs) if run is None else run
        discounts = discount is not None and ratio.value == discount.value**cycle
        if 0 < abs(ratio.value) < 1 and (run > 1 or (run and (discounts or len(terms) < 4))):
            rest = _total(terms[-cycle:]) * ratio * (UNIT + MINUS * ratio).inverse()
            return _total(terms) + rest, cycle == 1 and run > 1
    raise NotArithmetic


def bridged(before: Sequence[Rounded], after: Sequence[Rounded]) -> Rounded:
    """The sum of terms that keep their last ratio until they reach one after the dots."""
    if len(before) < 2:
        raise NotArithmetic
    ratio, terms = before[-1] * before[-2].inverse(), list(before)
    while len(terms) < _MOST_TERMS and abs(ratio.value) != 1:
        following = terms[-1] * ratio
        if following.value == after[0].value:
            return _total([*terms, *after])
        terms.append(following)
    raise NotArithmetic
