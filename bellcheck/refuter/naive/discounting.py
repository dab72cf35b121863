"""E[Σ_k c^k f(k)] by elimination, for sums too large or slow to take a term at a time."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from bellcheck.language import terms as t
from bellcheck.language.traversal import TRAJECTORY, children, free, on_trajectory
from bellcheck.refuter.naive.algebra import reduce_rows
from bellcheck.refuter.naive.numbers import Number, standard

if TYPE_CHECKING:
    from bellcheck.refuter.naive.paths import Factor, Mean, Scope

_FEWEST_STATES = 7
_SLOWEST_DECAY = Fraction(1, 10**6)


def _counts_with(term: t.Term, var: t.Var) -> bool:
    """Whether the term is `var` plus something else."""
    parts = term.terms if isinstance(term, t.Add) else (term,)
    return [part for part in parts if var in free(part)] == [var]


def _slides(node: t.Node, var: t.Var) -> bool:
    if isinstance(node, t.At):
        return _counts_with(node.time, var)
    if node is var or isinstance(node, t.Expect | t.Series | t.Table):
        return var not in free(node) and not on_trajectory(node)
    return all(_slides(child, var) for child in children(node))


def discounted_sum(mean: Mean, series: t.Series, scope: Scope) -> Number:
    """None unless the sum has that form, is large or slow, and its process never changes."""
    naive, process, var = mean.naive, mean.node.process, series.var
    states = naive.members(t.STATE)
    tables = (process.policy, process.transition, *process.signals)
    if any(t.INTEGER in table.sorts for table in tables):
        return None
    match series.body:
        case t.Multiply((t.Power(base, exponent), *rest)) if _counts_with(exponent, var):
            if var in free(base) or on_trajectory(base) or not all(_slides(f, var) for f in rest):
                return None
        case _:
            return None
    ratio = naive.value(base, scope)
    room = 1 - abs(standard(ratio))
    if room <= 0 or (len(states) < _FEWEST_STATES and room > _SLOWEST_DECAY):
        return None
    first: list[Factor] = [(series.body, {**scope, var: int(naive.value(series.first, scope))})]

    def solve() -> list[Number]:
        rows: list[list[Any]] = []
        for state in states:
            row: list[Any] = [Fraction(state == other) for other in states]
            for action, chance in mean.row(process.policy, 0, state):
                for after, moves in mean.row(process.transition, 0, state, action):
                    row[after] = row[after] - ratio * chance * moves
            rows.append([*row, replace(mean, state=state, action=None).of(first)])
        reduce_rows(rows, len(states), naive.paid)
        return [row[-1] for row in rows]

    known = tuple(scope.get(each) for each in free(series) if each is not TRAJECTORY)
    worth = naive.once(process, mean.scope, (series, mean.origin, known), solve)
    if mean.action is None:
        return worth[mean.state]
    onward = mean.row(process.transition, 0, mean.state, mean.action)
    return mean.of(first) + ratio * sum(chance * worth[after] for after, chance in onward)
