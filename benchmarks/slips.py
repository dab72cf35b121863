"""Plant single slips in formulas that pass, and count how many are caught and how many mended."""

import argparse
import os
import random
import sys
from collections import Counter
from pathlib import Path

from joblib import Parallel, delayed
from planting import KINDS, Slip, slips
from scoring import Outcome, originals
from tables import markdown_table

from bellcheck.documents import DocumentError, discover

CORPUS = Path(__file__).with_name("corpus")
TARGET = 0.9
MISSES = (Outcome.SUSPECTED, Outcome.UNCHECKED, Outcome.DEFINITION, Outcome.PASSED)


def trial(path: str, number: int, slip: Slip) -> tuple[Outcome, str]:
    """What became of one slip, and an account of it."""
    original = originals(path)[number]
    outcome, found = original.score(slip.latex)
    lines = [f"{original.line}: {slip.kind}: {outcome}", " ".join(slip.latex.split())]
    for each in [f for f in found if not f.verdict.passed] or found:
        told = "; ".join((*each.notes, *each.reading)) if each.verdict.passed else each.message
        lines.append(f"{each.verdict}: {told}" + (f"; fix: {each.fix.formula}" if each.fix else ""))
    return outcome, "\n    ".join(lines)


def shares(counts: Counter[Outcome]) -> tuple[int, int]:
    """How many slips break their formula, and how many of those were caught."""
    caught = counts[Outcome.CAUGHT] + counts[Outcome.MENDED]
    return caught + sum(counts[miss] for miss in MISSES), caught


def row(name: str, counts: Counter[Outcome]) -> list[object]:
    breaking, caught = shares(counts)
    good = (
        f"{n} ({n / breaking:.0%})" if breaking else 0 for n in (caught, counts[Outcome.MENDED])
    )
    return [name, counts.total(), breaking, *good, *(counts[miss] for miss in MISSES)]


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", default=[os.path.relpath(CORPUS)], metavar="PATH")
    parser.add_argument("--count", type=int, help="plant a sample of this size, not every slip")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument(
        "-v", action="count", default=0, help="list the misses; twice, all that was not mended"
    )
    options = parser.parse_args(arguments)
    try:
        passing = {path: originals(path) for path in discover(options.paths)}
    except DocumentError as problem:
        parser.error(str(problem))
    planted = [
        (path, number, slip)
        for path, formulas in passing.items()
        for number, original in formulas.items()
        for slip in slips(original.formula.latex, options.seed)
    ]
    if options.count is not None and 0 <= options.count < len(planted):
        chosen = random.Random(options.seed).sample(range(len(planted)), options.count)
        planted = [planted[at] for at in sorted(chosen)]

    listed = set(Outcome) - {Outcome.MENDED} if options.v > 1 else {*MISSES, Outcome.FALSE_ALARM}
    counts: dict[str, Counter[Outcome]] = {kind: Counter() for kind in KINDS}
    results = Parallel(options.jobs, return_as="generator")(delayed(trial)(*p) for p in planted)
    for (_, _, slip), (outcome, account) in zip(planted, results, strict=True):
        counts[slip.kind][outcome] += 1
        if options.v and outcome in listed:
            print(account, file=sys.stderr, flush=True)

    total = sum(counts.values(), Counter())
    breaking, caught = shares(total)
    if not breaking:
        parser.error("no slip that was planted changes the meaning of a formula")
    header = ["Slip", "Planted", "Change the meaning", "Caught", "Mended"]
    rows = [row(kind, each) for kind, each in counts.items() if each]
    print(markdown_table([*header, *map(str.capitalize, MISSES)], [*rows, row("**All**", total)]))
    met = caught >= TARGET * breaking
    print(
        f"\nSeed {options.seed}, {sum(map(len, passing.values()))} formulas of {len(passing)} "
        f"documents. Caught: {caught / breaking:.1%} (target {TARGET:.0%}: "
        f"{'met' if met else 'MISSED'}). Of the {total.total() - breaking} slips that leave the "
        f"formula true, {total[Outcome.FALSE_ALARM]} were flagged. Were all of those misses, "
        f"the share caught would be {caught / total.total():.1%}."
    )
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
