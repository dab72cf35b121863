"""Exact optimal values and policies, discounted or episodic: V* = max_a (r + γ P V*)."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from . import average_reward
from .evaluation import lookahead, values
from .models import MDP
from .policies import greedy_actions
from .rationals import Array, ModelError


@dataclass(frozen=True, eq=False)
class Solution:
    """V*, Q*, one optimal policy, and all the maximisers of Q* in each state.

    With discount 1, a policy made of maximisers may loop for ever; `policy` attains V*.
    """

    values: Array
    action_values: Array
    policy: tuple[int, ...]
    best_actions: tuple[tuple[int, ...], ...]


def solve(mdp: MDP) -> Solution:
    """Policy iteration in rationals, so that it ends, and ties are real ties."""
    policy = _episodic_policy(mdp) if mdp.discount == 1 else mdp.available.argmax(axis=1).tolist()
    while True:
        state_values = values(mdp, policy)
        q = lookahead(mdp, state_values)
        best = greedy_actions(mdp, q)
        improved = [a if a in top else top[0] for a, top in zip(policy, best, strict=True)]
        if improved == policy:
            return Solution(state_values, q, tuple(policy), best)
        policy = improved


def _episodic_policy(mdp: MDP) -> list[int]:
    # Plain policy iteration can stall beside a loop that pays nothing. With zero gain, the bias is
    # the total reward, and the search for the best bias does not stall.
    best = average_reward.solve(mdp)
    for state in np.flatnonzero(best.gain):
        fate = "grows" if best.gain[state] > 0 else "falls"
        raise ModelError(
            f"with discount 1 the best total reward from state {state} {fate} without bound"
        )
    return list(best.policy)
