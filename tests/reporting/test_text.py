from dataclasses import replace

import pytest

from bellcheck.audit import audit_text
from bellcheck.findings import Place
from bellcheck.reporting.options import View
from bellcheck.reporting.report import Report
from bellcheck.reporting.text import diagnostic


def test_a_refutation(refuted):
    assert diagnostic(refuted).splitlines() == [
        "refuted: the two sides differ [BC101]",
        " --> notes.md:7:40",
        r"7 | $$V^\pi(s) = \sum_a \pi(a|s) [r(s,a) + \sum_{s'} P(s'|s,a) V^\pi(s')]$$",
        "  |                                        ^^^^^^^^^",
        "  = with 1 state, 1 action, γ = 1/2, r = 1: left 2, right 3",
        "  = fix: insert a factor γ (proved)",
        r"      V^\pi(s) = \sum_a \pi(a|s) [r(s,a) + \gamma \sum_{s'} P(s'|s,a) V^\pi(s')]",
        "  = reading: rewards are r(s,a)",
    ]


def underlined(refuted, source, word):
    column = source.index(word) + 1
    place = Place("a.md", 1, column, 1, column + len(word), source=source)
    return diagnostic(replace(refuted, focus=place)).splitlines()[2:4]


def test_a_long_line_is_cut_around_the_carets(refuted):
    line, carets = underlined(refuted, "x " * 400 + "HERE" + " y" * 400, "HERE")
    assert len(line) <= 104
    assert line.count("…") == 2
    assert line.index("HERE") == carets.index("^^^^")


def test_carets_allow_for_tabs_wide_letters_and_spelled_out_controls(refuted):
    line, carets = underlined(refuted, "\t价值\x1b HERE", "HERE")
    assert line == "1 |     价值<U+001B> HERE"
    assert carets == "  | " + " " * (4 + 4 + 8 + 1) + "^^^^"


def test_the_middle_of_a_tall_span_is_left_out(refuted):
    source = "\r\n".join(f"row{n}" for n in range(1, 21))
    text = diagnostic(replace(refuted, focus=Place("a.ipynb", 1, 1, 20, 6, 3, source)))
    assert "a.ipynb:cell 3:1:1" in text
    assert [n for n in range(1, 21) if f"row{n}\n" in text] == [1, 2, 3, 4, 20]


def test_faults_come_first_then_what_passed_then_what_was_not_checked(audited):
    text = audited.render()
    marks = [
        "refuted:",
        "malformed:",
        "line 3  proved",
        "not checked in notes.md:",
        "help: declare x",
    ]
    assert sorted(marks, key=text.index) == marks
    assert text.endswith("1 unchecked, 1 notice (--all lists 2 more)\n")


def test_views_add_detail(audited):
    for view, shown in [
        (View(everything=True), "defines A"),
        (View(everything=True), "0 < 1"),
        (View(explain=True), "the value of a policy"),
        (View(proofs=True), "by unfold"),
        (View(colour=True), "\x1b[1;31mrefuted"),
    ]:
        assert shown in audited.render("text", view)
        assert shown not in audited.render("text")


def test_strict_shows_the_inline_formula_that_fails_it(audited):
    report = replace(audited, findings=(replace(audited[7], inline=True),))
    assert "x is unknown" not in report.render()
    assert "x is unknown" in replace(report, strict=True).render()


def test_a_later_step_is_listed_by_its_own_right_side(audited):
    place = Place("a.md", 2, 7, 2, 10, source="a = b = c")
    step = replace(audited[1], formula="b = c", place=place, step=2)
    assert "line 2  proved     = c\n" in replace(audited, findings=(step,)).render()


@pytest.mark.parametrize("format", ["text", "markdown"])
def test_a_pass_is_listed_with_what_it_rests_on(format):
    text = r"$$f(z) + g(z) \le c$$ Hence $$f(z) + g(z) + 1 \le c + 1$$"
    page = Report(tuple(audit_text(text)), "audit").render(format)
    assert page.count("which was not itself checked") == 1
