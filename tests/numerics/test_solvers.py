from dataclasses import replace
from fractions import Fraction as F

import numpy as np
import pytest

from bellcheck import numerics as N
from bellcheck.numerics import ModelError, average_reward, examples, finite_horizon, reductions
from bellcheck.numerics.episodes import all_episodes
from bellcheck.numerics.evaluation import policy_mean
from bellcheck.numerics.random_models import FAMILIES, REWARD_FORMS

every_seed = pytest.mark.parametrize("seed", range(20))


def model(seed, **options):
    family, form = list(FAMILIES)[seed % 5], REWARD_FORMS[seed % 4]
    mdp = N.random_mdp(
        3, 2, seed=seed, family=family, rewards=form, action_sets=seed % 3 == 0, **options
    )
    return mdp, N.random_policy(mdp, seed=seed, kind="sparse")


@every_seed
@pytest.mark.parametrize("episodic", [False, True])
def test_values_occupancies_and_optima_agree(seed, episodic):
    mdp, policy = model(seed, episodic=episodic)
    v = N.values(mdp, policy)
    assert (v == (policy * (mdp.mean_reward + mdp.transition @ v * mdp.discount)).sum(axis=1)).all()
    assert not policy_mean(policy, N.advantages(mdp, policy)).any()
    visits = N.state_action_occupancy(mdp, policy, normalised=False)
    assert (visits * mdp.mean_reward).sum() == N.objective(mdp, policy)
    assert (N.occupancy(mdp, policy) * visits.sum() == visits.sum(axis=1)).all()
    best = np.max([N.values(mdp, each) for each in N.deterministic_policies(mdp)], axis=0)
    assert (N.solve(mdp).values == best).all() and (
        N.values(mdp, N.solve(mdp).policy) == best
    ).all()


@pytest.mark.parametrize("bits", [20, 30, 31, 61, 62, 63, 64, 200])
def test_large_denominators_do_not_overflow(bits):
    p, q = F(2**bits - 2, 2**bits - 1), F(1, 2**bits + 1)
    for discount, policy in (F(1, 2), [[1, 0]] * 2), (p, [[q, 1 - q]] * 2), (F(2, 3), [[1, 0]] * 2):
        mdp = N.MDP([[[p, 1 - p], [q, 1 - q]], [[0, 1], [p, 1 - p]]], [[1, q], [p, -3]], discount)
        v = N.values(mdp, policy)
        q_values = mdp.mean_reward + mdp.transition @ v * discount
        assert (v == (q_values * N.exact(policy)).sum(axis=1)).all()


def test_a_free_loop_beats_a_costly_exit():
    mdp = N.MDP([[[0, 1], [1, 0]], [[0, 1], [0, 1]]], [[-1, 0], [0, 0]], 1, terminal=[1])
    assert (N.solve(mdp).values[0], N.solve(mdp).policy[0]) == (0, 1)


def test_endless_rewards_are_refused():
    with pytest.raises(ModelError, match="from state 1 the policy never ends"):
        N.values(examples.corner_gridworld(), [0] * 16)
    with pytest.raises(ModelError, match="visits state 1 without end"):
        N.occupancy(examples.corner_gridworld(), [0] * 16)
    with pytest.raises(ModelError, match="grows without bound"):
        N.solve(examples.forest(discount=1))


@every_seed
def test_gain_and_bias_are_the_limit_of_discounting(seed):
    mdp, policy = model(seed, discount=1 - F(1, 10**12))
    best = average_reward.solve(mdp)
    for v, gain, bias in (
        (N.values(mdp, policy), average_reward.gain(mdp, policy), average_reward.bias(mdp, policy)),
        (N.solve(mdp).values, best.gain, best.bias),
    ):
        assert np.abs(v - gain / (1 - mdp.discount) - bias).max() < 1e-7
    assert not policy_mean(policy, average_reward.advantages(mdp, policy)).any()


@every_seed
def test_marginals_match_enumerated_episodes(seed):
    mdp, policy = model(seed)
    counted = N.exact(np.zeros((3, 2)))
    for episode in all_episodes(mdp, policy, 2):
        counted[episode.states[1], episode.actions[1]] += episode.chance
    laws = N.marginals(mdp, policy, 1)
    assert (laws[1] == counted).all()
    assert (laws[0].ravel() @ N.state_action_chain(mdp, policy).power(1) == counted.ravel()).all()


def test_chains_with_several_classes_and_periods():
    chain = N.MarkovChain([[0, 1, 0, 0], [1, 0, 0, 0], [0, 0, 1, 0], [0.25, 0, 0.5, 0.25]])
    assert (chain.recurrent_classes, chain.periods, chain.transient) == (
        ((0, 1), (2,)),
        (2, 1),
        (3,),
    )
    assert list(chain.limiting_matrix()[3]) == [F(1, 6), F(1, 6), F(2, 3), 0]
    assert not chain.irreducible and chain.marginals(0, 3)[:, 0].tolist() == [1, 0, 1, 0]
    with pytest.raises(ModelError, match="not unique"):
        chain.stationary_law()
    assert list(N.stationary_law(examples.forest(), [0] * 3)) == [F("0.1"), F("0.09"), F("0.81")]


@pytest.mark.parametrize("seed", range(5))
def test_finite_horizons_and_their_unrolling(seed):
    timed = N.random_finite_horizon(3, 2, 3, seed=seed)
    policy = N.TimeVarying([N.random_policy(timed.stages[0], seed=t) for t in range(3)])
    best, laws = finite_horizon.solve(timed), finite_horizon.marginals(timed, policy)
    gap = finite_horizon.objective(timed, policy) - finite_horizon.objective(timed, best.policy)
    assert gap == (laws * finite_horizon.advantages(timed, best.policy)).sum()
    timed = N.FiniteHorizonMDP(
        [replace(stage, discount="2/3") for stage in timed.stages], [1, 5, 0]
    )
    flat = reductions.unroll(timed)
    assert (N.solve(flat).values[:-1] == finite_horizon.solve(timed).values[:-1].ravel()).all()
    followed = N.objective(flat, reductions.unroll_policy(timed, policy))
    assert followed == finite_horizon.objective(timed, policy)


def test_an_error_in_a_time_varying_model_names_the_time():
    with pytest.raises(ModelError, match=r"at time 1, .* state 0, action 0 sum to 2"):
        N.FiniteHorizonMDP.from_arrays([[[[1]]], [[[2]]]], [[0], [0]])


@pytest.mark.parametrize("discount", [0, F(1, 2), F(9, 10)])
def test_the_truncation_bound_is_reached_and_the_horizon_is_least(discount):
    mdp = N.MDP([[[1]]], [1], discount)
    horizon = reductions.horizon_for(mdp, "1/64")
    lost = N.objective(mdp, [0]) - finite_horizon.objective(reductions.truncate(mdp, horizon), [0])
    assert lost == reductions.truncation_error(mdp, horizon) <= F(1, 64)
    assert reductions.truncation_error(mdp, horizon - 1) > F(1, 64)
