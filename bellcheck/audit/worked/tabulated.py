"""The values that an example gets outside its formulas: in tables, and its rates in words."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from bellcheck import notation, prose
from bellcheck.audit.worked.quantities import is_label, is_named, parts_of
from bellcheck.audit.worked.record import with_value
from bellcheck.documents.tables import Cell, Tabular
from bellcheck.glossary import Authority, Extent, Given, Glossary
from bellcheck.latex.syntax import Bracket, Name, Node, Numeral, Parsed, Product
from bellcheck.latex.trees import names_in, rewritten, slots_of, spelled
from bellcheck.notation import Concept, letters, mainly
from bellcheck.notation.parsing import parse_formula

Rows = Sequence[Sequence[Cell]]
_NUMBER = re.compile(r"[-+−]?\d+(?:\.\d+)?(?:/\d+)?")
_BARE_FORMULA = re.compile(r"[a-z]['’′]?|\w\*?\((?:[a-z]['’′]?[ ,|]*)+\)")  # Such as T(s, a, s').
_STATE, _ACTION, _NEXT = letters.STATE, letters.ACTION, replace(letters.STATE, primes=1)
_LETTERS = {
    Concept.TRANSITION: "p",
    Concept.REWARD: "r",
    Concept.COST: "c",
    Concept.VALUE: "V",
    Concept.ACTION_VALUE: "Q",
}


def with_rates(
    glossary: Glossary, sentence: prose.Sentence, parsed: Mapping[int, Parsed], where: str
) -> Glossary:
    """From words such as "the discount factor is 0.9"."""
    for rate in (Concept.DISCOUNT, Concept.STEP_SIZE):
        if (number := prose.stated_rate(sentence, parsed, rate)) is not None:
            name = Name(glossary.discount) if rate is Concept.DISCOUNT else letters.STEP_SIZE
            origin = glossary.origin(Authority.SENTENCE, f"the words near {where}", Extent.DOCUMENT)
            value = Numeral(number)
            given = Given((name, value), f"{spelled(name)} = {number}", origin, value)
            glossary = with_value(glossary, given, agrees=False)
    return glossary


def with_table(glossary: Glossary, table: Tabular, where: str) -> Glossary:
    origin = glossary.origin(Authority.SENTENCE, f"the table near {where}", Extent.DOCUMENT)
    columns = list(zip(*table.rows, strict=True))
    ways = (_crossed(table.rows), _listed(table.rows), _listed(columns))
    for quantity, cell in next(filter(None, map(list, ways)), ()):
        value, head = _value(cell), parts_of(quantity)
        if value is not None and head is not None and is_named(*head):
            text = f"{spelled(quantity)} = {cell.formulas[0] if cell.formulas else cell.words}"
            given = Given((quantity, value), text, origin, value)
            glossary = with_value(glossary, given, agrees=False)
    return glossary


def _node(latex: str) -> Node | None:
    parsed = parse_formula(latex)
    members = [member for chain in parsed.chains for member in chain.members]
    return members[0] if len(members) == 1 else None


def _formula(cell: Cell) -> Node | None:
    if not cell.formulas and _BARE_FORMULA.fullmatch(cell.words):
        return _node(cell.words)
    return _node(cell.formulas[0]) if len(cell.formulas) == 1 else None


def _value(cell: Cell) -> Node | None:
    if _NUMBER.fullmatch(cell.words) and not cell.formulas:
        return _node(cell.words)
    value = None if cell.words else _formula(cell)
    return value if value and all(name == Name(name.text) for name in names_in(value)) else None


def _label(cell: Cell) -> Node | None:
    if cell.formulas:
        node = _formula(cell)
    elif numbered := re.fullmatch(r"([A-Za-z])_?(\d+)", cell.words):
        node = _node(f"{numbered[1]}_{{{numbered[2]}}}")
    elif re.fullmatch(r"[A-Z]|[(\d, )]+", cell.words):
        node = _node(cell.words)
    else:
        node = Name(cell.words, "text")
    return node if node is not None and is_label(node) else None


def _at(quantity: Node, labels: Mapping[Node, Node]) -> Node:
    return rewritten(quantity, labels.get)


def _crossed(rows: Rows) -> Iterator[tuple[Node, Cell]]:
    """The corner has a quantity such as Q(s, a), and the margins have its two arguments."""
    corner = _formula(rows[0][0])
    head = None if corner is None else parts_of(corner)
    if corner is None or head is None or head[1] is None:
        return
    slots, across = (*head[1].given, *head[1].items), list(map(_label, rows[0][1:]))
    if len(slots) != 2 or any(map(is_label, slots)):
        return
    for first, *cells in rows[1:]:
        for column, cell in zip(across, cells, strict=True):
            if (row := _label(first)) is not None and column is not None:
                yield _at(corner, {slots[0]: row, slots[1]: column}), cell


def _listed(rows: Rows) -> Iterator[tuple[Node, Cell]]:
    """Some columns say which entry a row is of, and the others are quantities."""
    variables: dict[int, Node] = {}
    for at, cell in enumerate(rows[0]):
        if (variable := _variable(cell)) is not None:
            variables[at] = _NEXT if variable in variables.values() else variable
    if list(variables.values()) == [_ACTION] and 0 not in variables:
        variables = {0: _STATE, **variables}  # Its states go by a word of the example's own.
    if not variables or len(set(variables.values())) < len(variables):
        return
    listed, states = list(variables.values()), [row[min(variables)] for row in rows[1:]]
    quantities = {
        at: quantity
        for at, cell in enumerate(rows[0])
        if at not in variables
        if (quantity := _move_to(cell, listed) if cell in states else _quantity(cell, listed))
    }
    labels: dict[Node, Node | None] = {}
    for row in rows[1:]:
        # An empty cell repeats the one above it.
        labels |= {v: _label(row[at]) for at, v in variables.items() if row[at] != Cell("")}
        known = {variable: label for variable, label in labels.items() if label is not None}
        if len(known) == len(variables):
            yield from ((_at(each, known), row[at]) for at, each in quantities.items())


def _variable(cell: Cell) -> Node | None:
    if (node := _formula(cell)) is not None:
        kinds = (Concept.STATE, Concept.ACTION, Concept.COUNT, Concept.TIME)
        return node if mainly(node, *kinds) and not is_label(node) else None
    concept = prose.column_concept(cell.words)
    return _STATE if concept is Concept.STATE else _ACTION if concept is Concept.ACTION else None


def _move_to(cell: Cell, variables: Sequence[Node]) -> Node | None:
    """Under a state's name stands the chance of moving to it."""
    to = _label(cell)
    return to and Product((letters.PROBABILITY, Bracket("(", (to,), tuple(variables))))


def _quantity(cell: Cell, variables: Sequence[Node]) -> Node | None:
    """A heading that has no arguments has those of its row."""
    node, concept = _formula(cell), prose.column_concept(cell.words)
    if node is None and not cell.formulas and concept in _LETTERS:
        node = Name(_LETTERS[concept])
    head = None if node is None else parts_of(node)
    if head is None or slots_of(head[1]) or set(names_in(head[0])[1:]) & set(variables):
        return head and node
    states = [each for each in variables if mainly(each, Concept.STATE)]
    taken = (*states[:1], *(each for each in variables if mainly(each, Concept.ACTION)))
    if mainly(head[0], Concept.TRANSITION) and len(states) == 2:
        return Product((head[0], Bracket("(", (states[1],), taken)))
    if states and mainly(head[0], *notation.PAYMENTS, *notation.TABLES):
        return Product((head[0], Bracket("(", (*taken, *states[1:]))))
    return None
