"""Updates of anything but a table of values: moving averages, and steps in the weights of a value.

x ← x + α (y − x) must rest where y = x.
w ← w + α δ ∇v(s, w) is v(s) ← v(s) + α δ when v is a table, and must be sound as that.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from bellcheck import codes, notation
from bellcheck.audit import uninterpreted, wording
from bellcheck.audit.checking import checked
from bellcheck.audit.fixes import Search
from bellcheck.audit.statement import Statement
from bellcheck.audit.targets import as_assignment
from bellcheck.audit.trial import Attempt, Trial, passes
from bellcheck.audit.updates import stands_still
from bellcheck.findings import Finding, Verdict
from bellcheck.glossary import Glossary, Head
from bellcheck.glossary.heads import is_parameter
from bellcheck.latex.syntax import Bracket, Mark, Name, Node, Numeral, Operator, Product, Sum
from bellcheck.latex.trees import (
    factors_of,
    is_plain_bracket,
    names_in,
    names_outside_scripts,
    rewritten,
    stem,
    walk,
)
from bellcheck.meaning.reading import Work
from bellcheck.notation import Concept, Property, letters, mainly

_READINGS = 6


def judged(glossary: Glossary, pair: Statement, head: Head, work: Work) -> Finding | None:
    if not pair.stance.is_asserted or not isinstance(as_assignment(head, pair.members[1])[1], Sum):
        return None
    return _in_weights(glossary, pair, head, work) or _moving_average(glossary, pair, head, work)


def _with_slip(
    trial: Trial, failed: Finding, judge: Callable[[Statement], Finding | None], message: str
) -> Finding | None:
    slip = Search(trial, (), blame_left=False, judge=judge).slip
    if slip is None or failed.verdict is not Verdict.REFUTED:
        return None
    found = slip.offered(wording.placed(trial.statement, 0, failed))
    return replace(found, code=codes.WRONG_UPDATE, message=message)


def _moving_average(glossary: Glossary, pair: Statement, head: Head, work: Work) -> Finding | None:
    body = pair.members[1]
    names = list(dict.fromkeys(names_outside_scripts(body)))
    rates = [n for n in names if letters.RATES.has(n) and n.text != glossary.discount]
    own = [n for n in names if stem(n) == stem(head.name) and n.sup == head.name.sup]
    targets = [n for n in names if n not in rates + own]
    if head.call or any(isinstance(node, Operator) for node in walk(body)):
        return None
    if len(rates) != 1 or len(own) != 1 or len(targets) != 1:
        return None

    def aiming(statement: Statement, at: Node) -> Statement:
        aimed = rewritten(statement.members[1], lambda node: at if node == targets[0] else None)
        link = replace(statement.links[0], sign="=")
        return replace(statement, members=(own[0], aimed), links=(link,))

    plain = replace(glossary, definitions={})

    def rests(statement: Statement, at: Node = own[0]) -> Finding | None:
        return uninterpreted.passed(plain, aiming(statement, at), cites=False)

    # x ← x + α g only takes a step.
    if rests(pair) or rests(pair, Bracket("(", (Numeral("0"),), silent=True)):
        return None
    failed = uninterpreted.refuted(plain, aiming(pair, own[0]))
    message = "this average moves even where its target is the value that it has"
    return failed and _with_slip(Trial(glossary, pair, work), failed, rests, message)


def _as_tabular(glossary: Glossary, pair: Statement, head: Head) -> Statement | None:
    head, body = as_assignment(head, pair.members[1])
    match body:
        case Sum((Name() as old, step), ("+", sign)) if stem(old) == stem(head.name):
            factors = [each for each in factors_of(step) if not isinstance(each, Mark)]
        case _:
            return None
    match factors:
        case [rate, error, Operator("grad"), Name() as value, Bracket() as call]:
            errs = mainly(error, Concept.TD_ERROR) or is_plain_bracket(error)
            if errs and glossary.means(rate, Concept.STEP_SIZE) and mainly(value, *notation.TABLES):
                estimate = Product((value, call))
                moved = Sum((estimate, Product((letters.STEP_SIZE, error))), ("+", sign))
                return replace(pair, members=(estimate, moved))
    return None


def _in_weights(glossary: Glossary, pair: Statement, head: Head, work: Work) -> Finding | None:
    tabular = _as_tabular(glossary, pair, head) if is_parameter(head.name) else None
    if tabular is None or stands_still(pair, head) or glossary.raised(Property.AVERAGED):
        return None

    def attempts(statement: Statement | None) -> list[Attempt]:
        trial = statement and Trial(glossary, statement, work, update=True, most=_READINGS)
        return list(trial or ())

    def sound(statement: Statement) -> Finding | None:
        held = next(filter(passes, attempts(_as_tabular(glossary, statement, head))), None)
        return wording.with_reading(checked(held.claim(0)), held) if held else None

    if (found := sound(pair)) is not None:
        message = "with a table for its approximation, its mean update vanishes at the exact values"
        return replace(wording.placed(pair, 0, found), code=codes.UPDATE_RULE, message=message)
    failing = next((each for each in attempts(tabular) if each.holds(0) is False), None)
    undiscounted = glossary.raised(Property.UNDISCOUNTED, Property.EPISODIC) and all(
        name.text != glossary.discount for name in names_in(*pair.members)
    )
    # Some subtract their Δw.
    if failing is None or undiscounted or head.name.accent == "Delta":
        return None
    return _with_slip(
        Trial(glossary, pair, work),
        wording.with_reading(checked(failing.claim(0)), failing),
        sound,
        "even with a table for its approximation, this update does not settle at the exact values",
    )
