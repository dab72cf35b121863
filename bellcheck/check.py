"""A claim -> a verdict. The library, `check` and the auditor all come through here."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from bellcheck import codes
from bellcheck.findings import Finding, Verdict
from bellcheck.language.claims import Claim, Lemma
from bellcheck.language.printing import to_latex
from bellcheck.language.saving import dump_claim
from bellcheck.language.terms import Compare
from bellcheck.language.traversal import free
from bellcheck.prover import Outline, prove
from bellcheck.refuter import DEFAULT, THOROUGH, Budget, find_witness, refute, widen
from bellcheck.refuter.results import Counterexample, Evidence, Instance, Untested

_THIN, _TOO_FEW = 50, 4


class InternalError(RuntimeError):
    """bellcheck contradicted itself, so it gives no verdict."""


def check_claim(
    claim: Claim,
    *,
    lemmas: Sequence[Lemma] = (),
    outline: Outline | None = None,
    budget: Budget = DEFAULT,
    seed: int = 0,
    small: Counterexample | Evidence | Untested | None = None,
) -> Finding:
    """Search for a small counterexample, then for a proof, then for a large counterexample.

    `small` is the outcome of the first search, from a caller that has already made it.
    """
    blank = blank_finding(claim)
    if claim.exists:
        return _existence(claim, blank, find_witness(claim, budget=budget, seed=seed))
    outcome = small or refute(claim, budget=_small(budget), seed=seed)
    if isinstance(outcome, Untested):
        return _untested(blank, outcome)
    hopeless = claim.only or _is_costly_to_fail(claim, outcome)
    proof = None if hopeless else prove(claim, lemmas, outline=outline)
    if proof is None and isinstance(outcome, Evidence) and outcome.instances < _THIN:
        # Instances were costly or rare, so the few that were seen say little.
        if budget is DEFAULT:
            outcome = refute(claim, budget=_small(THOROUGH), seed=seed)
        if isinstance(outcome, Evidence) and outcome.instances < _TOO_FEW and free(claim.whole):
            outcome = Untested("too few instances could be evaluated to call it tested")
    if proof is None and isinstance(outcome, Evidence):
        outcome = widen(claim, outcome, budget=budget, seed=seed)
    if isinstance(outcome, Untested):
        return _untested(blank, outcome)
    if isinstance(outcome, Counterexample):
        if proof is not None:
            raise InternalError(f"both proved and refuted: {blank.formula}")
        return refuted_finding(claim, outcome)
    if proof is not None:
        return replace(
            blank,
            verdict=Verdict.PROVED,
            code=codes.PROVED,
            message="true for every finite MDP",
            proof=proof.text(),
            evidence=outcome,
        )
    return replace(
        blank,
        verdict=Verdict.TESTED,
        code=codes.TESTED,
        message=_survived(outcome, claim.only),
        evidence=outcome,
    )


def blank_finding(claim: Claim) -> Finding:
    """The claim as a reader sees it, still unchecked."""
    hypotheses = tuple(map(to_latex, claim.given))
    return Finding(Verdict.UNCHECKED, to_latex(claim.statement), "", hypotheses=hypotheses)


def refuted_finding(claim: Claim, counterexample: Counterexample) -> Finding:
    return replace(
        blank_finding(claim),
        verdict=Verdict.REFUTED,
        code=codes.FALSE_RELATION,
        message="the relation fails",
        counterexample=counterexample,
        replay=dump_claim(claim),
    )


def _small(budget: Budget) -> Budget:
    return replace(budget, wide_work=0)


def _is_costly_to_fail(claim: Claim, outcome: Counterexample | Evidence) -> bool:
    """A refuted equation also goes to the prover, as a cross-check; a refuted bound does not."""
    equation = isinstance(claim.statement, Compare) and claim.statement.sign == "="
    return isinstance(outcome, Counterexample) and not equation


def _survived(evidence: Evidence, only: str) -> str:
    held = f"held on {evidence.instances:,} instances, {evidence.exact_instances:,} of them exact"
    return f"{held}, for {only} only" if only else held


def _untested(blank: Finding, outcome: Untested) -> Finding:
    if outcome.diverges:
        return replace(
            blank, verdict=Verdict.MALFORMED, code=codes.DIVERGENT_SUM, message=outcome.reason
        )
    code = codes.PAST_LIMIT if "past the limit" in outcome.reason else codes.NO_INSTANCE
    return replace(blank, code=code, message=outcome.reason)


def _existence(claim: Claim, blank: Finding, found: Instance | Untested) -> Finding:
    if isinstance(found, Untested):
        return _untested(blank, found)
    return replace(
        blank,
        verdict=Verdict.PROVED,
        code=codes.PROVED,
        message="an exact witness exists",
        witness=found,
        replay=dump_claim(claim),
    )
