"""Auditing a document as a whole process, against `import sympy` and against a longer one."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from processes import BELLCHECK, Run, run
from tables import Figure

COPIES = 10
TURNS = 3
# Formats in which a text, written out again, is a longer document.
REPEATABLE = (".md", ".txt", ".rst")
_SYMPY = (sys.executable, "-c", "import sympy")
_WARM_UP = Path(__file__).with_name("corpus")


def ratio(what: str, ours: float, theirs: float, target: float, remark: str = "") -> Figure:
    return Figure(what, f"{ours:.2f} s against {theirs:.2f} s{remark}", ours / theirs, target)


def _finished(command: tuple[str, ...], scratch: Path, *, cached: bool = False) -> Run:
    done = run(command, scratch, cached=cached)
    if done.status not in (0, 1) or not (done.output or "-c" in command):
        raise SystemExit(f"{' '.join(command)} ended with status {done.status}")
    return done


def import_sympy(scratch: Path) -> float:
    """The first turn only caches bytecode."""
    return min([_finished(_SYMPY, scratch).seconds for _ in range(TURNS + 1)][1:])


def whole_process(documents: Sequence[Path], scratch: Path) -> list[Figure]:
    audits = [(*BELLCHECK, "audit", str(document)) for document in documents]
    commands = [(_SYMPY, False), ((*BELLCHECK, "--help"), False)]
    commands += [(audit, cached) for audit in audits for cached in (False, True)]
    # The first turn only caches bytecode, and the findings.
    turns = [
        [_finished(command, scratch, cached=cached) for command, cached in commands]
        for _ in range(TURNS + 1)
    ][1:]
    sympy, asking, *rest = (min(runs) for runs in zip(*turns, strict=True))
    found = [ratio("`--help`: time against `import sympy`", asking.seconds, sympy.seconds, 1)]
    for document, cold, again in zip(documents, rest[::2], rest[1::2], strict=True):
        if again.output != cold.output:
            raise SystemExit(f"the cache changed the report of {document}")
        name = f"Auditing `{document.name}` with no cache: time against `import sympy`"
        found += [
            ratio(name, cold.seconds, sympy.seconds, 4),
            Figure("The same: peak memory", "", cold.megabytes, 300, unit=" MB"),
            ratio("The same again, unchanged: time", again.seconds, sympy.seconds, 1.5),
        ]
    return found


def corpus(folder: Path, scratch: Path, options: Sequence[str] = ()) -> list[Figure]:
    """Each document once, in a process of its own. Each one's figures go to standard error."""
    from bellcheck.batch import documents_in

    before, runs = import_sympy(scratch), {}
    _finished((*BELLCHECK, "audit", str(_WARM_UP)), scratch)  # Caches bytecode.
    for file in documents_in([folder]):
        # Status 2 is a result here: an excerpt of a project lacks some of its inputs.
        done = runs[file] = run((*BELLCHECK, "audit", file, *options), scratch)
        if not done.output:
            raise SystemExit(f"the audit of {file} ended with status {done.status}")
        print(f"{done.seconds:7.2f} s {done.megabytes:5.0f} MB  {file}", file=sys.stderr)
    sympy = (before + import_sympy(scratch)) / 2
    slowest = max(runs, key=lambda file: runs[file].seconds)
    name = f"The {len(runs)} documents of `{folder.name}` with no cache: median time"
    return [
        ratio(name, median(each.seconds for each in runs.values()), sympy, 5),
        ratio(f"The slowest, `{Path(slowest).name}`", runs[slowest].seconds, sympy, 40),
        Figure("The most memory", "", max(r.megabytes for r in runs.values()), 500, unit=" MB"),
    ]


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
        ratio(f"{name}: time", long.seconds, short.seconds, 12),
        Figure("The same: peak memory", memory, long.megabytes / short.megabytes, 3),
    ]


def figures(
    documents: Sequence[Path], folder: Path, parts: Sequence[str], options: Sequence[str] = ()
) -> list[Figure]:
    with TemporaryDirectory() as name:
        found = whole_process(documents, Path(name)) if "audit" in parts else []
        found += corpus(folder, Path(name), options) if "corpus" in parts else []
        return found + (growth(documents[0], Path(name)) if "length" in parts else [])
