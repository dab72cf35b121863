"""Update rules of tables, held to where their mean update vanishes and to their name."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from bellcheck import codes, notation
from bellcheck.audit import moments, wording
from bellcheck.audit.checking import checked
from bellcheck.audit.failures import Failure
from bellcheck.audit.fixes import Search
from bellcheck.audit.statement import Statement
from bellcheck.audit.trial import Attempt, Trial, passes
from bellcheck.findings import Finding, Verdict
from bellcheck.glossary import Glossary, Head
from bellcheck.glossary.timelines import Linear, gap, linear
from bellcheck.language.claims import Claim
from bellcheck.language.terms import And, Compare
from bellcheck.latex.syntax import Mark, Name, Node, Operator, Ratio, Sum
from bellcheck.latex.trees import (
    factors_of,
    is_operator,
    joined,
    names_in,
    operators_in,
    rewritten,
    scripts_of,
    stem,
    uses_in,
)
from bellcheck.meaning import softmax
from bellcheck.meaning.problems import Misfit, Unreadable
from bellcheck.meaning.reading import Work
from bellcheck.meaning.value_functions import OPTIMAL, UNMARKED
from bellcheck.notation import Concept, Property, letters, mainly, written_as
from bellcheck.notation.algorithms import ALGORITHMS
from bellcheck.refuter import glance

_VANISHES = "its mean update vanishes there"
_SHOWN = f"{_VANISHES}, and lowers an estimate that is too high by a constant"


def is_update(glossary: Glossary, statement: Statement, head: Head) -> bool:
    """Whether an equation is written like an assignment: V_{k+1} = … V_k, or V = V + α …."""
    if not glossary.means(head.name, *notation.TABLES) or head.operand is not None:
        return False
    names = names_in(statement.members[1])
    namesakes = [name for name in names if stem(name)[:2] == stem(head.name)[:2]]
    stepped = bool(namesakes) and has_step_size(glossary, statement.members[1])
    own = _counters(head.name)
    counted = any(_counters(name) != own and len(_counters(name)) == len(own) for name in namesakes)
    paid = (*notation.PAYMENTS, Concept.RETURN, Concept.OPERATOR, Concept.TD_ERROR)
    if not any(written_as(name, *paid) or name.font == "cal" for name in names):
        return stepped
    exact = any(mainly(n, Concept.POLICY) or letters.STAR.has(n) for n in names_in(head.name))
    clocks = scripts_of(head.name) if glossary.has_horizon else head.name.sub
    timed = any(mainly(n, Concept.TIME) for n in names_in(*clocks))
    if exact and any(
        glossary.means(n, *notation.PAYMENTS) and n.sub == head.name.sub for n in names
    ):
        return stepped
    return stepped or (counted and bool(own) and not (timed and (exact or glossary.has_horizon)))


def has_step_size(glossary: Glossary, body: Node) -> bool:
    sizes = (n for n in names_in(body) if glossary.means(n, Concept.STEP_SIZE))
    return any(name.text != glossary.discount for name in sizes)


def _counters(name: Name) -> tuple[Node, ...]:
    def counts(each: Name) -> bool:
        return mainly(each, *notation.INTEGERS) or letters.AGES.has(each)

    return tuple(script for script in name.sub + name.sup if all(map(counts, names_in(script))))


def _gaps(head: Head, body: Node) -> set[int]:
    """By how much the count of the updated table exceeds those of the tables that it uses."""

    def number(name: Name) -> Linear | None:
        counts = _counters(name)
        return linear(counts[0]) if len(counts) == 1 else None

    own = number(head.name)
    others = (number(name) for name in names_in(body) if mainly(name, *notation.TABLES))
    gaps = (gap(own, other) for other in others if own is not None and other is not None)
    return {each for each in gaps if each is not None}


def _skips_an_iterate(head: Head, body: Node) -> bool:
    """As in Q_3 = r + max Q_1."""
    paid = [name for name in names_in(body) if mainly(name, Concept.REWARD, Concept.RETURN)]
    once = len(paid) == 1 and mainly(paid[0], Concept.REWARD) and not names_in(*paid[0].sub)[1:]
    once = once and not any(each.sup for each in operators_in(body, "sum"))
    return once and any(abs(each) > 1 for each in _gaps(head, body))


def stands_still(pair: Statement, head: Head) -> bool:
    """As V_t = V_t + α δ does, which is no step of a sequence."""
    body = pair.members[1]
    stepped = isinstance(body, Sum) and factors_of(body.terms[0])[0] == head.name
    return pair.links[0].sign != "←" and stepped and bool(names_in(*_counters(head.name)))


def _at_zero_temperature(body: Node, *, costs: bool) -> Node:
    """With max for α log Σ exp(· / α), and without the terms α log π and α H."""

    def change(node: Node) -> Node | None:
        signed = list(zip(node.terms, node.signs, strict=True)) if isinstance(node, Sum) else []
        kept = signed[:1] + [each for each in signed[1:] if not _is_a_bonus(*each, costs=costs)]
        if moments.stray_bonus(node) is not None:
            return None
        if kept != signed:
            terms = tuple(rewritten(term, change) for term, _ in kept)
            return Sum(terms, tuple(sign for _, sign in kept), span=node.span)
        match factors_of(node):
            case (*before, Operator("log"), Operator("sum", over), Name()) | (
                *before,
                Operator("log"),
                Operator("sum", over),
                Operator("exp"),
                _,
            ):
                return _hard_max(before, over, factors_of(node)[len(before) + 2 :])
        return None

    return rewritten(body, change)


def _hard_max(before: list[Node], over: tuple[Node, ...], weight: Sequence[Node]) -> Node | None:
    score = softmax.exponent_of(joined(weight))
    scaled = before[-1] if before and letters.TEMPERATURES.has(before[-1]) else None
    if scaled is not None and isinstance(score, Ratio) and score.below == scaled:
        score = score.above
    elif scaled is not None and score is not None and factors_of(score)[-2:] == (Mark("/"), scaled):
        score = joined(factors_of(score)[:-2])
    elif scaled is not None or score is None or any(map(letters.TEMPERATURES.has, names_in(score))):
        return None
    return joined([*before[: -1 if scaled else None], Operator("max", over), *factors_of(score)])


def _is_a_bonus(term: Node, sign: str, *, costs: bool) -> bool:
    first, *rest = (each for each in factors_of(term) if not isinstance(each, Mark))
    added = (sign == "+") != costs
    chosen = any(call and mainly(call.items[0], Concept.ACTION) for _, call in uses_in(term))
    logged = rest and is_operator(rest[0], "log") and chosen
    informs = rest and (mainly(rest[0], Concept.ENTROPY) if added else logged)
    return letters.TEMPERATURES.has(first) and bool(informs) and not operators_in(term, "sum")


def judge_update(glossary: Glossary, whole: Statement, head: Head | None, work: Work) -> Finding:
    statement = whole.pair(0, 0)
    if head is None or not glossary.means(head.name, *notation.TABLES):
        message = "an update rule, not of a table of values, so its fixed point was not checked"
        return whole.finding(0, Verdict.DEFINITION, codes.UPDATE_RULE, message)
    cold = _at_zero_temperature(statement.members[1], costs=glossary.survey.minimises)
    if cold != statement.members[1]:
        found = judge_update(
            glossary, replace(statement, members=(statement.members[0], cold)), head, work
        )
        told = f"{found.message}, as its temperature goes to 0"
        return (
            replace(found, message=told, fix=None)
            if found.verdict is not Verdict.UNCHECKED
            else found
        )
    trial = Trial(glossary, statement, work, update=True)
    algorithm = ALGORITHMS.get(statement.stance.name)  # type: ignore[arg-type]
    if algorithm is not None and not glossary.means(head.name, *algorithm.updates):
        algorithm = None
    named = [a for a in trial if algorithm is None or _is_optimal(a, head) == algorithm.optimal]
    sound = next(filter(passes, named), None) or next(filter(passes, trial), None)
    if sound is not None and _is_idle(sound.claim(0)) and not _is_undiscounted(glossary):
        message = "its mean update vanishes wherever all values are off by one constant"
        return wording.unchecked(whole, 0, codes.OUT_OF_SCOPE, message)
    if sound is not None and _skips_an_iterate(head, statement.members[1]):
        message = "its iterates are more than one apart, and it takes one step"
        return wording.suspected(wording.definition(whole, 0, message), codes.SUSPECT_INDEX)
    if sound is not None and stands_still(statement, head):
        message = "the same iterate stands on both of its sides"
        return wording.unchecked(whole, 0, codes.OUT_OF_SCOPE, message)
    if sound in named and sound is not None:
        found = wording.with_reading(wording.placed(whole, 0, checked(sound.claim(0))), sound)
        shown = _VANISHES + ", without a discount" if _is_idle(sound.claim(0)) else _SHOWN
        message = f"update rule with fixed point {_fixed_point(glossary, sound, head)}: {shown}"
        notes = (*found.notes, "that is no proof of convergence")
        return replace(found, code=codes.UPDATE_RULE, message=message, notes=notes)
    failing = list({a.steps[0]: a for a in named if a.holds(0) is False}.values())
    if not failing:
        problem = next(iter(trial)).steps[0]
        unread = (
            problem
            if isinstance(problem, Unreadable)
            else Unreadable("no instance gives the update a value")
        )
        if isinstance(unread, Misfit) and statement.stance.is_asserted:
            first = list(islice(trial, 1))
            if (slip := Search(trial, first, blame_left=True).slip) is not None:
                found = whole.finding(0, Verdict.MALFORMED, codes.SORT_MISMATCH, unread.reason)
                return slip.offered(found)
        return wording.unread(whole, 0, unread)
    return _failed(Failure(trial, failing), head, sound)


def _failed(failure: Failure, head: Head, otherwise: Attempt | None) -> Finding:
    glossary, statement = failure.glossary, failure.statement
    excused = failure.not_asserted or failure.in_doubt or _has_a_duration(glossary, statement)
    undiscounted = glossary.is_undiscounted or glossary.raised(Property.AVERAGED) is not None
    # Backward induction, as in Q_t ← r + V_{t+1}, needs no discount.
    undiscounted = undiscounted or -1 in _gaps(head, statement.members[1])
    slip = None if excused or otherwise is not None else failure.search.slip
    if (
        slip is not None
        and undiscounted
        and all(n.text != glossary.discount for n in names_in(*statement.members))
    ):
        slip = None
    other = failure.other_convention if slip is not None else None
    name = statement.stance.name if statement.stance.name in ALGORITHMS else None
    near = slip or (
        not excused
        and (name or _is_plain(failure))
        and not glossary.raised(Property.VARIANT, Property.AVERAGED)
        and (otherwise or failure.search.best or _is_tabular(failure))
    )
    if not near and not statement.stance.claimed:
        message = "an update rule whose mean update vanishes at none of the standard values"
        return wording.unchecked(statement, 0, codes.NEEDS_HYPOTHESIS, message)
    found = failure.shown(slip)
    if found.verdict is not Verdict.REFUTED:
        return found
    aim = _fixed_point(glossary, (slip and slip.attempt) or failure.attempts[0], head)
    message = f"this update does not settle at {aim}"
    if other is not None and not statement.stance.claimed:
        found = replace(
            found,
            verdict=Verdict.SUSPECT,
            code=codes.SUSPECT_RELATION,
            message=f"{message}; {other.reason}",
        )
        return wording.advised(found, "the comment says so", other.directive)
    if (
        slip is not None
        or statement.stance.claimed
        or (_is_plain(failure) and (name or failure.search.best))
    ):
        return replace(found, code=codes.WRONG_UPDATE, message=message)
    message = f"the text calls this {name}, but it does not settle at {aim}" if name else message
    return wording.suspected(replace(found, message=message), codes.SUSPECT_FORM)


def _has_a_duration(glossary: Glossary, statement: Statement) -> bool:
    """The τ of γ^τ, where it stands nowhere else, is how long an action lasts."""
    names = names_in(*statement.members)
    powers = names_in(*(top for n in names if n.text == glossary.discount for top in n.sup))
    return any(names.count(each) == 1 and each != letters.STEP for each in powers)


def _is_plain(failure: Failure) -> bool:
    """Whether it bootstraps as the named algorithms do, and the text speaks of no special case."""
    names = names_in(failure.statement.members[1])
    special = failure.glossary.raised(Property.TERMINAL, Property.PARTICULAR, Property.ALTERED)
    discounts = any(name.text == failure.glossary.discount for name in names)
    usual = not any(name.accent for name in names) and _is_tabular(failure)
    return usual and discounts and not special and not any(map(passes, failure.trial))


def _is_tabular(failure: Failure) -> bool:
    """Whether it has nothing in it that the named algorithms lack."""
    usual = (
        *notation.TABLES,
        Concept.REWARD,
        Concept.STEP_SIZE,
        Concept.DISCOUNT,
        Concept.STATE,
        Concept.ACTION,
        Concept.TIME,
    )
    return all(
        failure.glossary.means(name, *usual) for name in names_in(*failure.statement.members)
    )


def _is_undiscounted(glossary: Glossary) -> bool:
    return not glossary.section_discounts and (glossary.is_undiscounted or glossary.has_horizon)


def _is_idle(claim: Claim) -> bool:
    """Whether the mean update also vanishes at values that are off by a constant."""
    match claim.statement:
        case And((_, Compare(_, after, before))):
            return bool(glance(replace(claim, statement=Compare("=", after, before))))
    return False


def _is_optimal(attempt: Attempt, head: Head) -> bool:
    starred = any(map(letters.STAR.has, names_in(head.name)))
    return starred or attempt.reading.made.get(UNMARKED) == OPTIMAL


def _fixed_point(glossary: Glossary, attempt: Attempt, head: Head) -> str:
    letter = (
        letters.ACTION_VALUE if glossary.means(head.name, Concept.ACTION_VALUE) else letters.VALUE
    )
    return letter.text + ("*" if _is_optimal(attempt, head) else "^π")
