"""Reads a LaTeX file: its prose, structure, definitions and inputs."""

from __future__ import annotations

import re
import unicodedata

from bellcheck.documents.blocks import kind_of_name, kind_of_title, run_in_label
from bellcheck.documents.collector import Collector, depends_on
from bellcheck.documents.conditionals import Unended, opens_branches
from bellcheck.documents.expansion import DISPLAY_ENVIRONMENT, OVERLAYS, environment_name, overlay
from bellcheck.documents.inputs import OpenFiles
from bellcheck.documents.interpreter import END_OF_GROUP, Interpreter
from bellcheck.documents.latex_math import MathReader
from bellcheck.documents.loading import LOADING, Job, Loader
from bellcheck.documents.macros import Environment, Macro, call, texts_of
from bellcheck.documents.model import CELL_END, ROW_END, TABLE_EDGE, BlockKind, Source
from bellcheck.documents.names import is_standard
from bellcheck.documents.pages import Page
from bellcheck.documents.tokens import Stream, Token, Unreadable, is_word, lex, made, spell

VERBATIM = r"(?:[vV]erbatim|lstlisting|minted|comment|alltt|filecontents|pycode|tcblisting)\*?"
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
        r"\lstset\theoremstyle\graphicspath\lstinputlisting\geometry\pdfstringdefDisableCommands"
        r"\cite\citep\citet\ref\eqref\cref\Cref\autoref\pageref"
    ),
    1,
) | dict.fromkeys(lex(r"\setlength\addtolength\numberwithin\rule"), 2)
_BOXES = lex(r"\resizebox\scalebox\rotatebox\adjustbox\subfloat\subfigure\tikz\frame\note")
_INLINE_CODE = lex(r"\verb\lstinline\mintinline\url\href\path")
_DEFERRING = lex(r"\AtBeginDocument\AtEndPreamble\AfterPreamble\AfterEndPreamble")
_SIZED = ("minipage", "tabular", "longtable", "column", "multicols", "subfigure")
_TITLED_BOXES = ("block", "alertblock", "exampleblock")
_EMPHASIS = ("\\textbf", "\\textit", "\\emph", "\\textsc", "\\underline", "\\bf", "\\it", "\\em")
_ACCENTS = {"\\'": "\u0301", "\\`": "\u0300", "\\^": "\u0302", '\\"': "\u0308", "\\~": "\u0303"}
_SPACING = {"\\par": "\n\n", "\\item": "\n\n", "\\\\": "\n", "\\-": "", "\\qed": "∎"}
_UNENDED = "the rest of the file was not read: this {} lacks its \\fi"
_AT_BEGIN_DOCUMENT = "\\@begindocumenthook"
# After these a bracket is text.
_WITHOUT_OPTIONS = re.compile(
    r"center|flushleft|flushright|quote|quotation|verse|abstract|titlepage|sloppypar|subequations"
    r"|samepage|appendices|tiny|scriptsize|footnotesize|small|normalsize|[lL]arge|[hH]uge"
)
_TABLES = re.compile(r"(?:tabular[xy]?|longtable)\*?")
_BETWEEN_ARGUMENTS = re.compile(r"[ \t*]*(?:\[[^\]]*\]|<[^>]*>)?[ \t]*\n?[ \t]*")
_DISPLAY = re.compile(rf"\$\$|(?<!\\)\\\[|\\begin\{{{DISPLAY_ENVIRONMENT}\}}")


class LatexScanner:
    """Of a `package` only the definitions count: its formulas and words are not reported."""

    def __init__(
        self,
        page: Page,
        out: Collector,
        inputs: OpenFiles | None = None,
        *,
        package: bool = False,
        job: Job | None = None,
    ) -> None:
        self.job = job or Job.starting(page, Interpreter(out.table, latex=True), inputs)
        self._page = page
        self._package = package
        self._out = Collector() if package else out
        self._tex = self.job.tex
        self._stream = Stream(page.text, self.job.package_budget if package else out.budget)
        self._math = MathReader(page, self._stream, out, self._tex)
        self._loader = Loader(page, self._stream, out, self.job, package)
        self._braces: list[str | None] = []  # Each one's command, if unknown. None: an overlay's.
        self._unknown = ""  # The command, not a standard one, whose arguments may come next.

    def scan(self, doubt: str = "") -> None:
        """`doubt` is a test on which it depends whether the file is read at all."""
        stream, conditionals = self._stream, self._tex.conditionals
        stream.doubt = doubt
        stream.budget.grant(len(self._page.text))
        self._tex.names.texts.append(self._page.text)
        outer = settled = conditionals.depth
        while not self.job.ended:
            self._prose(stream.words())
            if not stream.pending:
                stream.budget.renew()
                conditionals.close_within(stream)
                settled = conditionals.depth
            if not (token := stream.next()):
                break
            try:
                self._token(token)
            except Unreadable as error:
                conditionals.close_to(settled)
                self._recover(token, error)
        conditionals.close_to(outer)

    def _recover(self, token: Token, error: Unreadable) -> None:
        """Go on from the word after the command that failed, as it stands in the file."""
        stream = self._stream
        stream.jump(token.start)
        stream.next()
        end = max(stream.position, token.start)
        command = self._page.text[token.start : end]
        if self._forget_redefinition(command):
            stream.jump(token.start)
            return
        reason = f"{command} was not read: {error}"
        if isinstance(error, Unended):
            reason = _UNENDED.format(command)
            stream.jump(stream.end)
        if not self._package:
            self._out.skipped(self._page, token.start, end, reason)

    def _forget_redefinition(self, command: str) -> bool:
        """A local copy of natbib, say, has a \\cite that cannot be followed. LaTeX's will do."""
        names = [command]
        if command in ("\\begin", "\\end"):
            name = environment_name(self._stream)
            command, names = f"\\{name}", [f"\\begin{{{name}}}", f"\\end{{{name}}}"]
        is_known = is_standard(command) or command in _SILENT or command in _INLINE_CODE
        if not (is_known or kind_of_name(command[1:])):
            return False
        redefined = [name for name in names if name in self._tex.packaged]
        for name in redefined:
            self._tex.packaged.remove(name)
            self._tex.scopes.put(name, None)
        return bool(redefined)

    def _prose(self, text: str) -> None:
        if self._unknown and not _BETWEEN_ARGUMENTS.fullmatch(text[:200]):
            self._unknown = ""
        if text and not self.job.in_preamble:
            self._out.prose(text)

    def _token(self, token: Token) -> None:
        scopes = self._tex.scopes
        if token.text in ("&", "\\\\") and _TABLES.fullmatch(scopes.innermost):
            scopes.next_cell()
            self._prose(CELL_END if token.text == "&" else ROW_END)
        match token.text:
            case "$":
                self._formula(token, "$$" if self._stream.accept("$", spaces=False) else "$")
            case "\\[" | "\\(":
                self._formula(token, "\\]" if token.text == "\\[" else "\\)")
            case "{":
                # An unknown command may carry out its argument in a group, outside one, or never.
                scopes.open("{", self._unknown)
                self._braces.append(self._unknown)
                self._unknown = ""
            case "}":
                command = self._braces.pop() if self._braces else ""
                if command is None:
                    self._math.overlays = max(0, self._math.overlays - 1)
                else:
                    scopes.close("{")
                self._unknown = command or ""
            case "~" | "&":
                self._prose(" ")
            case text if text[0] == "%":
                self._loader.out.comment(self._page, token.start, token.end, text[1:])
            case text if text[0] == "\\":
                self._unknown = ""
                self._command(token)
            case text:
                self._prose(text)

    def _formula(self, opener: Token, closer: str) -> None:
        self._unknown = ""
        if self._package:
            return
        before = self._math.overlays
        self._math.read(opener, closer)
        change = self._math.overlays - before
        self._braces += [None] * change
        del self._braces[max(0, len(self._braces) + min(change, 0)) :]

    def _command(self, token: Token) -> None:
        stream, tex, text = self._stream, self._tex, token.text
        tex.math, tex.in_package = False, self._package
        tex.come_to(token, stream)
        # An author who redefines a heading or an input changes only its looks.
        if text not in _HEADINGS and text not in LOADING:
            if tex.run(token, stream):
                return
            text = tex.primitive(text) or text
            token = token._replace(text=text)
        if text in ("\\begin", "\\end"):
            if name := environment_name(stream):
                (self._begin if text == "\\begin" else self._end)(token, name)
        elif text in _HEADINGS:
            stream.accept("*")
            overlay(stream)
            stream.optional()
            self._heading(self._plain(stream.argument()), _HEADINGS[text])
        elif text in LOADING:
            self._loader.run(token, self._scan_input)
        elif text in _DEFERRING:
            self._defer(stream.argument())
        elif text == "\\ensuremath" and not self._package:
            self._math.inline(token, stream.argument())
        elif text in OVERLAYS:
            overlay(stream)
            if stream.accept("{"):
                self._braces.append(None)
                self._math.overlays += 1
        elif text == "\\else":  # Of a conditional that had not the look of one.
            if opens_branches(stream):
                tex.conditionals.enter_undecided(stream, "a conditional that was not recognised")
        elif text in _INLINE_CODE:
            self._skip_inline_code(text)
        else:
            self._markup(token)

    def _scan_input(self, page: Page, package: bool, doubt: str, hook: str = "") -> None:
        scanner = LatexScanner(page, self._loader.out, package=package, job=self.job)
        scanner._stream.push([Token(hook, 0, 0, 1)] if hook else [])
        scanner.scan(doubt)

    def _defer(self, code: list[Token]) -> None:
        """A doubt on one piece of the hook must not fall on the rest, so each is a macro."""
        if self.job.documents:
            self._stream.push(code)
        else:
            name = f"{_AT_BEGIN_DOCUMENT} {len(self.job.hooks)}"
            self.job.hooks[name] = self._package
            self._tex.assign(name, Macro(texts_of(code)), lasting=True)

    def _run_hooks(self, begin: Token) -> None:
        hooks, self.job.hooks = self.job.hooks, {}
        for name in (name for name, of_a_package in hooks.items() if of_a_package):
            self._scan_input(Page(Source(self._page.source.file, "")), True, "", name)
        self._stream.push(made((name for name in hooks if not hooks[name]), begin, self._stream))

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
            groups = (is_standard(text) and "Hook" not in text) or text in _BOXES
            if is_word(text) and not groups:
                self._unknown = text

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
        elif not self.job.in_preamble:
            self._out.heading(title, level)

    def _begin(self, token: Token, name: str) -> None:
        stream, out, table = self._stream, self._out, self._tex.table
        if re.fullmatch(DISPLAY_ENVIRONMENT, name):
            self._formula(token, name)
            return
        stream.argument()
        if name not in ("document", "math"):
            self._tex.open(name)
        declared, macro = table.get(name), table.get(f"\\begin{{{name}}}")
        kind = declared.kind if isinstance(declared, Environment) else kind_of_name(name)
        if isinstance(declared, Environment) and not declared.kind:
            self._skip_body(token, name, declared.doubt)
        elif re.fullmatch(VERBATIM, name) and not (name == "comment" and declared):
            self._skip_body(token, name, "")
        elif isinstance(macro, Macro):
            if kind:
                out.open(name, kind)
            self._tex.push(stream, call(macro, token, stream), macro.doubt)
        elif name == "math":
            self._formula(token, name)
        elif name == "document":
            self._loader.begin_document()
            self._run_hooks(token)
        else:
            overlay(stream)
            options = [] if _WITHOUT_OPTIONS.fullmatch(name) else self._options(token)
            if name == "frame" and stream.accept("{"):
                self._frame_title(stream.until("}"))
            elif name in _TITLED_BOXES:
                title = self._plain(stream.argument())
                out.open(name, kind_of_title(title) or "other", title)
            elif isinstance(declared, Environment) and declared.braced_title and kind:
                out.open(name, kind, self._plain(stream.argument()))
                stream.optional("{", "}")
            elif kind:
                out.open(name, kind, "" if name.startswith("algorithm") else self._plain(options))
            elif name in _SIZED:
                stream.optional("{", "}")
            if _TABLES.fullmatch(name):
                self._prose(TABLE_EDGE)

    def _skip_body(self, token: Token, name: str, doubt: str) -> None:
        stream, closer = self._stream, re.compile(re.escape(f"\\end{{{name}}}"))
        if stream.pending:
            return
        if not (found := self._page.find(closer, stream.position)):
            raise Unreadable(f"\\end{{{name}}} is missing")
        stream.jump(found.start())
        if doubt:
            reason = f"this {name} environment was not read: {depends_on(doubt)}"
            self._out.skipped(self._page, token.start, found.end(), reason)

    def _options(self, begin: Token) -> list[Token]:
        """An environment's options, unless the bracket opens its text, as [0,1) may."""
        stream = self._stream
        if not stream.accept("["):
            return []
        seen: list[Token] = []
        depth = 0
        while depth >= 0 and (token := stream.next()):
            stream.budget.spend(1)
            if token.text == "]" and not depth:
                if not _DISPLAY.search(written := spell(seen)) and written.count("$") % 2 == 0:
                    return seen
                depth = -1
            seen.append(token)
            depth += (token.text == "{") - (token.text == "}")
            if token.text == "\\end" and not depth:
                break
        if begin.depth or stream.pending or not seen:
            stream.push(seen)
        else:  # Verbatim text is only skipped in the file itself.
            stream.jump(seen[0].start)
        return []

    def _frame_title(self, group: list[Token]) -> None:
        if _DISPLAY.search(spell(group)):  # It was the slide's first group, not its title.
            self._stream.push(group)
        else:
            self._out.heading(self._plain(group), 9)

    def _end(self, token: Token, name: str) -> None:
        stream, out = self._stream, self._out
        stream.argument()
        macro = self._tex.table.get(f"\\end{{{name}}}")
        if isinstance(macro, Macro):
            stream.push(made([END_OF_GROUP + name], token, stream))
            self._tex.push(stream, call(macro, token, stream), macro.doubt)
        else:
            self._tex.scopes.close(name)
        out.close(name)
        if _TABLES.fullmatch(name):
            self._prose(TABLE_EDGE)
        if name == "document":
            self._loader.end_document(token)
        elif name in ("frame", "itemize", "enumerate"):
            self._prose("\n\n")

    def _plain(self, tokens: list[Token]) -> str:
        """A title as words; its mathematics stays as written."""
        parts = re.sub(r"\\label\{[^{}]*\}", "", spell(tokens)).split("$")
        parts[::2] = [re.sub(r"\\[a-zA-Z]+|[{}\\]", "", part) for part in parts[::2]]
        return "".join(parts).replace("~", " ")

    def _skip_inline_code(self, command: str) -> None:
        stream = self._stream
        language = r"\{\w*\}" if command == "\\mintinline" else ""
        other = "" if command == "\\path" else r"|([^\w\s{]).{0,500}?\1"
        code = re.compile(
            rf"\*?(?:\[[^\]\n]{{0,200}}\])?{language}(?:\{{[^}}\n]{{0,500}}\}}{other})"
        )
        if not stream.pending and (found := code.match(stream.text, stream.position)):
            stream.jump(found.end())
