"""The speed benchmarks must compare like with like. Nothing here is timed."""

import sys

import forgetful
import performance_difference
import processes
import pytest
from tables import Figure, report

from bellcheck.audit import audit_text, auditor
from bellcheck.refuter import screening


@pytest.mark.parametrize("name", ["Hypothesis", "search", "exact checks"])
def test_each_checker_passes_the_lemma_and_fails_it_with_a_policy_swapped(name):
    checker, _ = performance_difference.checkers()[name]
    assert checker(20) == (20, 0)
    assert checker(20, swapped=True)[1] > 0


def test_a_missed_target_is_told(capsys):
    assert report([Figure("quick", "", 12, 10, least=True), Figure("small", "", 2, 3)]) == 0
    assert report([Figure("slow", "", 12, 10)]) == 1
    assert capsys.readouterr().out.endswith("| slow |  | 12.00× | at most 10× | **missed** |\n")


def test_peak_memory_is_the_commands_own(tmp_path):
    def megabytes(code):
        return processes.run((sys.executable, "-c", code), tmp_path).megabytes

    assert 90 < megabytes("b'x' * 100_000_000") - megabytes("pass") < 110


def test_a_repeat_is_not_served_from_memory(monkeypatch):
    text = "$$V^\\pi(s) = \\sum_a \\pi(a \\mid s) Q^\\pi(s, a)$$\n\n" * 3
    expected = audit_text(text)
    looks, look = [], screening._look
    monkeypatch.setattr(screening, "_look", lambda *asked: looks.append(asked) or look(*asked))
    audit_text(text)
    assert not looks
    monkeypatch.setattr(auditor, "judge_formula", auditor.judge_formula)  # Restored after the test.
    forgetful.forget_at_each_copy(3)
    assert audit_text(text) == expected
    assert len(looks) >= 2
