"""Conditions, and the terms that branch on an order: If, max, min, argmax.

A truth value is a float: TRUE, FALSE, NaN for undefined, and LIKELY or UNLIKELY where a tie is
too close to call or only some integers were tried. And is then min, Or is max, Not is 1 − x.
"""

from __future__ import annotations

from functools import lru_cache, reduce

import numpy as np

from bellcheck.language.build import equal, sum_over
from bellcheck.language.build import for_all as every
from bellcheck.language.terms import (
    ONE,
    And,
    ArgMax,
    Compare,
    Condition,
    ForAll,
    If,
    Or,
    Proportional,
    Term,
)
from bellcheck.refuter.machine import Env, Machine
from bellcheck.refuter.scalars import NEAR
from bellcheck.refuter.sequences import outlook
from bellcheck.refuter.tensors import SLOT, Array, Tensor, axis_of, blanked, combine, where

TRUE, LIKELY, UNLIKELY, FALSE = 1.0, 0.75, 0.25, 0.0
_INTEGERS_TRIED = 8

# The truth of each relation when left − right is negative, zero, NEAR and positive.
_TRUTH = {
    "=": (FALSE, TRUE, LIKELY, FALSE),
    "<=": (TRUE, TRUE, LIKELY, FALSE),
    "<": (TRUE, FALSE, UNLIKELY, FALSE),
    ">=": (FALSE, TRUE, LIKELY, TRUE),
    ">": (FALSE, FALSE, UNLIKELY, TRUE),
}
_SIGNS = (-1.0, 0.0, NEAR, 1.0)


def _same_member(left: Array, right: Array) -> Array:
    return np.where((left < 0) | (right < 0), np.nan, left == right)


def order(m: Machine, left: Tensor, right: Tensor) -> Tensor:
    return combine(m.arithmetic.order, left.unprobed(), right.unprobed())


def compare(m: Machine, node: Compare, env: Env) -> Tensor:
    left, right = m.value(node.left, env), m.value(node.right, env)
    if node.left.sort.finite:
        return combine(_same_member, left, right)
    signs = order(m, left, right)
    if m.arithmetic.exact and (signs.data == NEAR).any():
        m.note("enclosed")
    return Tensor(signs.axes, np.interp(signs.data, _SIGNS, _TRUTH[node.sign]))


def connect(m: Machine, node: And | Or, env: Env) -> Tensor:
    join, start = (np.minimum, TRUE) if isinstance(node, And) else (np.maximum, FALSE)
    result = Tensor((), np.array([start]))
    for part in node.parts:
        result = combine(join, result, m.value(part, env))
    return result


def integers_to_try(m: Machine, node: ForAll, env: Env) -> tuple[range, bool]:
    """Values of a quantified integer, and whether the rest only repeat them."""
    ahead = outlook(m, node.body, node.var, {**env, node.var: 0})
    if ahead is not None and ahead.periodic:
        return range(ahead.settled + ahead.order), True
    return range(_INTEGERS_TRIED + (0 if ahead is None else ahead.settled)), False


def for_all(m: Machine, node: ForAll, env: Env) -> Tensor:
    if node.var.over.finite:
        return m.value(node.body, env).fold(axis_of(node.var), np.minimum)
    values, complete = integers_to_try(m, node, env)
    result = Tensor((), np.array([TRUE if complete else LIKELY]))
    for value in values:
        m.spend(1)
        result = combine(np.minimum, result, m.value(node.body, {**env, node.var: value}))
    return result


@lru_cache(maxsize=256)
def as_equation(node: Proportional) -> Condition:
    """Two vectors are proportional when they are equal once each is scaled to norm one."""

    def scaled(side: Term) -> Term:
        norm = sum_over(node.over, abs(side))
        return side / If(equal(norm, 0), ONE, norm)

    return every(node.over, equal(scaled(node.left), scaled(node.right)))


def proportional(m: Machine, node: Proportional, env: Env) -> Tensor:
    return m.value(as_equation(node), env)


def _reading(result: Tensor, source: Tensor) -> Tensor:
    """Keep the times that `source` reads, since one may lie before the trajectory's start."""
    sizes = zip(source.axes, source.data.shape, strict=False)
    return result.spread({axis: size for axis, size in sizes if axis[0] == SLOT})


def choose(m: Machine, node: If, env: Env) -> Tensor:
    truth = m.value(node.condition, env)
    # Floats must guess at a near tie; an exact run must not.
    sure = 0.5 if m.arithmetic.exact else 0.25
    yes, no = truth.data >= 0.5 + sure, truth.data <= 0.5 - sure
    if yes.all() or no.all():
        return _reading(m.value(node.then if yes.all() else node.otherwise, env), truth)
    then, otherwise = m.value(node.then, env), m.value(node.otherwise, env)
    result = where(Tensor(truth.axes, yes), then, otherwise)
    return m.blank(result, Tensor(truth.axes, ~(yes | no)))


def extreme(m: Machine, fold: str, values: list[Tensor]) -> Tensor:
    if fold == "min":
        return -extreme(m, "max", [-value for value in values])

    def larger(left: Tensor, right: Tensor) -> Tensor:
        point, other = left.unprobed(), right.unprobed()
        if point is left and other is right:
            return combine(m.arithmetic.maximum, left, right)
        return where(combine(m.arithmetic.at_least, point, other), left, right)

    return reduce(larger, values)


def argmax(m: Machine, node: ArgMax, env: Env) -> Tensor:
    axis, size = axis_of(node.var), m.world.size(node.var.over)
    body, liking = (m.value(part, env).unprobed() for part in (node.body, node.preference))
    best = Tensor((), np.array([0]))
    score, liked = body.pick(axis, 0), liking.pick(axis, 0)
    unsure = m.floats(score + liked).map(np.isnan)
    for at in range(1, size):
        rival, rival_liked = body.pick(axis, at), liking.pick(axis, at)
        first, second = order(m, rival, score), order(m, rival_liked, liked)
        unsure = combine(np.logical_or, unsure, (first + second).map(np.isnan))
        verdict = where(first.map(lambda signs: np.abs(signs) < 1), second, first)
        if m.arithmetic.exact:
            close = combine(lambda a, b: (a == NEAR) | (b == NEAR), first, verdict)
            unsure = combine(np.logical_or, unsure, close)
        wins = verdict.map(lambda signs: signs == 1)
        best = where(wins, Tensor((), np.array([at])), best)
        score, liked = where(wins, rival, score), where(wins, rival_liked, liked)
    return _reading(blanked(best, unsure, -1), unsure)
