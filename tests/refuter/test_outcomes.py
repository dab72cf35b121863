"""What a search reports: divergence, limits on work, shrinking, witnesses, pinned models."""

import json
from dataclasses import replace
from fractions import Fraction

import pytest

from bellcheck.language import (
    ACTION,
    GAMMA,
    HORIZON,
    INTEGER,
    STATE,
    Claim,
    ClaimError,
    Limit,
    choose,
    discounted,
    episodic,
    equal,
    finite_horizon,
    fixed_point,
    for_all,
    indicator,
    log,
    max_over,
    maximum,
    policy,
    product,
    recursive,
    scalar,
    series,
    size,
    state_at,
    sum_over,
    table,
    variables,
)
from bellcheck.language.saving import dump_claim, load_claim
from bellcheck.language.terms import as_term
from bellcheck.refuter import (
    THOROUGH,
    CannotEvaluate,
    Counterexample,
    EvaluatorsDisagree,
    Evidence,
    Filling,
    Instance,
    InstanceError,
    Replay,
    Untested,
    batches,
    count_failures,
    evaluate,
    evaluate_naively,
    find_witness,
    glance,
    instance_from_json,
    instance_to_json,
    random_instance,
    refute,
    replay,
    verdicts,
)

s, x = variables("s x", STATE)
(a,) = variables("a", ACTION)
t, k = variables("t k", INTEGER)
g, pi, M, v = GAMMA, policy(), discounted(), table("v", STATE)
V, Q, BEST = M.value(pi), M.action_value(pi), M.optimal_value()
UNDISCOUNTED = M.expect(pi, series(t, 0, None, M.reward_at(t)), state=s)
BELLMAN = equal(V(s), sum_over(a, pi(s, a) * Q(s, a)))


def values(outcome):
    return {filling.name: filling.values for filling in outcome.model.tables}


def test_a_sum_that_diverges_in_general_is_not_tested_by_its_trivial_cases():
    claim = Claim(equal(2 * UNDISCOUNTED, UNDISCOUNTED + UNDISCOUNTED))
    assert refute(claim).diverges
    assert glance(claim) is False


def test_a_divergent_sum_is_refuted_by_an_instance_where_it_converges():
    assert isinstance(refute(Claim(equal(UNDISCOUNTED, V(s)))), Counterexample)


def test_a_sum_that_converges_on_a_fair_share_of_instances_is_tested():
    c = scalar("c")
    assert isinstance(refute(Claim(equal(series(t, 0, None, c**t), 1 / (1 - c)))), Evidence)


def test_an_episodic_optimum_is_unique_only_with_its_terminal_value_fixed():
    unpinned = replace(episodic(), terminal=None)
    assert isinstance(refute(Claim(unpinned.optimal_value()(s) >= 0)), Untested)
    assert isinstance(refute(Claim(episodic().optimal_value()(s) >= 0)), Counterexample)


@pytest.mark.parametrize(
    "term",
    [
        1 / (v(s) - v(s)),
        log(-abs(v(s))),
        series(t, 0, None, as_term(-1) ** t),
        Limit(t, as_term(-1) ** t),
        series(t, 1, 0, v(s), "max"),
        fixed_point("w", s, lambda w: w(s))(s),
        M.expect(pi, v(state_at(0)), state=s, time=1),
        M.expect(pi, M.expect(pi, 1, state=state_at(0)), state=s, time=1),
        M.expect(table("p", STATE, ACTION), M.reward_at(0), state=s),
    ],
)
def test_both_evaluators_find_a_term_undefined(term):
    instance = random_instance(term)
    assert evaluate(term, instance) is None
    assert evaluate_naively(term, instance) is None


def test_a_branch_that_is_not_taken_may_be_undefined():
    term = sum_over(x, choose(equal(x, s), 0, 1 / (v(x) - v(s)) * (v(x) - v(s))))
    assert evaluate(term, random_instance(term, {"state": 2})) == 1


def test_a_late_term_of_an_infinite_sum_is_not_missed():
    term = series(t, 0, None, t * g**t * (1 + indicator(equal(t, 30))))
    instance = Instance({}, (Filling(r"\gamma", (), "1/2"),))
    assert evaluate(term, instance) == evaluate_naively(term, instance) == 2 + Fraction(30, 2**30)


def test_hypotheses_that_nothing_meets_leave_a_claim_untested():
    for given in ([t < 0], [v(s) * v(s) < 0]):
        claim = Claim(v(s) >= t, given)
        assert "hypotheses" in refute(claim).reason
        assert glance(claim) is None


def test_a_claim_that_applies_only_with_one_state_is_not_passed_unless_it_asks_for_that():
    lonely = Claim(v(s) <= v(x), [for_all((s, x), equal(s, x) | (v(s) * v(s) < 0))])
    assert "one state" in refute(lonely).reason
    assert isinstance(refute(Claim(v(s) <= v(x), [equal(size(STATE), 1)])), Evidence)


def test_a_table_that_only_a_hypothesis_mentions_is_filled_in():
    given = [for_all(s, v(s) <= table("w", STATE)(s) + scalar("c"))]
    assert refute(Claim(v(s) <= abs(v(s)), given)).tightness.ratio == 1
    assert set(values(refute(Claim(v(s) <= 0, given)))) == {"v", "w", "c"}
    assert set(values(refute(Claim(g <= 0, given)))) == {"v", "w", "c", r"\gamma"}


def test_a_replay_on_huge_numbers_is_refused():
    term = series(t, 1, 3000, 1 / (g + t) ** 40)
    with pytest.raises(CannotEvaluate, match="past the limit"):
        evaluate_naively(term, random_instance(term))


def test_a_range_beyond_floats_is_refused():
    claim = Claim(scalar("c") > 0, [scalar("c") >= 10**400])
    assert refute(claim).reason.startswith("past the limit")
    assert glance(claim) is None


@pytest.mark.parametrize("given", [[g >= 0], [g < 2, g > 0], [g > 0, g >= 0, g <= Fraction(3, 4)]])
def test_a_hypothesis_may_repeat_what_a_range_already_says(given):
    assert values(refute(Claim(g <= Fraction(1, 4), given))) == {r"\gamma": "1/2"}
    assert refute(Claim(g * g <= g, given)).tightness.ratio > 0.7


def test_a_failure_that_floats_alone_show_is_no_refutation():
    outcome = refute(Claim(series(t, 1, None, 1 / (t * t)) <= 1))
    assert "could not be certified" in outcome.reason
    assert refute(Claim(series(t, 1, None, 1 / (t * t)) <= 2)).tolerance == 1e-6


def nested(sort, fold):
    indices = variables(" ".join(f"i{n}" for n in range(12)), sort)
    body = abs(sum(table("f", sort)(index) for index in indices))
    for index in indices:
        body = fold(index, body)
    return body


@pytest.mark.parametrize(
    "term",
    [
        as_term(10) ** (as_term(10) ** 10),
        g ** (as_term(10) ** 10) + 1,
        nested(STATE, sum_over),
        nested(INTEGER, lambda index, body: series(index, 0, 9, body)),
        series(t, 0, 10**9, g * t),
        recursive("z", t, lambda z: 1 + z(t + 1))(t),
        recursive("z", t, lambda z: choose(t <= 0, 3, z(t - 1) * z(t - 1)))(40),
    ],
    ids=range(7),
)
def test_work_past_the_limit_is_refused(term):
    assert refute(Claim(equal(term + term, 2 * term))).reason.startswith("past the limit")


@pytest.mark.parametrize(
    ("statement", "sort", "least"),
    [
        (size(STATE) <= 3, "state", 4),
        (size(ACTION) <= 2, "action", 3),
        (equal(v(s), v(x)), "state", 2),
    ],
)
def test_a_claim_true_only_at_small_sizes_is_refuted_at_the_least_size(statement, sort, least):
    assert refute(Claim(statement)).model.sizes[sort] == least


def test_the_thorough_budget_reaches_five_states():
    assert refute(Claim(size(STATE) <= 4), budget=THOROUGH).model.sizes == {"state": 5}


@pytest.mark.parametrize(("given", "least"), [([], 5), ([HORIZON >= 20], 20)])
def test_a_claim_true_only_at_short_horizons_is_refuted(given, least):
    claim = Claim(series(k, 1, HORIZON, 1) <= 4 + 0 * t, [t <= HORIZON, *given])
    assert refute(claim).model.variables == {"H": least, "t": 0}


def test_an_identity_that_is_wrong_in_the_twentieth_digit_is_refuted():
    assert isinstance(refute(Claim(equal(V(s), V(s) * (1 + Fraction(1, 10**20))))), Counterexample)


def test_shrinking_ends_at_the_plainest_instance():
    outcome = refute(Claim(equal(Q(s, a), M.reward(s, a) + M.mean_next(V, s, a))))
    assert values(outcome) == {r"\pi": [["1"]], "P": [[["1"]]], r"\gamma": "1/2", "r": [["1"]]}
    assert (outcome.lhs, outcome.rhs, outcome.exact) == ("2", "3", True)


def test_the_discount_is_zero_only_where_nothing_else_fails():
    assert values(refute(Claim(g > 0)))[r"\gamma"] == "0"
    assert values(refute(Claim(g > Fraction(1, 50))))[r"\gamma"] != "0"


def test_the_sides_are_those_of_the_part_that_fails():
    outcome = refute(Claim(BELLMAN & for_all(x, v(x) <= 0)))
    assert (outcome.lhs, outcome.rhs, outcome.model.variables["x"]) == ("1", "0", 0)


def test_an_outcome_does_not_depend_on_what_was_checked_before():
    claim = Claim(maximum(V(s), 0) <= maximum(BEST(s), 0))
    warm = [refute(Claim(BELLMAN)), refute(claim), refute(claim)][1:]
    batches._kept.cache_clear()
    assert warm == [refute(claim)] * 2


def test_a_disagreement_of_the_evaluators_is_an_error(monkeypatch):
    monkeypatch.setattr(verdicts, "replay", lambda *_: Replay(True, True, "0", "0"))
    with pytest.raises(EvaluatorsDisagree):
        refute(Claim(v(s) <= 0))


def test_a_witness_is_exact_and_small():
    finite = finite_horizon(timed=False).value(pi)
    claim = Claim(~equal(finite(t, s), finite(t + 1, s)), [t + 1 < HORIZON], exists=True)
    witness = find_witness(claim)
    assert witness.sizes == {"state": 1, "action": 1}
    assert replay(claim, witness) == Replay(True, True, "2", "1")


def test_a_witness_of_an_equation_is_constructed():
    claim = Claim(for_all(s, equal(v(s), V(s) + Fraction(1, 7919))), exists=True)
    assert replay(claim, find_witness(claim)).holds


def test_no_witness_is_reported_for_the_impossible():
    assert "no witness" in find_witness(Claim(V(s) > BEST(s), exists=True)).reason


def corridor(length):
    """A slippery walk that pays at its right end."""

    def row(state, step):
        chances = [Fraction(0)] * length
        chances[min(max(state + step, 0), length - 1)] += Fraction(2, 3)
        chances[state] += Fraction(1, 3)
        return list(map(str, chances))

    moves = [[row(state, step) for step in (-1, 1)] for state in range(length)]
    pay = [[str(int(state == length - 1))] * 2 for state in range(length)]
    tables = (
        Filling("P", ("state", "action", "state"), moves),
        Filling("r", ("state", "action"), pay),
        Filling(r"\gamma", (), "9/10"),
    )
    return Instance({"state": length, "action": 2}, tables)


@pytest.mark.parametrize("length", [16, 64])
def test_a_pinned_model_is_kept_while_the_rest_is_searched(length):
    model = corridor(length)
    assert refute(Claim(V(s) >= 0), fixed=model).largest_sizes == model.sizes
    outcome = refute(Claim(max_over(s, V(s)) <= 5), fixed=model)
    assert values(outcome)["P"] == model.tables[0].values


def test_a_pinned_variable_is_kept():
    claim = Claim(M.reward(s, a) <= 0)
    assert isinstance(refute(claim, fixed=replace(corridor(4), variables={"s": 1})), Evidence)
    assert refute(claim, fixed=corridor(4)).model.variables["s"] == 3


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            Filling("P", ("state", "action", "state"), [[["1", "0"], ["1", "1"]]] * 2),
            r"P\(0, 1\) is not a",
        ),
        (Filling(r"\gamma", (), "1"), "out of range"),
        (Filling("r", ("state", "action"), [["1", "x"]] * 2), "exact numbers"),
        (Filling("r", ("state", "action"), [["1"]] * 2), "1 entries along 'action'"),
    ],
)
def test_a_bad_model_is_refused_by_name(change, message):
    with pytest.raises(InstanceError, match=message):
        refute(Claim(BELLMAN), fixed=Instance({"state": 2, "action": 2}, (change,)))


def test_a_sequence_repeats_as_its_filling_says():
    u = table("u", INTEGER)
    instance = Instance({}, (Filling("u", ("integer",), ["5", "6", "7"], first=1, repeat_from=1),))
    for read in (evaluate, evaluate_naively):
        assert [read(u(n), instance) for n in range(-1, 7)] == [6, 7, 5, 6, 7, 6, 7, 6]
        assert read(product(k, 1, 2, u(k)), instance) == 30


def test_an_instance_survives_json():
    instance = random_instance(M.return_from(t) + V(s), seed=3)
    saved = json.loads(json.dumps(instance_to_json(instance)))
    assert instance_from_json(saved) == instance
    with pytest.raises(InstanceError, match="format"):
        instance_from_json(saved | {"format": 2})


@pytest.mark.parametrize(
    ("old", "new"), [('"format":1', '"format":2'), ("Expect", "os"), ('"="', '"?"'), ("{", "[")]
)
def test_a_damaged_claim_is_refused(old, new):
    with pytest.raises(ClaimError):
        load_claim(dump_claim(Claim(BELLMAN)).replace(old, new, 1))


def test_counting_checks_every_instance():
    sizes = {"state": 4, "action": 3}
    assert count_failures(Claim(BELLMAN), sizes, 200, exact=True) == (200, 0)
    assert count_failures(Claim(V(s) < V(s) - 1), sizes, 3000) == (3000, 3000)
