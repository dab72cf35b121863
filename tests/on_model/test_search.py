"""A false bound on a model is refuted however near the true one it lies, and the true one holds."""

from dataclasses import replace
from fractions import Fraction as F
from functools import cache

import gymnasium
import numpy as np
import pytest

from bellcheck import language as L
from bellcheck import numerics as N
from bellcheck.findings import Verdict
from bellcheck.language import ACTION, INTEGER, STATE, Claim, Var, equal, for_all, sum_over
from bellcheck.language.saving import load_claim
from bellcheck.numerics import examples
from bellcheck.on_model import check_on, confirming, outcomes
from bellcheck.refuter import DEFAULT, Untested, replay

s, a, t = Var("s", STATE), Var("a", ACTION), Var("t", INTEGER)
M, pi, timed = L.discounted(), L.policy(), L.policy(timed=True)
mean, V, Q = M.objective(pi), M.value(pi), M.action_value(pi)
FINITE = L.finite_horizon()
HAIR = F(1, 10**20)
BRIEF = replace(DEFAULT, generations=2)


@cache
def environment(name="FrozenLake-v1", discount=0.99):
    return N.from_gymnasium(gymnasium.make(name), discount)


def best(mdp):
    return N.objective(mdp, N.solve(mdp).policy)


def refuted(claim, mdp, **options):
    finding = check_on(claim, mdp, **options)
    assert finding.verdict is Verdict.REFUTED, finding.message
    return finding


def holds(claim, mdp, **options):
    finding = check_on(claim, mdp, budget=BRIEF, **options)
    assert finding.verdict is Verdict.TESTED, finding.message
    return finding


def replayed(finding):
    """The left side, by the second evaluator from what the finding saved."""
    again = replay(load_claim(finding.replay), finding.counterexample.model)
    assert (again.given, again.holds) == (True, False)
    return F(again.lhs)


def policy_of(finding):
    (table,) = (each for each in finding.counterexample.model.tables if each.role == "policy")
    return N.exact(table.values)


@pytest.mark.parametrize("name", ["FrozenLake-v1", "CliffWalking-v1"])
def test_the_optimal_policy_is_tried(name):
    mdp = environment(name)
    finding = refuted(Claim(mean <= best(mdp) - HAIR), mdp)
    assert replayed(finding) == N.objective(mdp, policy_of(finding)) == best(mdp)


def test_a_quarter_does_not_bound_the_lake():
    assert replayed(refuted(Claim(mean <= F(1, 4)), environment())) > F(1, 4)


def test_the_worst_policy_is_tried():
    mdp = N.random_mdp(12, 4, seed=0, discount=0.9)
    worst = -best(N.MDP(mdp.transition, -mdp.mean_reward, mdp.discount, mdp.start))
    assert replayed(refuted(Claim(mean >= worst + HAIR), mdp)) == worst
    holds(Claim(mean >= worst), mdp)


def test_the_greedy_policy_is_tried():
    mdp = N.random_mdp(12, 4, seed=1, discount=0.9)
    value = N.objective(mdp, N.greedy_policy(mdp, mdp.mean_reward))
    assert value < best(mdp)
    refuted(Claim(~equal(mean, value)), mdp)


def test_a_pass_says_what_was_tried():
    message = holds(Claim(mean <= best(environment())), environment()).message
    assert "the optimal, worst, greedy and uniform policies" in message
    assert "192 steps of a climb" in message
    assert "Tried" not in holds(Claim(mean <= 1), environment(), policy=[0] * 16).message


@pytest.mark.parametrize(
    "acting",
    [
        L.greedy("g", L.table("q", STATE, ACTION)),
        M.greedy("g", L.table("v", STATE)),
        L.deterministic(L.Symbol("c", (STATE,), result=ACTION)),
        L.policy(positive=True),
    ],
    ids=["greedy for q", "greedy for v", "a choice", "positive"],
)
def test_other_ways_to_write_any_policy(acting):
    assert replayed(refuted(Claim(M.objective(acting) <= F(54, 100)), environment())) > F(54, 100)


def test_two_policies_differ_by_the_whole_range():
    gap = mean - M.objective(L.policy("b"))
    refuted(Claim(gap < best(environment())), environment())


@pytest.mark.parametrize("seed", range(3))
def test_the_climb_nears_the_best_policy_that_meets_the_hypotheses(seed):
    lake, floor = environment(), F(1, 27)

    def softened(table):
        return table * (1 - 4 * floor) + table.sum(axis=1, keepdims=True) * floor

    soft = N.MDP(softened(lake.transition), softened(lake.mean_reward), lake.discount, lake.start)
    claim = Claim(mean <= best(soft) * F(99, 100), [for_all((s, a), pi(s, a) >= floor)])
    assert policy_of(refuted(claim, lake, seed=seed)).min() >= floor


def test_the_climb_reaches_a_narrow_band():
    refuted(Claim(abs(mean - F(3, 10)) >= F(1, 10**4)), environment())


def test_a_bound_on_visits_meets_the_policy_that_seeks_the_state():
    lake = environment()
    stays = [N.MDP(lake.transition, row, 0.99, lake.start) for row in np.eye(16, dtype=int)]
    # The most visits to a state that is not the start and that an episode can leave.
    visits = M.occupancy(pi, normalised=False)(s)
    most = max(best(stays[state]) for state in np.flatnonzero(lake.live)[1:])
    given = [equal(M.start(s), 0), M.transition(s, a, s) < 1]
    assert replayed(refuted(Claim(visits < most, given), lake)) == most


def test_a_table_that_a_hypothesis_defines_is_written_out():
    v = L.table("v", STATE)
    finding = refuted(Claim(v(s) <= F(86, 100), [for_all(s, equal(v(s), V(s)))]), environment())
    assert replayed(finding) > F(86, 100)


def test_an_episodic_claim(monkeypatch):
    grid = N.random_mdp(6, 3, seed=0, episodic=True)
    assert replayed(refuted(Claim(L.episodic().objective(pi) < best(grid)), grid)) == best(grid)
    # On the lake a policy can stay for ever, unpaid.
    claim = Claim(L.episodic().objective(pi) < F(14, 17))
    monkeypatch.setattr(outcomes, "SMALL_MODEL", 0)
    assert refuted(claim, environment(discount=1)).counterexample.lhs == "14/17"


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("final", [None, [3, -1, 2]])
def test_a_model_that_varies_in_time(first, final):
    model = N.FiniteHorizonMDP(N.random_finite_horizon(3, 3, 9, seed=2).stages, final)
    top = model.start @ N.finite_horizon.solve(model).values[0]
    objective = L.finite_horizon(first=first).objective(timed)
    assert replayed(refuted(Claim(objective < top), model)) == top
    assert "H = 9" in holds(Claim(objective <= top), model).message
    uniform = N.uniform_policy(model.stages[0])
    holds(
        Claim(equal(objective, N.finite_horizon.objective(model, uniform))), model, policy=uniform
    )


def test_a_time_limit_on_the_lake():
    limited = N.FiniteHorizonMDP.repeating(environment(discount=1), 100)
    top = N.finite_horizon.solve(limited).values[0, 0]
    finding = refuted(Claim(FINITE.objective(timed) < top), limited)
    assert F(finding.counterexample.lhs) == top
    late = Claim(FINITE.optimal_value()(t, s) <= F(1, 4), [t >= L.HORIZON - 1])
    assert refuted(late, limited).counterexample.model.variables == {"H": 100, "t": 99, "s": 14}


def test_a_free_horizon_grows_long():
    finding = refuted(Claim(FINITE.objective(timed) <= F(1, 2)), environment(discount=1))
    assert finding.counterexample.model.variables["H"] > 10


def test_a_free_integer_grows_large():
    paid = M.expect(pi, L.series(t, 0, Var("n", INTEGER), M.reward_at(t)))
    assert refuted(Claim(paid <= F(1, 4)), environment()).counterexample.model.variables["n"] > 10


@pytest.mark.parametrize("seed", range(4))
def test_policies_and_maxima_keep_to_the_action_sets(seed):
    drawn = N.random_mdp(4, 3, seed=seed, action_sets=True, discount=0.9)
    # A missing action is stored as paying nothing, which beats every real one here.
    mdp = N.MDP(drawn.transition, drawn.mean_reward - 9, 0.9, available=drawn.available)
    assert not mdp.available.all()
    finding = refuted(Claim(mean < best(mdp)), mdp)
    assert replayed(finding) == N.objective(mdp, policy_of(finding)) == best(mdp)
    holds(Claim((mean <= best(mdp)) & (Q(s, a) < -10)), mdp)
    holds(Claim(equal(M.objective(M.optimal_policy()), best(mdp))), mdp)
    total = N.solve(mdp).action_values[mdp.available].sum()
    holds(Claim(equal(sum_over((a, s), M.optimal_action_value()(s, a)), total)), mdp)


def test_a_positive_policy_is_positive_on_the_actions_that_there_are():
    soft, mdp = L.policy(positive=True), examples.two_states()
    entropy = -sum_over(a, soft(s, a) * L.log(soft(s, a))) + 0 * M.discount
    holds(Claim(entropy >= 0), mdp, policy=N.uniform_policy(mdp))
    finding = refuted(Claim(soft(s, a) + 0 * M.discount < 1), mdp)
    assert replayed(finding) == 1 and finding.counterexample.model.variables == {"s": 1, "a": 0}


def test_taxi():
    taxi = environment("Taxi-v4")
    finding = refuted(Claim(mean <= 6), taxi)
    assert F(finding.counterexample.lhs) == N.objective(taxi, policy_of(finding)) > 6
    optimal = M.optimal_value()
    finding = holds(Claim(equal(optimal(s), M.backup(optimal)(s))), taxi)
    assert finding.evidence.largest_sizes == {"state": 501, "action": 6}
    assert finding.evidence.exact_instances


def test_a_failure_that_the_second_evaluator_denies_is_no_verdict(monkeypatch):
    monkeypatch.setattr(outcomes, "SMALL_MODEL", 0)
    monkeypatch.setattr(confirming, "replay", lambda *given: replace(replay(*given), holds=True))
    finding = check_on(Claim(mean <= F(1, 4)), environment())
    assert finding.verdict is Verdict.UNCHECKED and "could not be certified" in finding.message


def test_a_doubt_of_the_general_search_stands(monkeypatch):
    doubt = Untested("the failure could not be certified", doubted=True)
    monkeypatch.setattr(outcomes, "refute", lambda *_, **__: doubt)
    assert check_on(Claim(mean <= 1), environment()).verdict is Verdict.UNCHECKED
