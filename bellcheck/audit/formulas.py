"""One formula: its findings, and what it teaches."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from bellcheck import codes, notation
from bellcheck.audit import logic, wording
from bellcheck.audit.labels import with_labels
from bellcheck.audit.statement import Stance, Statement, described, locate, tidy_latex
from bellcheck.audit.statements import Judgement, judge_statement
from bellcheck.audit.trial import with_sides
from bellcheck.audit.worked.quantities import has_decimals, names_an_entry, parts_of
from bellcheck.documents import Formula
from bellcheck.findings import Finding, Verdict
from bellcheck.glossary import Authority, Extent, Glossary, Hypothesis, Origin, head_of
from bellcheck.glossary.draws import with_draws
from bellcheck.glossary.introductions import lasting
from bellcheck.glossary.ranges import stated_sign, with_ranges
from bellcheck.glossary.survey import first_time, horizon_letter, reward_form
from bellcheck.glossary.timelines import reward_indices
from bellcheck.latex.syntax import Chain, Name, Node, Numeral, Parsed
from bellcheck.latex.trees import names_in, stem
from bellcheck.meaning.reading import Work
from bellcheck.notation import Concept, conventions, mainly
from bellcheck.prose import Mood

OPEN = (Verdict.UNCHECKED, Verdict.SUSPECT)
_SUPPOSING = (Mood.SUPPOSED, Mood.CONDITION)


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
    glossary = _with_reward_index(glossary, members)
    for chain in parsed.chains if stance.mood.is_believed else ():
        origin = glossary.origin(Authority.SENTENCE, described(locate(formula)), Extent.CHAPTER)
        glossary = with_labels(with_draws(glossary, chain, origin), formula, chain, origin)
    found: list[Finding] = []
    rows: list[tuple[Statement, Finding]] = []
    work = Work()
    for chain, made in logic.statements(formula, parsed, before, stance):
        if isinstance(made, Finding):
            found.append(made)
        elif formula.display or logic.is_judged(glossary, chain):
            judged = _statement(glossary, chain, made, work)
            found, glossary = found + judged.findings, judged.glossary
            rows += [(made, first) for first in judged.findings[:1]]
        else:
            glossary = _with_range(glossary, chain, made) or _supposing(glossary, chain, made)
    for odd in _among_claims(rows) if formula.display else ():
        message = "the rows beside it are claims about this symbol, and it was not seen to hold"
        found[found.index(odd)] = restated(odd, Verdict.UNCHECKED, codes.NEEDS_HYPOTHESIS, message)
    if formula.display and not found:
        found = [whole(formula, codes.OUT_OF_SCOPE, "it states no relation")]
    return Judgement(
        sorted(found, key=lambda f: (f.place.line, f.place.column) if f.place else (0, 0)), glossary
    )


def _among_claims(rows: Sequence[tuple[Statement, Finding]]) -> list[Finding]:
    """The rows that were taken to define a value, in a display whose others prove things of it."""
    heads = [(row, head, first) for row, first in rows if (head := parts_of(row.members[0]))]
    shown = {stem(head[0]) for _, head, first in heads if first.verdict.passed}
    return [
        first
        for row, (name, _), first in heads
        if first.verdict is Verdict.DEFINITION and row.links[0].sign == "="
        if not (has_decimals(*row.members) or row.stance.premise or names_an_entry(row.members[0]))
        if mainly(name, *notation.TABLES) and stem(name) in shown and row.members[1] != Numeral("0")
    ]


def _with_habits(glossary: Glossary, members: Sequence[Node]) -> Glossary:
    habits = glossary.habits
    if any(name.text == glossary.discount for name in names_in(*members)):
        habits = {q: a for q, a in habits.items() if q != conventions.SETTING.question}
    horizon, form = (
        horizon_letter(*members) or glossary.horizon,
        reward_form(*members) or glossary.reward_form,
    )
    return replace(glossary, habits=habits, horizon=horizon, reward_form=form)


def _with_reward_index(glossary: Glossary, members: Sequence[Node]) -> Glossary:
    """The other formulas of the section, or else of the document, show how rewards are indexed."""
    cases = {n.text.isupper() for n in names_in(*members) if mainly(n, Concept.REWARD) and n.sub}
    settled = glossary.settled(conventions.REWARD_INDEX)
    if len(cases) != 1 or (settled and settled.origin.authority is not Authority.FORMULA):
        return glossary
    counted, own = (
        glossary.survey.reward_indices,
        Counter(reward_indices(members, glossary.discount)),
    )
    section = counted.get(glossary.position.sections[-1], Counter())
    # One formula against one leaves it to the first.
    for votes, fewest in (
        (section - own, 1 + bool(own)),
        (sum(counted.values(), Counter()) - own, 3),
    ):
        ways = {way: count for (upper, way), count in votes.items() if upper in cases}
        if len(ways) == 1 and sum(ways.values()) >= fewest:
            if settled is not None and settled.answer in ways:
                break
            elsewhere = replace(glossary.position, paragraph=-1)
            origin = Origin(Authority.FORMULA, "the other formulas", Extent.SENTENCE, elsewhere)
            return glossary.with_answer(conventions.REWARD_INDEX, next(iter(ways)), origin)
        if ways:
            break
    return glossary


def _with_range(glossary: Glossary, chain: Chain, statement: Statement) -> Glossary | None:
    mood = statement.stance.mood
    origin = glossary.origin(Authority.SENTENCE, statement.where(), Extent.SECTION)
    if not statement.formula.display and mood.is_believed and (sign := stated_sign(chain)):
        return glossary.with_range(*sign, replace(origin, extent=Extent.PARAGRAPH))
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
        follows = statement.formula.display and (stance.mood is Mood.DERIVED or statement.premises)
        if not stance.claimed and not follows:
            return Judgement(
                [wording.definition(statement, 0, "states a range")] * statement.formula.display,
                ranged,
            )
    judged = judge_statement(glossary, statement, work)
    found, glossary = judged.findings, judged.glossary
    if found and found[0].verdict is Verdict.DEFINITION:  # Its ranges last as long as it does.
        origin = glossary.origin(Authority.SENTENCE, statement.where(), Extent.SECTION)
        glossary = with_sides(glossary, statement, origin)
    if any(finding.verdict in OPEN or finding.verdict.wrong for finding in found):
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
        found = [] if _compares_letters(glossary, statement) else found
    elif stance.mood in _SUPPOSING and not (stance.premise and statement.premises):
        # Of a = b = c, only the first step can be supposed; the others are worked out.
        worked_out = found[1:] if {link.sign for link in chain.links} == {"="} else []
        if worked_out and head_of(statement.members[0]) is None:
            worked_out = found  # And that one only if it gives a symbol a value.
        found = [
            restated(f, Verdict.DEFINITION, codes.DEFINITION, "an assumption")
            if f.verdict is Verdict.UNCHECKED and not any(f is each for each in worked_out)
            else f
            for f in found
        ]
    return Judgement(found, glossary)


def _compares_letters(glossary: Glossary, statement: Statement) -> bool:
    """p ≤ n and η > 0 say what their letters are, however those could be read."""
    alone = all(isinstance(each, Name | Numeral) for each in statement.members)
    names = names_in(*statement.members)
    valued = any(glossary.means(name, *notation.TABLES) for name in names)
    return alone and bool(names) and not valued and statement.links[0].sign in "≤<≥>"


def restated(found: Finding, verdict: Verdict, code: str, message: str) -> Finding:
    return Finding(
        verdict, found.formula, message, code, found.place, step=found.step, inline=found.inline
    )


def whole(formula: Formula, code: str, message: str) -> Finding:
    text, at = tidy_latex(formula.latex)[:2000], locate(formula)
    return Finding(Verdict.UNCHECKED, text, message, code, at, inline=not formula.display)
