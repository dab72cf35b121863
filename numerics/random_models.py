"""Seeded random MDPs and policies with small rational entries.

Uniform sampling rarely comes near the edge of a bound, so the families include those that do.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import TypeAlias

import numpy as np

from .models import MDP, FiniteHorizonMDP, RandomReward, check_size
from .rationals import Array, ModelError, Scalar, count, exact, in_unit_interval

Seed: TypeAlias = int | np.random.Generator
Shape: TypeAlias = tuple[int, ...]

DISCOUNTS = tuple(map(Fraction, ("0", "1/100", "1/3", "1/2", "3/4", "9/10", "99/100", "999/1000")))


def _dense(rng: np.random.Generator, shape: Shape) -> Array:
    return rng.integers(1, 10, shape)


def _deterministic(rng: np.random.Generator, shape: Shape) -> Array:
    return np.asarray(np.eye(shape[-1], dtype=int)[rng.integers(shape[-1], size=shape[:-1])])


def _sparse(rng: np.random.Generator, shape: Shape) -> Array:
    kept = _deterministic(rng, shape) | _deterministic(rng, shape)
    return np.asarray(kept * _dense(rng, shape))


def _chain(rng: np.random.Generator, shape: Shape) -> Array:
    line = np.arange(shape[0])
    neighbours = np.abs(line[:, None, None] - line) <= 1
    weights = rng.integers(0, 4, shape) * neighbours
    weights[line, :, line] += weights.sum(axis=2) == 0
    return np.asarray(weights)


# Each family: the weights of its transitions, and how many steps its rewards have from 0 to 1.
FAMILIES: dict[str, tuple[Callable[[np.random.Generator, Shape], Array], int]] = {
    "dense": (_dense, 10),
    "sparse": (_sparse, 10),
    "deterministic": (_deterministic, 10),
    "tied": (_deterministic, 1),
    "chain": (_chain, 10),
}
POLICY_KINDS = {"dense": _dense, "sparse": _sparse, "deterministic": _deterministic}
REWARD_FORMS = ("s", "sa", "sas", "random")


def _normalised(weights: Array) -> Array:
    return np.asarray(exact(weights) / exact(weights.sum(axis=-1, keepdims=True)))


def random_mdp(
    states: int,
    actions: int,
    *,
    seed: Seed,
    family: str = "dense",
    discount: Scalar | None = None,
    rewards: str = "sa",
    episodic: bool = False,
    action_sets: bool = False,
) -> MDP:
    """Rewards lie in [0, 1]. Unless given, the discount is one of `DISCOUNTS`, or 1 if episodic.

    If `episodic`, the last state is terminal and every policy reaches it. With `action_sets`,
    states lack some actions.
    """
    if family not in FAMILIES:
        raise ModelError(f"no family {family!r}: choose from {', '.join(FAMILIES)}")
    if rewards not in REWARD_FORMS:
        raise ModelError(f"no reward form {rewards!r}: choose from {', '.join(REWARD_FORMS)}")
    shape = (count(states, "states", least=1 + episodic), count(actions, "actions"), states)
    check_size(*shape)
    rng, (draw, steps) = np.random.default_rng(seed), FAMILIES[family]
    weights = draw(rng, shape)
    if episodic:
        # Every action may move to a later state, so every policy comes to the last.
        for state in range(states - 1):
            weights[state, :, state + 1] += ~weights[state, :, state + 1 :].any(axis=1)
    reward: Array | RandomReward
    if rewards == "random":
        reward = RandomReward([0, Fraction(1, 2), 1], _normalised(_sparse(rng, (*shape, 3))))
    else:
        reward = exact(rng.integers(0, steps + 1, shape[: len(rewards)])) / steps
    if discount is None:
        discount = 1 if episodic else DISCOUNTS[rng.integers(len(DISCOUNTS))]
    available = None
    if action_sets:
        available = _deterministic(rng, shape[:2]) | rng.integers(2, size=shape[:2])
    start = _normalised(np.append(_dense(rng, (states - episodic,)), np.zeros(int(episodic), int)))
    return MDP(_normalised(weights), reward, discount, start, [states - 1] * episodic, available)


def random_finite_horizon(
    states: int, actions: int, horizon: int, *, seed: Seed, family: str = "dense"
) -> FiniteHorizonMDP:
    """An undiscounted model whose transitions and rewards vary in time."""
    rng, times = np.random.default_rng(seed), range(count(horizon, "the horizon"))
    return FiniteHorizonMDP(
        [random_mdp(states, actions, seed=rng, family=family, discount=1) for _ in times]
    )


def random_policy(mdp: MDP, *, seed: Seed, kind: str = "dense") -> Array:
    if kind not in POLICY_KINDS:
        raise ModelError(f"no kind of policy {kind!r}: choose from {', '.join(POLICY_KINDS)}")
    rng, weights = np.random.default_rng(seed), np.zeros(mdp.available.shape, dtype=int)
    for row, allowed in zip(weights, mdp.available, strict=True):
        row[allowed] = POLICY_KINDS[kind](rng, (int(allowed.sum()),))
    return _normalised(weights)


def nearby_mdp(mdp: MDP, distance: Scalar, *, seed: Seed) -> MDP:
    """A model whose every transition row is within `distance` of `mdp`'s in total variation."""
    share = in_unit_interval(distance, "the distance")
    elsewhere = exact(_deterministic(np.random.default_rng(seed), mdp.transition.shape))
    return replace(mdp, transition=mdp.transition * (1 - share) + elsewhere * share)
