"""The moves worth trying on a goal. Nothing here is trusted: the kernel checks each move."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations, product

from bellcheck.language.terms import Sort
from bellcheck.prover.kernel import ratios
from bellcheck.prover.kernel.facts import Fact, universal
from bellcheck.prover.kernel.forms import (
    EMPTY,
    Atom,
    Form,
    Head,
    Monomial,
    free_indices,
    graft,
    is_nonnegative,
    unused,
    without,
)
from bellcheck.prover.kernel.integers import (
    BOUND,
    Arg,
    Index,
    Linear,
    as_arg,
    fixed,
    indices_in,
)
from bellcheck.prover.kernel.ledger import spend
from bellcheck.prover.kernel.matching import placements
from bellcheck.prover.kernel.moves import (
    Attained,
    Cases,
    Clear,
    Holder,
    Induction,
    Peel,
    Rewrite,
    Use,
    WorstCase,
    key_head,
)
from bellcheck.prover.kernel.ratios import Ratio
from bellcheck.prover.kernel.sequents import Sequent, sorts_of

_MOST_FILLINGS = 8


def is_free(*args: Arg) -> bool:
    return all(each[0] != BOUND for each in indices_in(args))


@lru_cache(maxsize=2_000)
def samples(form: Form) -> dict[tuple[Head, tuple[Sort, ...]], Atom]:
    """One atom of each head, at any depth, for each list of sorts that it is used with."""
    found = {}
    for monomial, _ in form:
        for atom in monomial.atoms:
            found[atom.head, sorts_of(atom.args)] = atom
            for body in () if atom.head.kind == "defined" else atom.head.bodies:
                found |= samples(body)
    return found


def atoms_in_sight(sequent: Sequent) -> list[Atom]:
    found = dict(samples(sequent.goal))
    for fact in sequent.facts:
        found |= samples(fact.form)
    return [atom for atom in found.values() if atom.head in sequent.heads]


def forced(sequent: Sequent, bounds: frozenset[Head]) -> Cases | Attained | None:
    """A move that loses nothing, so that no other need be tried beside it.

    `bounds` came in as upper bounds: to open one would only undo that step.
    """
    for monomial, _ in sequent.goal:
        for guard in monomial.guards:
            if is_free(guard):
                return Cases(guard)
    for monomial, weight in sequent.goal if sequent.relation != "=" else ():
        if len(set(monomial.atoms)) == 1 and ratios.nonnegative(ratios.times(ratios.MINUS, weight)):
            atom = monomial.atoms[0]
            kinds = ("max", "abs") if len(monomial.atoms) == 1 else ("max",)
            if atom.head.kind in kinds and is_free(*atom.args) and atom.head not in bounds:
                return Attained(atom)
    return None


def sign_splits(sequent: Sequent) -> Iterator[Attained]:
    atoms = dict.fromkeys(atom for monomial, _ in sequent.goal for atom in monomial.atoms)
    return (Attained(atom) for atom in atoms if atom.head.kind == "abs" and is_free(*atom.args))


def _facts(sequent: Sequent, atoms: list[Atom]) -> Iterator[tuple[Fact, Atom | None]]:
    yield from ((fact, None) for fact in (*reversed(sequent.facts), *sequent.integer_facts()))
    for atom in atoms:
        yield from ((fact, atom) for fact in sequent.facts_about(atom.head, sorts_of(atom.args)))


def is_least(monomial: Monomial) -> bool:
    return any(atom.head.kind == "least" for atom in monomial.atoms)


@lru_cache(maxsize=2_000)
def _triggers(fact: Fact, origin: Atom | None) -> list[tuple[Monomial, Ratio, set[Head]]]:
    """The terms of a fact that are looked for in the goal, each with the heads that it needs."""
    return [
        (monomial, weight, {head for head, _ in monomial.atoms if head.kind != "geometric"})
        for monomial, weight in _telling_terms(fact, origin)
        if ratios.invertible(weight) and (monomial.atoms or not fact.variables)
    ]


def _telling_terms(fact: Fact, origin: Atom | None) -> list[tuple[Monomial, Ratio]]:
    if origin is None:
        return [term for term in fact.form if not is_least(term[0])]
    terms = [term for term in fact.form if term[0].atoms]
    if fact.relation != "=":
        return terms
    generic = Atom(origin.head, tuple(map(as_arg, _generic(origin))))
    if origin.head.kind == "argmax":
        return [term for term in terms if term[0].atoms[0].head.kind == "max"][:1] + terms[:1]
    return [term for term in terms if generic in term[0].atoms]


def _generic(atom: Atom) -> list[Index]:
    return [universal(place, sort) for place, sort in enumerate(sorts_of(atom.args))]


def is_harmless(sequent: Sequent, monomial: Monomial, weight: Ratio) -> bool:
    """Whether the term could simply be dropped from the goal."""
    signed = sequent.relation != "=" and ratios.nonnegative(weight)
    return signed and is_nonnegative(monomial, sequent.scope)


def _can_be_averaged(origin: Atom | None, laws: list[Atom]) -> bool:
    """On the larger side, such a maximum is better bounded by a mean than opened."""
    if origin is None or origin.head.kind != "max":
        return False
    return any(sorts_of(law.args)[-1] is origin.head.locals[0].sort for law in laws)


def uses(sequent: Sequent, *, stated_only: bool = False) -> Iterator[Use]:
    """Instances of facts that cancel a term of the goal."""
    atoms = [] if stated_only else atoms_in_sight(sequent)
    laws = [a for a in atoms if a.head.sums == 1 and a.head.kind in ("symbol", "argmax")]
    targets = [term for term in sequent.goal if not is_harmless(sequent, *term)]
    if not any(monomial.atoms for monomial, _ in targets):
        targets = list(sequent.goal)
    offers = [(m, weight, {head for head, _ in m.atoms}) for m, weight in targets]
    for fact, origin in _facts(sequent, atoms):
        if sequent.relation == "=" and fact.relation != "=":
            continue
        holes = fact.variables
        wasteful = sequent.relation != fact.relation == "=" and _can_be_averaged(origin, laws)
        for (pattern, own, needed), (target, wanted, present) in product(
            _triggers(fact, origin), offers
        ):
            if not needed <= present or (not pattern.atoms and target.atoms):
                continue
            coefficient = ratios.times(wanted, ratios.invert(own))
            if wasteful and ratios.nonnegative(wanted):
                continue
            if fact.relation != "=" and not ratios.nonnegative(coefficient):
                continue
            for found, rest in placements(pattern, holes, {}, target):
                spend()
                if fact.relation == "=" or is_nonnegative(rest, sequent.scope):
                    mapping = {each: found[each] for each in holes if each in found}
                    for filled, weight in _fillings(sequent, holes, mapping, rest, laws):
                        yield Use(fact, origin, tuple(sorted(filled.items())), weight, coefficient)
        if origin is None and not holes and len(fact.form) == 1 and fact.form[0][0] == EMPTY:
            yield from _scalar_uses(sequent, fact)


def unsignings(sequent: Sequent) -> Iterator[Use]:
    """|x| ≥ ±x on the larger side, where a chain may have absorbed what x would cancel."""
    if not any(a.head.kind == "chain" for monomial, _ in sequent.goal for a in monomial.atoms):
        return
    for monomial, weight in (term for term in sequent.goal if is_harmless(sequent, *term)):
        for place, size in enumerate(monomial.atoms):
            if size.head.kind == "abs" and not is_free(*size.args):
                mapping = tuple(sorted(zip(_generic(size), size.args, strict=True)))
                for fact in sequent.facts_about(size.head, sorts_of(size.args)):
                    if fact.source == "upper bound":
                        yield Use(fact, size, mapping, without(monomial, place), weight)


def rewrites(sequent: Sequent) -> Iterator[Rewrite]:
    """With an equation, of a head that stands inside another, where no sum can reach it."""
    inner = {h for monomial, _ in sequent.goal for a in monomial.atoms for h in a.head.inside}
    definitions = [each for each in atoms_in_sight(sequent) if each.head.kind == "defined"]
    for fact, origin in _facts(sequent, definitions):
        for pattern, _ in fact.form if fact.relation == "=" else ():
            head = key_head(pattern) if pattern.atoms else None
            if head is not None and head in inner:
                is_named = len(pattern.atoms) == 1 and head.kind != "defined"
                if head.kind == "max" or (origin is None and (is_named or head.kind == "chain")):
                    yield Rewrite(fact, origin, pattern)


def rearrangements(sequent: Sequent) -> Iterator[Clear | Peel]:
    atoms = dict.fromkeys(atom for monomial, _ in sequent.goal for atom in monomial.atoms)
    yield from [Clear(a) for a in atoms if a.head.kind == "inverse" and is_free(*a.args)][:2]
    for monomial, weight in sequent.goal:
        if len(monomial.guards) == 1 and is_harmless(sequent, monomial, weight):
            yield Peel(monomial, monomial.guards[0])


def holders(sequent: Sequent) -> Iterator[Holder]:
    """Where the goal can draw on a product of two norms."""
    for monomial, weight in sequent.goal:
        if is_harmless(sequent, monomial, weight):
            norms = [
                sorted(h for h in {a.head, *a.head.inside} if h.kind == "abs")
                for a in monomial.atoms
            ]
            for these, those in combinations(norms, 2):
                yield from (Holder(*pair) for pair in product(these, those))


def _scalar_uses(sequent: Sequent, fact: Fact) -> Iterator[Use]:
    """Multiples of a fact about scalars that remove one scalar from the goal's constant term."""
    own = fact.form[0][1]
    for wanted in (weight for monomial, weight in sequent.goal if monomial == EMPTY):
        for name, degree in ratios.variables(own.above):
            if degree == 1 and (name, 1) in ratios.variables(wanted.above):
                slopes = [ratios.ratio(r.above.derivative(name), r.below) for r in (wanted, own)]
                if ratios.invertible(slopes[1]):
                    yield Use(
                        fact, None, (), EMPTY, ratios.times(slopes[0], ratios.invert(slopes[1]))
                    )


def _fillings(
    sequent: Sequent,
    holes: list[Index],
    mapping: dict[Index, Arg],
    weight: Monomial,
    laws: list[Atom],
) -> Iterator[tuple[dict[Index, Arg], Monomial]]:
    """Give each open index a value in sight, or average it under a distribution in sight."""
    missing = [each for each in holes if each not in mapping]
    if not missing:
        yield mapping, weight
        return
    hole = missing[0]
    matched = list(dict.fromkeys(mapping.values()))
    # A policy that varies is wanted at the time from which the goal follows it.
    chains = (a for monomial, _ in sequent.goal for a in monomial.atoms if a.head.kind == "chain")
    if starts := [args[-4] for head, args in chains if head.data and is_free(args[-4])]:
        matched = [*dict.fromkeys(starts), *(v for v in matched if not isinstance(v, Linear))]
    free = [as_arg(each) for each in free_indices(sequent.goal)]

    def of_sort(sort: Sort, values: list[Arg]) -> list[Arg]:
        return [value for value in values if sorts_of((value,)) == (sort,)]

    options = [(value, weight) for value in of_sort(hole.sort, free)]
    for head, args in laws:
        *inputs, outcome = sorts_of(args)
        if outcome is hole.sort:
            (drawn,) = unused(weight, outcome)
            for given in product(
                *(of_sort(sort, matched) or of_sort(sort, free) for sort in inputs)
            ):
                averaged = without(weight, adding=[Atom(head, (*given, drawn))])
                options.append((drawn, averaged._replace(bound=(*weight.bound, drawn))))
    for value, heavier in options[:_MOST_FILLINGS]:
        yield from _fillings(sequent, holes, {**mapping, hole: value}, heavier, laws)


def _finite_variables(sequent: Sequent) -> tuple[Index, ...]:
    return tuple(each for each in free_indices(sequent.goal) if each.sort.finite)


def worst_cases(sequent: Sequent, rates: tuple[Ratio, ...]) -> Iterator[WorstCase]:
    endless = any(head.kind in ("chain", "defined") for head in sequent.heads) or sequent.facts
    if sequent.relation == ">=" and endless and (variables := _finite_variables(sequent)):
        yield from (WorstCase(variables, rate) for rate in rates)


def comparisons(sequent: Sequent, rate: Ratio) -> Iterator[list[Use]]:
    """After a worst case, the mean of its bound over one step of a chain that the goal follows."""
    bound = sequent.facts[-1]
    chains = (a for monomial, _ in sequent.goal for a in monomial.atoms if a.head.kind == "chain")
    for head, (*outer, here) in dict.fromkeys((h, (*args[:-4], args[-2])) for h, args in chains):
        time, row, column = head.locals
        if is_free(*outer, here) and [each.sort for each in bound.variables] == [column.sort]:
            (there,) = unused(EMPTY, column.sort)
            mapping = dict(zip(head.params, outer, strict=True))
            mapping |= {time: fixed(0), row: here, column: there}
            steps = graft(Monomial(bound=(there,)), head.bodies[0], mapping)
            at = ((bound.variables[0], there),)
            yield [Use(bound, None, at, weight, ratios.times(rate, c)) for weight, c in steps]


def inductions(sequent: Sequent) -> Iterator[Induction]:
    """On an integer that a recursion, a product, or a hypothesis for all times, depends on."""
    timed = {
        atom.head
        for fact in sequent.facts
        for monomial, _ in fact.form
        for atom in monomial.atoms
        if fact.variables
    }
    wanted: dict[tuple[Index, int], None] = {}
    for atom in (atom for monomial, _ in sequent.goal for atom in monomial.atoms):
        heads = sorted({atom.head, *atom.head.inside})
        descents = [head.data.descent for head in heads if head.kind == "defined"]
        directions = [descent[1] for descent in descents if descent]
        if any(head.kind == "product over time" or head in timed for head in heads):
            directions += [-1, 1]
        args = atom.args
        if atom.head.kind == "defined" and atom.head.data.descent:
            args = (args[len(atom.head.params) + atom.head.data.descent[0]],)
        for n in indices_in(arg for arg in args if isinstance(arg, Linear)):
            wanted |= {(n, direction): None for direction in directions if is_free(n)}
    return (Induction(n, direction, _finite_variables(sequent)) for n, direction in wanted)
