"""Formats that are not read. As plain text, their formulas would be lost or misread."""

from __future__ import annotations

import re
from pathlib import Path

from bellcheck.documents import limits

MARKUP = {
    ".typ": "Typst",
    ".org": "Org",
    ".adoc": "AsciiDoc",
    ".asciidoc": "AsciiDoc",
    ".lyx": "LyX",
    ".tm": "TeXmacs",
    ".mediawiki": "MediaWiki",
    ".wiki": "MediaWiki",
    ".textile": "Textile",
}
OFFICE = (".doc", ".docx", ".odt", ".rtf", ".pages", ".ppt", ".pptx", ".odp")

_WORD = "convert it to Markdown, for example with `pandoc -o notes.md notes.docx`"
_PDF = "this is a PDF; give it a name that ends in .pdf"
# What opens a formula in any of MARKUP.
_FORMULA = re.compile(
    rb"\$|\\[(\[]|\\begin|\b(?:stem|latexmath|asciimath)[:\]]|<\\?(?:math|equation|eqnarray)"
)


def refusal(path: str | Path, data: bytes) -> str | None:
    """The file's format and what to do about it, if that format is not read."""
    suffix = Path(path).suffix.lower()
    if suffix != ".pdf" and data.startswith(b"%PDF-"):
        return _PDF
    if suffix in OFFICE or data.startswith(b"{\\rtf"):
        return f"this is a word processor's or a slide program's file; {_WORD}"
    if suffix in MARKUP:
        return f"{MARKUP[suffix]} is not supported; convert or export it to Markdown or LaTeX"
    return None


def may_hold_formulas(markup: str) -> bool:
    try:
        with open(markup, "rb") as file:
            data = file.read(limits.FILE_BYTES + 1)
    except OSError:
        return True
    return len(data) > limits.FILE_BYTES or bool(_FORMULA.search(data))
