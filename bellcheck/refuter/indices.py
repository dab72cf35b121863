"""Integer terms as linear forms, the shape that times and limits nearly always have."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from bellcheck.language.terms import INTEGER, Add, Builtin, If, Multiply, Number, Term, Var

_MOST_PIECES = 16


@dataclass(frozen=True)
class Linear:
    """constant + Σ coefficient · atom. An atom is a variable, or a term that is not linear."""

    parts: frozenset[tuple[Term, int]] = frozenset()
    constant: int = 0

    def __add__(self, other: Linear) -> Linear:
        total = dict(self.parts)
        for atom, coefficient in other.parts:
            total[atom] = total.get(atom, 0) + coefficient
        parts = frozenset(pair for pair in total.items() if pair[1])
        return Linear(parts, self.constant + other.constant)

    def __mul__(self, factor: int) -> Linear:
        parts = frozenset((atom, each * factor) for atom, each in self.parts if factor)
        return Linear(parts, self.constant * factor)

    def __sub__(self, other: Linear) -> Linear:
        return self + other * -1

    def coefficient(self, var: Var) -> int:
        return dict(self.parts).get(var, 0)

    def replacing(self, var: Var, by: Linear) -> Linear:
        return self + (by - linear(var)) * self.coefficient(var)


@lru_cache(maxsize=16384)
def linear(term: Term) -> Linear:
    match term:
        case Number(value) if value.denominator == 1:
            return Linear(constant=int(value))
        case Add(terms):
            return sum(map(linear, terms), Linear())
        case Multiply((Number(value), other)) if value.denominator == 1:
            return linear(other) * int(value)
    return Linear(frozenset([(term, 1)]))


@lru_cache(maxsize=16384)
def pieces(term: Term) -> frozenset[Linear]:
    """Linear forms such that the term always equals one of them."""
    found = {linear(term)}
    match term:
        case Add(terms):
            found = {Linear()}
            for part in terms:
                found = {a + b for a in found for b in pieces(part)}
                if len(found) > _MOST_PIECES:
                    return frozenset([linear(term)])
        case Multiply((Number(value), other)) if value.denominator == 1:
            found = {piece * int(value) for piece in pieces(other)}
        case Builtin("max" | "min", args):
            found = {piece for arg in args for piece in pieces(arg)}
        case Builtin("abs", (arg,)):
            found = {piece * sign for piece in pieces(arg) for sign in (1, -1)}
        case If(_, then, otherwise):
            found = set(pieces(then) | pieces(otherwise))
    return frozenset(found)


def plain_integer(term: Term, env: Mapping[Any, Any]) -> int | None:
    """The value of a term that is linear in integer variables, else None."""
    form = linear(term)
    total = form.constant
    for atom, coefficient in form.parts:
        if type(atom) is not Var or atom.over is not INTEGER:
            return None
        total += coefficient * env[atom]
    return total
