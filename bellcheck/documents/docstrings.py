"""Reads the docstrings of a Python file.

The file is only split into tokens: nothing runs, and the syntax of a later Python does no harm.
"""

from __future__ import annotations

import re
import tokenize
from collections.abc import Iterator
from typing import NamedTuple

from bellcheck.documents.collector import Collector, has_relation
from bellcheck.documents.literals import Docstring, Literal, docstring
from bellcheck.documents.markdown import MarkdownScanner
from bellcheck.documents.model import DocumentError, Formula, Source
from bellcheck.documents.pages import Page, line_starts, with_plain_line_ends
from bellcheck.documents.rst import RstScanner
from bellcheck.documents.tokens import lex

_OPENING = re.compile(r"""([rRuU]?)("{3}|'{3}|["'])""")
_SURROGATE = re.compile("[\ud800-\udfff]")
_RST = re.compile(r"^[ \t]*\.\. [\w:-]+::|:(?:math|param|returns?)[: ]", re.M)
_FENCE = re.compile(r"^[ \t]*```", re.M)
# Quick to search for, and in few files but those with formulas.
_SIGN_OF_A_FORMULA = re.compile(
    r"math::|:math:|```math|\$\$|\\begin\{|\\[\[(]|\$[^$\n]*[=≤≥\\].*\$"
)
_DEEPEST_HEADING = 8


class _Documented(NamedTuple):
    """`depth` is 0 for the module, 1 for what it defines, and so on."""

    name: str
    depth: int
    literals: list[Literal]


def scan_docstrings(module: Source, out: Collector) -> str:
    """Each docstring is a section. Say in which format's syntax comments are to be written."""
    format = "markdown"
    for name, depth, literals in _documented(module):
        source = docstring(module, literals)
        if not source.text.strip():
            continue
        out.outer_level = 0
        if depth:
            out.heading(name.replace("_", " "), min(depth, _DEEPEST_HEADING))
        out.outer_level = depth
        if _RST.search(source.text):
            format = "rst"
        _scan(source, out)
        out.prose("\n\n")
    return format


def _scan(source: Docstring, out: Collector) -> None:
    # Indented text, as under "Returns:", is code to Markdown, so only a fence calls for it.
    if _FENCE.search(source.text) and not _RST.search(source.text):
        MarkdownScanner(Page(source), out).scan()
    else:
        RstScanner(Page(source), out).scan()


def has_formulas(module: Source) -> bool:
    """Whether a docstring has a display or a relation. If it is not Python, whether it looks so."""
    if not _SIGN_OF_A_FORMULA.search(module.text):
        return False
    out = Collector()
    try:
        for _, _, literals in _documented(module):
            if _SIGN_OF_A_FORMULA.search(module.text, literals[0].start, literals[-1].end):
                _scan(docstring(module, literals), out)
    except DocumentError:
        return bool(re.search(r"\.\. math::|:math:`", module.text))
    # A delimiter that is never closed is, in code, mostly one that a sentence mentions.
    formulas = (item for item in out.finish() if isinstance(item, Formula) and not item.problem)
    return any(each.display or has_relation(lex(each.latex)) for each in formulas)


def _documented(module: Source) -> Iterator[_Documented]:
    """Strings that open the module, a class or a function, or that follow an assignment."""
    starts = line_starts(module.text)
    owner: tuple[str, int] | None = ("", 0)
    for depth, tokens in _statements(module):
        words = [token.string for token in tokens]
        strings = [token for token in tokens if token.string not in ("(", ")")]
        literals = [each for token in strings if (each := _literal(token, starts))]
        if owner and literals and len(literals) == len(strings):
            yield _Documented(*owner, literals)
        if _is_header(words):
            owner = words[1 + (words[0] == "async")], depth + 1
        elif tokens[0].type == tokenize.NAME and ("=" in words or ":" in words[1:-1]):
            owner = words[0], depth + 1
        else:
            owner = None


def _is_header(words: list[str]) -> bool:
    return len(words) > 2 and (words[0] in ("def", "class") or words[:2] == ["async", "def"])


def _statements(module: Source) -> Iterator[tuple[int, list[tokenize.TokenInfo]]]:
    """Each one's indent in levels, and its tokens. A body on its header's line is one apart."""
    lines = _SURROGATE.sub("_", with_plain_line_ends(module.text)).split("\n")
    tokens: list[tokenize.TokenInfo] = []
    depth = brackets = 0
    try:
        for token in tokenize.generate_tokens((line + "\n" for line in lines).__next__):
            if token.type in (tokenize.INDENT, tokenize.DEDENT):
                depth += 1 if token.type == tokenize.INDENT else -1
            elif token.type not in (tokenize.COMMENT, tokenize.NL, tokenize.NEWLINE):
                tokens.append(token)
            sign = token.string if token.type == tokenize.OP else ""
            brackets += (sign in ("(", "[", "{")) - (sign in (")", "]", "}"))
            ends_header = (
                sign == ":" and not brackets and _is_header([t.string for t in tokens[:3]])
            )
            if tokens and (token.type == tokenize.NEWLINE or ends_header):
                yield depth, tokens
                tokens = []
    except tokenize.TokenError as error:
        raise _broken(module, error.args[0], error.args[1][0]) from error
    except SyntaxError as error:
        raise _broken(module, error.msg, error.lineno) from error


def _broken(module: Source, cause: str, line: int | None) -> DocumentError:
    return DocumentError(f"{module.file}: not readable as Python: {cause}, at line {line}")


def _literal(token: tokenize.TokenInfo, starts: list[int]) -> Literal | None:
    """None for any token but a plain or raw string."""
    opening = _OPENING.match(token.string) if token.type == tokenize.STRING else None
    if not opening:
        return None
    start = starts[token.start[0] - 1] + token.start[1] + opening.end()
    end = starts[token.end[0] - 1] + token.end[1] - len(opening[2])
    return Literal(start, end, opening[2][0], opening[1] in ("r", "R"))
