"""Changing a form at every depth at which a certain head occurs."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from bellcheck.prover.kernel.algebra import (
    atom,
    holds,
    multiply,
    substitute,
    summed,
)
from bellcheck.prover.kernel.compounds import rebuilt
from bellcheck.prover.kernel.forms import (
    Form,
    Head,
    add,
    bind,
    rename_args,
    scale,
)
from bellcheck.prover.kernel.integers import (
    Arg,
    Index,
    as_arg,
)
from bellcheck.prover.kernel.ledger import Refused
from bellcheck.prover.kernel.lifting import (
    body_at,
    temporary,
)
from bellcheck.prover.kernel.series import converges


class Change(NamedTuple):
    """What becomes of each atom of `head`, and then of each form around one.

    Neither function may bring in a temporary index.
    """

    head: Head
    of_atom: Callable[[tuple[Arg, ...]], Form]
    of_form: Callable[[Form], Form] = lambda form: form


def changed(form: Form, change: Change) -> Form:
    parts = []
    for monomial, weight in form:
        names: list[Index] = []
        for each in monomial.bound:
            names.append(temporary(each.sort, form, *names))
        opened = dict(zip(monomial.bound, map(as_arg, names), strict=True))
        factors = [holds(*(guard.renamed(opened) for guard in monomial.guards))]
        factors += [_in_atom(h, rename_args(args, opened), change) for h, args in monomial.atoms]
        product = multiply(*factors)
        if not all(converges(bind(each, *names)) for each, _ in product):
            raise Refused("a sum is no longer known to converge")
        parts.append(scale(summed(product, *names), weight))
    return change.of_form(add(*parts))


def _in_atom(head: Head, args: tuple[Arg, ...], change: Change) -> Form:
    if head == change.head:
        return change.of_atom(args)
    rebinds = head.kind == "defined" and head.data.placeholder == change.head
    if rebinds or change.head not in head.inside:
        return atom(head, *args)
    if not head.bodies:
        raise Refused("the head occurs inside a term that no rule covers")
    own: list[Index] = []
    for each in head.locals:
        own.append(temporary(each.sort, *args, *own))
    back = dict(zip(own, map(as_arg, head.locals), strict=True))
    opened = (body_at(head, args, *map(as_arg, own), which=n) for n in range(len(head.bodies)))
    bodies = tuple(substitute(changed(body, change), back) for body in opened)
    return rebuilt(head, bodies, args[len(head.params) :])
