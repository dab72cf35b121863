"""Tables defined by recursion or as fixed points.

In a body the table itself is a placeholder head. A body that is linear in it, through a multiple
of a stochastic matrix, is solved. Any other gives a head known only by its defining equation.
"""

from __future__ import annotations

from typing import NamedTuple

from bellcheck.language.terms import INTEGER, FixedPoint, Recursive
from bellcheck.prover.kernel import ratios
from bellcheck.prover.kernel.algebra import (
    align,
    atom,
    holds,
    multiply,
    normalise,
    substitute,
    summed,
)
from bellcheck.prover.kernel.compounds import chain, chain_locals, is_stochastic, lift
from bellcheck.prover.kernel.forms import (
    DELTA,
    NOWHERE,
    UNIT,
    Atom,
    Form,
    Head,
    Scope,
    Terms,
    add,
    bind,
    coefficient_of,
    free_indices,
    geometric_head,
    heads_in,
    rename_args,
    scale,
    subtract,
    without,
)
from bellcheck.prover.kernel.integers import (
    PARAMETER,
    Arg,
    Index,
    Linear,
    as_arg,
    fixed,
    indices_in,
    linear,
)
from bellcheck.prover.kernel.ledger import Refused, note
from bellcheck.prover.kernel.lifting import (
    body_at,
    local,
    temporary,
)
from bellcheck.prover.kernel.ratios import NOUGHT, Ratio, number
from bellcheck.prover.kernel.replacing import replaced
from bellcheck.prover.kernel.series import converges


class Definition(NamedTuple):
    table: Recursive | FixedPoint
    placeholder: Head
    recursive: bool
    # Each call moves the parameter at this place in this direction; None if there is no such one.
    descent: tuple[int, int] | None = None


def geometric(base: Ratio, exponent: Linear) -> Form:
    """base^exponent, wherever that is defined. The base must be zero or invertible."""
    if base == NOUGHT:
        return holds(exponent, exponent.scaled(-1))
    ratios.invert(base)
    scalar, pieces = ratios.factors(base)
    if scalar != 1:
        pieces += ((number(1 / scalar), -1) if abs(scalar) > 1 else (number(scalar), 1),)
    return multiply(*(atom(geometric_head(each), exponent.scaled(n)) for each, n in pieces))


def table_form(body: Form, params: tuple[Index, ...], about: Definition, tag: str) -> Form:
    """The table at `params`, the indices in which its body is written."""
    me, args = about.placeholder, tuple(map(as_arg, params))
    if me not in heads_in(body):
        return body
    if not about.recursive and (solved := _neumann(body, params, me)) is not None:
        return solved
    own = tuple(local(each.sort, place) for place, each in enumerate(params))
    inner = substitute(body, dict(zip(params, map(as_arg, own), strict=True)))
    head, outer, _ = lift("defined", (inner,), own, tag=repr(about[1:]) + tag, data=about)
    opaque = atom(head, *outer, *args)
    if about.descent is not None and about.descent[1] < 0:
        n = linear(params[about.descent[0]])
        if (solved := _iterated(body, params, me, params[about.descent[0]])) is not None:
            return add(multiply(holds(n), solved), multiply(holds(n.negation()), opaque))
    return opaque


class _Affine(NamedTuple):
    """table(x) = offset(x) + rate · Σ_y matrix(x, y) table(y), or with the matrix transposed."""

    offset: Form
    rate: Ratio
    matrix: Form
    variable: Index
    transposed: bool

    def applied(self, times: Linear, vector: Form) -> Form:
        y = temporary(self.variable.sort, self.matrix, vector, times, self.variable)
        ends = (y, self.variable) if self.transposed else (self.variable, y)
        power = multiply(geometric(self.rate, times), chain(self.matrix, fixed(0), times, *ends))
        return summed(multiply(power, substitute(vector, {self.variable: y})), y)

    def accumulated(self, count: Linear | None) -> Form | None:
        k = temporary(INTEGER, self.matrix, self.offset)
        limits = [linear(k)] if count is None else [linear(k), count.minus(linear(k)).shifted(-1)]
        summand = multiply(holds(*limits), self.applied(linear(k), self.offset))
        return convergent_sum(summand, k)


def convergent_sum(summand: Form, k: Index) -> Form | None:
    return summed(summand, k) if all(converges(bind(m, k)) for m, _ in summand) else None


def _affine(body: Form, me: Head, call: tuple[Arg, ...]) -> _Affine | None:
    offset = tuple(term for term in body if me not in heads_in((term,)))
    for place, x in enumerate(call):
        if isinstance(x, Linear):
            continue
        _, row, column = chain_locals(x.sort)
        terms: Terms = []
        for monomial, weight in (term for term in body if term not in offset):
            uses = [
                n for n, each in enumerate(monomial.atoms) if me in each.head.inside | {each.head}
            ]
            head, args = monomial.atoms[uses[0]]
            if len(uses) > 1 or head != me or (*args[:place], x, *args[place + 1 :]) != call:
                break
            terms.append(
                (without(monomial, *uses, adding=[Atom(DELTA, (args[place], column))]), weight)
            )
        else:
            entries = substitute(normalise(terms), {x: row})
            for transposed in (False, True):
                matrix = substitute(entries, {row: column, column: row}) if transposed else entries
                rate = coefficient_of(align(summed(matrix, column), NOWHERE))
                if rate is not None and ratios.invertible(rate):
                    matrix = scale(matrix, ratios.invert(rate))
                    if is_stochastic(matrix, column):
                        return _Affine(offset, rate, matrix, x, transposed)
    return None


def _neumann(body: Form, params: tuple[Index, ...], me: Head) -> Form | None:
    affine = _affine(body, me, tuple(map(as_arg, params)))
    if affine is None or not ratios.within_unit(affine.rate, strictly=True):
        return None
    note("Neumann series")
    return affine.accumulated(None)


def _iterated(body: Form, params: tuple[Index, ...], me: Head, n: Index) -> Form | None:
    """The table for n ≥ 0, if each step n − 1 → n is the same affine map."""
    first = substitute(body, {n: fixed(0)})
    later = normalise(body, Scope((linear(n).shifted(-1),)))
    affine = _affine(later, me, rename_args(tuple(map(as_arg, params)), {n: linear(n).shifted(-1)}))
    if affine is None or me in heads_in(first) or n in free_indices(affine.offset, affine.matrix):
        return None
    note("matrix power")
    gathered = affine.accumulated(linear(n))
    return None if gathered is None else add(affine.applied(linear(n), first), gathered)


def equation(head: Head, args: tuple[Arg, ...]) -> Form:
    """A form that is zero by the table's definition. A fixed point must be known to exist."""
    about: Definition = head.data
    outer, own = args[: len(head.params)], args[len(head.params) :]
    region = _well_founded(head, about) if about.recursive else UNIT
    region = substitute(region, dict(zip(head.params + head.locals, args, strict=True)))
    body = replaced(
        body_at(head, outer, *own), about.placeholder, lambda at: atom(head, *outer, *at)
    )
    return multiply(region, subtract(atom(head, *args), body))


def _well_founded(head: Head, about: Definition) -> Form:
    """Where the recursion surely ends: there its equation has a solution, defined or not."""
    if about.descent is None:
        raise Refused(f"the recursion of {about.table.name} is not known to end")
    n, direction = head.locals[about.descent[0]], about.descent[1]

    def stops(guard: Linear) -> bool:
        others = (each for each in indices_in([guard]) if each != n)
        return guard.weight(n) == -direction and all(each[0] == PARAMETER for each in others)

    calls = [m for m, c in head.bodies[0] if about.placeholder in heads_in(((m, c),))]
    if all(any(map(stops, monomial.guards)) for monomial in calls):
        return UNIT
    if direction < 0:
        return holds(linear(n))
    limits = [guard for monomial in calls for guard in monomial.guards if stops(guard)]
    return holds(limits[0].shifted(1)) if limits else ()
