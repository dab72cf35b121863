"""A user's model as a list of stages, of which the last repeats for ever."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from bellcheck.numerics import MDP, FiniteHorizonMDP, ModelError
from bellcheck.numerics.rationals import Array

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Stages:
    """`final` is paid after the last decision; None if there is no horizon or it pays nothing."""

    mdps: tuple[MDP, ...]
    horizon: int | None = None
    final: Array | None = None

    @staticmethod
    def of(model: Any) -> Stages:
        if isinstance(model, MDP):
            return Stages((model,))
        if not isinstance(model, FiniteHorizonMDP):
            raise ModelError(
                "a claim is checked on a numerics MDP or FiniteHorizonMDP, "
                f"not on a {type(model).__name__}"
            )
        if model.final.any():
            return Stages(model.stages, model.horizon, model.final)
        mdps = list(model.stages)
        while len(mdps) > 1 and mdps[-1] is mdps[-2]:
            mdps.pop()
        return Stages(tuple(mdps), model.horizon)

    @property
    def initial(self) -> MDP:
        return self.mdps[0]

    def each(self, part: Callable[[MDP], T]) -> list[T]:
        """A part of every stage, made once for a stage that recurs."""
        distinct = {id(mdp): mdp for mdp in self.mdps}
        made = {key: part(mdp) for key, mdp in distinct.items()}
        return [made[id(mdp)] for mdp in self.mdps]

    @cached_property
    def allowed(self) -> Array | None:
        """`[s, a]` is a if state s has it, else its first action. None if no state lacks one."""
        if all(self.each(lambda mdp: mdp.available[mdp.live].all())):
            return None
        available = self.initial.available
        for time, mdp in enumerate(self.mdps):
            if (mdp.available != available).any():
                raise ModelError(f"the action sets at time {time} are not those at time 0")
        return np.where(available, np.arange(available.shape[1]), available.argmax(1)[:, None])

    def filled(self, table: Array) -> Array:
        """A table over `[s, a, ...]` in which a missing action copies its state's first."""
        if self.allowed is None:
            return table
        return np.asarray(table[np.arange(len(table))[:, None], self.allowed])

    def mean_rewards(self, discount: Fraction) -> list[Array]:
        """r(s, a) of every stage. The last one's includes the final rewards."""
        rewards = self.each(lambda mdp: self.filled(mdp.mean_reward))
        if self.final is not None:
            rewards[-1] = rewards[-1] + self.filled(self.mdps[-1].mean_next(self.final)) * discount
        return rewards

    @cached_property
    def moves(self) -> list[tuple[Array, Array]]:
        """For every stage, `successor[s, a, k]` and its `chance[s, a, k]`, padded with zeros."""
        width = max(
            self.each(lambda mdp: np.count_nonzero(mdp.scaled_transition.numerators, axis=2).max())
        )

        def listed(mdp: MDP) -> tuple[Array, Array]:
            impossible = mdp.scaled_transition.numerators == 0
            successor = np.argsort(impossible, axis=2, kind="stable")[..., :width]
            chance = np.take_along_axis(mdp.transition, successor, axis=2)
            successor = np.where(chance.astype(bool), successor, successor[..., :1])
            return self.filled(successor), self.filled(chance)

        return self.each(listed)
