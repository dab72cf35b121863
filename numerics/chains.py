"""Finite Markov chains. `transition[s, s']` is P(s' | s), so a law moves as μ ↦ μP.

With P* the limit of (P⁰ + ... + Pⁿ⁻¹)/n, a reward r has gain g = P*r, and its bias h is the only
solution of g + h = r + Ph with P*h = 0. The chain may be reducible or periodic.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .linear import from_flint, product, solve, to_flint
from .models import state_law
from .rationals import (
    ONE,
    Array,
    ModelError,
    as_array,
    count,
    distributions,
    exact,
    frozen,
    identity,
    zeros,
)


@dataclass(frozen=True, init=False, eq=False)
class MarkovChain:
    transition: Array

    def __init__(self, transition: Any) -> None:
        raw = as_array(transition, "the transition matrix")
        if raw.ndim != 2 or raw.shape[0] != raw.shape[1] or not raw.size:
            raise ModelError(f"the transition matrix has shape {raw.shape}, not (states, states)")
        rows = distributions(raw, lambda at: f"the transition probabilities of state {at[0]}")
        vars(self).update(transition=frozen(rows))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, MarkovChain) and np.array_equal(self.transition, other.transition)

    @property
    def states(self) -> int:
        return len(self.transition)

    def marginals(self, start: Any, steps: int) -> Array:
        """The laws at times 0..steps."""
        forward = to_flint(self.transition.T)
        laws = [to_flint(state_law(start, self.states))]
        for _ in range(count(steps, "the number of steps", least=0)):
            laws.append(forward * laws[-1])
        return np.array([from_flint(law, self.states) for law in laws])

    def power(self, steps: int) -> Array:
        matrix = to_flint(self.transition) ** count(steps, "the number of steps", least=0)
        return from_flint(matrix, self.states, self.states)

    @cached_property
    def reaches(self) -> Array:
        """Whether s' can follow s after zero or more steps."""
        reach = self.transition.astype(bool) | np.eye(self.states, dtype=bool)
        for between in range(self.states):
            reach[reach[:, between]] |= reach[between]
        return frozen(reach)

    @cached_property
    def recurrent_classes(self) -> tuple[tuple[int, ...], ...]:
        closed = self.reaches[(self.reaches <= self.reaches.T).all(axis=1)]
        return tuple(sorted({tuple(np.flatnonzero(row).tolist()) for row in closed}))

    @cached_property
    def transient(self) -> tuple[int, ...]:
        return tuple(sorted(set(range(self.states)).difference(*self.recurrent_classes)))

    @property
    def irreducible(self) -> bool:
        return bool(self.reaches.all())

    @cached_property
    def periods(self) -> tuple[int, ...]:
        """The period of each recurrent class."""
        return tuple(self._period(members[0]) for members in self.recurrent_classes)

    def _period(self, root: int) -> int:
        depth, queue, period = {root: 0}, [root], 0
        for state in queue:
            for after in np.flatnonzero(self.transition[state]).tolist():
                if after not in depth:
                    depth[after] = depth[state] + 1
                    queue.append(after)
                period = math.gcd(period, depth[state] + 1 - depth[after])
        return period

    @cached_property
    def stationary_laws(self) -> Array:
        """One law for each recurrent class. The stationary laws are their mixtures."""
        laws = zeros(len(self.recurrent_classes), self.states)
        for law, members in zip(laws, self.recurrent_classes, strict=True):
            balance = self._leaving(members).T
            balance[0] = ONE
            law[list(members)] = solve(balance, identity(len(members))[0])
        return frozen(laws)

    def stationary_law(self) -> Array:
        if len(self.recurrent_classes) > 1:
            first, second = (members[0] for members in self.recurrent_classes[:2])
            raise ModelError(
                f"the stationary law is not unique: states {first} and {second} never meet"
            )
        return np.asarray(self.stationary_laws[0])

    def limiting_matrix(self) -> Array:
        """P*. Row s is the long-run share of time in each state, from s."""
        return self.gain(identity(self.states))

    def gain(self, reward: Any) -> Array:
        reward = self._by_state(reward)
        gain = zeros(*reward.shape)
        for law, members in zip(self.stationary_laws, self.recurrent_classes, strict=True):
            gain[list(members)] = law[list(members)] @ reward[list(members)]
        return self._with_transient(gain, zeros(*reward.shape))

    def bias(self, reward: Any) -> Array:
        excess = self._by_state(reward) - self.gain(reward)
        bias = zeros(*excess.shape)
        for law, members in zip(self.stationary_laws, self.recurrent_classes, strict=True):
            inside = list(members)
            bias[inside] = solve(self._leaving(members) + law[inside], excess[inside])
        return self._with_transient(bias, excess)

    def _by_state(self, reward: Any) -> Array:
        table = exact(reward, "the rewards")
        if table.shape[:1] != (self.states,):
            raise ModelError(f"the rewards have shape {table.shape}, for {self.states} states")
        return table

    def _leaving(self, members: tuple[int, ...]) -> Array:
        """I − P among `members`."""
        block = self.transition[np.ix_(members, members)]
        moves = block.astype(bool)
        block[moves] = -block[moves]
        block[np.diag_indices(len(members))] += 1
        return block

    def _with_transient(self, known: Array, reward: Array) -> Array:
        """Extend x from the recurrent states by x = reward + Px."""
        passing = list(self.transient)
        if passing:
            inflow = reward[passing] + product(self.transition[passing], known)
            known[passing] = solve(self._leaving(self.transient), inflow)
        return known
