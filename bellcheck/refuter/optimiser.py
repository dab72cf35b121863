"""A batched evolution strategy that climbs towards instances on which a claim fails.

Several islands climb side by side, so that one stuck on a harmless tie does not hold the rest.
Each keeps its best few. A child is one of them moved along the difference of two others, which
follows a ridge, or with a few genes nudged at a random scale or sent to the ends of their range.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from bellcheck.language.terms import Symbol
from bellcheck.refuter.families import Population, ends, legal
from bellcheck.refuter.tensors import Array

_ISLANDS, _KEPT = 6, 8
_PATIENCE, _STALLED = 5, 3e-4


def on_odd_islands(count: int) -> Array:
    """Marks the instances of every second island, in a population that is being scored."""
    return np.arange(count) * _ISLANDS // count % 2 == 1


def climb(
    start: Population,
    symbols: list[Symbol],
    score: Callable[[Population], Array],
    generations: int,
    seed: int,
) -> tuple[Population, Array]:
    """The best instances reached and their scores. It stops once one fails, or all stall."""
    rng, frame = np.random.default_rng([abs(seed), start.frame.count]), start.frame
    shapes = [frame.shape(symbol) for symbol in symbols]
    widths = [int(np.prod(shape)) for shape in shapes]
    ranges = [(0, frame.size(s.result) - 1) if s.result.finite else ends(s) for s in symbols]
    low, high = np.repeat(np.array(ranges, float), widths, axis=0).T[:, :, None, None]
    owner = np.repeat(np.arange(len(symbols)), widths)
    spans = list(pairwise([0, *accumulate(widths)]))
    brood = frame.count // _ISLANDS

    def grown(genes: Array) -> tuple[Population, Array]:
        count = genes[0].size
        parts = zip(symbols, shapes, (genes[a:b] for a, b in spans), strict=True)
        tables = {s: legal(s, part.reshape(*shape, count), frame) for s, shape, part in parts}
        flat = np.concatenate([table.reshape(-1, count) for table in tables.values()])
        return start.with_genes(tables, count), flat.reshape(genes.shape)

    first = np.concatenate([start.genes[symbol].reshape(-1, frame.count) for symbol in symbols])
    # Some islands start from dense instances alone, away from the ties of the other families.
    first = first.take(np.argsort(~start.generic, kind="stable"), 1)
    children = first[:, : _ISLANDS * brood].reshape(-1, _ISLANDS, brood)
    kept, merit = children[:, :, :0].copy(), np.zeros((_ISLANDS, 0))
    del first
    progress = [-np.inf] * _PATIENCE
    for _ in range(generations):
        population, children = grown(children)
        # Newcomers go first, so that an island drifts across a plateau.
        merit = np.concatenate([score(population).reshape(_ISLANDS, brood), merit], 1)
        best = np.argsort(-merit, 1, kind="stable")[:, :_KEPT]
        best += np.arange(_ISLANDS)[:, None] * merit.shape[1]
        kept = np.concatenate([children, kept], 2).reshape(len(kept), -1).take(best, 1)
        merit = merit.take(best)
        progress.append(merit[:, 0].mean())
        if merit.max() > 1e-4 or progress[-1] < progress[-_PATIENCE] + _STALLED:
            break
        del population  # So that two generations' tables are not held at once.
        children = _offspring(kept, brood, low, high, owner, rng)
    return grown(kept[:, :, :1])[0], merit[:, 0]


def _offspring(kept: Array, brood: int, low: Array, high: Array, owner: Array, rng: Any) -> Array:
    """Arrays of all the genes can be large, so they are changed in place."""
    shape, each = (len(kept), _ISLANDS, brood), (_ISLANDS, brood)
    parent, ahead, behind = (rng.integers(_KEPT, size=brood) for _ in range(3))
    kind = rng.random(each)
    children, move = kept.take(parent, 2), kept.take(ahead, 2)
    move -= kept.take(behind, 2)
    move += kept[:, :, :1]
    move -= children
    move *= rng.random(each) * 2 * (kind < 0.45)
    children += move
    luck = rng.random(shape, np.float32)
    expected = np.array([1.5, 3, len(kept) / 2])[rng.integers(3, size=each)]
    touched = (luck < expected / len(kept)) & (kind > 0.35)
    scale = 10.0 ** rng.uniform(-3, 0, each) * (high - low)
    np.multiply(touched, scale, out=move)
    move *= rng.standard_normal(shape, np.float32)
    children += move
    at = (touched & (kind > 0.88)).nonzero()
    children[at] = np.where(luck[at] * 1e4 % 1 < 0.5, low[at[0], 0, 0], high[at[0], 0, 0])
    # Moving a whole table at once keeps the ties within it.
    scale *= (owner[:, None, None] == rng.integers(owner[-1] + 1, size=each)) & (kind % 0.1 < 0.01)
    scale *= rng.standard_normal(each)
    children += scale
    return children
