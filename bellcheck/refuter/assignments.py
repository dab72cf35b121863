"""Small values for a claim's free integers that meet the hypotheses on integers alone."""

from __future__ import annotations

import operator
import random
from collections.abc import Callable, Mapping
from functools import lru_cache, reduce
from itertools import compress, product
from math import prod

import numpy as np

from bellcheck.language.terms import (
    INTEGER,
    Add,
    And,
    Builtin,
    Compare,
    Condition,
    Multiply,
    Node,
    Not,
    Number,
    Or,
    Term,
    Var,
)
from bellcheck.language.traversal import children
from bellcheck.refuter.indices import linear
from bellcheck.refuter.tensors import Array
from bellcheck.refuter.worlds import integers

_RELATIONS: dict[str, Callable[..., Array]] = {
    "=": operator.eq,
    "<=": operator.le,
    "<": operator.lt,
}
_RELATIONS |= {">=": operator.ge, ">": operator.gt}
_PLAIN = (Var, Number, Add, Multiply, Builtin, Compare, And, Or, Not)
_MOST_CANDIDATES = 3000
_LARGEST_LANDMARK = 1000


@lru_cache(maxsize=4096)
def is_about_integers(node: Node) -> bool:
    """Whether it only compares sums, products, maxima and minima of integer variables."""
    if isinstance(node, Term) and node.sort is not INTEGER:
        return False
    return isinstance(node, _PLAIN) and all(map(is_about_integers, children(node)))


def _value(term: Term, env: Mapping[Var, Array]) -> Array:
    match term:
        case Var():
            return env[term]
        case Number(value):
            return np.array([value.numerator], object)
        case Add(parts):
            return sum([_value(part, env) for part in parts])
        case Multiply(parts):
            return prod([_value(part, env) for part in parts])
    assert isinstance(term, Builtin)
    values = [_value(arg, env) for arg in term.args]
    if term.name == "abs":
        return abs(values[0])
    return reduce(np.maximum if term.name == "max" else np.minimum, values)


def holds(condition: Condition, env: Mapping[Var, Array]) -> Array:
    """For a condition about integers, at one value of each variable or at arrays of them."""
    match condition:
        case Compare(sign, left, right):
            return np.asarray(_RELATIONS[sign](_value(left, env), _value(right, env)))
        case And(parts):
            return reduce(np.logical_and, [holds(part, env) for part in parts], np.True_)
        case Or(parts):
            return reduce(np.logical_or, [holds(part, env) for part in parts], np.False_)
    assert isinstance(condition, Not)
    return ~holds(condition.part, env)


@lru_cache(maxsize=16384)
def landmarks(node: Node) -> frozenset[int]:
    """The constants that integers are compared with."""
    found = frozenset[int]().union(
        *(landmarks(child) for child in children(node) if integers(child))
    )
    if isinstance(node, Compare) and node.left.sort is node.right.sort is INTEGER:
        gap = abs((linear(node.left) - linear(node.right)).constant)
        return found | {gap} if 3 < gap <= _LARGEST_LANDMARK else found
    return found


@lru_cache(maxsize=1024)
def assignments(
    variables: tuple[Var, ...],
    conditions: tuple[Condition, ...],
    largest: int,
    marks: frozenset[int] = frozenset(),
    pinned: tuple[tuple[Var, int], ...] = (),
) -> tuple[dict[Var, int], ...]:
    """All of them, in an order whose every prefix mixes typical, least and greatest values."""
    rng, found = random.Random(0), []
    for top in (largest, 2 * largest + 2):
        values = sorted(
            {*range(top + 1), *(mark + step for mark in marks for step in (-1, 0, 1, 2))}
        )
        ranges = [[dict(pinned)[var]] if var in dict(pinned) else values for var in variables]
        if len(values) ** len(variables) <= _MOST_CANDIDATES:
            rows = list(product(*ranges))
        else:
            rows = sorted({tuple(map(rng.choice, ranges)) for _ in range(_MOST_CANDIDATES)})
        columns = dict(zip(variables, np.array(rows, object).T, strict=True))
        allowed = np.broadcast_to(holds(And(conditions), columns), len(rows))
        found = [dict(zip(variables, row, strict=True)) for row in compress(rows, allowed)]
        if len(found) > 2 or not conditions:
            break
    rng.shuffle(found)
    typical = sorted(found, key=_typicality)
    least = sorted(found, key=lambda env: sum(env.values()))
    widest = sorted(found, key=lambda env: (-max(env.values(), default=0), sum(env.values())))
    turns = zip(typical, least, widest, found, least[::-1], strict=True)
    return tuple({id(env): env for turn in turns for env in turn}.values())


def _typicality(env: Mapping[Var, int]) -> tuple[int, int]:
    """Distinct values near 2 or 3 show a slip of an index, and cost little."""
    values = list(env.values())
    repeats = len(values) - len(set(values))
    return repeats + values.count(0), abs(max(values, default=0) - len(values) - 2) + sum(
        values
    ) // 8
