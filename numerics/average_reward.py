"""The long-run reward per step, for any finite MDP: multichain and periodic ones too.

The gain g and bias h of a policy satisfy g = P^π g and g + h = r^π + P^π h, and h has mean zero
under every stationary law. The model's discount plays no part.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from .evaluation import policy_chain, policy_reward
from .models import MDP
from .policies import only_available
from .rationals import Array


@dataclass(frozen=True, eq=False)
class AverageSolution:
    """A policy with the largest gain in every state and, among those, the largest bias."""

    gain: Array
    bias: Array
    policy: tuple[int, ...]


def gain(mdp: MDP, policy: Any) -> Array:
    return policy_chain(mdp, policy).gain(policy_reward(mdp, policy))


def bias(mdp: MDP, policy: Any) -> Array:
    return policy_chain(mdp, policy).bias(policy_reward(mdp, policy))


def advantages(mdp: MDP, policy: Any) -> Array:
    """r − g + Ph − h, with −∞ where a state lacks the action."""
    h = bias(mdp, policy)
    gaps = mdp.mean_reward + mdp.mean_next(h) - (gain(mdp, policy) + h)[:, None]
    return only_available(mdp.available, gaps)


def solve(mdp: MDP) -> AverageSolution:
    """Policy iteration on the first three terms of the discounted value's expansion at γ = 1.

    Each change is an improvement for every γ close to 1, so no policy recurs. Two terms would give
    the best gain; the third gives the best bias.
    """
    policy = mdp.available.argmax(axis=1).tolist()
    while True:
        chain, reward = policy_chain(mdp, policy), policy_reward(mdp, policy)
        g, h = chain.gain(reward), chain.bias(reward)
        terms = mdp.mean_next(g), mdp.mean_reward + mdp.mean_next(h), mdp.mean_next(chain.bias(-h))
        merits = np.stack(terms, axis=-1).tolist()
        improved = [
            max([current, *np.flatnonzero(allowed).tolist()], key=merit.__getitem__)
            for current, allowed, merit in zip(policy, mdp.available, merits, strict=True)
        ]
        if improved == policy:
            return AverageSolution(g, h, tuple(policy))
        policy = improved
