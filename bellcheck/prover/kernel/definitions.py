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
    Monomial,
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
    BOUND,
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
from bellcheck.prover.kernel.replacing import Change, changed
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
    if about.descent is None:
        return opaque
    n, direction = params[about.descent[0]], about.descent[1]
    for active in dict.fromkeys(guard for monomial, _ in body for guard in monomial.guards):
        others = [each for each in indices_in([active]) if each != n]
        if active.weight(n) == -direction and all(
            v[0] != BOUND and v not in params for v in others
        ):
            solved = _iterated(body, params, me, n, active)
            if solved is not None:
                reached = active.shifted(1)
                beyond = normalise(body, Scope((reached.negation(),)))
                rest = opaque if me in heads_in(beyond) else beyond
                return add(
                    multiply(holds(reached), solved), multiply(holds(reached.negation()), rest)
                )
    return opaque


class _Affine(NamedTuple):
    """table(x) = offset(x) + rate · Σ_y matrix(x, y) table(y), or with the matrix transposed.

    With no `variable` there is no matrix: table = offset + rate · table.
    """

    offset: Form
    rate: Ratio
    variable: Index | None = None
    matrix: Form = ()
    transposed: bool = False

    def applied(self, start: Linear, stop: Linear, vector: Form) -> Form:
        """The linear part at each of the times start..stop − 1, applied to the vector."""
        vector = multiply(geometric(self.rate, stop.minus(start)), vector)
        if self.variable is None:
            return vector
        y = temporary(self.variable.sort, self.matrix, vector, start, stop)
        ends = (y, self.variable) if self.transposed else (self.variable, y)
        steps = chain(self.matrix, start, stop, *ends)
        return summed(multiply(steps, substitute(vector, {self.variable: y})), y)


def convergent_sum(summand: Form, k: Index) -> Form | None:
    return summed(summand, k) if all(converges(bind(m, k)) for m, _ in summand) else None


def _affine(body: Form, me: Head, call: tuple[Arg, ...]) -> _Affine | None:
    offset = tuple(term for term in body if me not in heads_in((term,)))
    rate = dict(body).get(Monomial((Atom(me, call),)))
    if rate is not None and len(offset) + 1 == len(body):
        return _Affine(offset, rate) if ratios.invertible(rate) else None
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
                        return _Affine(offset, rate, x, matrix, transposed)
    return None


def _neumann(body: Form, params: tuple[Index, ...], me: Head) -> Form | None:
    affine = _affine(body, me, tuple(map(as_arg, params)))
    if affine is None or not ratios.within_unit(affine.rate, strictly=True):
        return None
    note("Neumann series")
    k = temporary(INTEGER, body)
    summand = affine.applied(fixed(0), linear(k), affine.offset)
    return convergent_sum(multiply(holds(linear(k)), summand), k)


def _iterated(
    body: Form, params: tuple[Index, ...], me: Head, n: Index, active: Linear
) -> Form | None:
    """The table where `active` ≥ −1, if its body is affine where that is ≥ 0, and ends at −1."""
    direction, edge = -active.weight(n), active.shifted(1).solved(n)
    first = substitute(body, {n: edge})
    call = rename_args(tuple(map(as_arg, params)), {n: linear(n).shifted(direction)})
    affine = _affine(normalise(body, Scope((active,))), me, call)
    if affine is None or me in heads_in(first):
        return None
    if affine.variable is not None and n in free_indices(affine.matrix):
        # Matrices that vary must come out in the order of time.
        if affine.transposed != (direction < 0):
            return None
        time = chain_locals(affine.variable.sort)[0]
        affine = affine._replace(matrix=substitute(affine.matrix, {n: linear(time)}))

    def carried(source: Linear, vector: Form) -> Form:
        if direction > 0:
            return affine.applied(linear(n), source, vector)
        return affine.applied(source.shifted(1), linear(n).shifted(1), vector)

    note("linear recursion")
    k = temporary(INTEGER, body)
    between = holds(linear(k).minus(linear(n)).scaled(direction), active.renamed({n: linear(k)}))
    gathered = carried(linear(k), substitute(affine.offset, {n: linear(k)}))
    return add(carried(edge, first), summed(multiply(between, gathered), k))


def equation(head: Head, args: tuple[Arg, ...]) -> Form:
    """A form that is zero by the table's definition. A fixed point must be known to exist."""
    about: Definition = head.data
    outer, own = args[: len(head.params)], args[len(head.params) :]
    region = _well_founded(head, about) if about.recursive else UNIT
    region = substitute(region, dict(zip(head.params + head.locals, args, strict=True)))
    itself = Change(about.placeholder, lambda at: atom(head, *outer, *at))
    body = changed(body_at(head, outer, *own), itself)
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
