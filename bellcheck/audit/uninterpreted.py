"""Judging a step without knowing what its symbols mean.

It is tried alone, then with the text's definitions, then with one of its earlier results.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import reduce
from itertools import chain
from typing import TypeVar

from bellcheck import notation
from bellcheck.audit import results, wording
from bellcheck.audit.checking import checked, is_sound
from bellcheck.audit.hollow import differentiates_nothing, zero_divisor
from bellcheck.audit.statement import Statement
from bellcheck.audit.trial import vanishes, with_sides
from bellcheck.findings import Finding, Verdict
from bellcheck.glossary import Definition, Glossary, Result, head_of
from bellcheck.glossary.heads import is_parameter
from bellcheck.language.terms import Compare
from bellcheck.latex.syntax import (
    Bracket,
    Name,
    Numeral,
    Operator,
    Product,
    Relation,
    Sum,
)
from bellcheck.latex.trees import (
    factors_of,
    names_in,
    stem,
)
from bellcheck.meaning.opaque import Opaque, opaque_claims, unfoldings
from bellcheck.meaning.opaque.draws import with_gaussian_policy
from bellcheck.notation import Concept, letters, mainly
from bellcheck.refuter import glance

T = TypeVar("T")
MEANING = "whatever its symbols mean"


@dataclass(frozen=True)
class Posed:
    opaque: Opaque
    definitions: tuple[Definition, ...] = ()
    results: tuple[Result, ...] = ()


def by_definitions(glossary: Glossary, pair: Statement, *, each: bool = True) -> Iterator[Posed]:
    """`each`: with every choice of definitions, and not only with none and with all."""
    found = unfoldings(glossary, where_they_differ(pair).members)
    for (left, right), used in found if each else _ends(list(found)):
        for opaque in opaque_claims(glossary, left, pair.links[0].sign, right):
            yield Posed(opaque, used)


def _ends(stages: list[T]) -> list[T]:
    return stages[:1] + stages[1:][-1:]


def _by_results(glossary: Glossary, pair: Statement) -> Iterator[Posed]:
    sign, (left, right) = pair.links[0].sign, pair.members
    usable = list(results.usable(glossary, pair))
    written = {own: result for result in usable if (own := as_definition(glossary, result))}
    groups = [[own] for own in written] + [list(written)[::-1]] * (len(written) > 1)
    for group in groups:
        for sides, used in unfoldings(
            reduce(Glossary.with_definition, group, glossary), pair.members
        ):
            cited = tuple(written[each] for each in used if each in group)
            others = tuple(each for each in used if each not in group)
            if len(cited) >= min(len(group), 2):
                for opaque in opaque_claims(glossary, sides[0], sign, sides[1]):
                    yield Posed(opaque, others, cited)
    for result in usable:
        if result.sign != "=" or head_of(result.sides[0]) is None or recurs(result):
            for opaque in opaque_claims(glossary, left, sign, right, result):
                yield Posed(opaque, (), (result,))


def as_definition(glossary: Glossary, result: Result) -> Definition | None:
    head, body = head_of(result.sides[0]), result.sides[1]
    if (
        head is None
        or result.sign != "="
        or any(d.body is body for d in glossary.defining(head.name))
    ):
        return None
    return Definition(head, body, result.origin)


def holding(posed: Iterable[Posed], pair: Statement) -> Posed | None:
    held = (each for each in posed if glance(each.opaque.claim) and not _is_hollow(each, pair))
    return next((each for each in held if is_sound(each.opaque.claim)), None)


def _is_hollow(posed: Posed, pair: Statement) -> bool:
    """Whether both sides vanish for want of a variable, or by an earlier result."""
    claim, relation = posed.opaque.claim, posed.opaque.claim.statement
    if differentiates_nothing(claim, *pair.members) or zero_divisor(*pair.members) is not None:
        return True
    if not isinstance(relation, Compare) or not posed.results:
        return False
    return all(map(names_in, pair.members)) and vanishes(claim)


def _says_a_value_is_constant(pair: Statement) -> bool:
    """A value may move with θ though it does not show it, as Q(s, a) does with a = μ_θ(s)."""
    match [factors_of(member) for member in pair.members]:
        case [(Operator("grad"), *operand), (Numeral("0"),)]:
            names = names_in(*operand)
            if not any(is_parameter(name) or mainly(name, Concept.POLICY) for name in names):
                return any(mainly(name, *notation.TABLES) and not name.accent for name in names)
    return False


def where_they_differ(pair: Statement) -> Statement:
    """Beside "for b ≠ a", both sides are 0 at b = a."""
    for side in pair.sides:
        match side:
            case Relation((Name(), Name()) as indices, ("≠",)) if set(indices) <= set(
                names_in(*pair.members)
            ):
                mask = Name(next(iter(letters.KRONECKER)), sub=indices)
                rest = Bracket("(", (Sum((Numeral("1"), mask), ("+", "-")),), silent=True)
                masked = (
                    Product((rest, Bracket("(", (m,), silent=True)), span=m.span)
                    for m in pair.members
                )
                return replace(pair, members=tuple(masked))
    return pair


def passed(glossary: Glossary, pair: Statement, *, cites: bool = True) -> Finding | None:
    """`cites`: it may rest on an earlier result."""
    glossary = with_sides(glossary, pair)
    if _says_a_value_is_constant(pair):
        return None
    held = holding(
        chain(by_definitions(glossary, pair), _by_results(glossary, pair) if cites else ()), pair
    )
    if held is None:
        return None
    found = wording.placed(pair, 0, checked(held.opaque.claim))
    message = (
        f"true {MEANING}" if found.verdict is Verdict.PROVED else f"{found.message}, {MEANING}"
    )
    gaussian = with_gaussian_policy(glossary, pair.members) != pair.members
    if provisos := (*held.opaque.provisos, *["a Gaussian policy"] * gaussian):
        message += f", for {' and '.join(provisos)}"
    message += "".join(map(wording.given, held.results))
    if held.definitions and not held.results:
        message += f", as defined at {', '.join(dict.fromkeys(d.where for d in held.definitions))}"
    reading = [
        "its symbols are arbitrary real functions, positive under a logarithm or a root, "
        "or as a temperature",
        "an entropy, KL divergence or covariance is the usual one",
        *(f"given the definition at {each.where}" for each in held.definitions),
    ]
    return replace(found, message=message, reading=tuple(reading))


def refuted(glossary: Glossary, pair: Statement) -> Finding | None:
    """The counterexample for arbitrary symbols, under the last of the provisos."""
    claims = [each.opaque.claim for each in by_definitions(glossary, pair, each=False)]
    failing = [claim for claim in claims if glance(claim) is False]
    found = checked(failing[-1]) if failing else None
    return found if found is not None and found.verdict is Verdict.REFUTED else None


def recurs(result: Result) -> bool:
    head = head_of(result.sides[0]) if result.sign == "=" else None
    return head is not None and stem(head.name) in results.stems(result.sides[1])
