"""The verdicts on the example lecture come from rules, not from its letters or its lines."""

import re
from pathlib import Path

import pytest

from bellcheck.audit import audit_file, audit_text
from bellcheck.documents import apply_edits

EXAMPLE = Path(__file__).parents[2] / "examples" / "lecture.md"


def verdicts(findings):
    return [(f.place.line, f.step, f.verdict) for f in findings if not f.inline]


@pytest.fixture(scope="module")
def findings():
    return audit_file(str(EXAMPLE))


def test_each_slip_is_found_with_its_fix(findings):
    assert {f.place.line: (f.code, f.fix.description) for f in findings if f.verdict.wrong} == {
        16: ("BC101", "$s'$ for $s$"),
        20: ("BC202", r"$\max_{a}$ for $\operatorname{argmax}_a$"),
        33: ("BC101", r"$\gamma$ before $V^\pi(s_{t+1})$"),
        42: ("BC101", "$2$ for $1.9$"),
        52: ("BC103", "$A'$ for $A$"),
        56: ("BC104", "$1.5$ for $2.5$"),
    }


def test_a_broken_proof_leaves_its_lemma_standing(findings):
    broken, after = (next(f for f in findings if f.place.line == line) for line in (33, 34))
    assert broken.counterexample.model.sizes == {"state": 1, "action": 1}
    assert "performance difference" in broken.notes[0]
    assert "line 26 holds" in broken.notes[0]
    assert after.verdict == "proved"


def test_with_the_slips_corrected_everything_passes(findings):
    edits = [edit for f in findings if f.fix for edit in f.fix.edits]
    (mended,) = apply_edits(edits).values()
    again = [f for f in audit_text(mended.decode()) if not f.inline]
    assert [f.place.line for f in again if not f.verdict.passed] == [60]
    assert len(again) == len(verdicts(findings))


def test_renaming_the_letters_changes_no_verdict(findings):
    def rename(formula):
        advantage = r"(?!\^\\pi)"
        text = formula.group(0)
        for old, new in (("s", "x"), ("a", "u"), ("S", "X"), ("A", "U"), ("t", "k")):
            text = re.sub(rf"(?<![A-Za-z\\]){old}(?![A-Za-z]){advantage}", new, text)
        return text

    renamed = re.sub(r"\$\$.*?\$\$|\$.*?\$", rename, EXAMPLE.read_text("utf-8"), flags=re.S)
    assert "Q^\\pi(x, u)" in renamed
    assert verdicts(audit_text(renamed)) == verdicts(findings)
