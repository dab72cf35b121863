"""A failing instance, made small enough to redo by hand. Every step is checked exactly."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, islice, permutations, takewhile
from typing import Any

import numpy as np
from flint import fmpq

from bellcheck.language.terms import INTEGER, Distribution, Sort, Symbol, Var
from bellcheck.refuter import repair
from bellcheck.refuter.arithmetic import EXACT
from bellcheck.refuter.assessing import Problem, assess
from bellcheck.refuter.evaluator import machine
from bellcheck.refuter.instances import Point, outside_domain
from bellcheck.refuter.limits import CannotEvaluate
from bellcheck.refuter.tensors import Array
from bellcheck.refuter.worlds import Window, World, finite_sorts

_WORK = 30_000
# A table that is longer than this along an argument is changed only whole, and so stays regular.
_LARGEST_BY_ENTRY = 7
_PLAIN = [fmpq(*each) for each in [(0, 1), (1, 1), (1, 2), (-1, 1), (2, 1), (-2, 1), (3, 1)]]
_DISCOUNTS = [fmpq(*each) for each in [(1, 2), (1, 4), (3, 4), (1, 3), (2, 3), (9, 10), (1, 10)]]
_DENOMINATORS = (1, 2, 3, 4, 5, 10, 20, 100, 1000, 10_000)


def _ugliness(value: Any, favourites: Sequence[fmpq] = _PLAIN) -> int:
    if value in favourites:
        return favourites.index(value)
    return 10**9 if value == 0 else len(favourites) + int(abs(value.p) + 2 * value.q)


class Shrinker:
    """`pinned` holds the sizes, tables and variables that must stay as they are."""

    def __init__(self, problem: Problem, point: Point, pinned: Point, largest: int) -> None:
        self.problem, self.point, self.pinned = problem, point, pinned
        self.symbols = [s for s in problem.symbols if s not in pinned.world.tables]
        self.largest = largest
        self.options = problem.assignments(largest, pinned.values)
        self.solvable = repair.solvable_for(problem, pinned.world)
        self.work = 0.0

    def run(self) -> Point:
        for _ in range(3):
            before = self.point
            for symbol in self.symbols:
                if symbol.role == "discount":
                    self._entries(symbol)
            self._integers()
            for sort in finite_sorts(self.problem.whole):
                if not sort.members and sort.name not in self.pinned.world.sizes:
                    while any(map(self._adopt, map(self._on_equations, self._merged(sort)))):
                        pass
            for symbol in self.symbols:
                if INTEGER in symbol.takes:
                    any(map(self._adopt, self._shortened(symbol)))
            # Plain dynamics first: they leave the most room to simplify the numbers.
            for symbol in sorted(
                self.symbols, key=lambda s: not isinstance(s.domain, Distribution)
            ):
                self._entries(symbol)
            if self.point is before:
                break
        return self.point

    def _first_failure(self, world: World, env: dict[Var, int]) -> int | None:
        if self.work > _WORK:
            return None
        m = machine(world, EXACT)
        try:
            failed = assess(m, self.problem, env, pinned=self.pinned.values).failed
        except CannotEvaluate:
            return None
        finally:
            self.work += m.work + 10
        return int(failed.argmax()) if failed.any() else None

    def _on_equations(self, point: Point) -> Point:
        """A change seldom keeps an equation among the hypotheses true, unless it is solved anew."""
        if self.solvable and self.work <= _WORK:
            self.work += 150
            with suppress(CannotEvaluate):
                world = repair.repaired(self.problem, self.solvable, point.world, point.env)
                return replace(point, world=world or point.world)
        return point

    def _adopt(self, point: Point) -> bool:
        if self._first_failure(point.world, point.env) is None:
            return False
        self.point = point
        return True

    def _integers(self) -> None:
        total = sum(self.point.env.values())
        smaller = sorted(self.options, key=lambda env: sum(env.values()))[:40]
        any(self._adopt(Point(self.point.world, e)) for e in smaller if sum(e.values()) < total)
        # The options leave a gap below any constant that the claim compares an integer with.
        for var in (each for each in self.point.env if each not in self.pinned.values):
            low = self.largest
            while low + 1 < (high := self.point.env[var]):
                env = {**self.point.env, var: (low + high) // 2}
                if not (self.problem.allows(env) and self._adopt(Point(self.point.world, env))):
                    low = env[var]

    def _merged(self, sort: Sort) -> Iterator[Point]:
        """The instance with one member of a sort folded into another."""
        world, size = self.point.world, self.point.world.size(sort)
        for gone, heir in islice(permutations(reversed(range(size)), 2), 20):
            tables = dict(world.tables)
            for symbol in self.symbols:
                table = tables[symbol].copy()
                drawn = symbol.domain.over if isinstance(symbol.domain, Distribution) else 0
                for axis in (at for at, each in enumerate(symbol.takes) if each is sort):
                    if axis >= len(symbol.takes) - drawn:
                        view = np.moveaxis(table, axis, 0)
                        view[heir] += view[gone]
                    table = np.delete(table, gone, axis)
                if symbol.result is sort:
                    table = np.where(table == gone, heir, table)
                    table = table - (table > gone)
                tables[symbol] = table
            sizes = {**world.sizes, sort.name: size - 1}
            yield replace(self.point, world=replace(world, sizes=sizes, tables=tables))

    def _shortened(self, symbol: Symbol) -> Iterator[Point]:
        world = self.point.world
        length, axes = world.window_of(symbol).length, range(len(symbol.takes))
        for short in range(1, length):
            rolls = range(length) if short == 1 else [0]
            for roll in rolls:
                table = world.tables[symbol]
                for axis in (at for at in axes if symbol.takes[at] is INTEGER):
                    table = table.take(np.arange(short) + roll, axis)
                for start in dict.fromkeys([short - 1, 0]):
                    windows = {**world.own_windows, symbol: Window(short, start)}
                    tables = {**world.tables, symbol: table}
                    yield replace(
                        self.point, world=replace(world, tables=tables, own_windows=windows)
                    )

    def _try(self, symbol: Symbol, tables: list[Array]) -> bool:
        """Adopt the first of these values of a symbol on which the claim still fails."""
        if not tables or self.work > _WORK:
            return False
        stack, world = np.concatenate(tables, -1), self.point.world
        if not symbol.result.finite:
            stack = stack[..., ~outside_domain(symbol, stack).reshape(-1, len(tables)).any(0)]
        if not stack.size:
            return False
        for column in range(stack.shape[-1]) if self.solvable else ():
            wanted = stack[..., column : column + 1]
            changed = replace(world, tables={**world.tables, symbol: wanted})
            solved = self._on_equations(replace(self.point, world=changed))
            if (solved.world.tables[symbol] == wanted).all() and self._adopt(solved):
                return True
        batch = replace(world, tables={**world.tables, symbol: stack}, count=stack.shape[-1])
        at = self._first_failure(batch, self.point.env)
        if at is not None:
            chosen = {**world.tables, symbol: stack[..., at : at + 1]}
            self.point = replace(self.point, world=replace(world, tables=chosen))
        return at is not None

    def _entries(self, symbol: Symbol) -> None:
        table = self.point.world.tables[symbol]
        drawn = symbol.domain.over if isinstance(symbol.domain, Distribution) else 0
        places = list(np.ndindex(table.shape[: table.ndim - 1 - drawn]))
        if max(table.shape) > _LARGEST_BY_ENTRY:
            self._try(symbol, list(_plainer_wholes(symbol, table)))
            return
        numeric = len(places) > 1 and not drawn and not symbol.result.finite
        if numeric and not set(table.flat) <= set(_PLAIN[:2]):
            # At once: all zero, all one, or a single one.
            zeros, ones = (np.full_like(table, value) for value in _PLAIN[:2])
            self._try(symbol, [zeros, ones, *(_with(zeros, at, _PLAIN[1]) for at in places[:24])])
        for place in places:
            table = self.point.world.tables[symbol]
            here = table[place][..., 0]
            if symbol.result.finite:
                simpler: Sequence[Any] = range(int(here))
            elif drawn:
                simpler = [row.reshape(table[place].shape) for row in _simpler_rows(here.ravel())]
            else:
                simpler = _simpler(here.item(), _DISCOUNTS if symbol.role == "discount" else _PLAIN)
            tables = [_with(table, place, value) for value in simpler]
            if not self._try(symbol, tables[:2]):
                self._try(symbol, tables[2:])


def _plainer_wholes(symbol: Symbol, table: Array) -> Iterator[Array]:
    """Tables with one value, or one law, throughout; as far as they are plainer than this one."""
    if isinstance(symbol.domain, Distribution):
        row = table.shape[-1 - symbol.domain.over :]
        first = _with(np.full(row, _PLAIN[0]), (0,) * len(row), _PLAIN[1])
        options = [np.full(row, fmpq(1, first.size)), first]
    else:
        options = [np.array(value) for value in ([0] if symbol.result.finite else _PLAIN[:2])]
    wholes = (np.broadcast_to(option, table.shape).copy() for option in options)
    return takewhile(lambda whole: (whole != table).any(), wholes)


def _with(table: Array, place: tuple[int, ...], value: Any) -> Array:
    changed = table.copy()
    changed[place] = value
    return changed


def _simpler(value: fmpq, favourites: Sequence[fmpq]) -> list[fmpq]:
    floors = [((value * n).floor(), n) for n in _DENOMINATORS]
    options = {*favourites, *(fmpq(low + up, n) for low, n in floors for up in (0, 1))}
    ranked = sorted(options, key=lambda each: (_ugliness(each, favourites), each))
    return [each for each in ranked if _ugliness(each, favourites) < _ugliness(value, favourites)]


def _simpler_rows(row: Array) -> list[Array]:
    width = len(row)
    likeliest = sorted(range(width), key=lambda at: -row[at])[:4]
    supports = [*combinations(likeliest, 1), *combinations(likeliest, 2), range(width)]
    options = [[fmpq(int(at in each), len(each)) for at in range(width)] for each in supports]
    for denominator in _DENOMINATORS[2:]:
        rounded = [fmpq((each * denominator).round(), denominator) for each in row]
        rounded[likeliest[0]] += 1 - sum(rounded)
        options.append(rounded)

    def ugliness(values: Any) -> int:
        return sum(map(_ugliness, values))

    ranked = sorted(dict.fromkeys(map(tuple, options)), key=ugliness)
    return [np.array(each, object) for each in ranked if ugliness(each) < ugliness(row)]
