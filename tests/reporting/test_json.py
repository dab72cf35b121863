import json
import math
from dataclasses import replace

import pytest

from bellcheck.findings import Curve
from bellcheck.reporting.json import load_report
from bellcheck.reporting.report import Report


def first(finding):
    return json.loads(Report((finding,)).render("json"))["findings"][0]


def test_the_fields_of_the_contract(refuted, verified):
    data = first(refuted)
    assert (data["file"], data["line"], data["end_line"], data["step"]) == ("notes.md", 7, 7, 1)
    assert (data["verdict"], data["message"]) == ("refuted", "the two sides differ")
    assert (data["counterexample"]["lhs"], data["counterexample"]["rhs"]) == ("2", "3")
    assert data["counterexample"]["model"]["sizes"] == {"state": 1, "action": 1}
    assert data["fix"] == refuted.fix.formula
    assert "cell" not in data
    assert first(replace(refuted, fix=None))["fix"] is None
    assert first(replace(refuted, place=replace(refuted.place, cell=2)))["cell"] == 2
    assert first(verified[0]).items() >= {"name": "bellman", "topic": "values"}.items()


def test_a_report_opens_whole(audited, verified, hostile):
    for report in (audited, verified, hostile):
        assert load_report(report.render("json")) == report


def test_an_infinite_number_stays_valid_json(refuted):
    report = Report((replace(refuted, curves=(Curve("", "", "", ((1, math.inf),)),)),))
    json.loads(report.render("json"), parse_constant=pytest.fail)
    assert load_report(report.render("json")) == report


def test_a_report_with_only_the_contract_and_a_later_field_opens():
    finding = {"verdict": "tested", "formula": "x", "message": "", "file": "a.md", "line": 2}
    saved = {"schema": 1, "findings": [finding | {"end_line": 3, "step": 1, "later": 0}]}
    assert load_report(json.dumps(saved))[0].place.end_line == 3


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"schema": 2, "findings": []}', "its schema is 2"),
        ('{"schema": 1}', "'findings' is missing"),
        ('{"schema": 1, "findings": [{"verdict": "fine"}]}', "'fine' is not a valid Verdict"),
        ('{"schema": 1, "findings": [{"formula": 3}]}', "3 is no str"),
        ("notes", "Expecting value"),
    ],
)
def test_what_is_no_report_is_refused(text, cause):
    with pytest.raises(ValueError, match=cause):
        load_report(text)
