"""Seeded batches of instances, from families chosen to reach where claims fail.

A table is drawn as genes: its entries, or a distribution's weights. Genes lie on a grid, so one
batch gives floats to search and the same instances in exact numbers to decide.
"""

from __future__ import annotations

import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from math import prod
from typing import Any, TypeVar

import numpy as np
from flint import fmpq

from bellcheck.language.terms import INTEGER, Distribution, Interval, Symbol
from bellcheck.refuter.arithmetic import EXACT, Arithmetic
from bellcheck.refuter.tensors import Array, check_size
from bellcheck.refuter.worlds import Window, World

K = TypeVar("K")
V = TypeVar("V")

FAMILIES = ("dense", "sparse", "deterministic", "tied", "chain", "extreme")
DENSE, SPARSE, DETERMINISTIC, TIED, CHAIN, EXTREME = range(len(FAMILIES))
MIXED = "mixed"
GRID = 6_000_000
_LARGEST_GENE = 1e4
_CLEAR_OF_OPEN_END = 1e-4
# By family, for the entries of a distribution other than its largest: the share that are not
# zero, and the random and the fixed part of their weight.
_BESIDE_THE_PEAK = np.array(
    [(1, 1, 0), (0.4, 1, 0), (0, 0, 0), (0.25, 0, 1), (0, 0, 0), (0.5, 0.1, 0)]
)


class OnDemand(dict[K, V]):
    def __init__(self, make: Callable[[K], V], known: Mapping[K, V] | None = None) -> None:
        super().__init__(known or {})
        self._make = make

    def __missing__(self, key: K) -> V:
        value = self[key] = self._make(key)
        return value


def sizes_for(states: int, actions: int, known: Mapping[str, int] | None = None) -> dict[str, int]:
    other = min(states, 3) if actions > 1 else 1
    defaults = {"state": states, "action": actions, "parameter": min(other, 2)}
    defaults["outcome"] = min(other, actions)
    return OnDemand(lambda _: other if actions < 3 else states, defaults | dict(known or {}))


@dataclass(frozen=True)
class Population:
    """`frame` holds the sizes, the count, and any exact tables that are pinned."""

    frame: World
    genes: Mapping[Symbol, Array]
    # Which instances are dense in every table, and so stand for the general case.
    generic: Array

    def world(self, arithmetic: Arithmetic) -> World:
        def table(symbol: Symbol) -> Array:
            if symbol in self.frame.tables:
                pinned = self.frame.tables[symbol]
                return (
                    pinned if arithmetic.exact or symbol.result.finite else EXACT.to_float(pinned)
                )
            return _express(symbol, self.genes[symbol], arithmetic)

        return replace(self.frame, tables=OnDemand(table))

    def take(self, positions: Sequence[int]) -> Population:
        genes = OnDemand[Symbol, Array](lambda symbol: self.genes[symbol].take(positions, -1))
        return Population(replace(self.frame, count=len(positions)), genes, self.generic[positions])

    def with_genes(self, genes: Mapping[Symbol, Array], count: int) -> Population:
        return Population(replace(self.frame, count=count), genes, np.zeros(count, bool))


def draw(frame: World, seed: int, family: str = MIXED) -> Population:
    """Each table depends only on its symbol, the frame and the seed, whatever else is drawn."""
    count = frame.count
    if family == MIXED:
        themes = np.arange(count) % (len(FAMILIES) + 2) % len(FAMILIES)
        themes = np.where(np.arange(count) % 8 == 7, TIED, themes)
    else:
        themes = np.full(count, FAMILIES.index(family))
    generic = themes == DENSE

    def genes(symbol: Symbol) -> Array:
        shape = (*frame.shape(symbol), count)
        check_size(prod(shape), np.dtype(float))
        label = f"{seed} {symbol.name} {shape} {symbol.result.name} {symbol.domain}"
        rng = np.random.default_rng(zlib.crc32(label.encode()))
        own = themes
        if family == MIXED:
            strays = ~generic & (rng.random(count) < 0.3)
            own = np.where(strays, rng.integers(len(FAMILIES), size=count), themes)
        if symbol.result.finite:
            return rng.integers(frame.size(symbol.result), size=shape).astype(float)
        if isinstance(symbol.domain, Distribution):
            return legal(symbol, _weights(symbol.domain.over, shape, own, rng), frame)
        return legal(symbol, _entries(symbol, shape, own, rng), frame)

    return Population(frame, OnDemand(genes), generic)


def _weights(over: int, shape: tuple[int, ...], themes: Array, rng: Any) -> Array:
    rows, width = shape[: -1 - over], prod(shape[-1 - over : -1])
    flat = (*rows, width, shape[-1])
    luck = rng.integers(1, 601, flat, np.int16)
    dense = (luck % 30 + 1) / 30
    if not themes.any():
        return dense.reshape(shape)
    peak = rng.integers(width, size=(*rows, 1, shape[-1]))
    if width in rows:
        # In a chain each row moves one step along the states, or stays; the last state absorbs.
        here = np.indices((*rows, 1, 1))[rows.index(width)]
        onward = np.minimum(here + (luck[..., :1, :] < 420), width - 1)
        peak = np.where(themes == CHAIN, onward, peak)
    share, scale, level = _BESIDE_THE_PEAK[themes].T
    scale = scale * np.where(themes == EXTREME, 10.0 ** -rng.integers(3, size=shape[-1]), 1)
    weights = (dense * scale + level) * (luck <= 600 * share)
    return np.maximum(weights, (np.arange(width)[:, None] == peak) & (themes != DENSE)).reshape(
        shape
    )


@lru_cache(maxsize=1024)
def ends(symbol: Symbol) -> tuple[float, float]:
    """The range in which a symbol's genes are usually drawn."""
    domain = symbol.domain
    if isinstance(domain, Distribution):
        return 0.0, 1.0
    reach = 5 if symbol.result is INTEGER else 2
    if domain.low is None:
        high = reach if domain.high is None else float(domain.high)
        return (-1 if symbol.result is INTEGER and high > 0 else high - 2 * reach), high
    return float(domain.low), float(domain.low + reach if domain.high is None else domain.high)


def _entries(symbol: Symbol, shape: tuple[int, ...], themes: Array, rng: Any) -> Array:
    assert isinstance(symbol.domain, Interval)
    low, high = ends(symbol)
    dense = low + (high - low) * (2 * rng.integers(50, 450, shape) + 1) / 1000
    if not themes.any():
        return dense
    luck, rest = rng.random(shape), min(max(0.0, low), high)
    at_ends = np.where(luck < 0.5, low, high)
    if symbol.domain.low is None or symbol.domain.high is None:
        at_ends = np.where(luck < 0.5, rest, at_ends / 2 if low < 0 else rest + 1)
        at_ends = at_ends * np.where(rng.random(shape) < 0.3, -1, 1) if low < 0 < high else at_ends
        extreme = rest + (dense - rest) * 10.0 ** rng.integers(-3, 3, shape[-1])
    else:
        inset = (high - low) * np.array([0, 0, 0.001, 0.01, 0.1])[rng.integers(5, size=shape)]
        extreme = np.where(luck < 0.4, low + inset, high - inset)
    tied = low + (high - low) * rng.integers(5, size=shape) / 4
    options = [dense, np.where(luck < 0.5, rest, dense), at_ends, tied, at_ends, extreme]
    if symbol.role == "discount":
        near_one = np.where(luck < 0.5, dense, low + (high - low) * 0.9)
        options[SPARSE:EXTREME] = [dense, dense, np.full(shape, (low + high) / 2), near_one]
    return np.choose(themes, options)


def legal(symbol: Symbol, genes: Array, frame: World) -> Array:
    """The nearest genes that lie on the grid and within the symbol's domain."""
    domain = symbol.domain
    if symbol.result.finite:
        return np.clip(np.rint(genes), 0, frame.size(symbol.result) - 1)
    if isinstance(domain, Distribution):
        weights = np.rint(genes.clip(_CLEAR_OF_OPEN_END * domain.positive, 1) * GRID) / GRID
        empty = weights.sum(tuple(range(-1 - domain.over, -1)), keepdims=True) == 0
        return weights + empty
    low, high = ends(symbol)
    whole = symbol.result is INTEGER
    inset = 1 if whole else (high - low) * _CLEAR_OF_OPEN_END
    low = min(low, -_LARGEST_GENE) if domain.low is None else low + inset * domain.open_low
    high = max(high, _LARGEST_GENE) if domain.high is None else high - inset * domain.open_high
    if whole:
        return np.clip(np.rint(genes), np.ceil(low), np.floor(high))
    return (np.rint(genes * GRID) / GRID).clip(low, high)


def _on_grid(gene: float) -> fmpq:
    steps = round(gene * GRID)
    return fmpq(steps, GRID) if steps / GRID == gene else EXACT.number(Fraction(f"{gene:.14g}"))


_rationals = np.frompyfunc(_on_grid, 1, 1)


def _express(symbol: Symbol, genes: Array, arithmetic: Arithmetic) -> Array:
    if symbol.result.finite:
        return genes.astype(int)
    values: Array = _rationals(genes) if arithmetic.exact else genes
    domain = symbol.domain
    if isinstance(domain, Distribution):
        return values / values.sum(tuple(range(-1 - domain.over, -1)), keepdims=True)
    for end in (domain.low, domain.high):
        if arithmetic.exact and end is not None:
            values = np.where(genes == float(end), arithmetic.array(end), values)
    return values


def frame_of(states: int, actions: int, count: int, pinned: World | None = None) -> World:
    if pinned is None:
        return World(sizes_for(states, actions), {}, count, Window())
    return replace(pinned, sizes=sizes_for(states, actions, pinned.sizes), count=count)
