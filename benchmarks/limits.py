"""Input past a limit: what `bellcheck audit` says of it, in how much CPU time and memory."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from processes import BELLCHECK, run
from tables import markdown_table

MOST_SECONDS, MOST_MEGABYTES = 10, 1000
SOUND = r"$$Q^\pi(s, a) = r(s, a) + \gamma \sum_{s'} P(s' \mid s, a) V^\pi(s')$$"
TOWER = "10^{10^{10}}"


@dataclass(frozen=True)
class Case:
    file: str
    content: bytes


def before_a_sound_formula(file: str, text: str) -> Case:
    return Case(file, f"{text}\n\nIn any MDP,\n\n{SOUND}\n".encode())


def nested_sums(depth: int, *, entangled: bool) -> str:
    """Sums over states. `entangled`: the summand is no product, so no sum can be done first."""
    states = [f"s_{{{n}}}" for n in range(1, depth + 1)]
    sums = " ".join(rf"\sum_{{{s}}}" for s in states)
    if entangled:
        total = " + ".join(rf"V^\pi({s})" for s in states)
        return rf"$${sums} \left| {total} \right| \ge V^\pi(s)$$"
    steps = (rf"P({after} \mid {s}, a)" for s, after in zip(["s", *states], states, strict=False))
    return rf"$${sums} {' '.join(steps)} = 1$$"


def over_time(depth: int) -> str:
    letters = "ijklmntbcfgz"[:depth]
    sums = " ".join(rf"\sum_{{{letter}=0}}^\infty" for letter in letters)
    return rf"$${sums} \gamma^{{{'+'.join(letters)}}} = \frac{{1}}{{(1-\gamma)^{{{depth}}}}}$$"


CASES = {
    "A recursive macro": before_a_sound_formula(
        "recursive.tex", "\\newcommand{\\again}{\\again + \\again}\n$$V(s) = \\again$$"
    ),
    "5,000 nested braces": before_a_sound_formula(
        "braces.md", f"$$V(s) = {'{' * 5000}1{'}' * 5000}$$"
    ),
    f"`{TOWER}` alone": before_a_sound_formula("tower.md", f"$${TOWER} = 1$$"),
    f"`{TOWER}` in an MDP's formula": before_a_sound_formula(
        "factor.md", rf"$$V^\pi(s) = {TOWER} \sum_a \pi(a \mid s) Q^\pi(s, a)$$"
    ),
    "Twelve nested sums of a product": before_a_sound_formula(
        "product.md", nested_sums(12, entangled=False)
    ),
    "Twelve nested sums that do not factor": before_a_sound_formula(
        "entangled.md", nested_sums(12, entangled=True)
    ),
    "Twelve nested infinite sums": before_a_sound_formula("series.md", over_time(12)),
    "A binary file": Case("binary.md", bytes(range(256)) * 64),
    "A broken notebook": Case("broken.ipynb", b'{"cells": [{"cell_type": "markdown", "source": ['),
}


def main() -> int:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Idle threads would count as CPU time.
    rows = []
    with TemporaryDirectory() as folder:
        scratch = Path(folder)
        (scratch / "sound.md").write_text(SOUND, encoding="utf-8")
        audit = (*BELLCHECK, "audit", "--format", "json")
        run((*audit, str(scratch / "sound.md")), scratch)  # Caches bytecode.
        for name, case in CASES.items():
            (scratch / case.file).write_bytes(case.content)
            done = run((*audit, str(scratch / case.file)), scratch)
            first = json.loads(done.output)["findings"][0] if done.output else None
            said = f"{first['verdict']}, {first['code']}" if first else "no report"
            met = first and done.seconds <= MOST_SECONDS and done.megabytes <= MOST_MEGABYTES
            cost = f"{done.seconds:.1f} s", f"{done.megabytes:.0f} MB"
            rows.append([name, said, *cost, "met" if met else "**missed**"])
    target = f"Within {MOST_SECONDS} s and {MOST_MEGABYTES:,} MB"
    print(markdown_table(["Input", "Finding", "CPU time", "Peak memory", target], rows))
    return int(any(row[-1] != "met" for row in rows))


if __name__ == "__main__":
    raise SystemExit(main())
