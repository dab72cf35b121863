"""Relations inside a formula: the test of an indicator, a case, or a range under a sum."""

from __future__ import annotations

from bellcheck.language import build
from bellcheck.language.terms import And, Compare, Condition, Not, Number, Sign, Term
from bellcheck.latex.syntax import Bracket, Dots, Name, Node, Relation
from bellcheck.latex.trees import spelled, unwrapped
from bellcheck.meaning import indices
from bellcheck.meaning.problems import Unreadable
from bellcheck.meaning.scope import Scope
from bellcheck.meaning.tensors import Maximisers

SIGNS: dict[str, Sign] = {"=": "=", "≡": "=", "≤": "<=", "<": "<", "≥": ">=", ">": ">"}


def condition(scope: Scope, node: Node) -> Condition:
    node = unwrapped(node)
    if not isinstance(node, Relation) or node.when:
        raise Unreadable("this condition is not understood", node)
    links = zip(node.members, node.signs, node.members[1:], strict=False)
    parts = tuple(_link(scope, left, sign, right) for left, sign, right in links)
    return parts[0] if len(parts) == 1 else And(parts)


def _link(scope: Scope, left: Node, sign: str, right: Node) -> Condition:
    if sign == "≠":
        return Not(_link(scope, left, "=", right))
    if isinstance(right, Bracket) and any(isinstance(item, Dots) for item in right.items):
        value = indices.integer(scope, left)
        first, last = (indices.integer(scope, end) for end in (right.items[0], right.items[-1]))
        low, high = (
            (last, first)
            if isinstance(last, Number) and not isinstance(first, Number)
            else (first, last)
        )
        return And((low <= value, value <= high))
    sort = indices.guess_sort(scope, left)
    if sort is not None and sort.finite and sign in "=∈":
        member = indices.index(scope, left, sort).term
        if sign == "∈" and isinstance(right, Name) and right.text.isupper():
            if not scope.glossary.defining(right):
                raise Unreadable(f"what the set ${spelled(right)}$ holds is not known", right)
        if sign == "∈" and isinstance(best := scope.read(right), Maximisers):
            return maximises(best, member)
        return build.equal(member, indices.index(scope, right, sort).term)
    if sign not in SIGNS:
        raise Unreadable("this condition is not understood", left)
    return Compare(SIGNS[sign], _side(scope, left), _side(scope, right))


def _side(scope: Scope, node: Node) -> Term:
    return indices.integer(scope, node) if indices.is_integer(scope, node) else scope.number(node)


def maximises(best: Maximisers, member: Term) -> Compare:
    reached = build.define("", best.var, best.score)(member)
    return build.equal(reached, build.max_over(best.var, best.score))
