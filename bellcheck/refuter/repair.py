"""Exact instances moved onto a claim's remaining equations, where those are linear in a table."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from flint import fmpq, fmpq_mat

from bellcheck.language.terms import REAL, Compare, Distribution, Interval, Symbol, Term
from bellcheck.language.traversal import free
from bellcheck.refuter.arithmetic import EXACT
from bellcheck.refuter.assessing import Problem
from bellcheck.refuter.evaluator import machine
from bellcheck.refuter.hypotheses import unquantified
from bellcheck.refuter.instances import outside_domain
from bellcheck.refuter.linearity import is_affine
from bellcheck.refuter.machine import Env
from bellcheck.refuter.worlds import World, integers

_MOST_ENTRIES = 300
_INTEGERS_COVERED = 12


def residuals(problem: Problem) -> list[Term]:
    cores = [unquantified(each)[1] for each in problem.given.parts]
    equations = [core for core in cores if isinstance(core, Compare) and core.sign == "="]
    return [each.left - each.right for each in equations if not each.left.sort.finite]


def solvable_for(problem: Problem, pinned: World) -> list[Symbol]:
    """Tables in which all the equations are jointly affine, the least constrained first."""
    gaps, chosen = residuals(problem), list[Symbol]()
    candidates = [s for s in problem.symbols if s.result is REAL and s not in pinned.tables]
    for symbol in sorted(candidates, key=lambda s: (s.domain is not Interval(), bool(s.role))):
        together = frozenset([*chosen, symbol])
        if any(symbol in free(gap) for gap in gaps) and all(is_affine(g, together) for g in gaps):
            chosen.append(symbol)
    return chosen


def repaired(
    problem: Problem, symbols: list[Symbol], world: World, env: Env, seed: int | None = None
) -> World | None:
    """One exact instance with as few entries changed as solve the equations, if any do.

    With a seed, which entries change is left to chance.
    """
    # Solving pushes some entries down, the less so the nearer the others are to their floor.
    floors = {
        s: s.domain.low
        for s in symbols
        if isinstance(s.domain, Interval) and s.domain.low is not None
    }
    for share in (fmpq(1), fmpq(1, 20), fmpq(0)) if floors else (fmpq(1),):
        tables = {symbol: world.tables[symbol] for symbol in problem.symbols}
        for symbol, floor in floors.items():
            tables[symbol] = tables[symbol] * share + EXACT.number(floor) * (1 - share)
        if solved := _solved(problem, symbols, replace(world, tables=tables), env, seed):
            return solved
    return None


def _solved(
    problem: Problem, symbols: list[Symbol], world: World, env: Env, seed: int | None
) -> World | None:
    widths = [world.tables[symbol].size for symbol in symbols]
    count, tables = sum(widths), {symbol: world.tables[symbol] for symbol in problem.symbols}
    if count > _MOST_ENTRIES:
        return None
    # The probe that moves each entry. Elimination changes the earliest ones first.
    probes = np.split(np.arange(count), np.cumsum(widths)[:-1])
    if seed is not None:
        probes = list(map(np.random.default_rng(seed).permutation, probes))
    nudges = [EXACT.identity(count + 1)[each] for each in probes]
    probed = dict(tables)
    rows = []
    for symbol, nudge in zip(symbols, nudges, strict=True):
        table = probed[symbol] = tables[symbol] + nudge.reshape(*world.shape(symbol), -1)
        if isinstance(symbol.domain, Distribution):
            rows.append(table.sum(tuple(range(-1 - symbol.domain.over, -1))) - 1)
    m = machine(replace(world, tables=probed, count=count + 1), EXACT)
    with m.running():
        for gap in residuals(problem):
            loose = [var for var in integers(gap) if var not in env]
            for times in np.ndindex((_INTEGERS_COVERED,) * len(loose)):
                rows.append(m.value(gap, {**env, **dict(zip(loose, times, strict=True))}).data)
    values = np.concatenate([r.reshape(-1, count + 1) for r in rows if r.shape[-1] > 1] or rows)
    if values.shape[1:] != (count + 1,) or any(type(x) is not fmpq for x in values.flat):
        return None
    system = np.concatenate([values[:, :-1] - values[:, -1:], values[:, -1:]], 1)
    reduced, rank = fmpq_mat(system.tolist()).rref()
    step = np.full(count, fmpq(0), object)
    for row in reduced.tolist()[:rank]:
        pivot = next(at for at, value in enumerate(row) if value != 0)
        if pivot == count:
            return None
        step[pivot] = row[-1]
    for symbol, each in zip(symbols, probes, strict=True):
        tables[symbol] = tables[symbol] - step[each].reshape(tables[symbol].shape)
        if outside_domain(symbol, tables[symbol]).any():
            return None
    return replace(world, tables=tables)
