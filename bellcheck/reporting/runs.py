"""A large table in a few rows, each for a run of arguments at which it has one value."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import TypeAlias

from bellcheck.refuter.results import Filling

Cells: TypeAlias = Mapping[tuple[int, ...], str]
# The first and last position along each argument, and the value there.
_Run: TypeAlias = tuple[tuple[tuple[int, int], ...], str]


@dataclass(frozen=True)
class Runs:
    arguments: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    omits_zeros: bool
    ignored: tuple[str, ...]  # The arguments that have several values and make no difference.


def runs_of(filling: Filling, cells: Cells) -> Runs:
    """Arguments that make no difference are left out. A chain is told by steps, as "state + 1"."""
    kept = [at for at in range(len(filling.sorts)) if _matters(cells, at)]
    sorts = [filling.sorts[at] for at in kept]
    nonzero = {tuple(index[at] for at in kept): v for index, v in cells.items() if v != "0"}
    runs, by_steps = list(_runs(nonzero)), False
    if sorts[-1] != "integer" and sorts[-1] in sorts[:-1]:
        origin = sorts.index(sorts[-1])
        steps = list(_runs({(*i[:-1], i[-1] - i[origin]): v for i, v in nonzero.items()}))
        if len(steps) < len(runs):
            runs, by_steps = steps, True

    def position(at: int, value: int) -> str:
        if by_steps and at == len(sorts) - 1:
            return sorts[at] + (f" {'+' if value > 0 else '-'} {abs(value)}" if value else "")
        return str(value + filling.first * (sorts[at] == "integer"))

    def stretch(at: int, ends: tuple[int, int]) -> str:
        return " to ".join(position(at, end) for end in dict.fromkeys(ends))

    rows = tuple((*map(stretch, range(len(sorts)), ends), value) for ends, value in runs)
    names = [
        "→" * (sort in filling.sorts[:at]) + ("time" if sort == "integer" else sort)
        for at, sort in enumerate(filling.sorts)
    ]
    ignored = tuple(names[at] for at, last in enumerate(max(cells)) if last and at not in kept)
    return Runs(tuple(names[at] for at in kept), rows, "0" in cells.values(), ignored)


def _matters(cells: Cells, at: int) -> bool:
    return any(value != cells[(*i[:at], 0, *i[at + 1 :])] for i, value in cells.items())


def _runs(cells: Cells) -> Iterator[_Run]:
    if () in cells:
        yield (), cells[()]
        return
    slices: dict[int, dict[tuple[int, ...], str]] = {}
    for index, value in sorted(cells.items()):
        slices.setdefault(index[0], {})[index[1:]] = value
    # Along consecutive positions, the position less its rank stays the same.
    for (_, inner), run in groupby(enumerate(slices), lambda p: (p[1] - p[0], slices[p[1]])):
        positions = [position for _, position in run]
        for ends, value in _runs(inner):
            yield ((positions[0], positions[-1]), *ends), value
