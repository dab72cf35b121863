"""Steps that are no plain relation between numbers, restated as one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bellcheck.glossary.heads import is_parameter
from bellcheck.latex.syntax import Bracket, Name, Node, Numeral, Operator, Product, Sum
from bellcheck.latex.trees import (
    factors_of,
    joined,
    letters_in,
    names_in,
    operators_in,
    rewritten,
    slots_of,
    spelled,
    uses_in,
)
from bellcheck.notation import letters


@dataclass(frozen=True)
class Restated:
    left: Node
    sign: str
    right: Node
    provisos: tuple[str, ...] = ()
    given: tuple[Node, ...] = ()  # The sides of an equation that names a part of it.


def put_for(node: Node, unknown: Name, value: Node) -> Node:
    """With the value for the letter, also where that is squared or transposed."""

    def change(part: Node) -> Node | None:
        if not isinstance(part, Name) or not is_a_power_of(part, unknown):
            return None
        power = part.sup[len(unknown.sup) :]
        # A silent bracket is no argument of the letter before it.
        return Bracket("(", (Bracket("(", (value,), sup=power) if power else value,), silent=True)

    return rewritten(node, change)


def is_a_power_of(name: Name, unknown: Name) -> bool:
    raised = any(top == Numeral("2") or letters.TRANSPOSE.has(top) for top in name.sup[-1:])
    return name == unknown or (raised and replace(name, sup=name.sup[:-1]) == unknown)


def _at_its_best(body: Node, unknown: Name, value: Node, *, largest: bool) -> Restated:
    """That no other value of the letter does better."""
    sign = "≥" if largest else "≤"
    spare = [Name(each) for each in sorted(letters.SPARE - letters_in(body, value))]
    if not operators_in(body, "E", "Var") or len(spare) < 2:
        return Restated(put_for(body, unknown, value), sign, body)
    # Under a mean, both must be letters that are never random.
    best, other = (put_for(body, unknown, each) for each in spare[:2])
    return Restated(best, sign, other, given=(spare[0], value))


def _optimiser(left: Node, right: Node) -> Restated | None:
    """argmin_x f(x) = c, for a number or vector x."""
    terms = left.terms if isinstance(left, Sum) and left.signs[0] == "+" else (left,)
    match factors_of(terms[0]):
        case (Operator("argmax" | "argmin" as kind, (Name() as unknown,)), *body) if body:
            whole = joined(body)
            if isinstance(left, Sum):
                whole = replace(left, terms=(whole, *terms[1:]))
            indexes = any(unknown in (*slots_of(c), *n.sub) for n, c in uses_in(whole) if _lists(c))
            chooses = operators_in(right, "argmax", "argmin") or unknown in names_in(right)
            if not (indexes or chooses) and unknown in names_in(whole):
                return _at_its_best(whole, unknown, right, largest=kind == "argmax")
    return None


def _lists(call: Bracket | None) -> bool:
    return all(isinstance(slot, Name) for slot in slots_of(call))


def _without_constant(node: Node) -> Node:
    signed = list(zip(node.terms, node.signs, strict=True)) if isinstance(node, Sum) else []
    kept = [(term, sign) for term, sign in signed if not letters.CONSTANT.has(term)]
    if len(kept) in (0, len(signed)):
        return node
    return Sum(tuple(term for term, _ in kept), tuple(sign for _, sign in kept))


def up_to_a_constant(sides: Sequence[Node]) -> Restated | None:
    """f(θ) = g(θ) + const says that the two have one gradient."""
    bare_sides = [_without_constant(side) for side in sides]
    moving = {replace(n, sup=()) for n in names_in(*sides) if is_parameter(n) and not n.sub}
    if bare_sides == list(sides) or len(moving) != 1:
        return None
    if not all(moving & {replace(n, sup=()) for n in names_in(side)} for side in bare_sides):
        return None
    slope = Operator("grad", tuple(moving))
    left, right = (Product((slope, Bracket("(", (side,)))) for side in bare_sides)
    return Restated(left, "=", right, (f"a constant that has no ${spelled(*moving)}$",))


def restated(left: Node, sign: str, right: Node) -> Restated:
    found = _optimiser(left, right) or up_to_a_constant((left, right)) if sign == "=" else None
    return found or Restated(left, sign, right)
