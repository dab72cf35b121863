"""Which hints to establish before the search: the claim's own, standard ones, and lemmas."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from bellcheck.language import terms as t
from bellcheck.language.claims import Claim, Lemma
from bellcheck.language.mdp import at_time
from bellcheck.language.traversal import free_symbols, fresh, walk
from bellcheck.prover.classical import by_inequalities
from bellcheck.prover.kernel import ratios
from bellcheck.prover.kernel.ledger import Exhausted, Refused, allowance
from bellcheck.prover.kernel.moves import (
    Establish,
    subgoals,
)
from bellcheck.prover.kernel.proofs import Plan
from bellcheck.prover.kernel.sequents import Sequent
from bellcheck.prover.kernel.translation import is_scalar
from bellcheck.prover.search import BOUND_WORK, is_about_order, solve

# Multiples of the work allowed for a search with no hints.
GLANCE, STANDARD_EFFORT, HINTED_EFFORT = 0.1, 2, 4
MOST_STANDARD_HINTS, MOST_LEMMAS = 2, 6


def _standard(whole: t.Node, *, bounds: bool) -> list[Establish]:
    """How a return compares with an optimal table: V^π* = V* and, for `bounds`, V^π ≤ V*."""
    equations: dict[t.Condition, None] = {}
    comparisons: dict[t.Condition, None] = {}
    nodes = list(walk(whole))
    tables = [each for each in nodes if isinstance(each, t.FixedPoint | t.Recursive)]
    for mean in nodes if tables else ():
        if not isinstance(mean, t.Expect) or not isinstance(mean.body, t.Series):
            continue
        s = fresh(t.Var("s", t.STATE), whole, mean.body, mean.process)
        value, time, last = replace(mean, state=s, action=None), mean.time, mean.body.last
        for table in tables:
            folds = [each.fold for each in walk(table.body) if isinstance(each, t.Reduce)]
            if table.sorts != (t.INTEGER,) * (last is not None) + (t.STATE,):
                continue
            is_greedy, best = table in walk(mean.process.policy), at_time(table, time, s)
            hint: t.Condition = t.Compare(
                "=" if is_greedy else ">=" if "min" in folds else "<=", value, best
            )
            if last is not None:
                hint = t.Or((time > last + 1, hint))
                hint = t.ForAll(time, hint) if isinstance(time, t.Var) else hint
            if is_greedy:
                equations[hint] = None
            elif bounds and ("max" in folds or "min" in folds):
                comparisons[hint] = None
    return list(map(Establish, [*equations, *comparisons][:MOST_STANDARD_HINTS]))


class Planner:
    def __init__(self, claim: Claim, lemmas: Sequence[Lemma], effort: float) -> None:
        self._claim, self._lemmas, self._effort = claim, lemmas, effort
        self._symbols = free_symbols(claim.whole)

    def __call__(self, sequent: Sequent) -> Plan | None:
        hints = [Establish(step) for step in self._claim.steps]
        plan = self._direct(sequent, GLANCE) or self._classical(sequent, self._claim.statement, 1)
        if plan is None and hints:
            plan = self._with(sequent, hints, HINTED_EFFORT)
        elif plan is None:
            # A direct search would wander for long before it stumbled on V^π* = V*.
            greedy = _standard(self._claim.whole, bounds=False)
            plan = self._with(sequent, greedy, STANDARD_EFFORT) if greedy else None
            plan = plan or self._direct(sequent, 1)
        if plan is not None or (sequent.relation == "=" and not is_about_order(sequent)):
            return plan
        if standard := _standard(self._claim.whole, bounds=sequent.relation != "="):
            plan = self._with(
                sequent, standard + hints, HINTED_EFFORT if hints else STANDARD_EFFORT
            )
        if plan is None and (cited := list(self._cited())):
            plan = self._with(sequent, cited + hints, HINTED_EFFORT)
        return plan

    def _cited(self) -> Iterator[Establish]:
        """The last few lemmas that speak of this claim's symbols, under its hypotheses."""
        relevant = [
            lemma
            for lemma in self._lemmas
            if lemma.claim.statement is not self._claim.statement
            and not (lemma.claim.exists or lemma.claim.only)
            and set(free_symbols(lemma.claim.whole)) <= set(self._symbols)
            and set(lemma.claim.given) <= set(self._claim.given)
        ]
        for lemma in relevant[-MOST_LEMMAS:]:
            yield from map(Establish, lemma.claim.steps)
            yield Establish(lemma.claim.statement, lemma.name)

    def _direct(self, sequent: Sequent, effort: float) -> Plan | None:
        return solve(sequent, self._rates(sequent), effort * self._effort)

    def _classical(self, sequent: Sequent, written: t.Condition, effort: float) -> Plan | None:
        return by_inequalities(sequent, written, self._rates(sequent), effort * self._effort)

    def _rates(self, sequent: Sequent) -> tuple[ratios.Ratio, ...]:
        values = dict(sequent.values)
        scalars = [s for s in self._symbols if is_scalar(s)]
        scalars = [s for s in scalars if s.role == "discount"] or scalars
        rates = [values.get(symbol) or ratios.scalar(symbol) for symbol in scalars]
        usable = (
            r for r in rates if ratios.nonnegative(r) and ratios.within_unit(r, strictly=True)
        )
        return tuple(usable)

    def _with(self, sequent: Sequent, hints: list[Establish], effort: float) -> Plan | None:
        """Establish each hint that can be; one that cannot is passed over."""
        if not hints:
            return self._direct(sequent, effort)
        with suppress(Exhausted, Refused), allowance(HINTED_EFFORT * BOUND_WORK):
            *goals, rest = subgoals(sequent, hints[0])
            plans = [self._hinted(goal, hints[0].condition, effort) for goal in goals]
            if all(plans):
                last = self._with(rest, hints[1:], effort)
                return last and Plan(hints[0], (*filter(None, plans), last))
        return self._with(sequent, hints[1:], effort)

    def _hinted(self, sequent: Sequent, hint: t.Condition, effort: float) -> Plan | None:
        """A hint often needs none before it, and they would only distract the search."""
        facts = tuple(fact for fact in sequent.facts if fact.source != "earlier step")
        alone = replace(sequent, facts=facts)
        plan = self._direct(alone, GLANCE) or self._classical(alone, hint, effort)
        if plan is None and facts != sequent.facts:
            plan = self._direct(sequent, GLANCE) or self._direct(alone, 1)
        return plan or self._direct(sequent, effort)
