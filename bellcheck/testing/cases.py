"""One question for a user's function: its exact answer, how it is printed, and its file."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from bellcheck.numerics import MDP, action_values, groups, policy_table, rollouts, solve, values
from bellcheck.numerics.batches import Batch
from bellcheck.numerics.groups import Groups
from bellcheck.numerics.rationals import Array, ModelError, count, one_of, rational
from bellcheck.numerics.rollouts import Rollout, shown
from bellcheck.numerics.saving import mdp_from_data, read_versioned, write_versioned
from bellcheck.testing import arrays
from bellcheck.testing.arrays import GroupArrays, ModelArrays, RolloutArrays

Subject: TypeAlias = Rollout | Batch | Groups | MDP

FORMAT, VERSION = "bellcheck-case", 1
_LONGEST_SHOWN = 24
_AXES = {"TN": "[time, environment]", "NT": "[environment, time]"}


class Quantity(NamedTuple):
    subject: type  # Where a Rollout will do, so will a Batch.
    compute: Callable[..., Array]
    needs: str | None = None  # A field of the case.
    settings: tuple[str, ...] = ()


def _group_advantages(it: Groups, *, epsilon: Fraction, **convention: Any) -> Array:
    """`epsilon` widens the allowance, and leaves the answer alone."""
    return groups.group_advantages(it, **convention)


_CLIPS = ("rho_bar", "c_bar")
QUANTITIES = {
    "advantages": Quantity(Rollout, rollouts.gae),
    "returns": Quantity(Rollout, rollouts.discounted_returns),
    "lambda returns": Quantity(Rollout, rollouts.lambda_returns),
    "n-step returns": Quantity(Rollout, rollouts.n_step_returns, "n"),
    "V-trace targets": Quantity(Rollout, rollouts.vtrace, settings=_CLIPS),
    "V-trace advantages": Quantity(Rollout, rollouts.vtrace_advantages, settings=_CLIPS),
    "Retrace targets": Quantity(Rollout, rollouts.retrace),
    "group advantages": Quantity(
        Groups, _group_advantages, settings=("scale", "baseline", "kl", "epsilon")
    ),
    "KL estimates": Quantity(Groups, groups.kl_estimates, settings=("kl",)),
    "token rewards": Quantity(Groups, groups.token_rewards, settings=("kl",)),
    "values": Quantity(MDP, values, "policy"),
    "action values": Quantity(MDP, action_values, "policy"),
    "optimal values": Quantity(MDP, lambda mdp: solve(mdp).values),
    "optimal policy": Quantity(MDP, lambda mdp: solve(mdp).values),
}
_CHOICES = {"scale": groups.SCALES, "baseline": groups.BASELINES, "kl": groups.KL_ESTIMATORS}


@dataclass(frozen=True, eq=False)
class Case:
    quantity: str  # A key of QUANTITIES.
    subject: Subject
    policy: Any = None
    n: int | None = None
    # The function gets the rewards as integers, as many environments pay them.
    integer_rewards: bool = False
    settings: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.quantity not in QUANTITIES:
            raise ModelError(f"no quantity {self.quantity!r}: choose from {', '.join(QUANTITIES)}")
        kind, _, needed, settings = QUANTITIES[self.quantity]
        if not isinstance(self.subject, (Rollout, Batch) if kind is Rollout else kind):
            raise ModelError(f"{self.quantity} need a {kind.__name__}, not {self.subject!r}")
        if needed == "n":
            count(self.n, "n")
        if needed == "policy" and isinstance(self.subject, MDP):
            vars(self)["policy"] = policy_table(self.subject, self.policy)
        if set(self.settings) != set(settings):
            raise ModelError(f"{self.quantity} take the settings: {', '.join(settings) or 'none'}")
        vars(self)["settings"] = {name: _setting(name, self.settings[name]) for name in settings}
        if self.integer_rewards and not self.pays_integers:
            raise ModelError("the case's rewards are not all integers")

    @property
    def pays_integers(self) -> bool:
        match it := self.subject:
            case MDP():
                rewards = it.mean_reward
            case Batch():
                rewards = it.stack(lambda rollout: rollout.rewards)
            case _:
                rewards = it.rewards
        return all(reward.denominator == 1 for reward in rewards.flat)

    @property
    def mask(self) -> Any:
        """Which entries of the answer count, or True for all."""
        match it := self.subject:
            case Rollout() | Batch():
                return arrays.stacked(it, lambda rollout: rollout.counted)
            case Groups() if self.quantity != "group advantages":
                return it.mask
        return True

    def answer(self) -> Array:
        """The exact quantity. For an optimal policy, the values that it must reach."""
        _, compute, needed, _ = QUANTITIES[self.quantity]

        def of(subject: Subject) -> Array:
            return compute(subject, *([getattr(self, needed)] if needed else []), **self.settings)

        return self.subject.stack(of) if isinstance(self.subject, Batch) else of(self.subject)

    def arrays(self, dtype: Any = np.float64) -> RolloutArrays | GroupArrays | ModelArrays:
        paid = int if self.integer_rewards else dtype
        match it := self.subject:
            case MDP():
                return arrays.model_arrays(it, self.policy, dtype, paid)
            case Groups():
                return arrays.group_arrays(it, dtype, paid)
        return arrays.rollout_arrays(it, dtype, paid)

    def to_data(self) -> dict[str, Any]:
        subject: dict[str, Any]
        if isinstance(it := self.subject, Batch):
            subject = {"batch": [each.as_lists() for each in it.rollouts], "layout": it.layout}
        else:
            subject = {type(it).__name__.lower(): it.as_lists()}
        return {
            "quantity": self.quantity,
            **subject,
            "policy": None if self.policy is None else self.policy.tolist(),
            "n": self.n,
            "integer_rewards": self.integer_rewards,
            "settings": self.settings,
        }

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Case) and self.to_data() == other.to_data()

    def __str__(self) -> str:
        if isinstance(it := self.subject, Batch):
            given = {"axes": _AXES[it.layout]} | arrays.stacked_fields(it)
        else:
            given = it.as_lists()
        given |= {"policy": self.policy, "n": self.n, **self.settings}
        if isinstance(it, MDP):
            given["start"] = None
            given["terminal"] = given["terminal"] or None
            given["available"] = None if it.available.all() else given["available"]
        if isinstance(it, Groups) and self.settings.get("scale") is None:
            given["epsilon"] = None
        return "\n".join(f"  {name} = {brief(x)}" for name, x in given.items() if x is not None)


def _setting(name: str, value: Any) -> Any:
    if name in _CHOICES:
        return None if value is None else one_of(value, _CHOICES[name], name)
    if (number := rational(value, name)) < 0:
        raise ModelError(f"{name} must not be negative, not {value}")
    return number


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
    subject: Subject
    if "rollout" in data:
        subject = Rollout(**data["rollout"])
    elif "batch" in data:
        subject = Batch([Rollout(**each) for each in data["batch"]], data["layout"])
    elif "groups" in data:
        subject = Groups(**data["groups"])
    else:
        subject = mdp_from_data(data["mdp"])
    integers, settings = data.get("integer_rewards", False), data.get("settings", {})
    return Case(data["quantity"], subject, data["policy"], data["n"], integers, settings)
