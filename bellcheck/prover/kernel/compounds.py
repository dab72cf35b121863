"""Compound heads: maxima, absolute values, inverses, logarithms, chains and the like.

Each is an uninterpreted function of its normalised bodies, so equal bodies give the same head.
What does not belong inside is moved out first: the trajectory, guards, and common factors.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import islice, permutations
from typing import Any, NamedTuple

from bellcheck.language.terms import INTEGER, Sort
from bellcheck.prover.kernel import ratios
from bellcheck.prover.kernel.algebra import (
    align,
    as_linear,
    atom,
    completed,
    holds,
    multiply,
    normalise,
    same,
    substitute,
    summed,
)
from bellcheck.prover.kernel.forms import (
    DELTA,
    NOWHERE,
    STEP,
    UNIT,
    Atom,
    Form,
    Head,
    Monomial,
    Scope,
    add,
    coefficient_of,
    constant,
    free_indices,
    heads_in,
    make_head,
    nonnegative,
    occurrences,
    positive,
    scale,
    subtract,
    without,
)
from bellcheck.prover.kernel.integers import (
    BOUND,
    LOCAL,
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
from bellcheck.prover.kernel.ledger import Refused, note, remembered
from bellcheck.prover.kernel.ratios import MINUS, UNITY
from bellcheck.prover.kernel.series import integer
from bellcheck.prover.kernel.tensors import nonzero_head

_MOST_ORDERS = 24
EPSILON: Form = ((Monomial((Atom(STEP, ()),)), UNITY),)


class Lifted(NamedTuple):
    head: Head
    args: tuple[Arg, ...]
    flipped: bool  # The head's body is the negative of the one given.


def local(sort: Sort, place: int = 0) -> Index:
    return index(LOCAL, place, sort)


def temporary(sort: Sort, *around: Form | Arg) -> Index:
    """An index that is free in nothing `around`."""
    args = [each for each in around if isinstance(each, Index | Linear)]
    forms = [each for each in around if not isinstance(each, Index | Linear)]
    taken = [int(v.label) for v in free_indices(*forms) + indices_in(args) if v[0] == TEMPORARY]
    return index(TEMPORARY, max(taken, default=-1) + 1, sort)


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


def lift(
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
    traits |= {"params": params, "locals": own, "bodies": bodies, "remake": _remake, "tag": tag}
    head = make_head(kind, repr((bodies, params, own)) + tag, **traits)
    return Lifted(head, tuple(outer[each] for each in order), flipped)


def by_cases(bodies: tuple[Form, ...], build: Callable[..., Form], *, guards: bool = True) -> Form:
    """build(*bodies), with what the bodies read off the trajectory, and their guards, outside."""

    def is_outer(form: Arg) -> bool:
        return all(each[0] not in (BOUND, LOCAL) for each in indices_in([form]))

    for monomial, _ in (term for body in bodies for term in body):
        for head, args in monomial.atoms:
            if head.kind == "path" and is_outer(args[0]):
                seen = temporary(head.data, *bodies)
                inner = tuple(_observed(body, head, args[0], seen) for body in bodies)
                value = by_cases(inner, build, guards=guards)
                return summed(multiply(atom(head, args[0], seen), value), seen)
        for guard in filter(is_outer, monomial.guards if guards else ()):
            branches = []
            for side in (guard, guard.negation()):
                inner = tuple(normalise(body, Scope((side,))) for body in bodies)
                branches.append(multiply(holds(side), by_cases(inner, build)))
            return add(*branches)
    return build(*bodies)


def _observed(body: Form, path: Head, time: Arg, seen: Index) -> Form:
    def replaced(each: Atom) -> Atom:
        hit = each.head == path and each.args[0] == time
        return Atom(DELTA, (each.args[1], seen)) if hit else each

    return normalise((m._replace(atoms=tuple(map(replaced, m.atoms))), c) for m, c in body)


def _primitive(body: Form) -> tuple[ratios.Ratio, Form]:
    common = ratios.content(weight for _, weight in body)
    return common, scale(body, ratios.invert(common))


def _varying(body: Form, variable: Index) -> tuple[Form, Form]:
    """The terms that depend on `variable`, and the others."""
    inside = tuple(term for term in body if variable in occurrences(term[0]))
    return inside, tuple(term for term in body if term not in inside)


@remembered
def maximum(body: Form, variable: Index) -> Form:
    """The maximum over the local `variable`."""

    def build(form: Form) -> Form:
        inside, outside = _varying(align(completed(form), NOWHERE), variable)
        if not inside:
            return outside
        common, inside = _primitive(inside)
        head, args, _ = lift("max", (inside,), (variable,), nonnegative=nonnegative(inside))
        return add(outside, scale(atom(head, *args), common))

    note("maximum")
    return by_cases((body,), build)


@remembered
def maximiser(body: Form, preference: Form, variable: Index, chosen: Arg) -> Form:
    """[`chosen` is the first maximiser of `body` with the largest preference]."""

    def build(*forms: Form) -> Form:
        score, ties = (_varying(align(completed(f), NOWHERE), variable)[0] for f in forms)
        score = _primitive(score)[1] if score else score
        traits: dict[str, Any] = {"sums": 1, "certain": True, "nonnegative": True}
        head, args, _ = lift("argmax", (score, ties), (variable,), **traits)
        return atom(head, *args, slot)

    slot = local(variable.sort, 1)
    return substitute(by_cases((body, preference), build, guards=False), {slot: chosen})


@remembered
def absolute(body: Form) -> Form:
    def build(form: Form) -> Form:
        form = align(form, NOWHERE)
        for side in (form, scale(form, MINUS)):
            if nonnegative(side):
                return side
        if (whole := as_linear(form)) is not None:
            return multiply(subtract(holds(whole), holds(whole.negation())), form)
        common, form = _primitive(align(completed(form), NOWHERE) or form)
        head, args, _ = lift("abs", (form,), signless=True, nonnegative=True)
        return scale(atom(head, *args), common)

    note("absolute value")
    return by_cases((body,), build)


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


def _plain_inverse(form: Form) -> Form:
    if not form:
        return ()
    only = lone_atom(form)
    if only is not None:
        head, args = only
        if head.kind == "geometric":
            return atom(head, integer(args[0]).scaled(-1))
        if head.kind == "inverse":
            return body_at(head, args)
        if head.certain or head.kind in ("delta", "nonzero", "sign"):
            return form
    common, form = _primitive(form)
    signs: dict[str, Any] = {"nonnegative": nonnegative(form), "positive": positive(form)}
    if nonnegative(scale(form, MINUS)) and not signs["nonnegative"]:
        return scale(_plain_inverse(scale(form, MINUS)), ratios.times(MINUS, ratios.invert(common)))
    head, args, flipped = lift("inverse", (form,), signless=not signs["nonnegative"], **signs)
    return scale(
        atom(head, *args), ratios.invert(ratios.times(common, MINUS if flipped else UNITY))
    )


@remembered
def inverse(body: Form) -> Form:
    """1/body, and 0 where the body is."""

    def build(form: Form) -> Form:
        form = align(form, NOWHERE)
        if len(form) == 1 and ratios.invertible(form[0][1]):
            parts = map(_plain_inverse, components(form[0][0]))
            return scale(multiply(*parts), ratios.invert(form[0][1]))
        return _plain_inverse(form)

    value, slope = dual_parts(body)
    result = by_cases((value,), build)
    return subtract(result, multiply(EPSILON, slope, result, result)) if slope else result


@remembered
def is_nonzero(body: Form) -> Form:
    if dual_parts(body)[1]:
        raise Refused("a condition has no derivative")
    return by_cases((body,), lambda form: _support(inverse(form)))


def _support(inverted: Form) -> Form:
    """[B ≠ 0], from the form of 1/B."""
    match inverted:
        case (((atoms, (), ()), weight),) if ratios.invertible(weight):
            ratios.invert(weight)
            parts = []
            for head, args in atoms:
                if head.kind == "inverse":
                    parts.append(atom(nonzero_head(head), *args))
                elif not head.positive:
                    parts.append(multiply(atom(head, *args), inverse(atom(head, *args))))
            return multiply(*parts)
    return multiply(inverted, inverse(inverted))


@remembered
def is_at_least_zero(body: Form) -> Form:
    def build(form: Form) -> Form:
        if (whole := as_linear(form)) is not None:
            return holds(whole)
        if nonnegative(form) or positive(scale(form, MINUS)):
            return UNIT if nonnegative(form) else ()
        head, args, _ = lift("sign", (_primitive(form)[1],), nonnegative=True)
        return atom(head, *args)

    if dual_parts(body)[1]:
        raise Refused("a condition has no derivative")
    return by_cases((body,), build)


def uninterpreted(kind: str, *bodies: Form, **traits: Any) -> Form:
    def build(*forms: Form) -> Form:
        head, args, _ = lift(kind, forms, **traits)
        return atom(head, *args)

    return by_cases(bodies, build)


@remembered
def exponential(body: Form) -> Form:
    def build(form: Form) -> Form:
        parts = []
        for monomial, weight in form:
            inner = lone_atom(((monomial, weight),))
            if weight.lead < 0:
                parts.append(inverse(build(((monomial, ratios.times(MINUS, weight)),))))
            elif inner and inner.head.kind == "log" and positive(inner.head.bodies[0]):
                parts.append(body_at(*inner))
            else:
                term = ((monomial, weight),)
                parts.append(uninterpreted("exp", term, nonnegative=True, positive=True))
        return multiply(*parts)

    note("exp and log")
    value, slope = dual_parts(body)
    return multiply(by_cases((value,), build), add(UNIT, multiply(EPSILON, slope)))


@remembered
def logarithm(body: Form) -> Form:
    """Equal to the logarithm where the body is positive; elsewhere it is just some number."""

    def build(form: Form) -> Form:
        if form == UNIT:
            return ()
        only = lone_atom(form)
        if only is not None and only.head.kind == "exp":
            return body_at(*only)
        if only is not None and only.head.kind == "inverse":
            return scale(logarithm(body_at(*only)), MINUS)
        if len(form) == 1 and coefficient_of(form) is None:
            parts = [constant(form[0][1]), *components(form[0][0])]
            if sum(part != UNIT for part in parts) > 1 and all(map(nonnegative, parts)):
                return add(*map(logarithm, parts))
        return uninterpreted("log", form)

    note("exp and log")
    value, slope = dual_parts(body)
    change = multiply(EPSILON, slope, inverse(value)) if slope else ()
    return add(by_cases((value,), build), change)


def chain_locals(sort: Sort) -> tuple[Index, Index, Index]:
    return local(INTEGER), local(sort, 1), local(sort, 2)


def is_stochastic(matrix: Form, column: Index) -> bool:
    return nonnegative(dual_parts(matrix)[0]) and same(summed(matrix, column), UNIT)


@remembered
def chain(matrix: Form, *ends: Arg) -> Form:
    """The product of `matrix`, given in `chain_locals`; `ends` are the two times and two states."""
    start, stop, (source, target) = integer(ends[0]), integer(ends[1]), indices_in(ends[2:])
    own = time, row, column = chain_locals(source.sort)
    if not is_stochastic(matrix, column):
        raise Refused("the rows of a matrix are not known to be distributions")
    value, slope = dual_parts(matrix)
    timed = time in free_indices(value)
    head, args, _ = lift("chain", (value,), own, sums=1, nonnegative=True, data=timed)
    result = atom(head, *args, start, stop, source, target)
    if not slope:
        return result
    k = temporary(INTEGER, matrix, start, stop, source, target)
    x = temporary(source.sort, k)
    y = temporary(source.sort, x)
    change = multiply(
        EPSILON,
        holds(linear(k).minus(start), stop.minus(linear(k)).shifted(-1)),
        atom(head, *args, start, linear(k), source, x),
        substitute(slope, {time: linear(k), row: x, column: y}),
        atom(head, *args, linear(k).shifted(1), stop, y, target),
    )
    return add(result, summed(change, k, x, y))


@remembered
def _remake(head: Head, args: tuple[Arg, ...]) -> Form:
    bodies = tuple(body_at(head, args, which=n) for n in range(len(head.bodies)))
    return rebuilt(head, bodies, args[len(head.params) :])


def rebuilt(head: Head, bodies: tuple[Form, ...], rest: tuple[Arg, ...]) -> Form:
    """The same operation as `head` on other bodies; `rest` are its kind's own arguments."""
    match head.kind:
        case "max":
            return maximum(bodies[0], head.locals[0])
        case "argmax":
            return maximiser(bodies[0], bodies[1], head.locals[0], rest[0])
        case "abs":
            return absolute(bodies[0])
        case "inverse":
            return inverse(bodies[0])
        case "nonzero":
            return is_nonzero(bodies[0])
        case "sign":
            return is_at_least_zero(bodies[0])
        case "exp":
            return exponential(bodies[0])
        case "chain":
            return chain(bodies[0], *rest)
    kept = ("data", "tag", "nonnegative")
    made = lift(head.kind, bodies, head.locals, **{name: getattr(head, name) for name in kept})
    return atom(made.head, *made.args, *rest)
