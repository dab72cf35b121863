"""Recognises the tables that an MDP derives, such as V^π and d^π, by their names and bodies."""

from __future__ import annotations

import re
from typing import NamedTuple

from bellcheck.language import terms as t
from bellcheck.language.build import inverse
from bellcheck.language.traversal import rebuild, substitute, walk

_MARKED = r"(?:(?P<mark>\\[a-z]+)\{)?"
_DERIVED = re.compile(_MARKED + r"(?P<letter>[VQAdP]|\\nu|\\xi)(?(mark)\})\^\{(?P<policy>.+)\}")
_BACKUP = re.compile(rf"\({_MARKED}(?P<letter>T)(?(mark)\}})\^\{{(?P<policy>.+?)\}} .+\)")
_OBJECTIVE = re.compile(_MARKED + r"(?P<letter>J)(?(mark)\})(?:_\{.*\})?\((?P<policy>.+)\)")
_POLICY = re.compile(r"(\\[a-z]+\{?)?\\pi(?![a-z])")


class Standard(NamedTuple):
    letter: str
    policy: str  # Its name, or * for the optimum.
    mark: str  # Of a changed model.


def standard(table: t.Table) -> Standard | None:
    if isinstance(table, t.Symbol):
        return None
    for pattern in (_DERIVED, _BACKUP, _OBJECTIVE):
        if found := pattern.fullmatch(table.name):
            of_a_process = any(isinstance(node, t.Expect | t.Reduce) for node in walk(table))
            if of_a_process:
                return Standard(found["letter"], found["policy"], found["mark"] or "")
    return None


def reads_as_law(table: t.Table) -> bool:
    """Whether the field writes a sum over its last argument as an expectation."""
    if isinstance(table, t.Symbol):
        return isinstance(table.domain, t.Distribution) and table.domain.over == 1
    if (known := standard(table)) is not None:
        return known.letter in ("d", r"\xi")
    return table.sorts[-2:] == (t.STATE, t.ACTION) and bool(_POLICY.match(table.name))


def choice_of(policy: t.Table) -> t.Function | None:
    """The function that gives a deterministic policy's action."""
    match policy:
        case t.Function(name, _, t.If(t.Compare("=", _, t.Apply(t.Function() as choice, _)))):
            return choice if choice.name == name else None
    return None


def is_auxiliary(table: t.Table) -> bool:
    """It is a part of another's definition: a greedy policy's scores or choice, or a tangent."""
    if not isinstance(table, t.Function):
        return False
    is_choice = isinstance(table.body, t.ArgMax)
    return is_choice or not table.name or table.name.startswith(("Q[", "\\nabla "))


def moved_symbol(table: t.Node) -> t.Symbol | None:
    """Under a gradient, a symbol is shadowed by itself plus a step along its tangent."""
    match table:
        case t.Function(name, _, t.Add((t.Apply(t.Symbol() as symbol, _), t.Multiply((_, slope))))):
            if isinstance(slope, t.Apply) and slope.table.name == rf"\nabla {name}":
                return symbol
    return None


def unmoved(table: t.Table) -> t.Table:
    """The table as it stands outside a gradient."""
    done: dict[t.Node, t.Node] = {}

    def visit(node: t.Node) -> t.Node:
        if node not in done:
            inner = isinstance(node, t.Derivative)
            done[node] = moved_symbol(node) or (node if inner else rebuild(node, visit))
        return done[node]

    result = visit(table)
    assert isinstance(result, t.Table)
    return result


def inverted_entry(table: t.Table) -> t.Term | None:
    """If `inverse` made the table, the entry of the matrix that it inverts."""
    match table:
        case t.FixedPoint(
            name, (row, column), t.Add((_, t.Reduce(_, middle, t.Multiply((t.Add((_, *less)), _)))))
        ):
            entry = substitute(-t.add(*less), {middle: column})
            return entry if inverse(name, row, column, entry) is table else None
    return None


def equation_of(table: t.Function | t.Recursive | t.FixedPoint) -> t.Compare:
    """What the table's definition says, at its own parameters."""
    itself = {} if isinstance(table, t.Function) else {table.unknown: table}
    return t.Compare("=", table(*table.params), substitute(table.body, itself))
