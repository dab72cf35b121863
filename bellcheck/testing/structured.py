"""Cases that small random ones do not reach: long episodes, delayed rewards, extreme scales.

They are fixed in outline and seeded in detail, so that every run meets every kind.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from bellcheck.numerics import MDP, exact, random_mdp, random_policy
from bellcheck.numerics.random_models import FAMILIES
from bellcheck.numerics.rationals import Array, zeros
from bellcheck.numerics.rollouts import Rollout

# Steps, the mean length of an episode (None: one episode), γ, λ, and the scale of the numbers.
_ROLLOUTS = (
    (6, None, "1/2", "1/2", 1),
    (12, 4, "9/10", "19/20", 1),
    (12, 4, "1", "1/2", 1),
    (12, 6, "9/10", "1/2", 10**6),
    (12, 6, "9/10", "1/2", Fraction(1, 10**9)),
    (40, 2, "99/100", "19/20", 1),
    (40, 10, "0", "1", 1),
    (140, None, "9/10", "0", 1),
    (300, None, "1", "1", 1),
    (300, 60, "999/1000", "19/20", 1),
    (600, None, "99/100", "1", 1),
    # (1/2)^1075 is 0 in float64.
    (1100, None, "1/2", "1", 1),
    (2100, 7, "9/10", "19/20", 1),
)


def rollouts(seed: int, *, time_limits: bool, critic: bool, traces: bool) -> Iterator[Rollout]:
    """Without a `critic` values are 0, and without `traces` λ is 1."""
    rng = np.random.default_rng(abs(seed))
    for steps, episode, discount, lam, scale in _ROLLOUTS:
        # Rewards have a mean above 0, so that a lost tail shows.
        rewards = exact(rng.choice([-1, 1, 2, 3, 5], steps)) * scale
        values, final = exact(rng.integers(-6, 7, (2, steps)) * critic) * scale / 2
        dones = rng.random(steps) < (1 / episode if episode else 0)
        truncated = dones & (rng.random(steps) < 0.5) & time_limits
        after = np.where(np.append(dones[:-1], True), final, np.roll(values, -1))
        ends = dones & ~truncated, truncated
        yield Rollout(rewards, values, after, *ends, discount, lam if traces else 1)


def models(seed: int) -> Iterator[MDP]:
    """None has over 5,000 deterministic policies, so a solver that lists them all still ends."""
    rng = np.random.default_rng(abs(seed))
    for states, discount in ((2, "1/2"), (3, "9/10"), (6, "99/100"), (12, "9/10")):
        for goal, step in ((1, 0), (-1, 0), (0, -1)):
            yield _corridor(rng.permutation(states), discount, goal=goal, step=step)
    for order in (np.arange(10), np.arange(10)[::-1]):
        yield _corridor(order, "9/10", goal=5, lure=1)
        yield _corridor(order, "9/10", goal=5, slip=Fraction(1, 3))
    yield _corridor(np.arange(4), "1/2", goal=-2000, step=-1000, lure=-1500)
    # One lap of a ring pays once, so for many sweeps most values stand still.
    for states in (2, 40):
        yield MDP(np.roll(np.eye(states), 1, axis=1)[:, None], np.arange(states) == 0, "19/20")
    for family in FAMILIES:
        for states, actions in ((5, 5), (3, 12)):
            yield random_mdp(states, actions, seed=rng, family=family, discount="9/10")


def _corridor(
    order: Array,
    discount: str,
    *,
    goal: int,
    step: int = 0,
    lure: int = 0,
    slip: Fraction | int = 0,
) -> MDP:
    """Action 1 pays `step` and moves on, unless it slips. Action 0 moves back.

    Staying in the first state of `order` pays `lure` more. The last absorbs, and pays `goal`.
    """
    states = len(order)
    transition, reward = zeros(states, 2, states), zeros(states, 2)
    for at, state in enumerate(order[:-1]):
        transition[state, 0, order[max(0, at - 1)]] += 1
        transition[state, 1, order[at + 1]] += 1 - slip
        transition[state, 1, state] += slip
        reward[state] += [step + lure * (at == 0), step]
    transition[order[-1], :, order[-1]] += 1
    reward[order[-1]] += goal
    return MDP(transition, reward, discount)


def policies(mdp: MDP, seed: int) -> list[Array]:
    """The last action everywhere, which walks a corridor to its end, and a stochastic policy."""
    last = exact(np.eye(mdp.actions, dtype=int)[[-1] * mdp.states])
    return [last, random_policy(mdp, seed=abs(seed))] if mdp.actions > 1 else [last]
