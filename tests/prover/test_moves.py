"""The kernel checks each move: a planner that is wrong gets a refusal, never a theorem."""

import random
from contextlib import suppress
from dataclasses import replace

import pytest

from bellcheck.language import Claim, equal, for_all
from bellcheck.prover import candidates
from bellcheck.prover.kernel import ratios
from bellcheck.prover.kernel.facts import Fact
from bellcheck.prover.kernel.forms import EMPTY, Monomial, free_indices
from bellcheck.prover.kernel.ledger import Exhausted, Refused, allowance
from bellcheck.prover.kernel.moves import Antisymmetry, Evident, Induction, Use, WorstCase, subgoals
from bellcheck.prover.kernel.proofs import Plan, certify
from bellcheck.prover.kernel.translation import named

from .alphabet import g, k, n, s, u, v
from .near_misses import FALSE, f
from .statements import TRUE


def only(move_for):
    return lambda sequent: Plan(move_for(sequent), (Plan(Evident()),))


def hypothesis(coefficient, weight=lambda sequent: EMPTY):
    return only(lambda q: Use(q.facts[0], None, (), weight(q), coefficient))


WRONG_PLANS = {
    "does not apply": (Claim(v(s) >= 0), lambda sequent: Plan(Evident())),
    "leaves a goal open": (Claim(v(s) >= 0), lambda sequent: Plan(WorstCase((), ratios.NOUGHT))),
    "not available": (
        Claim(v(s) >= 0),
        only(lambda q: Use(Fact(q.goal, ">=", "hypothesis"), None, (), EMPTY, ratios.UNITY)),
    ),
    "needs a nonnegative weight": (Claim(v(s) <= 0, [v(s) >= 0]), hypothesis(ratios.MINUS)),
    "nonnegative weight": (
        Claim(u(s) * v(s) >= 0, [v(s) >= 0]),
        hypothesis(
            ratios.UNITY,
            lambda q: Monomial(tuple(set(q.goal[0][0].atoms) - set(q.facts[0].form[0][0].atoms))),
        ),
    ),
    "proves no equation": (Claim(equal(v(s), 0), [v(s) >= 0]), hypothesis(ratios.UNITY)),
    "needs a value": (Claim(v(s) >= 0, [for_all(s, v(s) >= 0)]), hypothesis(ratios.UNITY)),
    "below 1": (Claim(v(s) >= 0), only(lambda q: WorstCase((named(s),), ratios.UNITY))),
    "finite sorts": (Claim(f(n) >= 0), only(lambda q: WorstCase((named(n),), ratios.NOUGHT))),
    "no base": (
        Claim(f(n) >= 0, [for_all(k, f(k) >= f(k + 1))]),
        only(lambda q: Induction(named(n), 1, ())),
    ),
}


@pytest.mark.parametrize("reason", WRONG_PLANS)
def test_a_wrong_plan_is_refused(reason):
    with allowance(1_000), pytest.raises(Refused, match=reason):
        certify(*WRONG_PLANS[reason])


def test_dividing_by_the_discount_opens_the_case_where_it_is_zero():
    seen = []

    def planner(sequent):
        seen.append(sequent.values)
        with allowance(10):
            if not sequent.facts:
                return None
            return hypothesis(ratios.invert(ratios.scalar(g.table)))(sequent)

    with allowance(1_000), pytest.raises(Refused):
        certify(Claim(v(s) >= 0, [g * v(s) >= 0]), planner)
    assert seen == [(), ((g.table, ratios.NOUGHT),)]


def wander(sequent, pick, depth):
    """A plan of random moves, with the signs of their coefficients flipped at random too."""
    if sequent.is_evident:
        return Plan(Evident())
    if depth == 0:
        raise Refused("too deep")
    free = tuple(free_indices(sequent.goal))
    moves = [Antisymmetry(), candidates.forced(sequent, frozenset()) or Evident()]
    moves += [WorstCase(tuple(i for i in free if i.sort.finite), ratios.scalar(g.table))]
    moves += [Induction(each, pick([1, -1]), ()) for each in free if not each.sort.finite]
    for use in candidates.uses(replace(sequent, relation=">=")):
        moves += [use, use, replace(use, coefficient=ratios.times(ratios.MINUS, use.coefficient))]
    move = pick(moves)
    return Plan(move, tuple(wander(each, pick, depth - 1) for each in subgoals(sequent, move)))


def proved_at_random(claim):
    for seed in range(25):
        pick = random.Random(seed).choice
        with suppress(Refused, Exhausted), allowance(1_500):
            return certify(claim, lambda sequent, pick=pick: wander(sequent, pick, 4))
    return None


def test_random_moves_prove_nothing_false():
    assert proved_at_random(TRUE["bounds: policy monotone"])
    assert [name for name, claim in FALSE.items() if proved_at_random(claim)] == []
