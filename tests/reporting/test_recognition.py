from dataclasses import replace
from pathlib import Path

import pytest

from bellcheck.reporting.options import Format
from bellcheck.reporting.recognition import is_report
from bellcheck.reporting.report import Report


@pytest.mark.parametrize("format", Format)
def test_every_report_is_known(tmp_path, format, audited, verified, hostile):
    library = replace(verified, findings=verified[:2])
    reports = [audited, library, hostile, Report(()), replace(audited, command="check")]
    reports += [Report((finding,)) for finding in audited] + [Report(audited.findings * 9)]
    for text in (report.render(format) for report in reports):
        for line_end in ("\n", "\r\n"):
            (tmp_path / "out").write_text(text, "utf-8", newline=line_end)
            assert is_report(tmp_path / "out")


def test_a_report_of_the_first_release_is_known():
    assert is_report(Path(__file__).with_name("saved-by-0.1.0.json"))


@pytest.mark.parametrize("format", Format)
@pytest.mark.parametrize("start", ["My notes.\n\n", "# Audit\n\nOf the proofs.\n\n"])
def test_a_document_that_ends_with_a_report_is_none(tmp_path, format, start, audited):
    (tmp_path / "a.md").write_text(start + audited.render(format), "utf-8")
    assert not is_report(tmp_path / "a.md")


def test_notes_under_a_pasted_report_are_none(tmp_path, audited):
    (tmp_path / "a.txt").write_text(audited.render("text") + "\nMy notes.\n", "utf-8")
    assert not is_report(tmp_path / "a.txt")
