"""Why a formula that fails may be right all the same. A false alarm costs more than a miss."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from bellcheck.audit import strays
from bellcheck.audit.statement import Statement
from bellcheck.audit.trial import Attempt
from bellcheck.language.build import define
from bellcheck.language.claims import Claim
from bellcheck.language.terms import REAL, At, Table
from bellcheck.language.traversal import free_symbols, substitute
from bellcheck.latex.syntax import Node, Numeral
from bellcheck.meaning import gradients, hypotheses, policies, setting
from bellcheck.meaning.members import FIXED_HORIZONS, top_scope
from bellcheck.meaning.reading import Reading
from bellcheck.meaning.shapes import bare, is_name, names_in, spelled, walk
from bellcheck.meaning.values import BestPolicies
from bellcheck.refuter import glance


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
    nodes, sign = statement.members[step : step + 2], statement.links[step].sign
    return [
        *statement.setting.doubts,
        *_guessed_symbols(attempts, step),
        *_unread_context(attempts, nodes, step),
        *_tied_policies(attempts, nodes),
        *_odd_indices(attempts[0].reading, nodes, step, sign),
        *_particular_values(nodes, sign),
    ]


def _guessed_symbols(attempts: Sequence[Attempt], step: int) -> Iterator[str]:
    reading = attempts[0].reading
    arbitrary = reading.context.arbitrary
    known = arbitrary.union(*(attempt.reading.explained for attempt in attempts))
    for symbol, members in reading.loose.items():
        if symbol not in known and members & {step, step + 1}:
            yield f"what ${symbol}$ stands for is a guess"
    if reading.cache.get("iterates") and not {"V_", "v_", "Q_", "q_"} & arbitrary:
        if not any(attempt.reading.used or attempt.given for attempt in attempts):
            yield "the iterates may follow a rule that was not understood"


def _unread_context(attempts: Sequence[Attempt], nodes: Sequence[Node], step: int) -> Iterator[str]:
    tables = {spelled(bare(name)) for name in names_in(*nodes)} & set("VvQq")
    for reading in (attempt.reading for attempt in attempts):
        for where in reading.cache.get(hypotheses.UNREAD, ()):
            yield f"the condition at {where} was not understood"
        for each in reading.used_by(step, step + 1):
            if each.shaky:
                yield f"the definition at {each.where} is in doubt"
        assumed = reading.made.get(hypotheses.NEARBY) == hypotheses.ASSUMED
        if assumed and not reading.facts["bound"] and reading.explained & tables:
            yield "a condition nearby may be meant more widely than it was read"


def _tied_policies(attempts: Sequence[Attempt], nodes: Sequence[Node]) -> Iterator[str]:
    reading, letters = attempts[0].reading, {name.text for name in names_in(*nodes)}
    bodies = [each.body for each in reading.used if each.body and each.head.name.text == "π"]
    accounted = {spelled(name) for name in names_in(*bodies) if name.sub or name.primes}
    accounted |= reading.context.arbitrary | {"b"}
    accounted |= {
        key
        for attempt in attempts
        for key, known in attempt.reading.policies.items()
        if known != policies.ARBITRARY
    }
    free = [key for key in reading.policies if key not in accounted]
    several = len(reading.policies.keys() - {"b"}) > 1
    if free and (
        (several and gradients.EVALUATED_AT not in reading.cache) or {"*", "π"} <= letters
    ):
        yield f"${free[-1]}$ may be tied to another policy"


def _odd_indices(reading: Reading, nodes: Sequence[Node], step: int, sign: str) -> Iterator[str]:
    for binder in reading.binders:
        if not binder.used and binder.term.sort.finite:
            yield f"${spelled(binder.name)}$ is bound and never used"
    if sign in "≤<≥>" or reading.only:
        return
    harmless = (setting.free_clock(*nodes), reading.context.horizon)
    along_a_path = bool(reading.used) or "G_t" in reading.symbols
    for index in strays.lonely(reading, step, step + 1) + strays.lonely(reading, step + 1, step):
        if spelled(index.name) not in harmless and not (
            along_a_path and isinstance(index.term, At)
        ):
            yield f"${spelled(index.name)}$ stands on one side only"


def _particular_values(nodes: Sequence[Node], sign: str) -> Iterator[str]:
    if not all(map(names_in, nodes)):
        yield "it may state a value or a condition"
    if sign not in "≤≥" and any(isinstance(n, Numeral) and "." in n.text for n in walk(*nodes)):
        yield "its numbers may describe one MDP"
