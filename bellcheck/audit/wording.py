"""Findings for the steps of a statement, each with the reading that it rests on."""

from __future__ import annotations

from dataclasses import replace

from bellcheck import codes
from bellcheck.audit.statement import Statement, locate
from bellcheck.audit.trial import Attempt
from bellcheck.findings import Finding, Verdict
from bellcheck.glossary.comments import CLAIM, TRUST, Directive
from bellcheck.glossary.entries import Result, Standing
from bellcheck.latex.syntax import Node, Numeral
from bellcheck.latex.trees import walk
from bellcheck.meaning.members import EVERYWHERE
from bellcheck.meaning.problems import Unreadable
from bellcheck.meaning.reading import TEXT_SAYS, told
from bellcheck.meaning.setting import PAST_THE_END
from bellcheck.notation import conventions

_DEFAULTS = {conventions.OPTIMUM.question: "max", conventions.TIME.question: "taken"}
_TO_TRUST = "the comment takes the formula as given"
_HELP = {
    codes.NOT_PARSED: f"write it in the notation that docs/notation.md lists; or {_TO_TRUST}",
    codes.NOT_UNDERSTOOD: f"say what its symbols are with `declare` or `define`; or {_TO_TRUST}",
}
_SYNTAX = {"latex": "% bellcheck: {}", "rst": ".. bellcheck: {}", "check": "--given '{}'"}
IF_MEANT = "if it is meant, the comment takes it as given"
TO_CLAIM = "if nothing is missing, the comment has the formula judged as it stands"


def advised(found: Finding, help: str, told: Directive) -> Finding:
    """`comment` holds the bare directive until `in_syntax` knows the file's format."""
    return replace(found, help=help, comment=str(told))


def in_syntax(found: Finding, format: str) -> Finding:
    """Give each open finding the comment that settles it, as its file writes comments."""
    if found.verdict not in (Verdict.UNCHECKED, Verdict.SUSPECT) or found.code == codes.IGNORED:
        return found
    if not found.comment:
        found = advised(found, _HELP.get(found.code, _TO_TRUST), Directive(TRUST))
    if format == "check":
        settles = found.comment not in (TRUST, CLAIM)
        option = _SYNTAX[format].format(found.comment.replace("'", "'\\''"))
        return replace(found, comment="", help=f"add {option}" if settles else "")
    return replace(
        found, comment=_SYNTAX.get(format, "<!-- bellcheck: {} -->").format(found.comment)
    )


def unchecked(statement: Statement, step: int, code: str, message: str) -> Finding:
    return statement.finding(step, Verdict.UNCHECKED, code, message)


def definition(statement: Statement, step: int, message: str) -> Finding:
    return statement.finding(step, Verdict.DEFINITION, codes.DEFINITION, message)


def sets(statement: Statement, body: Node) -> Finding:
    """The arithmetic that follows may be right, though its numbers are not."""
    worked_out = sum(isinstance(node, Numeral) for node in walk(body)) > 1
    taken = ", from numbers that are taken as given and were not checked"
    return definition(statement, 0, f"sets ${statement.text(0).strip()}${taken * worked_out}")


def unread(statement: Statement, step: int, problem: Unreadable) -> Finding:
    code = codes.NOT_UNDERSTOOD if problem.code == codes.SORT_MISMATCH else problem.code
    found = unchecked(statement, step, code, problem.reason)
    start, end = statement.span
    inside = problem.span is not None and start <= problem.span[0] < problem.span[1] <= end
    return replace(found, focus=locate(statement.formula, problem.span) if inside else None)


def given(result: Result) -> str:
    unchecked = ", which was not itself checked" * (result.standing is Standing.UNCHECKED)
    return f", given what is {result.standing} at {result.origin.where}{unchecked}"


def with_reading(found: Finding, attempt: Attempt) -> Finding:
    reading = attempt.reading
    said = [
        told(question, answer) + _source(attempt, question)
        for question, answer in reading.made.items()
        if _is_worth_telling(question, answer)
    ]
    said += [f"supposing ${each.text}$ ({each.origin.where})" for each in reading.supposed]
    notes = (*found.notes, *reading.notes)
    return replace(found, reading=tuple(said), symbols=dict(reading.symbols), notes=notes)


def _source(attempt: Attempt, question: str) -> str:
    origin = attempt.reading.settled_by.get(question)
    return "" if origin is None else f" ({origin.where})"


def _is_worth_telling(question: str, answer: str) -> bool:
    usual = answer == EVERYWHERE or _DEFAULTS.get(question) == answer
    unchanged = question == PAST_THE_END and answer == "are as written"
    return not (usual or unchanged or question.startswith(TEXT_SAYS))


def placed(statement: Statement, step: int, checked: Finding) -> Finding:
    """A checked claim's finding, placed in the document."""
    own = statement.finding(step, checked.verdict, checked.code, checked.message)
    return replace(
        checked,
        formula=own.formula,
        place=own.place,
        step=own.step,
        inline=own.inline,
        notes=own.notes,
    )


def suspected(found: Finding, code: str = codes.SUSPECT_RELATION) -> Finding:
    """A failure as a suspicion, with the comment that takes the formula as given."""
    found = replace(found, verdict=Verdict.SUSPECT, code=code)
    return advised(found, IF_MEANT, Directive(TRUST))
