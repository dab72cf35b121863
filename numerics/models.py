"""Finite MDPs in exact rationals.

States are 0..S−1 and actions 0..A−1. `transition[s, a, s']` is P(s' | s, a). The reward is r(s),
r(s, a), r(s, a, s') or a `RandomReward`. A terminal state absorbs and pays nothing. With discount
1, an MDP is episodic or, under `average_reward`, judged by its gain.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq_mat

from .linear import from_flint, integer_matrix, to_flint
from .rationals import (
    ONE,
    ZERO,
    Array,
    Index,
    ModelError,
    Scalar,
    Scaled,
    as_array,
    count,
    distributions,
    exact,
    frozen,
    in_unit_interval,
    scaled_distributions,
    zeros,
)

MAX_ENTRIES = 10**7  # Of the table S × A × S, which is held densely.


@dataclass(frozen=True, eq=False)
class RandomReward:
    """The reward is `values[k]` with probability `chances[s, a, s', k]`, or `chances[s, a, k]`."""

    values: Any
    chances: Any


class Outcome(NamedTuple):
    chance: Fraction
    reward: Fraction
    next_state: int


def place(index: Index) -> str:
    names = ("state", "action", "next state", "outcome")
    return ", ".join(f"{name} {i}" for name, i in zip(names, index, strict=False))


def check_size(*shape: int) -> None:
    if math.prod(shape) > MAX_ENTRIES:
        sizes = " × ".join(map(str, shape))
        raise ModelError(
            f"the model needs a table of {sizes} entries; the limit is {MAX_ENTRIES:,}"
        )


def state_law(law: Any, states: int, name: str = "start") -> Array:
    """A law over the states, from a vector or from one state's number."""
    if isinstance(law, int | np.integer):
        law = np.arange(states) == checked_state(law, states, f"the {name} state")
    raw = as_array(law, f"the {name} law")
    if raw.shape != (states,):
        raise ModelError(f"the {name} law has shape {raw.shape}, but there are {states} states")
    return distributions(raw, lambda _: f"the {name} probabilities")


def checked_state(state: Any, states: int, name: str = "the state") -> int:
    if count(state, name, least=0) >= states:
        raise ModelError(f"{name} is {state}, but the states are 0 to {states - 1}")
    return int(state)


@dataclass(frozen=True, init=False, eq=False, repr=False)
class MDP:
    """`start` is a law or a state, by default uniform over the states that are not terminal.

    `available[s, a]` says which actions a state has. The rows of terminal states and of missing
    actions are ignored, and stored as staying put with no reward.
    """

    transition: Array
    reward: Array | RandomReward
    discount: Fraction
    start: Array
    terminal: tuple[int, ...]
    available: Array

    def __init__(
        self,
        transition: Any,
        reward: Any,
        discount: Scalar,
        start: Any = None,
        terminal: Iterable[int] = (),
        available: Any = None,
    ) -> None:
        raw = as_array(transition, "the transition table")
        if raw.ndim != 3 or raw.shape[0] != raw.shape[2] or not raw.size:
            raise ModelError(
                f"the transition table has shape {raw.shape}, not (states, actions, states)"
            )
        check_size(*raw.shape)
        states, actions, _ = raw.shape
        if not isinstance(terminal, Iterable):
            raise ModelError(f"`terminal` must be a list of states, not {terminal!r}")
        ends = tuple(sorted({checked_state(s, states, "a terminal state") for s in terminal}))
        live = ~np.isin(np.arange(states), ends)
        allowed = _action_sets(available, live, actions)
        ignored = ~(allowed & live[:, None])
        raw = raw.copy()
        raw[ignored] = np.eye(states, dtype=int)[np.nonzero(ignored)[0]]
        rows, scaled = scaled_distributions(
            raw, lambda at: f"the transition probabilities of {place(at)}"
        )
        if start is None:
            chosen = live if live.any() else ~live
            start = np.where(chosen, np.array(Fraction(1, int(chosen.sum()))), np.array(ZERO))
        vars(self).update(
            transition=frozen(rows),
            reward=_rewards(reward, rows, ignored),
            discount=in_unit_interval(discount, "the discount"),
            start=frozen(state_law(start, states)),
            terminal=ends,
            available=frozen(allowed),
            _scaled=scaled,
        )

    def __repr__(self) -> str:
        return f"<MDP: {self.states} states, {self.actions} actions, discount {self.discount}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, MDP) and self.as_lists() == other.as_lists()

    def as_lists(self) -> dict[str, Any]:
        """The arguments that make this model, as nested lists; a random reward is a dict."""
        return {field.name: _plain(getattr(self, field.name)) for field in fields(self)}

    @property
    def states(self) -> int:
        return len(self.transition)

    @property
    def actions(self) -> int:
        return int(self.transition.shape[1])

    @cached_property
    def live(self) -> Array:
        """Which states are not terminal."""
        return frozen(~np.isin(np.arange(self.states), self.terminal))

    @cached_property
    def mean_reward(self) -> Array:
        """r(s, a)."""
        if isinstance(self.reward, np.ndarray) and self.reward.ndim == 2:
            return self.reward
        means = zeros(self.states, self.actions)
        for s, a in np.ndindex(means.shape):
            means[s, a] = sum(each.chance * each.reward for each in self.outcomes(s, a))
        return frozen(means)

    def outcomes(self, state: int, action: int) -> Iterator[Outcome]:
        """The law p(s', r | s, a), without the outcomes that cannot happen."""
        row, reward = self.transition[state, action], self.reward
        for after in np.flatnonzero(self.scaled_transition.numerators[state, action]).tolist():
            if isinstance(reward, RandomReward):
                law = zip(reward.values, reward.chances[state, action, after], strict=True)
                yield from (Outcome(row[after] * p, value, after) for value, p in law if p)
            else:
                yield Outcome(row[after], reward[(state, action, after)[: reward.ndim]], after)

    def mean_next(self, values: Array) -> Array:
        """Σ_s' P(s' | s, a) values(s'), for exact values."""
        sums = from_flint(self._numerators * to_flint(values), self.states, self.actions)
        return np.asarray(sums / self.scaled_transition.denominators)

    @property
    def scaled_transition(self) -> Scaled:
        scaled: Scaled = vars(self)["_scaled"]
        return scaled

    @cached_property
    def scaled_reward(self) -> Scaled:
        return Scaled.of(self.mean_reward)

    @cached_property
    def _numerators(self) -> fmpq_mat:
        return fmpq_mat(integer_matrix(self.scaled_transition.numerators.reshape(-1, self.states)))


def _plain(value: Any) -> Any:
    if isinstance(value, RandomReward):
        return {"values": value.values.tolist(), "chances": value.chances.tolist()}
    return value.tolist() if isinstance(value, np.ndarray) else value


def _action_sets(available: Any, live: Array, actions: int) -> Array:
    shape = (len(live), actions)
    if available is None:
        return np.ones(shape, dtype=bool)
    raw = as_array(available, "`available`")
    if raw.shape != shape or not all(x in (0, 1) for x in raw.flat):
        raise ModelError(f"`available` must be an array of booleans of shape {shape}")
    allowed = raw.astype(bool)
    for state in np.flatnonzero(~allowed.any(axis=1)):
        if live[state]:
            raise ModelError(f"state {state} has no action, and is not terminal")
        allowed[state, 0] = True
    return allowed


def _rewards(reward: Any, transition: Array, ignored: Array) -> Array | RandomReward:
    if isinstance(reward, RandomReward):
        return _random_reward(reward, transition, ignored)
    raw, shape = as_array(reward, "the reward table"), transition.shape
    if not raw.ndim or raw.shape != shape[: raw.ndim]:
        raise ModelError(
            f"the reward table has shape {raw.shape}, not {shape[:1]}, {shape[:2]} or {shape}"
        )
    raw = np.repeat(raw[:, None], shape[1], axis=1) if raw.ndim == 1 else raw.copy()
    raw[ignored] = 0
    return frozen(exact(raw, lambda at: f"the reward of {place(at)}"))


def _random_reward(reward: RandomReward, transition: Array, ignored: Array) -> RandomReward:
    values = exact(reward.values, "the reward's values")
    chances = as_array(reward.chances, "the reward's chances")
    full = (*transition.shape, values.size)
    short = (*full[:2], values.size)
    if values.ndim != 1 or not values.size or chances.shape not in (full, short):
        raise ModelError(f"the reward's chances have shape {chances.shape}, not {short} or {full}")
    check_size(*full)
    chances = np.broadcast_to(chances if chances.ndim == 4 else chances[:, :, None], full).copy()
    if ignored.any() and ZERO not in values:
        values = np.append(values, np.array([ZERO]))
        chances = np.concatenate([chances, np.zeros((*full[:3], 1), dtype=chances.dtype)], axis=3)
    unused = ignored[:, :, None] | ~transition.astype(bool)
    certain = np.where(np.arange(len(values)) == (values == 0).argmax(), *np.array([[ONE], [ZERO]]))
    laws = np.broadcast_to(certain, chances.shape).copy()
    used = np.argwhere(~unused).tolist()
    laws[~unused] = distributions(
        chances[~unused], lambda at: f"the reward's chances at {place(tuple(used[at[0]]))}"
    )
    return RandomReward(frozen(values), frozen(laws))


@dataclass(frozen=True, init=False, eq=False)
class FiniteHorizonMDP:
    """Decisions at times 0..H−1, the one at time t in `stages[t]`; then `final[s]` is paid.

    Each stage discounts what follows it by its own discount. The first gives the initial law.
    """

    stages: tuple[MDP, ...]
    final: Array

    def __init__(self, stages: Sequence[MDP], final: Any = None) -> None:
        if not stages or not all(isinstance(stage, MDP) for stage in stages):
            raise ModelError("a finite-horizon model needs a list of MDPs, one for each decision")
        shape = stages[0].transition.shape
        for time, stage in enumerate(stages):
            if stage.transition.shape != shape:
                raise ModelError(f"time {time} has shape {stage.transition.shape}, not {shape}")
        paid = zeros(shape[0]) if final is None else exact(final, "the final rewards")
        if paid.shape != shape[:1]:
            raise ModelError(f"the final rewards have shape {paid.shape}, not {shape[:1]}")
        vars(self).update(stages=tuple(stages), final=frozen(paid))

    @staticmethod
    def repeating(mdp: MDP, horizon: int, final: Any = None) -> FiniteHorizonMDP:
        return FiniteHorizonMDP([mdp] * count(horizon, "the horizon"), final)

    @staticmethod
    def from_arrays(transitions: Any, rewards: Any, start: Any = None) -> FiniteHorizonMDP:
        """An undiscounted model from `transitions[t, s, a, s']` and `rewards[t]`."""
        if len(transitions) != len(rewards):
            raise ModelError(f"{len(transitions)} transition tables, but {len(rewards)} of rewards")
        stages = []
        for time, (transition, reward) in enumerate(zip(transitions, rewards, strict=True)):
            try:
                stages.append(MDP(transition, reward, 1, start))
            except ModelError as error:
                raise ModelError(f"at time {time}, {error}") from None
        return FiniteHorizonMDP(stages)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, FiniteHorizonMDP)
            and self.stages == other.stages
            and list(self.final) == list(other.final)
        )

    @property
    def horizon(self) -> int:
        return len(self.stages)

    @property
    def start(self) -> Array:
        return self.stages[0].start
