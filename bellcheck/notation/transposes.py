"""A prime as a transpose, as control theory and statistics write it: x′Qx, or φ(s)′θ."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeGuard

from bellcheck.latex.syntax import Bracket, Name, Node, Product, Sum
from bellcheck.latex.trees import parts, scripts_of, slots_of, walk, with_parts
from bellcheck.notation import Concept, letters, mainly


def with_transposes(members: Sequence[Node]) -> tuple[Node, ...]:
    """If one prime of a formula is plainly a transpose, so is each that stands on a factor."""
    products = [n for n in walk(*members) if isinstance(n, Product) and _shows_one(n.factors)]
    scripts = {id(s) for node in walk(*members) for s in scripts_of(node)} if products else set()
    if all(id(each) in scripts for each in products):
        return tuple(members)
    return tuple(map(_transposed, members))


def _is_primed(factors: Sequence[Node], at: int) -> bool:
    factor, call = factors[at], factors[at + 1] if at + 1 < len(factors) else None
    if not _has_one_prime(factor) or letters.CONSTANTS.has(factor):
        return False
    called = isinstance(call, Bracket) and not any(isinstance(s, Sum) for s in slots_of(call))
    of_an_mdp = letters.FIRM_INDICES.has(factor) or mainly(factor, Concept.POLICY)
    return isinstance(factor, Bracket) or not (called or of_an_mdp)


def _has_one_prime(node: Node) -> TypeGuard[Name | Bracket]:
    return isinstance(node, Name | Bracket) and node.primes == 1


def _shows_one(factors: Sequence[Node]) -> bool:
    for at, factor in enumerate(factors[:-1]):
        if _has_one_prime(factor) and _is_primed(factors, at):
            weighs = isinstance(factor, Bracket) and mainly(factors[at + 1], Concept.PARAMETER)
            if weighs or replace(factor, primes=0) in factors[at + 1 :]:
                return True
    return False


def _transposed(node: Node) -> Node:
    if isinstance(node, Name) or not parts(node):
        return node
    made = [_transposed(part) for part in parts(node)]
    for at, factor in enumerate(made if isinstance(node, Product) else ()):
        if _has_one_prime(factor) and _is_primed(made, at):
            mark = replace(letters.TRANSPOSED, span=(factor.span[1],) * 2)
            made[at] = replace(factor, primes=0, sup=(*factor.sup, mark))
    return with_parts(node, made)
