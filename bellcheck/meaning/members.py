"""The members of a chain under one reading, and the claim that a sign between two of them makes."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise, product

from bellcheck import codes, notation
from bellcheck.language import build
from bellcheck.language.claims import Claim
from bellcheck.language.terms import (
    ACTION,
    INTEGER,
    STATE,
    ZERO,
    And,
    ArgMax,
    ClaimError,
    Compare,
    Condition,
    Number,
    Or,
    Proportional,
    Term,
    Var,
    as_term,
)
from bellcheck.language.traversal import free_symbols, free_vars, kinds_in, substitute
from bellcheck.latex.syntax import Bracket, Name, Node, Product
from bellcheck.latex.trees import factors_of, has_norm, names_in, per_node, scripts_of, walk
from bellcheck.meaning import folds, models, policies, setting, tensors
from bellcheck.meaning.conditions import SIGNS, maximises
from bellcheck.meaning.expression import interpret
from bellcheck.meaning.problems import OutOfScope, SortClash, TooShort, Unreadable
from bellcheck.meaning.reading import NeedsFixedHorizon, Reading
from bellcheck.meaning.scope import Scope
from bellcheck.meaning.tensors import BestPolicies, Maximisers, Tensor, Value
from bellcheck.meaning.times import linear
from bellcheck.notation import Concept, conventions, letters, mainly

Member = Value | Unreadable
_HORIZONS = (2, 3)
FIXED_HORIZONS = "horizons 2 and 3"
BOUNDARY = "integers and γ range over"
EVERYWHERE = "all their values"
INTERIOR = "values away from the edges, where no sum is empty and no step is past an end"


def top_scope(reading: Reading) -> Scope:
    return Scope(reading, interpret)


def read_members(
    reading: Reading, nodes: Sequence[Node], scope: Scope | None = None, part: slice = slice(None)
) -> list[Member]:
    scope = scope or top_scope(reading)
    if all(policies.is_policy(scope, node) for node in nodes) and reading.task.is_bound:
        return [OutOfScope("an order on policies is not read", node) for node in nodes]
    reading.vectors = speaks_of_vectors(scope, nodes)
    members: list[Member] = []
    for position, node in list(enumerate(nodes))[part]:
        reading.member, reading.serial = position, 0
        members.append(read_member(_focused(scope), node))
    return members


def speaks_of_vectors(scope: Scope, nodes: Sequence[Node]) -> bool:
    """Whether some value stands without its argument, or some norm is taken."""
    if any(map(has_norm, nodes)):
        return True
    bare = [name for node in nodes for name in _uncalled(node)]
    tables = [name for name in bare if scope.glossary.means(name, *notation.TABLES)]
    operands = (
        n
        for node in walk(*nodes)
        for first, after in pairwise(factors_of(node))
        if scope.glossary.means(first, Concept.OPERATOR) and getattr(first, "font", "") == "cal"
        for n in names_in(after)[:1]
    )
    if any(letters.OPERANDS.has(name) and name in bare for name in operands):
        return True
    acted_on = tables and any(scope.glossary.means(name, Concept.OPERATOR) for name in bare)
    return any(acted_on or not mainly(name, Concept.OBJECTIVE) for name in tables)


@per_node
def _uncalled(member: Node) -> list[Name]:
    called = {
        id(factor)
        for node in walk(member)
        if isinstance(node, Product)
        for factor, after in zip(node.factors, node.factors[1:], strict=False)
        if isinstance(after, Bracket)
    }
    passed = called | {id(n) for node in walk(member) for n in walk(*scripts_of(node))}
    return [name for name in names_in(member) if id(name) not in passed]


def _focused(scope: Scope) -> Scope:
    """The scope in which the first free state and action are the ones at hand."""
    known = list(scope.reading.free.values())
    state = next((index for index in known if index.term.sort is STATE), scope.state)
    action = next((index for index in known if index.term.sort is ACTION), scope.action)
    return scope.but(state=state, action=action)


def read_member(scope: Scope, node: Node) -> Member:
    try:
        try:
            return scope.read(node)
        except NeedsFixedHorizon:
            return _at_fixed_horizons(scope, node)
    except Unreadable as problem:
        problem.span = problem.span if problem.span and problem.span[1] else node.span
        return problem.with_traceback(None)  # It is kept, and would keep every frame.
    except ClaimError as problem:
        return Unreadable(str(problem), node)
    except RecursionError:
        return Unreadable("it is nested past the limit", node, codes.PAST_LIMIT)
    finally:
        scope.reading.concrete = None


def _at_fixed_horizons(scope: Scope, node: Node) -> Value:
    """The member at a few horizons, and at each time within them, as one term by cases."""
    reading = scope.reading
    end, clock = setting.horizon(scope), setting.free_clock(node)
    assert isinstance(end, Var)
    cases: list[tuple[Condition, Value]] = []
    for size, step in product(_HORIZONS, (None,) if clock is None else range(max(_HORIZONS) + 1)):
        fixed = {end.name: as_term(size)}
        reading.concrete, reading.serial = fixed, 0
        tests = [build.equal(end, size)]
        if clock is not None and step is not None:
            first, last = setting.decision_times(scope)
            if not (isinstance(first, Number) and isinstance(last, Number)):
                raise Unreadable("the length of this trajectory is not understood", node)
            if not first.value <= step <= last.value:
                continue
            fixed[clock] = as_term(step)
            tests.append(build.equal(Var(clock, INTEGER), step))
            reading.clocks[Var(clock, INTEGER)] = None
        with suppress(TooShort):
            cases.append((And(tuple(tests)), scope.read(node)))
    if not cases:
        raise Unreadable("the length of this trajectory is not understood", node)
    reading.only[reading.member] = FIXED_HORIZONS
    reading.given[And((end >= min(_HORIZONS), end <= max(_HORIZONS)))] = None
    reading.given[Or(tuple(test for test, _ in cases))] = None
    result = cases[-1][1]
    for test, value in cases[-2::-1]:
        result = _by_cases(test, value, result)
    return result


def _by_cases(test: Condition, then: Value, otherwise: Value) -> Value:
    if isinstance(then, BestPolicies) and isinstance(otherwise, BestPolicies):
        return BestPolicies(build.choose(test, then.score, otherwise.score))
    return tensors.combine(then, otherwise, lambda x, y: build.choose(test, x, y))


def relate(scope: Scope, left: Value, sign: str, right: Value) -> Condition:
    if isinstance(left, BestPolicies) or isinstance(right, BestPolicies):
        return _same_policies(left, sign, right)
    if isinstance(left, Maximisers) and not isinstance(right, Maximisers):
        left, right = right, left
    if isinstance(right, Maximisers) and sign in ("=", "∈", ":=", "≡"):
        return _among_maximisers(left, right)
    sign = "=" if sign in (":=", "=:") else sign
    if sign == "≠":
        shape, first, second = tensors.aligned(left, right)
        return ~build.for_all(() if shape is None else shape.axes, build.equal(first, second))
    if sign not in SIGNS and sign != "∝":
        raise OutOfScope(f"{sign} states no exact relation")
    if (
        isinstance(left, Term)
        and isinstance(right, Term)
        and (left.sort.finite or right.sort.finite)
    ):
        if left.sort is not right.sort or sign != "=":
            raise SortClash(f"{tensors.kind_of(left)} is compared with {tensors.kind_of(right)}")
        return build.equal(left, right)
    left, right = _averaged(scope, left, right), _averaged(scope, right, left)
    shape, first, second = tensors.aligned(left, right)
    if sign != "∝":
        return Compare(SIGNS[sign], first, second)
    both = build.equal(first, second)
    over = shape.axes if shape else tuple(v for v in free_vars(both) if v.over.finite)
    if not over:
        raise Unreadable("what is held fixed in this proportion is not clear")
    return Proportional(first, second, over)


def _same_policies(left: Value, sign: str, right: Value) -> Condition:
    """Two argmaxes over policies agree if their bodies do, up to a positive factor."""
    if not (isinstance(left, BestPolicies) and isinstance(right, BestPolicies) and sign == "="):
        raise OutOfScope("a best policy is compared with something that is not one")
    return build.equal(folds.policy_free_scale(left.score), folds.policy_free_scale(right.score))


def _among_maximisers(member: Value, best: Maximisers) -> Condition:
    if isinstance(member, Maximisers) and member.var.over is best.var.over:
        x = Var(r"\dot{x}", best.var.over)
        return build.equal(*(build.indicator(maximises(each, x)) for each in (member, best)))
    if isinstance(member, Term) and member.sort is best.var.over:
        return maximises(best, member)
    if isinstance(member, Term) and not member.sort.finite:
        raise SortClash(f"a number is equated with {tensors.kind_of(best)}")
    raise Unreadable("what is compared with this argmax is not understood")


def _averaged(scope: Scope, value: Value, other: Value) -> Value:
    """V^π beside a number may stand for its mean over the initial state."""
    if not isinstance(value, Tensor) or tensors.sorts_of(value.axes) != (STATE,):
        return value
    if not isinstance(other, Term) or isinstance(other, Number):
        return value
    options = ["its mean over the initial state", "each of its entries"]
    state = _focused(scope).state
    options += [] if state is None else ["its entry at the state at hand"]
    answer = scope.choose("a value without its state stands for", options)
    if answer == options[0]:
        return build.sum_over(value.axes, models.model(scope).start(*value.axes) * value.entry)
    return value if answer == options[1] or state is None else value.at([state.term])


def claim_of(
    scope: Scope, statement: Condition, given: Sequence[Condition], members: Sequence[int]
) -> Claim:
    """The statement under its hypotheses, with each free time kept within the horizon."""
    reading = scope.reading
    counters = {var for var in free_vars(And((statement, *given))) if var.over is INTEGER}
    bounds = [*_time_bounds(scope, counters, strict=False)]
    interior = [c for c in reading.interior if free_vars(c) and set(free_vars(c)) <= counters]
    interior += [c for c in _time_bounds(scope, counters, strict=True) if c not in bounds]
    interior += [
        var >= 1
        for var in free_vars(statement)
        if var.over is INTEGER and var.name in letters.LENGTHS
    ]
    if ArgMax in kinds_in(statement):
        # With γ = 0 the future ties every action.
        interior += [s() > 0 for s in free_symbols(statement) if s.role == "discount"]
    if interior and reading.choose(BOUNDARY, (EVERYWHERE, INTERIOR)) == INTERIOR:
        bounds += interior
    assumed = [c for c in reading.given if set(free_vars(c)) <= counters or not free_vars(c)]
    conditions = list(dict.fromkeys((*bounds, *assumed, *given)))
    point = reading.point
    only = [reading.only[member] for member in members if member in reading.only]
    return Claim(
        substitute(statement, point),
        [substitute(condition, point) for condition in conditions],
        only=" and ".join(dict.fromkeys(only)),
    )


def _time_bounds(scope: Scope, counters: set[Var], *, strict: bool) -> list[Condition]:
    """Each free time lies between the first and last decision; `strict`: so does t+1 or t−1."""
    reading = scope.reading
    clocks = [c for c in reading.clocks if free_vars(c) and set(free_vars(c)) <= counters]
    finite = reading.setting in (conventions.FINITE, conventions.FINITE_DISCOUNTED)
    first: Term = as_term(int(reading.made.get(conventions.FIRST_TIME.question, "0")))
    if not finite:
        shifted = [c for c in clocks if any(weight < 0 for weight in linear(c).values())]
        plain = [v for c in clocks for v in free_vars(c)[:1]] if first is not ZERO else []
        return [clock >= first for clock in (shifted if strict else plain)]
    end = setting.horizon(scope)
    if not clocks and end not in counters:
        return []
    first, last = setting.decision_times(scope)
    times = [c for c in clocks if strict or isinstance(c, Var)]
    times += [] if times else [v for c in clocks for v in free_vars(c)[:1]]
    inside = [
        b for time in times if end not in free_vars(time) for b in (first <= time, time <= last)
    ]
    return [first <= last, *inside]
