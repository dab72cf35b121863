"""A statement's first sign may define, update or claim. This file tells which, and judges all."""

from __future__ import annotations

from dataclasses import replace

from bellcheck import codes
from bellcheck.audit import arithmetic, strays, verdicts
from bellcheck.audit.chains import Judge, malformed
from bellcheck.audit.statement import Statement
from bellcheck.audit.trial import Attempt, Trial
from bellcheck.audit.updating import is_update, judge_update
from bellcheck.findings import Finding, Verdict
from bellcheck.language.terms import Sort
from bellcheck.latex.syntax import (
    Bracket,
    Cases,
    Matrix,
    Name,
    Node,
    Operator,
    Slice,
    Sum,
    Unparsed,
)
from bellcheck.meaning import definitions, indices, lexicon, outcomes, policies, setting
from bellcheck.meaning.context import Context, Definition, Head
from bellcheck.meaning.heads import head_of
from bellcheck.meaning.members import top_scope
from bellcheck.meaning.problems import Unreadable
from bellcheck.meaning.reading import Reading, Scope
from bellcheck.meaning.shapes import factors_of, is_word, names_in, spelled, stem, walk

_RECENT = 400  # Characters of prose within which nobody redefines a symbol in silence.
_DEFINING = (":=", "≡")
_CHECKED_SIGNS = frozenset({"=", ":=", "=:", "≡", "≤", "<", "≥", ">", "∝"})
# The MDP's own parts: an equation may describe one, and gives it no new meaning.
_MODEL_LETTERS = frozenset({"P", "p", "Pr", "r", "R", "c"})


def judge_statement(context: Context, statement: Statement) -> list[Finding]:
    found: dict[int, Finding] = {}
    steps = []
    for step, link in enumerate(statement.links):
        if (computed := arithmetic.judge(statement, step)) is not None:
            found[step] = computed
        elif link.sign in _CHECKED_SIGNS or (
            link.sign == "∈" and _is_argmax(statement.members[step + 1])
        ):
            steps.append(step)
        elif link.sign != "←" and (link.step is not None or len(statement.links) == 1):
            found[step] = _inexact(statement, step)
    head = None if statement.borrowed is not None else head_of(statement.members[0])
    opening = statement.links[0].sign
    defines = head is not None and 0 in steps and opening in ("=", "∝", "∈", *_DEFINING)
    if head is None and opening in _DEFINING:
        vetoes = (
            *statement.setting.vetoes,
            "it defines something in a form that is not understood",
        )
        statement = replace(statement, setting=replace(statement.setting, vetoes=vetoes))
    unparsed = isinstance(statement.members[1], Unparsed)
    if unparsed and head is not None and defines:
        register(context, statement, head, None, rival=True)
        defines = False
    if opening == "←" and not unparsed:
        found[0] = _update(context, statement, head)
    elif defines and head is not None and _is_new(context, statement, head):
        found[0] = _introduced(context, statement, head)
    steps = [step for step in steps if step not in found]
    if steps:
        judge = Judge(context, statement, steps)
        if defines and head is not None and 0 not in found:
            found[0] = _known_head(judge, head)
            if found[0].verdict is Verdict.DEFINITION and len(steps) > 1:
                judge = Judge(context, statement, steps[1:])
        for step in steps:
            if step not in found:
                found[step] = _named_at_end(judge, step) or judge.finding(step)
    if head is not None and 1 in steps and statement.links[-1].sign == "=":
        _doubt_broken_definition(context, statement, head, found)
    for step, link in enumerate(statement.links):
        if link.sign == "←" and step not in found:
            found[step] = _inexact(statement, step)
    return [found[step] for step in sorted(found)]


def _doubt_broken_definition(
    context: Context, statement: Statement, head: Head, found: dict[int, Finding]
) -> None:
    """Where the forms of a definition were not seen to agree, either end may be the one meant."""
    known = context.definitions.get(stem(head.name), [])
    broken = any(not each.verdict.passed for step, each in found.items() if step)
    if broken and known and known[-1].body is statement.members[1]:
        known[-1] = replace(known[-1], shaky=True)
        known.append(
            replace(known[-1], body=statement.members[-1], where=f"the end of {known[-1].where}")
        )


def _inexact(statement: Statement, step: int) -> Finding:
    sign = statement.links[step].sign
    if sign in ("∈", "∼", ":", "→", "⊂", "↦"):
        message = "says where something lies, or how it is drawn"
        return statement.finding(step, Verdict.DEFINITION, codes.DEFINITION, message)
    return verdicts.unchecked(statement, step, codes.OUT_OF_SCOPE, f"{sign} makes no exact claim")


def _is_argmax(node: Node) -> bool:
    first = factors_of(node)[0]
    return isinstance(first, Operator) and first.kind in ("argmax", "argmin")


def _scope(context: Context, statement: Statement, head: Head) -> Scope:
    reading = Reading(context, statement.members, {}, {})
    return top_scope(reading).binding("operand follows", head.operand is not None)


def _is_standard(scope: Scope, head: Head) -> bool:
    call = None if head.operand else head.call
    return head.prefix is None and lexicon.standard(scope, head.name, call) is not None


def _is_new(context: Context, statement: Statement, head: Head) -> bool:
    """Whether the left side has no meaning yet, against which the equation could be checked."""
    scope, name, body = _scope(context, statement, head), head.name, statement.members[1]
    if outcomes.named_by(body) is not None or any(
        map(is_word, head.call.items if head.call else ())
    ):
        return True
    if policies.is_policy(scope, name):
        optimal = any(map(policies.is_star, name.sub + name.sup))
        describes = head.call is not None and any(
            isinstance(first := factors_of(body)[0], Operator)
            and first.kind == "Pr"
            or each.text in "Pp"
            and each is first
            for each in names_in(body)[:1]
        )
        whole = head.call is not None and any(n.text == "τ" for n in names_in(head.call))
        return not (describes or whole or (optimal and head.call is not None))
    if any(isinstance(s, Slice) and s.first == s.last for s in name.sub):
        return True
    if definitions.matching(scope, name, None if head.operand else head.call, lenient=False):
        return _is_constant(scope, head)
    return not _is_standard(scope, head)


def _is_constant(scope: Scope, head: Head) -> bool:
    """A lone letter such as ε is given a new value whenever its author likes."""
    name = head.name
    lone = head.call is None and head.operand is None and not (name.sub or name.sup)
    return lone and not _is_standard(scope, head)


def register(
    context: Context, statement: Statement, head: Head, body: Node | None, **how: object
) -> tuple[Definition, Attempt]:
    """Record a definition, after reading it once for the sorts of its letters."""
    attempts = list(Trial(context, statement.pair(0, 0), most=6))
    attempt = next((a for a in attempts if not isinstance(a.members[1], Unreadable)), attempts[0])
    sorts: dict[str, Sort] = {
        fact[2]: sort
        for fact, sort in attempt.reading.facts.items()
        if isinstance(fact, tuple) and fact[:2] == ("sort", "")
    }
    guessed = any(misprint.doubtful for misprint in statement.misprints)
    cut = attempt.reading.only.get(1, "").startswith("the terms")
    definition = Definition(
        head,
        None if cut else body,
        statement.where(),
        sorts,
        section=context.section,
        position=context.position,
    )
    definition = replace(definition, **{"shaky": guessed, **how})  # type: ignore[arg-type]
    context.definitions.setdefault(stem(head.name), []).append(definition)
    return definition, attempt


def _introduced(context: Context, statement: Statement, head: Head) -> Finding:
    name, body = head.name, statement.members[1]
    scope = _scope(context, statement, head)
    found = _definition(statement, f"defines ${statement.text(0).strip()}$")
    if (named := outcomes.named_by(body)) is not None:
        context.outcomes = named
    elif _is_particular(scope, statement, head):
        return _definition(statement, f"sets ${statement.text(0).strip()}$")
    conditional = (
        statement.setting.vetoes[statement.setting.short :] and not statement.setting.assumed
    )
    how = {"up_to_scale": statement.links[0].sign == "∝", "shaky": bool(conditional)}
    if how["up_to_scale"] and not policies.is_policy(scope, name):
        body = None  # type: ignore[assignment]
    if name.text == "π" and any(
        isinstance(n, Operator) and _over_policies(n) for n in walk(statement.members[1])
    ):
        if any(map(policies.is_star, name.sub + name.sup)) and not any(
            n.text in "LM" for n in names_in(statement.members[1])
        ):
            return found
    if not how["shaky"]:
        del how["shaky"]
    _, attempt = register(context, statement, head, body, **how)
    stray = strays.stray(attempt.reading, 0, 1, defining=True)
    if (
        stray is not None
        and not isinstance(attempt.members[1], Unreadable)
        and not statement.misprints
    ):
        context.definitions[stem(name)][-1] = replace(
            context.definitions[stem(name)][-1], shaky=True
        )
        return malformed(statement, 0, stray, attempt, None)
    return replace(found, symbols=dict(attempt.reading.symbols))


def _over_policies(operator: Operator) -> bool:
    return operator.kind.startswith("arg") and any(n.text == "π" for n in names_in(*operator.sub))


def _is_particular(scope: Scope, statement: Statement, head: Head) -> bool:
    """Whether the equation gives a value in one example, or to an index, and so defines nothing."""
    name, body = head.name, statement.members[1]
    if scope.context.outcomes is not None and head.call is not None and is_word(head.call.items[0]):
        return False
    if head.call is None and (indices.is_integer(scope, name) or name.text == "τ"):
        return True
    if (
        head.call is None
        and indices.sort_of(scope, name)
        and not (name.accent or name.sup or name.font == "cal")
    ):
        return True
    listed = isinstance(body, Matrix) or (isinstance(body, Bracket) and len(body.items) > 1)
    return listed or not names_in(body) or name.text == scope.context.discount


def _definition(statement: Statement, message: str, step: int = 0) -> Finding:
    return statement.finding(step, Verdict.DEFINITION, codes.DEFINITION, message)


def _known_head(judge: Judge, head: Head) -> Finding:
    """An equation for a symbol that has a meaning: it agrees, is misprinted, or redefines."""
    context, statement = judge.context, judge.statement
    scope = _scope(context, statement, head)
    declared = statement.links[0].sign in _DEFINING
    own = definitions.matching(scope, head.name, None if head.operand else head.call, lenient=False)
    found = judge.passed(0)
    exact = head.name.text in "VvQq" and any(n.text in "π*" for n in names_in(head.name))
    if exact and not own and (found is None or not found.verdict.passed) and _adds_a_term(judge):
        register(context, statement, head, statement.members[1], rival=True, replaces=True)
        return _definition(statement, f"gives ${statement.text(0).strip()}$ a meaning of its own")
    if found is not None:
        if found.verdict.passed:
            _agreed(judge, head, first=not own)
        if declared and found.verdict.passed:
            agrees = f"defines ${statement.text(0).strip()}$, as it is already known"
            return replace(found, verdict=Verdict.DEFINITION, code=codes.DEFINITION, message=agrees)
        return found
    if is_update(context, statement, head):
        return _update(context, statement, head)
    if (
        _is_particular(scope, statement, head)
        or isinstance(statement.members[1], Cases)
        and not own
    ):
        if not statement.setting.explicit:
            return _definition(statement, f"sets ${statement.text(0).strip()}$")
    anew = declared or statement.setting.defines
    recent = (
        any(
            each.section == context.section
            and context.position - each.position < _RECENT
            and not each.shaky
            for each, _ in own
        )
        or any(isinstance(script, Sum) for script in head.name.sub)
        and bool(own)
    )
    if (declared and own) or (anew and head.name.text == "ρ"):
        found = _definition(statement, "")
    else:
        found = judge.failure(0, telling_only=anew, needs_fix=not recent)
    if found.verdict.wrong:
        mend = judge.mends.get(0)
        if mend is not None and mend.member == 1 and lexicon.is_convention(head.name) and not own:
            register(context, statement, head, mend.mended.members[1], rival=True, agrees=True)
        wrong_definition = declared and found.verdict is Verdict.REFUTED
        return replace(found, code=codes.WRONG_DEFINITION) if wrong_definition else found
    redefinable = (
        head.name.text not in _MODEL_LETTERS or head.name.accent or _is_of_trajectory(head)
    )
    if redefinable and not policies.is_policy(scope, head.name):
        free_form = lexicon.is_convention(head.name) or head.name.accent or head.name.text in "μνηJ"
        how = {} if anew or free_form else {"shaky": True}
        rival = bool(own) or not all(isinstance(a.members[0], Unreadable) for a in judge.trial)
        _, attempt = register(context, statement, head, statement.members[1], rival=rival, **how)
        stray = strays.stray(attempt.reading, 0, 1, defining=True)
        if stray is not None and not isinstance(attempt.members[1], Unreadable):
            return malformed(statement, 0, stray, attempt, None)
        anew = anew or (bool(free_form) and not own)
    return _definition(statement, f"defines ${statement.text(0).strip()}$") if anew else found


def _adds_a_term(judge: Judge) -> bool:
    """Whether values take in an entropy, directly or through values that already do."""
    logs = any(
        isinstance(n, Operator) and n.kind == "log" for n in walk(judge.statement.members[1])
    )
    return logs or any(each.replaces for attempt in judge.attempts for each in attempt.reading.used)


def _is_of_trajectory(head: Head) -> bool:
    return head.name.text in "rR" and any(
        n.text == "τ" for n in names_in(*filter(None, [head.call]))
    )


def _agreed(judge: Judge, head: Head, *, first: bool) -> None:
    """The first equation for a symbol settles the conventions without which it would fail."""
    context, statement = judge.context, judge.statement
    body = statement.members[1]
    recursive = any(stem(name) == stem(head.name) for name in names_in(body))
    if first and not recursive:
        holding = [attempt for attempt in judge.trial if attempt.holds(0)]
        for question in holding[0].reading.sticky if holding else ():
            answers = {attempt.reading.made.get(question) for attempt in holding}
            own = spelled(replace(head.name, sub=(), sup=())) in question
            if (
                len(answers) == 1
                and (own or question == setting.TIMING)
                and "is used" not in question
            ):
                if not lexicon.is_convention(head.name) or question == setting.TIMING:
                    context.pinned[question] = holding[0].reading.made[question]
    if first and not recursive and lexicon.is_convention(head.name):
        register(context, statement, head, body, rival=True, agrees=True)


def _update(context: Context, statement: Statement, head: Head | None) -> Finding:
    found = judge_update(context, statement, head)
    if head is not None and not found.verdict.wrong:
        iterated = any(
            name.text in indices.INTEGER_LETTERS
            for name in names_in(*head.name.sub, *head.name.sup)
        )
        if head.name.text == "π" and _is_argmax(statement.members[1]) and head.name != Name("π"):
            register(context, statement, head, statement.members[1])
        elif iterated and head.name.text in "VvQq" and not statement.formula.latex.count("α"):
            register(
                context,
                statement,
                head,
                statement.members[1],
                rival=True,
                shaky=not found.verdict.passed,
            )
    return found


def _named_at_end(judge: Judge, step: int) -> Finding | None:
    """`... =: f(s)`, or a last member that is a new symbol, names what came before."""
    statement = judge.statement
    head = head_of(statement.members[step + 1])
    if (
        head is None
        or statement.links[step].sign not in ("=:", ":=")
        or step == 0
        and statement.links[0].sign == ":="
    ):
        return None
    flipped = replace(
        statement,
        members=(statement.members[step + 1], statement.members[step]),
        links=(statement.links[step],),
    )
    if not _is_new(judge.context, flipped, head):
        return None
    register(judge.context, flipped, head, statement.members[step])
    return _definition(statement, f"defines ${statement.text(step + 1).strip()}$", step)
