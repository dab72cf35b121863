"""The pytest plugin: a test for each claim in a test module, and for each document named.

pytest loads this in every run, so it imports the rest of bellcheck only once there is work.
"""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from bellcheck.reporting.report import Report

_COLLECTED = pytest.StashKey[set[int]]()
_DOCUMENTS = pytest.StashKey[tuple[list[Path], list[Path]]]()


@dataclass(frozen=True)
class Latex:
    """A claim in LaTeX, with its definitions and hypotheses, to stand in a test module."""

    claim: str
    given: str | Sequence[str] = ()


class SuspectWarning(UserWarning):
    """A formula is probably wrong, but something in the text around it was not understood."""


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("bellcheck")
    group.addoption(
        "--bellcheck",
        action="append",
        default=[],
        metavar="PATH",
        help="Audit this document, or each one in this folder. May repeat.",
    )
    group.addoption(
        "--bellcheck-strict",
        action="store_true",
        help="Fail a document on a suspect or unchecked formula.",
    )
    group.addoption(
        "--bellcheck-report",
        metavar="FILE",
        help="Write a report of what was checked: .md, .html, .json, .sarif, or else text.",
    )
    parser.addini("bellcheck_documents", "Documents, or folders, to audit.", type="paths")
    parser.addini(
        "bellcheck_claims",
        "Patterns for the names under which claims are collected.",
        type="args",
        default=["[!_]*"],
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "bellcheck: a claim or a document that bellcheck checks")
    here = config.invocation_params.dir
    try:
        asked = _discover([here / path for path in config.getoption("bellcheck")])
        configured = _discover(config.getini("bellcheck_documents"))
        if file := config.getoption("bellcheck_report"):
            from bellcheck.pytest_plugin.report_writer import ReportWriter

            config.pluginmanager.register(ReportWriter(here / file, [*asked, *configured]))
    except ValueError as error:
        raise pytest.UsageError(f"bellcheck: {error}") from error
    if not config.getoption("file_or_dir"):
        asked = list(dict.fromkeys([*configured, *asked]))
    # Where pytest is given paths, a configured document runs only if it lies under one of them.
    config.stash[_DOCUMENTS] = asked, [path for path in configured if path not in asked]


def _discover(paths: Sequence[Path]) -> list[Path]:
    if not paths:
        return []
    from bellcheck.batch import documents_in

    return [Path(os.path.abspath(file)) for file in documents_in(paths)]


# The newer kind of wrapper needs pluggy 1.1, which pytest 7 may lack.
@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report(collector: pytest.Collector) -> Generator[None, Any, None]:
    outcome = yield
    if isinstance(collector, pytest.Session) and outcome.excinfo is None:
        always, _ = collector.config.stash[_DOCUMENTS]
        outcome.get_result().result += [Document.from_parent(collector, path=p) for p in always]


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> Document | None:
    _, when_reached = parent.config.stash[_DOCUMENTS]
    return Document.from_parent(parent, path=file_path) if file_path in when_reached else None


def pytest_pycollect_makeitem(
    collector: pytest.Module | pytest.Class, name: str, obj: object
) -> list[Check] | None:
    kinds = (Latex, *_loaded("library", "Theorem"), *_loaded("language.claims", "Claim"))
    # type(), since isinstance would wake lazy proxies that other projects keep in their modules.
    listed = type(obj) in (list, tuple)
    members: Any = obj if listed else [obj]
    if not (members and all(issubclass(type(member), kinds) for member in members)):
        return None
    if not any(fnmatchcase(name, each) for each in collector.config.getini("bellcheck_claims")):
        return None
    if _COLLECTED not in collector.stash:
        collector.stash[_COLLECTED] = set(map(id, _parts_of_theorems(collector)))
    items = []
    for position, claim in enumerate(members):
        if id(claim) not in collector.stash[_COLLECTED]:
            collector.stash[_COLLECTED].add(id(claim))
            title = f"{name}[{getattr(claim, 'name', position)}]" if listed else name
            run = partial(_check_claim, claim, title, collector.nodeid)
            items.append(Check.from_parent(collector, name=title, run=run))
    return items


def _loaded(module: str, name: str) -> list[type]:
    """A class of bellcheck's. If its module was never imported, nothing can be one."""
    found = getattr(sys.modules.get(f"bellcheck.{module}"), name, None)
    return [found] if found else []


def _parts_of_theorems(collector: pytest.Module | pytest.Class) -> Iterator[object]:
    """A theorem's own test covers its claim, and its near misses are meant to be false."""
    theorem = tuple(_loaded("library", "Theorem"))
    for value in vars(collector.obj).values():
        for member in value if type(value) in (list, tuple) else [value]:
            if issubclass(type(member), theorem):
                yield member.claim
                yield from member.near_misses


def _check_claim(claim: Any, name: str, module: str) -> Report:
    from bellcheck.batch import Report, check

    if isinstance(claim, tuple(_loaded("library", "Theorem"))):
        from bellcheck.library import verify_theorem

        return Report((verify_theorem(claim),), "verify", strict=True)  # type: ignore[arg-type]
    found = check(claim.claim, claim.given) if isinstance(claim, Latex) else check(claim)
    named = (replace(f, name=name, topic=module, place=None, focus=None) for f in found)
    return Report(tuple(named), "verify", strict=True)


def _warn_of_suspects(report: Report, document: Path) -> None:
    from bellcheck.reporting.text import diagnostic
    from bellcheck.reporting.wording import is_suspect

    # A project that turns warnings into errors has not asked for the strict mode.
    with warnings.catch_warnings(action="always", category=SuspectWarning):
        for finding in filter(is_suspect, report):
            # With no line, pytest does not quote the source a second time.
            warnings.warn_explicit(diagnostic(finding), SuspectWarning, str(document), 0)


class Document(pytest.File):
    def collect(self) -> Iterator[Check]:
        yield Check.from_parent(self, name="audit", run=self._audit)

    def _audit(self) -> Report:
        from bellcheck.batch import audit

        return audit(os.path.relpath(self.path), strict=self.config.getoption("bellcheck_strict"))


class Check(pytest.Item):
    def __init__(self, *, run: Callable[[], Report], **options: Any) -> None:
        super().__init__(**options)
        self.run = run
        self.findings: Report | None = None
        self.add_marker("bellcheck")

    def runtest(self) -> None:
        self.findings = self.run()
        if not self.findings.ok:
            pytest.fail(str(self.findings), pytrace=False)
        _warn_of_suspects(self.findings, self.path)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        # pytest's own frames, which it trims only for test functions, would bury the error.
        if isinstance(excinfo.value, ValueError):
            return excinfo.exconly()
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"{self.path.name}::{self.name}"
