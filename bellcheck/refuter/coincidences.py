"""The search for a failure that needs two real numbers to be equal, which chance never arranges.

Between an instance on which their difference is negative and one on which it is positive, bisection
finds where it vanishes. If the claim seems to fail there, the equation is solved exactly.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, product

import numpy as np

from bellcheck.language.build import equal
from bellcheck.language.claims import Claim
from bellcheck.language.terms import (
    INTEGER,
    REAL,
    ZERO,
    Builtin,
    Compare,
    Member,
    Not,
    Number,
    Power,
    Symbol,
    Term,
)
from bellcheck.language.traversal import free_vars, substitute, walk
from bellcheck.refuter import repair
from bellcheck.refuter.arithmetic import EXACT, FLOATS
from bellcheck.refuter.assessing import Problem
from bellcheck.refuter.branching import LIKELY, UNLIKELY, order
from bellcheck.refuter.evaluator import machine
from bellcheck.refuter.families import OnDemand, Population, legal
from bellcheck.refuter.hypotheses import conjuncts, unquantified
from bellcheck.refuter.instances import Point
from bellcheck.refuter.limits import CannotEvaluate
from bellcheck.refuter.search import Integers, Search
from bellcheck.refuter.tensors import Array, Tensor, combine
from bellcheck.refuter.worlds import unknowns

_SHAPE, _INSTANCES = (2, 2), 128
_MOST_GAPS, _ASSIGNMENTS, _SEGMENTS = 4, 3, 2
# Each round cuts the segment into 128 parts, so seven reach the precision of a float.
_POINTS, _ROUNDS = 129, 7


def gaps_of(problem: Problem) -> list[Term]:
    """Real terms at whose zeros the statement may fail, though it holds on either side."""
    statement = problem.claim.statement
    cores = [unquantified(each)[1] for each in conjuncts(statement)]
    # A bound or an equation that is stated outright fails on one side of a crossing already.
    inner = [each for each in walk(statement) if isinstance(each, Compare) and each not in cores]
    gaps = [each.left - each.right for each in inner if not each.left.sort.finite]
    if any(isinstance(c, Not) or (isinstance(c, Compare) and "=" not in c.sign) for c in cores):
        for node in walk(statement):
            match node:
                case Builtin("abs", (inside,)) | Power(inside, Number()):
                    gaps.append(inside)
    known = set(problem.symbols)
    real = (gap for gap in dict.fromkeys(gaps) if gap.sort is REAL)
    return [gap for gap in real if unknowns(gap) and known.issuperset(unknowns(gap))][:_MOST_GAPS]


class CoincidenceSearch(Search):
    """`tally.doubted` says that the claim seems to fail at a zero that is not rational."""

    def _failures(self) -> Iterator[Point]:
        for gap, env in product(gaps_of(self.problem), self.options[:_ASSIGNMENTS]):
            if self.tally.work < self.budget.work:
                with suppress(CannotEvaluate):
                    yield from self._at_zeros(gap, env)

    def _at_zeros(self, gap: Term, env: Integers) -> Iterator[Point]:
        population = self._batch(_SHAPE, _INSTANCES).population
        for term in self._entries(gap, population, env):
            signs = self._signs(term, population, env)
            if not ((signs == -1).any() and (signs == 1).any()):
                continue
            holds = self._truth(population, env) >= LIKELY
            # Dense instances come first: between two of them, little else is special.
            ranked = np.argsort(~population.generic, kind="stable")
            ends = (ranked[(holds & (signs == side))[ranked]] for side in (-1, 1))
            for pair in islice(zip(*ends, strict=False), _SEGMENTS):
                zero = self._bisected(term, population.take(list(pair)), env)
                if zero is not None and self._truth(zero, env)[0] <= UNLIKELY:
                    yield from self._exactly(term, zero, env)

    def _entries(self, gap: Term, population: Population, env: Integers) -> Iterator[Term]:
        """The gap with a value for each index: all at the first member, then in turn."""
        loose = [var for var in free_vars(gap) if var not in env]
        seen = set()
        for step in (0, 1):
            values = {
                var: ZERO
                if var.over is INTEGER
                else Member(
                    var.over,
                    self.pinned.values.get(var, step * place % population.frame.size(var.over)),
                )
                for place, var in enumerate(loose)
            }
            if (term := substitute(gap, values)) not in seen:
                seen.add(term)
                yield term

    def _truth(self, population: Population, env: Integers) -> Array:
        """Of each instance: the least where the hypotheses hold, and NaN if that is nowhere."""
        m = machine(population.world(FLOATS), FLOATS)
        with m.running():
            parts = (self.problem.given, self.problem.claim.statement)
            truth = combine(
                lambda given, holds: np.where(given >= LIKELY, holds, np.nan),
                *(m.value(part, env) for part in parts),
            )
        self.tally.work += m.work
        return _by_instance(truth, population)

    def _signs(
        self, term: Term, population: Population, env: Integers, *, raw: bool = False
    ) -> Array:
        """−1 or 1 where the term is clear of 0 or, if `raw`, however near to 0 it is."""
        m = machine(population.world(FLOATS), FLOATS)
        with m.running():
            value = m.value(term, env)
            signs = value.map(np.sign) if raw else order(m, value, m.zero)
        self.tally.work += m.work
        return _by_instance(signs, population)

    def _bisected(self, term: Term, pair: Population, env: Integers) -> Population | None:
        """The instance between the two at which the term vanishes, unless it jumps over 0."""
        low, high = 0.0, 1.0
        for _ in range(_ROUNDS):
            shares = np.linspace(low, high, _POINTS)
            reached = self._signs(term, _between(pair, shares), env, raw=True) >= 0
            if reached[0] or not reached.any():
                return None
            low, high = shares[reached.argmax() - 1], shares[reached.argmax()]
        zero = _between(pair, np.array([high]))
        return zero if abs(self._signs(term, zero, env)[0]) < 1 else None

    def _exactly(self, term: Term, zero: Population, env: Integers) -> Iterator[Point]:
        rounded = OnDemand[Symbol, Array](lambda s: legal(s, zero.genes[s], zero.frame))
        world = zero.with_genes(rounded, 1).world(EXACT)
        equation = Problem(Claim(self.problem.claim.statement, [equal(term, 0)]))
        m = machine(world, EXACT)
        with m.running():
            is_zero = bool((m.value(equation.given, env).data == 1).all())
        if not is_zero:
            symbols = repair.solvable_for(equation, self.pinned.world)
            both = Problem(Claim(self.problem.whole, equation.claim.given))
            solved = repair.repaired(both, symbols, world, env) if symbols else None
            if solved is None:
                self.tally.doubted = True
                return
            world = solved
        yield from self._decide(machine(world, EXACT), env, zero.generic, again=False)


def _by_instance(tensor: Tensor, population: Population) -> Array:
    least = np.fmin.reduce(tensor.data.reshape(-1, tensor.data.shape[-1]))
    return np.broadcast_to(least, population.frame.count)


def _between(pair: Population, shares: Array) -> Population:
    """Instances on the segment from the first to the second. What is discrete stays put."""

    def genes(symbol: Symbol) -> Array:
        first, second = pair.genes[symbol][..., :1], pair.genes[symbol][..., 1:]
        return first + (second - first) * (shares * (symbol.result is REAL))

    return pair.with_genes(OnDemand(genes), len(shares))
