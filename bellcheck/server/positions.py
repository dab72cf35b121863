"""An editor's text, and its positions: lines from 0, and columns in the units that it asked for."""

from __future__ import annotations

import os
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property

from lsprotocol import types
from pygls.workspace import PositionCodec

from bellcheck.documents.pages import BOM, line_starts
from bellcheck.findings import Place
from bellcheck.reporting.escaping import as_unicode


@dataclass(frozen=True, eq=False)
class Buffer:
    """`name` is the path under which it is read. Offsets do not count a byte order mark."""

    uri: str
    name: str
    sent: str
    version: int | None
    codec: PositionCodec

    @cached_property
    def real(self) -> str:
        return os.path.realpath(self.name)

    @cached_property
    def text(self) -> str:
        """Half of a surrogate pair, which UTF-8 cannot hold, stays one character."""
        return as_unicode(self.sent).removeprefix(BOM)

    @cached_property
    def _starts(self) -> list[int]:
        return line_starts(self.text)

    def holds(self, file: str) -> bool:
        return file == self.name or os.path.realpath(file) == self.real

    def line_start(self, offset: int) -> int:
        return self._starts[bisect_right(self._starts, offset) - 1]

    def span(self, place: Place) -> tuple[int, int]:
        return (
            self._starts[place.line - 1] + place.column - 1,
            self._starts[place.end_line - 1] + place.end_column - 1,
        )

    def position(self, offset: int) -> types.Position:
        line = max(0, bisect_right(self._starts, offset) - 1)
        before = self._mark(line) + self.text[self._starts[line] : offset]
        return types.Position(line, self.codec.client_num_units(before))

    def range(self, start: int, end: int) -> types.Range:
        return types.Range(self.position(start), self.position(end))

    def offset(self, position: types.Position) -> int:
        """A position past the end of its line is that end."""
        if position.line >= len(self._starts):
            return len(self.text)
        at = self._starts[position.line]
        left = position.character - self.codec.client_num_units(self._mark(position.line))
        while left > 0 and at < len(self.text) and self.text[at] not in "\r\n":
            left -= self.codec.client_num_units(self.text[at])
            at += 1
        return at

    def _mark(self, line: int) -> str:
        return BOM * (line == 0 and self.sent.startswith(BOM))


def range_on_disk(place: Place, codec: PositionCodec) -> types.Range:
    """Of a place in a file that is not open."""
    lines = place.source.split("\n")
    start = codec.client_num_units(lines[0][: place.column - 1])
    end = codec.client_num_units(lines[-1][: place.end_column - 1])
    return types.Range(
        types.Position(place.line - 1, start), types.Position(place.end_line - 1, end)
    )
