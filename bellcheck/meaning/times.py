"""Linear arithmetic on times, so that t+1 and 1+t are one time and their order can be told."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import lru_cache

from bellcheck.language.printing import to_latex
from bellcheck.language.terms import (
    ONE,
    Add,
    At,
    Builtin,
    Expect,
    Multiply,
    Node,
    Number,
    Recursive,
    Series,
    Term,
    Var,
    add,
    multiply,
)
from bellcheck.language.traversal import children, on_trajectory

Floors = Mapping[Term, Term]


@lru_cache(maxsize=4096)
def linear(term: Term) -> Mapping[Term, Fraction]:
    """The coefficient of each atom; ONE holds the constant."""
    match term:
        case Number(value):
            return {ONE: value} if value else {}
        case Add(terms):
            total: dict[Term, Fraction] = {}
            for part in terms:
                for atom, weight in linear(part).items():
                    total[atom] = total.get(atom, Fraction(0)) + weight
            return {atom: weight for atom, weight in total.items() if weight}
        case Multiply((Number(scale), rest)):
            return {atom: scale * weight for atom, weight in linear(rest).items() if scale}
    return {term: Fraction(1)}


@lru_cache(maxsize=4096)
def tidy(term: Term) -> Term:
    ordered = sorted(linear(term).items(), key=lambda item: (item[1] < 0, to_latex(item[0])))
    return add(*(multiply(weight, atom) for atom, weight in ordered))


@lru_cache(maxsize=4096)
def constant(term: Term) -> int | None:
    value = tidy(term)
    whole = isinstance(value, Number) and value.value.denominator == 1
    return int(value.value) if isinstance(value, Number) and whole else None


def no_earlier(later: Term, earlier: Term, floors: Floors) -> bool:
    """Whether later ≥ earlier follows from the lower limits of sums, and free integers ≥ 0."""
    gap = linear(later - earlier)
    for atom, weight in gap.items():
        if weight > 0 and atom in floors:
            rest = {key: floor for key, floor in floors.items() if key is not atom}
            return no_earlier(later + weight * (floors[atom] - atom), earlier, rest)
        if weight > 0 and isinstance(atom, Builtin) and atom.name == "min":
            options = (later + weight * (arg - atom) for arg in atom.args)
            return all(no_earlier(option, earlier, floors) for option in options)
    return all(
        weight > 0 and (atom is ONE or isinstance(atom, Var)) for atom, weight in gap.items()
    )


def draws(node: Node, floors: Floors) -> Iterator[tuple[At, Floors]]:
    """The variables of the trajectory that are free in a node, each with the floors around it."""
    if not on_trajectory(node) or isinstance(node, Recursive):
        return
    if isinstance(node, At):
        yield node, floors
    if isinstance(node, Series):
        floors = {**floors, node.var: node.first}
    for child in dict.fromkeys(children(node)):
        if not (isinstance(node, Expect) and child is node.body):
            yield from draws(child, floors)
