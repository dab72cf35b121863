"""Random variables of any kind, as the coordinates of one arbitrary law on a finite space.

Every probability and expectation of a step that has the same subscript is taken under the same
joint law. So Bayes' rule and the tower rule hold, and no independence does.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bellcheck.glossary.heads import is_parameter
from bellcheck.latex.syntax import Bracket, Mark, Name, Node, Operator, Product, Relation
from bellcheck.latex.trees import factors_of, is_operator, per_node, spelled, walk
from bellcheck.notation import Concept, letters, mainly

MOST_VARIABLES = 5


@dataclass(frozen=True)
class Event:
    variable: Name
    value: Name


@per_node
def variable_of(name: Name) -> Name:
    """X and x are one variable."""
    return replace(name, text=name.text.lower(), font="", span=(0, 0))


def variable_in(name: Name, distinct: frozenset[Name]) -> Name:
    """x' is another value of the variable x, unless the two stand in one event."""
    return variable_of(name if name in distinct else replace(name, primes=0))


def events(nodes: Sequence[Node], distinct: frozenset[Name]) -> list[Event] | None:
    """`distinct` holds the primed names that are variables of their own, as s' is beside s."""
    found = []
    for node in (
        part for each in nodes for part in _conjuncts(each) if not _is_fixed(part, distinct)
    ):
        match node:
            case Relation((Name() as label, Name() as value), ("=",), ()):
                if label.text.islower() and value.text.isupper():
                    label, value = value, label
                found.append(Event(variable_of(label), value))
            case Name() if not letters.is_placeholder(node) and not mainly(node, Concept.POLICY):
                found.append(Event(variable_in(node, distinct), node))
            case _:
                return None
    return found if len({each.variable for each in found}) == len(found) else None


def _is_fixed(node: Node, distinct: frozenset[Name]) -> bool:
    """A parameter picks the law, unless it has a probability itself."""
    return is_parameter(node) and node not in distinct


def _conjuncts(node: Node) -> Sequence[Node]:
    factors = factors_of(node)
    if isinstance(node, Product) and all(f == Mark("∩") for f in factors[1::2]):
        return factors[::2]
    return (node,)


def conditioned(*members: Node) -> list[tuple[Node, Bracket]]:
    """Each probability and expectation, with its bracket."""
    return [pair for member in members for pair in _conditioned(member)]


@per_node
def _conditioned(member: Node) -> list[tuple[Node, Bracket]]:
    return [
        (head, call)
        for node in walk(member)
        if isinstance(node, Product)
        for head, call in zip(factors_of(node), factors_of(node)[1:], strict=False)
        if isinstance(call, Bracket)
        and (is_operator(head, "Pr", "E", "Var") or mainly(head, Concept.TRANSITION))
    ]


def measure_of(head: Node, call: Bracket, distinct: frozenset[Name]) -> str | None:
    """What tells one law from another. None: the expectation draws its own variables."""
    assert isinstance(head, Name | Operator)
    if any(isinstance(script, Relation | Product) for script in head.sub):
        return None
    fixed = [node for node in call.given if _is_fixed(node, distinct)]
    own = "" if isinstance(head, Operator) else head.accent + "'" * head.primes
    return own + ",".join(map(spelled, (*head.sub, *head.sup, *call.params, *fixed)))


def variables(*members: Node) -> tuple[tuple[Name, ...], frozenset[Name]] | None:
    """The variables that the step's events speak of, if they are few and all understood."""
    brackets = [
        (*call.given, *(() if is_operator(head, "E", "Var") else call.items))
        for head, call in conditioned(*members)
    ]
    distinct = frozenset(
        name
        for listed in brackets
        for name in listed
        if isinstance(name, Name) and name.primes and replace(name, primes=0) in listed
    )
    asked = (
        call.items for head, call in conditioned(*members) if not is_operator(head, "E", "Var")
    )
    distinct |= {n for items in asked for n in items[:1] if isinstance(n, Name) and is_parameter(n)}
    found: dict[Name, None] = {}
    for listed in brackets:
        happening = events(listed, distinct)
        if happening is None:
            return None
        found |= {each.variable: None for each in happening}
    return (tuple(found), distinct) if len(found) <= MOST_VARIABLES else None
