"""A term or a claim as SymPy matrices at a chosen size: V^π, say, in γ and the model's entries.

The term is brought to the prover's normal form, in which Σ_k ρᵏ Kᵏ is (I − ρK)⁻¹, and its sums are
written out. The last entry of a distribution is one minus the others. Results hold for generic
entries: a denominator is taken not to vanish. No text is ever parsed.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import product
from math import prod
from typing import Any, NamedTuple, TypeAlias, overload

import sympy

from bellcheck.language import terms as t
from bellcheck.language.build import indices_of
from bellcheck.language.claims import Claim
from bellcheck.language.traversal import free_vars, substitute
from bellcheck.prover.kernel import ratios
from bellcheck.prover.kernel.forms import Form, Head, Monomial
from bellcheck.prover.kernel.integers import MEMBER, Arg, Index, Linear, indices_in
from bellcheck.prover.kernel.ledger import Exhausted, Refused, allowance, spend
from bellcheck.prover.kernel.translation import named, translate

Expression: TypeAlias = Any  # sympy.Expr
Matrix: TypeAlias = Any  # sympy.Matrix
Point: TypeAlias = Mapping[Index, int]
Entries: TypeAlias = Callable[[tuple[int, ...]], Expression]

LARGEST_INVERSE = 6
WORK = 100_000


class NoClosedForm(ValueError):
    """The term has no closed form that bellcheck can write, or it is too large."""


class Sides(NamedTuple):
    left: Matrix
    sign: str
    right: Matrix


@overload
def closed_form(
    what: t.Term | t.Table, sizes: Mapping[str, int] = ..., integers: Mapping[str, int] = ...
) -> Matrix: ...
@overload
def closed_form(
    what: Claim | t.Compare, sizes: Mapping[str, int] = ..., integers: Mapping[str, int] = ...
) -> Sides: ...
def closed_form(
    what: t.Term | t.Table | Claim | t.Compare,
    sizes: Mapping[str, int] = {},
    integers: Mapping[str, int] = {},
) -> Matrix | Sides:
    """`sizes` gives each sort's size by name, 2 by default; `integers` each free integer's value.

    The first free variable, or a table's first argument, picks the row; the others pick the column.
    """
    if any(size < 1 for size in sizes.values()):
        raise NoClosedForm("a sort has at least one member")
    node = what.statement if isinstance(what, Claim) else what
    if isinstance(node, t.Table):
        params = indices_of(node)
        return _matrices([node(*params)], (*params, *free_vars(node)), sizes, integers)[0]
    if isinstance(node, t.Term):
        return _matrices([node], free_vars(node), sizes, integers)[0]
    if not isinstance(node, t.Compare):
        raise NoClosedForm("only a single comparison has two sides")
    left, right = _matrices([node.left, node.right], free_vars(node), sizes, integers)
    return Sides(left, node.sign, right)


def _matrices(
    terms: Sequence[t.Term],
    variables: Sequence[t.Var],
    sizes: Mapping[str, int],
    integers: Mapping[str, int],
) -> list[Matrix]:
    counters = [each for each in variables if not each.over.finite]
    if missing := [each.name for each in counters if each.name not in integers]:
        raise NoClosedForm(f"give a value to {', '.join(missing)} in `integers`")
    if any(term.sort.finite for term in terms):
        raise NoClosedForm("a member of a finite sort is not a number")
    for each in counters:
        terms = [substitute(term, {each: t.as_term(integers[each.name])}) for term in terms]
    writer, axes = _Writer(sizes), [named(each) for each in variables if each.over.finite]
    try:
        with allowance(WORK):
            points = writer.points(axes)
            rows = len(writer.members(axes[0].sort)) if axes else 1
            forms = [translate(term, ()) for term in terms]
            entries = [[writer.form(form, point) for point in points] for form in forms]
    except (Exhausted, RecursionError):
        raise NoClosedForm("the closed form is too large: choose smaller sizes") from None
    except Refused as reason:
        raise NoClosedForm(str(reason)) from None
    return [sympy.Matrix(rows, len(points) // rows, each) for each in entries]


@cache
def _generic_inverse(size: int) -> tuple[Matrix, Matrix, Expression]:
    """A matrix of blanks, its adjugate and its determinant: no entry is ever expanded."""
    blanks = sympy.Matrix(size, size, lambda *_: sympy.Dummy())
    return blanks, blanks.adjugate(method="laplace"), blanks.det(method="laplace")


def _resolvent(matrix: Matrix) -> Matrix:
    """(I − matrix)⁻¹."""
    if matrix.rows > LARGEST_INVERSE:
        raise NoClosedForm(f"a linear system has more than {LARGEST_INVERSE} unknowns")
    blanks, adjugate, determinant = _generic_inverse(matrix.rows)
    entries = dict(zip(blanks, sympy.eye(matrix.rows) - matrix, strict=True))
    return adjugate.xreplace(entries) / determinant.xreplace(entries)


def _total(terms: Any) -> Expression:
    return sympy.Add(*terms)


class _Writer:
    def __init__(self, sizes: Mapping[str, int], unknowns: Mapping[Head, Entries] = {}) -> None:
        self.sizes, self.unknowns = sizes, unknowns
        self.atom, self.step, self.table = cache(self._atom), cache(self._step), cache(self._table)
        self.resolvent = cache(
            lambda head, outer, rate: _resolvent(rate * self.step(head, outer, 0))
        )

    def members(self, sort: t.Sort) -> range:
        return range(len(sort.members) or self.sizes.get(sort.name, 2))

    def points(self, indices: Sequence[Index]) -> list[dict[Index, int]]:
        ranges = [self.members(each.sort) for each in indices]
        spend(prod(map(len, ranges)))
        return [dict(zip(indices, at, strict=True)) for at in product(*ranges)]

    def value(self, arg: Arg, point: Point) -> int:
        if isinstance(arg, Linear):
            return arg.constant + sum(weight * self.value(v, point) for v, weight in arg.terms)
        if arg[0] != MEMBER and arg not in point:
            raise NoClosedForm("an arbitrary state or integer has no closed form: use a variable")
        return point[arg] if arg in point else int(arg.label)

    def symbol(self, symbol: t.Symbol, at: tuple[int, ...] = ()) -> Expression:
        if isinstance(symbol.domain, t.Distribution):
            cut = len(at) - symbol.domain.over
            *others, last = product(*map(self.members, symbol.takes[cut:]))
            if at[cut:] == last:
                return 1 - _total(self.symbol(symbol, at[:cut] + each) for each in others)
        stem = f"{{{symbol.name}}}" if "_" in symbol.name else symbol.name
        return sympy.Symbol(
            f"{stem}_{{{','.join(map(str, at))}}}" if at else symbol.name, real=True
        )

    def ratio(self, value: ratios.Ratio) -> Expression:
        number, factors = ratios.factors(value)
        result = sympy.Rational(number.numerator, number.denominator)
        for factor, power in factors:
            names = [self.symbol(ratios.SCALARS[name]) for name in factor.above.context().names()]
            terms = {
                tuple(map(int, powers)): sympy.Rational(int(c.p), int(c.q))
                for powers, c in factor.above.terms()
            }
            result *= sympy.Poly.from_dict(terms, *names).as_expr() ** power
        return result

    def form(self, form: Form, point: Point) -> Expression:
        return _total(self.ratio(c) * self.monomial(m, m.bound, point) for m, c in form)

    def monomial(self, monomial: Monomial, left: Sequence[Index], point: Point) -> Expression:
        """Sum over the integers in `left` that have an upper limit, and then over the rest."""
        for k in (each for each in left if not each.sort.finite):
            rest = [each for each in left if each != k]
            lows, highs = (self.limits(monomial, k, side, rest, point) for side in (1, -1))
            if lows and highs:
                spend(max(0, min(highs) - max(lows)))
                values = range(max(lows), min(highs) + 1)
                return _total(self.monomial(monomial, rest, {**point, k: n}) for n in values)
        starts = {}
        for k in (each for each in left if not each.sort.finite):
            lows = self.limits(monomial, k, 1, [each for each in left if each != k], point)
            if not lows or len(lows) < sum(bool(guard.weight(k)) for guard in monomial.guards):
                raise NoClosedForm("the limits of a sum depend on one another")
            starts[k] = max(lows)
        if any(self.value(guard, {**point, **starts}) < 0 for guard in monomial.guards):
            return sympy.S.Zero
        inner = self.points([each for each in left if each.sort.finite])
        return _total(
            self.summand(monomial, list(starts), {**point, **starts, **at}) for at in inner
        )

    def limits(
        self, monomial: Monomial, k: Index, side: int, unknown: Sequence[Index], point: Point
    ) -> list[int]:
        usable = (g for g in monomial.guards if not any(g.weight(each) for each in unknown))
        return [self.value(guard.solved(k), point) for guard in usable if guard.weight(k) == side]

    def summand(self, monomial: Monomial, endless: list[Index], point: Point) -> Expression:
        """The atoms' product, summed over each `endless` integer from its value at `point` up."""
        factors, rates = [], dict.fromkeys(endless, sympy.S.One)
        for head, (exponent, *_) in (each for each in monomial.atoms if each.args):
            for k in endless if head.kind == "geometric" and isinstance(exponent, Linear) else ():
                assert isinstance(exponent, Linear)
                rates[k] *= self.ratio(head.data) ** exponent.weight(k)
        for head, args in monomial.atoms:
            at = tuple(self.value(arg, point) for arg in args)
            moving = [each for each in indices_in(args) if each in endless]
            if not moving or head.kind == "geometric":
                factors.append(self.atom(head, at))
                continue
            (k, *more), length = moving, args[-3:-2]
            is_power = head.kind == "chain" and not head.data and length == (Linear(((k, 1),), 0),)
            if more or not is_power or k not in rates:
                raise NoClosedForm("an infinite sum is not geometric along one chain")
            tail = self.resolvent(head, at[:-4], rates.pop(k))
            factors.append((self.power(head, at[:-4], *at[-4:-2]) * tail)[at[-2:]])
        if rates:
            raise NoClosedForm("an infinite sum is not geometric along one chain")
        return sympy.Mul(*factors)

    def body(self, head: Head, outer: Sequence[int], *own: int, which: int = 0) -> Expression:
        point = dict(zip(head.params, outer, strict=False)) | dict(
            zip(head.locals, own, strict=False)
        )
        return self.form(head.bodies[which], point)

    def _step(self, head: Head, outer: tuple[int, ...], time: int) -> Matrix:
        states = self.members(head.locals[1].sort)
        return sympy.Matrix([[self.body(head, outer, time, x, y) for y in states] for x in states])

    def power(self, head: Head, outer: tuple[int, ...], start: int, stop: int) -> Matrix:
        size = len(self.members(head.locals[1].sort))
        spend(size ** min(max(stop - start, 0), 64))
        return prod((self.step(head, outer, n) for n in range(start, stop)), start=sympy.eye(size))

    def _table(self, head: Head, outer: tuple[int, ...]) -> Entries:
        def given(entries: Entries) -> _Writer:
            return _Writer(self.sizes, {**self.unknowns, head.data.placeholder: entries})

        if head.data.recursive:
            entries: Entries = cache(lambda at: inner.body(head, outer, *at))
            inner: _Writer = given(entries)
            return entries
        unknowns = {tuple(point.values()): sympy.Dummy() for point in self.points(head.locals)}
        images = sympy.Matrix(
            [given(unknowns.__getitem__).body(head, outer, *at) for at in unknowns]
        )
        slopes = images.jacobian(list(unknowns.values()))
        if slopes.has(*unknowns.values()):
            raise NoClosedForm(f"{head.data.table.name} is the fixed point of a nonlinear map")
        solution = _resolvent(slopes) * images.xreplace(
            dict.fromkeys(unknowns.values(), sympy.S.Zero)
        )
        return dict(zip(unknowns, solution, strict=True)).__getitem__

    def _atom(self, head: Head, at: tuple[int, ...]) -> Expression:
        outer, rest = at[: len(head.params)], at[len(head.params) :]
        if head in self.unknowns:
            return self.unknowns[head](at)
        match head.kind.split():
            case ["symbol"] if not head.certain:
                return self.symbol(head.data, at)
            case ["delta"]:
                return sympy.Integer(at[0] == at[1])
            case ["value"]:
                return sympy.Integer(at[0])
            case ["size"]:
                return sympy.Integer(len(self.members(head.data)))
            case ["geometric"]:
                return self.ratio(head.data) ** at[0]
            case ["chain"]:
                return self.power(head, outer, *rest[:2])[rest[2:]]
            case ["defined"]:
                return self.table(head, outer)(rest)
            case ["power"]:
                return self.body(head, outer) ** self.body(head, outer, which=1)
            case [fold, *timed] if fold in _FOLDS:
                over = range(rest[0], rest[1] + 1) if timed else self.members(head.locals[0].sort)
                spend(len(over))
                return _FOLDS[fold](*(self.body(head, outer, each) for each in over))
            case [kind] if kind in _FUNCTIONS:
                return _FUNCTIONS[kind](self.body(head, outer))
        raise NoClosedForm(f"{_OBSTACLES.get(head.kind, 'a part of the term')} has no closed form")


_FOLDS: dict[str, Callable[..., Expression]] = {
    "max": lambda *parts: sympy.Max(*parts, evaluate=False),
    "min": lambda *parts: sympy.Min(*parts, evaluate=False),
    "product": sympy.Mul,
}
_FUNCTIONS: dict[str, Callable[[Expression], Expression]] = {
    "abs": lambda x: sympy.Abs(x, evaluate=False),
    "exp": sympy.exp,
    "log": sympy.log,
    "inverse": lambda x: 1 / x if x != 0 else x,
    "nonzero": lambda x: sympy.Integer(x != 0),
    "sign": lambda x: sympy.Piecewise((1, x >= 0), (0, True)),
}
_OBSTACLES = {
    "path": "a trajectory outside a mean",
    "argmax": "an argmax",
    "symbol": "an arbitrary choice",
    "series": "a sum that is not known to converge",
}
