"""Reading a document from start to end: each sentence, and then the formulas in it."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from bellcheck import codes
from bellcheck.audit import logic, wording
from bellcheck.audit.statement import Stance, Statement, described, locate, tidy_latex
from bellcheck.audit.statements import Judgement, judge_statement
from bellcheck.audit.text import Passage, Text
from bellcheck.audit.trial import with_sides
from bellcheck.documents import Comment, Document, Formula, Skipped, place
from bellcheck.findings import Finding, Verdict
from bellcheck.glossary import Authority, Extent, Glossary, Hypothesis, comments
from bellcheck.glossary.comments import CLAIM, IGNORE, TRUST, BadComment, Directive
from bellcheck.glossary.draws import with_draws
from bellcheck.glossary.introductions import lasting, learning
from bellcheck.glossary.ranges import with_ranges
from bellcheck.glossary.survey import first_time, horizon_letter, reward_form
from bellcheck.latex.syntax import Chain, Node, Parsed
from bellcheck.latex.trees import names_in
from bellcheck.meaning.problems import Unreadable
from bellcheck.meaning.reading import PastLimit, Work
from bellcheck.notation import Concept, Property, conventions
from bellcheck.prose import Mood

_OPEN = (Verdict.UNCHECKED, Verdict.SUSPECT)
_SUPPOSING = (Mood.SUPPOSED, Mood.CONDITION)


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
    return [
        f
        for each in sorted(reading(document, settings, claimed=claimed), key=lambda r: r.item)
        for f in each.findings
    ]


def reading(
    document: Document, settings: Sequence[Directive] = (), *, claimed: bool = False
) -> Iterator[Read]:
    text = Text(document)
    glossary = Glossary(text.survey)
    for told in settings:
        glossary = comments.obeying(glossary, told, "the settings", project=True)
    results: dict[int, Finding] = {}  # What the theorem of each passage states.
    for passage in text.passages():
        glossary = _entering(glossary, text, passage)
        yield Read(-1, [], glossary)
        for number in passage.order:
            glossary, markers, notices = _commented(glossary, text, number)
            stance = text.stance(passage, number, claimed=claimed or CLAIM in markers)
            judged = _guarded(glossary, text, number, stance)
            glossary = judged.glossary
            found = _marked(_in_proof(judged.findings, glossary, results), markers)
            yield Read(
                number, notices + [wording.in_syntax(f, document.format) for f in found], glossary
            )
    for number, item in enumerate(document.items):
        if isinstance(item, Skipped):
            code = codes.UNREADABLE_FILE if item.unreadable else codes.OUT_OF_SCOPE
            yield Read(number, [_notice(item, code, item.reason)], glossary)
    _, markers, notices = _commented(glossary, text, len(document.items))
    if IGNORE in markers:
        notices.append(_notice(markers[IGNORE], codes.UNUSED_IGNORE, "no formula follows"))
    yield Read(len(document.items), notices, glossary)


def _entering(glossary: Glossary, text: Text, passage: Passage) -> Glossary:
    position = passage.sentence.position
    if position.sections != glossary.position.sections:
        habits = {q: a for q, a in glossary.habits.items() if q != conventions.SETTING.question}
        form = "sa" if glossary.reward_form == "s" else glossary.reward_form
        glossary = replace(glossary, habits=habits, reward_form=form)
    glossary = glossary.at(position)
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


def _guarded(glossary: Glossary, text: Text, number: int, stance: Stance) -> Judgement:
    """Trouble with one formula must not cost the others their verdicts."""
    formula = text.formula(number)
    try:
        if not formula.problem:
            return judge_formula(
                glossary, formula, text.parsed[number], stance, text.before(number)
            )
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
    return Judgement([_whole(formula, code, message)], glossary)


def judge_formula(
    glossary: Glossary,
    formula: Formula,
    parsed: Parsed,
    stance: Stance,
    before: tuple[Node, str] | None,
) -> Judgement:
    """`before` is how the display before it ends, for a formula that opens with a relation sign."""
    members = [node for chain in parsed.chains for node in (*chain.members, *chain.sides)]
    glossary = _with_habits(glossary, members)
    if (first := first_time(*members)) is not None and stance.mood.is_believed:
        origin = glossary.origin(Authority.FORMULA, described(locate(formula)), Extent.SECTION)
        glossary = glossary.with_answer(conventions.FIRST_TIME, first, origin)
    for chain in parsed.chains if stance.mood.is_believed else ():
        origin = glossary.origin(Authority.SENTENCE, described(locate(formula)), Extent.CHAPTER)
        glossary = with_draws(glossary, chain, origin)
    found: list[Finding] = []
    work = Work()
    for chain, made in logic.statements(formula, parsed, before, stance):
        if isinstance(made, Finding):
            found.append(made)
        elif formula.display or logic.is_judged(glossary, chain):
            judged = _statement(glossary, chain, made, work)
            found, glossary = found + judged.findings, judged.glossary
        else:
            glossary = _with_range(glossary, chain, made) or _supposing(glossary, chain, made)
    if formula.display and not found:
        found = [_whole(formula, codes.OUT_OF_SCOPE, "it states no relation")]
    return Judgement(
        sorted(found, key=lambda f: (f.place.line, f.place.column) if f.place else (0, 0)), glossary
    )


def _with_habits(glossary: Glossary, members: Sequence[Node]) -> Glossary:
    habits = glossary.habits
    if any(name.text == glossary.discount for name in names_in(*members)):
        habits = {q: a for q, a in habits.items() if q != conventions.SETTING.question}
    horizon, form = (
        horizon_letter(*members) or glossary.horizon,
        reward_form(*members) or glossary.reward_form,
    )
    return replace(glossary, habits=habits, horizon=horizon, reward_form=form)


def _with_range(glossary: Glossary, chain: Chain, statement: Statement) -> Glossary | None:
    mood = statement.stance.mood
    origin = glossary.origin(Authority.SENTENCE, statement.where(), Extent.SECTION)
    passing = mood is Mood.CONDITION and not glossary.sets_up_the_mdp
    origin = replace(origin, extent=Extent.PARAGRAPH) if passing else lasting(origin)
    ranged = with_ranges(glossary, chain, origin)
    return glossary if ranged is not None and not mood.is_believed else ranged


def _supposing(glossary: Glossary, chain: Chain, statement: Statement) -> Glossary:
    """A relation that was not shown is a hypothesis if the text supposes it, else a mention."""
    stance = statement.stance
    if (
        chain.continues
        or stance.premise
        or not stance.mood.is_believed
        or not logic.is_exact(chain)
    ):
        return glossary
    stated = stance.mood in _SUPPOSING or (
        stance.mood is Mood.DEFINED and not statement.formula.display
    )
    extent = Extent.SENTENCE if stance.mood is Mood.CONDITION else Extent.PASSAGE
    if not stated and _gives_a_tolerance(glossary, chain, statement):
        stated, extent = True, Extent.PARAGRAPH
    elif glossary.position.blocks[-1:] == ("theorem",):
        extent = Extent.PASSAGE
    elif stated and extent is Extent.PASSAGE and chain.links[0].sign == "=":
        extent = Extent.PARAGRAPH  # An equation picks a special case, which the text soon leaves.
    origin = glossary.origin(Authority.SENTENCE, statement.where(), extent)
    written = tidy_latex(
        statement.formula.latex[chain.members[0].span[0] : chain.members[-1].span[1]]
    )
    hypothesis = Hypothesis(chain, written, origin, stated, stance.pointwise)
    if extent is not Extent.PASSAGE:
        mention = replace(hypothesis, stated=False, origin=replace(origin, extent=Extent.PASSAGE))
        glossary = glossary.with_hypothesis(mention)
    return glossary.with_hypothesis(hypothesis)


def _gives_a_tolerance(glossary: Glossary, chain: Chain, statement: Statement) -> bool:
    """‖P − P′‖ ≤ ε within a sentence says what ε is, whatever the verb."""
    bounds = [link.sign for link in chain.links] in (["≤"], ["<"])
    return (
        bounds
        and not statement.formula.display
        and glossary.means(chain.members[1], Concept.TOLERANCE)
    )


def _statement(glossary: Glossary, chain: Chain, statement: Statement, work: Work) -> Judgement:
    stance = statement.stance
    if (ranged := _with_range(glossary, chain, statement)) is not None:
        if not stance.claimed and not (statement.formula.display and stance.mood is Mood.DERIVED):
            return Judgement(
                [wording.definition(statement, 0, "states a range")] * statement.formula.display,
                ranged,
            )
    judged = judge_statement(glossary, statement, work)
    found, glossary = judged.findings, judged.glossary
    if found and found[0].verdict is Verdict.DEFINITION:  # Its ranges last as long as it does.
        origin = glossary.origin(Authority.SENTENCE, statement.where(), Extent.SECTION)
        glossary = with_sides(glossary, statement, origin)
    if any(finding.verdict in _OPEN or finding.verdict.wrong for finding in found):
        glossary = _supposing(glossary, chain, statement)
    if (
        found
        and found[0].verdict.wrong
        and found[0].step in (None, 1)
        and logic.defines(glossary, chain)
    ):
        # Formulas that follow a mistaken definition faithfully are not reported again.
        origin = glossary.origin(Authority.FORMULA, statement.where(), Extent.DOCUMENT)
        mistaken = replace(chain, members=chain.members[:2], links=chain.links[:1])
        glossary = glossary.with_hypothesis(
            Hypothesis(mistaken, statement.relation(0), origin, stated=False)
        )
    if stance.short:
        # "s_0 = s" and "α = 0.1" assert nothing that a reader would ask about.
        found = [f for f in found if f.verdict.passed or f.verdict.wrong]
    elif stance.mood in _SUPPOSING:
        # Of a = b = c, only the first step can be supposed; the others are worked out.
        worked_out = found[1:] if {link.sign for link in chain.links} == {"="} else []
        found = [
            _restated(f, Verdict.DEFINITION, codes.DEFINITION, "an assumption")
            if f.verdict is Verdict.UNCHECKED and not any(f is each for each in worked_out)
            else f
            for f in found
        ]
    return Judgement(found, glossary)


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
            _restated(f, Verdict.DEFINITION, codes.DEFINITION, message) if f.verdict in _OPEN else f
            for f in found
        ]
    if IGNORE not in markers:
        return found
    hidden = [f for f in found if f.verdict.wrong or f.verdict in _OPEN]
    if not hidden:
        return [
            _notice(markers[IGNORE], codes.UNUSED_IGNORE, "the formula after it has no fault"),
            *found,
        ]
    message = "ignored at the author's request"
    return [
        _restated(f, Verdict.UNCHECKED, codes.IGNORED, message) if f in hidden else f for f in found
    ]


def _restated(found: Finding, verdict: Verdict, code: str, message: str) -> Finding:
    return Finding(
        verdict, found.formula, message, code, found.place, step=found.step, inline=found.inline
    )


def _whole(formula: Formula, code: str, message: str) -> Finding:
    text, at = tidy_latex(formula.latex)[:2000], locate(formula)
    return Finding(Verdict.UNCHECKED, text, message, code, at, inline=not formula.display)


def _notice(item: Comment | Skipped, code: str, message: str) -> Finding:
    return Finding(Verdict.UNCHECKED, "", message, code, place(item.source, item.start, item.end))
