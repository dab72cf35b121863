"""Finds the macros of a file that does not define them: in its root, or in files of macros."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path

from bellcheck.documents import limits
from bellcheck.documents.expansion import branch
from bellcheck.documents.files import load
from bellcheck.documents.macros import (
    DEFINER_PATTERN,
    DEFINERS,
    Definition,
    Table,
    define,
    read_definition,
)
from bellcheck.documents.model import DocumentError
from bellcheck.documents.pages import with_plain_line_ends
from bellcheck.documents.project import Project, entries, is_skipped_folder, real
from bellcheck.documents.tokens import Budget, Stream, Unreadable, spell
from bellcheck.documents.web_macros import configured_macros

VERBATIM = r"(?:[vV]erbatim|lstlisting|minted|comment|alltt|filecontents|pycode|tcblisting)\*?"
INPUTS = ("\\input", "\\include", "\\subfile", "\\import", "\\subimport", "\\InputIfFileExists")
PACKAGES = ("\\usepackage", "\\RequirePackage", "\\documentclass", "\\LoadClass")
_EVENT = re.compile(
    rf"%[^\n]*|\\begin\{{(?P<verbatim>{VERBATIM})\}}|\\(?:begin|end)\{{document\}}|{DEFINER_PATTERN}"
    rf"|(?:{'|'.join(map(re.escape, (*INPUTS, *PACKAGES)))}|\\iffalse|\\endinput)(?![a-zA-Z])|\\."
)
_CONTENT = re.compile(r"\$|\\[\[(]|\\(?:begin|chapter|part|(?:sub)*section)\b")
_SENTENCE = re.compile(r"(?<![\w\\])(?:[^\W\d]{1,30},? ){5}|[\u3040-\ud7af]{8}")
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


@dataclass(frozen=True)
class Input:
    """A file that another names. A package is looked for too, but seldom is the author's."""

    name: str
    suffix: str = ".tex"

    @property
    def names(self) -> tuple[str, ...]:
        return (self.name + self.suffix, self.name)[: 2 if self.suffix == ".tex" else 1]


@dataclass(frozen=True)
class Outline:
    """What a file defines and inputs, in order; `has_content` if it says anything else."""

    events: tuple[Definition | Input, ...] = ()
    has_class: bool = False
    has_body: bool = False
    has_content: bool = False

    @property
    def only_macros(self) -> bool:
        inputs = any(isinstance(e, Input) and e.suffix == ".tex" for e in self.events)
        defines = self.has_class or any(isinstance(e, Definition) for e in self.events)
        return not (self.has_body or self.has_content) and (defines or not inputs)


def read_inputs(command: str, stream: Stream) -> list[Input]:
    """What follows a command of INPUTS or PACKAGES."""
    if command in PACKAGES:
        options, names = spell(stream.optional() or []), stream.name()
        if names == "subfiles" and command == "\\documentclass":
            return [Input(options.strip().removesuffix(".tex"), ".tex.root")]
        suffix = ".cls" if command.lower().endswith("class") else ".sty"
        return [Input(name.strip(), suffix) for name in names.split(",")]
    stream.accept("*")
    if command.endswith("import"):
        return [Input(os.path.join(stream.name(), stream.name()))]
    if stream.accept("{"):
        return [Input(spell(stream.until("}")).strip().strip('"'))]
    name = ""  # TeX's own form, without braces.
    while (token := stream.next()) and len(name) < 256 and not (name and token.text.isspace()):
        name += token.text.strip()
    return [Input(name)]


def outline(path: Path) -> Outline:
    try:
        status = path.stat()
        return _outline(path, status.st_mtime_ns, status.st_size)
    except (OSError, DocumentError):
        return Outline(has_content=True)


@lru_cache(maxsize=2 * limits.ROOT_CANDIDATES)
def _outline(path: Path, modified: int, size: int) -> Outline:
    text = with_plain_line_ends(load(path))
    stream = Stream(text, Budget())
    events: list[Definition | Input] = []
    seen: set[str] = set()
    rest: list[str] = []
    position = 0
    while found := _EVENT.search(text, position):
        command = found[0]
        seen.add(command if command[0] != "%" else "")
        rest.append(text[position : found.start()])
        stream.jump(found.end())
        stream.budget.renew()
        try:
            if found["verbatim"]:
                end = text.find(f"\\end{{{found['verbatim']}}}", found.end())
                stream.jump(len(text) if end < 0 else end)
            elif command in DEFINERS:
                events += read_definition(command, stream)
            elif command in INPUTS or command in PACKAGES:
                events += read_inputs(command, stream)
            elif command == "\\iffalse":
                branch(stream, False)
            elif command in ("\\end{document}", "\\endinput"):
                stream.jump(len(text))
            elif command[0] != "%":
                rest.append(command)
        except Unreadable:
            stream.jump(found.end())
        position = max(found.end(), stream.pending[-1].start if stream.pending else stream.position)
    remainder = "".join(rest) + text[position:]
    subfile = any(isinstance(e, Input) and e.suffix == ".tex.root" for e in events)
    return Outline(
        tuple(events),
        has_class="\\documentclass" in seen and not subfile,
        has_body="\\begin{document}" in seen,
        has_content=bool(_CONTENT.search(remainder) or _SENTENCE.search(remainder)),
    )


def walk(root: Path, project: Project) -> Iterator[Definition | Path]:
    """The definitions of a root and the files that it inputs, in the order TeX meets them."""
    seen = {root}

    def visit(file: Path, depth: int) -> Iterator[Definition | Path]:
        for event in outline(file).events:
            if isinstance(event, Definition):
                yield event
            elif depth < limits.INPUT_DEPTH:
                path = project.locate(event.names, search_path(root, file, project))
                if path and path not in seen:
                    seen.add(path)
                    yield path
                    yield from visit(path, depth + 1)

    return visit(root, 0)


def search_path(root: Path, file: Path, project: Project) -> list[Path]:
    """TeX looks from where it is run: beside the root, which for a chapter is somewhere above."""
    folders = [root.parent, file.parent]
    return folders + [f for f in project.folders_above(root) if f.is_relative_to(project.home)]


def inherited(file: Path, project: Project) -> tuple[Path, Table]:
    """A LaTeX file's root, and the macros in force where the file starts."""
    if outline(file).has_class:
        return file, {}
    roots = [
        path
        for path in islice(_tex_files(file, project), limits.ROOT_CANDIDATES)
        if path != file and (outline(path).has_class or outline(path).has_body)
    ]
    neighbour = None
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
            if path != file and outline(path).only_macros
        ]
        merged = {name: meaning for table in tables for name, meaning in table.items()}
        if merged:
            return {n: m for n, m in merged.items() if all(t.get(n, m) == m for t in tables)}
    return {}


def _definitions(root: Path, project: Project) -> Table:
    table: Table = {}
    define(table, (event for event in walk(root, project) if isinstance(event, Definition)))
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


def site_macros(file: Path, project: Project) -> Table:
    """The macros that a site or book gives to all its pages, from its settings or a preamble."""
    table = unnamed_macros(file, project)
    folders = [f for f in project.folders_above(file) if f.is_relative_to(project.home)]
    for folder in reversed(folders):
        for name in _SITE_SETTINGS:
            if (path := project.locate([name], [folder])) and path != file:
                with suppress(DocumentError):
                    table.update(configured_macros(load(path)))
    return table
