"""Best-first search for a plan, bounded by counted work. The kernel replays its result."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from contextlib import suppress
from functools import lru_cache
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from bellcheck.prover import candidates
from bellcheck.prover.kernel import ratios
from bellcheck.prover.kernel.forms import Form, Head, Monomial, scale
from bellcheck.prover.kernel.ledger import Exhausted, Refused, allowance, spend
from bellcheck.prover.kernel.moves import (
    Antisymmetry,
    Attained,
    Clear,
    Evident,
    Holder,
    Move,
    Use,
    subgoals,
)
from bellcheck.prover.kernel.proofs import Plan
from bellcheck.prover.kernel.ratios import Ratio
from bellcheck.prover.kernel.sequents import Sequent

EQUATION_WORK = 1_500
BOUND_WORK = 7_000

_COSTS = {"attained": 2.5, "signs": 2, "domain": 0.7}


class _Goal(NamedTuple):
    sequent: Sequent
    cost: float = 0  # Of the moves that led to it.
    untouched: bool = True  # No fact has been used yet, so an induction may still start here.
    earlier: frozenset[Hashable] = frozenset()  # The outlines of the goals that led to it.
    bounds: frozenset[Head] = frozenset()


class _Node(NamedTuple):
    open: tuple[_Goal, ...]
    moves: tuple[tuple[Move, int], ...]  # In prefix order, each with its number of subgoals.

    def after(self, move: Move, cost: float = 0, *, forced: bool = False) -> _Node:
        first, *others = self.open
        earlier, bounds = first.earlier | {_outline(first.sequent)}, first.bounds
        if isinstance(move, Use) and move.origin and move.fact.source == "upper bound":
            bounds |= {move.origin.head}
        goals = [
            _Goal(each, first.cost + cost, first.untouched and forced, earlier, bounds)
            for each in subgoals(first.sequent, move)
        ]
        return _Node((*goals, *others), (*self.moves, (move, len(goals))))

    def settled(self, *, eager: bool = True) -> _Node:
        """Close the evident goals, and make the moves that lose nothing.

        Unless `eager`, a maximum or an absolute value stays closed, for a fact to cancel it whole.
        """
        node = self
        while node.open:
            sequent, bounds = node.open[0].sequent, node.open[0].bounds
            move = Evident() if sequent.is_evident else candidates.forced(sequent, bounds)
            if move is None or (isinstance(move, Attained) and not eager):
                break
            spend()
            node = node.after(move, forced=True)
        return node


def _outline(sequent: Sequent) -> Hashable:
    """Equal for goals that differ by a positive factor."""
    return _primitive(sequent.goal), sequent.relation, sequent.scope.known


@lru_cache(maxsize=2_000)
def _primitive(goal: Form) -> Form:
    return scale(goal, _unscaling(frozenset(weight for _, weight in goal))) if goal else goal


@lru_cache(maxsize=2_000)
def _unscaling(weights: frozenset[Ratio]) -> Ratio:
    return ratios.invert(ratios.content(weights))


def _size(monomial: Monomial) -> float:
    """A maximum weighs what it holds, so that opening one does not look like a setback."""
    total = 1 + 0.1 * len(monomial.atoms)
    for head, args in monomial.atoms:
        if head.kind in ("max", "abs"):
            total += _size_inside(head) - 1
        elif head.kind == "defined" and args and candidates.is_free(*args):
            total += 1.3
    return total


@lru_cache(maxsize=2_000)
def _size_inside(head: Head) -> float:
    return sum(_size(inner) for inner, _ in head.bodies[0])


def _difficulty(sequent: Sequent) -> float:
    return sum(0.2 if candidates.is_harmless(sequent, m, c) else _size(m) for m, c in sequent.goal)


def _cost(use: Use, in_the_open: set[Head]) -> float:
    remote = use.origin is not None and use.origin.head not in in_the_open
    # To bound a probability by 1 gives away much, and is seldom the way.
    crude = use.origin is not None and use.fact.source == "domain" and use.origin.head.sums > 0
    return _COSTS.get(use.fact.source, 0.4) + remote + 3 * crude


def _successors(node: _Node, rates: tuple[Ratio, ...]) -> Iterator[_Node]:
    sequent, untouched = node.open[0].sequent, node.open[0].untouched
    forms = [sequent.goal, *(fact.form for fact in sequent.facts if fact.source not in _COSTS)]
    heads = {atom.head for form in forms for monomial, _ in form for atom in monomial.atoms}
    moves: list[tuple[Move, float]] = []
    moves += [(use, _cost(use, heads)) for use in dict.fromkeys(candidates.uses(sequent))]
    moves += [(use, 3) for use in candidates.unsignings(sequent)]
    moves += [(split, 2) for split in candidates.sign_splits(sequent)]
    moves += [
        (move, 0 if isinstance(move, Clear) else 3) for move in candidates.rearrangements(sequent)
    ]
    moves += [(move, 0.4) for move in candidates.rewrites(sequent)]
    if untouched:
        moves += [(move, -2) for move in candidates.inductions(sequent)]
        moves += [(move, -1) for move in dict.fromkeys(candidates.holders(sequent))]
    for move, cost in moves:
        with suppress(Refused):
            yield node.after(move, cost)
    for worst in candidates.worst_cases(sequent, rates) if untouched else ():
        with suppress(Refused):
            start = node.after(worst, -1.5)
            yield start
            for uses in candidates.comparisons(start.open[0].sequent, worst.rate):
                compared = start
                for use in uses:
                    compared = compared.after(use, -1.5 / len(uses))
                yield compared


def _combinations(node: _Node) -> Iterator[_Node]:
    """The successors that use nothing but hypotheses and earlier steps."""
    for use in dict.fromkeys(candidates.uses(node.open[0].sequent, stated_only=True)):
        with suppress(Refused):
            yield node.after(use, 2)
    # Only a search that is not eager has left this undone.
    move = candidates.forced(node.open[0].sequent, node.open[0].bounds)
    if isinstance(move, Attained) and move.extreme.head.kind == "max":
        yield node.after(move, 4)


def _is_hopeless(goal: _Goal) -> bool:
    """It has come round again, or leans on the very worst case that is to be bounded."""
    return _outline(goal.sequent) in goal.earlier or any(
        candidates.is_least(monomial) and ratios.nonnegative(weight)
        for monomial, weight in goal.sequent.goal
    )


def is_about_order(sequent: Sequent) -> bool:
    kinds = ("max", "argmax", "abs", "defined")
    return bool(sequent.facts) or any(head.kind in kinds for head in sequent.heads)


def _tree(moves: Iterator[tuple[Move, int]]) -> Plan:
    move, branches = next(moves)
    return Plan(move, tuple(_tree(moves) for _ in range(branches)))


@lru_cache(maxsize=200)
def _search(
    sequent: Sequent, rates: tuple[Ratio, ...] | None, work: int, eager: bool = True
) -> Plan | None:
    """With `rates` None, it only adds up what has been stated."""
    with suppress(Exhausted, Refused), allowance(work):
        order, start = count(), _Node((_Goal(sequent),), ()).settled(eager=eager)
        if not start.open:
            return _tree(iter(start.moves))
        queue, seen = [(0.0, next(order), start)], set()
        while queue:
            node = heappop(queue)[2]
            spend(10 + len(node.open[0].sequent.goal))
            children = _combinations(node) if rates is None else _successors(node, rates)
            for child in (each.settled(eager=eager) for each in children):
                if not child.open:
                    return _tree(iter(child.moves))
                first, closed = child.open[0], len(child.open) < len(node.open)
                if closed:
                    # Other ways to reach the same remaining goals are of no interest.
                    last = node.open[-len(child.open)]
                    queue = sorted(e for e in queue if not any(g is last for g in e[2].open))
                key = _outline(first.sequent), len(child.open), len(first.sequent.facts)
                repeated = key in seen or _is_hopeless(first)
                if closed or not repeated or isinstance(child.moves[-1][0], Holder):
                    seen.add(key)
                    heappush(queue, (first.cost + _difficulty(first.sequent), next(order), child))
                if closed:
                    break
    return None


def add_up(sequent: Sequent, effort: float) -> Plan | None:
    """A plan that adds up the stated facts, at most at a point where a maximum is attained."""
    return _search(sequent, None, int(effort * EQUATION_WORK), False) if sequent.facts else None


def solve(sequent: Sequent, rates: tuple[Ratio, ...], effort: float) -> Plan | None:
    hinted = any(fact.source == "earlier step" for fact in sequent.facts)
    if hinted and (plan := _search(sequent, None, EQUATION_WORK)) is not None:
        return plan
    if sequent.relation != "=":
        return _search(sequent, rates, int(effort * BOUND_WORK))
    plan = _search(sequent, rates, int(effort * EQUATION_WORK))
    if plan is not None or not is_about_order(sequent):
        return plan
    halves = []
    for half in subgoals(sequent, Antisymmetry()):
        if (plan := _search(half, rates, int(effort * EQUATION_WORK))) is None:
            return None
        halves.append(plan)
    return Plan(Antisymmetry(), tuple(halves))
