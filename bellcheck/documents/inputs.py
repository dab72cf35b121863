"""The files that a LaTeX file names, and which of them may be read."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from bellcheck.documents import limits
from bellcheck.documents.files import load
from bellcheck.documents.model import DocumentError, Source
from bellcheck.documents.pages import Page
from bellcheck.documents.project import Project, located, real
from bellcheck.documents.tokens import Stream, spell

INPUTS = (
    *("\\input", "\\include", "\\subfile", "\\import", "\\subimport", "\\InputIfFileExists"),
    *("\\usepackage", "\\RequirePackage", "\\documentclass", "\\LoadClass"),
)
_SUFFIXES = {"text": (".tex", ""), "root": (".tex", ""), "package": (".sty",), "class": (".cls",)}
# Small files count as this long, or a few that each input the next twice would never end.
_LEAST_CHARACTERS = 4096


@dataclass(frozen=True)
class Input:
    """A "root" is the main file that a subfile names. A package is seldom the author's own."""

    name: str
    role: Literal["text", "root", "package", "class"] = "text"

    def locate(self, root: Path, file: Path, project: Project) -> Path | None:
        """TeX looks from where it is run: beside the root, which for a chapter is above it."""
        above = [f for f in project.folders_above(root) if f.is_relative_to(project.home)]
        names = [self.name + suffix for suffix in _SUFFIXES[self.role]]
        return project.locate(names, dict.fromkeys([root.parent, file.parent, *above]))


def read_inputs(command: str, stream: Stream) -> list[Input]:
    """What follows a command of INPUTS."""
    if command.lower().endswith(("package", "class")):
        options, names = spell(stream.optional() or []), stream.name()
        if command.lower().endswith("package"):
            return [Input(name.strip(), "package") for name in names.split(",")]
        return [Input(options.strip(), "root") if names == "subfiles" else Input(names, "class")]
    stream.accept("*")
    if command.endswith("import"):
        return [Input(os.path.join(stream.name(), stream.name()))]
    if stream.accept("{"):
        return [Input(spell(stream.until("}")).strip().strip('"'))]
    name = ""  # TeX's own form, without braces.
    while (token := stream.next()) and len(name) < 256 and not (name and token.text.isspace()):
        name += token.text.strip()
    return [Input(name)]


@dataclass
class OpenFiles:
    """The files of one document. `reading` goes from the file given to the innermost input."""

    project: Project
    root: Path
    given: str
    reading: list[Path]
    _characters: int = 0
    _pages: dict[Path, Page] = field(default_factory=dict)

    def locate(self, named: Input) -> Path | None:
        return named.locate(self.root, self.reading[-1], self.project)

    def enter(self, named: Input) -> Page:
        path = self.locate(named)
        if not path:
            inside = "\0" in named.name or self.project.holds(self.root.parent / named.name)
            cause = "no such file" if inside else "it is outside the project's folder"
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
            name = self._name(path)
            self._pages[path] = Page(Source(name, load(name)))
        self._characters += max(len(self._pages[path].text), _LEAST_CHARACTERS)
        self.reading.append(path)
        return self._pages[path]

    def leave(self) -> None:
        self.reading.pop()

    def _name(self, path: Path) -> str:
        """Spelled from the same folder as the name that the user gave."""
        relative = os.path.relpath(path, located(self.given).parent)
        name = os.path.join(os.path.dirname(self.given), relative)
        return os.path.normpath(name) if real(os.path.normpath(name)) == path else name
