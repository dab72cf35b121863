"""What the learning rules do in the mean, decided in rationals."""

import itertools
import math
from fractions import Fraction as F

import numpy as np
import pytest
import sympy

from bellcheck import numerics as N
from bellcheck.numerics import ModelError, examples, linear_q, mean_updates, model_based, updates
from bellcheck.numerics.bias import monte_carlo_bias
from bellcheck.numerics.episodes import all_episodes, monte_carlo_estimate, td_estimate
from bellcheck.numerics.monte_carlo import online_mean, returns
from bellcheck.numerics.rollouts import Rollout, discounted_returns, gae, n_step_returns


def test_the_rules_run_on_symbols():
    v, r, g, w, a = sympy.symbols("v r g w a")
    wanted = v + a * (r + g * w - v)
    assert updates.td_update(v, r, g, w, a) == updates.sarsa_update(v, r, g, w, a) == wanted
    assert updates.q_learning_update(v, r, g, "row", a, lambda _: w) == wanted
    assert sympy.expand(online_mean([v, r, w], initial=a) - (v + r + w) / 3) == 0
    assert returns([r, w], g) == [r + g * w, w]


@pytest.mark.parametrize("seed", range(8))
def test_fixed_points(seed):
    mdp = N.random_mdp(3, 3, seed=seed, rewards="random", episodic=seed % 2 == 0, action_sets=True)
    policy = N.random_policy(mdp, seed=seed)
    assert (mean_updates.td_fixed_point(mdp, policy) == N.values(mdp, policy)).all()
    assert (mean_updates.sarsa_fixed_point(mdp, policy) == N.action_values(mdp, policy)).all()
    assert (mean_updates.q_learning_fixed_point(mdp) == N.solve(mdp).action_values).all()
    assert not mean_updates.mean_q_learning_update(mdp, N.solve(mdp).action_values).any()


def test_a_slip_in_the_rule_moves_or_removes_the_fixed_point():
    mdp = N.MDP([[[1]]], [1], F(1, 2))
    flipped = mean_updates.td_fixed_point(
        mdp, [0], update=lambda v, r, g, w, a: v + a * (r - g * w - v)
    )
    assert list(flipped) == [F(2, 3)]
    with pytest.raises(ModelError, match="vanishes nowhere"):
        mean_updates.td_fixed_point(mdp, [0], update=lambda v, r, g, w, a: v + a * (r + w - v))
    with pytest.raises(ModelError, match="not affine"):
        mean_updates.td_fixed_point(mdp, [0], update=lambda v, r, g, w, a: v + r - 3 * v * w)


@pytest.mark.parametrize("episodes", [1, 2, 5])
def test_every_visit_bias_falls_as_one_over_n_plus_one(episodes):
    bias = monte_carlo_bias(examples.loop(), [0, 0], 0, "every", episodes=episodes)
    assert bias.exact == F(-1, episodes + 1)


@pytest.mark.parametrize("seed", range(6))
def test_first_visit_is_unbiased(seed):
    mdp = N.random_mdp(
        4, 2, seed=seed, rewards="sas", episodic=True, discount=[1, 0.5, 0][seed % 3]
    )
    bias = monte_carlo_bias(mdp, N.uniform_policy(mdp), 1, "first", episodes=1 + seed % 2)
    assert bias.exact == 0


def test_discounted_every_visit_bias_encloses_its_logarithm():
    bias = monte_carlo_bias(examples.loop(discount=0.5), [0, 0], 0, "every", terms=30)
    assert bias.low < 2 - 2 * math.log(3 / 2) - 4 / 3 < bias.high < bias.low + 1e-8
    with pytest.raises(ModelError, match="logarithm"):
        _ = bias.exact


@pytest.mark.parametrize("discount", [1, F(2, 3)])
@pytest.mark.parametrize("n", [1, 2])
def test_the_bias_matches_enumerated_episodes(discount, n):
    moves = [[[0, 0.1, 0.9]], [[0.5, 0, 0.5]], [[0, 0, 1]]]
    mdp = N.MDP(moves, np.arange(9).reshape(3, 1, 3), discount, 0, [2])
    mean = sum(
        math.prod(each.chance for each in batch)
        * monte_carlo_estimate(batch, 3, discount, "every")[0]
        for batch in itertools.product(all_episodes(mdp, [0] * 3, 12), repeat=n)
    )
    bias = monte_carlo_bias(mdp, [0] * 3, 0, "every", episodes=n, terms=10)
    assert abs(mean - N.values(mdp, [0] * 3)[0] - bias.low) < 1e-6 < 0.01 < abs(bias.low)


def test_monte_carlo_can_beat_td():
    episodes = all_episodes(examples.corridor([0, 1]), [0] * 3, 5)
    assert list(monte_carlo_estimate(episodes, 3, 1)) == [1, 1, 0]
    assert list(td_estimate(episodes, 3, 1)) == [0, 1, 0]


def test_a_class_that_ignores_the_action_loses_value():
    mdp = N.MDP([[[1, 0], [0, 1]], [[1, 0], [0, 1]]], [[0.1, 0], [1, 1]], 0.9)
    assert model_based.plug_in_loss(mdp, model_based.fit_in_class(mdp, [[0, 0], [1, 1]])) > 0
    assert model_based.fit_in_class(mdp, [[0, 1], [0, 1]]) == mdp
    assert model_based.parameter_counts(mdp) == (8, 4)


def test_linear_classes():
    mdp, policy = N.random_mdp(2, 2, seed=3, discount=0.5), [[0.5, 0.5], [1, 0]]
    full, q = N.exact(np.tri(4).reshape(2, 2, 4)), N.action_values(mdp, policy)
    weights = linear_q.linear_sarsa_fixed_point(mdp, full, policy)
    assert (full @ weights == q).all() and (linear_q.best_fit(mdp, full, q) == weights).all()
    best = linear_q.best_fit(mdp, full, N.solve(mdp).action_values)
    assert not linear_q.mean_linear_update(mdp, full, best).any()
    assert len(linear_q.linearly_induced_policies(mdp, full)) == 4
    assert linear_q.linearly_induced_policies(mdp, [[[0], [1]], [[0], [2]]]) == [(0, 0), (1, 1)]
    assert linear_q.induced_policies(mdp, [[[1, 0], [2, 2]]]) == [(0, 0), (0, 1)]


def test_observations_are_not_markov_but_beliefs_are():
    pomdp = examples.aliased_cycle()
    assert pomdp.chance([0, 0, 1], [0, 0]) == pomdp.chance([0, 0], [0]) > 0
    assert pomdp.chance([1, 0, 1], [0, 0]) == 0 < pomdp.chance([1, 0], [0])
    with pytest.raises(ModelError, match="probability zero"):
        pomdp.belief([1, 1], [0])
    pomdp = N.POMDP(N.random_mdp(3, 2, seed=0), [[0.5, 0.5], [0.1, 0.9], [1, 0]])
    ratio = pomdp.chance([0, 1, 1], [1, 0]) / pomdp.chance([0, 1], [1])
    assert pomdp.next_observation(pomdp.belief([0, 1], [1]), 0)[1] == ratio
    runs = pomdp.simulate([[0.5, 0.5], [0, 1]], steps=4, seed=0, runs=3)
    for seen, taken, beliefs in zip(runs.observations, runs.actions, runs.beliefs, strict=True):
        np.testing.assert_allclose(beliefs[-1], pomdp.belief(seen, taken[:-1]).astype(float))


def test_a_rollout_worked_by_hand():
    rollout = Rollout(
        [1, 2, 3, 4], [1, 2, 0, 6], [2, 8, 9, 2], [0, 0, 1, 0], [0, 1, 0, 0], 0.5, 0.5
    )
    assert list(gae(rollout)) == [2, 4, 3, -1]
    assert list(discounted_returns(rollout)) == list(n_step_returns(rollout, 9)) == [4, 6, 3, 5]
    assert list(n_step_returns(rollout, 1)) == [2, 6, 3, 5]
    with pytest.raises(ModelError, match="no episode ends at step 0"):
        Rollout([0, 0], [0, 1], [2, 0], [0, 0], [0, 0], 1)
