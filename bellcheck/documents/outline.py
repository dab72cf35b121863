"""A quick look at a LaTeX file: whether it is a root, only defines macros, or says something."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from bellcheck.documents import glossaries, limits
from bellcheck.documents.expansion import DISPLAY_ENVIRONMENT
from bellcheck.documents.files import load, substitute
from bellcheck.documents.inputs import INPUTS, TEXT_INPUTS, Input, read_inputs
from bellcheck.documents.interpreter import Interpreter
from bellcheck.documents.latex import VERBATIM
from bellcheck.documents.macros import DEFINERS, Definition, read_definition
from bellcheck.documents.model import DocumentError
from bellcheck.documents.pages import with_plain_line_ends
from bellcheck.documents.project import Project
from bellcheck.documents.roots import read_package, read_root
from bellcheck.documents.runs import stamp
from bellcheck.documents.tokens import Budget, Stream, Token, Unreadable

_COMMAND = re.compile(
    rf"%[^\n]*|\\begin\{{(?P<verbatim>{VERBATIM})\}}|\\(?:begin|end)\{{document\}}"
    r"|\\(?:[a-zA-Z@]+|.)"
)
_DISPLAY = re.compile(rf"\$\$|(?<!\\)\\\[|\\begin\{{{DISPLAY_ENVIRONMENT}\}}")
_CONTENT = re.compile(
    r"\$|\\\(|\\(?:begin|chapter|part|frame|(?:sub)*section)\b"
    r"|(?<![\w\\])(?:[^\W\d]{1,30},? ){5}|[\u3040-\ud7af]{8}"
)
_TEXT_INPUT = re.compile(rf"(?:{'|'.join(map(re.escape, TEXT_INPUTS))})(?![a-zA-Z])")


@dataclass(frozen=True)
class Outline:
    """`root` is the main file that a subfile names."""

    root: Input | None = None
    defines: bool = False
    has_inputs: bool = False
    has_class: bool = False
    has_body: bool = False
    has_content: bool = False

    @property
    def only_macros(self) -> bool:
        return (self.defines or self.has_class) and not (self.has_body or self.has_content)


def outline(path: Path) -> Outline:
    try:
        return _outline(path, (stamp(path), hash(substitute(path))))
    except DocumentError:
        return Outline(has_content=True)


@lru_cache(maxsize=2 * limits.ROOT_CANDIDATES)
def _outline(path: Path, stamp: object) -> Outline:
    """Of conditionals it decides only \\iffalse, and takes all other branches for live."""
    text = with_plain_line_ends(load(path))
    stream, tex = Stream(text, Budget()), Interpreter({})
    rest: list[str] = []
    inputs: list[Input] = []
    defines = conditional = False
    while found := _COMMAND.search(text, stream.position):
        command = found[0]
        rest.append(text[stream.position : found.start()])
        stream.jump(found.end())
        stream.budget.renew()
        try:
            if found["verbatim"]:
                end = text.find(f"\\end{{{found['verbatim']}}}", found.end())
                stream.jump(len(text) if end < 0 else end)
            elif command == "\\iffalse":
                tex.expand(Token(command, *found.span()), stream)
            elif command in ("\\end{document}", "\\endinput") and not conditional:
                stream.jump(len(text))
            elif command in DEFINERS or command in glossaries.ENTRIES:
                (read_definition if command in DEFINERS else glossaries.read_entry)(command, stream)
                defines = True
            elif command in INPUTS:
                inputs += read_inputs(command, stream, tex)
            elif command[0] != "%":
                conditional |= command.lower().startswith(("\\if", "\\@if", "\\not"))
                rest.append(command)
        except Unreadable:
            if command == "\\iffalse":
                rest.append(text[found.end() :])
            else:
                stream.jump(found.end())
        stream.jump(stream.position)
    remainder = "".join(rest) + text[stream.position :]
    has_class = any(each.role == "class" for each in inputs)
    # A preamble has words too, but only as arguments: a title, a template.
    said = _outside_braces(remainder) if defines or has_class else remainder
    return Outline(
        root=next((each for each in inputs if each.role == "root"), None),
        defines=defines,
        has_inputs=bool(_TEXT_INPUT.search(re.sub(r"(?<!\\)%.*", "", text))),
        has_class=has_class,
        has_body="\\begin{document}" in rest,
        has_content=bool(_DISPLAY.search(remainder) or _CONTENT.search(said)),
    )


def _outside_braces(text: str) -> str:
    kept, depth = [], 0
    for part in re.split("([{}])", text):
        depth = max(0, depth + (part == "{") - (part == "}"))
        if not depth:
            kept.append(part)
    return "".join(kept)


def walk(root: Path, project: Project) -> list[Path]:
    """The files whose text a root inputs, in the order in which TeX meets them."""
    return list(read_root(root, project).chapters) if outline(root).has_inputs else []


def definitions(file: Path, project: Project) -> list[Definition]:
    """The meanings that a file of macros leaves."""
    return [Definition(name, meaning) for name, meaning in read_package(file, project).items()]
