"""One long document on every core against one, in elapsed time. It needs an idle machine."""

from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import long_notes
from auditing import ratio
from processes import BELLCHECK, run
from tables import Figure

FORMULAS = 1000


def figures() -> list[Figure]:
    text = long_notes.notes(FORMULAS)
    for _, formula, slipped in islice(long_notes.displays(), 12, FORMULAS, 31):
        text = text.replace(formula, slipped)
    with TemporaryDirectory() as folder:
        file, runs, elapsed = Path(folder, "notes.md"), [], []
        for content, jobs in ((long_notes.notes(1), "1"), (text, "1"), (text, "-1")):
            file.write_text(content)  # The first run only caches bytecode.
            started = perf_counter()
            command = (*BELLCHECK, "audit", str(file), "--format", "json", "--jobs", jobs)
            runs.append(run(command, Path(folder)))
            elapsed.append(perf_counter() - started)
    _, one, every = runs
    if one.status != 1 or one.output != every.output:
        raise SystemExit("the reports differ, or miss the slips")
    name = f"{FORMULAS:,} displays on every core: elapsed time against one core"
    remark = f" (CPU time {every.seconds:.1f} s against {one.seconds:.1f} s)"
    return [ratio(name, elapsed[2], elapsed[1], 1, remark)]
