"""The update rules, each written once.

They use only +, − and ×, so they run unchanged on floats, NumPy batches, rationals and symbolic
terms. The learners, the exact mean updates and the theorem library all call these functions.
A value after the end of an episode is passed as 0.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

Number: TypeAlias = Any  # Anything with +, − and ×.


def move_towards(estimate: Number, target: Number, step: Number) -> Number:
    return estimate + step * (target - estimate)


def average_update(mean: Number, sample: Number, step: Number) -> Number:
    """With step 1/n for the n-th sample, the mean of all n. Monte Carlo's sample is a return."""
    return move_towards(mean, sample, step)


def return_step(reward: Number, discount: Number, next_return: Number) -> Number:
    """G_t = R_t + γ G_{t+1}."""
    return reward + discount * next_return


def td_target(reward: Number, discount: Number, next_value: Number) -> Number:
    return return_step(reward, discount, next_value)


def td_update(
    value: Number, reward: Number, discount: Number, next_value: Number, step: Number
) -> Number:
    """V(S) ← V(S) + α [R + γ V(S') − V(S)]."""
    return move_towards(value, td_target(reward, discount, next_value), step)


def sarsa_target(reward: Number, discount: Number, next_q: Number) -> Number:
    return return_step(reward, discount, next_q)


def sarsa_update(
    q: Number, reward: Number, discount: Number, next_q: Number, step: Number
) -> Number:
    """Q(S, A) ← Q(S, A) + α [R + γ Q(S', A') − Q(S, A)]."""
    return move_towards(q, sarsa_target(reward, discount, next_q), step)


def q_learning_target(
    reward: Number, discount: Number, next_qs: Any, maximum: Callable[[Any], Number] = max
) -> Number:
    """`next_qs` is Q(S', ·) in any form, and `maximum` takes its largest entry."""
    return return_step(reward, discount, maximum(next_qs))


def q_learning_update(
    q: Number,
    reward: Number,
    discount: Number,
    next_qs: Any,
    step: Number,
    maximum: Callable[[Any], Number] = max,
) -> Number:
    """Q(S, A) ← Q(S, A) + α [R + γ max_a Q(S', a) − Q(S, A)]."""
    return move_towards(q, q_learning_target(reward, discount, next_qs, maximum), step)


def linear_update(
    weights: Number, features: Number, prediction: Number, target: Number, step: Number
) -> Number:
    """w ← w + α [target − w·φ] φ, where `prediction` is w·φ."""
    return weights + step * (target - prediction) * features


def bellman_estimate(mean_reward: Number, discount: Number, mean_next_value: Number) -> Number:
    """Q(s, a) = r(s, a) + γ E[V(S')]: a planner's backup, and the Bellman-improved estimate."""
    return return_step(mean_reward, discount, mean_next_value)
