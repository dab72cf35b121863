"""The text cut into commands and single characters, as TeX sees it."""

import re
import unicodedata
from itertools import groupby
from typing import NamedTuple

_LEXEME = re.compile(
    r"""(?P<skip> \s+ | %\s*<!\[CDATA\[ | %\s*\]\]> | %[^\n]* | [\u200b-\u200f\u2060-\u2064\ufeff])
      | \\(?:begin|end)\s*\{[A-Za-z]+\*?\}
      | \\[A-Za-z]+ | \\. | ::= | := | =: | << | >> | <= | >= | == | => | -> | (?<=\s)!=
      | .""",
    re.VERBOSE | re.DOTALL,
)


class Lexeme(NamedTuple):
    text: str
    start: int
    end: int


def cut(text: str) -> list[Lexeme]:
    """The lexemes, with Unicode scripts spelled as TeX's."""
    found = [
        Lexeme("\\ " if match[0][1:].isspace() else match[0], *match.span())
        for match in _LEXEME.finditer(text)
        if not match["skip"]
    ]
    if text.isascii():
        return found
    lexemes = []
    for script, group in groupby(found, _script_sign):
        run = list(group)
        if script:
            start, end = run[0].start, run[-1].end
            lexemes += [Lexeme(script, start, start), Lexeme("{", start, start)]
            lexemes += [one._replace(text=unicodedata.normalize("NFKC", one.text)) for one in run]
            lexemes.append(Lexeme("}", end, end))
        else:
            lexemes += run
    return lexemes


def _script_sign(lexeme: Lexeme) -> str:
    tag = unicodedata.decomposition(lexeme.text[0]).partition(" ")[0]
    return {"<sub>": "_", "<super>": "^"}.get(tag, "")


def partners(lexemes: list[Lexeme]) -> dict[int, int]:
    """For each brace or environment that is closed, where. The two may cross."""
    found = {}
    braces: list[int] = []
    environments: list[int] = []
    for index, (text, _, _) in enumerate(lexemes):
        if text == "{":
            braces.append(index)
        elif text == "}":
            if braces:
                found[braces.pop()] = index
        elif text[-1] == "}" and environment_name(text):
            if text.startswith(r"\begin"):
                environments.append(index)
            elif environments:
                found[environments.pop()] = index
    return found


def environment_name(text: str) -> str:
    """The name in a `\\begin` or `\\end` lexeme, without its star; otherwise nothing."""
    return text.partition("{")[2].rstrip("*}")


class Cursor:
    """A place among the lexemes. It never passes `_stop`, the end of what is being read."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._lexemes = cut(text)
        self._partners = partners(self._lexemes)
        self._index = 0
        self._stop = len(self._lexemes)

    def _peek(self) -> str:
        return self._lexemes[self._index].text if self._index < self._stop else ""

    def _end(self) -> int:
        return self._lexemes[self._index - 1].end

    def _skip_to(self, offset: int) -> None:
        while self._index < self._stop and self._lexemes[self._index].start < offset:
            self._index += 1

    def _skip(self, pattern: re.Pattern[str]) -> bool:
        match = pattern.match(self.text, self._end())
        if match:
            self._skip_to(match.end())
        return bool(match)

    def _argument_end(self) -> int:
        """The index after the next lexeme or pair of braces."""
        return min(self._partners.get(self._index, self._index) + 1, self._stop)

    def _argument_source(self) -> str:
        stop = self._argument_end()
        if stop <= self._index:
            return ""
        first, last = self._lexemes[self._index], self._lexemes[stop - 1]
        return self.text[first.end : last.start] if first.text == "{" else first.text

    def _skip_argument(self) -> str:
        source = self._argument_source()
        self._index = max(self._index, self._argument_end())
        return source
