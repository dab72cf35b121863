"""The moves worth trying on a goal. Nothing here is trusted: the kernel checks each move."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import product

from bellcheck.language.terms import Sort
from bellcheck.prover.kernel import ratios
from bellcheck.prover.kernel.facts import Fact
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
from bellcheck.prover.kernel.matching import placements
from bellcheck.prover.kernel.ratios import Ratio
from bellcheck.prover.kernel.sequents import (
    Attained,
    Cases,
    Induction,
    Sequent,
    Use,
    WorstCase,
    sorts_of,
)

_MOST_FILLINGS = 8


def is_free(*args: Arg) -> bool:
    return all(each[0] != BOUND for each in indices_in(args))


@lru_cache(maxsize=2_000)
def _samples(form: Form) -> dict[tuple[Head, tuple[Sort, ...]], Atom]:
    """One atom of each head, at any depth, for each list of sorts that it is used with."""
    found = {}
    for monomial, _ in form:
        for atom in monomial.atoms:
            found[atom.head, sorts_of(atom.args)] = atom
            for body in atom.head.bodies:
                found |= _samples(body)
    return found


def atoms_in_sight(sequent: Sequent) -> list[Atom]:
    found = dict(_samples(sequent.goal))
    for fact in sequent.facts:
        found |= _samples(fact.form)
    return [atom for atom in found.values() if atom.head in sequent.heads]


def forced(sequent: Sequent) -> Cases | Attained | None:
    """A move that loses nothing, so that no other need be tried beside it."""
    for monomial, _ in sequent.goal:
        for guard in monomial.guards:
            if is_free(guard):
                return Cases(guard)
    for monomial, weight in sequent.goal if sequent.relation != "=" else ():
        if len(monomial.atoms) == 1 and ratios.nonnegative(ratios.times(ratios.MINUS, weight)):
            (atom,) = monomial.atoms
            if atom.head.kind in ("max", "abs") and is_free(*atom.args):
                return Attained(atom)
    return None


def sign_splits(sequent: Sequent) -> Iterator[Attained]:
    atoms = dict.fromkeys(atom for monomial, _ in sequent.goal for atom in monomial.atoms)
    return (Attained(atom) for atom in atoms if atom.head.kind == "abs" and is_free(*atom.args))


def _facts(sequent: Sequent, atoms: list[Atom]) -> Iterator[tuple[Fact, Atom | None]]:
    yield from ((fact, None) for fact in (*reversed(sequent.facts), *sequent.integer_facts()))
    for atom in atoms:
        yield from ((fact, atom) for fact in sequent.facts_about(atom.head, sorts_of(atom.args)))


def _triggers(fact: Fact, origin: Atom | None) -> list[tuple[Monomial, Ratio]]:
    """The terms of a fact that are looked for in the goal."""
    terms = [term for term in fact.form if term[0].atoms]
    if origin is not None and fact.relation == "=":
        if origin.head.kind == "argmax":
            return [term for term in terms if term[0].atoms[0].head.kind == "max"][:1] + terms[:1]
        return [term for term in terms if any(each.head == origin.head for each in term[0].atoms)]
    return terms if origin is not None else list(fact.form)


def uses(sequent: Sequent) -> Iterator[Use]:
    """Instances of facts that cancel a term of the goal."""
    atoms = atoms_in_sight(sequent)
    laws = [
        each for each in atoms if each.head.sums == 1 and each.head.kind in ("symbol", "argmax")
    ]
    for fact, origin in _facts(sequent, atoms):
        if sequent.relation == "=" and fact.relation != "=":
            continue
        holes = fact.variables
        for (pattern, own), (target, wanted) in product(_triggers(fact, origin), sequent.goal):
            if not ratios.invertible(own) or (not pattern.atoms and (holes or target.atoms)):
                continue
            for found, rest in placements(pattern, holes, {}, target):
                coefficient = ratios.times(wanted, ratios.invert(own))
                if fact.relation != "=" and not (
                    ratios.nonnegative(coefficient) and is_nonnegative(rest, sequent.scope)
                ):
                    continue
                mapping = {each: found[each] for each in holes if each in found}
                for filled, weight in _fillings(sequent, holes, mapping, rest, laws):
                    yield Use(fact, origin, tuple(sorted(filled.items())), weight, coefficient)
        if origin is None and not holes and len(fact.form) == 1 and fact.form[0][0] == EMPTY:
            yield from _scalar_uses(sequent, fact)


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


def comparisons(before: Sequent, after: Sequent, move: WorstCase) -> Iterator[list[Use]]:
    """After a worst case, the mean of its bound over one step of a chain that the goal follows."""
    bound, seen = after.facts[-1], set()
    if len(bound.variables) != 1:
        return
    for head, args in (atom for monomial, _ in after.goal for atom in monomial.atoms):
        if head.kind != "chain" or head.data or not is_free(*args[:-4]):
            continue
        time, row, column = head.locals
        for here, near, far in ((args[-2], row, column),):
            if is_free(here) and (head, here) not in seen and far.sort is bound.variables[0].sort:
                seen.add((head, here))
                (there,) = unused(EMPTY, far.sort)
                mapping = dict(zip(head.params, args, strict=False)) | {
                    near: here,
                    far: there,
                    time: fixed(0),
                }
                steps = graft(Monomial(bound=(there,)), head.bodies[0], mapping)
                at = ((bound.variables[0], there),)
                yield [
                    Use(bound, None, at, weight, ratios.times(move.rate, c)) for weight, c in steps
                ]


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
        for n in indices_in(arg for arg in atom.args if isinstance(arg, Linear)):
            wanted |= {(n, direction): None for direction in directions if is_free(n)}
    return (Induction(n, direction, _finite_variables(sequent)) for n, direction in wanted)
