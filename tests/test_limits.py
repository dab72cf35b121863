"""Input past a limit is refused by name, and the rest is still reported."""

import json
import os
import re
import subprocess
import sys
from importlib import import_module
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
STATED = re.findall(r"^\| [^|]+ \| ([\d,]+)( Mi)?[^|]* \| [^|]+ \| `([\w.]+)` \|$", PAGE, re.M)


def test_the_stated_limits_are_those_of_the_code():
    assert len(STATED) == PAGE.count("\n| ") - 1
    for number, mebi, name in STATED:
        module, _, constant = name.rpartition(".")
        stated = int(number.replace(",", "")) * (2**20 if mebi else 1)
        assert getattr(import_module(f"bellcheck.{module}"), constant) == stated, name
