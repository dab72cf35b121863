"""The facts that a written proof may cite by name, and the kernel's rules that each allows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bellcheck.language.claims import Claim
from bellcheck.language.terms import Condition
from bellcheck.prover import KERNEL_WORK
from bellcheck.prover.kernel.ledger import Exhausted, Refused, allowance
from bellcheck.prover.kernel.moves import Attained, Use
from bellcheck.prover.kernel.proofs import Plan, Step, certify
from bellcheck.prover.kernel.ratios import Ratio
from bellcheck.prover.kernel.sequents import Sequent
from bellcheck.prover.planner import Planner
from bellcheck.prover.rules import RULES
from bellcheck.prover.search import add_up


class NamedFact(NamedTuple):
    name: str
    sentence: str
    rules: frozenset[str] = frozenset()


def _fact(name: str, sentence: str, *rules: str) -> NamedFact:
    return NamedFact(name, sentence, frozenset(rules))


# The kernel bounds maxima and absolute values by one rule. This stands for its use on the latter.
_SIGNS = "signs"

MARKOV = _fact(
    "the Markov property",
    r"From its start, a trajectory draws $A_t$ from $\pi(\cdot \mid S_t)$, then $S_{t+1}$ from "
    r"$P(\cdot \mid S_t, A_t)$, whatever came before. So one may average over a step first, and "
    "start afresh from the state that it reaches.",
    *("Markov property", "time shift", "Chapman–Kolmogorov", "change of measure", "split range"),
)
SHIFT = _fact(
    "splitting a sum",
    r"A sum over time may be cut in two, and its index shifted: "
    r"$\sum_{t \ge 0} x_t = x_0 + \sum_{t \ge 0} x_{t+1}$. So differences telescope.",
    "split range",
)
GEOMETRIC = _fact(
    "the geometric series",
    r"$\sum_{t \ge 0} \gamma^t = 1 / (1 - \gamma)$, since $0 \le \gamma < 1$.",
    *("geometric sum", "limit"),
)
MAXIMUM = _fact(
    "properties of the maximum",
    "A maximum or a sup norm is at least each entry, and so at least their mean; and a bound on "
    "every entry bounds it. Likewise a minimum.",
    *("upper bound", "attained", "maximiser", _SIGNS),
)
TRIANGLE = _fact(
    "the triangle inequality",
    r"$\pm x \le |x|$, and $|x|$ is one of the two. So $|x + y| \le |x| + |y|$, and "
    r"$|\mathbb{E}[X]| \le \mathbb{E}[|X|]$.",
    _SIGNS,
)
HOELDER = _fact(
    "Hölder's inequality",
    r"$\lvert \sum_x f(x) g(x) \rvert \le \lVert f \rVert_1 \lVert g \rVert_\infty$, also under a "
    r"mean, as $\lvert \mathbb{E}[X] \rvert \le \mathbb{E}[\lvert X \rvert]$.",
    *("Hölder", "upper bound", _SIGNS),
)
CONVEXITY = _fact(
    "convexity",
    r"$x^2 \ge 0$, and the logarithm lies below its tangents. Weighted sums of these are the "
    "inequalities of Jensen, Cauchy and Schwarz, Gibbs and Pinsker.",
    *("square", "divergence", "square root", "defined"),
)
RANGE = _fact(
    "the stated range",
    "Each entry of a table lies in its stated range, and a probability is at most 1.",
    "domain",
)
CALCULUS = _fact(
    "the product and chain rules",
    r"$\nabla (f g) = g \nabla f + f \nabla g$, and $\nabla h(f) = h'(f) \nabla f$. "
    r"So $f \nabla \log f = \nabla f$.",
)
INDUCTION = _fact(
    "induction",
    "What holds at the first time, and passes from each time to the next, holds at all times. "
    "With a horizon it may run backwards from the last.",
    *("induction", "split range"),
)
WORST_CASE = _fact(
    "the worst case",
    r"If $f \ge \gamma \min f$ everywhere, then $\min f \ge \gamma \min f$, and so $f \ge 0$.",
    "worst case",
)
_NAMED = (SHIFT, MARKOV, GEOMETRIC, TRIANGLE, MAXIMUM, HOELDER, CONVEXITY, RANGE, CALCULUS)
_NAMED_FACTS = (*_NAMED, INDUCTION, WORST_CASE)

# Every step may use it.
ALGEBRA = _fact(
    "algebra",
    "Multiply out, collect terms, swap sums, and add up equations or inequalities. Sums, "
    "expectations and gradients are linear. Probabilities are nonnegative and sum to one, so "
    "the mean of a constant is that constant, and a mean keeps an inequality.",
    *set(RULES).difference(*(each.rules for each in _NAMED_FACTS)),
)
NAMED_FACTS = (ALGEBRA, *_NAMED_FACTS)


class _StepPlanner(Planner):
    """It tries the plainest way first, and spares itself the moves that are not allowed."""

    def __init__(self, claim: Claim, cited: Sequence[NamedFact], effort: float) -> None:
        super().__init__(claim, (), effort)
        self._facts = cited

    def __call__(self, sequent: Sequent) -> Plan | None:
        return add_up(sequent, self._effort) or super().__call__(sequent)

    def _rates(self, sequent: Sequent) -> tuple[Ratio, ...]:
        return super()._rates(sequent) if WORST_CASE in self._facts else ()

    def _classical(self, sequent: Sequent, written: Condition, effort: float) -> Plan | None:
        return super()._classical(sequent, written, effort) if CONVEXITY in self._facts else None


def missing_facts(claim: Claim, cited: Sequence[NamedFact], effort: float) -> set[str] | None:
    """The facts that the kernel's proof uses beside those cited; None if it finds no proof."""
    try:
        with allowance(KERNEL_WORK):
            parts = certify(claim, _StepPlanner(claim, cited, effort)).parts
    except (Refused, Exhausted, RecursionError):
        return None
    noted = {note for part in parts for note in (*part.notes, *_notes(part.derivation))}
    uncited = set(RULES).intersection(noted).difference(*(f.rules for f in (ALGEBRA, *cited)))
    return {next(fact.name for fact in NAMED_FACTS if rule in fact.rules) for rule in uncited}


def _notes(step: Step) -> Iterator[object]:
    move = step.move
    about = move.origin if isinstance(move, Use) else None
    if isinstance(move, Attained):
        about = move.extreme
    on_signs = about is not None and about.head.kind == "abs"
    yield from (_SIGNS if on_signs and each == "upper bound" else each for each in step.notes)
    for following in step.then:
        yield from _notes(following)
