"""Gathers a document's items, and keeps its blocks balanced."""

from __future__ import annotations

import re
from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from bellcheck.documents import limits
from bellcheck.documents.blocks import END_OF_PROOF
from bellcheck.documents.expansion import Expansion
from bellcheck.documents.interpreter import Interpreter
from bellcheck.documents.macros import Table
from bellcheck.documents.model import (
    Block,
    BlockKind,
    Comment,
    DocumentError,
    Formula,
    Heading,
    Item,
    Prose,
    Skipped,
)
from bellcheck.documents.pages import Page
from bellcheck.documents.tokens import Budget, Stream, Token, Unreadable, is_word, spell
from bellcheck.latex import lexicon

_RUN_IN = " run-in"  # No environment or directive has this name.
_SHOWN_OF_A_PROBLEM = 1000
_RELATIONS = {text for text, (_, sign) in lexicon.SYMBOLS.items() if sign in lexicon.STEP_SIGNS}


class _Offsets(array):  # type: ignore[type-arg]
    """A tenth of a tuple's memory, and like it hashable."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(self.tobytes())


@dataclass(frozen=True)
class Extent:
    """Where a formula stands on its page, delimiters included."""

    page: Page
    start: int
    end: int
    display: bool


class Collector:
    def __init__(self, table: Table | None = None) -> None:
        self.table: Table = table or {}
        self.budget = Budget()
        self.items: list[Item] = []
        self.outer_level = 0  # That of the section in which a docstring's own headings lie.
        self._unreadable = 0
        self._words: list[str] = []
        self._open: list[tuple[str, BlockKind]] = []
        self._open_names: Counter[str] = Counter()

    def prose(self, text: str) -> None:
        self._words.append(text)
        if self._open and self._open[-1] == (_RUN_IN, "proof") and END_OF_PROOF.search(text):
            self.close(_RUN_IN)

    def _add(self, item: Item | None) -> None:
        text = re.sub(r"[^\S\n]+", " ", "".join(self._words))
        text = re.sub(r"\n{3,}", "\n\n", re.sub(r" ?\n ?", "\n", text))
        self._words.clear()
        if text.strip() or ("\n\n" in text and self.items and item):
            self.items.append(Prose(text))
        if item:
            self.items.append(item)
        if isinstance(item, Skipped):
            self._count_unreadable(item)

    def _count_unreadable(self, item: Skipped | Formula) -> None:
        self._unreadable += 1
        if self._unreadable > limits.UNREADABLE_PARTS:
            raise DocumentError(
                f"{item.source.file}: more than the limit of {limits.UNREADABLE_PARTS:,} parts "
                f"cannot be read; the first: {self._first_unreadable()}",
                past_limit=True,
            )

    def _first_unreadable(self) -> str:
        parts = (item for item in self.items if isinstance(item, Skipped | Formula))
        return next(
            filter(None, (p.reason if isinstance(p, Skipped) else p.problem for p in parts))
        )

    def heading(self, text: str, level: int) -> None:
        self.end_run_in()
        level = min(level + self.outer_level, 8) if self.outer_level else level
        self._add(Heading(" ".join(text.split()), level))

    def open(self, name: str, kind: BlockKind, title: str = "") -> None:
        if kind != "other":
            self.end_run_in()
        self._open.append((name, kind))
        self._open_names[name] += 1
        self._add(Block(kind, True, " ".join(title.split())))

    def close(self, name: str) -> None:
        """Close the innermost block of this name, and any left open inside it."""
        closed = None
        while self._open_names[name] and closed != name:
            closed, kind = self._open.pop()
            self._open_names[closed] -= 1
            self._add(Block(kind, False))

    def run_in(self, kind: BlockKind, title: str) -> None:
        """Open a block that nothing closes but the next one, a heading or the end of a proof."""
        self.end_run_in()
        if not self._open or self._open[-1][1] != kind:
            self.open(_RUN_IN, kind, title)

    def new_paragraph(self) -> None:
        """A run-in definition ends with its formula, lest all that follows count as defined."""
        defining = self._open[-1:] == [(_RUN_IN, "definition")]
        if defining and isinstance(self.items[-1], Formula):
            self.close(_RUN_IN)

    def end_run_in(self) -> None:
        if self._open and self._open[-1][0] == _RUN_IN:
            self.close(_RUN_IN)

    def skipped(
        self, page: Page, start: int, end: int, reason: str, *, unreadable: bool = False
    ) -> None:
        self._add(Skipped(reason, page.source, page.origin(start), page.origin(end), unreadable))

    def comment(self, page: Page, start: int, end: int, text: str) -> None:
        try:
            text = spell(self.expand(Stream(text, self.budget)).tokens())
        except Unreadable as error:
            self.skipped(page, start, end, f"this comment was not read: {error}")
        else:
            self._add(Comment(text.strip(), page.source, page.origin(start), page.origin(end)))

    def expand(self, stream: Stream, *, escaped: bool = False) -> Expansion:
        tex = Interpreter(self.table)
        expansion = Expansion(stream, tex, escaped=escaped)
        while token := stream.next():
            expansion.feed(token)
        tex.conditionals.close_to(0)
        if tex.doubts:
            raise Unreadable(depends_on(tex.doubts[0]))
        return expansion

    def formula(
        self, extent: Extent, tokens: Sequence[Token], comments: Sequence[Token], doubt: str = ""
    ) -> bool:
        """Add a formula, unless nothing of it shows. `doubt` is a test that it depends on."""
        page = extent.page
        for comment in comments:
            self.comment(page, comment.start, comment.end, comment.text[1:])
        shown = [index for index, token in enumerate(tokens) if not token.text.isspace()]
        if not shown:
            return False
        parts, starts, ends = [" "], _Offsets("i"), _Offsets("i")
        for text, start, end, depth in tokens[shown[0] : shown[-1] + 1]:
            if text[0].isalpha() and is_word(parts[-1]):
                parts.append(" ")
                starts.append(starts[-1])
                ends.append(ends[-1])
            parts.append(text)
            if depth == 0 and len(text) == end - start:
                starts.extend(range(start, end))
                ends.extend(range(start + 1, end + 1))
            else:
                starts.extend([start] * len(text))
                ends.extend([end] * len(text))
        formula = _formula(extent, "".join(parts[1:]), starts, ends)
        if doubt and (extent.display or has_relation(token.text for token in tokens)):
            formula = replace(formula, problem=depends_on(doubt))
        self._add(formula)
        if END_OF_PROOF.search(formula.latex[-20:]) and self._open[-1:] == [(_RUN_IN, "proof")]:
            self.close(_RUN_IN)
        return True

    def problem(self, extent: Extent, error: Unreadable) -> None:
        """Add a formula that cannot be read, with its opening as written."""
        start, end = extent.start, min(extent.end, extent.start + _SHOWN_OF_A_PROBLEM)
        starts, ends = _Offsets("i", range(start, end)), _Offsets("i", range(start + 1, end + 1))
        formula = _formula(extent, extent.page.text[start:end], starts, ends)
        self._add(replace(formula, problem=str(error), past_limit=error.past_limit))
        self._count_unreadable(formula)

    def finish(self) -> tuple[Item, ...]:
        while self._open:
            self.close(self._open[-1][0])
        self._add(None)
        return tuple(self.items)


def has_relation(tokens: Iterable[str]) -> bool:
    return not _RELATIONS.isdisjoint(tokens)


def depends_on(doubt: str) -> str:
    return f"it depends on {doubt}, whose outcome the source does not settle"


def _formula(extent: Extent, latex: str, starts: _Offsets, ends: _Offsets) -> Formula:
    page = extent.page
    if len(page.text) != len(page.source.text):
        starts, ends = (_Offsets("i", map(page.origin, offsets)) for offsets in (starts, ends))
    # A macro that opens a display may take arguments from beyond the delimiter that closes it.
    start = min(page.origin(extent.start), min(starts, default=page.origin(extent.start)))
    end = max(page.origin(extent.end), max(ends, default=0))
    return Formula(latex, extent.display, page.source, start, end, starts, ends)
