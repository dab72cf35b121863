"""False bounds that uniform sampling misses are refuted, and true ones are reported tight."""

from dataclasses import replace
from fractions import Fraction

import pytest

from bellcheck.language import (
    ACTION,
    GAMMA,
    NONNEGATIVE,
    STATE,
    UNIT,
    Claim,
    discounted,
    distribution,
    for_all,
    l1_norm,
    max_over,
    minimum,
    policy,
    scalar,
    sqrt,
    sum_over,
    sup_norm,
    table,
    variables,
)
from bellcheck.refuter import Counterexample, Evidence, evaluate, refute

s, x = variables("s x", STATE)
(a,) = variables("a", ACTION)
g, pi, u, v = GAMMA, policy(), table("u", STATE), table("v", STATE)
M = discounted(within=UNIT)
ESTIMATE = distribution(r"\hat P", STATE, ACTION, STATE, role="transition")
NEAR = M.with_transition(ESTIMATE)
COSTS = replace(discounted(), best="min")
PLAN = COSTS.with_transition(ESTIMATE).with_reward(table(r"\hat c", STATE, ACTION), r"\hat")
BEST, V = M.optimal_value(), M.value(pi)
eps = scalar(r"\epsilon", NONNEGATIVE)


def distance(first, second):
    return sup_norm(s, first(s) - second(s))


def mismatch(values):
    return sup_norm((s, a), COSTS.lookahead(values, s, a) - PLAN.lookahead(values, s, a))


def greedy_loss(constant):
    return distance(BEST, M.value(M.greedy("p", v))) <= constant * g / (1 - g) * distance(v, BEST)


def euclidean(first, second):
    return sqrt(sum_over(s, (first(s) - second(s)) ** 2))


BOUNDS = {
    "greedy loss": lambda bad: greedy_loss(Fraction(3, 2) if bad else 2),
    "residual": lambda bad: (
        distance(v, BEST) <= (g if bad else 1) / (1 - g) * distance(M.backup(v), v)
    ),
    "contraction norm": lambda bad: (
        (norm := euclidean if bad else distance)(M.backup(u), M.backup(v)) <= g * norm(u, v)
    ),
    "simulation": lambda bad: (
        distance(V, NEAR.value(pi))
        <= g
        / (1 - g) ** (1 if bad else 2)
        * max_over((s, a), l1_norm(x, M.transition(s, a, x) - ESTIMATE(s, a, x)))
    ),
    "occupancy floor": lambda bad: M.occupancy(pi)(s) >= (g if bad else 1 - g) * M.start(s),
    "policy iteration rate": lambda bad: (
        distance(BEST, M.value(M.greedy("p", V))) <= g ** (2 if bad else 1) * distance(BEST, V)
    ),
    "value range": lambda bad: V(s) <= (1 - Fraction(int(bad), 10**12)) / (1 - g),
    "model mismatch": lambda bad: (
        distance(COSTS.value(pi), PLAN.value(pi))
        <= (g if bad else 1)
        / (1 - g)
        * minimum(mismatch(COSTS.value(pi)), mismatch(PLAN.value(pi)))
    ),
    "model policy loss": lambda bad: (
        distance(COSTS.optimal_value(), COSTS.value(PLAN.optimal_policy()))
        <= 2 / (1 - g) ** (1 if bad else 2) * mismatch(COSTS.optimal_value())
    ),
}


@pytest.mark.parametrize("name", BOUNDS)
def test_the_wrong_form_is_refuted(name):
    outcome = refute(Claim(BOUNDS[name](True), [g > 0]))
    assert isinstance(outcome, Counterexample), outcome
    assert outcome.model.sizes["state"] <= 3


@pytest.mark.parametrize("name", BOUNDS)
def test_the_right_form_survives(name):
    outcome = refute(Claim(BOUNDS[name](False), [g > 0]))
    assert isinstance(outcome, Evidence), outcome
    assert 0.2 < outcome.tightness.ratio <= 1


@pytest.mark.parametrize("seed", range(20))
def test_a_constant_that_is_five_percent_short_is_refuted_under_every_seed(seed):
    assert isinstance(refute(Claim(greedy_loss(Fraction(19, 10))), seed=seed), Counterexample)


def test_the_greedy_loss_bound_is_tight_on_the_instance_reported():
    bound = greedy_loss(2)
    tightness = refute(Claim(bound)).tightness
    assert tightness.ratio >= 0.99
    assert evaluate(bound.left / bound.right, tightness.model) == pytest.approx(tightness.ratio)


def test_a_bound_stated_through_a_hypothesis_is_as_easy_to_break():
    loss = BEST(s) - M.value(M.greedy("p", v))(s)
    close = [for_all(s, abs(v(s) - BEST(s)) <= eps)]
    outcome = refute(Claim(loss <= Fraction(19, 10) * g * eps / (1 - g), close))
    assert isinstance(outcome, Counterexample)
    assert r"\epsilon" in [filling.name for filling in outcome.model.tables]
