"""Which elements of a sequence are the ones that it had before an edit."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import takewhile
from operator import eq


def shared_start(one: Sequence[object], other: Sequence[object]) -> int:
    return sum(takewhile(bool, map(eq, one, other)))


def aligned(old: Sequence[Hashable], new: Sequence[Hashable]) -> Iterator[tuple[int, int]]:
    """Pairs of positions, in order. An element that was changed in place is still itself."""
    head = shared_start(old, new)
    tail = shared_start(old[head:][::-1], new[head:][::-1])
    old_end, new_end = len(old) - tail, len(new) - tail
    yield from zip(range(head), range(head), strict=True)
    matcher = SequenceMatcher(None, old[head:old_end], new[head:new_end])
    for _, first, last, start, end in matcher.get_opcodes():
        yield from zip(
            range(head + first, head + last), range(head + start, head + end), strict=False
        )
    yield from zip(range(old_end, len(old)), range(new_end, len(new)), strict=True)
