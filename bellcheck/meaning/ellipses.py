"""Dots in a sum or product, expanded only where the written terms fix one pattern."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import fields, replace
from typing import Any

from bellcheck.language import build
from bellcheck.language.terms import (
    INTEGER,
    ONE,
    ZERO,
    Add,
    Apply,
    At,
    Condition,
    Fold,
    If,
    Multiply,
    Node,
    Number,
    Power,
    Reduce,
    Symbol,
    Term,
    Var,
    add,
    as_term,
    multiply,
)
from bellcheck.language.traversal import free_symbols, free_vars, fresh, substitute, walk
from bellcheck.latex import syntax
from bellcheck.latex.syntax import Name
from bellcheck.latex.trees import factors_of, joined, parts, unwrapped, with_parts
from bellcheck.meaning.problems import Misfit
from bellcheck.meaning.times import constant, draws, linear, tidy
from bellcheck.notation import letters

_LATEST_START = 3


class _NoPattern(Exception):
    pass


def unnested(node: syntax.Sum) -> syntax.Sum:
    """a + γ (b + γ (c + …)) with its brackets multiplied out, so that the pattern shows."""
    *weights, last = factors_of(node.terms[-1])
    if weights and isinstance(last, syntax.Dots):
        return replace(node, terms=(*node.terms[:-1], last))
    inner = unwrapped(last)
    if not isinstance(inner, syntax.Sum) or node.signs[-1] != "+":
        return node
    if len(weights) != 1 or not letters.CONSTANTS.has(weights[0]):
        return node
    flat = unnested(inner)
    if not isinstance(flat.terms[-1], syntax.Dots) or (flat is inner and len(inner.terms) > 2):
        return node
    weighted = (syntax.Product((*weights, *factors_of(term))) for term in flat.terms[:-1])
    terms = (*node.terms[:-1], *weighted, flat.terms[-1])
    return syntax.Sum(terms, node.signs[:-1] + flat.signs, span=node.span)


def check_sign(node: syntax.Sum) -> None:
    """a + b − … goes on as no run of added terms does."""
    for at, term in enumerate(node.terms[2:], 2):  # 1 − … − x shows no sign but that.
        if (
            isinstance(term, syntax.Dots)
            and node.signs[at] == "-"
            and "-" not in node.signs[at - 2 : at]
        ):
            raise Misfit("the sign before these dots is not that of the terms", node)


def following(before: syntax.Node, last: syntax.Node, steps: Name) -> syntax.Node | None:
    """The term some steps after the last, going by the numerals and powers as they are written."""

    def later(number: str) -> syntax.Node:
        return syntax.Sum((steps, syntax.Numeral(number)), ("+", "+"))

    def general(one: syntax.Node, other: syntax.Node) -> syntax.Node:
        match one, other:
            case _ if one == other:
                return other
            case syntax.Numeral(old), syntax.Numeral(new) if old.isdigit() and new == str(
                int(old) + 1
            ):
                return later(new)
            case _, Name(sup=(*kept, syntax.Numeral("2"))) | syntax.Bracket(
                sup=(*kept, syntax.Numeral("2"))
            ) if one == replace(other, sup=tuple(kept)):
                return replace(other, sup=(*kept, later("2")))
        if len(parts(one)) != len(parts(other)) or with_parts(one, parts(other)) != other:
            raise _NoPattern
        return with_parts(other, map(general, parts(one), parts(other)))

    extra = len(factors_of(last)) - len(factors_of(before))
    if extra > 0 and factors_of(last)[extra:] == factors_of(before):  # r + γ P r + …
        step = syntax.Bracket("(", (joined(factors_of(last)[:extra]),), sup=(steps,))
        return syntax.Product((step, syntax.Bracket("[", (last,), silent=True)))
    with suppress(_NoPattern):
        return None if before == last else general(before, last)
    return None


def expand(
    how: Fold,
    before: Sequence[Term],
    after: Sequence[Term],
    interior: dict[Condition, None],
    horizon: Callable[[], Term | None] = lambda: None,
) -> Term:
    """before ∘ … ∘ after, where ∘ is + or ×. `interior` learns how long the run must be."""
    gather = add if how == "sum" else multiply
    inside = (node for term in (*before, *after) for node in walk(term) if isinstance(node, Var))
    j = fresh(Var("j", INTEGER), *inside)
    try:
        if how == "sum" and after and (run := _of_numbers(before, after[0], j)) is not None:
            return add(run, *after[1:])
        if how == "sum" and not after and sum(not _is_zero(term) for term in before) > 1:
            before = [term for term in before if not _is_zero(term)]  # 0 + γ + 0 + γ³ + …
        if after:
            # With a tail of another kind, the run ends at the first term that fits the pattern.
            general, distance = _general(before[-1], after[0], j)
            _confirm(general, j, before[-2:-1], -1)
            run = build.series(j, 0, distance, general, how)
            interior[distance >= len(before[-2:])] = None
            return (
                gather(*before[:-1], run, *after[1:])
                if len(before) == 1
                else _from_first(general, j, distance, before, after, how)
            )
        general, distance = _general(before[-2], before[-1], j)
        stride = constant(distance)
        if stride is None or stride < 1 or how != "sum":
            raise _NoPattern
        if stride > 1:  # γ + γ³ + γ⁵ + …, where a third term bears the stride out.
            general = _tidied(substitute(general, {j: stride * j}))
            first = substitute(general, {j: as_term(-1)})
            if _clocks(general) if len(before) < 3 else not _same(first, before[-3]):
                raise _NoPattern
        return _from_first(general, j, _end(horizon(), general, j), before[:-1], after, how)
    except _NoPattern:
        raise Misfit("the pattern around these dots is not understood") from None


def _is_zero(term: Term) -> bool:
    return term is ZERO or (isinstance(term, Multiply) and any(map(_is_zero, term.factors)))


def _of_numbers(before: Sequence[Term], last: Term, j: Var) -> Term | None:
    """0 + 0 + … + x, or 5 + 2.5 + … + 10 · 0.5ⁿ."""
    if len(before) > 1 and all(map(_is_zero, before)):
        return last
    match last.factors if isinstance(last, Multiply) else (ONE, last):
        case (Number(scale), Power(Number(rate) as base, end)) if end.sort is INTEGER:
            for first in range(_LATEST_START):
                powers = (scale * rate ** (first + at) for at in range(len(before)))
                if len(before) > 1 and list(before) == [*map(as_term, powers)]:
                    return build.series(j, first, end, scale * base**j)
    return None


def _from_first(
    general: Term,
    j: Var,
    last: Term | None,
    before: Sequence[Term],
    after: Sequence[Term],
    how: Fold,
) -> Term:
    """The run, started at the earliest written term that fits. before[-1] is term number 0."""
    count = 1
    while count < len(before) and _same(
        substitute(general, {j: as_term(-count)}), before[-count - 1]
    ):
        count += 1
    shifted = _tidied(substitute(general, {j: j - (count - 1)}))
    run = build.series(j, 0, None if last is None else tidy(last + count - 1), shifted, how)
    return (add if how == "sum" else multiply)(*before[:-count], run, *after[1:])


def _confirm(general: Term, j: Var, earlier: Sequence[Term], position: int) -> None:
    """A written neighbour that depends on the same things must follow the pattern too."""
    for term in earlier:
        alike = set(free_symbols(term)) >= {s for s in free_symbols(general) if s.takes}
        if alike and not _same(substitute(general, {j: as_term(position)}), term):
            raise _NoPattern


def _end(last: Term | None, general: Term, j: Var) -> Term | None:
    """Open-ended dots run to the horizon, if there is one and the terms move along time."""
    clocks = [clock for clock in _clocks(general) if linear(clock).get(j) == 1]
    if last is None or not clocks:
        return None
    return tidy(last - substitute(clocks[0], {j: ZERO}))


def _clocks(term: Term) -> list[Term]:
    from_path = [drawn.time for drawn, _ in draws(term, {})]
    if from_path:
        return from_path
    return [node.time for node in walk(term) if isinstance(node, At)]


def _same(one: Term, other: Term) -> bool:
    try:
        gaps: list[Term] = []
        _merge(one, other, Var("?", INTEGER), gaps)
    except _NoPattern:
        return False
    return not gaps


def _tidied(term: Term) -> Term:
    found: Term = _merge(term, term, Var("?", INTEGER), [], force=True)
    return found


def _general(first: Term, second: Term, j: Var) -> tuple[Term, Term]:
    """A term in j that is `first` at 0 and `second` at the distance returned."""
    gaps: list[Term] = []
    general = _merge(first, second, j, gaps)
    if not gaps:
        raise _NoPattern
    return general, gaps[0]


def _is_rate(term: Term) -> bool:
    match term:
        case Multiply(parts):
            return all(map(_is_rate, parts))
        case Add((Multiply((Number(), rate)), Number())):  # 1 − α
            return _is_rate(rate)
    return isinstance(term, Apply) and isinstance(term.table, Symbol) and not term.args


def _powers(term: Term) -> tuple[dict[Term, Term], list[Term]]:
    """The exponent of each constant such as γ in a product, and the other factors."""
    exponents: dict[Term, Term] = {}
    rest = []
    for factor in term.factors if isinstance(term, Multiply) else (term,):
        base, exponent = (
            (factor.base, factor.exponent) if isinstance(factor, Power) else (factor, 1)
        )
        if _is_rate(base) and as_term(exponent).sort is INTEGER:
            for each in base.factors if isinstance(base, Multiply) else (base,):
                exponents[each] = exponents.get(each, ZERO) + exponent
        elif factor is not as_term(1):
            rest.append(factor)
    return exponents, rest


def _merge(one: Any, other: Any, j: Var, gaps: list[Term], *, force: bool = False) -> Any:
    """What both have in common, with each integer that differs moving with j."""
    if isinstance(one, tuple) and isinstance(other, tuple) and len(one) == len(other):
        return tuple(_merge(*pair, j, gaps, force=force) for pair in zip(one, other, strict=True))
    if not isinstance(one, Node) or not isinstance(other, Node):
        if one != other:
            raise _NoPattern
        return one
    if one is other and not (force and j is not None and free_vars(one)):
        return one
    if isinstance(one, Term) and isinstance(other, Term):
        if one.sort is INTEGER and other.sort is INTEGER and not isinstance(one, If):
            return _moving(one, other, j, gaps)
        (ours, own), (theirs, rest) = _powers(one), _powers(other)
        if ours or theirs:
            rates = [
                base ** _moving(ours.get(base, ZERO), theirs.get(base, ZERO), j, gaps)
                for base in {**ours, **theirs}
            ]
            return multiply(*rates, *_merge(tuple(own), tuple(rest), j, gaps, force=force))
    if (
        isinstance(one, Term)
        and isinstance(other, Add)
        and (grown := _growing(one, other, j, gaps))
    ):
        return grown
    if type(one) is not type(other) or isinstance(one, Var | Symbol | Number):
        if one is other:
            return one
        raise _NoPattern
    if isinstance(one, Reduce) and isinstance(other, Reduce) and one.var.over is other.var.over:
        other = Reduce(other.fold, one.var, substitute(other.body, {other.var: one.var}))
    pairs = ((getattr(one, f.name), getattr(other, f.name)) for f in fields(one))
    return type(one)(*(_merge(*pair, j, gaps, force=force) for pair in pairs))


def _growing(one: Term, other: Add, j: Var, gaps: list[Term]) -> Term | None:
    """x_0 + x_1 and then x_0 + x_1 + x_2 gain a term at each step."""
    kept = one.terms if isinstance(one, Add) else (one,)
    added = [term for term in other.terms if term not in kept]
    if len(added) != 1 or len(other.terms) != len(kept) + 1 or gaps[:1] not in ([], [ONE]):
        return None
    i = fresh(Var("i", INTEGER), other, j)
    for last in kept:
        with suppress(_NoPattern):
            general, distance = _general(last, added[0], i)
            if distance is ONE:
                gaps[:] = [ONE]
                return one + build.series(i, 1, j, general)
    return None


def _moving(one: Term, other: Term, j: Var, gaps: list[Term]) -> Term:
    gap = tidy(other - one)
    if gap is ZERO:
        return tidy(one)
    if not gaps:
        forward = next(iter(linear(gap).values())) > 0 or len(linear(gap)) > 1
        gaps.append(gap if forward else tidy(-gap))
    if gap is gaps[0] or tidy(-gap) is gaps[0]:
        return tidy(one + j if gap is gaps[0] else one - j)
    raise _NoPattern
