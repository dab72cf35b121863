"""The verdict `suspect`, and the comment that settles a finding, in each format."""

import json
import unicodedata
from dataclasses import replace
from html import unescape
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from bellcheck import codes
from bellcheck.findings import Finding, Verdict
from bellcheck.reporting.json import load_report
from bellcheck.reporting.options import Format, View
from bellcheck.reporting.patches import plan_repair
from bellcheck.reporting.report import Report

COMMENT = r"<!-- bellcheck: assume  $x_{t} <y$ & `a`[0] = 5% -->"


@pytest.fixture
def suspect(refuted):
    return replace(
        refuted,
        verdict=Verdict.SUSPECT,
        code=codes.SUSPECT_RELATION,
        message="fails as read",
        inline=True,
        help="say what x is",
        comment=COMMENT,
    )


@pytest.fixture
def unchecked(suspect):
    return replace(
        suspect, verdict=Verdict.UNCHECKED, code=codes.NEEDS_HYPOTHESIS, inline=False, fix=None
    )


def sarif_results(report):
    return json.loads(report.render("sarif"))["runs"][0]["results"]


def test_it_is_counted_apart_and_neither_passed_nor_wrong(suspect, refuted):
    report = Report((suspect, refuted))
    assert (suspect.verdict.passed, suspect.verdict.wrong) == (False, False)
    assert report.summary == "1 refuted, 1 suspect, 0 unchecked"
    assert report.counts["suspect"] == 1


@pytest.mark.parametrize("format", ["text", "markdown", "html", "sarif", "github"])
@pytest.mark.parametrize("strict", [False, True])
def test_it_is_listed_in_full_after_the_faults(format, strict, suspect, refuted):
    output = Report((suspect, refuted), strict=strict).render(format)
    assert output.index(refuted.message) < output.index(suspect.message)
    alone = Report((suspect,), strict=strict).render(format)
    assert "1 state" in alone
    assert "insert a factor" in alone
    assert alone.index(suspect.help) < alone.index("aste above the formula")


@pytest.mark.parametrize("format", Format)
def test_it_needs_no_counterexample(format):
    bare = Finding(Verdict.SUSPECT, "x = y", "the limit looks wrong", codes.SUSPECT_INDEX)
    output = Report((bare,)).render(format, View(colour=True))
    assert bare.message in output
    assert "aste above" not in output


def test_text_ends_with_the_comment(suspect):
    lines = Report((suspect,)).render().splitlines()
    assert lines[0] == "suspect: fails as read [BC151]"
    assert lines[-4:-2] == ["  = help: say what x is", f"  = paste above the formula: {COMMENT}"]


def test_the_list_of_unchecked_formulas_has_the_comment_on_request(unchecked):
    report = Report((unchecked,))
    assert COMMENT not in report.render()
    assert COMMENT in report.render("text", View(everything=True))
    assert COMMENT in report.render("text", View(explain=True))


@pytest.mark.parametrize("comment", [COMMENT, "% bellcheck: ``` <script>"])
def test_markdown_has_the_comment_as_a_block_of_code(comment, suspect, unchecked):
    report = Report(tuple(replace(each, comment=comment) for each in (suspect, unchecked)))
    tokens = MarkdownIt().parse(report.render("markdown"))
    assert [token.content for token in tokens if token.info == "text"] == [comment + "\n"] * 2


def test_html_escapes_the_comment_and_can_filter_by_the_verdict(suspect):
    page = Report((suspect,)).render("html")
    shown = page.partition('<pre class="paste comment">')[2].partition("</pre>")[0]
    assert "<" not in shown
    assert unescape(shown) == COMMENT
    assert 'name="suspect" checked> 1 suspect' in page


def test_sarif_warns_and_offers_no_fix_to_apply(suspect):
    (result,) = sarif_results(Report((suspect,)))
    assert (result["ruleId"], result["level"]) == ("BC151", "warning")
    assert result["properties"]["comment"] == COMMENT
    assert "fixes" not in result
    assert sarif_results(Report((suspect,), strict=True))[0]["level"] == "error"


def test_github_warns_before_it_lists_the_unchecked(suspect, unchecked):
    warning, notice, _ = Report((unchecked, suspect)).render("github").splitlines()
    assert warning.startswith("::warning file=notes.md,line=7,")
    assert notice.startswith("::notice ")
    assert all(line.endswith(COMMENT.replace("%", "%25")) for line in (warning, notice))
    assert Report((suspect,), strict=True).render("github").startswith("::error ")


def test_json_keeps_the_verdict_and_the_comment(suspect):
    text = Report((suspect,)).render("json")
    (stored,) = json.loads(text)["findings"]
    assert (stored["verdict"], stored["comment"]) == ("suspect", COMMENT)
    assert load_report(text).findings == (suspect,)


def test_a_report_from_before_the_verdict_still_loads():
    report = load_report(Path(__file__).with_name("saved-by-0.1.0.json").read_bytes())
    assert report.summary == "5 refuted, 1 malformed, 7 proved, 1 unchecked"
    assert {finding.comment for finding in report} == {""}


@pytest.mark.parametrize("format", Format)
def test_a_comment_steers_no_terminal_and_no_runner(format, suspect):
    steering = replace(suspect, comment="::error::a \x1b[2J\u202e ##[error]b\r\n::error::c")
    output = Report((steering,)).render(format)
    assert {c for c in output if unicodedata.category(c).startswith("C")} == {"\n"}
    assert "##[" not in output
    assert not any(line.lstrip().startswith("::error") for line in output.splitlines())


@pytest.mark.parametrize("only_sole", [False, True])
def test_its_fix_is_never_applied(only_sole, suspect):
    repair = plan_repair([suspect], only_sole=only_sole)
    assert (repair.edits, repair.mended) == ((), ())
    assert [finding for finding, _ in repair.left] == [suspect]
