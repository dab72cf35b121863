"""A syntax tree -> a value. This file settles structure: calls, factors, and operators' reach."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial, reduce

from bellcheck import codes
from bellcheck.glossary.survey import horizon_letter
from bellcheck.language import build
from bellcheck.language.terms import ACTION, INTEGER, ONE, PARAMETER, STATE, Term, as_term, multiply
from bellcheck.latex.syntax import (
    Bracket,
    Cases,
    Conditioned,
    Dots,
    Evaluated,
    Mark,
    Name,
    Node,
    Numeral,
    Operator,
    Product,
    Raised,
    Ratio,
    Relation,
    Root,
    Sum,
    Unparsed,
)
from bellcheck.latex.trees import (
    factors_of,
    is_operator,
    is_word,
    joined,
    names_in,
    rewritten,
    unbraced,
    walk,
)
from bellcheck.meaning import (
    atoms,
    ellipses,
    folds,
    gradients,
    implied,
    indices,
    reach,
    setting,
    tensors,
    trajectories,
)
from bellcheck.meaning.conditions import condition
from bellcheck.meaning.problems import Misfit, OutOfScope, Unreadable
from bellcheck.meaning.scope import Scope
from bellcheck.meaning.tensors import Tensor, Value, combine, entrywise, number
from bellcheck.notation import Concept, letters, mainly

WRITTEN_TERMS = "the terms that are written out"
_LONGEST_NUMERAL = 40


def interpret(node: Node, scope: Scope) -> Value:
    match node:
        case Numeral(text):
            if len(text) > _LONGEST_NUMERAL:
                raise Unreadable("a numeral is past the limit of 40 digits", node, codes.PAST_LIMIT)
            return as_term(Fraction(text))
        case Sum():
            return _sum(
                scope, reach.regrouped(ellipses.unnested(node), partial(reach.belongs, scope))
            )
        case Ratio(above, below):
            return combine(scope.read(above), scope.read(below), lambda x, y: x / y)
        case Root(body, None):
            return entrywise(scope.read(body), build.sqrt)
        case Raised(base, exponent):
            return atoms.raised(scope, scope.read(base), exponent)
        case Evaluated(body, point):
            if (mixed := gradients.over_mixtures(scope, [node])) != [node]:
                return _product(scope, mixed)
            gradients.evaluate_at(scope, point)
            return scope.read(body)
        case Cases(rows):
            return _cases(scope, rows)
        case Conditioned(body, given) if all(_is_sampling(each) for each in given):
            raise Unreadable("a random variable with its own sampling rules is not read", body)
        case Unparsed(reason, past_limit):
            raise Unreadable(reason, node, codes.PAST_LIMIT if past_limit else codes.NOT_PARSED)
        case Name() | Product() | Bracket() | Operator():
            return _product(scope, factors_of(node))
    raise OutOfScope(f"this {type(node).__name__.lower()} is no number or vector", node)


def _is_sampling(node: Node) -> bool:
    return isinstance(node, Relation)


def _sum(scope: Scope, node: Sum) -> Value:
    if "±" in node.signs:
        raise OutOfScope("± states no single relation", node)
    ellipses.check_sign(node)
    parts: list[Value | None] = [
        None if isinstance(term, Dots) else scope.read(term) for term in node.terms
    ]
    signed = [
        part if part is None or sign == "+" else tensors.times(as_term(-1), part)
        for sign, part in zip(node.signs, parts, strict=True)
    ]
    written = [part for part in signed if part is not None]
    if len(written) == len(signed) or (len(written) == 1 and signed[-1] is None):
        if len(written) < len(signed):
            scope.reading.only[scope.reading.member] = WRITTEN_TERMS
        total = written[0]
        for part in written[1:]:
            total = tensors.plus(total, part)
        return total
    gap = signed.index(None)
    if len(written) != len(signed) - 1 or gap == 0:
        raise Unreadable("the pattern around these dots is not understood", node)
    if gap == len(written) and not all(isinstance(part, Term) for part in written):
        return _as_written(scope, node, written)
    terms = [number(part) for part in written]
    try:
        return ellipses.expand(
            "sum",
            terms[:gap],
            terms[gap:],
            scope.reading.interior,
            partial(setting.last_time, scope),
        )
    except Unreadable:
        if gap < len(terms) or (setting.is_finite(scope) and not _nests_expectations(node)):
            raise
        if not _nests_expectations(node):
            return _as_written(scope, node, written)
    scope.reading.only[scope.reading.member] = WRITTEN_TERMS
    return sum(terms[1:], terms[0])


def _as_written(scope: Scope, node: Sum, written: Sequence[Value]) -> Value:
    """r + γ P r + γ² P² r + …, where only the way in which its terms are written has a pattern."""
    *_, before, last, _ = (Dots(), *node.terms)
    term = ellipses.following(before, last, letters.TERM_NUMBER)
    if term is None or "-" in node.signs:
        raise Misfit("the pattern around these dots is not understood", node)
    inner, var = indices.bind(scope, letters.TERM_NUMBER, INTEGER)
    rest = entrywise(inner.read(term), partial(build.series, var, 1, None))
    return reduce(tensors.plus, [*written, rest])


def _nests_expectations(node: Sum) -> bool:
    return all(
        isinstance(first := factors_of(term)[0], Dots)
        or (isinstance(first, Operator) and first.kind == "E")
        for term in node.terms
    )


def _cases(scope: Scope, rows: Sequence[tuple[Node, Node | None]]) -> Term:
    (body, when), *rest = rows
    if not rest:
        if when is not None and not is_word(when):
            # The last case stands for all that the others leave; its own test is still read.
            condition(scope, when)
        return scope.number(body)
    if when is None:
        raise Unreadable("a case without its condition is not read", body)
    return build.choose(condition(scope, when), scope.number(body), _cases(scope, rest))


def _product(scope: Scope, factors: Sequence[Node]) -> Value:
    factors = gradients.over_mixtures(scope, implied.with_mean_returns(unbraced(factors)))
    if any(isinstance(factor, Operator) and factor.kind == "int" for factor in factors):
        factors = folds.without_differentials(scope, factors)
    if any(isinstance(factor, Dots) for factor in factors):
        return _dotted_product(scope, factors)
    total, rest = atoms.atom(scope, factors)
    while rest:
        sign = rest[0].sign if isinstance(rest[0], Mark) else ""
        if sign not in ("", "·", "×", "/") or (sign and len(rest) == 1):
            raise OutOfScope(f"the sign {sign} is not read", rest[0])
        meets = isinstance(total, Tensor) and tensors.sorts_of(total.columns) == (PARAMETER,)
        inner = scope.but(meets_parameters=meets)
        value, rest = atoms.atom(inner, rest[1:] if sign else rest)
        if sign == "/":
            total = combine(total, value, lambda x, y: x / y)
        elif sign == "·" and all(isinstance(v, Tensor) and not v.is_matrix for v in (total, value)):
            total = tensors.inner(total, value)
        else:
            total = tensors.times(total, value)
    return total


def _each_factor(scope: Scope, factors: Sequence[Node]) -> list[Term]:
    found = []
    while factors:
        if isinstance(factors[0], Mark) and factors[0].sign in "·×":
            factors = factors[1:]
            continue
        value, factors = atoms.atom(scope, factors)
        found.append(number(value))
    return found


def _dotted_product(scope: Scope, factors: Sequence[Node]) -> Term:
    gap = next(at for at, factor in enumerate(factors) if isinstance(factor, Dots))
    before, after = factors[:gap], factors[gap + 1 :]
    if not before or not after or any(isinstance(factor, Dots) for factor in after):
        raise Unreadable("the pattern around these dots is not understood", factors[gap])
    letter = horizon_letter(*after)
    chances = (
        n
        for n in walk(*after)
        if mainly(n, Concept.TRANSITION, Concept.POLICY) or is_operator(n, "Pr")
    )
    if letter is None or not any(chances):
        first, last = (_each_factor(scope, each) for each in (before, after))
        return ellipses.expand("product", first, last, scope.reading.interior)
    return _factorisation(scope, _units(before), _units(after))


def _units(factors: Sequence[Node]) -> list[Node]:
    """Each factor, together with its call."""
    found: list[Node] = []
    for factor in (each for each in factors if each not in (Mark("·"), Mark("×"))):
        calls = isinstance(factor, Bracket) and found and isinstance(found[-1], Name | Operator)
        found += [joined((found.pop(), factor)) if calls else factor]
    return found


def _factorisation(scope: Scope, before: Sequence[Node], after: Sequence[Node]) -> Term:
    """p(s_1) π(a_1|s_1) … p(s_T|…): each conditional factor recurs between the first and last."""

    def variables(unit: Node) -> dict[Name, int]:
        timed = (
            n for n in names_in(unit) if n.sub and indices.sort_of(scope, n) in (STATE, ACTION)
        )
        return {name: trajectories.position(scope, name) for name in timed}

    def shifted(unit: Node, steps: int) -> Node:
        # A history starts where it starts, however long it grows.
        grows = Dots() in walk(unit)
        moved: dict[Node, Node] = {
            name: replace(name, sub=(Numeral(str(at // 2 + steps)),))
            for name, at in variables(unit).items()
            if names_in(*name.sub) or not grows
        }
        return rewritten(unit, moved.get)

    def recurs(unit: Node) -> bool:
        return bool(variables(unit)) and any(getattr(n, "given", ()) for n in walk(unit))

    runs = [[unit for unit in units if recurs(unit)] for units in (before, after)]
    if not all(runs):
        raise Unreadable("the pattern around these dots is not understood", joined(after))
    ends = {unit: max(variables(unit).values()) for unit in (*runs[0], *runs[1])}
    written = {ends[unit]: unit for unit in runs[0]}
    kinds = {ends[unit] % 2: unit for unit in (*runs[0], *runs[1])}
    found = [unit for unit in (*before, *after) if not recurs(unit)]
    for at in range(ends[runs[0][0]], ends[runs[1][-1]] + 1):
        if (unit := written.get(at) or kinds.get(at % 2)) is not None:
            found.append(shifted(unit, (at - ends[unit]) // 2))
    return multiply(ONE, *map(scope.number, dict.fromkeys(found)))
