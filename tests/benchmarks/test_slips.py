"""The slips benchmark must plant what it says, and count it rightly."""

import pytest
import slips
from planting import KINDS
from planting import slips as planted
from scoring import Original, Outcome, passing_in

from bellcheck.audit import audit_file
from bellcheck.documents import Formula, discover, read, read_text
from bellcheck.findings import Finding, Verdict

BELLMAN = r"Q^\pi(s, a) = r(s, a) + \gamma \sum_{s'} P(s' \mid s, a) V^\pi(s')"
UNDISCOUNTED = BELLMAN.replace(r"\gamma", "")
BOUND = r"V^\pi(s) \le V^*(s)"
CORPUS = discover([slips.CORPUS])


def original(latex):
    (found,) = passing_in(read_text(f"$${latex}$$")).values()
    return found


@pytest.mark.parametrize(
    ("kind", "latex", "expected"),
    [
        ("dropped γ", r"(1 - \gamma) \gamma^{t+1} r", [r"(1 - \gamma)  r"]),
        ("extra γ", r"x = V(s)", [r"x = \gamma V(s)"]),
        ("index off by one", r"G_t R_{t+1}", [r"G_t R_{t}", r"G_{t+1} R_{t+1}"]),
        ("lost prime", r"\pi'(a \mid s')", [r"\pi'(a \mid s)"]),
        ("swapped policy", r"v_\pi(s)", [r"v_*(s)"]),
        ("sign", r"R_{t+1} - x", [r"R_{t+1} + x"]),
        ("wrong limit", r"\sum_{t=0}^{H} x", [r"\sum_{t=1}^{H} x", r"\sum_{t=0}^{H-1} x"]),
        (
            "lost brackets",
            r"\gamma [x + y] f(x + y) (s_{t+1})",
            [r"\gamma x + y f(x + y) (s_{t+1})"],
        ),
        ("lost condition", r"P(s' \mid s, a)", [r"P(s' \mid s)"]),
        ("wrong operator", r"\min_a x", [r"\arg\min_a x"]),
        ("wrong variable", r"Q^*(s, b)", [r"Q^*(s', b)", r"V^*(s)"]),
        ("flipped inequality", r"\left|x\right| \le y", [r"\left|x\right| \ge y"]),
    ],
)
def test_each_kind_makes_its_slip(kind, latex, expected):
    assert [each.split() for each in KINDS[kind](latex)] == [each.split() for each in expected]


def test_the_seed_alone_picks_the_slips():
    assert planted(BELLMAN, 0) == planted(BELLMAN, 0)
    assert len({tuple(planted(BELLMAN, seed)) for seed in range(5)}) > 1


def test_the_corpus_has_room_for_every_kind():
    items = (item for path in CORPUS for item in read(path).items)
    displays = [item for item in items if isinstance(item, Formula) and item.display]
    assert {slip.kind for each in displays for slip in planted(each.latex, 0)} == set(KINDS)


@pytest.mark.parametrize("path", CORPUS, ids=lambda path: path.rpartition("/")[2])
def test_the_corpus_passes(path):
    found = audit_file(path)
    assert any(f.verdict.passed for f in found)
    assert [f for f in found if not f.verdict.passed and f.verdict is not Verdict.DEFINITION] == []


def test_a_false_formula_gets_no_slips():
    assert passing_in(read_text(r"$$V^\pi(s) \ge V^*(s) + 1$$")) == {}


@pytest.mark.parametrize(
    ("latex", "slipped", "breaks"),
    [
        (BELLMAN, BELLMAN, False),
        (BELLMAN, UNDISCOUNTED, True),
        (BELLMAN, BELLMAN.replace("V^\\pi", "V^*"), True),
        (BELLMAN, BELLMAN.partition("=")[0], True),
        (BOUND, r"V^*(s) \le V^*(s)", False),
        (BOUND, r"V^\pi(s) \ge V^*(s)", True),
    ],
)
def test_a_slip_breaks_what_it_makes_false_or_ill_formed(latex, slipped, breaks):
    assert original(latex).breaks(slipped) is breaks


def test_another_reading_excuses_no_slip():
    finite = r"Q_h^\pi(s, a) = r_h(s, a) + \sum_{s'} P_h(s' \mid s, a) V_{h+1}^\pi(s')"
    assert original(finite).breaks(finite.replace(r"\sum", r"\gamma \sum"))


def test_a_true_formula_with_another_meaning_mends_nothing():
    formula = original(BELLMAN)
    reordered = r"Q^\pi(s, a) = \gamma \sum_{s'} V^\pi(s') P(s' \mid s, a) + r(s, a)"
    assert formula.means_the_same(reordered)
    assert not formula.means_the_same(BELLMAN.replace(r"\pi", "*"))
    assert not formula.means_the_same(BELLMAN.replace("=", r"\le"))


def test_a_lost_prime_is_mended():
    assert original(BELLMAN).score(BELLMAN.replace("(s')", "(s)"))[0] is Outcome.MENDED


@pytest.mark.parametrize(
    ("verdict", "slipped", "outcome"),
    [
        (Verdict.PROVED, UNDISCOUNTED, Outcome.PASSED),
        (Verdict.UNCHECKED, UNDISCOUNTED, Outcome.UNCHECKED),
        (Verdict.DEFINITION, UNDISCOUNTED, Outcome.DEFINITION),
        (Verdict.REFUTED, UNDISCOUNTED, Outcome.CAUGHT),
        (Verdict.REFUTED, BELLMAN, Outcome.FALSE_ALARM),
        (Verdict.PROVED, BELLMAN, Outcome.HARMLESS),
    ],
)
def test_the_auditor_has_no_say_in_what_counts(verdict, slipped, outcome, monkeypatch):
    monkeypatch.setattr(Original, "audited", lambda *_: [Finding(verdict, "", "")])
    assert original(BELLMAN).score(slipped)[0] is outcome


def test_an_auditor_that_passes_everything_misses_the_target(tmp_path, monkeypatch, capsys):
    (tmp_path / "notes.md").write_text(f"$${BELLMAN}$$")
    monkeypatch.setattr(Original, "audited", lambda *_: [Finding(Verdict.PROVED, "", "")])
    assert slips.main([str(tmp_path), "--count", "3", "-v"]) == 1
    printed = capsys.readouterr()
    assert "| **All** | 3 | 3 | 0 (0%) | 0 (0%) | 0 | 0 | 0 | 3 |" in printed.out
    assert printed.err.count("notes.md:1") == 3
