"""Structured instances, which exist at every size.

Random tables average out as they grow, so a claim that fails only when large fails on regular
ones: uniform laws, point masses, chains, constant tables, a single spike. A recipe is a number
that picks one such pattern for each symbol, the same at every size.
"""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from dataclasses import replace
from math import prod

import numpy as np

from bellcheck.language.terms import INTEGER, Distribution, Interval, Sort, Symbol
from bellcheck.refuter.families import OnDemand, Population, ends, legal
from bellcheck.refuter.tensors import Array, check_size
from bellcheck.refuter.worlds import World

RECIPES = 256
# How far a discount is from the top of its range, as a share of the range.
_DISCOUNT_GAPS = np.array([0.01, 0.5, 0.5, 0.1, 0.1, 0.001, 0.0001])
_SHARES = np.array([1, 1, 0.5, 0.5, 0.1, 0.01])
_MAGNITUDES = np.array([1, 1, 1, 2, 10, 1000])


def structured(frame: World, seed: int, recipes: Array) -> Population:
    """One instance for each recipe. Recipe 0 has uniform laws and constant tables."""
    frame = replace(frame, count=len(recipes))

    def genes(symbol: Symbol) -> Array:
        shape = frame.shape(symbol)
        check_size(prod(shape) * len(recipes), np.dtype(float))
        label = f"{seed} {symbol.name} {[sort.name for sort in symbol.takes]}"
        dice = np.random.default_rng(zlib.crc32(label.encode())).integers(2**30, size=(3, RECIPES))
        dice = dice[:, recipes] * (recipes > 0)
        if symbol.result.finite:
            width = frame.size(symbol.result)
            table = _chosen(_targets(symbol.takes, shape, symbol.result, width), shape, dice[0])
        elif isinstance(symbol.domain, Distribution):
            table = _laws(symbol, symbol.domain.over, shape, dice[0])
        else:
            table = _values(symbol, symbol.domain, shape, dice)
        return legal(symbol, table, frame)

    return Population(frame, OnDemand(genes), np.zeros(len(recipes), bool))


def irregularity(population: Population, symbols: Sequence[Symbol]) -> Array:
    """For each instance, how many entries differ from their neighbour along some argument."""
    total = np.zeros(population.frame.count, int)
    for symbol in symbols:
        if symbol not in population.frame.tables:
            genes = population.genes[symbol]
            axes = tuple(range(genes.ndim - 1))
            total += sum(np.count_nonzero(np.diff(genes, axis=axis), axes) for axis in axes)
    return total


def _chosen(patterns: Sequence[Array], shape: tuple[int, ...], dice: Array) -> Array:
    used, places = np.unique(dice % len(patterns), return_inverse=True)
    tables = np.stack([np.broadcast_to(patterns[at], shape) for at in used], -1)
    return tables.astype(float)[..., places]


def _targets(takes: Sequence[Sort], shape: tuple[int, ...], to: Sort, width: int) -> list[Array]:
    """Maps into a sort: stay, a chain, a cycle, a step by the action, a lock, two constants."""
    grids = np.indices(shape, sparse=True)
    finite = sorted((at for at, s in enumerate(takes) if s.finite), key=lambda at: takes[at] != to)
    here, action, *_ = (*(grids[at] for at in finite), np.array(0), np.array(0))
    onward = np.minimum(here + 1, width - 1)
    moves = [here % width, onward, (here + 1) % width, (here + action) % width]
    return [*moves, np.where(action > 0, onward, 0), np.array(0), np.array(width - 1)]


def _laws(symbol: Symbol, over: int, shape: tuple[int, ...], dice: Array) -> Array:
    rows, width = shape[:-over], prod(shape[-over:])
    drawn = np.arange(width)
    targets = [t[..., None] for t in _targets(symbol.takes[:-over], rows, symbol.takes[-1], width)]
    uniform, halves = np.ones(width), [2 * drawn < width, 2 * drawn >= width]
    walk, tilted = abs(drawn - targets[0]) == 1, np.where(drawn == 0, 1, 0.1)
    points = [drawn == target for target in targets]
    patterns = [uniform, uniform, uniform, drawn == 0, *points, *halves, walk, tilted]
    return _chosen(patterns, (*rows, width), dice).reshape(*shape, -1)


def _values(symbol: Symbol, domain: Interval, shape: tuple[int, ...], dice: Array) -> Array:
    """One level where a mask is set, and another elsewhere."""
    if symbol.role == "discount":
        low, high = ends(symbol)
        return np.ones((*shape, 1)) * (high - (high - low) * _roll(_DISCOUNT_GAPS, dice[0]))
    low = -np.inf if domain.low is None else float(domain.low)
    high = np.inf if domain.high is None else float(domain.high)
    rest = np.full(dice.shape[1], np.clip(0, low, high))
    # An integer symbol may be the length of a sum.
    reach = 1 if shape else _roll(_MAGNITUDES[: -1 if symbol.result is INTEGER else None], dice[2])
    top = np.where(np.isinf(high), rest + reach, high)
    bottom = np.where(np.isinf(low), rest - reach, low)
    pair = dice[1] % 4
    on = np.where(pair == 3, bottom, top)
    off = np.choose(pair, [rest, rest, bottom, top])
    if not shape:
        return off + (on - off) * _roll(_SHARES, dice[0])
    grids = np.indices(shape, sparse=True)
    masks = [grids[0] == grids[-1]]
    finite = [at for at, sort in enumerate(symbol.takes) if sort.finite] or [0]
    for at in finite:
        index, size = grids[at], shape[at]
        masks += [index == 0, index == size - 1, index % 2 == 0, 2 * index < size]
    everywhere = [np.array(True)] * (len(masks) // 3)
    return np.where(_chosen([*everywhere, *masks], shape, dice[0]), on, off)


def _roll(options: Array, dice: Array) -> Array:
    return options[dice % len(options)]
