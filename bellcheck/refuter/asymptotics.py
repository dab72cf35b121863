"""Limits that are not sums of recurrent differences: of iterates, averages, rational functions."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache
from typing import Any

from bellcheck.language.build import maximum
from bellcheck.language.terms import (
    INTEGER,
    Add,
    Apply,
    At,
    Builtin,
    Expect,
    FixedPoint,
    Function,
    If,
    Multiply,
    Node,
    Number,
    Power,
    Recursive,
    Reduce,
    Series,
    Symbol,
    Term,
    Var,
    multiply,
)
from bellcheck.language.traversal import bound_by, free, fresh, rebuild, substitute, walk
from bellcheck.refuter.assignments import holds, is_about_integers
from bellcheck.refuter.indices import linear
from bellcheck.refuter.lowering import inlined

_FAR = 10**9
_CONTINUOUS = (Add, Multiply, Builtin, Reduce, Apply, Function, Expect)


def _offset(term: Term, var: Var) -> int | None:
    """c, if the term is var + c."""
    gap = linear(term) - linear(var)
    return None if gap.parts else gap.constant


def _fixed_point(table: Recursive) -> FixedPoint | None:
    """The fixed point of a recursion's step, defined only where the step contracts."""
    clocks = [param for param in table.params if param.over is INTEGER]
    if len(clocks) != 1:
        return None
    clock, step, at = clocks[0], table.body, table.params.index(clocks[0])
    params = table.params[:at] + table.params[at + 1 :]
    while (
        isinstance(step, If)
        and free(step.condition) == (clock,)
        and is_about_integers(step.condition)
    ):
        step = step.then if holds(step.condition, {clock: _FAR}) else step.otherwise
    unknown = fresh(Symbol(table.name, tuple(param.over for param in params)), table.body)

    def timeless(node: Any) -> Any:
        if table.unknown not in free(node) or clock in bound_by(node):
            return node
        if isinstance(node, Apply) and node.table is table.unknown:
            looks_back = (_offset(node.args[at], clock) or 0) < 0
            return unknown(*node.args[:at], *node.args[at + 1 :]) if looks_back else node
        return rebuild(node, timeless)

    body = timeless(step)
    if clock in free(body) or table.unknown in free(body) or body.sort.finite:
        return None
    # The max of one term is not affine in form, so the solver demands a contraction.
    return FixedPoint(table.name, params, maximum(body), unknown)


@lru_cache(maxsize=256)
def at_fixed_points(body: Term, var: Var) -> Term | None:
    """The limit of a continuous function of iterates: that function of their fixed points."""

    def settle(node: Node) -> Node:
        if var not in free(node) or var in bound_by(node):
            return node
        match node:
            case Apply(Recursive() as table, args) if (point := _fixed_point(table)) is not None:
                if all(_offset(arg, var) is not None for arg in args if arg.sort is INTEGER):
                    return point(*(arg for arg in args if arg.sort.finite))
            case Apply(Function(), args) if any(var in free(arg) for arg in args):
                return settle(inlined(node))
            case Power(_, Number()):
                return rebuild(node, settle)
        return rebuild(node, settle) if isinstance(node, _CONTINUOUS) else node

    result = settle(body)
    return result if isinstance(result, Term) and var not in free(result) else None


@lru_cache(maxsize=256)
def numerator(term: Term, var: Var) -> Term | None:
    """f, if the term is f / (var + c)."""
    match term:
        case Power(base, Number(exponent)) if exponent == -1 and _offset(base, var) is not None:
            return multiply()
        case Multiply(factors):
            for at, factor in enumerate(factors):
                if (top := numerator(factor, var)) is not None:
                    return multiply(*factors[:at], top, *factors[at + 1 :])
        case Reduce("sum", _, body) | Expect(body=body):
            top = numerator(body, var)
            return None if top is None else replace(term, body=top)
        case Apply(Function(), _) if var in free(term) and term.table.name:
            return numerator(inlined(term), var)
    return None


@lru_cache(maxsize=256)
def as_rational(body: Term, var: Var) -> tuple[Term, Symbol] | None:
    """The body with a real symbol for `var`, unless `var` is an index or an exponent in it."""
    for node in walk(body):
        match node:
            case Power(_, index) | At(_, index) | Expect(time=index):
                indices: tuple[Term | None, ...] = (index,)
            case Series(_, _, first, last, _):
                indices = (first, last)
            case Apply(_, args):
                indices = args
            case _:
                continue
        if any(
            index is not None and not index.sort.finite and var in free(index) for index in indices
        ):
            return None
    symbol = fresh(Symbol(var.name), body)
    return substitute(body, {var: symbol()}), symbol
