"""Right code passes however it is written, and faults that need a rare case are caught."""

from functools import partial
from itertools import accumulate, product

import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.signal import fftconvolve, lfilter

from bellcheck import testing
from bellcheck.testing import Mismatch, check_case, load_case

# The structured cases are the same for any number of random ones.
FEW = {"examples": 5}
check_to_go = partial(testing.check_returns, bootstrap=False)


def episodes(b, numbers):
    return [part for part in np.split(numbers, np.flatnonzero(b.dones) + 1) if len(part)]


def td_errors(b):
    return b.rewards + b.discount * b.next_values * ~b.terminated - b.values


def filtered(b):
    decay = b.discount * b.lam
    parts = [lfilter([1], [1, -decay], e[::-1])[::-1] for e in episodes(b, td_errors(b))]
    return np.concatenate(parts).astype(b.values.dtype)


def convolved(b):
    parts = episodes(b, td_errors(b))
    kernels = [((b.discount * b.lam) ** np.arange(len(e))).astype(e.dtype) for e in parts]
    sums = [fftconvolve(e[::-1], k)[: len(e)][::-1] for e, k in zip(parts, kernels, strict=True)]
    return np.concatenate(sums)


def by_matrix(b):
    parts = []
    for errors in episodes(b, td_errors(b)):
        lag = np.arange(len(errors)) - np.arange(len(errors))[:, None]
        parts.append(np.triu((b.discount * b.lam) ** abs(lag)).astype(errors.dtype) @ errors)
    return np.concatenate(parts)


def doubling_scan(b):
    total, span = td_errors(b), 1
    decay = (b.discount * b.lam * ~b.dones).astype(total.dtype)
    while span < len(total):
        total[:-span] += decay[:-span] * total[span:]
        decay[:-span] = decay[:-span] * decay[span:]
        span *= 2
    return total


def in_lists(b):
    steps = reversed(list(zip(td_errors(b).tolist(), b.dones.tolist(), strict=True)))
    rate = b.discount * b.lam
    sums = accumulate(
        steps, lambda rest, step: step[0] + (0 if step[1] else rate * rest), initial=0
    )
    return list(sums)[:0:-1]


def all_in_float32(b):
    r, v, after = (np.asarray(x, np.float32) for x in (b.rewards, b.values, b.next_values))
    gamma, lam, ahead = np.float32(b.discount), np.float32(b.lam), after[-1]
    returns = np.empty_like(r)
    for t in reversed(range(len(r))):
        ahead = after[t] if b.dones[t] else (1 - lam) * after[t] + lam * ahead
        returns[t] = ahead = r[t] + gamma * ahead * np.float32(not b.terminated[t])
    return returns - v


def refuses_integers(b):
    b.rewards[:] += b.discount * b.next_values * ~b.terminated - b.values
    for t in reversed(range(len(b.rewards) - 1)):
        b.rewards[t] += b.discount * b.lam * ~b.dones[t] * b.rewards[t + 1]
    return b.rewards


@pytest.mark.parametrize("options", [{}, {"dtype": np.float32}], ids=["default", "float32"])
@pytest.mark.parametrize(
    "advantages",
    [filtered, convolved, by_matrix, doubling_scan, in_lists, all_in_float32, refuses_integers],
)
def test_right_advantages_pass(advantages, options):
    testing.check_advantages(advantages, **FEW, **options)


def backup(m, v):
    return m.reward + m.discount * m.transition @ v


def worth(m, actions):
    every = np.arange(len(m.reward))
    chain = m.transition[every, actions]
    system = np.eye(len(every), dtype=chain.dtype) - m.discount * chain
    return np.linalg.solve(system, m.reward[every, actions])


def in_place_sweeps(m):
    v, change = np.zeros(len(m.reward), m.transition.dtype), 1
    while change > 1e-6:
        before = v.copy()
        for state in range(len(v)):
            v[state] = max(m.reward[state] + m.discount * m.transition[state] @ v)
        change = abs(v - before).max()
    return v


def policy_iteration(m):
    actions = np.zeros(len(m.reward), int)
    for _ in range(50):
        actions = backup(m, worth(m, actions)).argmax(axis=1)
    return worth(m, actions)


def linear_program(m):
    states, actions = m.reward.shape
    rows = m.discount * m.transition.reshape(-1, states) - np.repeat(np.eye(states), actions, 0)
    return linprog(np.ones(states), rows, -m.reward.ravel(), bounds=(None, None)).x


def every_policy(m):
    states, actions = m.reward.shape
    return np.max([worth(m, list(each)) for each in product(range(actions), repeat=states)], 0)


@pytest.mark.parametrize(
    ("solver", "options"),
    [
        *product([in_place_sweeps, policy_iteration, linear_program], [{}, {"dtype": np.float32}]),
        (every_policy, {}),
    ],
)
def test_right_solvers_pass(solver, options):
    testing.check_optimal_values(solver, **FEW, **options)


def to_go(b, into=float, rewards=None):
    rewards = b.rewards if rewards is None else rewards
    returns, rest = np.zeros(len(rewards), into), 0
    for t in reversed(range(len(rewards))):
        returns[t] = rest = rewards[t] + (0 if b.dones[t] else b.discount * rest)
    return returns


def divides_by_powers(b):
    def one(paid):
        weights = (b.discount ** np.arange(len(paid))).astype(b.values.dtype)
        with np.errstate(all="ignore"):
            return np.cumsum((paid * weights)[::-1])[::-1] / weights if b.discount else paid

    return np.concatenate([one(paid) for paid in episodes(b, b.rewards)])


def looks_ahead(b, steps):
    def one(paid):
        weights = b.discount ** np.arange(min(steps, len(paid)))
        return np.convolve(paid[::-1], weights)[: len(paid)][::-1]

    return np.concatenate([one(paid) for paid in episodes(b, b.rewards)])


def in_blocks(b, size):
    b.truncated[size - 1 :: size] = True
    return to_go(b)


@pytest.mark.parametrize(
    ("function", "options", "steps"),
    [
        (lambda b: to_go(b, b.rewards.dtype), {}, 2),
        (divides_by_powers, {"dtype": np.float32}, 151),
        (divides_by_powers, {}, 1076),
        (partial(looks_ahead, steps=500), {}, 501),
        (partial(in_blocks, size=256), {"dtype": np.float32}, 257),
        (lambda b: to_go(b, rewards=b.rewards.clip(-100, 100)), {}, 1),
        (lambda b: to_go(b, rewards=b.rewards.round(6)), {}, 1),
    ],
    ids=["integers", "underflow", "underflow in float64", "tail", "blocks", "clips", "rounds"],
)
def test_a_fault_in_returns_is_caught_and_shrunk(function, options, steps):
    with pytest.raises(Mismatch, match="should be") as caught:
        check_to_go(function, **FEW, **options)
    assert len(caught.value.case.subject.rewards) <= steps
    assert len(str(caught.value)) < 1000
    check_case(to_go, caught.value.case, **options)


def iterate(m, settled, into=float):
    v = np.zeros(len(m.reward), into)
    while True:
        before = v.copy()
        v[:] = backup(m, v).max(axis=1)
        if settled(before, v):
            return v


def converged(before, v):
    return abs(v - before).max() < 1e-7


def skips_absorbing_states(m):
    absorbs = (np.einsum("sas->sa", m.transition) == 1).all(axis=1)
    v, closed = np.zeros(len(absorbs)), m.reward.max(axis=1) / (1 - m.discount)
    while True:
        before, v = v, np.where(absorbs, closed, backup(m, v).max(axis=1))
        if np.allclose(v[~absorbs], before[~absorbs], rtol=0, atol=1e-7):
            return v


def improves_five_times(m):
    actions = np.zeros(len(m.reward), int)
    for _ in range(5):
        actions = backup(m, worth(m, actions)).argmax(axis=1)
    return worth(m, actions)


@pytest.mark.parametrize(
    ("solver", "states"),
    [
        (skips_absorbing_states, 2),
        (lambda m: iterate(m, converged, m.reward.dtype), 1),
        (improves_five_times, 8),
        (lambda m: np.maximum(policy_iteration(m), -999), 1),
    ],
    ids=["absorbing states", "integers", "too few improvements", "a stand-in for minus infinity"],
)
def test_a_fault_in_a_solver_is_caught_and_shrunk(solver, states):
    with pytest.raises(Mismatch, match="should be") as caught:
        testing.check_optimal_values(solver, **FEW)
    assert caught.value.case.subject.states <= states


def test_a_solver_that_never_settles_on_integers_is_stopped():
    def stores_as_it_was_paid(m):
        q = np.zeros_like(m.reward)
        while not converged(q, new := backup(m, q.max(axis=1))):
            q[:] = new
        return q.max(axis=1)

    with pytest.raises(Mismatch, match="does not end"):
        testing.check_optimal_values(stores_as_it_was_paid, **FEW)


def test_an_evaluation_that_reads_one_action_too_few_is_shrunk_with_its_policy():
    def evaluate(m):
        policy = m.policy * (np.arange(m.policy.shape[1]) < 4)
        system = np.eye(len(policy)) - m.discount * np.einsum("sa,sat->st", policy, m.transition)
        return np.linalg.solve(system, (policy * m.reward).sum(axis=1))

    with pytest.raises(Mismatch) as caught:
        testing.check_policy_evaluation(evaluate, **FEW)
    assert caught.value.case.policy.shape == (1, 5)


def test_integer_rewards_are_named_saved_and_can_be_ruled_out(tmp_path):
    def truncates(b):
        return to_go(b, b.rewards.dtype)

    with pytest.raises(Mismatch, match="an array of integers"):
        check_to_go(truncates, save_to=tmp_path / "case.json", **FEW)
    with pytest.raises(Mismatch):
        check_case(truncates, load_case(tmp_path / "case.json"))
    check_to_go(truncates, dtype=np.float64, **FEW)
