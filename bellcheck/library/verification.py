"""A theorem -> its verdict."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from bellcheck import codes
from bellcheck.check import check_claim
from bellcheck.experiments import Computation, Simulation, compute, simulate
from bellcheck.findings import Finding, Verdict
from bellcheck.language.claims import Claim, Lemma
from bellcheck.language.field_notation import to_notation
from bellcheck.language.terms import (
    And,
    Apply,
    Compare,
    Condition,
    ForAll,
    Function,
    Proportional,
    Term,
    require,
)
from bellcheck.language.traversal import unfolded
from bellcheck.library.exposition import Exposition
from bellcheck.library.premises import premises
from bellcheck.library.steps import WrittenProof, outline
from bellcheck.library.symbols import meanings
from bellcheck.library.theorem import Refutable, Theorem
from bellcheck.prover import Outline
from bellcheck.refuter import DEFAULT, THOROUGH


def verify_theorem(theorem: Theorem) -> Finding:
    """A pass stands only if the claim says something, each near miss is caught, and each step of
    its written proof follows from its reasons."""
    require(theorem, Theorem, "verify_theorem() takes a Theorem")
    claim = theorem.claim
    finding = replace(
        _check(claim, theorem.lemmas, outline(theorem)),
        name=theorem.name,
        topic=theorem.topic,
        title=theorem.title,
        about=theorem.about,
        near_misses=tuple(map(_check, theorem.near_misses)),
        symbols=meanings([claim.whole], claim.whole) if isinstance(claim, Claim) else {},
    )
    if not finding.verdict.passed:
        return finding
    if doubts := list(_doubts(theorem, finding)):
        return _unchecked(finding, doubts)
    return finding if theorem.proof is None else _with_written_proof(theorem, finding)


def _unchecked(finding: Finding, why: Sequence[str]) -> Finding:
    return replace(
        finding,
        verdict=Verdict.UNCHECKED,
        code=codes.WEAK_THEOREM,
        message="; ".join(why),
        proof=None,
    )


def _with_written_proof(theorem: Theorem, finding: Finding) -> Finding:
    claim, proof = theorem.claim, theorem.proof
    assert isinstance(claim, Claim) and proof is not None
    written = WrittenProof(claim, proof)
    if refusals := list(written.refusals()):
        return _unchecked(finding, refusals)
    if finding.proof is None:
        note = "each step of its proof follows, but the kernel could not join them: try more steps"
        return replace(finding, notes=(note,))
    shown = Exposition(proof, tuple(claim.given))
    spare = (
        f"step {number} follows without {shown.steps[number - 1].reasons[place].label}"
        for number, place in written.spare_reasons()
    )
    lemmas = tuple(each.name for each in theorem.cited)
    return replace(
        finding,
        proof=replace(finding.proof, steps=shown.steps, lemmas=lemmas),
        symbols=meanings([claim.whole, *shown.formulas], claim.whole),
        notes=tuple(spare),
    )


def _check(
    claim: Refutable | Simulation, lemmas: Sequence[Lemma] = (), way: Outline | None = None
) -> Finding:
    if isinstance(claim, Computation):
        return compute(claim)
    if isinstance(claim, Simulation):
        return simulate(claim)
    return replace(
        _searched(claim, lemmas, way),
        formula=to_notation(claim.statement),
        hypotheses=(*map(to_notation, claim.given), *premises(claim)),
    )


def _searched(claim: Claim, lemmas: Sequence[Lemma], way: Outline | None) -> Finding:
    """With no proof and no small counterexample, the thorough search is all there is to go on."""
    check = partial(check_claim, claim, lemmas=lemmas, outline=way)
    first = check(budget=replace(DEFAULT, wide_work=0))
    if first.verdict not in (Verdict.TESTED, Verdict.UNCHECKED):
        return first
    longer = check(budget=THOROUGH)
    if longer.verdict is not Verdict.UNCHECKED:
        return longer
    # The larger instances may be past a limit. Nothing is tested without a wide search.
    return check() if first.verdict is Verdict.TESTED else first


def _doubts(theorem: Theorem, finding: Finding) -> Iterator[str]:
    if isinstance(claim := theorem.claim, Claim):
        assumed = set(_parts(And(tuple(claim.given))))
        for part in _parts(claim.statement):
            if part in assumed:
                yield f"${to_notation(part)}$ is one of its own hypotheses"
            elif isinstance(part, Compare | Proportional) and _same(part.left, part.right):
                yield f"the two sides of ${to_notation(part)}$ are the same term"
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
    while isinstance(term, Apply) and isinstance(term.table, Function):
        term = unfolded(term)
    return term
