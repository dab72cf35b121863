"""Reads a root for what its chapters need of it, or a file of macros for its definitions."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from bellcheck.documents.collector import Collector
from bellcheck.documents.files import load
from bellcheck.documents.inputs import Chapter, OpenFiles
from bellcheck.documents.latex import LatexScanner
from bellcheck.documents.macros import Table
from bellcheck.documents.model import Comment, DocumentError, Source
from bellcheck.documents.names import ALL_KNOWN
from bellcheck.documents.pages import Page
from bellcheck.documents.project import Project, real
from bellcheck.documents.runs import shared


@dataclass(frozen=True, eq=False)
class Root:
    """`table` has the meanings at its end, and `comments` those of its preamble."""

    table: Table
    chapters: dict[Path, Chapter]
    comments: tuple[Comment, ...]


def read_root(root: Path, project: Project) -> Root:
    """One that cannot be read to its end gives what came before."""

    def find() -> tuple[Root, list[Path]]:
        out, chapters = Collector(), dict[Path, Chapter]()
        files = OpenFiles(project, root, str(root), [real(root)], chapters)
        preamble = _scan(root, out, files, package=False)
        comments = tuple(item for item in out.items[:preamble] if isinstance(item, Comment))
        paths = [root, *files.paths]
        return Root(out.table, chapters, comments), [*paths, *{path.parent for path in paths}]

    return shared(("root", root, project), find)


def read_package(file: Path, project: Project) -> Table:
    out = Collector()
    _scan(file, out, OpenFiles(project, file, str(file), [real(file)]), package=True)
    out.table.pop(ALL_KNOWN, None)  # The document that uses it may load more.
    return out.table


def _scan(file: Path, out: Collector, files: OpenFiles, *, package: bool) -> int:
    """Say how many items the preamble has."""
    with suppress(DocumentError):
        scanner = LatexScanner(Page(Source(str(file), load(file))), out, files, package=package)
        scanner.scan()
        return scanner.job.preamble_items
    return 0
