"""What a user's function gets: a case in floats, as fresh copies that it is free to overwrite."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from bellcheck.numerics import MDP
from bellcheck.numerics.batches import Batch
from bellcheck.numerics.groups import Groups
from bellcheck.numerics.rationals import Array
from bellcheck.numerics.rollouts import Rollout


@dataclass(frozen=True, eq=False)
class RolloutArrays:
    """A `Rollout` or a `Batch`. The flags of step t tell of the state that it leads to."""

    rewards: Array
    values: Array
    next_values: Array
    terminated: Array
    truncated: Array
    discount: Any  # A float, or with a discount for each step an array like `rewards`.
    lam: float
    mask: Array
    probs: Array
    behaviour_probs: Array
    action_values: Array
    time_axis: int

    @property
    def dones(self) -> Array:
        return np.asarray(self.terminated | self.truncated)

    @property
    def episode_starts(self) -> Array:
        """Whether step t is the buffer's first, or follows the end of an episode."""
        starts = np.roll(self.dones, 1, self.time_axis)
        starts.swapaxes(0, self.time_axis)[0] = True
        return starts

    @property
    def last_value(self) -> Any:
        """In a batch, one for each environment."""
        return self.next_values.take(-1, self.time_axis)

    @property
    def ratios(self) -> Array:
        return np.asarray(self.probs / self.behaviour_probs)

    @property
    def log_probs(self) -> Array:
        with np.errstate(divide="ignore"):
            return np.asarray(np.log(self.probs))

    @property
    def behaviour_log_probs(self) -> Array:
        return np.asarray(np.log(self.behaviour_probs))


@dataclass(frozen=True, eq=False)
class GroupArrays:
    """`rewards[prompt, response]`, and tables `[prompt, response, token]`."""

    rewards: Array
    log_probs: Array
    reference_log_probs: Array
    mask: Array
    beta: float


@dataclass(frozen=True, eq=False)
class ModelArrays:
    """An MDP in floats: `transition[s, a, s']`, the mean `reward[s, a]`, and any `policy[s, a]`."""

    transition: Array
    reward: Array
    discount: float
    available: Array
    terminal: Array
    policy: Array | None


def rollouts_of(it: Rollout | Batch) -> tuple[Rollout, ...]:
    return it.rollouts if isinstance(it, Batch) else (it,)


def stacked(it: Rollout | Batch, of: Callable[[Rollout], Array]) -> Array:
    return it.stack(of) if isinstance(it, Batch) else of(it)


def stacked_fields(it: Rollout | Batch) -> dict[str, Any]:
    """The exact fields, in the shapes that the function gets."""
    first = rollouts_of(it)[0]

    def field(name: str) -> Array:
        return stacked(it, lambda rollout: rollout.columns[name])

    return vars(first) | {name: field(name) for name in first.columns}


def rollout_arrays(it: Rollout | Batch, dtype: Any, reward_dtype: Any) -> RolloutArrays:
    fields = stacked_fields(it)
    ones = np.ones(fields["rewards"].shape)
    absent = {"mask": ones.astype(bool), "probs": ones, "behaviour_probs": ones}
    absent["action_values"] = fields["values"]

    def convert(name: str, x: Any) -> Any:
        if not isinstance(x, np.ndarray):
            return float(x)
        return x.astype(bool if x.dtype == bool else reward_dtype if name == "rewards" else dtype)

    arrays = {name: convert(name, x) for name, x in (absent | fields).items()}
    return RolloutArrays(**arrays, time_axis=it.layout.index("T") if isinstance(it, Batch) else 0)


def group_arrays(it: Groups, dtype: Any, reward_dtype: Any) -> GroupArrays:
    tables = it.log_probs.astype(dtype), it.reference_log_probs.astype(dtype), it.mask.copy()
    return GroupArrays(it.rewards.astype(reward_dtype), *tables, float(it.beta))


def model_arrays(it: MDP, policy: Array | None, dtype: Any, reward_dtype: Any) -> ModelArrays:
    tables = it.transition.astype(dtype), it.mean_reward.astype(reward_dtype)
    table = None if policy is None else policy.astype(dtype)
    return ModelArrays(*tables, float(it.discount), it.available.copy(), ~it.live, table)
