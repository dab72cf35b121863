"""Slips in a product: a discount, a weight, a constant or a power that was lost or gained."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise, zip_longest

from bellcheck import notation
from bellcheck.audit.sites import (
    Change,
    Site,
    operands_in,
    outside_scripts,
    summands_in,
)
from bellcheck.audit.slips.names import is_counter, shifted
from bellcheck.latex.syntax import (
    Bracket,
    Name,
    Node,
    Numeral,
    Operator,
    Product,
    Ratio,
    Relation,
    Sum,
)
from bellcheck.latex.trees import (
    bound_names,
    factors_of,
    is_operator,
    names_in,
    operators_in,
    scripts_of,
    slots_of,
    spelled,
    uses_in,
    walk,
)
from bellcheck.meaning.indices import INTEGER_LETTERS
from bellcheck.meaning.opaque.random_variables import conditioned
from bellcheck.notation import Concept, letters, mainly

_MOST_FACTORS = 3
_MOST_NUMBERS = 6


def discounts(site: Site) -> Iterator[Change]:
    gamma = site.gamma
    for node in walk(site.member):
        for factor in node.factors if isinstance(node, Product) else ():
            if isinstance(factor, Name) and site.is_discount(factor):
                yield site.swap(factor, "")
                yield site.swap(factor, gamma if factor.sup else f"{gamma}^2")
        if isinstance(node, Ratio) and site.is_discount(node.above):
            yield site.swap(node.above, "1")
        elif isinstance(node, Ratio) and any(map(site.is_discount, names_in(node.below))):
            yield (
                site.swap(node.above, gamma)
                if node.above == Numeral("1")
                else site.prefix(node.above, gamma)
            )
        for before, name in pairwise(factors_of(node)):
            weighted = isinstance(before, Bracket) and mainly(name, *notation.TABLES)
            if weighted and not any(map(site.is_discount, factors_of(node))):
                yield site.prefix(name, gamma)
    for term in summands_in(site):
        if not site.is_discount(factors_of(term)[0]):
            yield site.prefix(term, gamma)
    for operator, first in operands_in(site, "sum"):
        match operator.sub:
            case (Relation((Name() as index, low), _),) if index.text in INTEGER_LETTERS:
                power = spelled(index) + (f"-{spelled(low)}" if low != Numeral("0") else "")
                edit = site.swap if site.is_discount(first) else site.prefix
                for each in dict.fromkeys((power, spelled(index))):
                    yield edit(first, f"{gamma}^{{{each}}}")


def lost_factors(site: Site) -> Iterator[Change]:
    """A factor or a log that the other side has and this one lost, or a log too many."""
    own = {text for node in walk(site.member) for text, _ in _called(site, node)}
    lost = {
        text: None
        for node in walk(*site.vocabulary[:1])
        for text, _ in _called(site, node)
        if text not in own
    }
    for node in walk(site.member):
        yield from (site.swap(f, "") for f in factors_of(node)[:-1] if is_operator(f, "log"))
    places = [operand for _, operand in operands_in(site, "sum int")]
    places += [
        item
        for _, each in operands_in(site, "E")
        if isinstance(each, Bracket)
        for item in each.items
    ]
    shared = any(
        text in own for node in walk(*site.vocabulary[:1]) for text, _ in _called(site, node)
    )
    for text in list(lost)[: _MOST_FACTORS * shared]:
        for at in (places[::-1] or [site.member])[:_MOST_FACTORS]:
            if not isinstance(at, Operator) or at.kind not in ("sum", "int"):
                yield site.prefix(at, text)


def _called(site: Site, node: Node) -> Iterator[tuple[str, Node]]:
    """Each factor of a product that is a function with its arguments, or a constant."""
    factors = node.factors if isinstance(node, Product) else ()
    for name, call in zip_longest(factors, factors[1:]):
        if isinstance(name, Name) and isinstance(call, Bracket) and not letters.CONSTANTS.has(name):
            if all(isinstance(slot, Name) for slot in slots_of(call)):
                yield spelled(name) + spelled(call), name
        elif isinstance(name, Name) and letters.CONSTANTS.has(name) and not site.is_discount(name):
            yield spelled(name), name


def scales(site: Site) -> Iterator[Change]:
    rest = f"1-{site.gamma}"
    for node in walk(site.member):
        if isinstance(node, Ratio) and spelled(node.below).strip("()") == rest:
            if isinstance(node.above, Name):
                yield site.swap(node.above, "1", is_typo=False)
            yield site.swap(node.below, f"({rest})^2", is_typo=False)
        for factor in node.factors if isinstance(node, Product) else ():
            if isinstance(factor, Bracket | Ratio) and spelled(factor).strip("()1 ") == rest.strip(
                "1"
            ):
                yield site.swap(factor, "", is_typo=False)
            elif site.is_discount(factor):
                yield site.swap(factor, f"({rest})", is_typo=False)
    for term in summands_in(site):
        yield site.prefix(term, f"({rest})", is_typo=False)
        yield site.prefix(term, rf"\frac{{1}}{{{rest}}}", is_typo=False)
    for decay in {spelled(n) for n in names_in(site.member) if mainly(n, Concept.TRACE_DECAY)}:
        yield site.prefix(site.member, f"(1-{decay})", is_typo=False)
    yield site.prefix(site.member, "2", is_typo=False)


def _is_small(name: Name) -> bool:
    return mainly(name, Concept.STEP_SIZE, Concept.TOLERANCE, Concept.TRACE_DECAY)


def constants(site: Site) -> Iterator[Change]:
    for node in outside_scripts(site):
        if isinstance(node, Numeral):
            larger = int(float(node.text[:12])) + 1
            yield site.swap(node, str(larger), is_typo=False)
    greek = dict.fromkeys(spelled(n) for n in names_in(*site.vocabulary) if _is_small(n))
    for name in names_in(site.member):
        if _is_small(name) and not name.sub:
            yield from (site.swap(name, g, is_typo=False) for g in greek if g != spelled(name))
    for term in summands_in(site):
        yield from (site.prefix(term, g, is_typo=False) for g in greek if "_" not in g)


def policy_weights(site: Site) -> Iterator[Change]:
    """The policy's weight on a summed action, or an operator on a vector."""
    operators = dict.fromkeys(
        spelled(n)
        for n in names_in(*site.vocabulary[:1])
        if mainly(n, Concept.OPERATOR) and not n.sup
    )
    for node in walk(site.member):
        for name, call in pairwise(factors_of(node)):
            if (
                mainly(name, Concept.ACTION_VALUE)
                and isinstance(call, Bracket)
                and len(call.items) == 2
            ):
                state, action = map(site.source, call.items)
                yield site.prefix(name, rf"\pi({action} \mid {state})", is_typo=False)
    for term in summands_in(site):
        if mainly(term, Concept.VALUE):
            yield from (site.prefix(term, each, is_typo=False) for each in operators)


def coefficients(site: Site) -> Iterator[Change]:
    """A 2, a square or a constant that was lost or gained."""
    nodes = outside_scripts(site)
    names = names_in(*site.vocabulary)
    weights = dict.fromkeys(
        spelled(n) for n in names if letters.TEMPERATURES.has(n) and not scripts_of(n)
    )
    terms = [*summands_in(site), *(node.below for node in nodes if isinstance(node, Ratio))]
    own = set(map(spelled, names_in(site.member)))
    for term in terms:
        yield site.prefix(term, "2", is_typo=False)
        yield from (site.prefix(term, each, is_typo=each not in own) for each in weights)
    for node in nodes:
        first, *rest = factors_of(node)
        if rest and (first == Numeral("2") or letters.TEMPERATURES.has(first)):
            yield site.swap(first, "", is_typo=False)
        if isinstance(node, Name | Bracket) and node.sup == (Numeral("2"),):
            yield site.swap(node.sup[0], "1", is_typo=False)
        if (
            rest
            and isinstance(first, Name)
            and not scripts_of(first)
            and is_operator(rest[0], "Var")
        ):
            yield site.swap(first, f"{site.source(first)}^2")
        if is_counter(node):
            shifts = (shifted(node, step) for step in (1, -1))
            yield from (site.swap(node, f"({new})", is_typo=False) for new in shifts)
        if isinstance(node, Ratio) and all(map(is_counter, names_in(node.below))):
            shifts = (shifted(node.below, step) for step in (1, -1))
            yield from (site.swap(node.below, f"{{{new}}}", is_typo=False) for new in shifts if new)
        if isinstance(node, Ratio) and isinstance(node.below, Name) and not node.below.sup:
            yield site.swap(node.below, f"{site.source(node.below)}^2", is_typo=False)
        elif isinstance(node, Ratio) and names_in(node.below):
            yield site.swap(node.below, f"{{({site.source(node.below)})^2}}", is_typo=False)


def powers(site: Site) -> Iterator[Change]:
    """A square or an inverse that a bracket has lost."""
    for node in outside_scripts(site):
        called = any(call is node for _, call in uses_in(site.member))
        if isinstance(node, Bracket) and not (scripts_of(node) or node.silent or called):
            inverts = any(mainly(name, Concept.IDENTITY) for name in names_in(node))
            squares = any(getattr(n, "sup", ()) == (Numeral("2"),) for n in walk(*site.vocabulary))
            for power in ["{-1}"] * inverts + ["2"] * squares:
                end = node.span[1]
                yield Change((((end, end), f"^{power}"),), f"the power ${power}$", inverts)


def _plain_numbers(*nodes: Node) -> list[Name]:
    """The names that are neither applied nor an argument, nor in a script."""
    uses = [(n, call) for n, call in uses_in(*nodes)]
    applied = [(n, call) for n, call in uses if call and Sum not in map(type, call.items)]
    inside = names_in(*(s for _, call in applied for s in slots_of(call)))
    inside += names_in(*(script for node in walk(*nodes) for script in scripts_of(node)))
    taken = {id(name) for name in (*inside, *(name for name, _ in applied))}
    return [name for name, _ in uses if id(name) not in taken]


def numbers(site: Site) -> Iterator[Change]:
    """One number of the step for another."""
    known = dict.fromkeys(map(spelled, _plain_numbers(site.member, *site.vocabulary[:1])))
    sides = site.member, *site.vocabulary[:1]
    plain = not conditioned(*sides) and not any(operators_in(side, "lim") for side in sides)
    for name in _plain_numbers(site.member) if plain and 2 < len(known) <= _MOST_NUMBERS else ():
        others = (each for each in known if each != spelled(name))
        yield from (site.swap(name, each, is_typo=False) for each in others)


def summed_values(site: Site) -> Iterator[Change]:
    """The r of Σ_r r p(r), lost or gained."""
    for total, first in operands_in(site, "sum"):
        for value in (name for name in bound_names(total) if mainly(name, Concept.REWARD)):
            own = [name for name in _plain_numbers(site.member) if name == value]
            yield site.swap(own[0], "") if own else site.prefix(first, spelled(value))
