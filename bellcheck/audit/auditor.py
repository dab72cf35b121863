"""Reading a document from start to end: each sentence, and then the formulas in it."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from bellcheck import codes
from bellcheck.audit import wording, worked
from bellcheck.audit.formulas import OPEN, judge_formula, restated, whole
from bellcheck.audit.meanings import with_glossary
from bellcheck.audit.statement import Stance, described
from bellcheck.audit.statements import Judgement
from bellcheck.audit.strategy import in_order
from bellcheck.audit.text import Passage, Text
from bellcheck.documents import Comment, Document, Formula, Skipped, place
from bellcheck.findings import Finding, Verdict
from bellcheck.glossary import Authority, Extent, Glossary, comments
from bellcheck.glossary.comments import CLAIM, IGNORE, TRUST, BadComment, Directive
from bellcheck.glossary.entries import Entry
from bellcheck.glossary.introductions import learning
from bellcheck.latex.syntax import Name, Node, Parsed
from bellcheck.meaning.problems import Unreadable
from bellcheck.meaning.reading import PastLimit
from bellcheck.notation import Concept, Property, conventions


@dataclass(frozen=True)
class Read:
    """One formula's findings, and the glossary under which the next is read."""

    item: int
    findings: list[Finding]
    glossary: Glossary


def audit(
    document: Document, settings: Sequence[Directive] = (), *, claimed: bool = False
) -> list[Finding]:
    """`claimed`: every formula is a claim with all its hypotheses stated, as in `check`."""
    return in_order(with_glossary(document, reading(document, settings, claimed=claimed)))


def reading(
    document: Document, settings: Sequence[Directive] = (), *, claimed: bool = False
) -> Iterator[Read]:
    return Auditor(Text(document), claimed=claimed).reading(settings)


def guarded(
    glossary: Glossary,
    formula: Formula,
    parsed: Parsed | None,
    stance: Stance,
    before: tuple[Node, str] | None,
) -> Judgement:
    """Trouble with one formula must not cost the others their verdicts."""
    try:
        if parsed is not None:
            return judge_formula(glossary, formula, parsed, stance, before)
        code, message = (
            codes.PAST_LIMIT if formula.past_limit else codes.NOT_PARSED,
            formula.problem,
        )
    except Unreadable as problem:
        code, message = problem.code, problem.reason
    except PastLimit:
        code, message = codes.PAST_LIMIT, "it is past the limit on work for one formula"
    except RecursionError:
        code, message = codes.PAST_LIMIT, "it is nested past the limit"
    except Exception as problem:
        if os.environ.get("BELLCHECK_TRACEBACK"):
            raise
        code, message = (
            codes.INTERNAL_ERROR,
            f"bellcheck failed here: {type(problem).__name__}: {problem}"[:300],
        )
    return Judgement([whole(formula, code, message)], glossary)


@dataclass
class State:
    """All that one passage hands to the next."""

    glossary: Glossary
    theorems: dict[int, Finding] = field(default_factory=dict)  # What each passage's one states.


@dataclass(frozen=True)
class Auditor:
    """`judge` stands in for `guarded`, whose result must depend on its arguments alone."""

    text: Text
    judge: Callable[..., Judgement] = guarded
    claimed: bool = False

    def reading(self, settings: Sequence[Directive]) -> Iterator[Read]:
        state = self.start(settings)
        for passage in self.text.passages():
            yield from self.through(passage, state)
        yield from self.ending(state)

    def start(self, settings: Sequence[Directive]) -> State:
        glossary = Glossary(self.text.survey)
        if letter := glossary.survey.value_letter:
            origin = glossary.origin(Authority.FORMULA, "its backups", Extent.DOCUMENT)
            glossary = glossary.with_entry(Entry(Name(letter), origin, Concept.VALUE))
        for told in settings:
            glossary = comments.obeying(glossary, told, "the settings", project=True)
        return State(glossary)

    def through(self, passage: Passage, state: State) -> Iterator[Read]:
        """It leaves `state` as it is after the passage."""
        text = self.text
        state.glossary = _entering(state.glossary, text, passage)
        yield Read(-1, [], state.glossary)
        for number in passage.order:
            glossary, markers, notices = _commented(state.glossary, text, number)
            stance = text.stance(passage, number, claimed=self.claimed or CLAIM in markers)
            judged = self.judge(
                glossary, text.formula(number), text.parsed.get(number), stance, text.before(number)
            )
            state.glossary = glossary = judged.glossary
            found = _marked(_in_proof(judged.findings, glossary, state.theorems), markers)
            found = [wording.in_syntax(f, text.document.format) for f in found]
            yield Read(number, notices + found, glossary)

    def ending(self, state: State) -> Iterator[Read]:
        glossary, items = state.glossary, self.text.document.items
        for number, item in enumerate(items):
            if isinstance(item, Skipped):
                code = codes.UNREADABLE_FILE if item.unreadable else codes.OUT_OF_SCOPE
                yield Read(number, [_notice(item, code, item.reason)], glossary)
        _, markers, notices = _commented(glossary, self.text, len(items))
        if IGNORE in markers:
            notices.append(_notice(markers[IGNORE], codes.UNUSED_IGNORE, "no formula follows"))
        yield Read(len(items), notices, glossary)


def _entering(glossary: Glossary, text: Text, passage: Passage) -> Glossary:
    position = passage.sentence.position
    if position.sections != glossary.position.sections:
        habits = {q: a for q, a in glossary.habits.items() if q != conventions.SETTING.question}
        form = "sa" if glossary.reward_form == "s" else glossary.reward_form
        glossary = replace(glossary, habits=habits, reward_form=form)
    glossary = glossary.at(position)
    for table in passage.sentence.tables:
        glossary = worked.with_table(glossary, table, passage.where)
    glossary = worked.with_rates(glossary, passage.sentence, text.parsed, passage.where)
    if not text.is_legible(position):
        origin = glossary.origin(Authority.SENTENCE, passage.where, Extent.SENTENCE)
        return glossary.with_topic(Property.UNREAD_LANGUAGE, origin)
    return learning(glossary, passage.said, passage.mentions, passage.where)


def _commented(
    glossary: Glossary, text: Text, number: int
) -> tuple[Glossary, dict[str, Comment], list[Finding]]:
    """Obey the comments before a formula. Return also its markers, and the comments' faults."""
    notices = []
    for comment in text.comments.get(number, ()):
        try:
            told = comments.directive(comment.text)
            if told.verb not in comments.MARKERS:
                where = described(place(comment.source, comment.start, comment.end))
                glossary = comments.obeying(glossary, told, where)
        except BadComment as problem:
            notices.append(_notice(comment, codes.BAD_COMMENT, str(problem)))
    return glossary, text.markers.get(number, {}), notices


def _in_proof(
    found: list[Finding], glossary: Glossary, results: dict[int, Finding]
) -> list[Finding]:
    """Tell of a fault in a proof whose proof it breaks, and whether the result stands."""
    position = glossary.position
    if "proof" not in position.blocks:
        claims = [f for f in found if not f.inline and f.verdict is not Verdict.DEFINITION]
        if "theorem" in position.blocks and claims:
            results[position.passage] = claims[0]
        return found
    result = results.get(position.passage)
    told = f"this breaks the proof of {position.title or 'the result above'}"
    if result is not None and result.place is not None and result.verdict.passed:
        told += f"; its statement at {described(result.place)} holds ({result.verdict})"
    return [replace(f, notes=(told, *f.notes)) if f.verdict.wrong else f for f in found]


def _marked(found: list[Finding], markers: dict[str, Comment]) -> list[Finding]:
    if TRUST in markers:
        message = "taken as given at the author's request"
        found = [
            restated(f, Verdict.DEFINITION, codes.DEFINITION, message) if f.verdict in OPEN else f
            for f in found
        ]
    if IGNORE not in markers:
        return found
    hidden = [f for f in found if f.verdict.wrong or f.verdict in OPEN]
    if not hidden:
        return [
            _notice(markers[IGNORE], codes.UNUSED_IGNORE, "the formula after it has no fault"),
            *found,
        ]
    message = "ignored at the author's request"
    return [
        restated(f, Verdict.UNCHECKED, codes.IGNORED, message) if f in hidden else f for f in found
    ]


def _notice(item: Comment | Skipped, code: str, message: str) -> Finding:
    return Finding(Verdict.UNCHECKED, "", message, code, place(item.source, item.start, item.end))
