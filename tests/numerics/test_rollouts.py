"""The exact estimators, against worked values, sums written out, and what they reduce to."""

from dataclasses import replace
from fractions import Fraction
from math import exp, prod

import numpy as np
import pytest

from bellcheck.numerics import ModelError, groups, rollouts
from bellcheck.numerics.batches import Batch, consistent_rollout
from bellcheck.numerics.groups import Groups
from bellcheck.numerics.rollouts import Rollout

NO = [False] * 3
EPISODE = Rollout(
    [1, -2, 3],
    [2, 1, 4],
    [1, 4, 5],
    NO,
    NO,
    ["1/2", "9/10", "1/3"],
    "3/4",
    probs=["3/4", "1/4", "9/10"],
    behaviour_probs=["1/4", "1/2", "1/2"],
    action_values=[0, 3, -1],
)


def test_vtrace_is_its_sum_of_weighted_errors():
    e, errors = EPISODE, rollouts.td_errors(EPISODE)
    decays = [e.discount[t] * e.lam * min(Fraction(3, 2), e.ratios[t]) for t in range(3)]
    sums = [
        e.values[s] + sum(prod(decays[s:t]) * min(2, e.ratios[t]) * errors[t] for t in range(s, 3))
        for s in range(3)
    ]
    assert list(rollouts.vtrace(e, 2, "3/2")) == sums


def test_retrace_follows_its_recursion():
    last = 3 + Fraction(5, 3)
    middle = -2 + Fraction(9, 10) * (4 + Fraction(3, 4) * (last + 1))
    first = 1 + Fraction(1, 2) * (1 + Fraction(3, 8) * (middle - 3))
    assert list(rollouts.retrace(EPISODE)) == [first, middle, last]


def test_on_policy_they_are_lambda_returns_and_advantages():
    same = replace(EPISODE, probs=EPISODE.behaviour_probs, action_values=EPISODE.values)
    same = replace(same, truncated=[True, False, False])
    assert list(rollouts.vtrace(same)) == list(rollouts.lambda_returns(same))
    assert list(rollouts.retrace(same)) == list(rollouts.lambda_returns(same))
    whole = replace(same, lam=1)
    assert list(rollouts.vtrace_advantages(whole)) == list(rollouts.gae(whole))


def test_a_masked_step_is_skipped_and_not_discounted():
    gap = Rollout([1, 7, 4], [0, 7, 2], [2, 7, 9], [0, 0, 1], NO, "1/2", mask=[1, 0, 1])
    assert list(rollouts.discounted_returns(gap)) == [3, 0, 4]
    assert list(rollouts.n_step_returns(gap, 1)) == [2, 0, 4]


@pytest.mark.parametrize(
    ("kind", "mask", "ends"),
    [
        ("padding", [1, 0, 0], [1, 0, 0]),
        ("gaps", [1, 0, 1], [0, 0, 1]),
        ("autoreset", [1, 1, 0], [0, 1, 0]),
    ],
)
def test_each_kind_of_mask(kind, mask, ends):
    made = consistent_rollout(vars(EPISODE) | {"mask": [1, 0, 1], "terminated": [0, 1, 0]}, kind)
    assert (list(made.mask), list(made.dones)) == (mask, ends)
    assert consistent_rollout(vars(made), kind) == made


def test_group_advantages_by_hand():
    group = Groups([[0, 0, 0, 4], [1, 1, 1, 1]])
    assert groups.group_advantages(group, None).tolist() == [[-1, -1, -1, 3], [0] * 4]
    assert groups.group_advantages(group, "sample std")[:, -1].tolist() == [1.5, 0]
    assert float(groups.group_advantages(group, "population std")[0, -1]) == pytest.approx(3**0.5)
    assert groups.group_advantages(group, None, "leave-one-out")[0, -1] == 4


def test_penalties_by_hand():
    group = Groups(
        [[1, 0]], [[[-1, -1], [-3, -5]]], [[[-2, -1], [-1, -1]]], [[[1, 1], [1, 0]]], "1/2"
    )
    assert groups.token_rewards(group, "k1").tolist() == [[[-0.5, 1], [1, 0]]]
    assert groups.kl_estimates(group, "k2").tolist() == [[[0.5, 0], [2, 0]]]
    assert float(groups.kl_estimates(group, "k3")[0, 1, 0]) == pytest.approx(exp(2) - 3)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: replace(EPISODE, discount=[1, 2, 1]), r"discount\[1\] must lie in"),
        (lambda: replace(EPISODE, behaviour_probs=[1, 0, 1]), "holds a 0"),
        (lambda: replace(EPISODE, probs=None), "or neither"),
        (lambda: replace(EPISODE, mask=NO), "leaves no step"),
        (lambda: replace(EPISODE, mask=[1, 0, 1]), r"next_values\[0\] ≠ values\[2\]"),
        (lambda: rollouts.vtrace(EPISODE, 0), "rho_bar must be above 0"),
        (lambda: Batch([EPISODE, replace(EPISODE, lam=1)]), "differ in their lam"),
        (lambda: Batch([EPISODE], "BT"), "layout must be one of"),
        (lambda: Groups([[1]]), "2 or more responses"),
        (lambda: Groups([[1, 2]], np.zeros((1, 2)), np.zeros((1, 2))), "prompt, response, token"),
    ],
)
def test_bad_input_is_named(make, message):
    with pytest.raises(ModelError, match=message):
        make()
