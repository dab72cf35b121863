"""The plugin as a user meets it: in a repository of their own, in a process of its own."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

TRUE = r"V^\pi(s) = \sum_a \pi(a \mid s) Q^\pi(s, a)"
FALSE = r"V^\pi(s) = \sum_a Q^\pi(s, a)"
CLAIMS = f"""
from bellcheck.language import GAMMA, Claim
from bellcheck.library import Theorem
from bellcheck.pytest_plugin import Latex

_too_strong = Claim(GAMMA**2 < GAMMA)
reversed_sign = Claim(GAMMA**2 >= GAMMA)
shrinks = Theorem(
    name="shrinks",
    topic="discounts",
    about="Discounting twice is no less.",
    claim=Claim(GAMMA**2 <= GAMMA),
    near_misses=(reversed_sign,),
)
again = shrinks
bounds = [Claim(GAMMA < 1), Claim(2 * GAMMA < 1)]
average = Latex({TRUE!r})
unknown = Latex(r"\\oint \\omega = \\aleph")
words = ["not", "claims"]
"""
SUSPECTING = """
from bellcheck import audit
from bellcheck.findings import Finding, Place, Verdict
from bellcheck.refuter import Counterexample, Instance

audit.audit_file = lambda file: [
    Finding(
        Verdict.SUSPECT,
        "x = y",
        "fails as read",
        "BC151",
        Place(file, 1, 1, 1, 1),
        counterexample=Counterexample(Instance({"state": 1}), "2", "3"),
        comment="<!-- bellcheck: claim -->",
    )
]
"""


@pytest.fixture(autouse=True)
def repository(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("notes").mkdir()
    Path("notes/good.md").write_text(f"$${TRUE}$$\n\n$$\\oint \\omega = \\aleph$$\n")
    Path("notes/bad.md").write_text(f"$${FALSE}$$\n")
    Path("test_claims.py").write_text(CLAIMS)
    Path("pytest.ini").write_text("[pytest]\nbellcheck_documents = notes\n")


def run_pytest(*arguments):
    command = [sys.executable, "-m", "pytest", "-q", "-rA", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def outcomes(run):
    lines = [line.split() for line in run.stdout.splitlines()]
    return {words[1]: words[0] for words in lines if words[:1] in (["PASSED"], ["FAILED"])}


def test_each_claim_and_document_is_a_test_and_xdist_writes_the_same_report():
    run = run_pytest("--bellcheck-report=alone.json")
    assert outcomes(run) == {
        "test_claims.py::shrinks": "PASSED",
        "test_claims.py::bounds[0]": "PASSED",
        "test_claims.py::bounds[1]": "FAILED",
        "test_claims.py::average": "PASSED",
        "test_claims.py::unknown": "FAILED",
        "notes/bad.md::audit": "FAILED",
        "notes/good.md::audit": "PASSED",
    }
    assert "--> notes/bad.md:1:" in run.stdout
    assert "γ = 1/2: left 1, right 1" in run.stdout
    findings = json.loads(Path("alone.json").read_text())["findings"]
    assert [finding.get("name") for finding in findings] == [
        *("shrinks", "bounds[0]", "bounds[1]", "average", "unknown"),
        *(None, None, None),
    ]
    assert outcomes(run_pytest("-n2", "--bellcheck-report=spread.json")) == outcomes(run)
    assert Path("spread.json").read_text() == Path("alone.json").read_text()


def test_paths_on_the_command_line_narrow_the_documents():
    run = run_pytest("notes/good.md", "--bellcheck-strict")
    assert outcomes(run) == {"notes/good.md::audit": "FAILED"}


def test_a_document_named_by_option_and_claims_chosen_by_pattern():
    run = run_pytest(
        "test_claims.py",
        "--bellcheck=notes/good.md",
        "-o",
        "bellcheck_claims=av*",
        "-m",
        "bellcheck",
    )
    assert outcomes(run) == {"test_claims.py::average": "PASSED", "notes/good.md::audit": "PASSED"}


def test_a_suspect_is_a_warning_and_fails_only_the_strict_mode():
    Path("conftest.py").write_text(SUSPECTING)
    lenient = run_pytest("notes/good.md", "-W", "error")
    assert "1 passed, 1 warning" in lenient.stdout
    strict = run_pytest("notes/good.md", "--bellcheck-strict")
    assert outcomes(strict) == {"notes/good.md::audit": "FAILED"}
    for run in (lenient, strict):
        assert "suspect: fails as read [BC151]" in run.stdout
        assert "left 2, right 3" in run.stdout
        assert "<!-- bellcheck: claim -->" in run.stdout


def test_a_missing_document_fails_by_name():
    run = run_pytest("--bellcheck=gone.md", "notes/good.md")
    assert outcomes(run)["gone.md::audit"] == "FAILED"


def test_the_report_does_not_overwrite_a_document():
    run = run_pytest("--bellcheck-report=notes/bad.md")
    assert run.returncode == pytest.ExitCode.USAGE_ERROR
    assert "which is an input" in run.stderr


def test_a_run_that_does_not_use_it_imports_nothing_more():
    Path("pytest.ini").write_text("[pytest]\n")
    Path("test_claims.py").write_text(
        "import sys\n"
        "def test_light():\n"
        "    loaded = [m for m in sys.modules if m.startswith(('bellcheck', 'sympy', 'flint'))]\n"
        "    assert sorted(loaded) == ['bellcheck', 'bellcheck.pytest_plugin']\n"
    )
    assert outcomes(run_pytest()) == {"test_claims.py::test_light": "PASSED"}
