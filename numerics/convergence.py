"""Convergence, tested by simulation against the exact answer.

A simulation cannot test a limit, so it tests this claim: *a run ends within `tolerance` of the
answer with probability at least 9/10*. Runs are independent, so the number that do is binomial,
whatever the errors' law. The test passes when 3/4 of them do, and both chances of being misled are
exact binomial tails. A failure refutes nothing: the run may only have been too short.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from .rationals import ModelError, count
from .simulation import Learned

CLAIMED, REQUIRED, POOR = Fraction(9, 10), Fraction(3, 4), Fraction(1, 2)


@dataclass(frozen=True)
class Convergence:
    """`curve` is the median over runs of the largest error in the table, against time.

    `luck` bounds the chance of failing if each run ends within `tolerance` with probability at
    least 9/10; `false_pass` that of passing if the probability is at most 1/2.
    """

    passed: bool
    curve: tuple[tuple[float, float], ...]
    tolerance: float
    runs: int
    within: int
    luck: float
    false_pass: float

    def __str__(self) -> str:
        return (
            f"{self.within} of {self.runs} runs ended within {self.tolerance:g} of the exact "
            f"answer; if 9 in 10 do, the test fails by luck with chance at most {self.luck:.1e}"
        )


def check_convergence(learned: Learned, answer: Any, tolerance: float) -> Convergence:
    """Entries of `answer` at −∞, the actions that a state lacks, are left out."""
    truth = np.asarray(answer, dtype=float)
    if learned.history.shape[2:] != truth.shape:
        raise ModelError(f"the answer has shape {truth.shape}, not {learned.history.shape[2:]}")
    if not 0 < tolerance < math.inf:
        raise ModelError(f"the tolerance must be positive and finite, not {tolerance}")
    compared = truth != -np.inf
    errors = np.abs(learned.history[:, :, compared] - truth[compared]).max(axis=-1)
    errors[np.isnan(errors)] = np.inf
    runs, within = errors.shape[1], int((errors[-1] <= tolerance).sum())
    needed = math.ceil(REQUIRED * runs)
    return Convergence(
        passed=within >= needed,
        curve=tuple(
            zip(map(float, learned.times), np.median(errors, axis=1).tolist(), strict=True)
        ),
        tolerance=tolerance,
        runs=runs,
        within=within,
        luck=_rounded_up(_fewer_than(needed, runs, CLAIMED)),
        false_pass=_rounded_up(1 - _fewer_than(needed, runs, POOR)),
    )


def _fewer_than(successes: int, trials: int, chance: Fraction) -> Fraction:
    win, whole = chance.as_integer_ratio()
    ways, total = (whole - win) ** trials, 0
    for k in range(successes):
        total += ways
        ways = ways * (trials - k) * win // ((k + 1) * (whole - win))
    return Fraction(total, whole**trials)


def _rounded_up(chance: Fraction) -> float:
    return math.nextafter(float(chance), 1)


def hoeffding_tolerance(span: float, samples: int, entries: int = 1) -> float:
    """A tolerance at which the claim tested is a theorem, for plain averages.

    Each of `entries` entries must average `samples` independent, unbiased samples that lie in an
    interval of length `span`.
    """
    logarithm = math.log(2 * count(entries, "the number of entries") / (1 - CLAIMED))
    return span * math.sqrt(logarithm / (2 * count(samples, "the number of samples")))
