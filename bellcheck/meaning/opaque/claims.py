"""The claims that a step makes with its symbols uninterpreted, the most general first."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain

from bellcheck.glossary import Glossary, Result
from bellcheck.language import build
from bellcheck.language.claims import Claim
from bellcheck.language.terms import (
    INTEGER,
    ONE,
    ZERO,
    Add,
    Apply,
    ClaimError,
    Compare,
    Condition,
    Multiply,
    Or,
    Power,
    Symbol,
    Term,
    Var,
    add,
    multiply,
)
from bellcheck.language.traversal import free, free_vars
from bellcheck.language.traversal import walk as walk_terms
from bellcheck.latex.syntax import Dots, Node, Unparsed
from bellcheck.latex.trees import has_norm, is_operator, names_in, operators_in, walk
from bellcheck.meaning import tensors
from bellcheck.meaning.abbreviations import is_a_law, with_arguments
from bellcheck.meaning.conditions import SIGNS
from bellcheck.meaning.opaque import (
    draws,
    events,
    functions,
    gibbs,
    random_variables,
    standard,
    terms,
    usual,
    vectors,
)
from bellcheck.meaning.opaque.binders import ENDLESS
from bellcheck.meaning.opaque.restating import Restated, restated
from bellcheck.meaning.opaque.step import Place, Step
from bellcheck.meaning.opaque.usage import has_plain_numbers, is_a_part, limits, usage
from bellcheck.meaning.problems import Unreadable
from bellcheck.meaning.reading import Restart
from bellcheck.notation import Property, letters

_MOST_PASSES = 32


@dataclass(frozen=True)
class Opaque:
    """`provisos` say in words what the claim takes for granted."""

    claim: Claim
    provisos: tuple[str, ...] = ()


def opaque_claims(
    glossary: Glossary, left: Node, sign: str, right: Node, given: Result | None = None
) -> Iterator[Opaque]:
    step = restated(left, "=" if sign in (":=", "=:") else sign, right)
    for each in _claims_of(glossary, step, given):
        yield replace(each, provisos=(*each.provisos, *step.provisos))


def _claims_of(glossary: Glossary, step: Restated, given: Result | None) -> Iterator[Opaque]:
    sign, nodes = step.sign, (step.left, step.right, *step.given, *(given.sides if given else ()))
    if sign not in SIGNS or any(isinstance(node, Unparsed) for node in walk(*nodes)):
        return
    signs = [sign, *["="] * bool(step.given), *([] if given is None else [given.sign])]
    nodes = tuple(map(functions.with_the_number_pi, nodes))
    written = standard.written_out(glossary, nodes)
    variants = [nodes, written, standard.written_out(glossary, standard.with_listed_laws(nodes))]
    with suppress(Unreadable):
        variants.append(draws.with_named_laws(glossary, written))
    provisos: dict[tuple[Node, ...], tuple[str, ...]] = dict.fromkeys(variants, ())
    provisos.setdefault(standard.with_one_law(written), ("one law under all its means",))
    provisos.setdefault(standard.with_one_variable(written), ("functions of one variable",))
    provisos.setdefault(draws.with_independence(glossary, written), ("independent variables",))
    provisos.setdefault(usual.with_softmax(glossary, written), ("a softmax",))
    provisos.setdefault(usual.with_counted_sums(written), ("sums over all that it counts",))
    provisos.setdefault(usual.with_stochastic_rows(written), ("rows that sum to 1",))
    provisos.setdefault(gibbs.with_best_laws(glossary, written), (gibbs.PROVISO,))
    for drawn in (usual.with_chosen_actions(written), usual.with_drawn_actions(written)):
        provisos.setdefault(drawn, ("actions that the policy draws",))
    if glossary.raised(Property.SYMMETRIC):
        kind = "symmetric" if sign == "=" else "positive semidefinite"
        forms = vectors.with_symmetry(written, definite=sign != "=")
        provisos.setdefault(forms, (f"{kind} quadratic forms",))
    for sides, said in provisos.items():
        for each in _of_sides(glossary, sides, tuple(signs)):
            yield replace(each, provisos=(*each.provisos, *said))
    with suppress(Unreadable):
        yield from () if given else _of_samples(glossary, written, sign)


def _of_sides(
    glossary: Glossary, sides: tuple[Node, ...], signs: tuple[str, ...]
) -> Iterator[Opaque]:
    """Many ways to write out definitions and results lead to the same sides."""
    if kept := _kept(glossary, sides, signs):
        yield from kept[0]
        return
    found: list[Opaque] = []
    moves = vectors.moves_matrices(*sides[:2])
    for step in _steps(glossary, with_arguments(sides, is_a_law), signs[0]):
        if (step.linear or not moves) and (relations := _relations(step, signs)) is not None:
            found += (claims := list(_claims(step, *relations)))
            yield from claims
    kept.append(found)


@lru_cache(maxsize=256)
def _kept(*key: Hashable) -> list[list[Opaque]]:
    """A place for the claims, once all have been read."""
    return []


def _of_samples(glossary: Glossary, nodes: Sequence[Node], sign: str) -> Iterator[Opaque]:
    """One claim for a few sample sizes, by cases."""
    size, cases = Var("n", INTEGER), []
    for sides in draws.at_sample_sizes(glossary, nodes):
        relations = _relations(next(_steps(glossary, sides, sign)), [sign])
        if relations is None:
            return
        cases.append(relations[0])
    if cases:
        left, right = cases[0].left, cases[0].right
        for count, case in zip(draws.SAMPLE_SIZES[1:], cases[1:], strict=True):
            left = build.choose(size >= count, case.left, left)
            right = build.choose(size >= count, case.right, right)
        fewest, most = min(draws.SAMPLE_SIZES), max(draws.SAMPLE_SIZES)
        only = f"{fewest} to {most} independent samples"
        yield Opaque(
            Claim(Compare(cases[0].sign, left, right), [size >= fewest, size <= most], only=only)
        )


def _steps(glossary: Glossary, nodes: tuple[Node, ...], sign: str) -> Iterator[Step]:
    def step() -> Step:
        return Step(glossary, nodes, used, terms.read)

    used = usage(glossary, nodes)
    yield step()
    joint = random_variables.variables(*nodes)
    if joint is not None and random_variables.conditioned(*nodes):
        # A law does not sum to 1 over a part of its values.
        if not any(is_a_part(used.sets.get(name.text)) for name in joint[0]):
            yield replace(step(), variables=joint[0], distinct=joint[1])
    if random_variables.conditioned(*nodes) and events.combines_events(nodes):
        yield replace(step(), events=True)
    ends = [end for n in walk(*nodes) if is_operator(n, "sum") for end in limits(n) or ()]
    unending = (isinstance(node, Dots) or is_operator(node, "lim") for node in walk(*nodes))
    if endless := any(map(letters.INFINITY.has, names_in(*ends))) or any(unending):
        yield replace(step(), endless=True)
    if linear := vectors.multiplies_matrices(used, nodes) or any(map(has_norm, nodes)):
        yield replace(step(), linear=True)
    if any(vectors.weight_of(node) is not None for node in walk(*nodes)):
        yield replace(step(), linear=True, weighted=True)
    if has_plain_numbers(nodes):
        yield replace(step(), numeric=True, endless=endless)
    orders = sign != "=" or any(operators_in(node, "max", "min") for node in nodes)
    if orders and any(map(letters.POSITIVE_CONSTANTS.has, names_in(*nodes))):
        yield replace(step(), positive_constants=True, numeric=True, linear=linear)


def _relations(step: Step, signs: Sequence[str]) -> list[Compare] | None:
    for _ in range(_MOST_PASSES):
        known = len(step.outdated), len(step.rates)
        step.depth = 0
        try:
            found = [_relation(step, sign, at) for at, sign in enumerate(signs)]
        except Restart:
            continue
        except (Unreadable, ClaimError, RecursionError):
            break
        if known == (len(step.outdated), len(step.rates)):
            return found
    return None


def _relation(step: Step, sign: str, number: int) -> Compare:
    at = Place(step)
    sides = vectors.alike(at, [at.read(node) for node in step.nodes[2 * number : 2 * number + 2]])
    return Compare(SIGNS[sign], *tensors.aligned(*sides)[1:])


def _claims(step: Step, statement: Compare, *given: Compare) -> Iterator[Opaque]:
    provisos = [f"{', '.join(f'${x}$' for x in sorted(step.rates))} in (0, 1)"] * bool(step.rates)
    provisos += step.provisos
    if step.vectors:
        listed = ", ".join(f"${each}$" for each in dict.fromkeys(step.vectors.values()))
        provisos.append(f"the vectors {listed}")
    conditions = [each for relation in given if (each := _hypothesis(step, relation)) is not None]
    if len(conditions) < len(given):
        return
    claim = Claim(statement, conditions)
    yield Opaque(claim, tuple(provisos))
    counters = [var for var in free_vars(statement) if var.over is INTEGER]
    inside = [c for c in step.nonempty if free_vars(c) and set(free_vars(c)) <= set(counters)]
    if inside:
        claim = replace(claim, given=(*claim.given, *inside))
        yield Opaque(claim, (*provisos, "sums that are not empty"))


def _hypothesis(step: Step, relation: Compare) -> Condition | None:
    """An earlier relation holds at every index. An equation is solved for one of its symbols.

    One that cannot be may hold only in a degenerate case, where much that is false holds too.
    """
    if ENDLESS in free_vars(relation):
        return None
    if relation.sign == "=":
        difference = relation.left - relation.right
        solutions = (
            Compare("=", node, -parts[1] / parts[0])
            for node in walk_terms(difference)
            if isinstance(node, Apply) and isinstance(node.table, Symbol)
            if node.table.name not in step.constants or node is relation.left
            if (parts := _linear_in(difference, node, node.table)) and ZERO not in parts
        )
        logarithms = (
            Compare("=", inner, build.exp(relation.right))
            for inner in getattr(relation.left, "args", ())
            if isinstance(inner, Apply) and relation.left is build.log(inner)
            if isinstance(inner.table, Symbol) and inner.table.domain == build.POSITIVE
            if inner.table not in free(relation.right)
        )
        recursive = isinstance(relation.left, Apply) and INTEGER in relation.left.table.sorts
        solved = relation if recursive else next(chain(solutions, logarithms), None)
        if solved is None:
            return None
        relation = solved
    # x* is one point, and not any. So is the n of γⁿ ≤ ε, which numbers nothing.
    tables = (node for node in walk_terms(relation) if isinstance(node, Apply))
    indices = {var for node in tables for each in node.args for var in free_vars(each)}
    general = [var for var in free_vars(relation) if relation.sign == "=" or var in indices]
    over = tuple(var for var in general if "*" not in var.name)
    powers = (node for node in walk_terms(relation) if isinstance(node, Power))
    divisors = {var for node in powers for var in free_vars(node.base) if var.over is INTEGER}
    early = [var < 1 for var in over if var in divisors]
    return build.for_all(over, Or((*early, relation)) if early else relation)


def _linear_in(term: Term, unknown: Apply, table: Symbol) -> tuple[Term, Term] | None:
    """The a and b for which the term is a · unknown + b."""
    if unknown not in walk_terms(term):
        return ZERO, term
    if term is unknown:
        return (ONE, ZERO) if table.domain == build.ANY or not table.takes else None
    if isinstance(term, Add):
        parts = [each for part in term.terms if (each := _linear_in(part, unknown, table))]
        if len(parts) == len(term.terms):
            return add(*(a for a, _ in parts)), add(*(b for _, b in parts))
    if isinstance(term, Multiply):
        holders = [each for each in term.factors if unknown in walk_terms(each)]
        if len(holders) == 1 and (found := _linear_in(holders[0], unknown, table)):
            scale = multiply(*(each for each in term.factors if each is not holders[0]))
            return scale * found[0], ZERO if found[1] is ZERO else scale * found[1]
    return None
