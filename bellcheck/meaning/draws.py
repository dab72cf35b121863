"""The law in a sampling subscript, such as a ∼ π or s' ∼ P(·|s, a), written out in full."""

from __future__ import annotations

from dataclasses import dataclass, replace

from bellcheck.glossary.heads import is_parameter
from bellcheck.language.terms import ACTION, OUTCOME, STATE
from bellcheck.latex.syntax import (
    Bracket,
    Name,
    Node,
    Numeral,
    Operator,
    Product,
    Ratio,
    Sum,
)
from bellcheck.latex.trees import (
    factors_of,
    names_in,
    same_index,
    spelled,
    walk,
)
from bellcheck.meaning import indices, policies
from bellcheck.meaning.problems import Ground, Unreadable
from bellcheck.meaning.scope import Scope
from bellcheck.notation import Concept, letters, mainly, written_as


@dataclass(frozen=True)
class Draw:
    """`names ∼ law`; without a law, they are drawn as the MDP and the policy draw them."""

    names: tuple[Node, ...]
    law: Node | None


def density(scope: Scope, draw: Draw, acting: Name | None, body: Node) -> Node:
    """The probability of the drawn variables, as a formula."""
    sorts = [indices.guess_sort(scope, name) for name in draw.names]
    law = draw.law
    if law is None:
        law = (acting or letters.PI) if sorts == [ACTION] else letters.PROBABILITY
        if sorts == [STATE] and not _predecessors(scope, draw.names):
            scope.doubt(Ground.ALTERED, f"the law of ${spelled(draw.names[0])}$ is not written")
    head, *calls = factors_of(law)
    if isinstance(head, Operator) and head.kind == "Pr":
        head = letters.as_probability(head)
    if (
        not isinstance(head, Name)
        or len(calls) > 1
        or not all(isinstance(c, Bracket) for c in calls)
    ):
        raise Unreadable("this law is not understood", law)
    call = calls[0] if calls else None
    if letters.UNIFORM.has(head) and sorts in ([STATE], [ACTION]):
        whole = replace(letters.STATE if sorts == [STATE] else letters.ACTION, font="cal")
        whole = replace(whole, text=whole.text.upper())
        within = names_in(*calls)[:1]
        if not within or (within[0].text == whole.text and not within[0].sub + within[0].sup):
            return Ratio(Numeral("1"), Bracket("|", (whole,)))
    if isinstance(call, Bracket):
        return Product((head, _filled(scope, draw, call)))
    timed = all(isinstance(name, Name) and name.sub for name in draw.names)
    if sorts == [ACTION]:
        return Product((head, Bracket("(", draw.names, (_state_for(scope, draw.names[0], body),))))
    if policies.is_policy(scope, head) or letters.POLICY_PARAMETER.has(head):
        if not timed:
            raise Unreadable("which law on states the policy stands for is not written", law)
        return Product((replace(letters.PROBABILITY, sup=(head,)), Bracket("(", draw.names)))
    environment = letters.EXPECTATION.has(head)
    moves = (
        environment
        or written_as(head, Concept.TRANSITION)
        or scope.glossary.means(head, Concept.TRANSITION)
    )
    moves = (moves and not any(mainly(script, Concept.TIME) for script in head.sub)) or (
        moves and not timed
    )
    scripted = any(indices.guess_sort(scope, n) is STATE for n in names_in(*head.sub))  # P_{sa}
    if (
        moves
        and not scripted
        and sorts[0] in (STATE, OUTCOME)
        and (before := _predecessors(scope, draw.names))
    ):
        return Product(
            (letters.PROBABILITY if environment else head, Bracket("(", draw.names, before))
        )
    return Product((head, Bracket("(", draw.names)))


def _filled(scope: Scope, draw: Draw, call: Bracket) -> Bracket:
    """The law's bracket with the drawn variables in it: π(·|s), π(s) and p(a|s) all work."""
    items = tuple(item for item in call.items if not is_parameter(item))
    if all(map(letters.is_placeholder, items)):
        return replace(call, items=draw.names)
    if any(map(letters.is_placeholder, items)):
        return Bracket("(", draw.names, tuple(i for i in items if not letters.is_placeholder(i)))
    if any(spelled(item).lower() == spelled(name).lower() for item in items for name in draw.names):
        return call
    shapes = [
        [(indices.guess_sort(scope, node), getattr(node, "primes", 0)) for node in nodes]
        for nodes in (items, draw.names)
    ]
    if call.given or shapes[0] == shapes[1]:
        if [sort for sort, _ in shapes[0]] != [sort for sort, _ in shapes[1]]:
            raise Unreadable("this law is not a law of what is drawn", call)
        return replace(call, items=draw.names)
    return replace(call, items=draw.names, given=items)


def _state_for(scope: Scope, action: Node, body: Node) -> Node:
    """The state at which an action is drawn: the one that stands beside it in the body."""
    assert isinstance(action, Name)
    for node in walk(body):
        if isinstance(node, Bracket):
            listed = [*node.items, *node.given]
            if any(isinstance(item, Name) and same_index(item, action) for item in listed):
                for item in listed:
                    if indices.guess_sort(scope, item) is STATE:
                        return item
    if scope.state is not None and not action.sub:
        return scope.state.node
    return replace(letters.STATE, primes=action.primes, sub=action.sub)


def _predecessors(scope: Scope, names: tuple[Node, ...]) -> tuple[Node, ...]:
    """The state and action that lead to a drawn successor."""
    first = names[0]
    if scope.state is None and isinstance(first, Name):
        match first.sub:
            case (Sum((Name() as now, Numeral("1")), ("+", "+")),):
                before = (replace(each, sub=(now,)) for each in (first, letters.ACTION))
                return tuple(n for n in before if n in names_in(*scope.reading.nodes))
    if scope.state is None or not isinstance(first, Name) or not (first.primes or first.sub):
        return ()
    if spelled(scope.state.node) == spelled(first):
        return ()
    return (scope.state.node, *([] if scope.action is None else [scope.action.node]))
