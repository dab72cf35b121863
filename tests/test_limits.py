"""Input past a limit is refused by name, and the rest is still reported."""

import json
import os
import re
import subprocess
import sys
from importlib import import_module
from itertools import pairwise
from pathlib import Path

import pytest

import bellcheck.batch
from bellcheck import codes
from bellcheck.documents import write_atomically
from bellcheck.findings import Verdict

SOUND = r"$$Q^\pi(s, a) = r(s, a) + \gamma \sum_{s'} P(s' \mid s, a) V^\pi(s')$$"
TOWER = "10^{10^{10}}"
STATES = [f"s_{{{n}}}" for n in range(1, 13)]
SUMS = " ".join(rf"\sum_{{{s}}}" for s in STATES)
VALUES = " + ".join(rf"V^\pi({s})" for s in STATES)


def finding_of(text, folder):
    """The one finding of `text`, in a document whose sound formulas around it are still proved."""
    file = folder / "notes.tex"
    file.write_text(f"{SOUND}\n\n{text}\n\n{SOUND}\n", encoding="utf-8")
    before, found, after = bellcheck.batch.audit(file)
    assert before.verdict is after.verdict is Verdict.PROVED
    assert found.place.line == 3
    return found


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (r"\newcommand{\again}{\again + \again} $$V(s) = \again$$", r"\again is recursive"),
        (r"\def\ping{\pong}\def\pong{\ping} $$V(s) = \ping$$", "is recursive"),
        (f"$$V(s) = {'{' * 5000}1{'}' * 5000}$$", "nested deeper than the limit of 100"),
        (f"$$V(s) = {'(' * 5000}1{')' * 5000}$$", "nested more than 40 levels"),
        (f"$${TOWER} = 1$$", "past the limit"),
        (rf"$$V^\pi(s) = {TOWER} \sum_a \pi(a \mid s) Q^\pi(s, a)$$", "past the limit"),
        (rf"$${SUMS} \left| {VALUES} \right| \ge V^\pi(s)$$", "past the limit"),
    ],
    ids=["macro", "two macros", "braces", "brackets", "tower", "tower as a factor", "twelve sums"],
)
def test_a_formula_past_a_limit_is_refused_alone(text, cause, tmp_path):
    found = finding_of(text, tmp_path)
    assert found.verdict is Verdict.UNCHECKED
    assert cause in found.message


def test_twelve_sums_that_factor_are_past_no_limit(tmp_path):
    steps = (rf"P({to} \mid {s}, a)" for s, to in zip(["s", *STATES], STATES, strict=False))
    assert finding_of(f"$${SUMS} {' '.join(steps)} = 1$$", tmp_path).verdict is Verdict.PROVED


def test_definitions_past_the_limit_name_it(tmp_path):
    names = [r"V^\pi", *(f"f_{{{n}}}" for n in range(11))]
    lines = [f"$${new}(s) := {old}(s)$$" for old, new in pairwise(names)]
    lines.append(r"$$\sum_a \pi(a|s) Q^\pi(s,a) = f_{10}(s)$$")
    (tmp_path / "notes.md").write_text("\n\n".join(lines))
    found = bellcheck.batch.audit(tmp_path / "notes.md")[-1]
    assert found.verdict is Verdict.UNCHECKED and "the limit of 8 deep" in found.message


def test_an_unreadable_file_is_named_and_the_others_are_reported(tmp_path):
    (tmp_path / "binary.md").write_bytes(bytes(range(256)) * 64)
    (tmp_path / "broken.ipynb").write_text('{"cells": [{"cell_type": "markdown", "source": [')
    (tmp_path / "sound.md").write_text(SOUND)
    command = [sys.executable, "-m", "bellcheck", "audit", ".", "--format", "json"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    binary, broken, sound = json.loads(done.stdout)["findings"]
    assert done.returncode == 2
    assert "Traceback" not in done.stderr
    assert binary["code"] == broken["code"] == codes.UNREADABLE_FILE
    assert "binary.md: this is a binary file" in binary["message"]
    assert "broken.ipynb: not a readable notebook" in broken["message"]
    assert sound["verdict"] == "proved"


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    (tmp_path / "report.md").write_text("old")
    monkeypatch.setattr(os, "fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_atomically(tmp_path / "report.md", b"new")
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"report.md": "old"}


PAGE = (Path(__file__).parents[1] / "docs" / "limits.md").read_text(encoding="utf-8")
ROWS = re.findall(r"^\| (?!What )([^|]+) \| ([^|]+) \| [^|]+ \|$", PAGE, re.M)
# Each row of that page, by its first cell, and the constant under `bellcheck` that it states.
CONSTANTS = {
    "A file, or the sources of a notebook's cells": "documents.limits.FILE_BYTES",
    "A notebook with its outputs": "documents.limits.NOTEBOOK_BYTES",
    "A source archive": "documents.limits.ARCHIVE_BYTES",
    "An archive once unpacked": "documents.limits.UNPACKED_BYTES",
    "Entries of an archive": "documents.limits.ARCHIVE_ENTRIES",
    "A PDF": "documents.pdf.limits.FILE_BYTES",
    "Its pages": "documents.pdf.limits.PAGES",
    "Its glyphs": "documents.pdf.limits.GLYPHS",
    "Glyphs and rules on one page": "documents.pdf.limits.PAGE_GLYPHS",
    "One of its streams, decompressed": "documents.pdf.limits.STREAM_BYTES",
    "Those that draw its pages": "documents.pdf.limits.CONTENT_BYTES",
    "All its streams, with pictures": "documents.pdf.limits.INFLATED_BYTES",
    "A document with its inputs": "documents.limits.DOCUMENT_CHARACTERS",
    "Inputs within inputs": "documents.limits.INPUT_DEPTH",
    "Unreadable parts of a document": "documents.limits.UNREADABLE_PARTS",
    "Files searched for a chapter's root": "documents.limits.ROOT_CANDIDATES",
    "A formula, with its macros expanded": "latex.MAX_LENGTH",
    "Braces, brackets and scripts within one another": "latex.MAX_DEPTH",
    "Macros within macros": "documents.limits.MACRO_DEPTH",
    "Expansion of macros in one formula": "documents.limits.EXPANSION",
    "An inline formula outside LaTeX files": "documents.markup._LONGEST_INLINE",
    "Directives or tables within one another": "documents.markup.DEEPEST_BLOCK",
    "A numeral": "meaning.expression._LONGEST_NUMERAL",
    "A number used as an index": "meaning.indices._LARGEST_INTEGER",
    "Definitions within a definition": "meaning.scope._DEEPEST_DEFINITION",
    "Conditions from the prose in force at once": "glossary.glossary._KEPT",
    "Equations of a worked example in force at once": "glossary.glossary.MOST_EQUATIONS",
    "A worked example's table": "documents.tables._MOST_CELLS",
    "A worked example's model": "audit.worked.model._MOST_STATES",
    "Sweeps of that model": "audit.worked.solved._MOST_SWEEPS",
    "States or actions in the search": "refuter.scales.LARGEST_SIZE",
    "A free integer in the search": "refuter.scales.LARGEST_INTEGER",
    "Terms of one sum": "refuter.limits.LONGEST_SERIES",
    "Unknowns of a linear system in a closed form": "closed_form.LARGEST_INVERSE",
    "A table of transitions": "numerics.models.MAX_ENTRIES",
    "That table times the horizon, for a claim on the model": "on_model.outcomes.SMALL_MODEL",
    "Episodes that are enumerated": "numerics.episodes.MAX_EPISODES",
    "Policies compared with a linear class": "numerics.linear_q.MAX_POLICIES",
    "Inequalities in that comparison": "numerics.linear_q.MAX_INEQUALITIES",
    "A formula that is typeset": "reporting.typesetting._LONGEST",
    "States in a diagram": "reporting.diagrams.MOST_STATES",
    "Entries of a model in a test to paste": "reporting.html._MOST_PASTED_ENTRIES",
}


def test_the_stated_limits_are_those_of_the_code():
    assert sorted(what for what, _ in ROWS) == sorted(CONSTANTS)
    for what, limit in ROWS:
        number, _, unit = limit.partition(" ")
        stated = int(number.replace(",", "")) * {"MiB": 2**20, "GiB": 2**30}.get(unit, 1)
        module, _, constant = CONSTANTS[what].rpartition(".")
        assert getattr(import_module(f"bellcheck.{module}"), constant) == stated, what
