"""Give the prover distinct false claims, straight and with no refuter before it.

A claim is false if the naive evaluator shows it to fail on an instance. One that is proved fails
the run. With --plant the kernel is given a fault first, and the run fails if none is proved.
"""

import argparse
import gc
import sys
import time
from collections import Counter
from collections.abc import Iterable
from itertools import islice

from fuzzing.claims import FalseClaim, false_claims
from fuzzing.faults import FAULTS, planted
from tables import markdown_table

from bellcheck.language import to_latex
from bellcheck.prover import prove

_PROGRESS = 5_000


def attack(claims: Iterable[FalseClaim], effort: float = 1) -> int:
    tried: Counter[str] = Counter()
    proved: Counter[str] = Counter()
    for each in claims:
        tried[each.law] += 1
        if prove(each.claim, effort=effort) is not None:
            proved[each.law] += 1
            print(f"claim {each.number} is proved: {to_latex(each.claim.whole)}")
            print(f"and fails on {each.counterexample}", flush=True)
        if tried.total() % _PROGRESS == 0:
            print(f"{tried.total():,} tried, up to claim {each.number}", file=sys.stderr)
    rows = [(law, f"{count:,}", proved[law]) for law, count in tried.most_common()]
    rows.append(("All", f"{tried.total():,}", proved.total()))
    print(markdown_table(("Law", "False claims", "Proved"), rows))
    return int(bool(proved))


def hunt(names: Iterable[str], seed: int, count: int, effort: float) -> int:
    rows = []
    for name in names:
        with planted(FAULTS[name]):
            claims = enumerate(islice(false_claims(seed), count), 1)
            proved = ((n, each) for n, each in claims if prove(each.claim, effort=effort))
            place, found = next(proved, (0, None))
        # A claim that the sound kernel proves too is no sign of this fault.
        outcome = f"{place:,} ({found.law})" if found and not prove(found.claim) else "**missed**"
        rows.append((name, FAULTS[name].effect, outcome))
    print(markdown_table(("Rule", "Planted fault", "False claims until one is proved"), rows))
    return int(any(row[-1] == "**missed**" for row in rows))


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=100_000, help="how many false claims")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--start", type=int, default=0, help="the number of the first claim drawn")
    parser.add_argument("--effort", type=float, default=1, help="scales the work of each search")
    parser.add_argument("--plant", nargs="*", choices=FAULTS, help="these faults in turn, or all")
    options = parser.parse_args(arguments)
    if options.count < 1 or not options.effort > 0:
        parser.error("--count and --effort must be positive")

    if options.plant is not None:
        status = hunt(options.plant or FAULTS, options.seed, options.count, options.effort)
    else:
        claims = false_claims(options.seed, start=options.start)
        status = attack(islice(claims, options.count), options.effort)
    print(f"\n{time.process_time():.0f} s of CPU")
    return status


if __name__ == "__main__":
    # The prover's memos hold millions of objects, which the collector would keep walking.
    gc.set_threshold(200_000, 50, 1_000)
    sys.exit(main())
