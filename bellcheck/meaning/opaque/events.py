"""Events as subsets of one arbitrary finite space, which have unions and complements."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from bellcheck.language import build
from bellcheck.language.terms import INTEGER, ONE, Sort, Term, multiply
from bellcheck.latex.syntax import Bracket, Mark, Name, Node, Operator, Product
from bellcheck.latex.trees import (
    bound_names,
    factors_of,
    joined,
    letters_in,
    names_in,
    spelled,
    unwrapped,
    walk,
)
from bellcheck.meaning.opaque.step import Place
from bellcheck.meaning.opaque.symbols import index, integer
from bellcheck.meaning.opaque.usage import limits
from bellcheck.meaning.problems import Unreadable
from bellcheck.notation import letters

_POINT = Sort("point")
_JOINTS = (Mark("∪"), Mark("∩"))


def _complement_of(node: Node) -> Node | None:
    match node:
        case Name(sup=(top,)) | Bracket(sup=(top,)) if letters.COMPLEMENT.has(top):
            return replace(node, sup=())
        case Name(accent="bar") if node.text.isupper():
            return replace(node, accent="")
        case Product((first, rest)) if letters.NOT.has(first):
            return rest
    return None


def combines_events(nodes: Sequence[Node]) -> bool:
    many = letters_in(*nodes) & (letters.UNIONS | letters.INTERSECTIONS)
    return bool(many) or any(n == Mark("∪") or _complement_of(n) is not None for n in walk(*nodes))


def probability(at: Place, call: Bracket) -> Term:
    point = at.var("ω", _POINT)
    weight = build.distribution("P", _POINT)(point)

    def mass(events: Sequence[Node]) -> Term:
        return build.sum_over(point, multiply(weight, *(_holds(at, e, point) for e in events)))

    if call.params or call.versus or call.sub or call.sup:
        raise Unreadable("this probability is not understood")
    return mass((*call.items, *call.given)) / (mass(call.given) if call.given else ONE)


def _holds(at: Place, event: Node, point: Term) -> Term:
    event = unwrapped(event)
    if (opposite := _complement_of(event)) is not None:
        return 1 - _holds(at, opposite, point)
    factors = factors_of(event)
    if letters.UNIONS.has(factors[0]) or letters.INTERSECTIONS.has(factors[0]):
        return _of_many(at, factors[0], factors[1:], point)
    for joint in _JOINTS:
        if joint in factors[1:-1]:
            cut = factors.index(joint)
            one, other = (
                _holds(at, joined(each), point) for each in (factors[:cut], factors[cut + 1 :])
            )
            return one * other if joint == Mark("∩") else one + other - one * other
    if not isinstance(event, Name) or not event.text.isupper() or names_in(*event.sup):
        raise Unreadable("this event is not understood")
    numbers = [index(at, script) for script in event.sub]
    known = [each for each in numbers if each is not None]
    if len(known) < len(numbers):
        raise Unreadable("this event is not understood")
    sorts = (each.sort for each in known)
    table = build.table(spelled(replace(event, sub=())) + "_" * len(known), *sorts, _POINT)
    return build.indicator(table(*known, point) > 0)


def _of_many(at: Place, sign: Name, body: Sequence[Node], point: Term) -> Term:
    """The union or intersection of the events from one number to another."""
    counted = Operator("prod", sign.sub, sign.sup)
    first, last = (integer(at, end) for end in limits(counted) or (sign, sign))
    if first is None or last is None or not body:
        raise Unreadable("which events these are is not understood")
    letter = bound_names(counted)[0]
    var = at.var(letter.text, INTEGER)
    holds = _holds(replace(at, bound={**at.bound, spelled(letter): var}), joined(body), point)
    if letters.INTERSECTIONS.has(sign):
        return build.series(var, first, last, holds, "product")
    return 1 - build.series(var, first, last, 1 - holds, "product")
