"""Powers, folds and limits of normal forms."""

from __future__ import annotations

from functools import reduce

from bellcheck.language.terms import INTEGER
from bellcheck.prover.kernel import compounds, ratios
from bellcheck.prover.kernel.algebra import (
    align,
    atom,
    holds,
    multiply,
    normalise,
    same,
    substitute,
    summed,
)
from bellcheck.prover.kernel.compounds import lift
from bellcheck.prover.kernel.definitions import geometric
from bellcheck.prover.kernel.forms import (
    NOWHERE,
    UNIT,
    Form,
    Terms,
    add,
    bind,
    coefficient_of,
    constant,
    guarded,
    nonnegative,
    occurrences,
    scale,
    subtract,
)
from bellcheck.prover.kernel.integers import (
    MEMBER,
    Index,
    Linear,
    index,
    linear,
)
from bellcheck.prover.kernel.ledger import Refused, note
from bellcheck.prover.kernel.lifting import (
    EPSILON,
    dual_parts,
    local,
)
from bellcheck.prover.kernel.ratios import MINUS, number
from bellcheck.prover.kernel.series import LONGEST_UNROLLED, as_linear, converges

_HIGHEST_EXPANDED_POWER = 8


def power(base: Form, exponent: Form) -> Form:
    whole, rate = as_linear(exponent), coefficient_of(base)
    if whole is not None and not whole.terms:
        if whole.constant < 0:
            base = compounds.inverse(base)
        if (rate := coefficient_of(base)) is not None:
            return constant(ratios.raised(rate, abs(whole.constant)))
        if abs(whole.constant) <= _HIGHEST_EXPANDED_POWER:
            return multiply(*[base] * abs(whole.constant))
        raise Refused("an exponent is too large")
    if whole is not None and rate is not None and (not base or ratios.invertible(rate)):
        return geometric(rate, whole)
    return compounds.real_power(base, exponent)


def fold_of(fold: str, parts: list[Form]) -> Form:
    def extreme(left: Form, right: Form) -> Form:
        gap = compounds.absolute(subtract(left, right))
        total = add(left, right, gap if fold == "max" else scale(gap, MINUS))
        return align(scale(total, ratios.invert(number(2))), NOWHERE)

    if fold in ("max", "min"):
        return reduce(extreme, parts)
    return add(*parts) if fold == "sum" else multiply(*parts)


def fold_over(fold: str, variable: Index, body: Form) -> Form:
    sort = variable.sort
    if not sort.finite:
        raise Refused("a fold over all integers")
    if fold == "sum":
        return summed(body, variable)
    if sort.members:
        members = (index(MEMBER, place, sort) for place in range(len(sort.members)))
        return fold_of(fold, [substitute(body, {variable: each}) for each in members])
    body = substitute(body, {variable: local(sort)})
    if fold == "product":
        head, args, _ = lift(fold, (body,), (local(sort),), nonnegative=nonnegative(body))
        return atom(head, *args)
    side = number(1 if fold == "max" else -1)
    return scale(compounds.maximum(scale(body, side), local(sort)), side)


def fold_between(fold: str, body: Form, k: Index, first: Linear, last: Linear) -> Form:
    """A product, maximum or minimum over k = first..last."""
    terms, count = last.minus(first).shifted(1)
    if not terms and (fold != "product") <= count <= LONGEST_UNROLLED:
        return fold_of(fold, [substitute(body, {k: first.shifted(n)}) for n in range(count)])
    value, slope = dual_parts(body)
    if fold == "product" and slope:
        relative = multiply(slope, compounds.inverse(value))
        if not same(multiply(relative, value), slope):
            raise Refused("a factor may vanish where its derivative does not")
        change = summed(multiply(holds(linear(k).minus(first), last.minus(linear(k))), relative), k)
        return multiply(
            fold_between(fold, value, k, first, last), add(UNIT, multiply(EPSILON, change))
        )
    own = local(INTEGER)
    body = substitute(body, {k: linear(own)})
    head, args, _ = lift(f"{fold} over time", (body,), (own,), nonnegative=nonnegative(body))
    return atom(head, *args, first, last)


def endless_sum(summand: Form, k: Index) -> Form:
    """The terms that surely converge are summed; the others stay together, as one series."""
    note("infinite sum")
    summand = align(summand, NOWHERE)
    doubtful = tuple(each for each in summand if not converges(bind(each[0], k)))
    total = summed(subtract(summand, doubtful), k)
    if not doubtful:
        return total
    rest = substitute(doubtful, {k: linear(local(INTEGER))})
    head, args, _ = lift("series", (rest,), (local(INTEGER),))
    return add(total, atom(head, *args))


def limit(body: Form, n: Index) -> Form:
    """Summable terms vanish, and a convergent sum loses the limits that recede."""
    note("limit")
    terms: Terms = []
    for monomial, weight in align(body, NOWHERE):
        staying = tuple(guard for guard in monomial.guards if guard.weight(n) <= 0)
        reached = monomial._replace(guards=staying)
        if n not in occurrences(reached) and converges(reached):
            terms.append((reached, weight))
        elif not converges(bind(guarded(monomial, linear(n)), n)):
            raise Refused("a term is not known to have a limit")
    return normalise(terms)
