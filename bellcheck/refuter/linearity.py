"""How a term depends on some symbols: affinely, or with a known Lipschitz bound."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache

from bellcheck.language.build import maximum
from bellcheck.language.terms import (
    ZERO,
    Add,
    Apply,
    Builtin,
    Expect,
    Function,
    If,
    Multiply,
    Node,
    Reduce,
    Series,
    Symbol,
    Term,
    add,
    multiply,
)
from bellcheck.language.traversal import children, free
from bellcheck.refuter.lowering import factors_of


def _carriers(node: Node) -> tuple[Node, ...]:
    """The children in which the node is linear."""
    match node:
        case Add(parts) | Multiply(parts):
            return parts
        case If(_, then, otherwise):
            return then, otherwise
        case Reduce("sum", _, body) | Series("sum", _, _, _, body) | Expect(body=body):
            return (body,)
        case Function(body=body):
            return (body,)
        case Apply(Symbol() | Function() as table, _):
            return (table,)
    return ()


@lru_cache(maxsize=8192)
def is_affine(node: Node, symbols: frozenset[Symbol]) -> bool:
    if isinstance(node, Symbol) or symbols.isdisjoint(free(node)):
        return True
    involved = [child for child in children(node) if not symbols.isdisjoint(free(child))]
    if isinstance(node, Multiply) and len(involved) > 1:
        return False
    return all(child in _carriers(node) and is_affine(child, symbols) for child in involved)


class NoBound(Exception):
    """No Lipschitz bound is known."""


@lru_cache(maxsize=4096)
def majorant(term: Term, unknown: Symbol) -> Term:
    """A bound on how far `term` moves, when each entry of `unknown` moves by at most its value."""
    if unknown not in free(term):
        return ZERO
    involved = [child for child in children(term) if unknown in free(child)]
    match term:
        case Apply(Symbol() as table, _) if involved == [table]:
            return term
        case Apply(Function() as table, args) if involved == [table]:
            return Apply(replace(table, body=majorant(table.body, unknown)), args)
        case Add(terms):
            return add(*(majorant(part, unknown) for part in terms))
        case Multiply(factors) if len(involved) == 1:
            return multiply(*(majorant(f, unknown) if f in involved else abs(f) for f in factors))
        case Builtin("abs" | "max" | "min", args):
            return maximum(*(majorant(arg, unknown) for arg in args))
        case Builtin("log", (inside,)):
            return _logarithmic(inside, unknown)
        case If(condition, then, otherwise) if condition not in involved:
            return If(condition, majorant(then, unknown), majorant(otherwise, unknown))
        case Reduce(fold, var, body) if fold != "product":
            return Reduce("sum" if fold == "sum" else "max", var, majorant(body, unknown))
        case Series("sum", body=body) | Expect(body=body) if involved == [body]:
            return replace(term, body=majorant(body, unknown))
    raise NoBound


def _logarithmic(term: Term, unknown: Symbol) -> Term:
    """The majorant of log(term), for a sum of exponentials; undefined if a weight is negative."""
    if unknown not in free(term):
        return If(term >= 0, ZERO, Builtin("log", (ZERO,)))
    match term:
        case Builtin("exp", (inside,)):
            return majorant(inside, unknown)
        case Multiply():
            return add(*(_logarithmic(factor, unknown) for factor in factors_of(term)))
        case Add(terms):
            return maximum(*(_logarithmic(part, unknown) for part in terms))
        case Reduce("sum", var, body):
            return Reduce("max", var, _logarithmic(body, unknown))
        case Apply(Function() as table, args) if not any(unknown in free(arg) for arg in args):
            return Apply(replace(table, body=_logarithmic(table.body, unknown)), args)
    raise NoBound
