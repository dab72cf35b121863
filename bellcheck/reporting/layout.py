"""An instance laid out to be redone by hand: single values in a sentence, the rest in grids."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Context, Decimal, Inexact
from itertools import chain, product
from typing import Any

from bellcheck.refuter.results import Counterexample, Filling, Instance
from bellcheck.reporting.legend import legend, title
from bellcheck.reporting.names import symbol_text
from bellcheck.reporting.runs import runs_of
from bellcheck.reporting.wording import sizes_text

_LAWS = ("transition", "policy", "start")
_ORDER = ("discount", "transition", "reward", "start", "policy")
# A table with a longer argument than this, time aside, is given by its runs of equal entries.
_LONGEST_LISTED = 6
# A table with more runs than this is not for redoing by hand, and only its first are shown.
_MOST_RUNS, _FIRST_RUNS = 50, 12
_LONGEST_SIDE = 40
_LONGEST_AT_A_GLANCE = len("15/16")
_FRACTION = re.compile(r"-?[0-9]+(/[1-9][0-9]*)?")


@dataclass(frozen=True)
class Grid:
    """The first `keys` columns say which entry a row is about."""

    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    keys: int
    caption: str = ""


@dataclass(frozen=True)
class Layout:
    sentence: str
    grids: tuple[Grid, ...]
    legend: tuple[str, ...] = ()  # What the symbols mean that the formula does not show.


def entries(values: Any) -> Iterator[tuple[tuple[int, ...], str]]:
    """Each value of a table of nested lists, with its position."""
    shape, cells = _flat(values)
    return zip(product(*map(range, shape)), map(str, cells), strict=True)


def entry_count(instance: Instance) -> int:
    return sum(len(_flat(filling.values)[1]) for filling in instance.tables)


def _flat(values: Any) -> tuple[list[int], list[Any]]:
    shape, cells = [], [values]
    while cells and isinstance(cells[0], list | tuple):
        shape.append(len(cells[0]))
        cells = list(chain.from_iterable(cells))
    return shape, cells


def sides_text(counterexample: Counterexample) -> str:
    enclosed = "" if counterexample.exact else " (certified enclosures)"
    left, right = side_values(counterexample)
    return f"left {left}, right {right}{enclosed}"


def side_values(counterexample: Counterexample) -> tuple[str, str]:
    """Each side as it is, or for a very long fraction enough digits to tell it from the other."""
    left, right = counterexample.lhs, counterexample.rhs
    long = [len(side) > _LONGEST_SIDE and _FRACTION.fullmatch(side) for side in (left, right)]
    digits = 8
    while True:
        context = Context(prec=digits)
        near = [_decimal(side, context) for side in (left, right)] if any(long) else [left, right]
        if near[0] != near[1] or left == right or digits > len(left) + len(right):
            return f"≈ {near[0]}" if long[0] else left, f"≈ {near[1]}" if long[1] else right
        digits *= 2


def short_equation(name: str, value: str) -> str:
    """P=1/3, but P≈0.337 for a fraction that would not be taken in at a glance."""
    if len(value.lstrip("-")) <= _LONGEST_AT_A_GLANCE or not _FRACTION.fullmatch(value):
        return f"{name}={value}"
    context = Context(prec=3)
    rounded = _decimal(value, context)
    return f"{name}{'≈' if context.flags[Inexact] else '='}{str(rounded).lower()}"


def _decimal(side: str, context: Context) -> Decimal | str:
    above, _, below = side.partition("/")
    return (
        context.divide(Decimal(above), Decimal(below or 1)) if _FRACTION.fullmatch(side) else side
    )


def counterexample_text(counterexample: Counterexample, *, whole: bool = True) -> str:
    """The sentence that goes above the grids; unless `whole`, with the sizes alone."""
    model = counterexample.model
    setting = _sentence(model) if whole else sizes_text(model.sizes)
    return (f"with {setting}: " if setting else "") + sides_text(counterexample)


def lay_out(instance: Instance) -> Layout:
    groups: dict[tuple[_Axis, ...], dict[str, dict[tuple[int, ...], str]]] = {}
    large = []
    for filling in sorted(instance.tables, key=_prominence):
        if len(set(map(str, _flat(filling.values)[1]))) < 2:
            continue  # The sentence has it.
        if any(instance.sizes.get(sort, 0) > _LONGEST_LISTED for sort in filling.sorts):
            large.append(_by_runs(filling))
        else:
            axes, columns = _columns(filling, dict(entries(filling.values)))
            groups.setdefault(axes, {}).update(columns)
    grids = (*(_grid(*group) for group in groups.items()), *large)
    return Layout(_sentence(instance), grids, legend(instance))


def _sentence(instance: Instance) -> str:
    facts = [sizes_text(instance.sizes)] if instance.sizes else []
    for filling in sorted(instance.tables, key=_prominence):
        _, cells = _flat(filling.values)
        distinct = set(map(str, cells))
        if distinct == {"1"} and filling.role in _LAWS and filling.result == "real":
            continue  # The only law on one outcome says nothing.
        if len(distinct) == 1:
            value = _value(filling, distinct.pop())
            facts.append(f"{title(filling)} = {value}" + " throughout" * (len(cells) > 1))
    facts += [f"{symbol_text(name)} = {value}" for name, value in instance.variables.items()]
    facts += [_path(path) for path in instance.trajectory if instance.sizes.get(path.result) != 1]
    return ", ".join(facts)


@dataclass(frozen=True)
class _Axis:
    sort: str
    length: int
    first: int = 0
    repeat_from: int = 0


def _prominence(filling: Filling) -> tuple[bool, int]:
    """Scalars first, then the model before what acts in it."""
    return bool(filling.sorts), _ORDER.index(filling.role) if filling.role in _ORDER else len(
        _ORDER
    )


def _value(filling: Filling, value: str) -> str:
    return value if filling.result in ("real", "integer") else f"{filling.result} {value}"


def _columns(
    filling: Filling, values: dict[tuple[int, ...], str]
) -> tuple[tuple[_Axis, ...], dict[str, dict[tuple[int, ...], str]]]:
    """Arguments with one value are dropped, and a next state is spread over columns."""
    lengths = [last + 1 for last in max(values)]
    spread = filling.sorts[-1] == "state" and "state" in filling.sorts[:-1] and lengths[-1] > 1
    kept = [i for i in range(len(lengths) - spread) if lengths[i] > 1]
    axes = tuple(
        _Axis("time", lengths[i], filling.first, filling.repeat_from)
        if filling.sorts[i] == "integer"
        else _Axis(filling.sorts[i], lengths[i])
        for i in kept
    )
    columns: dict[str, dict[tuple[int, ...], str]] = {}
    for index, value in values.items():
        column = title(filling) + (f" →{index[-1]}" if spread else "")
        columns.setdefault(column, {})[tuple(index[i] for i in kept)] = _value(filling, value)
    return axes, columns


def _grid(axes: tuple[_Axis, ...], columns: dict[str, dict[tuple[int, ...], str]]) -> Grid:
    rows = tuple(
        (
            *(str(axis.first + position) for axis, position in zip(axes, index, strict=True)),
            *(column[index] for column in columns.values()),
        )
        for index in next(iter(columns.values()))
    )
    clock = next((axis for axis in axes if axis.sort == "time"), None)
    caption = _repeats(clock.first + clock.repeat_from) if clock else ""
    return Grid((*(axis.sort for axis in axes), *columns), rows, len(axes), caption)


def _repeats(time: int) -> str:
    return f"later times repeat from time {time}"


def _by_runs(filling: Filling) -> Grid:
    cells = {index: _value(filling, value) for index, value in entries(filling.values)}
    runs = runs_of(filling, cells)
    captions = [_repeats(filling.first + filling.repeat_from)] * ("time" in runs.arguments)
    rows = runs.rows
    if len(rows) > _MOST_RUNS:
        captions += [f"the first {_FIRST_RUNS} of {len(rows):,} rows; the JSON report has it whole"]
        rows = rows[:_FIRST_RUNS]
    elif runs.omits_zeros:
        captions += [f"{title(filling)} is 0 elsewhere"]
    captions += [f"the same for every {' and '.join(runs.ignored)}"] * bool(runs.ignored)
    header = (*runs.arguments, title(filling))
    return Grid(header, rows, len(runs.arguments), "; ".join(captions))


def _path(filling: Filling) -> str:
    values = [value for _, value in entries(filling.values)]
    head, loop = values[: filling.repeat_from], values[filling.repeat_from :]
    visited = " ".join([*head, f"({' '.join(loop)}) for ever"] if loop else head)
    return f"{symbol_text(filling.name)} from time {filling.first}: {visited}"
