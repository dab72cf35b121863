"""What a claim takes for granted and its formula does not show: ranges and abbreviations."""

from __future__ import annotations

from bellcheck.language import terms as t
from bellcheck.language.claims import Claim
from bellcheck.language.field_notation import FieldPrinter, to_notation
from bellcheck.language.standard import (
    choice_of,
    equation_of,
    inverted_entry,
    is_auxiliary,
    standard,
    unmoved,
)
from bellcheck.language.traversal import free_symbols, inlined, walk

Defined = t.Function | t.Recursive | t.FixedPoint


def premises(claim: Claim) -> tuple[str, ...]:
    """As LaTeX: each restricted symbol's range, then each definition that is not standard."""
    ranges = filter(None, map(range_of, free_symbols(claim.whole)))
    tables = (unmoved(each) for each in walk(inlined(claim.whole)) if isinstance(each, Defined))
    stated = (each for each in tables if isinstance(each, Defined) and is_stated_apart(each))
    return tuple(dict.fromkeys([*ranges, *map(definition_of, stated)]))


def range_of(symbol: t.Symbol) -> str:
    match symbol.domain:
        case t.Distribution(positive=True):
            return f"{symbol.name} > 0"
        case t.Interval(low, high, open_low, open_high) if (low, high) != (None, None):
            left = r"(-\infty" if low is None else "[("[open_low] + to_notation(t.Number(low))
            right = r"\infty)" if high is None else to_notation(t.Number(high)) + "])"[open_high]
            return rf"{symbol.name} \in {left}, {right}"
    return ""


def is_stated_apart(table: Defined) -> bool:
    """Of a greedy policy, it is the choice of action that says something."""
    if isinstance(table.body, t.ArgMax):
        return True
    return not (is_auxiliary(table) or standard(table) or choice_of(table))


def definition_of(table: Defined) -> str:
    if (entry := inverted_entry(table)) is not None:
        indices = ", ".join(each.name for each in table.params)
        return rf"{table.name} := \bigl[{to_notation(entry)}\bigr]_{{{indices}}}^{{-1}}"
    equation, printer = equation_of(choice_of(table) or table), FieldPrinter()
    return f"{printer.whole(equation.left)} := {printer.whole(equation.right, equation)}"
