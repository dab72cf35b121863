"""The files that a LaTeX file names, and which of them may be read."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from bellcheck.documents import limits
from bellcheck.documents.files import load
from bellcheck.documents.interpreter import Interpreter
from bellcheck.documents.macros import Macro, Table
from bellcheck.documents.model import DocumentError, Source
from bellcheck.documents.options import listed
from bellcheck.documents.pages import Page
from bellcheck.documents.project import Project, located, real
from bellcheck.documents.tokens import Stream, spell

_IMPORTS = ("\\import", "\\inputfrom", "\\includefrom")
_SUBIMPORTS = ("\\subimport", "\\subinputfrom", "\\subincludefrom")
SUBFILES = ("\\subfile", "\\subfileinclude")
TEXT_INPUTS = ("\\input", "\\include", "\\InputIfFileExists", *_IMPORTS, *_SUBIMPORTS, *SUBFILES)
_PACKAGES = ("\\usepackage", "\\RequirePackage", "\\RequirePackageWithOptions")
_CLASSES = ("\\documentclass", "\\LoadClass", "\\LoadClassWithOptions")
INPUTS = (*TEXT_INPUTS, *_PACKAGES, *_CLASSES, "\\loadglsentries")
# As in LaTeX, macros say where to look: the folder of the latest import, and a list in braces.
IMPORT_PATH, INPUT_PATH = "\\import@path", "\\input@path"
_SUFFIXES = {"text": (".tex", ""), "root": (".tex", ""), "package": (".sty",), "class": (".cls",)}
# Small files count as this long, or a few that each input the next twice would never end.
_LEAST_CHARACTERS = 4096


@dataclass(frozen=True)
class Input:
    """A "root" is the main file that a subfile names. A package is seldom the author's own.

    `imported` is the folder that an import names. `search` are the folders to try, from the root's.
    """

    name: str
    role: Literal["text", "root", "package", "class"] = "text"
    options: tuple[str, ...] = ()
    imported: str | None = None
    search: tuple[str, ...] = ("",)

    @property
    def file(self) -> str:
        return os.path.basename(self.name) + _SUFFIXES[self.role][0]

    def locate(self, root: Path, file: Path, project: Project) -> Path | None:
        """Failing `search`, TeX may have been run elsewhere: beside the file, or above the root."""
        above = [f for f in project.folders_above(root) if f.is_relative_to(project.home)]
        names = [self.name + suffix for suffix in _SUFFIXES[self.role]]
        searched = (root.parent / folder for folder in self.search if "\0" not in folder)
        return project.locate(names, dict.fromkeys([*searched, file.parent, *above]))


def read_inputs(command: str, stream: Stream, tex: Interpreter) -> list[Input]:
    """What follows a command of INPUTS."""
    search = search_path(tex.table)
    if command in _PACKAGES or command in _CLASSES:
        given = tex.fully_expanded(stream.optional() or [], stream)
        options, names = listed(spell(given)), listed(tex.text(stream))
        if names == ("subfiles",) and command in _CLASSES:
            return [Input("".join(options[-1:]), "root")]
        role: Literal["package", "class"] = "package" if command in _PACKAGES else "class"
        return [Input(name, role, options, search=search) for name in names]
    stream.accept("*")
    if command in (*_IMPORTS, *_SUBIMPORTS, *SUBFILES):
        first = _file_name(stream, tex)
        folder, name = (
            os.path.split(first) if command in SUBFILES else (first, _file_name(stream, tex))
        )
        outer = "" if command in _IMPORTS else _text_of(tex.table, IMPORT_PATH)
        folder = os.path.join(outer, folder, "")
        search = (folder, *_input_path(tex.table), "")
        return [Input(os.path.join(folder, name), imported=folder, search=search)]
    if command == "\\loadglsentries":
        stream.optional()
    stream.skip_spaces()
    if command != "\\input" or stream.peek() == "{":
        return [Input(_file_name(stream, tex), search=search)]
    name = ""  # TeX's own form, which has no braces and no search path.
    while len(name) < 256 and (token := tex.expanded(stream)):
        if token.text.isspace() or token.text[0] in "\\}":
            stream.push([token])
            break
        name += token.text
    return [Input(name.strip('"'), search=("", *search))]


def _file_name(stream: Stream, tex: Interpreter) -> str:
    return tex.text(stream).strip('"')


def _text_of(table: Table, name: str) -> str:
    macro = table.get(name)
    return "".join(macro.body) if isinstance(macro, Macro) else ""


def _input_path(table: Table) -> list[str]:
    return re.findall(r"\{([^{}]*)\}", _text_of(table, INPUT_PATH))


def search_path(table: Table) -> tuple[str, ...]:
    """The root's folder comes first, except inside an import."""
    folders = _input_path(table)
    return (*folders, "") if IMPORT_PATH in table else ("", *folders)


def importing(table: Table, folder: str) -> Table:
    """The two macros as they are while a file is imported from this folder."""
    folders = f"{{{folder}}}{_text_of(table, INPUT_PATH)}"
    return {IMPORT_PATH: Macro(tuple(folder)), INPUT_PATH: Macro(tuple(folders))}


@dataclass
class Chapter:
    """A file as its root reads it: the meanings at its start. `files` has it and its inputs."""

    table: Table
    text: str
    files: set[Path] = field(default_factory=set)


@dataclass
class OpenFiles:
    """The files of one document. `reading` goes from the file given to the innermost input.

    If `chapters` is given, it records each file whose text is read.
    """

    project: Project
    root: Path
    given: str
    reading: list[Path]
    chapters: dict[Path, Chapter] | None = None
    _characters: int = 0
    _pages: dict[Path, Page] = field(default_factory=dict)

    @property
    def paths(self) -> list[Path]:
        """Every file that was input, the author's packages too."""
        return list(self._pages)

    def locate(self, named: Input) -> Path | None:
        return named.locate(self.root, self.reading[-1], self.project)

    def is_inside(self, named: Input) -> bool:
        return "\0" in named.name or self.project.holds(self.root.parent / named.name)

    def enter(self, named: Input) -> Page:
        path = self.locate(named)
        if not path:
            cause = (
                "no such file" if self.is_inside(named) else "it is outside the project's folder"
            )
            raise DocumentError(f"{named.name}: {cause}")
        if path in self.reading:
            raise DocumentError(f"{named.name}: it inputs itself")
        if len(self.reading) > limits.INPUT_DEPTH:
            raise DocumentError(
                f"{named.name}: past the limit of {limits.INPUT_DEPTH} nested files"
            )
        if self._characters > limits.DOCUMENT_CHARACTERS:
            raise DocumentError(f"{named.name}: the document is past the limit on its total size")
        if path not in self._pages:
            name = spelled(path, self.given)
            self._pages[path] = Page(Source(name, load(name)))
        self._characters += max(len(self._pages[path].text), _LEAST_CHARACTERS)
        self.reading.append(path)
        return self._pages[path]

    def record(self, page: Page, table: Table) -> None:
        """Note the file that was just entered."""
        if self.chapters is None:
            return
        path = self.reading[-1]
        if path not in self.chapters:
            self.chapters[path] = Chapter(dict(table), page.source.text)
        for outer in filter(None, map(self.chapters.get, self.reading)):
            outer.files.add(path)

    def leave(self) -> None:
        self.reading.pop()


def spelled(path: Path, given: str) -> str:
    """From the same folder as the name that the user gave."""
    relative = os.path.relpath(path, located(given).parent)
    name = os.path.join(os.path.dirname(given), relative)
    return os.path.normpath(name) if real(os.path.normpath(name)) == real(path) else name
