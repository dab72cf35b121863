"""--bellcheck-report. Findings ride on pytest's reports, which pytest-xdist's workers send home."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from pathlib import Path
from typing import Any

import pytest

from bellcheck.batch import once_each
from bellcheck.reporting.destination import Destination
from bellcheck.reporting.json import load_report
from bellcheck.reporting.options import format_for
from bellcheck.reporting.report import Report


class ReportWriter:
    def __init__(self, file: Path, documents: Sequence[Path]) -> None:
        self.destination = Destination(file)
        self.destination.spare(documents)
        self.positions: dict[pytest.Item, int] = {}
        self.results: dict[int, tuple[str, Report]] = {}
        self.outcome = ""

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self.positions = {item: position for position, item in enumerate(session.items)}

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, Any, None]:
        outcome = yield
        findings = getattr(item, "findings", None)
        if call.when == "call" and isinstance(findings, Report) and outcome.excinfo is None:
            carried = self.positions[item], str(item.path), findings.render("json")
            vars(outcome.get_result())["bellcheck"] = carried

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if carried := vars(report).get("bellcheck"):
            position, file, findings = carried
            self.results[position] = file, load_report(findings)

    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        config = session.config
        if hasattr(config, "workerinput") or config.getoption("collectonly"):
            return
        if exitstatus not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED) or not self.results:
            self.outcome = "no report, since the run checked nothing or did not finish"
            return
        files, parts = zip(*(self.results[key] for key in sorted(self.results)), strict=True)
        audited = any(part.command == "audit" for part in parts)
        strict = config.getoption("bellcheck_strict") or not audited
        report = Report(tuple(once_each(files, parts)), "audit" if audited else "verify", strict)
        try:
            self.destination.spare([*files, *report.files])
            self.destination.write(report.render(format_for(self.destination.file)))
        except (OSError, ValueError) as error:
            self.outcome = f"error: {error}"
            session.exitstatus = pytest.ExitCode.USAGE_ERROR
        else:
            self.outcome = f"wrote {self.destination.file}: {report.summary}"

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self.outcome:
            terminalreporter.write_line(f"bellcheck: {self.outcome}")
