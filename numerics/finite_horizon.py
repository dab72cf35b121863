"""Exact quantities over H decisions, at times 0..H−1.

    V_H = final        Q_t = r_t + γ_t P_t V_{t+1}        V_t = Σ_a π_t Q_t,  or max_a Q_t

Values have H + 1 rows, and action values H.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from .evaluation import lookahead, policy_mean
from .linear import product
from .models import FiniteHorizonMDP, state_law
from .policies import TimeVarying, policy_tables
from .rationals import Array


@dataclass(frozen=True, eq=False)
class FiniteSolution:
    values: Array
    action_values: Array
    policy: TimeVarying


def _backwards(
    model: FiniteHorizonMDP, settle: Callable[[int, Array], Array]
) -> tuple[Array, Array]:
    v, q = [model.final], []
    for time in reversed(range(model.horizon)):
        q.append(lookahead(model.stages[time], v[-1]))
        v.append(settle(time, q[-1]))
    return np.array(v[::-1]), np.array(q[::-1])


def _evaluate(model: FiniteHorizonMDP, policy: Any) -> tuple[Array, Array]:
    tables = policy_tables(model, policy)
    return _backwards(model, lambda time, q: policy_mean(tables[time], q))


def values(model: FiniteHorizonMDP, policy: Any) -> Array:
    return _evaluate(model, policy)[0]


def action_values(model: FiniteHorizonMDP, policy: Any) -> Array:
    return _evaluate(model, policy)[1]


def advantages(model: FiniteHorizonMDP, policy: Any) -> Array:
    v, q = _evaluate(model, policy)
    return np.asarray(q - v[:-1, :, None])


def objective(model: FiniteHorizonMDP, policy: Any) -> Fraction:
    return Fraction(model.start @ values(model, policy)[0])


def marginals(model: FiniteHorizonMDP, policy: Any, start: Any = None) -> Array:
    """P(S_t = s, A_t = a) for t = 0..H−1."""
    states = len(model.start)
    law, pairs = model.start if start is None else state_law(start, states), []
    for stage, table in zip(model.stages, policy_tables(model, policy), strict=True):
        pairs.append(law[:, None] * table)
        law = product(stage.transition.reshape(-1, states).T, pairs[-1].ravel())
    return np.array(pairs)


def solve(model: FiniteHorizonMDP) -> FiniteSolution:
    """Backward induction."""
    v, q = _backwards(model, lambda _, q: q.max(axis=1))
    return FiniteSolution(v, q, TimeVarying(q.argmax(axis=2)))
