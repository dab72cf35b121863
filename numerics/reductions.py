"""From a discounted model to a finite horizon, and back."""

from __future__ import annotations

import math
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from .models import MDP, FiniteHorizonMDP, check_size
from .policies import policy_tables
from .rationals import ONE, Array, ModelError, Scalar, count, rational, zeros


def truncate(mdp: MDP, horizon: int) -> FiniteHorizonMDP:
    """The first H steps, undiscounted, with the mean rewards r_t = γᵗ r."""
    times = range(count(horizon, "the horizon"))
    return FiniteHorizonMDP(
        [replace(mdp, reward=mdp.mean_reward * mdp.discount**t, discount=ONE) for t in times]
    )


def truncation_error(mdp: MDP, horizon: int) -> Fraction:
    """γᴴ max|r| / (1−γ): no policy's value changes by more when it is cut at H."""
    if mdp.discount == 1:
        raise ModelError("truncation has an error bound only for a discount below 1")
    largest: Fraction = np.abs(mdp.mean_reward).max()
    return mdp.discount ** count(horizon, "the horizon", least=0) * largest / (1 - mdp.discount)


def horizon_for(mdp: MDP, accuracy: Scalar) -> int:
    """The least H ≥ 1 whose truncation error is at most `accuracy`."""
    wanted = rational(accuracy, "the accuracy")
    if wanted <= 0:
        raise ModelError(f"the accuracy must be positive, not {wanted}")
    if truncation_error(mdp, 1) <= wanted:
        return 1
    ratio = wanted / truncation_error(mdp, 0)
    logarithm = math.log(ratio.numerator) - math.log(ratio.denominator)
    horizon = max(1, int(logarithm / math.log(mdp.discount)) - 1)
    while truncation_error(mdp, horizon) > wanted:
        horizon += 1
    return horizon


def unroll(model: FiniteHorizonMDP) -> MDP:
    """An episodic MDP with the same values, in which (t, s) is state t·S + s and H·S is the end.

    Rewards are the mean rewards, and the last step also pays the mean final reward.
    """
    first, last = model.stages[0], model.stages[-1]
    if any(stage.discount != first.discount for stage in model.stages):
        raise ModelError("the stages have different discounts, and an MDP has only one")
    states, end = first.states, model.horizon * first.states
    check_size(end + 1, first.actions, end + 1)
    transition, reward = zeros(end + 1, first.actions, end + 1), zeros(end + 1, first.actions)
    available = np.ones(reward.shape, dtype=bool)
    for time, stage in enumerate(model.stages):
        now = slice(time * states, (time + 1) * states)
        reward[now], available[now] = stage.mean_reward, stage.available
        if now.stop < end:
            transition[now, :, now.stop : now.stop + states] = stage.transition
        else:
            transition[now, :, end] = ONE
            reward[now] += last.mean_next(model.final) * last.discount
    start = np.concatenate([model.start, zeros(end + 1 - states)])
    return MDP(transition, reward, first.discount, start, [end], available)


def unroll_policy(model: FiniteHorizonMDP, policy: Any) -> Array:
    """A policy of `model`, as a stationary policy of `unroll(model)`."""
    tables = policy_tables(model, policy)
    return np.concatenate([*tables, tables[-1, :1]])
