"""Reading one exact instance: the value of a term, and the comparison at which a claim fails."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import product
from typing import Any

from flint import arb

from bellcheck.language.terms import (
    INTEGER,
    And,
    Compare,
    Condition,
    ForAll,
    Node,
    Not,
    Or,
    Proportional,
    Var,
)
from bellcheck.refuter.branching import as_equation, integers_to_try
from bellcheck.refuter.hypotheses import unquantified
from bellcheck.refuter.machine import Machine
from bellcheck.refuter.tensors import axis_of

_DIGITS_SHOWN = 20


def entry(m: Machine, node: Node, values: Mapping[Var, int]) -> Any:
    """The value of a node on the machine's first instance."""
    tensor = m.value(node, {var: value for var, value in values.items() if var.over is INTEGER})
    for var, value in values.items():
        tensor = tensor.pick(axis_of(var), value)
    return tensor.data[0]


def text_of(value: Any) -> str:
    return str(value.str(_DIGITS_SHOWN)) if isinstance(value, arb) else str(value)


def deciding_sides(
    m: Machine, condition: Condition, values: Mapping[Var, int]
) -> tuple[Any, Any, dict[Var, int]]:
    """The sides of the comparison that settles a condition, and the quantified values there."""

    def holds(part: Condition, at: Mapping[Var, int]) -> bool:
        return bool(entry(m, part, at) > 0.5)

    options: list[tuple[Condition, Mapping[Var, int]]] = []
    match condition:
        case Compare(_, left, right):
            return entry(m, left, values), entry(m, right, values), dict(values)
        case Proportional(left, right, over):
            rows = product(*(range(m.world.size(var.over)) for var in over))
            places = [{**values, **dict(zip(over, row, strict=True))} for row in rows]
            same = unquantified(as_equation(condition))[1]
            place = next((at for at in places if not holds(same, at)), places[-1])
            return entry(m, left, place), entry(m, right, place), place
        case Not(part):
            return deciding_sides(m, part, values)
        case And(parts) | Or(parts):
            options = [(part, values) for part in parts]
        case ForAll(var, body):
            env = {each: value for each, value in values.items() if each.over is INTEGER}
            finite = var.over.finite
            tried = (
                range(m.world.size(var.over)) if finite else integers_to_try(m, condition, env)[0]
            )
            options = [(body, {**values, var: value}) for value in tried]
    if not options:
        return 0, 0, dict(values)
    settles = isinstance(condition, Or)
    chosen = next((option for option in options if holds(*option) == settles), options[-1])
    return deciding_sides(m, *chosen)
