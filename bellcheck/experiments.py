"""Claims about code that runs, which the symbolic language cannot state.

A computation compares two exact results on each of a list of models. A simulation compares many
random runs with the exact answer. Neither proves a claim about every MDP.

A computation only searches for its deciding case. The relation between that case's values is then
a claim like any other, which `check_claim` proves or refutes.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from numbers import Rational
from typing import Any, TypeAlias

import numpy as np

from bellcheck import codes
from bellcheck.check import InternalError, check_claim
from bellcheck.findings import Curve, Finding, Verdict
from bellcheck.language.claims import Claim
from bellcheck.language.terms import And, ClaimError, Compare, Number, Sign
from bellcheck.numerics import MDP, RandomReward, policy_table
from bellcheck.numerics.convergence import check_convergence
from bellcheck.numerics.simulation import Learned
from bellcheck.refuter.results import Evidence, Filling, Instance

__all__ = ["Case", "Computation", "Simulation"]

Entry: TypeAlias = tuple[Fraction, Fraction]

_SIGNS = {
    "=": operator.eq,
    "<=": operator.le,
    "<": operator.lt,
    ">=": operator.ge,
    ">": operator.gt,
}
_MOVE = ("state", "action", "state")


@dataclass(frozen=True, eq=False)
class Case:
    """A model, perhaps with a policy, a count n, and more tables as name: (sorts, values)."""

    mdp: MDP
    policy: Any = None
    n: int = 0
    tables: Mapping[str, tuple[tuple[str, ...], Any]] = field(default_factory=dict)

    def __getitem__(self, name: str) -> Any:
        return self.tables[name][1]

    @property
    def instance(self) -> Instance:
        fillings = tuple(_filling(*table) for table in self._tables())
        sizes: dict[str, int] = {}
        for filling in fillings:
            sizes |= dict(zip(filling.sorts, np.shape(filling.values), strict=True))
        return Instance(sizes, fillings, {"n": self.n} if self.n else {})

    def _tables(self) -> Iterator[tuple[str, tuple[str, ...], Any, str]]:
        mdp = self.mdp
        yield r"\gamma", (), mdp.discount, "discount"
        yield "P", _MOVE, mdp.transition, "transition"
        if isinstance(mdp.reward, RandomReward):
            yield "r", ("outcome",), mdp.reward.values, "reward"
            yield "q", (*_MOVE, "outcome"), mdp.reward.chances, ""
        else:
            yield "r", _MOVE[: mdp.reward.ndim], mdp.reward, "reward"
        yield r"\mu", ("state",), mdp.start, "start"
        if mdp.terminal:
            yield r"\mathrm{terminal}", ("state",), (~mdp.live).astype(int), ""
        if not mdp.available.all():
            yield r"\mathrm{available}", _MOVE[:2], mdp.available.astype(int), ""
        if self.policy is not None:
            yield r"\pi", _MOVE[:2], policy_table(mdp, self.policy), "policy"
        for name, (sorts, values) in self.tables.items():
            yield name, sorts, values, ""


def _filling(name: str, sorts: tuple[str, ...], values: Any, role: str) -> Filling:
    return Filling(name, sorts, np.array(values, dtype=object).astype(str).tolist(), role)


@dataclass(frozen=True)
class Computation:
    """`sides(case)` gives two exact numbers or arrays, which stand in `sign` entry by entry.

    That is claimed of every case, or with `exists` of one. `formula` and `given` say it in LaTeX.
    """

    formula: str
    sides: Callable[[Case], tuple[Any, Any]]
    cases: Callable[[], Iterable[Case]]
    sign: Sign = "="
    given: Sequence[str] = ()
    exists: bool = False

    def entries(self, case: Case) -> list[Entry]:
        """Run the code. Both sides' values, entry by entry."""
        left, right = (np.array(side, dtype=object) for side in self.sides(case))
        if left.ndim and right.ndim and left.shape != right.shape:
            raise ClaimError(f"the sides have the shapes {left.shape} and {right.shape}")
        pairs = list(np.broadcast(left, right))
        if not pairs or not all(isinstance(side, Rational) for pair in pairs for side in pair):
            raise ClaimError(f"a computation's sides must hold ints or Fractions: {self.formula}")
        return [(_fraction(x), _fraction(y)) for x, y in pairs]

    def failure(self, entries: Iterable[Entry]) -> Entry | None:
        """The first entry where the relation fails."""
        return next((entry for entry in entries if not _SIGNS[self.sign](*entry)), None)


def _fraction(value: Any) -> Fraction:
    # A Fraction would keep NumPy's integers, which overflow.
    return Fraction(int(value.numerator), int(value.denominator))


def compute(claim: Computation) -> Finding:
    blank = Finding(Verdict.UNCHECKED, claim.formula, "", hypotheses=tuple(claim.given))
    largest: dict[str, int] = {}
    tried: list[Case] = []
    for case in claim.cases():
        entries, instance = claim.entries(case), case.instance
        failure = claim.failure(entries)
        if claim.exists and not failure:
            return _decided(claim, entries, instance, blank)
        if failure and not claim.exists:
            return _decided(claim, [failure], instance, blank)
        tried.append(case)
        largest |= {sort: max(n, largest.get(sort, 0)) for sort, n in instance.sizes.items()}
    count = len(tried)
    if claim.exists or not count:
        reason = "no case is a witness" if count else "there is no case to compute"
        return replace(blank, code=codes.NO_INSTANCE, message=reason)
    return replace(
        blank,
        verdict=Verdict.TESTED,
        code=codes.TESTED,
        message=f"the code was run, and it held exactly on {count:,} case{'s' * (count > 1)}",
        evidence=Evidence(
            count,
            count,
            largest,
            integer_ranges=_count_range([case.n for case in tried]),
            discount_ranges=_discount_range([case.mdp for case in tried]),
        ),
    )


def _count_range(counts: Sequence[int]) -> dict[str, tuple[int, int]]:
    """Cases that have no count leave it at zero."""
    return {"n": (min(counts), max(counts))} if any(counts) else {}


def _discount_range(models: Sequence[MDP]) -> dict[str, tuple[float, float]]:
    discounts = [float(mdp.discount) for mdp in models]
    return {r"\gamma": (min(discounts), max(discounts))}


def _decided(claim: Computation, entries: list[Entry], model: Instance, blank: Finding) -> Finding:
    """The engine's verdict on the computed values, shown with the model that gave them."""
    relations = [Compare(claim.sign, Number(x), Number(y)) for x, y in dict.fromkeys(entries)]
    found = check_claim(Claim(And(tuple(relations))))
    decided = replace(blank, verdict=found.verdict, code=found.code)
    if found.verdict is Verdict.PROVED and claim.exists:
        message = "an exact witness exists: the relation holds of the values from running the code"
        return replace(decided, message=message, proof=found.proof, witness=model)
    if found.counterexample and not claim.exists:
        message = "the relation fails on the values from running the code"
        shown = replace(found.counterexample, model=model)
        return replace(decided, message=message, counterexample=shown)
    if found.verdict in (Verdict.PROVED, Verdict.REFUTED):
        raise InternalError(f"the search and the engine disagree on a case of {claim.formula}")
    message = f"the values from running the code were neither proved nor refuted: {found.message}"
    unchecked = found.verdict is Verdict.UNCHECKED
    return replace(blank, code=found.code if unchecked else codes.NO_INSTANCE, message=message)


@dataclass(frozen=True)
class Simulation:
    """On `model()`, most runs of `learn` end within `tolerance` of `answer` in every entry.

    `learn` must be seeded. `unit` names what its time counts, such as steps or episodes.
    """

    formula: str
    model: Callable[[], MDP]
    learn: Callable[[MDP], Learned]
    answer: Callable[[MDP], Any]
    tolerance: float
    unit: str = "steps"
    given: Sequence[str] = ()


def simulate(claim: Simulation) -> Finding:
    mdp = claim.model()
    learned = claim.learn(mdp)
    result = check_convergence(learned, claim.answer(mdp), claim.tolerance)
    told = f"simulated on one model for {learned.times[-1]:,} {claim.unit}: {result}"
    curve = Curve("Distance from the exact answer", claim.unit, "median error", result.curve)
    blank = Finding(Verdict.UNCHECKED, claim.formula, told, hypotheses=tuple(claim.given))
    if not result.passed:
        message = f"{told}. That is too few to pass, but a simulation refutes nothing"
        return replace(blank, code=codes.NOT_CONVERGED, message=message, curves=(curve,))
    sizes = {"state": mdp.states, "action": mdp.actions}
    evidence = Evidence(
        result.runs, 0, sizes, claim.tolerance, discount_ranges=_discount_range([mdp])
    )
    return replace(
        blank, verdict=Verdict.TESTED, code=codes.TESTED, evidence=evidence, curves=(curve,)
    )
