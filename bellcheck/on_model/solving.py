"""Values and visits on a pinned model, from its lists of successors, in either arithmetic.

    V = r^π + γ P^π V        ν = μ + γ ν P^π        V_t = Σ_a π_t (r_t + γ P_t V_{t+1}),  V_H = 0

Every table has a last axis that runs over a batch. With a horizon, values have H + 1 rows.
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from typing import TypeAlias

import numpy as np

from bellcheck.on_model.pinning import Pinned
from bellcheck.refuter.arithmetic import Arithmetic
from bellcheck.refuter.tensors import Array

# The table π[s, a, batch] at each step, counted from 0.
Rules: TypeAlias = Callable[[int], Array]


def converted(table: Array, arithmetic: Arithmetic) -> Array:
    """Fractions as the arithmetic's numbers."""
    result = np.full(table.shape, arithmetic.number(0), arithmetic.dtype)
    nonzero = table.astype(bool)
    result[nonzero] = [arithmetic.number(x) for x in table[nonzero]]
    return result


class Solver:
    def __init__(self, pinned: Pinned, horizon: int | None, arithmetic: Arithmetic) -> None:
        self.pinned, self.horizon, self.arithmetic = pinned, horizon, arithmetic
        self.states, self.actions = pinned.stages.initial.available.shape
        self._rewards = pinned.stages.mean_rewards(pinned.discount)
        self._converted: dict[int, Array] = {}

    def _numbers(self, table: Array) -> Array:
        if id(table) not in self._converted:
            self._converted[id(table)] = converted(table, self.arithmetic)[..., None]
        return self._converted[id(table)]

    def _moves(self, step: int) -> tuple[Array, Array]:
        successor, chance = self.pinned.stages.moves[min(step, len(self._rewards) - 1)]
        return successor, self._numbers(chance)

    def reward(self, step: int = 0) -> Array:
        return self._numbers(self._rewards[min(step, len(self._rewards) - 1)])

    def mean_next(self, values: Array, step: int = 0) -> Array:
        successor, chance = self._moves(step)
        return (chance * values[successor]).sum(axis=2)

    def lookahead(self, values: Array, discount: Fraction, step: int = 0) -> Array:
        return self.reward(step) + self.mean_next(values * self.arithmetic.number(discount), step)

    def _zeros(self, batch: int = 1) -> Array:
        return np.full((self.states, batch), self.arithmetic.number(0), self.arithmetic.dtype)

    def _backwards(self, settle: Callable[[int, Array], Array], discount: Fraction) -> Array:
        assert self.horizon is not None
        values = [self._zeros()]
        for step in reversed(range(self.horizon)):
            values.append(settle(step, self.lookahead(values[-1], discount, step)))
        return np.stack(np.broadcast_arrays(*values[::-1]))

    def _system(self, policy: Array, discount: Fraction) -> Array:
        """I − γ P^π, with the batch first."""
        successor, chance = self._moves(0)
        identity = self.arithmetic.identity(self.states)
        system = np.repeat(identity[:, :, None], policy.shape[-1], axis=2)
        flow = policy[:, :, None] * chance * self.arithmetic.number(discount)
        np.subtract.at(system, (np.arange(self.states)[:, None, None], successor), flow)
        return np.moveaxis(system, 2, 0)

    def values(self, rules: Rules, discount: Fraction) -> Array:
        """V^π. With no horizon and γ = 1, it is undefined if the policy is paid without end."""
        if self.horizon is not None:
            return self._backwards(lambda step, q: (rules(step) * q).sum(axis=1), discount)
        policy = rules(0)
        paid = (policy * self.reward()).sum(axis=1)
        if discount == 1:
            # A state from which nothing is ever paid is worth 0, as a terminal one is.
            policy = np.where(self._leads_to(paid != 0, policy)[:, None], policy, policy * 0)
        return self.arithmetic.solve(self._system(policy, discount), paid.T[..., None])[..., 0].T

    def _leads_to(self, marked: Array, policy: Array) -> Array:
        successor, chance = self._moves(0)
        taken = (policy != 0)[:, :, None] & (chance != 0)
        while ((more := marked | (taken & marked[successor]).any(axis=(1, 2))) != marked).any():
            marked = more
        return marked

    def visits(self, rules: Rules, discount: Fraction) -> Array:
        """ν: the discounted number of visits to each state, from the initial law."""
        law = self._numbers(self.pinned.stages.initial.start)
        if self.horizon is None:
            system = self._system(rules(0), discount).swapaxes(1, 2)
            return self.arithmetic.solve(system, law)[..., 0].T
        total = self._zeros()
        for step in range(self.horizon):
            successor, chance = self._moves(step)
            flow = (law[:, None] * rules(step))[:, :, None] * chance
            total, law = total + law, self._zeros(flow.shape[-1])
            np.add.at(law, successor, flow * self.arithmetic.number(discount))
        return total

    def point_masses(self, actions: Array) -> Array:
        return self.arithmetic.identity(self.actions)[actions][..., None]

    def optimum(self, sign: int, discount: Fraction, guess: Array) -> tuple[Array, Array]:
        """The largest values, or with `sign` −1 the least, and actions `[step, s]` that reach them.

        With no horizon this is policy iteration from the actions `guess`, which needs γ < 1, and
        exact arithmetic so that it ends.
        """
        every, chosen = np.arange(self.states), []

        def settle(_: int, q: Array) -> Array:
            chosen.append(q[..., 0].argmax(axis=1) if sign > 0 else q[..., 0].argmin(axis=1))
            return q[every, chosen[-1]]

        if self.horizon is not None:
            return self._backwards(settle, discount), np.array(chosen[::-1])
        while True:
            policy = self.point_masses(guess)
            values = self.values(lambda _: policy, discount)  # noqa: B023 (called at once)
            better = (settle(0, self.lookahead(values, discount)) != values)[:, 0]
            if not better.any():
                return values, guess[None]
            guess = np.where(better, chosen[-1], guess)
