"""Values for what a claim leaves free on a model: named policies, random ones, and their offspring.

A policy fills every table that could stand for one: a law or a score over each state's actions, or
a choice of action. A table over states takes the policy's values. Others are drawn at random.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import TypeAlias

import numpy as np

from bellcheck.language.terms import ACTION, REAL, STATE, Distribution, Symbol
from bellcheck.on_model.pinning import is_timed, untimed
from bellcheck.on_model.worlds import Worlds
from bellcheck.refuter.arithmetic import FLOATS, Arithmetic
from bellcheck.refuter.families import FAMILIES, Population, draw, ends, legal
from bellcheck.refuter.tensors import Array

# For each symbol, its table in floats that stand for short rationals, with a last axis of length 1.
Candidate: TypeAlias = Mapping[Symbol, Array]

# A policy's chances are multiples of one over these, which keeps its exact values short.
_SHARES, _POSITIVE_SHARES = 1200, 1_200_000
_MOST_SWEEPS = 200


def is_policy(symbol: Symbol) -> bool:
    law = isinstance(symbol.domain, Distribution) and symbol.domain.over == 1
    return law and untimed(symbol) == (STATE, ACTION)


def follows_policy(symbol: Symbol) -> bool:
    """Whether a policy says how to fill the symbol."""
    if isinstance(symbol.domain, Distribution):
        return is_policy(symbol)
    shapes = (((STATE,), ACTION), ((STATE,), REAL), ((STATE, ACTION), REAL))
    return (untimed(symbol), symbol.result) in shapes


def tables_of(
    symbol: Symbol, candidates: Sequence[Candidate], worlds: Worlds, arithmetic: Arithmetic
) -> Array:
    """The symbol's tables in a batch of candidates."""
    genes = np.concatenate([candidate[symbol] for candidate in candidates], axis=-1)
    if not is_policy(symbol):
        population = Population(worlds.frame, {symbol: genes}, np.zeros(len(candidates), bool))
        return population.world(arithmetic).tables[symbol]
    if not arithmetic.exact:
        return genes
    distinct, position = np.unique(genes, return_inverse=True)
    meant = (Fraction(x).limit_denominator(_POSITIVE_SHARES) for x in distinct)
    return np.array(list(map(arithmetic.number, meant)), object)[position].reshape(genes.shape)


class Candidates:
    def __init__(self, worlds: Worlds, symbols: Sequence[Symbol], seed: int) -> None:
        self.worlds, self.symbols = worlds, symbols
        self.rng = np.random.default_rng(abs(seed))
        self._solver = worlds.solver(FLOATS)
        allowed, shape = worlds.pinned.stages.allowed, (self._solver.states, self._solver.actions)
        self._allowed = np.indices(shape)[1] if allowed is None else allowed

    def named(self) -> dict[str, Candidate]:
        """The optimal, worst, greedy and uniform policies. Greedy is for the next reward."""
        steps = range(self.worlds.horizon or 1)
        greedy = np.array([self._solver.reward(step)[..., 0].argmax(axis=1) for step in steps])
        available = self._allowed == np.arange(self._solver.actions)
        policies = {
            "optimal": self._taking(self.worlds.optimum(1)[1]),
            "worst": self._taking(self.worlds.optimum(-1)[1]),
            "greedy": self._taking(greedy),
            "uniform": (available / available.sum(axis=1, keepdims=True))[None],
        }
        return {name: self._following(policy) for name, policy in policies.items()}

    def seekers(self, count: int) -> Iterator[Candidate]:
        """Policies that each spend as long as they can in one state."""
        solver = self._solver
        goals = self.rng.permutation(solver.states)[:count]
        paid = values = (np.arange(solver.states)[:, None] == goals).astype(float)
        discount = min(float(self.worlds.pinned.discount), 0.99)
        for _ in range(_MOST_SWEEPS):
            q = solver.mean_next(values)
            values = paid + discount * q.max(axis=1)
        return (self._following(self._taking(actions[None])) for actions in q.argmax(axis=1).T)

    def random(self, family: str) -> Candidate:
        genes = draw(self.worlds.frame, int(self.rng.integers(2**31)), family).genes
        return {symbol: self._valid(symbol, genes[symbol]) for symbol in self.symbols}

    def assorted(self, count: int) -> list[Candidate]:
        return [self.random(FAMILIES[at % len(FAMILIES)]) for at in range(count)]

    def _taking(self, actions: Array) -> Array:
        taken = self._allowed[np.arange(self._solver.states), actions]
        return np.eye(self._solver.actions)[taken]

    def _following(self, policy: Array) -> Candidate:
        """From a policy π[step, s, a], whose last rule repeats."""
        candidate = dict(self.random("dense"))
        for symbol in filter(follows_policy, self.symbols):
            table, (low, high) = policy, ends(symbol)
            if symbol.result is ACTION:
                table = policy.argmax(axis=2).astype(float)
            elif untimed(symbol) == (STATE,):
                table = np.nan_to_num(self._values(policy))
            elif not is_policy(symbol):
                table = low + (high - low) * policy
            steps = np.arange(len(candidate[symbol])) if is_timed(symbol) else 0
            table = table.take(steps, axis=0, mode="clip")[..., None]
            exact = is_policy(symbol) and not _is_positive(symbol)
            candidate[symbol] = table if exact else self._valid(symbol, table)
        return candidate

    def _values(self, policy: Array) -> Array:
        def rule(step: int) -> Array:
            return policy.take(step, axis=0, mode="clip")[..., None]

        values = self._solver.values(rule, self.worlds.pinned.discount)
        return values.reshape(-1, self._solver.states)

    def _valid(self, symbol: Symbol, genes: Array) -> Array:
        if not is_policy(symbol):
            return legal(symbol, genes, self.worlds.frame)
        least = int(_is_positive(symbol))
        total = _POSITIVE_SHARES if least else _SHARES
        weights = np.maximum(genes, 0)
        shares = np.maximum(
            np.floor(weights / weights.sum(-2, keepdims=True) * total + 1e-6), least
        )
        likeliest = np.arange(shares.shape[-2])[:, None] == shares.argmax(-2, keepdims=True)
        return (shares + likeliest * (total - shares.sum(-2, keepdims=True))) / total

    def midway(self, one: Candidate, other: Candidate) -> Candidate:
        return {s: self._valid(s, (one[s] + other[s]) / 2) for s in self.symbols}

    def offspring(self, parent: Candidate, donor: Candidate) -> Candidate:
        """The parent with one table moved in some states, all the way or a part of it.

        It moves towards the donor's table, or away from it; a policy, towards other actions too.
        """
        rng = self.rng
        symbol = self.symbols[int(rng.integers(len(self.symbols)))]
        own, target = parent[symbol], donor[symbol]
        states, actions = self._allowed.shape
        if is_policy(symbol) and (kind := rng.random()) < 0.6:
            certain = np.eye(actions)[rng.integers(actions, size=states)][..., None]
            # The same chances on other actions still meet a floor or a ceiling on them.
            target = certain if kind < 0.3 else own[..., rng.permutation(actions), :]
        moved = np.ones((1,) * own.ndim, bool)
        for axis, sort in enumerate(symbol.takes[: 1 + is_timed(symbol)]):
            if not isinstance(symbol.domain, Distribution) or axis < len(symbol.takes) - 1:
                chosen = self._some(own.shape[axis], scattered=sort.finite)
                moved = moved & chosen.reshape(-1, *(1,) * (own.ndim - 1 - axis))
        whole = symbol.result.finite or rng.random() < 0.5
        step = 1 if whole else 10 ** rng.uniform(-2, 0) * rng.choice([1, 1, -1])
        return {**parent, symbol: self._valid(symbol, own + step * moved * (target - own))}

    def _some(self, size: int, *, scattered: bool) -> Array:
        """Marks one position, or all, or a random share of them: scattered, or else in a run."""
        count = round(size ** self.rng.choice([0, 0, 1, self.rng.random()]))
        if scattered:
            return self.rng.permutation(size) < count
        start = self.rng.integers(size - count + 1)
        return (start <= np.arange(size)) & (np.arange(size) < start + count)


def _is_positive(symbol: Symbol) -> bool:
    return isinstance(symbol.domain, Distribution) and symbol.domain.positive
