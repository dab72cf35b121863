"""Compound heads: maxima, absolute values, inverses, logarithms, chains and the like.

Each is an uninterpreted function of its normalised bodies, so equal bodies give the same head.
What does not belong inside is moved out first: the trajectory, guards, and common factors.
"""

from __future__ import annotations

from typing import Any

from bellcheck.language.terms import INTEGER, Sort
from bellcheck.prover.kernel import ratios
from bellcheck.prover.kernel.algebra import (
    align,
    atom,
    completed,
    holds,
    multiply,
    same,
    substitute,
    summed,
)
from bellcheck.prover.kernel.forms import (
    NOWHERE,
    UNIT,
    Form,
    Head,
    add,
    coefficient_of,
    constant,
    free_indices,
    nonnegative,
    occurrences,
    positive,
    scale,
    subtract,
)
from bellcheck.prover.kernel.integers import (
    Arg,
    Index,
    indices_in,
    linear,
)
from bellcheck.prover.kernel.ledger import Refused, note, remembered
from bellcheck.prover.kernel.lifting import (
    EPSILON,
    Lifted,
    abstract,
    body_at,
    by_cases,
    components,
    dual_parts,
    local,
    lone_atom,
    temporary,
)
from bellcheck.prover.kernel.ratios import MINUS, UNITY
from bellcheck.prover.kernel.series import as_linear, integer
from bellcheck.prover.kernel.tensors import nonzero_head


def lift(kind: str, bodies: tuple[Form, ...], own: tuple[Index, ...] = (), **traits: Any) -> Lifted:
    return abstract(kind, bodies, own, remake=_remake, **traits)


def _primitive(body: Form) -> tuple[ratios.Ratio, Form]:
    common = ratios.content(weight for _, weight in body)
    return common, scale(body, ratios.invert(common))


def _varying(body: Form, variable: Index) -> tuple[Form, Form]:
    """The terms that depend on `variable`, and the others."""
    inside = tuple(term for term in body if variable in occurrences(term[0]))
    return inside, subtract(body, inside)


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

    return by_cases((body,), build)


def uninterpreted(kind: str, *bodies: Form, **traits: Any) -> Form:
    def build(*forms: Form) -> Form:
        head, args, _ = lift(kind, forms, **traits)
        return atom(head, *args)

    return by_cases(bodies, build)


def real_power(base: Form, exponent: Form) -> Form:
    def build(*forms: Form) -> Form:
        # The sign is that of this case's base: the head is used outside the case's guard too.
        return uninterpreted("power", *forms, nonnegative=nonnegative(forms[0]))

    return by_cases((base, exponent), build)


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
    # The new bodies may equal the old ones only under a hypothesis, so the sign is found afresh.
    signed = head.nonnegative and nonnegative(bodies[0])
    made = lift(head.kind, bodies, head.locals, data=head.data, tag=head.tag, nonnegative=signed)
    return atom(made.head, *made.args, *rest)
