"""The form in which a user's code takes its rollouts."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from bellcheck.numerics.batches import LAYOUTS, MASKS, Batch, consistent_rollout
from bellcheck.numerics.rationals import Scalar, one_of
from bellcheck.numerics.rollouts import Rollout


@dataclass(frozen=True)
class Shape:
    layout: str = "T"
    mask: str | None = None
    time_limits: bool = True
    step_discounts: bool = False
    critic: bool = True  # Without one, values are 0.
    lam: Scalar | None = None  # None if it varies from case to case.
    off_policy: bool = False
    action_values: bool = False

    def __post_init__(self) -> None:
        one_of(self.layout, ("T", *LAYOUTS), "layout")
        if self.mask is not None:
            one_of(self.mask, MASKS, "mask")

    def build(self, envs: Iterable[Mapping[str, Any]]) -> Rollout | Batch:
        """From the fields of each environment's rollout, which need not be consistent."""
        rollouts = [consistent_rollout(fields, self.mask) for fields in envs]
        return rollouts[0] if self.layout == "T" else Batch(rollouts, self.layout)
