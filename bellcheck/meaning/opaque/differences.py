"""Where two sides differ. If those parts are equal whatever their letters are, so are the sides."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from bellcheck.latex.syntax import Bracket, Mark, Name, Node, Operator, Ratio, Root, Sum
from bellcheck.latex.trees import BINDING, bound_names, factors_of, joined, mentions, unwrapped


def differing_parts(left: Node, right: Node) -> Iterator[tuple[Node, Node]]:
    """Ever smaller parts, outside which the two sides are the same."""
    while (inner := _inner(unwrapped(left), unwrapped(right))) is not None:
        left, right = inner
        yield unwrapped(left), unwrapped(right)


def ordered_parts(left: Node, right: Node, *, discount: str) -> Iterator[tuple[Node, Node]]:
    """Those in whose order the sides are: without shared terms, and then without a discount."""
    left, right = unwrapped(left), unwrapped(right)
    if isinstance(left, Sum) and isinstance(right, Sum) and "-" not in left.signs + right.signs:
        if (inner := _in_sums(left, right)) is not None:
            left, right = inner
            yield inner
    ours, theirs = factors_of(left), factors_of(right)
    if ours[0] == theirs[0] == Name(discount) and ours[1:] and theirs[1:]:
        yield joined(ours[1:]), joined(theirs[1:])


def _inner(left: Node, right: Node) -> tuple[Node, Node] | None:
    match left, right:
        case Sum(), Sum():
            return _in_sums(left, right)
        case Ratio(above, below), Ratio(top, bottom) if (above == top) != (below == bottom):
            return (below, bottom) if above == top else (above, top)
        case Root(body, degree), Root(other, same) if degree == same:
            return body, other
        case Bracket(), Bracket():
            return _in_brackets(left, right)
    return _in_products(factors_of(left), factors_of(right))


def _in_brackets(left: Bracket, right: Bracket) -> tuple[Node, Node] | None:
    kinds = {left.kind, right.kind}
    same = replace(left, kind=right.kind, silent=right.silent, items=right.items) == right
    if not same or len(left.items) != len(right.items) or not (len(kinds) < 2 or kinds <= {*"([{"}):
        return None
    pairs = [(x, y) for x, y in zip(left.items, right.items, strict=True) if x != y]
    return pairs[0] if len(pairs) == 1 else None


def _reaches_on(node: Sum) -> bool:
    """Whether an operator in one term may cover a later one."""
    return any(
        mentions(later, name)
        for at, term in enumerate(node.terms)
        for factor in factors_of(term)
        if isinstance(factor, Operator)
        for name in bound_names(factor)
        for later in node.terms[at + 1 :]
    )


def _in_sums(left: Sum, right: Sum) -> tuple[Node, Node] | None:
    ours, theirs = (list(zip(side.signs, side.terms, strict=True)) for side in (left, right))
    for shared in list(ours):
        if shared in theirs:
            ours.remove(shared)
            theirs.remove(shared)
    if not (ours and theirs) or _reaches_on(left) or _reaches_on(right):
        return None
    if len(ours) == len(theirs) == 1 and ours[0][0] == theirs[0][0]:
        return ours[0][1], theirs[0][1]
    return None if len(ours) == len(left.terms) else (_summed(ours), _summed(theirs))


def _summed(terms: Sequence[tuple[str, Node]]) -> Sum:
    span = terms[0][1].span[0], terms[-1][1].span[1]
    return Sum(tuple(term for _, term in terms), tuple(sign for sign, _ in terms), span=span)


def _in_products(left: Sequence[Node], right: Sequence[Node]) -> tuple[Node, Node] | None:
    shared = next((at for at, (x, y) in enumerate(zip(left, right, strict=False)) if x != y), None)
    if shared is None or any(isinstance(each, Mark) and each.sign != "·" for each in left[:shared]):
        return None
    one, other = left[shared], right[shared]
    if isinstance(one, Bracket) and isinstance(other, Bracket):
        if left[shared + 1 :] == right[shared + 1 :] and len(left) > 1:
            return _in_brackets(one, other)
    # What follows a binder is its operand, unless a bracket closes that sooner.
    cuts = [
        at + 1 for at in range(shared) if _covers_the_rest(left[at], left[at + 1], right[at + 1])
    ]
    return (joined(left[cuts[-1] :]), joined(right[cuts[-1] :])) if cuts else None


def _covers_the_rest(factor: Node, *following: Node) -> bool:
    opens = all(isinstance(each, Name | Operator | Ratio) for each in following)
    return isinstance(factor, Operator) and factor.kind in BINDING - {"prod", "int"} and opens
