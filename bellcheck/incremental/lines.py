"""Hides line numbers from the auditor, so that no judgement depends on where its formula stands.

Each run of lines that holds formulas or comments becomes a source of its own, as a notebook's cell
is. Its number follows its first line through edits. The true places are put back in the findings.
"""

from __future__ import annotations

import re
from array import array
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count, pairwise
from typing import Any, TypeAlias, TypeVar

from bellcheck.audit.statement import described
from bellcheck.documents import Comment, Document, Formula, Skipped, Source, place
from bellcheck.documents.pages import line_starts
from bellcheck.findings import Place
from bellcheck.incremental.alignment import aligned
from bellcheck.incremental.values import rewritten

T = TypeVar("T")
Placed: TypeAlias = Formula | Comment | Skipped

# No notebook has such a cell, and no author writes of one.
_FIRST_CELL = 7_351_902_468 * 10**12
_MENTION = re.compile(rf"line (\d+) of cell ({_FIRST_CELL // 10**12}\d{{12}})")
_MENTIONS = re.compile(rf"{_MENTION.pattern}(?:, {_MENTION.pattern})*")
# A cell's text follows an empty line, since a first line may have a byte order mark.
_FIRST_LINE = 2


@dataclass(frozen=True)
class _Cell:
    """`start` is the offset in `source` of the cell's first line, whose number is `line`."""

    own: Source
    source: Source
    start: int
    line: int


class Lines:
    """Serves each version of one document."""

    def __init__(self) -> None:
        self._fresh = count(_FIRST_CELL)
        self._numbers: dict[tuple[str, int | None], tuple[list[str], list[int]]] = {}
        self._latest = Layout({}, {})

    def hidden(self, document: Document) -> tuple[Document, Layout]:
        by_source: dict[tuple[str, int | None, str], dict[int, Placed]] = {}
        for number, item in enumerate(document.items):
            if isinstance(item, Placed):
                source = item.source
                by_source.setdefault((source.file, source.cell, source.text), {})[number] = item
        items, earlier = list(document.items), self._latest.cells
        cells: dict[int, _Cell] = {}
        for placed in by_source.values():
            source = next(iter(placed.values())).source
            starts = [*line_starts(source.text), len(source.text) + 1]
            numbers = self._numbered(source, starts)
            for first, last, members in _runs(placed, starts):
                cell = numbers[first] if numbers[first] not in cells else next(self._fresh)
                text = "\n" + source.text[starts[first] : starts[last + 1]]
                if cell in earlier and earlier[cell].own.text == text:
                    own = earlier[cell].own
                else:
                    own = replace(source, text=text, cell=cell)
                cells[cell] = _Cell(own, source, starts[first], first + 1)
                for number in members:
                    items[number] = _moved(placed[number], own, 1 - starts[first])
        self._latest = Layout(cells, self._latest.placeless)
        return replace(document, items=tuple(items)), self._latest

    def _numbered(self, source: Source, starts: list[int]) -> list[int]:
        """A number for each line, which it keeps through edits."""
        lines = [source.text[start:end] for start, end in pairwise(starts)]
        old_lines, old = self._numbers.get((source.file, source.cell), ([], []))
        kept = {now: old[then] for then, now in aligned(old_lines, lines)}
        numbers = [kept.get(at) or next(self._fresh) for at in range(len(lines))]
        self._numbers[source.file, source.cell] = lines, numbers
        return numbers


class Layout:
    """Where the cells of one version stand."""

    def __init__(self, cells: dict[int, _Cell], once_placeless: dict[int, object]) -> None:
        self.cells = cells
        # Values that hold no place, such as proofs, by their ids. None is searched twice.
        self.placeless: dict[int, object] = {}
        self._once_placeless = once_placeless

    def restored(self, value: T) -> T:
        """The value with true places, in its fields and in its words."""
        restored: T = self._restored(value)
        return restored

    def _restored(self, value: Any) -> Any:
        if isinstance(value, str):
            return _MENTIONS.sub(self._in_words, value) if " of cell " in value else value
        if not value or isinstance(value, int):
            return value
        if isinstance(value, Place):
            return self._place(value)
        known = id(value) in self._once_placeless or id(value) in self.placeless
        found = value if known else rewritten(value, self._restored)
        if found is value:
            self.placeless[id(value)] = value
        return found

    def _place(self, hidden: Place) -> Place:
        if (cell := self.cells.get(hidden.cell or 0)) is None:
            return hidden
        shift = cell.line - _FIRST_LINE
        return replace(
            hidden,
            line=hidden.line + shift,
            end_line=hidden.end_line + shift,
            cell=cell.source.cell,
        )

    def _in_words(self, mentions: re.Match[str]) -> str:
        """Two files may share a line number, which a list then has once."""
        said = []
        for line, number in _MENTION.findall(mentions[0]):
            cell = self.cells.get(int(number))
            if cell is None:  # Only a finding that is about to be replaced can name it.
                said.append("a deleted line")
            else:
                at = place(cell.source, cell.start, cell.start)
                said.append(described(replace(at, line=at.line + int(line) - _FIRST_LINE)))
        return ", ".join(dict.fromkeys(said))


def _runs(placed: dict[int, Placed], starts: list[int]) -> Iterator[tuple[int, int, list[int]]]:
    """The first and last line of each run, from 0, with its items. No two runs share a line."""
    spans = []
    for number, item in placed.items():
        start, end = item.start, item.end
        if isinstance(item, Formula) and item.latex:
            start, end = min(start, min(item.starts)), max(end, max(item.ends))
        first, last = (max(0, bisect_right(starts, at) - 1) for at in (start, end))
        spans.append((first, min(max(first, last), len(starts) - 2), number))
    spans.sort()
    first, last, _ = spans[0]
    members: list[int] = []
    for start, end, number in spans:
        if start > last:
            yield first, last, members
            first, members = start, []
        last = max(last, end)
        members.append(number)
    yield first, last, members


def _moved(item: Placed, source: Source, by: int) -> Placed:
    start, end = item.start + by, item.end + by
    if not isinstance(item, Formula):
        return replace(item, source=source, start=start, end=end)
    starts, ends = (array("q", [at + by for at in each]) for each in (item.starts, item.ends))
    return replace(item, source=source, start=start, end=end, starts=starts, ends=ends)
