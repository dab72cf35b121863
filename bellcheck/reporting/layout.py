"""An instance laid out to be redone by hand: single values in a sentence, the rest in grids."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from bellcheck.refuter.results import Counterexample, Filling, Instance
from bellcheck.reporting.wording import sizes_text

_LAWS = ("transition", "policy", "start")
_ORDER = ("discount", "transition", "reward", "start", "policy")
_ACCENTS = {"hat": "\u0302", "widehat": "\u0302", "tilde": "\u0303", "bar": "\u0304"}
_FONTS = re.compile(r"\\(?:math[a-z]+|text|operatorname|boldsymbol)\s*")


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


def symbol_text(latex: str) -> str:
    r"""A symbol's name as plain text: \hat{\pi}_{1} is π̂_1."""
    text = re.sub(r"\\(?:var)?([A-Za-z]+)", _greek, _FONTS.sub("", latex))
    text = re.sub(
        rf"\\({'|'.join(_ACCENTS)})\s*\{{?(\w)\}}?", lambda m: m[2] + _ACCENTS[m[1]], text
    )
    return re.sub(r"(?<![_^])\{(\w+)\}|\{(.)\}", lambda m: m[1] or m[2], text)


def _greek(match: re.Match[str]) -> str:
    case = "CAPITAL" if match[1][0].isupper() else "SMALL"
    name = match[1].upper().replace("LAMBDA", "LAMDA")  # Unicode's spelling.
    try:
        return unicodedata.lookup(f"GREEK {case} LETTER {name}")
    except KeyError:
        return match[0]


def entries(values: Any, index: tuple[int, ...] = ()) -> Iterator[tuple[tuple[int, ...], str]]:
    """Each value of a nested list, with its position."""
    if isinstance(values, list | tuple):
        for position, inner in enumerate(values):
            yield from entries(inner, (*index, position))
    else:
        yield index, str(values)


def sides_text(counterexample: Counterexample) -> str:
    enclosed = "" if counterexample.exact else " (certified enclosures)"
    return f"left {counterexample.lhs}, right {counterexample.rhs}{enclosed}"


def counterexample_text(counterexample: Counterexample, *, whole: bool = True) -> str:
    """The sentence that goes above the grids; unless `whole`, with the sizes alone."""
    model = counterexample.model
    setting = lay_out(model).sentence if whole else sizes_text(model.sizes)
    return (f"with {setting}: " if setting else "") + sides_text(counterexample)


def lay_out(instance: Instance) -> Layout:
    facts = [sizes_text(instance.sizes)] if instance.sizes else []
    groups: dict[tuple[_Axis, ...], dict[str, dict[tuple[int, ...], str]]] = {}
    for filling in sorted(instance.tables, key=_prominence):
        values = dict(entries(filling.values))
        distinct = set(values.values())
        if not values or (distinct == {"1"} and filling.role in _LAWS):
            continue  # The only law on one outcome says nothing.
        if len(distinct) == 1:
            value = _value(filling, distinct.pop())
            facts.append(
                f"{symbol_text(filling.name)} = {value}" + " throughout" * (len(values) > 1)
            )
        else:
            axes, columns = _columns(filling, values)
            groups.setdefault(axes, {}).update(columns)
    facts += [f"{symbol_text(name)} = {value}" for name, value in instance.variables.items()]
    facts += [_path(path) for path in instance.trajectory if instance.sizes.get(path.result) != 1]
    return Layout(", ".join(facts), tuple(_grid(*group) for group in groups.items()))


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
        title = symbol_text(filling.name) + (f" →{index[-1]}" if spread else "")
        columns.setdefault(title, {})[tuple(index[i] for i in kept)] = _value(filling, value)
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
    caption = f"later times repeat from time {clock.first + clock.repeat_from}" if clock else ""
    return Grid((*(axis.sort for axis in axes), *columns), rows, len(axes), caption)


def _path(filling: Filling) -> str:
    values = [value for _, value in entries(filling.values)]
    head, loop = values[: filling.repeat_from], values[filling.repeat_from :]
    visited = " ".join([*head, f"({' '.join(loop)}) for ever"] if loop else head)
    return f"{symbol_text(filling.name)} from time {filling.first}: {visited}"
