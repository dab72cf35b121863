"""Test the check of written proofs, on the library's own steps.

Each mutant of a step goes to the check with the step's reasons, and to the refuter. One that is
accepted and refuted fails the run, as does a reason without which its step is still accepted.
"""

import argparse
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import cycle, islice

from bellcheck.language import Claim, to_latex
from bellcheck.library import Theorem
from bellcheck.library.mutants import mutants
from bellcheck.library.steps import WrittenProof
from bellcheck.refuter import Counterexample, refute
from bellcheck.theorems import select


def outcomes(theorems: Sequence[Theorem], count: int, seed: int) -> Iterator[str]:
    steps = [(theorem, step) for theorem in theorems for step in theorem.proof.steps]
    for number, (theorem, step) in enumerate(islice(cycle(steps), count)):
        written = WrittenProof(theorem.claim, theorem.proof)
        for mutant in mutants([Claim(step.relation)], 1, seed=seed * count + number):
            if written.gap(mutant.statement, step.reasons):
                yield "refused"
            elif isinstance(refute(Claim(mutant.statement, theorem.claim.given)), Counterexample):
                print(f"{theorem.name} accepts {to_latex(mutant.statement)}", flush=True)
                yield "accepted, and refuted"
            else:
                yield "accepted, with no counterexample"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1500)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    theorems = [each for each in select() if each.proof]
    spare = [
        (each.name, number)
        for each in theorems
        for number, _ in WrittenProof(each.claim, each.proof).spare_reasons(effort=1)
    ]
    steps = [step for each in theorems for step in each.proof.steps]
    print(f"{len(theorems)} proofs, {len(steps)} steps; steps with a spare reason: {spare}")
    counts = Counter(outcomes(theorems, options.count, options.seed))
    print(*(f"{count:>6,} {outcome}" for outcome, count in counts.most_common()), sep="\n")
    print(f"{time.process_time():.0f} s of CPU")
    return int(bool(spare or counts["accepted, and refuted"]))


if __name__ == "__main__":
    sys.exit(main())
