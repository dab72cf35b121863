"""Turning a form into the body of a head, so that equal functions get the same head."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import islice, permutations
from typing import Any, NamedTuple

from bellcheck.language.terms import Sort
from bellcheck.prover.kernel.algebra import (
    align,
    atom,
    completed,
    holds,
    multiply,
    normalise,
    substitute,
    summed,
)
from bellcheck.prover.kernel.forms import (
    DELTA,
    NOWHERE,
    STEP,
    Atom,
    Form,
    Head,
    Monomial,
    Scope,
    add,
    free_indices,
    heads_in,
    make_head,
    nonnegative,
    occurrences,
    scale,
    without,
)
from bellcheck.prover.kernel.integers import (
    BOUND,
    LOCAL,
    OBSERVED,
    PARAMETER,
    TEMPORARY,
    Arg,
    Index,
    Linear,
    as_arg,
    fixed,
    index,
    indices_in,
    linear,
)
from bellcheck.prover.kernel.ledger import Refused
from bellcheck.prover.kernel.ratios import MINUS, UNITY
from bellcheck.prover.kernel.series import integer

_MOST_ORDERS = 24
EPSILON: Form = ((Monomial((Atom(STEP, ()),)), UNITY),)


class Lifted(NamedTuple):
    head: Head
    args: tuple[Arg, ...]
    flipped: bool  # The head's body is the negative of the one given.


def local(sort: Sort, place: int = 0) -> Index:
    return index(LOCAL, place, sort)


def temporary(sort: Sort, *around: Form | Arg, kind: str = TEMPORARY) -> Index:
    """An index that is free in nothing `around`."""
    args = [each for each in around if isinstance(each, Index | Linear)]
    forms = [each for each in around if not isinstance(each, Index | Linear)]
    taken = [int(v.label) for v in free_indices(*forms) + indices_in(args) if v[0] == kind]
    return index(kind, max(taken, default=-1) + 1, sort)


def body_at(head: Head, args: Sequence[Arg], *own: Arg, which: int = 0) -> Form:
    """A body of the head at an atom's arguments, with `own` for its first locals."""
    mapping = dict(zip(head.params, args, strict=False)) | dict(zip(head.locals, own, strict=False))
    return substitute(head.bodies[which], mapping)


def dual_parts(form: Form) -> tuple[Form, Form]:
    """The value, and the coefficient of the derivative's increment."""
    step = Atom(STEP, ())
    slope = [(without(m, m.atoms.index(step)), c) for m, c in form if step in m.atoms]
    return tuple(term for term in form if step not in term[0].atoms), normalise(slope)


def _integer_forms(bodies: tuple[Form, ...], *, exponents: bool) -> list[Linear]:
    found: list[Linear] = []
    for monomial, _ in (term for body in bodies for term in body):
        for head, args in monomial.atoms:
            if exponents or head.kind not in ("geometric", "value"):
                found += [arg for arg in args if isinstance(arg, Linear)]
        found += monomial.guards
    return found


def _arguments(bodies: tuple[Form, ...]) -> tuple[tuple[Form, ...], dict[Index, Arg]]:
    """Rewrite f(t + k + 1) as f(t) at the argument t + k + 1."""
    outer = {each: as_arg(each) for each in free_indices(*bodies) if each[0] != LOCAL}
    integers = [each for each in outer if not each.sort.finite]
    forms = _integer_forms(bodies, exponents=True)
    changes: dict[Index, Arg] = {}
    for place, each in enumerate(integers):
        for earlier in (other for other in integers[:place] if other in outer):
            for side in (1, -1):
                if all(form.weight(each) == side * form.weight(earlier) for form in forms):
                    outer[earlier] = integer(outer[earlier]).plus(integer(outer.pop(each)), side)
                    changes[each] = fixed(0)
    if changes:
        bodies = tuple(substitute(body, changes) for body in bodies)
    for each in (other for other in integers if other in outer):
        uses = [f for f in _integer_forms(bodies, exponents=False) if abs(f.weight(each)) == 1]
        ranked = [(len(f.terms), -f.weight(each), f.constant * f.weight(each)) for f in uses]
        if ranked and (offset := min(ranked)[2]):
            outer[each] = integer(outer[each]).shifted(offset)
            bodies = tuple(substitute(b, {each: linear(each).shifted(-offset)}) for b in bodies)
    return bodies, outer


def abstract(
    kind: str,
    bodies: tuple[Form, ...],
    own: tuple[Index, ...] = (),
    *,
    signless: bool = False,
    tag: str = "",
    **traits: Any,
) -> Lifted:
    """A head whose parameters are the free indices of `bodies`, other than the locals `own`."""
    if any(STEP in heads_in(body) for body in bodies):
        raise Refused(f"a {kind} has no derivative here")
    if any(each[0] == LOCAL and each not in own for each in free_indices(*bodies)):
        raise Refused(f"a {kind} would capture another head's index")
    bodies, outer = _arguments(tuple(align(completed(body), NOWHERE) for body in bodies))
    groups = sorted(outer, key=lambda each: (each.sort.name, each))
    sorts = [each.sort for each in groups]
    params = tuple(index(PARAMETER, place, sort) for place, sort in enumerate(sorts))
    orders = (o for o in islice(permutations(groups), 720) if [v.sort for v in o] == sorts)
    candidates = []
    for order in islice(orders, _MOST_ORDERS):
        mapping = dict(zip(order, map(as_arg, params), strict=True))
        named = tuple(substitute(body, mapping) for body in bodies)
        flipped = signless and bool(named[0]) and named[0][0][1].lead < 0
        if signless and nonnegative(scale(named[0], UNITY if flipped else MINUS)):
            flipped = not flipped
        candidates.append(((scale(named[0], MINUS),) if flipped else named, order, flipped))
    bodies, order, flipped = min(candidates)
    traits |= {"params": params, "locals": own, "bodies": bodies, "tag": tag}
    head = make_head(kind, repr((bodies, params, own)) + tag, **traits)
    return Lifted(head, tuple(outer[each] for each in order), flipped)


def by_cases(bodies: tuple[Form, ...], build: Callable[..., Form], *, guards: bool = True) -> Form:
    """build(*bodies), with what the bodies read off the trajectory, and their guards, outside."""

    def is_outer(form: Arg) -> bool:
        return all(each[0] not in (BOUND, LOCAL) for each in indices_in([form]))

    for monomial, _ in (term for body in bodies for term in body):
        for head, args in monomial.atoms:
            if head.kind == "path" and is_outer(args[0]):
                seen = temporary(head.data, *bodies, kind=OBSERVED)
                inner = tuple(observed(body, head, args[0], seen) for body in bodies)
                value = by_cases(inner, build, guards=guards)
                return summed(multiply(atom(head, args[0], seen), value), seen)
        for guard in filter(is_outer, monomial.guards if guards else ()):
            branches = []
            for side in (guard, guard.negation()):
                inner = tuple(normalise(body, Scope((side,))) for body in bodies)
                branches.append(multiply(holds(side), by_cases(inner, build)))
            return add(*branches)
    return build(*bodies)


def observed(body: Form, path: Head, time: Arg, seen: Index) -> Form:
    """The body, on trajectories whose variable `path` is `seen` at that time."""

    def replaced(each: Atom) -> Atom:
        hit = each.head == path and each.args[0] == time
        return Atom(DELTA, (each.args[1], seen)) if hit else each

    return normalise((m._replace(atoms=tuple(map(replaced, m.atoms))), c) for m, c in body)


def components(monomial: Monomial) -> list[Form]:
    """The factors of a monomial that share no bound index."""
    pieces = [Monomial((each,)) for each in monomial.atoms]
    pieces += [Monomial((), (each,)) for each in monomial.guards]
    for each in monomial.bound:
        near = [piece for piece in pieces if each in occurrences(piece)]
        atoms, guards, bound = (tuple(x for piece in near for x in piece[n]) for n in range(3))
        merged = Monomial._make((atoms, guards, (*bound, each)))
        pieces = [piece for piece in pieces if piece not in near] + [merged]
    return [normalise([(piece, UNITY)]) for piece in pieces]


def lone_atom(form: Form) -> Atom | None:
    match form:
        case ((((only,), (), ()), weight),):
            return only if weight == UNITY else None
    return None
