"""A seeded simulator that advances many independent runs at once, in floats."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from .models import MDP
from .policies import only_available, policy_table
from .random_models import Seed
from .rationals import Array, ModelError, count

# A number, or a function of the array of visit counts, the current visit included.
Schedule: TypeAlias = float | Callable[[Array], Any]


def scheduled(schedule: Schedule, visits: Array) -> Array:
    return np.broadcast_to(
        schedule(visits) if callable(schedule) else float(schedule), visits.shape
    )


def draw(rng: np.random.Generator, laws: Array) -> Array:
    """One index from each law along the last axis; never one of probability zero."""
    cumulative = laws.cumsum(axis=-1)
    point = rng.random((*laws.shape[:-1], 1)) * cumulative[..., -1:]
    return np.asarray((point < cumulative).argmax(axis=-1))


def epsilon_greedy(q: Array, available: Array, epsilon: Any) -> Array:
    """Action probabilities along the last axis, with ties shared evenly."""
    scores = only_available(available, q)
    best = scores == scores.max(axis=-1, keepdims=True)
    share = np.asarray(epsilon, dtype=float)[..., None]
    if not ((share >= 0) & (share <= 1)).all():
        raise ModelError("epsilon must lie in [0, 1]")
    greedy, uniform = (x / x.sum(axis=-1, keepdims=True) for x in (best, available))
    return np.asarray((1 - share) * greedy + share * uniform)


@dataclass(frozen=True, eq=False)
class Transitions:
    """Arrays [run, time]. `active` is false for the padding after an episode's end."""

    states: Array
    actions: Array
    rewards: Array
    next_states: Array
    active: Array


@dataclass(frozen=True, eq=False)
class Learned:
    """`history[k, run]` is a run's table after `times[k]` steps, episodes or samples."""

    times: tuple[int, ...]
    history: Array

    @property
    def estimate(self) -> Array:
        """Each run's last table."""
        return np.asarray(self.history[-1])


class Recorder:
    """Keeps copies of a table at times that are evenly spread on a log scale."""

    def __init__(self, total: int, name: str) -> None:
        spread = np.geomspace(1, count(total, f"the number of {name}"), 25)
        self.times = tuple(sorted({round(time) for time in spread.tolist()}))
        self.copies: list[Array] = []

    def note(self, time: int, table: Array) -> None:
        if time in self.times:
            self.copies.append(table.copy())

    def learned(self) -> Learned:
        return Learned(self.times, np.array(self.copies))


class Simulator:
    """`step` takes any states, so it is both the environment and a generative model."""

    def __init__(self, mdp: MDP, seed: Seed) -> None:
        self.mdp, self.rng = mdp, np.random.default_rng(seed)
        laws = {pair: list(mdp.outcomes(*pair)) for pair in np.ndindex(mdp.available.shape)}
        table = np.zeros((*mdp.available.shape, max(map(len, laws.values())), 3))
        for pair, law in laws.items():
            table[pair][: len(law)] = np.array(law, dtype=float)
        # Arrays [s, a, k] over the outcomes k of each state and action.
        self.chances, self.rewards = table[..., 0], table[..., 1]
        self.next_states = table[..., 2].astype(int)
        self._start = mdp.start.astype(float)

    def reset(self, runs: int) -> Array:
        shape = (count(runs, "the number of runs", least=0), self.mdp.states)
        return draw(self.rng, np.broadcast_to(self._start, shape))

    def step(self, states: Array, actions: Array) -> tuple[Array, Array]:
        """A reward and a next state for each state and action."""
        states, actions = np.broadcast_arrays(states, actions)
        known = (states >= 0) & (states < self.mdp.states)
        known &= (actions >= 0) & (actions < self.mdp.actions)
        known &= self.mdp.available[states * known, actions * known]
        if not known.all():
            raise ModelError(
                f"there is no action {actions[~known][0]} in state {states[~known][0]}"
            )
        outcome = states, actions, draw(self.rng, self.chances[states, actions])
        return self.rewards[outcome], self.next_states[outcome]

    def float_policy(self, policy: Any) -> Array:
        return policy_table(self.mdp, policy).astype(float)

    def rollout(self, policy: Any, runs: int, steps: int) -> Transitions:
        """One episode of a policy for each run, cut after `steps` steps."""
        table = self.float_policy(policy)
        return self.follow(np.broadcast_to(table, (count(runs, "runs"), *table.shape)), steps)

    def follow(self, policies: Array, steps: int) -> Transitions:
        """One episode for each of the float tables `policies[run, s, a]`."""
        run, states, columns = np.arange(len(policies)), self.reset(len(policies)), []
        for _ in range(count(steps, "the number of steps")):
            actions = draw(self.rng, policies[run, states])
            rewards, after = self.step(states, actions)
            columns.append((states, actions, rewards, after, self.mdp.live[states]))
            states = after
            if not self.mdp.live[states].any():
                break
        return Transitions(*(np.stack(x, axis=1) for x in zip(*columns, strict=True)))

    def generate(self, samples: int, runs: int) -> Transitions:
        """For each run, `samples` independent transitions from every state and action."""
        pairs = np.argwhere(self.mdp.available & self.mdp.live[:, None])
        repeats = count(runs, "the number of runs"), count(samples, "the number of samples")
        states, actions = (np.tile(column, repeats) for column in pairs.T)
        return Transitions(states, actions, *self.step(states, actions), np.ones_like(states, bool))
