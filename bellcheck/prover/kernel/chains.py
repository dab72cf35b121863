"""Rules for a chain: the product K_t K_{t+1} … K_{u−1} of row-stochastic matrices.

Its atom ends with the arguments (t, u, x, y), and is the identity matrix when u ≤ t. The body of
its head is K in the locals (time, x, y). If K ignores the time, t is kept at 0.
"""

from __future__ import annotations

from bellcheck.prover.kernel import ratios
from bellcheck.prover.kernel.forms import (
    DELTA,
    Atom,
    Monomial,
    Scope,
    Terms,
    graft,
    occurrences,
    pin,
    unused,
    without,
)
from bellcheck.prover.kernel.integers import Arg, Index, Linear, entails, fixed, indices_in
from bellcheck.prover.kernel.matching import leading, quotients
from bellcheck.prover.kernel.ratios import MINUS, UNITY
from bellcheck.prover.kernel.series import converges, integer

_LONGEST_WRITTEN_OUT = 6


def _parts(atom: Atom) -> tuple[tuple[Arg, ...], Linear, Linear, Index, Index]:
    *outer, start, stop, source, target = atom.args
    assert isinstance(source, Index) and isinstance(target, Index)
    return tuple(outer), integer(start), integer(stop), source, target


def _chains(monomial: Monomial) -> list[tuple[int, Atom]]:
    return [(place, atom) for place, atom in enumerate(monomial.atoms) if atom.head.kind == "chain"]


def is_timed(atom: Atom) -> bool:
    timed: bool = atom.head.data
    return timed


def time_shift(monomial: Monomial, scope: Scope) -> Terms | None:
    for place, atom in _chains(monomial):
        outer, start, stop, x, y = _parts(atom)
        if not is_timed(atom) and start != fixed(0):
            moved = Atom(atom.head, (*outer, fixed(0), stop.minus(start), x, y))
            return [(without(monomial, place, adding=[moved]), UNITY)]
    return None


def short_chain(monomial: Monomial, scope: Scope) -> Terms | None:
    for place, atom in _chains(monomial):
        head, (outer, start, stop, x, y) = atom.head, _parts(atom)
        length = stop.minus(start)
        if length.terms or length.constant > _LONGEST_WRITTEN_OUT:
            continue
        if length.constant <= 0:
            return [(without(monomial, place, adding=[Atom(DELTA, (x, y))]), UNITY)]
        (middle,) = unused(monomial, x.sort)
        rest = without(
            monomial, place, adding=[Atom(head, (*outer, start.shifted(1), stop, middle, y))]
        )
        mapping = dict(zip(head.params + head.locals, (*outer, start, x, middle), strict=True))
        terms = graft(rest._replace(bound=(*rest.bound, middle)), head.bodies[0], mapping)
        if len(terms) == 1 or all(converges(each) for each, _ in terms):
            return terms
    return None


def chapman_kolmogorov(monomial: Monomial, scope: Scope) -> Terms | None:
    """Join two chains end to end, or a chain and one more step at either end."""
    known = scope.known + monomial.guards
    chains = [
        (n, a) for n, a in _chains(monomial) if entails(known, _parts(a)[2].minus(_parts(a)[1]))
    ]
    for place, atom in chains:
        outer, start, stop, x, y = _parts(atom)
        for other_place, other in chains:
            also, begin, end, middle, z = _parts(other)
            if (
                place != other_place
                and (other.head, also, middle) == (atom.head, outer, y)
                and y in monomial.bound
                and occurrences(monomial).count(y) == 2
                and (begin == stop or not is_timed(atom))
            ):
                joined = Atom(atom.head, (*outer, start, stop.plus(end.minus(begin)), x, z))
                return [(pin(without(monomial, place, other_place, adding=[joined]), y, y), UNITY)]
        for before in (True, False):
            terms = _absorb(without(monomial, place), atom, before, scope)
            if terms is not None:
                return terms
    return None


def _absorb(others: Monomial, atom: Atom, before: bool, scope: Scope) -> Terms | None:
    """K's leading term beside the chain is the longer chain, less K's other terms."""
    head, (outer, start, stop, x, y) = atom.head, _parts(atom)
    time, source, target = head.locals
    joint, near, far = (x, target, source) if before else (y, source, target)
    body, lead = head.bodies[0], leading(head.bodies[0])
    if joint not in others.bound or atom.args.count(joint) > 1:
        return None
    if not ratios.invertible(body[lead][1]):
        return None
    seed: dict[Index, Arg] = dict(zip(head.params, outer, strict=True))
    seed |= {time: start.shifted(-1) if before else stop, near: joint}
    for found, rest in quotients(body, (far,), seed, others, scope):
        if joint in occurrences(rest) or found[far] == joint:
            continue
        # A sum inside K must not be one that the chain's other arguments take part in.
        if any(each in others.bound and each not in rest.bound for each in indices_in(atom.args)):
            continue
        terms = graft(without(rest, adding=[atom]), body[:lead] + body[lead + 1 :], found)
        if all(converges(each) for each, _ in terms):
            ends = (
                (start.shifted(-1), stop, found[far], y)
                if before
                else (start, stop.shifted(1), x, found[far])
            )
            longer = pin(without(rest, adding=[Atom(head, (*outer, *ends))]), joint, joint)
            share = ratios.invert(body[lead][1])
            negative = ratios.times(MINUS, share)
            return [(longer, share), *((m, ratios.times(c, negative)) for m, c in terms)]
    return None
