"""The steps that bring in an example's model, and so have nothing to be checked against."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from bellcheck import notation
from bellcheck.audit.statement import Statement
from bellcheck.audit.worked.comparing import printed
from bellcheck.audit.worked.quantities import (
    has_decimals,
    is_closed,
    is_named,
    names_an_entry,
    parts_of,
)
from bellcheck.glossary import Glossary
from bellcheck.latex.syntax import Bracket, Name, Node, Numeral, Operator, Ratio, Sum
from bellcheck.latex.trees import names_in, operators_in, slots_of, unwrapped, uses_in, walk
from bellcheck.notation import Concept, letters, mainly

GIVING = ("=", ":=", "≡", "←", "≈")
_OF_A_MODEL = (
    *notation.TABLES,
    *notation.PAYMENTS,
    Concept.RETURN,
    Concept.POLICY,
    Concept.TRANSITION,
)
_NUMERIC = ("max", "min", "log", "exp")


def _quantities(node: Node) -> Iterator[tuple[Name, Bracket | None]]:
    """Each symbol with its call, but for those in a script or among the labels of an entry."""
    labels = (
        slot for name, call in uses_in(node) if is_named(name, call) for slot in slots_of(call)
    )
    scripts = (script for name in names_in(node) for script in name.sub + name.sup)
    inside = {id(name) for name in names_in(*labels, *scripts)}
    return (use for use in uses_in(node) if id(use[0]) not in inside)


def is_particular(glossary: Glossary, node: Node) -> bool:
    """Whether all its symbols are plain letters, or entries of one example."""
    binds = any(isinstance(each, Operator) and each.kind not in _NUMERIC for each in walk(node))
    return not binds and all(
        is_named(name, call)
        or letters.CONSTANTS.has(name)
        or name.text == glossary.discount
        or (call is None and not name.sub)
        for name, call in _quantities(node)
    )


def is_data(glossary: Glossary, statement: Statement, step: int) -> bool:
    """Whether the step puts an example's numbers or named states where symbols stood."""
    left, right = statement.members[step : step + 2]
    if statement.links[step].sign not in GIVING:
        return False
    if is_closed(left):  # … < 10 = Q(B, stay)
        return bool(step and parts_of(right)) and names_an_entry(right)
    head = parts_of(left)
    if printed(right):  # A bare number is a result, unless it closes an equation of a system.
        return not step and head is None and names_an_entry(left) and is_particular(glossary, left)
    if head is None and not _may_become(left, right):
        return False
    own = {n for n in names_in(left) if not (mainly(n, Concept.COUNT) or letters.INFINITY.has(n))}
    if head is None and own <= set(names_in(right)):
        return False  # No symbol has given way to a number.
    if is_closed(right):
        numerals = sum(isinstance(node, Numeral) for node in walk(right))
        works = has_decimals(right) or isinstance(right, Sum) or operators_in(right, "max", "min")
        return numerals >= (2 if works else 3)
    if not _has_a_coefficient(right) and not _names_a_value(glossary, right, notation.TABLES):
        return False  # P(A | B) = P(A, B) / P(B) is about any events.
    named = head is not None and head[1] is not None and is_named(*head)
    # G_0 = R_1 + γ R_2 says where a return ends, which is a claim.
    rewards = any(mainly(n, Concept.REWARD) and n.sub and not c for n, c in _quantities(right))
    return (
        (
            named
            or has_decimals(right)
            or (_names_a_value(glossary, right, _OF_A_MODEL) and _has_a_coefficient(right))
        )
        and (not step or named or not is_particular(glossary, left))
        and is_particular(glossary, right)
        and not rewards
    )


def _names_a_value(glossary: Glossary, node: Node, kinds: Sequence[Concept]) -> bool:
    """As V(A) and R_2 do, and σ_1 does not."""
    return any(is_named(n, call) and glossary.means(n, *kinds) for n, call in uses_in(node))


def _has_a_coefficient(node: Node) -> bool:
    """As 1 + γ V(s_2) has, and as the start value V(s_0) has not."""
    scripts = {id(each) for name in names_in(node) for each in walk(*name.sub, *name.sup)}
    return any(isinstance(each, Numeral) and id(each) not in scripts for each in walk(node))


def _may_become(symbols: Node, numbers: Node) -> bool:
    """Whether only the model can say what the one comes to, or the other has its shape."""
    symbols, numbers = unwrapped(symbols), unwrapped(numbers)
    if operators_in(symbols, "sum", "prod", "E", "Pr", "Var", "max", "min", "grad"):
        return True
    if isinstance(symbols, Sum) and len(symbols.terms) > 1:
        return isinstance(numbers, Sum) and len(numbers.terms) >= len(symbols.terms) - 1
    return isinstance(symbols, Ratio) == isinstance(numbers, Ratio)


def describes_one_mdp(glossary: Glossary, statement: Statement) -> bool:
    """Whether it equates a value with γ, numbers and the values of named states alone."""
    head, body = parts_of(statement.members[0]), statement.members[1]
    if head is None or statement.links[0].sign != "=" or statement.borrowed is not None:
        return False
    if not glossary.means(head[0], *notation.TABLES) or not names_in(body) or is_closed(body):
        return False
    if operators_in(body, "E") or (parts_of(body) is not None and not names_an_entry(body)):
        return False
    return all(
        name.text == glossary.discount
        or letters.INFINITY.has(name)
        or mainly(name, *notation.INTEGERS)
        or (is_named(name, call) and glossary.means(name, *notation.TABLES))
        for name, call in _quantities(body)
    )
