"""A slice of the test of written steps, and a check that it can find a fault at all."""

from collections import Counter

from written_steps import outcomes

from bellcheck.library import steps
from bellcheck.theorems import select

THEOREMS = [each for each in select(["occupancy", "improvement"]) if each.proof]


def test_no_false_mutant_of_a_step_is_accepted():
    counts = Counter(outcomes(THEOREMS, 30, seed=1))
    assert counts["refused"] > 20
    assert counts["accepted, and refuted"] == 0


def test_a_check_that_accepts_everything_is_found_out(monkeypatch):
    monkeypatch.setattr(steps, "missing_facts", lambda *_: set())
    assert "accepted, and refuted" in outcomes(THEOREMS, 30, seed=1)
