"""The command line. Each command imports what it needs, so that --help is quick."""

import atexit
import gc
import os
import shlex
import signal
import sys
import warnings
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import click
from click import argument, option

from bellcheck.parallel.processes import collect_seldom
from bellcheck.reporting.destination import Destination
from bellcheck.reporting.options import Format, View
from bellcheck.reporting.terminal import progress_bar, show, tell

if TYPE_CHECKING:
    from bellcheck.findings import Finding
    from bellcheck.reporting.patches import Repair
    from bellcheck.reporting.report import Report

_MOST_NAMED = 5

FORMAT = option(
    "--format",
    type=click.Choice(Format, case_sensitive=False),
    help="Default: by the suffix of --output, else text.",
)
OUTPUT = option("--output", "-o", type=Path, metavar="FILE", help="Write the report to a file.")
EVERYTHING = option("--all", "everything", is_flag=True, help="List every finding.")
EXPLAIN = option("--explain", is_flag=True, help="Show how each symbol was read.")
PROOFS = option("--proofs", is_flag=True, help="Show the steps of each proof.")
JOBS = option(
    "--jobs", "-j", type=int, metavar="N", help="Processes. Default: every core, where that pays."
)
SCHEDULER = option(
    "--scheduler", metavar="ADDRESS", help="Run on the workers of this Dask scheduler."
)


def _show_version(context: click.Context, _: click.Parameter, asked: bool) -> None:
    if asked:
        from bellcheck.reporting.version import installed_version

        show(f"bellcheck {installed_version()}\n")
        context.exit()


@click.group(
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="Exit status: 0 if nothing is wrong, 1 if something is refuted or malformed, "
    "2 for bad usage, a file that cannot be read or written, or an internal error.",
)
@option(
    "--version",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_show_version,
    help="Show the version.",
)
def app() -> None:
    """A spell checker for the mathematics of reinforcement learning."""


@app.command()
@argument("paths", metavar="PATH...", nargs=-1, required=True)
@FORMAT
@OUTPUT
@option("--strict", is_flag=True, help="Fail on suspect and unchecked formulas too.")
@option("--diff", is_flag=True, help="Print the verified fixes as a patch.")
@option("--fix", is_flag=True, help="Apply each sole smallest fix.")
@EVERYTHING
@EXPLAIN
@PROOFS
@JOBS
@SCHEDULER
@option(
    "--no-cache",
    is_flag=True,
    envvar="BELLCHECK_NO_CACHE",
    help="Neither read nor write the cache.",
)
@option("--stdin-filename", metavar="FILE", help="Read standard input as if it were this file.")
def audit(
    paths: Sequence[str],
    format: Format | None,
    output: Path | None,
    strict: bool,
    diff: bool,
    fix: bool,
    everything: bool,
    explain: bool,
    proofs: bool,
    jobs: int | None,
    scheduler: str | None,
    no_cache: bool,
    stdin_filename: str | None,
) -> None:
    """Check every formula in documents.

    A PATH is a document, a folder of them, or - for standard input.
    """
    from bellcheck import batch, standard_input
    from bellcheck.documents.files import substituted

    if diff and (fix or format):
        raise ValueError(
            f"--diff prints a patch, so it cannot go with --{'fix' if fix else 'format'}"
        )
    destination = Destination(output, format, View(everything, explain, proofs))
    piped = standard_input.contents(paths, stdin_filename, fix=fix, remote=bool(scheduler))
    paths = list(piped) or destination.others(list(paths))
    _tell_of_other_formats(paths)
    if output:
        destination.spare(batch.documents_in(paths))
    run = batch.diff if diff else partial(batch.fix, on_mended=_tell_fixed) if fix else batch.audit
    with substituted(piped), progress_bar("auditing") as progress:
        done = run(
            *paths,
            jobs=jobs,
            strict=strict,
            scheduler=scheduler,
            progress=progress,
            cache=not no_cache,
        )
    if isinstance(done, batch.Report):
        _finish(done, destination)
    (_finish_diff if diff else _finish_fix)(done, destination)


@app.command()
@argument("latex")
@option("--given", multiple=True, metavar="LATEX", help="A definition or hypothesis; may repeat.")
@FORMAT
@OUTPUT
@EXPLAIN
@PROOFS
def check(
    latex: str,
    given: Sequence[str],
    format: Format | None,
    output: Path | None,
    explain: bool,
    proofs: bool,
) -> None:
    """Check one claim, written in LaTeX.

    Put -- before one that starts with a minus.
    """
    from bellcheck import batch

    destination = Destination(output, format, View(True, explain, proofs))
    destination.spare()
    _finish(batch.check(latex, given), destination)


@app.command(short_help="Show what each symbol of a document was taken to mean.")
@argument("file")
@option("--json", is_flag=True, help="Print JSON, not a table.")
def symbols(file: str, json: bool) -> None:
    """Show what each symbol of a document was taken to mean, and the line that says so."""
    from dataclasses import asdict

    from bellcheck import batch
    from bellcheck.reporting.json import to_data
    from bellcheck.reporting.symbols import as_json, as_text

    rows = [asdict(each) for each in batch.symbols(file)]
    show(as_json(to_data(rows)) if json else as_text(rows))


@app.command()
@argument("names", metavar="[NAME]...", nargs=-1)
@FORMAT
@OUTPUT
@option("--all", "everything", is_flag=True, help="Show each theorem in full.")
@PROOFS
@JOBS
@SCHEDULER
def verify(
    names: Sequence[str],
    format: Format | None,
    output: Path | None,
    everything: bool,
    proofs: bool,
    jobs: int | None,
    scheduler: str | None,
) -> None:
    """Check the theorem library, or run a Python file of your own theorems.

    A NAME is a theorem, a topic, FILE.py or FILE.py::NAME. With none, the library is checked.
    """
    from bellcheck import batch

    destination = Destination(output, format, View(everything, proofs=proofs))
    destination.spare()
    with progress_bar("verifying") as progress:
        report = batch.verify(*names, jobs=jobs, scheduler=scheduler, progress=progress)
    _finish(report, destination)


@app.command()
@argument("name")
def proof(name: str) -> None:
    """Print a theorem's proof, with the reason for each step.

    NAME is a theorem, a topic, FILE.py or FILE.py::NAME.
    """
    from bellcheck import batch

    report = batch.verify(name)
    Destination(None, view=View(everything=True, proofs=True)).deliver(report)
    proofs = [finding.proof for finding in report if finding.proof]
    if used := {rule for proof in proofs for step in proof.steps for rule in step.rules}:
        show(f"\nThe rules used:\n\n{_rules_text(used)}")
    if len(proofs) < len(report):
        tell("a theorem shown without steps has no kernel proof: its verdict says what it rests on")
    sys.exit(report.exit_status)


@app.command()
def rules() -> None:
    """List the rules that every proof rests on."""
    show(_rules_text())


@app.command()
@argument("file", type=Path)
@FORMAT
@OUTPUT
@EVERYTHING
@EXPLAIN
@PROOFS
def render(
    file: Path,
    format: Format | None,
    output: Path | None,
    everything: bool,
    explain: bool,
    proofs: bool,
) -> None:
    """Show a saved report in another format.

    FILE was saved with --format json.
    """
    from bellcheck.reporting.json import load_report

    destination = Destination(output, format, View(everything, explain, proofs))
    destination.spare([file])
    _finish(load_report(file.read_bytes()), destination)


@app.command()
@option("--stdio", is_flag=True, hidden=True, expose_value=False)  # Some editors always pass it.
def server() -> None:
    """Serve an editor, by the Language Server Protocol."""
    from bellcheck.server import serve

    sys.exit(serve())


def _finish(report: "Report", destination: Destination) -> NoReturn:
    destination.deliver(report)
    sys.exit(report.exit_status)


def _rules_text(only: set[str] | None = None) -> str:
    from bellcheck.prover import RULES

    chosen = [name for name in RULES if only is None or name in only]
    return "".join(f"{name}\n    {' '.join(RULES[name].split())}\n" for name in chosen)


def _tell_of_other_formats(paths: list[str]) -> None:
    from bellcheck.documents.discovery import passed_over
    from bellcheck.reporting.recognition import is_report

    if files := [file for file in passed_over(paths) if not is_report(file)]:
        more = f" and {len(files) - _MOST_NAMED:,} more" * (len(files) > _MOST_NAMED)
        tell(f"not read, for their formats: {', '.join(files[:_MOST_NAMED])}{more}")


def _tell_fixed(fault: "Finding") -> None:
    from bellcheck.reporting.wording import location

    assert fault.fix is not None
    tell(f"fixed {location(fault)}: {fault.fix.description} ({fault.fix.verdict})")


def _tell_left(repair: "Repair") -> None:
    from bellcheck.reporting.wording import location

    for fault, reason in repair.left:
        tell(f"left {location(fault)}: {reason}")


def _finish_fix(repair: "Repair", destination: Destination) -> NoReturn:
    _tell_left(repair)
    tell(f"{len(repair.mended)} fixed, {len(repair.left)} left")
    if repair.report.exit_status == 2:
        tell(f"files changed: {', '.join(repair.changed) or 'none'}")
    _finish(repair.report, destination)


def _finish_diff(repair: "Repair", destination: Destination) -> NoReturn:
    from bellcheck.reporting.wording import label

    destination.deliver_patch(repair.patch)
    _tell_left(repair)
    for finding in repair.report:
        if label(finding) == "error":
            tell(f"error: {finding.message}")
    if (folder := os.path.relpath(repair.folder)) != os.curdir:
        command = f"git -C {shlex.quote(folder)} apply"
        tell(f"no patch can reach outside the folder where it is applied: give it to `{command}`")
    tell(f"the patch mends {len(repair.mended)}; found {repair.report.summary}")
    sys.exit(repair.report.exit_status)


def main() -> None:
    # The matrices are tiny: BLAS threads only cost time, to start and to wake.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    collect_seldom()
    atexit.register(gc.freeze)  # Nothing need be walked once more on the way out.
    # joblib replaces a worker that has grown large, which loses no work.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs")
    try:
        sys.exit(app(prog_name="bellcheck", standalone_mode=False) or 0)
    except click.UsageError as error:
        error.show()
        sys.exit(2)
    except click.Abort:
        sys.exit(128 + signal.SIGINT)
    except Exception as error:
        if os.environ.get("BELLCHECK_TRACEBACK"):
            raise
        from bellcheck.documents.model import DocumentError

        if isinstance(error, ValueError | OSError | DocumentError):
            tell(f"error: {error}")
        else:
            tell(f"internal error: {type(error).__name__}: {error}")
            tell("set BELLCHECK_TRACEBACK=1 to see where")
        sys.exit(2)
