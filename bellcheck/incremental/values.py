"""Comparing and rewriting any frozen value, field by field."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import fields, is_dataclass
from functools import cache
from operator import is_
from typing import Any


def _field_names(kind: type) -> tuple[str, ...] | None:
    """None if it is no dataclass."""
    return tuple(each.name for each in fields(kind)) if is_dataclass(kind) else None


field_names: Callable[[type], tuple[str, ...] | None] = cache(_field_names)


def parts(value: Any) -> Iterable[Any]:
    """What a dataclass or a container holds."""
    if (names := field_names(value.__class__)) is not None:
        return [getattr(value, name) for name in names]
    if isinstance(value, dict):
        return value.items()
    return value if isinstance(value, tuple | list | set | frozenset) else ()


class Comparer:
    """Equality of structure. Unlike `==`, it sees spans and order, and ignores identity."""

    def __init__(self) -> None:
        self._equal: dict[tuple[int, int], object] = {}  # It holds the pair, so the ids stay valid.

    def same(self, one: Any, other: Any) -> bool:
        if one is other:
            return True
        kind = type(one)
        if kind is not type(other):
            return False
        if isinstance(one, tuple | list):
            return len(one) == len(other) and all(map(self.same, one, other))
        names = field_names(kind)
        if names is None and not isinstance(one, dict):
            return bool(one == other)
        if (id(one), id(other)) in self._equal:
            return True
        if names is None:
            if not self.same([*one, *one.values()], [*other, *other.values()]):
                return False
        for name in names or ():
            if not self.same(getattr(one, name), getattr(other, name)):
                return False
        self._equal[id(one), id(other)] = one, other
        return True


def rewritten(value: Any, change: Callable[[Any], Any]) -> Any:
    """The value with `change` applied to its parts. It is the very object if none changes."""
    old = list(parts(value))
    new = list(map(change, old))
    if all(map(is_, old, new)):
        return value
    kind = type(value)
    if names := field_names(kind):
        return kind(**dict(zip(names, new, strict=True)))
    return getattr(kind, "_make", kind)(new)
