"""A quick look at a LaTeX file: what it defines and inputs, and whether it says anything else."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from bellcheck.documents import limits
from bellcheck.documents.conditionals import decide, false_branch_end
from bellcheck.documents.expansion import DISPLAY_ENVIRONMENT
from bellcheck.documents.files import load
from bellcheck.documents.inputs import INPUTS, Input, read_inputs
from bellcheck.documents.macros import (
    DEFINERS,
    Definition,
    Macro,
    Table,
    call,
    define,
    read_definition,
)
from bellcheck.documents.model import DocumentError
from bellcheck.documents.pages import with_plain_line_ends
from bellcheck.documents.project import Project
from bellcheck.documents.tokens import Budget, Stream, Token, Unreadable

VERBATIM = r"(?:[vV]erbatim|lstlisting|minted|comment|alltt|filecontents|pycode|tcblisting)\*?"
_COMMAND = re.compile(
    rf"%[^\n]*|\\begin\{{(?P<verbatim>{VERBATIM})\}}|\\(?:begin|end)\{{document\}}"
    r"|\\(?:[a-zA-Z@]+|.)"
)
_DISPLAY = re.compile(rf"\$\$|(?<!\\)\\\[|\\begin\{{{DISPLAY_ENVIRONMENT}\}}")
_CONTENT = re.compile(
    r"\$|\\\(|\\(?:begin|chapter|part|frame|(?:sub)*section)\b"
    r"|(?<![\w\\])(?:[^\W\d]{1,30},? ){5}|[\u3040-\ud7af]{8}"
)


@dataclass(frozen=True)
class Outline:
    events: tuple[Definition | Input, ...] = ()
    has_class: bool = False
    has_body: bool = False
    has_content: bool = False

    def inputs(self, role: str) -> list[Input]:
        return [event for event in self.events if isinstance(event, Input) and event.role == role]

    @property
    def only_macros(self) -> bool:
        defines = any(isinstance(event, Definition) for event in self.events)
        return (defines or self.has_class) and not (self.has_body or self.has_content)


def outline(path: Path) -> Outline:
    try:
        status = path.stat()
        return _outline(path, status.st_mtime_ns, status.st_size)
    except (OSError, DocumentError):
        return Outline(has_content=True)


@lru_cache(maxsize=2 * limits.ROOT_CANDIDATES)
def _outline(path: Path, modified: int, size: int) -> Outline:
    text = with_plain_line_ends(load(path))
    reader = _Reader(text)
    stream = reader.stream
    rest: list[str] = []
    while found := _COMMAND.search(text, stream.position):
        command = found[0]
        rest.append(text[stream.position : found.start()])
        stream.jump(found.end())
        if found["verbatim"]:
            end = text.find(f"\\end{{{found['verbatim']}}}", found.end())
            stream.jump(len(text) if end < 0 else end)
        elif command == "\\iffalse":
            stream.jump(false_branch_end(text, found.end()) or len(text))
        elif command in ("\\end{document}", "\\endinput"):
            stream.jump(len(text))
        elif command in DEFINERS or command in INPUTS or command in reader.defining:
            reader.run(Token(command, *found.span()))
        elif command[0] != "%":
            rest.append(command)
    remainder = "".join(rest) + text[stream.position :]
    events = tuple(reader.events)
    has_class = any(isinstance(event, Input) and event.role == "class" for event in events)
    # A preamble has words too, but only as arguments: a title, a template.
    said = _outside_braces(remainder) if reader.table or has_class else remainder
    has_content = bool(_DISPLAY.search(remainder) or _CONTENT.search(said))
    return Outline(events, has_class, "\\begin{document}" in rest, has_content)


class _Reader:
    """Carries out definitions, and the macros that make them, such as a loop over the alphabet."""

    def __init__(self, text: str) -> None:
        self.stream = Stream(text, Budget())
        self.table: Table = {}
        self.events: list[Definition | Input] = []
        self.defining = {"\\ifx"}

    def run(self, command: Token) -> None:
        stream = self.stream
        stream.budget.renew()
        stream.push([command])
        try:
            while stream.pending and (token := stream.next()):
                self._token(token)
        except Unreadable:
            stream.jump(command.end)

    def _token(self, token: Token) -> None:
        macro = self.table.get(token.text)
        if token.text in DEFINERS:
            definitions = read_definition(token.text, self.stream)
            define(self.table, definitions)
            self.events += definitions
            for name in (definition.name for definition in definitions):
                made = self.table.get(name)
                body = made.body if isinstance(made, Macro) else ()
                if any(
                    text in DEFINERS or text in INPUTS or text in self.defining for text in body
                ):
                    self.defining.add(name)
        elif token.text in INPUTS:
            self.events += read_inputs(token.text, self.stream)
        elif isinstance(macro, Macro) and token.text in self.defining:
            self.stream.push(call(macro, token, self.stream))
        else:
            decide(token, self.stream, self.table, math=False)


def _outside_braces(text: str) -> str:
    kept, depth = [], 0
    for part in re.split("([{}])", text):
        depth = max(0, depth + (part == "{") - (part == "}"))
        if not depth:
            kept.append(part)
    return "".join(kept)


def walk(root: Path, project: Project) -> Iterator[Definition | Path]:
    """The definitions of a root and the files that it inputs, in the order TeX meets them."""
    seen = {root}

    def visit(file: Path, depth: int) -> Iterator[Definition | Path]:
        for event in outline(file).events:
            if isinstance(event, Definition):
                yield event
            elif depth < limits.INPUT_DEPTH and event.role != "root":
                path = event.locate(root, file, project)
                if path and path not in seen:
                    seen.add(path)
                    yield path
                    yield from visit(path, depth + 1)

    return visit(root, 0)


def definitions(root: Path, project: Project) -> Iterator[Definition]:
    return (event for event in walk(root, project) if isinstance(event, Definition))
