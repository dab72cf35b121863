"""A claim that holds only in small cases is refuted, just beyond them."""

from dataclasses import replace

import pytest

from bellcheck.check import check_claim
from bellcheck.language import Claim, delta, equal, finite_horizon, max_over, min_over, sum_over
from bellcheck.prover import prove
from bellcheck.refuter import Evidence, Instance, refute
from bellcheck.theorems.notation import V_STAR, H, K, M, Q, V, a, d, mean, other, pi, r, s, v, x

F = finite_horizon(timed=False)
xi = M.stationary(pi)

ONE_ACTION = {
    "V is Q": equal(V(s), Q(s, a)),
    "every policy is optimal": equal(V(s), V_STAR(s)),
    "occupancy ignores the policy": equal(d(s), M.occupancy(other)(s)),
}
TWO_STATES = {
    "every chain is reversible": equal(xi(s) * K(s, x), xi(x) * K(x, s)),
    "a value is the largest or the smallest": equal(
        (v(s) - max_over(x, v(x))) * (v(s) - min_over(x, v(x))), 0
    ),
    "what does not stay goes to the other state": equal(
        (1 - delta(s, x)) * (K(s, s) + K(s, x) - 1), 0
    ),
}
HORIZON_ONE = {
    "the objective is the first reward": equal(
        F.objective(pi), H * sum_over(s, F.start(s) * mean(pi, r(s, a)))
    ),
    "greed is optimal": equal(F.optimal_value()(0, s), H * max_over(a, r(s, a))),
}


def refuted(statement):
    finding = check_claim(Claim(statement))
    assert finding.verdict == "refuted"
    assert prove(Claim(statement)) is None
    return finding.counterexample.model


def holds(statement, **fixed):
    pinned = replace(Instance({}), **fixed)
    return isinstance(refute(Claim(statement), fixed=pinned), Evidence)


@pytest.mark.parametrize("statement", ONE_ACTION.values(), ids=ONE_ACTION)
def test_one_action(statement):
    assert holds(statement, sizes={"state": 3, "action": 1})
    assert refuted(statement).sizes["action"] == 2


@pytest.mark.parametrize("statement", TWO_STATES.values(), ids=TWO_STATES)
def test_two_states(statement):
    assert holds(statement, sizes={"state": 2})
    assert refuted(statement).sizes["state"] == 3


@pytest.mark.parametrize("statement", HORIZON_ONE.values(), ids=HORIZON_ONE)
def test_horizon_one(statement):
    assert holds(statement, variables={"H": 1})
    assert refuted(statement).variables["H"] == 2
