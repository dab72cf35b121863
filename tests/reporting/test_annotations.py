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
    (result,) = results(replace(refuted, message=r"[a](1) \left[x_{0}\right]"))
    assert result["message"]["text"].startswith(r"refuted: [a] (1) \left[x_{{0}}\right]")


def test_sarif_has_what_code_scanning_requires(audited, verified, refuted):
    in_cell = replace(refuted, focus=replace(refuted.focus, cell=2))
    lone = replace(refuted, place=None, focus=None)
    report = Report((*audited, *verified, in_cell, lone))
    (run,) = json.loads(report.render("sarif", View(everything=True)))["runs"]
    rules = {rule["id"]: rule for rule in run["tool"]["driver"]["rules"]}
    for rule in rules.values():
        for field in ("shortDescription", "fullDescription", "help"):
            assert 0 < len(rule[field]["text"]) <= 1024
    assert len(run["results"]) == len(report)
    for result in run["results"]:
        assert result["ruleId"] in rules
        physical = result["locations"][0]["physicalLocation"]
        assert physical["artifactLocation"]["uri"]
        assert set(physical["region"]) == {"startLine", "startColumn", "endLine", "endColumn"}


def test_a_fingerprint_outlasts_a_move_and_tells_twins_apart(refuted):
    def fingerprints(*findings):
        return [r["partialFingerprints"]["primaryLocationLineHash"] for r in results(*findings)]

    moved = replace(refuted, place=replace(refuted.place, line=20, end_line=20), focus=None)
    assert fingerprints(moved) == fingerprints(refuted)
    assert len(set(fingerprints(refuted, moved))) == 2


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
