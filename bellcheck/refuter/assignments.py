"""Small values for a claim's free integers that meet the hypotheses on integers alone."""

from __future__ import annotations

import operator
import random
from collections.abc import Callable, Mapping
from functools import lru_cache
from itertools import product

from bellcheck.language.terms import INTEGER, And, Compare, Condition, Not, Or, Var
from bellcheck.language.traversal import free
from bellcheck.refuter.indices import linear, plain_integer

_RELATIONS: dict[str, Callable[..., bool]] = {"=": operator.eq, "<=": operator.le, "<": operator.lt}
_RELATIONS |= {">=": operator.ge, ">": operator.gt}
_MOST_CANDIDATES = 3000
_LARGEST_LANDMARK = 1000


def is_about_integers(condition: Condition) -> bool:
    """Whether it only compares linear forms in integer variables."""
    match condition:
        case Compare(_, left, right):
            zeros = dict.fromkeys(free(condition), 0)
            return None not in (plain_integer(left, zeros), plain_integer(right, zeros))
        case And(parts) | Or(parts):
            return all(map(is_about_integers, parts))
        case Not(part):
            return is_about_integers(part)
    return False


def holds(condition: Condition, env: Mapping[Var, int]) -> bool:
    match condition:
        case Compare(sign, left, right):
            return bool(_RELATIONS[sign](plain_integer(left, env), plain_integer(right, env)))
        case And(parts):
            return all(holds(part, env) for part in parts)
        case Or(parts):
            return any(holds(part, env) for part in parts)
    assert isinstance(condition, Not)
    return not holds(condition.part, env)


def landmarks(comparisons: list[Compare]) -> frozenset[int]:
    """The constants that integers are compared with."""
    whole = [c for c in comparisons if c.left.sort is INTEGER and c.right.sort is INTEGER]
    gaps = (abs((linear(c.left) - linear(c.right)).constant) for c in whole)
    return frozenset(gap for gap in gaps if 3 < gap <= _LARGEST_LANDMARK)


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
        envs = (dict(zip(variables, row, strict=True)) for row in rows)
        found = [env for env in envs if all(holds(condition, env) for condition in conditions)]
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
