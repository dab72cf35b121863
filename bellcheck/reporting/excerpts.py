"""The source lines of a place, cut down to what fits on a screen."""

from __future__ import annotations

import re
from dataclasses import dataclass

from bellcheck.findings import Place
from bellcheck.reporting.escaping import visible

WIDTH = 100
_MOST_LINES = 6


@dataclass(frozen=True)
class Line:
    """`marked` is the part inside the place. A line with no `number` stands for omitted ones."""

    number: str
    before: str
    marked: str = ""
    after: str = ""


def excerpt(place: Place) -> list[Line]:
    lines = []
    texts = re.split(r"\r\n|\r|\n", place.source)
    for number, text in zip(range(place.line, place.end_line + 1), texts, strict=False):
        start = place.column - 1 if number == place.line else len(text) - len(text.lstrip())
        end = place.end_column - 1 if number == place.end_line else len(text)
        pieces = (text[:start], text[start:end], text[max(start, end) :])
        shown = "" if place.page else str(number)  # The reader of a PDF sees no such line.
        lines.append(Line(shown, *_window(*(visible(p.replace("\t", "    ")) for p in pieces))))
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES - 2 : -1] = [Line("", "…")]
    return lines


def shortened(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def _window(before: str, marked: str, after: str) -> tuple[str, str, str]:
    if len(marked) > WIDTH:
        marked = f"{marked[: WIDTH // 2]} … {marked[-WIDTH // 4 :]}"
    room = max(WIDTH - len(marked), 30)
    left = min(len(before), max(room - len(after), room * 2 // 3))
    if left < len(before):
        before = "…" + before[len(before) - left + 1 :]
    return before, marked, shortened(after, room - left)
