from dataclasses import replace
from fractions import Fraction as F

import gymnasium
import numpy as np
import pytest
from scipy import sparse

from bellcheck import numerics as N
from bellcheck.numerics import ModelError, examples
from bellcheck.numerics.random_models import FAMILIES


def quantecon_arrays(mdp):
    return np.where(mdp.available, mdp.mean_reward.astype(float), -np.inf), mdp.transition.astype(
        float
    )


def test_exact_solvers_agree_with_quantecon_on_200_models():
    from quantecon.markov import DiscreteDP, backward_induction

    for seed in range(200):
        family = list(FAMILIES)[seed % 5]
        mdp = N.random_mdp(
            1 + seed % 7, 1 + seed % 3, seed=seed, family=family, action_sets=seed % 2 == 0
        )
        theirs, ours = DiscreteDP(*quantecon_arrays(mdp), float(mdp.discount)), N.solve(mdp)
        assert (N.solve(N.from_quantecon(theirs)).values == ours.values).all()
        policy = N.random_policy(mdp, seed=seed, kind="deterministic").argmax(axis=1)
        limited = N.finite_horizon.solve(N.FiniteHorizonMDP.repeating(mdp, 3))
        for exact, floats in (
            (ours.values, theirs.solve("policy_iteration").v),
            (N.values(mdp, policy), theirs.evaluate_policy(policy)),
            (limited.values, backward_induction(theirs, 3)[0]),
        ):
            np.testing.assert_allclose(exact.astype(float), floats, rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_matrix, sparse.coo_array])
def test_quantecon_pairs_in_any_order(store):
    rows = store(np.array([[0, 1], [0, 1], [0.5, 0.5]], dtype=np.float32))
    assert N.from_quantecon([-1, 10, 5], rows, 0.95, [1, 0, 0], [0, 1, 0]) == examples.two_states()
    with pytest.raises(ModelError, match="state 0, action 0 is listed twice"):
        N.from_quantecon([-1, 10, 5], rows, 0.95, [1, 0, 0], [0, 0, 0])


def test_a_sparse_discrete_dp():
    from quantecon.markov import DiscreteDP

    rows = sparse.csr_matrix([[0.5, 0.5], [0, 1], [0, 1]])
    theirs = DiscreteDP([5, 10, -1], rows, 0.95, [0, 0, 1], [0, 1, 0])
    assert N.from_quantecon(theirs) == examples.two_states()


def test_a_huge_sparse_model_is_refused_before_it_is_made_dense():
    with pytest.raises(ModelError, match="the limit is"):
        N.from_mdptoolbox([sparse.eye(10**5, format="csr")], np.zeros(10**5), 0.9)


@pytest.mark.parametrize(
    "store",
    [
        np.asarray,
        np.ndarray.tolist,
        lambda x: tuple(x.astype(np.float32)),
        lambda x: [sparse.csr_matrix(part) for part in x],
        lambda x: np.array([sparse.csr_matrix(part) for part in x], dtype=object),
    ],
)
def test_mdptoolbox_layouts(store):
    forest = examples.forest()
    moves, paid = forest.transition.astype(float).swapaxes(0, 1), forest.mean_reward.astype(float)
    assert N.from_mdptoolbox(store(moves), paid, 0.9) == forest
    by_move = np.repeat(paid.T[:, :, None], 3, axis=2)
    assert (N.from_mdptoolbox(store(moves), store(by_move), 0.9).mean_reward == paid).all()


def test_array_layouts():
    mdp = N.random_mdp(3, 2, seed=0, rewards="sas")
    tables = (x.swapaxes(1, 2).astype(np.float32) for x in (mdp.transition, mdp.reward))
    assert N.from_arrays(*tables, mdp.discount, layout="ssa", start=mdp.start) == mdp


def test_cliff_walking_ends_at_its_goal():
    cliff = N.from_gymnasium(gymnasium.make("CliffWalking-v1"), 1)
    assert (cliff.terminal, cliff.start @ N.solve(cliff).values) == ((47,), -13)


def test_one_move_can_pay_two_rewards():
    cliff = N.from_gymnasium(gymnasium.make("CliffWalking-v1", is_slippery=True), 0.9)
    assert {(F(1, 3), -100, 36), (F(1, 3), -1, 36)} <= set(cliff.outcomes(36, 0))
    assert replace(cliff) == cliff


def test_a_state_entered_both_ways_gets_a_separate_end():
    mdp = N.from_gymnasium({0: {0: [(1 / 3, 0, 1.0, True), (2 / 3, 0, 1.0, False)]}}, 1)
    assert (mdp.terminal, N.values(mdp, [0, 0])[0]) == ((1,), 3)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: gymnasium.make("CartPole-v1"), "not tabular"),
        (lambda: {0: {0: [(0.9, 0, 0, False)]}}, "state 0, action 0 sum to 9/10"),
        (lambda: {0: {0: [(1, 4, 0, False)]}}, "state 0, action 0 names a state beyond"),
    ],
)
def test_a_bad_environment_is_refused(make, message):
    with pytest.raises(ModelError, match=message):
        N.from_gymnasium(make(), 0.9)
