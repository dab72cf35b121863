"""Models from other libraries' layouts. None of those libraries is imported."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from .models import MDP, RandomReward, check_size
from .rationals import (
    Array,
    ModelError,
    Scalar,
    as_array,
    count,
    distributions,
    rational,
    zeros,
)

_AXES = {"sas": (0, 1, 2), "ass": (1, 0, 2), "ssa": (0, 2, 1)}


def from_arrays(
    transition: Any, reward: Any, discount: Scalar, *, layout: str = "sas", **rest: Any
) -> MDP:
    """`layout` orders the axes of three-way tables: P[s, a, s'], P[a, s, s'] or P[s, s', a].

    A two-way reward table is always r[s, a]. `rest` is `start`, `terminal` and `available`.
    """
    if layout not in _AXES:
        raise ModelError(f"no layout {layout!r}: choose from {', '.join(_AXES)}")

    def ordered(table: Any, name: str) -> Array:
        array = _dense(table, name)
        return array.transpose(_AXES[layout]) if array.ndim == 3 else array

    rewards = reward if isinstance(reward, RandomReward) else ordered(reward, "the reward table")
    return MDP(ordered(transition, "the transition table"), rewards, discount, **rest)


def _dense(table: Any, name: str) -> Array:
    """An array from an array, a sparse matrix, or a sequence of either."""
    if hasattr(table, "toarray"):
        check_size(*table.shape)
        return np.asarray(table.toarray())
    listed = isinstance(table, list | tuple) or (np.ndim(table) == 1 and table.dtype == object)
    if not (listed and len(table) and all(getattr(part, "ndim", 0) for part in table)):
        return as_array(table, name)
    if len({part.shape for part in table}) > 1:
        raise ModelError(f"the parts of {name} differ in shape")
    check_size(len(table), *table[0].shape)
    return np.stack([_dense(part, name) for part in table])


def from_mdptoolbox(transitions: Any, reward: Any, discount: Scalar, **rest: Any) -> MDP:
    """P[a, s, s'], dense or one sparse matrix an action; R[s], R[s, a] or R[a, s, s']."""
    return from_arrays(transitions, reward, discount, layout="ass", **rest)


def from_quantecon(
    R: Any, Q: Any = None, beta: Scalar | None = None, s_indices: Any = None, a_indices: Any = None
) -> MDP:
    """A `DiscreteDP`, or the arguments of one. A reward of −∞ marks an action as missing."""
    if hasattr(R, "beta"):
        return from_quantecon(R.R, R.Q, R.beta, R.s_indices, R.a_indices)
    if Q is None or beta is None or (s_indices is None) != (a_indices is None):
        raise ModelError("give a DiscreteDP, or R, Q and beta with both or neither of the indices")
    reward, transition = _dense(R, "R"), _dense(Q, "Q")
    if s_indices is None:
        if transition.ndim != 3 or reward.shape != transition.shape[:2]:
            raise ModelError(
                f"R has shape {reward.shape} and Q {transition.shape}, not (n, m), (n, m, n)"
            )
        return MDP(transition, reward, beta, available=reward != -np.inf)
    if transition.ndim != 2 or not reward.shape == (len(transition),) == np.shape(
        s_indices
    ) == np.shape(a_indices):
        raise ModelError("R, Q, s_indices and a_indices must each have one row for each pair")
    states = transition.shape[1]
    actions = 1 + max((count(a, "an action", least=0) for a in a_indices), default=0)
    check_size(states, actions, states)
    row_of = np.full((states, actions), -1)
    for row, (state, action) in enumerate(zip(s_indices, a_indices, strict=True)):
        if count(state, "a state", least=0) >= states:
            raise ModelError(f"s_indices names state {state}, but Q has {states} columns")
        if row_of[state, action] >= 0:
            raise ModelError(f"state {state}, action {action} is listed twice")
        row_of[state, action] = row
    available = (row_of >= 0) & (reward[row_of] != -np.inf)
    return MDP(transition[row_of], reward[row_of], beta, available=available)


def from_gymnasium(env: Any, discount: Scalar) -> MDP:
    """A tabular environment, by its table P[s][a] of (chance, next state, reward, terminated).

    A state that only ending steps enter is terminal. If some state is entered both ways, ending
    steps into it go to one extra terminal state, the last. Wrappers, a time limit among them, are
    not part of the model.
    """
    inner = getattr(env, "unwrapped", env)
    table = inner if isinstance(inner, Mapping) else getattr(inner, "P", None)
    if table is None:
        raise ModelError(f"{inner} is not tabular: it has no transition table `P`")
    if getattr(inner, "fickle_passenger", False):
        raise ModelError("a fickle passenger is not in the table `P`, so the model would be wrong")
    steps = _steps(table)
    start = getattr(inner, "initial_state_distrib", None)
    carries_on = {after for _, _, _, after, _, ended in steps if not ended}
    if start is not None:
        carries_on |= set(np.flatnonzero(start).tolist())
    ends = {after for _, _, _, after, _, ended in steps if ended}
    extra = bool(ends & carries_on)
    states, actions = len(table) + extra, 1 + max((step[1] for step in steps), default=0)
    check_size(states, actions, states)
    terminal = [*(ends - carries_on), *[len(table)] * extra]
    transition, available = zeros(states, actions, states), np.zeros((states, actions), dtype=bool)
    paid: dict[tuple[int, int, int], dict[Fraction, Fraction]] = defaultdict(dict)
    for state, action, chance, after, reward, ended in steps:
        move = state, action, len(table) if ended and after in carries_on else after
        transition[move] += chance
        paid[move][reward] = paid[move].get(reward, 0) + chance
        available[state, action] = True
    available[terminal] = True
    if start is not None and extra:
        start = np.append(start, np.zeros_like(start[:1]))
    return MDP(transition, _reward_table(paid, transition), discount, start, terminal, available)


def _steps(table: Any) -> list[tuple[int, int, Fraction, int, Fraction, bool]]:
    """(state, action, chance, next state, reward, terminated) for each step that can happen."""
    steps = []
    for state, by_action in _numbered(table):
        for action, outcomes in _numbered(by_action):
            where = f"state {state}, action {action}"
            count(action, f"an action of state {state}", least=0)
            if not outcomes or any(len(outcome) != 4 for outcome in outcomes):
                raise ModelError(
                    f"{where} needs a list of (chance, next state, reward, terminated)"
                )
            name = f"the transition probabilities of {where}"
            raw = as_array([outcome[0] for outcome in outcomes], name)
            chances = distributions(raw, lambda _: name)  # noqa: B023 (called at once)
            for chance, (_, after, reward, ended) in zip(chances, outcomes, strict=True):
                if max(count(s, f"a state at {where}", least=0) for s in (state, after)) >= len(
                    table
                ):
                    raise ModelError(f"{where} names a state beyond the table's {len(table)}")
                if chance:
                    paid = rational(reward, f"the reward of {where}")
                    steps.append((int(state), int(action), chance, int(after), paid, bool(ended)))
    return steps


def _numbered(table: Any) -> Any:
    return table.items() if isinstance(table, Mapping) else enumerate(table)


def _reward_table(
    paid: dict[tuple[int, int, int], dict[Fraction, Fraction]], transition: Array
) -> Array | RandomReward:
    if all(len(law) == 1 for law in paid.values()):
        table = zeros(*transition.shape)
        for move, law in paid.items():
            (table[move],) = law
        return table
    values = sorted({reward for law in paid.values() for reward in law})
    check_size(*transition.shape, len(values))
    chances = zeros(*transition.shape, len(values))
    for move, law in paid.items():
        chances[move] = [law.get(value, 0) / transition[move] for value in values]
    return RandomReward(values, chances)
