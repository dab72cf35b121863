"""Give seeded mutants of the library's claims to the prover and to the refuter, separately.

A mutant that is both proved and refuted shows that one of them is unsound, and fails the run.
"""

import argparse
import sys
import time
from collections import Counter

from bellcheck.language import Claim, to_latex
from bellcheck.library.mutants import mutants, outcome
from bellcheck.theorems import select


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    stated = [theorem.claim for theorem in select()]
    claims = [each for each in stated if isinstance(each, Claim) and not (each.exists or each.only)]
    counts: Counter[tuple[bool, str]] = Counter()
    for number, mutant in enumerate(mutants(claims, options.count, seed=options.seed)):
        counts[found := outcome(mutant)] += 1
        if found == (True, "refuted"):
            print(f"mutant {number} is proved and refuted: {to_latex(mutant.whole)}", flush=True)

    print(f"{counts.total():,} mutants of {len(claims)} claims, {time.process_time():.0f} s of CPU")
    print(f"{'':<10}{'proved':>8}{'not proved':>12}")
    for searched in ("refuted", "survived", "untested"):
        print(f"{searched:<10}{counts[True, searched]:>8,}{counts[False, searched]:>12,}")
    return int(counts[True, "refuted"] > 0)


if __name__ == "__main__":
    sys.exit(main())
