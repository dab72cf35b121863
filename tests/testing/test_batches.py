"""Batches, masks, a discount for each step and off-policy ratios."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from scipy.signal import lfilter

from bellcheck import strategies, testing
from bellcheck.numerics import ModelError
from bellcheck.testing import Mismatch, check_case, load_case

FEW = {"examples": 5}
SINGLE = {"dtype": np.float32}


def mapped(b, change):
    arrays = {name: change(x) for name, x in vars(b).items() if isinstance(x, np.ndarray)}
    return replace(b, **arrays, time_axis=0)


def env_major(function):
    return lambda b: function(mapped(b, np.transpose)).T


def gae(b, bug=None):
    """Time first. Masked steps pass the running sum on."""
    gamma = np.broadcast_to(b.discount, b.values.shape).astype(b.values.dtype)
    gamma = np.roll(gamma, -1, 0) if bug == "next step's discount" else gamma
    ends = b.dones if bug == "time limit terminates" else b.terminated
    errors = b.rewards + gamma * b.next_values * ~ends - b.values
    result, running = np.zeros_like(errors), 0
    for t in reversed(range(len(errors))):
        cut = b.dones[t].any() if bug == "one reset cuts all" else b.dones[t]
        cut = b.dones[t, 0] if bug == "first environment's resets" else cut
        new = errors[t] + gamma[t] * b.lam * ~cut * running
        result[t] = running = np.where(b.mask[t], new, 0 if bug == "gap cuts" else running)
    return result


def shifted(b):
    """From one last value and the flags of each step's start, with no time limits."""
    starts = np.concatenate([b.episode_starts, b.dones[-1:]])
    values = np.concatenate([b.values, b.last_value[None]])
    result = np.zeros_like(values)
    for t in reversed(range(len(b.rewards))):
        ahead = (values[t + 1] + b.lam * result[t + 1]) * ~starts[t + 1]
        result[t] = b.rewards[t] + b.discount * ahead - values[t]
    return result[:-1]


def flattened(b, cut_rows=True):
    """Environment after environment in one long buffer."""
    b.truncated[:, -1] |= cut_rows
    return gae(mapped(b, np.ravel)).reshape(b.rewards.shape)


def tokens(b, mask_values=True):
    """Padded responses, with no flags at all."""
    values = b.values * b.mask if mask_values else b.values
    errors = b.rewards * b.mask - values
    errors[:, :-1] += b.discount * values[:, 1:]
    return lfilter([1], [1, -b.discount * b.lam], errors[:, ::-1])[:, ::-1]


def autoreset(b):
    """The step after an end holds the last state, so the next value is always the next step's."""
    after = np.concatenate([b.values[1:], b.last_value[None]])
    result = gae(replace(b, next_values=after, mask=np.ones_like(b.mask)))
    return np.where(b.mask, result, np.nan)


def vtrace(b, rho_bar=1, c_bar=1, bug=None, advantages=False):
    ratios = np.exp(b.log_probs - b.behaviour_log_probs)
    rho, c = np.minimum(ratios, rho_bar), b.lam * np.minimum(ratios, c_bar)
    c = np.roll(c, -1, 0) if bug == "next step's trace" else c
    targets = b.rewards + b.discount * b.next_values * ~b.terminated
    carried = b.discount * (~b.dones).astype(b.values.dtype)
    gaps = np.zeros((len(rho) + 1, *rho.shape[1:]), rho.dtype)
    for t in reversed(range(len(rho))):
        gaps[t] = rho[t] * (targets[t] - b.values[t]) + carried[t] * c[t] * gaps[t + 1]
    return rho * (targets + carried * gaps[1:] - b.values) if advantages else b.values + gaps[:-1]


def retrace(b, own_ratio=False):
    c = b.lam * np.minimum(1, b.probs / (b.behaviour_probs + 1e-8))
    targets = b.rewards + b.discount * b.next_values * ~b.terminated
    for t in reversed(range(len(targets) - 1)):
        correction = c[t if own_ratio else t + 1] * (targets[t + 1] - b.action_values[t + 1])
        targets[t] += b.discount * correction * ~b.dones[t]
    return targets


def two_step(b):
    one = b.rewards + b.discount * b.next_values * ~b.terminated
    one[:-1] = np.where(b.dones[:-1], one[:-1], b.rewards[:-1] + b.discount * one[1:])
    return one


advantages, TN, NT = testing.check_advantages, {"layout": "TN"}, {"layout": "NT"}
BARS, NO_LIMITS = {"rho_bar": 3, "c_bar": 2}, {"time_limits": False}
RIGHT = {
    "time first": (advantages, gae, TN),
    "shifted flags": (advantages, shifted, TN | NO_LIMITS),
    "flattened": (advantages, flattened, NT),
    "padding": (advantages, tokens, NT | NO_LIMITS | {"mask": "padding"}),
    "gaps": (advantages, env_major(gae), NT | {"mask": "gaps", "step_discounts": True}),
    "autoreset": (advantages, autoreset, TN | {"mask": "autoreset"}),
    "n-step": (partial(testing.check_n_step_returns, n=2), two_step, TN),
    "V-trace": (testing.check_vtrace, partial(vtrace, **BARS), TN | BARS | {"lam": 0.9}),
    "V-trace advantages": (
        testing.check_vtrace_advantages,
        partial(vtrace, **BARS, advantages=True),
        TN | BARS | {"step_discounts": True},
    ),
    "Retrace": (testing.check_retrace, retrace, TN),
}


@pytest.mark.parametrize("dtype", [{}, SINGLE], ids=["default", "float32"])
@pytest.mark.parametrize("name", RIGHT)
def test_right_code_passes(name, dtype):
    check, function, options = RIGHT[name]
    check(function, **options, **dtype, **FEW)


@pytest.mark.parametrize(
    ("name", "wrong", "shape"),
    [
        ("time first", partial(gae, bug="one reset cuts all"), (2, 2)),
        ("time first", partial(gae, bug="first environment's resets"), (2, 2)),
        ("time first", partial(gae, bug="time limit terminates"), (1, 1)),
        ("flattened", partial(flattened, cut_rows=False), (2, 1)),
        ("padding", partial(tokens, mask_values=False), (1, 2)),
        ("gaps", env_major(partial(gae, bug="gap cuts")), (1, 3)),
        ("gaps", env_major(partial(gae, bug="next step's discount")), (1, 2)),
        ("autoreset", shifted, (1, 1)),
        ("V-trace", partial(vtrace, rho_bar=2, c_bar=3), (1, 1)),
        ("V-trace", partial(vtrace, **BARS, bug="next step's trace"), (2, 1)),
        ("V-trace advantages", lambda b: vtrace(b, **BARS) - b.values, (2, 1)),
        ("Retrace", partial(retrace, own_ratio=True), (2, 1)),
    ],
)
def test_a_fault_is_caught_shrunk_and_saved(name, wrong, shape, tmp_path):
    check, right, options = RIGHT[name]
    with pytest.raises(Mismatch, match="should be") as caught:
        check(wrong, **options, **SINGLE, **FEW, save_to=tmp_path / "case.json")
    case = load_case(tmp_path / "case.json")
    assert case == caught.value.case
    assert case.answer().shape == shape
    check_case(right, case)
    with pytest.raises(Mismatch):
        check_case(wrong, case)


def on_a_batch_of_one(function):
    return lambda b: function(mapped(b, lambda x: x[:, None]))[:, 0]


def test_batched_code_behind_an_adapter_meets_several_environments():
    wrong = on_a_batch_of_one(partial(gae, bug="one reset cuts all"))
    with pytest.raises(Mismatch) as caught:
        advantages(wrong, **FEW)
    assert str(caught.value).splitlines()[1:] == [
        "  axes = [time, environment]",
        "  rewards = [[0, 0], [0, 1]]",
        "  values = [[0, 0], [0, 0]]",
        "  next_values = [[0, 0], [0, 0]]",
        "  terminated = [[True, False], [False, False]]",
        "  truncated = [[False, False], [False, False]]",
        "  discount = 1/2",
        "  lam = 1",
        "  exact = [[0, 1/2], [0, 1]]",
    ]
    assert 'layout="T"' in caught.value.__notes__[0]
    advantages(wrong, layout="T", **FEW)


def by_positions(b):
    """Right for one environment. On [T, N], any reset would cut every environment."""
    errors = b.rewards + b.discount * b.next_values * ~b.terminated - b.values
    ends = set(np.where(b.dones)[0])
    for t in reversed(range(len(errors) - 1)):
        errors[t] += 0 if t in ends else b.discount * b.lam * errors[t + 1]
    return errors


def refuses_uneven_resets(b):
    assert (b.dones == b.dones[..., :1]).all()
    return gae(b, bug="one reset cuts all")


@pytest.mark.parametrize(
    "function",
    [
        by_positions,
        on_a_batch_of_one(gae),
        on_a_batch_of_one(refuses_uneven_resets),
        lambda b: gae(mapped(b, lambda x: x.reshape(-1, 1))).reshape(b.rewards.shape),
    ],
)
def test_code_that_is_right_for_one_environment_is_not_blamed_for_batches(function):
    advantages(function, **FEW)


def test_a_part_kept_in_float32_fails_only_if_float64_is_asked_for():
    def mixed(b):
        return gae(b).astype(np.float32) + b.values

    testing.check_lambda_returns(mixed, **TN, **FEW)
    with pytest.raises(Mismatch):
        testing.check_lambda_returns(mixed, dtype=np.float64, **TN, **FEW)


def test_masked_entries_are_printed_as_free():
    with pytest.raises(Mismatch, match=r"(?s)mask = \[\[True, False\]\].*exact = \[\[\S+, any\]\]"):
        advantages(partial(tokens, mask_values=False), **RIGHT["padding"][2], **FEW)


def test_batches_of_ones_own_stay_within_their_strategy():
    over = strategies.batches("NT", min_envs=2, max_envs=2, max_steps=2, discounts=["9/10"])
    with pytest.raises(Mismatch, match="discount = 9/10"):
        advantages(lambda b: b.rewards + 1, over=over)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"layout": "BT"}, "layout must be one of 'T', 'TN', 'NT'"),
        ({"mask": True}, "mask must be one of 'padding'"),
        ({"c_bar": -1}, "c_bar must not be negative"),
        ({"over": strategies.rollouts(), "layout": "TN"}, "give layout to that strategy"),
    ],
)
def test_bad_options_are_not_blamed_on_the_function(options, message):
    with pytest.raises(ModelError, match=message):
        testing.check_vtrace(vtrace, **options)
