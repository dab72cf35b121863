"""Advantages within groups of responses to one prompt, with a KL penalty on each token.

With x = log π(token) − log π_ref(token), the estimates of KL(π ‖ π_ref) at a token are

    k1 = x        k2 = x² / 2        k3 = exp(−x) − 1 + x

A response's return is R = reward − β Σ k over its tokens, and its advantage is R less a baseline:
the mean of its group, or of the others in it. That may be divided by the group's standard
deviation. Results are exact, but for exponentials and roots, which have 50 digits.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Context, Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from .rationals import ONE, ZERO, Array, ModelError, Scalar, exact, frozen, one_of, rational, zeros
from .rollouts import booleans, shown

BASELINES = ("mean", "leave-one-out")
# By how many the sum of squares is divided less than the size of the group.
SCALES = {"sample std": 1, "population std": 0}
_DIGITS = Context(prec=50)


def _decimal(x: Fraction) -> Decimal:
    return _DIGITS.divide(x.numerator, x.denominator)


KL_ESTIMATORS: dict[str, Callable[[Fraction], Fraction]] = {
    "k1": lambda x: x,
    "k2": lambda x: x * x / 2,
    "k3": lambda x: Fraction(_DIGITS.exp(_decimal(-x))) - 1 + x,
}


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Groups:
    """`rewards[prompt, response]`, and tables `[prompt, response, token]`.

    `mask` is false on padding. Without the tables, a response is one token and has no penalty.
    """

    rewards: Array
    log_probs: Array
    reference_log_probs: Array
    mask: Array
    beta: Fraction

    def __init__(
        self,
        rewards: Any,
        log_probs: Any = None,
        reference_log_probs: Any = None,
        mask: Any = None,
        beta: Scalar = 0,
    ) -> None:
        paid = exact(rewards, "rewards")
        if paid.ndim != 2 or not len(paid) or paid.shape[1] < 2:
            raise ModelError(
                f"rewards has shape {paid.shape}: give each prompt 2 or more responses"
            )
        if (log_probs is None) != (reference_log_probs is None):
            raise ModelError("give both log_probs and reference_log_probs, or neither")
        given = {"log_probs": log_probs, "reference_log_probs": reference_log_probs}
        tables = {n: zeros(*paid.shape, 1) if x is None else exact(x, n) for n, x in given.items()}
        shape = tables["log_probs"].shape
        tables["mask"] = np.ones(shape, bool) if mask is None else booleans(mask, "mask")
        for name, table in tables.items():
            if table.shape != shape or shape[:-1] != paid.shape:
                raise ModelError(f"{name} has shape {table.shape}: give [prompt, response, token]")
        if not tables["mask"].any(axis=-1).all():
            raise ModelError("the mask leaves a response with no token")
        vars(self).update({name: frozen(x) for name, x in ({"rewards": paid} | tables).items()})
        vars(self)["beta"] = rational(beta, "beta")

    def as_lists(self) -> dict[str, Any]:
        fields = {name: np.asarray(value).tolist() for name, value in vars(self).items()}
        plain = self.mask.shape[-1] == 1 and not self.beta
        if plain and not self.log_probs.any() and not self.reference_log_probs.any():
            return {"rewards": fields["rewards"]}
        return fields

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Groups) and self.as_lists() == other.as_lists()

    def __repr__(self) -> str:
        return f"Groups({', '.join(f'{k}={shown(v)}' for k, v in self.as_lists().items())})"


def kl_estimates(groups: Groups, kl: str) -> Array:
    """The estimate `kl` at each token, and 0 on padding."""
    estimator = KL_ESTIMATORS[one_of(kl, KL_ESTIMATORS, "kl")]
    gaps = (groups.log_probs - groups.reference_log_probs)[groups.mask]
    known = {gap: estimator(gap) for gap in set(gaps)}
    estimates = zeros(*groups.mask.shape)
    estimates[groups.mask] = [known[gap] for gap in gaps]
    return estimates


def token_rewards(groups: Groups, kl: str) -> Array:
    """−β k at each token, plus the response's reward at its last."""
    rewards = np.asarray(kl_estimates(groups, kl) * -groups.beta)
    for response in np.ndindex(groups.rewards.shape):
        rewards[response][np.flatnonzero(groups.mask[response])[-1]] += groups.rewards[response]
    return rewards


def penalised_returns(groups: Groups, kl: str | None) -> Array:
    return groups.rewards if kl is None else np.asarray(token_rewards(groups, kl).sum(axis=-1))


def deviations(returns: Array, scale: str) -> Array:
    """The standard deviation of each group, as a column."""
    size, less = returns.shape[1], SCALES[one_of(scale, SCALES, "scale")]
    squares = ((returns - returns.sum(axis=1, keepdims=True) / size) ** 2).sum(axis=1)
    return np.array([[Fraction(_DIGITS.sqrt(_decimal(x / (size - less))))] for x in squares])


def group_advantages(
    groups: Groups, scale: str | None, baseline: str = "mean", kl: str | None = None
) -> Array:
    """Where all returns of a group are equal, its advantages are 0."""
    returns = penalised_returns(groups, kl)
    total, size = returns.sum(axis=1, keepdims=True), returns.shape[1]
    if one_of(baseline, BASELINES, "baseline") == "mean":
        advantages = returns - total / size
    else:
        advantages = returns - (total - returns) / (size - 1)
    if scale is None:
        return np.asarray(advantages)
    spread = deviations(returns, scale)
    return np.asarray(advantages / np.where(spread == ZERO, np.array(ONE), spread))
