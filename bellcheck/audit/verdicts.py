"""Findings for the steps of a statement, each with the reading that it rests on."""

from __future__ import annotations

from dataclasses import replace

from bellcheck import codes
from bellcheck.audit import strays
from bellcheck.audit.fixes import Mend
from bellcheck.audit.statement import Statement, locate
from bellcheck.audit.trial import Attempt
from bellcheck.findings import Finding, Verdict
from bellcheck.meaning import hypotheses
from bellcheck.meaning.problems import Unreadable

_HELP = {
    codes.NOT_PARSED: "write it in the notation that docs/notation.md lists",
    codes.NOT_UNDERSTOOD: "define its symbols in a comment, such as `bellcheck: define f(s) = ...`",
    codes.NEEDS_HYPOTHESIS: "state the hypothesis in a comment, `bellcheck: assume ...`; if there "
    "is none, `bellcheck: claim` has the formula judged as it stands",
}


def unchecked(statement: Statement, step: int, code: str, message: str) -> Finding:
    found = statement.finding(step, Verdict.UNCHECKED, code, message)
    return replace(found, help=_HELP.get(code, ""))


def unread(statement: Statement, step: int, problem: Unreadable) -> Finding:
    code = codes.NOT_UNDERSTOOD if problem.code == codes.SORT_MISMATCH else problem.code
    found = unchecked(statement, step, code, problem.reason)
    start, end = statement.span
    inside = problem.span is not None and start <= problem.span[0] < problem.span[1] <= end
    return replace(found, focus=locate(statement.formula, problem.span) if inside else None)


def with_reading(found: Finding, attempt: Attempt) -> Finding:
    reading = attempt.reading
    told = tuple(
        f"{q} {answer}" for q, answer in reading.made.items() if _is_worth_telling(q, answer)
    )
    notes = (*found.notes, *reading.notes)
    return replace(found, reading=told, symbols=dict(reading.symbols), notes=notes)


def _is_worth_telling(question: str, answer: str) -> bool:
    return answer not in ("all their values", "are as written", hypotheses.UNUSED, "maximal")


def from_check(statement: Statement, step: int, checked: Finding, attempt: Attempt) -> Finding:
    """The checked claim's finding, placed in the document."""
    placed = statement.finding(step, checked.verdict, checked.code, checked.message)
    merged = replace(
        checked,
        formula=placed.formula,
        place=placed.place,
        step=placed.step,
        inline=placed.inline,
        notes=placed.notes,
    )
    return with_reading(merged, attempt)


def malformed(
    statement: Statement, step: int, stray: strays.Stray, attempt: Attempt, mend: Mend | None
) -> Finding:
    found = statement.finding(step, Verdict.MALFORMED, codes.FREE_INDEX, stray.why)
    own = stray.member > 0 or statement.borrowed is None
    focus = locate(statement.formula, stray.name.span) if own else None
    return with_reading(
        replace(found, focus=focus, fix=None if mend is None else mend.fix), attempt
    )


def with_mend(found: Finding, mend: Mend | None) -> Finding:
    return found if mend is None else replace(found, fix=mend.fix, focus=mend.focus)
