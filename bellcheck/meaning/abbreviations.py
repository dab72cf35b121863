"""Arguments that a derivation writes once and then leaves out, as in Σ π(a|s) Q(s,a) = Σ π Q."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest

from bellcheck.latex.syntax import Bracket, Name, Node, Operator, Product
from bellcheck.latex.trees import factors_of, joined, rewritten, slots_of, unwrapped, uses_in
from bellcheck.notation import Concept, letters, mainly


def is_a_law(name: Name) -> bool:
    return mainly(name, Concept.POLICY) or letters.LAWS.has(name)


def may_be_a_function(name: Name) -> bool:
    return not letters.CONSTANTS.has(name)


def with_arguments(nodes: Sequence[Node], among: Callable[[Name], bool]) -> tuple[Node, ...]:
    """With each bare name called as it is elsewhere in the nodes, if that is in one way."""
    calls: dict[Name, set[Bracket | None]] = {}
    for name, call in uses_in(*nodes):
        calls.setdefault(name, set()).add(call and replace(call, sup=()))
    short = {
        name: call
        for name, seen in calls.items()
        if len(seen) == 2 and None in seen and among(name)
        for call in seen
        if call is not None and all(isinstance(slot, Name) for slot in slots_of(call))
    }

    return with_calls(nodes, short)


def with_calls(nodes: Sequence[Node], short: Mapping[Name, Bracket]) -> tuple[Node, ...]:
    def change(node: Node) -> Node | None:
        if isinstance(node, Operator) or (
            isinstance(node, Bracket) and (node.kind in "⟨‖" or node.versus)
        ):
            return node
        if not isinstance(node, Name | Product):
            return None
        made: list[Node] = []
        for factor, after in zip_longest(factors_of(node), factors_of(node)[1:]):
            if not isinstance(factor, Name):
                argument = made and isinstance(made[-1], Name) and unwrapped(factor) in short
                made.append(factor if argument else rewritten(factor, change))
            else:
                called = isinstance(after, Bracket) and after.kind in "([" and not after.silent
                made += [factor] if called or factor not in short else [factor, short[factor]]
        return joined(made)

    return tuple(rewritten(each, change) if short else each for each in nodes)
