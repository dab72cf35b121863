"""What may be assumed because a claim speaks only of instances on which it is defined.

A demand is a monomial, read "for all values of the bound indices that meet the guards":
  with a `nonzero` atom, that atom is 1;        with a `defined` atom, that fixed point exists;
  with a `path` atom, the trajectory is read;   with no atom, there are no such values.
Nothing is demanded on behalf of a branch, or of a part of a condition, that may go unevaluated.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress

from bellcheck.language import terms as t
from bellcheck.language.traversal import on_trajectory, substitute
from bellcheck.prover.kernel.compounds import inverse
from bellcheck.prover.kernel.forms import (
    EMPTY,
    Atom,
    Monomial,
    bind,
    guarded,
    join,
    occurrences,
    path_head,
)
from bellcheck.prover.kernel.integers import TEMPORARY, Arg, Index, as_arg, index, linear
from bellcheck.prover.kernel.ledger import Refused, remembered, spend
from bellcheck.prover.kernel.lifting import (
    lone_atom,
)
from bellcheck.prover.kernel.series import as_linear, integer, reciprocal_of
from bellcheck.prover.kernel.tensors import nonzero_head
from bellcheck.prover.kernel.translation import (
    Values,
    named,
    plain_index,
    self_defined,
    translate,
)


@remembered
def demands(node: t.Node, values: Values) -> tuple[Monomial, ...]:
    with suppress(Refused):
        return tuple(dict.fromkeys(_demands(node, values)))
    return ()


def demands_if_true(condition: t.Condition, values: Values) -> list[Monomial]:
    """Every part of a conjunction that holds has been evaluated."""
    match condition:
        case t.And(parts):
            return [each for part in parts for each in demands_if_true(part, values)]
        case t.ForAll(var, body) if var.over.finite:
            return list(_everywhere(demands_if_true(body, values), [var]))
    return list(demands(condition, values))


@remembered
def requirements(node: t.Node) -> tuple[t.Condition, ...]:
    """Conditions on its logarithms and quotients that hold wherever the node is defined.

    Unlike a demand, one can come from a branch: it is then stated for where that branch is taken.
    """
    spend()

    def of(*parts: t.Node) -> list[t.Condition]:
        return [each for part in parts for each in requirements(part)]

    found: list[t.Condition] = []
    match node:
        case t.Builtin("log", (arg,)):
            found = [*of(arg), arg > 0, t.Not(t.Compare("=", arg, t.ZERO))]
        case t.Power(base, t.Number(value)) if value < 0:
            found = [*of(base), t.Not(t.Compare("=", base, t.ZERO))]
        case t.Power(base, t.Number(value)) if value.denominator == 2:
            found = [*of(base), base >= 0]
        case t.Add(parts) | t.Multiply(parts) | t.Builtin(_, parts):
            found = of(*parts)
        case t.Compare(_, left, right) | t.Power(left, right):
            found = of(left, right)
        case t.Reduce(_, var, body) if var.over.finite:
            found = [t.ForAll(var, each) for each in of(body)]
        case t.If(condition, then, otherwise):
            found = [t.Or((t.Not(condition), each)) for each in of(then)]
            found += [t.Or((condition, each)) for each in of(otherwise)]
        case t.Apply(t.Function(_, params, body), args):
            found = [substitute(each, dict(zip(params, args, strict=True))) for each in of(body)]
    return tuple(dict.fromkeys(found))


def _argument(term: t.Term, values: Values) -> Arg | None:
    plain = plain_index(term)
    if plain is not None:
        return as_arg(plain)
    return None if term.sort.finite else as_linear(translate(term, values))


def _everywhere(found: Iterable[Monomial], variables: Iterable[t.Var]) -> Iterator[Monomial]:
    names = list(map(named, variables))
    return (bind(each, *(n for n in names if n in occurrences(each))) for each in found)


def _demands(node: t.Node, values: Values) -> Iterator[Monomial]:
    def of(*parts: t.Node | None) -> list[Monomial]:
        return [each for part in parts if part is not None for each in demands(part, values)]

    match node:
        case t.Add(parts) | t.Multiply(parts) | t.Builtin(_, parts):
            yield from of(*parts)
            if isinstance(node, t.Builtin) and node.name == "log":
                yield from _nonzero(parts[0], values)
        case t.Compare(_, left, right):
            yield from of(left, right)
        case t.Not(part) | t.If(part, _, _):
            yield from of(part)
        case t.Power(base, exponent):
            yield from of(base, exponent)
            if isinstance(exponent, t.Number) and exponent.value < 0:
                yield from _nonzero(base, values)
        case t.Reduce(_, var, body) | t.ArgMax(var, body, _):
            yield from _everywhere(of(body), [var])
        case t.Series(_, var, first, last, body):
            yield from of(first, last)
            ends = [_argument(each, values) for each in (first, last) if each is not None]
            if of(body) and None not in ends:
                k = index(TEMPORARY, 0, t.INTEGER)
                gaps = [linear(k).minus(integer(end)) for end in ends if end is not None]
                limits = guarded(EMPTY, gaps[0], *(gap.scaled(-1) for gap in gaps[1:]))
                yield from (bind(join(limits, d, {named(var): linear(k)}), k) for d in of(body))
        case t.At(sort, time):
            if (when := _argument(time, values)) is not None:
                yield Monomial((Atom(path_head(sort), (when,)),))
        case t.Apply(table, args):
            yield from of(*args)
            yield from _applied(table, args, values)
        case t.Expect(process, time, state, action, body):
            yield from of(time, state, action)
            for table in (process.policy, process.transition):
                if isinstance(table, t.Function) and t.INTEGER not in table.sorts:
                    yield from _everywhere(of(table.body), table.params)
            start = _argument(time, values)
            for each in of(body):
                if not each.atoms or each.atoms[0].head.kind != "path":
                    yield each
                elif start is not None:
                    early = integer(each.atoms[0].args[0]).minus(integer(start)).negation()
                    yield guarded(each._replace(atoms=()), early)


def _applied(table: t.Table, args: tuple[t.Term, ...], values: Values) -> Iterator[Monomial]:
    if isinstance(table, t.FixedPoint) and not on_trajectory(table):
        only = lone_atom(self_defined(table, values))
        if only is not None and only.head.kind == "defined" and not only.head.params:
            yield Monomial((Atom(only.head, ()),))
    elif isinstance(table, t.Function) and (inner := demands(table.body, values)):
        given = {
            named(p): _argument(arg, values) for p, arg in zip(table.params, args, strict=True)
        }
        known: dict[Index, Arg] = {p: arg for p, arg in given.items() if arg is not None}
        for each in inner:
            if all(p in known for p in given if p in occurrences(each)):
                yield join(EMPTY, each, known)


def _nonzero(term: t.Term, values: Values) -> Iterator[Monomial]:
    if on_trajectory(term):
        return
    match inverse(translate(term, values)):
        case ():
            yield EMPTY
        case (((atoms, guards, ()), _),):
            yield from (guarded(EMPTY, guard.negation()) for guard in guards)
            for head, args in atoms:
                if (whole := reciprocal_of(head)) is not None:
                    whole = whole.renamed(dict(zip(head.params, args, strict=True)))
                    yield guarded(EMPTY, whole, whole.scaled(-1))
                elif head.kind == "inverse":
                    yield Monomial((Atom(nonzero_head(head), args),))
