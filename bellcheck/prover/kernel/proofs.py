"""The only maker of a `Theorem`: it turns a claim into goals, and replays a plan for each."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple, NoReturn, TypeAlias, final
from weakref import WeakKeyDictionary

from bellcheck.language import terms as t
from bellcheck.language.claims import Claim
from bellcheck.language.traversal import free_symbols, free_vars, walk
from bellcheck.prover.kernel import ratios
from bellcheck.prover.kernel.algebra import align
from bellcheck.prover.kernel.definedness import demands, demands_if_true
from bellcheck.prover.kernel.facts import opened, pushed, relation_of, stated
from bellcheck.prover.kernel.forms import (
    NOWHERE,
    Bounded,
    Form,
    Scope,
    scale,
    subtract,
)
from bellcheck.prover.kernel.integers import entails, fixed, impossible, linear
from bellcheck.prover.kernel.ledger import Refused, recording
from bellcheck.prover.kernel.moves import Move, subgoals
from bellcheck.prover.kernel.ratios import Excluded, number
from bellcheck.prover.kernel.sequents import Sequent
from bellcheck.prover.kernel.series import as_linear
from bellcheck.prover.kernel.translation import (
    RESERVED,
    Values,
    difference,
    indicator,
    is_scalar,
    named,
    translate,
)


class Plan(NamedTuple):
    """A move, and a plan for each of its subgoals."""

    move: Move
    then: tuple[Plan, ...] = ()


Planner: TypeAlias = Callable[[Sequent], Plan | None]


class Step(NamedTuple):
    before: Sequent
    move: Move
    notes: frozenset[Hashable]
    then: tuple[Step, ...]


class Part(NamedTuple):
    """The derivation of one part of a statement, in one case of its scalars."""

    case: tuple[Excluded, ...]
    statement: t.Condition
    notes: frozenset[Hashable]
    derivation: Step


class _Contents(NamedTuple):
    claim: Claim
    parts: tuple[Part, ...]
    bounded: tuple[t.Symbol, ...]


@final
class Theorem:
    """`claim` holds, if the symbols in `bounded` are bounded over time.

    It has no fields to copy or edit: what it says is kept by the kernel, under its identity.
    """

    __slots__ = ("__weakref__",)

    def __init__(self, *_: object) -> None:
        raise Refused("only the kernel makes a theorem")

    @property
    def claim(self) -> Claim:
        return _contents(self).claim

    @property
    def parts(self) -> tuple[Part, ...]:
        return _contents(self).parts

    @property
    def bounded(self) -> tuple[t.Symbol, ...]:
        return _contents(self).bounded

    def __repr__(self) -> str:
        return f"Theorem({self.claim!r})"

    def __copy__(self) -> Theorem:
        return self

    def __deepcopy__(self, memo: object) -> Theorem:
        return self

    def __reduce__(self) -> NoReturn:
        raise TypeError("a theorem cannot be saved: save its claim, and prove that again")


_CERTIFIED: WeakKeyDictionary[Theorem, _Contents] = WeakKeyDictionary()


def is_certified(theorem: object) -> bool:
    return type(theorem) is Theorem and theorem in _CERTIFIED


def _contents(theorem: Theorem) -> _Contents:
    if not is_certified(theorem):
        raise Refused("only the kernel makes a theorem")
    return _CERTIFIED[theorem]


def certify(claim: Claim, planner: Planner) -> Theorem:
    if claim.exists or claim.only:
        raise Refused("the claim is about some instances, not all")
    if any(RESERVED in getattr(node, "name", "") for node in walk(claim.whole)):
        raise Refused("a name holds the character that marks the kernel's own")
    parts: list[Part] = []
    leaves = list(_leaves(claim.statement, tuple(claim.given)))
    with recording() as everything:
        for statement, given in leaves:
            parts += _by_cases(statement, given, _narrowed(given), (), planner)
    bounded = sorted((each.symbol for each in everything if isinstance(each, Bounded)), key=repr)
    # A hypothesis might force a symbol to grow, and the assumption would then be empty.
    conditions = [each for _, given in leaves for each in given]
    restricted = free_symbols(t.And(tuple(conditions)))
    if any(each in restricted or each.name.startswith(RESERVED) for each in bounded):
        raise Refused("a sum converges only if a constrained symbol is bounded")
    theorem = object.__new__(Theorem)
    _CERTIFIED[theorem] = _Contents(claim, tuple(parts), tuple(bounded))
    return theorem


Given: TypeAlias = tuple[t.Condition, ...]


def _leaves(statement: t.Condition, given: Given) -> Iterator[tuple[t.Condition, Given]]:
    match statement := pushed(statement):
        case t.And(parts):
            yield from (leaf for part in parts for leaf in _leaves(part, given))
        case t.Or((*others, last)):
            yield from _leaves(last, (*given, *map(t.Not, others)))
        case t.ForAll():
            yield from _leaves(opened(statement, *given)[1], given)
        case t.Proportional(_, _, over) if set(over) & set(free_vars(t.And(given))):
            raise Refused("a hypothesis speaks of a variable that the proportionality ranges over")
        case _:
            yield statement, tuple(_conjuncts(given))


def _conjuncts(given: Given) -> Iterator[t.Condition]:
    for condition in map(pushed, given):
        yield from _conjuncts(condition.parts) if isinstance(condition, t.And) else (condition,)


def _narrowed(given: Given) -> Values:
    """Hypotheses such as λ < 1 become part of the scalar's domain."""
    domains: dict[t.Symbol, t.Interval] = {}
    for condition in given:
        match condition:
            case t.Compare(sign, t.Apply(t.Symbol() as symbol, ()), t.Number(value)):
                is_upper = sign[0] == "<"
            case t.Compare(sign, t.Number(value), t.Apply(t.Symbol() as symbol, ())):
                is_upper = sign[0] == ">"
            case _:
                continue
        if is_scalar(symbol) and isinstance(
            domain := domains.get(symbol, symbol.domain), t.Interval
        ):
            if sign == "=":
                domains[symbol] = t.Interval(value, value)
            elif _contains(domain, value) and is_upper:
                domains[symbol] = replace(domain, high=value, open_high="=" not in sign)
            elif _contains(domain, value):
                domains[symbol] = replace(domain, low=value, open_low="=" not in sign)
    # The reserved mark keeps a narrowed symbol apart from any other of the same name.
    return tuple(
        (symbol, number(domain.low))
        if domain.low is not None and domain.low == domain.high
        else (symbol, ratios.scalar(t.Symbol(f"{symbol.name}{RESERVED}{place}", (), domain)))
        for place, (symbol, domain) in enumerate(domains.items())
    )


def _contains(domain: t.Interval, value: Fraction) -> bool:
    above = (
        domain.low is None or domain.low < value or (domain.low == value and not domain.open_low)
    )
    below = (
        domain.high is None
        or value < domain.high
        or (domain.high == value and not domain.open_high)
    )
    return above and below


def _by_cases(
    statement: t.Condition,
    given: Given,
    values: Values,
    case: tuple[Excluded, ...],
    planner: Planner,
) -> Iterator[Part]:
    """Prove the general case, and then each value of a scalar that its proof divided by."""
    with recording() as everything:
        with recording() as setting_up:
            sequent = _sequent(statement, given, values)
        if not case and impossible(sequent.scope.known):
            raise Refused("no instance meets the hypotheses")
        plan = planner(sequent)
        if plan is None:
            raise Refused("no plan was found")
        derivation = _replay(sequent, plan)
    yield Part(case, statement, frozenset(setting_up), derivation)
    for excluded in sorted((e for e in everything if isinstance(e, Excluded)), key=repr):
        symbol, value = excluded.symbol, excluded.value
        assert isinstance(symbol.domain, t.Interval)
        if _contains(symbol.domain, value):
            old, new = ratios.scalar(symbol), number(value)
            special = ((symbol, new), *((s, new if v == old else v) for s, v in values))
            yield from _by_cases(statement, given, special, (*case, excluded), planner)


def _replay(sequent: Sequent, plan: Plan) -> Step:
    with recording() as notes:
        goals = subgoals(sequent, plan.move)
    if len(goals) != len(plan.then):
        raise Refused("the plan leaves a goal open")
    return Step(sequent, plan.move, frozenset(notes), tuple(map(_replay, goals, plan.then)))


def _sequent(statement: t.Condition, given: Given, values: Values) -> Sequent:
    variables = free_vars(t.And((statement, *given)))
    known = [linear(named(each)) for each in variables if each.over is t.INTEGER]
    facts = []
    for fact in (fact for each in given for fact in stated(each, values, "hypothesis")):
        whole = None if fact.variables else as_linear(fact.form)
        if whole is None:
            facts.append(fact)
        else:
            known.append(whole.shifted(-(fact.relation == ">")))
            known += [whole.scaled(-1)] * (fact.relation == "=")
    demanded = [*demands(statement, values), *demands_if_true(t.And(given), values)]
    for atoms, guards, bound in demanded:
        # A region that no instance is in: if all its guards but one are known, that one fails.
        if not atoms and all(each.sort.finite for each in bound):
            doubtful = [guard for guard in guards if not entails(tuple(known), guard)]
            if len(doubtful) <= 1:
                known.append(doubtful[0].negation() if doubtful else fixed(-1))
    kinds = {
        kind: [d for d in demanded if d.atoms and d.atoms[0].head.kind == kind]
        for kind in ("nonzero", "defined")
    }
    existing = frozenset(d.atoms[0].head for d in kinds["defined"] if not d.guards)
    scope = Scope(
        tuple(sorted({g for g in known if g.terms or g.constant < 0})), tuple(kinds["nonzero"])
    )
    constrained = frozenset(free_vars(t.And(given)))
    relation = relation_of(statement) if isinstance(statement, t.Compare) else "="
    blank = Sequent((), relation, scope, tuple(facts), values, existing, constrained, statement)
    return blank.wanting(_goal(statement, values))


def _goal(statement: t.Condition, values: Values) -> Form:
    match statement:
        case t.Compare():
            return difference(statement, values)
        case t.Proportional(left, right, _):
            these, those = (align(translate(side, values), NOWHERE) for side in (left, right))
            if these and those:
                factor = ratios.times(these[-1][1], ratios.invert(those[-1][1]))
                if ratios.positive(factor):
                    return subtract(these, scale(those, factor))
            raise Refused("no constant of proportionality was found")
    return indicator(statement, False, values)
