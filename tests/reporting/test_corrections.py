from dataclasses import replace

import pytest

from bellcheck.findings import Edit, Place
from bellcheck.reporting.corrections import corrections
from bellcheck.reporting.html import finding_fragment


def edit(lines, start, end, new, file="a.md"):
    source = "\n".join(lines[start[0] - 1 : end[0]])
    return Edit(Place(file, *start, *end, source=source), "", new)


def test_edits_of_one_stretch_of_lines_make_one_correction():
    lines = ["a + b", "- c", "far", "d"]
    joined, inner = edit(lines, (1, 5), (2, 2), "B +"), edit(lines, (2, 3), (2, 4), "C")
    found = corrections([edit(lines, (4, 2), (4, 2), ")"), inner, joined])
    assert [(each.line, each.end_line, each.text) for each in found] == [
        (1, 2, "a + B + C"),
        (4, 4, "d)"),
    ]


def test_other_faults_of_the_line_are_mended_too_but_not_for_a_suspect():
    lines = ["a b c"]
    a, b, c = (edit(lines, (1, at), (1, at + 1), "X") for at in (1, 3, 5))
    elsewhere = edit(lines, (1, 5), (1, 6), "X", "b.md")
    assert corrections([b], [a, b, elsewhere])[0].text == "X X c"
    assert corrections([c], [a, b])[0].text == "a b X"


@pytest.mark.parametrize("odd", ["\udce9", "\ufffd", "\u202e"])
def test_a_line_that_a_page_would_change_is_not_offered(refuted, odd):
    (own,) = refuted.fix.edits
    own = replace(own, place=replace(own.place, source=own.place.source + odd))
    page = finding_fragment(replace(refuted, fix=replace(refuted.fix, edits=(own,))))
    assert '<pre class="corrected">' not in page
    assert r"insert <ins>\gamma </ins>" in page
