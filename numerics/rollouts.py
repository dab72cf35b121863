"""Exact returns and advantages of a rollout buffer that spans several episodes.

    δ_t = r_t + γ (1 − terminated_t) V(s_{t+1}) − V(s_t)
    A_t = δ_t + γλ (1 − terminated_t) (1 − truncated_t) A_{t+1}

Termination ends the rewards. A time limit ends only the episode, so its last step bootstraps, as
does the buffer's last step. If both flags are set, termination holds.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np

from .rationals import ZERO, Array, ModelError, Scalar, count, exact, frozen, in_unit_interval
from .updates import return_step, td_target


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Rollout:
    """Arrays over time. The flags of step t tell of the state that it leads to.

    `next_values[t]` is the value of that state, before any reset. Inside an episode it is
    `values[t + 1]`; after a termination it is whatever the critic said, and must be ignored.
    """

    rewards: Array
    values: Array
    next_values: Array
    terminated: Array
    truncated: Array
    discount: Fraction
    lam: Fraction

    def __init__(
        self,
        rewards: Any,
        values: Any,
        next_values: Any,
        terminated: Any,
        truncated: Any,
        discount: Scalar,
        lam: Scalar = 1,
    ) -> None:
        given = {"rewards": rewards, "values": values, "next_values": next_values}
        flags = {"terminated": terminated, "truncated": truncated}
        for name, numbers in (given | flags).items():
            array = exact(numbers, name)
            if array.ndim != 1 or not 0 < len(array) == len(rewards):
                raise ModelError(f"{name} has shape {array.shape}: give one entry for each step")
            if name in flags and not set(array) <= {0, 1}:
                raise ModelError(f"{name} must hold booleans")
            vars(self)[name] = frozen(array.astype(bool) if name in flags else array)
        for t in np.flatnonzero(~self.dones[:-1] & (self.next_values[:-1] != self.values[1:])):
            raise ModelError(f"no episode ends at step {t}, yet next_values[{t}] ≠ values[{t + 1}]")
        vars(self)["discount"] = in_unit_interval(discount, "the discount")
        vars(self)["lam"] = in_unit_interval(lam, "lam")

    @property
    def dones(self) -> Array:
        return np.asarray(self.terminated | self.truncated)

    def as_lists(self) -> dict[str, Any]:
        return {name: np.asarray(value).tolist() for name, value in vars(self).items()}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Rollout) and self.as_lists() == other.as_lists()

    def __repr__(self) -> str:
        return f"Rollout({', '.join(f'{k}={shown(v)}' for k, v in self.as_lists().items())})"


@dataclass(frozen=True)
class Trajectory:
    """Steps through an MDP, episode after episode. `next_states[t]` comes before any reset."""

    states: tuple[int, ...]
    actions: tuple[int, ...]
    rewards: tuple[Fraction, ...]
    next_states: tuple[int, ...]
    terminated: tuple[bool, ...]
    truncated: tuple[bool, ...]

    def rollout(self, values: Any, discount: Scalar, lam: Scalar = 1) -> Rollout:
        """The buffer that a critic with these state values would fill."""
        critic = exact(values, "the values")
        now, after = critic[list(self.states)], critic[list(self.next_states)]
        return Rollout(self.rewards, now, after, self.terminated, self.truncated, discount, lam)


def shown(value: Any) -> str:
    """Nested lists of rationals as Python source, with fractions as strings."""
    if isinstance(value, list | tuple | np.ndarray):
        return f"[{', '.join(map(shown, value))}]"
    if isinstance(value, dict):
        return f"RandomReward({shown(value['values'])}, {shown(value['chances'])})"
    return repr(str(value)) if isinstance(value, Fraction) and value.denominator > 1 else str(value)


def _bootstraps(rollout: Rollout) -> Array:
    return np.where(rollout.terminated, np.array(ZERO), rollout.next_values)


def td_errors(rollout: Rollout) -> Array:
    targets = td_target(rollout.rewards, rollout.discount, _bootstraps(rollout))
    return np.asarray(targets - rollout.values)


def gae(rollout: Rollout) -> Array:
    """Generalised advantage estimates."""
    advantages, decay = td_errors(rollout), rollout.discount * rollout.lam
    for t in np.flatnonzero(~rollout.dones[:-1])[::-1]:
        advantages[t] = return_step(advantages[t], decay, advantages[t + 1])
    return advantages


def lambda_returns(rollout: Rollout) -> Array:
    return np.asarray(gae(rollout) + rollout.values)


def discounted_returns(rollout: Rollout) -> Array:
    """Rewards to go, bootstrapped at a time limit and at the buffer's end. λ plays no part."""
    return lambda_returns(replace(rollout, lam=Fraction(1)))


def n_step_returns(rollout: Rollout, n: int) -> Array:
    """Up to n rewards and then the value; fewer where the episode or the buffer ends."""
    bootstraps = _bootstraps(rollout)
    goes_on = np.append(~rollout.dones[:-1], False)
    returns = td_target(rollout.rewards, rollout.discount, bootstraps)
    for _ in range(min(count(n, "n"), len(returns)) - 1):
        later = np.where(goes_on, np.roll(returns, -1), bootstraps)
        returns = return_step(rollout.rewards, rollout.discount, later)
    return np.asarray(returns)
