"""Two inequalities between numbers, and the moves that bring them to bear on a goal.

Their weighted sums are the inequalities of Jensen, Cauchy–Schwarz, Gibbs and Pinsker. Which sum
gives which is no concern of the kernel: see `prover.convexity`.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction

from bellcheck.prover.kernel import ratios
from bellcheck.prover.kernel.algebra import multiply, normalise, substitute, summed
from bellcheck.prover.kernel.compounds import absolute, inverse, is_nonzero, logarithm
from bellcheck.prover.kernel.definedness import requirements
from bellcheck.prover.kernel.facts import Fact, Relation, stated
from bellcheck.prover.kernel.forms import (
    UNIT,
    Form,
    Head,
    Monomial,
    add,
    bind,
    constant,
    free_indices,
    nonnegative,
    occurrences,
    scale,
    subtract,
    without,
)
from bellcheck.prover.kernel.integers import (
    BOUND,
    FRESH,
    MEMBER,
    NAMED,
    UNIVERSAL,
    Index,
    as_arg,
    indices_in,
)
from bellcheck.prover.kernel.ledger import Refused, note
from bellcheck.prover.kernel.lifting import body_at
from bellcheck.prover.kernel.ratios import number
from bellcheck.prover.kernel.sequents import Sequent
from bellcheck.prover.kernel.series import converges


@dataclass(frozen=True)
class Square:
    """base² ≥ 0."""

    base: Form


@dataclass(frozen=True)
class Divergence:
    """x log(x/y) − x + y ≥ 2 t |x − y| − t² (2x + 4y)/3, for x = p/p_total and y = q/q_total.

    It needs p, q ≥ 0, positive totals, and q ≠ 0 wherever p ≠ 0. At t = 0 it says that log lies
    below its tangents. For other t it follows from 3 (x − y)² ≤ (2x + 4y) (x log(x/y) − x + y).
    """

    p: Form
    q: Form
    p_total: Form = UNIT
    q_total: Form = UNIT
    t: Form = ()


@dataclass(frozen=True)
class SumUp:
    """Learn  Σ_over Π weights · inequality, at all values of its other universal indices.

    The sign of each weight and the inequality's conditions are subgoals.
    """

    inequality: Square | Divergence
    weights: tuple[Form, ...] = ()
    over: tuple[Index, ...] = ()


@dataclass(frozen=True)
class SquareBothSides:
    """c √x √y ≥ z follows from x, y ≥ 0 and c² x y ≥ z², for c ≥ 0. `larger` is in the goal."""

    larger: Monomial


def sum_up(sequent: Sequent, move: SumUp) -> tuple[Sequent, ...]:
    inequality = move.inequality
    for form in (*move.weights, *vars(inequality).values()):
        _check(sequent, form)
    if len(set(move.over)) < len(move.over) or any(each[0] != UNIVERSAL for each in move.over):
        raise Refused("only distinct universal indices are summed over")
    conditions: list[tuple[Form, Relation]] = [(each, ">=") for each in move.weights]
    weight = multiply(*move.weights)
    if isinstance(inequality, Square):
        source, pointwise = "square", multiply(inequality.base, inequality.base)
    else:
        source, pointwise = "divergence", _divergence(inequality)
        p, q = inequality.p, inequality.q
        uncovered = multiply(weight, is_nonzero(p), subtract(UNIT, is_nonzero(q)))
        conditions += [(p, ">="), (q, ">="), (uncovered, "=")]
        conditions += [(inequality.p_total, ">"), (inequality.q_total, ">")]
    summand = multiply(weight, pointwise)
    if not all(converges(bind(monomial, *move.over)) for monomial, _ in summand):
        raise Refused("the weighted sum is not known to converge")
    note(source)
    fact = Fact(normalise(summed(summand, *move.over), sequent.scope), ">=", source)
    return (
        *(_condition(sequent, *each) for each in conditions),
        sequent.wanting(sequent.goal, fact),
    )


def _divergence(inequality: Divergence) -> Form:
    p, q, t = inequality.p, inequality.q, inequality.t
    x, y = multiply(p, inverse(inequality.p_total)), multiply(q, inverse(inequality.q_total))
    above = add(logarithm(p), logarithm(inequality.q_total))
    below = add(logarithm(q), logarithm(inequality.p_total))
    gap = add(multiply(x, subtract(above, below)), subtract(y, x))
    if not t:
        return gap
    mixture = add(scale(x, number(Fraction(2, 3))), scale(y, number(Fraction(4, 3))))
    gain = scale(multiply(t, absolute(subtract(x, y))), number(2))
    return add(subtract(gap, gain), multiply(t, t, mixture))


def _check(sequent: Sequent, form: Form) -> None:
    """A form from outside the kernel has to stand for a number on every instance."""

    def is_in_scope(each: Index) -> bool:
        if each[0] == FRESH:
            return int(each.label) < sequent.names
        return each[0] in (NAMED, MEMBER, UNIVERSAL)

    for monomial, coefficient in form:
        ratios.invert(ratios.ratio(coefficient.below))
        free = [each for each in occurrences(monomial) if each not in monomial.bound]
        if not all(map(is_in_scope, free)) or any(each[0] != BOUND for each in monomial.bound):
            raise Refused("a term has a stray index")
        if any(
            h not in sequent.heads and h.kind not in ("delta", "size") for h, _ in monomial.atoms
        ):
            raise Refused("a term has a head that the goal and the facts do not")
        if not converges(monomial):
            raise Refused("a term is not known to converge")


def _condition(sequent: Sequent, form: Form, relation: Relation) -> Sequent:
    """A side condition, at fresh indices. It may rest on the statement's being defined."""
    anywhere = [each for each in free_indices(form) if each[0] == UNIVERSAL]
    inner, names = replace(sequent, relation=relation).naming(*(each.sort for each in anywhere))
    inner = inner.wanting(substitute(form, dict(zip(anywhere, map(as_arg, names), strict=True))))
    if inner.is_evident:
        return inner
    needed = requirements(sequent.statement)
    facts = [fact for each in needed for fact in stated(each, sequent.values, "defined")]
    return inner.wanting(inner.goal, *facts)


def is_root(head: Head) -> bool:
    return head.kind == "power" and head.bodies[1] == constant(number(Fraction(1, 2)))


def square_both_sides(sequent: Sequent, move: SquareBothSides) -> tuple[Sequent, ...]:
    larger, coefficient = move.larger, dict(sequent.goal).get(move.larger)
    if coefficient is None or sequent.relation != ">=":
        raise Refused("only a term of a bound that is not strict can be squared")
    places = [
        place
        for place, (head, args) in enumerate(larger.atoms)
        if is_root(head) and set(larger.bound).isdisjoint(indices_in(args))
    ]
    factor = normalise([(without(larger, *places), coefficient)])
    if not nonnegative(factor, sequent.scope):
        raise Refused("the larger side is not known to be nonnegative")
    note("square root")
    radicands = [body_at(*larger.atoms[place]) for place in places]
    smaller = subtract(((larger, coefficient),), sequent.goal)
    squared = subtract(multiply(factor, factor, *radicands), multiply(smaller, smaller))
    return (*(_condition(sequent, each, ">=") for each in radicands), sequent.wanting(squared))
