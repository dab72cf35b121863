"""Reads one formula of a LaTeX file. Macros may open it, close it, or both."""

from __future__ import annotations

import re

from bellcheck.documents.collector import Collector, Extent
from bellcheck.documents.expansion import DISPLAY_ENVIRONMENT, Expansion, environment_name
from bellcheck.documents.interpreter import Interpreter
from bellcheck.documents.pages import Page
from bellcheck.documents.tokens import Stream, Token, Unreadable, is_paragraph

_DELIMITER = re.compile(
    rf"(?<!\\)(?:\$\$|\\[\[\]])|\\(?:begin|end)\s*\{{(?:{DISPLAY_ENVIRONMENT}|document|frame)\}}"
)
_DISPLAY = re.compile(DISPLAY_ENVIRONMENT)
_SYMBOLS = ("$", "$$", "\\]", "\\)")


class MathReader:
    """`closer` is a closing delimiter, or the name of an environment."""

    def __init__(self, page: Page, stream: Stream, out: Collector, tex: Interpreter) -> None:
        self.overlays = 0  # Open in the text around the formula, which may close them.
        self._latest = -1
        self._page = page
        self._stream = stream
        self._out = out
        self._tex = tex

    def read(self, opener: Token, closer: str) -> None:
        stream, tex = self._stream, self._tex
        display = closer not in ("$", "\\)", "math")
        if opener.start > self._latest:  # A loop of macros that repeats a formula earns nothing.
            self._latest = opener.start
            stream.budget.renew()
        doubt, doubts = tex.doubt_on(opener, stream), len(tex.doubts)
        groups, conditionals = tex.scopes.depth, tex.conditionals.depth
        tex.open("formula")
        expansion = Expansion(stream, tex)
        expansion.spare_closers = self.overlays
        try:
            if _DISPLAY.fullmatch(closer):
                expansion.feed(opener)
            closed = self._gather(closer, expansion)
            problem = None if closed else Unreadable(f"its closing {_written(closer)} is missing")
        except Unreadable as error:
            tex.conditionals.close_to(conditionals)
            stream.jump(opener.start)
            for _ in range(2 if closer == "$$" else 1):
                stream.next()
            self._gather(closer, None)
            problem = error
        tex.scopes.close_to(groups)
        extent = Extent(self._page, opener.start, max(opener.end, stream.reached), display)
        if problem:
            self._out.problem(extent, problem)
        else:
            doubt = doubt or tex.doubt_since(doubts)
            self._out.formula(extent, expansion.tokens(), expansion.comments, doubt)
            self.overlays = expansion.spare_closers + expansion.open_overlays

    def inline(self, command: Token, body: list[Token]) -> None:
        """The argument of \\ensuremath."""
        end = max(command.end, self._stream.reached)
        stream, tex = self._stream.over(body), self._tex
        doubt, doubts = tex.doubt_on(command, self._stream), len(tex.doubts)
        groups = tex.scopes.depth
        tex.open("formula")
        expansion = Expansion(stream, tex)
        while token := stream.next():
            expansion.feed(token)
        extent = Extent(self._page, command.start, end, display=False)
        tex.scopes.close_to(groups)
        doubt = doubt or tex.doubt_since(doubts)
        self._out.formula(extent, expansion.tokens(), expansion.comments, doubt)

    def _gather(self, closer: str, expansion: Expansion | None) -> bool:
        """Read up to the closer, or to where it should have been. Say whether it was there."""
        stream = self._stream
        reached = stream.reached
        while token := stream.next():
            text = token.text
            nested = bool(expansion and text in ("$", "\\)") and expansion.in_text)
            if text == "$" and closer == "$$" and stream.accept("$", spaces=False):
                return True
            if text == closer and closer in _SYMBOLS and not nested:
                return True
            name = environment_name(stream) if text in ("\\begin", "\\end") else ""
            if text == "\\end" and name == closer:
                self._close_environment(token, expansion if name != "math" else None)
                return True
            if self._breaks_off(token, name, closer):
                stream.push([token])
                stream.reached = reached
                return False
            if expansion:
                expansion.feed(token)
            reached = reached if text.isspace() else stream.reached
        stream.reached = reached
        return False

    def _close_environment(self, end: Token, expansion: Expansion | None) -> None:
        token: Token | None = end
        while token:
            if expansion:
                expansion.feed(token)
            token = None if token.text == "}" else self._stream.next()

    def _breaks_off(self, token: Token, name: str, closer: str) -> bool:
        """A blank line ends a formula, as in TeX, unless the next delimiter is plainly its own."""
        if is_paragraph(token):
            ahead = self._page.find(_DELIMITER, token.end)
            return closer == "$$" or not ahead or ahead[0] != _written(closer)
        if name in ("document", "frame"):
            return True
        # Authors do put an align inside $$ or \[, and many renderers let them.
        if token.text == "\\begin" and _DISPLAY.fullmatch(name):
            return closer not in ("$$", "\\]")
        return token.text == "\\[" and token.text not in self._out.table


def _written(closer: str) -> str:
    return closer if closer in _SYMBOLS else f"\\end{{{closer}}}"
