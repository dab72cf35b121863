"""SARIF and GitHub's workflow commands."""

import json
from dataclasses import replace
from pathlib import Path

import jsonschema
import pytest

from bellcheck.findings import Place
from bellcheck.reporting.options import View
from bellcheck.reporting.report import Report

SCHEMA = Path(__file__).parents[3] / "shared" / "sarif-schema-2.1.0.json"


def results(*findings):
    return json.loads(Report(findings).render("sarif"))["runs"][0]["results"]


@pytest.mark.skipif(not SCHEMA.exists(), reason="needs the OASIS schema in ../shared")
def test_sarif_validates(audited, verified, hostile):
    schema = json.loads(SCHEMA.read_text(encoding="utf-8"))
    validator = jsonschema.validators.validator_for(schema)(schema)
    for report in (audited, verified, hostile, Report(())):
        for view in (View(), View(everything=True)):
            validator.validate(json.loads(report.render("sarif", view)))


def test_sarif_lists_what_needs_attention(audited):
    assert [(result["ruleId"], result["level"]) for result in results(*audited)] == [
        ("BC101", "error"),
        ("BC101", "error"),
        ("BC201", "error"),
        ("BC302", "note"),
        ("BC401", "warning"),
    ]


def test_sarif_points_at_the_focus_and_carries_the_fix(refuted):
    (result,) = results(replace(refuted, focus=replace(refuted.focus, file="my notes/é#1.md")))
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20notes/%C3%A9%231.md"},
        "region": {"startLine": 7, "startColumn": 40, "endLine": 7, "endColumn": 49},
    }
    (replacement,) = result["fixes"][0]["artifactChanges"][0]["replacements"]
    assert replacement["insertedContent"] == {"text": "\\gamma "}


def test_a_sarif_message_makes_no_link_or_placeholder(refuted):
    (result,) = results(replace(refuted, message="[a](1) x_{0}"))
    assert result["message"]["text"].startswith(r"refuted: \[a\](1) x_{{0}}")


def annotation(finding, place):
    return Report((replace(finding, place=place, focus=None),)).render("github").splitlines()[0]


def test_github_escapes_properties_and_data(refuted):
    line = annotation(replace(refuted, message="50%0A"), Place("a,b:c%.md", 7, 2, 7, 5))
    assert line.startswith(
        "::error file=a%2Cb%3Ac%25.md,line=7,endLine=7,col=2,endColumn=4,"
        "title=bellcheck BC101 refuted::50%250A%0Awith 1 state"
    )


def test_github_gives_no_columns_to_a_span_of_several_lines(refuted):
    line = annotation(refuted, Place("a.md", 7, 2, 9, 5))
    assert line.startswith("::error file=a.md,line=7,endLine=9,title=")


def test_a_notebook_cell_is_named_in_the_message(refuted):
    place = Place("a.ipynb", 7, 2, 7, 5, cell=3)
    assert "file=a.ipynb,title=bellcheck BC101 refuted::a.ipynb:cell 3:7: " in annotation(
        refuted, place
    )
    (result,) = results(replace(refuted, place=place, focus=None))
    assert result["message"]["text"].startswith("a.ipynb:cell 3:7: ")
