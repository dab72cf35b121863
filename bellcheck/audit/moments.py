"""States and actions that stand together and belong to different steps, in any formula."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from bellcheck import notation
from bellcheck.audit.binding import is_same
from bellcheck.audit.discounting import Misstep
from bellcheck.glossary import Glossary
from bellcheck.glossary.heads import is_parameter
from bellcheck.glossary.timelines import gap, linear
from bellcheck.latex.syntax import Bracket, Name, Node, Operator, Product, Ratio, Relation, Sum
from bellcheck.latex.trees import (
    bound_names,
    factors_of,
    is_operator,
    joined,
    names_in,
    operators_in,
    parts,
    spelled,
    uses_in,
    walk,
)
from bellcheck.notation import Concept, letters, mainly, written_as

_OF_PAIRS = (Concept.POLICY, Concept.ACTION_VALUE, Concept.ADVANTAGE)


def missteps(glossary: Glossary, member: Node) -> Iterator[Misstep]:
    bound = [n for each in walk(member) if isinstance(each, Operator) for n in bound_names(each)]
    for name, call in uses_in(member):
        if call is not None:
            yield from _in_call(name, call, bound)
    for node in walk(member):
        yield from _in_ratio(node)
        yield from _in_mean_over_actions(node)
        yield from _in_mean_over_states(glossary, node)
        if (bonus := stray_bonus(node)) is not None:
            yield Misstep("this entropy is at another state than the value beside it", bonus)


def stray_bonus(node: Node) -> Node | None:
    """The second term of Q(s', a') − α log π(a | s), or of Q(s', a') + α H(π(· | s))."""
    if not isinstance(node, Sum) or len(node.terms) != 2:
        return None
    value, bonus = factors_of(node.terms[0]), node.terms[1]
    soft = operators_in(bonus, "log") or any(mainly(n, Concept.ENTROPY) for n in names_in(bonus))
    chosen = [c for n, c in uses_in(bonus) if c and c.given and mainly(n, Concept.POLICY)]
    if len(value) != 2 or not mainly(value[0], Concept.ACTION_VALUE) or not soft or not chosen:
        return None
    valued, at = _indices(*parts(value[1]))[0], _indices(*chosen[0].given)[0]
    return bonus if valued and at and not is_same(valued, at) else None


def misdrawn(member: Node) -> Iterator[Misstep]:
    """a_t ∼ π(· | s_{t+1}). A reading takes from a draw only whose law it is."""
    for node in walk(member):
        match node:
            case Relation((Name() as drawn, Product((Name() as law, Bracket() as call))), ("∼",)):
                acts = mainly(drawn, Concept.ACTION) and mainly(law, Concept.POLICY)
                moves = mainly(drawn, Concept.STATE) and mainly(law, Concept.TRANSITION)
                if not call.given or not (acts or moves):
                    continue
                (state, action), own = _indices(*call.given), _indices(*call.items)[acts]
                if (
                    _lag(drawn, state) not in (None, moves)
                    or _lag(drawn, own)
                    or _lag(state, action)
                ):
                    yield Misstep(f"${spelled(drawn)}$ is drawn from the law of another step", call)


def _indices(*slots: Node) -> tuple[Name | None, Name | None]:
    """The one state and the one action among them."""
    found = []
    for concept in (Concept.STATE, Concept.ACTION):
        alike = [each for each in slots if mainly(each, concept) and each.font != "cal"]
        found.append(alike[0] if len(alike) == 1 else None)
    return found[0], found[1]


def _lag(one: Name | None, other: Name | None) -> int | None:
    """By how many steps the first is later, where a letter gives the time of both."""
    times = [
        linear(n.sub[0]) if n and len(n.sub) == 1 and names_in(*n.sub) else None
        for n in (one, other)
    ]
    return None if times[0] is None or times[1] is None else gap(times[0], times[1])


def _in_call(name: Name, call: Bracket, bound: list[Name]) -> Iterator[Misstep]:
    slots = [each for each in (*call.items, *call.given) if not is_parameter(each)]
    state, action = _indices(*slots)
    if mainly(name, *_OF_PAIRS) and len(slots) == 2:
        if _lag(state, action) and action not in bound:
            yield Misstep(
                f"the state and the action of ${spelled(name)}$ are of different times", call
            )
        match factors_of(slots[1]):
            case (Name() as policy, Bracket(items=(Name() as at,), given=())) if state is not None:
                if (
                    written_as(policy, Concept.POLICY)
                    and mainly(at, Concept.STATE)
                    and not is_same(at, state)
                ):
                    yield Misstep("this action is chosen at one state and valued at another", at)
    if mainly(name, Concept.TRANSITION) and len(call.given) == 2:
        before, taken = _indices(*call.given)
        after = _indices(*call.items)[0]
        if _lag(before, taken) == 0 and _lag(after, before) in (0, -1):
            yield Misstep("this transition does not lead to the next step", call)


def _in_ratio(node: Node) -> Iterator[Misstep]:
    """π(a | s) / b(a' | s')."""
    if not isinstance(node, Ratio):
        return
    match factors_of(node.above), factors_of(node.below):
        case (Name() as one, Bracket() as ours), (Name() as other, Bracket() as theirs):
            policies = one != other and all(
                written_as(each, Concept.POLICY) for each in (one, other)
            )
            listed = [
                [n for n in (*c.items, *c.given) if not is_parameter(n)] for c in (ours, theirs)
            ]
            if policies and ours.given and theirs.given and len(listed[0]) == len(listed[1]) == 2:
                pairs = zip(*listed, strict=True)
                if any(
                    isinstance(x, Name)
                    and isinstance(y, Name)
                    and x.text == y.text
                    and not is_same(x, y)
                    for x, y in pairs
                ):
                    yield Misstep("the two policies of this ratio have different arguments", node)


def _in_mean_over_actions(node: Node) -> Iterator[Misstep]:
    """Σ_a π(a | s) Q(s', a)."""
    factors = factors_of(node)
    for at, total in enumerate(factors):
        if not is_operator(total, "sum", "E") or len(actions := bound_names(total)) != 1:
            continue
        laws = [each.members[1] for each in total.sub if isinstance(each, Relation)]
        own = [
            (n, c)
            for n, c in pairwise(
                (*factors[at + 1 :], *(f for law in laws for f in factors_of(law)))
            )
            if isinstance(c, Bracket)
        ]
        chosen = [
            c.given[0]
            for n, c in own
            if mainly(n, Concept.POLICY)
            and c.given
            and (c.items[0] == actions[0] or letters.is_placeholder(c.items[0]))
        ]
        values = (
            c for n, c in uses_in(joined(factors[at:])) if c and mainly(n, Concept.ACTION_VALUE)
        )
        valued = [c.items[0] for c in values if c.items[1:2] == (actions[0],)]
        if (
            len(chosen) == len(valued) == 1
            and isinstance(chosen[0], Name)
            and isinstance(valued[0], Name)
        ):
            if chosen[0].text.lower() == valued[0].text.lower() and not is_same(
                chosen[0], valued[0]
            ):
                yield Misstep(
                    "this action is weighed at one state and valued at another", chosen[0]
                )


def _in_mean_over_states(glossary: Glossary, node: Node) -> Iterator[Misstep]:
    """γ Σ_s' P(s' | s, a) V(s)."""
    factors = factors_of(node)
    if all(name.text != glossary.discount for name in names_in(node)):
        return
    for at, total in enumerate(factors[:-1]):
        following = (
            (n for n in bound_names(total) if n.primes == 1)
            if is_operator(total, "sum", "E")
            else ()
        )
        for after in (each for each in following if mainly(each, Concept.STATE) and not each.sub):
            uses = [(n, c) for n, c in uses_in(joined(factors[at + 1 :])) if c is not None]
            values = [c.items[0] for n, c in uses if mainly(n, *notation.TABLES)]
            others = (c for n, c in uses if not mainly(n, Concept.TRANSITION, *notation.PAYMENTS))
            if values == [Name(after.text)] and after not in names_in(*others):
                message = f"the mean is over ${spelled(after)}$, and its value is at ${after.text}$"
                yield Misstep(message, values[0])
