"""Claims that hold on every small instance fail at the least size or integer that breaks them."""

from dataclasses import replace
from fractions import Fraction

import pytest

from bellcheck.check import check_claim
from bellcheck.language import (
    ACTION,
    GAMMA,
    HORIZON,
    INTEGER,
    STATE,
    UNIT,
    Claim,
    Sort,
    choose,
    define,
    discounted,
    distribution,
    equal,
    finite_horizon,
    for_all,
    indicator,
    l1_norm,
    log,
    max_over,
    minimum,
    policy,
    recursive,
    series,
    size,
    sqrt,
    sum_over,
    sup_norm,
    table,
    variables,
)
from bellcheck.refuter import (
    DEFAULT,
    Evidence,
    Filling,
    Instance,
    evaluate,
    evaluate_naively,
    refute,
    replay,
    widening,
)

s, x = variables("s x", STATE)
(a,) = variables("a", ACTION)
t, n = variables("t n", INTEGER)
FEATURE, SAMPLE = Sort("feature"), Sort("sample")
(i, j), (k,) = variables("i j", FEATURE), variables("k", SAMPLE)
g, pi, M, v, w = GAMMA, policy(), discounted(within=UNIT), table("v", STATE), table("w", FEATURE)
V, FINITE = M.value(pi), finite_horizon(within=UNIT)
SMALL = replace(DEFAULT, wide_work=0)


def refuted(claim):
    """Its counterexample, once the small search has missed it and a replay has confirmed it."""
    assert isinstance(refute(claim, budget=SMALL), Evidence)
    found = check_claim(claim).counterexample
    again = replay(claim, found.model)
    assert (again.given, again.holds) == (True, False)
    return found


def moved_norm():
    return sum_over(s, sum_over(x, M.chain(pi)(s, x) * v(x)) ** 2)


@pytest.mark.parametrize(
    ("statement", "sizes"),
    [
        (max_over(a, pi(s, a)) >= Fraction(1, 4), {"state": 1, "action": 5}),
        (max_over(a, pi(s, a)) >= Fraction(1, 100), {"state": 1, "action": 101}),
        (l1_norm(s, V(s)) <= 20 * sup_norm(s, V(s)), {"state": 21, "action": 1}),
        (moved_norm() <= 30 * sum_over(s, v(s) ** 2), {"state": 31, "action": 1}),
        (l1_norm(i, w(i)) <= 40 * sup_norm(i, w(i)), {"feature": 41}),
        (minimum(size(STATE), size(ACTION)) <= 9, {"state": 10, "action": 10}),
        (size(ACTION) <= size(STATE), {"state": 1, "action": 2}),
    ],
    ids=range(7),
)
def test_a_bound_fails_at_the_least_size_that_breaks_it(statement, sizes):
    assert refuted(Claim(statement)).model.sizes == sizes


def test_an_identity_with_a_maximum_meets_more_actions():
    gap = pi(s, a) - policy("b")(s, a)
    found = refuted(Claim(equal(l1_norm(a, gap), 2 * sup_norm(a, gap))))
    assert found.model.sizes == {"state": 1, "action": 4}


@pytest.mark.parametrize(
    ("statement", "given", "least"),
    [
        (series(t, 0, n, t) <= 4 * n, [], {"n": 8}),
        (series(t, 1, n, 1 / t) <= 8, [], {"n": 1674}),
        (for_all(n, series(t, 0, n, t) <= 20 * n), [], {"n": 40}),
        (sqrt(n) <= log(n + 1) + 30, [], {"n": 1387}),
        (n - t <= 50 + g, [t <= n], {"n": 51, "t": 0}),
        (equal(minimum(n, 20), n), [], {"n": 21}),
        (FINITE.value(pi)(0, s) <= 30, [], {"H": 31, "s": 0}),
        (FINITE.optimal_value()(0, s) <= 100, [], {"H": 101, "s": 0}),
    ],
    ids=range(8),
)
def test_a_claim_fails_at_the_least_integer_that_breaks_it(statement, given, least):
    assert refuted(Claim(statement, given)).model.variables == least


def test_a_failure_beside_a_constant_is_brought_down_too():
    squares = series(t, 1, n, indicator(t * t <= 400))
    assert refute(Claim(equal(squares, n))).model.variables == {"n": 21}


def test_a_failure_may_need_a_large_integer_and_a_discount_near_one():
    found = refuted(Claim(n * g**n <= 1000))
    (discount,), steps = found.model.tables, found.model.variables["n"]
    assert steps * Fraction(discount.values) ** steps > 1000
    assert found.exact
    assert len(found.lhs) > 4300  # More digits than Python converts.


@pytest.mark.parametrize("other", [SAMPLE, STATE])
def test_two_sorts_do_not_share_a_size(other):
    (y,) = variables("y", other)
    mean = sum_over((i, y), w(i)) / size(FEATURE)
    sizes = refute(Claim(equal(mean, sum_over(i, w(i))))).model.sizes
    assert sorted(sizes.values()) == [1, 2]


@pytest.mark.parametrize(("power", "verdict"), [(2, "tested"), (3, "refuted"), (10, "refuted")])
def test_the_td_bound_is_tried_with_fewer_features_than_states(power, verdict):
    mdp, phi = discounted(), table(r"\phi", STATE, FEATURE)
    law, exact = mdp.stationary(pi), mdp.value(pi)
    settled, other = (
        define(c.name, s, sum_over(j, phi(s, j) * c(j))) for c in (w, table("u", FEATURE))
    )
    residual = sum_over(s, law(s) * phi(s, i) * (mdp.backup(settled, pi)(s) - settled(s)))

    def error(values):
        return sum_over(s, law(s) * (values(s) - exact(s)) ** 2)

    bound = error(settled) <= error(other) / (1 - g**power)
    assert check_claim(Claim(bound, [for_all(i, equal(residual, 0))])).verdict == verdict


@pytest.mark.parametrize(
    "statement",
    [
        g**n * (1 - g) + g ** (n + 1) + indicator(equal(g, 0)) > 0,
        equal((1 + 1 / (n + 1)) * (n + 1) ** 6 - (n + 1) ** 6 - (n + 1) ** 5, 0),
        sum_over(x, distribution("p", STATE)(x) ** 2) >= 1 / size(STATE),
    ],
    ids=["underflow", "cancellation", "tie"],
)
def test_rounding_at_a_large_scale_is_no_failure(statement):
    assert isinstance(refute(Claim(statement)), Evidence)


def test_a_large_failure_that_cannot_be_certified_is_no_pass():
    slow = series(t, 1, None, 1 / (t * t)) * n <= 20
    assert "could not be certified" in refute(Claim(slow)).reason


def test_the_evidence_states_the_range_covered():
    bound = sum_over((s, a), pi(s, a) * V(s)) * g**n <= size(STATE) / (1 - g)
    evidence = refute(Claim(bound))
    assert evidence.largest_sizes == {"state": 48, "action": 48}
    assert evidence.integer_ranges == {"n": (0, 2000)}
    assert evidence.discount_ranges == {r"\gamma": (0, 0.9999)}


def test_the_range_holds_only_what_met_the_hypotheses():
    claim = Claim(g**n * v(s) <= l1_norm(x, v(x)), [n <= 12, size(STATE) <= 5, 2 * g * g <= 1])
    evidence = refute(claim)
    assert (evidence.largest_sizes, evidence.integer_ranges) == ({"state": 5}, {"n": (0, 12)})
    assert 0.5 <= evidence.discount_ranges[r"\gamma"][1] < 0.71


def test_what_is_pinned_does_not_grow():
    fixed = Instance({"state": 3}, (Filling(r"\gamma", (), "1/2"),), {"n": 4})
    evidence = refute(Claim(size(STATE) * n * g <= 6), fixed=fixed)
    assert (evidence.largest_sizes, evidence.integer_ranges) == ({"state": 3}, {"n": (4, 4)})


def test_a_proved_claim_and_a_plain_identity_are_spared(monkeypatch):
    monkeypatch.setattr(widening, "structured", pytest.fail)
    assert check_claim(Claim(V(s) <= 1 / (1 - g))).verdict == "proved"
    bellman = equal(V(s), sum_over(a, pi(s, a) * M.action_value(pi)(s, a)))
    assert refute(Claim(bellman)) == refute(Claim(bellman), budget=SMALL)


@pytest.mark.parametrize(
    "bound",
    [
        V(s) <= 1 / (1 - g) ** 2,
        sup_norm(s, v(s)) <= size(STATE) * sup_norm(s, v(s)),
        FINITE.value(pi)(0, s) <= HORIZON**2,
    ],
    ids=["discount", "size", "horizon"],
)
def test_a_bound_that_is_tight_only_when_degenerate_is_not_called_tight(bound):
    assert refute(Claim(bound), budget=SMALL).tightness.ratio == pytest.approx(0.5, abs=0.01)


def test_both_evaluators_follow_a_recursion_past_the_depth_of_the_stack():
    total = recursive("z", t, lambda z: choose(t <= 0, 0, t + z(t - 1)))(n)
    instance = Instance({}, variables={"n": 3000})
    assert evaluate(total, instance) == evaluate_naively(total, instance) == 3000 * 3001 // 2
