"""From what held and what failed under each reading, to a finding that can be trusted."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from bellcheck import codes
from bellcheck.audit import strays
from bellcheck.audit.fixes import Mend
from bellcheck.audit.statement import Statement, locate
from bellcheck.audit.trial import Attempt
from bellcheck.findings import Finding, Verdict
from bellcheck.language.build import define
from bellcheck.language.claims import Claim
from bellcheck.language.terms import REAL, At, Table
from bellcheck.language.traversal import free_symbols, substitute
from bellcheck.latex.syntax import Name, Node, Numeral
from bellcheck.meaning import gradients, hypotheses, policies, setting
from bellcheck.meaning.members import FIXED_HORIZONS, top_scope
from bellcheck.meaning.problems import Unreadable
from bellcheck.meaning.shapes import bare, is_name, names_in, spelled, walk
from bellcheck.meaning.values import BestPolicies
from bellcheck.refuter import glance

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


def vetoes(statement: Statement, attempts: Sequence[Attempt], members: Sequence[int]) -> list[str]:
    """Reasons for which a failure is no evidence of an error at all."""
    found = list(statement.setting.vetoes)
    found += ["it is too short to tell from a condition"] * statement.setting.short
    found += [f"{m.message}, so the reading is a guess" for m in statement.misprints if m.doubtful]
    if not statement.setting.explicit:
        found += _unexplained([statement.members[member] for member in members], attempts[0])
    for attempt in attempts:
        reading = attempt.reading
        cut = {reading.only.get(member, FIXED_HORIZONS) for member in members} - {FIXED_HORIZONS}
        found += [f"it was read for {only} only" for only in sorted(cut)]
        if "its side" in reading.cache.get(hypotheses.UNREAD, ()):
            found.append("a condition beside it was not understood")
        if any(isinstance(attempt.members[m], BestPolicies) for m in members if attempt.members):
            found.append("different objectives can have the same best policies")
    if all(any(each.shaky for each in a.reading.used_by(*members)) for a in attempts):
        shaky = next(each for each in attempts[0].reading.used_by(*members) if each.shaky)
        found.append(f"it rests on the definition at {shaky.where}, which is in doubt")
    return found


def _unexplained(nodes: Sequence[Node], attempt: Attempt) -> list[str]:
    """Signs within a formula that it is about something other than the standard symbols."""
    reading, names = attempt.reading, names_in(*nodes)
    context = reading.context
    found = [
        f"${spelled(bare(name))}$ may have a new meaning since {context.changed[name.text]}"
        for name in names
        if name.text in context.changed
    ]
    found += [
        f"what ${spelled(name)}$ stands for is a guess"
        for name in names
        if is_name(name, "PprR") and name.accent and spelled(name) in reading.loose
    ]
    powers = names_in(*(s for name in names if name.text == context.discount for s in name.sup))
    letters = Counter(name.text for name in names)
    lone = [
        name for name in powers if letters[name.text] == sum(p.text == name.text for p in powers)
    ]
    if lone and not reading.facts.get("bound") and not reading.used:
        found.append(f"the number of steps ${spelled(lone[0])}$ is not explained")
    values = {name.text for name in names if is_name(name, "VvQqJU")}
    paid = any(is_name(name, "rRcgGTBLAδΦ") for name in names)
    if (
        len(values) == 1
        and not paid
        and any(is_name(name, "Pp") for name in names)
        and not reading.facts.get("bound")
    ):
        found.append("no reward appears in it, so its values may be probabilities")
    return found


def special_cases(attempt: Attempt, claim: Claim, *, mended: bool) -> list[str]:
    """A natural special case in which a failing claim holds, and which words could have set."""
    reading = attempt.reading
    for symbol in free_symbols(claim.whole):
        cases: dict[str, Table] = {}
        if symbol.role and (
            symbol.name in reading.context.just_arbitrary or reading.facts["bound"]
        ):
            continue
        if symbol.role == "policy" and symbol.result is REAL and r"\nabla" not in reading.symbols:
            cases["optimal"] = setting.optimising(top_scope(reading)).optimal_policy()
        elif not symbol.takes and not symbol.role and symbol.result is REAL and not mended:
            cases = {str(value): define(symbol.name, (), value) for value in (0, 1)}
        for name, table in cases.items():
            if table.sorts == symbol.sorts:
                statement, *given = (
                    substitute(c, {symbol: table}) for c in (claim.statement, *claim.given)
                )
                if glance(Claim(statement, given)):
                    return [f"it holds if ${symbol.name}$ is {name}"]
    return []


def doubts(statement: Statement, attempts: Sequence[Attempt], step: int) -> list[str]:
    """Reasons for which a failure may be owed to something that the text says and we missed."""
    if statement.setting.explicit:
        return []
    found, left, right = list(statement.setting.doubts), step, step + 1
    explained = set().union(*(attempt.reading.explained for attempt in attempts))
    arbitrary = attempts[0].reading.context.arbitrary
    nodes = statement.members[left], statement.members[right]
    written = {spelled(each) for name in names_in(*nodes) for each in (name, bare(name))}
    loose = attempts[0].reading.loose
    guessed = [s for s in loose if s not in explained | arbitrary and loose[s] & {left, right}]
    found += [f"what ${symbol}$ stands for is a guess" for symbol in guessed]
    for attempt in attempts:
        reading = attempt.reading
        found += [
            f"the condition at {where} was not understood"
            for where in reading.cache.get(hypotheses.UNREAD, ())
        ]
        found += [
            f"the definition at {each.where} is in doubt"
            for each in reading.used_by(left, right)
            if each.shaky
        ]
    reading = attempts[0].reading
    stated = (
        each for each in attempts if each.reading.made.get(hypotheses.NEARBY) == hypotheses.ASSUMED
    )
    if not reading.facts["bound"] and any(
        each.reading.explained & written & set("VvQq") for each in stated
    ):
        found.append("a condition nearby may be meant more widely than it was read")
    bodies = [each.body for each in reading.used if each.body and each.head.name.text == "π"]
    in_definitions = {spelled(name) for name in names_in(*bodies) if name.sub or name.primes}
    found += [
        f"${spelled(b.name)}$ is bound and never used"
        for b in reading.binders
        if not b.used and b.term.sort.finite
    ]
    free = [
        key
        for key in reading.policies
        if all(
            a.reading.policies.get(key, policies.ARBITRARY) == policies.ARBITRARY for a in attempts
        )
        and key not in arbitrary | in_definitions | {"b"}
    ]
    optimal = any(name.text == "*" for name in names_in(*nodes))
    tied = gradients.EVALUATED_AT in reading.cache
    several = len(reading.policies.keys() - {"b"}) > 1 and not tied
    if free and (several or (optimal and r"\pi" in written)):
        found.append(f"${free[-1]}$ may be tied to another policy")
    if reading.cache.get("iterates") and not {"V_", "v_", "Q_", "q_"} & arbitrary:
        if not any(attempt.reading.used or attempt.given for attempt in attempts):
            found.append("the iterates may follow a rule that was not understood")
    for member, other in ((left, right), (right, left)):
        harmless = (setting.free_clock(*nodes), reading.context.horizon)
        alone = [
            o for o in strays.lonely(reading, member, other) if spelled(o.name) not in harmless
        ]
        along_a_path = bool(reading.used) or "G_t" in reading.symbols
        alone = [o for o in alone if not (along_a_path and isinstance(o.term, At))]
        if alone and statement.links[step].sign not in "≤<≥>" and not reading.only:
            found.append(f"${spelled(alone[0].name)}$ stands on one side only")
    if statement.links[step].sign not in "≤≥":
        if any(not [n for n in names_in(node) if isinstance(n, Name)] for node in nodes):
            found.append("it may state a value or a condition")
        if any(isinstance(node, Numeral) and "." in node.text for node in walk(*nodes)):
            found.append("its numbers may describe one MDP")
    elif any(not names_in(node) for node in nodes):
        found.append("it may state a condition")
    return found
