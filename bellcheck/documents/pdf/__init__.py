"""A PDF that TeX made -> a document, with its formulas rebuilt as LaTeX from their glyphs.

The stages: `glyphs` reads a page, knowing its `fonts`. `composites` joins the glyphs of one sign
or word, and `stacks` those of a fraction, limit or accent. `lines` and `atoms` find lines, scripts
and tables, which `rows` puts together. `margins`, `blocks` and `slides` make headings, paragraphs
and displays of the rows. `inline`, `displays` and `spelling` write their formulas as LaTeX, and
`transcript` writes the document's items.
"""

from pathlib import Path

from bellcheck.documents.pdf import limits

__all__ = ["is_pdf", "limits"]


def is_pdf(path: str | Path) -> bool:
    return Path(path).suffix.lower() == ".pdf"
