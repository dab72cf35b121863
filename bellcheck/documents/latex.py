"""Reads a LaTeX file: its prose, structure, definitions and inputs."""

from __future__ import annotations

import re
import unicodedata

from bellcheck.documents.blocks import kind_of_name, kind_of_title, run_in_label
from bellcheck.documents.collector import Collector
from bellcheck.documents.conditionals import decide, false_branch_end
from bellcheck.documents.expansion import DISPLAY_ENVIRONMENT, OVERLAYS, environment_name, overlay
from bellcheck.documents.files import load
from bellcheck.documents.inputs import INPUTS, Input, OpenFiles, read_inputs
from bellcheck.documents.installed import is_supplied_by_tex
from bellcheck.documents.latex_math import MathReader
from bellcheck.documents.macros import (
    DEFINERS,
    Definition,
    Environment,
    Macro,
    Table,
    call,
    define,
    read_definition,
)
from bellcheck.documents.model import BlockKind, DocumentError
from bellcheck.documents.outline import VERBATIM, definitions
from bellcheck.documents.pages import Page
from bellcheck.documents.tokens import Stream, Token, Unreadable, lex, spell

_HEADINGS = {
    "\\part": 1,
    "\\chapter": 1,
    "\\section": 2,
    "\\subsection": 3,
    "\\subsubsection": 4,
    "\\paragraph": 5,
    "\\subparagraph": 6,
    "\\frametitle": 9,
}
# Commands whose first arguments are not words of the text.
_SILENT = dict.fromkeys(
    lex(
        r"\label\index\includegraphics\vspace\hspace\color\textcolor\colorbox\bibliography"
        r"\bibliographystyle\pagestyle\thispagestyle\usetheme\usetikzlibrary\tikzset\hypersetup"
        r"\lstset\includeonly\theoremstyle\graphicspath\lstinputlisting\newcounter\newif\geometry"
        r"\cite\citep\citet\ref\eqref\cref\Cref\autoref\pageref"
    ),
    1,
) | dict.fromkeys(lex(r"\setlength\addtolength\setcounter\addtocounter\numberwithin\rule"), 2)
_SIZED = ("minipage", "tabular", "longtable", "column", "multicols", "subfigure")
_TITLED_BOXES = ("block", "alertblock", "exampleblock")
_EMPHASIS = ("\\textbf", "\\textit", "\\emph", "\\textsc", "\\underline", "\\bf", "\\it", "\\em")
_ACCENTS = {"\\'": "\u0301", "\\`": "\u0300", "\\^": "\u0302", '\\"': "\u0308", "\\~": "\u0303"}
_SPACING = {"\\par": "\n\n", "\\item": "\n\n", "\\\\": "\n", "\\-": "", "\\qed": "∎"}
_UNENDED = "the rest of the file was not read: this \\iffalse lacks its \\fi"
_BODY = re.compile(r"\\begin\{document\}")
_DISPLAY = re.compile(rf"\$\$|(?<!\\)\\\[|\\begin\{{{DISPLAY_ENVIRONMENT}\}}")


class LatexScanner:
    def __init__(self, page: Page, out: Collector, inputs: OpenFiles | None = None) -> None:
        self._page = page
        self._out = out
        self._inputs = inputs
        self._stream = Stream(page.text, out.budget)
        self._math = MathReader(page, self._stream, out)
        self._groups: list[bool] = []  # Whether each open brace is an overlay's.
        self._scopes: list[tuple[str, Table]] = []  # Each with the meanings that it hides.
        self._in_preamble = False

    def scan(self) -> None:
        stream = self._stream
        self._out.budget.grant(len(self._page.text))
        while True:
            self._prose(stream.words())
            if not stream.pending:
                stream.budget.renew()
            if not (token := stream.next()):
                return
            try:
                self._token(token)
            except Unreadable as error:
                # Go on from the word after the command that failed, as it stands in the file.
                stream.jump(token.start)
                stream.next()
                end = max(stream.position, token.start)
                command = self._page.text[token.start : end]
                self._out.skipped(self._page, token.start, end, f"{command} was not read: {error}")

    def _prose(self, text: str) -> None:
        if text and not self._in_preamble:
            self._out.prose(text)

    def _token(self, token: Token) -> None:
        match token.text:
            case "$":
                self._formula(token, "$$" if self._stream.accept("$", spaces=False) else "$")
            case "\\[" | "\\(":
                self._formula(token, "\\]" if token.text == "\\[" else "\\)")
            case "{":
                self._groups.append(False)
            case "}":
                if self._groups and self._groups.pop():
                    self._math.overlays = max(0, self._math.overlays - 1)
            case "~" | "&":
                self._prose(" ")
            case text if text[0] == "%":
                self._out.comment(self._page, token.start, token.end, text[1:])
            case text if text[0] == "\\":
                self._command(token)
            case text:
                self._prose(text)

    def _formula(self, opener: Token, closer: str) -> None:
        before = self._math.overlays
        self._math.read(opener, closer)
        change = self._math.overlays - before
        self._groups += [True] * change
        del self._groups[max(0, len(self._groups) + min(change, 0)) :]

    def _command(self, token: Token) -> None:
        stream, out, text = self._stream, self._out, token.text
        macro = out.table.get(text)
        if text in ("\\begin", "\\end"):
            if name := environment_name(stream):
                (self._begin if text == "\\begin" else self._end)(token, name)
        elif text in DEFINERS:
            self._define(read_definition(text, stream), lasting=text in ("\\gdef", "\\xdef"))
        elif text == "\\begingroup":
            self._scopes.append((text, {}))
        elif text == "\\endgroup":
            self._leave_scope("\\begingroup")
        elif text in _HEADINGS:
            stream.accept("*")
            overlay(stream)
            stream.optional()
            self._heading(self._plain(stream.argument()), _HEADINGS[text])
        elif text in INPUTS:
            if text == "\\documentclass" and self._page.find(_BODY, token.end):
                self._in_preamble = True
            for named in read_inputs(text, stream):
                self._input(token, named)
        elif isinstance(macro, Macro) and not macro.primitive:
            stream.push(call(macro, token, stream))
        elif text == "\\ensuremath":
            self._math.inline(token, stream.argument())
        elif text in OVERLAYS:
            overlay(stream)
            if stream.accept("{"):
                self._groups.append(True)
                self._math.overlays += 1
        elif text == "\\iffalse" and not stream.pending:
            self._skip_false_branch(token)
        elif text == "\\endinput":
            stream.jump(stream.end)
        elif text in ("\\verb", "\\lstinline", "\\mintinline", "\\url", "\\href", "\\path"):
            self._skip_inline_code(text)
        elif text == "\\iftrue" or not decide(token, stream, out.table, math=False):
            self._markup(token)

    def _define(self, made: list[Definition], *, lasting: bool) -> None:
        table = self._out.table
        for definition in made:
            if self._scopes and definition.name in table and not lasting:
                self._scopes[-1][1].setdefault(definition.name, table[definition.name])
        define(table, made)

    def _leave_scope(self, name: str) -> None:
        """A macro that one example redefines has its old meaning after it."""
        if any(opened == name for opened, _ in self._scopes[-4:]):  # Wrappers end out of order.
            opened = None
            while opened != name:
                opened, hidden = self._scopes.pop()
                self._out.table.update(hidden)

    def _markup(self, token: Token) -> None:
        stream, text = self._stream, token.text
        if text in _SILENT:
            stream.accept("*")
            overlay(stream)
            while stream.optional() is not None:
                pass
            for _ in range(_SILENT[text]):
                stream.argument()
        elif text == "\\newcolumntype":  # Its dollars stand on both sides of a cell.
            stream.argument()
            stream.optional()
            stream.argument()
        elif text in _ACCENTS and stream.text[token.end : token.end + 2].lstrip("{")[:1].isalpha():
            self._prose(unicodedata.normalize("NFC", stream.name() + _ACCENTS[text]))
        elif text in _EMPHASIS and not token.depth and (label := self._label(token)):
            self._out.run_in(*label)
        elif text in _SPACING:
            self._prose(_SPACING[text])
            overlay(stream)
            if text == "\\\\" and stream.accept("[", spaces=False):
                stream.until("]")
        else:
            self._prose(text[1:] if text[1:] in ("%", "$", "&", "#", "_") else " ")

    def _label(self, token: Token) -> tuple[BlockKind, str] | None:
        """An emphasised "Proof." or "Lemma 2" at the start of a line."""
        text = self._page.text
        before = text[max(0, token.start - 40) : token.start].rpartition("\n")[2]
        inside = re.match(r"[{ ]([^{}]*)\}", text[token.end : token.end + 120])
        if not inside or before.replace("\\noindent", "").strip(" \t{"):
            return None
        label = run_in_label(f"*{inside[1].strip()}*", 0)
        return label[:2] if label else None

    def _heading(self, title: str, level: int) -> None:
        if level == 5 and (label := run_in_label(title, 0)):
            self._out.run_in(*label[:2])
        elif not self._in_preamble:
            self._out.heading(title, level)

    def _begin(self, token: Token, name: str) -> None:
        stream, out = self._stream, self._out
        if re.fullmatch(DISPLAY_ENVIRONMENT, name):
            self._formula(token, name)
            return
        stream.argument()
        if name not in ("document", "math"):
            self._scopes.append((name, {}))
        declared, macro = out.table.get(name), out.table.get(f"\\begin{{{name}}}")
        kind = declared.kind if isinstance(declared, Environment) else kind_of_name(name)
        if re.fullmatch(VERBATIM, name) or declared == Environment(None):
            if not stream.pending:
                closer = re.compile(re.escape(f"\\end{{{name}}}"))
                if not self._page.find(closer, stream.position):
                    raise Unreadable(f"\\end{{{name}}} is missing")
                stream.jump(self._page.next(closer, stream.position))
        elif isinstance(macro, Macro):
            if kind:
                out.open(name, kind)
            stream.push(call(macro, token, stream))
        elif name == "math":
            self._formula(token, name)
        elif name == "document":
            self._in_preamble = False
        else:
            overlay(stream)
            options = stream.optional() or []
            if name == "frame" and stream.accept("{"):
                self._frame_title(stream.until("}"))
            elif name in _TITLED_BOXES:
                title = self._plain(stream.argument())
                out.open(name, kind_of_title(title) or "other", title)
            elif declared == Environment(kind, braced_title=True) and kind:
                out.open(name, kind, self._plain(stream.argument()))
                stream.optional("{", "}")
            elif kind:
                out.open(name, kind, "" if name.startswith("algorithm") else self._plain(options))
            elif name in _SIZED:
                stream.optional("{", "}")

    def _frame_title(self, group: list[Token]) -> None:
        if _DISPLAY.search(spell(group)):  # It was the slide's first group, not its title.
            self._stream.push(group)
        else:
            self._out.heading(self._plain(group), 9)

    def _end(self, token: Token, name: str) -> None:
        stream, out = self._stream, self._out
        stream.argument()
        macro = out.table.get(f"\\end{{{name}}}")
        if isinstance(macro, Macro):
            stream.push(call(macro, token, stream))
        out.close(name)
        self._leave_scope(name)
        if name == "document":
            stream.jump(stream.end)
        elif name in ("frame", "itemize", "enumerate"):
            self._prose("\n\n")

    def _plain(self, tokens: list[Token]) -> str:
        """A title as words; its mathematics stays as written."""
        parts = re.sub(r"\\label\{[^{}]*\}", "", spell(tokens)).split("$")
        parts[::2] = [re.sub(r"\\[a-zA-Z]+|[{}\\]", "", part) for part in parts[::2]]
        return "".join(parts).replace("~", " ")

    def _skip_false_branch(self, token: Token) -> None:
        end = false_branch_end(self._page.text, self._stream.position)
        if end is None:
            self._out.skipped(self._page, token.start, token.end, _UNENDED)
        self._stream.jump(end or self._stream.end)

    def _skip_inline_code(self, command: str) -> None:
        stream = self._stream
        language = r"\{\w*\}" if command == "\\mintinline" else ""
        other = "" if command == "\\path" else r"|([^\w\s{]).{0,500}?\1"
        code = re.compile(
            rf"\*?(?:\[[^\]\n]{{0,200}}\])?{language}(?:\{{[^}}\n]{{0,500}}\}}{other})"
        )
        if not stream.pending and (found := code.match(stream.text, stream.position)):
            stream.jump(found.end())

    def _input(self, token: Token, named: Input) -> None:
        inputs, out = self._inputs, self._out
        if "\\" in named.name:
            name = spell(out.expand(Stream(named.name, out.budget)).tokens())
            named = Input(name, named.role)
        end = max(token.end, self._stream.reached)
        try:
            if named.role == "text":
                self._scan_input(named)
            elif named.role != "root" and inputs and (path := inputs.locate(named)):
                load(path)  # `definitions` passes over a file that cannot be read.
                define(out.table, definitions(path, inputs.project))
        except DocumentError as error:
            optional = token.text == "\\InputIfFileExists" or is_supplied_by_tex(named.name)
            lost = not optional or bool(inputs and inputs.locate(named))
            reason = f"an input was not read: {error}"
            out.skipped(self._page, token.start, end, reason, unreadable=lost)

    def _scan_input(self, named: Input) -> None:
        if not self._inputs:
            raise DocumentError(f"{named.name}: text that is not in a file has no project")
        scanner = LatexScanner(self._inputs.enter(named), self._out, self._inputs)
        scanner._in_preamble = self._in_preamble
        scanner.scan()
        self._inputs.leave()
        self._in_preamble &= scanner._in_preamble
