r"""Backslashes that an author doubled because Markdown, as in Hugo, eats one before MathJax runs.

There `\\\\` breaks a row, and `\\{` or `\\gamma` is a command.
"""

from __future__ import annotations

import re

from bellcheck.documents.macros import Table
from bellcheck.documents.tokens import Stream, Token

_PAIR = r"(?<!\\)\\\\"
_ROW_BREAK = re.compile(_PAIR + r"(?:[\s&]|\[\d|\\[a-zA-Z])")
_DOUBLING = re.compile(_PAIR + r"(?:\\\\|\()|\\_\{")
_BRACES = (re.compile(_PAIR + r"\{"), re.compile(_PAIR + r"\}"))
# No row starts with one of these.
_COMMAND = re.compile(
    _PAIR + r"(?:[,;!]|(?:begin|frac|sum|prod|left|right|mid|cdot|math(?:bb|cal|bf|rm)|text|alpha"
    r"|gamma|lambda|theta|nabla|infty|leq?|geq?|subset)(?![a-zA-Z]))"
)
_DOUBLED = re.compile(r"[a-zA-Z]+|[{}|,;:!%#]")
_MORE_BACKSLASHES = re.compile(r"(?:\\\\)+|\\(?=\s)")


def doubles_backslashes(page: str) -> bool:
    """Whether a page shows more signs of doubling than plain row breaks."""
    return len(_DOUBLING.findall(page)) > len(_ROW_BREAK.findall(page))


def undouble(stream: Stream, table: Table, *, on_page: bool) -> None:
    """Make a formula's stream give the tokens that its author meant."""
    latex = stream.text[stream.position : stream.end]
    if "\\\\" not in latex and "\\<" not in latex:
        return
    braces = all(brace.search(latex) for brace in _BRACES)
    commands = (on_page and not _ROW_BREAK.search(latex)) or bool(_COMMAND.search(latex))
    tokens: list[Token] = []
    while token := stream.next():
        if token.text == "\\<":
            token = token._replace(text="<")
        elif token.text == "\\\\":
            after = _DOUBLED.match(stream.text, token.end, stream.end)
            name = "\\" + after[0] if after else ""
            if more := _MORE_BACKSLASHES.match(stream.text, token.end, stream.end):
                token = token._replace(end=more.end())
            elif after and (
                braces if name in ("\\{", "\\}") else commands and _is_command(name, table)
            ):
                token = token._replace(text=name, end=after.end())
            stream.jump(token.end)
        tokens.append(token)
    stream.push(tokens)


def _is_command(name: str, table: Table) -> bool:
    """A single letter more likely starts a row."""
    return len(name) > 2 or not name[1].isalpha() or name in table
