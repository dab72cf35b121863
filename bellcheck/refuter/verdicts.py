"""From a search to its outcome: shrink, certify, replay, or sum up the evidence."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TypeAlias, TypeVar

import numpy as np
from flint import arb, fmpq

from bellcheck.language.build import indices_of
from bellcheck.language.claims import Claim
from bellcheck.language.terms import INTEGER, FixedPoint, Not, Symbol, Table
from bellcheck.language.traversal import free_vars
from bellcheck.refuter import scalars
from bellcheck.refuter.arithmetic import APPROXIMATE, EXACT, LOOSE_TOLERANCE, ROUNDED, TOLERANCE
from bellcheck.refuter.assessing import Problem, assess
from bellcheck.refuter.coincidences import CoincidenceSearch
from bellcheck.refuter.coverage import Coverage
from bellcheck.refuter.evaluator import machine
from bellcheck.refuter.families import draw
from bellcheck.refuter.hypotheses import Formulation, constructive, unquantified
from bellcheck.refuter.instances import Point, to_instance, to_point, with_derivatives
from bellcheck.refuter.limits import DEFAULT, Budget, CannotEvaluate, PastLimit
from bellcheck.refuter.machine import Machine
from bellcheck.refuter.replaying import replay
from bellcheck.refuter.results import Counterexample, Evidence, Instance, Tightness, Untested
from bellcheck.refuter.scales import with_integers_free
from bellcheck.refuter.search import NOTHING_PINNED, Search
from bellcheck.refuter.shrinking import Shrinker
from bellcheck.refuter.sides import deciding_sides, entry, text_of
from bellcheck.refuter.tensors import Array, Tensor, axis_of, combine
from bellcheck.refuter.widening import WideSearch
from bellcheck.refuter.worlds import Window, finite_sorts, unknowns

T = TypeVar("T")
Outcome: TypeAlias = Counterexample | Evidence | Untested

_UNCERTIFIED = Untested(
    "an instance seems to fail, but the failure could not be certified", doubted=True
)
_CROSSING = Untested(
    "it seems to fail where two quantities cross, but no exact instance was found there",
    doubted=True,
)
# A built sequence that is read further out than this is too long to write out.
_LONGEST_WRITTEN = 40


class EvaluatorsDisagree(RuntimeError):
    """The two evaluators differ on an instance, so one of them has a bug."""


@dataclass(frozen=True, eq=False)
class Failing:
    """An exact instance breaks the claim. Shrinking and replaying it wait until it is shown."""

    claim: Claim
    formulation: Formulation
    search: Search
    point: Point

    def counterexample(self) -> Counterexample | Untested:
        search = self.search
        smaller = search.smaller_than(self.point)
        return _counterexample(self.claim, self.formulation, smaller, search.pinned, search.budget)


def refute(
    claim: Claim, *, budget: Budget = DEFAULT, seed: int = 0, fixed: Instance | None = None
) -> Outcome:
    """Search for an instance that meets the hypotheses and breaks the statement.

    `fixed` pins the sizes, tables and variables that it has; the rest are searched.
    """
    pinned = NOTHING_PINNED if fixed is None else to_point(claim.whole, fixed, partial=True)
    outcome = concluded(search_small(claim, budget=budget, seed=seed, pinned=pinned))
    if isinstance(outcome, Evidence) and budget.wide_work:
        return widen(claim, outcome, budget=budget, seed=seed, pinned=pinned)
    return outcome


def search_small(
    claim: Claim, *, budget: Budget = DEFAULT, seed: int = 0, pinned: Point = NOTHING_PINNED
) -> Evidence | Untested | Failing:
    """The small search, up to its first failing instance."""
    return _within_limits(lambda: _searched(claim, budget, seed, pinned))


def concluded(found: Evidence | Untested | Failing) -> Outcome:
    return _within_limits(found.counterexample) if isinstance(found, Failing) else found


def widen(
    claim: Claim, small: Evidence, *, budget: Budget, seed: int, pinned: Point = NOTHING_PINNED
) -> Outcome:
    """After the small search, which gave the evidence `small`: coincidences, then the wide one."""
    outcome = _within_limits(lambda: _on_coincidences(claim, small, budget, seed, pinned))
    if outcome is not small or not budget.wide_work:
        return outcome
    return _within_limits(lambda: _widened(with_integers_free(claim), small, budget, seed, pinned))


def _within_limits(search: Callable[[], T]) -> T | Untested:
    try:
        return search()
    except RecursionError:
        return Untested(str(PastLimit("the depth of a term")))
    except OverflowError:
        return Untested(str(PastLimit("the size of a number")))
    except CannotEvaluate as obstacle:
        return Untested(str(obstacle))


def _on_coincidences(
    claim: Claim, small: Evidence, budget: Budget, seed: int, pinned: Point
) -> Outcome:
    formulation = constructive(claim, frozenset(pinned.world.tables))
    search = CoincidenceSearch(Problem(formulation.claim), budget, seed, pinned)
    if found := search.run():
        return _counterexample(claim, formulation, found, pinned, budget)
    return _CROSSING if search.tally.doubted else small


def _widened(claim: Claim, small: Evidence, budget: Budget, seed: int, pinned: Point) -> Outcome:
    formulation = constructive(claim, frozenset(pinned.world.tables))
    covered = Coverage(
        dict(small.largest_sizes), dict(small.integer_ranges), dict(small.discount_ranges)
    )
    search = WideSearch(Problem(formulation.claim), budget, seed, pinned, covered)
    if found := search.run():
        return _counterexample(claim, formulation, found, pinned, budget)
    if search.doubted:
        return _UNCERTIFIED
    return replace(
        small,
        instances=small.instances + search.instances,
        exact_instances=small.exact_instances + search.exact_instances,
        largest_sizes=covered.sizes,
        integer_ranges=covered.integers,
        discount_ranges=covered.discounts,
    )


def _searched(
    claim: Claim, budget: Budget, seed: int, pinned: Point
) -> Evidence | Untested | Failing:
    summaries, doubts = [], []
    for formulation in _formulations(claim, pinned):
        search = Search(Problem(formulation.claim), budget, seed, pinned)
        if found := search.run():
            return Failing(claim, formulation, search, found)
        summary = _summary(claim, formulation, search)
        summaries.append(summary)
        doubts += [summary] * search.tally.doubted
        if isinstance(summary, Untested) and summary.diverges:
            return summary
        # Building a table as a fixed point misses the instances where it has several.
        solved = any(isinstance(table, FixedPoint) for table in formulation.derived.values())
        if isinstance(summary, Evidence) and not (solved and search.tally.undefined):
            break
    return [*doubts, *(each for each in summaries if isinstance(each, Evidence)), *summaries][0]


def tightness(claim: Claim, budget: Budget) -> float | None:
    """How near a bound comes to equality: 1 if that is not known, and None if it seems to fail.

    Nothing is shrunk or replayed, so this gives no verdict.
    """
    formulation = constructive(claim)
    search = Search(Problem(formulation.claim), budget, 0)
    with suppress(CannotEvaluate, OverflowError, RecursionError):
        if search.run() is None:
            found = _tightness(claim, formulation, search)
            return 1 if found is None else found.ratio
    return None


def find_witness(claim: Claim, *, budget: Budget = DEFAULT, seed: int = 0) -> Instance | Untested:
    """An exact instance that meets the hypotheses and the statement."""
    # A witness of the statement refutes its negation, and the statement may be built in too.
    denial = Claim(Not(claim.statement), claim.given)
    for attempt in (denial, replace(denial, given=(*claim.given, claim.statement))):
        outcome = refute(attempt, budget=budget, seed=seed)
        if isinstance(outcome, Counterexample):
            return outcome.model
        if attempt is denial:
            first = outcome
    if isinstance(first, Untested):
        return first
    return Untested(f"no witness was found among {first.instances:,} instances")


def _formulations(claim: Claim, pinned: Point) -> Iterator[Formulation]:
    built = constructive(claim, frozenset(pinned.world.tables))
    yield built
    if not all(isinstance(table, Symbol) for table in built.derived.values()):
        yield Formulation(claim, {})


def _counterexample(
    claim: Claim, formulation: Formulation, found: Point, pinned: Point, budget: Budget
) -> Counterexample | Untested:
    problem = Problem(formulation.claim)
    small = Shrinker(problem, found, pinned, budget.largest_integer).run()
    located = _certified(problem, small, pinned) or _certified(problem, found, pinned)
    if located is None:
        return _UNCERTIFIED
    m = machine(located.world, EXACT, certify=True)
    with m.running():
        left, right, where = deciding_sides(m, problem.claim.statement, located.values)
    model = _model(claim, formulation, located, must_fail=True)
    model = replace(model, variables={var.name: at for var, at in where.items()} | model.variables)
    exact = not isinstance(left, arb) and not isinstance(right, arb)
    result = Counterexample(model, text_of(left), text_of(right), exact)
    try:
        again = replay(claim, model)
    except CannotEvaluate as obstacle:
        return Untested(
            f"an instance fails, but the second evaluator cannot replay it: {obstacle}",
            doubted=True,
        )
    if again.given is None or again.holds is None:
        return Untested(
            "an instance fails, but the second evaluator finds the claim undefined", doubted=True
        )
    agreed = again.given is True and again.holds is False
    if agreed and exact and again.exact:
        agreed = (again.lhs, again.rhs) == (result.lhs, result.rhs)
    if not agreed and not again.exact:
        return Untested(
            "an instance fails by too little for the second evaluator to confirm", doubted=True
        )
    if not agreed:
        raise EvaluatorsDisagree(f"{result} replays as {again}")
    return result


def _certified(problem: Problem, point: Point, pinned: Point) -> Point | None:
    """The point with values for the finite variables too, if it provably fails."""
    m = machine(point.world, EXACT, certify=True)
    with suppress(CannotEvaluate):
        failures = assess(m, problem, point.env, pinned=pinned.values).failures
        if failures.data.any():
            return _located(problem, point, failures)
    return None


def _located(problem: Problem, point: Point, marks: Tensor) -> Point:
    best = np.unravel_index(np.nanargmax(marks.data), marks.data.shape)
    places = dict(zip(marks.axes, map(int, best), strict=False))
    finite = {v: places.get(axis_of(v), 0) for v in free_vars(problem.whole) if v.over.finite}
    return Point(point.world, {**point.env, **finite})


def _model(claim: Claim, formulation: Formulation, point: Point, *, must_fail: bool) -> Instance:
    """The instance in the claim's own symbols, wherever those that were built are rational."""
    sizes = {sort.name: 1 for sort in finite_sorts(claim.whole)} | dict(point.world.sizes)
    values = dict.fromkeys(free_vars(claim.whole), 0) | dict(point.values)
    # A table that only a built-in hypothesis mentions was never drawn, and may be anything.
    plain = draw(replace(point.world, sizes=sizes), 0, "tied").world(EXACT)
    needed = [s for s in unknowns(claim.whole) if s not in formulation.derived]
    for node in (formulation.claim.whole, *formulation.derived.values()):
        needed += unknowns(node)
    drawn = {symbol: plain.tables[symbol] for symbol in needed}
    point = Point(replace(plain, tables=drawn), values)
    own = Problem(claim)
    m = machine(point.world, EXACT, certify=True)
    tables, windows = dict(point.world.tables), dict(point.world.own_windows)
    reach = max(point.env.values(), default=0) + 3
    with suppress(CannotEvaluate), m.running():
        for symbol, table in formulation.derived.items():
            if isinstance(table, Symbol) and table in tables:
                tables[symbol], windows[symbol] = tables[table], point.world.window_of(table)
            elif not isinstance(table, Symbol):
                tables[symbol] = _written_out(m, symbol, table, point, reach)
                windows[symbol] = Window(reach, reach - 1)
        whole = Point(replace(point.world, tables=tables, own_windows=windows), point.values)
        complete = all(symbol in tables for symbol in own.symbols)
        if complete and (not (formulation.derived and must_fail) or _certified(own, whole, whole)):
            return with_derivatives(claim.whole, to_instance(claim.whole, whole))
    built = formulation.claim.whole
    return replace(with_derivatives(built, to_instance(built, point)), sizes=sizes)


def _written_out(m: Machine, symbol: Symbol, table: Table, point: Point, reach: int) -> Array:
    if INTEGER in symbol.takes and reach > _LONGEST_WRITTEN:
        raise PastLimit(f"the entries of {symbol.name} that are written out")
    params = indices_of(table)
    shape = [reach if sort is INTEGER else m.world.size(sort) for sort in symbol.takes]
    values = [
        entry(m, table(*params), {**point.values, **dict(zip(params, at, strict=True))})
        for at in np.ndindex(*shape)
    ]
    if not all(value >= 0 if symbol.result.finite else type(value) is fmpq for value in values):
        raise CannotEvaluate(f"{symbol.name} is not rational")
    return np.array(values, int if symbol.result.finite else object).reshape(*shape, 1)


def _summary(claim: Claim, formulation: Formulation, search: Search) -> Evidence | Untested:
    tally = search.tally
    if tally.diverges:
        return Untested("an infinite sum or a limit diverges in general", diverges=True)
    if tally.doubted:
        return _UNCERTIFIED
    hindered = tally.obstacle is not None and type(tally.obstacle) in (PastLimit, CannotEvaluate)
    if hindered and tally.decided_states < min(3, search.pinned.world.sizes.get("state", 3)):
        return Untested(str(tally.obstacle))
    if search.arithmetic is APPROXIMATE and tally.undefined and not tally.generic_met:
        return Untested(f"{tally.obstacle}, and its floating-point value does not settle")
    if not tally.instances:
        if tally.undefined:
            return Untested("the claim is undefined on every instance tried", undefined=True)
        return Untested("no instance that was tried meets the hypotheses")
    # A hypothesis with no table in it may be asking for one state or one action.
    free_sizes = all(map(unknowns, search.problem.given.parts))
    for name, size in tally.coverage.sizes.items():
        if (
            size == 1
            and free_sizes
            and name in ("state", "action")
            and name not in search.pinned.world.sizes
        ):
            return Untested(f"the claim is defined and applies only where there is one {name}")
    tolerance = None
    if search.arithmetic is APPROXIMATE:
        tolerance = LOOSE_TOLERANCE
    elif search.arithmetic is ROUNDED or not tally.exact_instances:
        tolerance = TOLERANCE
    elif "enclosed" in tally.notes:
        tolerance = scalars.WIDEST_TIE
    tightness = _tightness(claim, formulation, search)
    instances = max(tally.instances, tally.exact_instances)
    covered = tally.coverage
    return Evidence(
        instances,
        tally.exact_instances,
        covered.sizes,
        tolerance,
        tightness,
        covered.integers,
        covered.discounts,
    )


def _tightness(claim: Claim, formulation: Formulation, search: Search) -> Tightness | None:
    problem = search.problem
    if problem.bound is None or search.tally.closest is None:
        return None
    bound, point = problem.bound, search.tally.closest[1]
    if any(var.over is INTEGER for var in unquantified(problem.claim.statement)[0]):
        return None
    m = machine(point.world, EXACT)
    with m.running():
        small, large = (m.floats(m.value(side, point.env)) for side in (bound.left, bound.right))
        small, large = (large, small) if bound.sign[0] == ">" else (small, large)
        ratio = combine(lambda a, b: np.where((a >= 0) & (b > 0), a / b, np.nan), small, large)
        given = m.value(problem.given, point.env)
        ratio = combine(lambda r, met: np.where(met > 0.5, r, np.nan), ratio, given)
    if not (ratio.data > 0).any():
        return None
    model = _model(claim, formulation, _located(problem, point, ratio), must_fail=False)
    return Tightness(min(1.0, float(np.nanmax(ratio.data))), model)
