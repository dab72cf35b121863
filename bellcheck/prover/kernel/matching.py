"""Finding one monomial as a factor of the summand of another."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from bellcheck.prover.kernel.forms import (
    Atom,
    Form,
    Monomial,
    Renaming,
    Scope,
    occurrences,
    rename_args,
    without,
)
from bellcheck.prover.kernel.integers import Arg, Index, Linear, as_arg, entails, fixed, indices_in
from bellcheck.prover.kernel.ledger import spend

Match = tuple[dict[Index, Arg], Monomial]


def leading(form: Form) -> int:
    """The place of the term that rewriting removes: one with the most atoms."""
    return max(range(len(form)), key=lambda place: len(form[place][0].atoms))


def unify(
    pattern: tuple[Arg, ...], target: tuple[Arg, ...], holes: Collection[Index], found: Renaming
) -> dict[Index, Arg] | None:
    found = dict(found)
    for wanted, actual in zip(pattern, target, strict=True):
        if isinstance(wanted, Linear):
            assert isinstance(actual, Linear)
            empty = [each for each, _ in wanted.terms if each in holes and each not in found]
            if empty and abs(wanted.weight(empty[-1])) != 1:
                return None
            found |= dict.fromkeys(empty[:-1], fixed(0))
            rest = Linear(tuple(t for t in wanted.terms if t[0] not in empty), wanted.constant)
            gap = actual.minus(rest.renamed(found))
            if empty:
                found[empty[-1]] = gap.scaled(wanted.weight(empty[-1]))
            elif gap.terms or gap.constant:
                return None
        elif wanted in holes and wanted not in found:
            if isinstance(actual, Linear) or actual.sort is not wanted.sort:
                return None
            found[wanted] = actual
        elif found.get(wanted, wanted) != actual:
            return None
    return found


def placements(
    pattern: Monomial, holes: Collection[Index], seed: Renaming, target: Monomial
) -> Iterator[Match]:
    """Ways to write the target's atoms as `pattern` times a rest, guards aside.

    The pattern's bound indices take bound indices of the target that the rest does not use. The
    rest keeps the target's other bound indices, and the guards on those alone.
    """
    plain = [atom for atom in pattern.atoms if atom.head.kind != "geometric"]
    if not {atom.head for atom in plain} <= {atom.head for atom in target.atoms}:
        return
    powers = [atom for atom in pattern.atoms if atom.head.kind == "geometric"]
    variables = {*holes, *pattern.bound}

    def extend(found: dict[Index, Arg], taken: tuple[int, ...]) -> Iterator[Match]:
        if len(taken) == len(plain):
            yield found, without(target, *taken)
            return
        head, args = plain[len(taken)]
        for place, atom in enumerate(target.atoms):
            if atom.head == head and place not in taken:
                more = unify(args, atom.args, variables, found)
                if more is not None:
                    yield from extend(more, (*taken, place))
                elif len(taken) > 3:
                    spend()

    for found, rest in extend(dict(seed), ()):
        images = [found.get(each) for each in pattern.bound]
        private = {each for each in target.bound if as_arg(each) in images}
        unfilled = powers and (variables - found.keys()) & set(occurrences(Monomial(tuple(powers))))
        if len(private) < len(images) or unfilled:
            continue
        atoms = _divide(rest.atoms, [Atom(h, rename_args(args, found)) for h, args in powers])
        outer = {each: value for each, value in found.items() if each not in pattern.bound}
        if not private or private.isdisjoint(
            occurrences(Monomial(atoms)) + indices_in(outer.values())
        ):
            guards = tuple(g for g in target.guards if private.isdisjoint(indices_in([g])))
            yield found, Monomial(atoms, guards, tuple(v for v in target.bound if v not in private))


def _divide(atoms: tuple[Atom, ...], powers: list[Atom]) -> tuple[Atom, ...]:
    kept = list(atoms)
    for head, (exponent,) in powers:
        assert isinstance(exponent, Linear)
        left = exponent.scaled(-1)
        for atom in [atom for atom in kept if atom.head == head]:
            assert isinstance(atom.args[0], Linear)
            kept.remove(atom)
            left = left.plus(atom.args[0])
        if left.terms or left.constant:
            kept.append(Atom(head, (left,)))
    return tuple(kept)


def quotients(
    form: Form, holes: Collection[Index], seed: Renaming, target: Monomial, scope: Scope
) -> Iterator[Match]:
    """The placements in which the target is exactly the form's leading monomial times the rest."""
    pattern = form[leading(form)][0]
    for found, rest in placements(pattern, holes, seed, target):
        # Any power divides any other, so rewriting a sum by its powers alone would never end.
        endless = len(form) > 1 and len(rest.atoms) + len(pattern.atoms) > len(target.atoms)
        if all(each in found for each in holes) and not endless:
            own = tuple(guard.renamed(found) for guard in pattern.guards)
            before, after = scope.known + target.guards, scope.known + rest.guards + own
            if all(entails(before, g) for g in own) and all(entails(after, g) for g in before):
                yield {k: v for k, v in found.items() if k not in pattern.bound}, rest
