"""Best-first search for a plan. It is bounded by counted work, and the kernel replays its result."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from bellcheck.language.claims import Claim, Lemma
from bellcheck.language.traversal import free_symbols
from bellcheck.prover import candidates
from bellcheck.prover.kernel import ratios
from bellcheck.prover.kernel.forms import is_nonnegative
from bellcheck.prover.kernel.ledger import Exhausted, Refused, allowance, spend
from bellcheck.prover.kernel.proofs import Plan
from bellcheck.prover.kernel.ratios import Ratio
from bellcheck.prover.kernel.sequents import (
    Antisymmetry,
    Establish,
    Evident,
    Move,
    Sequent,
    subgoals,
)
from bellcheck.prover.kernel.translation import is_scalar

EQUATION_WORK = 1_500
BOUND_WORK = 6_000
HINT_WORK = 20_000
MOST_LEMMAS = 6


class _Goal(NamedTuple):
    sequent: Sequent
    untouched: bool = True  # No fact has been used yet, so an induction may still start here.


class _Node(NamedTuple):
    open: tuple[_Goal, ...]
    moves: tuple[tuple[Move, int], ...]  # In prefix order, each with its number of subgoals.

    def after(self, move: Move, *, untouched: bool) -> _Node:
        first, *others = self.open
        goals = [
            _Goal(each, first.untouched and untouched) for each in subgoals(first.sequent, move)
        ]
        return _Node((*goals, *others), (*self.moves, (move, len(goals))))

    def settled(self) -> _Node:
        """Close the evident goals, and make the moves that lose nothing."""
        node = self
        while node.open:
            sequent = node.open[0].sequent
            move = Evident() if sequent.is_evident else candidates.forced(sequent)
            if move is None:
                break
            spend()
            node = node.after(move, untouched=True)
        return node


def _difficulty(sequent: Sequent) -> float:
    total = 0.0
    for monomial, weight in sequent.goal:
        harmless = (
            sequent.relation != "="
            and ratios.nonnegative(weight)
            and is_nonnegative(monomial, sequent.scope)
        )
        total += 0.2 if harmless else 1 + 0.1 * len(monomial.atoms)
    return total


def _successors(node: _Node, rates: tuple[Ratio, ...]) -> Iterator[tuple[_Node, float]]:
    """Each with a handicap, in terms of a goal."""
    sequent, untouched = node.open[0]
    moves: list[Move] = [*dict.fromkeys(candidates.uses(sequent)), *candidates.sign_splits(sequent)]
    if untouched:
        moves += candidates.inductions(sequent)
    for move in moves:
        with suppress(Refused):
            yield node.after(move, untouched=False), 0
    if not untouched:
        return
    if sequent.relation == "=" and _is_about_order(sequent):
        yield node.after(Antisymmetry(), untouched=True), 0
    for worst in candidates.worst_cases(sequent, rates):
        with suppress(Refused):
            start = node.after(worst, untouched=False)
            yield start, -1
            for uses in candidates.comparisons(sequent, start.open[0].sequent, worst):
                compared = start
                for use in uses:
                    compared = compared.after(use, untouched=False)
                yield compared, -2


def _is_about_order(sequent: Sequent) -> bool:
    kinds = ("max", "argmax", "abs", "defined")
    return bool(sequent.facts) or any(head.kind in kinds for head in sequent.heads)


def _tree(moves: Iterator[tuple[Move, int]]) -> Plan:
    move, branches = next(moves)
    return Plan(move, tuple(_tree(moves) for _ in range(branches)))


def _search(sequent: Sequent, rates: tuple[Ratio, ...], work: int) -> Plan | None:
    with suppress(Exhausted, Refused), allowance(work):
        order, start = count(), _Node((_Goal(sequent),), ()).settled()
        queue, seen = [(0.0, next(order), 0.0, start)], set()
        while start.open and queue:
            _, _, behind, node = heappop(queue)
            spend(len(node.open[0].sequent.goal))
            for child, handicap in _successors(node, rates):
                child = child.settled()
                if not child.open:
                    return _tree(iter(child.moves))
                first = child.open[0].sequent
                key = len(child.open), first.goal, first.relation, first.scope, len(first.facts)
                if key in seen:
                    continue
                seen.add(key)
                if len(child.open) < len(node.open):
                    handicap -= 100
                past = behind + handicap + 0.5
                heappush(queue, (past + _difficulty(first), next(order), past, child))
        if not start.open:
            return _tree(iter(start.moves))
    return None


class Planner:
    """Finds plans for the goals of one claim, with its hints and then with lemmas."""

    def __init__(self, claim: Claim, lemmas: Sequence[Lemma]) -> None:
        self._claim, self._lemmas = claim, lemmas
        self._symbols = free_symbols(claim.whole)

    def __call__(self, sequent: Sequent) -> Plan | None:
        hints = [Establish(step) for step in self._claim.steps]
        if hints:
            plan = self._direct(sequent, 100) or self._with(sequent, hints)
        else:
            plan = self._direct(sequent, EQUATION_WORK if sequent.relation == "=" else BOUND_WORK)
        if plan is None and self._lemmas and (sequent.relation != "=" or _is_about_order(sequent)):
            cited = list(self._cited())
            plan = self._with(sequent, cited + hints) if cited else None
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

    def _direct(self, sequent: Sequent, work: int) -> Plan | None:
        values = dict(sequent.values)
        scalars = [s for s in self._symbols if is_scalar(s)]
        scalars = [s for s in scalars if s.role == "discount"] or scalars
        rates = [values.get(symbol) or ratios.scalar(symbol) for symbol in scalars]
        usable = (
            r for r in rates if ratios.nonnegative(r) and ratios.within_unit(r, strictly=True)
        )
        return _search(sequent, tuple(usable), work)

    def _with(self, sequent: Sequent, hints: list[Establish]) -> Plan | None:
        """Establish each hint that can be; one that cannot is passed over."""
        if not hints:
            return self._direct(sequent, HINT_WORK)
        with suppress(Exhausted, Refused), allowance(HINT_WORK):
            *goals, rest = subgoals(sequent, hints[0])
            plans = [self._direct(goal, HINT_WORK) for goal in goals]
            if all(plans):
                last = self._with(rest, hints[1:])
                return last and Plan(hints[0], (*filter(None, plans), last))
        return self._with(sequent, hints[1:])
