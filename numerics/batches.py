"""Rollouts as learners store them: several environments side by side, and steps masked out."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from .rationals import ZERO, Array, ModelError, exact, one_of
from .rollouts import Rollout, booleans

LAYOUTS = ("TN", "NT")
MASKS = ("padding", "gaps", "autoreset")


@dataclass(frozen=True, init=False)
class Batch:
    """One rollout for each environment, stacked as [time, env] ("TN") or [env, time] ("NT")."""

    rollouts: tuple[Rollout, ...]
    layout: str

    def __init__(self, rollouts: Iterable[Rollout], layout: str = "TN") -> None:
        vars(self).update(rollouts=tuple(rollouts), layout=one_of(layout, LAYOUTS, "layout"))
        if not self.rollouts or not all(isinstance(each, Rollout) for each in self.rollouts):
            raise ModelError("a batch needs one or more rollouts")
        first, *others = map(_outline, self.rollouts)
        for env, outline in enumerate(others, 1):
            for name in sorted({name for name, _ in first.items() ^ outline.items()}):
                raise ModelError(f"rollouts 0 and {env} of the batch differ in their {name}")

    def stack(self, of: Callable[[Rollout], Array]) -> Array:
        """An array over time for each environment, such as `rollouts.gae`, in the layout."""
        return np.stack([of(each) for each in self.rollouts], axis=self.layout.index("N"))


def _outline(rollout: Rollout) -> dict[str, Any]:
    """What the rollouts of a batch must share."""
    return (
        {"length": len(rollout.rewards)} | vars(rollout) | dict.fromkeys(rollout.columns, "array")
    )


def consistent_rollout(fields: Mapping[str, Any], mask: str | None = None) -> Rollout:
    """The rollout nearest to any `fields` that a learner could have collected.

    With "padding" it is one whole episode, and then masked steps. With "gaps", masked steps come
    before and inside the episode too. With "autoreset" one masked step follows each episode, as in
    Gymnasium's vector environments. The step after an episode's end, if masked, has the value of
    the episode's last state.
    """
    made = dict(fields)
    made |= {name: exact(made[name], name) for name in ("rewards", "values", "next_values")}
    made |= {name: booleans(made[name], name) for name in ("terminated", "truncated")}
    counted = np.ones(len(made["rewards"]), bool)
    if mask is not None:
        if one_of(mask, MASKS, "mask") == "autoreset":
            counted = _mask_resets(made)
        else:
            counted = _mask_one_episode(made, gaps=mask == "gaps")
        made["mask"] = counted
    values, after = made["values"], made["next_values"]
    dones = made["terminated"] | made["truncated"]
    final = np.flatnonzero(dones[:-1] & ~counted[1:])
    values[final + 1] = after[final]
    masked = np.flatnonzero(~counted[:-1])
    after[masked] = values[masked + 1]
    steps = np.flatnonzero(counted)
    goes_on = ~dones[steps[:-1]]
    after[steps[:-1][goes_on]] = values[steps[1:][goes_on]]
    return Rollout(**made)


def _mask_resets(fields: dict[str, Any]) -> Array:
    terminated, truncated = fields["terminated"], fields["truncated"]
    counted = np.ones(len(terminated), bool)
    for t in range(1, len(counted)):
        if terminated[t - 1] or truncated[t - 1]:
            counted[t] = terminated[t] = truncated[t] = False
            fields["rewards"][t] = ZERO
    return counted


def _mask_one_episode(fields: dict[str, Any], *, gaps: bool) -> Array:
    counted = booleans(fields["mask"], "mask")
    counted[0] |= not (gaps and counted.any())
    counted = counted if gaps else np.logical_and.accumulate(counted)
    last = np.arange(len(counted)) == np.flatnonzero(counted)[-1]
    fields["truncated"] &= last
    fields["terminated"] = last & (fields["terminated"] | ~fields["truncated"])
    return counted
