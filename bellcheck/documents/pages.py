"""Offsets: between the text that the scanners see, the text as saved, and lines and columns."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate
from weakref import WeakKeyDictionary

from bellcheck.documents.literals import Docstring
from bellcheck.documents.model import Source
from bellcheck.findings import Place

BOM = "\ufeff"
_LINE_END = re.compile(r"\r\n?|\n")
_line_starts: WeakKeyDictionary[Source, list[int]] = WeakKeyDictionary()


class Page:
    """A source with LF line ends, so that no scanner has to know of any other."""

    depth = 0  # How many excerpts deep it lies.

    def __init__(self, source: Source) -> None:
        self.source = source
        self.text = with_plain_line_ends(source.text)
        pairs = re.finditer("\r\n", source.text)
        self._shortened = [pair.start() - count for count, pair in enumerate(pairs)]
        self._found: dict[re.Pattern[str], tuple[int, re.Match[str] | None]] = {}

    def origin(self, offset: int) -> int:
        """Where an offset into `text` lies in the source."""
        return offset + bisect_left(self._shortened, offset)

    def find(self, pattern: re.Pattern[str], start: int) -> re.Match[str] | None:
        """The next match. It is remembered, so many openers share one search for a far closer."""
        if pattern in self._found:
            since, found = self._found[pattern]
            if since <= start and (found is None or start <= found.start()):
                return found
        found = pattern.search(self.text, start)
        self._found[pattern] = (start, found)
        return found

    def next(self, pattern: re.Pattern[str], start: int) -> int:
        """Where the next match starts, or the end of the text."""
        found = self.find(pattern, start)
        return found.start() if found else len(self.text)

    def line_end(self, start: int) -> int:
        return self.next(_LINE_END, start)


class Excerpt(Page):
    """Spans of a page as the lines of another, such as those of a table's cell."""

    def __init__(self, page: Page, spans: Sequence[tuple[int, int]]) -> None:
        self.source = page.source
        self.text = "\n".join(page.text[start:end] for start, end in spans)
        self.depth = page.depth + 1
        self._found = {}
        self._page = page
        self._spans = spans
        self._starts = list(accumulate((end - start + 1 for start, end in spans[:-1]), initial=0))

    def origin(self, offset: int) -> int:
        line = bisect_right(self._starts, offset) - 1
        return self._page.origin(self._spans[line][0] + offset - self._starts[line])


def with_plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def line_starts(text: str) -> list[int]:
    """Only LF, CRLF and CR end a line, as in an editor; a form feed does not."""
    return [int(text.startswith(BOM)), *(end.end() for end in _LINE_END.finditer(text))]


def _starts_of(source: Source) -> list[int]:
    if source not in _line_starts:
        _line_starts[source] = line_starts(source.text)
    return _line_starts[source]


def span_of(source: Source, at: Place) -> tuple[int, int]:
    """The way back from `place`. An offset is -1 if it lies outside a docstring."""
    if isinstance(source, Docstring):
        start, end = span_of(source.module, at)
        return source.index(start), source.index(end)
    starts = _starts_of(source)
    return starts[at.line - 1] + at.column - 1, starts[at.end_line - 1] + at.end_column - 1


def place(source: Source, start: int, end: int) -> Place:
    """The lines and columns of source.text[start:end]."""
    if isinstance(source, Docstring):
        return place(source.module, *source.written(start, end))
    starts = _starts_of(source)
    start = max(start, starts[0])
    end = max(end, start)
    line, end_line = bisect_right(starts, start), bisect_right(starts, end)
    stop = starts[end_line] if end_line < len(starts) else len(source.text)
    lines = with_plain_line_ends(source.text[starts[line - 1] : stop])
    printed = source.printed[line - 1 : end_line]
    return Place(
        file=source.file,
        line=line,
        column=start - starts[line - 1] + 1,
        end_line=end_line,
        end_column=end - starts[end_line - 1] + 1,
        cell=source.cell,
        source=lines.removesuffix("\n") if end_line < len(starts) else lines,
        page=printed[0].page if printed else None,
        equation=next((row.equation for row in printed if row.equation), ""),
    )
