"""Claims that fail only where two numbers happen to be equal, or only in a branch."""

from fractions import Fraction

import pytest

from bellcheck.check import check_claim
from bellcheck.findings import Verdict
from bellcheck.language import (
    GAMMA,
    INTEGER,
    STATE,
    UNIT,
    Claim,
    Var,
    choose,
    discounted,
    equal,
    exp,
    indicator,
    policy,
    scalar,
    series,
    state_at,
    sum_over,
    table,
    variables,
)
from bellcheck.refuter import Counterexample, Evidence, Untested, refute, replay

s, x = variables("s x", STATE)
n, k = Var("n", INTEGER), Var("k", INTEGER)
c, d, lam, v = scalar("c"), scalar("d"), scalar(r"\lambda", UNIT), table("v", STATE)
model, pi = discounted(), policy()
odd, decay = Fraction(3701, 10007), GAMMA * lam

ON_A_RATIONAL_ZERO = {
    "indicator": Claim(equal(indicator(equal(decay, Fraction(9, 10))), 0)),
    "unequal": Claim(~equal(decay, odd)),
    "either side": Claim((decay < odd) | (decay > odd)),
    "two indicators": Claim(equal(indicator(c > odd) + indicator(c < odd), 1)),
    "square": Claim((decay - odd) ** 2 > 0),
    "size": Claim(abs(c * d - odd) > 0),
    "two entries": Claim(~equal(v(s) - v(x), odd)),
    "under a sum": Claim(equal(sum_over(x, indicator(equal(v(x), odd))), 0)),
    "a value": Claim(~equal(model.value(pi)(s), odd)),
    "a rational root": Claim(~equal(c**2, Fraction(37, 100) ** 2)),
    "under a hypothesis": Claim(~equal(c * d, odd), [c > d]),
}


@pytest.mark.parametrize("name", ON_A_RATIONAL_ZERO)
def test_the_equation_is_solved(name):
    claim = ON_A_RATIONAL_ZERO[name]
    finding = check_claim(claim)
    assert finding.verdict is Verdict.REFUTED
    again = replay(claim, finding.counterexample.model)
    assert (again.given, again.holds) == (True, False)


@pytest.mark.parametrize(
    "statement", [~equal(c**2, 2), equal(indicator(equal(exp(c), 3)), 0), abs(c**3 - 2) > 0]
)
def test_an_irrational_crossing_is_not_called_tested(statement):
    finding = check_claim(Claim(statement))
    assert finding.verdict is Verdict.UNCHECKED
    assert "cross" in finding.message


@pytest.mark.parametrize(
    "claim",
    [
        Claim(~equal(1 / c, 0)),
        Claim(~equal(2 * n, 3)),
        Claim(~equal(choose(c > 0, c + 1, c - 1), 0)),
        Claim(~equal(c, odd), [c**2 > 1]),
        Claim(equal(choose(equal(c**2, 2), c**4, 4), 4)),
        Claim((c - odd) ** 2 / abs(c - odd) > 0),
    ],
)
def test_a_change_of_sign_alone_casts_no_doubt(claim):
    assert isinstance(refute(claim), Evidence)


early = v(state_at(-1))


@pytest.mark.parametrize(
    "skipped",
    [
        choose(c > 0, early, 0),
        choose(v(s) > 0, early, 0),
        choose(v(state_at(1)) > 0, early, 0),
        series(k, 1, choose(c > 0, 1, 0), early),
    ],
)
def test_a_read_before_the_start_spoils_only_the_instances_that_make_it(skipped):
    mean = model.expect(pi, abs(skipped - 1), state=s)
    assert isinstance(refute(Claim(equal(mean, 0))), Counterexample)
    assert isinstance(refute(Claim(equal(mean, 1))), Evidence)


def test_a_read_before_the_start_that_every_instance_makes_is_undefined():
    outcome = refute(Claim(equal(model.expect(pi, abs(early - 1), state=s), 0)))
    assert isinstance(outcome, Untested) and outcome.undefined
