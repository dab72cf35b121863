"""Rules on one monomial that concern its integers: ranges, powers, closed sums, convergence."""

from __future__ import annotations

from math import comb

from bellcheck.language.terms import Distribution, Symbol
from bellcheck.prover.kernel import ratios
from bellcheck.prover.kernel.forms import (
    VALUE,
    Atom,
    Bounded,
    Form,
    Head,
    Monomial,
    Scope,
    Terms,
    guarded,
    occurrences,
    pin,
    rename,
    without,
)
from bellcheck.prover.kernel.integers import (
    BOUND,
    Arg,
    Guards,
    Index,
    Linear,
    entails,
    fixed,
    indices_in,
    linear,
    settle,
)
from bellcheck.prover.kernel.ledger import note
from bellcheck.prover.kernel.ratios import MINUS, NOUGHT, UNITY, Ratio, number

LONGEST_UNROLLED = 12


def integer(arg: Arg) -> Linear:
    assert isinstance(arg, Linear)
    return arg


def as_linear(form: Form) -> Linear | None:
    """The form as an integer combination of integer indices, if it is one."""
    total = fixed(0)
    for (atoms, guards, bound), weight in form:
        value = weight.number
        if value is None or value.denominator != 1 or guards or bound or len(atoms) > 1:
            return None
        if atoms and atoms[0].head is not VALUE:
            return None
        total = total.plus(integer(atoms[0].args[0]) if atoms else fixed(1), value.numerator)
    return total


def reciprocal_of(head: Head) -> Linear | None:
    """The integer that the head inverts, or compares with zero, if that is what it does."""
    return as_linear(head.bodies[0]) if head.kind in ("inverse", "nonzero") else None


def _unit_bound(form: Linear) -> list[Index]:
    return [each for each, weight in form.terms if each[0] == BOUND and abs(weight) == 1]


def powers(monomial: Monomial, scope: Scope) -> Terms | None:
    """One power for each base, with no constant in its exponent; an integer's value is linear."""
    seen: dict[Head, int] = {}
    for place, (head, args) in enumerate(monomial.atoms):
        if head.kind == "geometric":
            exponent = integer(args[0])
            if head in seen:
                total = exponent.plus(integer(monomial.atoms[seen[head]].args[0]))
                return [
                    (without(monomial, place, seen[head], adding=[Atom(head, (total,))]), UNITY)
                ]
            if exponent.constant or not exponent.terms:
                rest = [Atom(head, (Linear(exponent.terms, 0),))] if exponent.terms else []
                weight = ratios.raised(head.data, exponent.constant)
                return [(without(monomial, place, adding=rest), weight)]
            seen[head] = place
        elif head is VALUE:
            terms, offset = integer(args[0])
            if offset or len(terms) != 1 or terms[0][1] != 1:
                return [(without(monomial, place), number(offset))] + [
                    (
                        without(monomial, place, adding=[Atom(VALUE, (linear(each),))]),
                        number(weight),
                    )
                    for each, weight in terms
                ]
    return None


def ranges(monomial: Monomial, scope: Scope) -> Terms | None:
    """An empty range gives 0, an implied limit is dropped, and a short range is written out."""
    if not monomial.guards and not scope.known:
        return None
    settled = settle(scope.known, monomial.guards)
    if settled is None:
        return []
    kept, zero = settled
    for form in zero:
        for each in _unit_bound(form):
            return [(pin(monomial, each, form.solved(each)), UNITY)]
    for form in zero:
        each, weight = form.terms[-1]
        if abs(weight) == 1 and form.terms[0][0][0] != BOUND:
            mapping = {each: form.solved(each)}
            atoms = rename(monomial, mapping).atoms
            if atoms != monomial.atoms:
                return [(monomial._replace(atoms=atoms), UNITY)]
    if len(kept) != len(monomial.guards) or not all(each in monomial.guards for each in kept):
        return [(monomial._replace(guards=kept), UNITY)]
    for low in kept:
        for each in _unit_bound(low):
            for high in kept:
                width = low.plus(high)
                if not width.terms and width.constant < LONGEST_UNROLLED:
                    values = (low.shifted(-n).solved(each) for n in range(width.constant + 1))
                    return [(pin(monomial, each, value), UNITY) for value in values]
    return None


def _positions(monomial: Monomial) -> list[tuple[Head, int, Linear]]:
    """The integer arguments, other than exponents and plain values."""
    return [
        (head, place, arg)
        for head, args in monomial.atoms
        if head.kind not in ("geometric", "value")
        for place, arg in enumerate(args)
        if isinstance(arg, Linear)
    ]


def reindex(monomial: Monomial, scope: Scope) -> Terms | None:
    """Change the bound integers until they are themselves arguments of atoms."""
    if not monomial.guards:
        return None

    def simplicity(position: tuple[Head, int, Linear]) -> tuple[bool, Head, int, int, int, int]:
        head, place, (terms, offset) = position
        falling = sum(weight < 0 for _, weight in terms)
        return reciprocal_of(head) is not None, head, place, len(terms), falling, offset

    done: set[Index] = set()
    for _, _, form in sorted(_positions(monomial), key=simplicity):
        for each in _unit_bound(form):
            if each not in done:
                if form != linear(each):
                    value = form.solved(each).plus(linear(each), form.weight(each))
                    return [(rename(monomial, {each: value}), UNITY)]
                done.add(each)
    return None


def geometric_sum(monomial: Monomial, scope: Scope) -> Terms | None:
    """Σ kᵈ ρᵏ in closed form, for a bound k that nothing else depends on."""
    if not monomial.guards:
        return None
    busy = indices_in(form for _, _, form in _positions(monomial))
    for k in monomial.bound:
        if k.sort.finite or k in busy or any(abs(g.weight(k)) > 1 for g in monomial.guards):
            continue
        lower, upper = ([g for g in monomial.guards if g.weight(k) == side] for side in (1, -1))
        for first, second, *_ in (side for side in (lower, upper) if len(side) > 1):
            binding = second.minus(first)
            return [
                (guarded(_dropping(monomial, second), binding), UNITY),
                (guarded(_dropping(monomial, first), binding.negation()), UNITY),
            ]
        rate = UNITY
        for head, args in monomial.atoms:
            if head.kind == "geometric":
                rate = ratios.times(rate, ratios.raised(head.data, integer(args[0]).weight(k)))
        if not lower or not (upper or ratios.within_unit(rate, strictly=True)):
            continue
        if rate != UNITY and not ratios.invertible(ratios.minus(rate, UNITY)):
            continue
        values = [n for n, atom in enumerate(monomial.atoms) if atom == (VALUE, (linear(k),))]
        rest = _dropping(without(monomial, *values), *lower, *upper)
        ends = [(lower[0].solved(k), MINUS)]
        if upper:
            ends.append((upper[0].solved(k).shifted(1), UNITY))
            rest = guarded(rest, ends[1][0].minus(ends[0][0]))
        return [
            (without(pin(rest, k, end), adding=[Atom(VALUE, (end,))] * n), ratios.times(side, c))
            for end, side in ends
            for n, c in _antidifference(rate, len(values)).items()
        ]
    return None


def _dropping(monomial: Monomial, *guards: Linear) -> Monomial:
    return monomial._replace(guards=tuple(each for each in monomial.guards if each not in guards))


def _antidifference(rate: Ratio, degree: int) -> dict[int, Ratio]:
    """The coefficients of a polynomial q with  rate · q(k + 1) − q(k) = k^degree."""
    found: dict[int, Ratio] = {}
    for power in range(degree, -1, -1):
        missing = UNITY if power == degree else NOUGHT
        for higher, c in found.items():
            share = ratios.times(rate, number(comb(higher, power)))
            missing = ratios.minus(missing, ratios.times(c, share))
        if rate == UNITY:
            found[power + 1] = ratios.times(missing, ratios.invert(number(power + 1)))
        else:
            found[power] = ratios.times(missing, ratios.invert(ratios.minus(rate, UNITY)))
    return found


def converges(monomial: Monomial) -> bool:
    """Whether the sum converges absolutely: along every unbounded direction of its range, some
    power decays, none grows, and the other atoms grow at most polynomially."""
    integers = [each for each in monomial.bound if not each.sort.finite]
    if not integers:
        return True

    def direction(form: Linear) -> Linear:
        return Linear(tuple(term for term in form.terms if term[0] in integers), 0)

    def moving(cone: Guards) -> set[Index]:
        sides = [(each, linear(each).scaled(side)) for each in integers for side in (1, -1)]
        return {each for each, side in sides if not entails(cone, side)}

    cone = tuple(map(direction, monomial.guards))
    endless, decay = moving(cone), fixed(0)
    assumed: set[Symbol] = set()
    for atom in monomial.atoms:
        if endless.isdisjoint(indices_in(atom.args)) or atom.head is VALUE:
            continue
        if atom.head.kind == "geometric":
            exponent, base = direction(integer(atom.args[0])), atom.head.data
            if not entails(cone, exponent) or not ratios.within_unit(base, strictly=False):
                return False
            if ratios.within_unit(base, strictly=True):
                decay = decay.plus(exponent)
        elif not is_bounded(atom.head, assumed):
            return False
    if moving((*cone, decay.scaled(-1))):
        return False
    for symbol in assumed:
        note(Bounded(symbol))
    return True


def is_bounded(head: Head, assumed: set[Symbol]) -> bool:
    """Whether the head is bounded over its integer arguments, once the `assumed` symbols are."""
    if head.sums or head.kind in ("nonzero", "sign"):
        return True
    if head.kind == "symbol":
        domain = head.data.domain
        if not isinstance(domain, Distribution) and None not in (domain.low, domain.high):
            return True
        assumed.add(head.data)
        return True
    return (
        head.kind in ("max", "abs")
        and all(
            all(each.sort.finite for each in occurrences(Monomial((atom,))))
            or is_bounded(atom.head, assumed)
            for monomial, _ in head.bodies[0]
            for atom in monomial.atoms
        )
        and all(each.sort.finite for monomial, _ in head.bodies[0] for each in monomial.bound)
    )
