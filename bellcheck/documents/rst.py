"""Reads reStructuredText, with Sphinx's directives.

docutils finds the cells of tables. Its whole parser gives no columns and takes quadratic time, so
the other blocks, which indentation marks, are found here, and tests hold the two together.
"""

from __future__ import annotations

import re

from bellcheck.documents.blocks import kind_of_name, kind_of_title
from bellcheck.documents.collector import Collector
from bellcheck.documents.markup import (
    DEEPEST_BLOCK,
    DISPLAY_OPENER,
    EVENTS,
    PARAGRAPH,
    TOO_DEEP,
    MarkupScanner,
    holds_mathematics,
    plain,
)
from bellcheck.documents.model import CELL_END, ROW_END, TABLE_EDGE
from bellcheck.documents.pages import Excerpt, Page
from bellcheck.documents.web_macros import configured_macros

_PREFIX = re.compile(
    r"[ \t\f]*(?:(?:[-*+•‣⁃]|#\.|\d{1,3}[.)])[ \t]+)*"
    # These are words too, unless a directive follows: an enumerator, field, footnote or option.
    r"(?:(?:\(?\w{1,5}[.)]|:[^:`\n]{1,80}:|\.\. \[[^\]\n]{1,80}\]|--?\w\S{0,40} )[ \t]+(?=\.\. ))?"
)
_DIRECTIVE = re.compile(
    r"\.\.[ \t]+(?:\|[^|]+\| +)?(?P<name>[\w:.+-]+?) ?::(?:[ \t]+(?P<argument>.*))?"
)
_ADORNMENT = re.compile(r"([!-/:-@\[-`{-~])\1{2,}")
_OPTIONS = re.compile(r"(?:\n[ \t]+:(?!math:)[\w-]+:(?:[ \t].*)?$)*", re.M)
_LINE = re.compile(r"\n([ \t]*)(.*)")
_GRID_TOP = re.compile(r"\+-[-+]+-\+")
_GRID_ROWS = re.compile(r"(?:\n[ \t]*[+|].*)*")
_SIMPLE_TOP = re.compile(r"=+(?: +=+)+")
_SIMPLE_BOTTOM = re.compile(r"\n[ \t]*=+(?: +=+)+[ \t]*(?=\n[ \t]*$|\Z)", re.M)
_CODE = frozenset(
    """code code-block sourcecode literalinclude highlight doctest testcode testoutput testsetup
    ipython jupyter-execute plot graphviz mermaid toctree image tikz""".split()  # noqa: SIM905
)


class RstScanner(MarkupScanner):
    events = re.compile(
        r"(?P<literal>``[^`]{1,1000}``)"
        r"|(?P<role>(?::(?P<name>[\w:-]{1,40}):)?`(?P<body>[^`]{1,5000})`(?P<after>:math:|_{1,2})?)"
        r"|(?P<stray>\.\. math::)|" + EVENTS
    )
    escapes_in_math = False

    def __init__(self, page: Page, out: Collector) -> None:
        super().__init__(page, out)
        self._indents: list[int] = []  # Of the directives that are open.
        self._adornments: list[str] = []
        self._literal_under: int | None = None
        self._default_role = ""
        self._math_roles = {"math"}

    def scan(self, position: int = 0) -> None:
        super().scan(position)
        self._close(0)

    def _close(self, indent: int) -> None:
        while self._indents and indent <= self._indents[-1]:
            self.out.close(f"{self.page.depth} {self._indents.pop()}")

    def line(self, start: int) -> int:
        prefix = _PREFIX.match(self.text, start)
        assert prefix  # Every part of it is optional.
        begin, end = prefix.end(), self.page.line_end(start)
        line, indent = self.text[begin:end].rstrip(), len(prefix[0].expandtabs())
        if not line:
            return end
        under, self._literal_under = self._literal_under, None
        if under is not None and indent > under:
            return self._body_end(end, under)
        self._close(indent)
        if directive := _DIRECTIVE.fullmatch(line):
            return self._directive(directive, begin, end, indent)
        if line.startswith((".. [", ".. _")):
            return begin + 3 if line[3] == "[" else end
        if line == ".." or line.startswith(".. "):
            end = self._body_end(end, indent)
            self.directive(begin, self.text[begin + 2 : end], end)
            return end
        if (table_end := self._table(line, begin, end)) is not None:
            return table_end
        if _ADORNMENT.fullmatch(line):
            return end
        if line.startswith(">>> "):
            return self.page.next(PARAGRAPH, end)
        below = _LINE.match(self.text, end)
        if below and not below[1] and not self._indents and _ADORNMENT.fullmatch(below[2].rstrip()):
            if below[2][0] not in self._adornments:
                self._adornments.append(below[2][0])
            self.out.heading(_words(line), min(8, self._adornments.index(below[2][0]) + 1))
            return begin if holds_mathematics(line) else below.end()
        if line.endswith("::") and self.page.next(PARAGRAPH, end) == end:
            self._literal_under = indent
        return self.label(begin)

    def _table(self, line: str, start: int, end: int) -> int | None:
        """Read the table that starts with this line, if one does, and say where it ends."""
        if _GRID_TOP.fullmatch(line):
            bottom = _GRID_ROWS.match(self.text, end)
        else:
            bottom = self.page.find(_SIMPLE_BOTTOM, end) if _SIMPLE_TOP.fullmatch(line) else None
        if not bottom:
            return None
        from bellcheck.documents.rst_tables import cells  # docutils is slow to import.

        stop = bottom.end()
        found = cells(self.page, start, stop) if self.page.depth < DEEPEST_BLOCK else None
        if found is None:
            malformed = "this table's borders do not line up, so its formulas were not read"
            reason = malformed if self.page.depth < DEEPEST_BLOCK else TOO_DEEP
            self.not_read(start, stop, self.text[start:stop], reason)
            return stop
        self.out.prose(TABLE_EDGE)
        for row in found:
            for at, cell in enumerate(row, 1):
                self._excerpt(cell)
                self.out.prose((CELL_END if at < len(row) else ROW_END) + "\n\n")
        self.out.prose(TABLE_EDGE)
        return stop

    def _excerpt(self, page: Excerpt) -> None:
        inner = RstScanner(page, self.out)
        inner._default_role, inner._math_roles = self._default_role, self._math_roles
        inner.scan()

    def _body_end(self, end: int, indent: int) -> int:
        """The end of the last line after `end` that is indented further than `indent`."""
        position = end
        while line := _LINE.match(self.text, position):
            position = line.end()
            if line[2].strip():
                if len(line[1].expandtabs()) <= indent:
                    break
                end = position
        return end

    def _directive(self, directive: re.Match[str], start: int, end: int, indent: int) -> int:
        name, argument = directive["name"].lower(), directive["argument"] or ""
        options = _OPTIONS.match(self.text, end)
        body = options.end() if options else end
        if name == "math":
            stop = self._body_end(end, indent)
            first = start + directive.start("argument") if argument else end
            if stop <= body and not argument:
                reason = "this math directive has no formula indented under it"
                self.out.skipped(self.page, start, end, reason)
                return body
            if body == end:
                return self.equations(start, first, stop)
            if argument:
                self.equations(start, first, end, whole=True)
            whole = "wrap:" in self.text[end:body]
            self.equations(
                min(body, stop) if argument else start, min(body, stop), stop, whole=whole
            )
            return stop
        if name == "bellcheck":
            stop = self._body_end(end, indent)
            self.directive(start, self.text[start + 2 : stop].replace("::", ":", 1), stop)
            return stop
        if name in _CODE:
            return self._body_end(end, indent)
        if name == "raw":
            stop = self._body_end(end, indent)
            raw = self.text[end:stop]
            macros = configured_macros(raw)
            self.out.table.update(macros)
            if not macros and DISPLAY_OPENER.search(raw):
                reason = "formulas in a raw directive are not read; put them in a math directive"
                self.out.skipped(self.page, start, stop, reason)
            return stop
        if name == "role":
            if role := re.fullmatch(r"([\w:.+-]+) *\( *math *\)", argument):
                self._math_roles.add(role[1].lower())
        elif name == "default-role":
            self._default_role = argument
        elif name == "include":
            self.included(start, end, argument)
        elif name == "rubric":
            self.out.heading(_words(argument), 8)
            if holds_mathematics(argument):
                return start + directive.start("argument")
        else:
            self._indents.append(indent)
            kind = kind_of_name(name) or kind_of_title(argument) or "other"
            self.out.open(f"{self.page.depth} {indent}", kind, _words(argument))
            # An admonition's text may start on this line.
            if holds_mathematics(argument) or (body == end and argument and not argument.isdigit()):
                first = start + directive.start("argument")
                inner = _DIRECTIVE.fullmatch(argument)
                if inner and inner["name"] == "math":
                    return self._directive(inner, first, end, indent + first - start)
                return first if body == end else max(body, self.words(first))
        return body

    def event(self, found: re.Match[str]) -> int | None:
        start, end = found.span()
        match found.lastgroup:
            case "literal":
                self.out.prose(found[0].strip("`"))
            case "stray":
                reason = "this math directive does not start a block, and was not read"
                self.out.skipped(self.page, start, self.page.line_end(end), reason)
            case "role":
                self._role(found)
            case _:
                return super().event(found)
        return end

    def _role(self, found: re.Match[str]) -> None:
        name = found["name"] or (found["after"] or self._default_role).strip(":")
        if name.lower() in self._math_roles:
            self.math(found.start(), found.span("body"), found.end(), display=False)
        elif found["name"] and name != "code" and holds_mathematics(found["body"]):
            self._excerpt(Excerpt(self.page, [found.span("body")]))  # Such as :raw-latex:.
        else:
            self.out.prose(found["body"].partition("<")[0])


def _words(title: str) -> str:
    return plain(re.sub(r":[\w-]{1,40}:(?=`)|`", "", title))
