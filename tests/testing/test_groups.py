"""Advantages within groups of responses, and KL penalties."""

from functools import partial

import numpy as np
import pytest

from bellcheck import testing
from bellcheck.numerics import ModelError
from bellcheck.testing import Mismatch, check_case, load_case

FEW = {"examples": 10}


def k1(g):
    return g.log_probs - g.reference_log_probs


def k3(g):
    return np.exp(-k1(g)) + k1(g) - 1


def grpo(g, ddof=1, guard=1e-4, axis=1):
    centred = g.rewards - g.rewards.mean(axis, keepdims=True)
    with np.errstate(invalid="ignore"):
        return centred / (g.rewards.std(axis, ddof=ddof, keepdims=True) + guard)


def by_moments(g):
    returns = g.rewards - g.beta * (k3(g) * g.mask).sum(-1)
    share = returns.dtype.type(1 / returns.shape[1])
    mean, square = ((x * share).sum(1, keepdims=True) for x in (returns, returns**2))
    return (returns - mean) / np.sqrt(np.maximum(square - mean**2, 0) + 1e-8)


def rloo(g, masks=True, others=-1):
    returns = g.rewards - g.beta * (k1(g) * (g.mask if masks else 1)).sum(-1)
    return returns - (returns.sum(1, keepdims=True) - returns) / (returns.shape[1] + others)


def shaped(g, padded_end=False):
    last = g.mask.shape[-1] if padded_end else g.mask.sum(-1, keepdims=True)
    return -g.beta * k1(g) + g.rewards[..., None] * (np.arange(g.mask.shape[-1]) == last - 1)


def raw_where_tied(g):
    return np.where(np.ptp(g.rewards, axis=1, keepdims=True) == 0, g.rewards, grpo(g))


advantages = testing.check_group_advantages
RIGHT = {
    "GRPO": (partial(advantages, scale="sample std"), grpo),
    "small guard": (partial(advantages, scale="population std"), partial(grpo, ddof=0, guard=1e-8)),
    "moments": (partial(advantages, scale="population std", kl="k3"), by_moments),
    "RLOO": (partial(advantages, scale=None, baseline="leave-one-out", kl="k1"), rloo),
    "k2": (partial(testing.check_kl_estimates, kl="k2"), lambda g: np.square(k1(g)) / 2),
    "k3": (partial(testing.check_kl_estimates, kl="k3"), k3),
    "tokens": (testing.check_token_rewards, shaped),
}


@pytest.mark.parametrize("dtype", [{}, {"dtype": np.float32}], ids=["default", "float32"])
@pytest.mark.parametrize("name", RIGHT)
def test_right_code_passes(name, dtype):
    check, function = RIGHT[name]
    check(function, **dtype, **FEW)


@pytest.mark.parametrize(
    ("name", "wrong", "size"),
    [
        ("GRPO", partial(grpo, ddof=0), (1, 2, 1)),
        ("GRPO", partial(grpo, guard=0), (1, 2, 1)),
        ("GRPO", partial(grpo, guard=1e-2), (1, 2, 1)),
        ("GRPO", partial(grpo, axis=None), (2, 2, 1)),
        ("GRPO", raw_where_tied, (1, 2, 1)),
        ("RLOO", partial(rloo, others=0), (1, 2, 1)),
        ("RLOO", partial(rloo, masks=False), (1, 2, 2)),
        ("k3", lambda g: np.exp(k1(g)) - k1(g) - 1, (1, 2, 1)),
        ("tokens", partial(shaped, padded_end=True), (1, 2, 2)),
    ],
)
def test_a_fault_is_caught_shrunk_and_saved(name, wrong, size, tmp_path):
    check, right = RIGHT[name]
    with pytest.raises(Mismatch, match="should be") as caught:
        check(wrong, dtype=np.float32, save_to=tmp_path / "case.json", **FEW)
    case = load_case(tmp_path / "case.json")
    assert case == caught.value.case
    assert case.subject.mask.shape == size
    check_case(right, case)
    with pytest.raises(Mismatch):
        check_case(wrong, case)


def test_an_unknown_convention_is_named():
    with pytest.raises(ModelError, match="scale must be one of 'sample std', 'population std'"):
        advantages(grpo, scale="std")
