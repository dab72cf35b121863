"""Markdown's blocks, as markdown-it finds them. The rules here only say how far its rules look."""

from __future__ import annotations

import re
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, blockquote, html_block, paragraph
from markdown_it.rules_block.fence import make_fence_rule
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from bellcheck.documents import limits

_INTERRUPTS = ["paragraph", "blockquote", "list"]
_LAZY_LINES = 20
_RAW_HTML = re.compile(r"<(?:!--|(?:script|pre|style|textarea)\b)", re.IGNORECASE)
_LITERAL_DIV = re.compile(r":+[ \t]*\{?(?:math|katex|code(?:-\w+)?|eval-rst|mermaid)(?![\w-])")
_colon_fence = make_fence_rule(markers=(":",))
_div_line = make_fence_rule(markers=(":",), token_type="div")
_pause_line = make_fence_rule(markers=("~",), token_type="pause")


def parse(text: str, *, pauses: bool = False) -> list[Token]:
    """The block tokens. With `pauses`, a line of tildes is a rule and opens no code."""
    parser = _parser(pauses)
    return parser.block.parse(text, parser, {}, []) or []


def leading_rules(text: str) -> Token | None:
    """The token of what may be front matter."""
    if not text.startswith("---"):
        return None
    parser = _front_matter_parser()
    state = StateBlock(text, parser, {}, [])
    parser.block.ruler.getRules("")[0](state, 0, state.lineMax, False)
    return state.tokens[0] if state.tokens else None


@cache
def _front_matter_parser() -> MarkdownIt:
    return MarkdownIt("commonmark").use(front_matter_plugin)


@cache
def _parser(pauses: bool) -> MarkdownIt:
    # markdown-it drops what lies deeper than maxNesting; _too_deep keeps clear of that.
    parser = MarkdownIt("commonmark", {"maxNesting": 2 * limits.NESTING}).use(admon_plugin)
    rules = parser.block.ruler
    rules.disable("reference")  # It would swallow a footnote such as "[^1]: $a=b$".
    rules.at("blockquote", _blockquote, {"alt": _INTERRUPTS})
    rules.at("html_block", _html, {"alt": _INTERRUPTS})
    if pauses:
        rules.before("fence", "pause", _pause, {"alt": _INTERRUPTS})
    rules.before("fence", "div", _div, {"alt": _INTERRUPTS})
    rules.before("code", "too_deep", _too_deep)
    return parser


def _too_deep(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    return state.level >= limits.NESTING and paragraph(state, line, end, silent)


def _div(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Pandoc nests fences of equal length, so each line of colons is a token of its own."""
    if _LITERAL_DIV.match(state.src, _start(state, line)):
        return _colon_fence(state, line, end, silent)
    return _div_line(state, line, line + 1, silent)


def _pause(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    bare = not state.src[_start(state, line) : state.eMarks[line]].strip("~ ")
    return bare and _pause_line(state, line, line + 1, silent)


def _html(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Pandoc, MDX and kramdown read Markdown on the line after a tag, with no blank line."""
    raw = _RAW_HTML.match(state.src, _start(state, line))
    return html_block(state, line, end if raw else line + 1, silent)


def _blockquote(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Each quote would search all the unquoted lines after it, which takes quadratic time."""
    if not blockquote(state, line, end, True):
        return False
    stop, lazy = line + 1, 0
    while not silent and stop < end and lazy < _LAZY_LINES and not state.isEmpty(stop):
        lazy += state.src[_start(state, stop)] != ">" or state.sCount[stop] < state.blkIndent
        stop += 1
    return blockquote(state, line, stop, silent)


def _start(state: StateBlock, line: int) -> int:
    return state.bMarks[line] + state.tShift[line]
