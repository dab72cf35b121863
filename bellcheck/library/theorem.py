"""A theorem: a claim that must pass, beside plausible wrong versions that must be caught."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from bellcheck.experiments import Computation, Simulation
from bellcheck.language.claims import Claim, Lemma
from bellcheck.language.terms import ClaimError, Condition, Symbol, require, shown
from bellcheck.language.traversal import inlined, substitute
from bellcheck.library.citations import Citation, cite
from bellcheck.library.proofs import Definition, Hypothesis, Line, Proof, Reason
from bellcheck.prover.named_facts import NamedFact
from bellcheck.reporting.titles import in_words

Refutable: TypeAlias = Claim | Computation


@dataclass(frozen=True, init=False, eq=False)
class Theorem:
    """`about` says what it is for. The prover may cite `uses`, and proves each again if it does.

    A bare condition stands for a Claim with no hypotheses. With no `title`, the name gives one.
    """

    name: str
    topic: str
    about: str
    claim: Refutable | Simulation
    near_misses: tuple[Refutable, ...]
    uses: tuple[Citation, ...]
    proof: Proof | None
    title: str

    def __init__(
        self,
        name: str,
        topic: str,
        about: str,
        claim: Condition | Refutable | Simulation,
        near_misses: Sequence[Condition | Refutable] = (),
        uses: Sequence[Theorem | Citation] = (),
        proof: Proof | None = None,
        title: str = "",
    ) -> None:
        for text in (name, topic, about, title):
            require(text, str, "a theorem starts with its name, its topic and what it is for")
        if not isinstance(near_misses, Sequence) or not isinstance(uses, Sequence):
            raise ClaimError(f"{name}: give its near misses, and the theorems it uses, as lists")
        if any(isinstance(miss, Simulation) for miss in near_misses):
            raise ClaimError(f"{name}: a simulation refutes nothing, so it is no near miss")
        if not all(isinstance(used, Theorem | Citation) for used in uses):
            raise ClaimError(f"{name}: it can use only Theorems that state a Claim")
        vars(self).update(
            name=name,
            topic=topic,
            about=about,
            claim=claim if isinstance(claim, Simulation) else _refutable(claim),
            near_misses=tuple(map(_refutable, near_misses)),
            uses=tuple(each.at({}) if isinstance(each, Theorem) else each for each in uses),
            proof=proof,
            title=title or in_words(name),
        )
        if proof is not None:
            vars(self)["proof"] = self._well_formed(proof)

    def at(self, changes: Mapping[Any, Any]) -> Citation:
        """The theorem with a policy, model, table, scalar or variable put for each key."""
        return cite(self, changes)

    def differentiated(self, *moving: Symbol) -> Citation:
        return self.at({}).differentiated(*moving)

    @property
    def cited(self) -> tuple[Theorem, ...]:
        """The theorems that its written proof cites, or that the prover may use."""
        reasons = (each for step in self.proof.steps for each in step.reasons) if self.proof else ()
        citations = (each for each in (*reasons, *self.uses) if isinstance(each, Citation))
        return tuple(dict.fromkeys(each.theorem for each in citations))

    @property
    def lemmas(self) -> tuple[Lemma, ...]:
        """All that it uses, directly or not, each after those that it rests on."""
        found: list[Lemma] = []
        for used in self.uses:
            for lemma in (*used.theorem.lemmas, Lemma(used.theorem.name, used.claim)):
                found.append(replace(lemma, claim=_replaced(lemma.claim, used)))
        return tuple(dict.fromkeys(found))

    def _well_formed(self, proof: Proof) -> Proof:
        require(proof, Proof, f"{self.name}: write its proof with chain()")
        if not proof.steps or proof.start is not None:
            raise ClaimError(f"{self.name}: a chain of its proof has no step")
        if not isinstance(self.claim, Claim) or self.claim.exists or self.claim.only:
            raise ClaimError(f"{self.name}: only a claim about all MDPs takes a written proof")
        steps = (
            replace(step, reasons=tuple(self._reasons(step.reasons, number)))
            for number, step in enumerate(proof.steps, 1)
        )
        return Proof(tuple(steps))

    def _reasons(self, reasons: Sequence[Reason], number: int) -> Iterator[Reason]:
        for reason in reasons:
            if isinstance(reason, Line) and not 1 <= reason.number < number:
                raise ClaimError(f"{self.name}: step {number} can cite only an earlier line")
            if not isinstance(
                reason, Definition | Line | Hypothesis | NamedFact | Citation | Theorem
            ):
                raise ClaimError(
                    f"{self.name}: step {number} cites {shown(reason)}. A reason is a theorem, "
                    "a named fact, HYPOTHESIS, line(number) or definition(table)"
                )
            yield reason.at({}) if isinstance(reason, Theorem) else reason


def _refutable(stated: Condition | Refutable) -> Refutable:
    return stated if isinstance(stated, Claim | Computation) else Claim(stated)


def _replaced(claim: Claim, citation: Citation) -> Claim:
    def put(condition: Condition) -> Condition:
        result: Condition = inlined(substitute(condition, dict(citation.replacements)))
        return result

    if not citation.replacements:
        return claim
    given, steps = (list(map(put, each)) for each in (claim.given, claim.steps))
    return Claim(put(claim.statement), given, steps=steps)
