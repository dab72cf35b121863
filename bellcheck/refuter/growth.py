"""How a term behaves as an integer grows, read off its structure alone.

Sums, products, powers c^t, partial sums and means under a Markov process keep a sequence linearly
recurrent. `breaks` finds where the term changes its formula, and `Growth.of` bounds the order of
its recurrence after the last such place. A sum over k is a combination of its summand along the
lines on which the range of k starts, ends or breaks, so its order is at most the sum of theirs.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from math import prod
from typing import TypeAlias

from bellcheck.language.terms import (
    ACTION,
    INTEGER,
    ONE,
    STATE,
    Add,
    Apply,
    At,
    Builtin,
    Compare,
    Derivative,
    Expect,
    FixedPoint,
    ForAll,
    Function,
    If,
    Limit,
    Multiply,
    Node,
    Number,
    Power,
    Recursive,
    Reduce,
    Series,
    Sort,
    Symbol,
    Term,
    Var,
)
from bellcheck.language.traversal import children, free, on_trajectory, walk
from bellcheck.refuter.indices import Linear, linear, pieces
from bellcheck.refuter.linearity import is_affine
from bellcheck.refuter.lowering import at_integers, lowered, random_children
from bellcheck.refuter.worlds import integers

Rates: TypeAlias = Mapping[Var, int]

# In place of an order: the sequence is eventually periodic, and so is any function of it.
PERIODIC = 0
_MOST_BREAKS = 400


class Irregular(Exception):
    """The term is not known to be linearly recurrent."""


def _differences(forms: Iterable[Linear]) -> set[Linear]:
    return {
        gap * sign for a, b in combinations(set(forms), 2) for gap in [a - b] for sign in (1, -1)
    }


def _all_pieces(terms: Iterable[Term | None]) -> set[Linear]:
    return {p for term in terms if term is not None and term.sort is INTEGER for p in pieces(term)}


def _without(var: Var, forms: Iterable[Linear], lines: Iterable[Linear]) -> set[Linear]:
    forms = set(forms)
    if any(atom is not var and var in free(atom) for form in forms for atom, _ in form.parts):
        raise Irregular
    return {form.replacing(var, line) for line in lines for form in forms}


def _lines(var: Var, body: Node, *ends: Term | None) -> set[Linear]:
    """The values of `var` at which its range ends or the body changes its formula."""
    found = _all_pieces(ends)
    for form in breaks(body):
        slope = form.coefficient(var)
        if abs(slope) == 1:
            found.add(linear(var) - form * slope)
        elif slope and len(form.parts) > 1:
            raise Irregular
        elif slope:
            found.add(Linear(constant=-form.constant // slope))
    return found


def _unrolled(call: Apply, forms: set[Linear]) -> set[Linear]:
    """Forms of a recursion's body, at the call's arguments and where the recursion stops."""
    assert isinstance(call.table, Recursive)
    for param, arg in zip(call.table.params, call.args, strict=True):
        if param.over is INTEGER:
            forms = _without(param, forms, _lines(param, call.table.body, arg))
    return forms


@lru_cache(maxsize=16384)
def times(node: Node) -> frozenset[Linear]:
    """The times at which a node starts or stops reading the trajectory."""
    found = {form for child in random_children(node) for form in times(child)}
    match node:
        case At(_, time):
            found |= pieces(time)
        case Series(_, var, first, last, body):
            found = _without(var, found, _lines(var, body, first, last))
        case Apply(Recursive(), _):
            found = _unrolled(node, found)
    return frozenset(found)


@lru_cache(maxsize=16384)
def breaks(node: Node) -> frozenset[Linear]:
    """Forms near whose zeros the node may change its formula."""
    if not integers(node):
        return frozenset()
    inner = children(node)
    found: set[Linear] = set()
    match node:
        case At(_, time):
            found = set(pieces(time))
        case Apply(Symbol(), args):
            found = _all_pieces(args)
        case Apply(Function(), args):
            inner = (at_integers(node), *args)
        case Apply(Recursive(body=body), args):
            inner, found = args, _unrolled(node, set(breaks(body)))
        case Compare(_, left, right):
            found = _differences(_all_pieces((left, right)))
        case Builtin("max" | "min" | "abs", args):
            found = _differences(pieces(node)) if node.sort is INTEGER else set()
        case Series(_, var, first, last, body):
            lines = _lines(var, body, first, last)
            inner = (first,) if last is None else (first, last)
            found = _without(var, breaks(body), lines) | _differences(lines)
        case Limit(var, body) | ForAll(var, body) if var.over is INTEGER:
            inner, found = (), _without(var, breaks(body), [Linear()])
        case Expect() if lowered(node) is not node:
            inner = (lowered(node),)
        case Expect(process, time, state, action, body):
            inner = (time, state, body) if action is None else (time, state, action, body)
            found = _differences(times(body) | pieces(time))
            if integers(process):
                found |= {Linear(frozenset([(var, 1)])) for var in integers(process)}
    found.update(form for child in inner for form in breaks(child))
    if len(found) > _MOST_BREAKS:
        raise Irregular
    return frozenset(form for form in found if form.parts)


def _rate(form: Linear, rates: Rates) -> int:
    if any(not isinstance(atom, Var) and _moves(atom, rates) for atom, _ in form.parts):
        raise Irregular
    return sum(each * rates.get(atom, 0) for atom, each in form.parts if isinstance(atom, Var))


def _moves(node: Node, rates: Rates) -> bool:
    return any(rates.get(var) for var in integers(node))


def _mentions(node: Node, rates: Rates) -> bool:
    return any(var in rates for var in integers(node))


def _cancelled(factors: tuple[Term, ...]) -> tuple[Term, ...]:
    """Without each x and 1/x, as in a probability times a conditional mean."""
    kept = list(factors)
    for factor in factors:
        if (
            isinstance(factor, Power)
            and factor.exponent is -ONE
            and {factor, factor.base} <= {*kept}
        ):
            kept.remove(factor)
            kept.remove(factor.base)
    return tuple(kept)


def _is_linear(term: Term) -> bool:
    atoms = (atom for form in pieces(term) for atom, _ in form.parts)
    return term.sort is INTEGER and all(isinstance(a, Var) or not integers(a) for a in atoms)


@dataclass(frozen=True)
class Growth:
    """`period` is a common period of the instance's sequences; `unknowns` are in recursion."""

    size: Callable[[Sort], int]
    period: int
    unknowns: frozenset[Symbol] = frozenset()

    def order(self, node: Node, rates: Rates) -> int:
        return self.of(node, rates) or self.period

    def of(self, node: Node, rates: Rates) -> int:
        """A bound on the order of n ↦ node, each variable growing at its rate; or PERIODIC."""
        if not _moves(node, rates):
            return PERIODIC
        match node:
            case Term() if _is_linear(node):
                self._periodic([c for c in walk(node) if isinstance(c, Compare)], rates)
                slopes = {_rate(form, rates) for form in pieces(node)}
                return PERIODIC if slopes == {0} else 2 * self.period
            case Compare(_, left, right) if _is_linear(left) and _is_linear(right):
                for side in (left, right):
                    self.of(side, rates)
                return PERIODIC
            case At(_, time):
                return self._indices((time,), rates)
            case Apply(Symbol() as symbol, args):
                return self._indices(args, rates) + (symbol in self.unknowns)
            case Apply(Function(), args):
                self._periodic([arg for arg in args if arg.sort.finite], rates)
                spread = prod(self.size(a.sort) for a in args if a.sort.finite and _moves(a, rates))
                return self.of(at_integers(node), rates) * (
                    spread * self.period if spread > 1 else 1
                )
            case Apply(Recursive() as table, args):
                return self._indices(args, rates) + self._recursion(table, args, rates)
            case Apply(FixedPoint(body=body), args):
                return self._periodic((body, *args), rates)
            case Add(parts) | Multiply(parts):
                return self._arithmetic(node, parts, rates)
            case Power(base, exponent):
                return self._power(base, exponent, rates)
            case If(condition, then, otherwise):
                self._periodic((condition,), rates)
                return self._arithmetic(node, (then, otherwise), rates) * self.period
            case Reduce("sum", var, body):
                return self.of(body, rates) * self.size(var.over)
            case Derivative(_, body):
                return 2 * self.of(body, rates)
            case Series():
                return self._series(node, rates)
            case Expect():
                return self._mean(node, rates)
            case Limit(var, body) | ForAll(var, body):
                return self._periodic((body,), {**rates, var: 0})
        return self._periodic(children(node), rates)

    def _periodic(self, nodes: Iterable[Node], rates: Rates) -> int:
        if any(self.of(node, rates) for node in nodes):
            raise Irregular
        return PERIODIC

    def _indices(self, args: Iterable[Term], rates: Rates) -> int:
        for arg in args:
            if self.of(arg, rates) and not _is_linear(arg):
                raise Irregular
        return PERIODIC

    def _arithmetic(self, node: Node, parts: tuple[Term, ...], rates: Rates) -> int:
        if isinstance(node, Multiply):
            parts = _cancelled(parts)
        orders = [self.of(part, rates) for part in parts]
        if not any(orders):
            return PERIODIC
        if not isinstance(node, Multiply):
            return sum(orders) + self.period * (PERIODIC in orders)
        if sum(map(bool, orders)) > 1 and not self.unknowns.isdisjoint(free(node)):
            raise Irregular
        cycles = any(not n and _moves(part, rates) for n, part in zip(orders, parts, strict=True))
        return prod(filter(None, orders)) * (self.period if cycles else 1)

    def _power(self, base: Term, exponent: Term, rates: Rates) -> int:
        below, above = self.of(base, rates), self.of(exponent, rates)
        if not above and not below:
            return PERIODIC
        if isinstance(exponent, Number) and exponent.sort is INTEGER and 0 <= exponent.value <= 8:
            return int(below ** int(exponent.value))
        if _is_linear(exponent) and not _mentions(base, rates) and not on_trajectory(base):
            return len(pieces(exponent)) * (self.period if len(pieces(exponent)) > 1 else 1)
        match base:
            case Power(root, _) if not _mentions(exponent, rates) and not _mentions(root, rates):
                return below
        raise Irregular

    def _series(self, node: Series, rates: Rates) -> int:
        self._indices([end for end in (node.first, node.last) if end is not None], rates)
        low = min(_rate(form, rates) for form in pieces(node.first))
        slopes = {_rate(form, rates) for form in _lines(node.var, node.body, node.first, node.last)}
        high = max(slopes if node.last is None else [_rate(f, rates) for f in pieces(node.last)])
        along = [{**rates, node.var: slope} for slope in slopes if low <= slope <= high]
        orders = [self.of(node.body, each) for each in along]
        if len(along) <= 1 and not any(orders):
            return PERIODIC
        if node.fold == "sum":
            return sum(order or self.period for order in orders)
        if node.fold == "product" and not any(orders):
            # Where the factors move too, the product's own ratio must still be periodic.
            return self.period
        raise Irregular

    def _mean(self, node: Expect, rates: Rates) -> int:
        if lowered(node) is not node:
            return self.of(lowered(node), rates)
        self._periodic([pin for pin in (node.state, node.action) if pin is not None], rates)
        self._indices((node.time,), rates)
        gaps = len({_rate(form, rates) for form in times(node.body) | pieces(node.time)}) - 1
        body = self.of(node.body, rates)
        if _moves(node.process, rates) or (gaps and _mentions(node.process, rates)):
            raise Irregular
        if not gaps:
            return body * self.period
        memory = self.size(STATE)
        for part in walk(node.body):
            if isinstance(part, Series | Recursive) and on_trajectory(part):
                offsets = [form.constant for form in times(part.body)] or [0]
                signals = prod(self.size(signal.sorts[-1]) for signal in node.process.signals)
                cell = self.size(STATE) * self.size(ACTION) * signals
                memory = memory * cell ** (max(offsets) - min(offsets)) + 1
        if memory == 1 and not body:
            return PERIODIC
        return (body or self.period) * int((memory * self.period) ** gaps)

    def _recursion(self, table: Recursive, args: tuple[Term, ...], rates: Rates) -> int:
        clocks = [(p, arg) for p, arg in zip(table.params, args, strict=True) if p.over is INTEGER]
        calls = [c for c in walk(table.body) if isinstance(c, Apply) and c.table is table.unknown]
        if len(clocks) != 1 or not is_affine(table.body, frozenset([table.unknown])):
            raise Irregular
        (clock, arg), at = clocks[0], table.params.index(clocks[0][0])
        lags = [linear(call.args[at]) - linear(clock) for call in calls]
        if any(lag.parts for lag in lags):
            raise Irregular
        inner = Growth(self.size, self.period, self.unknowns | {table.unknown})
        slopes = {1} | {_rate(form, rates) for form in _lines(clock, table.body, arg)}
        forcing = sum(inner.order(table.body, {**rates, clock: slope}) for slope in slopes)
        entries = prod(self.size(sort) for sort in table.sorts if sort.finite)
        lag = max((abs(each.constant) for each in lags), default=0)
        return entries * (lag * self.period + forcing)
