"""The numbers of sentences, paragraphs and sections, as objects that outlast an edit.

A new sentence adds one to the number of each later one. Judgements nearly always ask only whether
two numbers are equal, and that stays as it was. Whatever else they ask is a step of their trace.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any

from bellcheck.incremental.alignment import aligned
from bellcheck.incremental.tracing import observed
from bellcheck.incremental.values import field_names
from bellcheck.prose import Position, Sentence


def _observing(operation: Callable[[int, int], Any]) -> Callable[[Any, Any], Any]:
    def on_values(one: Any, other: Any) -> Any:
        return operation(_value(one), _value(other))

    return lambda one, other: observed(on_values, one, other)


def _value(number: Ordinal | int) -> int:
    if not isinstance(number, Ordinal):
        return number
    if number.series.get(number.value) is not number:
        raise LookupError("what it numbered was deleted")
    return number.value


def _shifted(number: Ordinal, by: int) -> Ordinal | int:
    return _ordinal(number.series, _value(number) + by)


_equal, _difference = _observing(operator.eq), _observing(operator.sub)


class Ordinal:
    """A positive number. Its `series` has one such object for each value."""

    __slots__ = ("series", "value")

    def __init__(self, series: dict[int, Ordinal], value: int) -> None:
        self.series = series
        self.value = value

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Ordinal):
            return self is other or (self.series is not other.series and _equal(self, other))
        return isinstance(other, int) and other > 0 and _equal(self, other)

    __hash__ = object.__hash__
    __lt__, __le__ = _observing(operator.lt), _observing(operator.le)
    __gt__, __ge__ = _observing(operator.gt), _observing(operator.ge)

    def __add__(self, other: int) -> Any:
        return observed(_shifted, self, other)

    __radd__ = __add__

    def __sub__(self, other: Ordinal | int) -> Any:
        return _difference(self, other) if isinstance(other, Ordinal) else self + -other

    def __rsub__(self, other: int) -> Any:
        return _difference(other, self)

    def __format__(self, spec: str) -> str:
        return format(observed(_value, self), spec)

    def __repr__(self) -> str:
        return format(self)


def _ordinal(series: dict[int, Ordinal], value: int) -> Ordinal | int:
    if value < 1:
        return value
    if value not in series:
        series[value] = Ordinal(series, value)
    return series[value]


class Counters:
    """Renumbers each version of one document's sentences."""

    def __init__(self) -> None:
        self._series: dict[str, dict[int, Ordinal]] = {}  # By the field of a position.
        self._words: list[Hashable] = []
        self._positions: list[Position] = []

    def renumbered(self, sentences: list[Sentence]) -> list[Sentence]:
        words: list[Hashable] = [tuple(word.text for word in each.words) for each in sentences]
        pairs = list(aligned(self._words, words))
        # Where a paragraph is split, the half with the formulas keeps its number.
        pairs.sort(key=lambda pair: all(word.formula < 0 for word in sentences[pair[1]].words))
        columns = {}
        for name in field_names(Position) or ():
            column = [getattr(each.position, name) for each in sentences]
            series = self._series.setdefault(name, {})
            series.clear()
            for old, new in pairs:
                _carry(series, getattr(self._positions[old], name), column[new])
            columns[name] = [_numbered(series, each) for each in column]
        made = [Position(*row) for row in zip(*columns.values(), strict=True)]
        for old, new in pairs:
            if self._positions[old] == made[new]:
                made[new] = self._positions[old]  # Which is quicker to compare.
        self._words, self._positions = words, made
        return [replace(each, position=at) for each, at in zip(sentences, made, strict=True)]


def _carry(series: dict[int, Ordinal], old: Any, new: Any) -> None:
    """Give an old object the new value, unless either is spoken for."""
    if isinstance(old, tuple):
        for pair in zip(old, new, strict=False):
            _carry(series, *pair)
    elif isinstance(old, Ordinal) and new > 0:
        if new not in series and series.get(old.value) is not old:
            old.value, series[new] = new, old


def _numbered(series: dict[int, Ordinal], value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(_numbered(series, each) for each in value)
    return _ordinal(series, value) if type(value) is int else value
