"""From a failure of the tabulated claim to a counterexample in the claim's own symbols."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from flint import arb

from bellcheck.language.build import indices_of
from bellcheck.language.claims import Claim
from bellcheck.language.terms import Symbol
from bellcheck.language.traversal import free_vars
from bellcheck.on_model.search import Failure, Tabulated
from bellcheck.on_model.worlds import ALLOWANCE, in_order
from bellcheck.refuter import (
    Budget,
    CannotEvaluate,
    Counterexample,
    Evidence,
    Instance,
    InstanceError,
    refute,
    replay,
)
from bellcheck.refuter.families import OnDemand
from bellcheck.refuter.instances import Point, to_instance, with_derivatives
from bellcheck.refuter.sides import deciding_sides, text_of
from bellcheck.refuter.tensors import Array, axis_of


def confirmed(
    tabulated: Tabulated, failure: Failure, budget: Budget, *, small: bool
) -> Counterexample | None:
    """None unless the second evaluator agrees.

    On a small model both evaluators redo the claim as it was stated. On a large one, the second
    takes the solver's exact values as given and redoes the rest.
    """
    m, marks = failure.machine, failure.seen.failures
    places = dict(zip(marks.axes, np.argwhere(marks.data)[0].tolist(), strict=False))
    finite = (var for var in free_vars(tabulated.claim.whole) if var.over.finite)
    point = Point(m.world, failure.env | {var: places.get(axis_of(var), 0) for var in finite})
    try:
        with m.running(ALLOWANCE):
            model = _model(tabulated, failure, point)
            left, right, where = deciding_sides(m, tabulated.problem.claim.statement, point.values)
        if small:
            match refute(tabulated.claim, budget=budget, fixed=model):
                case Counterexample() as found:
                    return found
                case Evidence():
                    return None
        again = replay(tabulated.problem.claim, to_instance(tabulated.problem.whole, point))
    except (CannotEvaluate, InstanceError):
        return None
    exact = not isinstance(left, arb) and not isinstance(right, arb)
    sides = text_of(left), text_of(right)
    differ = exact and again.exact and (again.lhs, again.rhs) != sides
    if again.given is not True or again.holds is not False or differ:
        return None
    variables = {var.name: at for var, at in where.items()} | model.variables
    return Counterexample(replace(model, variables=variables), *sides, exact)


def _model(tabulated: Tabulated, failure: Failure, point: Point) -> Instance:
    """A table that a hypothesis defines is written out, unless it is irrational."""
    m, written = failure.machine, dict[Symbol, Array]()
    for symbol, table in tabulated.derived.items():
        params = indices_of(table)
        written[symbol] = in_order(m, m.value(table(*params), failure.env), params)
        if any(isinstance(entry, arb) for entry in written[symbol].flat):
            return _shown(tabulated.built.claim, point)
    tables = OnDemand(m.world.tables.__getitem__, written)
    return _shown(tabulated.claim, Point(replace(m.world, tables=tables), point.values))


def _shown(claim: Claim, point: Point) -> Instance:
    return with_derivatives(claim.whole, to_instance(claim.whole, point))
