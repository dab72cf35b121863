"""The best law for a mean score plus its entropy, by Gibbs's variational principle.

max_p Σ_a p(a) (s(a) − τ log p(a)) = τ log Σ_a exp(s(a) / τ), for τ > 0.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from bellcheck import notation
from bellcheck.glossary import Glossary
from bellcheck.latex.syntax import (
    Bracket,
    Mark,
    Name,
    Node,
    Numeral,
    Operator,
    Ratio,
    Relation,
    Sum,
)
from bellcheck.latex.trees import (
    bound_names,
    factors_of,
    is_operator,
    is_plain_bracket,
    joined,
    names_in,
    rewritten,
    unwrapped,
    walk,
)
from bellcheck.notation import Property, letters, written_as

PROVISO = "the best of all laws at a positive temperature, which Gibbs's principle gives"
Factors = tuple[Node, ...]
_NARROWER = frozenset({Property.DETERMINISTIC, Property.RESTRICTED, Property.STRUCTURED})
_LOG, _ONE = Operator("log"), Numeral("1")


class _Unlike(Exception):
    """The objective is not of that form."""


def with_best_laws(glossary: Glossary, sides: Sequence[Node]) -> tuple[Node, ...]:
    solved = tuple(map(_solved, sides))
    return solved if solved == tuple(sides) or _applies(glossary, sides) else tuple(sides)


def _applies(glossary: Glossary, sides: Sequence[Node]) -> bool:
    """Not where the text narrows the laws, or says that the temperature is not positive."""
    names = names_in(*sides)
    if glossary.raised_nearby(*_NARROWER) or any(glossary.properties(n) & _NARROWER for n in names):
        return False
    rates = set(filter(letters.TEMPERATURES.has, names))
    said = [(h.chain.members, h.chain.links[0].sign) for h in glossary.hypotheses]
    said += [(each.sides, "=") for held in glossary.values.values() for each in held]
    return not any(_is_not_positive(rate, *each) for rate in rates for each in said)


def _is_not_positive(rate: Name, members: Sequence[Node], sign: str) -> bool:
    if rate not in members[:2]:
        return False
    other = members[members[0] == rate]
    below = sign in ("<≤" if members[0] == rate else ">≥")
    return (isinstance(other, Sum) and other.signs[0] == "-") or (below and other == Numeral("0"))


def _solved(side: Node) -> Node:
    terms, signs = (side.terms, side.signs) if isinstance(side, Sum) else ((side,), ("+",))
    best, *body = factors_of(terms[0])
    if not is_operator(best, "max", "min") or signs[0] != "+" or not body or len(best.sub) != 1:
        return side
    spec, within = best.sub[0], None
    if isinstance(spec, Relation) and spec.signs == ("∈",):
        spec, within = spec.members
    law = factors_of(spec)[0]
    if not isinstance(law, Name) or (within and not letters.SIMPLEX.has(factors_of(within)[0])):
        return side
    try:
        return _value(Sum((joined(body), *terms[1:]), signs), law, 1 if best.kind == "max" else -1)
    except _Unlike:
        return side


def _has(node: Node, law: Name) -> bool:
    """Whether the law stands in it, whole or at an index. π_ref is another law than π."""
    return any(_is(name, law) for name in names_in(node))


def _is(name: Node, law: Name) -> bool:
    if not isinstance(name, Name):
        return False
    counted = len(name.sub) == 1 and written_as(name.sub[0], *notation.INTEGERS)
    return name == law or (counted and replace(name, sub=()) == law)


def _monomials(node: Node, law: Name) -> Iterator[tuple[int, Factors]]:
    """With each bracket that has the law multiplied out, and each mean under it as a sum."""
    if isinstance(node, Sum):
        for sign, term in zip(node.signs, node.terms, strict=True):
            yield from ((-s if sign == "-" else s, run) for s, run in _monomials(term, law))
        return
    run = tuple(each for each in factors_of(node) if each != Mark("·"))
    *before, last = run
    match before[-1:]:
        case [Operator("E", (Relation((Name() as drawn, source), ("∼",)),))]:
            at = rewritten(source, lambda n: drawn if letters.is_placeholder(n) else None)
            weight = (at, Bracket("(", (drawn,))) if isinstance(at, Name) else factors_of(at)
            before[-1:] = [Operator("sum", (drawn,)), *weight, Mark("·")]
        case [Operator("log")]:
            yield 1, run
            return
        case [Name() as name] if _is(name, law):
            yield 1, run
            return
    if isinstance(last, Bracket) and is_plain_bracket(last) and _has(last, law):
        for direction, inner in _monomials(last.items[0], law):
            yield direction, (*(each for each in before if each != Mark("·")), *inner)
    else:
        yield 1, (*(each for each in before if each != Mark("·")), last)


def _value(objective: Node, law: Name, direction: int) -> Node:
    scores: list[tuple[int, Factors]] = []
    totals, weights, rates = set(), set(), []
    for sign, run in _monomials(objective, law):
        sums = [each for each in run if is_operator(each, "sum")]
        at = next((at for at, each in enumerate(run) if _is(each, law)), None)
        if len(sums) != 1 or at is None or run.index(sums[0]) > at or run[at - 1] == _LOG:
            raise _Unlike
        end = at + 1 + (run[at] == law)
        weight, rest = joined(run[at:end]), [f for f in (*run[:at], *run[end:]) if f != sums[0]]
        totals.add(sums[0])
        weights.add(weight)
        if _has(joined(rest or [_ONE]), law):
            cut = rest.index(_LOG) if _LOG in rest else len(rest) - 1
            inside = unwrapped(joined(rest[cut + 1 :] or [_ONE]))
            above, below = (
                (inside.above, inside.below) if isinstance(inside, Ratio) else (inside, _ONE)
            )
            if above != weight or _has(below, law) or sign == direction:
                raise _Unlike
            rates.append(rest[:cut])
            sign, rest = -sign, [*rest[:cut], _LOG, Bracket("(", (below,))] * (below != _ONE)
        scores += [(sign * direction, tuple(rest))] * bool(rest)
    if not (len(totals) == len(weights) == len(rates) == 1 and scores):
        raise _Unlike
    total, rate = totals.pop(), joined(rates[0] or [_ONE])
    indices = set(bound_names(total))
    if not (_is_a_temperature(rate) and indices and indices <= set(names_in(*weights))):
        raise _Unlike
    score = Sum(tuple(joined(run) for _, run in scores), tuple("+-"[s < 0] for s, _ in scores))
    tilted = Bracket("(", (joined([total, Operator("exp"), Bracket("(", (Ratio(score, rate),))]),))
    return Sum((joined([rate, _LOG, tilted]),), ("+-"[direction < 0],))


def _is_a_temperature(rate: Node) -> bool:
    """Whether it is positive, and the same for every index."""
    plain = not any(isinstance(each, Sum | Operator) for each in walk(rate))
    return plain and all(letters.TEMPERATURES.has(n) and not n.sub for n in names_in(rate))
