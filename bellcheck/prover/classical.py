"""A short search that starts from the classical inequalities that a goal calls for."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from bellcheck.language import terms as t
from bellcheck.language.traversal import walk
from bellcheck.prover.convexity import proposals
from bellcheck.prover.kernel.forms import Form, subtract
from bellcheck.prover.kernel.inequalities import SquareBothSides, SumUp, is_root
from bellcheck.prover.kernel.ledger import Exhausted, Refused, allowance
from bellcheck.prover.kernel.lifting import body_at
from bellcheck.prover.kernel.moves import Evident, subgoals
from bellcheck.prover.kernel.proofs import Plan
from bellcheck.prover.kernel.ratios import Ratio
from bellcheck.prover.kernel.sequents import Sequent
from bellcheck.prover.kernel.translation import translate
from bellcheck.prover.search import solve

MOST_INEQUALITIES = 6
SETUP_WORK = 2_500
# Shares of the work allowed for a plain search.
CONDITION_EFFORT, FINAL_EFFORT = 0.05, 0.15
# With less, not even one inequality could be used.
LEAST_EFFORT = 0.5

Rates = tuple[Ratio, ...]


def by_inequalities(
    sequent: Sequent, written: t.Condition, rates: Rates, effort: float
) -> Plan | None:
    """`written` is the goal as it was stated, before its squares were multiplied out."""
    effort = max(effort, LEAST_EFFORT)
    if sequent.relation != "=":
        with suppress(Exhausted, Refused), allowance(int(SETUP_WORK * effort)):
            bases = [translate(base, sequent.values) for base in _squared(written)]
            plan = _without_roots(sequent, bases, rates, effort)
            return plan or _with_sums(sequent, bases, rates, effort)
    return None


def _squared(written: t.Node) -> Iterator[t.Term]:
    for node in walk(written):
        match node:
            case t.Power(t.Builtin("abs", (base,)) | base, t.Number(value)) if value == 2:
                yield base
            case t.Multiply(factors):
                yield from (each for each in dict.fromkeys(factors) if factors.count(each) > 1)


def _without_roots(sequent: Sequent, bases: list[Form], rates: Rates, effort: float) -> Plan | None:
    rooted = [term for term in sequent.goal if any(is_root(head) for head, _ in term[0].atoms)]
    if len(rooted) == 1:
        with suppress(Refused):
            move = SquareBothSides(rooted[0][0])
            *conditions, squared = subgoals(sequent, move)
            smaller = subtract(tuple(rooted), sequent.goal)
            sizes = [a for m, _ in smaller for a in m.atoms if a.head.kind == "abs" and not m.bound]
            bases = [*bases, smaller, *(body_at(*each) for each in sizes)]
            plans = _each_of(conditions, effort)
            last = plans is not None and (
                _with_sums(squared, bases, rates, effort)
                or solve(squared, rates, effort * CONDITION_EFFORT)
            )
            if plans is not None and last:
                return Plan(move, (*plans, last))
    return None


def _each_of(conditions: list[Sequent], effort: float) -> list[Plan] | None:
    plans = []
    for each in conditions:
        plan = Plan(Evident()) if each.is_evident else solve(each, (), effort * CONDITION_EFFORT)
        if plan is None:
            return None
        plans.append(plan)
    return plans


def _with_sums(sequent: Sequent, bases: list[Form], rates: Rates, effort: float) -> Plan | None:
    learned: list[tuple[SumUp, list[Plan]]] = []
    tried = set()
    with suppress(Exhausted):
        for move in islice(proposals(sequent, list(dict.fromkeys(bases))), 2 * MOST_INEQUALITIES):
            if move in tried or len(learned) == MOST_INEQUALITIES:
                continue
            tried.add(move)
            with suppress(Refused):
                *conditions, rest = subgoals(sequent, move)
                is_new = rest.facts[-1].form and rest.facts[-1] not in sequent.facts
                if is_new and (plans := _each_of(conditions, effort)) is not None:
                    learned.append((move, plans))
                    sequent = rest
    plan = solve(sequent, rates, effort * FINAL_EFFORT) if learned else None
    if plan is None:
        return None
    for move, plans in reversed(learned):
        plan = Plan(move, (*plans, plan))
    return plan
