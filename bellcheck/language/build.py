"""Short ways to write terms: symbols, folds, norms, definitions, greedy choices, gradients."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Literal, TypeAlias, cast, get_args

from bellcheck.language.terms import (
    INTEGER,
    ONE,
    PARAMETER,
    ZERO,
    ArgMax,
    Builtin,
    ClaimError,
    Compare,
    Condition,
    Derivative,
    Distribution,
    FixedPoint,
    Fold,
    ForAll,
    Function,
    If,
    Interval,
    Not,
    Recursive,
    Reduce,
    Role,
    Series,
    Sort,
    Symbol,
    Table,
    Term,
    Value,
    Var,
    as_term,
    require,
)
from bellcheck.language.traversal import free_vars, fresh, substitute

Vars: TypeAlias = Var | Sequence[Var]

ANY = Interval()
NONNEGATIVE = Interval(Fraction(0))
POSITIVE = Interval(Fraction(0), open_low=True)
UNIT = Interval(Fraction(0), Fraction(1))
BELOW_ONE = Interval(Fraction(0), Fraction(1), open_high=True)
OPEN_UNIT = Interval(Fraction(0), Fraction(1), open_low=True, open_high=True)

COORDINATE = Var("i", PARAMETER)


def _each(variables: Vars) -> tuple[Var, ...]:
    listed = tuple(variables) if isinstance(variables, tuple | list) else (variables,)
    for each in listed:
        require(each, Var, "an index is a variable from variables()")
    return cast("tuple[Var, ...]", listed)


def variables(names: str, sort: Sort) -> tuple[Var, ...]:
    require(names, str, 'variables() takes its names in one string, such as "s x"')
    return tuple(Var(name, sort) for name in names.split())


def indices_of(table: Table, *around: Term | Table) -> tuple[Var, ...]:
    """One variable for each argument of `table`, distinct from those free in `around`."""
    made: list[Var] = []
    for sort in table.sorts:
        letter = "t" if sort is INTEGER else sort.name[0]
        made.append(fresh(Var(letter, sort), table, *around, *made))
    return tuple(made)


def scalar(name: str, within: Interval = ANY) -> Term:
    """An arbitrary real number."""
    return Symbol(name, (), within)()


def table(name: str, *sorts: Sort, within: Interval = ANY) -> Symbol:
    """An arbitrary real function."""
    return Symbol(name, sorts, within)


@lru_cache(maxsize=256)
def distribution(name: str, *sorts: Sort, positive: bool = False, role: Role = "") -> Symbol:
    """An arbitrary distribution over the last sort, for each value of the others."""
    if not sorts or sorts[-1] is INTEGER:
        raise ClaimError(f"{name} is a distribution over its last sort, which must be finite")
    return Symbol(name, sorts, Distribution(positive=positive), role=role)


def define(name: str, params: Vars, body: Value) -> Function:
    require(name, str, "define() takes a name first")
    return Function(name, _each(params), as_term(body))


def _unknown(name: str, params: Vars, body: object) -> Symbol:
    if not callable(body):
        raise ClaimError(f"the body of {name} is a function of the table itself: lambda f: ...")
    return Symbol(name, tuple(param.over for param in _each(params)))


def recursive(name: str, params: Vars, body: Callable[[Table], Value]) -> Recursive:
    """A table defined by recursion on an integer; `body` is handed the table itself."""
    unknown = _unknown(name, params, body)
    return Recursive(name, _each(params), as_term(body(unknown)), unknown)


def fixed_point(name: str, params: Vars, body: Callable[[Table], Value]) -> FixedPoint:
    """The only table f with f(params) = body(f)."""
    unknown = _unknown(name, params, body)
    if not all(sort.finite for sort in unknown.takes):
        raise ClaimError(f"the fixed point {name} needs finite arguments: use `recursive` for time")
    return FixedPoint(name, _each(params), as_term(body(unknown)), unknown)


def fold(how: Fold, over: Vars, body: Value) -> Term:
    result = as_term(body)
    for var in reversed(_each(over)):
        if not var.over.finite:
            raise ClaimError(f"{var.name} is an integer: give its limits with `series`")
        result = Reduce(how, var, result)
    return result


def sum_over(over: Vars, body: Value) -> Term:
    return fold("sum", over, body)


def max_over(over: Vars, body: Value) -> Term:
    return fold("max", over, body)


def min_over(over: Vars, body: Value) -> Term:
    return fold("min", over, body)


def series(var: Var, first: Value, last: Value | None, body: Value, how: Fold = "sum") -> Term:
    """The sum (or other fold) for var = first..last; None is infinity."""
    require(var, Var, "a series takes one variable from variables()")
    if how not in get_args(Fold):
        raise ClaimError(f"a series is a sum, product, max or min, not {how!r}")
    end = None if last is None else as_term(last)
    if any(each is not None and each.sort is not INTEGER for each in (var, as_term(first), end)):
        raise ClaimError(f"the index {var.name} and its limits must be integers")
    if end is None and how != "sum":
        raise ClaimError(f"only a sum can be infinite, not a {how}")
    return Series(how, var, as_term(first), end, as_term(body))


def product(var: Var, first: Value, last: Value, body: Value) -> Term:
    return series(var, first, last, body, "product")


def size(sort: Sort) -> Term:
    require(sort, Sort, "size() takes a sort such as ACTION")
    if not sort.finite:
        raise ClaimError(f"the sort '{sort.name}' is infinite, so it has no size")
    return sum_over(Var(sort.name[0], sort), 1)


def log(value: Value) -> Term:
    return Builtin("log", (as_term(value),))


def exp(value: Value) -> Term:
    return Builtin("exp", (as_term(value),))


def sqrt(value: Value) -> Term:
    return as_term(value) ** Fraction(1, 2)


def maximum(*values: Value) -> Term:
    return _extreme("max", values)


def minimum(*values: Value) -> Term:
    return _extreme("min", values)


def _extreme(name: Literal["max", "min"], values: Sequence[Value]) -> Term:
    if not values:
        raise ClaimError(f"the {name} of no values is undefined")
    return Builtin(name, tuple(map(as_term, values)))


def equal(left: Value, right: Value) -> Compare:
    left, right = as_term(left), as_term(right)
    if left.sort is not right.sort and (left.sort.finite or right.sort.finite):
        raise ClaimError(f"cannot equate the sorts '{left.sort.name}' and '{right.sort.name}'")
    return Compare("=", left, right)


def for_all(over: Vars, body: Condition) -> Condition:
    require(body, Condition, "for_all() takes a condition")
    for var in reversed(_each(over)):
        body = ForAll(var, body)
    return body


def for_some(over: Vars, body: Condition) -> Condition:
    require(body, Condition, "for_some() takes a condition")
    return Not(for_all(over, Not(body)))


def choose(condition: Condition, then: Value, otherwise: Value) -> Term:
    require(condition, Condition, "choose() takes a condition first")
    return If(condition, as_term(then), as_term(otherwise))


def indicator(condition: Condition) -> Term:
    require(condition, Condition, "indicator() takes a condition")
    return If(condition, ONE, ZERO)


def delta(left: Value, right: Value) -> Term:
    return indicator(equal(left, right))


def sup_norm(over: Vars, body: Term) -> Term:
    return max_over(over, abs(as_term(body)))


def l1_norm(over: Vars, body: Term) -> Term:
    return sum_over(over, abs(as_term(body)))


def span(over: Vars, body: Term) -> Term:
    return max_over(over, body) - min_over(over, body)


def kl(over: Vars, first: Term, second: Term) -> Term:
    return sum_over(over, choose(equal(first, 0), 0, first * log(first / second)))


def argmax(var: Var, body: Term, ties: str = r"\mathrm{tie}") -> Term:
    """A maximiser, however ties are broken. Choices that share `ties` break them alike."""
    require(var, Var, "argmax() takes one variable from variables()")
    body = as_term(body)
    context = tuple(each for each in free_vars(body) if each is not var)
    preference = table(ties, *(each.over for each in context), var.over)
    return ArgMax(var, body, preference(*context, var))


def inverse(name: str, row: Var, column: Var, entry: Term) -> FixedPoint:
    """The inverse of the matrix whose (row, column) entry is `entry`."""
    _each((row, column))
    require(entry, Term, "inverse() takes the matrix's entry at that row and column")
    middle = fresh(column, entry, row, column)
    rest = delta(row, middle) - substitute(entry, {column: middle})
    return fixed_point(
        name,
        (row, column),
        lambda result: delta(row, column) + sum_over(middle, rest * result(middle, column)),
    )


def tangent(moving: Symbol, coordinate: Var = COORDINATE) -> Function:
    """∂ moving / ∂θ_coordinate, for an arbitrary differentiable dependence on θ.

    A distribution moves along p (w − E_p w) for an arbitrary w. That is every direction which
    keeps it a distribution on both sides of θ.
    """
    require(moving, Symbol, "only an arbitrary table or policy can depend on θ")
    params = indices_of(moving, coordinate)
    weight = table(rf"\partial {moving.name}", PARAMETER, *moving.takes)
    direction = weight(coordinate, *params)
    if isinstance(moving.domain, Distribution):
        mean = sum_over(params[-moving.domain.over :], moving(*params) * direction)
        direction = moving(*params) * (direction - mean)
    return define(rf"\nabla {moving.name}", params, direction)


def gradient(body: Term, *moving: Symbol, coordinate: Var = COORDINATE) -> Term:
    """One coordinate of ∇_θ body, where the symbols `moving` depend on θ and nothing else does."""
    body = as_term(body)
    if not moving:
        raise ClaimError("say what depends on θ, as in gradient(term, pi)")
    step = fresh(Symbol(r"\Delta\theta"), body)
    moved = {}
    for symbol in moving:
        slope = tangent(symbol, coordinate)
        shifted = symbol(*slope.params) + step() * slope(*slope.params)
        moved[symbol] = define(symbol.name, slope.params, shifted)
    return Derivative(step, substitute(body, moved))
