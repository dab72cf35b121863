"""Make a failing case smaller, where it did not come from Hypothesis."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from bellcheck.numerics import MDP
from bellcheck.numerics.rationals import ONE
from bellcheck.numerics.rollouts import Rollout
from bellcheck.testing.cases import Case

_MOST_ATTEMPTS = 150
_STEPWISE = ("rewards", "values", "next_values", "terminated", "truncated")


def shrink(case: Case, fails: Callable[[Case], bool]) -> Case:
    attempts, options = 0, _simpler(case)
    while attempts < _MOST_ATTEMPTS and (option := next(options, None)):
        attempts += 1
        if fails(option):
            case, options = option, _simpler(option)
    return case


def _simpler(case: Case) -> Iterator[Case]:
    if isinstance(case.subject, Rollout):
        return (replace(case, subject=each) for each in _simpler_rollouts(case.subject))
    return _smaller_models(case, case.subject)


def _simpler_rollouts(rollout: Rollout) -> Iterator[Rollout]:
    if rollout.values.any() or rollout.next_values.any():
        yield replace(rollout, values=rollout.values * 0, next_values=rollout.values * 0)
    if (rollout.rewards != 1).any():
        yield replace(rollout, rewards=rollout.rewards * 0 + ONE)
    cut = len(rollout.rewards) // 2
    while cut:
        for kept in (slice(None, -cut), slice(cut, None)):
            yield replace(rollout, **{name: getattr(rollout, name)[kept] for name in _STEPWISE})
        cut //= 2


def _smaller_models(case: Case, mdp: MDP) -> Iterator[Case]:
    """Without one action, or with one state merged into another."""
    policy = case.policy
    for action in range(mdp.actions) if mdp.actions > 1 else ():
        transition, reward = (np.delete(x, action, 1) for x in (mdp.transition, mdp.mean_reward))
        rest = None if policy is None else np.delete(policy, action, 1)
        if rest is not None:
            rest[:, 0] += policy[:, action]
        yield replace(case, subject=MDP(transition, reward, mdp.discount), policy=rest)
    for state in range(mdp.states):
        for heir in np.flatnonzero(mdp.transition[state].any(axis=0)):
            if heir != state:
                merged = mdp.transition.copy()
                merged[..., heir] += merged[..., state]
                transition = np.delete(np.delete(merged, state, 0), state, 2)
                smaller = MDP(transition, np.delete(mdp.mean_reward, state, 0), mdp.discount)
                rest = None if policy is None else np.delete(policy, state, 0)
                yield replace(case, subject=smaller, policy=rest)
