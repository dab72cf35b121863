"""When each term of a discounted sum is paid, and from when it is discounted. Syntax shows both.

In R_{t+1} + γ R_{t+2} + γ² V(S_{t+2}), time less power is t + 1 for a reward and t for the value.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from bellcheck import notation
from bellcheck.latex.syntax import (
    Bracket,
    Dots,
    Mark,
    Name,
    Node,
    Numeral,
    Operator,
    Product,
    Relation,
    Slice,
    Sum,
)
from bellcheck.latex.trees import (
    factors_of,
    is_operator,
    is_plain_bracket,
    spelled,
    unwrapped,
    walk,
)
from bellcheck.notation import Concept, mainly, written_as

# The weight of each letter; that of "" is the constant.
Linear: TypeAlias = Counter[str]


def linear(node: Node) -> Linear | None:
    match unwrapped(node):
        case Numeral(text) if text.isdigit() and len(text) < 4:
            return Counter({"": int(text)})
        case Name(sub=(), sup=()) as name if written_as(name, *notation.INTEGERS):
            return Counter({spelled(name): 1})
        case Sum(terms, signs) if "±" not in signs:
            total: Linear = Counter()
            for sign, term in zip(signs, terms, strict=True):
                if (part := linear(term)) is None:
                    return None
                (total.update if sign == "+" else total.subtract)(part)
            return total
    return None


def minus(one: Linear, other: Linear) -> Linear:
    difference = Counter(one)
    difference.subtract(other)
    return difference


def gap(one: Linear, other: Linear) -> int | None:
    """Their difference, if it is a constant."""
    difference = minus(one, other)
    return None if any(weight for x, weight in difference.items() if x) else difference[""]


@dataclass(frozen=True)
class Term:
    """`sampled`: a reward with its own index. Under a sum, `power` is that of the last term."""

    name: Name
    sampled: bool
    start: Linear  # Its time, less its power.
    power: Linear | None
    positive: bool
    node: Node


def terms_of(
    node: Node, discount: str, power: Linear | None = None, *, positive: bool = True
) -> Iterator[Term | Dots | None]:
    """None for each summand of another kind."""
    if isinstance(node, Sum):
        for sign, term in zip(node.signs, node.terms, strict=True):
            yield from terms_of(term, discount, power, positive=positive == (sign == "+"))
        return
    factors = [each for each in factors_of(node) if each not in (Mark("·"), Mark("×"))]
    total, power = None, Counter(power or ())
    if factors[1:] and is_operator(factors[0], "sum") and factors[0].sup:
        total, factors = factors[0], factors[1:]
    while factors[1:] and isinstance(factors[0], Name) and factors[0].text == discount:
        raised = linear(factors[0].sup[0] if factors[0].sup else Numeral("1"))
        if raised is None or factors[0].sub:
            yield None
            return
        power.update(raised)
        factors = factors[1:]
    if factors[1:] and is_operator(factors[0], "max", "min"):
        factors = factors[1:]
    match factors:
        case [Dots() as dots]:
            yield dots
        case [Bracket(items=(Sum() as inner,)) as group] if is_plain_bracket(group) and not total:
            yield from terms_of(inner, discount, power, positive=positive)
        case _:
            yield _term(factors, power, total, positive, node)


def _term(
    factors: Sequence[Node], power: Linear, total: Operator | None, positive: bool, node: Node
) -> Term | None:
    match factors:
        case [Name(sub=(script,), sup=(), accent="") as name] if mainly(
            name, Concept.REWARD, Concept.RETURN
        ):
            sampled = mainly(name, Concept.REWARD)
        case [Name() as name, Bracket(items=(Name(sub=(script,)) as state, *_), sup=())] if mainly(
            name, *notation.PAYMENTS, *notation.TABLES
        ) and written_as(state, Concept.STATE):
            sampled = False
        case _:
            return None
    time = linear(script.first if isinstance(script, Slice) else script)
    if time is None:
        return None
    start, last = minus(time, power), power
    match total:
        case Operator(sub=(Relation((Name() as index, _), ("=",)),), sup=(end,)):
            if start[spelled(index)] or power[spelled(index)] != 1:
                return None
            limit = linear(end)
            if limit is None:
                return Term(name, sampled, start, None, positive, node)
            last = minus(power, minus(Counter({spelled(index): 1}), limit))
        case Operator():
            return None
    return Term(name, sampled, start, last, positive, node)


def reward_indices(members: Sequence[Node], discount: str) -> set[tuple[bool, str]]:
    """Whether the members call the reward for the action at t "t" or "t+1", by letter case."""
    found = set()
    first = next(terms_of(members[0], discount)) if members else None
    returns = isinstance(members[0], Name) and mainly(members[0], Concept.RETURN) if members else 0
    for node in walk(*members):
        if not isinstance(node, Sum | Product):
            continue
        terms = [each for each in terms_of(node, discount) if isinstance(each, Term)]
        values = [each for each in terms if not each.sampled]
        discounts = any(each.power is None or any(each.power.values()) for each in terms)
        values += [first] if returns and isinstance(first, Term) and node in members[1:2] else []
        for reward in (each for each in terms[:1] if each.sampled):
            lag = gap(reward.start, values[0].start) if values and discounts else None
            if lag in (0, 1):
                found.add((reward.name.text.isupper(), "t+1" if lag else "t"))
    for node in walk(*members):
        found |= _paid_at_zero(node) | _paid_after(node)
    return found | _paid_for(members)


def _indexed(name: Name, paid: Node, earned: Node) -> set[tuple[bool, str]]:
    """How a reward is indexed that is written at one time and earned at another."""
    times = linear(paid), linear(earned)
    lag = None if times[0] is None or times[1] is None else gap(times[0], times[1])
    if mainly(name, Concept.REWARD) and lag in (0, 1):
        return {(name.text.isupper(), "t+1" if lag else "t")}
    return set()


def _paid_for(members: Sequence[Node]) -> set[tuple[bool, str]]:
    """r_t = r(s_t, a_t)."""
    match members:
        case (
            Name(sub=(paid,)) as name,
            Product((called, Bracket(items=(_, Name() as taken, *_)))),
        ):
            if taken.sub and mainly(called, Concept.REWARD):
                return _indexed(name, paid, taken.sub[0])
    return set()


def _paid_after(node: Node) -> set[tuple[bool, str]]:
    """The mean of one reward, given the step that earns it."""
    match node:
        case Bracket(
            items=(Name(sub=(paid,)) as name,), given=(Relation((Name(sub=(then,)), _)), _)
        ):
            return _indexed(name, paid, then)
    return set()


def _paid_at_zero(node: Node) -> set[tuple[bool, str]]:
    """A sum of r_t from t = 0 has a reward at the time of the first action."""
    factors = factors_of(node) if isinstance(node, Product) else ()
    return {
        (name.text.isupper(), "t")
        for at, total in enumerate(factors)
        if is_operator(total, "sum")
        for limit in total.sub
        if isinstance(limit, Relation) and limit.members[1:] == (Numeral("0"),)
        for name in factors[at + 1 :]
        if mainly(name, Concept.REWARD) and name.text.islower() and name.sub == limit.members[:1]
        if not any(isinstance(each, Bracket) for each in factors[at + 1 :][-1:])
    }
