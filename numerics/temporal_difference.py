"""TD(0), SARSA and Q-learning: many independent runs at once, each along its own trajectory.

A run starts again from the initial law when its episode ends, or after `time_limit` steps. A time
limit is not an ending: the update before it still bootstraps.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from . import updates
from .models import MDP
from .policies import only_available
from .random_models import Seed
from .rationals import Array, count
from .simulation import Learned, Recorder, Schedule, Simulator, draw, epsilon_greedy, scheduled


def decaying_step(visits: Array) -> Array:
    """n^−0.7: the steps sum to infinity and their squares do not."""
    return np.asarray(visits**-0.7)


def decaying_epsilon(visits: Array) -> Array:
    """n^−1/2 at a state's n-th visit: greedy in the limit, yet every action is tried for ever."""
    return np.asarray(visits**-0.5)


class Runs:
    """The current state of each run."""

    def __init__(self, mdp: MDP, runs: int, seed: Seed, time_limit: int | None) -> None:
        self.simulator = Simulator(mdp, seed)
        self.index = np.arange(count(runs, "the number of runs"))
        self.states = self.simulator.reset(runs)
        self._age = np.zeros(runs, dtype=int)
        self._limit = np.inf if time_limit is None else count(time_limit, "the time limit")

    def advance(self, after: Array) -> Array:
        """Move on, and say which runs started again."""
        self._age += 1
        again = ~self.simulator.mdp.live[after] | (self._age >= self._limit)
        self.states = after.copy()
        if again.any():
            self.states[again], self._age[again] = self.simulator.reset(int(again.sum())), 0
        return np.asarray(again)


def td_learning(
    mdp: MDP,
    policy: Any,
    *,
    steps: int,
    seed: Seed,
    runs: int = 1,
    step_size: Schedule = decaying_step,
    initial: Any = 0,
    time_limit: int | None = None,
    update: Callable[..., Any] = updates.td_update,
) -> Learned:
    """TD(0) estimates V[run, s] of V^π."""
    batch, record = Runs(mdp, runs, seed, time_limit), Recorder(steps, "steps")
    table, discount = batch.simulator.float_policy(policy), float(mdp.discount)
    v = np.tile(np.asarray(initial, dtype=float) * mdp.live, (runs, 1))
    visits = np.zeros_like(v)
    for time in range(1, steps + 1):
        actions = draw(batch.simulator.rng, table[batch.states])
        rewards, after = batch.simulator.step(batch.states, actions)
        here = batch.index, batch.states
        visits[here] += 1
        step = scheduled(step_size, visits[here])
        v[here] = update(v[here], rewards, discount, v[batch.index, after], step)
        v[:, ~mdp.live] = 0
        batch.advance(after)
        record.note(time, v)
    return record.learned()


class _Control(Runs):
    """Runs that each keep a Q table, and act on it or by a fixed policy."""

    def __init__(
        self,
        mdp: MDP,
        runs: int,
        seed: Seed,
        time_limit: int | None,
        policy: Any,
        epsilon: Schedule,
        initial: Any,
    ) -> None:
        super().__init__(mdp, runs, seed, time_limit)
        self.mdp, self._epsilon = mdp, epsilon
        self._policy = None if policy is None else self.simulator.float_policy(policy)
        self.visits = np.zeros((len(self.index), *self.mdp.available.shape))
        first = np.asarray(initial, dtype=float) * self.mdp.live[:, None]
        self.q = only_available(self.mdp.available, self.visits + first)

    def choose(self, states: Array) -> Array:
        if self._policy is not None:
            return draw(self.simulator.rng, self._policy[states])
        epsilon = scheduled(self._epsilon, self.visits[self.index, states].sum(axis=1) + 1)
        laws = epsilon_greedy(self.q[self.index, states], self.mdp.available[states], epsilon)
        return draw(self.simulator.rng, laws)

    def visit(self, actions: Array, step_size: Schedule) -> tuple[tuple[Array, ...], Array]:
        """Count a visit, and give each run's entry of `q` with its step size."""
        here = self.index, self.states, actions
        self.visits[here] += 1
        return here, scheduled(step_size, self.visits[here])

    def write(self, here: tuple[Array, ...], updated: Array) -> None:
        self.q[here] = np.where(self.mdp.live[self.states], updated, 0)


def sarsa(
    mdp: MDP,
    policy: Any = None,
    *,
    steps: int,
    seed: Seed,
    runs: int = 1,
    epsilon: Schedule = decaying_epsilon,
    step_size: Schedule = decaying_step,
    initial: Any = 0,
    time_limit: int | None = None,
    update: Callable[..., Any] = updates.sarsa_update,
) -> Learned:
    """Estimates Q[run, s, a] of Q^π; with no policy, runs act ε-greedily on their own tables."""
    batch = _Control(mdp, runs, seed, time_limit, policy, epsilon, initial)
    record = Recorder(steps, "steps")
    actions, discount = batch.choose(batch.states), float(mdp.discount)
    for time in range(1, steps + 1):
        rewards, after = batch.simulator.step(batch.states, actions)
        following = batch.choose(after)
        here, step = batch.visit(actions, step_size)
        next_q = batch.q[batch.index, after, following]
        batch.write(here, update(batch.q[here], rewards, discount, next_q, step))
        again = batch.advance(after)
        actions = (
            np.where(again, batch.choose(batch.states), following) if again.any() else following
        )
        record.note(time, batch.q)
    return record.learned()


def largest(rows: Array) -> Array:
    return np.asarray(rows.max(axis=-1))


def q_learning(
    mdp: MDP,
    policy: Any = None,
    *,
    steps: int,
    seed: Seed,
    runs: int = 1,
    epsilon: Schedule = 0.5,
    step_size: Schedule = decaying_step,
    initial: Any = 0,
    time_limit: int | None = None,
    update: Callable[..., Any] = updates.q_learning_update,
) -> Learned:
    """Estimates Q[run, s, a] of Q*. Runs act by `policy`, or else ε-greedily on their tables."""
    batch = _Control(mdp, runs, seed, time_limit, policy, epsilon, initial)
    record = Recorder(steps, "steps")
    discount = float(mdp.discount)
    for time in range(1, steps + 1):
        actions = batch.choose(batch.states)
        rewards, after = batch.simulator.step(batch.states, actions)
        here, step = batch.visit(actions, step_size)
        next_qs = batch.q[batch.index, after]
        batch.write(here, update(batch.q[here], rewards, discount, next_qs, step, largest))
        batch.advance(after)
        record.note(time, batch.q)
    return record.learned()
