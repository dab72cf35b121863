"""Verify the library once, and write theorems.md, witnesses.json and lectures.md here."""

import sys
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from bellcheck.batch import verify
from bellcheck.documents import write_atomically
from bellcheck.findings import Finding
from bellcheck.library.records import dump_records
from bellcheck.reporting.layout import counterexample_text, lay_out

HERE = Path(__file__).parent
Row = Mapping[str, Any]
Library = Mapping[str, Finding]

INTRODUCTION = """\
# Errata of two lectures

Lecture A is a set of scribe notes on advantages, finite horizons and learning algorithms (lecture
4 of a course by Yu-Xiang Wang). Lecture B introduces Markov chains, the objective, Q and V. Neither
is in this repository. Lines are those of `lecture-a.txt` and `lecture-b.txt`, and formulas are
shown with their fonts and long subscripts simplified.

Which lines are listed, and the words false, malformed and ambiguous, are model-labelled. Each
counterexample is bellcheck's own: it refutes a near miss of the linked [theorem](theorems.md), and
a test replays it. A malformed formula has no value, so it has a counterexample only if a fault
remains once it is given one. States and actions are numbered from 0.

`python reports/generate.py` writes this page from `lectures.toml`."""


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def links(row: Row, library: Library) -> str:
    return ", ".join(
        f"[{name}](theorems.md#{name}) ({library[name].verdict})" for name in row["entries"]
    )


def erratum(row: Row, library: Library) -> Iterator[str]:
    yield f"### Lecture {row['lecture']}, line {row['line']}: {row['kind']}"
    yield f"```math\n{row['formula']}\n```"
    yield row["fault"]
    if "shows" in row:
        found = library[row["entries"][0]].near_misses[0].counterexample
        assert found is not None
        yield f"{row['shows']}, {counterexample_text(found)}.".replace("*", r"\*")
        for grid in lay_out(found.model).grids:
            yield table(grid.header, grid.rows)
            yield from [f"({grid.caption})"] if grid.caption else []
        yield from lay_out(found.model).legend
    yield f"Fix:\n\n```math\n{row['fix']}\n```"
    yield f"In the library: {links(row, library)}."


def lectures(library: Library) -> Iterator[str]:
    data = tomllib.loads((HERE / "lectures.toml").read_text(encoding="utf-8"))
    yield INTRODUCTION
    yield "## Errata"
    for row in data["errata"]:
        yield from erratum(row, library)
    yield "## Claims made in words"
    yield table(
        ["Lecture", "Lines", "Claim, paraphrased", "What it lacks", "In the library"],
        (
            [row["lecture"], row["lines"], row["claim"], row.get("lacks", ""), links(row, library)]
            for row in data["words"]
        ),
    )
    yield "## Formulas that hold"
    yield table(
        ["Lecture", "Lines", "Formula", "In the library"],
        (
            [row["lecture"], row["lines"], row["claim"], links(row, library)]
            for row in data["formulas"]
        ),
    )


def main() -> int:
    report = verify(jobs=-1)
    if not report.ok:
        print(f"{report}\nNothing was written.", file=sys.stderr)
        return report.exit_status
    library = {str(finding.name): finding for finding in report}
    for name, text in {
        "theorems.md": report.render("markdown"),
        "witnesses.json": dump_records(report),
        "lectures.md": "\n\n".join(lectures(library)) + "\n",
    }.items():
        write_atomically(str(HERE / name), text.encode())
    print(report.summary)
    return 0


if __name__ == "__main__":
    sys.exit(main())
