"""The command line. Each command imports what it needs, so that --help is quick."""

import atexit
import gc
import os
import sys
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer
from typer import Argument, Option

from bellcheck.reporting.destination import Destination
from bellcheck.reporting.options import Format, View
from bellcheck.reporting.terminal import progress_bar, show, show_patch, tell

if TYPE_CHECKING:
    from bellcheck.reporting.report import Report

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="Exit status: 0 if nothing is wrong, 1 if something is refuted or malformed, "
    "2 for bad usage, an unreadable file or an internal error.",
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
    if output:
        destination.spare(batch.documents_in(paths))

    def run() -> "Report":
        with progress_bar("auditing") as progress:
            report = batch.audit(
                *paths, jobs=jobs, strict=strict, scheduler=scheduler, progress=progress
            )
        destination.spare(report.files)
        return report

    report = run()
    if diff:
        _print_patch(report, destination)
        raise typer.Exit(report.exit_status)
    _finish(run() if fix and _apply_fixes(report) else report, destination)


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
    _finish(batch.check(latex, given or ()), destination)


@app.command()
def symbols(
    file: Annotated[str, Argument(metavar="FILE", help="A document.")],
    json: Annotated[bool, Option("--json", help="Print JSON, not a table.")] = False,
) -> None:
    """Show what each symbol of a document was taken to mean, and the line that says so."""
    from dataclasses import asdict

    from bellcheck import batch
    from bellcheck.reporting.symbols import as_json, as_text

    show((as_json if json else as_text)([asdict(each) for each in batch.symbols(file)]))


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


def _print_patch(report: "Report", destination: Destination) -> None:
    from bellcheck.documents import unified_diff
    from bellcheck.reporting.patches import plan_repair
    from bellcheck.reporting.wording import label, location

    repair = plan_repair(report, only_sole=False)
    (destination.write if destination.file else show_patch)(unified_diff(repair.edits))
    for finding, reason in repair.left:
        tell(f"left {location(finding)}: {reason}")
    for finding in report:
        if label(finding) == "error":
            tell(f"error: {finding.message}")
    tell(f"the patch mends {len(repair.mended)}; found {report.summary}")


def _apply_fixes(report: "Report") -> bool:
    """Say what was mended and what was left. Return whether any file changed."""
    from bellcheck.documents import apply_edits, write_atomically
    from bellcheck.reporting.patches import plan_repair
    from bellcheck.reporting.wording import location

    repair = plan_repair(report, only_sole=True)
    for file, content in apply_edits(repair.edits).items():
        write_atomically(file, content)
    for finding in repair.mended:
        assert finding.fix is not None
        tell(f"fixed {location(finding)}: {finding.fix.description} ({finding.fix.verdict})")
    for finding, reason in repair.left:
        tell(f"left {location(finding)}: {reason}")
    tell(f"{len(repair.mended)} fixed, {len(repair.left)} left")
    return bool(repair.edits)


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
