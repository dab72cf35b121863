"""Dynamic programming, step by step: on one exact model, or on a batch of models in floats.

Iterating a γ-contraction, an iterate that moved by δ is within γδ/(1−γ) of the fixed point. The
planners stop on that bound, in the sup norm, and say whether they reached it.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import linear
from .evaluation import policy_mean
from .models import MDP, FiniteHorizonMDP
from .policies import only_available, policy_table
from .rationals import Array, ModelError, count, exact
from .updates import bellman_estimate


@dataclass(frozen=True, eq=False)
class Tables:
    """`transition[..., s, a, s']` and `reward[..., s, a]`; leading axes are a batch of models."""

    transition: Array
    reward: Array
    discount: Any
    available: Array
    live: Array

    @staticmethod
    def of(mdp: MDP, *, exact: bool = False) -> Tables:
        if exact:
            return Tables(mdp.transition, mdp.mean_reward, mdp.discount, mdp.available, mdp.live)
        floats = mdp.transition.astype(float), mdp.mean_reward.astype(float)
        return Tables(*floats, float(mdp.discount), mdp.available, mdp.live)

    def numbers(self, array: Any) -> Array:
        """`array` in the arithmetic of these tables."""
        return exact(array) if self.reward.dtype == object else np.asarray(array, dtype=float)

    def lookahead(self, values: Array) -> Array:
        mean_next = (self.transition @ values[..., None, :, None])[..., 0]
        q = bellman_estimate(self.reward, self.discount, mean_next)
        return only_available(self.available, q)

    def evaluate(self, policy: Array) -> Array:
        """V^π for the actions `policy[..., s]`, by a linear solve."""
        rows = np.take_along_axis(self.transition, policy[..., None, None], axis=-2)[..., 0, :]
        paid = np.take_along_axis(self.reward, policy[..., None], axis=-1)
        system = self.numbers(np.eye(len(self.live))) - self.discount * rows * self.live
        if self.discount == 1:
            self._check_ends(rows.astype(bool))
        if system.dtype == object:
            return linear.solve(system, paid[:, 0])
        return np.asarray(np.linalg.solve(system, paid)[..., 0])

    def _check_ends(self, moves: Array) -> None:
        # Rounding would hide that the system is singular, so the graph is asked instead.
        ends = np.broadcast_to(~self.live, moves.shape[:-1])
        for _ in self.live:
            ends = ends | (moves & ends[..., None, :]).any(axis=-1)
        for *_, state in np.argwhere(~ends):
            raise ModelError(
                "with discount 1, policy iteration met a policy that never ends from state "
                f"{state}: start from one that does, or use `solve`"
            )


@dataclass(frozen=True, eq=False)
class Plan:
    """`history[k]` is the k-th iterate, `values` the last, and `policy` is greedy for it.

    `error_bound` bounds the distance from `values` to the fixed point, rounding aside. With
    discount 1 there is none, short of an iterate that does not move.
    """

    values: Array
    policy: Array
    history: Array
    converged: bool
    error_bound: Any


def _tables(model: MDP | Tables, exact: bool) -> Tables:
    return model if isinstance(model, Tables) else Tables.of(model, exact=exact)


def _iterate(
    tables: Tables, settle: Callable[[Array], Array], initial: Any, tolerance: float, sweeps: int
) -> Plan:
    first = tables.numbers(np.zeros(len(tables.live)) if initial is None else initial)
    history = [np.broadcast_to(first * tables.live, tables.reward.shape[:-1])]
    bound: Any = np.inf
    for _ in range(count(sweeps, "the number of sweeps")):
        history.append(settle(tables.lookahead(history[-1])))
        moved = np.abs(history[-1] - history[-2]).max()
        if tables.discount < 1:
            bound = moved * tables.discount / (1 - tables.discount)
        elif not moved:
            bound = moved
        if bound <= tolerance:
            break
    policy = tables.lookahead(history[-1]).argmax(axis=-1)
    return Plan(history[-1], policy, np.array(history), bool(bound <= tolerance), bound)


def iterative_policy_evaluation(
    model: MDP | Tables,
    policy: Any,
    *,
    initial: Any = None,
    tolerance: float = 1e-9,
    sweeps: int = 10_000,
    exact: bool = False,
) -> Plan:
    """V ← Σ_a π (r + γ P V). For `Tables`, the policy is an array π[..., s, a]."""
    tables = _tables(model, exact)
    table = tables.numbers(policy_table(model, policy) if isinstance(model, MDP) else policy)
    return _iterate(tables, lambda q: policy_mean(table, q), initial, tolerance, sweeps)


def value_iteration(
    model: MDP | Tables,
    *,
    initial: Any = None,
    tolerance: float = 1e-9,
    sweeps: int = 10_000,
    exact: bool = False,
) -> Plan:
    """V ← max_a (r + γ P V)."""
    return _iterate(_tables(model, exact), lambda q: q.max(axis=-1), initial, tolerance, sweeps)


def policy_iteration(
    model: MDP | Tables, *, initial: Any = None, rounds: int = 1000, exact: bool = False
) -> Plan:
    """Evaluate, then switch to a better action wherever there is one, from actions `initial`."""
    tables = _tables(model, exact)
    if initial is not None and isinstance(model, MDP):
        initial = policy_table(model, initial).argmax(axis=1)
    first = tables.available.argmax(axis=-1) if initial is None else np.asarray(initial)
    policy, history = np.broadcast_to(first, tables.reward.shape[:-1]), []
    for _ in range(count(rounds, "the number of rounds")):
        history.append(tables.evaluate(policy))
        q = tables.lookahead(history[-1])
        gain = q.max(axis=-1) - np.take_along_axis(q, policy[..., None], axis=-1)[..., 0]
        # In floats, two equally good actions could otherwise take turns for ever.
        noise = 0 if q.dtype == object else 1e-13 * np.abs(history[-1]).max(axis=-1, keepdims=True)
        better = gain > noise
        policy = np.where(better, q.argmax(axis=-1), policy)
        if not better.any():
            break
    if tables.discount < 1:
        bound = gain.max() / (1 - tables.discount)
    else:
        bound = np.inf if gain.any() else gain.max()
    return Plan(history[-1], policy, np.array(history), not better.any(), bound)


def backward_induction(model: FiniteHorizonMDP | Sequence[Tables], *, exact: bool = False) -> Plan:
    """`values[t]` for t = 0..H and `policy[t]` for t < H. `history` runs from the end backwards."""
    if isinstance(model, FiniteHorizonMDP):
        stages = [Tables.of(stage, exact=exact) for stage in model.stages]
        history = [stages[0].numbers(model.final)]
    else:
        stages = list(model)
        history = [stages[0].numbers(np.zeros(stages[0].reward.shape[:-1]))]
    actions = []
    for stage in reversed(stages):
        q = stage.lookahead(history[-1])
        history.append(q.max(axis=-1))
        actions.append(q.argmax(axis=-1))
    return Plan(np.array(history[::-1]), np.array(actions[::-1]), np.array(history), True, 0)
