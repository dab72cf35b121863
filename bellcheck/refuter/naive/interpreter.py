"""Each node's meaning, written down as directly as it can be."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache, partial
from itertools import product
from math import lcm, prod
from typing import Any

from bellcheck.language import terms as t
from bellcheck.language.terms import INTEGER, Condition, Node, Sort, Symbol, Table, Term, Var
from bellcheck.language.traversal import TRAJECTORY, free, on_trajectory, walk
from bellcheck.refuter.limits import (
    DEEPEST_NESTING,
    LARGEST_NUMBER_BITS,
    CannotEvaluate,
    PastLimit,
    longest_recursion,
)
from bellcheck.refuter.naive import numbers
from bellcheck.refuter.naive.algebra import average, by_recurrence, reduce_rows, total
from bellcheck.refuter.naive.numbers import Jet, Number, Undefined, standard
from bellcheck.refuter.naive.paths import Mean, Scope, Unread
from bellcheck.refuter.results import Filling
from bellcheck.refuter.worlds import path as path_symbol

_MOST_STEPS = 2_000_000
_SETTLING = 40
_ROUNDING = Fraction(1, 10**50)
_ALLOWED = {"=": (0,), "<=": (-1, 0), "<": (-1,), ">=": (0, 1), ">": (1,)}


class _TooDeep(Exception):
    """Holds the calls that one recursion has put off, and the next to put off."""


def _counting_places(node: Node) -> list[Term]:
    """The times, indices, limits and exponents in a node."""
    places: list[Term] = []
    for each in walk(node):
        match each:
            case t.Apply(_, args):
                places += [arg for arg in args if arg.sort is INTEGER]
            case t.At(_, place) | t.Expect(time=place) | t.Power(_, place):
                places.append(place)
            case t.Series(_, _, first, last, _):
                places += [first, last or first]
    return places


@lru_cache(maxsize=4096)
def _largest_constant(node: Node) -> int:
    """Among the constants that can be part of a time or of a comparison of integers."""
    places = _counting_places(node)
    for each in walk(node):
        match each:
            case t.Compare(_, left, right) if left.sort is right.sort is INTEGER:
                places += [left, right]
            case t.Builtin(_, args):
                places += [arg for arg in args if arg.sort is INTEGER]
    found = (each for place in places for each in walk(place) if isinstance(each, t.Number))
    return max((int(abs(each.value)) for each in found), default=0)


class Interpreter:
    def __init__(
        self,
        sizes: Mapping[str, int],
        tables: Mapping[Symbol, Filling],
        variables: Mapping[Var, int],
        named: Mapping[str, int] | None = None,
    ) -> None:
        """A quantified integer takes its first few values, and the one that `named` gives it."""
        self._named = named or {}
        self.sizes, self.tables = sizes, tables
        self.start: Scope = dict(variables)
        self.rounded = False
        self._known: dict[Hashable, Any] = {}
        self._steps = self._families = 0
        sequences = [(f, self._length(s, f)) for s, f in tables.items() if INTEGER in s.takes]
        self._lead = max((abs(f.first) + f.repeat_from for f, _ in sequences), default=0)
        self._lead += max(
            (abs(int(x)) for s in tables if s.result is INTEGER for x in self._flat(s)), default=0
        )
        self._checks = 3 + sizes.get("state", 1) + lcm(*(n - f.repeat_from for f, n in sequences))

    @staticmethod
    def _length(symbol: Symbol, filling: Filling) -> int:
        level = filling.values
        for _ in range(symbol.takes.index(INTEGER)):
            level = level[0]
        return len(level)

    def _flat(self, symbol: Symbol) -> list[Any]:
        level = [self.tables[symbol].values]
        for _ in symbol.takes:
            level = [item for each in level for item in each]
        return level

    def spend(self, steps: int = 1) -> None:
        self._steps += steps
        if self._steps > _MOST_STEPS:
            raise PastLimit("the work of a replay")

    def paid(self, x: Number) -> Number:
        """`x`, once the work of a step that makes a number of its size is counted."""
        self.spend(numbers.cost(x))
        return x

    def members(self, sort: Sort) -> range:
        return range(self.sizes[sort.name])

    def integers(self, scope: Scope) -> list[int]:
        return [abs(v) for k, v in scope.items() if isinstance(k, Var) and k.over is INTEGER]

    def span(self, first: Term, last: Term, scope: Scope) -> range:
        return range(int(self.value(first, scope)), int(self.value(last, scope)) + 1)

    def sign(self, x: Number) -> int:
        x = standard(x)
        return 0 if self.rounded and abs(x) < _ROUNDING else (x > 0) - (x < 0)

    def once(self, node: Node, scope: Scope, extra: Hashable, compute: Callable[[], Any]) -> Any:
        if on_trajectory(node):
            return compute()
        key = (node, extra, *map(scope.get, free(node)))
        if key not in self._known:
            self._known[key] = compute()
        return self._known[key]

    def value(self, term: Term, scope: Scope) -> Number:
        self.spend()
        match term:
            case t.Number(value):
                return value
            case Var():
                return scope[term]
            case t.Member(_, position):
                return position
            case t.At(sort, time):
                slot = (sort, int(self.value(time, scope)))
                if TRAJECTORY not in scope:
                    return self.call(path_symbol(sort), slot[1:], scope)
                if slot not in scope[TRAJECTORY]:
                    raise Unread(slot)
                return scope[TRAJECTORY][slot]
            case t.Apply(table, args):
                return self.call(table, tuple([int(self.value(x, scope)) for x in args]), scope)
            case t.Add(parts):
                return self.paid(sum([self.value(part, scope) for part in parts]))
            case t.Multiply(parts):
                return self.paid(prod([self.value(part, scope) for part in parts]))
            case t.If(condition, then, otherwise):
                return self.value(then if self.holds(condition, scope) else otherwise, scope)
            case t.Power(base, exponent):
                return self._power(self.value(base, scope), self.value(exponent, scope))
            case t.Builtin(name, args):
                return self._builtin(name, [self.value(arg, scope) for arg in args])
        return self.once(term, scope, None, lambda: self._binder(term, scope))

    def _binder(self, term: Term, scope: Scope) -> Number:
        def along(var: Var, body: Term) -> Callable[[int], Number]:
            return lambda at: self.value(body, {**scope, var: at})

        match term:
            case t.Reduce(fold, var, body):
                return self._builtin(fold, list(map(along(var, body), self.members(var.over))))
            case t.Series("sum", var, _, _, body):
                return self.sum(term, scope, along(var, body))
            case t.Series(fold, var, first, Term() as last, body):
                return self._builtin(
                    fold, list(map(along(var, body), self.span(first, last, scope)))
                )
            case t.Limit():
                return self._limit(term, scope)
            case t.ArgMax(var, body, preference):
                scores = list(map(along(var, body), self.members(var.over)))
                liking = list(map(along(var, preference), self.members(var.over)))
                top = max(scores, key=standard)
                best = [at for at, score in enumerate(scores) if not self.sign(score - top)]
                return max(best, key=lambda at: standard(liking[at]))
            case t.Derivative(step, body):
                return self.derivative(step, scope, lambda inner: self.value(body, inner))
            case t.Expect(_, time, state, action, body):
                pin = None if action is None else self.value(action, scope)
                origin, start = int(self.value(time, scope)), self.value(state, scope)
                return Mean(self, term, scope, origin, start, pin).of([(body, scope)])
        raise CannotEvaluate(f"a {type(term).__name__} has no value")

    def _irregular(self, node: Node, scope: Scope) -> int:
        own = {var: scope[var] for var in free(node) if var in scope}
        return sum(self.integers(own)) + _largest_constant(node) + self._lead + 1

    def sum(
        self, node: t.Series, scope: Scope, item: Callable[[int], Number], late: int = 0
    ) -> Number:
        if node.last is not None:
            return self._builtin("sum", list(map(item, self.span(node.first, node.last, scope))))
        first = int(self.value(node.first, scope))
        irregular = max(0, self._irregular(node, scope) + late - first) + 1
        head = sum(map(item, range(first, first + irregular)))
        return head + by_recurrence(
            total, lambda n: item(first + irregular + n), self._checks, self.paid
        )

    def _limit(self, node: t.Limit, scope: Scope) -> Number:
        var, start = node.var, self._irregular(node, scope)
        if not any(var in free(place) for place in _counting_places(node.body)):
            # Only arithmetic is done on the variable, so it can be made enormous.
            self.rounded = True
            far, farther = (self.value(node.body, {**scope, var: 10**n}) for n in (70, 80))
            if self.sign(far - farther):
                raise Undefined
            return farther
        inverses = [each for each in walk(node.body) if isinstance(each, t.Power)]
        lengths = [
            each.base for each in inverses if free(each.base) == (var,) and each.exponent is -t.ONE
        ]
        body = t.multiply(node.body, *lengths[:1])
        if any(isinstance(each, t.Recursive) for each in walk(body)):
            # Iterates take some steps to settle on the branches that they keep for ever.
            for _ in range(_SETTLING):
                self.value(body, {**scope, var: start})
                start += 1

        def item(n: int) -> Number:
            return self.value(body, {**scope, var: start + n})

        if lengths:
            return by_recurrence(average, lambda n: item(n + 1) - item(n), self._checks, self.paid)
        return item(0) + by_recurrence(
            total, lambda n: item(n + 1) - item(n), self._checks, self.paid
        )

    def derivative(self, step: Symbol, scope: Scope, body: Callable[[Scope], Number]) -> Number:
        family = self._families = self._families + 1
        small = numbers.infinitesimal(family)
        value = body({**scope, step: lambda args: small})
        return numbers.coefficients(value, family).get(0, Fraction(0))

    def _power(self, base: Number, exponent: Number) -> Number:
        if not isinstance(exponent, Jet) and Fraction(exponent).denominator == 1:
            at = Fraction(standard(base))
            if (max(abs(at.numerator), at.denominator).bit_length() - 1) * abs(
                exponent
            ) > LARGEST_NUMBER_BITS:
                raise PastLimit("the size of a number")
            return numbers.whole_power(base, int(exponent))
        if not isinstance(base, Jet) and not self.sign(base) and standard(exponent) > 0:
            return Fraction(0)
        return self._builtin("exp", [exponent * self._builtin("log", [base])])

    def _builtin(self, name: str, values: list[Number]) -> Number:
        if name in ("sum", "product"):
            result = Fraction(name == "product")
            for value in values:
                result = self.paid(result + value if name == "sum" else result * value)
            return result
        if not values:
            raise Undefined
        if name in ("log", "exp"):
            if name == "exp" and abs(standard(values[0])) > LARGEST_NUMBER_BITS:
                raise PastLimit("the size of a number")
            self.rounded = True
            return numbers.log(values[0]) if name == "log" else numbers.exp(values[0])
        if name == "abs":
            values = [values[0], -values[0]]
        return (min if name == "min" else max)(values, key=standard)

    def call(self, table: Table, args: tuple[int, ...], scope: Scope) -> Number:
        if isinstance(table, Symbol):
            return scope[table](args) if table in scope else self._look_up(table, args)
        if isinstance(table, t.FixedPoint):
            return self.once(table, scope, None, lambda: self._fixed_point(table, scope))[args]
        if isinstance(table, t.Recursive):
            return self._recursion(table, args, scope)
        assert isinstance(table, t.Function)
        bound = zip(table.params, args, strict=True)
        return self.once(table, scope, args, lambda: self.value(table.body, scope | dict(bound)))

    def _recursion(self, table: t.Recursive, args: tuple[int, ...], scope: Scope) -> Number:
        """A call that lies too deep is put off: it is made first, and the others made again."""
        known: dict[tuple[int, ...], Number] = self.once(table, scope, None, dict)

        def at(depth: int, args: tuple[int, ...]) -> Number:
            if args not in known:
                if depth == DEEPEST_NESTING:
                    raise _TooDeep(waiting, args)
                inner = scope | dict(zip(table.params, args, strict=True))
                inner[table.unknown] = partial(at, depth + 1)
                known[args] = self.value(table.body, inner)
            return known[args]

        waiting = [args]
        while waiting:
            try:
                at(0, waiting[-1])
                waiting.pop()
            except _TooDeep as deep:
                if deep.args[0] is not waiting:
                    raise
                waiting.append(deep.args[1])
                longest = longest_recursion(
                    [*args, *self.integers(scope), _largest_constant(table)]
                )
                if len(waiting) * DEEPEST_NESTING > longest:
                    raise PastLimit("the depth of recursion") from None
        return known[args]

    def _look_up(self, symbol: Symbol, args: tuple[int, ...]) -> Number:
        if (symbol, args) not in self._known:
            filling = self.tables[symbol]
            level = filling.values
            for sort, at in zip(symbol.takes, args, strict=True):
                if sort is INTEGER:
                    at -= filling.first
                    if at >= len(level):
                        cycle = level[filling.repeat_from :]
                        level, at = cycle, at - filling.repeat_from
                level = level[at % len(level)]
            self._known[symbol, args] = int(level) if symbol.result.finite else Fraction(level)
        return self._known[symbol, args]

    def _fixed_point(self, table: t.FixedPoint, scope: Scope) -> dict[tuple[int, ...], Number]:
        """Newton's method from zero. It finds a fixed point; only a linear one is shown unique."""
        places = list(product(*map(self.members, table.sorts)))
        point: dict[tuple[int, ...], Number] = dict.fromkeys(places, Fraction(0))
        for _ in range(60):
            family = self._families = self._families + 1
            moved = {at: point[at] + numbers.infinitesimal(family, at) for at in places}
            inner, rows = {**scope, table.unknown: moved.__getitem__}, []
            for at in places:
                image = self.value(
                    table.body, {**inner, **dict(zip(table.params, at, strict=True))}
                )
                parts = numbers.coefficients(image - moved[at], family)
                rows.append([parts.get(each, Fraction(0)) for each in (*places, None)])
            gaps = [gap for row in rows for gap in numbers.terms_of(row[-1]).values()]
            if reduce_rows(rows, len(places), self.paid) < len(places):
                raise Undefined
            if not any(self.sign(gap * 10**10) for gap in gaps):
                return point
            point = {at: point[at] - row[-1] for at, row in zip(places, rows, strict=True)}
            if self.rounded:
                point = {
                    at: x if isinstance(x, Jet) else Fraction(numbers.rounded(x))
                    for at, x in point.items()
                }
        raise PastLimit("the steps towards a fixed point")

    def _cases(self, condition: Condition, scope: Scope) -> Iterator[tuple[Condition, Scope]]:
        if isinstance(condition, t.And | t.Or):
            return ((part, scope) for part in condition.parts)
        assert isinstance(condition, t.ForAll)
        var = condition.var
        count = (
            len(self.members(var.over))
            if var.over.finite
            else self._irregular(condition, scope) + self._checks + 8
        )
        far = 0 if var.over.finite else self._named.get(var.name, 0)
        return (
            (condition.body, {**scope, var: at}) for at in [*range(count), *[far] * (far >= count)]
        )

    def _pairs(self, node: t.Proportional, scope: Scope) -> list[tuple[Number, Number, bool]]:
        """Both sides at each index, and whether they agree once scaled."""
        rows = product(*(self.members(var.over) for var in node.over))
        scopes = [{**scope, **dict(zip(node.over, row, strict=True))} for row in rows]
        left, right = ([self.value(side, at) for at in scopes] for side in (node.left, node.right))
        a, b = (sum(abs(standard(x)) for x in side) or 1 for side in (left, right))
        return [(x, y, not self.sign(x * b - y * a)) for x, y in zip(left, right, strict=True)]

    def holds(self, condition: Condition, scope: Scope) -> bool:
        match condition:
            case t.Compare(sign, left, right):
                return (
                    self.sign(self.value(left, scope) - self.value(right, scope)) in _ALLOWED[sign]
                )
            case t.Proportional():
                return all(same for _, _, same in self._pairs(condition, scope))
            case t.Not(part):
                return not self.holds(part, scope)
            case t.ForAll(var, _) if var.over is INTEGER:
                return all(self.holds(*case) for case in self._cases(condition, scope))
        # Every part is read, so that an undefined one is noticed.
        truths = [self.holds(*case) for case in self._cases(condition, scope)]
        return any(truths) if isinstance(condition, t.Or) else all(truths)

    def sides(self, condition: Condition, scope: Scope) -> tuple[Number, Number]:
        """The sides of the comparison that settles a condition."""
        match condition:
            case t.Compare(_, left, right):
                return self.value(left, scope), self.value(right, scope)
            case t.Proportional():
                pairs = self._pairs(condition, scope)
                return next((pair for pair in pairs if not pair[2]), pairs[-1])[:2]
            case t.Not(part):
                return self.sides(part, scope)
        case = None
        for case in self._cases(condition, scope):
            if self.holds(*case) == isinstance(condition, t.Or):
                break
        return (0, 0) if case is None else self.sides(*case)
