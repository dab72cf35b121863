"""Parsing for meaning: letters that are really operators become operators."""

from __future__ import annotations

from dataclasses import fields, replace
from functools import lru_cache
from typing import Any

from bellcheck.latex import parse
from bellcheck.latex.syntax import Bracket, Name, Node, Operator, Parsed, Product
from bellcheck.meaning.shapes import walk


@lru_cache(maxsize=512)
def parse_formula(text: str) -> Parsed:
    parsed = parse(text)
    if "E" not in text:
        return parsed
    chains = (replace(chain, members=_respelled(chain.members)) for chain in parsed.chains)
    return replace(parsed, chains=tuple(chains))


def _respelled(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_respelled, value))
    if not isinstance(value, Node) or not any(map(_is_plain_e, walk(value))):
        return value
    changed = {f.name: _respelled(getattr(value, f.name)) for f in fields(value) if f.compare}
    if isinstance(value, Product):
        factors = changed["factors"]
        changed["factors"] = (*map(_expectation, factors, factors[1:]), factors[-1])
    return replace(value, **changed)


def _is_plain_e(node: Node) -> bool:
    return isinstance(node, Name) and node.text == "E" and not node.accent


def _expectation(factor: Node, following: Node) -> Node:
    """An italic E is an expectation if it has a subscript, or a bracket follows."""
    if (
        isinstance(factor, Name)
        and _is_plain_e(factor)
        and (factor.sub or isinstance(following, Bracket))
    ):
        return Operator("E", factor.sub, factor.sup, span=factor.span)
    return factor
