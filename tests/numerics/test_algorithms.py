"""The algorithms, run, against exact answers."""

from fractions import Fraction as F

import numpy as np
import pytest
from scipy.stats import binom

from bellcheck import numerics as N
from bellcheck.numerics import ModelError, examples, linear_q, model_based, monte_carlo, planning
from bellcheck.numerics.bias import monte_carlo_bias
from bellcheck.numerics.convergence import check_convergence, hoeffding_tolerance
from bellcheck.numerics.simulation import Learned, Simulator
from bellcheck.numerics.temporal_difference import q_learning, sarsa, td_learning

MODELS = [
    N.random_mdp(3, 2, seed=1, discount=0.5, rewards="random", action_sets=True),
    N.random_mdp(3, 2, seed=2, discount=0.7, rewards="sas", episodic=True),
]
both_models = pytest.mark.parametrize("mdp", MODELS)
EPISODIC = MODELS[1]


@both_models
@pytest.mark.parametrize("exact", [False, True])
def test_planners_keep_their_error_bounds(mdp, exact):
    policy, best = N.uniform_policy(mdp), N.solve(mdp).values
    for plan, truth in (
        (planning.value_iteration(mdp, tolerance=1e-4, exact=exact), best),
        (planning.policy_iteration(mdp, exact=exact), best),
        (planning.iterative_policy_evaluation(mdp, policy, exact=exact), N.values(mdp, policy)),
    ):
        assert plan.converged and isinstance(plan.values[0], F) == exact
        assert (
            np.abs(plan.values - truth).max() <= plan.error_bound + (0 if exact else 1e-12) <= 1e-4
        )
    timed = N.FiniteHorizonMDP.repeating(mdp, 4, [1, 2, 0])
    gap = (
        planning.backward_induction(timed, exact=exact).values
        - N.finite_horizon.solve(timed).values
    )
    assert np.abs(gap).max() <= (0 if exact else 1e-12)


def test_an_unconverged_iterate_says_so():
    plan = planning.value_iteration(examples.forest(0.96), sweeps=4)
    assert not plan.converged and round(plan.values[0], 2) == 5.93
    assert plan.error_bound == pytest.approx(74.6496 - plan.values[0])


def test_planning_without_a_discount():
    grid = examples.corner_gridworld()
    assert list(planning.value_iteration(grid).values[:4]) == [0, -1, -2, -3]
    with pytest.raises(ModelError, match="never ends"):
        planning.policy_iteration(grid)
    with pytest.raises(ModelError, match="never ends"):
        planning.policy_iteration(N.random_mdp(5, 2, seed=0, discount=1))
    assert planning.policy_iteration(examples.random_walk()).values[3] == pytest.approx(0.5)


@both_models
def test_temporal_difference_methods_converge(mdp):
    policy, how = N.uniform_policy(mdp), {"steps": 1500, "runs": 40, "seed": 0, "time_limit": 3}
    best, own = N.solve(mdp).action_values, N.action_values(mdp, policy)
    assert check_convergence(td_learning(mdp, policy, **how), N.values(mdp, policy), 0.12).passed
    assert check_convergence(sarsa(mdp, policy, **how), own, 0.15).passed
    learned = q_learning(mdp, policy, **how)
    assert check_convergence(learned, best, 0.15).passed
    if mdp is EPISODIC:
        assert not check_convergence(learned, own, 0.15).passed


@pytest.mark.parametrize("learner", [sarsa, q_learning])
def test_control_opens_a_short_lock(learner):
    lock = examples.combination_lock(2)
    learned = learner(lock, steps=800, runs=20, seed=0)
    assert check_convergence(learned, N.solve(lock).action_values, 0.15).passed
    assert (
        learner(lock, steps=20, seed=1).history == learner(lock, steps=20, seed=1).history
    ).all()


def test_monte_carlo_meets_hoeffdings_tolerance_and_the_bellman_step_keeps_it():
    walk, policy = examples.random_walk(3), [0] * 5
    learned = monte_carlo.monte_carlo_prediction(walk, policy, episodes=200, runs=50, seed=0)
    report = check_convergence(learned, N.values(walk, policy), hoeffding_tolerance(1, 100, 3))
    assert report.passed and report.curve[-1][1] < report.curve[0][1] / 5
    improved = monte_carlo.bellman_improved(walk, learned.estimate, samples=200, seed=1)
    assert np.abs(improved.mean(axis=0) - N.action_values(walk, policy)).max() < 0.02


@pytest.mark.parametrize("visit", ["first", "every"])
def test_simulated_bias_matches_the_exact_one(visit):
    loop = examples.loop()
    runs = monte_carlo.monte_carlo_prediction(
        loop, [0, 0], episodes=2, runs=20_000, seed=0, visit=visit
    )
    bias = monte_carlo_bias(loop, [0, 0], 0, visit, episodes=2).exact
    assert abs(runs.estimate[:, 0].mean() - 2 - bias) < 0.04


def test_monte_carlo_action_values_on_a_model_that_never_ends():
    mdp = MODELS[0]
    policy, cut = N.uniform_policy(mdp), {"max_steps": 14, "visits_before": 6}
    learned = monte_carlo.monte_carlo_prediction(
        mdp, policy, episodes=150, runs=20, seed=0, of="actions", **cut
    )
    assert check_convergence(learned, N.action_values(mdp, policy), 0.15).passed


@pytest.mark.parametrize(("epsilon", "bonus", "found"), [(0, 0, 0), (0.3, 0, 1), (0, 5, 1)])
def test_monte_carlo_control_needs_exploration(epsilon, bonus, found):
    bandit = N.MDP([[[0, 1], [0, 1]]] * 2, [[1, 2], [0, 0]], 1, terminal=[1])
    learned = monte_carlo.monte_carlo_control(
        bandit, episodes=80, runs=30, seed=0, epsilon=epsilon, bonus=bonus, initial=[1, 0]
    )
    assert (learned.estimate[:, 0].argmax(axis=1) == found).all()


@both_models
@pytest.mark.parametrize("groups", [None, [[0, 0], [1, 1], [2, 2]]])
def test_plug_in_planning_in_a_batch_matches_each_exact_estimate(mdp, groups):
    counts = model_based.Counts.of(mdp, Simulator(mdp, 0).generate(2000, runs=3))
    plan = model_based.plug_in_plan(mdp, counts, groups=groups)
    estimate = model_based.estimated_model(mdp, counts.run(2), groups=groups)
    np.testing.assert_allclose(plan.values[2], N.solve(estimate).values.astype(float), atol=1e-9)
    limit = mdp if groups is None else model_based.fit_in_class(mdp, groups)
    assert np.abs(plan.values - N.solve(limit).values).max() < 0.1


def test_random_rollouts_leave_a_long_lock_unexplored():
    lock = examples.combination_lock(12)
    data = Simulator(lock, 0).rollout(N.uniform_policy(lock), runs=50, steps=12)
    estimate = model_based.estimated_model(lock, model_based.Counts.of(lock, data).pooled())
    assert N.solve(estimate).values[0] == 0 and model_based.plug_in_loss(lock, estimate) == 1


def test_the_likeliest_model_of_a_finite_class():
    candidates = [examples.loop(stay) for stay in (0, 0.2, 0.5, 0.9)]
    counts = model_based.Counts.of(candidates[2], Simulator(candidates[2], 0).generate(300, runs=5))
    assert list(model_based.likeliest(candidates, counts)) == [2] * 5


@both_models
def test_linear_q_in_a_complete_class(mdp):
    features, best = np.eye(6).reshape(3, 2, 6), N.solve(mdp).action_values
    fitted = linear_q.fitted_q_iteration(
        mdp, features, Simulator(mdp, 0).generate(300, 20), rounds=30
    )
    assert check_convergence(fitted, best, 0.15).passed
    online = linear_q.linear_q_learning(
        mdp,
        features,
        N.uniform_policy(mdp),
        steps=1500,
        runs=20,
        seed=0,
        step_size=lambda n: n**-0.5,
    )
    assert check_convergence(online, best, 0.15).passed


def test_the_simulator_refuses_a_missing_action():
    for state, action in (1, 1), (2, 0), (0, -1):
        with pytest.raises(ModelError, match=f"no action {action} in state {state}"):
            Simulator(examples.two_states(), 0).step(np.array([state]), np.array([action]))


def test_the_chances_of_being_misled_are_binomial_tails():
    for diverged, passed in (25, True), (26, False):
        history = np.where(np.arange(100) < diverged, np.nan, 0).reshape(1, 100, 1)
        report = check_convergence(Learned((1,), history), [0], 0.1)
        assert report.passed == passed
    assert report.luck == pytest.approx(binom.cdf(74, 100, 0.9))
    assert report.false_pass == pytest.approx(binom.sf(74, 100, 0.5))
