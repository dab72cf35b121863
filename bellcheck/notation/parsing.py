"""Parsing for meaning: letters that are really operators become operators."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache

from bellcheck.latex import parse
from bellcheck.latex.syntax import Bracket, Name, Node, Operator, Parsed, Product
from bellcheck.latex.trees import names_in, rewritten
from bellcheck.notation.letters import EXPECTATION


@lru_cache(maxsize=2048)
def parse_formula(text: str) -> Parsed:
    parsed = parse(text)
    chains = (replace(c, members=tuple(map(_respelled, c.members))) for c in parsed.chains)
    return replace(parsed, chains=tuple(chains))


def _respelled(member: Node) -> Node:
    return rewritten(member, _in_product) if any(map(EXPECTATION.has, names_in(member))) else member


def _in_product(node: Node) -> Node | None:
    if not isinstance(node, Product):
        return None
    factors = tuple(map(_respelled, node.factors))
    return replace(node, factors=(*map(_expectation, factors, factors[1:]), factors[-1]))


def _expectation(factor: Node, following: Node) -> Node:
    """An italic E is an expectation if it has a subscript, or a bracket follows."""
    if isinstance(factor, Name) and EXPECTATION.has(factor) and not factor.accent:
        if factor.sub or isinstance(following, Bracket):
            return Operator("E", factor.sub, factor.sup, span=factor.span)
    return factor
