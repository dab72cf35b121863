"""Matrices whose entries are linear in some unknowns, and systems of equations in those."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import reduce
from typing import TypeAlias

from bellcheck.audit.worked.rounding import MINUS, NIL, UNIT, NotArithmetic, Rounded

CONSTANT = ""
# The coefficient of each unknown, and under CONSTANT the rest.
Form: TypeAlias = Mapping[str, Rounded]
Grid: TypeAlias = list[list[Form]]


def of(number: Rounded) -> Grid:
    return [[{CONSTANT: number}]]


def unknowns(form: Form) -> list[str]:
    return [key for key, weight in form.items() if key != CONSTANT and weight.value]


def constant(form: Form) -> Rounded:
    if unknowns(form):
        raise NotArithmetic
    return form.get(CONSTANT, NIL)


def scalar(grid: Grid) -> Rounded:
    if shape(grid) != (1, 1):
        raise NotArithmetic
    return constant(grid[0][0])


def shape(grid: Grid) -> tuple[int, int]:
    return len(grid), len(grid[0])


def added(left: Form, right: Form) -> Form:
    return {key: left.get(key, NIL) + right.get(key, NIL) for key in {**left, **right}}


def scaled(form: Form, by: Rounded) -> Form:
    return {key: weight * by for key, weight in form.items()}


def _multiplied(left: Form, right: Form) -> Form:
    return scaled(left, constant(right)) if unknowns(left) else scaled(right, constant(left))


def transposed(grid: Grid) -> Grid:
    return [list(column) for column in zip(*grid, strict=True)]


def paired(left: Grid, right: Grid) -> list[tuple[Form, Form]]:
    """Entry by entry. Authors write a column as a row to save space."""
    if shape(left) != shape(right) and 1 in shape(right):
        right = transposed(right)
    if shape(left) != shape(right):
        raise NotArithmetic
    return [pair for rows in zip(left, right, strict=True) for pair in zip(*rows, strict=True)]


def plus(left: Grid, right: Grid) -> Grid:
    entries, width = [added(*pair) for pair in paired(left, right)], len(left[0])
    return [entries[at : at + width] for at in range(0, len(entries), width)]


def times(left: Grid, right: Grid) -> Grid:
    for one, other in ((left, right), (right, left)):
        if shape(one) == (1, 1):
            return [[_multiplied(one[0][0], entry) for entry in row] for row in other]
    if len(left[0]) != len(right):
        if len(right) == 1:
            right = transposed(right)
        elif len(left[0]) == 1:
            left = transposed(left)
    if len(left[0]) != len(right):
        raise NotArithmetic
    columns = transposed(right)
    return [[reduce(added, map(_multiplied, row, column)) for column in columns] for row in left]


def identity(size: int) -> Grid:
    return [[{CONSTANT: UNIT if i == j else NIL} for j in range(size)] for i in range(size)]


def inverse(grid: Grid) -> Grid:
    size, system = len(grid), System()
    if len(grid[0]) != size:
        raise NotArithmetic
    for at, row in enumerate(grid):
        system.add({**{f"x{j}": constant(x) for j, x in enumerate(row)}, f"y{at}": MINUS})
    if set(system.solved) != {f"x{j}" for j in range(size)}:
        raise NotArithmetic
    rows = (system.solved[f"x{i}"] for i in range(size))
    return [[{CONSTANT: row.get(f"y{j}", NIL)} for j in range(size)] for row in rows]


def power(grid: Grid, count: int) -> Grid:
    factor = grid if count >= 0 else inverse(grid)
    if len(grid) != len(grid[0]):
        raise NotArithmetic
    return reduce(times, [factor] * abs(count), identity(len(grid)))


@dataclass
class System:
    """Equations `form = 0`, each solved for one unknown. `sources` number those behind each."""

    solved: dict[str, Form] = field(default_factory=dict)
    sources: dict[str, set[int]] = field(default_factory=dict)

    def reduced(self, form: Form) -> Form:
        rest: Form = {key: weight for key, weight in form.items() if key not in self.solved}
        known = (scaled(self.solved[key], form[key]) for key in form if key in self.solved)
        return reduce(added, known, rest)

    def behind(self, form: Form) -> set[int]:
        return {source for key in unknowns(form) for source in self.sources.get(key, ())}

    def add(self, form: Form, source: int = 0) -> None:
        """An equation that says nothing new, or that contradicts the others, is left out."""
        behind, form = self.behind(form) | {source}, self.reduced(form)
        clear = (key for key in unknowns(form) if abs(form[key].value) > form[key].slack)
        if (pivot := next(clear, None)) is None:
            return
        rest = {key: weight for key, weight in form.items() if key != pivot}
        step = System({pivot: scaled(rest, MINUS * form[pivot].inverse())})
        for key, each in self.solved.items():
            if pivot in each:
                self.solved[key], self.sources[key] = step.reduced(each), self.sources[key] | behind
        self.solved[pivot], self.sources[pivot] = step.solved[pivot], behind
