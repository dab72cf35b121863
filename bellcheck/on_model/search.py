"""The search over policies on one model: named ones, then others, then a climb from the best.

Floats rank the candidates. Exact arithmetic decides the named policies, every candidate that
seems to fail, and those that came nearest.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice, product
from math import prod

from bellcheck.language.claims import Claim
from bellcheck.language.terms import INTEGER, And, Symbol, Var
from bellcheck.on_model.candidates import (
    Candidate,
    Candidates,
    follows_policy,
    is_policy,
    tables_of,
)
from bellcheck.on_model.pinning import Pinned
from bellcheck.on_model.tabulating import CHANCE, SUCCESSOR, Tabulator
from bellcheck.on_model.worlds import ALLOWANCE, Worlds
from bellcheck.refuter.arithmetic import EXACT, FLOATS, ROUGHER, Arithmetic
from bellcheck.refuter.assessing import Assessment, Problem, assess
from bellcheck.refuter.hypotheses import constructive
from bellcheck.refuter.limits import Budget, CannotEvaluate, NeedsExact, NeedsFloats, PastLimit
from bellcheck.refuter.machine import Machine
from bellcheck.refuter.tensors import Array
from bellcheck.refuter.worlds import unknowns

# The entries of the largest table over a batch, and over a whole climb for each unit of work.
_ENTRIES_OF_A_BATCH, _ENTRIES_OF_A_CLIMB = 400_000, 3000
_SEEKERS, _RANDOM, _MIXES = 16, 18, 60
_BISECTIONS, _KEPT, _PATIENCE = 10, 6, 12
_LARGEST_BROOD, _EXACT_BROOD = 96, 6
# Values of the free integers: tried in floats, and of those the best in exact numbers.
_ASSIGNMENTS, _EXACT_ASSIGNMENTS = 256, 3
_LARGE_INTEGERS = (30, 100)
_SUSPECTS = 3
# A float failure with a higher score than this is unlikely to be rounding.
_CLEAR = 1e-4
# In multiples of the budget's work: for one batch over all its integers, and for a climb.
_WORK_OF_A_BATCH, _WORK_OF_A_CLIMB = 2, 10


@dataclass
class Tried:
    """What the searches on one model have seen, over all horizons."""

    instances: int = 0
    exact_instances: int = 0
    named: tuple[str, ...] = ()
    seekers: int = 0
    random: int = 0
    climbed: int = 0
    # The values of each free integer, the horizon among them.
    integers: dict[str, set[int]] = field(default_factory=dict)
    arithmetic: Arithmetic = FLOATS
    undefined: bool = False
    # Some instance seemed to fail, and that could be neither certified nor dismissed.
    doubted: bool = False

    def add(self, env: dict[Var, int], seen: Assessment) -> None:
        self.instances += int(seen.met.sum())
        self.undefined |= bool(seen.undefined.any())
        for var, value in env.items() if seen.met.any() else ():
            self.integers.setdefault(var.name, set()).add(value)


@dataclass(frozen=True)
class Failure:
    """An exact instance on which the tabulated claim fails."""

    machine: Machine
    env: dict[Var, int]
    seen: Assessment


@dataclass(frozen=True, eq=False)
class _Scored:
    candidate: Candidate
    score: float
    fails: bool
    envs: list[dict[Var, int]]  # The nearest to failing first.

    @property
    def meets(self) -> bool:
        """Whether it meets the hypotheses, and the claim is defined on it."""
        return self.score > -2


class Tabulated:
    """A claim with its hypotheses built in, and its values left to a solver."""

    def __init__(self, claim: Claim, pinned: Pinned) -> None:
        kept = (s for s in unknowns(claim.whole) if is_policy(s) or INTEGER in s.takes)
        self.claim, self.built = claim, constructive(claim, frozenset([*pinned.tables, *kept]))
        parts = (self.built.claim.whole, *self.built.derived.values())
        needed = [symbol for part in parts for symbol in unknowns(part)]
        needed += [s for s in unknowns(claim.whole) if s not in self.built.derived]
        self.free = tuple(s for s in dict.fromkeys(needed) if s not in pinned.tables)
        tabulator = Tabulator(And((claim.whole, self.built.claim.whole)), pinned)
        statement, *given = map(
            tabulator.rewritten, (self.built.claim.statement, *self.built.claim.given)
        )
        self.problem = Problem(Claim(statement, given))
        self.derived = {s: tabulator.rewritten(table) for s, table in self.built.derived.items()}
        self.solved = tabulator.solved


class PolicySearch:
    def __init__(
        self, tabulated: Tabulated, worlds: Worlds, budget: Budget, seed: int, tried: Tried
    ) -> None:
        self.problem, self.worlds, self.budget = tabulated.problem, worlds, budget
        self.tried, self.free = tried, tabulated.free
        self.candidates = Candidates(worlds, self.free, seed)
        self.options = _assignments(Problem(tabulated.claim), worlds, budget)
        states, actions = worlds.pinned.stages.initial.available.shape
        read = {SUCCESSOR, CHANCE, *self.problem.symbols, *self.free}
        tables = max(prod(worlds.frame.shape(symbol)) for symbol in read)
        solving = states * (states if worlds.horizon is None else worlds.horizon * actions)
        self._entries = max(tables, solving)
        self._batch = max(1, _ENTRIES_OF_A_BATCH // self._entries)
        self._work = 0.0

    def failures(self) -> Iterator[Failure]:
        """Raises `CannotEvaluate` if not even the first candidates can be evaluated."""
        if not self.options:
            return
        tried, candidates = self.tried, self.candidates
        named = candidates.named() if any(map(follows_policy, self.free)) else {}
        firsts = list(named.values()) or candidates.assorted(1)
        pool = self._scored(firsts)
        tried.named = tuple(named)
        yield from self._decided(sorted(pool, key=lambda each: not each.fails))
        if not self.free:
            return
        others = self._mixed(firsts)
        slope = not self.problem.is_identity or self.problem.given.parts
        # Where floats cannot evaluate the claim, each candidate is costly.
        wide = not tried.arithmetic.exact or (slope and self._work < self.budget.work)
        if wide:
            seekers = list(candidates.seekers(_SEEKERS)) if named else []
            others += seekers + candidates.assorted(_RANDOM)
            tried.seekers, tried.random = tried.seekers + len(seekers), tried.random + _RANDOM
        rest = self._scored(others)
        yield from self._decided([each for each in rest if each.fails][:_SUSPECTS])
        kept = _best(pool + rest)
        if slope and wide:
            kept = self._climb(_best(kept + self._edges(pool, kept[0])), firsts + others)
        yield from self._decided([e for e in kept if e not in pool][: 1 + kept[0].fails])

    def _mixed(self, named: Sequence[Candidate]) -> list[Candidate]:
        """Where the claim has several policies, each takes a named one of its own."""
        symbols = list(filter(follows_policy, self.free))
        mixes = (m for m in product(range(len(named)), repeat=len(symbols)) if len(set(m)) > 1)
        return [
            {**named[0], **{s: named[at][s] for s, at in zip(symbols, mix, strict=True)}}
            for mix in islice(mixes, _MIXES)
        ]

    def _edges(self, named: list[_Scored], best: _Scored) -> list[_Scored]:
        """Bisect between the policies that meet the hypotheses and the named ones that do not."""
        inside = [each for each in dict.fromkeys([*named, best]) if each.meets]
        pairs = [(near, far) for near in inside for far in named if not far.meets]
        for _ in range(_BISECTIONS if pairs else 0):
            middles = [self.candidates.midway(near.candidate, far.candidate) for near, far in pairs]
            pairs = [
                (middle, far) if middle.meets else (near, middle)
                for middle, (near, far) in zip(self._scored(middles, best.envs), pairs, strict=True)
            ]
            self.tried.climbed += len(pairs)
        return [near for near, _ in pairs if near not in inside]

    def _climb(self, kept: list[_Scored], donors: list[Candidate]) -> list[_Scored]:
        rng, generations = self.candidates.rng, self.budget.generations
        room = self.budget.work * _ENTRIES_OF_A_CLIMB // self._entries // max(1, generations)
        room = _EXACT_BROOD if self.tried.arithmetic.exact else room
        stalled, until = 0, self._work + self.budget.work * _WORK_OF_A_CLIMB
        for _ in range(generations):
            if kept[0].fails or stalled == _PATIENCE or self._work > until:
                break
            givers = donors + [each.candidate for each in kept]
            children = [
                self.candidates.offspring(
                    kept[min(rng.integers(len(kept), size=2))].candidate,
                    givers[rng.integers(len(givers))],
                )
                for _ in range(min(max(2, room), _LARGEST_BROOD))
            ]
            before = kept[0].score
            # Newcomers go first, so that the climb drifts across a plateau.
            kept = _best(self._scored(children, kept[0].envs) + kept)
            stalled = 0 if kept[0].score > before + 1e-6 else stalled + 1
            self.tried.climbed += len(children)
        return kept

    def _machine(self, batch: Sequence[Candidate], arithmetic: Arithmetic) -> Machine:
        def table(symbol: Symbol) -> Array:
            return tables_of(symbol, batch, self.worlds, arithmetic)

        return self.worlds.machine(table, len(batch), arithmetic)

    def _assess(self, m: Machine, env: dict[Var, int]) -> Assessment:
        seen = assess(m, self.problem, env, scored=True, allowance=ALLOWANCE)
        self._work += seen.work
        return seen

    def _within_budget(self, m: Machine, options: list[dict[Var, int]]) -> Iterator[Assessment]:
        until = self._work + self.budget.work * _WORK_OF_A_BATCH
        yield self._assess(m, options[0])
        # Large integers may be past a limit. The finding lists those that were reached.
        with suppress(PastLimit):
            yield from (self._assess(m, env) for env in options[1:] if self._work <= until)

    def _scored(
        self, candidates: Sequence[Candidate], envs: list[dict[Var, int]] | None = None
    ) -> list[_Scored]:
        """In the fastest arithmetic and the largest batches that the claim allows."""
        tried, scored = self.tried, list[_Scored]()
        while len(scored) < len(candidates):
            exactly = tried.arithmetic.exact
            options = envs or self.options[: _EXACT_ASSIGNMENTS if exactly else None]
            batch = candidates[len(scored) :][: 1 if exactly else self._batch]
            m = self._machine(batch, tried.arithmetic)
            try:
                seen = list(self._within_budget(m, options))
                if any("truncated" in each.notes for each in seen):
                    raise NeedsFloats("an infinite sum has only a rough enclosure")
            except (NeedsExact, NeedsFloats) as need:
                if tried.arithmetic not in ROUGHER:
                    raise
                exact = isinstance(need, NeedsExact)
                tried.arithmetic = EXACT if exact else ROUGHER[tried.arithmetic]
                continue
            except PastLimit:
                if len(batch) == 1:
                    raise
                self._batch = max(1, len(batch) // 4)
                continue
            for env, each in zip(options, seen, strict=False):
                tried.add(env, each)
            scored += [_ranked(candidate, at, options, seen) for at, candidate in enumerate(batch)]
        return scored

    def _decided(self, suspects: Sequence[_Scored]) -> Iterator[Failure]:
        for suspect in suspects:
            m = self._machine([suspect.candidate], EXACT)
            for env in suspect.envs:
                try:
                    seen = self._assess(m, env)
                except CannotEvaluate:
                    self.tried.doubted |= bool(suspect.fails)
                    break
                self.tried.exact_instances += int(seen.met[0])
                self.tried.doubted |= bool(seen.doubted[0])
                if seen.failed[0]:
                    yield Failure(m, env, seen)


def _best(scored: list[_Scored]) -> list[_Scored]:
    return sorted(scored, key=lambda each: (not each.fails, -each.score))[:_KEPT]


def _ranked(
    candidate: Candidate, at: int, options: list[dict[Var, int]], seen: list[Assessment]
) -> _Scored:
    """The candidate at its worst integers. Of those at which it clearly fails, the least."""

    def rank(n: int) -> tuple[bool, float, int]:
        return not seen[n].doubted[at], -min(seen[n].score[at], _CLEAR), sum(options[n].values())

    order = sorted(range(len(seen)), key=rank)[:_EXACT_ASSIGNMENTS]
    top = seen[order[0]]
    return _Scored(candidate, top.score[at], top.doubted[at], [options[n] for n in order])


def _assignments(problem: Problem, worlds: Worlds, budget: Budget) -> list[dict[Var, int]]:
    """Values for the free integers: all up to the horizon, or else small ones and a few large."""
    largest = max(budget.largest_integer, (worlds.horizon or 0) + 1)
    options = list(problem.assignments(largest, worlds.integers)[:_ASSIGNMENTS])
    for large in _LARGE_INTEGERS if worlds.horizon is None else ():
        options += [env for env in problem.assignments(large)[:5] if env not in options]
    return options
