"""How far a sound computation in floats can be from the exact answer, with room to spare."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from bellcheck.numerics import MDP, groups, policy_chain, solve
from bellcheck.numerics.groups import Groups
from bellcheck.numerics.rationals import Array
from bellcheck.numerics.rollouts import Rollout
from bellcheck.testing.arrays import rollouts_of
from bellcheck.testing.cases import Case

SINGLE, DOUBLE = float(np.finfo(np.float32).eps), float(np.finfo(np.float64).eps)


def allowance(case: Case, answer: Array, unit: float) -> Any:
    """For all entries or for each, where one operation is off by the fraction `unit`."""
    match it := case.subject:
        case MDP():
            return unit * _of_model(it, case.policy)
        case Groups():
            return _of_groups(case, it, answer, unit)
    # Off-policy code often adds 1e-8 to the probability that it divides by.
    return max(
        unit * _of_rollout(each) + (0 if each.probs is None else SINGLE * _of_ratios(case, each))
        for each in rollouts_of(it)
    )


def _sizes(it: Rollout) -> Array:
    terms = it.rewards, it.values, it.next_values, it.action_values
    return np.asarray(sum(np.abs(term.astype(float)) for term in terms if term is not None))


def _of_rollout(it: Rollout) -> float:
    # An error fades with the discount, so only so many steps bear on one entry.
    discount = np.max(it.discount)
    reach = len(it.rewards) if discount == 1 else 12 + math.ceil(1 / (1 - discount))
    sizes = np.sort(_sizes(it))[-reach:]
    return float((8 + 2 * len(sizes)) * sizes.sum())


def _of_ratios(case: Case, it: Rollout) -> float:
    """Each ratio is a little off, and scales all that is passed back through its step."""
    ratios = it.ratios.astype(float)
    weights = np.clip(ratios, 1, max(1, float(case.settings.get("rho_bar", 1))))
    clipped = np.clip(ratios, 1, max(1, float(case.settings.get("c_bar", 1))))
    decays = np.where(it.counted, it.discounts.astype(float) * clipped * ~it.dones, 1)
    size = error = worst = 0.0
    for term, decay in zip((weights * _sizes(it))[::-1], decays[::-1], strict=True):
        size = term + decay * size
        error = 16 * size + decay * error
        worst = max(worst, error)
    return float(worst * weights.max())


def _of_model(mdp: MDP, policy: Array | None) -> float:
    steps = 1 / (1 - mdp.discount) if mdp.discount < 1 else _longest_episode(mdp, policy)
    return float((4 + mdp.states) * np.abs(mdp.mean_reward).max() * steps**2)


def _longest_episode(mdp: MDP, policy: Array | None) -> Any:
    """The largest mean length of an episode under the policy, or else under an optimal one."""
    acting = solve(mdp).policy if policy is None else policy
    chain = policy_chain(mdp, acting)
    return 1 + chain.bias(np.isin(np.arange(mdp.states), chain.transient)).max()


def _of_groups(case: Case, it: Groups, answer: Array, unit: float) -> Any:
    own, reference = it.log_probs.astype(float), it.reference_log_probs.astype(float)
    kl, rewards = case.settings["kl"], np.abs(it.rewards.astype(float))
    slopes = 1 + (np.exp(reference - own) if kl == "k3" else np.abs(own - reference))
    tokens = (1 + np.abs(own) + np.abs(reference)) * slopes * (kl is not None)
    if case.quantity == "KL estimates":
        return 8 * unit * tokens
    penalties = abs(float(it.beta)) * tokens * it.mask
    if case.quantity == "token rewards":
        return 8 * unit * (penalties + rewards[..., None])
    size, length = it.mask.shape[1:]
    sizes = (rewards + penalties.sum(axis=-1)).max(axis=1, keepdims=True)
    centred = unit * (16 + 2 * size + length) * sizes
    if case.settings["scale"] is None:
        return centred
    spread = groups.deviations(groups.penalised_returns(it, kl), case.settings["scale"])
    tied, spread = spread == 0, np.where(spread == 0, 1, spread).astype(float)
    advantages, epsilon = np.abs(answer.astype(float)), float(case.settings["epsilon"])
    # The variance may come from the mean square, less the square of the mean.
    scaled = centred / spread * (1 + advantages * (1 + sizes / spread))
    scaled += advantages * epsilon / (spread + epsilon)
    # In a tied group, any rounding of the mean is divided by next to nothing.
    whole = (rewards * 4 % 1 == 0) & (rewards < 2**12) & ~penalties.any(axis=-1)
    exact_mean = whole.all(axis=1, keepdims=True) & (size.bit_count() == 1)
    return np.where(tied & ~exact_mean, np.finfo(float).max, scaled)
