"""What a statement adds to its example: a value, or an equation among its unknowns."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from bellcheck.audit.statement import Statement, tidy_latex
from bellcheck.audit.worked import linear
from bellcheck.audit.worked.data import GIVING, is_particular
from bellcheck.audit.worked.example import Example, Variant
from bellcheck.audit.worked.quantities import (
    has_decimals,
    is_closed,
    is_exact_value,
    is_named,
    key_of,
    names_an_entry,
    parts_of,
)
from bellcheck.audit.worked.rounding import NotArithmetic
from bellcheck.findings import Finding, Verdict
from bellcheck.glossary import Authority, Extent, Given, Glossary
from bellcheck.latex.syntax import Bracket, Matrix, Node
from bellcheck.latex.trees import bare, joined, names_in, unwrapped, uses_in, walk
from bellcheck.prose import Mood


def _entries(node: Node) -> Sequence[Node]:
    match unwrapped(node):
        case Matrix(rows):
            return [entry for row in rows for entry in row]
        case Bracket("(" | "[", items) if len(items) > 1:
            return items
    return ()


def _values(statement: Statement) -> Iterator[tuple[Node, Node, Node]]:
    """Each quantity that the chain gives a number, that number, and its working."""
    members = statement.members
    closed = [member for member in members if is_closed(member)]
    if not closed or not is_closed(members[-1]):
        return
    # In Q(A) ← Q(A) + …, or V(A) = V(B) = 0, only what stands alone gets the value.
    for member in members:
        if parts_of(member) is not None:
            yield member, closed[-1], closed[0]
        elif len(_entries(member)) == len(_entries(closed[-1])) and not is_closed(member):
            pairs = zip(_entries(member), _entries(closed[-1]), strict=True)
            yield from ((each, value, value) for each, value in pairs if parts_of(each))


def recorded(glossary: Glossary, statement: Statement, found: Mapping[int, Finding]) -> Glossary:
    mood = statement.stance.mood
    if mood is Mood.DENIED or any(link.sign not in GIVING for link in statement.links):
        return glossary
    origin = glossary.origin(Authority.FORMULA, statement.where(), Extent.DOCUMENT)
    wrong = any(each.verdict.wrong or each.verdict is Verdict.SUSPECT for each in found.values())
    values = list(_values(statement))
    for quantity, value, working in values:
        latex = statement.formula.latex
        texts = [latex[slice(*quantity.span)], latex[slice(*value.span)]]
        if quantity is statement.members[0]:
            texts[0] = statement.text(0)
        given = Given((quantity, value), tidy_latex(" = ".join(texts)), origin, working)
        glossary = with_value(glossary, given, agrees=0 in found and found[0].verdict.passed)
        if wrong:  # Later steps may go on from the slip, or from the right number.
            glossary = glossary.without_value(key_of(quantity))
    if (
        values
        or wrong
        or (0 in found and found[0].verdict.passed and names_an_entry(statement.members[0]))
    ):
        return glossary
    last = len(statement.links) - 1
    sides = statement.members[0], statement.members[-1]
    given = Given(sides, statement.relation(last, 0), origin, sides[1])
    return _with_equation(glossary, given) if statement.links[0].sign != "←" else glossary


def with_first_equation(glossary: Glossary, statement: Statement) -> Glossary:
    """In V(A) = 10 + γ V(A) = 100, the second step solves the first."""
    first = statement.pair(0, 0)
    recurs = key_of(first.members[0]) in _keys(first.members[1])
    return recorded(glossary, first, {}) if recurs and first.links[0].sign == "=" else glossary


def with_value(glossary: Glossary, given: Given, *, agrees: bool) -> Glossary:
    """A new value for a quantity ends the equations that it was the solution of."""
    key, head = key_of(given.sides[0]), parts_of(given.sides[0])
    earlier = glossary.values.get(key, ())
    if earlier and earlier[-1].sides[1] != given.sides[1] and not agrees and head is not None:
        if is_named(*head):
            kept = (e for e in glossary.equations if key not in _keys(*e.sides))
            glossary = replace(glossary, equations=tuple(kept))
        elif head[0].text == glossary.discount:  # What was solved for the old one is stale.
            for solved in {k for e in glossary.equations for k in _keys(*e.sides) if k != key}:
                glossary = glossary.without_value(solved)
            kept = (e for e in glossary.equations if head[0] in map(bare, names_in(*e.sides)))
            glossary = replace(glossary, equations=tuple(kept))
            for solved, held in glossary.values.items():
                if held and is_exact_value(held[-1].sides[0]):
                    glossary = glossary.without_value(solved)
    return glossary.with_value(key, given)


def _keys(*sides: Node) -> set[str]:
    uses = (use for use in uses_in(*sides) if is_named(*use))
    return {key_of(joined(filter(None, use))) for use in uses}


def _with_equation(glossary: Glossary, given: Given) -> Glossary:
    """It takes the place of the one for the same quantity, and of the values that it ties."""
    nodes = given.sides
    matrices = any(isinstance(n, Matrix) for n in walk(*nodes)) or any(
        isinstance(unwrapped(held[-1].sides[1]), Matrix)
        for name in names_in(*nodes)
        if (held := glossary.values.get(key_of(name)))
    )
    if not (matrices or has_decimals(*nodes) or names_an_entry(*nodes)):
        return glossary
    if not all(is_particular(glossary, node) for node in nodes):
        return glossary
    try:
        example = Example(glossary, nodes, Variant(without=key_of(nodes[0])))
        open_ = any(map(linear.unknowns, example.residuals(nodes)))
    except NotArithmetic:
        return glossary
    head = key_of(nodes[0]) if parts_of(nodes[0]) else None
    if head is not None and Example(glossary, nodes).stated(head) is not None:
        for key in {head} | (
            _keys(*given.sides) & {key_of(e.sides[0]) for e in glossary.equations}
        ):
            glossary = glossary.without_value(key)
    kept = tuple(each for each in glossary.equations if key_of(each.sides[0]) != head)
    return replace(glossary, equations=kept).with_equation(given) if open_ else glossary
