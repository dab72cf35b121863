"""From a file or a text to a document."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from bellcheck.documents import archives, limits, notebook
from bellcheck.documents.archive_roots import Contents, contents
from bellcheck.documents.collector import Collector
from bellcheck.documents.docstrings import scan_docstrings
from bellcheck.documents.files import archive_of, load, mounted, read_bytes, substituted
from bellcheck.documents.inputs import OpenFiles
from bellcheck.documents.latex import LatexScanner
from bellcheck.documents.markdown import MarkdownScanner
from bellcheck.documents.model import Document, DocumentError, Heading, Item, Prose, Source
from bellcheck.documents.pages import BOM, Page
from bellcheck.documents.pdf import is_pdf
from bellcheck.documents.plain_text import TextScanner
from bellcheck.documents.preamble import inherited
from bellcheck.documents.project import located, project_of, real
from bellcheck.documents.rst import RstScanner
from bellcheck.documents.sites import site_macros

FORMATS = {
    **dict.fromkeys((".md", ".markdown", ".mdx", ".myst", ".qmd", ".rmd"), "markdown"),
    **dict.fromkeys((".tex", ".latex", ".ltx"), "latex"),
    ".rst": "rst",
    **dict.fromkeys((".py", ".pyi"), "python"),
    ".ipynb": "notebook",
    ".txt": "text",
}
# Code pages have their letters from 0xC0 up. Which letters does not matter: the word is unknown.
_BYTES_AS_LETTERS = {0xDC00 + byte: byte for byte in range(0xC0, 0x100)}


@contextmanager
def opened(path: str) -> Iterator[Contents]:
    """The documents that a file holds: itself, or an archive's roots.

    Within this block they can be read again and again, though the file be a pipe.
    """
    data = read_bytes(path)
    with substituted({path: data}):
        if archives.is_archive(data) and not archive_of(real(path)):
            with mounted(path, files := archives.unpack(path, data)):
                yield contents(path, files, FORMATS)
        elif path.lower().endswith(archives.SUFFIXES):
            raise DocumentError(f"{path}: despite its name, this is no zip, tar or gzip file")
        else:
            yield Contents([path], [])


def read(path: str | Path, *, root: Path | None = None) -> Document:
    """Read a file in the format that its suffix names, or as plain text; or an archive's main root.

    Inputs and macros are looked for only under `root`, by default the project's folder.
    """
    with opened(str(path)) as held:
        return _read(held.roots[0], root)


def _read(path: str, root: Path | None) -> Document:
    if is_pdf(path):
        from bellcheck.documents.pdf.reading import read_pdf  # Its libraries load slowly.

        return read_pdf(read_bytes(path), path)
    file, text = str(path), load(path)
    format = FORMATS.get(Path(path).suffix.lower(), "text")
    absolute = located(path)
    project = project_of(absolute, root)
    if format != "latex":
        table = {} if format == "text" else site_macros(absolute, text, project)
        return _scan(text, file, format, Collector(table))
    main, table = inherited(absolute, project)
    return _scan(text, file, format, Collector(table), OpenFiles(project, main, file, [real(path)]))


def read_text(text: str, *, file: str = "<text>", format: str = "markdown") -> Document:
    """Read text as "markdown", "text", "latex", "rst", "notebook" or "python". It opens no file."""
    if format not in FORMATS.values():
        known = ", ".join(sorted(set(FORMATS.values())))
        raise ValueError(f"unknown format {format!r}; choose one of {known}")
    limit = limits.NOTEBOOK_BYTES if format == "notebook" else limits.FILE_BYTES
    if len(text) > limit:
        message = f"{file}: larger than the limit of {limit // 2**20} MiB; split it"
        raise DocumentError(message, past_limit=True)
    return _scan(text.removeprefix(BOM), file, format, Collector())


def _scan(
    text: str, file: str, format: str, out: Collector, inputs: OpenFiles | None = None
) -> Document:
    match format:
        case "latex":
            LatexScanner(Page(Source(file, text)), out, inputs).scan()
        case "markdown":
            MarkdownScanner(Page(Source(file, text)), out).read()
        case "rst":
            RstScanner(Page(Source(file, text)), out).scan()
        case "python":
            format = scan_docstrings(Source(file, text), out)
        case "text":
            TextScanner(Page(Source(file, text)), out).scan()
        case _:
            for kind, source in notebook.cells(text, file):
                if kind == "markdown":
                    MarkdownScanner(Page(source), out).read()
                elif kind == "rst":
                    RstScanner(Page(source), out).scan()
                elif kind == "code" and (
                    magic := re.match(r"\s*%%(latex|markdown)\b", source.text)
                ):
                    MarkdownScanner(Page(source), out).scan(magic.end())
                out.prose("\n\n")
    return Document(file, tuple(map(_with_whole_words, out.finish())), format)


def _with_whole_words(item: Item) -> Item:
    """Bytes that are not UTF-8 would cut words up, and hide that their language is not read."""
    if isinstance(item, Prose | Heading) and not item.text.isascii():
        return replace(item, text=item.text.translate(_BYTES_AS_LETTERS))
    return item
