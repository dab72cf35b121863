from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from bellcheck import codes, experiments, numerics
from bellcheck.check import InternalError
from bellcheck.experiments import Case, Computation, Simulation, compute, simulate
from bellcheck.findings import Finding, Verdict
from bellcheck.language import ClaimError
from bellcheck.numerics import examples
from bellcheck.numerics.temporal_difference import td_learning
from bellcheck.theorems.cases import detour, uniform_values


def loops():
    return [Case(examples.loop(stay), [0, 0]) for stay in (0, "1/2", "3/4")]  # V(0) = 1, 2, 4.


def value_against(bound, sign, **options):
    return Computation(
        "V", lambda c: (numerics.values(c.mdp, c.policy), bound), loops, sign, **options
    )


def test_a_computation_that_holds_is_tested_and_never_proved():
    finding = compute(value_against(4, "<="))
    assert finding.verdict == "tested"
    assert (finding.evidence.exact_instances, finding.evidence.largest_sizes) == (
        3,
        {"state": 2, "action": 1},
    )


def test_a_computation_states_the_counts_and_discounts_of_its_cases():
    def cases():
        moves, rewards = [[[1]]], [[1]]
        return [Case(numerics.MDP(moves, rewards, g), [0], n) for g, n in (("1/2", 7), ("3/4", 0))]

    evidence = compute(replace(value_against(4, "<="), cases=cases)).evidence
    assert evidence.integer_ranges == {"n": (0, 7)}
    assert evidence.discount_ranges == {r"\gamma": (0.5, 0.75)}
    assert compute(value_against(4, "<=")).evidence.integer_ranges == {}


def test_a_failing_case_is_an_exact_counterexample():
    found = compute(value_against(4 - Fraction(1, 10**30), "<=")).counterexample
    assert (found.lhs, Fraction(found.rhs)) == ("4", 4 - Fraction(1, 10**30))
    moves = next(table.values for table in found.model.tables if table.role == "transition")
    assert moves[0] == [["3/4", "1/4"]]


def test_one_case_is_a_witness():
    assert compute(value_against(2, "<", exists=True)).witness == loops()[0].instance
    assert compute(value_against(0, "<", exists=True)).verdict == "unchecked"


def test_the_engine_decides_and_the_message_says_where_the_values_came_from():
    proved, refuted = compute(value_against(2, "<", exists=True)), compute(value_against(2, "<"))
    assert (proved.verdict, refuted.verdict) == ("proved", "refuted")
    assert proved.proof.steps
    assert refuted.counterexample.model == loops()[1].instance
    assert all("from running the code" in each.message for each in (proved, refuted))


@pytest.mark.parametrize("exists", [False, True])
@pytest.mark.parametrize("verdict", [Verdict.TESTED, Verdict.UNCHECKED])
def test_what_the_engine_does_not_decide_is_unchecked(verdict, exists, monkeypatch):
    monkeypatch.setattr(experiments, "check_claim", lambda _: Finding(verdict, "", ""))
    assert compute(value_against(2, "<", exists=exists)).verdict == "unchecked"


@pytest.mark.parametrize(("bound", "exists"), [(9, False), (-1, True)])
def test_a_wrong_comparison_in_the_search_gives_no_verdict(bound, exists, monkeypatch):
    monkeypatch.setitem(experiments._SIGNS, "<", lambda x, y: x >= y)
    with pytest.raises(InternalError, match="disagree"):
        compute(value_against(bound, "<", exists=exists))


def test_numpys_integers_are_exact_values():
    sides = ([np.int64(2**62)], [Fraction(1, 3)])
    found = compute(Computation("x < y", lambda _: sides, loops, "<")).counterexample
    assert (found.lhs, found.rhs) == (str(2**62), "1/3")


def test_no_case_is_no_evidence():
    assert compute(replace(value_against(4, "<="), cases=list)).verdict == "unchecked"


@pytest.mark.parametrize(
    ("sides", "message"),
    [((0.5, 0.5), "ints or Fractions"), (([], []), "ints or Fractions"), (([1], [1, 1]), "shapes")],
)
def test_sides_that_decide_nothing_are_refused(sides, message):
    with pytest.raises(ClaimError, match=message):
        compute(Computation("x = y", lambda _: sides, loops))


def learn(mdp):
    return td_learning(mdp, numerics.uniform_policy(mdp), steps=500, seed=0, runs=40)


def test_a_simulation_states_its_tolerance_its_luck_and_its_curve():
    finding = simulate(Simulation("V", detour, learn, uniform_values, 0.2))
    assert (finding.verdict, finding.evidence.tolerance) == ("tested", 0.2)
    assert finding.evidence.discount_ranges == {r"\gamma": (float(detour().discount),) * 2}
    assert "by luck" in finding.message
    (curve,) = finding.curves
    assert curve.points[-1][1] < 0.2 < curve.points[0][1]


def test_a_simulation_that_ends_elsewhere_refutes_nothing():
    finding = simulate(Simulation("V", detour, learn, lambda mdp: numerics.solve(mdp).values, 0.2))
    assert (finding.verdict, finding.code) == ("unchecked", codes.NOT_CONVERGED)
