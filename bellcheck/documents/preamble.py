"""Finds the macros of a file that does not define them: in its root, or in files of macros."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from bellcheck.documents import limits
from bellcheck.documents.files import load
from bellcheck.documents.macros import Definition, Table, define
from bellcheck.documents.model import DocumentError
from bellcheck.documents.outline import definitions, outline, walk
from bellcheck.documents.project import Project, entries, is_skipped_folder, real
from bellcheck.documents.web_macros import configured_macros

_INCLUDED = re.compile(
    r"(?:\{\{< *include|\{include\}|\.\. include::|in[-_]header:(?:\s*-)?|\\input)"
    r"""[ {"']{1,9}([^\s"'{}>]{1,200})"""
)
_SITE_SETTINGS = (
    "conf.py",
    "_config.yml",
    "myst.yml",
    "_quarto.yml",
    "_macros.qmd",
    "index.Rmd",
    "_includes/mathjax.html",
    "javascripts/mathjax.js",
)
_MACRO_FOLDER = re.compile(r"macros?|preambles?|styles?|sty|includes?|common|headers?|latex|tex")


def inherited(file: Path, project: Project) -> tuple[Path, Table]:
    """A LaTeX file's root, and the macros in force where the file starts."""
    own = outline(file)
    named = [path for root in own.inputs("root") if (path := root.locate(file, file, project))]
    if own.has_class or (own.has_body and own.inputs("text") and not named):
        return file, {}
    roots = named or (
        path
        for path in islice(_tex_files(file, project), limits.ROOT_CANDIDATES)
        if path != file and (outline(path).has_class or outline(path).has_body)
    )
    neighbour = named[0] if named else None
    for root in roots:
        table: Table = {}
        for event in walk(root, project):
            if isinstance(event, Definition):
                define(table, [event])
            elif event == real(file):
                return root, table
            elif event.parent == file.parent and outline(event).has_content:
                neighbour = neighbour or root
    if neighbour:  # It inputs the chapters beside this one, which is commented out or new.
        return neighbour, _definitions(neighbour, project)
    return file, unnamed_macros(file, project)


def unnamed_macros(file: Path, project: Project) -> Table:
    """From the files of macros in the nearest folder that has any, where they do not disagree."""
    for folder in project.folders_above(file):
        if not folder.is_relative_to(project.home):
            break
        inner = [f for f in entries(folder) if _MACRO_FOLDER.fullmatch(f.name.strip("_").lower())]
        tables = [
            _definitions(path, project)
            for place in (folder, *inner)
            for path in _files(place, project, (".tex", ".sty"))
            if path != file and (path.suffix == ".sty" or outline(path).only_macros)
        ]
        merged = {name: meaning for table in tables for name, meaning in table.items()}
        if merged:
            return {n: m for n, m in merged.items() if all(t.get(n, m) == m for t in tables)}
    return {}


def _definitions(root: Path, project: Project) -> Table:
    table: Table = {}
    define(table, definitions(root, project))
    return table


def _files(folder: Path, project: Project, suffixes: tuple[str, ...]) -> list[Path]:
    named = (path for path in entries(folder) if path.suffix.lower() in suffixes)
    return [path for path in named if project.holds(path) and os.path.isfile(path)]


def _tex_files(file: Path, project: Project) -> Iterator[Path]:
    """Where a root may be: in a folder above the file, else in one beside those."""
    above = project.folders_above(file)
    for folder in above:
        yield from _files(folder, project, (".tex",))
    for folder in above:
        if folder.is_relative_to(project.home):
            for inner in entries(folder)[: limits.ROOT_CANDIDATES]:
                if inner not in above and project.holds(inner) and not is_skipped_folder(inner):
                    yield from _files(inner, project, (".tex",))


def site_macros(file: Path, text: str, project: Project) -> Table:
    """The macros that a page has from its site's settings, or from a file that it includes."""
    table = unnamed_macros(file, project) if file.suffix.lower() in (".rmd", ".qmd") else {}
    folders = [f for f in project.folders_above(file) if f.is_relative_to(project.home)]
    paths = [project.locate([name], [f]) for f in reversed(folders) for name in _SITE_SETTINGS]
    for named in islice(_INCLUDED.finditer(text), limits.INPUT_DEPTH):
        name = named[1].lstrip("/")  # A site's paths start at its top.
        paths.append(project.locate([name, name + ".tex"], folders))
    for path in dict.fromkeys(paths):
        if path and path != file:
            with suppress(DocumentError):
                is_tex = path.suffix in (".tex", ".sty")
                table |= _definitions(path, project) if is_tex else configured_macros(load(path))
    return table
