"""Rewrites that move an `Expect` inward, until its body is a product of narrow factors."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache

from bellcheck.language.build import delta, indicator
from bellcheck.language.terms import (
    INTEGER,
    ONE,
    ZERO,
    Add,
    And,
    Apply,
    At,
    Derivative,
    Expect,
    Function,
    If,
    Multiply,
    Node,
    Not,
    Number,
    Power,
    Recursive,
    Reduce,
    Series,
    Term,
    Var,
    add,
    multiply,
)
from bellcheck.language.traversal import children, free, fresh, on_trajectory, substitute
from bellcheck.refuter.indices import linear

_HIGHEST_MOMENT = 4
_WIDEST_SPAN = 2


@lru_cache(maxsize=8192)
def inlined(call: Apply) -> Term:
    """The body of a function at its arguments."""
    assert isinstance(call.table, Function)
    pairs = zip(call.table.params, call.args, strict=True)
    return substitute(call.table.body, {param: arg for param, arg in pairs if param is not arg})


@lru_cache(maxsize=8192)
def at_integers(call: Apply) -> Term:
    """The body of a function at its integer arguments, its finite parameters left free."""
    assert isinstance(call.table, Function)
    pairs = zip(call.table.params, call.args, strict=True)
    return substitute(call.table.body, {p: arg for p, arg in pairs if p.over is INTEGER})


def random_children(node: Node) -> tuple[Node, ...]:
    """The parts of a node that read the same trajectory as it does."""
    parts: tuple[Node | None, ...] = children(node)
    match node:
        case Expect(process, time, state, action, _):
            parts = (process, time, state, action)
        case Apply(Function(), args):
            parts = (at_integers(node), *args)
    return tuple(part for part in parts if part is not None and on_trajectory(part))


@lru_cache(maxsize=16384)
def _times(node: Node) -> frozenset[Term] | None:
    """The times at which a node reads the trajectory; None if they have no fixed number."""
    if isinstance(node, At):
        return None if on_trajectory(node.time) else frozenset([node.time])
    if isinstance(node, Series | Recursive) and on_trajectory(node.body):
        return None
    found: frozenset[Term] = frozenset()
    for child in random_children(node):
        if (more := _times(child)) is None:
            return None
        found |= more
    return found


def _is_wide(term: Term) -> bool:
    times = _times(term)
    if times is None:
        return True
    forms = [linear(time) for time in times]
    offsets = [form.constant for form in forms] or [0]
    return len({form.parts for form in forms}) > 1 or max(offsets) - min(offsets) > _WIDEST_SPAN


def factors_of(term: Term) -> tuple[Term, ...]:
    return term.factors if isinstance(term, Multiply) else (term,)


@lru_cache(maxsize=8192)
def lowered(mean: Expect) -> Term:
    """One step inward, or the node itself when there is none."""
    factors = factors_of(mean.body)
    random = [factor for factor in factors if on_trajectory(factor)]
    if not random:
        # A starting point that is undefined still leaves the mean undefined.
        pins = [pin for pin in (mean.state, mean.action) if pin and not isinstance(pin, Var)]
        return multiply(mean.body, *(delta(pin, pin) for pin in pins))
    if len(random) < len(factors):
        fixed = (factor for factor in factors if not on_trajectory(factor))
        return multiply(*fixed, replace(mean, body=multiply(*random)))
    for at, factor in enumerate(random):
        if _is_wide(factor) or (len(random) == 1 and isinstance(factor, Add)):
            opened = _opened(mean, factor, multiply(*random[:at], *random[at + 1 :]))
            if opened is not None:
                return opened
    return mean


def _opened(mean: Expect, factor: Term, rest: Term) -> Term | None:
    def of(*parts: Term) -> Term:
        return replace(mean, body=multiply(rest, *parts))

    match factor:
        case Add(terms):
            return add(*map(of, terms))
        case Reduce("sum", var, body):
            new = fresh(var, mean) if var in free(mean) else var
            return Reduce("sum", new, of(substitute(body, {var: new})))
        case Series("sum", var, first, last, body):
            if any(end is not None and on_trajectory(end) for end in (first, last)):
                return None
            new = fresh(var, mean) if var in free(mean) else var
            return Series("sum", new, first, last, of(substitute(body, {var: new})))
        case Apply(Function() as table, _) if on_trajectory(table) or table.name:
            return of(inlined(factor))
        case Power(base, Number(n)) if n.denominator == 1 and 2 <= n <= _HIGHEST_MOMENT:
            return of(*[base] * int(n))
        case If(condition, then, otherwise) if not on_trajectory(condition):
            return If(condition, of(then), of(otherwise))
        case If(condition, then, otherwise) if _is_wide(then) or _is_wide(otherwise):
            return of(indicator(condition), then) + of(indicator(Not(condition)), otherwise)
        case If(And(parts), then, otherwise) if then is ONE and otherwise is ZERO:
            return of(*map(indicator, parts))
        case Derivative(step, body) if step not in free(mean):
            return Derivative(step, of(body))
    return None
