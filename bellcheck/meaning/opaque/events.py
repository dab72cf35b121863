"""Events as subsets of one arbitrary finite space, which have unions and complements."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from bellcheck.language import build
from bellcheck.language.terms import ONE, Sort, Term, multiply
from bellcheck.latex.syntax import Bracket, Mark, Name, Node, Product
from bellcheck.latex.trees import factors_of, joined, names_in, scripts_of, spelled, unwrapped, walk
from bellcheck.meaning.opaque.step import Place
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
    return any(node == Mark("∪") or _complement_of(node) is not None for node in walk(*nodes))


def probability(at: Place, call: Bracket) -> Term:
    point = at.var("ω", _POINT)
    weight = build.distribution("P", _POINT)(point)

    def mass(events: Sequence[Node]) -> Term:
        return build.sum_over(point, multiply(weight, *(_holds(each, point) for each in events)))

    if call.params or call.versus or call.sub or call.sup:
        raise Unreadable("this probability is not understood")
    return mass((*call.items, *call.given)) / (mass(call.given) if call.given else ONE)


def _holds(event: Node, point: Term) -> Term:
    event = unwrapped(event)
    if (opposite := _complement_of(event)) is not None:
        return 1 - _holds(opposite, point)
    factors = factors_of(event)
    for joint in _JOINTS:
        if joint in factors[1:-1]:
            cut = factors.index(joint)
            one, other = (
                _holds(joined(each), point) for each in (factors[:cut], factors[cut + 1 :])
            )
            return one * other if joint == Mark("∩") else one + other - one * other
    if not isinstance(event, Name) or not event.text.isupper() or names_in(*scripts_of(event)):
        raise Unreadable("this event is not understood")
    return build.indicator(build.table(spelled(event), _POINT)(point) > 0)
