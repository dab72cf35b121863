"""TD targets, TD errors and gradient steps, held to their known forms wherever they stand.

r + γ V(next)        ±(r + γ V(next) − V(now))        w + α (target − v) ∇v        θ + α G ∇ log π
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TypeAlias

from bellcheck import notation
from bellcheck.audit.statement import Statement
from bellcheck.glossary import Glossary, Head, head_of
from bellcheck.glossary.heads import is_parameter
from bellcheck.latex.syntax import Bracket, Mark, Name, Node, Numeral, Operator, Product, Ratio, Sum
from bellcheck.latex.trees import (
    factors_of,
    is_operator,
    is_plain_bracket,
    names_in,
    scripts_of,
    spelled,
    stem,
    walk,
)
from bellcheck.notation import Concept, Property, letters, mainly, written_as
from bellcheck.notation.algorithms import ALGORITHMS

Misfit: TypeAlias = tuple[str, Node]
_UNDISCOUNTED = (Property.UNDISCOUNTED, Property.AVERAGED, Property.FINITE_HORIZON)


@dataclass(frozen=True)
class _Part:
    """A summand that is a reward, or a value with its state."""

    sign: int
    discounted: bool
    name: Name
    arguments: tuple[Node, ...]
    node: Node

    @property
    def moment(self) -> int | None:
        """0 for s and s_t, and 1 for s' and s_{t+1}."""
        state = self.arguments[0] if self.arguments else None
        if (
            not isinstance(state, Name)
            or not written_as(state, Concept.STATE)
            or state.accent
            or state.sup
        ):
            return None
        match state.sub:
            case () | (Name(sub=()),) if all(mainly(s, *notation.INTEGERS) for s in state.sub):
                return state.primes
            case (Sum((Name(), Numeral("1")), (_, sign)),):
                return 1 if sign == "+" else -1
        return None


def _parts(
    glossary: Glossary, node: Node, sign: int = 1, discounted: bool = False
) -> Iterator[_Part | None]:
    """None for each summand of another kind."""
    if isinstance(node, Sum):
        for mark, term in zip(node.signs, node.terms, strict=True):
            yield from _parts(glossary, term, -sign if mark == "-" else sign, discounted)
        return
    factors = [each for each in factors_of(node) if not isinstance(each, Mark)]
    if (
        isinstance(factors[0], Name)
        and factors[0].text == glossary.discount
        and not factors[0].sup
        and factors[1:]
    ):
        factors, discounted = factors[1:], True
    if is_operator(factors[0], "max", "min") and factors[1:]:
        factors = factors[1:]
    match factors:
        case [Bracket(items=(Sum() as inner,)) as bracket] if is_plain_bracket(bracket):
            yield from _parts(glossary, inner, sign, discounted)
        case [Name() as name] if mainly(name, Concept.REWARD) and not name.accent:
            yield _Part(sign, discounted, name, (), node)
        case [Name() as name, Bracket(sup=()) as call] if mainly(
            name, Concept.REWARD, *notation.TABLES
        ):
            yield _Part(sign, discounted, name, call.items, node)
        case _:
            yield None


def _shape(glossary: Glossary, node: Node) -> tuple[_Part, list[_Part]] | None:
    """The reward and the one or two values, if those are all that the sum has."""
    found = list(_parts(glossary, node)) if isinstance(node, Sum) else []
    known = [each for each in found if each is not None]
    rewards = [each for each in known if mainly(each.name, Concept.REWARD)]
    values = [each for each in known if each not in rewards]
    if len(known) < len(found) or len(rewards) != 1 or len(values) not in (1, 2):
        return None
    return None if any(each.moment is None for each in values) else (rewards[0], values)


def _in_sum(
    glossary: Glossary, statement: Statement, reward: _Part, values: list[_Part]
) -> Iterator[Misfit]:
    later = max(values, key=lambda each: (each.moment, each.discounted))
    earlier = next((each for each in values if each is not later), None)
    discounts = glossary.section_discounts and not glossary.raised(*_UNDISCOUNTED)
    discounts = discounts or (
        statement.stance.name in ALGORITHMS
        and not glossary.has_discounted
        and not glossary.raised(*_UNDISCOUNTED, Property.EPISODIC)
    )
    if earlier is not None:
        if later.moment == earlier.moment and later.discounted:
            yield "both values of this TD error are taken at the same state", later.node
        elif earlier.discounted:
            yield "this TD error discounts the value of the present state", earlier.node
        elif later.moment != earlier.moment and later.sign == earlier.sign:
            yield "the two values of this TD error have the same sign", earlier.node
    if later.moment == 0 and earlier is None and later.discounted:
        primed = any(isinstance(n, Name) and n.primes for n in later.arguments[1:])
        timed = reward.arguments[:1] == later.arguments[:1]
        if primed or timed:
            yield "this target bootstraps from the present state, and not from the next", later.node
    if later.moment == 1 and later.sign != reward.sign:
        yield "the reward and the next value have opposite signs", later.node
    state = later.arguments[0]
    stepped = isinstance(state, Name) and later.name.sub[:1] == state.sub[:1] != ()
    if later.moment == 1 and not later.discounted and discounts and not stepped:
        yield "the next value is not discounted, and the text does not say that γ is 1", later.node


def _orientation(glossary: Glossary, factor: Node) -> tuple[int, Node | None] | None:
    """+1 for target − estimate, −1 for the reverse; and the estimate."""
    if (
        isinstance(factor, Name)
        and mainly(factor, Concept.RETURN, Concept.TD_ERROR)
        and not glossary.defining(factor)
    ):
        return 1, None
    if (
        not isinstance(factor, Bracket)
        or not is_plain_bracket(factor)
        or not isinstance(inner := factor.items[0], Sum)
    ):
        return None
    if (shape := _shape(glossary, inner)) is not None and len(shape[1]) == 2:
        return shape[0].sign, min(shape[1], key=lambda each: each.moment or 0).node
    returns = [mainly(term, Concept.RETURN) for term in inner.terms]
    if len(returns) != 2 or sum(returns) != 1:
        return None
    other, sign = inner.terms[returns.index(False)], inner.signs[returns.index(True)]
    if mainly(factors_of(other)[0], *notation.TABLES):
        return (0 if inner.signs[0] == inner.signs[1] else 1 if sign == "+" else -1), other
    is_baseline = letters.BASELINES.has(factors_of(other)[0])
    return (1, None) if is_baseline and inner.signs == ("+", "-") and returns[0] else None


def _weights(*nodes: Node) -> set[Name]:
    """The parameters that are written, without the numbers of their iterates."""
    names = (name for name in names_in(*nodes) if is_parameter(name))
    return {Name(n.text, "", n.accent, n.primes, sup=n.sup if _is_frozen(n) else ()) for n in names}


def _is_frozen(parameter: Name) -> bool:
    return any(map(letters.SIGNED_PARTS.has, parameter.sup))


def _in_gradient_step(
    glossary: Glossary, head: Name, step: Node, direction: int, estimate: Node | None
) -> Iterator[Misfit]:
    factors = factors_of(step)
    gradients = [at for at, factor in enumerate(factors[:-1]) if is_operator(factor, "grad")]
    gradient = factors[gradients[0] :] if len(gradients) == 1 else ()
    operand = gradient[1] if gradient else step
    minimises = glossary.raised(Property.COSTS) or glossary.survey.pays_costs
    valued = mainly(operand, *notation.TABLES)
    scores = any(map(_is_a_score, factors)) or is_operator(operand, "log")
    if (valued or scores) and direction < 0 and not minimises:
        yield "this step goes against the gradient that it is meant to follow", step
    elif valued and (others := _weights(*gradient, estimate or head) - _weights(head)):
        other = min(map(spelled, others))
        yield f"it moves ${spelled(head)}$, by an error or a gradient in ${other}$", step
    elif mainly(operand, Concept.POLICY) and len(gradient) == 3:
        if not any(isinstance(f, Ratio | Mark) or is_operator(f, "sum") for f in factors):
            yield "a sampled policy gradient takes the gradient of log π, and not of π", operand


def _is_a_score(factor: Node) -> bool:
    """∇π / π."""
    match factor:
        case Ratio(Product((Operator("grad"), above, _)), Product((below, _))):
            return above == below and mainly(above, Concept.POLICY)
    return False


def _in_greedy_step(glossary: Glossary, old: Node, new: Node) -> Iterator[Misfit]:
    head, survey = head_of(old), glossary.survey
    if head is None or not mainly(head.name, Concept.POLICY) or Concept.REWARD not in survey.nouns:
        return
    costs = survey.minimises or Concept.COST in survey.nouns or glossary.raised(Property.COSTS)
    marks = names_in(*scripts_of(head.name))
    usual = all(letters.STAR.has(n) or mainly(n, *notation.INTEGERS) for n in marks)
    match factors_of(new):
        case (Operator("argmin") as worst, Name() as value, Bracket()) if usual and not costs:
            if mainly(value, Concept.ACTION_VALUE) and not head.name.accent:
                yield "the text speaks of rewards, and this policy takes the worst action", worst


def as_assignment(head: Head, body: Node) -> tuple[Head, Node]:
    """Δw = g says w ← w + g."""
    if head.name.accent != "Delta":
        return head, body
    name = replace(head.name, accent="")
    terms, signs = (body.terms, body.signs) if isinstance(body, Sum) else ((body,), ("+",))
    return replace(head, name=name), Sum((name, *terms), ("+", *signs))


def _in_update(glossary: Glossary, old: Node, new: Node) -> Iterator[Misfit]:
    head = head_of(old)
    head, new = (head, new) if head is None else as_assignment(head, new)
    if head is None or not isinstance(new, Sum) or len(new.terms) != 2:
        return
    kept, step = factors_of(new.terms[0])[0], factors_of(new.terms[1])
    if (
        not isinstance(kept, Name)
        or stem(kept)[0] != head.name.text
        or not glossary.means(step[0], Concept.STEP_SIZE)
    ):
        return
    found = next(filter(None, (_orientation(glossary, factor) for factor in step)), None)
    if found is None:
        return
    direction, estimate = found[0] * (1 if new.signs[1] == "+" else -1), found[1]
    if not direction:
        yield "the return and the estimate have the same sign", new.terms[1]
    if mainly(head.name, *notation.TABLES):
        if estimate is not None and estimate != new.terms[0]:
            yield "the error is not that of the estimate which is updated", estimate
        elif head.call is not None and factors_of(new.terms[0])[1:] != (head.call,):
            yield "the entry that is updated is not the one that is assigned", old
    elif is_parameter(head.name):
        yield from _in_gradient_step(glossary, head.name, new.terms[1], direction, estimate)


def misfit(glossary: Glossary, statement: Statement, step: int, *, holds: bool) -> Misfit | None:
    left, right = statement.members[step : step + 2]
    if glossary.raised(Property.OTHER_MODEL):
        return None
    found: list[Misfit] = []
    if step == 0 and statement.borrowed is None:
        found += [*_in_update(glossary, left, right), *_in_greedy_step(glossary, left, right)]
    inner = {id(n) for node in walk(right) if _shape(glossary, node) for n in walk(node)[1:]}
    for node in () if holds else walk(right):
        if id(node) not in inner and (shape := _shape(glossary, node)) is not None:
            found += _in_sum(glossary, statement, *shape)
    return next(iter(found), None)
