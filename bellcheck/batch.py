"""The Python API: `audit`, `fix`, `check` and `verify`, on one core, on several or a cluster."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING

from bellcheck.findings import Finding, Place, Verdict, internal_error
from bellcheck.parallel.tasks import Progress, spread
from bellcheck.reporting.patches import Repair
from bellcheck.reporting.recognition import is_report
from bellcheck.reporting.report import Report

if TYPE_CHECKING:
    from bellcheck.audit.symbols import Meaning
    from bellcheck.language.claims import Claim
    from bellcheck.repair import Repairer

__all__ = ["Repair", "Report", "audit", "check", "diff", "fix", "symbols", "verify"]


def audit(
    *paths: str | os.PathLike[str],
    jobs: int | None = 1,
    strict: bool = False,
    scheduler: str | None = None,
    progress: Progress | None = None,
    cache: bool = False,
) -> Report:
    """Check every formula of some documents, or of the documents in some folders.

    `jobs` is a number of processes, -1 for one on each core, or None for every core once the work
    proves long enough. With `scheduler`, the address of a Dask scheduler, its workers do the work.
    `progress` is told (done, total) as it goes. With `cache`, findings are kept on disk.
    """
    files, work = documents_in(paths), partial(_audit_file, os.getcwd(), cache)
    results = _over_files(work, files, jobs, scheduler, progress)
    return Report(tuple(once_each(files, results)), "audit", strict)


def diff(
    *paths: str | os.PathLike[str],
    jobs: int | None = 1,
    strict: bool = False,
    scheduler: str | None = None,
    progress: Progress | None = None,
    cache: bool = False,
) -> Repair:
    """Audit, and make a patch of the fixes that hold once the documents are read again."""
    return _repairer(paths, jobs, strict, scheduler, progress, cache).diff()


def fix(
    *paths: str | os.PathLike[str],
    jobs: int | None = 1,
    strict: bool = False,
    scheduler: str | None = None,
    progress: Progress | None = None,
    on_mended: Callable[[Finding], None] = lambda fault: None,
    cache: bool = False,
) -> Repair:
    """Audit, and write each sole smallest fix that holds once the documents are read again.

    `on_mended` is told of each fault as soon as its file is written. A file that cannot be
    written is an error in the report.
    """
    return _repairer(paths, jobs, strict, scheduler, progress, cache).fix(on_mended)


def _repairer(
    paths: Sequence[str | os.PathLike[str]],
    jobs: int | None,
    strict: bool,
    scheduler: str | None,
    progress: Progress | None,
    cached: bool,
) -> Repairer:
    from bellcheck.repair import Repairer

    files, work = documents_in(paths), partial(_audit_file, os.getcwd(), cached)
    results = _over_files(work, files, jobs, scheduler, progress)
    return Repairer(
        dict(zip(files, results, strict=True)),
        work,
        partial(spread, jobs=jobs, scheduler=scheduler, progress=None),
        lambda found: Report(tuple(once_each(files, found)), "audit", strict),
    )


def check(claim: str | Claim, given: str | Sequence[str] = ()) -> Report:
    """Check a Claim, or one in LaTeX under the definitions and hypotheses `given` in LaTeX."""
    if isinstance(claim, str):
        from bellcheck.audit import check_latex

        if not claim.strip():
            raise ValueError("the claim is empty")
        findings = check_latex(claim, [given] if isinstance(given, str) else given)
        return Report(tuple(findings), "check", strict=True)

    from bellcheck.check import check_claim
    from bellcheck.language.claims import Claim

    if not isinstance(claim, Claim):
        raise TypeError(f"expected LaTeX or a Claim, not {type(claim).__name__}")
    if given:
        raise ValueError("a Claim holds its own hypotheses: write Claim(statement, given=...)")
    return Report((check_claim(claim),), "check", strict=True)


def symbols(path: str | os.PathLike[str]) -> list[Meaning]:
    """What each symbol of a document was taken to mean, with the line that says so."""
    from bellcheck.audit.symbols import meanings
    from bellcheck.documents import read
    from bellcheck.glossary.comments import project_settings

    return meanings(read(os.fspath(path)), project_settings(os.fspath(path)))


def verify(
    *names: str,
    jobs: int | None = 1,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Report:
    """Check theorems by name, topic, FILE.py or FILE.py::NAME; with no names, the library."""
    from bellcheck.verifying import chosen, verify_named

    findings = spread(verify_named, chosen(names), jobs, scheduler, progress)
    return Report(tuple(findings), "verify", strict=True)


def documents_in(paths: Sequence[str | os.PathLike[str]]) -> list[str]:
    from bellcheck.documents import discover

    if not paths:
        raise ValueError("name a document, or a folder of them")
    files = discover([os.fspath(path) for path in paths], ignore=is_report)
    if not files:
        raise ValueError(f"no documents in {', '.join(map(str, paths))}")
    return files


def _over_files(
    work: Callable[[str], list[Finding]],
    files: list[str],
    jobs: int | None,
    scheduler: str | None,
    progress: Progress | None,
) -> list[list[Finding]]:
    from bellcheck.audit.chapters import root_or_self
    from bellcheck.parallel.passages import spreading

    with spreading(jobs):  # For the documents that stay in this process.
        return spread(work, files, jobs, scheduler, progress, root_or_self)


def _audit_file(folder: str, cached: bool, file: str) -> list[Finding]:
    from bellcheck.audit import audit_file
    from bellcheck.audit.strategy import looking_up
    from bellcheck.cache import lookup

    if os.getcwd() != folder:  # A worker may have started elsewhere.
        os.chdir(folder)
    try:
        with looking_up(lookup if cached else None):
            return audit_file(file)
    except Exception as error:
        return [replace(internal_error(error), place=Place(file, 1, 1, 1, 1))]


def once_each(files: Sequence[str], results: Sequence[Sequence[Finding]]) -> Iterator[Finding]:
    r"""Report each place from one document: by choice one that reaches it through \input.

    That one has the macros and definitions that a chapter read alone may lack.
    """
    resolve = cache(os.path.realpath)
    owners: dict[object, tuple[tuple[bool, ...], int]] = {}
    keyed: list[tuple[object, int, Finding]] = []
    for index, (file, findings) in enumerate(zip(files, results, strict=True)):
        for finding in findings:
            place = finding.place or Place(file, -index, 0, 0, 0)  # Unlike any other's.
            key = (resolve(place.file), place.cell, place.line, place.column, finding.step)
            included = resolve(place.file) != resolve(file)
            rank = (included, finding.verdict.wrong, finding.verdict is Verdict.SUSPECT)
            if key not in owners or rank > owners[key][0]:
                owners[key] = rank, index
            keyed.append((key, index, finding))
    return (finding for key, index, finding in keyed if owners[key][1] == index)
