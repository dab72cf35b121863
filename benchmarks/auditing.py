"""Auditing a document as a whole process, against `import sympy` and against a longer one."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from processes import BELLCHECK, Run, run
from tables import Figure

COPIES = 10
TURNS = 3
# Formats in which a text, written out again, is a longer document.
REPEATABLE = (".md", ".txt", ".rst")


def _ratio(what: str, ours: Run, theirs: Run, target: float) -> Figure:
    measured = f"{ours.seconds:.2f} s against {theirs.seconds:.2f} s"
    return Figure(what, measured, ours.seconds / theirs.seconds, target)


def _finished(command: tuple[str, ...], scratch: Path) -> Run:
    done = run(command, scratch)
    if done.status not in (0, 1) or not (done.output or "-c" in command):
        raise SystemExit(f"{' '.join(command)} ended with status {done.status}")
    return done


def whole_process(documents: Sequence[Path], scratch: Path) -> list[Figure]:
    commands = [(sys.executable, "-c", "import sympy"), (*BELLCHECK, "--help")]
    commands += [(*BELLCHECK, "audit", str(document)) for document in documents]
    # The first turn only caches bytecode.
    turns = [[_finished(command, scratch) for command in commands] for _ in range(TURNS + 1)][1:]
    by_command = list(zip(*turns, strict=True))
    sympy, asking = map(min, by_command[:2])
    found = [_ratio("`--help`: time against `import sympy`", asking, sympy, 1)]
    for document, runs in zip(documents, by_command[2:], strict=True):
        name, peak = f"Auditing `{document.name}`", max(each.megabytes for each in runs)
        found.append(_ratio(f"{name}: time against `import sympy`", min(runs), sympy, 10))
        found.append(Figure(f"{name}: peak memory", "", peak, 300, unit=" MB"))
    return found


def growth(document: Path, scratch: Path) -> list[Figure]:
    runs = []
    for copies in (1, 1, COPIES):  # The first run only caches bytecode.
        repeated = scratch / document.name
        repeated.write_bytes((document.read_bytes() + b"\n\n") * copies)
        script = Path(__file__).with_name("forgetful.py")
        runs.append(_finished((sys.executable, str(script), str(copies), str(repeated)), scratch))
    _, short, long = runs
    few, many = (len(json.loads(each.output)["findings"]) for each in (short, long))
    name = f"`{document.name}` {COPIES} times as long ({many:,} findings against {few:,})"
    memory = f"{long.megabytes:.0f} MB against {short.megabytes:.0f} MB"
    return [
        _ratio(f"{name}: time", long, short, 12),
        Figure("The same: peak memory", memory, long.megabytes / short.megabytes, 3),
    ]


def figures(documents: Sequence[Path], *, whole: bool, longer: bool) -> list[Figure]:
    with TemporaryDirectory() as folder:
        found = whole_process(documents, Path(folder)) if whole else []
        return found + (growth(documents[0], Path(folder)) if longer else [])
