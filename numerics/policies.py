"""Policies: an action for each state, a table π[s, a], or a `TimeVarying` list of either."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .models import MDP, FiniteHorizonMDP, place
from .rationals import (
    ONE,
    ZERO,
    Array,
    ModelError,
    Scalar,
    Scaled,
    as_array,
    count,
    exact,
    in_unit_interval,
    scaled_distributions,
)


@dataclass(frozen=True, eq=False)
class TimeVarying:
    """`rules[t]` is the policy at time t."""

    rules: Sequence[Any] | Array


def policy_table(mdp: MDP, policy: Any) -> Array:
    """A policy as the exact table π[s, a], checked against the model."""
    return scaled_policy(mdp, policy)[0]


def scaled_policy(mdp: MDP, policy: Any) -> tuple[Array, Scaled]:
    """The exact table, and the same in whole numbers."""
    if isinstance(policy, TimeVarying):
        raise ModelError("a time-varying policy needs a finite-horizon model")
    raw, shape = as_array(policy, "the policy"), mdp.available.shape
    if raw.shape == shape[:1]:
        chosen = np.zeros(shape, dtype=int)
        for state, action in enumerate(raw.tolist()):
            if count(action, f"the action in state {state}", least=0) >= mdp.actions:
                raise ModelError(
                    f"the policy takes action {action} in state {state}: no such action"
                )
            chosen[state, action] = 1
        table = np.array([ZERO, ONE])[chosen]
        scaled = Scaled(chosen, np.ones(mdp.states, dtype=object))
    elif raw.shape == shape:
        table, scaled = scaled_distributions(
            raw, lambda at: f"the policy's probabilities in {place(at)}"
        )
    else:
        raise ModelError(f"the policy has shape {raw.shape}, not {shape[:1]} or {shape}")
    for state, action in np.argwhere(~mdp.available):
        if table[state, action]:
            raise ModelError(f"the policy takes action {action} in state {state}, which lacks it")
    return table, scaled


def policy_tables(model: FiniteHorizonMDP, policy: Any) -> Array:
    """A policy as the exact table π[t, s, a]. Only `TimeVarying` and π[t, s, a] vary in time."""
    if isinstance(policy, TimeVarying):
        rules = list(policy.rules)
    else:
        raw = as_array(policy, "the policy")
        rules = list(raw) if raw.ndim == 3 else [raw] * model.horizon
    if len(rules) != model.horizon:
        raise ModelError(f"the policy has {len(rules)} rules, but the horizon is {model.horizon}")
    tables = []
    for time, (stage, rule) in enumerate(zip(model.stages, rules, strict=True)):
        try:
            tables.append(policy_table(stage, rule))
        except ModelError as error:
            raise ModelError(f"at time {time}, {error}") from None
    return np.array(tables)


def uniform_policy(mdp: MDP) -> Array:
    return np.asarray(exact(mdp.available) / exact(mdp.available.sum(axis=1, keepdims=True)))


def deterministic_policies(mdp: MDP) -> Iterator[tuple[int, ...]]:
    return itertools.product(*(np.flatnonzero(row).tolist() for row in mdp.available))


def only_available(available: Array, action_values: Array) -> Array:
    """Action values with −∞ where a state lacks the action, so that no maximum picks it."""
    return np.where(available, action_values, -np.inf)


def greedy_actions(mdp: MDP, action_values: Any) -> tuple[tuple[int, ...], ...]:
    """All the maximisers in each state."""
    table = as_array(action_values, "the action values")
    if table.shape != mdp.available.shape:
        raise ModelError(f"the action values have shape {table.shape}, not {mdp.available.shape}")
    rows = only_available(mdp.available, table)
    return tuple(tuple(np.flatnonzero(row == row.max()).tolist()) for row in rows)


def greedy_policy(mdp: MDP, action_values: Any, epsilon: Scalar = 0) -> Array:
    """π[s, a]: uniform with probability ε, else the first of the best actions."""
    share = in_unit_interval(epsilon, "epsilon")
    best = policy_table(mdp, [actions[0] for actions in greedy_actions(mdp, action_values)])
    return np.asarray(best * (1 - share) + uniform_policy(mdp) * share)
