"""How much work a search may do. Work is counted, never timed."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

LARGEST_FLOAT_TENSOR = 2_000_000
LARGEST_EXACT_TENSOR = 300_000
LARGEST_NUMBER_BITS = 200_000
LONGEST_SERIES = 20_000
# A recursion pauses at this depth and resumes from an empty stack, so Python's limit is not met.
DEEPEST_NESTING = 16
# One unit is the evaluation of one subterm on small tensors.
WORK_OF_ONE_EVALUATION = 120_000


def longest_recursion(integers: Iterable[int]) -> int:
    """Past so many steps, a recursion among these integers is taken to have no end."""
    return min(LONGEST_SERIES, 64 + 2 * sum(map(abs, integers)))


class CannotEvaluate(Exception):
    """The evaluator has no answer, which is not to say that the term is undefined."""


class PastLimit(CannotEvaluate):
    def __init__(self, what: str) -> None:
        super().__init__(f"past the limit on {what}")


class NeedsExact(CannotEvaluate):
    """Floats cannot evaluate the term, and exact arithmetic may."""


class NeedsFloats(CannotEvaluate):
    """No exact or certified value is known for the term, and floats may approximate it."""


@dataclass(frozen=True)
class Budget:
    """The effort of one search."""

    # (states, actions) of each round of the small search.
    shapes: tuple[tuple[int, int], ...] = ((3, 2), (1, 1), (2, 2), (4, 3))
    largest_integer: int = 5
    # Ways to fill the free integers in the first round; later rounds take a third as many.
    assignments: int = 15
    # Float instances a round: for an identity, and for a bound or a claim with hypotheses.
    batch: int = 32
    bound_batch: int = 256
    # Exact instances a round, besides those that floats single out.
    exact: int = 2
    # The optimiser runs once for each of these (states, actions).
    climbs: tuple[tuple[int, int], ...] = ((2, 2), (3, 2))
    generations: int = 50
    population: int = 288
    # No further round starts once this much work is done.
    work: int = 40_000
    # The work for each part of the wide search, on a bound. With 0 there is no wide search.
    wide_work: int = 40_000


DEFAULT = Budget()
THOROUGH = Budget(
    shapes=((3, 2), (1, 1), (1, 2), (2, 1), (2, 2), (2, 3), (3, 3), (4, 3), (5, 3), (5, 4)),
    largest_integer=6,
    assignments=36,
    batch=128,
    bound_batch=1024,
    exact=4,
    climbs=((2, 2), (3, 2), (2, 3), (4, 2)),
    generations=80,
    population=384,
    work=250_000,
)
