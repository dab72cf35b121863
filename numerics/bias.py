"""The exact bias of Monte Carlo prediction, although episodes can be of any length.

From its first visit to s, an episode loops back to s a geometric number of times and then leaves
for good. Let p be the chance of a loop, L and X the mean rewards of a loop and of the exit, and c
a loop's mean discount. The estimators are linear in the rewards and the loops are independent, so
given j loops an estimator's mean is its result on the rewards (L, ..., L, X) with discount c.
Those results come from the estimator's own code, and are then averaged over j.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction
from math import comb
from typing import Any

import numpy as np

from .episodes import Episode, monte_carlo_estimate
from .evaluation import policy_chain, values
from .linear import solve
from .models import MDP, checked_state
from .monte_carlo import Visit
from .policies import policy_table
from .rationals import ONE, ZERO, Array, ModelError, count, identity, zeros


@dataclass(frozen=True)
class Bias:
    """The estimator's mean minus V^π(s) lies in [low, high], for certain."""

    low: Fraction
    high: Fraction

    @property
    def exact(self) -> Fraction:
        if self.low != self.high:
            raise ModelError("this bias involves a logarithm: use its bounds `low` and `high`")
        return self.low


@dataclass(frozen=True)
class _Loops:
    chance: Fraction
    discount: Fraction
    reward: Fraction
    exit_reward: Fraction

    def estimate(self, visit: Visit, *loops: int) -> Fraction:
        """The estimator's mean, given how many loops each episode makes."""
        episodes = [
            Episode((0,) * (j + 2), (0,) * (j + 1), (*[self.reward] * j, self.exit_reward))
            for j in loops
        ]
        return Fraction(monte_carlo_estimate(episodes, 1, self.discount, visit)[0])


def monte_carlo_bias(
    mdp: MDP, policy: Any, state: int, visit: Visit, *, episodes: int = 1, terms: int = 60
) -> Bias:
    """The bias at `state` after `episodes` episodes that visit it.

    It is an exact rational, except for every-visit estimates with a discount. Their series is
    summed over `terms` terms, and its tail is bounded.
    """
    loops = _loops(mdp, policy, checked_state(state, mdp.states))
    p, c, truth = loops.chance, loops.discount, values(mdp, policy)[state]
    others = [0] * (count(episodes, "the number of episodes") - 1)
    if visit == "every" and p and c < 1:
        low, high = _every_visit_mean(loops, episodes, count(terms, "the number of terms"))
        return Bias(low - truth, high - truth)
    # Here the mean is affine in Σ_episodes (1 + c + ... + c^(j−1)), so two points determine it.
    none, one = loops.estimate(visit, 0, *others), loops.estimate(visit, 1, *others)
    bias = none + (one - none) * episodes * p / (1 - p * c) - truth
    return Bias(bias, bias)


def _every_visit_mean(loops: _Loops, n: int, terms: int) -> tuple[Fraction, Fraction]:
    p, mean, covered = loops.chance, ZERO, ZERO
    totals = [(j + 1) * loops.estimate("every", j) for j in range(terms)]
    for k in range(terms):
        # k loops in all: every way to share them among the n episodes is equally likely.
        each_way = p**k * (1 - p) ** n
        covered += each_way * _ways(k, n)
        first_total = sum(totals[j] * _ways(k - j, n - 1) for j in range(k + 1))
        mean += each_way * n * first_total / (k + n)
    # The mean of any return lies between that of leaving at once and that of looping for ever.
    low, high = sorted((loops.exit_reward, loops.reward / (1 - loops.discount)))
    return mean + (1 - covered) * low, mean + (1 - covered) * high


def _ways(loops: int, episodes: int) -> int:
    return comb(loops + episodes - 1, loops) if episodes else int(loops == 0)


def _loops(mdp: MDP, policy: Any, state: int) -> _Loops:
    chain, table = policy_chain(mdp, policy), policy_table(mdp, policy)
    if not mdp.live[state]:
        raise ModelError(f"state {state} is terminal, so nothing is estimated there")
    if endless := [s for s, *_ in chain.recurrent_classes if mdp.live[s]]:
        raise ModelError(f"an episode that comes to state {endless[0]} never ends")
    onward = chain.transition * mdp.live
    back, onward[:, state] = onward[:, state].copy(), ZERO

    def until_return(discount: Fraction, paid: Array) -> Array:
        return solve(identity(mdp.states) - onward * discount, paid)

    returning = until_return(ONE, back)
    p = returning[state]
    returning[state] = ONE
    paid = zeros(mdp.states, 2)
    for s, a in np.argwhere(table.astype(bool)):
        for chance, reward, after in mdp.outcomes(s, a):
            shares = np.array([returning[after], 1 - returning[after]])
            paid[s] += shares * (table[s, a] * chance * reward)
    on_loop, on_exit = until_return(mdp.discount, paid)[state]
    loops = _Loops(ZERO, ZERO, ZERO, on_exit / (1 - p))
    if not p:
        return loops
    discount = until_return(mdp.discount, back * mdp.discount)[state]
    return replace(loops, chance=p, discount=discount / p, reward=on_loop / p)
