"""Monte Carlo prediction and control: averages of sampled returns.

An episode is cut after `max_steps` steps, and its returns then lack the tail. With a discount
that costs at most γᵏ max|r| / (1−γ) for a visit k steps before the cut, so a model that never ends
should count only early visits (`visits_before`).
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal, TypeAlias

import numpy as np

from .models import MDP
from .policies import only_available
from .random_models import Seed
from .rationals import Array, ModelError, count
from .simulation import (
    Learned,
    Recorder,
    Schedule,
    Simulator,
    Transitions,
    epsilon_greedy,
    scheduled,
)
from .updates import Number, average_update, bellman_estimate, return_step

Visit: TypeAlias = Literal["first", "every"]


def returns(rewards: Sequence[Number] | Array, discount: Number) -> list[Number]:
    """G_t for each t."""
    backwards = [0]
    for reward in reversed(list(rewards)):
        backwards.append(return_step(reward, discount, backwards[-1]))
    return backwards[:0:-1]


def online_mean(samples: Sequence[Number], initial: Number = 0) -> Number:
    """The mean, one sample at a time. The first step has size 1, so `initial` is forgotten."""
    for seen, sample in enumerate(samples, 1):
        initial = average_update(initial, sample, Fraction(1, seen))
    return initial


@dataclass(frozen=True, eq=False)
class Averages:
    """The running mean of the returns after each key, [run, key], in floats or rationals."""

    means: Array
    counts: Array

    @staticmethod
    def empty(runs: int, keys: int, zero: Number = 0.0) -> Averages:
        return Averages(np.full((runs, keys), zero), np.full((runs, keys), zero))

    def add(
        self, keys: Array, rewards: Array, counted: Array, discount: Number, visit: Visit
    ) -> None:
        """Take in one episode for each run. The arrays are [run, time]."""
        if visit not in ("first", "every"):
            raise ModelError(f'visit must be "first" or "every", not {visit!r}')
        seen, everyone = np.zeros(self.means.shape, dtype=bool), np.arange(len(keys))
        for key, wanted, sample in zip(
            keys.T, counted.T, returns(rewards.T, discount), strict=True
        ):
            runs = np.flatnonzero(wanted & ~seen[everyone, key])
            here = runs, key[runs]
            seen[here] = visit == "first"
            self.counts[here] += 1
            self.means[here] = average_update(self.means[here], sample[runs], 1 / self.counts[here])


def _counted(episode: Transitions, visits_before: int | None) -> Array:
    if visits_before is None:
        return episode.active
    early = np.arange(episode.active.shape[1]) < count(visits_before, "visits_before")
    return np.asarray(episode.active & early)


def monte_carlo_prediction(
    mdp: MDP,
    policy: Any,
    *,
    episodes: int,
    seed: Seed,
    runs: int = 1,
    visit: Visit = "first",
    of: Literal["states", "actions"] = "states",
    max_steps: int = 1000,
    visits_before: int | None = None,
) -> Learned:
    """Estimates V[run, s], or Q[run, s, a] `of="actions"`. What was never visited stays 0."""
    if of not in ("states", "actions"):
        raise ModelError(f'`of` must be "states" or "actions", not {of!r}')
    simulator, record = Simulator(mdp, seed), Recorder(episodes, "episodes")
    table = simulator.float_policy(policy)
    policies = np.broadcast_to(table, (count(runs, "the number of runs"), *table.shape))
    averages = Averages.empty(runs, mdp.states if of == "states" else table.size)
    for time in range(1, episodes + 1):
        episode = simulator.follow(policies, max_steps)
        keys = episode.states if of == "states" else episode.states * mdp.actions + episode.actions
        counted = _counted(episode, visits_before)
        averages.add(keys, episode.rewards, counted, float(mdp.discount), visit)
        if of == "states":
            record.note(time, averages.means)
        else:
            record.note(time, only_available(mdp.available, averages.means.reshape(policies.shape)))
    return record.learned()


def monte_carlo_control(
    mdp: MDP,
    *,
    episodes: int,
    seed: Seed,
    runs: int = 1,
    epsilon: Schedule = 0.1,
    bonus: float = 0.0,
    initial: Any = 0,
    visit: Visit = "first",
    max_steps: int = 1000,
    visits_before: int | None = None,
) -> Learned:
    """Estimates Q[run, s, a], acting in each episode ε-greedily on Q + bonus/√(visits + 1).

    With neither ε nor a bonus, an action that looks bad once is never tried again.
    """
    simulator, record = Simulator(mdp, seed), Recorder(episodes, "episodes")
    averages = Averages.empty(count(runs, "the number of runs"), mdp.available.size)
    q, visits = (x.reshape(runs, *mdp.available.shape) for x in (averages.means, averages.counts))
    q += np.asarray(initial, dtype=float) * mdp.live[:, None]
    for time in range(1, episodes + 1):
        share = scheduled(epsilon, visits.sum(axis=-1) + 1)
        policies = epsilon_greedy(q + bonus / np.sqrt(visits + 1), mdp.available, share)
        episode = simulator.follow(policies, max_steps)
        keys = episode.states * mdp.actions + episode.actions
        counted = _counted(episode, visits_before)
        averages.add(keys, episode.rewards, counted, float(mdp.discount), visit)
        record.note(time, only_available(mdp.available, q))
    return record.learned()


def bellman_improved(mdp: MDP, state_values: Array, *, samples: int, seed: Seed) -> Array:
    """Q[run, s, a] = r̂ + γ Ê[V̂(S')] from estimates V̂[run, s] and fresh one-step samples."""
    v = np.asarray(state_values, dtype=float)
    if v.ndim != 2 or v.shape[1] != mdp.states:
        raise ModelError(f"the estimates have shape {v.shape}, not (runs, {mdp.states})")
    data, q = Simulator(mdp, seed).generate(samples, len(v)), np.zeros((*v.shape, mdp.actions))
    onward = np.take_along_axis(v * mdp.live, data.next_states, axis=1)
    means = (x.reshape(len(v), samples, -1).mean(axis=1) for x in (data.rewards, onward))
    mean_reward, mean_next = means
    sampled = mdp.available & mdp.live[:, None]
    q[:, sampled] = bellman_estimate(mean_reward, float(mdp.discount), mean_next)
    return only_available(mdp.available, q)
