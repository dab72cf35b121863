"""Takes out what a page break puts into the text: running heads, page numbers and footnotes."""

from __future__ import annotations

import re
from collections import Counter

from bellcheck.documents.pdf import symbols
from bellcheck.documents.pdf.inline import footnote_mark
from bellcheck.documents.pdf.rows import Row

_PAGE_NUMBER = re.compile(r"(?:Page )?[-– ]*(?:\d+|[ivxl]+)[-– ]*(?:(?:/|of) ?\d+)?")


def without_running_heads(pages: list[list[Row]], slide_height: float) -> list[list[Row]]:
    """A head or foot stands apart, and is a number or stands at a height where one recurs.

    On slides, whose overlays repeat everything, it is also at the very edge.
    """
    edges = [
        [
            row
            for row in _edges(rows)
            if not 0.07 * slide_height < row.line.axis < 0.93 * slide_height
        ]
        for rows in pages
    ]
    at_edge = Counter(round(row.line.axis) for rows in edges for row in rows)
    in_all = Counter(round(row.line.axis) for rows in pages for row in rows)
    # The text's own first line stands apart now and then, too.
    margins = {height for height, count in at_edge.items() if count > 0.8 * in_all[height]}
    seen = Counter(key for rows in edges for key in set(map(_key, rows)))
    heights = Counter[int]()
    for (height, _), count in seen.items():
        heights[height] += count if count > 1 else 0
    dropped = {
        row
        for rows in edges
        for row in rows
        if _PAGE_NUMBER.fullmatch(row.text)
        or (
            _key(row)[0] in margins
            and (seen[_key(row)] > 1 or heights[_key(row)[0]] > len(pages) / 2)
        )
    }
    return [[row for row in rows if row not in dropped] for rows in pages]


def _key(row: Row) -> tuple[int, str]:
    return round(row.line.axis), re.sub(r"[\d\s]", "", row.text)


def _edges(rows: list[Row]) -> list[Row]:
    """The highest rows and the lowest, if space parts them from the rest."""
    ordered = sorted(rows, key=lambda row: row.line.axis)
    found = []
    for side in (ordered, ordered[::-1]):
        level = [row for row in side if abs(row.line.axis - side[0].line.axis) < 2]
        rest = side[len(level) :]
        if not rest or abs(rest[0].line.axis - side[0].line.axis) > 1.7 * rest[0].size:
            largest = max((row.size for row in rest), default=0) if side is ordered else 99
            if not (rest and _leads_to_display(level, rest[0])):
                found += [row for row in level if _is_plain(row) and row.size <= largest + 0.1]
    return found


def _leads_to_display(level: list[Row], nearest: Row) -> bool:
    """A display sets a line of the text apart, as a margin does. A head looks different."""
    return (nearest.has_math and len(nearest.words) < 2) and all(
        abs(row.size - nearest.size) < 0.1
        and not (row.text.isupper() or re.search(r"\d", row.text))
        and all(word.box.style == "upright" for word in row.words)
        for row in level
    )


def _is_plain(row: Row) -> bool:
    relates = any(atom.sign in symbols.RELATIONS and atom.sign != ":" for atom in row.atoms)
    return not (row.tag or relates or (row.has_math and len(row.words) < 2))


def footnotes_of(rows: list[Row], size: float) -> list[Row]:
    """Small rows from one that opens with a mark to the foot of its column."""
    found: list[Row] = []
    for at, row in enumerate(rows):
        if not row.atoms or row.size > 0.95 * size:
            continue
        first = row.atoms[0]
        is_marked = (
            first.sign in symbols.RAISED.values() if first.box.text else footnote_mark(first)
        )
        goes_on = found and found[-1] is rows[at - 1] and row.line.axis > found[-1].line.axis
        if is_marked or goes_on:
            found.append(row)
    return found
