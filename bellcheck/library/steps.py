"""Has the kernel check each step of a written proof from the reasons that the step gives.

The kernel gets the step with every named table made arbitrary, but for those whose definitions
are cited, and with the cited theorems and lines as its only hypotheses. The rules that its proof
then uses must be those of algebra, or of a cited fact.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from bellcheck.language import terms as t
from bellcheck.language.build import for_all
from bellcheck.language.claims import Claim
from bellcheck.language.field_notation import to_notation
from bellcheck.language.standard import equation_of
from bellcheck.language.traversal import free_vars, on_trajectory, walk
from bellcheck.library.citations import Citation
from bellcheck.library.proofs import HYPOTHESIS, Definition, Line, Proof, Reason
from bellcheck.library.theorem import Theorem
from bellcheck.prover import Outline, prove
from bellcheck.prover.abstraction import Abstraction
from bellcheck.prover.named_facts import (
    ALGEBRA,
    CALCULUS,
    GEOMETRIC,
    MARKOV,
    NamedFact,
    missing_facts,
)

_GLANCE = 0.1


@dataclass
class _Grounds:
    """All that one step may use."""

    facts: list[NamedFact]
    opened: list[t.Function | t.Recursive | t.FixedPoint]
    given: list[t.Condition]
    effort: float
    laws: list[t.Condition] = field(default_factory=list)  # They hold of every trajectory.

    def lacking(self, goal: t.Condition, *, on_every_path: bool = False) -> set[str] | None:
        """The named facts that it needs besides; None if the kernel finds no proof even so."""
        found = self._attempt(goal, on_every_path, termwise=False)
        # The kernel adds up each geometric series that it meets, also where the step does not.
        if found == {GEOMETRIC.name} and self._attempt(goal, on_every_path, termwise=True) == set():
            return set()
        return found

    def _attempt(self, goal: t.Condition, everywhere: bool, *, termwise: bool) -> set[str] | None:
        markov, calculus = MARKOV in self.facts, CALCULUS in self.facts
        seen = Abstraction(self.opened, markov=markov, calculus=calculus, termwise=termwise)
        implicit = [each for each in self.opened if not isinstance(each, t.Function)]
        laws = [*(for_all(each.params, equation_of(each)) for each in implicit), *self.laws]
        known = [*map(seen.of, self.given), *map(seen.on_every_path, laws)]
        claim = Claim(seen.on_every_path(goal) if everywhere else seen.of(goal), known)
        return missing_facts(claim, self.facts, self.effort)


class WrittenProof:
    def __init__(self, claim: Claim, proof: Proof) -> None:
        self._claim, self._proof = claim, proof
        self._constrained = set(free_vars(t.And(tuple(claim.given))))
        self._one_path = any(map(on_trajectory, claim.given))

    def refusals(self) -> Iterator[str]:
        for number, step in enumerate(self._proof.steps, 1):
            if why := self.gap(step.relation, step.reasons):
                yield f"step {number} of its proof is refused: {why}"
        statement = self._claim.statement
        ends = self._proof.conclusions(statement)
        is_reached = any(statement in _both_ways(self._proof.result(each)) for each in ends)
        if not is_reached and self.gap(statement, list(map(Line, ends))):
            yield "its proof does not end at its statement"

    def spare_reasons(self, effort: float = _GLANCE) -> Iterator[tuple[int, int]]:
        """Each reason without which its step still follows: the step's number, and its place."""
        for number, step in enumerate(self._proof.steps, 1):
            for place, reason in enumerate(step.reasons):
                others = step.reasons[:place] + step.reasons[place + 1 :]
                is_cited = reason is not ALGEBRA and not isinstance(reason, Line)
                if is_cited and not self.gap(step.relation, others, effort):
                    yield number, place

    def gap(self, relation: t.Condition, reasons: Sequence[Reason], effort: float = 1) -> str:
        """Why the relation does not follow from the reasons; empty if it does."""
        grounds = _Grounds(
            facts=[each for each in reasons if isinstance(each, NamedFact)],
            opened=[f for each in reasons if isinstance(each, Definition) for f in each.tables],
            given=[each for each in self._claim.given if HYPOTHESIS in reasons or _is_range(each)],
            effort=effort,
        )
        lines = [self._proof.result(each.number) for each in reasons if isinstance(each, Line)]
        (grounds.given if self._one_path else grounds.laws).extend(map(self._general, lines))
        citations = [each for each in reasons if isinstance(each, Citation)]
        for cited in sorted(citations, key=lambda each: bool(each.hypotheses)):
            if why := self._inapplicable(cited):
                return why
            for needed in cited.hypotheses:
                if grounds.lacking(needed, on_every_path=True) != set():
                    return f"{cited.theorem.name} needs ${to_notation(needed)}$, which is not shown"
            grounds.laws.append(cited.conclusion)
        lacking = grounds.lacking(relation)
        if lacking is None:
            return "the kernel cannot derive it from its reasons"
        return f"it also needs {' and '.join(sorted(lacking))}" if lacking else ""

    def _general(self, condition: t.Condition) -> t.Condition:
        return for_all([v for v in free_vars(condition) if v not in self._constrained], condition)

    def _inapplicable(self, cited: Citation) -> str:
        if not is_proved(cited.theorem):
            return f"it cites {cited.theorem.name}, which is not proved"
        for needed in cited.ranges():
            if prove(Claim(needed, self._claim.given)) is None:
                return f"{cited.theorem.name} applies only if ${to_notation(needed)}$"
        return ""


def _both_ways(result: t.Condition) -> list[t.Condition]:
    if isinstance(result, t.Compare) and result.sign == "=":
        return [result, t.Compare("=", result.right, result.left)]
    return [result]


def _is_range(hypothesis: t.Condition) -> bool:
    """One such as 1 ≤ t or λ < 1 only says what a letter ranges over, so it need not be cited."""
    applied = [each for each in walk(hypothesis) if isinstance(each, t.Apply)]
    return all(isinstance(each.table, t.Symbol) and not each.args for each in applied)


@lru_cache(maxsize=1_000)
def is_proved(theorem: Theorem) -> bool:
    assert isinstance(theorem.claim, Claim)
    return prove(theorem.claim, theorem.lemmas, outline=outline(theorem)) is not None


def outline(theorem: Theorem) -> Outline | None:
    """The way that the written proof shows, for the kernel's proof of the whole claim."""
    if theorem.proof is None or not isinstance(theorem.claim, Claim):
        return None
    return Outline(theorem.claim.statement, lambda: _conclusions(theorem, ()))


def _conclusions(theorem: Theorem, within: tuple[Citation, ...]) -> list[Outline]:
    """`within` holds the citations that led to this theorem, the last one first."""
    claim, proof = theorem.claim, theorem.proof
    assert isinstance(claim, Claim)

    def placed(condition: t.Condition) -> t.Condition:
        for citation in within:
            condition = citation.applied(condition)
        return condition

    if proof is None:
        return [Outline(placed(each)) for each in claim.steps]

    def of_line(number: int) -> Outline:
        numbers = proof.chain_ending(number)
        if len(numbers) == 1:
            return of_step(number)
        return Outline(placed(proof.result(number)), lambda: list(map(of_step, numbers)))

    def of_step(number: int) -> Outline:
        step = proof.steps[number - 1]
        return Outline(placed(step.relation), lambda: of_reasons(step.reasons))

    def of_reasons(reasons: Sequence[Reason]) -> list[Outline]:
        found = [of_line(each.number) for each in reasons if isinstance(each, Line)]
        return found + [
            of_citation(each, reasons) for each in reasons if isinstance(each, Citation)
        ]

    def of_citation(cited: Citation, beside: Sequence[Reason]) -> Outline:
        others = [
            each for each in beside if each is not cited and not getattr(each, "hypotheses", ())
        ]
        return Outline(
            placed(cited.conclusion),
            lambda: _conclusions(cited.theorem, (cited, *within)),
            lambda: [Outline(placed(e), lambda: of_reasons(others)) for e in cited.hypotheses],
        )

    return list(map(of_line, proof.conclusions(claim.statement)))
