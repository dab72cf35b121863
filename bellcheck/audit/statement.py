"""One chain of a formula, with everything around it that bears on its verdict."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from bellcheck.documents import Formula, place
from bellcheck.documents.references import References
from bellcheck.findings import Finding, Place, Verdict
from bellcheck.latex.syntax import Chain, Link, Misprint, Name, Node, Span
from bellcheck.latex.trees import walk
from bellcheck.notation import Concept
from bellcheck.prose import Mood
from bellcheck.prose.moves import Told


@dataclass(frozen=True)
class Stance:
    """What the sentence around a formula does with it."""

    mood: Mood = Mood.ASSERTED
    name: Concept | None = None  # What the sentence calls it.
    unread: str = ""  # A condition in words that was not understood.
    pointwise: bool = False
    introduced: tuple[Name, ...] = ()  # The sentence's other symbols.
    obstacles: tuple[str, ...] = ()  # Why the formula is not a whole statement by itself.
    premise: bool = False  # Another chain of its own formula follows from it.
    short: bool = False  # A few symbols within a sentence.
    references: References = field(default_factory=References)
    told: Told = field(default_factory=Told)  # The moves of its example, from the words before it.
    claimed: bool = False  # Its hypotheses are all there, as in `check`.

    @property
    def is_asserted(self) -> bool:
        stated = self.mood in (Mood.ASSERTED, Mood.DERIVED, Mood.DEFINED)
        return stated and not self.obstacles and not self.short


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
    stance: Stance = field(default_factory=Stance)
    after_dots: tuple[Link, ...] = ()  # As the last sign is in a ≤ … ≤ b.

    def hindered(self, obstacle: str) -> Statement:
        if self.stance.claimed:
            return self
        return replace(
            self, stance=replace(self.stance, obstacles=(*self.stance.obstacles, obstacle))
        )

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
        made = replace(self, members=members, links=(self.links[step],), borrowed=borrowed)
        return (
            replace(made, stance=replace(self.stance, mood=Mood.DERIVED))
            if self._works_out(step)
            else made
        )

    def _works_out(self, step: int) -> bool:
        """In "if x = f = g", only the first step is the condition, unless g is a mere value."""
        supposed = self.stance.mood in (Mood.SUPPOSED, Mood.CONDITION) and self.formula.display
        long = all(len(walk(member)) > 4 for member in self.members[step : step + 2])
        return supposed and step > 0 and long and all(link.sign == "=" for link in self.links)

    def where(self) -> str:
        return described(locate(self.formula, self.span))

    def finding(self, step: int, verdict: Verdict, code: str, message: str) -> Finding:
        link, right = self.links[step], self.members[step + 1]
        start = min(link.span[0], right.span[0])
        first = start if step else self.span[0]
        notes = (m.message for m in self.misprints if first <= m.span[0] <= right.span[1] + 1)
        return Finding(
            verdict,
            self.relation(step),
            message,
            code,
            place=locate(self.formula, (start, max(link.span[1], right.span[1]))),
            step=link.step,
            inline=not self.formula.display,
            notes=tuple(dict.fromkeys(notes)),
        )


def described(found: Place) -> str:
    if found.page:
        return found.on_page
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
