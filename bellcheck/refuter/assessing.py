"""What a batch of instances says about a claim."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce

import numpy as np

from bellcheck.language.claims import Claim
from bellcheck.language.terms import (
    INTEGER,
    ZERO,
    And,
    Compare,
    Condition,
    ForAll,
    Not,
    Or,
    Proportional,
    Symbol,
    Var,
)
from bellcheck.language.traversal import free_vars
from bellcheck.lazy import lazy
from bellcheck.refuter import assignments
from bellcheck.refuter.branching import FALSE, LIKELY, TRUE, as_equation, integers_to_try
from bellcheck.refuter.hypotheses import conjuncts, unquantified
from bellcheck.refuter.limits import WORK_OF_ONE_EVALUATION
from bellcheck.refuter.machine import Env, Machine, Note
from bellcheck.refuter.tensors import Array, Tensor, aligned, axis_of, combine, where
from bellcheck.refuter.worlds import integers, unknowns

# Sides smaller than this tie for want of size, not because a bound is tight.
_NEGLIGIBLE = 1e-7


@dataclass(frozen=True)
class Problem:
    """A claim, ready to be assessed."""

    claim: Claim

    @lazy
    def whole(self) -> Condition:
        return self.claim.whole

    @lazy
    def symbols(self) -> tuple[Symbol, ...]:
        return unknowns(self.whole)

    @lazy
    def discounts(self) -> tuple[Symbol, ...]:
        return tuple(symbol for symbol in self.symbols if symbol.role == "discount")

    @lazy
    def _hypotheses(self) -> dict[bool, tuple[Condition, ...]]:
        parts = [each for given in self.claim.given for each in conjuncts(given)]
        simple = tuple(filter(assignments.is_about_integers, parts))
        return {True: simple, False: tuple(each for each in parts if each not in simple)}

    @lazy
    def given(self) -> And:
        """The hypotheses that the choice of integers does not already meet."""
        return And(self._hypotheses[False])

    @lazy
    def is_identity(self) -> bool:
        cores = (unquantified(each)[1] for each in conjuncts(self.claim.statement))
        return all(
            isinstance(core, Proportional) or (isinstance(core, Compare) and core.sign == "=")
            for core in cores
        )

    @lazy
    def bound(self) -> Compare | None:
        """The statement, if it is one inequality."""
        core = unquantified(self.claim.statement)[1]
        return core if isinstance(core, Compare) and core.sign != "=" else None

    def allows(self, env: Mapping[Var, int]) -> bool:
        """Whether these integers meet the hypotheses on integers alone."""
        columns = {var: np.array([value], object) for var, value in env.items()}
        return bool(assignments.holds(And(self._hypotheses[True]), columns).all())

    def assignments(
        self, largest: int, pinned: Mapping[Var, int] | None = None
    ) -> tuple[dict[Var, int], ...]:
        variables = tuple(sorted(integers(self.whole), key=lambda var: var.name))
        marks = assignments.landmarks(self.whole)
        known = tuple((var, value) for var, value in (pinned or {}).items() if var in variables)
        return assignments.assignments(variables, self._hypotheses[True], largest, marks, known)


class Assessment:
    """One entry an instance. It counts if it does at some value of the free finite variables."""

    # The nearer to failing, the higher: above 0 fails, and below −1 misses the hypotheses.
    score: Array = None
    notes: frozenset[Note]
    work: float

    def __init__(self, m: Machine, given: Tensor, holds: Tensor) -> None:
        self._count, self._exact = m.world.count, m.arithmetic.exact
        self._axes, (self._assumed, self._truth) = aligned(given, holds)
        self.applies = Tensor(self._axes, (self._assumed >= LIKELY) & (self._truth == self._truth))
        self.met = _each(self.applies.data, self._count)

    @lazy
    def failures(self) -> Tensor:
        sure = self._assumed == TRUE if self._exact else self.applies.data
        return Tensor(self._axes, sure & (self._truth == FALSE))

    @lazy
    def failed(self) -> Array:
        return _each(self.failures.data, self._count)

    @lazy
    def doubted(self) -> Array:
        """It failed, or may have, where the hypotheses held or may have."""
        return _each(self.applies.data & (self._truth == FALSE), self._count)

    @lazy
    def close(self) -> Array:
        return _each(self.applies.data & (self._truth < TRUE), self._count)

    @lazy
    def undefined(self) -> Array:
        unknown = ~(self._assumed < LIKELY) & np.isnan(self._assumed + self._truth)
        return _each(unknown, self._count)


def _each(data: Array, count: int, function: np.ufunc = np.logical_or) -> Array:
    values = function.reduce(data.reshape(-1, data.shape[-1]))
    return values if len(values) == count else values.repeat(count)


def assess(
    m: Machine,
    problem: Problem,
    env: Env,
    *,
    scored: bool = False,
    pinned: Mapping[Var, int] | None = None,
    allowance: int = WORK_OF_ONE_EVALUATION,
) -> Assessment:
    with m.running(allowance):
        given = m.value(problem.given, env)
        for var, value in (pinned or {}).items():
            if var.over.finite and var in free_vars(problem.whole):
                chosen = Tensor(
                    (axis_of(var),), np.arange(m.world.size(var.over))[:, None] == value
                )
                given = combine(np.minimum, given, chosen)
        wanted = bool(np.count_nonzero(given.data >= LIKELY))
        holds = m.value(problem.claim.statement, env) if wanted else Tensor((), np.array([TRUE]))
        seen = Assessment(m, given, holds)
        if scored:
            score = (-excess(m, problem.given, env)).map(lambda room: np.minimum(room, 0) - 2)
            if wanted:
                score = where(seen.applies, excess(m, problem.claim.statement, env), score)
                score = where(holds.map(np.isnan), Tensor((), np.array([-np.inf])), score)
            best = _each(score.data, m.world.count, np.fmax)
            seen.score = np.where(best > -np.inf, best, -9.0)
        seen.notes, seen.work = frozenset(m.notes), m.work
        return seen


def excess(m: Machine, condition: Condition, env: Env, negated: bool = False) -> Tensor:
    """By how much a condition fails, relative to the size of its sides: between −1 and 1."""
    worst, best = (np.minimum, np.maximum) if negated else (np.maximum, np.minimum)
    match condition:
        case Compare(sign, left, right) if not left.sort.finite:
            floor = 1 if ZERO in (left, right) else _NEGLIGIBLE

            def relative(small: Array, large: Array) -> Array:
                gap = np.abs(small - large) if sign == "=" else small - large
                gap = -gap if negated else gap
                return (gap - _NEGLIGIBLE) / (np.abs(small) + np.abs(large) + floor)

            sides = [m.floats(m.value(side, env)) for side in (left, right)]
            return combine(relative, *(sides[::-1] if sign[0] == ">" else sides))
        case Proportional():
            return excess(m, as_equation(condition), env, negated)
        case Not(part):
            return excess(m, part, env, not negated)
        case And(parts) | Or(parts) if parts:
            join = worst if isinstance(condition, And) else best
            each = [excess(m, part, env, negated) for part in parts]
            return reduce(lambda a, b: combine(join, a, b), each)
        case ForAll(var, body) if var.over is INTEGER:
            values, _ = integers_to_try(m, condition, env)
            each = [excess(m, body, {**env, var: value}, negated) for value in values]
            return reduce(lambda a, b: combine(worst, a, b), each)
        case ForAll(var, body):
            return excess(m, body, env, negated).fold(axis_of(var), worst)
    return m.value(condition, env).map(lambda truth: (1 - 2 * truth) * (-1 if negated else 1))
