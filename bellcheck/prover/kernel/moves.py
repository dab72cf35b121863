"""The moves that reduce a goal to others. A move's subgoals imply its goal."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import islice
from typing import TypeAlias

from bellcheck.language import terms as t
from bellcheck.language.build import for_all
from bellcheck.language.traversal import free_vars
from bellcheck.prover.kernel import ratios
from bellcheck.prover.kernel.algebra import align, atom, holds, multiply, normalise, substitute
from bellcheck.prover.kernel.facts import Fact, holder, stated, universal
from bellcheck.prover.kernel.forms import (
    UNIT,
    Atom,
    Form,
    Head,
    Monomial,
    Terms,
    graft,
    guarded,
    is_nonnegative,
    is_positive,
    make_head,
    nonnegative,
    occurrences,
    scale,
    subtract,
    without,
)
from bellcheck.prover.kernel.inequalities import SquareBothSides, SumUp, square_both_sides, sum_up
from bellcheck.prover.kernel.integers import (
    BOUND,
    FRESH,
    MEMBER,
    NAMED,
    Arg,
    Index,
    Linear,
    as_arg,
    indices_in,
    linear,
)
from bellcheck.prover.kernel.ledger import Refused, note, spend
from bellcheck.prover.kernel.lifting import (
    body_at,
)
from bellcheck.prover.kernel.matching import placements
from bellcheck.prover.kernel.ratios import MINUS, UNITY, Ratio
from bellcheck.prover.kernel.replacing import Change, changed
from bellcheck.prover.kernel.sequents import Sequent, sorts_of
from bellcheck.prover.kernel.series import converges
from bellcheck.prover.kernel.tensors import nonzero_head


@dataclass(frozen=True)
class Evident:
    pass


@dataclass(frozen=True)
class Use:
    """Subtract  coefficient · Σ weight · fact[mapping]. The fact may be about `origin`'s head."""

    fact: Fact
    origin: Atom | None
    mapping: tuple[tuple[Index, Arg], ...]
    weight: Monomial
    coefficient: Ratio


@dataclass(frozen=True)
class Rewrite:
    """Use an equation to remove one of its monomials from the goal, at every depth."""

    fact: Fact
    origin: Atom | None
    pattern: Monomial


@dataclass(frozen=True)
class Clear:
    """Multiply the goal by the denominator of an inverse."""

    inverse: Atom


@dataclass(frozen=True)
class Peel:
    """Take the terms at one limit out of a sum."""

    monomial: Monomial
    guard: Linear


@dataclass(frozen=True)
class Antisymmetry:
    pass


@dataclass(frozen=True)
class Cases:
    guard: Linear


@dataclass(frozen=True)
class Attained:
    """Name a point at which a maximum is attained, or split an absolute value by its sign."""

    extreme: Atom


@dataclass(frozen=True)
class Holder:
    first: Head
    second: Head


@dataclass(frozen=True)
class WorstCase:
    """Let m be the goal's least value over `variables`: goal ≥ rate · m shows that m ≥ 0."""

    variables: tuple[Index, ...]
    rate: Ratio


@dataclass(frozen=True)
class Induction:
    """Assume the goal at n + direction, for all values of the finite `variables`."""

    n: Index
    direction: int
    variables: tuple[Index, ...]


@dataclass(frozen=True)
class Establish:
    """Prove a condition, for all values of the variables that no hypothesis mentions."""

    condition: t.Condition
    lemma: str = ""


Move: TypeAlias = (
    Evident
    | Use
    | Rewrite
    | Clear
    | Peel
    | Antisymmetry
    | Cases
    | Attained
    | Holder
    | WorstCase
    | Induction
    | Establish
    | SumUp
    | SquareBothSides
)


def subgoals(sequent: Sequent, move: Move) -> tuple[Sequent, ...]:
    match move:
        case Evident() if sequent.is_evident:
            note("collect" if sequent.relation == "=" else "nonnegative")
            return ()
        case Use():
            return (_use(sequent, move),)
        case Rewrite():
            return (_rewrite(sequent, move),)
        case Clear(Atom(head, args)) if head in sequent.heads and _is_closed(list(args)):
            return (_clear(sequent, head, args),)
        case Peel(monomial, guard) if guard in monomial.guards and monomial in dict(sequent.goal):
            note("split range")
            weight, others = (
                dict(sequent.goal)[monomial],
                [m for m in sequent.goal if m[0] != monomial],
            )
            halves = [
                (guarded(monomial, side), weight) for side in (guard.shifted(-1), guard.scaled(-1))
            ]
            return (sequent.wanting((*others, *halves)),)
        case Antisymmetry() if sequent.relation == "=":
            note("antisymmetry")
            sides = sequent.goal, scale(sequent.goal, MINUS)
            return tuple(replace(sequent, goal=side, relation=">=") for side in sides)
        case Cases(guard) if _is_closed([guard]):
            note("cases")
            return tuple(
                sequent.knowing(g).wanting(sequent.goal) for g in (guard, guard.negation())
            )
        case Attained(extreme) if extreme.head in sequent.heads and _is_closed(list(extreme.args)):
            return _attained(sequent, extreme)
        case Holder(first, second) if all(
            h.kind == "abs" and h in sequent.heads for h in (first, second)
        ):
            return (sequent.wanting(sequent.goal, *holder(first, second)),)
        case WorstCase(variables, rate) if sequent.relation == ">=":
            return (_worst_case(sequent, variables, rate),)
        case Induction():
            return (_induction(sequent, move),)
        case Establish():
            return _establish(sequent, move)
        case SumUp():
            return sum_up(sequent, move)
        case SquareBothSides():
            return square_both_sides(sequent, move)
    raise Refused(f"{type(move).__name__} does not apply to this goal")


def _is_closed(args: list[Arg]) -> bool:
    return all(each[0] in (NAMED, FRESH, MEMBER) for each in indices_in(args))


def _checked(coefficient: Ratio) -> Ratio:
    """A coefficient from outside the kernel, whose denominator has to be accounted for."""
    ratios.invert(ratios.ratio(coefficient.below))
    return coefficient


def _require(sequent: Sequent, fact: Fact, origin: Atom | None) -> None:
    available: tuple[Fact, ...] = ()
    if origin is None:
        available = (*sequent.facts, *sequent.integer_facts())
    elif origin.head in sequent.heads:
        available = sequent.facts_about(origin.head, sorts_of(origin.args))
    if fact not in available:
        raise Refused("the fact is not available")
    note(fact.source)


def _rewrite(sequent: Sequent, move: Rewrite) -> Sequent:
    fact, pattern = move.fact, move.pattern
    _require(sequent, fact, move.origin)
    own = dict(fact.form).get(pattern)
    if fact.relation != "=" or own is None or not pattern.atoms:
        raise Refused("the fact is not an equation with that monomial")
    note("congruence")

    def reduced(form: Form) -> Form:
        """The form, less multiples of the fact, which is zero."""
        zero: Terms = []
        for monomial, wanted in form:
            for found, rest in islice(placements(pattern, fact.variables, {}, monomial), 1):
                if all(each in found for each in fact.variables):
                    share = ratios.times(wanted, ratios.invert(own))
                    terms = graft(rest, fact.form, {each: found[each] for each in fact.variables})
                    zero += [(m, ratios.times(c, share)) for m, c in terms]
        if not all(converges(monomial) for monomial, _ in zero):
            raise Refused("the weighted sum is not known to converge")
        return subtract(form, normalise(zero))

    head = key_head(pattern)
    return sequent.wanting(changed(sequent.goal, Change(head, lambda at: atom(head, *at), reduced)))


def key_head(pattern: Monomial) -> Head:
    """The most compound head of a monomial."""
    return max((each.head for each in pattern.atoms), key=lambda head: len(head.inside))


def _clear(sequent: Sequent, head: Head, args: tuple[Arg, ...]) -> Sequent:
    if head.kind != "inverse":
        raise Refused("only an inverse has a denominator")
    denominator = body_at(head, args)
    one = normalise(atom(nonzero_head(head), *args), sequent.scope)
    if one != UNIT or not (sequent.relation == "=" or nonnegative(denominator, sequent.scope)):
        raise Refused("the denominator is not known to be positive, or for an equation nonzero")
    note("cancellation")
    return sequent.wanting(multiply(sequent.goal, denominator))


def _use(sequent: Sequent, move: Use) -> Sequent:
    fact, weight, mapping = move.fact, move.weight, dict(move.mapping)
    _require(sequent, fact, move.origin)
    if sorted(mapping) != fact.variables or sorts_of(tuple(mapping.values())) != tuple(
        v.sort for v in mapping
    ):
        raise Refused("each universal index, and no other, needs a value of its sort")
    used = [v for v in occurrences(weight) + indices_in(mapping.values()) if v not in weight.bound]
    if not _is_closed(list(used)) or any(each[0] != BOUND for each in weight.bound):
        raise Refused("the weight has a stray index")
    if any(each.head not in sequent.heads for each in weight.atoms):
        raise Refused("the weight has a head that the goal and the facts do not")
    coefficient, relation = _checked(move.coefficient), sequent.relation
    if fact.relation != "=":
        if relation == "=" or not (
            ratios.nonnegative(coefficient) and is_nonnegative(weight, sequent.scope)
        ):
            raise Refused("an inequality needs a nonnegative weight, and proves no equation")
        if (
            fact.relation == ">"
            and ratios.positive(coefficient)
            and is_positive(weight, sequent.scope)
        ):
            relation = ">="
    terms = graft(weight, fact.form, mapping)
    spend(2 + len(sequent.goal) // 2)
    if not all(converges(monomial) for monomial, _ in terms):
        raise Refused("the weighted sum is not known to converge")
    note("linear combination")
    goal = subtract(sequent.goal, scale(normalise(terms, sequent.scope), coefficient))
    return replace(sequent, goal=align(goal, sequent.scope), relation=relation)


def _put(form: Form, old: Atom, new: Form) -> Form:
    terms: Terms = []
    for monomial, weight in form:
        places = [place for place, each in enumerate(monomial.atoms) if each == old]
        rest = ((without(monomial, *places), weight),)
        terms += multiply(rest, *[new] * len(places))
    return normalise(terms)


def _attained(sequent: Sequent, extreme: Atom) -> tuple[Sequent, ...]:
    head, args = extreme
    if head.kind == "max":
        note("attained")
        sequent, (point,) = sequent.naming(head.locals[0].sort)
        value = body_at(head, args, point)
        reached = Fact(subtract(value, atom(head, *args)), "=", "attained")
        return (sequent.wanting(_put(sequent.goal, extreme, value), reached),)
    if head.kind != "abs":
        raise Refused("only a maximum or an absolute value is attained")
    note("signs")
    sides = [scale(body_at(head, args), side) for side in (UNITY, MINUS)]
    return tuple(
        sequent.wanting(_put(sequent.goal, extreme, side), Fact(side, ">=", "signs"))
        for side in sides
    )


def _generalised(sequent: Sequent, variables: tuple[Index, ...]) -> tuple[Sequent, Form, Form]:
    """The goal at fresh indices, of which nothing is known, and the goal at universal ones."""
    if not all(each.sort.finite and each[0] in (NAMED, FRESH) for each in variables):
        raise Refused("only free indices of finite sorts are generalised")
    sequent, names = sequent.naming(*(each.sort for each in variables))
    anywhere = {each: universal(place, each.sort) for place, each in enumerate(variables)}
    particular = substitute(sequent.goal, dict(zip(variables, names, strict=True)))
    return sequent, particular, substitute(sequent.goal, anywhere)


def _worst_case(sequent: Sequent, variables: tuple[Index, ...], rate: Ratio) -> Sequent:
    if not ratios.positive(ratios.minus(UNITY, _checked(rate))):
        raise Refused("the rate is not known to be below 1")
    note("worst case")
    least = atom(make_head("least", repr((sequent.goal, variables))))
    sequent, particular, general = _generalised(sequent, variables)
    bound = Fact(subtract(general, least), ">=", "worst case")
    return sequent.wanting(subtract(particular, scale(least, rate)), bound)


def _induction(sequent: Sequent, move: Induction) -> Sequent:
    n, direction = move.n, move.direction
    limits = [guard for guard in sequent.scope.known if guard.weight(n)]
    if abs(direction) != 1 or not any(guard.weight(n) * direction < 0 for guard in limits):
        raise Refused("the induction has no base")
    note("induction")
    sequent, particular, general = _generalised(sequent, move.variables)
    sequent, (fresh,) = sequent.naming(t.INTEGER)
    here, nearby = {n: linear(fresh)}, {n: linear(fresh).shifted(direction)}
    sequent = sequent.knowing(*(guard.renamed(here) for guard in limits))
    within = holds(*(guard.renamed(nearby) for guard in limits))
    assumed = normalise(multiply(within, substitute(general, nearby)), sequent.scope)
    hypothesis = Fact(assumed, "=" if sequent.relation == "=" else ">=", "induction")
    return sequent.wanting(substitute(particular, here), hypothesis)


def _establish(sequent: Sequent, move: Establish) -> tuple[Sequent, ...]:
    loose = [each for each in free_vars(move.condition) if each not in sequent.constrained]
    facts = stated(for_all(loose, move.condition), sequent.values, "earlier step")
    goals = []
    for fact in facts:
        inner, names = sequent.naming(*(each.sort for each in fact.variables))
        goal = substitute(fact.form, dict(zip(fact.variables, map(as_arg, names), strict=True)))
        goals.append(replace(inner, relation=fact.relation).wanting(goal))
    return (*goals, replace(sequent, facts=sequent.facts + facts))
