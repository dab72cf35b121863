"""The branches of TeX's conditionals: a dead one is skipped, and undecided ones are all read."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from bellcheck.documents import limits
from bellcheck.documents.scopes import Scopes
from bellcheck.documents.tokens import Stream, Token, Unreadable

ENDINGS = ("\\else", "\\or", "\\fi")
_COMMAND = re.compile(r"%.*|\\(?:[a-zA-Z@]+|.)")
_NAMING = ("\\newif", "\\let", "\\def", "\\gdef", "\\newcommand", "\\ifx", "\\ifdefined")
_AHEAD = 2000


class Unended(Unreadable):
    """A dead branch runs to the end of the file."""


@dataclass
class _Open:
    """`within`: the \\fi is among the pending tokens of that stream, as in a macro's body."""

    doubt: str
    within: Stream | None
    has_else: bool = False


class Conditionals:
    """`role` gives "\\if" for a command that opens a conditional, or its meaning among ENDINGS.

    It gives "\\if?" for one that only has the name of a conditional.
    """

    def __init__(self, scopes: Scopes, role: Callable[[str], str]) -> None:
        self.in_formula = False
        self._scopes = scopes
        self._role = role
        self._open: list[_Open] = []
        self._doubts: list[tuple[int, str]] = []  # Each with its conditional's place in `_open`.

    @property
    def depth(self) -> int:
        return len(self._open)

    @property
    def doubt(self) -> str:
        return self.doubt_from(0)

    def doubt_from(self, depth: int) -> str:
        """The doubt among the conditionals that were opened after this many."""
        return self._doubts[-1][1] if self._doubts and self._doubts[-1][0] >= depth else ""

    def enter(self, stream: Stream, holds: bool) -> None:
        if holds or self._skip(stream, ("\\else", "\\fi")) == "\\else":
            self._push(stream, "")

    def enter_case(self, stream: Stream, case: int) -> None:
        while case and (ending := self._skip(stream, ENDINGS)) != "\\else":
            if ending == "\\fi":
                return
            case -= 1
        self._push(stream, "")

    def enter_undecided(self, stream: Stream, doubt: str) -> None:
        self._push(stream, doubt)
        self._doubts.append((self.depth - 1, doubt))
        self._scopes.fork()

    def _push(self, stream: Stream, doubt: str) -> None:
        depth = 0
        for token in reversed(stream.pending):
            stream.budget.spend(1)
            role = self._role(token.text)
            depth += role.startswith("\\if") - (role == "\\fi")
            if depth < 0:
                break
        self._open.append(_Open(doubt, stream if depth < 0 else None))

    def end_branch(self, stream: Stream, ending: str) -> None:
        """A live branch has come to one of ENDINGS."""
        innermost = self._open[-1]
        if innermost.doubt and ending != "\\fi":
            innermost.has_else |= ending == "\\else"
            self._scopes.next_branch()
            return
        self.close_to(self.depth - 1)
        if ending != "\\fi":
            self._skip(stream, ("\\fi",))

    def close_to(self, depth: int) -> None:
        while self.depth > depth:
            closed = self._open.pop()
            if closed.doubt:
                if not closed.has_else:
                    self._scopes.next_branch()
                self._scopes.join(self._doubts.pop()[1])

    def close_within(self, stream: Stream) -> None:
        """With nothing pending, these have lost their \\fi to a command that was not understood."""
        while self._open and self._open[-1].within is stream:
            self.close_to(self.depth - 1)

    def _skip(self, stream: Stream, endings: tuple[str, ...]) -> str:
        depth, last = 0, ""
        while token := _next_command(stream, self.in_formula):
            role = self._role(token.text)
            if depth == 0 and role in endings:
                return role
            if role == "\\if?":
                depth += last not in _NAMING and opens_branches(stream)
            else:
                depth += (role == "\\if") - (role == "\\fi")
            last = token.text
        raise Unended("a conditional lacks its \\fi")


def _next_command(stream: Stream, in_formula: bool) -> Token | None:
    """Whole chapters are switched off, so outside formulas the text is searched, at no cost."""
    while (stream.pending or in_formula) and (token := stream.next()):
        stream.budget.spend(1)
        if token.text[0] == "\\":
            return token
    while found := _COMMAND.search(stream.text, stream.position, stream.end):
        stream.jump(found.end())
        if found[0][0] == "\\":
            return Token(found[0], *found.span())
    stream.jump(stream.end)
    return None


@lru_cache(maxsize=limits.INPUT_DEPTH)
def _last_fi(text: str) -> int:
    return max((found.start() for found in re.finditer(r"\\fi(?![a-zA-Z])", text)), default=-1)


def opens_branches(stream: Stream) -> bool:
    """Whether a package's \\ifsomething ends with \\fi. The others take two or more arguments."""
    fi_is_pending = any(token.text == "\\fi" for token in stream.pending[-_AHEAD:])
    if not fi_is_pending and _last_fi(stream.text) < stream.position:
        return False
    if stream.pending:
        stream.budget.spend(min(len(stream.pending), _AHEAD))
        ahead = "".join(each.text for each in reversed(stream.pending[-_AHEAD:]))
    else:
        ahead = stream.text[stream.position : min(stream.end, stream.position + _AHEAD)]
    if not ahead.startswith(("{", "}")):
        return True
    depth = 0
    for brace in re.finditer(r"\\.|%.*|[{}]", ahead):
        depth += (brace[0] == "{") - (brace[0] == "}")
        if depth <= 0:
            return depth == 0 and not re.match(r"(?:\s|%.*\n)*\{", ahead[brace.end() :])
    return False
