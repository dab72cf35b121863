"""Vectors and matrices that are written out with dots, as the symbols that their entries spell."""

from __future__ import annotations

from dataclasses import replace

from bellcheck.latex.syntax import Bracket, Dots, Matrix, Name, Node, Numeral, Product
from bellcheck.latex.trees import factors_of, rewritten, walk
from bellcheck.notation import Concept, mainly, written_as

_TRANSPOSED = Name("⊤")


def collapsed(member: Node) -> Node:
    """[v(1); …; v(n)] is v, and [P_11 … P_1n; …; P_n1 … P_nn] is P."""
    return rewritten(member, lambda node: _symbol(node) if isinstance(node, Matrix) else None)


def _places(node: Node) -> list[Node]:
    """1 and n, of the subscript 1n or of the states s_1 and s_n."""
    match node:
        case Numeral(text):
            return [Numeral(digit) for digit in text]
        case Name(sub=(place,)) if written_as(node, Concept.STATE):
            return [place]
        case Product(factors):
            return [place for each in factors for place in _places(each)]
    return [node]


def _entry(cell: Node) -> tuple[Name, list[Node]] | None:
    match factors_of(cell):
        case (Name() as name, Bracket("(") as call):
            return name, [p for slot in (*call.given, *call.items) for p in _places(slot)]
        case (Name() as name,):
            return replace(name, sub=()), [p for script in name.sub for p in _places(script)]
    return None


def _symbol(matrix: Matrix) -> Name | None:
    written = {
        (row, column): _entry(cell)
        for row, cells in enumerate(matrix.rows)
        for column, cell in enumerate(cells)
        if not isinstance(cell, Dots) and any(isinstance(n, Name) for n in walk(cell))
    }
    entries = {at: entry for at, entry in written.items() if entry is not None}
    names = {name for name, _ in entries.values()}
    if len(names) != 1 or len(entries) < len(written) or Dots() not in walk(matrix):
        return None
    name, places = replace(names.pop(), span=matrix.span), {k: v for k, (_, v) in entries.items()}
    if all(column == 0 and len(listed) == 1 for (_, column), listed in places.items()):
        return name if len({listed[0] for listed in places.values()}) == len(places) > 1 else None
    if not mainly(name, Concept.TRANSITION) or any(len(each) != 2 for each in places.values()):
        return None
    for order, symbol in ((1, name), (-1, replace(name, sup=(*name.sup, _TRANSPOSED)))):
        labels = {
            (axis, at[axis], listed[::order][axis])
            for at, listed in places.items()
            for axis in (0, 1)
        }
        if (
            len(labels)
            == len({label[:2] for label in labels})
            == len({label[::2] for label in labels})
        ):
            return symbol
    return None
