"""The wide search: uneven sizes, dozens of states and actions, integers in the thousands.

It follows a small search that found nothing. Structured instances grow in one direction after
another, until the work for that direction is spent. Each step keeps the recipes that came nearest
to failing and those that gained most. A failure is brought back down by bisection.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from math import prod

import numpy as np

from bellcheck.language.terms import INTEGER, ForAll
from bellcheck.language.traversal import walk
from bellcheck.refuter import scales
from bellcheck.refuter.arithmetic import EXACT, FLOATS, ROUGHER, Arithmetic
from bellcheck.refuter.assessing import Assessment, Problem, assess
from bellcheck.refuter.coverage import Coverage
from bellcheck.refuter.evaluator import machine
from bellcheck.refuter.families import Population, frame_of
from bellcheck.refuter.instances import Point, point_at
from bellcheck.refuter.limits import (
    WORK_OF_ONE_EVALUATION,
    Budget,
    CannotEvaluate,
    NeedsExact,
    NeedsFloats,
)
from bellcheck.refuter.machine import Machine
from bellcheck.refuter.patterns import RECIPES, irregularity, structured
from bellcheck.refuter.scales import Direction, Scale
from bellcheck.refuter.search import Search
from bellcheck.refuter.tensors import Array
from bellcheck.refuter.worlds import World

# The entries of the largest table over a whole batch, in floats and in exact numbers.
_FLOAT_ENTRIES, _EXACT_ENTRIES = 30_000, 60
# Instances in a batch once the integers are past the small ones.
_LONG_BATCH, _SMALL_INTEGER = 24, 16
# A float failure with a higher score than this is unlikely to be rounding.
_CLEAR = 1e-4
# Of the work for a bound in floats: an identity seldom turns on scale, and exact work is slower.
_IDENTITY_SHARE, _EXACT_SHARE = 1 / 12, 1 / 4
_WORK_OF_A_DESCENT = 600_000


@dataclass(frozen=True)
class _Probe:
    """What some recipes showed at one scale. `unsettled`: one seems to fail, uncertified."""

    scale: Scale
    recipes: Array
    seen: Assessment
    failure: Point | None
    unsettled: bool

    @property
    def fails(self) -> bool:
        return self.failure is not None or self.unsettled


class WideSearch:
    def __init__(
        self, problem: Problem, budget: Budget, seed: int, pinned: Point, coverage: Coverage
    ) -> None:
        self.problem, self.budget, self.seed, self.pinned = problem, budget, seed, pinned
        self.coverage = coverage
        self.instances = self.exact_instances = 0
        self.doubted = False
        self._arithmetic: Arithmetic = FLOATS
        self._work = 0.0
        self._allowed = budget.wide_work * (_IDENTITY_SHARE if problem.is_identity else 1)
        # Exact arithmetic has cleared an instance that clearly failed in floats.
        self._floats_mislead = False
        self._is_hard = not problem.is_identity or bool(problem.given.parts)
        self._sorts = scales.ranged_sorts(problem.whole)
        self._open = [sort.name for sort in self._sorts if sort.name not in pinned.world.sizes]

    def run(self) -> Point | None:
        """A failing instance, at the least scale at which one was found."""
        return next(filter(None, self._failures()), None)

    def _failures(self) -> Iterator[Point | None]:
        options = self.problem.assignments(self.budget.largest_integer, self.pinned.values)
        uneven = [s for s in scales.uneven_sizes(self._sorts) if self._open]
        for at, sizes in enumerate(uneven):
            # The first third have a sort of one member, and are the cheapest to climb on.
            work = self.budget.wide_work if self._is_hard else self._allowed
            yield self._sample(sizes, work / len(uneven), climbs=3 * at < len(uneven))
        if not options or scales.is_plain_identity(self.problem):
            return
        start = Scale(dict.fromkeys(self._open, 2), options[0])
        yield from self._structured(start)
        # Random tables reach what no pattern does. In exact numbers they would cost too much.
        for name in self._open if self._is_hard and not self._arithmetic.exact else ():
            sizes = {**start.sizes, name: scales.SIZES[0]}
            yield self._sample(sizes, self._allowed / 4 / len(self._open), climbs=False)

    def _sample(self, sizes: dict[str, int], work: float, *, climbs: bool) -> Point | None:
        """The small search, briefly, at these sizes."""
        world = self.pinned.world
        pinned = replace(self.pinned, world=replace(world, sizes={**sizes, **world.sizes}))
        shapes = ((2, 2),)
        budget = replace(
            self.budget, shapes=shapes, climbs=shapes * climbs, assignments=3, work=int(work)
        )
        search = Search(self.problem, budget, self.seed, pinned, self.coverage)
        found = search.run()
        self.instances += search.tally.instances
        self.exact_instances += search.tally.exact_instances
        self.doubted |= search.tally.doubted
        return found

    def _structured(self, start: Scale) -> Iterator[Point | None]:
        variables = [var for var in start.env if var not in self.pinned.values]
        ways = scales.directions(self.problem.whole, self._open, variables)
        ways = [way for way in ways if any(self._admits(way.at(start, n)) for n in way.steps)]
        first = self._probe(start, np.arange(RECIPES), self._work + self._allowed, counts=True)
        if first is None or first.fails:
            yield None if first is None else self._least(first, [])
            return
        for way in ways:
            # A long horizon costs more than many states do, since it takes a step at a time.
            alike = sum(bool(each.sorts) == bool(way.sorts) for each in ways)
            share = self._allowed / alike * (1 if way.sorts else 2)
            share *= _EXACT_SHARE if self._arithmetic.exact and not self.problem.is_identity else 1
            yield self._grow(first, way, self._work + share)

    def _admits(self, scale: Scale) -> bool:
        return min(scale.env.values(), default=0) >= 0 and self.problem.allows(scale.env)

    def _grow(self, first: _Probe, way: Direction, until: float) -> Point | None:
        last, recipes = first, _ranked(first, first)
        slope = 0.0
        for step in way.steps:
            scale, ahead = way.at(first.scale, step), step - way.reached(last.scale)
            if ahead <= 0 or not self._admits(scale):
                continue
            if not way.sorts and self._work + last.seen.work + slope * ahead > until:
                break
            # Half is kept back, so that a batch that is too heavy can be tried as one instance.
            probe = self._probe(
                scale, recipes, (self._work + until) / 2 if way.sorts else until, counts=True
            )
            if probe is None and way.sorts:
                probe = self._probe(scale, recipes[:1], until, counts=True)
            if probe is None:
                break
            if probe.fails:
                return self._least(probe, [way])
            slope = (probe.seen.work - last.seen.work) / ahead
            last, recipes = probe, _ranked(probe, last)
        return None

    def _least(self, found: _Probe, ways: list[Direction]) -> Point | None:
        """Lower the scale along `ways`, then each integer and each size alone, while it fails."""
        ways += [Direction((), (var,)) for var in found.scale.env if var not in self.pinned.values]
        ways += [Direction((name,), ()) for name in self._open]
        point, until, before = found.failure, self._work + _WORK_OF_A_DESCENT, None
        tried: list[Scale] = []
        while found is not before:
            before = found
            for way in ways:
                low, high = bool(way.sorts) - 1, way.reached(found.scale)
                ends = [high - 1, low + 1]
                while low + 1 < high:
                    step = ends.pop() if ends else (low + high) // 2
                    scale, probe = way.at(found.scale, step), None
                    if self._admits(scale) and scale not in tried:
                        tried.append(scale)
                        failed = found.recipes[found.seen.failed]
                        recipes = np.array([*dict.fromkeys([*failed, *range(RECIPES)])])
                        probe = self._probe(scale, recipes, until, counts=False)
                    if probe is not None and probe.fails:
                        found, high, point = probe, step, probe.failure or point
                    else:
                        low = step
        self.doubted |= point is None and not self._floats_mislead
        return point

    def _probe(self, scale: Scale, recipes: Array, until: float, *, counts: bool) -> _Probe | None:
        """None if the claim cannot be evaluated there before the work reaches `until`."""
        world = self.pinned.world
        frame = frame_of(2, 2, 1, replace(world, sizes={**scale.sizes, **world.sizes}))
        while True:
            chosen = recipes[: self._room(frame, scale)]
            population = structured(frame, self.seed, chosen)
            m = machine(population.world(self._arithmetic), self._arithmetic)
            try:
                seen = self._assess(m, scale, until)
                break
            except NeedsExact:
                self._arithmetic = EXACT
            except NeedsFloats:
                if self._arithmetic not in ROUGHER:
                    return None
                self._arithmetic = ROUGHER[self._arithmetic]
            except CannotEvaluate:
                return None
        failure, unsettled = self._decide(population, seen, scale, until)
        if counts:
            held = seen.met & ~seen.doubted
            self.coverage.add(self.problem, m, scale.env, held & (not unsettled))
            self.instances += int(held.sum())
            self.exact_instances += int(held.sum()) * (self._arithmetic is EXACT)
        if unsettled and (self._floats_mislead or self._assumes_every_integer()):
            return None
        return _Probe(scale, chosen, seen, failure, unsettled)

    def _assumes_every_integer(self) -> bool:
        """Only the first few are checked, so far out such a hypothesis may well be false."""
        quantifiers = (each for each in walk(self.problem.given) if isinstance(each, ForAll))
        return any(each.var.over is INTEGER for each in quantifiers)

    def _room(self, frame: World, scale: Scale) -> int:
        if all(symbol in frame.tables for symbol in self.problem.symbols):
            return 1
        entries = max(prod(frame.shape(symbol)) for symbol in self.problem.symbols)
        room = (_EXACT_ENTRIES if self._arithmetic.exact else _FLOAT_ENTRIES) // entries
        few = self.problem.is_identity or max(scale.env.values(), default=0) > _SMALL_INTEGER
        return max(1, min(room, _LONG_BATCH if few else RECIPES))

    def _assess(self, m: Machine, scale: Scale, until: float) -> Assessment:
        allowance = int(min(until - self._work, WORK_OF_ONE_EVALUATION))
        try:
            return assess(
                m,
                self.problem,
                scale.env,
                scored=True,
                pinned=self.pinned.values,
                allowance=allowance,
            )
        finally:
            self._work += m.work

    def _decide(
        self, population: Population, seen: Assessment, scale: Scale, until: float
    ) -> tuple[Point | None, bool]:
        """Try in exact numbers the plainest failures and the widest, for a `_Probe`."""
        suspects = np.flatnonzero(seen.doubted)
        if not len(suspects):
            return None, False
        clear = seen.score > _CLEAR
        order = np.lexsort((irregularity(population, self.problem.symbols), ~clear))
        plainest = order[seen.doubted[order]][:2]
        unsettled = False
        for at in dict.fromkeys([*plainest, suspects[seen.score[suspects].argmax()]]):
            m, exactly = machine(population.take([at]).world(EXACT), EXACT), None
            with suppress(CannotEvaluate):
                trusted = clear[at] and not self._floats_mislead
                exactly = self._assess(m, scale, np.inf if trusted else until)
            if exactly is not None and exactly.failed[0]:
                return point_at(self.problem.whole, m.world, 0, scale.env), False
            if exactly is None or exactly.doubted[0]:
                unsettled |= bool(clear[at])
            else:
                self._floats_mislead |= bool(clear[at])
        return None, unsettled


def _ranked(probe: _Probe, before: _Probe) -> Array:
    """The probe's recipes: by turns the most improved, the nearest to failing, and the first."""
    earlier = np.zeros(RECIPES)
    earlier[before.recipes] = before.seen.score
    score = np.where(probe.seen.doubted, -9, probe.seen.score)
    gain = np.where(probe.seen.met, score - np.maximum(earlier[probe.recipes], -1), -9)
    turns = np.argsort([-gain, -score, probe.recipes], kind="stable").T
    return probe.recipes[list(dict.fromkeys(turns.ravel()))]
