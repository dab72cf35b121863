"""The small search for one exact instance on which a claim fails."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, cycle, product, takewhile

import numpy as np

from bellcheck.language.terms import ACTION, STATE, Var
from bellcheck.refuter import repair
from bellcheck.refuter.arithmetic import APPROXIMATE, EXACT, FLOATS, ROUGHER, ROUNDED, Arithmetic
from bellcheck.refuter.assessing import Assessment, Problem, assess
from bellcheck.refuter.batches import Batch, shared
from bellcheck.refuter.coverage import Coverage
from bellcheck.refuter.evaluator import machine
from bellcheck.refuter.families import MIXED, Population, draw, ends, frame_of
from bellcheck.refuter.instances import Point, point_at
from bellcheck.refuter.limits import (
    WORK_OF_ONE_EVALUATION,
    Budget,
    CannotEvaluate,
    NeedsExact,
    NeedsFloats,
    PastLimit,
)
from bellcheck.refuter.machine import Machine, Note
from bellcheck.refuter.nearby import with_neighbours
from bellcheck.refuter.optimiser import climb, on_odd_islands
from bellcheck.refuter.tensors import Array
from bellcheck.refuter.worlds import World, finite_sorts

NOTHING_PINNED = Point(World({}, {}), {})
Integers = dict[Var, int]

_SUSPECTS = 6
_WORK_OF_A_REPAIR = 150
_ENTRIES_OF_A_BATCH = 100_000


@dataclass
class Tally:
    """What a search has seen so far."""

    instances: int = 0
    exact_instances: int = 0
    coverage: Coverage = field(default_factory=Coverage)
    notes: set[Note] = field(default_factory=set)
    work: float = 0.0
    # Dense instances with several states: those that were decided, and those where a sum diverged.
    generic_met: int = 0
    generic_diverged: int = 0
    # The most states of an instance that was decided, in the best arithmetic that applies.
    decided_states: int = 0
    undefined: bool = False
    # Some instance seemed to fail, and that could be neither certified nor dismissed.
    doubted: bool = False
    obstacle: CannotEvaluate | None = None
    # The exact instance nearest to failing, of those that are not degenerate.
    closest: tuple[float, Point] | None = None

    @property
    def diverges(self) -> bool:
        """A few dense instances may converge by chance, or at an integer that makes a sum empty."""
        return self.generic_diverged > 4 * self.generic_met


class Search:
    def __init__(
        self,
        problem: Problem,
        budget: Budget,
        seed: int,
        pinned: Point = NOTHING_PINNED,
        coverage: Coverage | None = None,
    ) -> None:
        self.problem, self.budget, self.seed, self.pinned = problem, budget, seed, pinned
        self.arithmetic = FLOATS
        self.tally = Tally(coverage=coverage or Coverage())
        self.options = problem.assignments(budget.largest_integer, pinned.values)
        self.hard = not problem.is_identity or bool(problem.given.parts)
        self._sorts = finite_sorts(problem.whole)
        # The best score and its integers: over all instances, and over those not degenerate.
        self._promising: list[tuple[float, Integers]] = [(-np.inf, {})] * 2

    def run(self) -> Point | None:
        """A failing instance, not yet shrunk."""
        return next(self._failures(), None) if self.options else None

    def _failures(self) -> Iterator[Point]:
        budget = self.budget
        for at, shape in enumerate(self._distinct(budget.shapes)):
            if self.tally.work < budget.work * (4 if at < 3 else 1):
                options = self.options[: budget.assignments if at == 0 else budget.assignments // 3]
                yield from self.sample(shape, options, exactly=at == 0 or budget.exact > 2)
        if self.tally.diverges:
            yield from self._exact_round(self._batch((2, 2), 12, "dense"), self.options[:2])
        for shape in self._distinct(budget.shapes):
            yield from self._repaired(shape)
        if self.tally.doubted:
            yield from self._plain_instances()
        # An identity has no slope to climb, except towards hypotheses that are seldom met.
        well_tested = self.problem.is_identity and self.tally.instances > budget.bound_batch
        if self.hard and self.arithmetic is FLOATS and not well_tested:
            overall, proper = self._promising
            starts = [overall, proper if proper[0] > -1 else overall]
            shapes = self._distinct(budget.climbs)
            shapes *= 2 if len(shapes) == 1 and starts[0][1] != starts[1][1] else 1
            for shape, (score, env) in zip(shapes, cycle(starts)):
                with suppress(CannotEvaluate):
                    yield from self._climb(shape, env) if score >= -8 else ()

    def _distinct(self, shapes: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
        frames = {shape: frame_of(*shape, 1, self.pinned.world) for shape in shapes}
        first: dict[tuple[int, ...], tuple[int, int]] = {}
        for shape, frame in frames.items():
            first.setdefault(tuple(map(frame.size, self._sorts)), shape)
        return list(first.values())

    def smaller_than(self, point: Point) -> Point:
        """A failure with fewer states or actions, if a quick search finds one."""
        states, actions = (point.world.sizes.get(sort.name, 1) for sort in (STATE, ACTION))
        shapes = sorted(
            product(range(1, min(states, 4) + 1), range(1, 4)), key=lambda s: (sum(s), s)
        )
        options = sorted(self.options, key=lambda env: sum(env.values()))[:6]
        options += [] if point.env in options else [point.env]
        self.tally = Tally()
        before = [point.world.size(sort) for sort in self._sorts]
        for shape in self._distinct(
            [s for s in shapes if s < (states, actions) and s[1] <= actions]
        ):
            after = list(map(frame_of(*shape, 1, self.pinned.world).size, self._sorts))
            if sum(after) < sum(before) and self.tally.work < self.budget.work:
                for found in chain(
                    self.sample(shape, options, exactly=False), self._repaired(shape)
                ):
                    if not self.has_zero_discount(found) or self.has_zero_discount(point):
                        return found
        return point

    def has_zero_discount(self, point: Point) -> bool:
        return any((point.world.tables[symbol] == 0).any() for symbol in self.problem.discounts)

    def _discount_shortfall(self, m: Machine) -> Array:
        """For each instance, how far its free discounts lie below the middle of their range."""
        short = np.zeros(m.world.count)
        for symbol in self.problem.discounts:
            if symbol not in self.pinned.world.tables:
                table = m.arithmetic.to_float(m.world.tables[symbol])
                least = table.reshape(-1, table.shape[-1]).min(0)
                short += np.maximum(sum(ends(symbol)) / 2 - least, 0)
        return short

    def _proper_scores(self, m: Machine, seen: Assessment, env: Integers) -> Array:
        """−∞ for degenerate instances, on which the loosest bounds are tight.

        Those have a small discount, a sort of one member, or no integer above 1.
        """
        free = [s for s in self._sorts if not s.members and s.name not in self.pinned.world.sizes]
        values = [value for var, value in env.items() if var not in self.pinned.values]
        small = any(m.world.size(sort) == 1 for sort in free) or max(values, default=2) < 2
        proper = seen.met & (self._discount_shortfall(m) == 0) & (not small)
        return np.where(proper, seen.score, -np.inf)

    def _batch(self, shape: tuple[int, int], count: int, family: str = MIXED) -> Batch:
        if self.pinned is NOTHING_PINNED:
            return shared(*shape, count, self.seed, family)
        frame = frame_of(*shape, count, self.pinned.world)
        room = _ENTRIES_OF_A_BATCH // (frame.size(STATE) ** 2 * frame.size(ACTION))
        return Batch(draw(replace(frame, count=max(1, min(count, room))), self.seed, family))

    def sample(
        self, shape: tuple[int, int], options: Sequence[Integers], *, exactly: bool
    ) -> Iterator[Point]:
        """One round at one shape, in the fastest arithmetic that the claim allows."""
        budget, arithmetic = self.budget, self.arithmetic
        try:
            if arithmetic.exact:
                dense = self._batch(shape, 1 if budget.exact <= 2 else budget.exact, "dense")
                yield from self._exact_round(
                    dense, options[: max(3, len(options) // 2)], arithmetic
                )
                wide = self.hard or self.tally.undefined or budget.exact > 2
                if sum(shape) <= (5 if wide else 4):
                    batch = self._batch(shape, 8 * budget.exact if wide else 6)
                    yield from self._exact_round(batch, options[: 3 if wide else 1], arithmetic)
            else:
                yield from self._float_round(shape, options)
                if exactly and arithmetic is FLOATS:
                    yield from self._exact_round(
                        self._batch(shape, budget.exact, "dense"), options[:3]
                    )
        except (NeedsExact, NeedsFloats) as need:
            self.tally.obstacle = need
            if arithmetic in ROUGHER:
                self.arithmetic = EXACT if isinstance(need, NeedsExact) else ROUGHER[arithmetic]
                yield from self.sample(shape, options, exactly=exactly)

    def _assessed(self, m: Machine, env: Integers, *, scored: bool = False) -> Assessment | None:
        # Once the claim has proved too heavy, only instances on which it is light are worth a try.
        heavy = isinstance(self.tally.obstacle, PastLimit) and self.tally.work > self.budget.work
        allowance = WORK_OF_ONE_EVALUATION // (20 if heavy else 1)
        try:
            return assess(
                m, self.problem, env, scored=scored, pinned=self.pinned.values, allowance=allowance
            )
        except (NeedsExact, NeedsFloats):
            raise
        except CannotEvaluate as obstacle:
            self.tally.obstacle = obstacle
            m.forget()
            return None
        finally:
            self.tally.work += m.work

    def _record(self, m: Machine, seen: Assessment, env: Integers, generic: Array) -> None:
        tally, met = self.tally, int(np.count_nonzero(seen.met))
        tally.instances += met
        tally.exact_instances += met * (m.arithmetic is EXACT)
        tally.notes |= seen.notes
        tally.undefined |= bool(np.count_nonzero(seen.undefined))
        states = m.world.size(STATE)
        if m.arithmetic is not FLOATS:
            tally.decided_states = max(tally.decided_states, states)
        if states > 1 or STATE.name in self.pinned.world.sizes:
            if "diverges" in seen.notes:
                tally.generic_diverged += int(np.count_nonzero(generic & seen.undefined))
                generic = generic & ~seen.undefined
            tally.generic_met += int(np.count_nonzero(generic & seen.met))
        tally.coverage.add(self.problem, m, env, seen.met)

    def _within_budget(self, options: Sequence[Integers]) -> Iterator[Integers]:
        allowed = self.tally.work + self.budget.work / 4
        return (env for env in options if self.tally.work <= allowed)

    def _float_round(self, shape: tuple[int, int], options: Sequence[Integers]) -> Iterator[Point]:
        count = self.budget.bound_batch if self.hard else self.budget.batch
        batch = self._batch(shape, count)
        if self.hard:
            with suppress(PastLimit):
                batch = with_neighbours(batch, self.problem.whole, self.seed)
        for env in self._within_budget(options):
            seen = self._assessed(batch.on(self.arithmetic), env, scored=self.hard)
            if seen is None and self.tally.work < self.budget.work:
                batch = self._batch(shape, 4)
                seen = self._assessed(batch.on(self.arithmetic), env, scored=self.hard)
            if seen is None:
                continue
            m = batch.on(self.arithmetic)
            self._record(m, seen, env, batch.population.generic)
            scores = (seen.score, self._proper_scores(m, seen, env)) if self.hard else ()
            for at, score in enumerate(scores):
                if score.max() > self._promising[at][0]:
                    self._promising[at] = (score.max(), env)
            yield from self._examine(batch, seen, env)

    def _examine(self, batch: Batch, seen: Assessment, env: Integers) -> Iterator[Point]:
        """Hand to exact arithmetic the instances that failed in floats, or nearly."""
        population, positions = batch.population, np.flatnonzero(seen.failed)
        if self.hard and not self.problem.is_identity:
            ranked = np.argsort(-seen.score, kind="stable")
            near = ranked[(seen.close & ~seen.failed)[ranked]][:_SUSPECTS]
            best = (ranked[0], self._proper_scores(batch.on(self.arithmetic), seen, env).argmax())
            near = [*near, *(at for at in best if seen.met[at])]
        else:
            near = []
        # Dense instances are the least likely to fail through rounding alone.
        positions = positions[np.argsort(~population.generic[positions], kind="stable")]
        groups: list[Array] = [
            positions[:1],
            positions[1:_SUSPECTS],
            positions[_SUSPECTS:][-_SUSPECTS:],
            near,
        ]
        for group in groups if self.arithmetic is FLOATS else groups[:2]:
            if len(group):
                before = self.tally.exact_instances
                suspects = Batch(population.take(list(dict.fromkeys(group))))
                try:
                    yield from self._exact_round(suspects, [env], again=True)
                except NeedsFloats as need:
                    self.tally.obstacle = need
                    self.tally.doubted |= group is not near
                if self.arithmetic is APPROXIMATE and self.tally.exact_instances == before:
                    self.tally.doubted = True

    def _exact_round(
        self,
        batch: Batch,
        options: Sequence[Integers],
        arithmetic: Arithmetic = EXACT,
        *,
        again: bool = False,
    ) -> Iterator[Point]:
        for env in self._within_budget(options):
            yield from self._decide(
                batch.on(arithmetic), env, batch.population.generic, again=again
            )

    def _decide(self, m: Machine, env: Integers, generic: Array, *, again: bool) -> Iterator[Point]:
        seen = self._assessed(m, env, scored=self.problem.bound is not None)
        if seen and "truncated" in seen.notes and m.arithmetic is self.arithmetic:
            raise NeedsFloats("an infinite sum has only a rough enclosure")
        if seen is None:
            self.tally.doubted |= again and self.problem.is_identity
            return
        self._record(m, seen, env, generic)
        self.tally.instances -= again * int(np.count_nonzero(seen.met))
        self.tally.doubted |= bool(np.count_nonzero(seen.doubted))
        if m.arithmetic is ROUNDED:
            return
        whole = self.problem.whole
        points = [point_at(whole, m.world, int(at), env) for at in np.flatnonzero(seen.failed)]
        yield from sorted(points, key=self.has_zero_discount)
        if seen.score is not None:
            scores = self._proper_scores(m, seen, env)
            best = int(scores.argmax())
            if scores[best] > (self.tally.closest or (-np.inf,))[0]:
                self.tally.closest = (scores[best], point_at(whole, m.world, best, env))

    def _plain_instances(self) -> Iterator[Point]:
        """Tiny instances with many zeros, on some of which an awkward term has an exact value."""
        allowed = self.tally.work + self.budget.work
        for shape in self._distinct([(1, 1), (1, 2), (2, 1), (2, 2)]):
            population = self._batch(shape, 24, "deterministic").population
            for at in range(population.frame.count):
                env = self.options[at % min(3, len(self.options))]
                if self.tally.work < allowed:
                    with suppress(NeedsFloats):
                        yield from self._exact_round(Batch(population.take([at])), [env])

    def _repaired(self, shape: tuple[int, int]) -> Iterator[Point]:
        symbols = repair.solvable_for(self.problem, self.pinned.world)
        if not symbols or self.arithmetic not in (FLOATS, EXACT):
            return
        # Equations have their odd solutions on degenerate models, which are cheapest when small.
        count = (16 if sum(shape) <= 4 else 4) * self.budget.exact
        population = self._batch(shape, count).population
        allowed = min(self.tally.work + self.budget.work / 4, 2 * self.budget.work)
        for at in takewhile(lambda _: self.tally.work < allowed, range(population.frame.count)):
            self.tally.work += _WORK_OF_A_REPAIR
            env, one = self.options[at % len(self.options)], population.take([at])
            with suppress(CannotEvaluate):
                if world := repair.repaired(self.problem, symbols, one.world(EXACT), env, at):
                    yield from self._decide(machine(world, EXACT), env, one.generic, again=False)

    def _climb(self, shape: tuple[int, int], env: Integers) -> Iterator[Point]:
        symbols = [s for s in self.problem.symbols if s not in self.pinned.world.tables]
        batch = self._batch(shape, self.budget.population)
        if not symbols or batch.population.frame.count < self.budget.population:
            return
        allowed = self.tally.work + self.budget.work

        def score(population: Population) -> Array:
            if self.tally.work > allowed:
                return np.full(population.frame.count, -9.0)
            m = machine(population.world(FLOATS), FLOATS)
            seen = assess(m, self.problem, env, scored=True, pinned=self.pinned.values)
            self._record(m, seen, env, population.generic)
            self.tally.work += m.work
            # Half of the islands keep away from small discounts, where bounds tie for no reason.
            steered = on_odd_islands(m.world.count) & ~seen.failed
            return seen.score - 2 * steered * self._discount_shortfall(m)

        start = with_neighbours(batch, self.problem.whole, self.seed).population
        best, _ = climb(start, symbols, score, self.budget.generations, self.seed)
        yield from self._exact_round(Batch(best), [env], again=True)
