"""Reads reStructuredText, with Sphinx's directives."""

from __future__ import annotations

import re

from bellcheck.documents.blocks import kind_of_name, kind_of_title
from bellcheck.documents.collector import Collector
from bellcheck.documents.markup import EVENTS, MarkupScanner, plain
from bellcheck.documents.pages import Page

_PREFIX = re.compile(r"[ \t]*(?:(?:[-*+]|#\.|\d{1,3}[.)]) +)*")
_DIRECTIVE = re.compile(r"\.\. +(?:\|[^|]+\| +)?(?P<name>[\w:-]+?) ?::(?: +(?P<argument>.*))?")
_ADORNMENT = re.compile(r"([!-/:-@\[-`{-~])\1{2,}")
_OPTIONS = re.compile(r"(?:\n[ \t]+:(?!math:)[\w-]+:(?:[ \t].*)?$)*", re.M)
_LINE = re.compile(r"\n([ \t]*)(.*)")
_CODE = frozenset(
    """code code-block sourcecode literalinclude highlight doctest testcode testoutput testsetup
    ipython jupyter-execute plot raw graphviz mermaid toctree parsed-literal image tikz
    """.split()  # noqa: SIM905
)


class RstScanner(MarkupScanner):
    events = re.compile(
        r"(?P<literal>``[^`]{1,1000}``)"
        r"|(?P<role>(?::(?P<name>[\w:-]{1,40}):)?`(?P<body>[^`]{1,5000})`(?P<after>:math:|_{1,2})?)|"
        + EVENTS
    )
    escapes_in_math = False

    def __init__(self, page: Page, out: Collector) -> None:
        super().__init__(page, out)
        self._indents: list[int] = []  # Of the directives that are open.
        self._adornments: list[str] = []
        self._literal_under: int | None = None
        self._default_role = ""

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
        while self._indents and indent <= self._indents[-1]:
            self.out.close(str(self._indents.pop()))
        if directive := _DIRECTIVE.fullmatch(line):
            return self._directive(directive, begin, end, indent)
        if line.startswith((".. [", ".. _")):
            return begin + 3 if line[3] == "[" else end
        if line == ".." or line.startswith(".. "):
            end = self._body_end(end, indent)
            self.directive(begin, self.text[begin + 2 : end], end)
            return end
        if _ADORNMENT.fullmatch(line) or line.startswith(">>> "):
            return end
        below = _LINE.match(self.text, end)
        if below and not below[1] and not self._indents and _ADORNMENT.fullmatch(below[2].rstrip()):
            if below[2][0] not in self._adornments:
                self._adornments.append(below[2][0])
            self.out.heading(_words(line), min(8, self._adornments.index(below[2][0]) + 1))
            return below.end()
        if line.endswith("::"):
            self._literal_under = indent
        return self.label(begin)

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
        if name == "default-role":
            self._default_role = argument
        elif name == "include":
            self.included(start, end, argument)
        elif name == "rubric":
            self.out.heading(_words(argument), 8)
        else:
            self._indents.append(indent)
            kind = kind_of_name(name) or kind_of_title(argument) or "other"
            self.out.open(str(indent), kind, _words(argument))
            if (
                body == end and argument and not argument.isdigit()
            ):  # An admonition's text may start on this line.
                return start + directive.start("argument")
        return body

    def event(self, found: re.Match[str]) -> int | None:
        if found.lastgroup == "literal":
            self.out.prose(found[0].strip("`"))
        elif found.lastgroup != "role":
            return super().event(found)
        elif (found["name"] or (found["after"] or self._default_role).strip(":")) == "math":
            self.math(found.start(), found.span("body"), found.end(), display=False)
        else:
            self.out.prose(found["body"].partition("<")[0])
        return found.end()


def _words(title: str) -> str:
    return plain(re.sub(r":[\w-]{1,40}:(?=`)|`", "", title))
