"""The round trip must typeset what it is given, and notice a verdict that changes."""

import shutil
from dataclasses import replace

import pytest
import round_trip

from bellcheck.audit import audit_file
from bellcheck.audit.auditor import audit
from bellcheck.documents import read, read_text
from bellcheck.findings import Verdict

NOTES = r"""# Values

The value of a policy $\pi$ is the mean of its *action values*:

$$V^\pi(s) = \sum_a \pi(a \mid s) Q^\pi(s, a)$$

One step ahead, with the discount forgotten, we have

$$Q^\pi(s, a) = r(s, a) + \sum_{s'} P(s' \mid s, a) V^\pi(s').$$

TeX knows no such command as this one has: $$\sum_a \pi(a \mid s) \eq 1$$
"""


def test_a_lost_verdict_and_a_new_flag_are_counted():
    document = read_text(NOTES)
    source = audit(document)
    assert round_trip.compare(document, source, source)[0] == {"decided": 3, "same": 3}
    printed = [replace(source[0], verdict=Verdict.REFUTED), source[1]]
    counts, _ = round_trip.compare(document, source, printed)
    assert counts == {"decided": 3, "same": 1, "flagged only in the PDF": 1}


@pytest.mark.skipif(not all(map(shutil.which, ["pdflatex", "pandoc"])), reason="needs TeX, pandoc")
def test_markdown_keeps_its_verdicts(tmp_path):
    (tmp_path / "notes.md").write_text(NOTES)
    document = read(tmp_path / "notes.md")
    pdf, left_out = round_trip.prepared(document, "times", tmp_path)
    counts, lines = round_trip.compare(document, audit(document), audit_file(str(pdf)), left_out)
    assert (counts, lines) == ({"decided": 2, "same": 2, "rejected by TeX": 1}, [])
