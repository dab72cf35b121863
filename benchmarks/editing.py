"""The server's CPU time from an edit to its final diagnostics, against `import sympy`."""

import random
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import long_notes
import psutil
from auditing import import_sympy, ratio
from editor import Editor
from processes import BELLCHECK, environment
from tables import Figure

FORMULAS = 200
EDITED = 10
KINDS = ("a slip is made", "it is left unfinished", "it is written anew, and true")


def edits(text: str) -> Iterator[tuple[str, str]]:
    """Each text has one formula changed from the last, to one that the server has never seen.

    One formula of each sort is chosen. Every other edit also moves all later lines.
    """
    displays, chooser = list(islice(long_notes.displays(), FORMULAS)), random.Random(0)
    for sort in range(EDITED):
        _, formula, slipped = chooser.choice(displays[sort::EDITED])
        old = f"$${formula}.$$"
        sign = " = " if " = " in formula else r" \le "
        # The same relation, but another claim, so that no memo holds its verdict.
        doubled = sign.join(f"2 ({side})" for side in formula.split(sign, 1))
        for kind, new in zip(
            KINDS, (slipped, formula[: 2 * len(formula) // 3], doubled), strict=True
        ):
            new = f"$$\n{new}.\n$$" if sort % 2 else f"$${new}.$$"
            text, old = text.replace(old, new), new
            yield kind, text


def figures() -> list[Figure]:
    with TemporaryDirectory() as folder:
        sympy = import_sympy(Path(folder))
        uri, text = Path(folder, "notes.md").as_uri(), long_notes.notes(FORMULAS)
        times: dict[str, list[float]] = {kind: [] for kind in KINDS}
        with Editor(BELLCHECK, env=environment(Path(folder))) as editor:
            server = psutil.Process(editor.process.pid)
            editor.write(uri, text)
            if editor.diagnostics(uri):
                raise SystemExit("the notes should have no fault before they are edited")
            for kind, edited in edits(text):
                before = sum(server.cpu_times())
                editor.write(uri, edited)
                found = editor.diagnostics(uri)
                times[kind].append(sum(server.cpu_times()) - before)
                if kind != KINDS[1] and bool(found) != (kind == KINDS[0]):
                    raise SystemExit(f"after an edit in which {kind}, the server showed {found}")
        sympy = min(sympy, import_sympy(Path(folder)))
    every = [each for kind in KINDS for each in times[kind]]
    name = f"The server, from an edit among {FORMULAS} displays to its diagnostics: median"
    by_kind = "; ".join(f"{median(times[kind]):.2f} s where {kind}" for kind in KINDS)
    return [ratio(name, median(every), sympy, 1, f" ({by_kind}; at worst {max(every):.2f} s)")]
