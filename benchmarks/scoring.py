"""What a slip does to a formula, and what the auditor makes of it. The two are kept apart.

`Original.breaks` never asks the auditor. It holds the original's glossary and reading fixed, so
no other reading, hypothesis, doubt or redefinition can excuse the slip, and asks the refuter.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache
from unittest import mock

from bellcheck import codes
from bellcheck.audit import auditor, formulas, logic
from bellcheck.audit.statement import Statement
from bellcheck.audit.statements import Judgement, judge_statement
from bellcheck.audit.text import Text
from bellcheck.audit.trial import Attempt, Trial
from bellcheck.documents import Document, Formula, Source, read
from bellcheck.findings import Finding, Fix, Verdict
from bellcheck.glossary import Glossary
from bellcheck.glossary.comments import project_settings
from bellcheck.language.claims import Claim
from bellcheck.language.terms import And, ClaimError, Compare, Condition
from bellcheck.latex.syntax import Node
from bellcheck.meaning.problems import Unreadable
from bellcheck.meaning.reading import PastLimit, Work
from bellcheck.notation.parsing import parse_formula
from bellcheck.refuter import Evidence, refute

Seen = tuple[Statement, Glossary, list[Finding]]


class Outcome(StrEnum):
    MENDED = "mended"
    CAUGHT = "caught"
    SUSPECTED = "suspected"
    UNCHECKED = "left unchecked"
    DEFINITION = "taken for a definition"
    PASSED = "passed under another reading"
    HARMLESS = "still true"
    FALSE_ALARM = "still true, and flagged"


@dataclass(frozen=True)
class Held:
    """One statement, with the glossary under which it stood and the reading by which it passed."""

    statement: Statement
    glossary: Glossary
    attempt: Attempt
    update: bool

    def claims(self, statement: Statement) -> list[Claim | Unreadable]:
        made = self.attempt.reading.made
        trial = Trial(self.glossary, statement, Work(), update=self.update, picks=made)
        attempt = next(iter(trial))
        if any(made.get(asked, answer) != answer for asked, answer in attempt.reading.made.items()):
            raise Unreadable("the original's reading does not fit it")
        return attempt.steps


@dataclass(frozen=True)
class Original:
    """A display formula whose every relation passes."""

    document: Document
    number: int
    line: str
    held: Sequence[Held]
    before: tuple[Node, str] | None

    @property
    def formula(self) -> Formula:
        return self.document.items[self.number]

    def claims(self, latex: str) -> list[Claim] | None:
        """What `latex` claims under the original's reading; None if it is ill-formed there."""
        formula, stance = _standing_alone(latex), self.held[0].statement.stance
        made = logic.statements(formula, parse_formula(latex), self.before, stance)
        stated = [each for _, each in made if isinstance(each, Statement)]
        if [len(s.links) for s in stated] != [len(h.statement.links) for h in self.held]:
            return None
        try:
            steps = [c for h, s in zip(self.held, stated, strict=True) for c in h.claims(s)]
        except (Unreadable, PastLimit):
            return None
        return steps if all(isinstance(step, Claim) for step in steps) else None

    def breaks(self, latex: str) -> bool:
        claims = self.claims(latex)
        return claims is None or not all(map(_survives, claims))

    def means_the_same(self, latex: str) -> bool:
        """Whether each relation has the original's sign, and each side the original's value."""
        old, new = self.claims(self.formula.latex), self.claims(latex)
        return new is not None and all(
            _agree(one.statement, other.statement, one.given)
            for one, other in zip(old, new, strict=True)
        )

    def audited(self, latex: str) -> list[Finding]:
        """The findings of `latex`, put in the original's place in its document."""
        items = list(self.document.items)
        items[self.number] = _standing_alone(latex)
        document = replace(self.document, items=tuple(items))
        # What follows a formula cannot change its findings any more.
        read = auditor.reading(document, project_settings(document.file))
        return next(each.findings for each in read if each.item == self.number)

    def score(self, latex: str) -> tuple[Outcome, list[Finding]]:
        found = self.audited(latex)
        wrong = [f for f in found if f.verdict.wrong]
        if not self.breaks(latex):
            return (Outcome.FALSE_ALARM if wrong else Outcome.HARMLESS), found
        if wrong:
            fix = next((f.fix for f in wrong if f.fix), None)
            mended = fix is not None and self.means_the_same(_applied(fix, latex))
            return (Outcome.MENDED if mended else Outcome.CAUGHT), found
        verdicts = {f.verdict for f in found}
        if Verdict.SUSPECT in verdicts:
            return Outcome.SUSPECTED, found
        if Verdict.UNCHECKED in verdicts:
            return Outcome.UNCHECKED, found
        return (Outcome.DEFINITION if Verdict.DEFINITION in verdicts else Outcome.PASSED), found


@cache
def originals(path: str) -> dict[int, Original]:
    return passing_in(read(path))


def passing_in(document: Document) -> dict[int, Original]:
    """The displays that pass, each under one reading, by their place among the items."""
    findings, seen = _watched(document)
    text, passing = Text(document), {}
    for number, found in findings.items():
        formula = document.items[number]
        if formula.display and found and all(f.verdict.passed for f in found):
            at = found[0].place
            line = f"{at.file}:{at.line}" + (f" (cell {at.cell})" if at.cell else "")
            held = [_held(*each) for each in seen if each[0].formula is formula]
            original = Original(document, number, line, held, text.before(number))
            if not original.breaks(formula.latex):
                passing[number] = original
    return passing


def _watched(document: Document) -> tuple[dict[int, list[Finding]], list[Seen]]:
    """Each formula's findings, and each statement as the auditor saw it."""
    seen: list[Seen] = []

    def watching(glossary: Glossary, statement: Statement, work: Work) -> Judgement:
        judged = judge_statement(glossary, statement, work)
        seen.append((statement, glossary, judged.findings))
        return judged

    with mock.patch.object(formulas, "judge_statement", watching):
        read = list(auditor.reading(document, project_settings(document.file)))
    numbers = {at for at, item in enumerate(document.items) if isinstance(item, Formula)}
    return {each.item: each.findings for each in read if each.item in numbers}, seen


def _held(statement: Statement, glossary: Glossary, found: list[Finding]) -> Held:
    update = any(f.code == codes.UPDATE_RULE for f in found)
    steps = range(1 if update else len(statement.links))
    best = Trial(glossary, statement, Work(), update=update).ranked(steps)[0]
    return Held(statement, glossary, best, update)


def _standing_alone(latex: str) -> Formula:
    size = len(latex)
    return Formula(latex, True, Source("", latex), 0, size, range(size), range(1, size + 1))


def _applied(fix: Fix, latex: str) -> str:
    lines = latex.split("\n")
    for edit in sorted(fix.edits, key=lambda e: (e.place.line, e.place.column), reverse=True):
        start = sum(len(line) + 1 for line in lines[: edit.place.line - 1]) + edit.place.column - 1
        latex = latex[:start] + edit.new + latex[start + len(edit.old) :]
    return latex


def _survives(claim: Claim) -> bool:
    return isinstance(refute(claim), Evidence)


def _agree(old: Condition, new: Condition, given: Sequence[Condition]) -> bool:
    if isinstance(old, And) and isinstance(new, And) and len(old.parts) == len(new.parts):
        return all(_agree(x, y, given) for x, y in zip(old.parts, new.parts, strict=True))
    if old is new or not (isinstance(old, Compare) and isinstance(new, Compare)):
        return old is new
    sides = (old.left, new.left), (old.right, new.right)
    try:
        same = all(x is y or _survives(Claim(Compare("=", x, y), given)) for x, y in sides)
    except ClaimError:
        return False
    return same and old.sign == new.sign
