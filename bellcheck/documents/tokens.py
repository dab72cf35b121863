"""TeX's tokens, each with its place, in a stream that macros can push back onto."""

from __future__ import annotations

import html
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from bellcheck.documents import limits


class Token(NamedTuple):
    """`depth` counts the macro calls that made the token; at 0 it stands in the file."""

    text: str
    start: int
    end: int
    depth: int = 0


class Unreadable(Exception):
    """A formula or a macro call cannot be expanded."""

    def __init__(self, message: str, *, past_limit: bool = False) -> None:
        super().__init__(message)
        self.past_limit = past_limit


class Budget:
    """The work that macros may still do, in one formula and in the whole document."""

    def __init__(self) -> None:
        self._document = limits.DOCUMENT_EXPANSION
        self._formula = limits.EXPANSION

    def grant(self, characters: int) -> None:
        self._document += characters * limits.DOCUMENT_EXPANSION_PER_CHARACTER

    def renew(self) -> None:
        self._formula = min(limits.EXPANSION, max(self._document, limits.EXPANSION_FLOOR))

    def spend(self, tokens: int) -> None:
        self._document -= min(tokens, max(self._formula, 0))
        self._formula -= tokens
        if self._formula < 0:
            whose = "its" if self._document > 0 else "this document's"
            raise Unreadable(f"{whose} macros expand past the limit on work", past_limit=True)


DIRECTIVE = re.compile(r"[%\s]*bellcheck\s*:")
_TEX = (
    r"(?P<comment>%[^\n]*(?:\n(?![ \t]*\n)[ \t]*)?)"
    r"|\\[a-zA-Z@]+|\\[^\n]|#[1-9#]"
)
_DEBRIS = r"%?[ ]?<!\[CDATA\[|%[ ]?\]\]>|\(\\?#eq:[^()\s]{1,200}\)|[\u200b\ufeff]|\{% ?\w*raw ?%\}"
_PLAIN_RUN = re.compile(r"[^\\%${}~&]+")
_TEX_LEXER = re.compile(_TEX + r"|\s+|.", re.DOTALL)


@lru_cache(maxsize=16)
def markup_lexer(quotes: int = 0) -> re.Pattern[str]:
    """For TeX inside another markup, `quotes` block quotes deep."""
    return re.compile(
        rf"(?P<debris>{_DEBRIS})|(?P<entity>&(?:[a-zA-Z]{{2,8}}|#\d{{1,6}}|#x[\da-fA-F]{{1,5}});)"
        rf"|(?P<percent>(?<=\d)%)|(?P<remark><!--[^\n]{{0,1000}}?-->|%[^\n]*)"
        rf"|(?P<newline>\n(?:[ \t]*>){{0,{quotes}}})|{_TEX}|[ \t]+|.",
        re.DOTALL,
    )


class _Doubted(NamedTuple):
    """Pending tokens that lie above `beneath` others, and stand before `end` in the text."""

    doubt: str
    beneath: int
    end: int


class Stream:
    """The tokens of text[position:end]. Of comments, only those meant for bellcheck remain.

    A doubt is a test whose outcome is not known, and on which it depends whether TeX reads a token.
    """

    def __init__(
        self,
        text: str,
        budget: Budget,
        position: int = 0,
        end: int | None = None,
        lexer: re.Pattern[str] = _TEX_LEXER,
    ) -> None:
        self.text = text
        self.budget = budget
        self.position = position
        self.end = len(text) if end is None else end
        self.pending: list[Token] = []
        self.reached = position  # The end of the token read last.
        self.doubt = ""  # On all that is still to come.
        self._lexer = lexer
        self._doubted: _Doubted | None = None

    def next(self) -> Token | None:
        token = self.pending.pop() if self.pending else self._lex()
        if token:
            self.reached = token.end
        return token

    def _lex(self) -> Token | None:
        while found := self._lexer.match(self.text, self.position, self.end):
            start, self.position = found.span()
            text = found[0]
            match found.lastgroup:
                case None:
                    pass
                case "comment" | "remark":
                    remark = text.removeprefix("<!--").removesuffix("-->")
                    if not (directive := DIRECTIVE.match(remark)):
                        continue
                    said = "%" + remark[directive.end() :].rstrip()
                    return Token(said, start, start + len(text.rstrip()))
                case "entity":
                    text = html.unescape(text).replace("%", "\\%") or " "
                case "percent":
                    text = "\\%"
                case "newline":
                    text = "\n"
                case _:
                    continue
            return Token(text, start, self.position)
        return None

    def words(self) -> str:
        """A run of text with nothing of TeX in it: the fast path through prose."""
        found = None if self.pending else _PLAIN_RUN.match(self.text, self.position, self.end)
        if not found:
            return ""
        self.position = self.reached = found.end()
        return found[0]

    def push(self, tokens: Sequence[Token]) -> None:
        self.pending.extend(reversed(tokens))

    def push_doubted(self, tokens: Sequence[Token], doubt: str) -> None:
        """Push tokens that TeX may never read. What macros make of them is in doubt too."""
        beneath, end = len(self.pending), max((token.end for token in tokens), default=0)
        if outer := self._doubted:
            doubt, beneath, end = outer.doubt, min(beneath, outer.beneath), max(end, outer.end)
        self._doubted = _Doubted(doubt, beneath, end)
        self.push(tokens)

    def doubt_on(self, token: Token) -> str:
        """For the token that was read last."""
        return self.doubt_on_pending(token) or self.doubt

    def doubt_on_pending(self, token: Token) -> str:
        doubted = self._doubted
        if doubted and (token.start >= doubted.end or len(self.pending) < doubted.beneath):
            doubted = self._doubted = None
        return doubted.doubt if doubted else ""

    def over(self, tokens: Sequence[Token]) -> Stream:
        """A stream of just these tokens, on the same budget."""
        stream = Stream("", self.budget)
        stream.push(tokens)
        return stream

    def jump(self, position: int) -> None:
        self.pending.clear()
        self.position = self.reached = position

    def accept(self, text: str, *, spaces: bool = True) -> bool:
        """Read `text` if it comes next, after any spaces. Otherwise read nothing."""
        position, reached, was_pending = self.position, self.reached, bool(self.pending)
        seen: list[Token] = []
        while token := self.next():
            if token.text == text:
                return True
            seen.append(token)
            if not spaces or not token.text.isspace() or is_paragraph(token) or len(seen) > 8:
                break
        if was_pending:
            self.push(seen)
        else:
            self.position = position
        self.reached = reached
        return False

    def peek(self) -> str:
        """The next token, which is left unread."""
        position, reached, was_pending = self.position, self.reached, bool(self.pending)
        token = self.next()
        if token and was_pending:
            self.pending.append(token)
        self.position, self.reached = position, reached
        return token.text if token else ""

    def single(self) -> Token:
        """The next token that is not a space, even if it is a brace."""
        while token := self.next():
            if not token.text.isspace() and token.text[0] != "%":
                return token
        raise Unreadable("a command lacks an argument")

    def skip_spaces(self) -> None:
        while (text := self.peek()).isspace() and text.count("\n") < 2:
            self.next()

    def argument(self) -> list[Token]:
        """One token, or a group without its braces."""
        while token := self.next():
            if token.text == "{":
                return self.until("}")
            if token.text == "}":
                self.push([token])
                break
            if not token.text.isspace():
                return [token]
        raise Unreadable("a command lacks an argument")

    def optional(self, opener: str = "[", closer: str = "]") -> list[Token] | None:
        return self.until(closer) if self.accept(opener) else None

    def balanced(self, opener: str, closer: str) -> list[Token] | None:
        """Like `optional`, but brackets may nest inside, as in xparse."""
        tokens = self.optional(opener, closer)
        if tokens is None or opener in (closer, "{"):
            return tokens
        unclosed = _count_unbraced(tokens, opener)
        while unclosed:
            tokens.append(Token(closer, max(0, self.reached - 1), self.reached, 1))
            more = self.until(closer)
            tokens += more
            unclosed += _count_unbraced(more, opener) - 1
        return tokens

    def until(self, *closer: str) -> list[Token]:
        """The tokens before `closer`, which is read too. One inside braces does not count."""
        tokens: list[Token] = []
        depth = 0
        while depth >= 0 and (token := self.next()):
            self.budget.spend(1)
            tokens.append(token)
            closes = depth == 0 and token.text == closer[-1]
            if closes and tuple(last.text for last in tokens[-len(closer) :]) == closer:
                return tokens[: -len(closer)]
            depth += (token.text == "{") - (token.text == "}")
        raise Unreadable(f"a command's argument lacks its closing {''.join(closer)}")

    def name(self) -> str:
        """An argument as plain text."""
        return spell(self.argument()).strip()


def _count_unbraced(tokens: Iterable[Token], text: str) -> int:
    depth = count = 0
    for token in tokens:
        depth += (token.text == "{") - (token.text == "}")
        count += depth == 0 and token.text == text
    return count


def made(texts: Iterable[str], command: Token, stream: Stream) -> list[Token]:
    """Tokens that stand for a command and the arguments that it has read."""
    end = max(command.end, stream.reached)
    tokens = [Token(text, command.start, end, command.depth + 1) for text in texts]
    stream.budget.spend(len(tokens))
    return tokens


def is_paragraph(token: Token) -> bool:
    return token.text.count("\n") > 1


def is_word(text: str) -> bool:
    """Whether this is a command that a following letter would run into."""
    return text[0] == "\\" and (text[-1].isalpha() or text[-1] == "@")


def spell(tokens: Iterable[Token]) -> str:
    parts = [" "]
    for token in tokens:
        if token.text[0].isalpha() and is_word(parts[-1]):
            parts.append(" ")
        if token.text[0] != "%":
            parts.append(token.text)
    return "".join(parts[1:])


def significant(texts: Iterable[str]) -> tuple[str, ...]:
    """The tokens as TeX has them: with no space after a command's name, and none in a run."""
    kept, last = [], "{"
    for text in texts:
        if text[0] != "%" and not (text.isspace() and (is_word(last) or last.isspace())):
            kept.append(" " if text.isspace() else text)
        last = text
    return tuple(kept)


def lex(text: str) -> tuple[str, ...]:
    return tuple(found[0] for found in _TEX_LEXER.finditer(text) if not found.lastgroup)
