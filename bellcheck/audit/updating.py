"""Update rules, checked by where their mean update vanishes."""

from __future__ import annotations

from dataclasses import replace

from bellcheck import codes
from bellcheck.audit import sparing, strays, verdicts
from bellcheck.audit.fixes import Search
from bellcheck.audit.statement import Statement
from bellcheck.audit.trial import Attempt, Trial
from bellcheck.check import check_claim
from bellcheck.findings import Finding, Verdict
from bellcheck.language.claims import Claim
from bellcheck.language.terms import And, Compare
from bellcheck.meaning import worth
from bellcheck.meaning.context import Context, Head
from bellcheck.meaning.problems import Unreadable
from bellcheck.meaning.shapes import is_name, names_in, stem
from bellcheck.refuter import glance

_TABLES = "VvQqUJ"


def is_update(context: Context, statement: Statement, head: Head) -> bool:
    """Whether an equation is written like an assignment: V_{k+1} = … V_k, or V = V + α …."""
    if head.name.text not in _TABLES or head.operand is not None:
        return False
    names = names_in(statement.members[1])
    namesakes = [name for name in names if stem(name)[:2] == stem(head.name)[:2]]
    stepped = bool(namesakes) and any(
        is_name(n, "αη") and n.text != context.discount for n in names
    )
    own = _counters(head.name)
    counted = any(_counters(name) != own and len(_counters(name)) == len(own) for name in namesakes)
    if not any(is_name(name, "rRcgGTBLδ") or name.font == "cal" for name in names):
        return stepped
    clocks = {name.text for name in names_in(*head.name.sub)}
    if "h" in clocks or ("t" in clocks and context.has_horizon):
        return stepped
    return stepped or (counted and bool(_counters(head.name)))


def _counters(name: object) -> tuple[object, ...]:
    scripts = getattr(name, "sub", ()) + getattr(name, "sup", ())
    return tuple(
        s for s in scripts if all(n.text in set("tkhnmijl") | {"new", "old"} for n in names_in(s))
    )


def judge_update(context: Context, whole: Statement, head: Head | None) -> Finding:
    statement = whole.pair(0, 0)
    tabular = head is not None and head.name.text in _TABLES
    trial = Trial(context, statement, update=True)
    attempts = trial.ranked([0]) if tabular else []
    if attempts and attempts[0].holds(0) and _is_idle(attempts[0].claim(0)):
        return verdicts.unchecked(whole, 0, codes.OUT_OF_SCOPE, "as an update, it changes nothing")
    if attempts and attempts[0].holds(0):
        checked = check_claim(attempts[0].claim(0))
        if checked.verdict.passed:
            message = f"update rule with fixed point {_fixed_point(attempts[0], head)}"
            found = verdicts.from_check(whole, 0, checked, attempts[0])
            return replace(
                found, code=codes.UPDATE_RULE, message=f"{message}: its mean update vanishes there"
            )
    failing = list({a.steps[0]: a for a in attempts if a.holds(0) is False}.values())
    search = Search(context, statement, failing, (1,), update=True)
    plain = next(iter(Trial(context, statement)))
    stray = strays.stray(plain.reading, 0, 1, defining=True)
    if stray and not whole.setting.excused and not isinstance(plain.members[1], Unreadable):
        return verdicts.malformed(
            whole, 0, stray, plain, search.find(telling_only=True) if failing else None
        )
    if not tabular:
        return whole.finding(
            0, Verdict.DEFINITION, codes.UPDATE_RULE, "an update rule, not of a table of values"
        )
    if not failing:
        problem = attempts[0].steps[0]
        return verdicts.unread(
            whole,
            0,
            problem
            if isinstance(problem, Unreadable)
            else Unreadable("no instance gives the update a value"),
        )
    mend = None if sparing.vetoes(statement, failing, (0, 1)) else search.find(telling_only=True)
    if mend is None:
        message = "an update rule whose mean update vanishes at none of the standard values"
        return verdicts.unchecked(whole, 0, codes.NEEDS_HYPOTHESIS, message)
    aim = mend.attempt.reading.made.get(worth.UNMARKED)
    shown = next((a for a in failing if a.reading.made.get(worth.UNMARKED) == aim), failing[0])
    found = verdicts.from_check(whole, 0, check_claim(shown.claim(0)), shown)
    if found.verdict is not Verdict.REFUTED:
        return found
    message = f"this update does not settle at {_fixed_point(shown, head)}"
    return verdicts.with_mend(replace(found, code=codes.WRONG_UPDATE, message=message), mend)


def _is_idle(claim: Claim) -> bool:
    """Whether the mean update also vanishes at values that are off by a constant."""
    match claim.statement:
        case And((_, Compare(_, after, before))):
            return bool(glance(replace(claim, statement=Compare("=", after, before))))
    return False


def _fixed_point(attempt: Attempt, head: Head | None) -> str:
    assert head is not None
    starred = any(name.text == "*" for name in names_in(head.name))
    optimal = starred or attempt.reading.made.get(worth.UNMARKED) == worth.OPTIMAL
    return ("Q" if head.name.text in "Qq" else "V") + ("*" if optimal else "^π")
