from random import Random

import pytest
from hypothesis import Phase, find, given, settings
from hypothesis import strategies as st

from bellcheck import numerics, strategies
from bellcheck.numerics import ModelError
from bellcheck.numerics.examples import random_walk

QUICK = settings(derandomize=True, database=None, deadline=None, max_examples=15)
SEARCH = settings(database=None, max_examples=500, phases=[Phase.generate])


@QUICK
@given(st.data(), st.sampled_from(["s", "sa", "sas", "random"]), st.booleans())
def test_every_policy_ends_an_episodic_model(data, form, deterministic):
    mdp = data.draw(strategies.mdps(episodic=True, action_sets=True, reward_form=form))
    policy = data.draw(strategies.policies(mdp, deterministic=deterministic))
    assert numerics.policy_chain(mdp, policy).recurrent_classes == (mdp.terminal,)


@QUICK
@given(st.data())
def test_no_time_varying_policy_beats_backward_induction(data):
    model = data.draw(strategies.finite_horizon_mdps())
    policy = data.draw(strategies.time_varying_policies(model))
    best = numerics.finite_horizon.solve(model).values
    assert (numerics.finite_horizon.values(model, policy) <= best).all()


@QUICK
@given(st.data())
def test_trajectories_follow_the_model_and_the_time_limit(data):
    mdp = data.draw(strategies.mdps(episodic=True))
    path, age = data.draw(strategies.trajectories(mdp, time_limit=3)), 0
    for t, (s, a, after) in enumerate(
        zip(path.states, path.actions, path.next_states, strict=True)
    ):
        assert mdp.transition[s, a, after] > 0
        assert s == path.next_states[t - 1] if age else mdp.start[s] > 0
        assert (path.terminated[t], path.truncated[t]) == (after in mdp.terminal, age == 2)
        age = 0 if path.terminated[t] or path.truncated[t] else age + 1
    assert list(path.rollout(range(mdp.states), 1).values) == list(path.states)


@pytest.mark.parametrize(
    ("strategy", "rare"),
    [
        (strategies.rollouts(), lambda r: (r.terminated & r.truncated)[:-1].any()),
        (strategies.rollouts(), lambda r: len(r.rewards) > 5 and not r.dones.any()),
        (strategies.mdps(), lambda m: any(len(a) > 1 for a in numerics.solve(m).best_actions)),
        (strategies.mdps(action_sets=True), lambda m: not m.available.all()),
        (
            strategies.trajectories(random_walk(3), time_limit=3),
            lambda p: any(p.terminated) and any(p.truncated),
        ),
    ],
)
def test_rare_cases_are_reached(strategy, rare):
    assert rare(find(strategy, rare, settings=SEARCH, random=Random(0)))


@pytest.mark.parametrize(
    ("strategy", "message"),
    [
        (strategies.mdps(min_states=3, max_states=2), "max_states must be"),
        (strategies.mdps(discounts=[2]), r"must lie in \[0, 1\]"),
        (strategies.mdps(discounts=0.9), "must be a list"),
        (strategies.rollouts(lambdas=[]), "must be a list"),
    ],
)
def test_bad_arguments_are_named(strategy, message):
    with pytest.raises(ModelError, match=message):
        find(strategy, bool, settings=SEARCH, random=Random(0))
