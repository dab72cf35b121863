"""A PDF gets the verdicts of its source, placed by page and equation."""

import json
import re
from base64 import b64decode
from dataclasses import replace
from io import BytesIO

import pytest
from click.testing import CliRunner
from PIL import Image

from bellcheck.audit import audit_file, audit_text
from bellcheck.cli import app
from bellcheck.findings import Verdict
from bellcheck.reporting.json import load_report
from bellcheck.reporting.report import Report


@pytest.fixture(scope="module")
def pdf(typeset, sample):
    return typeset(sample)


@pytest.fixture(scope="module")
def report(pdf):
    return Report(tuple(audit_file(str(pdf))), "audit")


@pytest.fixture(scope="module")
def slip(report):
    (found,) = (finding for finding in report if finding.verdict.wrong)
    return found


def test_the_verdicts_are_those_of_the_source(report, sample):
    verdicts = [finding.verdict for finding in report]
    assert verdicts == [finding.verdict for finding in audit_text(sample, "latex")]
    assert (verdicts.count(Verdict.PROVED), verdicts.count(Verdict.REFUTED)) == (4, 1)


def test_a_step_has_its_page_and_number(report):
    numbered = [(f.place.page, f.place.equation) for f in report if f.place.equation]
    assert numbered == [(1, "1"), (1, "2"), (1, "3")]


@pytest.mark.parametrize("format", ["text", "markdown", "html", "sarif", "github"])
def test_every_format_gives_the_place_and_the_rebuilt_formula(report, format):
    shown = report.render(format).replace("\\", "")
    assert "page 1, equation (3)" in shown
    assert "P(s" in shown
    assert not re.search(r"\bline[ =]\d", shown)


def test_an_annotation_points_at_no_line_of_the_file(report):
    (result,) = json.loads(report.render("sarif"))["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["region"]["startLine"] == 1
    assert (result["properties"]["page"], result["properties"]["equation"]) == (1, "3")
    assert "fixes" not in result


def test_the_clipping_holds_the_formula_and_nothing_else(slip, report):
    picture = Image.open(BytesIO(b64decode(slip.clipping))).convert("L")
    width, height = picture.size
    assert 5 < width / height < 9
    left, top, right, bottom = picture.point(lambda level: level < 128).getbbox()
    margins = (left, top, width - right, height - bottom)
    assert all(2 <= margin <= 10 for margin in margins)
    assert f"data:image/png;base64,{slip.clipping}" in report.render("html")


def test_a_saved_report_keeps_it_all(report):
    saved = load_report(report.render("json"))
    assert [(f.place, f.clipping) for f in saved] == [(f.place, f.clipping) for f in report]
    assert saved.render("html") == report.render("html")


@pytest.mark.parametrize("clipping", ['"><script>', "PHN2Zy8+"])
def test_only_a_png_is_shown(slip, clipping):
    assert "<img" not in Report((replace(slip, clipping=clipping),), "audit").render("html")


def test_a_fix_is_shown_and_never_applied(pdf, slip):
    assert r"\gamma" in slip.fix.formula
    before = pdf.read_bytes()
    done = CliRunner().invoke(app, ["audit", "--fix", str(pdf)])
    assert done.exit_code == 1
    assert "fix:" in done.output
    assert pdf.read_bytes() == before


def test_a_formula_in_doubt_is_unchecked_and_asks_for_no_comment(typeset):
    (found,) = audit_file(str(typeset(r"We see that \[ 1 + \raisebox{4pt}{$1$} = 3. \]")))
    assert found.verdict is Verdict.UNCHECKED
    assert "not rebuilt from the PDF for sure" in found.message
    assert (found.comment, found.help) == ("", "")
    assert found.clipping
