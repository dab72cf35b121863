"""Discounted sums whose powers do not keep step with their times, whatever they are called."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from bellcheck import notation
from bellcheck.glossary import Glossary, Head
from bellcheck.glossary.timelines import Term, gap, terms_of
from bellcheck.latex.syntax import Dots, Node, Sum
from bellcheck.latex.trees import names_in, operators_in, walk
from bellcheck.notation import Concept, Property, conventions, letters, mainly


@dataclass(frozen=True)
class Misstep:
    """`is_certain`: as it stands it has no meaning, as where no run can fill the place of dots."""

    message: str
    node: Node
    is_certain: bool = False


def missteps(glossary: Glossary, member: Node) -> Iterator[Misstep]:
    for node in walk(member):
        if isinstance(node, Sum):
            listed = list(terms_of(node, glossary.discount))
            if any(name.text == glossary.discount for name in names_in(node)):
                yield from _in_rewards(listed)
                yield from _in_bootstrap(listed)
            yield from _repeats(node, listed)


def undiscounted(glossary: Glossary, head: Head | None, body: Node) -> Iterator[Misstep]:
    """A value that sums rewards for ever, where the formula before had a discount."""
    discounts = glossary.habits.get(conventions.SETTING.question) == conventions.DISCOUNTED
    if head is None or not mainly(head.name, *notation.TABLES) or not discounts:
        return
    if glossary.raised(
        Property.UNDISCOUNTED, Property.AVERAGED, Property.EPISODIC, Property.TERMINAL
    ):
        return
    names = names_in(body)
    if any(mainly(n, Concept.REWARD) for n in names) and all(
        n.text != glossary.discount for n in names
    ):
        for total in operators_in(body, "sum"):
            if any(map(letters.INFINITY.has, total.sup)):
                yield Misstep("this endless sum of rewards has no discount", total)


def _is_paid(term: Term | Dots | None) -> bool:
    return isinstance(term, Term) and term.positive and mainly(term.name, *notation.PAYMENTS)


def _in_rewards(listed: list[Term | Dots | None]) -> Iterator[Misstep]:
    """Each reward is discounted once more for each step by which it is later."""
    paid = [
        (at, each) for at, each in enumerate(listed) if isinstance(each, Term) and _is_paid(each)
    ]
    for count, ((here, one), (there, other)) in enumerate(pairwise(paid)):
        between = listed[here + 1 : there]
        alike = one.sampled == other.sampled and one.name.text == other.name.text
        if alike and None not in between and gap(one.start, other.start):
            message = "the power of the discount does not keep step with the time of this reward"
            yield Misstep(message, other.node, is_certain=count > 0 and Dots() in between)


def _in_bootstrap(listed: list[Term | Dots | None]) -> Iterator[Misstep]:
    """The value that ends a return is that of the step after its last reward."""
    for last, value in pairwise(listed):
        if not (isinstance(last, Term) and isinstance(value, Term) and _is_paid(last)):
            continue
        if not value.positive or not mainly(value.name, *notation.TABLES, Concept.RETURN):
            continue
        # A target of one step is held to its known forms elsewhere.
        if last.power is None or value.power is None or not any(last.power.values()):
            continue
        if gap(value.power, last.power) not in (None, 1):
            yield Misstep("this value is not discounted once more than the last reward", value.node)
        elif gap(last.start, value.start) not in (None, 0, int(last.sampled)):
            yield Misstep("this value is not taken at the step after the last reward", value.node)


def _repeats(node: Sum, listed: list[Term | Dots | None]) -> Iterator[Misstep]:
    paid = [each for each in listed if isinstance(each, Term) and _is_paid(each) and each.sampled]
    for one, other in pairwise(paid if Dots() in walk(node) else ()):
        if one.node == other.node and Dots() not in listed[listed.index(one) :][:2]:
            yield Misstep("this reward stands twice in a run", other.node)
