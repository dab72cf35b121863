"""The commands that start and end the reading of a file: inputs, packages, \\endinput."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeAlias

from bellcheck.documents import options
from bellcheck.documents.collector import Collector
from bellcheck.documents.inputs import (
    INPUTS,
    SUBFILES,
    Input,
    OpenFiles,
    importing,
    read_inputs,
    search_path,
)
from bellcheck.documents.installed import is_supplied_by_tex
from bellcheck.documents.interpreter import Interpreter
from bellcheck.documents.macros import Definition, Macro, Meaning
from bellcheck.documents.model import DocumentError
from bellcheck.documents.names import ALL_KNOWN
from bellcheck.documents.packages import macros_of
from bellcheck.documents.pages import Page
from bellcheck.documents.standard_names import DEFINED_BY
from bellcheck.documents.tokens import Budget, Stream, Token, made

LOADING = frozenset(
    {*INPUTS, *options.OPTION_COMMANDS, "\\IfFileExists", "\\includeonly", "\\endinput"}
)
# Reads a page, as a package or as text, under a doubt or none.
Scan: TypeAlias = Callable[[Page, bool, str], None]
_BODY = re.compile(r"\\begin\s*\{document\}")
_UNCOMMENTED_BODY = re.compile(r"^(?:[^%\n\\]|\\.)*?(?=\\begin\s*\{document\})", re.MULTILINE)
_CLASS = re.compile(r"^[^%\n]*\\documentclass(?![^{]{0,200}\{subfiles\})", re.MULTILINE)
_ALSO_LOADS = {"amssymb.sty": "amsfonts.sty", "subfiles.sty": "import.sty"}
_INCLUDED_ONLY = "\\@partlist"


@dataclass
class Job:
    """What the files of one run of TeX share."""

    tex: Interpreter
    inputs: OpenFiles | None
    in_preamble: bool = False
    preamble_items: int = 0
    documents: int = 0  # Open ones. A subfile's is the second.
    ended: bool = False
    # A package that cannot be followed must not use up the formulas' budget.
    package_budget: Budget = field(default_factory=Budget)
    # Macros to call at \begin{document}, each with whether it is a package's.
    hooks: dict[str, bool] = field(default_factory=dict)

    @staticmethod
    def starting(page: Page, tex: Interpreter, inputs: OpenFiles | None) -> Job:
        if _CLASS.search(page.text):
            tex.table[ALL_KNOWN] = Macro(())
        return Job(tex, inputs)


class Loader:
    def __init__(self, page: Page, stream: Stream, out: Collector, job: Job, package: bool) -> None:
        self.out = out
        self._page = page
        self._stream = stream
        self._job = job
        self._tex = job.tex
        self._package = package
        self._outer = job.tex.conditionals.depth
        self._options = options.Options(job.tex, os.path.basename(page.source.file))

    def run(self, token: Token, scan: Scan) -> None:
        """Carry out one of LOADING."""
        stream, tex, command = self._stream, self._tex, token.text
        doubt, count = stream.doubt_on(token), len(tex.doubts)
        if command in options.OPTION_COMMANDS:
            self._options.run(token, stream)
        elif command == "\\endinput":
            self._end_input(token)
        elif command == "\\includeonly":
            names = options.listed(tex.text(stream))
            tex.assign(_INCLUDED_ONLY, Macro(tuple(map(_part, names))), lasting=True)
        elif command.endswith("IfFileExists"):
            self._if_file_exists(token, scan)
        else:
            named = read_inputs(command, stream, tex)
            if command == "\\documentclass" and not self._opens_preamble(token, named):
                return
            for each in named:
                if "include" not in command or self._is_included(token, each):
                    self._input(token, each, scan, doubt or tex.doubt_since(count))

    def _opens_preamble(self, token: Token, named: list[Input]) -> bool:
        """The preamble of a file that another document inputs is skipped, as subfiles does."""
        stream = self._stream
        if self._job.documents and not stream.pending:
            line = self._page.text.rfind("\n", 0, stream.position) + 1
            body = self._page.find(_UNCOMMENTED_BODY, line)
            if body and body.end() >= stream.position:
                stream.jump(body.end())
                return False
        self._job.in_preamble |= bool(self._page.find(_BODY, token.end))
        for each in named:
            options.give(self._tex, "", each.options)
        return True

    def begin_document(self) -> None:
        job = self._job
        if not job.documents:
            job.preamble_items = len(self.out.items)
        job.in_preamble = False
        job.documents += 1

    def end_document(self, token: Token) -> None:
        job, stream = self._job, self._stream
        doubt = self._tex.doubt_on(token, stream)
        if job.documents > 1:
            self._end_input(token)
        elif doubt:
            self._tex.doubt = self._tex.doubt or doubt
        else:
            job.ended = True

    def _end_input(self, token: Token) -> None:
        """TeX still reads the rest of the line. Only a test inside the file can stop it ending."""
        stream = self._stream
        if doubt := stream.doubt_on_pending(token) or self._tex.conditionals.doubt_from(
            self._outer
        ):
            stream.doubt = stream.doubt or doubt
        else:
            stream.end = min(stream.end, self._page.line_end(max(0, stream.position - 1)))

    def _is_included(self, token: Token, named: Input) -> bool:
        only = self._tex.lookup(_INCLUDED_ONLY)
        if not isinstance(only, Macro) or only.doubt or _part(named.name) in only.body:
            return True
        end = max(token.end, self._stream.reached)
        reason = f"{named.name} was not read: \\includeonly leaves it out"
        self.out.skipped(self._page, token.start, end, reason)
        return False

    def _if_file_exists(self, token: Token, scan: Scan) -> None:
        """A file that is not in the project may still be installed, unless it is the author's."""
        stream, tex, inputs = self._stream, self._tex, self._job.inputs
        count = len(tex.doubts)
        named = Input(tex.text(stream), search=search_path(tex.table))
        present, absent = stream.argument(), stream.argument()
        found = bool(inputs and inputs.locate(named))
        own = os.path.splitext(named.name)[1] in ("", ".tex") and "\\" not in named.name
        known = found or (own and inputs and inputs.is_inside(named))
        doubt = tex.doubt_since(count) or ("" if known else f"{token.text}{{{named.name}}}")
        if found and token.text == "\\InputIfFileExists":
            present += made(["\\input", "{", *named.name, "}"], token, stream)
        tex.push(stream, present + absent if doubt else present if found else absent, doubt)

    def _input(self, token: Token, named: Input, scan: Scan, doubt: str) -> None:
        tex, inputs = self._tex, self._job.inputs
        end = max(token.end, self._stream.reached)
        if named.role == "root" or (named.role != "text" and not self._load_installed(named)):
            return
        try:
            if not inputs:
                raise DocumentError(f"{named.name}: text that is not in a file has no project")
            page = inputs.enter(named)
        except DocumentError as error:
            tex.table.pop(ALL_KNOWN, None)
            # What a package inputs from outside the project comes with TeX.
            found = bool(inputs and inputs.locate(named))
            if not self._package or found:
                reason = f"an input was not read: {error}"
                lost = found or not (doubt or is_supplied_by_tex(named.name))
                self.out.skipped(self._page, token.start, end, reason, unreadable=lost)
            return
        depth, documents = tex.scopes.depth, self._job.documents
        if token.text in SUBFILES:
            tex.open("subfile")
        outer = self._import(named)
        package = self._package or named.role != "text"
        if not package:
            inputs.record(page, tex.table)
        scan(page, package, doubt)
        inputs.leave()
        self._job.documents = documents or min(self._job.documents, 1)
        for name, meaning in outer.items():
            tex.scopes.put(name, meaning)
        if token.text in SUBFILES:
            tex.scopes.close_to(depth)

    def _import(self, named: Input) -> dict[str, Meaning | None]:
        """Set the search path for an imported file. Give the macros as they were."""
        table = self._tex.table
        paths = {} if named.imported is None else importing(table, named.imported)
        outer = {name: table.get(name) for name in paths}
        table.update(paths)
        return outer

    def _load_installed(self, named: Input) -> bool:
        """Note a class or package as loaded. Say whether it is the author's, and still unread."""
        tex, inputs, file = self._tex, self._job.inputs, named.file
        loaded = tex.table.get(f"\\ver@{file}")
        if loaded and not loaded.doubt:
            return False
        for each in {file, _ALSO_LOADS.get(file, file)}:
            tex.assign(f"\\ver@{each}", Macro(()), lasting=True)
        options.give(tex, file, named.options)
        macros = macros_of(file)
        if not macros and inputs and inputs.locate(named):
            return True
        tex.define(Definition(name, meaning) for name, meaning in macros.items())
        if file not in DEFINED_BY:
            tex.table.pop(ALL_KNOWN, None)
        return False


def _part(name: str) -> str:
    return os.path.normpath(name).removesuffix(".tex")
