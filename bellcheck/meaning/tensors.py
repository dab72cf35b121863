"""What an expression can stand for, and the linear algebra that is sugar over indices."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TypeAlias

from bellcheck.language import build
from bellcheck.language.terms import INTEGER, ONE, Number, Sort, Table, Term, Var, multiply
from bellcheck.language.traversal import fresh, substitute
from bellcheck.meaning.problems import ShapeClash, SortClash, Unreadable


@dataclass(frozen=True)
class Tensor:
    """A column vector (no `columns`), a row vector (no `rows`) or a matrix, entry by entry."""

    rows: tuple[Var, ...]
    columns: tuple[Var, ...]
    entry: Term

    @property
    def axes(self) -> tuple[Var, ...]:
        return self.rows + self.columns

    @property
    def is_matrix(self) -> bool:
        return bool(self.rows and self.columns)

    def at(self, indices: Sequence[Term]) -> Term:
        if sorts_of(indices) != sorts_of(self.axes):
            raise Unreadable("the shapes do not fit")
        return substitute(self.entry, dict(zip(self.axes, indices, strict=True)))

    def table(self, name: str) -> Table:
        return build.define(name, self.axes, self.entry)


@dataclass(frozen=True)
class Identity:
    """A multiple of the identity matrix, of whatever shape it meets."""

    scale: Term = ONE


@dataclass(frozen=True)
class Mapping:
    """An operator on vectors."""

    apply: Callable[[Tensor], Value]


@dataclass(frozen=True)
class Maximisers:
    """The set of members at which `score` is largest."""

    var: Var
    score: Term


@dataclass(frozen=True)
class BestPolicies:
    """The set of policies, or of their parameters, at which `score` is largest."""

    score: Term


Value: TypeAlias = Term | Tensor | Identity | Mapping | Maximisers | BestPolicies


def sorts_of(terms: Sequence[Term]) -> tuple[Sort, ...]:
    return tuple(term.sort for term in terms)


def vector(axes: Sequence[Var], entry: Term) -> Term | Tensor:
    return Tensor(tuple(axes), (), entry) if axes else entry


def number(value: Value) -> Term:
    if not isinstance(value, Term) or value.sort.finite:
        problem = SortClash if isinstance(value, Maximisers) else Unreadable
        raise problem(f"{kind_of(value)} stands where a number is needed")
    return value


def kind_of(value: Value) -> str:
    match value:
        case Tensor():
            return "a matrix" if value.is_matrix else "a vector"
        case Maximisers(var, _):
            return _a(var.over.name)
        case Term():
            return _a(value.sort.name) if value.sort.finite else "a number"
    return "a policy" if isinstance(value, BestPolicies) else "an operator"


def _a(noun: str) -> str:
    return f"an {noun}" if noun[0] in "aeiou" else f"a {noun}"


def entrywise(value: Value, change: Callable[[Term], Term]) -> Term | Tensor:
    if isinstance(value, Tensor):
        return replace(value, entry=change(value.entry))
    return change(number(value))


@lru_cache(maxsize=1024)
def _renamed(axes: tuple[Var, ...], *around: Term) -> tuple[Var, ...]:
    made: list[Var] = []
    for axis in axes:
        made.append(fresh(Var(axis.over.name[0], axis.over), *around, *made))
    return tuple(made)


def _closed(tensor: Tensor) -> Term:
    """A term that has free just what the tensor has."""
    return build.sum_over(tensor.axes, tensor.entry)


def _as_matrix(identity: Identity, like: Tensor) -> Tensor:
    if sorts_of(like.rows) != sorts_of(like.columns):
        raise ShapeClash("the identity matrix meets something that is not square")
    same = (build.delta(i, j) for i, j in zip(like.rows, like.columns, strict=True))
    return replace(like, entry=multiply(identity.scale, *same))


def aligned(left: Value, right: Value) -> tuple[Tensor | None, Term, Term]:
    """Both values' entries over the same axes, and the shape that holds those axes."""
    if isinstance(left, Identity) and isinstance(right, Tensor):
        left = _as_matrix(left, right)
    if isinstance(right, Identity) and isinstance(left, Tensor):
        right = _as_matrix(right, left)
    shapes = [value for value in (left, right) if isinstance(value, Tensor)]
    if not shapes:
        return None, number(left), number(right)
    widest = max(shapes, key=lambda shape: len(shape.axes))
    if any(shape.is_matrix != widest.is_matrix for shape in shapes):
        raise Unreadable("a matrix is combined with a vector")
    around = [_closed(v) if isinstance(v, Tensor) else number(v) for v in (left, right)]
    axes = _renamed(widest.axes, *around)
    # A vector over states is constant in the action, as in Q − V.
    first, second = (
        v.at(axes[: len(v.axes)]) if isinstance(v, Tensor) else number(v) for v in (left, right)
    )
    cut = len(widest.rows)
    return Tensor(axes[:cut], axes[cut:], first), first, second


def combine(left: Value, right: Value, how: Callable[[Term, Term], Term]) -> Term | Tensor:
    if isinstance(left, Term) and isinstance(right, Term):
        return how(number(left), number(right))
    shape, first, second = aligned(left, right)
    return how(first, second) if shape is None else replace(shape, entry=how(first, second))


def plus(left: Value, right: Value) -> Value:
    if isinstance(left, Term) and isinstance(right, Tensor) and right.is_matrix:
        left = Identity(left)
    return combine(left, right, lambda x, y: x + y)


def transposed(value: Value) -> Value:
    return Tensor(value.columns, value.rows, value.entry) if isinstance(value, Tensor) else value


def times(left: Value, right: Value) -> Value:
    match left, right:
        case Term(), Term():
            return multiply(number(left), number(right))
        case (Identity(scale), other) | (other, Identity(scale)):
            if isinstance(other, Term):
                return Identity(scale * number(other))
            return times(scale, other)
        case Mapping(apply), Tensor() as operand:
            return apply(operand)
        case Tensor() as first, Tensor() as second:
            return _contract(first, second)
        case Tensor() as first, _:
            return combine(first, number(right), multiply)
    return combine(number(left), right, multiply)


def _contract(left: Tensor, right: Tensor) -> Value:
    if not left.columns and not right.rows:
        return outer(left, right)
    if not left.columns and right.is_matrix:
        left = Tensor((), left.rows, left.entry)
    if not left.columns or sorts_of(left.columns) != sorts_of(right.rows):
        raise ShapeClash("the shapes of a product do not fit")
    axes = _renamed(left.axes + right.columns, _closed(left), _closed(right))
    rows, shared = axes[: len(left.rows)], axes[len(left.rows) : len(left.axes)]
    columns = axes[len(left.axes) :]
    entry = build.sum_over(shared, left.at(rows + shared) * right.at(shared + columns))
    return Tensor(rows, columns, entry) if rows or columns else entry


def outer(column: Tensor, row: Tensor) -> Tensor:
    axes = _renamed(column.axes + row.axes, _closed(column), _closed(row))
    rows, columns = axes[: len(column.axes)], axes[len(column.axes) :]
    return Tensor(rows, columns, column.at(rows) * row.at(columns))


def inner(left: Value, right: Value) -> Term:
    shape, first, second = aligned(left, right)
    if shape is None or not (isinstance(left, Tensor) and isinstance(right, Tensor)):
        raise Unreadable("an inner product needs vectors")
    return build.sum_over(shape.axes, first * second)


_LONGEST_UNROLLED_POWER = 4


def raised(base: Value, exponent: Term) -> Value:
    if isinstance(base, Term):
        return number(base) ** exponent
    if isinstance(base, Mapping):
        return Mapping(lambda operand: _iterated(base, exponent, operand))
    if not isinstance(base, Tensor) or sorts_of(base.rows) != sorts_of(base.columns):
        raise ShapeClash(f"a power of {kind_of(base)} is not read")
    start = _as_matrix(Identity(), base)
    if isinstance(exponent, Number) and exponent.value == -1:
        rest = plus(start, times(exponent, base))
        made = build.fixed_point(
            r"\mathrm{inv}",
            base.axes,
            lambda own: _entry(plus(start, times(rest, _like(base, own))), base),
        )
        return _like(base, made)
    return _iterated(Mapping(lambda operand: times(base, operand)), exponent, start)


def _like(shape: Tensor, table: Table, *leading: Term) -> Tensor:
    return replace(shape, entry=table(*leading, *shape.axes))


def _entry(value: Value, shape: Tensor) -> Term:
    if not isinstance(value, Tensor):
        raise Unreadable("the operator does not map vectors to vectors")
    return value.at(shape.axes)


def _iterated(step: Mapping, count: Term, start: Tensor) -> Tensor:
    if count.sort is not INTEGER:
        raise Unreadable("the power of an operator must be a whole number")
    if isinstance(count, Number) and 0 <= count.value <= _LONGEST_UNROLLED_POWER:
        for _ in range(int(count.value)):
            start = replace(start, entry=_entry(step.apply(start), start))
        return start
    n = fresh(Var("n", INTEGER), start.entry, _entry(step.apply(start), start))
    made = build.recursive(
        r"\mathrm{power}",
        (n, *start.axes),
        lambda own: build.choose(
            n <= 0, start.entry, _entry(step.apply(_like(start, own, n - 1)), start)
        ),
    )
    return _like(start, made, count)


def norm(value: Value, order: str) -> Term:
    """The norm named "∞", "1", "2" or "span"; of a matrix, the one that the sup norm induces."""
    if not isinstance(value, Tensor):
        return abs(number(value))
    if value.is_matrix:
        if order != "∞":
            raise Unreadable("only the sup norm of a matrix is read")
        return build.max_over(value.rows, build.l1_norm(value.columns, value.entry))
    if order == "2":
        return build.sqrt(build.sum_over(value.axes, value.entry**2))
    measures = {"∞": build.sup_norm, "1": build.l1_norm, "span": build.span}
    if order not in measures:
        raise Unreadable(f"the norm '{order}' is not read")
    return measures[order](value.axes, value.entry)
