"""A policy that is defined as an argmax of values, held to the one-step lookahead of those."""

from __future__ import annotations

from dataclasses import replace

from bellcheck import notation
from bellcheck.audit import wording
from bellcheck.audit.equations import is_argmax
from bellcheck.audit.statement import Statement
from bellcheck.audit.steps import Judge
from bellcheck.findings import Finding
from bellcheck.glossary import Authority, Extent, Glossary, Head
from bellcheck.glossary.entries import Entry
from bellcheck.latex.syntax import Name, Node, Operator
from bellcheck.latex.trees import (
    bare,
    bound_names,
    factors_of,
    names_in,
    scripts_of,
    spelled,
    uses_in,
)
from bellcheck.meaning.reading import Work
from bellcheck.notation import Concept, Property, letters, mainly, written_as
from bellcheck.notation.parsing import parse_formula
from bellcheck.prose import Mood

_USUAL = (
    *notation.TABLES,
    *notation.PAYMENTS,
    *notation.INTEGERS,
    Concept.TRANSITION,
    Concept.STATE,
    Concept.ACTION,
    Concept.POLICY,
)


def judged(glossary: Glossary, pair: Statement, head: Head, work: Work) -> Finding | None:
    if not is_argmax(pair.members[1]) or (text := _standard(glossary, pair, head)) is None:
        return None
    standard = parse_formula(text).chains[0].members[0]
    link = replace(pair.links[0], sign="=")
    posed = replace(pair, members=(standard, pair.members[1]), links=(link,), borrowed=text)
    found = Judge(glossary, posed, [0], work).finding(0)
    if found.verdict.passed and any(map(letters.STAR.has, scripts_of(head.name))):
        return None  # To be greedy is not yet to be optimal.
    if found.verdict.passed:
        message = "it is greedy: it picks the best action by the one-step lookahead"
        return replace(wording.placed(pair, 0, found), message=message)
    if found.fix is None:
        return None
    latex = pair.text(0).strip() + found.fix.formula.removeprefix(" ".join(text.split()))
    message = "this is not the greedy action" if found.verdict.wrong else found.message
    return replace(
        wording.placed(pair, 0, found), message=message, fix=replace(found.fix, formula=latex)
    )


def introduced(glossary: Glossary, statement: Statement) -> Glossary | None:
    """T^π V = T V says that π is greedy for V, unless the text has said what π is."""
    if [link.sign for link in statement.links] != ["="] or statement.stance.mood is Mood.DERIVED:
        return None
    sides = sorted(map(factors_of, statement.members), key=lambda side: len(_marks(side[0])))
    match sides:
        case [(Name() as best, Name() as table), (Name() as own, other)] if table == other:
            marks = _marks(own)
        case _:
            return None
    same = mainly(own, Concept.OPERATOR) and bare(best) == bare(own) and not _marks(best)
    if not same or len(marks) != 1 or marks[0] in scripts_of(table) or statement.stance.claimed:
        return None
    if glossary.properties(marks[0]) or glossary.defining(marks[0]):
        return None
    origin = glossary.origin(Authority.DEFINITION, statement.where(), Extent.SECTION)
    said = frozenset({Property.GREEDY})
    return glossary.with_entry(Entry(marks[0], origin, Concept.POLICY, said, complement=table))


def _marks(operator: Node) -> list[Name]:
    return [each for each in scripts_of(operator) if written_as(each, Concept.POLICY)]


def _standard(glossary: Glossary, pair: Statement, head: Head) -> str | None:
    """The greedy action in the formula's own letters, if it has nothing but the MDP's parts."""
    chooser, *rest = factors_of(pair.members[1])
    assert isinstance(chooser, Operator)
    actions, states = bound_names(chooser), head.call.items if head.call else ()
    values = [n for n, call in uses_in(*rest) if call and mainly(n, Concept.VALUE)]
    paid = [n for n in names_in(*rest) if mainly(n, *notation.PAYMENTS)]
    marks = {id(n) for each in names_in(*rest) for n in names_in(*scripts_of(each))}
    others = (n for n in names_in(*rest) if id(n) not in marks and n.text != glossary.discount)
    if len(actions) != 1 or len(states) != 1 or len(set(values)) != 1 or not paid:
        return None
    if head.name in scripts_of(values[0]):
        return None  # Only an optimal policy is greedy for its own values.
    if not all(glossary.means(name, *_USUAL) and not name.accent for name in others):
        return None
    discounted = any(name.text == glossary.discount for name in names_in(*rest))
    free = Property.UNDISCOUNTED, Property.AVERAGED, Property.FINITE_HORIZON, Property.EPISODIC
    if not discounted and (not glossary.section_discounts or glossary.raised(*free)):
        return None
    s, a, gamma = spelled(states[0]), spelled(actions[0]), spelled(Name(glossary.discount))
    costs = mainly(paid[0], Concept.COST) or glossary.raised(Property.COSTS) is not None
    best = "min" if costs or glossary.survey.minimises else "max"
    reward = paid[0].text if mainly(paid[0], Concept.COST) else "r"
    after = rf"\sum_{{{s}''}} P({s}'' \mid {s}, {a}) {spelled(values[0])}({s}'')"
    return rf"\arg\{best}_{{{a}}} \left[{reward}({s}, {a}) + {gamma} {after}\right]"
