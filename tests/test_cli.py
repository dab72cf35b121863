import io
import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from bellcheck.cli import main

COMMAND = [sys.executable, "-m", "bellcheck"]
TRUE = r"Q^\pi(s,a) = r(s,a) + \gamma \sum_{s'} P(s' \mid s,a) V^\pi(s')"
FALSE = TRUE.replace(r"V^\pi(s')", r"V^\pi(s)")
UNKNOWN = r"\oint \omega = \aleph"
posix = pytest.mark.skipif(os.name != "posix", reason="needs pipes, signals and terminals of POSIX")


@pytest.fixture(autouse=True)
def documents(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("BELLCHECK_TRACEBACK", raising=False)
    for name, formula in [("true", TRUE), ("false", FALSE), ("unknown", UNKNOWN)]:
        Path(f"{name}.md").write_bytes(f"Caf\u00e9\r\n\r\n$$\r\n{formula}\r\n$$\r\n".encode())


@pytest.fixture
def cli(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["bellcheck", *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        return SimpleNamespace(status=stop.value.code, out=out, err=err)

    return run


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["audit", "true.md"], 0),
        (["audit", "unknown.md"], 0),
        (["audit", "--strict", "unknown.md"], 1),
        (["audit", "."], 1),
        (["check", TRUE], 0),
        (["check", FALSE], 1),
        (["check", UNKNOWN], 1),
        (["check", r"f(s) = V^\pi(s)", "--given", r"f(s) := \sum_a \pi(a|s) Q^\pi(s,a)"], 0),
    ],
)
def test_exit_status(cli, arguments, status):
    result = cli(*arguments)
    assert (result.status, result.err) == (status, "")
    assert "unchecked" in result.out.splitlines()[-1]


def test_an_unreadable_file_is_status_2_and_the_rest_is_reported(cli):
    result = cli("audit", "missing.md", "false.md", "--format", "json")
    assert result.status == 2
    findings = json.loads(result.out)["findings"]
    assert {f["file"]: f["code"] for f in findings} == {"missing.md": "BC501", "false.md": "BC101"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["audit"], "Missing argument"),
        (["audit", "true.md", "--format", "pdf"], "pdf"),
        (["audit", "true.md", "--diff", "--fix"], "cannot go with --fix"),
        (["audit", "true.md", "-o", "./true.md"], "which is an input"),
        (["audit", ".", "-o", "true.md"], "which is an input"),
        (["audit", "-o", "true.md", "false.md"], "not one of bellcheck's reports"),
        (["audit", "--diff", "-o", "true.md", "false.md"], "not one of bellcheck's reports"),
        (["check", TRUE, "-o", "true.md"], "not one of bellcheck's reports"),
        (["audit", "true.md", "-o", "nowhere/a.html"], "there is no folder nowhere"),
        (["audit", "true.md", "-o", "."], "it is a folder"),
        (["audit", "-", "true.md"], "cannot go with other paths"),
        (["audit", "-", "--fix", "--stdin-filename", "true.md"], "cannot write to standard input"),
        (["audit", "true.md", "--stdin-filename", "a.tex"], "the path must be -"),
        (["verify", "no-such-theorem"], "no-such-theorem"),
        (["render", "true.md"], "cannot open the report"),
    ],
)
def test_bad_usage_is_named_and_loses_nothing(cli, arguments, message):
    before = Path("true.md").read_bytes()
    result = cli(*arguments)
    assert (result.status, result.out) == (2, "")
    assert message in result.err
    assert Path("true.md").read_bytes() == before


def test_a_report_does_not_overwrite_a_file_that_was_only_input(cli):
    Path("part.tex").write_text("Only words.\n")
    Path("book.tex").write_text("\\begin{document}\n\\input{part}\n\\end{document}\n")
    assert cli("audit", "book.tex", "-o", "part.tex").status == 2
    assert Path("part.tex").read_text() == "Only words.\n"


@pytest.mark.parametrize(
    "options",
    [["-o", "out.md"], ["-o", "out.txt"], ["-o", "out.html"], ["--diff", "-o", "out.txt"]],
)
def test_a_report_replaces_the_last_one_and_is_not_audited(cli, options):
    first = cli("audit", ".", *options)
    written = Path(options[-1]).read_bytes()
    assert first.status == 1
    assert cli("audit", ".", *options) == first
    assert cli("audit", *sorted(os.listdir()), *options) == first
    assert Path(options[-1]).read_bytes() == written


def test_an_empty_file_takes_a_report_unless_it_is_an_input(cli):
    Path("new.md").touch()
    assert "which is an input" in cli("audit", ".", "-o", "new.md").err
    assert cli("audit", "true.md", "-o", "new.md").status == 0


def test_a_folder_s_files_in_other_formats_are_named(cli):
    Path("slides.pdf").write_bytes(b"%PDF-1.7")
    assert cli("audit", ".").err == "not read, for their formats: slides.pdf\n"


def test_a_saved_report_renders_as_the_run_did(cli):
    saved = cli("audit", "false.md", "--output", "report.json")
    assert (saved.status, saved.out) == (1, "")
    assert "wrote report.json: 1 refuted" in saved.err
    assert cli("render", "report.json") == cli("audit", "false.md")


def test_an_interrupted_write_keeps_the_old_report(cli, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    cli("audit", "false.md", "-o", "report.html")
    old, before = Path("report.html").read_text(), sorted(os.listdir())
    monkeypatch.setattr(os, "replace", interrupt)
    assert cli("audit", "true.md", "-o", "report.html").status == 130
    assert (Path("report.html").read_text(), sorted(os.listdir())) == (old, before)


def test_diff_prints_a_patch_that_git_applies(cli):
    result = cli("audit", "false.md", "--diff")
    assert result.status == 1
    assert FALSE in Path("false.md").read_text()
    subprocess.run(["git", "apply", "--whitespace=nowarn"], input=result.out.encode(), check=True)
    assert Path("false.md").read_bytes() == Path("true.md").read_bytes()


def test_a_patch_for_a_file_above_says_where_it_applies(cli, monkeypatch):
    Path("below").mkdir()
    monkeypatch.chdir("below")
    assert "`git -C .. apply`" in cli("audit", "../false.md", "--diff", "-o", "saved").err
    subprocess.run(["git", "-C", "..", "apply", "--whitespace=nowarn", "below/saved"], check=True)
    assert Path("../false.md").read_bytes() == Path("../true.md").read_bytes()


@posix
def test_after_a_failed_write_fix_says_which_files_it_changed():
    import resource

    large = Path("false.md").read_bytes() + b"\n" * 20_000
    Path("large.md").write_bytes(large)
    run = subprocess.run(
        [*COMMAND, "audit", "false.md", "large.md", "--fix"],
        capture_output=True,
        text=True,
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192)),
    )
    assert run.returncode == 2
    assert "left large.md:4: cannot be written: file too large\n" in run.stderr
    assert "files changed: false.md\n" in run.stderr
    assert Path("false.md").read_bytes() == Path("true.md").read_bytes()
    assert (Path("large.md").read_bytes(), len(os.listdir())) == (large, 4)


def test_fix_mends_the_file_and_reports_on_the_mended_one(cli):
    result = cli("audit", "false.md", "--fix")
    assert result.status == 0
    assert "fixed false.md:4: " in result.err
    assert "1 fixed, 0 left" in result.err
    assert Path("false.md").read_bytes() == Path("true.md").read_bytes()


def test_a_proof_is_printed_with_the_rules_that_it_uses(cli):
    from bellcheck.theorems import select

    steps, _, used = cli("proof", select([])[0].name).out.partition("The rules used:\n\n")
    assert " 1. " in steps
    assert used
    assert set(used.splitlines()) < set(cli("rules").out.splitlines())


def test_an_unexpected_exception_is_status_2_with_a_short_message(cli, monkeypatch):
    monkeypatch.setattr("bellcheck.batch.check", lambda *_: 1 / 0)
    result = cli("check", TRUE)
    assert result.status == 2
    assert result.err.startswith("internal error: ZeroDivisionError: division by zero\n")


@pytest.fixture
def piped(cli, monkeypatch):
    def run(text, *arguments):
        monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=io.BytesIO(text.encode())))
        return cli("audit", "-", *arguments)

    return run


def test_standard_input_is_a_document(piped):
    result = piped(f"Words.\n$${FALSE}$$\n", "--format", "json")
    (finding,) = json.loads(result.out)["findings"]
    assert (result.status, finding["file"], finding["line"]) == (1, "<stdin>", 2)
    assert finding["fix_details"]["edits"]
    assert piped(f"% a note\n\\documentclass{{article}}\n% $${FALSE}$$\n$${TRUE}$$").status == 0


def test_standard_input_can_stand_for_a_file_and_have_its_macros(piped):
    Path("book.tex").write_text("\\def\\g{\\gamma}\\begin{document}\\input{part}\\end{document}")
    Path("part.tex").write_text(f"$${TRUE}$$\n")
    text = "$$" + FALSE.replace("\\gamma", "\\g") + "$$\n"
    result = piped(text, "--stdin-filename", "part.tex", "--diff")
    assert (result.status, f"\n-{text}" in result.out) == (1, True)
    assert Path("part.tex").read_text() == f"$${TRUE}$$\n"


def test_version(cli):
    assert re.fullmatch(r"bellcheck \d+\.\d+\S*\n", cli("--version").out)


def test_help_imports_nothing_heavy():
    run = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], "--help"], capture_output=True, text=True
    )
    assert "audit" in run.stdout
    assert not re.search(r"\| +(numpy|sympy|flint|rich|jinja2|joblib)$", run.stderr, re.MULTILINE)


@posix
def test_a_closed_pipe_is_no_error():
    reader, writer = os.pipe()
    os.close(reader)
    run = subprocess.run([*COMMAND, "audit", "true.md"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (run.returncode, run.stderr) == (0, b"")


@posix
def test_a_terminal_gets_a_progress_bar_and_ctrl_c_ends_cleanly():
    # Short sleeps: the bar's thread may take the signal, which would not wake one long sleep.
    endless = (
        "import os, time, bellcheck.audit, bellcheck.cli\n"
        "def work(file):\n"
        "    os.write(1, b'working\\n')\n"
        "    for _ in range(2000): time.sleep(0.01)\n"
        "bellcheck.audit.audit_file = work\n"
        "bellcheck.cli.main()"
    )
    screen, terminal = os.openpty()
    with subprocess.Popen(
        [sys.executable, "-c", endless, "audit", ".", "-o", "report.html"],
        stdout=subprocess.PIPE,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        os.close(terminal)
        try:
            assert process.stdout.readline() == b"working\n"
            seen = b""
            while b"0/3" not in seen:
                seen += os.read(screen, 4096)
            process.send_signal(signal.SIGINT)
            assert process.wait(timeout=15) == 130
        finally:
            process.kill()
    seen += os.read(screen, 65536)
    os.close(screen)
    assert b"Traceback" not in seen
    assert b"\x1b[?25h" in seen  # The cursor is back.
    assert not Path("report.html").exists()
