"""LaTeX projects, from their files to their verdicts."""

import os
from collections import Counter

import pytest

from bellcheck.audit import audit_file, auditor
from bellcheck.batch import audit
from bellcheck.findings import Verdict

ROOT = "\\documentclass{article}\n%s\n\\begin{document}\n%s\n\\end{document}\n"
BACKUP = r"\[Q^\pi(s,a) = r(s,a) + \gamma \sum_{s'} P(s' \mid s,a) %s\]"
SOUND, WRONG = BACKUP % r"V^\pi(s')", BACKUP % r"V^\pi(s)"
LEAST = r"\[V^*(s) = \min_a Q^*(s,a)\]"
MINIMISING = "% bellcheck: convention optimum = min"


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bellcheck.toml").touch()

    def write(files, age=0):
        """A file that has only just changed is never taken for unchanged, so tests may age them."""
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text, encoding="utf-8")
            for path in (tmp_path / name, (tmp_path / name).parent) * bool(age):
                os.utime(path, (age, age))

    return write


def verdicts(*paths):
    return [finding.verdict.value for finding in audit(*paths)]


@pytest.mark.parametrize(
    ("preamble", "body", "expected"),
    [
        (r"\newif\ifa\atrue\ifa\def\n{s}\else\def\n{s'}\fi", BACKUP % r"V^\pi(\n)", ["refuted"]),
        (r"\def\n{s'}", r"{\def\n{s}}" + BACKUP % r"V^\pi(\n)", ["proved"]),
        (r"\ifpdf\def\n{s}\else\def\n{s'}\fi", BACKUP % r"V^\pi(\n)", ["unchecked"]),
        ("", rf"\iftrue {SOUND} \else {WRONG} \fi", ["proved"]),
        (r"\usepackage{physics}", BACKUP % r"\qty{V^\pi\qty(s')}", ["proved"]),
        (
            r"\usepackage{physics}",
            r"\[\norm{V^\pi}_\infty \le 0\] \[\abs{\gamma} \le 0\]",
            ["refuted", "refuted"],
        ),
        (r"\newglossaryentry{v}{name=$V^\pi$,description=x}", BACKUP % r"\gls{v}(s)", ["refuted"]),
        ("", BACKUP % r"\mathsfit{V}^\pi(s')", ["proved"]),
    ],
)
def test_a_formula_is_judged_as_tex_typesets_it(write, preamble, body, expected):
    write({"main.tex": ROOT % (preamble, body)})
    assert verdicts("main.tex") == expected


def test_a_chapter_alone_has_the_findings_that_it_has_through_its_root(write):
    write(
        {
            "main.tex": ROOT % (MINIMISING, rf"\input{{ch/a}} {WRONG} \input{{ch/b}} {WRONG}"),
            "ch/a.tex": r"Define $G(s,a) := Q^\pi(s,a) - r(s,a)$.",
            "ch/b.tex": LEAST
            + r" \[G(s,a) = \gamma \sum_{s'} P(s' \mid s,a) V^\pi(s')\] \input{ch/c} \input{gone}"
            + "\n% bellcheck: nonsense\n",
            "ch/c.tex": WRONG,
        }
    )
    alone = list(audit("ch/b.tex"))
    assert alone == [f for f in audit("main.tex") if f.place.file in ("ch/b.tex", "ch/c.tex")]
    assert Counter(f.verdict.value for f in alone) == {"proved": 2, "refuted": 1, "unchecked": 2}


def test_a_chapter_keeps_the_name_that_it_was_given(write):
    write({"main.tex": ROOT % ("", r"\input{a}"), "a.tex": WRONG})
    (found,) = audit_file("./a.tex")
    assert {found.place.file, *(edit.place.file for edit in found.fix.edits)} == {"./a.tex"}


def test_a_chapter_that_is_commented_out_gets_the_preamble_s_comments(write):
    preamble = f"{MINIMISING}\n% bellcheck: nonsense"
    write(
        {"main.tex": ROOT % (preamble, "\\input{a}\n%\\input{b}"), "a.tex": SOUND, "b.tex": LEAST}
    )
    assert verdicts("b.tex") == ["proved"]


def test_a_change_between_two_audits_is_seen(write):
    body = r"\input{a} \input{b}"
    write({"main.tex": ROOT % ("", body), "a.tex": LEAST, "b.tex": LEAST, "c.tex": LEAST}, age=1)
    assert verdicts("a.tex") == ["refuted"]
    write({"main.tex": ROOT % (MINIMISING, body)}, age=1)
    assert verdicts("b.tex") == ["proved"]


def test_chapters_share_one_audit_of_their_root_up_to_the_last_of_them(write, monkeypatch):
    names = [f"{n}.tex" for n in range(8)]
    body = "".join(f"\\input{{{name}}}\n\nNext.\n\n" for name in names)
    write({"main.tex": ROOT % ("", body), **dict.fromkeys(names, SOUND)}, age=1)
    judged = []
    judge = auditor.judge_formula
    monkeypatch.setattr(auditor, "judge_formula", lambda *all: judged.append(1) or judge(*all))
    assert verdicts(*names[:4]) == ["proved"] * 4
    assert len(judged) == 4


def test_a_folder_of_fragments_takes_linear_work(write, monkeypatch):
    calls = Counter()

    def counted(name, real):
        def call(*arguments, **options):
            result = real(*arguments, **options)
            calls["all"] += len(result) if name == "listdir" else 1
            return result

        return call

    work = []
    for size in (10, 100):
        fragments = {f"{size}/{n}.tex": r"\[\g = 1\]" for n in range(size)}
        write(
            {**fragments, f"{size}/macros.tex": r"\def\g{1}", f"{size}/bellcheck.toml": ""}, age=1
        )
        calls.clear()
        with monkeypatch.context() as patch:
            for name in ("stat", "lstat", "listdir", "scandir"):
                patch.setattr(os, name, counted(name, getattr(os, name)))
            found = audit(str(size))
        assert [finding.formula for finding in found] == ["1 = 1"] * size
        assert Verdict.UNCHECKED not in {finding.verdict for finding in found}
        work.append(calls["all"])
    assert work[1] < 12 * work[0]
