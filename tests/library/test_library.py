from dataclasses import replace

import pytest

from bellcheck import check, codes
from bellcheck.language import (
    GAMMA,
    UNIT,
    Claim,
    ClaimError,
    define,
    equal,
    for_all,
    policy,
    scalar,
    series,
)
from bellcheck.library import Theorem, verify_theorem
from bellcheck.refuter import THOROUGH, Untested
from bellcheck.reporting.report import Report
from bellcheck.theorems import select
from bellcheck.theorems.notation import ADV, Q, V, a, s, t, v

SHRINKS = Theorem(
    "shrinks", "discounts", "Twice is no more.", GAMMA**2 <= GAMMA, [GAMMA**2 < GAMMA]
)


def verified(**changes):
    return verify_theorem(replace(SHRINKS, **changes))


def test_a_finding_carries_the_theorem_and_its_near_misses():
    finding = verified()
    assert (finding.name, finding.topic, finding.about) == ("shrinks", "discounts", SHRINKS.about)
    assert finding.verdict == "proved"
    (miss,) = finding.near_misses
    assert (miss.verdict, miss.counterexample.lhs, miss.counterexample.rhs) == ("refuted", "0", "0")


def test_a_false_claim_is_refuted_whatever_its_near_misses():
    assert verified(claim=GAMMA <= GAMMA**2, near_misses=[]).verdict == "refuted"


def test_a_malformed_near_miss_is_caught():
    finding = verified(near_misses=[equal(series(t, 0, None, 1), 1)])
    assert (finding.verdict, finding.near_misses[0].verdict) == ("proved", "malformed")


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"near_misses": []}, "no near miss"),
        (
            {"near_misses": [GAMMA > 1, GAMMA**3 <= GAMMA]},
            "near miss 2 was not caught: it is proved",
        ),
        ({"near_misses": [Claim(GAMMA < 0, [GAMMA > 1])]}, "not caught: it is unchecked"),
        ({"claim": V(s) <= V(s)}, "same term"),
        ({"claim": (GAMMA < 1) & for_all(s, equal(v(s), v(s)))}, "same term"),
        ({"claim": equal(ADV(s, a), Q(s, a) - V(s))}, "same term"),
        ({"claim": Claim(v(s) >= 0, [for_all(s, v(s) >= 0)])}, "its own hypotheses"),
    ],
)
def test_a_theorem_that_shows_nothing_is_unchecked(changes, reason):
    finding = verified(**changes)
    assert (finding.verdict, finding.code, finding.proof) == ("unchecked", codes.WEAK_THEOREM, None)
    assert reason in finding.message


def test_hypotheses_that_nothing_meets_leave_it_unchecked():
    finding = verified(claim=Claim(GAMMA < 0, [GAMMA > 1]))
    assert (finding.verdict, finding.code) == ("unchecked", codes.NO_INSTANCE)


def test_a_special_case_is_only_tested():
    assert verified(claim=Claim(GAMMA**2 <= GAMMA, only="two steps")).verdict == "tested"


def test_an_existence_claim_carries_its_witness():
    finding = verified(claim=Claim(GAMMA**2 >= GAMMA, exists=True))
    assert finding.verdict == "proved"
    assert finding.witness.tables[0].values == "0"


def test_a_proof_names_the_theorems_that_it_cites():
    (theorem,) = select(["affine-rewards-keep-optimal-policies"])
    assert verify_theorem(theorem).proof.lemmas == ("affine-rewards-move-optimal-values",)


def test_lemmas_come_after_their_own_and_only_once():
    middle = replace(SHRINKS, name="middle", uses=[SHRINKS])
    top = replace(SHRINKS, name="top", uses=[middle, SHRINKS])
    assert [lemma.name for lemma in top.lemmas] == ["shrinks", "middle"]


def test_a_false_lemma_proves_nothing():
    false = replace(SHRINKS, name="false", claim=GAMMA <= GAMMA**2)
    assert verified(claim=GAMMA <= GAMMA**3, uses=[false]).verdict == "refuted"


def test_ranges_and_abbreviations_are_listed_with_the_hypotheses():
    share, covering = scalar("c", UNIT), policy("b", positive=True)
    scaled = define("w", s, share * covering(s, a))
    finding = verified(claim=Claim(scaled(s) * V(s) >= 0, [V(s) >= 0]))
    assert set(finding.hypotheses) == {
        r"V^{\pi}(s) \ge 0",
        r"c \in [0, 1]",
        "b > 0",
        r"\gamma \in [0, 1)",
        r"w(s) := c \, b(a \mid s)",
    }


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"claim": V(s) == V(s)}, "write x == y as equal"),
        ({"near_misses": GAMMA > 1}, "as lists"),
        ({"uses": SHRINKS}, "as lists"),
        ({"uses": ["shrinks"]}, "only Theorems"),
        ({"near_misses": [select(["td-converges"])[0].claim]}, "a simulation refutes nothing"),
    ],
)
def test_bad_arguments_get_their_own_message(changes, message):
    with pytest.raises(ClaimError, match=message):
        replace(SHRINKS, **changes)


def test_a_tested_theorem_gets_one_wide_search(monkeypatch):
    wide = []

    def widen(claim, small, *, budget, seed):
        wide.extend([budget] if budget.wide_work else [])
        return small

    monkeypatch.setattr(check, "widen", widen)
    assert verified(claim=Claim(GAMMA**2 <= GAMMA, only="two steps")).verdict == "tested"
    assert wide == [THOROUGH]


def test_the_default_wide_search_stands_in_for_a_thorough_one_past_a_limit(monkeypatch):
    def widen(claim, small, *, budget, seed):
        if budget is THOROUGH:
            return Untested("past the limit")
        return replace(small, largest_sizes={"state": 40}) if budget.wide_work else small

    monkeypatch.setattr(check, "widen", widen)
    finding = verified(claim=Claim(GAMMA**2 <= GAMMA, only="two steps"))
    assert (finding.verdict, finding.evidence.largest_sizes) == ("tested", {"state": 40})


def test_reports_count_a_witness_apart_from_a_proof_for_all_sizes():
    witnessed = verified(claim=Claim(GAMMA**2 >= GAMMA, exists=True))
    report = Report((verified(), verified(), witnessed), "verify")
    assert report.summary.startswith("2 proved, 1 shown by a witness, 0 unchecked")
    page = report.render("markdown")
    assert "| Topic | Proved | Shown by a witness | Unchecked |" in page
    assert "| discounts | 2 | 1 | 0 |" in page
