"""Instances in which two things that a claim compares are close: bounds are tight there."""

from __future__ import annotations

from collections.abc import Hashable
from functools import lru_cache
from math import prod
from typing import TypeAlias

import numpy as np

from bellcheck.language.terms import REAL, Add, Apply, Node, Symbol, Term, Var
from bellcheck.language.traversal import free, walk
from bellcheck.refuter.arithmetic import FLOATS
from bellcheck.refuter.batches import Batch, is_large
from bellcheck.refuter.evaluator import machine
from bellcheck.refuter.families import OnDemand, Population, legal
from bellcheck.refuter.limits import CannotEvaluate
from bellcheck.refuter.tensors import Array, axis_of
from bellcheck.refuter.worlds import unknowns

# A table, its arguments, and the term that it is set against.
Anchor: TypeAlias = tuple[Symbol, tuple[Var, ...], Term]


@lru_cache(maxsize=256)
def _anchors(node: Node) -> dict[Symbol, tuple[tuple[Var, ...], Term]]:
    """For each table v in a difference v(s) − term(s): its arguments, and that term."""
    found: dict[Symbol, tuple[tuple[Var, ...], Term]] = {}
    symbols = unknowns(node)
    for each in walk(node):
        if isinstance(each, Add) and len(each.terms) == 2:
            first, second = each.terms
            for call, other in (
                (-second, first),
                (first, -second),
                (second, -first),
                (-first, second),
            ):
                if not (isinstance(call, Apply) and call.table in symbols and call.sort is REAL):
                    continue
                params = tuple(a for a in call.args if isinstance(a, Var) and a.over.finite)
                closed = set(free(other)) <= {*params, *symbols} - {call.table}
                if closed and 0 < len(set(params)) == len(call.args):
                    assert isinstance(call.table, Symbol)
                    found.setdefault(call.table, (params, other))
                    break
    return found


def _moved(
    batch: Batch, twins: tuple[tuple[Symbol, Symbol], ...], anchors: tuple[Anchor, ...], seed: int
) -> Batch:
    population = batch.population
    frame, rng = population.frame, np.random.default_rng(abs(seed))
    genes = OnDemand(population.genes.__getitem__)

    def move(symbol: Symbol, target: Array) -> None:
        own = genes[symbol]
        share = np.array([0, 0.001, 0.01, 0.1, 0.1, 0.3])[rng.integers(6, size=frame.count)]
        # The two may differ in a single row only.
        rows = rng.random((*own.shape[:-2], 1, frame.count)) < rng.choice([0.3, 1], frame.count)
        near = np.nan_to_num(target + share * rows * (own - target))
        chosen = ~population.generic & (np.arange(frame.count) % 3 == 1)
        genes[symbol] = legal(symbol, np.where(chosen, near, own), frame)

    moved = Population(frame, genes, population.generic)
    for symbol, twin in twins:
        move(symbol, moved.world(FLOATS).tables[twin])
    for symbol, params, term in anchors:
        m = machine(moved.world(FLOATS), FLOATS)
        sizes = {axis_of(param): frame.size(param.over) for param in params}
        try:
            with m.running():
                target = m.value(term, {}).spread(sizes)
        except CannotEvaluate:
            continue
        move(symbol, target.data.transpose([*map(target.axes.index, sizes), len(sizes)]))
    return Batch(moved)


# Claims that compare the same things share a batch, and so the values of their subterms.
_kept = lru_cache(maxsize=8)(_moved)


def with_neighbours(batch: Batch, node: Node, seed: int) -> Batch:
    """In a third of the instances, put each table near its twin, or near what it is set against."""
    frame = batch.population.frame
    firsts: dict[Hashable, Symbol] = {}
    twins = []
    for symbol in (s for s in unknowns(node) if s.takes and s.result is REAL):
        first = firsts.setdefault((frame.shape(symbol), symbol.takes, symbol.domain), symbol)
        twins += [(symbol, first)] * (first is not symbol and symbol not in frame.tables)
    anchors = tuple((s, *near) for s, near in _anchors(node).items() if s not in frame.tables)
    if not twins and not anchors:
        return batch
    sizes = [frame.count * prod(frame.shape(symbol)) for symbol in unknowns(node)]
    return (_moved if is_large(sizes) else _kept)(batch, tuple(twins), anchors, seed)
