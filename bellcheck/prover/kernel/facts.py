"""Facts: what hypotheses say in normal form, and what is true of each kind of head."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

from bellcheck.language import terms as t
from bellcheck.language import traversal
from bellcheck.prover.kernel import compounds, ratios
from bellcheck.prover.kernel.algebra import atom, holds, multiply, substitute, summed
from bellcheck.prover.kernel.definitions import equation
from bellcheck.prover.kernel.forms import (
    DELTA,
    UNIT,
    Atom,
    Form,
    Head,
    add,
    constant,
    free_indices,
    positive,
    scale,
    subtract,
)
from bellcheck.prover.kernel.integers import UNIVERSAL, Index, as_arg, index, linear
from bellcheck.prover.kernel.ledger import Exhausted, Refused, apart, remembered
from bellcheck.prover.kernel.lifting import (
    body_at,
    lone_atom,
)
from bellcheck.prover.kernel.ratios import MINUS, UNITY, number
from bellcheck.prover.kernel.series import integer
from bellcheck.prover.kernel.translation import (
    RESERVED,
    Values,
    difference,
    indicator,
    named,
)

Relation: TypeAlias = Literal["=", ">=", ">"]
_WORK_FOR_A_HEAD = 3_000
_OPPOSITE: dict[str, t.Sign] = {"<=": ">", "<": ">=", ">=": "<", ">": "<="}


class Fact(NamedTuple):
    """form = 0, ≥ 0 or > 0, at every value of its universal indices. `source` names a rule."""

    form: Form
    relation: Relation
    source: str

    @property
    def variables(self) -> list[Index]:
        return list(_universal_in(self.form))


@lru_cache(maxsize=2_000)
def _universal_in(form: Form) -> tuple[Index, ...]:
    return tuple(each for each in free_indices(form) if each[0] == UNIVERSAL)


def universal(place: int, sort: t.Sort) -> Index:
    return index(UNIVERSAL, place, sort)


def relation_of(comparison: t.Compare) -> Relation:
    return "=" if comparison.sign == "=" else ">=" if "=" in comparison.sign else ">"


def opened(condition: t.ForAll, *around: t.Node) -> tuple[t.Var, t.Condition]:
    """The body, at a variable that nothing `around` mentions."""
    var = traversal.fresh(condition.var, condition, *around)
    return var, traversal.substitute(condition.body, {condition.var: var})


def pushed(condition: t.Condition) -> t.Condition:
    """The same condition, with a negation moved inward where it can be."""
    match condition:
        case t.Not(t.Not(part)):
            return pushed(part)
        case t.Not(t.Compare(sign, left, right)) if sign != "=":
            return t.Compare(_OPPOSITE[sign], left, right)
        case t.Not(t.And(parts)):
            return t.Or(tuple(map(t.Not, parts)))
        case t.Not(t.Or(parts)):
            return t.And(tuple(map(t.Not, parts)))
    return condition


@remembered
def stated(condition: t.Condition, values: Values, source: str) -> tuple[Fact, ...]:
    """Consequences of a condition that is true. A part that no rule covers is left out."""
    facts: list[Fact] = []
    with suppress(Refused):
        facts += _stated(pushed(condition), values, source)
    return tuple(facts)


def _stated(condition: t.Condition, values: Values, source: str) -> Iterator[Fact]:
    match condition:
        case t.Compare():
            yield Fact(difference(condition, values), relation_of(condition), source)
        case t.And(parts):
            yield from (fact for part in parts for fact in stated(part, values, source))
        case t.ForAll(var, body):
            for fact in stated(body, values, source):
                each = universal(
                    max((int(v.label) + 1 for v in fact.variables), default=0), var.over
                )
                if not var.over.finite:
                    fact = _only_where(holds(linear(named(var))), fact)
                yield fact._replace(form=substitute(fact.form, {named(var): as_arg(each)}))
        case t.Or((*others, last)):
            premise = indicator(t.Or(tuple(others)), False, values)
            yield from (_only_where(premise, fact) for fact in stated(last, values, source))
        case _:
            yield Fact(indicator(condition, False, values), "=", source)


def _only_where(premise: Form, fact: Fact) -> Fact:
    return Fact(multiply(premise, fact.form), "=" if fact.relation == "=" else ">=", fact.source)


@remembered
def about(head: Head, *sorts: t.Sort) -> tuple[Fact, ...]:
    """What holds of a head whose arguments have these sorts. A fixed point must exist."""
    args = tuple(as_arg(universal(place, sort)) for place, sort in enumerate(sorts))
    facts: list[Fact] = []
    with suppress(Refused, Exhausted), apart(_WORK_FOR_A_HEAD):
        facts += _about(Atom(head, args))
    return tuple(fact for fact in facts if fact.form)


def holder(first: Head, second: Head) -> list[Fact]:
    """|f| |g| ≥ ± f g, for two absolute values."""
    sorts = [each.sort for each in first.params + second.params]
    args = tuple(as_arg(universal(place, sort)) for place, sort in enumerate(sorts))
    pair = Atom(first, args[: len(first.params)]), Atom(second, args[len(first.params) :])
    sizes = multiply(*(atom(head, *given) for head, given in pair))
    signed = multiply(*(body_at(*each) for each in pair))
    return [Fact(form, ">=", "Hölder") for form in (subtract(sizes, signed), add(sizes, signed))]


def _dominated(form: Form, unused: int) -> Iterator[Form]:
    """What the form is at least, if it is a nest of maxima and absolute values."""
    inner = lone_atom(form)
    if inner is not None and inner.head.kind == "abs":
        yield from (scale(body_at(*inner), side) for side in (UNITY, MINUS))
    elif inner is not None and inner.head.kind == "max":
        body = body_at(*inner, universal(unused, inner.head.locals[0].sort))
        yield body
        yield from _dominated(body, unused + 1)


def _about(generic: Atom) -> Iterator[Fact]:
    head, args = generic
    itself = atom(head, *args)
    if head.sums or head is DELTA or head.kind in ("sign", "nonzero"):
        yield Fact(subtract(UNIT, itself), ">=", "domain")
    match head.kind:
        case "symbol" if isinstance(domain := head.data.domain, t.Interval) and not head.sums:
            if head.data.name.startswith(RESERVED):
                return
            if domain.low is not None:
                above = subtract(itself, constant(number(domain.low)))
                yield Fact(above, ">" if domain.open_low else ">=", "domain")
            if domain.high is not None:
                below = subtract(constant(number(domain.high)), itself)
                yield Fact(below, ">" if domain.open_high else ">=", "domain")
        case "size":
            yield Fact(subtract(itself, UNIT), ">=", "domain")
        case "geometric" if head.nonnegative and ratios.within_unit(head.data, strictly=False):
            yield Fact(multiply(holds(integer(args[0])), subtract(UNIT, itself)), ">=", "domain")
        case "max":
            any_one = universal(len(args), head.locals[0].sort)
            body = body_at(head, args, any_one)
            yield Fact(subtract(itself, body), ">=", "upper bound")
            for below in _dominated(body, len(args) + 1):
                yield Fact(subtract(itself, below), ">=", "upper bound")
            best = compounds.maximiser(body_at(head, args), (), head.locals[0], any_one)
            yield Fact(subtract(itself, summed(multiply(best, body), any_one)), "=", "maximiser")
        case "argmax":
            chosen = universal(len(args) - 1, head.locals[0].sort)
            body = body_at(head, args, chosen)
            attained = summed(multiply(itself, body), chosen)
            yield Fact(subtract(attained, body), ">=", "maximiser")
            best = compounds.maximum(body_at(head, args), head.locals[0])
            yield Fact(subtract(best, attained), "=", "maximiser")
        case "abs":
            body = body_at(head, args)
            yield Fact(subtract(itself, body), ">=", "upper bound")
            yield Fact(add(itself, body), ">=", "upper bound")
            yield Fact(subtract(multiply(itself, itself), multiply(body, body)), "=", "signs")
        case "power" if head.bodies[1] == constant(number(Fraction(1, 2))) and head.nonnegative:
            yield Fact(subtract(multiply(itself, itself), body_at(head, args)), "=", "powers")
        case "exp":
            yield Fact(subtract(itself, add(UNIT, body_at(head, args))), ">=", "exp and log")
        case "log" if positive(head.bodies[0]):
            yield Fact(
                add(body_at(head, args), scale(add(itself, UNIT), MINUS)), ">=", "exp and log"
            )
        case "defined":
            yield Fact(equation(head, args), "=", "definition")
        case "product over time":
            outer, (first, last) = args[:-2], map(integer, args[-2:])
            filled = last.minus(first)
            yield Fact(multiply(holds(filled.negation()), subtract(itself, UNIT)), "=", "product")
            for end, rest in ((last, (first, last.shifted(-1))), (first, (first.shifted(1), last))):
                peeled = multiply(body_at(head, args, end), atom(head, *outer, *rest))
                yield Fact(multiply(holds(filled), subtract(itself, peeled)), "=", "product")
