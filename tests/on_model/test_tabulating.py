"""What the sparse solver fills in is what the language's definitions give."""

from dataclasses import replace

import numpy as np
import pytest

from bellcheck import language as L
from bellcheck import numerics as N
from bellcheck.language import ACTION, INTEGER, STATE, Claim, Var
from bellcheck.language.terms import Expect, FixedPoint, Recursive
from bellcheck.language.traversal import walk
from bellcheck.on_model.candidates import Candidates, tables_of
from bellcheck.on_model.pinning import pin_model
from bellcheck.on_model.search import Tabulated
from bellcheck.on_model.worlds import Worlds, in_order
from bellcheck.refuter.arithmetic import EXACT, FLOATS
from bellcheck.refuter.evaluator import machine

s, a, t = Var("s", STATE), Var("a", ACTION), Var("t", INTEGER)


def assert_same(term, model, horizon=None, **env):
    claim = Claim(term >= 0)
    pinned = pin_model(claim.whole, model)
    tabulated = Tabulated(claim, pinned)
    short = tabulated.problem.claim.statement.left
    assert not any(isinstance(node, Expect | FixedPoint | Recursive) for node in walk(short))
    worlds = Worlds(pinned, horizon, tabulated.solved, tabulated.free)
    batch = Candidates(worlds, tabulated.free, 0).assorted(3)
    env = worlds.integers | {Var(name, INTEGER): value for name, value in env.items()}

    def on(arithmetic, candidates):
        def table(symbol):
            return tables_of(symbol, candidates, worlds, arithmetic)

        return worlds.machine(table, len(candidates), arithmetic)

    def entries(m, node):
        with m.running():
            return in_order(m, m.value(node, env), (s, a))

    floats = entries(on(FLOATS, batch), short)
    for at, candidate in enumerate(batch):
        sparse = on(EXACT, [candidate])
        expected = entries(machine(sparse.world, EXACT, certify=True), term)
        assert (entries(sparse, short) == expected).all()
        assert np.allclose(floats.take([at], -1, mode="clip"), EXACT.to_float(expected))


@pytest.mark.parametrize(
    ("form", "family"), [("sa", "sparse"), ("sas", "chain"), ("random", "dense")]
)
def test_discounted(form, family):
    mdp = N.random_mdp(4, 2, seed=0, rewards=form, family=family, discount=0.9)
    model, pi = L.discounted(form), L.policy()
    improved = model.greedy("g", model.action_value(pi))
    for term in (
        model.advantage(pi)(s, a),
        model.value(improved)(s),
        model.occupancy(pi)(s),
        model.optimal_action_value()(s, a),
        replace(model, best="min").optimal_value()(s),
    ):
        assert_same(term, mdp)


def test_episodic():
    mdp = N.random_mdp(4, 2, seed=0, episodic=True, discount=1)
    assert_same(L.episodic().advantage(L.policy())(s, a), mdp)


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("time", [1, 3, 4, 6])
def test_finite_horizon(first, time):
    drawn = N.random_finite_horizon(3, 2, 4, seed=1)
    stages = [N.MDP(each.transition, each.reward, 0.5, drawn.start) for each in drawn.stages]
    varying, pi = N.FiniteHorizonMDP(stages, [1, 0, -2]), L.policy(timed=True)
    plain = L.finite_horizon(first=first)
    for model in plain, replace(plain, discount=L.GAMMA):
        assert_same(model.advantage(pi)(t, s, a), varying, 4, t=time)
        assert_same(model.optimal_action_value()(t, s, a), varying, 4, t=time)
        assert_same(model.occupancy(pi, normalised=False)(s), varying, 4)
