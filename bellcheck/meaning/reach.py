"""How far a sum, maximum or expectation reaches past a plus sign."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from bellcheck.latex.syntax import Bracket, Name, Node, Operator, Product, Sum
from bellcheck.latex.trees import bound_names, factors_of, joined, mentions, spelled
from bellcheck.meaning import indices
from bellcheck.meaning.reading import Index
from bellcheck.meaning.scope import Scope


def regrouped(node: Sum, takes_in: Callable[[Name], bool]) -> Sum:
    """An operator takes in the later terms that use its index, as in max_a r(a) + γ v(a)."""
    for at, term in enumerate(node.terms[:-1]):
        factors = factors_of(term)
        for position, factor in enumerate(factors):
            if not isinstance(factor, Operator) or _is_closed(factor, factors[position + 1 :]):
                continue
            end = _last_use(takes_in, factor, node.terms, at)
            if end > at and position + 1 < len(factors) and node.signs[at] == "+":
                inside = Sum(
                    (joined(factors[position + 1 :]), *node.terms[at + 1 : end + 1]),
                    ("+", *node.signs[at + 1 : end + 1]),
                )
                taken = Product((*factors[: position + 1], Bracket("[", (inside,), silent=True)))
                terms = (*node.terms[:at], taken, *node.terms[end + 1 :])
                return regrouped(Sum(terms, node.signs[: at + 1] + node.signs[end + 1 :]), takes_in)
    return node


def _is_closed(operator: Operator, rest: tuple[Node, ...]) -> bool:
    """Brackets around the whole operand end an expectation or a maximum."""
    bracketed = len(rest) == 1 and isinstance(rest[0], Bracket) and rest[0].kind in "[{"
    return bracketed or (operator.kind == "E" and bool(rest) and isinstance(rest[0], Bracket))


def _last_use(
    takes_in: Callable[[Name], bool], operator: Operator, terms: tuple[Node, ...], at: int
) -> int:
    end = at
    for name in bound_names(operator):
        uses = [later for later in range(at + 1, len(terms)) if mentions(terms[later], name)]
        if uses and takes_in(name):
            end = max(end, uses[-1])
    return end


def of_product(operator: Operator, rest: Sequence[Node]) -> int:
    """Π covers the factors up to the last that has its index, with that one's call."""
    uses = [at for at, f in enumerate(rest) if any(mentions(f, n) for n in bound_names(operator))]
    if not uses or any(isinstance(factor, Operator) for factor in rest[: uses[-1]]):
        return len(rest)
    end = uses[-1] + 1
    called = isinstance(rest[end - 1], Name) and any(isinstance(f, Bracket) for f in rest[end:][:1])
    return end + called


def belongs(scope: Scope, name: Name) -> bool:
    """A later use belongs to the operator unless the index also means something outside it."""
    known = [index.node for index in scope.reading.free.values()]
    known += [index.node for index in scope.bound.values() if isinstance(index, Index)]
    first = scope.reading.nodes[0]
    outside = any(spelled(node) == spelled(name) for node in known) or (
        ("integer", spelled(name)) in scope.bound
        or (indices.is_integer(scope, name) and mentions(first, name))
    )
    if not outside:
        return True
    options = ("ends at the next plus sign", "covers the later terms")
    return scope.choose(f"the operator over ${spelled(name)}$", options) == options[1]
