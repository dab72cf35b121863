"""What cannot be read fails the run, and what can be read does not."""

import json
import os
from pathlib import Path

import pytest

from bellcheck import codes
from bellcheck.batch import audit
from bellcheck.documents import limits
from bellcheck.documents.discovery import passed_over
from bellcheck.reporting.options import Format, View

BACKUP = r"Q^\pi(s,a) = r(s,a) + \gamma \sum_{s'} P(s' \mid s,a) "
FALSE, TRUE = (rf"$${BACKUP}V^\pi({state})$$" for state in ("s", "s'"))
ROOT = "\\documentclass{article}%s\n\\begin{document}\n%s\n\\end{document}\n"


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(files, encoding="utf-8"):
        for name, text in files.items():
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_bytes(text.encode(encoding))

    return write


@pytest.mark.parametrize(
    "files",
    [
        {"main.tex": ROOT % ("", f"The café rule: {FALSE}")},
        {"main.tex": ROOT % ("", r"\input{one}"), "one.tex": f"% Café\n{FALSE}"},
        {
            "main.tex": ROOT % (r"\usepackage{own}", rf"$${BACKUP}\next$$"),
            "own.sty": "% Café\n\\def\\next{V^\\pi(s)}",
        },
        {"notes.md": f"# Café\n\nIt’s the “backup”: {FALSE}"},
    ],
    ids=["root", "chapter", "package", "markdown"],
)
def test_a_code_page_is_read(write, files):
    write(files, "cp1252")
    assert [finding.verdict for finding in audit(".")] == ["refuted"]


def test_a_language_that_is_not_read_is_noticed_in_a_code_page_too(write):
    claim = r"$$Q^\pi(s,a) = r(s,a) + \gamma V^\pi(s)$$"
    text = f"Пусть процесс всегда остаётся на месте. Тогда верно равенство\n{claim}"
    write({"a.tex": text}, "cp1251")
    write({"b.tex": text, "c.tex": claim})
    assert [finding.verdict for finding in audit(".")] == ["suspect", "suspect", "refuted"]


@pytest.mark.parametrize("format", Format)
def test_every_format_is_valid_unicode_whatever_the_bytes(write, format):
    # The name is in Latin-1 too.
    write({"\udce9.tex": rf"Café {FALSE[:-2]} \quad \text{{é}}$$ $$é = 2 × ö^²$$"}, "latin-1")
    report = audit(".")
    assert report.exit_status != 2
    output = report.render(format, View(everything=True, explain=True))
    if format in ("json", "sarif"):
        output = json.dumps(json.loads(output), ensure_ascii=False)
    assert ("\ufffd" if format in ("json", "sarif") else "0xE9") in output.encode().decode()


@pytest.mark.parametrize(
    ("preamble", "status"),
    [
        (r"\input{gone}", 2),
        (r"\include{gone}", 2),
        (r"\input{wide}", 2),
        (r"\InputIfFileExists{wide}{}{}", 2),
        (r"\usepackage{wide}", 2),
        (r"\InputIfFileExists{gone}{}{}", 0),
        (r"\usepackage{amsmath}", 0),
        (r"\input{glyphtounicode}", 0),
        ("\\input xy\n", 0),
        (r"\input{main.bbl}", 0),
    ],
)
def test_an_input_of_the_author_s_that_is_not_read_fails_the_run(write, preamble, status):
    write({"main.tex": ROOT % (preamble, TRUE)})
    write({"wide.tex": "%", "wide.sty": "%"}, "utf-16")
    report = audit("main.tex")
    assert (report.exit_status, report[-1].verdict) == (status, "proved")


@pytest.mark.parametrize("given", ["big.tex", "main.tex", "."])
def test_a_file_past_the_size_limit_fails_the_run(write, given):
    write({"big.tex": FALSE.ljust(limits.FILE_BYTES + 1), "main.tex": ROOT % ("", r"\input{big}")})
    told = {(finding.code, "8 MiB" in finding.message) for finding in audit(given)}
    assert told == {(codes.UNREADABLE_FILE, True)}


def test_a_folder_that_cannot_be_listed_and_a_broken_link_fail_the_run(write, monkeypatch):
    def scandir(path, list_folder=os.scandir):  # No mode stops root.
        if Path(path).name == "closed":
            raise PermissionError(13, "Permission denied", path)
        return list_folder(path)

    write({"closed/a.md": FALSE, "open.md": TRUE})
    Path("link.md").symlink_to("gone.md")
    monkeypatch.setattr(os, "scandir", scandir)
    assert [(f.place.file, f.code) for f in audit(".")] == [
        ("closed", codes.UNREADABLE_FILE),
        ("link.md", codes.UNREADABLE_FILE),
        ("open.md", codes.PROVED),
    ]


@pytest.mark.parametrize(
    ("name", "text", "format"),
    [
        ("a.typ", "$ V(s) = sum_a Q(s, a) $", "Typst"),
        ("a.org", r"\[ V = Q \]", "Org"),
        ("a.adoc", "[stem]\n++++\nV = Q\n++++", "AsciiDoc"),
        ("a.wiki", "<math>V = Q</math>", "MediaWiki"),
    ],
)
@pytest.mark.parametrize("by_name", [True, False])
def test_another_markup_is_refused_by_name(write, name, text, format, by_name):
    write({name: text, "b.md": TRUE})
    report = audit(name if by_name else ".")
    assert report.exit_status == 2
    assert f"{name}: {format} is not supported" in report[0].message


def test_other_files_of_a_folder_are_named_and_fail_nothing(write):
    write({"a.md": TRUE, "a.pdf": "%PDF-", "a.org": "$x$", "b.pdf": "%PDF-", "todo.org": "* Read"})
    assert audit(".").ok
    assert passed_over(["."]) == ["b.pdf", "todo.org"]


@pytest.mark.parametrize(
    ("settings", "status"),
    [
        ("[project]\nname = {{ name }}", 1),
        ('[project]\ndependencies = ["bellcheck"\n# [tool.bellcheck]', 1),
        ("[tool]\nx = \n[tool.poetry.dependencies]\nbellcheck = 1", 1),
        ('[project]\nname = "é"', 1),
        ("tool = 3", 1),
        ("name = {{ name }}\n[tool.bellcheck]", 2),
        ('name = {{ name }}\r\n[ tool . "bellcheck" ]', 2),
        ("[tool]\nx = \nbellcheck.assume = []", 2),
        ("tool.bellcheck.assume = [", 2),
        ("tool.bellcheck = 3", 2),
    ],
)
def test_a_broken_pyproject_matters_only_if_it_has_our_settings(write, settings, status):
    write({"a.md": FALSE, "pyproject.toml": settings}, "latin-1")
    report = audit("a.md")
    assert report.exit_status == status
    assert report[0].code == (codes.UNREADABLE_FILE if status == 2 else codes.FALSE_RELATION)
