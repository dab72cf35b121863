from dataclasses import replace
from fractions import Fraction as F

import gymnasium
import numpy as np
import pytest

from bellcheck import numerics as N
from bellcheck.findings import Verdict
from bellcheck.language import mdp as language
from bellcheck.language.build import UNIT, distribution, equal, max_over, sum_over
from bellcheck.language.claims import Claim
from bellcheck.language.terms import ACTION, STATE, Var
from bellcheck.numerics import ModelError, examples
from bellcheck.numerics.random_models import FAMILIES, REWARD_FORMS
from bellcheck.on_model import check_on
from bellcheck.on_model.pinning import pin_model
from bellcheck.refuter import evaluate

s, a = Var("s", STATE), Var("a", ACTION)
M, pi = language.discounted(), language.policy()
V, Q = M.value(pi), M.action_value(pi)
BELLMAN = Claim(equal(Q(s, a), M.lookahead(V, s, a)))


def assert_agrees(term, table, mdp, policy=None, **variables):
    instance = pin_model(term, mdp, policy=policy).instance()
    for index in np.ndindex(table.shape):
        at = dict(zip("sa", index, strict=False)) | variables
        assert evaluate(term, replace(instance, variables=at)) == table[index]


@pytest.mark.parametrize("seed", range(12))
def test_numerics_agrees_with_the_languages_definitions(seed):
    form, family = REWARD_FORMS[seed % 4], list(FAMILIES)[seed % 5]
    mdp, model = (
        N.random_mdp(3, 2, seed=seed, rewards=form, family=family),
        language.discounted(form),
    )
    policy = N.random_policy(mdp, seed=seed)
    assert_agrees(model.value(pi)(s), N.values(mdp, policy), mdp, policy)
    assert_agrees(model.action_value(pi)(s, a), N.action_values(mdp, policy), mdp, policy)
    assert_agrees(model.occupancy(pi)(s), N.occupancy(mdp, policy), mdp, policy)
    assert_agrees(model.optimal_value()(s), N.solve(mdp).values, mdp)


@pytest.mark.parametrize("given", ["sa", "sas", "random"])
@pytest.mark.parametrize("stated", ["sa", "sas", "random"])
def test_reward_forms_convert(given, stated):
    mdp = N.random_mdp(2, 2, seed=1, rewards=given, discount=0.5)
    assert_agrees(language.discounted(stated).optimal_value()(s), N.solve(mdp).values, mdp)


def test_episodic_and_finite_horizon_values_agree():
    walk, forest = examples.random_walk(), examples.forest(1)
    assert_agrees(language.episodic().value(pi)(s), N.values(walk, [0] * 7), walk, [0] * 7)
    best = N.finite_horizon.solve(N.FiniteHorizonMDP.repeating(forest, 4)).values[0]
    assert_agrees(language.finite_horizon().optimal_value()(0, s), best, forest, H=4)


def test_a_theorem_is_only_tested_on_a_model():
    finding = check_on(BELLMAN, N.from_gymnasium(gymnasium.make("FrozenLake-v1"), 0.99))
    assert finding.verdict is Verdict.TESTED and finding.proof is None
    assert finding.evidence.largest_sizes == {"state": 16, "action": 4}
    assert "r is the mean of the model's reward" in finding.notes


def test_a_claim_can_hold_on_one_model_and_fail_on_another():
    claim = Claim(V(s) <= 34)
    assert check_on(claim, examples.forest()).verdict is Verdict.TESTED
    finding = check_on(claim, examples.forest(0.96))
    assert finding.verdict is Verdict.REFUTED and F(finding.counterexample.lhs) > 34
    pinned = {table.role: table.values for table in finding.counterexample.model.tables}
    assert (N.exact(pinned["transition"]) == examples.forest().transition).all()
    assert check_on(claim, examples.forest(0.96), policy=[1, 1, 1]).verdict is Verdict.TESTED


def test_unmet_hypotheses_and_existence():
    forest = examples.forest()
    assert check_on(Claim(V(s) >= 0, [M.discount <= F(1, 2)]), forest).verdict is Verdict.UNCHECKED
    assert check_on(Claim(V(s) > 30, exists=True), forest).verdict is Verdict.TESTED
    assert check_on(Claim(V(s) > 34, exists=True), forest).verdict is Verdict.UNCHECKED


def test_pin_says_which_of_two_models_is_the_users():
    other = M.with_transition(distribution(r"\hat P", STATE, ACTION, STATE, role="transition"))
    claim = Claim(equal(other.value(pi)(s), V(s)))
    with pytest.raises(ModelError, match="name one of them in `pin`"):
        check_on(claim, examples.forest())
    assert check_on(claim, examples.forest(), pin=["P"]).verdict is Verdict.REFUTED


@pytest.mark.parametrize(
    ("claim", "mdp", "message"),
    [
        (BELLMAN, examples.random_walk(), r"\\gamma is out of range"),
        (BELLMAN, N.FiniteHorizonMDP.repeating(examples.forest(), 3), "the claim has none"),
        (
            Claim(language.finite_horizon(timed=False).objective(pi) >= 0),
            N.random_finite_horizon(2, 2, 3, seed=0),
            "does not depend on the time",
        ),
        (Claim(max_over(s, Q(s, a)) <= 0), examples.two_states(), "its range is unclear"),
        (BELLMAN, examples.cycle(), "not on a MarkovChain"),
        (Claim(language.discounted("sa", UNIT).value(pi)(s) >= 0), examples.forest(), r"r\(2, 0\)"),
        (Claim(language.discounted("s").value(pi)(s) >= 0), examples.forest(), "in state 1"),
        (Claim(language.episodic().value(pi)(s) >= 0), examples.forest(), "needs a terminal"),
        (Claim(equal(sum_over(a, pi(s, a)), 1)), examples.forest(), "no transition"),
    ],
)
def test_a_model_that_does_not_fit_is_refused(claim, mdp, message):
    with pytest.raises(ModelError, match=message):
        check_on(claim, mdp)
