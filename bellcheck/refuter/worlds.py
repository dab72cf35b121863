"""A batch of instances as arrays, the form in which the evaluator reads them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from bellcheck.language.terms import INTEGER, At, Member, Node, Sort, Symbol, Var
from bellcheck.language.traversal import children, free_symbols, free_vars, on_trajectory, walk
from bellcheck.refuter.tensors import Array

_PATH = "trajectory of "


@dataclass(frozen=True)
class Window:
    """The entries kept along an integer argument. Before `first`, the whole list repeats."""

    length: int = 7
    repeat_from: int = 5
    first: int = 0

    @property
    def period(self) -> int:
        return self.length - self.repeat_from

    def position(self, index: int) -> int:
        offset = index - self.first
        if offset < self.length:
            return offset % self.length
        return self.repeat_from + (offset - self.repeat_from) % self.period


@dataclass(frozen=True, eq=False)
class World:
    """Each table has one axis per argument and a last one, of length 1 or `count`."""

    sizes: Mapping[str, int]
    tables: Mapping[Symbol, Array]
    count: int = 1
    window: Window = Window()
    own_windows: Mapping[Symbol, Window] = field(default_factory=dict)

    def size(self, sort: Sort) -> int:
        return len(sort.members) or self.sizes[sort.name]

    def window_of(self, symbol: Symbol) -> Window:
        return self.own_windows.get(symbol, self.window)

    def shape(self, symbol: Symbol) -> tuple[int, ...]:
        length = self.window_of(symbol).length
        return tuple(length if sort is INTEGER else self.size(sort) for sort in symbol.takes)


@lru_cache(maxsize=64)
def path(sort: Sort) -> Symbol:
    """The sequence that `At` reads outside any `Expect`."""
    return Symbol(_PATH + sort.name, (INTEGER,), result=sort)


def is_path(symbol: Symbol) -> bool:
    return symbol is path(symbol.result)


@lru_cache(maxsize=16384)
def _paths(node: Node) -> tuple[Symbol, ...]:
    if not on_trajectory(node):
        return ()
    inner = [child for child in children(node) if on_trajectory(child)]
    found = [path(node.of)] if isinstance(node, At) else []
    return tuple(dict.fromkeys(found + [each for child in inner for each in _paths(child)]))


@lru_cache(maxsize=16384)
def unknowns(node: Node) -> tuple[Symbol, ...]:
    """Every table that an instance must fill in."""
    return free_symbols(node) + _paths(node)


@lru_cache(maxsize=16384)
def integers(node: Node) -> tuple[Var, ...]:
    return tuple(var for var in free_vars(node) if var.over is INTEGER)


@lru_cache(maxsize=256)
def finite_sorts(node: Node) -> tuple[Sort, ...]:
    found: list[Sort] = []
    for each in walk(node):
        match each:
            case Var(_, sort) | Member(sort, _) | At(sort, _):
                found.append(sort)
            case Symbol():
                found += [*each.takes, each.result]
    return tuple(sort for sort in dict.fromkeys(found) if sort.finite)
