import json
import os
import subprocess
import sys
from dataclasses import replace
from fractions import Fraction as F

import numpy as np
import pytest

from bellcheck import numerics as N
from bellcheck.numerics import ModelError, examples
from bellcheck.numerics.random_models import FAMILIES

STAY = [[[1, 0], [1, 0]], [[0, 1], [0, 1]]]


@pytest.mark.parametrize("kind", [float, np.float32, lambda x: float(np.float32(x))])
def test_floats_become_the_rationals_meant(kind):
    meant = [F(p, q) for q in range(1, 60) for p in range(-q, 2 * q)]
    meant += [F("0.1234"), F("0.99"), F("0.9999"), F("1e-9"), F("123.45"), F(1, 2**20), F(100, 3)]
    assert [N.rational(kind(x)) for x in meant] == meant


def test_rounding_in_sums_is_forgiven_but_never_to_zero_or_one():
    assert list(N.exact([1 - 0.999, 0.1 + 0.2, (1 - 1 / 3) / 2])) == [F("0.001"), F("0.3"), F(1, 3)]
    assert N.rational(np.pi * 1e-20) > 0
    assert N.rational(np.nextafter(np.float32(1), 0)) < 1
    assert N.rational(0.333333) == F("0.333333")


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_rows_of_random_floats_sum_to_one_and_barely_move(dtype):
    rows = np.random.default_rng(0).dirichlet([0.3] * 20, (20, 2)).astype(dtype)
    mdp = N.MDP(rows, np.zeros(20), 0.9)
    assert (mdp.transition.sum(axis=2) == 1).all()
    assert np.abs(mdp.transition.astype(float) - rows).max() < 30 * np.finfo(dtype).eps


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"transition": [STAY[0], [[0.5, 0.499], [0, 1]]]}, "state 1, action 0 sum to 999/1000"),
        ({"transition": [STAY[0], [[0, 1], [1.5, -0.5]]]}, "state 1, action 1 is negative"),
        ({"transition": [STAY[0], [[0, 1], [np.nan, 1]]]}, "state 1, action 1 is nan"),
        ({"transition": [STAY[0], [[0, 1], [1 - F(1, 10**20), 0]]]}, "state 1, action 1 sum"),
        ({"transition": [STAY[0], [[0, 1], [1]]]}, "differ in length"),
        ({"transition": STAY[0]}, r"shape \(2, 2\)"),
        ({"reward": np.array([[0, np.inf], [0, 0]])}, "reward of state 0, action 1 is inf"),
        ({"reward": ["1e999999999", 0]}, "not a rational"),
        ({"reward": [0, 0, 0]}, r"reward table has shape \(3,\)"),
        ({"reward": N.RandomReward([0, 1], np.full((2, 2, 2), 0.4))}, "state 0, action 0, next"),
        ({"discount": 1.5}, "discount must lie"),
        ({"start": [1, 1]}, "start probabilities sum to 2"),
        ({"terminal": 1}, "a list of states"),
        ({"terminal": [2]}, "terminal state is 2"),
        ({"available": [[1, 1], [0, 0]]}, "state 1 has no action"),
        ({"transition": np.broadcast_to(0.0, (5000, 2, 5000))}, "the limit is"),
    ],
)
def test_an_invalid_model_is_refused_by_name(change, message):
    with pytest.raises(ModelError, match=message):
        N.MDP(**{"transition": STAY, "reward": [0, 1], "discount": 0.5} | change)


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        ([0, 1], "action 1 in state 1, which lacks it"),
        ([2, 0], "no such action"),
        ([0.5, 0.5], "whole number"),
        ([[0.5, 0.4], [1, 0]], "in state 0 sum to 9/10"),
        (N.TimeVarying([[0, 0]]), "finite-horizon"),
    ],
)
def test_an_invalid_policy_is_refused_by_name(policy, message):
    with pytest.raises(ModelError, match=message):
        N.values(examples.two_states(), policy)


def test_a_model_neither_changes_nor_shares_its_input():
    transition, reward = N.exact(STAY), N.exact([[1, 1], [1, 1]])
    mdp = N.MDP(transition, reward, 0.5, terminal=[1])
    transition[0, 0] = 7
    assert reward.all() and list(mdp.transition[0, 0]) == [1, 0]


@pytest.mark.parametrize("family", FAMILIES)
def test_random_models_are_seeded(family):
    first, same, other = (N.random_mdp(4, 2, seed=s, family=family) for s in (1, 1, 2))
    assert first == same != other
    near = N.nearby_mdp(first, "1/10", seed=0)
    assert 0 < np.abs(near.transition - first.transition).sum(axis=2).max() <= F(2, 10)


@pytest.mark.parametrize(
    "model",
    [
        N.random_mdp(3, 2, seed=0, rewards="random", episodic=True, action_sets=True),
        N.random_mdp(3, 2, seed=0, rewards="sas"),
        N.random_finite_horizon(2, 2, 3, seed=0),
        examples.cycle(3),
        examples.aliased_cycle(),
    ],
)
def test_models_survive_saving(model, tmp_path):
    N.save_model(model, tmp_path / "model.json")
    assert N.load_model(tmp_path / "model.json") == model


def test_a_saved_model_with_a_byte_order_mark_loads(tmp_path):
    N.save_model(examples.forest(), path := tmp_path / "model.json")
    path.write_text(path.read_text(), encoding="utf-8-sig")
    assert N.load_model(path) == examples.forest()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: json.dumps(data)[:-9], "not JSON"),
        (lambda data: "[]", "not a bellcheck-model file"),
        (lambda data: json.dumps(data | {"version": 9}), "format version 9"),
        (lambda data: json.dumps(data | {"discount": "3"}), "discount must lie"),
        (lambda data: json.dumps(data).replace("reward", "r"), "lacks the field 'reward'"),
    ],
)
def test_a_damaged_file_is_refused(damage, message, tmp_path):
    N.save_model(examples.forest(), path := tmp_path / "model.json")
    path.write_text(damage(json.loads(path.read_text())))
    with pytest.raises(ModelError, match=message):
        N.load_model(path)


def test_an_interrupted_save_keeps_the_old_file(tmp_path, monkeypatch):
    N.save_model(examples.forest(), path := tmp_path / "model.json")

    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(os, "fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        N.save_model(replace(examples.forest(), discount=0), path)
    assert N.load_model(path) == examples.forest() and list(tmp_path.iterdir()) == [path]


def test_importing_numerics_stays_light():
    script = "import sys, bellcheck.numerics; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"sympy", "scipy", "hypothesis", "gymnasium", "bellcheck.language"} & set(loaded)
