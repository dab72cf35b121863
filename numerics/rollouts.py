"""Exact returns and advantages of a rollout buffer that spans several episodes.

    δ_t = r_t + γ_t (1 − terminated_t) V(s_{t+1}) − V(s_t)
    A_t = δ_t + γ_t λ (1 − terminated_t) (1 − truncated_t) A_{t+1}

Termination ends the rewards. A time limit ends only the episode, so its last step bootstraps, as
does the buffer's last step. If both flags are set, termination holds. A masked step is skipped, as
if it were not in the buffer, and its result is 0.

With the ratios w_t = π(a_t | s_t) / μ(a_t | s_t), and inside an episode:

    V-trace   v_t − V(s_t) = min(ρ̄, w_t) δ_t + γ_t λ min(c̄, w_t) (v_{t+1} − V(s_{t+1}))
    Retrace   G_t = r_t + γ_t [V(s_{t+1}) + λ min(1, w_{t+1}) (G_{t+1} − Q(s_{t+1}, a_{t+1}))]
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np

from .rationals import (
    ONE,
    ZERO,
    Array,
    ModelError,
    Scalar,
    count,
    exact,
    frozen,
    in_unit_interval,
    rational,
    zeros,
)
from .updates import return_step, td_target

Estimator = TypeVar("Estimator", bound=Callable[..., Array])

_FLAGS = ("terminated", "truncated", "mask")


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Rollout:
    """Arrays over time. The flags of step t tell of the state that it leads to.

    `next_values[t]` is the value of that state, before any reset. Inside an episode it is
    `values[t + 1]`; after a termination it is whatever the critic said, and must be ignored.

    `mask` is false at steps that do not count. `probs` and `behaviour_probs` are the chances of the
    action taken, under the policy that is evaluated and the one that acted; `action_values` is
    the critic's Q of that action.
    """

    rewards: Array
    values: Array
    next_values: Array
    terminated: Array
    truncated: Array
    discount: Any  # A Fraction, or an array with one for each step.
    lam: Fraction
    mask: Array | None = None
    probs: Array | None = None
    behaviour_probs: Array | None = None
    action_values: Array | None = None

    def __init__(
        self,
        rewards: Any,
        values: Any,
        next_values: Any,
        terminated: Any,
        truncated: Any,
        discount: Any,
        lam: Scalar = 1,
        *,
        mask: Any = None,
        probs: Any = None,
        behaviour_probs: Any = None,
        action_values: Any = None,
    ) -> None:
        given = {"rewards": rewards, "values": values, "next_values": next_values}
        given |= {"terminated": terminated, "truncated": truncated}
        chances = {"probs": probs, "behaviour_probs": behaviour_probs}
        optional = {"mask": mask, **chances, "action_values": action_values}
        for name, numbers in given.items():
            vars(self)[name] = _column(numbers, name, rewards)
        if np.ndim(discount):
            vars(self)["discount"] = _column(discount, "discount", rewards)
        else:
            vars(self)["discount"] = in_unit_interval(discount, "the discount")
        vars(self)["lam"] = in_unit_interval(lam, "lam")
        for name, numbers in optional.items():
            if numbers is not None:
                vars(self)[name] = _column(numbers, name, rewards)
        if (probs is None) != (behaviour_probs is None):
            raise ModelError("give both probs and behaviour_probs, or neither")
        if self.behaviour_probs is not None and not self.behaviour_probs.all():
            raise ModelError("behaviour_probs holds a 0, but every action in a rollout was taken")
        steps = np.flatnonzero(self.counted)
        if not len(steps):
            raise ModelError("the mask leaves no step")
        now, then = steps[:-1], steps[1:]
        for k in np.flatnonzero(~self.dones[now] & (self.next_values[now] != self.values[then])):
            t = now[k]
            raise ModelError(
                f"no episode ends at step {t}, yet next_values[{t}] ≠ values[{then[k]}]"
            )

    @property
    def dones(self) -> Array:
        return np.asarray(self.terminated | self.truncated)

    @property
    def counted(self) -> Array:
        """The mask, or all true if there is none."""
        return np.ones(len(self.rewards), bool) if self.mask is None else self.mask

    @property
    def discounts(self) -> Array:
        return np.broadcast_to(np.asarray(self.discount), self.rewards.shape)

    @property
    def ratios(self) -> Array:
        if self.probs is None or self.behaviour_probs is None:
            return np.full(len(self.rewards), ONE)
        return np.asarray(self.probs / self.behaviour_probs)

    @property
    def columns(self) -> dict[str, Array]:
        """The fields that have an entry for each step."""
        return {name: x for name, x in vars(self).items() if isinstance(x, np.ndarray)}

    def as_lists(self) -> dict[str, Any]:
        return {name: np.asarray(value).tolist() for name, value in vars(self).items()}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Rollout) and self.as_lists() == other.as_lists()

    def __repr__(self) -> str:
        return f"Rollout({', '.join(f'{k}={shown(v)}' for k, v in self.as_lists().items())})"


def _column(numbers: Any, name: str, rewards: Any) -> Array:
    array = booleans(numbers, name) if name in _FLAGS else exact(numbers, name)
    if array.ndim != 1 or not 0 < len(array) == len(rewards):
        raise ModelError(f"{name} has shape {array.shape}: give one entry for each step")
    if name in ("discount", "probs", "behaviour_probs"):
        for t, number in enumerate(array):
            in_unit_interval(number, f"{name}[{t}]")
    return frozen(array)


def booleans(flags: Any, name: str) -> Array:
    if isinstance(flags, np.ndarray) and flags.dtype == bool:
        return flags.copy()
    array = exact(flags, name)
    if not set(array.flat) <= {0, 1}:
        raise ModelError(f"{name} must hold booleans")
    return array.astype(bool)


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


def _skips_masked(estimator: Estimator) -> Estimator:
    @wraps(estimator)
    def skipping(rollout: Rollout, *args: Any, **kwargs: Any) -> Array:
        if rollout.mask is None:
            return estimator(rollout, *args, **kwargs)
        kept: dict[str, Any] = {name: x[rollout.mask] for name, x in rollout.columns.items()}
        kept["mask"] = None
        result = zeros(len(rollout.mask))
        result[rollout.mask] = estimator(replace(rollout, **kept), *args, **kwargs)
        return result

    return cast(Estimator, skipping)


def _bootstraps(rollout: Rollout) -> Array:
    return np.where(rollout.terminated, np.array(ZERO), rollout.next_values)


def _backed_up(rollout: Rollout, later: Array) -> Array:
    """r_t + γ_t later_{t+1}, or the bootstrap where the episode or the buffer ends."""
    goes_on = np.append(~rollout.dones[:-1], False)
    after = np.where(goes_on, np.roll(later, -1), _bootstraps(rollout))
    return np.asarray(return_step(rollout.rewards, rollout.discount, after))


def _traced(rollout: Rollout, errors: Array, traces: Any) -> Array:
    """x_t = errors_t + γ_t traces_t x_{t+1}, inside each episode."""
    sums, decays = errors.copy(), np.broadcast_to(rollout.discount * traces, errors.shape)
    for t in np.flatnonzero(~rollout.dones[:-1])[::-1]:
        sums[t] = return_step(sums[t], decays[t], sums[t + 1])
    return sums


def _clipped(rollout: Rollout, bar: Scalar, name: str) -> Array:
    if (most := rational(bar, name)) <= 0:
        raise ModelError(f"{name} must be above 0, not {most}")
    return np.asarray(np.minimum(rollout.ratios, np.array(most)))


@_skips_masked
def td_errors(rollout: Rollout) -> Array:
    targets = td_target(rollout.rewards, rollout.discount, _bootstraps(rollout))
    return np.asarray(targets - rollout.values)


@_skips_masked
def gae(rollout: Rollout) -> Array:
    """Generalised advantage estimates."""
    return _traced(rollout, td_errors(rollout), rollout.lam)


@_skips_masked
def lambda_returns(rollout: Rollout) -> Array:
    return np.asarray(gae(rollout) + rollout.values)


def discounted_returns(rollout: Rollout) -> Array:
    """Rewards to go, bootstrapped at a time limit and at the buffer's end. λ plays no part."""
    return lambda_returns(replace(rollout, lam=ONE))


@_skips_masked
def n_step_returns(rollout: Rollout, n: int) -> Array:
    """Up to n rewards and then the value; fewer where the episode or the buffer ends."""
    returns = rollout.values
    for _ in range(min(count(n, "n"), len(returns))):
        returns = _backed_up(rollout, returns)
    return returns


@_skips_masked
def vtrace(rollout: Rollout, rho_bar: Scalar = 1, c_bar: Scalar = 1) -> Array:
    """V-trace's targets for the state values."""
    errors = _clipped(rollout, rho_bar, "rho_bar") * td_errors(rollout)
    traces = _clipped(rollout, c_bar, "c_bar") * rollout.lam
    return np.asarray(rollout.values + _traced(rollout, errors, traces))


@_skips_masked
def vtrace_advantages(rollout: Rollout, rho_bar: Scalar = 1, c_bar: Scalar = 1) -> Array:
    """min(ρ̄, w_t) (r_t + γ_t v_{t+1} − V(s_t)), which weighs the policy's gradient."""
    targets = _backed_up(rollout, vtrace(rollout, rho_bar, c_bar))
    return np.asarray(_clipped(rollout, rho_bar, "rho_bar") * (targets - rollout.values))


@_skips_masked
def retrace(rollout: Rollout) -> Array:
    """Retrace's targets for the action values. `values` are the means of Q under π."""
    if rollout.action_values is None:
        raise ModelError("Retrace needs a rollout with action_values")
    errors = td_errors(rollout) + rollout.values - rollout.action_values
    traces = np.roll(_clipped(rollout, 1, "c_bar"), -1) * rollout.lam
    return np.asarray(rollout.action_values + _traced(rollout, errors, traces))
