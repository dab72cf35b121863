import json
import subprocess
import sys
from functools import partial
from itertools import count

import numpy as np
import pytest

from bellcheck import strategies, testing
from bellcheck.numerics import ModelError, random_mdp, uniform_policy
from bellcheck.numerics.rollouts import Rollout
from bellcheck.testing import Case, Mismatch, check_case, load_case, save_case

DTYPES = [np.float32, np.float64]


def gae(b, bug=None):
    """A float GAE as libraries write it, with a switch for each known fault."""
    after, terminated, dones = b.next_values, b.terminated, b.dones
    if bug == "previous observation's value":
        after = np.append(b.next_values[:-1], b.values[-1])
    if bug == "flags shifted":
        terminated, dones = np.append(False, terminated[:-1]), np.append(False, dones[:-1])
    if bug == "time limit terminates":
        terminated = dones
    if bug == "time limit ends nothing":
        dones = terminated
    kind = b.values.dtype
    alive, goes_on = (~terminated).astype(kind), (~dones).astype(kind)
    errors = b.rewards + b.discount * alive * after - b.values
    if bug == "bootstrap twice":
        errors += b.discount * after * (b.truncated & ~b.terminated)
    if bug == "bracket masks the baseline":
        errors = b.rewards + alive * (b.discount * after - b.values)
    result, running = np.zeros_like(b.values), 0
    for t in reversed(range(len(result))):
        result[t] = running = errors[t] + b.discount * b.lam * goes_on[t] * running
    if bug == "absolute position":
        result *= b.discount ** np.arange(len(result))
    return result


def n_step(b, n):
    result = np.zeros_like(b.values)
    for t in range(len(result)):
        for k in range(t, min(t + n, len(result))):
            result[t] += b.discount ** (k - t) * b.rewards[k]
            if b.dones[k]:
                break
        result[t] += b.discount ** (k + 1 - t) * b.next_values[k] * (not b.terminated[k])
    return result


def optimal_q(m, early=False):
    v = np.zeros_like(m.reward[:, 0])
    for _ in range(3000):
        q = np.where(m.available, m.reward + m.discount * m.transition @ v, -np.inf)
        change, v = q.max(axis=1) - v, q.max(axis=1)
        # A small span settles the policy, long before the values settle.
        if (np.ptp(change) if early else np.abs(change).max()) < 1e-6:
            break
    return q


def evaluate(m):
    chain = np.einsum("sa,sat->st", m.policy, m.transition) * ~m.terminal
    system = np.eye(len(chain), dtype=chain.dtype) - m.discount * chain
    return np.linalg.solve(system, (m.policy * m.reward).sum(axis=1))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(
    ("bug", "steps"),
    [
        ("previous observation's value", 1),
        ("flags shifted", 2),
        ("time limit terminates", 1),
        ("time limit ends nothing", 2),
        ("absolute position", 2),
        ("bootstrap twice", 1),
        ("bracket masks the baseline", 1),
    ],
)
def test_each_fault_is_caught_and_shrunk(bug, steps, dtype):
    with pytest.raises(Mismatch, match="should be") as caught:
        testing.check_advantages(partial(gae, bug=bug), dtype=dtype)
    assert len(caught.value.case.subject.rewards) <= steps
    check_case(gae, caught.value.case, dtype=dtype)


@pytest.mark.parametrize("dtype", DTYPES)
def test_an_unconverged_iterate_is_caught_on_one_state(dtype):
    with pytest.raises(Mismatch, match=r"entry \[0\] is 1, but should be 2") as caught:
        testing.check_optimal_values(lambda m: optimal_q(m, early=True).max(axis=1), dtype=dtype)
    assert caught.value.case.subject.transition.shape == (1, 1, 1)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(
    ("check", "function"),
    [
        (testing.check_advantages, gae),
        (testing.check_lambda_returns, lambda b: gae(b) + b.values),
        (testing.check_returns, lambda b: gae(b) + b.values),
        (partial(testing.check_n_step_returns, n=3), partial(n_step, n=3)),
        (testing.check_policy_evaluation, evaluate),
        (testing.check_action_values, lambda m: m.reward + m.discount * m.transition @ evaluate(m)),
        (testing.check_optimal_values, lambda m: optimal_q(m).max(axis=1)),
        (testing.check_optimal_policy, lambda m: optimal_q(m).argmax(axis=1)),
    ],
)
def test_correct_functions_pass(check, function, dtype):
    check(function, dtype=dtype, examples=30)


@pytest.mark.parametrize(
    ("check", "function"),
    [
        (testing.check_lambda_returns, gae),
        (testing.check_returns, partial(n_step, n=2)),
        (partial(testing.check_n_step_returns, n=3), partial(n_step, n=4)),
        (testing.check_policy_evaluation, lambda m: optimal_q(m).max(axis=1)),
        (testing.check_action_values, lambda m: m.reward),
        (testing.check_optimal_policy, lambda m: m.reward.argmax(axis=1)),
    ],
)
def test_every_check_can_fail(check, function):
    with pytest.raises(Mismatch):
        check(function)


def test_code_without_time_limits_or_a_critic_can_say_so():
    testing.check_advantages(
        partial(gae, bug="time limit terminates"), time_limits=False, examples=30
    )

    def to_go(b):
        b.next_values[:] = 0
        return gae(b)

    testing.check_returns(to_go, bootstrap=False, examples=30)


def test_episodic_models_with_action_sets():
    over = strategies.mdps(episodic=True, discounts=[1], action_sets=True)
    testing.check_policy_evaluation(evaluate, over=over, examples=20, dtype=np.float32)
    testing.check_optimal_policy(lambda m: optimal_q(m).argmax(axis=1), over=over, examples=20)


def test_a_float32_result_is_judged_as_float32():
    testing.check_advantages(lambda b: gae(b).astype(np.float32), examples=30)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda b: b.rewards[:, None], r"shape \(1, 1\), not \(1,\)"),
        (lambda b: b.rewards * np.nan, "is nan"),
        (lambda b: b.rewards[5], "raised IndexError"),
        (lambda b: {"advantages": 1}, "not an array"),
    ],
)
def test_a_broken_function_gets_a_plain_message(function, message):
    with pytest.raises(Mismatch, match=message):
        testing.check_advantages(function)


def test_a_function_that_fails_only_once_still_fails():
    calls = count()
    with pytest.raises(Mismatch) as caught:
        testing.check_advantages(lambda b: gae(b) + (next(calls) == 3))
    assert "not always give the same result" in caught.value.__notes__[0]


def test_bad_options_are_not_blamed_on_the_function():
    with pytest.raises(TypeError, match="no option 'tolerence'"):
        testing.check_advantages(gae, tolerence=1)
    with pytest.raises(ModelError, match="float32 or float64"):
        testing.check_advantages(gae, dtype=int)
    with pytest.raises(ModelError, match="need a Rollout"):
        testing.check_advantages(gae, over=strategies.mdps())


def test_a_failure_is_saved_and_replays(tmp_path):
    faulty, path = partial(gae, bug="bootstrap twice"), tmp_path / "cases" / "gae.json"
    with pytest.raises(Mismatch) as caught:
        testing.check_advantages(faulty, save_to=path)
    assert load_case(path) == caught.value.case
    with pytest.raises(Mismatch):
        check_case(faulty, load_case(path))
    path.write_text(json.dumps(json.loads(path.read_text()) | {"version": 2}))
    with pytest.raises(ModelError, match="format version 2"):
        load_case(path)


def test_every_kind_of_case_survives_saving(tmp_path):
    mdp = random_mdp(3, 2, seed=0, rewards="random", episodic=True, action_sets=True)
    rollout = Rollout([1, "1/3"], [0, 2], [2, 1], [0, 0], [0, 1], "0.9")
    for case in Case("values", mdp, uniform_policy(mdp)), Case("n-step returns", rollout, n=2):
        save_case(case, tmp_path / "case.json")
        assert load_case(tmp_path / "case.json") == case


def test_a_case_saved_without_its_optional_fields_loads(tmp_path):
    path, case = tmp_path / "case.json", Case("returns", Rollout([1], [0], [0], [0], [0], 1))
    save_case(case, path)
    saved = json.loads(path.read_text())
    del saved["integer_rewards"], saved["settings"]
    path.write_text(json.dumps(saved))
    assert load_case(path) == case


def test_without_hypothesis_the_message_says_what_to_install():
    script = (
        "import sys; sys.modules['hypothesis'] = None\n"
        "from bellcheck import testing; testing.check_advantages(print)"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert run.stderr.strip().endswith("need Hypothesis: pip install hypothesis")
