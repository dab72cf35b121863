"""What a derivation rested on and what it cost, kept exact across memoisation.

A remembered call replays its notes and its cost, so no verdict depends on what ran before it.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])

_LARGEST_MEMO = 30_000


class Refused(Exception):
    """A rule does not apply. The message says why."""


class Exhausted(Exception):
    """The work allowed has been spent."""


class _Ledger(threading.local):
    def __init__(self) -> None:
        self.notes: set[Hashable] = set()
        self.left = 0


_LEDGER = _Ledger()
_MEMOS: list[dict[tuple[Any, ...], Any]] = []


def note(entry: Hashable) -> None:
    """Record a rule's name, or a side condition that the proof must account for."""
    _LEDGER.notes.add(entry)


def spend(work: int = 1) -> None:
    _LEDGER.left -= work
    if _LEDGER.left < 0:
        raise Exhausted


@contextmanager
def allowance(work: int) -> Iterator[None]:
    """A separate account: neither its work nor its notes reach the one around it."""
    saved = _LEDGER.notes, _LEDGER.left
    _LEDGER.notes, _LEDGER.left = set(), work
    try:
        yield
    finally:
        _LEDGER.notes, _LEDGER.left = saved


@contextmanager
def apart(work: int) -> Iterator[None]:
    """Work that is counted separately. Its notes still count."""
    saved, _LEDGER.left = _LEDGER.left, work
    try:
        yield
    finally:
        _LEDGER.left = saved


@contextmanager
def recording() -> Iterator[set[Hashable]]:
    """The notes made inside the block. They also count for the blocks around it."""
    outer, inner = _LEDGER.notes, set[Hashable]()
    _LEDGER.notes = inner
    try:
        yield inner
    finally:
        outer |= inner
        _LEDGER.notes = outer


def forget() -> None:
    for memo in _MEMOS:
        memo.clear()


def remembered(function: F) -> F:
    memo: dict[tuple[Any, ...], tuple[Any, set[Hashable], int]] = {}
    _MEMOS.append(memo)

    @wraps(function)
    def recall(*args: Any) -> Any:
        known = memo.get(args)
        if known is not None:
            _LEDGER.notes |= known[1]
            spend(known[2])
            return known[0]
        outer, inner, before = _LEDGER.notes, set[Hashable](), _LEDGER.left
        _LEDGER.notes = inner
        try:
            result = function(*args)
        finally:
            outer |= inner
            _LEDGER.notes = outer
        if len(memo) >= _LARGEST_MEMO:
            memo.clear()
        memo[args] = result, inner, before - _LEDGER.left
        return result

    return cast(F, recall)
