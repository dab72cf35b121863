from dataclasses import replace

import pytest

from bellcheck import codes
from bellcheck.findings import Edit, Finding, Fix, Place, Verdict
from bellcheck.repair.regressions import regressions


def at(line, verdict, code=""):
    return verdict and Finding(Verdict(verdict), "x = y", "", code, Place("a", line, 1, line, 2))


@pytest.mark.parametrize(
    ("old", "new", "worse"),
    [
        ("proved", "proved", False),
        ("proved", "tested", True),
        ("proved", "definition", True),
        ("proved", None, True),
        ("tested", "unchecked", True),
        ("definition", "unchecked", True),
        ("unchecked", "suspect", True),
        ("unchecked", "refuted", True),
        ("unchecked", "tested", False),
        ("unchecked", None, False),
        ("refuted", "unchecked", True),
        ("refuted", "malformed", False),
        ("refuted", "proved", False),
        (None, "unchecked", True),
        (None, "proved", False),
    ],
)
def test_what_counts_as_worse(old, new, worse):
    before, after = ([at(1, verdict)] if verdict else [] for verdict in (old, new))
    assert bool(list(regressions(before, after, []))) == worse


@pytest.mark.parametrize(
    ("code", "new", "mended"),
    [
        (codes.FALSE_RELATION, "tested", True),
        (codes.FALSE_RELATION, "definition", False),
        (codes.FALSE_RELATION, "refuted", False),
        (codes.WRONG_DEFINITION, "definition", True),
    ],
)
def test_a_mended_step_must_pass_and_later_lines_may_move(code, new, mended):
    joining = Edit(Place("a", 1, 5, 2, 2), "x\ny", "z")
    fault = replace(at(1, "refuted", code), fix=Fix("", Verdict.PROVED, "", (joining,)))
    before = [fault, at(3, "proved"), at(4, "unchecked")]
    after = [at(1, new), at(2, "proved"), at(3, "unchecked")]
    assert list(regressions(before, after, [joining])) == ([] if mended else [(fault, after[0])])
