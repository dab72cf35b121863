"""Sums, products, integrals, maxima and limits: what they bind, and over what."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from bellcheck.language import build
from bellcheck.language.terms import (
    INTEGER,
    Add,
    Apply,
    Condition,
    Fold,
    Limit,
    Multiply,
    Number,
    Power,
    Symbol,
    Term,
    Var,
    add,
    as_term,
    multiply,
)
from bellcheck.language.traversal import free
from bellcheck.latex.syntax import (
    Bracket,
    Conditioned,
    Dots,
    Name,
    Node,
    Numeral,
    Operator,
    Product,
    Relation,
)
from bellcheck.meaning import indices, policies, setting, trajectories, values
from bellcheck.meaning.conditions import condition
from bellcheck.meaning.problems import OutOfScope, Unreadable
from bellcheck.meaning.reading import Occurrence, Scope
from bellcheck.meaning.shapes import bound_names, factors_of, is_name, names_in, spelled, walk
from bellcheck.meaning.times import constant, tidy
from bellcheck.meaning.values import BestPolicies, Maximisers, Tensor, Value, entrywise, number

Body = Callable[[Scope], Value]
FOLDS: dict[str, Fold] = {"sum": "sum", "int": "sum", "prod": "product", "max": "max", "min": "min"}
_TIME_LETTERS = frozenset("thkl")


def bind_all(scope: Scope, names: Sequence[Node]) -> tuple[Scope, list[tuple[Name, Var]]]:
    bound = []
    for name in names:
        if not isinstance(name, Name):
            raise Unreadable("what this operator ranges over is not understood", name)
        scope, var = indices.bind(scope, name)
        bound.append((name, var))
    return scope, bound


def record(scope: Scope, bound: list[tuple[Name, Var]], body: Value) -> None:
    """Remember each binder and whether its body uses it: a free index is judged by these."""
    inside = body.entry if isinstance(body, Tensor) else body
    if not scope.within and isinstance(inside, Term):
        for name, var in bound:
            used = var in free(inside)
            scope.reading.binders.append(Occurrence(scope.reading.member, name, var, used))


def fold(scope: Scope, operator: Operator, body: Body) -> Value:
    how, names = FOLDS.get(operator.kind), bound_names(operator)
    if not operator.sub:
        raise Unreadable("what this operator ranges over is not written", operator)
    if any(name.text == "π" or policies.is_parameter(name) for name in names):
        return _over_policies(scope, operator, names[0], body)
    if how is not None and len(names) == 1 and _counts(scope, operator, names[0]):
        return _over_integers(scope, operator, how, names[0], body)
    listed: list[Node] = list(names)
    if trajectories.lists_trajectory(operator.sub):
        listed = trajectories.spelled_out(scope, operator.sub)
    elif len(names) < len(operator.sub):
        raise Unreadable("what this operator ranges over is not understood", operator)
    if any(is_name(name, "THN") for name in listed):
        raise Unreadable("the limits of this sum are not written", operator)
    clocks = {spelled(clock) for name in names for clock in names_in(*name.sub)}
    member = scope.reading.nodes[max(scope.reading.member, 0)]
    summed = (n for node in walk(member) if isinstance(node, Operator) for n in bound_names(node))
    if any(spelled(n) in clocks and ("integer", spelled(n)) not in scope.bound for n in summed):
        raise Unreadable("an operator over a whole sequence is not read", operator)
    inner, bound = bind_all(scope, listed)
    tests = _restrictions(inner, operator)
    value = body(inner)
    record(scope, bound, value)
    over = [var for _, var in bound]
    if how is None:
        if len(over) != 1 or tests:
            raise Unreadable("an argmax is read over one whole set only", operator)
        return Maximisers(over[0], number(value) * (1 if operator.kind == "argmax" else -1))
    if tests and how != "sum":
        raise Unreadable("a maximum or product over part of a set is not read", operator)
    mask = [build.indicator(test) for test in tests]
    return entrywise(value, lambda entry: build.fold(how, over, multiply(*mask, entry)))


def _counts(scope: Scope, operator: Operator, name: Name) -> bool:
    if indices.sort_of(scope, name) is None and operator.sup and name.text not in "rR":
        if not indices.is_integer(scope, name) and isinstance(operator.sub[0], Relation):
            scope.reading.need(indices.sort_fact(scope, name.text), INTEGER)
    if not indices.is_integer(scope, name):
        return False
    limited = isinstance(operator.sub[0], Relation) and operator.sub[0].signs != ("∈",)
    return limited or name.text in "th" or indices.sort_of(scope, name) is INTEGER


def _restrictions(scope: Scope, operator: Operator) -> list[Condition]:
    tests = []
    for item in operator.sub:
        if isinstance(item, Conditioned):
            raise Unreadable("what this operator ranges over is not understood", operator)
        if not isinstance(item, Relation):
            continue
        whole_set = item.signs == ("∈",) and is_whole_set(item.members[1])
        counted = item.signs == ("=",) and item.members[1] in (Numeral("0"), Numeral("1"))
        if not whole_set and not (counted and operator.sup and operator.sup != (Name("∞"),)):
            tests.append(condition(scope, item))
    return tests


def is_whole_set(node: Node) -> bool:
    """S, A(s) or S × A; a set with any other name may be a part of one."""
    if isinstance(node, Name):
        plain = not node.primes and not node.accent
        return plain and node.text in set("SAXURYZ") and not any(map(_is_label, node.sub))
    return isinstance(node, Product) and is_whole_set(node.factors[0])


def _is_label(script: Node) -> bool:
    return not is_name(script, "sxtk")


def _limits(scope: Scope, operator: Operator) -> tuple[Term, Term | None]:
    first: Term | None = None
    end: Node | None = operator.sup[0] if len(operator.sup) == 1 else None
    shortfall = 0
    match operator.sub:
        case (Relation((_, low), ("=" | "≥" | ">" as sign,)),):
            first = tidy(indices.integer(scope, low) + int(sign == ">"))
        case (Relation((_, high), ("≤" | "<" as sign,)),):
            end, shortfall = high, int(sign == "<")
        case (Relation((low, _, high), ("≤" | "<" as opening, "≤" | "<" as closing)),):
            first = tidy(indices.integer(scope, low) + int(opening == "<"))
            end, shortfall = high, int(closing == "<")
        case (Relation((_, low), ("=",)), *_, Dots(), high):
            first, end = indices.integer(scope, low), high
        case (Name(text),) if text in _TIME_LETTERS:
            pass
        case _:
            raise Unreadable("the limits of this sum are not understood", operator)
    if first is None:
        first = setting.origin(scope)
    if end is None:
        return first, setting.last_time(scope)
    if is_name(factors_of(end)[-1], "∞") or names_in(end) == [Name("∞")]:
        return first, None
    return first, tidy(indices.integer(scope, end) - shortfall)


def _over_integers(scope: Scope, operator: Operator, how: Fold, name: Name, body: Body) -> Value:
    if operator.kind == "int":
        raise OutOfScope("an integral over the reals is no finite sum", operator)
    first, last = _limits(scope, operator)
    is_time = name.text in "th"
    if "concrete" in scope.reading.cache and last is not None and how in ("sum", "product"):
        low, high = constant(first), constant(last)
        if low is not None and high is not None:
            total: Value = as_term(int(how == "product"))
            for step in map(as_term, range(low, high + 1)):
                inner = replace(
                    indices.attach(scope, name, step), now=step if is_time else scope.now
                )
                total = values.combine(total, body(inner), add if how == "sum" else multiply)
            return total
    inner, var = indices.bind(scope, name, INTEGER)
    inner = replace(inner, floors={**scope.floors, var: first}, now=var if is_time else scope.now)
    value = body(inner)
    record(scope, [(name, var)], value)
    if last is not None and how == "sum" and not set(free(last - first)) & set(scope.floors):
        scope.reading.interior[first <= last] = None
    if last is None and how != "sum":
        raise Unreadable(f"an endless {how} is not read", operator)
    return entrywise(value, lambda entry: build.series(var, first, last, entry, how))


def _over_policies(scope: Scope, operator: Operator, name: Name, body: Body) -> Value:
    if any(isinstance(item, Relation) and item.signs != ("∈",) for item in operator.sub):
        raise OutOfScope("an optimisation under constraints states no relation", operator)
    if name.text not in "πθ":
        raise OutOfScope("an optimisation over parameters depends on the function class", operator)
    ranging = name if name.text == "π" else policies.of_parameter(name)
    if operator.kind in ("argmax", "argmin"):
        symbol = policies.policy(scope, ranging)
        value = body(scope)
        score = value.entry if isinstance(value, Tensor) else number(value)
        if not isinstance(symbol, Symbol) or symbol not in free(score):
            raise Unreadable("what is maximised here is not understood", operator)
        return BestPolicies(score if operator.kind == "argmax" else -score)
    if operator.kind not in ("max", "min"):
        raise Unreadable("a sum over policies is not read", operator)
    # One policy is best from every state at once, so it attains the maximum of any value.
    if not scope.bound.get("value follows"):
        raise Unreadable("a maximum over policies is read for values only", operator)
    best = replace(setting.model(scope), best=operator.kind).optimal_policy()  # type: ignore[arg-type]
    scope.explain(rf"\{operator.kind}_\pi", "attained by a policy that is greedy for the optimal Q")
    return body(replace(scope.binding(("policy", policies.key_of(ranging)), best), acting=best))


def limit(scope: Scope, operator: Operator, body: Body) -> Value:
    match operator.sub:
        case (Relation((Name() as name, end), ("→",)),) if names_in(end) == [Name("∞")]:
            if operator.kind == "lim" and indices.is_integer(scope, name):
                inner, var = indices.bind(scope, name, INTEGER)
                inner = inner.binding("under a limit", True)
                return entrywise(body(inner), lambda entry: Limit(var, entry))
    raise OutOfScope("only a limit in an integer that grows is read", operator)


def without_differentials(factors: Sequence[Node]) -> list[Node]:
    """Move each `d x` of a product into the subscript of the integral that it closes."""
    kept: list[Node] = []
    waiting: list[int] = []
    named = {spelled(n) for f in factors if isinstance(f, Operator) for n in bound_names(f)}
    closed, at = None, 0
    while at < len(factors):
        factor, following = factors[at], factors[at + 1] if at + 1 < len(factors) else None
        opened = waiting or closed is not None or named
        if opened and factor in (Name("d"), Name("d", "text"), Name("d", "bold")) and following:
            over = following.items if isinstance(following, Bracket) else (following,)
            if not all(spelled(each) in named for each in over):
                closed = waiting.pop() if waiting else closed
                if closed is None:
                    raise Unreadable("this differential has no integral", factor)
                integral = kept[closed]
                assert isinstance(integral, Operator)
                kept[closed] = replace(integral, sub=integral.sub + over)
            at += 2
            continue
        if isinstance(factor, Operator) and factor.kind == "int":
            if all(map(is_whole_set, factor.sub)):
                factor = replace(factor, sub=())
                waiting.append(len(kept))
        kept.append(factor)
        at += 1
    return kept


def policy_free_scale(score: Term) -> Term:
    """The score without factors that are plainly positive constants, which move no maximiser."""
    factors = score.factors if isinstance(score, Multiply) else (score,)
    return multiply(*(factor for factor in factors if not _is_positive(factor)))


def _is_positive(factor: Term) -> bool:
    match factor.base if isinstance(factor, Power) else factor:
        case Number(value):
            return value > 0
        case Var(name, _):
            return name in ("T", "H", "N")
        case Add((Multiply((Number(minus), Apply(Symbol(role="discount"), ()))), Number(one))):
            return minus == -1 and one == 1
    return False
