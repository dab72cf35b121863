"""What a search can come to. Everything here is plain data, ready for JSON."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Filling:
    """The values of one symbol. `values` nests one list per argument, of exact strings.

    Along an integer argument, position i holds the value at `first` + i, and from position
    `repeat_from` the list repeats for ever. Members of a finite sort are their positions.
    The `role` is the symbol's, or "derivative" for the derivatives of another table in θ.
    """

    name: str
    sorts: tuple[str, ...]
    values: Any
    role: str = ""
    result: str = "real"
    first: int = 0
    repeat_from: int = 0


@dataclass(frozen=True)
class Instance:
    """One finite model with a value for everything that is free in a claim."""

    sizes: dict[str, int]
    tables: tuple[Filling, ...] = ()
    variables: dict[str, int] = field(default_factory=dict)
    trajectory: tuple[Filling, ...] = ()


@dataclass(frozen=True)
class Counterexample:
    """`lhs` and `rhs` are exact rationals, or certified enclosures where `exact` is false."""

    model: Instance
    lhs: str
    rhs: str
    exact: bool = True


@dataclass(frozen=True)
class Tightness:
    """The largest ratio of a bound's smaller side to its larger, and where it was reached.

    Degenerate instances, such as those with a small discount or one state, do not count.
    """

    ratio: float
    model: Instance


@dataclass(frozen=True)
class Evidence:
    """The instances that met the hypotheses, on none of which the claim failed.

    A range holds the least and the greatest value that a free integer or a discount had in them.
    """

    instances: int
    exact_instances: int
    largest_sizes: dict[str, int]
    tolerance: float | None = None
    tightness: Tightness | None = None
    integer_ranges: dict[str, tuple[int, int]] = field(default_factory=dict)
    discount_ranges: dict[str, tuple[float, float]] = field(default_factory=dict)


@dataclass(frozen=True)
class Untested:
    """No instance said anything. `diverges`: because an infinite sum diverges in general."""

    reason: str
    diverges: bool = False
    undefined: bool = False  # On every instance that was tried.
    doubted: bool = False  # An instance seemed to fail, and that was not confirmed.
