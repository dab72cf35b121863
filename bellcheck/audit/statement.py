"""One chain of a formula, with everything around it that bears on its verdict."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from bellcheck.documents import Formula, place
from bellcheck.findings import Finding, Place, Verdict
from bellcheck.latex.syntax import Chain, Link, Misprint, Node, Span


@dataclass(frozen=True)
class Setting:
    """What the words around a formula say about how far a failure can be trusted."""

    # Why no failure is an error: the formula is assumed, denied, or conditional on the unread.
    vetoes: tuple[str, ...] = ()
    # Why a failure is an error only if one small edit mends it.
    doubts: tuple[str, ...] = ()
    defines: bool = False
    assumed: bool = False
    tied: bool = False  # The text may tie π to the optimum.
    short: bool = False  # A few symbols within a sentence.
    explicit: bool = False  # Put to `check`, so its hypotheses are all there.
    mentioned: frozenset[str] = frozenset()  # Spellings that stand elsewhere in the document.

    def vetoed(self, reason: str) -> Setting:
        return self if self.explicit else replace(self, vetoes=(*self.vetoes, reason))

    @property
    def excused(self) -> bool:
        """Whether even a stray index may be our misreading. An assumption has no such excuse."""
        return self.short or (bool(self.vetoes) and not self.assumed)


@dataclass(frozen=True)
class Statement:
    """links[i] joins members[i] and members[i + 1]. A `borrowed` first member stands in the
    formula before, so its spans do not point into this one."""

    formula: Formula
    members: tuple[Node, ...]
    links: tuple[Link, ...]
    span: Span
    sides: tuple[Node, ...] = ()
    premises: tuple[Chain, ...] = ()
    misprints: tuple[Misprint, ...] = ()
    borrowed: str | None = None
    setting: Setting = field(default_factory=Setting)

    def text(self, member: int) -> str:
        if member == 0 and self.borrowed is not None:
            return self.borrowed
        start, end = self.members[member].span
        return self.formula.latex[start:end]

    def relation(self, step: int, left: int | None = None) -> str:
        """The step as a formula of its own. Step i joins members i and i + 1."""
        start, end = self.links[step].span
        sides = self.text(step if left is None else left), self.text(step + 1)
        return tidy_latex(f"{sides[0]} {self.formula.latex[start:end]} {sides[1]}")

    def pair(self, left: int, step: int) -> Statement:
        """The statement of one step, with `left` as its left side."""
        members = self.members[left], self.members[step + 1]
        borrowed = self.borrowed if left == 0 else None
        return replace(self, members=members, links=(self.links[step],), borrowed=borrowed)

    def where(self) -> str:
        return described(locate(self.formula, self.span))

    def finding(self, step: int, verdict: Verdict, code: str, message: str) -> Finding:
        link, right = self.links[step], self.members[step + 1]
        start = min(link.span[0], right.span[0])
        notes = (m.message for m in self.misprints if start <= m.span[0] <= right.span[1] + 1)
        return Finding(
            verdict,
            self.relation(step),
            message,
            code,
            place=locate(self.formula, (start, max(link.span[1], right.span[1]))),
            step=link.step,
            inline=not self.formula.display,
            notes=tuple(notes),
        )


def described(found: Place) -> str:
    return f"line {found.line}" + (f" of cell {found.cell}" if found.cell else "")


def tidy_latex(text: str) -> str:
    """The text on one line, without the alignment marks of rows that it crosses."""
    if r"\begin" not in text:
        text = text.replace("\\\\", " ").replace("&", " ")
    return " ".join(text.split())


def source_span(formula: Formula, span: Span) -> Span:
    start, end = span[0], min(span[1], len(formula.latex))
    if start >= len(formula.latex):
        return (formula.ends[-1],) * 2 if formula.ends else (formula.start, formula.end)
    if start >= end:
        return formula.starts[start], formula.starts[start]
    return min(formula.starts[start:end]), max(formula.ends[start:end])


def locate(formula: Formula, span: Span | None = None) -> Place:
    start, end = (formula.start, formula.end) if span is None else source_span(formula, span)
    return place(formula.source, start, end)
