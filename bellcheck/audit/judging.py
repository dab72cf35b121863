"""The findings of one statement: each sign is arithmetic, an update, a definition or a claim."""

from __future__ import annotations

from dataclasses import replace

from bellcheck import codes
from bellcheck.audit import arithmetic, verdicts
from bellcheck.audit.chains import Judge
from bellcheck.audit.defining import DEFINING, Equation, is_argmax
from bellcheck.audit.statement import Statement
from bellcheck.audit.updating import judge_update
from bellcheck.findings import Finding, Verdict
from bellcheck.latex.syntax import Unparsed
from bellcheck.meaning.context import Context
from bellcheck.meaning.heads import head_of

_EXACT_SIGNS = frozenset({"=", ":=", "=:", "≡", "≤", "<", "≥", ">", "∝"})
_PLACING_SIGNS = frozenset("∈∼:→⊂↦")


def judge_statement(context: Context, statement: Statement) -> list[Finding]:
    head = None if statement.borrowed is not None else head_of(statement.members[0])
    opening = statement.links[0].sign
    if head is None and opening in DEFINING:
        vetoed = statement.setting.vetoed("it defines something in a form that is not understood")
        statement = replace(statement, setting=vetoed)
    found, steps = _sorted_steps(statement)
    equation = None if head is None else Equation(context, statement, head)
    defines = 0 in steps and opening in ("=", "∝", "∈", *DEFINING)
    if isinstance(statement.members[1], Unparsed):
        if equation is not None and defines:
            equation.register(None, rival=True)
        equation = None
    elif opening == "←":
        found[0] = equation.update() if equation else judge_update(context, statement, None)
    elif equation is not None and defines and equation.is_new():
        found[0] = equation.introduce()
        steps.remove(0)
    if steps:
        judge = Judge(context, statement, steps)
        if equation is not None and defines and 0 in steps:
            found[0] = equation.compare(judge)
            steps = steps[1:]
            if found[0].verdict is Verdict.DEFINITION and steps:
                judge = Judge(context, statement, steps)
        for step in steps:
            found[step] = _named_at_end(context, statement, step) or judge.finding(step)
    if equation is not None and steps and statement.links[-1].sign == "=":
        if not all(found[step].verdict.passed for step in steps):
            equation.doubt()
    return [found[step] for step in sorted(found)]


def _sorted_steps(statement: Statement) -> tuple[dict[int, Finding], list[int]]:
    """The findings that need no reading, and the steps that are left."""
    found, steps = {}, []
    for step, link in enumerate(statement.links):
        if (computed := arithmetic.judge(statement, step)) is not None:
            found[step] = computed
        elif link.sign in _EXACT_SIGNS or (
            link.sign == "∈" and is_argmax(statement.members[step + 1])
        ):
            steps.append(step)
        elif link.sign in _PLACING_SIGNS:
            if len(statement.links) == 1:
                message = "says where something lies, or how it is drawn"
                found[step] = statement.finding(step, Verdict.DEFINITION, codes.DEFINITION, message)
        else:
            message = f"{link.sign} makes no exact claim"
            found[step] = verdicts.unchecked(statement, step, codes.OUT_OF_SCOPE, message)
    return found, steps


def _named_at_end(context: Context, statement: Statement, step: int) -> Finding | None:
    """`... =: f(s)` names what came before, if f is new."""
    link, (body, name) = statement.links[step], statement.members[step : step + 2]
    head = head_of(name)
    if head is None or not (link.sign == "=:" or (link.sign == ":=" and step > 0)):
        return None
    equation = Equation(context, replace(statement, members=(name, body), links=(link,)), head)
    if not equation.is_new():
        return None
    equation.register(body)
    message = f"defines ${statement.text(step + 1).strip()}$"
    return statement.finding(step, Verdict.DEFINITION, codes.DEFINITION, message)
