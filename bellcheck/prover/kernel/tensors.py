"""Rules on one monomial that concern its finite indices and its quotients.

Each returns terms that add up to the monomial, or None where it does not apply.
"""

from __future__ import annotations

from functools import lru_cache

from bellcheck.prover.kernel import ratios
from bellcheck.prover.kernel.forms import (
    DELTA,
    STEP,
    Atom,
    Head,
    Monomial,
    Scope,
    Terms,
    graft,
    guarded,
    occurrences,
    pin,
    positive,
    rename,
    rename_args,
    sibling,
    size_head,
    without,
)
from bellcheck.prover.kernel.integers import (
    MEMBER,
    PARAMETER,
    Index,
    Linear,
    as_arg,
    entails,
    index,
    indices_in,
)
from bellcheck.prover.kernel.matching import leading, quotients, unify
from bellcheck.prover.kernel.ratios import MINUS, UNITY
from bellcheck.prover.kernel.series import converges, integer, reciprocal_of


def delta(monomial: Monomial, scope: Scope) -> Terms | None:
    for place, (head, args) in enumerate(monomial.atoms):
        if head is DELTA:
            first, second = sorted(indices_in(args))
            rest = without(monomial, place)
            if first == second:
                return [(rest, UNITY)]
            if first[0] == second[0] == MEMBER:
                return []
            for gone, kept in ((second, first), (first, second)):
                if gone in monomial.bound:
                    return [(pin(rest, gone, kept), UNITY)]
            if args != (first, second) or second in occurrences(rest):
                moved = rename(rest, {second: first})
                return [(without(moved, adding=[Atom(DELTA, (first, second))]), UNITY)]
    return None


def point_mass(monomial: Monomial, scope: Scope) -> Terms | None:
    seen: dict[Atom, Atom] = {}
    for place, atom in enumerate(monomial.atoms):
        if atom.head.certain:
            inputs = Atom(atom.head, atom.args[:-1])
            if inputs in seen:
                same = Atom(DELTA, (seen[inputs].args[-1], atom.args[-1]))
                return [(without(monomial, place, adding=[same]), UNITY)]
            seen[inputs] = atom
    return None


def total_probability(monomial: Monomial, scope: Scope) -> Terms | None:
    uses = occurrences(monomial) if monomial.bound else []
    for place, (head, args) in enumerate(monomial.atoms):
        if head.sums:
            last = indices_in(args[-head.sums :])
            if all(each in monomial.bound and uses.count(each) == 1 for each in last):
                bound = tuple(each for each in monomial.bound if each not in last)
                return [(without(monomial, place)._replace(bound=bound), UNITY)]
            members = last[0].sort.members
            if head.sums == 1 and last[0] == index(MEMBER, len(members) - 1, last[0].sort):
                others = [index(MEMBER, n, last[0].sort) for n in range(len(members) - 1)]
                return [(without(monomial, place), UNITY)] + [
                    (without(monomial, place, adding=[Atom(head, (*args[:-1], each))]), MINUS)
                    for each in others
                ]
    return None


def finite_sum(monomial: Monomial, scope: Scope) -> Terms | None:
    uses = occurrences(monomial) if monomial.bound else []
    for each in monomial.bound:
        sort = each.sort
        if sort.members:
            members = (index(MEMBER, n, sort) for n in range(len(sort.members)))
            return [(pin(monomial, each, member), UNITY) for member in members]
        if sort.finite and each not in uses:
            counted = without(monomial, adding=[Atom(size_head(sort), ())])
            return [(pin(counted, each, each), UNITY)]
    return None


def first_order(monomial: Monomial, scope: Scope) -> Terms | None:
    return [] if monomial.atoms.count(Atom(STEP, ())) > 1 else None


def congruence(monomial: Monomial, scope: Scope) -> Terms | None:
    """Normalise a compound head again once its arguments are no longer independent."""
    for place, (head, args) in enumerate(monomial.atoms):
        if head.remake is not None and head.params:
            outer = args[: len(head.params)]
            used = indices_in(outer)
            special = any(isinstance(arg, Linear) and not arg.terms for arg in outer)
            if reciprocal_of(head) is not None:
                special |= any(integer(arg).constant for arg in outer)
            if special or len(set(used)) < len(used) or any(v[0] == MEMBER for v in used):
                free = [each for each in dict.fromkeys(indices_in(args)) if each[0] != MEMBER]
                names = {old: index(PARAMETER, n, old.sort) for n, old in enumerate(free)}
                pattern = rename_args(args, {old: as_arg(new) for old, new in names.items()})
                back = {new: as_arg(old) for old, new in names.items()}
                terms = graft(without(monomial, place), head.remake(head, pattern), back)
                if len(terms) == 1 or all(converges(each) for each, _ in terms):
                    return terms
    return None


@lru_cache(maxsize=5_000)
def nonzero_head(inverse: Head) -> Head:
    """[the body of `inverse` is not zero]."""
    sure = positive(inverse.bodies[0])
    return sibling(inverse, "nonzero", nonnegative=True, positive=sure, remake=inverse.remake)


def cancellation(monomial: Monomial, scope: Scope) -> Terms | None:
    """B · (1/B) = [B ≠ 0], used to remove B's leading term."""
    for place, (head, args) in enumerate(monomial.atoms):
        if head.kind == "inverse":
            body, seed = head.bodies[0], dict(zip(head.params, args, strict=True))
            lead = leading(body)
            if not ratios.invertible(body[lead][1]):
                continue
            for _, rest in quotients(body, (), seed, without(monomial, place), scope):
                others = body[:lead] + body[lead + 1 :]
                terms = graft(without(rest, adding=[Atom(head, args)]), others, seed)
                if all(converges(each) for each, _ in terms):
                    share = ratios.invert(body[lead][1])
                    whole = without(rest, adding=[Atom(nonzero_head(head), args)])
                    negative = ratios.times(MINUS, share)
                    return [(whole, share), *((m, ratios.times(c, negative)) for m, c in terms)]
    return None


def nonzero(monomial: Monomial, scope: Scope) -> Terms | None:
    """[B ≠ 0] is 1 where B is known not to vanish, and beside B, 1/B or itself."""
    for place, atom in enumerate(monomial.atoms):
        head, args = atom
        if head.kind == "nonzero":
            rest, body = without(monomial, place), head.bodies[0]
            seed = dict(zip(head.params, args, strict=True))
            if (whole := reciprocal_of(head)) is not None:
                sides = whole.renamed(seed), whole.renamed(seed).scaled(-1)
                return [(guarded(rest, side.shifted(-1)), UNITY) for side in sides]
            if (
                head.positive
                or atom in rest.atoms
                or any(h.kind == "inverse" and (nonzero_head(h), a) == atom for h, a in rest.atoms)
                or any(_covers(each, atom, scope.known + rest.guards) for each in scope.nonzero)
            ):
                return [(rest, UNITY)]
            # A monomial vanishes with B = c · monomial only if c does not vanish by itself.
            if len(body) == 1 and ratios.invertible(body[0][1]):
                if any(quotients(body, (), seed, rest, scope)):
                    ratios.invert(body[0][1])
                    return [(rest, UNITY)]
    return None


def _covers(demand: Monomial, atom: Atom, known: tuple[Linear, ...]) -> bool:
    head, args = demand.atoms[0]
    found = unify(args, atom.args, demand.bound, {}) if head == atom.head else None
    needed: list[Index] = [each for each in indices_in(demand.guards) if each in demand.bound]
    return (
        found is not None
        and all(each in found for each in needed)
        and all(entails(known, guard.renamed(found)) for guard in demand.guards)
    )
