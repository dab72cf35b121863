"""What each symbol of a theorem stands for, in words and by its definition."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from bellcheck.language import terms as t
from bellcheck.language.build import COORDINATE, indices_of
from bellcheck.language.field_notation import NOTATIONS, FieldPrinter, to_notation
from bellcheck.language.mdp import HORIZON, TERMINAL
from bellcheck.language.standard import (
    choice_of,
    equation_of,
    is_auxiliary,
    moved_symbol,
    standard,
    unmoved,
)
from bellcheck.language.traversal import free, free_symbols, inlined, walk
from bellcheck.library.premises import Defined, is_stated_apart, range_of

_ROLES = {
    "transition": "the chance of the next state",
    "reward": "the reward",
    "policy": "any policy: the chance of each action",
    "start": "the law of the first state",
    "discount": "the discount",
}
_OF_A_POLICY = {
    "V": "the value of {}",
    "Q": "the value of taking the action first, and then following {}",
    "A": "the advantage of the action over {}",
    "J": "the objective of {}: its mean value at the start",
    "d": "the occupancy of {}: the discounted share of its time in each state, a distribution",
    r"\nu": "the discounted number of visits of {} to each state",
    "P": "the chance that {} goes from one state to the other in a step",
    r"\xi": "the stationary law of {}",
    "T": "the Bellman operator of {}, applied to a table",
}
_OF_THE_OPTIMUM = {
    "V": "the optimal value: the solution of its equation",
    "Q": "the optimal value of an action",
    "T": "the optimality operator, applied to a table",
}


def meanings(conditions: Sequence[t.Condition], stated: t.Condition) -> dict[str, str]:
    """For the symbols of the `conditions`. What `stated` defines is among its premises."""
    whole = inlined(t.And(tuple(conditions)))
    printer, listed = FieldPrinter(), set(walk(inlined(stated)))
    printer.whole(whole)
    found = dict(_variables(whole))
    for symbol in sorted(free_symbols(whole), key=lambda each: not each.role):
        if not symbol.name.startswith((r"\mathrm{tie}", r"\partial ")):
            found.setdefault(to_notation(symbol(*indices_of(symbol))), _arbitrary(symbol))
    for node in walk(whole):
        if isinstance(node, Defined):
            table = unmoved(node)
            if not isinstance(table, Defined) or (table in listed and is_stated_apart(table)):
                continue
            if meaning := _defined(table, printer):
                found.setdefault(to_notation(table(*table.params)), meaning)
    return found | {each: NOTATIONS[each] for each in NOTATIONS if each in printer.used}


def _variables(whole: t.Node) -> Iterator[tuple[str, str]]:
    by_sort: dict[t.Sort, list[str]] = {}
    for each in free(whole):
        if each is HORIZON:
            yield HORIZON.name, "the horizon: how many decisions there are"
        elif isinstance(each, t.Var) and each is not COORDINATE:
            by_sort.setdefault(each.over, []).append(each.name)
    for sort, names in by_sort.items():
        noun = "whole number" if sort is t.INTEGER else sort.name
        yield ", ".join(sorted(names)), f"any {noun}{'s' * (len(names) > 1)}"


def _arbitrary(symbol: t.Symbol) -> str:
    if not symbol.takes and symbol() is TERMINAL:
        return "the state in which episodes end"
    if symbol.role:
        words = _ROLES[symbol.role]
    elif symbol.result.finite:
        words = f"any choice of {symbol.result.name}"
    elif isinstance(symbol.domain, t.Distribution):
        words = "any probability distribution"
    else:
        words = "any table of numbers" if symbol.takes else "any number"
    return f"{words}, with ${within}$" if (within := range_of(symbol)) else words


def _defined(table: Defined, printer: FieldPrinter) -> str:
    if table.name.startswith("\\nabla "):
        return ""
    if (choice := choice_of(table)) is not None:
        best = printer.whole(t.Compare("=", choice(*choice.params), choice.body))
        return f"the policy that always takes ${best}$, however ties are broken"
    if is_auxiliary(table) or moved_symbol(table):
        return ""
    equation = equation_of(table)
    formula = f"${printer.whole(equation.right, equation)}$"
    if (known := standard(table)) is None:
        return formula
    words = (_OF_THE_OPTIMUM if known.policy == "*" else _OF_A_POLICY).get(known.letter, "")
    model = " (in the changed model)" if known.mark else ""
    return f"{words.format(f'${known.policy}$')}{model}, {formula}" if words else formula
