import unicodedata
from dataclasses import replace

import pytest

from bellcheck import codes
from bellcheck.findings import Finding, Verdict
from bellcheck.reporting.options import Format, View
from bellcheck.reporting.report import Report


@pytest.mark.parametrize(
    ("verdict", "code", "lenient", "strict"),
    [
        ("proved", codes.PROVED, 0, 0),
        ("tested", codes.TESTED, 0, 0),
        ("definition", codes.DEFINITION, 0, 0),
        ("unchecked", codes.NOT_PARSED, 0, 1),
        ("unchecked", codes.PAST_LIMIT, 0, 1),
        ("suspect", codes.SUSPECT_RELATION, 0, 1),
        ("refuted", codes.FALSE_RELATION, 1, 1),
        ("malformed", codes.FREE_INDEX, 1, 1),
        ("unchecked", codes.UNREADABLE_FILE, 2, 2),
        ("unchecked", codes.INTERNAL_ERROR, 2, 2),
    ],
)
def test_exit_status(verdict, code, lenient, strict):
    findings = (Finding(Verdict(verdict), "x = y", "", code),)
    assert Report(findings).exit_status == lenient
    assert Report(findings, strict=True).exit_status == strict
    assert Report(findings).ok == (lenient == 0)


def test_a_report_is_a_sequence_with_counts(audited, refuted):
    assert len(audited) == 9
    assert audited[4] == refuted
    assert audited.counts["refuted"] == 2
    assert audited.summary == (
        "2 refuted, 1 malformed, 2 proved, 1 tested, 1 definition, 1 unchecked, 1 notice"
    )


@pytest.mark.parametrize("format", ["text", "markdown", "html", "sarif", "github"])
def test_every_summary_counts_the_unchecked(format, refuted):
    assert "1 refuted, 0 unchecked" in Report((refuted,)).render(format)
    assert "no formulas found: 0 unchecked" in Report(()).render(format)


def test_an_unknown_format_is_refused(audited):
    with pytest.raises(ValueError, match="choose from text, json"):
        audited.render("pdf")


@pytest.mark.parametrize("format", Format)
@pytest.mark.parametrize("command", ["audit", "check", "verify"])
def test_users_text_stays_text(format, command, hostile):
    output = replace(hostile, command=command).render(format, View(True, True, True))
    assert "alert(1)" in output
    assert {c for c in output if unicodedata.category(c).startswith("C")} == {"\n"}
    assert "##[" not in output
    commands = [line for line in output.splitlines() if line.lstrip().startswith("::")]
    assert len(commands) == (3 if format == "github" else 0)
    if format in ("html", "markdown"):
        assert "<script" not in output
