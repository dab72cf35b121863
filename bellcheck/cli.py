"""The command line. Each command imports what it needs, so that --help is quick."""

import atexit
import gc
import os
import shlex
import sys
import warnings
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer
from typer import Argument, Option

from bellcheck.reporting.destination import Destination
from bellcheck.reporting.options import Format, View
from bellcheck.reporting.terminal import progress_bar, show, tell

if TYPE_CHECKING:
    from bellcheck.findings import Finding
    from bellcheck.reporting.patches import Repair
    from bellcheck.reporting.report import Report

_MOST_NAMED = 5

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="Exit status: 0 if nothing is wrong, 1 if something is refuted or malformed, "
    "2 for bad usage, a file that cannot be read or written, or an internal error.",
)

FormatOption = Annotated[
    Format | None, Option("--format", help="Default: by the suffix of --output, else text.")
]
Output = Annotated[
    Path | None, Option("--output", "-o", metavar="FILE", help="Write the report to a file.")
]
Everything = Annotated[bool, Option("--all", help="List every finding.")]
Explain = Annotated[bool, Option("--explain", help="Show how each symbol was read.")]
Proofs = Annotated[bool, Option("--proofs", help="Show the steps of each proof.")]
Jobs = Annotated[int, Option("--jobs", "-j", metavar="N", help="Processes; -1 for every core.")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on the workers of this Dask scheduler.")
]


def _show_version(asked: bool) -> None:
    if asked:
        from bellcheck.reporting.version import installed_version

        show(f"bellcheck {installed_version()}\n")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """A spell checker for the mathematics of reinforcement learning."""


@app.command()
def audit(
    paths: Annotated[list[str], Argument(metavar="PATH", help="Documents, or folders.")],
    format: FormatOption = None,
    output: Output = None,
    strict: Annotated[
        bool, Option("--strict", help="Fail on suspect and unchecked formulas too.")
    ] = False,
    diff: Annotated[bool, Option("--diff", help="Print the verified fixes as a patch.")] = False,
    fix: Annotated[bool, Option("--fix", help="Apply each sole smallest fix.")] = False,
    everything: Everything = False,
    explain: Explain = False,
    proofs: Proofs = False,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
) -> None:
    """Check every formula in documents."""
    from bellcheck import batch

    if diff and (fix or format):
        raise ValueError(
            f"--diff prints a patch, so it cannot go with --{'fix' if fix else 'format'}"
        )
    destination = Destination(output, format, View(everything, explain, proofs))
    paths = destination.others(paths)
    _tell_of_other_formats(paths)
    if output:
        destination.spare(batch.documents_in(paths))
    run = batch.diff if diff else partial(batch.fix, on_mended=_tell_fixed) if fix else batch.audit
    with progress_bar("auditing") as progress:
        done = run(*paths, jobs=jobs, strict=strict, scheduler=scheduler, progress=progress)
    if isinstance(done, batch.Report):
        _finish(done, destination)
    (_finish_diff if diff else _finish_fix)(done, destination)


@app.command()
def check(
    latex: Annotated[str, Argument(metavar="LATEX", help="After -- if it starts with a minus.")],
    given: Annotated[
        list[str] | None, Option(metavar="LATEX", help="A definition or hypothesis; may repeat.")
    ] = None,
    format: FormatOption = None,
    output: Output = None,
    explain: Explain = False,
    proofs: Proofs = False,
) -> None:
    """Check one claim, written in LaTeX."""
    from bellcheck import batch

    destination = Destination(output, format, View(True, explain, proofs))
    destination.spare()
    _finish(batch.check(latex, given or ()), destination)


@app.command()
def symbols(
    file: Annotated[str, Argument(metavar="FILE", help="A document.")],
    json: Annotated[bool, Option("--json", help="Print JSON, not a table.")] = False,
) -> None:
    """Show what each symbol of a document was taken to mean, and the line that says so."""
    from dataclasses import asdict

    from bellcheck import batch
    from bellcheck.reporting.json import to_data
    from bellcheck.reporting.symbols import as_json, as_text

    rows = [asdict(each) for each in batch.symbols(file)]
    show(as_json(to_data(rows)) if json else as_text(rows))


@app.command()
def verify(
    names: Annotated[
        list[str] | None, Argument(metavar="NAME", help="Theorems or topics; default: all.")
    ] = None,
    format: FormatOption = None,
    output: Output = None,
    everything: Annotated[bool, Option("--all", help="Show each theorem in full.")] = False,
    proofs: Proofs = False,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
) -> None:
    """Check the theorem library."""
    from bellcheck import batch

    destination = Destination(output, format, View(everything, proofs=proofs))
    destination.spare()
    with progress_bar("verifying") as progress:
        report = batch.verify(*names or (), jobs=jobs, scheduler=scheduler, progress=progress)
    _finish(report, destination)


@app.command()
def proof(name: Annotated[str, Argument(metavar="NAME", help="A theorem or a topic.")]) -> None:
    """Print a theorem's proof, and the rules that it rests on."""
    from bellcheck import batch

    report = batch.verify(name)
    Destination(None, view=View(everything=True, proofs=True)).deliver(report)
    proofs = [finding.proof for finding in report if finding.proof]
    if used := {rule for proof in proofs for step in proof.steps for rule in step.rules}:
        show(f"\nThe rules used:\n\n{_rules_text(used)}")
    if len(proofs) < len(report):
        tell("a theorem shown without steps has no kernel proof: its verdict says what it rests on")
    raise typer.Exit(report.exit_status)


@app.command()
def rules() -> None:
    """List the rules that every proof rests on."""
    show(_rules_text())


@app.command()
def render(
    file: Annotated[Path, Argument(metavar="FILE", help="A report saved with --format json.")],
    format: FormatOption = None,
    output: Output = None,
    everything: Everything = False,
    explain: Explain = False,
    proofs: Proofs = False,
) -> None:
    """Show a saved report in another format."""
    from bellcheck.reporting.json import load_report

    destination = Destination(output, format, View(everything, explain, proofs))
    destination.spare([file])
    _finish(load_report(file.read_bytes()), destination)


def _finish(report: "Report", destination: Destination) -> NoReturn:
    destination.deliver(report)
    raise typer.Exit(report.exit_status)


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
    raise typer.Exit(repair.report.exit_status)


def main() -> None:
    # The matrices are tiny: BLAS threads only cost time, to start and to wake.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Terms are many, small and free of cycles, so frequent collections only cost time.
    gc.set_threshold(1_000_000, 50, 100)
    atexit.register(gc.freeze)  # Nor need they be walked once more on the way out.
    # joblib replaces a worker that has grown large, which loses no work.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs")
    try:
        app(prog_name="bellcheck")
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
