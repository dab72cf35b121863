"""Runs the stages over a whole file."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

from bellcheck.documents.model import Document, DocumentError
from bellcheck.documents.pdf import margins, slides
from bellcheck.documents.pdf.blocks import Measures, Part, parts_of
from bellcheck.documents.pdf.file import Refused, broken, opened
from bellcheck.documents.pdf.glyphs import Extractor, Sheet
from bellcheck.documents.pdf.inline import footnote_mark
from bellcheck.documents.pdf.rows import Row, rows_of
from bellcheck.documents.pdf.transcript import Transcript

_CONVERT = "give its LaTeX source, or convert it to Markdown, for example with Marker or Mathpix"


@dataclass
class _Pages:
    rows: list[list[Row]] = field(default_factory=list)
    heights: list[float] = field(default_factory=list)
    landscape: int = 0
    scans: list[int] = field(default_factory=list)


def read_pdf(data: bytes, file: str) -> Document:
    try:
        pages = _pages(data)
    except Refused as refusal:
        raise DocumentError(f"{file}: {refusal}", past_limit=refusal.past_limit) from refusal
    return Document(file, _transcribed(pages).items(file), "pdf")


def _pages(data: bytes) -> _Pages:
    pages = _Pages()
    sheets = _Sheets(data)
    while sheet := sheets.next():
        pages.rows.append(rows_of(sheet))
        pages.heights.append(sheet.height)
        pages.landscape += sheet.width > sheet.height
        pages.scans += [sheet.number] * sheet.is_scan
    if not any(pages.rows):
        raise Refused(f"this PDF has no text, only scans or drawings; {_CONVERT}")
    if not sheets.extractor.is_of_tex():
        raise Refused(
            f"this PDF was not made by TeX, so its formulas cannot be rebuilt; {_CONVERT}"
        )
    return pages


class _Sheets:
    """The library fails on a damaged file in many ways, and each means the same to the user."""

    def __init__(self, data: bytes) -> None:
        try:
            self.extractor = Extractor(opened(data))
        except Refused:
            raise
        except Exception as error:
            raise broken("its structure cannot be read") from error
        self._sheets = self.extractor.sheets()

    def next(self) -> Sheet | None:
        try:
            return next(self._sheets, None)
        except Refused:
            raise
        except Exception as error:
            raise broken("a page cannot be read") from error


def _transcribed(pages: _Pages) -> Transcript:
    everything = [row for rows in pages.rows for row in rows]
    measures = Measures.of(everything)
    is_slides = pages.landscape > len(pages.rows) / 2
    kept = margins.without_running_heads(pages.rows, pages.heights[0] if is_slides else 0)
    footnotes = [row for rows in kept for row in margins.footnotes_of(rows, measures.size)]
    marks = {(row.page, mark) for row in footnotes if (mark := footnote_mark(row.atoms[0]))}
    transcript = Transcript(
        measures.size, _shares_italic(everything), _compounds(everything), marks
    )
    aside = set(footnotes)
    kept = [[row for row in rows if row not in aside] for rows in kept]
    if is_slides:
        parts = slides.without_overlays(
            [
                parts_of(rows, measures, set(slides.title_of(rows, height, measures.size)))
                for rows, height in zip(kept, pages.heights, strict=True)
            ]
        )
    else:
        parts = _without_title(parts_of([row for rows in kept for row in rows], measures, set()))
    for part in parts:
        # A footnote waits for the end of the paragraph, or the theorem, that its page ends in.
        if (part.starts_paragraph and not transcript.is_in_block) or part.kind == "heading":
            if due := [row for row in footnotes if row.page < part.rows[0].page]:
                transcript.aside(due)
                footnotes = footnotes[len(due) :]
        transcript.add(part)
    if footnotes:
        transcript.aside(footnotes)
    for page in pages.scans:
        transcript.unread(page, f"page {page} is a picture, and was not read")
    return transcript


def _without_title(parts: list[Part]) -> list[Part]:
    """A paper's title is no section that holds all the others."""
    headings = [part for part in parts if part.kind == "heading"]
    if headings and all(part.level > headings[0].level for part in headings[1:]):
        headings[0].level = max(part.level for part in headings)
    return parts


def _shares_italic(rows: list[Row]) -> bool:
    """Whether variables are set in the italic of the text, as with Times and Palatino."""
    scripted = Counter(
        atom.box.math
        for row in rows
        for atom in row.atoms
        if atom.box.kind == "letter" and atom.box.style == "italic"
        if len(atom.box.text) == 1 and atom.box.text.isascii()
    )
    return scripted[False] > scripted[True]


def _compounds(rows: list[Row]) -> set[str]:
    return {
        f"{row.atoms[at - 1].word}-{row.atoms[at + 1].word}".lower()
        for row in rows
        for at, atom in enumerate(row.atoms[:-1])
        if at and atom.box.text == "-"
    }
