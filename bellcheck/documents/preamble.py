"""Finds the macros of a file that does not define them: in its root, or in files of macros."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path

from bellcheck.documents import limits
from bellcheck.documents.files import load
from bellcheck.documents.inputs import importing
from bellcheck.documents.macros import Table
from bellcheck.documents.outline import Outline, outline
from bellcheck.documents.project import Project, entries, is_skipped_folder, real
from bellcheck.documents.roots import read_package, read_root
from bellcheck.documents.runs import shared, sharing

_MACRO_FOLDER = re.compile(r"macros?|preambles?|styles?|sty|includes?|common|headers?|latex|tex")


@sharing()
def inherited(file: Path, project: Project) -> tuple[Path, Table]:
    """A LaTeX file's root, and the macros in force where the file starts."""
    own = outline(file)
    if not (root := root_of(file, project)):
        return file, {} if _is_root(own) else unnamed_macros(file, project)
    read = read_root(root, project)
    if chapter := read.chapters.get(real(file)):
        return root, dict(chapter.table)
    # A subfile that is typeset on its own looks for its inputs beside itself first.
    return root, read.table | (importing(read.table, f"{file.parent}/") if own.root else {})


def _is_root(own: Outline) -> bool:
    return own.has_class or (own.has_body and own.has_inputs and not own.root)


def root_of(file: Path, project: Project) -> Path | None:
    """The root that a chapter names or that inputs it, or else that inputs those beside it."""
    own = outline(file)
    if _is_root(own):
        return None
    if own.root and (named := own.root.locate(file, file, project)):
        return named
    neighbour, target = None, real(file)
    for root in _roots(file, project):
        read = read_root(root, project)
        if target in read.chapters:
            return root
        beside = (path for path in read.chapters if path.parent == file.parent)
        if not neighbour and (_names(root, file) or any(outline(p).has_content for p in beside)):
            neighbour = root  # This chapter is switched off there, or new.
    return neighbour


def _names(root: Path, file: Path) -> bool:
    """Whether the root's source has the file's path as an argument, read or not."""
    path = Path(os.path.relpath(file.with_suffix(""), root.parent)).as_posix()
    return re.search(rf"\{{(\./)?{re.escape(path)}(\.tex)?\}}", load(root)) is not None


def _roots(file: Path, project: Project) -> list[Path]:
    """Those that input any text, in a folder above the file or else in one beside those."""

    def find() -> tuple[list[Path], list[Path]]:
        folders: list[Path] = []
        paths = islice(_tex_files(file, project, folders), limits.ROOT_CANDIDATES)
        outlines = {path: outline(path) for path in paths}
        roots = [p for p, o in outlines.items() if o.has_inputs and (o.has_class or o.has_body)]
        # A subfile has a body too, but the root that inputs it knows more.
        return sorted(roots, key=lambda root: bool(outlines[root].root)), folders

    return [root for root in shared(("roots", file.parent, project), find) if root != file]


def _tex_files(file: Path, project: Project, searched: list[Path]) -> Iterator[Path]:
    above = project.folders_above(file)
    beside = (
        inner
        for folder in above
        if folder.is_relative_to(project.home)
        for inner in entries(folder)[: limits.ROOT_CANDIDATES]
        if inner not in above and os.path.isdir(inner)
        if project.holds(inner) and not is_skipped_folder(inner)
    )
    for folder in chain(above, beside):
        searched.append(folder)
        yield from _files(folder, project, (".tex",))


def unnamed_macros(file: Path, project: Project) -> Table:
    """From the files of macros in the nearest folder that has any, where they do not disagree."""
    for folder in project.folders_above(file):
        if not folder.is_relative_to(project.home):
            break
        found = shared(("macros", folder, project), partial(_files_of_macros, folder, project))
        tables = [table for path, table in found.items() if path != file]
        merged = {name: meaning for table in tables for name, meaning in table.items()}
        if merged:
            return {n: m for n, m in merged.items() if all(t.get(n, m) == m for t in tables)}
    return {}


def _files_of_macros(folder: Path, project: Project) -> tuple[dict[Path, Table], list[Path]]:
    inner = [f for f in entries(folder) if _MACRO_FOLDER.fullmatch(f.name.strip("_").lower())]
    tables = {
        path: read_package(path, project)
        for place in (folder, *inner)
        for path in _files(place, project, (".tex", ".sty"))
        if path.suffix == ".sty" or outline(path).only_macros
    }
    return tables, [folder, *inner, *tables]


def _files(folder: Path, project: Project, suffixes: tuple[str, ...]) -> list[Path]:
    named = (path for path in entries(folder) if path.suffix.lower() in suffixes)
    return [path for path in named if project.holds(path) and os.path.isfile(path)]
