"""A theorem: a claim that must pass, beside plausible wrong versions that must be caught."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from bellcheck import codes
from bellcheck.check import check_claim
from bellcheck.experiments import Computation, Simulation, compute, simulate
from bellcheck.findings import Finding, Verdict
from bellcheck.language.claims import Claim, Lemma
from bellcheck.language.printing import to_latex
from bellcheck.language.terms import (
    And,
    Apply,
    ClaimError,
    Compare,
    Condition,
    ForAll,
    Function,
    Proportional,
    Term,
)
from bellcheck.language.traversal import substitute
from bellcheck.library.premises import premises
from bellcheck.refuter import DEFAULT, THOROUGH
from bellcheck.reporting.jupyter import typeset_findings

__all__ = ["Theorem", "verify_theorem"]

Refutable: TypeAlias = Claim | Computation

typeset_findings()


@dataclass(frozen=True, init=False)
class Theorem:
    """`about` says what it is for. The prover may cite `uses`, and proves each again if it does.

    A bare condition stands for a Claim with no hypotheses.
    """

    name: str
    topic: str
    about: str
    claim: Refutable | Simulation
    near_misses: tuple[Refutable, ...]
    uses: tuple[Theorem, ...]

    def __init__(
        self,
        name: str,
        topic: str,
        about: str,
        claim: Condition | Refutable | Simulation,
        near_misses: Sequence[Condition | Refutable] = (),
        uses: Sequence[Theorem] = (),
    ) -> None:
        if not isinstance(near_misses, Sequence) or not isinstance(uses, Sequence):
            raise ClaimError(f"{name}: give its near misses, and the theorems it uses, as lists")
        if any(isinstance(miss, Simulation) for miss in near_misses):
            raise ClaimError(f"{name}: a simulation refutes nothing, so it is no near miss")
        if not all(isinstance(used, Theorem) and isinstance(used.claim, Claim) for used in uses):
            raise ClaimError(f"{name}: it can use only Theorems that state a Claim")
        vars(self).update(
            name=name,
            topic=topic,
            about=about,
            claim=claim if isinstance(claim, Simulation) else _refutable(claim),
            near_misses=tuple(map(_refutable, near_misses)),
            uses=tuple(uses),
        )

    @property
    def lemmas(self) -> tuple[Lemma, ...]:
        """All that it uses, directly or not, each after those that it rests on."""
        found: list[Lemma] = []
        for used in self.uses:
            assert isinstance(used.claim, Claim)
            found += [*used.lemmas, Lemma(used.name, used.claim)]
        return tuple(dict.fromkeys(found))


def _refutable(stated: Condition | Refutable) -> Refutable:
    return stated if isinstance(stated, Claim | Computation) else Claim(stated)


def verify_theorem(theorem: Theorem) -> Finding:
    """A pass stands only if the claim says something and each near miss is caught."""
    finding = replace(
        _check(theorem.claim, theorem.lemmas),
        name=theorem.name,
        topic=theorem.topic,
        about=theorem.about,
        near_misses=tuple(map(_check, theorem.near_misses)),
    )
    doubts = list(_doubts(theorem, finding)) if finding.verdict.passed else []
    if not doubts:
        return finding
    return replace(
        finding,
        verdict=Verdict.UNCHECKED,
        code=codes.WEAK_THEOREM,
        message="; ".join(doubts),
        proof=None,
    )


def _check(claim: Refutable | Simulation, lemmas: Sequence[Lemma] = ()) -> Finding:
    if isinstance(claim, Computation):
        return compute(claim)
    if isinstance(claim, Simulation):
        return simulate(claim)
    finding = _searched(claim, lemmas)
    return replace(finding, hypotheses=(*finding.hypotheses, *premises(claim)))


def _searched(claim: Claim, lemmas: Sequence[Lemma]) -> Finding:
    """With no proof and no small counterexample, the thorough search is all there is to go on."""
    first = check_claim(claim, lemmas=lemmas, budget=replace(DEFAULT, wide_work=0))
    if first.verdict not in (Verdict.TESTED, Verdict.UNCHECKED):
        return first
    longer = check_claim(claim, lemmas=lemmas, budget=THOROUGH)
    if longer.verdict is not Verdict.UNCHECKED:
        return longer
    # The larger instances may be past a limit. Nothing is tested without a wide search.
    return check_claim(claim, lemmas=lemmas) if first.verdict is Verdict.TESTED else first


def _doubts(theorem: Theorem, finding: Finding) -> Iterator[str]:
    if isinstance(claim := theorem.claim, Claim):
        assumed = set(_parts(And(tuple(claim.given))))
        for part in _parts(claim.statement):
            if part in assumed:
                yield f"${to_latex(part)}$ is one of its own hypotheses"
            elif isinstance(part, Compare | Proportional) and _same(part.left, part.right):
                yield f"the two sides of ${to_latex(part)}$ are the same term"
    if not finding.near_misses:
        yield "it has no near miss, so nothing shows that its check can fail"
    for number, miss in enumerate(finding.near_misses, 1):
        if not miss.verdict.wrong:
            yield f"near miss {number} was not caught: it is {miss.verdict} ({miss.message})"


def _parts(condition: Condition) -> Iterator[Condition]:
    match condition:
        case And(parts):
            for part in parts:
                yield from _parts(part)
        case ForAll(_, body):
            yield from _parts(body)
        case _:
            yield condition


def _same(left: Term, right: Term) -> bool:
    return _unabbreviated(left) is _unabbreviated(right)


def _unabbreviated(term: Term) -> Term:
    while isinstance(term, Apply) and isinstance(named := term.table, Function):
        term = substitute(named.body, dict(zip(named.params, term.args, strict=True)))
    return term
