"""One question for a user's function: its exact answer, its form in floats, and its file."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from bellcheck.numerics import MDP, action_values, policy_table, rollouts, solve, values
from bellcheck.numerics.rationals import Array, ModelError, count
from bellcheck.numerics.rollouts import Rollout, shown
from bellcheck.numerics.saving import mdp_from_data, read_versioned, write_versioned

FORMAT, VERSION = "bellcheck-case", 1
_LONGEST_SHOWN = 24

# Each quantity: the subject that it is computed from, the field that it also needs, and how.
QUANTITIES: dict[str, tuple[type, str | None, Callable[..., Array]]] = {
    "advantages": (Rollout, None, rollouts.gae),
    "returns": (Rollout, None, rollouts.discounted_returns),
    "lambda returns": (Rollout, None, rollouts.lambda_returns),
    "n-step returns": (Rollout, "n", rollouts.n_step_returns),
    "values": (MDP, "policy", values),
    "action values": (MDP, "policy", action_values),
    "optimal values": (MDP, None, lambda mdp: solve(mdp).values),
    "optimal policy": (MDP, None, lambda mdp: solve(mdp).values),
}


@dataclass(frozen=True, eq=False)
class RolloutArrays:
    """A `Rollout` in floats. The flags of step t tell of the state that it leads to."""

    rewards: Array
    values: Array
    next_values: Array
    terminated: Array
    truncated: Array
    discount: float
    lam: float

    @property
    def dones(self) -> Array:
        return np.asarray(self.terminated | self.truncated)

    @property
    def episode_starts(self) -> Array:
        """Whether step t is the first of an episode."""
        return np.append(True, self.dones[:-1])

    @property
    def last_value(self) -> Any:
        return self.next_values[-1]


@dataclass(frozen=True, eq=False)
class ModelArrays:
    """An MDP in floats: `transition[s, a, s']`, the mean `reward[s, a]`, and any `policy[s, a]`."""

    transition: Array
    reward: Array
    discount: float
    available: Array
    terminal: Array
    policy: Array | None


@dataclass(frozen=True, eq=False)
class Case:
    quantity: str  # A key of QUANTITIES.
    subject: Rollout | MDP
    policy: Any = None
    n: int | None = None
    # The function gets the rewards as integers, as many environments pay them.
    integer_rewards: bool = False

    def __post_init__(self) -> None:
        if self.quantity not in QUANTITIES:
            raise ModelError(f"no quantity {self.quantity!r}: choose from {', '.join(QUANTITIES)}")
        kind, needed, _ = QUANTITIES[self.quantity]
        if not isinstance(self.subject, kind):
            raise ModelError(f"{self.quantity} need a {kind.__name__}, not {self.subject!r}")
        if needed == "n":
            count(self.n, "n")
        if needed == "policy" and isinstance(self.subject, MDP):
            vars(self)["policy"] = policy_table(self.subject, self.policy)
        if self.integer_rewards and not self.pays_integers:
            raise ModelError("the case's rewards are not all integers")

    @property
    def _rewards(self) -> Array:
        return (
            self.subject.rewards if isinstance(self.subject, Rollout) else self.subject.mean_reward
        )

    @property
    def pays_integers(self) -> bool:
        return all(reward.denominator == 1 for reward in self._rewards.flat)

    def answer(self) -> Array:
        """The exact quantity. For an optimal policy, the values that it must reach."""
        _, needed, compute = QUANTITIES[self.quantity]
        return compute(self.subject, *([getattr(self, needed)] if needed else []))

    def arrays(self, dtype: Any = np.float64) -> RolloutArrays | ModelArrays:
        """Fresh copies, which the function is free to overwrite."""
        it, rewards = self.subject, self._rewards.astype(int if self.integer_rewards else dtype)
        if isinstance(it, Rollout):
            now, after = it.values.astype(dtype), it.next_values.astype(dtype)
            ends = it.terminated.copy(), it.truncated.copy()
            return RolloutArrays(rewards, now, after, *ends, float(it.discount), float(it.lam))
        tables = it.transition.astype(dtype), rewards
        policy = None if self.policy is None else self.policy.astype(dtype)
        return ModelArrays(*tables, float(it.discount), it.available.copy(), ~it.live, policy)

    def to_data(self) -> dict[str, Any]:
        return {
            "quantity": self.quantity,
            "rollout" if isinstance(self.subject, Rollout) else "mdp": self.subject.as_lists(),
            "policy": None if self.policy is None else self.policy.tolist(),
            "n": self.n,
            "integer_rewards": self.integer_rewards,
        }

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Case) and self.to_data() == other.to_data()

    def __str__(self) -> str:
        given = self.subject.as_lists() | {"policy": self.policy, "n": self.n}
        if isinstance(self.subject, MDP):
            given["start"] = None
            given["terminal"] = given["terminal"] or None
            given["available"] = None if self.subject.available.all() else given["available"]
        return "\n".join(f"  {name} = {brief(x)}" for name, x in given.items() if x is not None)


def brief(value: Any) -> str:
    """A long list by its ends, and a long fraction as a decimal."""
    if isinstance(value, list | tuple | np.ndarray):
        if len(value) <= _LONGEST_SHOWN:
            return f"[{', '.join(map(brief, value))}]"
        return f"{brief(value[:6])[:-1]}, ..., {brief(value[-3:])[1:]} ({len(value):,} entries)"
    if isinstance(value, Fraction) and value.denominator > 10**12:
        return f"about {float(value):.12g}"
    return shown(value).replace("'", "")


def save_case(case: Case, path: str | Path) -> None:
    write_versioned(path, FORMAT, VERSION, case.to_data())


def load_case(path: str | Path) -> Case:
    return read_versioned(path, FORMAT, VERSION, _from_data)


def _from_data(data: dict[str, Any]) -> Case:
    subject = Rollout(**data["rollout"]) if "rollout" in data else mdp_from_data(data["mdp"])
    integers = data.get("integer_rewards", False)
    return Case(data["quantity"], subject, data["policy"], data["n"], integers)
