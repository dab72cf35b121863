"""`fix` and `diff`, from the document to the bytes that they give."""

import json
import os
from dataclasses import replace
from pathlib import Path

import pytest

from bellcheck import batch, codes
from bellcheck.audit import audit_file, audit_text

BACKUP = r"Q^\pi(s,a) = r(s,a) + \gamma \sum_{s'} P(s' \mid s,a) "
FALSE, TRUE = (rf"\[{BACKUP}V^\pi({state})\]" + "\n" for state in ("s", "s'"))
PRIMED, MEAN = (rf"\[V^\pi(s) = \sum_a \pi(a \mid s) Q^\pi(s,a{mark})\]" for mark in ("'", ""))
# The second step is true only of the slip in the first.
CARRIED = rf"\[{BACKUP}V^\pi(s) = r(s,a) + \gamma V^\pi(s)\]" + "\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(name, text):
    Path(name).write_bytes(text.encode() if isinstance(text, str) else text)
    return Path(name)


@pytest.mark.parametrize(
    ("macro", "call", "mended"),
    [
        (r"\def\val#1{V^\pi(#1)}", r"\val{s}", r"\val{s'}"),
        (r"\def\val#1{V^\pi(#1)}", r"\val s", r"\val {s'}"),
        (r"\def\val(#1){V^\pi(#1)}", r"\val(s)", r"\val(s')"),
        (r"\def\val#1#2{V^#1(#2)}", r"\val\pi s", r"\val\pi {s'}"),
        (r"\def\val#1{\inner#1}\def\inner#1{V^\pi(#1)}", r"\val{s}", r"\val{{s'}}"),
    ],
)
def test_an_argument_is_braced_if_it_needs_to_be(macro, call, mended):
    file = saved("a.tex", rf"{macro} \[{BACKUP}{call}\]")
    repair = batch.fix(file)
    assert file.read_text() == rf"{macro} \[{BACKUP}{mended}\]"
    assert [finding.verdict for finding in repair.report] == ["proved"]


@pytest.mark.parametrize("format", ["latex", "markdown"])
@pytest.mark.parametrize(
    "text",
    [
        rf"\def\eq#1{{{BACKUP.replace('(s,', '(#1,')}V^\pi(#1)}} $$\eq{{s}}$$",
        rf"\def\val{{V^\pi(s)}} $${BACKUP}\val$$",
        rf"\def\tail#1{{P(s' \mid #1,a) V^\pi(#1)}} $${BACKUP.partition('P(')[0]}\tail s$$",
    ],
    ids=["repeated", "in the body", "repeated and unbraced"],
)
def test_an_edit_that_gives_another_formula_is_not_offered(text, format):
    (finding,) = audit_text(text, format)
    assert (finding.fix.edits, finding.fix.sole) == ((), False)
    assert finding.fix.description == "in the expanded formula only, $s'$ for $s$"
    assert finding.fix.formula.endswith(r"V^\pi(s')")


def test_an_argument_that_feeds_another_formula_is_left_and_the_rest_is_mended():
    shared = rf"\def\two#1{{\[{BACKUP}V^\pi(#1)\] \[V^\pi(#1) \le V^*(s)\]}} \two{{s}}" + "\n"
    file = saved("a.tex", shared + FALSE)
    repair = batch.fix(file)
    assert file.read_text() == shared + TRUE
    assert [reason for _, reason in repair.left] == ["its fix has to be made by hand"]


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_fix_that_breaks_another_step_is_left_and_the_others_are_made(jobs):
    file, other = saved("a.tex", FALSE + CARRIED + PRIMED), saved("b.tex", FALSE)
    repair = batch.diff(file, other, jobs=jobs)
    assert [(f.place.file, f.place.line) for f in repair.mended] == [
        ("a.tex", 1),
        ("a.tex", 3),
        ("b.tex", 1),
    ]
    assert file.read_text() == FALSE + CARRIED + PRIMED
    repair = batch.fix(file, other, jobs=jobs)
    assert (file.read_text(), other.read_text()) == (TRUE + CARRIED + MEAN, TRUE)
    ((left, reason),) = repair.left
    assert (left.place.line, reason) == (2, "with its fix, a.tex:2 goes from proved to refuted")
    assert (repair.changed, repair.report.exit_status) == (("a.tex", "b.tex"), 1)


@pytest.mark.parametrize(("new", "outcome"), [("s", "refuted"), (r"\aleph\oint", "unchecked")])
def test_an_edit_that_does_not_mend_its_step_is_never_written(monkeypatch, new, outcome):
    def misled(path):
        return [
            replace(f, fix=replace(f.fix, edits=(replace(f.fix.edits[0], new=new),)))
            if f.fix
            else f
            for f in audit_file(path)
        ]

    monkeypatch.setattr("bellcheck.audit.audit_file", misled)
    file = saved("a.tex", FALSE)
    assert batch.diff(file).patch == b""
    ((_, reason),) = batch.fix(file).left
    assert reason.endswith(f"the step is {outcome}")
    assert file.read_text() == FALSE


def test_a_chapter_is_verified_through_each_root_that_inputs_it():
    chapter = saved("part.tex", rf"\[{BACKUP}\val{{s}}\]")
    root = r"\documentclass{book}\def\val#1{%s}\begin{document}\input{part}\end{document}"
    saved("book.tex", root % r"V^\pi(#1)")
    saved("slides.tex", root % r"V^\pi(s') + V^\pi(#1) - V^\pi(s)")
    ((_, reason),) = batch.fix(".").left
    assert reason.endswith("refuted")
    assert chapter.read_text().endswith(r"\val{s}\]")
    assert batch.fix("book.tex").changed == ("part.tex",)
    assert chapter.read_text().endswith(r"\val{s'}\]")


def test_a_notebook_is_verified_and_mended():
    def notebook(formula):
        return json.dumps({"cells": [{"cell_type": "markdown", "source": ["é\n", formula]}]})

    file = saved("a.ipynb", notebook(FALSE))
    assert batch.fix(file).report.ok
    assert file.read_text() == notebook(TRUE)


@pytest.mark.parametrize("encoding", ["latin-1", "cp1252", "cp1250"])
def test_bytes_that_are_not_utf_8_are_kept(encoding):
    file = saved("a.tex", f"% Café\r\nThe café rule: {FALSE}".encode(encoding))
    assert b"The caf\xe9 rule" in batch.diff(file).patch
    assert batch.fix(file).report.ok
    assert file.read_bytes() == f"% Café\r\nThe café rule: {TRUE}".encode(encoding)


def test_a_read_only_file_is_refused_and_the_others_are_mended():
    locked, other = saved("a.tex", FALSE), saved("b.tex", FALSE)
    locked.chmod(0o444)
    assert len(batch.diff(".").mended) == 2
    repair = batch.fix(".")
    assert (locked.read_text(), other.read_text(), repair.changed) == (FALSE, TRUE, ("b.tex",))
    assert [reason for _, reason in repair.left] == ["cannot be written: it is read-only"]
    assert (repair.report[-1].code, repair.report.exit_status) == (codes.UNWRITABLE_FILE, 2)


def test_a_file_with_two_names_is_mended_under_both():
    file = saved("a.tex", FALSE)
    os.link(file, "b.tex")
    assert batch.fix(".").report.ok
    assert file.samefile("b.tex")
    assert file.read_text() == TRUE


def test_what_the_author_saves_meanwhile_is_not_overwritten():
    first, second = saved("a.tex", FALSE), saved("b.tex", FALSE)
    repair = batch.fix(first, second, on_mended=lambda _: second.write_text(FALSE + "More."))
    assert (first.read_text(), second.read_text()) == (TRUE, FALSE + "More.")
    assert (repair.changed, repair.report.exit_status) == (("a.tex",), 2)
