"""Slides: their titles, and the overlays that print one slide several times."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeAlias

from bellcheck.documents.pdf.blocks import Part
from bellcheck.documents.pdf.boxes import Box
from bellcheck.documents.pdf.rows import Row

Marks: TypeAlias = list[tuple[str, float]]  # Each glyph, with its size.


def title_of(rows: list[Row], height: float, size: float) -> list[Row]:
    """The largest type near the top, if it is larger than the text."""
    high = [row for row in rows if row.line.axis < 0.2 * height and row.words]
    largest = max((row.size for row in high), default=0)
    return [row for row in high if row.size == largest > 1.05 * size]


def without_overlays(pages: list[list[Part]]) -> list[Part]:
    """Of a slide's overlays, keep the last, and what no later one shows again, whole or grown."""
    slides: list[list[list[tuple[Part, Marks]]]] = []
    for before, page in zip([[], *pages], pages, strict=False):
        marked = [(part, _marks(part)) for part in page]
        if slides and _title(before) == _title(page) and _is_overlay(slides[-1][-1], marked):
            slides[-1].append(marked)
        else:
            slides.append([marked])
    found: list[Part] = []
    for overlays in slides:
        shown: list[Marks] = []
        # The last comes first: it has the words that the others' formulas stand under.
        for overlay in reversed(overlays):
            new = [each for each in overlay if not any(_grows(each[1], m) for m in shown)]
            found += [part for part, _ in new]
            shown += [marks for _, marks in new]
    return found


def _is_overlay(before: list[tuple[Part, Marks]], page: list[tuple[Part, Marks]]) -> bool:
    """Slides in a row may share a title, and nothing else."""
    body = [marks for part, marks in before if part.kind != "heading"]
    return not body or any(_grows(marks, other) for marks in body for _, other in page)


def _title(page: list[Part]) -> str:
    return next((part.rows[0].text for part in page if part.kind == "heading"), "")


def _marks(part: Part) -> Marks:
    def leaves(boxes: list[Box]) -> Iterator[tuple[str, float]]:
        for box in boxes:
            yield box.text, 0 if box.centred else round(box.size)
            for each in box.parts:
                yield from leaves(each)

    return [mark for row in part.rows for mark in leaves(row.line.boxes)]


def _grows(part: Marks, whole: Marks) -> bool:
    rest = iter(whole)
    return all(mark in rest for mark in part)
