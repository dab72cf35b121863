"""A search that follows a written proof. The kernel proves each line again, lemmas included."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from bellcheck.language.claims import Claim
from bellcheck.language.terms import Condition
from bellcheck.prover.kernel.facts import Fact
from bellcheck.prover.kernel.ledger import Exhausted, Refused, allowance
from bellcheck.prover.kernel.moves import Establish, subgoals
from bellcheck.prover.kernel.proofs import Plan
from bellcheck.prover.kernel.sequents import Sequent
from bellcheck.prover.planner import GLANCE, HINTED_EFFORT, Planner
from bellcheck.prover.search import BOUND_WORK, add_up

_MOST_SEARCHES = 300


@dataclass(frozen=True)
class Outline:
    """`condition` follows from the conditions of its `parts`, and each of those from its own.

    The parts are worked out only if they are needed. Each may use the `premises`.
    """

    condition: Condition
    parts: Callable[[], Sequence[Outline]] = tuple
    premises: Callable[[], Sequence[Outline]] = tuple


class OutlinePlanner(Planner):
    def __init__(self, claim: Claim, outline: Outline, effort: float) -> None:
        super().__init__(claim, (), effort)
        self._outline, self._left = outline, _MOST_SEARCHES

    def __call__(self, sequent: Sequent) -> Plan | None:
        return self._follow(sequent, self._outline)

    def _follow(self, sequent: Sequent, outline: Outline) -> Plan | None:
        self._left -= 1
        if self._left < 0:
            return None
        if plan := self._direct(sequent, GLANCE):
            return plan
        premises = outline.premises()
        pending = [*((each, True) for each in premises), *((e, False) for e in outline.parts())]
        return self._after(sequent, sequent.facts, pending, outline.condition)

    def _after(
        self,
        sequent: Sequent,
        shared: tuple[Fact, ...],
        pending: list[tuple[Outline, bool]],
        goal: Condition,
    ) -> Plan | None:
        """A part sees only the facts `shared`, since its siblings would distract the search."""
        if not pending:
            return add_up(sequent, self._effort) or self._hinted(sequent, goal, 1)
        (part, is_premise), move = pending[0], Establish(pending[0][0].condition)
        with suppress(Exhausted, Refused), allowance(HINTED_EFFORT * BOUND_WORK):
            *goals, rest = subgoals(sequent, move)
            plans = [self._follow(replace(each, facts=shared), part) for each in goals]
            if all(plans):
                shared += rest.facts[len(sequent.facts) :] * is_premise
                last = self._after(rest, shared, pending[1:], goal)
                return last and Plan(move, (*filter(None, plans), last))
        return self._after(sequent, shared, pending[1:], goal)
